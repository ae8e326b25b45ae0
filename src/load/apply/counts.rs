//! That the table took every write. One that a trigger drops without a word would leave a member
//! expired with no version to follow, or current twice.

use crate::database::{Database, Query};
use crate::dimension::Spec;
use crate::error::{Error, Result};
use crate::text::counted;

/// A statement that does not find its rows by an id `may_find_more`.
pub fn check_updated(spec: &Spec, planned: u64, changed: u64, may_find_more: bool) -> Result<()> {
    if changed == planned || (changed > planned && may_find_more) {
        return Ok(());
    }
    let message = format!(
        "the load meant to change {} of {}, and found {changed}",
        counted(planned, "row"),
        spec.table.name
    );
    Err(Error::database(message).hint("Check that the surrogate key is unique and never NULL, and that no trigger or policy holds updates back."))
}

pub fn check_removed(spec: &Spec, planned: u64, removed: u64) -> Result<()> {
    if removed == planned {
        return Ok(());
    }
    let message = format!(
        "{} of {} were to be removed, and {removed} were found",
        counted(planned, "row"),
        spec.table.name
    );
    Err(Error::database(message).hint("Check that nothing else has changed them."))
}

/// Runs `insert`, which gives the database's count of the added rows. Where that may be too low,
/// the table's growth has the last word.
pub fn check_added(
    spec: &Spec,
    planned: u64,
    database: &mut dyn Database,
    insert: impl FnOnce(&mut dyn Database) -> Result<u64>,
) -> Result<()> {
    let mut added;
    // A trigger or rule may write the rows itself, as to a child table.
    if spec.table.may_alter_writes() {
        let before = table_rows(spec, database)?;
        added = insert(database)?;
        if added < planned {
            added = table_rows(spec, database)?.saturating_sub(before);
        }
    } else {
        added = insert(database)?;
        if database.dialect().insert_checks_count() {
            return Ok(());
        }
    }
    if added >= planned {
        return Ok(());
    }
    let message = format!(
        "the load meant to add {} to {}, which took {added}",
        counted(planned, "row"),
        spec.table.name
    );
    Err(Error::database(message)
        .hint("Check that no trigger or rule drops rows or sends them to another table."))
}

fn table_rows(spec: &Spec, database: &mut dyn Database) -> Result<u64> {
    let sql = format!(
        "SELECT COUNT(*) FROM {}",
        database.dialect().table(&spec.table.name)
    );
    let count = database.value(&Query::new(sql))?.whole();
    Ok(count.unwrap_or_default().unsigned_abs())
}
