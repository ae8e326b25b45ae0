//! SQL Server 2016 and later, and Azure SQL.
//!
//! Every statement also runs on Babelfish, and so there is no MERGE. Every write goes through a
//! stage.

mod bookkeeping;
mod bulk;
mod catalog;
mod connect;
mod dialect;
mod entra;
mod errors;
mod expressions;
mod locks;
mod pinned;
mod protection;
mod refusal;
mod scripts;
mod stamps;
#[cfg(test)]
mod tests;
mod types;
mod user_query;
mod values;
mod waiting;

use std::time::Duration;

use futures_util::TryStreamExt;
use tiberius::{QueryItem, QueryStream, ToSql};

use self::connect::Client;
use self::dialect::DIALECT;
pub use self::dialect::SqlServerDialect;
pub use self::refusal::offered_fingerprint;
use self::values::Parameter;
use self::waiting::Waiting;
use super::driver::Driver;
use super::fields::Fields;
use super::staging::{self, StagedWrite};
use super::timeouts::lock_timed_out;
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Server, Stage, Table, TableEntry,
    TableName, Update,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::{Row, Value};

const DEFAULT_WAIT: Duration = Duration::from_secs(60);
const SESSION: &str =
    "SELECT DB_NAME(), SUSER_SNAME(), @@VERSION, MONTH(CAST('2000-01-02' AS datetime))";

pub struct SqlServer {
    client: Client,
    driver: Driver,
    place: Place,
    login: String,
    /// It has no security policies and no masks.
    is_babelfish: bool,
    reads_day_first: bool,
    waiting: Waiting,
}

impl SqlServer {
    pub fn open(server: &Server, cancel: &Cancel) -> Result<Self> {
        let driver = Driver::new(cancel)?;
        let (client, address) = connect::log_in(server, &driver)?;
        let mut sql_server = Self {
            client,
            driver,
            place: Place::default(),
            login: String::new(),
            is_babelfish: false,
            reads_day_first: false,
            waiting: Waiting::default(),
        };
        let mut options = locks::session_options(DEFAULT_WAIT.as_millis());
        if let Some(language) = &server.language {
            // The language has to be set before the date in `SESSION` is compiled.
            sql_server.batch(&format!(
                "{options}; SET LANGUAGE {}",
                DIALECT.quote(language)
            ))?;
            options.clear();
        }
        let [mut rows] = sql_server.results(&Query::new(format!("{options}\n{SESSION}")))?;
        let mut session = rows.pop().unwrap_or_default();
        sql_server.place = Place {
            server: address,
            database: session.text(),
        };
        sql_server.login = session.text();
        sql_server.is_babelfish = session.text().starts_with("Babelfish");
        sql_server.reads_day_first = session.number() != Some(1);
        Ok(sql_server)
    }

    fn run<T>(&mut self, work: impl AsyncFnOnce(&mut Client) -> Result<T>) -> Result<T> {
        self.send_waiting()?;
        let result = self.driver.run(work(&mut self.client));
        self.driver
            .stop_if_interrupted(result, self.client.cancel_query())
    }

    fn send_waiting(&mut self) -> Result<()> {
        if let Some(batch) = self.waiting.take() {
            self.last_value(&batch)?;
        }
        Ok(())
    }

    /// The rows of each of a batch's first few queries.
    fn results<const N: usize>(&mut self, query: &Query) -> Result<[Vec<Fields>; N]> {
        self.run(async |client| {
            let mut results = [const { Vec::new() }; N];
            let mut items = send(client, query).await?;
            while let Some(item) = items.try_next().await? {
                if let Some(row) = item.as_row()
                    && let Some(rows) = results.get_mut(row.result_index())
                {
                    let mut fields = Vec::new();
                    for (column, cell) in row.cells() {
                        fields.push(values::read(column, cell)?.into_owned());
                    }
                    rows.push(fields.into());
                }
            }
            Ok(results)
        })
    }

    fn batch(&mut self, sql: &str) -> Result<()> {
        self.last_value(&Query::new(sql))?;
        Ok(())
    }

    /// Runs a batch to its end. Triggers may give results of their own, so only the last value
    /// counts.
    fn last_value(&mut self, query: &Query) -> Result<Value<'static>> {
        let query = self.waiting.before(query);
        self.run(async |client| {
            let mut items = send(client, &query).await?;
            let mut last = Value::Null;
            while let Some(item) = items.try_next().await? {
                if let Some((column, cell)) = item.as_row().and_then(|row| row.cells().next()) {
                    last = values::read(column, cell)?.into_owned();
                }
            }
            Ok(last)
        })
    }
}

/// Without parameters it goes as a plain batch, so that temporary tables and settings outlast it.
async fn send<'a>(client: &'a mut Client, query: &Query) -> tiberius::Result<QueryStream<'a>> {
    if query.parameters.is_empty() {
        return client.simple_query(query.sql.as_str()).await;
    }
    call(client, query).await
}

/// Through `sp_executesql`. A `USE` or `SET` in a user's query ends with it, and a transaction left
/// open is an error.
async fn call<'a>(client: &'a mut Client, query: &Query) -> tiberius::Result<QueryStream<'a>> {
    let parameters: Vec<Parameter<'_>> = query.parameters.iter().map(Parameter).collect();
    let bound: Vec<&dyn ToSql> = parameters.iter().map(|each| each as &dyn ToSql).collect();
    client.query(query.sql.as_str(), &bound).await
}

async fn first_result(client: &mut Client, query: &Query) -> tiberius::Result<Vec<tiberius::Row>> {
    send(client, query).await?.into_first_result().await
}

async fn commit(client: &mut Client) -> tiberius::Result<()> {
    let results = client.simple_query("COMMIT TRANSACTION").await?;
    results.into_results().await?;
    Ok(())
}

impl Database for SqlServer {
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
        let results = self.results(&catalog::table_query(entry, self.is_babelfish))?;
        catalog::describe(self, entry, results)
    }

    fn describe_unlisted(&mut self, name: &TableName) -> Result<Option<Table>> {
        catalog::describe_unlisted(self, name)
    }

    fn reads_day_first(&self) -> bool {
        self.reads_day_first
    }

    fn check_unmasked(&mut self, query: &Query) -> Result<()> {
        if self.is_babelfish {
            Ok(())
        } else {
            protection::check_unmasked(self, query)
        }
    }

    fn columns_of(&mut self, query: &Query) -> Result<Vec<Column>> {
        if let Some(word) = user_query::writing_word(&query.sql) {
            let message = format!(
                "the query does not just read rows: it has {}",
                word.to_uppercase()
            );
            return Err(Error::config(message).hint("Run that step before the load."));
        }
        let described = catalog::description_query(query);
        let rows = self.run(async |client| {
            first_result(client, &described)
                .await
                .map_err(errors::in_query)
        })?;
        let mut columns = catalog::result_columns(&rows)?;
        catalog::add_code_pages(self, &mut columns)?;
        Ok(columns)
    }

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()> {
        self.run(async |client| {
            let mut items = call(client, query).await?;
            let mut packed = Vec::new();
            while let Some(item) = items.try_next().await? {
                let QueryItem::Row(row) = item else { continue };
                if row.result_index() > 0 {
                    return Err(Error::config("the query gives more than one result")
                        .hint("Leave only one SELECT that returns rows."));
                }
                packed.clear();
                for (column, cell) in row.cells() {
                    values::read(column, cell)?.pack(&mut packed);
                }
                if sink(Row(&packed))?.is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn execute(&mut self, statement: &Query) -> Result<u64> {
        // The counts in the protocol include those of triggers.
        let counted = Query {
            sql: format!("{};\nSELECT @@ROWCOUNT", statement.sql),
            ..statement.clone()
        };
        let count = self.last_value(&counted)?;
        Ok(count.whole().unwrap_or_default().unsigned_abs())
    }

    fn execute_soon(&mut self, statement: Query) -> Result<()> {
        self.waiting.push(statement);
        if self.waiting.is_full() {
            self.send_waiting()?;
        }
        Ok(())
    }

    fn filtered_table(&mut self, query: &Query) -> Result<Option<String>> {
        if self.is_babelfish {
            Ok(None)
        } else {
            protection::filtered_table(self, query)
        }
    }

    fn begin_reading(&mut self) -> Result<()> {
        // It is never committed, which also undoes what a source's procedure may write.
        self.batch("BEGIN TRANSACTION")
    }

    fn begin_staging(&mut self) -> Result<()> {
        self.begin_reading()
    }

    fn begin_writing(&mut self, tables: &[&Table], lock_timeout: Duration) -> Result<()> {
        let milliseconds = lock_timeout.as_millis().min(i32::MAX as u128) as i64;
        let mut begin = format!("SET LOCK_TIMEOUT {milliseconds}; BEGIN TRANSACTION;\n");
        for table in tables {
            let sql = std::mem::take(&mut begin) + &locks::lock_in_turn(table, milliseconds);
            let turn = self.last_value(&Query::new(sql))?;
            if turn.whole().is_none_or(|result| result < 0) {
                return Err(lock_timed_out(&table.name.to_string(), lock_timeout));
            }
        }
        if tables.is_empty() {
            self.batch(&begin)?;
        }
        Ok(())
    }

    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
        self.run(async |client| bulk::fill(client, stage, rows).await)
    }

    fn insert(
        &mut self,
        table: &Table,
        columns: &[&Column],
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        StagedWrite::insert(DIALECT, table, columns).run(self, rows)
    }

    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
        staging::update(self, update, rows)
    }

    fn delete(
        &mut self,
        table: &Table,
        locator: &[&Column],
        never_null: usize,
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        StagedWrite::delete(DIALECT, table, locator, never_null).run(self, rows)
    }

    fn rehearse_commit(&mut self) -> Result<()> {
        self.batch("ROLLBACK TRANSACTION")
    }

    fn commit(&mut self) -> Result<()> {
        self.send_waiting()?;
        let commit = commit(&mut self.client);
        self.driver
            .finish(async { commit.await.map_err(errors::in_commit) })
    }
}
