//! That the table took every write. One that a trigger drops without a word would leave a member expired with no
//! version to follow, or current twice.

use super::plan::Plan;
use crate::database::{Database, Dialect, Query};
use crate::error::{Error, Result};
use crate::text::counted;

impl Plan {
    pub(super) fn check_all_changed(&self, changed: u64) -> Result<()> {
        let (planned, table) = (self.tally.rows_updated, &self.spec.table.name);
        // The database engine finds its rows by the business key.
        let may_find_more = self.spec.row_id().is_none() || self.statements.is_some();
        if changed == planned || (changed > planned && may_find_more) {
            return Ok(());
        }
        let message = format!(
            "the load meant to change {} of {table}, and found {changed}",
            counted(planned, "row")
        );
        Err(Error::database(message).hint(
            "Check that the surrogate key is unique and never NULL, and that no trigger or policy holds updates back.",
        ))
    }

    /// Runs `insert`, which gives the database's count of the added rows. Where that may be too low, the table's
    /// growth has the last word.
    pub(super) fn add_all(
        &self,
        database: &mut dyn Database,
        insert: impl FnOnce(&mut dyn Database) -> Result<u64>,
    ) -> Result<()> {
        // A trigger or rule may write the rows itself, as to a child table.
        let may_undercount = self.spec.table.may_alter_writes();
        if self.dialect == Dialect::SqlServer && !may_undercount {
            // The statement checks its own count, and so resets it.
            return insert(database).map(drop);
        }
        let before = may_undercount
            .then(|| self.table_rows(database))
            .transpose()?;
        let (planned, table, mut added) = (
            self.tally.rows_added,
            &self.spec.table.name,
            insert(database)?,
        );
        if let Some(before) = before.filter(|_| added < planned) {
            added = self.table_rows(database)?.saturating_sub(before);
        }
        if added >= planned {
            return Ok(());
        }
        let message = format!(
            "the load meant to add {} to {table}, which took {added}",
            counted(planned, "row")
        );
        Err(Error::database(message)
            .hint("Check that no trigger or rule drops rows or sends them to another table."))
    }

    fn table_rows(&self, database: &mut dyn Database) -> Result<u64> {
        let sql = format!(
            "SELECT COUNT(*) FROM {}",
            self.dialect.table(&self.spec.table.name)
        );
        Ok(database
            .value(&Query::new(sql))?
            .whole()
            .unwrap_or_default()
            .unsigned_abs())
    }
}
