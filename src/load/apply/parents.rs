//! Giving children the keys of the parents that were added with them, and taking them away from
//! parents that are removed.

use itertools::Itertools;

use super::added_keys::AddedKeys;
use crate::database::{Database, Update};
use crate::error::Result;
use crate::load::changes::{ChangeKind, ChangeSet};
use crate::value::{BATCH_ROWS, Cell, RowStore, Value};

/// `keys` has learnt those of the added rows.
pub fn link_to_added(
    changes: &ChangeSet,
    keys: &AddedKeys,
    database: &mut dyn Database,
) -> Result<()> {
    let spec = &changes.spec;
    let (Some(link), Some(surrogate_key)) = (&spec.parent, &spec.surrogate_key) else {
        return Ok(());
    };
    let mut places = 0..;
    let links = changes.rows().filter_map(|row| {
        let version = row.version_after()?;
        let own = match row.before {
            Some(_) => version.surrogate_key,
            None => keys.version_key(changes.step, places.next()?),
        };
        let parent = version.cells[link.key];
        parent.is_pending().then_some((own, parent))
    });
    let chunks = links.chunks(BATCH_ROWS);
    let batches = chunks.into_iter().map(|links| {
        let mut batch = RowStore::default();
        for (own, parent) in links {
            own.map_or(Value::Null, Value::from).pack(&mut batch.bytes);
            keys.pack(parent, &mut batch.bytes);
            batch.end_row();
        }
        Ok(batch)
    });
    let mut batches = batches.peekable();
    if batches.peek().is_some() {
        let update = Update {
            table: &spec.table,
            locator: vec![surrogate_key],
            never_null: 1,
            columns: vec![&spec.mapped[link.key].column],
        };
        database.update(&update, &mut batches)?;
    }
    Ok(())
}

/// Comes before any row is removed, since a foreign key would keep a parent that has children.
pub fn unlink_from_removed(changes: &ChangeSet, database: &mut dyn Database) -> Result<()> {
    let spec = &changes.spec;
    let (Some(link), Some(surrogate_key)) = (&spec.parent, &spec.surrogate_key) else {
        return Ok(());
    };
    if changes.count(ChangeKind::Removed) == 0 {
        return Ok(());
    }
    let mut batch = RowStore::default();
    for row in changes.rows() {
        let Some(before) = row.version_before() else {
            continue;
        };
        let parent = row
            .version_after()
            .map_or(Cell::NULL, |after| after.cells[link.key]);
        if !parent.same(before.cells[link.key]) {
            before
                .surrogate_key
                .map_or(Value::Null, Value::from)
                .pack(&mut batch.bytes);
            batch.push_cells([parent]);
        }
    }
    if batch.len() > 0 {
        let update = Update {
            table: &spec.table,
            locator: vec![surrogate_key],
            never_null: 1,
            columns: vec![&spec.mapped[link.key].column],
        };
        database.update(&update, &mut std::iter::once(Ok(batch)))?;
    }
    Ok(())
}
