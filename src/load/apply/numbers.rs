//! Making way for a late version's number.
//!
//! A unique index on the version number would stop a member's versions from moving up one by one.
//! So those that get another number first move past all that the member has.

use super::added_keys::AddedKeys;
use super::columns;
use super::members::read_members;
use super::packing::Packer;
use crate::database::{Column, Database};
use crate::dimension::Spec;
use crate::error::Result;
use crate::load::changes::{ChangeSet, MemberChange, RowChange};
use crate::value::{Cell, RowStore, Value};

pub fn move_aside(
    changes: &ChangeSet,
    keys: &AddedKeys,
    database: &mut dyn Database,
) -> Result<()> {
    let spec = &changes.spec;
    let Some(column) = unique_number(spec) else {
        return Ok(());
    };
    let stored = read_members(spec, renumbered_members(changes), keys, database)?;
    let update = columns::update_of(spec, vec![column]);
    let locator = Packer::new(changes, keys, &update.locator);
    let mut batch = RowStore::default();
    for member in renumbered_members(changes) {
        let before = keys
            .find_written(spec, &member, &stored)
            .unwrap_or_default()
            .versions;
        let after = member.rows.iter().filter_map(RowChange::version_after);
        let highest = before
            .into_iter()
            .chain(after)
            .filter_map(|version| version.number)
            .max();
        for row in &member.rows {
            let Some(number) = new_number(row) else {
                continue;
            };
            let cells: Vec<Cell<'_>> = row.before.clone().into_iter().flatten().collect();
            locator.pack(&cells, &mut batch.bytes);
            Value::Int(number.saturating_add(highest.unwrap_or_default())).pack(&mut batch.bytes);
            batch.end_row();
        }
    }
    if batch.len() > 0 {
        database.update(&update, &mut std::iter::once(Ok(batch)))?;
    }
    Ok(())
}

/// Only a dated source has late rows.
fn unique_number(spec: &Spec) -> Option<&Column> {
    let number = spec.markers.number.as_ref()?;
    let is_unique = spec
        .table
        .indexes
        .iter()
        .any(|index| index.is_unique && index.columns.contains(&number.name));
    (spec.rules.is_dated && is_unique).then_some(number)
}

fn renumbered_members(changes: &ChangeSet) -> impl Iterator<Item = MemberChange<'_>> {
    changes
        .members()
        .filter(|member| member.rows.iter().any(|row| new_number(row).is_some()))
}

/// Of a stored row whose number changes.
fn new_number(row: &RowChange<'_>) -> Option<i64> {
    let before = row.version_before()?.number;
    let after = row.version_after()?.number;
    if before == after { None } else { after }
}
