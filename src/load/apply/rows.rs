//! The bulk statements that remove, update and add a change set's rows.

use super::added_keys::AddedKeys;
use super::packing::Packer;
use super::{columns, counts, numbers};
use crate::database::{Batches, Database};
use crate::dimension::last_key_before_adding;
use crate::error::Result;
use crate::load::changes::{ChangeKind, ChangeSet, RowChange};
use crate::load::pipeline::ahead;
use crate::progress::Progress;
use crate::value::{Cell, RowStore, Value};

pub struct RowWriter<'a> {
    pub changes: &'a ChangeSet,
    pub keys: &'a AddedKeys,
    pub progress: &'a Progress,
}

/// An entry's cells, by their columns' positions. It is reused from row to row.
#[derive(Default)]
struct Unpacked<'a> {
    before: Vec<Cell<'a>>,
    after: Vec<Cell<'a>>,
}

impl<'a> RowWriter<'a> {
    pub fn remove(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Removed);
        if planned == 0 {
            return Ok(());
        }
        let spec = &self.changes.spec;
        let columns = columns::undo_locator(spec);
        let never_null = columns::update_of(spec, Vec::new()).never_null;
        let locator = Packer::new(self.changes, self.keys, &columns);
        let removed = self.send(
            ChangeKind::Removed,
            |row, batch| {
                locator.pack(&row.before, &mut batch.bytes);
                batch.end_row();
            },
            |batches| database.delete(&spec.table, &columns, never_null, batches),
        )?;
        counts::check_removed(spec, planned, removed)
    }

    pub fn update(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Updated);
        if planned == 0 {
            return Ok(());
        }
        numbers::move_aside(self.changes, self.keys, database)?;
        let spec = &self.changes.spec;
        let update = columns::update(self.changes);
        let locator = Packer::new(self.changes, self.keys, &update.locator);
        let mut set = Vec::new();
        for column in &update.columns {
            if let Some(at) = self.changes.position_of(column) {
                set.push((at, columns::is_always_set(spec, column)));
            }
        }
        let changed = self.send(
            ChangeKind::Updated,
            |row, batch| {
                locator.pack(&row.before, &mut batch.bytes);
                for &(at, is_always_set) in &set {
                    let is_set = is_always_set || !row.before[at].is_identical(row.after[at]);
                    let cell = if is_set { row.after[at] } else { Cell::DITTO };
                    self.keys.pack(cell, &mut batch.bytes);
                }
                batch.end_row();
            },
            |batches| database.update(&update, batches),
        )?;
        let may_find_more = spec.row_id().is_none() && !self.changes.is_undo;
        counts::check_updated(spec, planned, changed, may_find_more)
    }

    pub fn insert(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Added);
        if planned == 0 {
            return Ok(());
        }
        let spec = &self.changes.spec;
        // The guard has asked too, but an earlier step may have added to the same table since.
        let mut last_key = last_key_before_adding(spec, planned, database)?;
        counts::check_added(spec, planned, database, |database| {
            let mut added = self.insert_some(false, &mut last_key, database)?;
            if spec
                .mapped
                .iter()
                .any(|mapped| mapped.is_left_to_database())
            {
                added += self.insert_some(true, &mut last_key, database)?;
            }
            Ok(added)
        })
    }

    /// Those of the added rows that leave some mapped columns to the database, or the others.
    fn insert_some(
        &self,
        takes_defaults: bool,
        last_key: &mut Option<i64>,
        database: &mut dyn Database,
    ) -> Result<u64> {
        let spec = &self.changes.spec;
        let gives_uuids = spec.has_uuid_key() && spec.generated_key().is_some();
        let values = Packer::new(
            self.changes,
            self.keys,
            &columns::given(spec, takes_defaults),
        );
        self.send(
            ChangeKind::Added,
            |row, batch| {
                let mapped = &row.after[..spec.mapped.len()];
                if mapped.iter().any(|cell| cell.is_default()) != takes_defaults {
                    return;
                }
                values.pack(&row.after, &mut batch.bytes);
                if let Some(key) = last_key {
                    *key += 1;
                    Value::Int(*key).pack(&mut batch.bytes);
                } else if gives_uuids {
                    Value::Uuid(uuid::Uuid::new_v4().as_u128()).pack(&mut batch.bytes);
                }
                batch.end_row();
            },
            |batches| {
                database.insert(
                    &spec.table,
                    &columns::inserted(spec, takes_defaults),
                    batches,
                )
            },
        )
    }

    /// Gives `write` the batches that `pack` fills from the entries of one kind, on another thread.
    fn send(
        &self,
        kind: ChangeKind,
        mut pack: impl FnMut(&Unpacked<'a>, &mut RowStore) + Send,
        write: impl FnOnce(&mut Batches<'_>) -> Result<u64>,
    ) -> Result<u64> {
        let mut row = Unpacked::default();
        let batches = self.changes.batches(kind).map(|entries| {
            let mut batch = RowStore::default();
            for entry in entries {
                row.fill(entry);
                pack(&row, &mut batch);
            }
            self.progress.advance(batch.len() as u64)?;
            Ok(batch)
        });
        ahead(batches, |batches| write(batches))
    }
}

impl<'a> Unpacked<'a> {
    #[inline]
    fn fill(&mut self, entry: RowChange<'a>) {
        self.before.clear();
        self.after.clear();
        if let Some(cells) = entry.before {
            self.before.extend(cells);
        }
        if let Some(cells) = entry.after {
            self.after.extend(cells);
        }
    }
}
