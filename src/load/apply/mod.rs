//! Applying a change set to its table, in bulk and inside the caller's transaction.
//!
//! - Rows are removed, then updated, then added, so that a unique index on the current version
//!   holds throughout.
//! - The table must take every write as it was meant. If it does not, applying fails, and the
//!   caller rolls back.

mod added_keys;
mod columns;
mod counts;
mod members;
mod numbers;
mod packing;
mod parents;
mod read_back;
mod rows;
mod spellings;

pub use added_keys::AddedKeys;
pub use columns::undo_locator;
pub use read_back::{culprits, repeated_keys};
pub use spellings::spellings;

use self::read_back::ReadBack;
use self::rows::RowWriter;
use super::changes::{ChangeKind, ChangeSet, MemberChange};
use super::plan::Plan;
use crate::database::Database;
use crate::dimension::{Dimension, check_key_spelling};
use crate::error::Result;
use crate::progress::Progress;

/// `keys` are those that earlier steps added. They get this step's too if those are `wanted_later`.
pub fn apply_changes(
    changes: &ChangeSet,
    keys: &mut AddedKeys,
    wanted_later: bool,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<()> {
    let spec = &changes.spec;
    let read_back = ReadBack::begin(changes, keys, database)?;
    let writer = RowWriter {
        changes,
        keys,
        progress,
    };
    parents::unlink_from_removed(changes, database)?;
    writer.remove(database)?;
    writer.update(database)?;
    writer.insert(database)?;
    if let Some(read_back) = read_back {
        read_back.finish(changes, keys, database)?;
    }
    if changes.count(ChangeKind::Added) == 0 {
        return Ok(());
    }
    read_back::check_keys_differ(spec, database)?;
    if spec.surrogate_key.is_some() && (wanted_later || spec.parent.is_some()) {
        check_key_spelling(spec, database)?;
        let narrowed = spec.narrowed(&[]);
        let written = if spec.parent.is_some() {
            Dimension::read(narrowed, database, &progress.cancel)?
        } else {
            let adding = changes.members().filter(MemberChange::adds_rows);
            members::read_members(&narrowed, adding, keys, database)?
        };
        keys.learn(changes, &written)?;
        parents::link_to_added(changes, keys, database)?;
    }
    Ok(())
}

/// The SQL of the writes, to be read. The values go beside it, in bulk.
pub fn sql(plan: &Plan) -> String {
    let mut parts = Vec::new();
    if plan.rows_updated() > 0 {
        parts.push(
            plan.dialect
                .update_script(&columns::update(&plan.changes), plan.rows_updated()),
        );
    }
    if plan.rows_added() > 0 {
        let columns = columns::inserted(&plan.spec, false);
        parts.push(
            plan.dialect
                .insert_script(&plan.spec.table, &columns, plan.rows_added()),
        );
    }
    parts.join("\n\n")
}
