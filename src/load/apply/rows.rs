//! From a change set's entries to the rows of the bulk statements.

use super::added_keys::AddedKeys;
use super::{columns, counts};
use crate::database::{Batches, Column, Database};
use crate::dimension::highest_value;
use crate::error::Result;
use crate::load::changes::{ChangeKind, ChangeSet, RowChange};
use crate::load::pipeline::ahead;
use crate::load::rows::Cells;
use crate::progress::Progress;
use crate::value::{Cell, OwnedCell, RowStore, Value};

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

/// Where a statement's column gets its cell.
enum Origin {
    Entry(usize),
    Slice(OwnedCell),
}

impl<'a> RowWriter<'a> {
    pub fn remove(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Removed);
        if planned == 0 {
            return Ok(());
        }
        let spec = &self.changes.spec;
        let locator = columns::natural_locator(spec);
        let origins = self.origins(&locator);
        let removed = self.send(
            ChangeKind::Removed,
            |row, bytes| self.pack(&origins, &row.before, bytes),
            |batches| database.delete(&spec.table, &locator, spec.key_count, batches),
        )?;
        counts::check_removed(spec, planned, removed)
    }

    pub fn update(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Updated);
        if planned == 0 {
            return Ok(());
        }
        self.move_numbers_aside(database)?;
        let spec = &self.changes.spec;
        let update = columns::update(self.changes);
        let locator = self.origins(&update.locator);
        let set: Vec<(usize, bool)> = update
            .columns
            .iter()
            .filter_map(|column| {
                Some((
                    self.changes.position_of(column)?,
                    columns::is_always_set(spec, column),
                ))
            })
            .collect();
        let changed = self.send(
            ChangeKind::Updated,
            |row, bytes| {
                self.pack(&locator, &row.before, bytes);
                for &(at, is_always_set) in &set {
                    let is_set = is_always_set || row.before[at].bytes() != row.after[at].bytes();
                    self.keys
                        .pack(if is_set { row.after[at] } else { Cell::DITTO }, bytes);
                }
            },
            |batches| database.update(&update, batches),
        )?;
        counts::check_updated(spec, planned, changed, spec.row_id().is_none())
    }

    /// A unique index on the version number would stop versions from moving up one by one. So they first move past all
    /// the numbers in use.
    fn move_numbers_aside(&self, database: &mut dyn Database) -> Result<()> {
        let spec = &self.changes.spec;
        let Some(number) = &spec.markers.number else {
            return Ok(());
        };
        let Some(at) = self.changes.position_of(number) else {
            return Ok(());
        };
        let is_unique = spec
            .table
            .indexes
            .iter()
            .any(|index| index.is_unique && index.columns.contains(&number.name));
        if !is_unique
            || !self
                .changes
                .rows()
                .flat_map(|row| row.changed_columns())
                .any(|changed| changed == at)
        {
            return Ok(());
        }
        let planned = self
            .changes
            .rows()
            .filter_map(|row| row.version_after()?.number)
            .max();
        let highest = highest_value(spec, number, database)?.max(planned.unwrap_or_default());
        let update = columns::update_of(spec, vec![number]);
        let locator = self.origins(&update.locator);
        let uncounted = RowWriter {
            progress: &Progress::default(),
            ..*self
        };
        uncounted.send(
            ChangeKind::Updated,
            |row, bytes| {
                if row.before[at].bytes() != row.after[at].bytes() {
                    self.pack(&locator, &row.before, bytes);
                    let wanted = row.after[at].value().whole().unwrap_or_default();
                    Value::Int(highest.saturating_add(wanted)).pack(bytes);
                }
            },
            |batches| database.update(&update, batches),
        )?;
        Ok(())
    }

    pub fn insert(&self, database: &mut dyn Database) -> Result<()> {
        let planned = self.changes.count(ChangeKind::Added);
        if planned == 0 {
            return Ok(());
        }
        let spec = &self.changes.spec;
        counts::check_added(spec, planned, database, |database| {
            let mut last_key = spec
                .numbered_key()
                .map(|column| highest_value(spec, column, database))
                .transpose()?;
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
        let columns = columns::inserted(spec, takes_defaults);
        // A surrogate key that dimwiz numbers is the last of them.
        let origins = self.origins(&columns[..columns.len() - last_key.iter().len()]);
        self.send(
            ChangeKind::Added,
            |row, bytes| {
                if row.after[..spec.mapped.len()]
                    .iter()
                    .any(|cell| cell.is_default())
                    != takes_defaults
                {
                    return;
                }
                self.pack(&origins, &row.after, bytes);
                if let Some(key) = last_key {
                    *key += 1;
                    Value::Int(*key).pack(bytes);
                }
            },
            |batches| database.insert(&spec.table, &columns, batches),
        )
    }

    /// Gives `write` the rows that `pack` makes of the entries, on another thread. An entry of which it packs nothing
    /// is left out.
    fn send(
        &self,
        kind: ChangeKind,
        mut pack: impl FnMut(&Unpacked<'a>, &mut Vec<u8>) + Send,
        write: impl FnOnce(&mut Batches<'_>) -> Result<u64>,
    ) -> Result<u64> {
        let mut row = Unpacked::default();
        let batches = self.changes.batches(kind).map(|entries| {
            let mut batch = RowStore::default();
            for entry in entries {
                row.fill(entry);
                let start = batch.bytes.len();
                pack(&row, &mut batch.bytes);
                if batch.bytes.len() > start {
                    batch.end_row();
                }
            }
            self.progress.advance(batch.len() as u64)?;
            Ok(batch)
        });
        ahead(batches, |batches| write(batches))
    }

    fn origins(&self, columns: &[&Column]) -> Vec<Origin> {
        let slice = &self.changes.spec.slice;
        let origins = columns.iter().filter_map(|column| {
            match slice.iter().find(|(each, _)| each == *column) {
                Some((_, value)) => Some(Origin::Slice(value.clone().into())),
                None => self.changes.position_of(column).map(Origin::Entry),
            }
        });
        origins.collect()
    }

    #[inline]
    fn pack(&self, origins: &[Origin], cells: &[Cell<'_>], bytes: &mut Vec<u8>) {
        for origin in origins {
            match origin {
                Origin::Entry(at) => self.keys.pack(cells[*at], bytes),
                Origin::Slice(value) => bytes.extend_from_slice(value.cell().bytes()),
            }
        }
    }
}

impl<'a> Unpacked<'a> {
    #[inline]
    fn fill(&mut self, entry: RowChange<'a>) {
        refill(&mut self.before, entry.before);
        refill(&mut self.after, entry.after);
    }
}

#[inline]
fn refill<'a>(cells: &mut Vec<Cell<'a>>, side: Option<Cells<'a>>) {
    cells.clear();
    if let Some(side) = side {
        cells.extend(side);
    }
}
