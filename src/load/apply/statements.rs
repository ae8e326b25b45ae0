//! Running the database engine's writes, under the same checks as a change set.

use super::{counts, read_back};
use crate::database::{Database, Query};
use crate::dimension::Spec;
use crate::error::Result;
use crate::load::plan::Statements;
use crate::progress::Progress;

pub fn execute(
    spec: &Spec,
    statements: &Statements,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<()> {
    let Statements {
        writes,
        rows_added,
        rows_updated,
        altered_member,
        ..
    } = statements;
    if rows_added + rows_updated == 0 {
        return Ok(());
    }
    let (updates, inserts) =
        writes.split_at(writes.partition_point(|each| each.sql.starts_with("UPDATE")));
    if *rows_updated > 0 {
        let changed = execute_all(updates, database, progress)?;
        // They find their rows by the business key.
        counts::check_updated(spec, *rows_updated, changed, true)?;
    }
    if *rows_added > 0 {
        counts::check_added(spec, *rows_added, database, |database| {
            execute_all(inserts, database, progress)
        })?;
    }
    if let Some(altered) = altered_member {
        database.for_each_row(altered, |key| {
            let what = format!("{} is not as it was written", spec.describe_key(key));
            Err(read_back::altered(spec, &what))
        })?;
    }
    if *rows_added > 0 {
        read_back::check_keys_differ(spec, database)?;
    }
    Ok(())
}

fn execute_all(
    statements: &[Query],
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<u64> {
    let mut total = 0;
    for statement in statements {
        let rows = database.execute(statement)?;
        progress.advance(rows)?;
        total += rows;
    }
    Ok(total)
}
