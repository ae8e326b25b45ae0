//! The temporary database: the table `source`, and the rows as they were written.

use std::ops::ControlFlow;

use rusqlite::Connection;

use super::reading::Reading;
use crate::database::{Dialect, bind_sqlite};
use crate::error::{Error, ErrorKind, Result};
use crate::source::Reader;
use crate::text::counted;
use crate::value::{Row, Value};

/// SQLite's 2,000, less the line number.
const MAX_COLUMNS: usize = 1999;

pub const ROW_OF_LINE: &str = "SELECT cells FROM dimwiz_rows WHERE line = ?";
pub const FAULTY_ROWS: &str = "SELECT line, cells, fault FROM dimwiz_faults ORDER BY line";
pub const CELL_OF_VALUE: &str =
    "SELECT cell FROM dimwiz_spellings WHERE position = ? AND value = ?";

/// Gives the names of the columns of `source`, where a name that repeats is numbered.
pub fn create(link: &Connection, columns: &[String]) -> Result<Vec<String>> {
    if columns.len() > MAX_COLUMNS {
        let message = format!(
            "the source has {}, and a query can read 1,999",
            counted(columns.len() as u64, "column")
        );
        return Err(Error::data(message)
            .hint("Remove the columns that are not needed, or load it without a query."));
    }
    let mut names: Vec<String> = Vec::new();
    for column in columns {
        let mut candidates =
            std::iter::once(column.clone()).chain((2..).map(|number| format!("{column}_{number}")));
        names.extend(
            candidates.find(|name| !names.iter().any(|taken| taken.eq_ignore_ascii_case(name))),
        );
    }
    let quoted: Vec<String> = names
        .iter()
        .map(|name| Dialect::Sqlite.quote(name).to_string())
        .collect();
    link.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN;
         CREATE TABLE dimwiz_rows (line INTEGER PRIMARY KEY, cells);
         CREATE TABLE dimwiz_faults (line INTEGER PRIMARY KEY, cells, fault);
         CREATE TABLE dimwiz_spellings (position, value, cell, PRIMARY KEY (position, value)) WITHOUT ROWID;
         CREATE TABLE source ({})",
        quoted.join(", ")
    ))?;
    Ok(names)
}

/// What is known only after the last row.
pub struct Filled {
    /// How each column was read.
    pub readings: Vec<Reading>,
    /// The last row's line, and its cells that may be cut short.
    pub last_line: u64,
    pub open_cells: Vec<usize>,
}

pub fn fill(link: &Connection, rows: Reader, names: &[String]) -> Result<Filled> {
    let readings = (0..names.len())
        .map(|at| Reading::new(*rows.spellings.of(at)))
        .collect();
    let mut filled = Filled {
        readings,
        last_line: 0,
        open_cells: Vec::new(),
    };
    let done =
        copy(link, rows, &mut filled).and_then(|()| convert(link, names, &mut filled.readings));
    done.map(|()| filled).map_err(|error| match error.kind {
        ErrorKind::Database => {
            error.hint("The query works on a copy of the source: make room for temporary files.")
        }
        _ => error,
    })
}

fn copy(link: &Connection, rows: Reader, filled: &mut Filled) -> Result<()> {
    let mut keep = link.prepare("INSERT INTO dimwiz_rows VALUES (?, ?)")?;
    let mut set_aside = link.prepare("INSERT INTO dimwiz_faults VALUES (?, ?, ?)")?;
    rows.read(None, &mut |row| {
        match &row.fault {
            Some(fault) => set_aside.execute((row.line as i64, row.cells.0, fault))?,
            None => {
                filled
                    .readings
                    .iter_mut()
                    .zip(Row(row.cells.0))
                    .for_each(|(each, cell)| each.see(&cell.value(), row.line));
                keep.execute((row.line as i64, row.cells.0))?
            }
        };
        filled.last_line = row.line;
        filled.open_cells = row.open_cells;
        Ok(ControlFlow::Continue(()))
    })
}

fn convert(link: &Connection, names: &[String], readings: &mut [Reading]) -> Result<(), Error> {
    let quoted: Vec<String> = names
        .iter()
        .map(|name| Dialect::Sqlite.quote(name).to_string())
        .collect();
    let typed: Vec<String> = quoted
        .iter()
        .zip(&*readings)
        .map(|(name, reading)| format!("{name} {}", reading.affinity()))
        .collect();
    link.execute_batch(&format!(
        "DROP TABLE source; CREATE TABLE source ({})",
        typed.join(", ")
    ))?;
    let (columns, values) = (quoted.join(", "), ", ?".repeat(names.len()));
    let mut insert = link.prepare(&format!(
        "INSERT INTO source (_rowid_, {columns}) VALUES (?{values})"
    ))?;
    let mut remember = link.prepare("INSERT OR IGNORE INTO dimwiz_spellings VALUES (?, ?, ?)")?;
    let mut kept = link.prepare("SELECT line, cells FROM dimwiz_rows")?;
    let mut kept = kept.raw_query();
    while let Some(row) = kept.next()? {
        insert.raw_bind_parameter(1, row.get::<_, i64>(0)?)?;
        let cells: Vec<u8> = row.get(1)?;
        for (at, (cell, reading)) in Row(&cells).zip(&mut *readings).enumerate() {
            let (written, value) = (cell.value(), reading.of(cell.value()));
            let is_same = value.is_null()
                || value == written
                || matches!((&written, &value), (Value::Text(text), Value::Int(number)) if *text == number.to_string());
            if !is_same {
                reading.is_respelled = true;
                remember.execute((at as i64, value.to_string(), cell.bytes()))?;
            }
            bind_sqlite(&mut insert, at + 2, &value)?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}
