//! SQLite.
//!
//! A column may hold any type, so values are read and compared by the type that it declares.

mod bookkeeping;
mod catalog;
mod dialect;
mod errors;
mod expressions;
mod flushing;
mod functions;
mod scripts;
mod stamps;
mod values;
mod writes;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{ErrorCode, OpenFlags, Statement, TransactionState, ffi};

pub use self::dialect::SqliteDialect;
pub use self::values::bind;

use self::errors::bad_query;
use super::timeouts::lock_timed_out;
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Stage, Table, TableEntry, Update,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::Row;

const DEFAULT_WAIT: Duration = Duration::from_secs(60);
/// SQLite's own waiting cannot be interrupted, so it gets short turns.
const BUSY_TURN: Duration = Duration::from_millis(50);

pub struct Sqlite {
    link: rusqlite::Connection,
    place: Place,
    cancel: Cancel,
    /// How long a lock is waited for.
    wait: Duration,
    path: PathBuf,
    /// How many rows the connection had changed when it last took the write lock.
    changes_when_locked: u64,
}

impl Sqlite {
    pub fn open(path: &Path, cancel: &Cancel) -> Result<Self> {
        if !path.is_file() {
            let message = format!("there is no SQLite database at {}", path.display());
            return Err(Error::config(message)
                .hint("Check the path. A relative one starts at the config's folder."));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut link = rusqlite::Connection::open_with_flags(path, flags)?;
        link.busy_timeout(BUSY_TURN)?;
        let watched = cancel.clone();
        link.progress_handler(10_000, Some(move || watched.is_cancelled()))?;
        functions::register(&link)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            link,
            place: Place {
                server: "SQLite".into(),
                database: file_name.into_owned(),
            },
            cancel: cancel.clone(),
            wait: DEFAULT_WAIT,
            path: path.into(),
            changes_when_locked: 0,
        })
    }

    fn retry_while_locked<T>(&self, mut attempt: impl FnMut() -> rusqlite::Result<T>) -> Result<T> {
        let started = Instant::now();
        loop {
            match attempt() {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    self.cancel.check()?
                }
                result => return Ok(result?),
            }
            if started.elapsed() >= self.wait {
                return Err(lock_timed_out(&self.place.database, self.wait));
            }
        }
    }

    /// Makes the next statement wait its turn, and heed a cancellation.
    fn end_writing(&mut self) -> Result<()> {
        let watched = self.cancel.clone();
        self.link
            .progress_handler(10_000, Some(move || watched.is_cancelled()))?;
        Ok(self.link.busy_timeout(BUSY_TURN)?)
    }

    /// Runs `read` where no writer can get in its way.
    fn reading<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.link.is_autocommit() {
            return read();
        }
        let transaction = self.link.unchecked_transaction()?;
        self.retry_while_locked(|| {
            transaction.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
        })?;
        read()
    }

    fn prepare_query(&self, query: &Query) -> Result<Statement<'_>> {
        let mut statement = self.link.prepare(&query.sql).map_err(errors::in_query)?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(bad_query("the query does not just read rows"));
        }
        if statement.parameter_count() != query.parameters.len() {
            return Err(bad_query(
                "the query has a parameter that is not written as @NAME",
            ));
        }
        bind_parameters(&mut statement, query)?;
        Ok(statement)
    }

    fn write_in_bulk(
        &self,
        write: impl FnOnce(&rusqlite::Connection) -> Result<u64>,
    ) -> Result<u64> {
        flushing::while_flushing(self.link.path().unwrap_or_default(), || write(&self.link))
    }
}

impl Database for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn place(&self) -> &Place {
        &self.place
    }

    fn tables(&mut self) -> Result<Vec<TableEntry>> {
        self.reading(|| catalog::tables(&self.link))
    }

    fn describe(&mut self, entry: &TableEntry) -> Result<Table> {
        self.reading(|| catalog::describe(&self.link, entry))
    }

    fn columns_of(&mut self, query: &Query) -> Result<Vec<Column>> {
        self.reading(|| Ok(catalog::result_columns(&self.prepare_query(query)?)))
    }

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()> {
        self.reading(|| {
            let mut statement = self.prepare_query(query)?;
            let columns = catalog::result_columns(&statement);
            let mut rows = statement.raw_query();
            let mut packed = Vec::new();
            while let Some(row) = rows.next()? {
                packed.clear();
                for (at, column) in columns.iter().enumerate() {
                    values::pack(row.get_ref(at)?, column, &mut packed)?;
                }
                if sink(Row(&packed))?.is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn execute(&mut self, statement: &Query) -> Result<u64> {
        self.retry_while_locked(|| {
            let mut prepared = self.link.prepare(&statement.sql)?;
            bind_parameters(&mut prepared, statement)?;
            Ok(prepared.raw_execute()? as u64)
        })
    }

    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
        writes::fill(&self.link, stage, rows)
    }

    fn filtered_table(&mut self, _: &Query) -> Result<Option<String>> {
        Ok(None)
    }

    fn wait_for_locks(&mut self, timeout: Duration) {
        self.wait = timeout;
    }

    fn begin_reading(&mut self) -> Result<()> {
        // Each read is its own transaction, so that a preview holds up no load for longer than it
        // must.
        Ok(self.link.pragma_update(None, "query_only", true)?)
    }

    fn begin_staging(&mut self) -> Result<()> {
        // `query_only` would refuse temporary tables too.
        Ok(())
    }

    fn begin_writing(&mut self, _: &[&Table], lock_timeout: Duration) -> Result<()> {
        self.wait = lock_timeout;
        self.retry_while_locked(|| {
            self.link
                .execute_batch("PRAGMA cache_size = -16384; BEGIN IMMEDIATE")
        })?;
        self.changes_when_locked = self.link.total_changes();
        // Spilling the cache would wait on every reader; without a wait it just grows until the
        // commit.
        Ok(self.link.busy_timeout(Duration::ZERO)?)
    }

    /// The write lock keeps other writers out, and lets readers in until something is written.
    fn twin(&mut self) -> Result<Option<Box<dyn Database>>> {
        let is_locked = self.link.transaction_state(Some("main"))? == TransactionState::Write;
        if !is_locked || self.link.total_changes() != self.changes_when_locked {
            return Ok(None);
        }
        Ok(Some(Box::new(Self::open(&self.path, &self.cancel)?)))
    }

    fn insert(
        &mut self,
        table: &Table,
        columns: &[&Column],
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        let sql = SqliteDialect.insert_row(table, columns);
        self.write_in_bulk(|link| writes::run_for_each(link, &sql, rows))
    }

    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
        self.write_in_bulk(|link| writes::update(link, update, rows))
    }

    fn delete(
        &mut self,
        table: &Table,
        locator: &[&Column],
        _never_null: usize,
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        let sql = SqliteDialect.delete_row(table, locator);
        self.write_in_bulk(|link| writes::run_for_each(link, &sql, rows))
    }

    fn commit(&mut self) -> Result<()> {
        // From here an interruption could no longer promise that nothing was written.
        self.link.progress_handler(0, None::<fn() -> bool>)?;
        self.link.busy_timeout(BUSY_TURN)?;
        self.retry_while_locked(|| self.link.execute_batch("COMMIT"))?;
        self.end_writing()
    }

    fn rehearse_commit(&mut self) -> Result<()> {
        // Only COMMIT checks deferred foreign keys. The hook comes after that, and turns it into a
        // rollback.
        self.link.commit_hook(Some(|| true))?;
        self.retry_while_locked(|| match self.link.execute_batch("COMMIT") {
            Err(error) if is_from_commit_hook(&error) => Ok(()),
            result => result,
        })
    }
}

fn bind_parameters(statement: &mut Statement<'_>, query: &Query) -> rusqlite::Result<()> {
    for (value, number) in query.parameters.iter().zip(1..) {
        values::bind(statement, number, value)?;
    }
    Ok(())
}

fn is_from_commit_hook(error: &rusqlite::Error) -> bool {
    error.sqlite_extended_error_code() == Some(ffi::SQLITE_CONSTRAINT_COMMITHOOK)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::find_table;
    use crate::value::{RowStore, Value};

    #[test]
    fn there_is_a_twin_only_between_the_lock_and_the_first_write() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut database = Sqlite::open(file.path(), &Cancel::default()).unwrap();
        let insert = Query::new("INSERT INTO t VALUES (1)");
        database.execute(&Query::new("CREATE TABLE t (n)")).unwrap();
        database.execute(&insert).unwrap();
        assert!(database.twin().unwrap().is_none());

        database.begin_writing(&[], DEFAULT_WAIT).unwrap();
        let mut twin = database.twin().unwrap().unwrap();
        let count = twin.value(&Query::new("SELECT COUNT(*) FROM t"));
        assert_eq!(count.unwrap(), Value::Int(1));

        database.execute(&insert).unwrap();
        assert!(database.twin().unwrap().is_none());
    }

    #[test]
    fn a_delete_finds_rows_by_their_locator_and_null_by_null() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let database: &mut dyn Database =
            &mut Sqlite::open(file.path(), &Cancel::default()).unwrap();
        for sql in [
            "CREATE TABLE t (id integer, code text, ended integer)",
            "INSERT INTO t VALUES (1, 'a', 7), (2, 'a', NULL), (3, 'b', 7), (4, 'b', NULL)",
        ] {
            database.execute(&Query::new(sql)).unwrap();
        }
        let table = find_table(database, "t").unwrap();
        let mut rows = RowStore::default();
        for (code, ended) in [
            ("a", Value::Null),
            ("b", Value::Int(7)),
            ("b", Value::Int(7)),
            ("c", Value::Null),
        ] {
            Value::text(code).pack(&mut rows.bytes);
            ended.pack(&mut rows.bytes);
            rows.end_row();
        }

        let locator = [&table.columns[1], &table.columns[2]];
        let deleted = database.delete(&table, &locator, 1, &mut std::iter::once(Ok(rows)));

        assert_eq!(deleted.unwrap(), 2);
        let left = database.rows(&Query::new("SELECT id FROM t ORDER BY id"));
        assert_eq!(left.unwrap().concat(), [Value::Int(1), Value::Int(4)]);
    }
}
