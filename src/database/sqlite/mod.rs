//! SQLite. It runs in the process, so a prepared statement per row is its way to write in bulk.

mod catalog;
mod values;

use std::path::Path;
use std::time::{Duration, Instant};

use hashbrown::hash_map::EntryRef;
use rusqlite::{ErrorCode, OpenFlags, Statement};

use rusqlite::functions::FunctionFlags;

pub use self::values::bind;
use super::likeness::SQLITE_LOOSE;
use super::{
    Batches, Column, Database, Dialect, Place, Query, RowSink, Stage, Table, TableEntry, Update,
    lock_timed_out,
};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::value::likeness::loose;
use crate::value::{Cell, OwnedCell, Row, Value};

const DIALECT: Dialect = Dialect::Sqlite;
const DEFAULT_WAIT: Duration = Duration::from_secs(60);

pub struct Sqlite {
    link: rusqlite::Connection,
    place: Place,
    cancel: Cancel,
    /// How long a lock is waited for.
    wait: Duration,
}

impl Sqlite {
    pub fn open(path: &Path, cancel: &Cancel) -> Result<Self> {
        if !path.is_file() {
            return Err(Error::config(format!(
                "there is no SQLite database at {}",
                path.display()
            ))
            .hint("Check the path. A relative one starts at the config's folder."));
        }
        let mut link = rusqlite::Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        link.busy_timeout(Duration::from_millis(50))?;
        let watched = cancel.clone();
        link.progress_handler(10_000, Some(move || watched.is_cancelled()))?;
        link.create_scalar_function(
            SQLITE_LOOSE,
            1,
            FunctionFlags::SQLITE_DETERMINISTIC,
            |call| {
                Ok(call
                    .get_raw(0)
                    .as_str()
                    .ok()
                    .map(|text| loose(text).collect::<String>()))
            },
        )?;
        let database = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Self {
            link,
            place: Place {
                server: "SQLite".into(),
                database,
            },
            cancel: cancel.clone(),
            wait: DEFAULT_WAIT,
        })
    }

    /// SQLite's own waiting cannot be interrupted, so it gets short turns.
    fn patiently<T>(&self, mut attempt: impl FnMut() -> rusqlite::Result<T>) -> Result<T> {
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

    /// Runs `read` where no writer can get in its way.
    fn reading<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.link.is_autocommit() {
            return read();
        }
        let transaction = self.link.unchecked_transaction()?;
        self.patiently(|| {
            transaction.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
        })?;
        read()
    }

    fn prepare_query(&self, query: &Query) -> Result<Statement<'_>> {
        let refused =
            |cause: String| Error::config(cause).hint("Correct the query: it must be one SELECT.");
        let mut statement = self.link.prepare(&query.sql).map_err(|error| match error {
            rusqlite::Error::SqlInputError { msg, .. } => {
                refused(format!("SQLite cannot run the query: {msg}"))
            }
            error if matches!(error.sqlite_error_code(), None | Some(ErrorCode::Unknown)) => {
                refused(format!("SQLite cannot run the query: {error}"))
            }
            error => error.into(),
        })?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(refused("the query does not just read rows".into()));
        }
        if statement.parameter_count() != query.parameters.len() {
            return Err(refused(
                "the query has a parameter that is not written as @NAME".into(),
            ));
        }
        for (value, number) in query.parameters.iter().zip(1..) {
            values::bind(&mut statement, number, value)?;
        }
        Ok(statement)
    }
}

impl Database for Sqlite {
    fn dialect(&self) -> Dialect {
        DIALECT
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
            let (mut rows, mut packed) = (statement.raw_query(), Vec::new());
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
        self.patiently(|| {
            let mut prepared = self.link.prepare(&statement.sql)?;
            statement
                .parameters
                .iter()
                .zip(1..)
                .try_for_each(|(value, number)| values::bind(&mut prepared, number, value))?;
            Ok(prepared.raw_execute()? as u64)
        })
    }

    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
        let sql = format!(
            "INSERT INTO {} VALUES ({})",
            stage.name,
            vec!["?"; stage.columns.len() + 1].join(", ")
        );
        let (mut statement, mut positions) = (
            self.link.prepare(&sql)?,
            (0..).map(|at| OwnedCell::from(Value::Int(at))),
        );
        for batch in rows {
            for (row, position) in batch?.rows().zip(&mut positions) {
                bind_and_run(
                    &mut statement,
                    std::iter::once(position.cell()).chain(Row(row.0)),
                )?;
            }
        }
        Ok(())
    }

    fn filtered_table(&mut self, _: &Query) -> Result<Option<String>> {
        Ok(None)
    }

    fn wait_for_locks(&mut self, timeout: Duration) {
        self.wait = timeout;
    }

    fn begin_reading(&mut self) -> Result<()> {
        // Each read is its own transaction, so that a preview holds up no load for longer than it must.
        Ok(self.link.pragma_update(None, "query_only", true)?)
    }

    fn begin_staging(&mut self) -> Result<()> {
        // `query_only` would refuse temporary tables too.
        Ok(())
    }

    fn begin_writing(&mut self, _: &[&Table], lock_timeout: Duration) -> Result<()> {
        self.wait = lock_timeout;
        self.patiently(|| {
            self.link
                .execute_batch("PRAGMA cache_size = -16384; BEGIN IMMEDIATE")
        })?;
        // Spilling the cache would wait on every reader; without a wait it just grows until the commit.
        Ok(self.link.busy_timeout(Duration::ZERO)?)
    }

    fn insert(
        &mut self,
        table: &Table,
        columns: &[&Column],
        rows: &mut Batches<'_>,
    ) -> Result<u64> {
        let (mut statement, mut written) = (self.link.prepare(&insert_sql(table, columns))?, 0);
        for batch in rows {
            for row in batch?.rows() {
                written += bind_and_run(&mut statement, row)?;
            }
        }
        Ok(written)
    }

    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
        let (mut changed, mut is_set) = (0, Vec::new());
        let mut statements = hashbrown::HashMap::<Vec<bool>, _>::new();
        for batch in rows {
            for row in batch?.rows() {
                is_set.clear();
                is_set.extend(
                    row.clone()
                        .skip(update.locator.len())
                        .map(|cell| !cell.is_ditto()),
                );
                if statements.len() > 1_000 {
                    statements.clear();
                }
                let statement = match statements.entry_ref(&is_set[..]) {
                    EntryRef::Occupied(known) => known.into_mut(),
                    EntryRef::Vacant(new) => {
                        new.insert(self.link.prepare(&update_sql(update, &is_set))?)
                    }
                };
                changed += bind_and_run(statement, row.filter(|cell| !cell.is_ditto()))?;
            }
        }
        Ok(changed)
    }

    fn commit(&mut self) -> Result<()> {
        // From here an interruption could no longer promise that nothing was written.
        self.link.progress_handler(0, None::<fn() -> bool>)?;
        self.link.busy_timeout(Duration::from_millis(50))?;
        self.patiently(|| self.link.execute_batch("COMMIT"))
    }

    fn rehearse_commit(&mut self) -> Result<()> {
        // Only COMMIT checks deferred foreign keys. The hook comes after that, and turns it into a rollback.
        self.link.commit_hook(Some(|| true))?;
        self.patiently(|| match self.link.execute_batch("COMMIT") {
            Err(error)
                if error.sqlite_extended_error_code()
                    == Some(rusqlite::ffi::SQLITE_CONSTRAINT_COMMITHOOK) =>
            {
                Ok(())
            }
            result => result,
        })
    }
}

fn bind_and_run<'a>(
    statement: &mut Statement<'_>,
    cells: impl Iterator<Item = Cell<'a>>,
) -> Result<u64> {
    for (cell, number) in cells.zip(1..) {
        values::bind(statement, number, &cell.value())?;
    }
    Ok(statement.raw_execute()? as u64)
}

/// OR ABORT overrides a table's ON CONFLICT REPLACE, which would delete a version.
pub(super) fn insert_sql(table: &Table, columns: &[&Column]) -> String {
    let (table, values) = (
        DIALECT.table(&table.name),
        vec!["?"; columns.len()].join(", "),
    );
    format!(
        "INSERT OR ABORT INTO {table} ({}) VALUES ({values})",
        DIALECT.column_list(columns)
    )
}

/// Sets only the columns that change, so that the indexes on the others are left alone.
pub(super) fn update_sql(update: &Update<'_>, is_set: &[bool]) -> String {
    let terms = |columns: &mut dyn Iterator<Item = &&Column>,
                 operator: &str,
                 first: usize|
     -> Vec<String> {
        columns
            .zip(first..)
            .map(|(column, number)| format!("{} {operator} ?{number}", DIALECT.quote(&column.name)))
            .collect()
    };
    let mut set = update
        .columns
        .iter()
        .zip(is_set)
        .filter(|(_, is_set)| **is_set)
        .map(|(column, _)| column);
    format!(
        "UPDATE OR ABORT {} SET {} WHERE {}",
        DIALECT.table(&update.table.name),
        terms(&mut set, "=", update.locator.len() + 1).join(", "),
        terms(&mut update.locator.iter(), "IS", 1).join(" AND ")
    )
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let hint = match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => return Self::interrupted(),
            Some(ErrorCode::ConstraintViolation) => {
                "Correct the source rows that break it, or the constraint."
            }
            Some(ErrorCode::NotADatabase) => "Check that the connection names a SQLite file.",
            _ if error.sqlite_extended_error_code()
                == Some(rusqlite::ffi::SQLITE_READONLY_ROLLBACK) =>
            {
                "A write was cut short. Open the database once as a user who may write it, and keep its -journal file."
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                "Check that the file and its folder can be written."
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                "Check the disk's free space, and run the load again."
            }
            _ => "Check the database, and run the load again.",
        };
        Self::database(format!("SQLite: {error}")).hint(hint)
    }
}
