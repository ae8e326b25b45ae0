//! Writing in bulk. SQLite runs in the process, so its way is a prepared statement for each row.

use std::iter::repeat_n;

use hashbrown::hash_map::{EntryRef, HashMap};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Statement};

use super::dialect::SqliteDialect;
use super::values;
use crate::database::{Batches, Stage, Update};
use crate::error::Result;
use crate::value::Cell;

const MOST_PREPARED_UPDATES: usize = 1_000;
/// A stage has no constraints or triggers, so starting a statement is much of a row's cost.
const STAGED_CELLS_AT_ONCE: usize = 512;

/// Gives the number of rows changed.
pub fn run_for_each(link: &Connection, sql: &str, rows: &mut Batches<'_>) -> Result<u64> {
    let mut statement = link.prepare(sql)?;
    let mut changed = 0;
    for batch in rows {
        for row in batch?.rows() {
            bind(&mut statement, 1, row)?;
            changed += statement.raw_execute()? as u64;
        }
    }
    Ok(changed)
}

/// Gives the number of rows changed.
pub fn update(link: &Connection, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64> {
    let mut changed = 0;
    let mut is_set = Vec::new();
    let mut statements = HashMap::<Vec<bool>, _>::new();
    for batch in rows {
        for row in batch?.rows() {
            let new_cells = row.clone().skip(update.locator.len());
            is_set.clear();
            is_set.extend(new_cells.map(|cell| !cell.is_ditto()));
            if statements.len() > MOST_PREPARED_UPDATES {
                statements.clear();
            }
            let statement = match statements.entry_ref(&is_set[..]) {
                EntryRef::Occupied(known) => known.into_mut(),
                EntryRef::Vacant(new) => {
                    new.insert(link.prepare(&SqliteDialect.update_row(update, &is_set))?)
                }
            };
            bind(statement, 1, row.filter(|cell| !cell.is_ditto()))?;
            changed += statement.raw_execute()? as u64;
        }
    }
    Ok(changed)
}

pub fn fill(link: &Connection, stage: &Stage, rows: &mut Batches<'_>) -> Result<()> {
    let width = stage.columns.len() + 1;
    let at_once = (STAGED_CELLS_AT_ONCE / width).max(1);
    let mut insert_many = link.prepare(&SqliteDialect.stage_rows(stage, at_once))?;
    let mut insert_one = link.prepare(&SqliteDialect.stage_rows(stage, 1))?;
    let mut position: i64 = 0;
    for batch in rows {
        let batch = batch?;
        let mut rest = batch.rows();
        let counts = repeat_n(at_once, batch.len() / at_once);
        for count in counts.chain(repeat_n(1, batch.len() % at_once)) {
            let statement = if count == 1 {
                &mut insert_one
            } else {
                &mut insert_many
            };
            for (row, number) in rest.by_ref().take(count).zip((1..).step_by(width)) {
                statement.raw_bind_parameter(number, position)?;
                position += 1;
                bind(statement, number + 1, row)?;
            }
            statement.raw_execute()?;
        }
    }
    Ok(())
}

#[inline]
fn bind<'a>(
    statement: &mut Statement<'_>,
    first: usize,
    cells: impl Iterator<Item = Cell<'a>>,
) -> rusqlite::Result<()> {
    for (cell, number) in cells.zip(first..) {
        match cell.text() {
            Some(text) => statement.raw_bind_parameter(number, ValueRef::Text(text))?,
            None => values::bind(statement, number, &cell.value())?,
        }
    }
    Ok(())
}
