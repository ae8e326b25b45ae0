//! PostgreSQL. Rows go both ways in its binary format, and are written by COPY.

mod arrays;
mod bookkeeping;
mod catalog;
mod connect;
mod dialect;
mod errors;
mod expressions;
mod located;
mod numeric;
mod password_file;
mod scripts;
mod stamps;
mod values;

use std::pin::pin;
use std::time::Duration;

use bytes::{BufMut, Bytes, BytesMut};
use futures_util::{SinkExt, TryStreamExt};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

pub use self::dialect::PostgresDialect;

use self::dialect::DIALECT;
use self::values::{Parameter, Raw, Wire};
use super::clauses::list;
use super::driver::Driver;
use super::staging::{self, StagedWrite};
use super::timeouts::{lock_timed_out, milliseconds};
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Server, Stage, Table, TableEntry,
    Update,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::Row;

const IS_CITUS: &str = "SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL";
/// A temporary table's statistics are only to tell its size and whether its keys repeat, for which a
/// tenth of the usual sample is enough.
const QUICK_STATISTICS: &str = "SET LOCAL default_statistics_target = 10";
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
            <dyn Database>::value(&mut postgres, &Query::new("SELECT current_database()"))?;
        postgres.place = Place {
            server: address,
            database: database.to_string(),
        };
        if let Some(timeout) = server.command_timeout {
            let timeout = milliseconds(timeout);
            postgres.batch(&format!("SET statement_timeout = {timeout}"))?;
        }
        Ok(postgres)
    }

    fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.driver.run(work);
        let token = self.client.cancel_token();
        self.driver
            .stop_if_interrupted(result, token.cancel_query(self.tls.clone()))
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.run(async { Ok(self.client.batch_execute(sql).await?) })
    }

    /// Prepares a statement under `settings`. The transaction outlives a failure, and forgets the
    /// settings.
    fn try_prepare(
        &self,
        settings: &str,
        sql: &str,
    ) -> Result<Result<Statement, tokio_postgres::Error>> {
        let (begin, end) = if self.in_transaction {
            (
                "SAVEPOINT dimwiz_query",
                "ROLLBACK TO dimwiz_query; RELEASE dimwiz_query",
            )
        } else {
            ("BEGIN", "ROLLBACK")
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
        let names = list((0..casts.len()).map(|at| format!("c{at}")));
        let selected = list(
            casts
                .iter()
                .enumerate()
                .map(|(at, cast)| format!("c{at}{cast}")),
        );
        let sql = format!("SELECT {selected} FROM ({sql}\n) AS q ({names})");
        Ok(self.client.prepare(&sql).await?)
    }

    /// Runs a binary COPY. `numbered` puts each row's position before its cells.
    fn copy(
        &self,
        sql: &str,
        columns: &[&Column],
        numbered: bool,
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        self.run(async {
            let mut sink = pin!(self.client.copy_in::<_, Bytes>(sql).await?);
            let mut buffer = BytesMut::from(COPY_HEADER);
            let mut position = 0;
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
                    for (column, cell) in columns.iter().zip(row) {
                        values::put(&cell.value(), column, &mut buffer)?;
                    }
                }
                sink.send(buffer.split().freeze()).await?;
            }
            buffer.put_i16(-1);
            sink.send(buffer.freeze()).await?;
            Ok(sink.finish().await?)
        })
    }

    fn lock(&self, table: &Table, timeout: Duration) -> Result<()> {
        let sql = PostgresDialect.lock_table(table);
        self.run(async {
            match self.client.batch_execute(&sql).await {
                Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                    Err(lock_timed_out(&table.name.to_string(), timeout))
                }
                result => Ok(result?),
            }
        })
    }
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
            let message = "the query has a parameter that is not written as @NAME";
            return Err(Error::config(message).hint("Write it so."));
        }
        let columns = statement.columns().iter();
        Ok(columns.map(catalog::result_column).collect())
    }

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()> {
        self.run(async {
            let statement = self.prepare_readable(&query.sql).await?;
            let wires: Vec<Wire> = statement
                .columns()
                .iter()
                .map(|column| Wire::of(column.type_()).unwrap_or(Wire::Text))
                .collect();
            let parameters = query.parameters.iter().map(Parameter);
            let mut rows = pin!(self.client.query_raw(&statement, parameters).await?);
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
        let parameters: Vec<_> = statement.parameters.iter().map(Parameter).collect();
        // With their types, it takes one round trip and not two.
        let typed: Vec<_> = parameters.iter().map(Parameter::typed).collect();
        self.run(async { Ok(self.client.execute_typed(&statement.sql, &typed).await?) })
    }

    fn filtered_table(&mut self, query: &Query) -> Result<Option<String>> {
        // With this setting, a query fails where a policy would filter it, also through a view.
        let Err(error) = self.try_prepare("SET LOCAL row_security = off", &query.sql)? else {
            return Ok(None);
        };
        if error.as_db_error().and_then(|said| said.routine()) != Some("check_enable_rls") {
            return Err(error.into());
        }
        let said = errors::cause(&error);
        Ok(Some(said.split('"').nth(1).unwrap_or(&said).into()))
    }

    fn is_distributed(&mut self) -> Result<bool> {
        Ok(<dyn Database>::value(self, &Query::new(IS_CITUS))?.is_true())
    }

    fn begin_staging(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.batch(&format!("BEGIN; {QUICK_STATISTICS}"))
    }

    fn begin_reading(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.batch("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    }

    fn begin_writing(&mut self, tables: &[&Table], lock_timeout: Duration) -> Result<()> {
        self.in_transaction = true;
        // At a stricter level, a snapshot could predate the load that this one waited for.
        self.batch(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}; {QUICK_STATISTICS}",
            milliseconds(lock_timeout)
        ))?;
        for table in tables {
            self.lock(table, lock_timeout)?;
        }
        Ok(())
    }

    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
        let columns: Vec<&Column> = stage.columns.iter().collect();
        self.copy(
            &PostgresDialect.copy_into(&stage.name),
            &columns,
            true,
            rows,
        )?;
        // Nothing else gathers a temporary table's statistics.
        self.batch(&format!("ANALYZE {} (n, c0)", stage.name))
    }

    fn rows_as_parameters(&self, stage: &Stage, rows: &mut Batches<'_>) -> Result<Option<Query>> {
        let (sql, parameters) = stage.as_arrays(rows)?;
        Ok(Some(Query { sql, parameters }))
    }

    fn insert(
        &mut self,
        table: &Table,
        columns: &[&Column],
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        match PostgresDialect.direct_copy(table, columns) {
            Some(sql) => self.copy(&sql, columns, false, rows),
            None => StagedWrite::insert(DIALECT, table, columns).run(self, rows),
        }
    }

    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
        let write = StagedWrite::update(DIALECT, update);
        let mut rows = staging::masked(update, rows);
        located::write(self, &write, &update.locator, update.never_null, &mut rows)
    }

    fn delete(
        &mut self,
        table: &Table,
        locator: &[&Column],
        never_null: usize,
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        let delete = StagedWrite::delete(DIALECT, table, locator, never_null);
        located::write(self, &delete, locator, never_null, rows)
    }

    fn rehearse_commit(&mut self) -> Result<()> {
        self.batch("SET CONSTRAINTS ALL IMMEDIATE")?;
        self.in_transaction = false;
        self.batch("ROLLBACK")
    }

    fn commit(&mut self) -> Result<()> {
        // Deferred constraints are checked, and a dead connection is found, while failing still
        // writes nothing.
        self.batch("SET CONSTRAINTS ALL IMMEDIATE")?;
        self.in_transaction = false;
        let commit = self.client.batch_execute("COMMIT");
        self.driver
            .finish(async { commit.await.map_err(errors::in_commit) })
    }
}
