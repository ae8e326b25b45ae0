//! The cells that an update will overwrite, as the table spells them. SQLite keeps a time or a flag
//! however it was written, and an undo is to give it back so.

use super::added_keys::AddedKeys;
use super::columns;
use super::packing::Packer;
use crate::database::{Column, Database, Respelled};
use crate::error::Result;
use crate::load::changes::{ChangeKind, ChangeSet, Touch};
use crate::load::rows::VersionId;
use crate::value::{Cell, Kind, RowStore};

/// Those that dimwiz would spell otherwise, in the order of their rows' ids. A column is given by
/// its position in the change set.
pub fn spellings(
    changes: &ChangeSet,
    keys: &AddedKeys,
    database: &mut dyn Database,
) -> Result<Vec<(VersionId, Respelled)>> {
    if database.dialect().has_one_spelling() || changes.count(ChangeKind::Updated) == 0 {
        return Ok(Vec::new());
    }
    let all = changes.columns();

    let positions: Vec<usize> = (0..all.len())
        .filter(|at| changes.touches()[*at] == Touch::Overwrites && has_spellings(all[*at]))
        .collect();
    if positions.is_empty() {
        return Ok(Vec::new());
    }
    let update = columns::update_of(&changes.spec, positions.iter().map(|at| all[*at]).collect());
    let locator = Packer::new(changes, keys, &update.locator);
    let mut ids = Vec::new();
    let [mut before, mut after] = [const { Vec::new() }; 2];
    let mut batches = changes.batches(ChangeKind::Updated).map(|rows| {
        let mut batch = RowStore::default();
        for row in rows {
            ids.extend(row.stored);
            before.splice(.., row.before.into_iter().flatten());
            after.splice(.., row.after.into_iter().flatten());
            locator.pack(&before, &mut batch.bytes);
            batch.push_cells(positions.iter().map(|&at| {
                let is_kept = before[at].is_null() || before[at].is_identical(after[at]);
                if is_kept { Cell::DITTO } else { before[at] }
            }));
        }
        Ok(batch)
    });
    let found = database.spellings(&update, &mut batches)?;
    drop(batches);
    let mut spellings = Vec::new();
    for each in found {
        spellings.push((
            ids[each.row],
            Respelled {
                column: positions[each.column],
                ..each
            },
        ));
    }
    Ok(spellings)
}

fn has_spellings(column: &Column) -> bool {
    match &column.ty.kind {
        Kind::Text(text) => text.padded,
        Kind::Int { .. } | Kind::Bytes { .. } | Kind::Double => false,
        _ => true,
    }
}
