//! SQLite's SQL over a file or a calendar, which is copied to a temporary database as the table `source`.

mod reading;
mod statement;
mod store;
mod strays;

use std::ops::ControlFlow;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use self::statement::Checked;
use super::{Expected, Feed, RawRow, RawSink, Reader};
use crate::config::Context;
use crate::database::{Dialect, Query, bind_sqlite};
use crate::error::{Error, ErrorKind, Result};
use crate::value::{Row, Spellings, Value};

pub struct Queried {
    link: Connection,
    pub rows: Reader,
    /// The columns of the table `source`.
    names: Vec<String>,
    statement: Checked,
}

impl Queried {
    /// Checks the query, and reads no rows yet.
    pub fn open(mut rows: Reader, sql: &str, context: Context<'_>) -> Result<Reader> {
        let query = Query::written(sql, Dialect::Sqlite, context.variables)?;
        // Without a name, the database lives in a temporary file once it outgrows the cache.
        let mut link = Connection::open("")?;
        // A misspelt "name" must not pass for a string.
        link.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        let cancel = context.cancel.clone();
        link.progress_handler(10_000, Some(move || cancel.is_cancelled()))?;
        let names = store::create(&link, &rows.columns)?;
        let statement = Checked::new(&mut link, query, &names)?;
        if let Feed::File(file) = &mut rows.feed {
            file.is_wanted.clone_from(&statement.reads);
        }
        rows.settle(
            |at| {
                if statement.reads[at] {
                    Expected::Anything
                } else {
                    Expected::Unused
                }
            },
            context.cancel,
        )?;
        let given = rows.spellings.given;
        let settled = statement
            .origins
            .iter()
            .map(|origin| origin.map_or(given, |at| *rows.spellings.of(at)))
            .collect();
        Ok(Reader {
            columns: statement.columns.clone(),
            types: statement
                .origins
                .iter()
                .map(|origin| rows.types[(*origin)?].clone())
                .collect(),
            spellings: Spellings { given, settled },
            sheet: rows.sheet.clone(),
            ordered: statement.is_ordered,
            delimiter: rows.delimiter,
            home_table: None,
            feed: Feed::Queried(Box::new(Self {
                link,
                rows,
                names,
                statement,
            })),
        })
    }

    pub fn read(self, sink: &mut RawSink<'_>) -> Result<()> {
        let Self {
            link,
            rows,
            names,
            statement,
        } = self;
        let null = if matches!(rows.feed, Feed::File(_)) {
            Value::Blank
        } else {
            Value::Null
        };
        let store::Filled {
            readings,
            last_line,
            open_cells,
        } = store::fill(&link, rows, &names)?;
        strays::refuse_comparing_as_text(&statement.written, &names, &readings)?;
        let mut select = link.prepare(&statement.sql)?;
        for (value, number) in statement.written.parameters.iter().zip(1..) {
            bind_sqlite(&mut select, number, value)?;
        }
        let (mut by_line, mut by_value) = (
            link.prepare(store::ROW_OF_LINE)?,
            link.prepare(store::CELL_OF_VALUE)?,
        );
        let mut faulty = link.prepare(store::FAULTY_ROWS)?;
        let mut faulty = faulty
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?
            .peekable();
        let mut reject_up_to = |last: i64, sink: &mut RawSink<'_>| -> Result<ControlFlow<()>> {
            while let Some(row) =
                faulty.next_if(|row| !row.as_ref().is_ok_and(|(line, ..)| *line > last))
            {
                let (line, written, fault): (i64, Vec<u8>, String) = row?;
                let (written, mut cells) = (Row(&written).values(), Vec::new());
                statement
                    .origins
                    .iter()
                    .for_each(|at| at.map_or(&Value::Null, |at| &written[at]).pack(&mut cells));
                if sink(RawRow {
                    fault: Some(fault),
                    ..RawRow::new(line as u64, Row(&cells))
                })?
                .is_break()
                {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let (mut results, mut cells, mut position) = (select.raw_query(), Vec::new(), 0);
        while let Some(result) = results.next().map_err(failed)? {
            position += 1;
            let line: Option<i64> = if statement.has_lines {
                result.get(statement.columns.len())?
            } else {
                None
            };
            let written: Option<Vec<u8>> = line
                .map(|line| by_line.query_row([line], |row| row.get(0)))
                .transpose()?;
            let written: Vec<_> = Row(written.as_deref().unwrap_or_default()).collect();
            cells.clear();
            for (at, origin) in statement.origins.iter().enumerate() {
                let value = value_of(result.get_ref(at)?);
                // A column that is passed on comes out as the source has it.
                let cell = origin.and_then(|at| {
                    written
                        .get(at)
                        .filter(|cell| readings[at].of(cell.value()) == value)
                });
                match (cell, origin.filter(|at| readings[*at].is_respelled)) {
                    (Some(cell), _) => cells.extend_from_slice(cell.bytes()),
                    _ if value.is_null() => null.pack(&mut cells),
                    (None, Some(origin)) => {
                        let key = (origin as i64, value.to_string());
                        match by_value
                            .query_row(key, |row| row.get::<_, Vec<u8>>(0))
                            .optional()?
                        {
                            Some(cell) => cells.extend(cell),
                            None => value.pack(&mut cells),
                        }
                    }
                    (None, None) => value.pack(&mut cells),
                }
            }
            let mut row = RawRow::new(line.unwrap_or(position) as u64, Row(&cells));
            if line == Some(last_line as i64) {
                let is_open = |at: &usize| {
                    statement.origins[*at].is_some_and(|origin| open_cells.contains(&origin))
                };
                row.open_cells = (0..statement.origins.len()).filter(is_open).collect();
            }
            if reject_up_to(row.line as i64, sink)?.is_break() || sink(row)?.is_break() {
                return Ok(());
            }
        }
        reject_up_to(i64::MAX, sink).map(drop)
    }
}

fn value_of(stored: ValueRef<'_>) -> Value<'_> {
    match stored {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(value) => Value::Int(value),
        ValueRef::Real(value) => Value::Double(value),
        ValueRef::Text(bytes) => {
            str::from_utf8(bytes).map_or(Value::Bytes(bytes.into()), Value::text)
        }
        ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
    }
}

fn failed(cause: rusqlite::Error) -> Error {
    match Error::from(cause) {
        error if error.kind == ErrorKind::Interrupted => error,
        error => Error::data(format!("the query failed: {error}"))
            .hint("Correct the query or the rows that it fails on, and check the space for temporary files."),
    }
}
