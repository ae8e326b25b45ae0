//! Rows that are hidden from the login. A member that it cannot see would be added again, or taken
//! to be missing.

use super::spec::Spec;
use crate::choices::MissingAction;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::source::Reader;

pub fn check_sees_all(spec: &Spec, database: &mut dyn Database) -> Result<()> {
    if !spec.guard.refuses_row_security {
        return Ok(());
    }
    match database.filtered_table(&spec.select_keys(database.dialect()))? {
        Some(table) => Err(refusal(&table, "would be added again").at(&["dimension", "table"])),
        None => Ok(()),
    }
}

pub fn check_source(spec: &Spec, reader: &mut Reader, home: &mut dyn Database) -> Result<()> {
    if !spec.guard.refuses_row_security || spec.rules.missing == MissingAction::Keep {
        return Ok(());
    }
    match reader.filtered_table(home)? {
        Some(table) => Err(refusal(&table, "would count as missing").at(&["missing", "action"])),
        None => Ok(()),
    }
}

fn refusal(table: &str, consequence: &str) -> Error {
    Error::config(format!("row security on {table} applies to this login, and a member that it hides {consequence}"))
        .hint("Load with a login that is exempt, or set guard.row_security = false if this one sees all that it needs.")
}
