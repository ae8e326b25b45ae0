//! How an update or a deletion is to find its rows.

use super::Postgres;
use crate::database::clauses::list;
use crate::database::staging::StagedWrite;
use crate::database::{Batches, Column, Database, Query, Stage};
use crate::error::Result;

/// The planner would hash the whole table in several passes, each of which rewrites every page. Dear
/// scans send it to an index where there is one, and the cost that they add must not set off its
/// compiler.
const BY_INDEX: &str = "SET LOCAL seq_page_cost = 100; SET LOCAL jit = off";
const AS_BEFORE: &str = "SET LOCAL seq_page_cost TO DEFAULT; SET LOCAL jit TO DEFAULT";

/// With more rows for one business key, going through its versions for each would take too long.
const MOST_ROWS_OF_A_KEY: usize = 100;

/// Rows are found by the `locator`. Where that is no id, its `never_null` columns are the business
/// key, and the others its markers. Gives the number of rows written.
pub fn write(
    postgres: &mut Postgres,
    write: &StagedWrite,
    locator: &[&Column],
    never_null: usize,
    rows: &mut Batches<'_>,
) -> Result<u64> {
    postgres.batch(BY_INDEX)?;
    let changed = write.stage.with_rows(postgres, rows, |database| {
        let needs_hash =
            never_null < locator.len() && has_crowded_key(&write.stage, never_null, database)?;
        if needs_hash {
            set_other_joins("off", database)?;
        }
        let changed = database.execute(&Query::new(&write.sql))?;
        if needs_hash {
            set_other_joins("DEFAULT", database)?;
        }
        Ok(changed)
    })?;
    postgres.batch(AS_BEFORE)?;
    Ok(changed)
}

fn has_crowded_key(stage: &Stage, keys: usize, database: &mut dyn Database) -> Result<bool> {
    let sql = format!(
        "SELECT 1 FROM {} GROUP BY {} HAVING COUNT(*) > {MOST_ROWS_OF_A_KEY} LIMIT 1",
        stage.name,
        list((0..keys).map(|at| format!("c{at}")))
    );
    Ok(!database.value(&Query::new(sql))?.is_null())
}

/// These two may match by the key alone, as an index on it offers.
fn set_other_joins(value: &str, database: &mut dyn Database) -> Result<()> {
    for setting in ["enable_nestloop", "enable_mergejoin"] {
        database.execute(&Query::new(format!("SET LOCAL {setting} TO {value}")))?;
    }
    Ok(())
}
