//! PostgreSQL.

mod catalog;
mod connect;
mod errors;
mod numeric;
mod password_file;
mod values;

use std::pin::pin;
use std::time::Duration;

use bytes::{BufMut, Bytes, BytesMut};
use futures_util::{SinkExt, TryStreamExt};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use self::values::{Parameter, Raw, Wire};
use super::driver::{self, Driver};
use super::staging::{self, Stage, StagedWrite};
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Server, Table, TableEntry, Update,
    lock_timed_out,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::Row;

const DIALECT: Dialect = Dialect::Postgres;
/// The signature, no flags and no extension.
const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";

pub struct Postgres {
    client: Client,
    tls: MakeRustlsConnect,
    driver: Driver,
    place: Place,
    in_transaction: bool,
}

impl Postgres {
    pub fn open(server: &Server, cancel: &Cancel) -> Result<Self> {
        let driver = Driver::new(cancel)?;
        let connect::LoggedIn {
            client,
            tls,
            address,
        } = connect::log_in(server, &driver)?;
        let mut postgres = Self {
            client,
            tls,
            driver,
            place: Place::default(),
            in_transaction: false,
        };
        let database =
            (&mut postgres as &mut dyn Database).value(&Query::new("SELECT current_database()"))?;
        postgres.place = Place {
            server: address,
            database: database.to_string(),
        };
        if let Some(timeout) = server.command_timeout {
            postgres.batch(&format!(
                "SET statement_timeout = {}",
                milliseconds(timeout)
            ))?;
        }
        Ok(postgres)
    }

    fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.driver.stop_if_interrupted(
            self.driver.run(work),
            self.client.cancel_token().cancel_query(self.tls.clone()),
        )
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.run(async { Ok(self.client.batch_execute(sql).await?) })
    }

    /// Prepares a statement under `settings`. The transaction outlives a failure, and forgets the settings.
    fn try_prepare(
        &self,
        settings: &str,
        sql: &str,
    ) -> Result<Result<Statement, tokio_postgres::Error>> {
        let (begin, end) = match self.in_transaction {
            true => (
                "SAVEPOINT dimwiz_query",
                "ROLLBACK TO dimwiz_query; RELEASE dimwiz_query",
            ),
            false => ("BEGIN", "ROLLBACK"),
        };
        self.batch(&format!("{begin}; {settings}"))?;
        let statement = self.run(async { Ok(self.client.prepare(sql).await) })?;
        self.batch(end)?;
        Ok(statement)
    }

    /// Has the server spell out the types whose binary form is not read here.
    async fn prepare_readable(&self, sql: &str) -> Result<Statement> {
        let statement = self.client.prepare(sql).await?;
        let casts: Vec<&str> = statement
            .columns()
            .iter()
            .map(|column| Wire::cast_for(column.type_()))
            .collect();
        if casts.iter().all(|cast| cast.is_empty()) {
            return Ok(statement);
        }
        let list = |with_cast: bool| {
            let name =
                |(at, cast): (usize, &&str)| format!("c{at}{}", if with_cast { cast } else { "" });
            casts
                .iter()
                .enumerate()
                .map(name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Ok(self
            .client
            .prepare(&format!(
                "SELECT {} FROM ({sql}\n) AS q ({})",
                list(true),
                list(false)
            ))
            .await?)
    }

    /// A binary COPY. `numbered` puts each row's position before its cells.
    fn copy(
        &self,
        target: &str,
        columns: &[&Column],
        numbered: bool,
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        self.run(async {
            let mut sink = pin!(
                self.client
                    .copy_in::<_, Bytes>(&format!("COPY {target} FROM STDIN (FORMAT binary)"))
                    .await?
            );
            let (mut buffer, mut position) = (BytesMut::from(COPY_HEADER), 0);
            for batch in rows {
                let batch = batch?;
                buffer.reserve(batch.bytes.len() * 2);
                for row in batch.rows() {
                    buffer.put_i16((columns.len() + usize::from(numbered)) as i16);
                    if numbered {
                        buffer.put_i32(8);
                        buffer.put_i64(position);
                        position += 1;
                    }
                    columns.iter().zip(row).try_for_each(|(column, cell)| {
                        values::put(&cell.value(), column, &mut buffer)
                    })?;
                }
                sink.send(buffer.split().freeze()).await?;
            }
            buffer.put_i16(-1);
            sink.send(buffer.freeze()).await?;
            Ok(sink.finish().await?)
        })
    }
}

/// As the server's timeouts take it: there, 0 is no limit.
fn milliseconds(timeout: Duration) -> u128 {
    timeout.as_millis().clamp(1, i32::MAX as u128)
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        DIALECT
    }

    fn place(&self) -> &Place {
        &self.place
    }

    fn tables(&mut self) -> Result<Vec<TableEntry>> {
        catalog::tables(self)
    }

    fn describe(&mut self, entry: &TableEntry) -> Result<Table> {
        catalog::describe(self, entry)
    }

    fn columns_of(&mut self, query: &Query) -> Result<Vec<Column>> {
        // Only a statement that reads can stand in a FROM.
        let statement = self
            .try_prepare("", &format!("SELECT * FROM ({}\n) AS q", query.sql))?
            .map_err(errors::in_query)?;
        if statement.params().len() != query.parameters.len() {
            return Err(
                Error::config("the query has a parameter that is not written as @NAME")
                    .hint("Write it so."),
            );
        }
        Ok(statement
            .columns()
            .iter()
            .map(catalog::result_column)
            .collect())
    }

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()> {
        self.run(async {
            let statement = self.prepare_readable(&query.sql).await?;
            let wires: Vec<Wire> = statement
                .columns()
                .iter()
                .map(|column| Wire::of(column.type_()).unwrap_or(Wire::Text))
                .collect();
            let mut rows = pin!(
                self.client
                    .query_raw(&statement, query.parameters.iter().map(Parameter))
                    .await?
            );
            let mut packed = Vec::new();
            while let Some(row) = rows.try_next().await? {
                packed.clear();
                for (at, wire) in wires.iter().enumerate() {
                    wire.pack(row.try_get::<_, Raw<'_>>(at)?, &mut packed)?;
                }
                if sink(Row(&packed))?.is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn execute(&mut self, statement: &Query) -> Result<u64> {
        self.run(async {
            Ok(self
                .client
                .execute_raw(&statement.sql, statement.parameters.iter().map(Parameter))
                .await?)
        })
    }

    fn filtered_table(&mut self, query: &Query) -> Result<Option<String>> {
        // With this setting, a query fails where a policy would filter it, also through a view.
        match self.try_prepare("SET LOCAL row_security = off", &query.sql)? {
            Err(error)
                if error
                    .as_db_error()
                    .is_some_and(|said| said.routine() == Some("check_enable_rls")) =>
            {
                let said = errors::cause(&error);
                Ok(Some(said.split('"').nth(1).unwrap_or(&said).into()))
            }
            prepared => Ok(prepared.map(|_| None)?),
        }
    }

    fn begin_staging(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.batch("BEGIN")
    }

    fn begin_reading(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.batch("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    }

    fn begin_writing(&mut self, tables: &[&Table], lock_timeout: Duration) -> Result<()> {
        self.in_transaction = true;
        // At a stricter level, a snapshot could predate the load that this one waited for.
        self.batch(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}",
            milliseconds(lock_timeout)
        ))?;
        for table in tables {
            let sql = format!(
                "LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE",
                DIALECT.table(&table.name)
            );
            let timed_out = |error: tokio_postgres::Error| match error.code() {
                Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                    lock_timed_out(&table.name.to_string(), lock_timeout)
                }
                _ => error.into(),
            };
            self.run(async { self.client.batch_execute(&sql).await.map_err(timed_out) })?;
        }
        Ok(())
    }

    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
        self.copy(
            &stage.name,
            &stage.columns.iter().collect::<Vec<_>>(),
            true,
            rows,
        )?;
        // Nothing else gathers a temporary table's statistics.
        self.batch(&format!("ANALYZE {} (n, c0)", stage.name))
    }

    fn insert(
        &mut self,
        table: &Table,
        columns: &[&Column],
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        if !DIALECT.copies_directly(table, columns) {
            return StagedWrite::insert(DIALECT, table, columns).run(self, rows);
        }
        self.copy(
            &format!(
                "{} ({})",
                DIALECT.table(&table.name),
                DIALECT.column_list(columns)
            ),
            columns,
            false,
            rows,
        )
    }

    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
        // The planner would hash the whole table in several passes, each of which rewrites every page. Dear scans send
        // it to an index where there is one, and the cost that they add must not set off its compiler.
        self.batch("SET LOCAL seq_page_cost = 100; SET LOCAL jit = off")?;
        let changed = staging::update(self, update, rows)?;
        self.batch("SET LOCAL seq_page_cost TO DEFAULT; SET LOCAL jit TO DEFAULT")
            .map(|()| changed)
    }

    fn rehearse_commit(&mut self) -> Result<()> {
        self.batch("SET CONSTRAINTS ALL IMMEDIATE")?;
        self.in_transaction = false;
        self.batch("ROLLBACK")
    }

    fn commit(&mut self) -> Result<()> {
        // Deferred constraints are checked, and a dead connection is found, while failing still writes nothing.
        self.batch("SET CONSTRAINTS ALL IMMEDIATE")?;
        self.in_transaction = false;
        let failure = |error: tokio_postgres::Error| match errors::is_lost(&error) {
            true => driver::outcome_unknown(&errors::cause(&error)),
            false => error.into(),
        };
        self.driver
            .finish(async { self.client.batch_execute("COMMIT").await.map_err(failure) })
    }
}

impl Dialect {
    /// Whether added rows can skip the stage. COPY converts no types, passes rules by, and refuses row-level security.
    pub fn copies_directly(self, table: &Table, columns: &[&Column]) -> bool {
        self == DIALECT
            && !table.has_policies
            && columns
                .iter()
                .all(|column| staging::staged_type(self, &column.ty) == column.ty.name)
    }
}
