//! SQL Server 2016 and later, and Azure SQL.

mod bulk;
mod catalog;
mod connect;
mod entra;
mod errors;
mod pinned;
mod protection;
mod refusal;
#[cfg(test)]
mod tests;
mod values;

use std::time::Duration;

use futures_util::TryStreamExt;
use tiberius::{QueryItem, QueryStream, ToSql};

pub use self::refusal::offered_fingerprint;

use self::connect::Client;
use self::values::Parameter;
use super::driver::{self, Driver};
use super::staging::{self, Stage, StagedWrite};
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Server, Table, TableEntry,
    TableName, Update, lock_timed_out,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::{Row, Value};

const DIALECT: Dialect = Dialect::SqlServer;

/// Any error ends the transaction, text is never cut silently, and filtered indexes accept writes.
const SESSION_OPTIONS: &str = "SET XACT_ABORT ON; SET NOCOUNT ON; SET IMPLICIT_TRANSACTIONS OFF; SET ANSI_NULLS ON; \
    SET ANSI_PADDING ON; SET ANSI_WARNINGS ON; SET ARITHABORT ON; SET CONCAT_NULL_YIELDS_NULL ON; \
    SET QUOTED_IDENTIFIER ON; SET NUMERIC_ROUNDABORT OFF; SET LOCK_TIMEOUT 60000";

const SESSION: &str = "SELECT DB_NAME(), @@VERSION, MONTH(CAST('2000-01-02' AS datetime))";

/// Loads take turns by this lock. With the table's shared lock alone, two would both read and then deadlock.
const TAKE_TURN: &str = "DECLARE @result int;
EXEC @result = sp_getapplock @Resource = @P1, @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = @P2;
SELECT @result";

pub struct SqlServer {
    client: Client,
    driver: Driver,
    place: Place,
    /// It has no security policies and no masks.
    is_babelfish: bool,
    reads_day_first: bool,
}

impl SqlServer {
    pub fn open(server: &Server, cancel: &Cancel) -> Result<Self> {
        let driver = Driver::new(cancel)?;
        let (client, address) = connect::log_in(server, &driver)?;
        let mut sql_server = Self {
            client,
            driver,
            place: Place::default(),
            is_babelfish: false,
            reads_day_first: false,
        };
        sql_server.last_value(&Query::new(SESSION_OPTIONS))?;
        if let Some(language) = &server.language {
            let name = DIALECT.quote(language);
            sql_server.last_value(&Query::new(format!("SET LANGUAGE {name}")))?;
        }
        let mut session = (&mut sql_server as &mut dyn Database)
            .fields(&Query::new(SESSION))?
            .pop()
            .unwrap_or_default();
        sql_server.place = Place {
            server: address,
            database: session.text(),
        };
        sql_server.is_babelfish = session.text().starts_with("Babelfish");
        sql_server.reads_day_first = session.number() != Some(1);
        Ok(sql_server)
    }

    fn run<T>(&mut self, work: impl AsyncFnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let result = self.driver.run(work(&mut self.client));
        self.driver
            .stop_if_interrupted(result, self.client.cancel_query())
    }

    /// Runs a batch to its end. Triggers may give results of their own, so only the last value counts.
    fn last_value(&mut self, query: &Query) -> Result<Value<'static>> {
        self.run(async |client| {
            let (mut items, mut last) = (send(client, query).await?, Value::Null);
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

/// Through `sp_executesql`. A `USE` or `SET` in a user's query ends with it, and a transaction left open is an error.
async fn call<'a>(client: &'a mut Client, query: &Query) -> tiberius::Result<QueryStream<'a>> {
    let parameters: Vec<Parameter<'_>> = query.parameters.iter().map(Parameter).collect();
    client
        .query(
            query.sql.as_str(),
            &parameters
                .iter()
                .map(|each| each as &dyn ToSql)
                .collect::<Vec<_>>(),
        )
        .await
}

/// Keeps other writers out until the commit, and lets readers in.
fn table_lock_sql(table: &Table) -> String {
    format!(
        "SELECT TOP (1) 1 FROM {} WITH (TABLOCK, HOLDLOCK)",
        DIALECT.table(&table.name)
    )
}

fn lock_name(table: &Table) -> Value<'static> {
    Value::text(
        format!("dimwiz {}", table.name)
            .chars()
            .take(120)
            .collect::<String>(),
    )
}

pub(super) fn begin_script(table: &Table, milliseconds: u128) -> Vec<String> {
    let take_turn = TAKE_TURN
        .trim_end_matches(";\nSELECT @result")
        .replace("@P2", &milliseconds.to_string());
    vec![
        SESSION_OPTIONS.replace("60000", &milliseconds.to_string()).replace("; ", ";\n"),
        // sqlcmd reads a file in the code page of Windows unless it is told otherwise.
        "IF UNICODE(N'€') <> 8364\n  THROW 50000, N'dimwiz: read this script as UTF-8, as with sqlcmd -f 65001', 1"
            .into(),
        "BEGIN TRANSACTION".into(),
        // A procedure takes no expression, which the literal may be.
        format!("DECLARE @lock nvarchar(255) = {}", DIALECT.literal(&lock_name(table))),
        take_turn.replace("@P1", "@lock"),
        "IF @result < 0\n  THROW 50000, N'dimwiz: the table is still locked by another load', 1".into(),
        table_lock_sql(table).replacen(") 1 FROM", ") @result = 0 FROM", 1),
    ]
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
        let is_babelfish = self.is_babelfish;
        catalog::describe(self, entry, is_babelfish)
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
        if let Some(word) = query.writing_word() {
            let message = format!(
                "the query does not just read rows: it has {}",
                word.to_uppercase()
            );
            return Err(Error::config(message).hint("Run that step before the load."));
        }
        let described = catalog::description_query(query);
        let rows = self.run(async |client| {
            async { send(client, &described).await?.into_first_result().await }
                .await
                .map_err(errors::in_query)
        })?;
        let mut columns = catalog::result_columns(&rows)?;
        catalog::add_code_pages(self, &mut columns)?;
        Ok(columns)
    }

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()> {
        self.run(async |client| {
            let (mut items, mut packed) = (call(client, query).await?, Vec::new());
            while let Some(item) = items.try_next().await? {
                let QueryItem::Row(row) = item else { continue };
                if row.result_index() > 0 {
                    return Err(Error::config("the query gives more than one result")
                        .hint("Leave only one SELECT that returns rows."));
                }
                packed.clear();
                row.cells().try_for_each(|(column, cell)| {
                    values::read(column, cell).map(|value| value.pack(&mut packed))
                })?;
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
        Ok(self
            .last_value(&counted)?
            .whole()
            .unwrap_or_default()
            .unsigned_abs())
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
        self.last_value(&Query::new("BEGIN TRANSACTION")).map(drop)
    }

    fn begin_staging(&mut self) -> Result<()> {
        self.begin_reading()
    }

    fn begin_writing(&mut self, tables: &[&Table], lock_timeout: Duration) -> Result<()> {
        let milliseconds = lock_timeout.as_millis().min(i32::MAX as u128) as i64;
        self.last_value(&Query::new(format!(
            "SET LOCK_TIMEOUT {milliseconds}; BEGIN TRANSACTION"
        )))?;
        for table in tables {
            let resource = lock_name(table);
            let turn = self.last_value(&Query {
                sql: TAKE_TURN.into(),
                parameters: vec![resource, Value::Int(milliseconds)],
            })?;
            if turn.whole().is_none_or(|result| result < 0) {
                return Err(lock_timed_out(&table.name.to_string(), lock_timeout));
            }
            self.last_value(&Query::new(table_lock_sql(table)))?;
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

    fn rehearse_commit(&mut self) -> Result<()> {
        self.last_value(&Query::new("ROLLBACK TRANSACTION"))
            .map(drop)
    }

    fn commit(&mut self) -> Result<()> {
        let failure = |error: tiberius::error::Error| match errors::is_lost(&error) {
            true => driver::outcome_unknown(&errors::cause(&error)),
            false => error.into(),
        };
        let commit = async {
            self.client
                .simple_query("COMMIT TRANSACTION")
                .await?
                .into_results()
                .await
        };
        self.driver
            .finish(async { commit.await.map(drop).map_err(failure) })
    }
}
