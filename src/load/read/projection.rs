//! A table as the earlier files of a series would leave it. A dry run writes none of them, and
//! still has to count each against those before.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::intake::Intake;
use super::scan::Scan;
use crate::database::Database;
use crate::dimension::{Dimension, MemberId, Spec};
use crate::error::Result;
use crate::load::changes::{ChangeSet, Entries, MemberChange};
use crate::load::pipeline::take_if_full;
use crate::load::rows::{Awaited, Cells, SourceRows, StoredRows};
use crate::progress::{Cancel, Progress};
use crate::value::{Cell, OwnedCell, Row, RowStore, Value};

pub struct Projection {
    stored: Dimension,
    /// By folded key, all the rows of each member that a file has touched. Its stored ones come
    /// first.
    touched: IndexMap<Vec<u8>, Vec<Vec<u8>>>,
    /// Added rows are numbered on from this, so that lookups and children can tell them apart.
    last_key: i64,
}

impl Projection {
    pub fn read(spec: &Spec, database: &mut dyn Database, cancel: &Cancel) -> Result<Self> {
        let stored = Dimension::read(spec.clone(), database, cancel)?;
        let mut last_key = 0;
        if let Some(at) = key_position(spec) {
            for mut row in stored.member_ids().flat_map(|id| stored.rows_of(id)) {
                last_key =
                    last_key.max(row.nth(at).and_then(|key| key.value().whole()).unwrap_or(0));
            }
        }
        Ok(Self {
            stored,
            touched: IndexMap::new(),
            last_key,
        })
    }

    /// Stands in for reading the table.
    pub(super) fn versions(
        &self,
        spec: &Spec,
        source: &mut SourceRows,
        progress: &Progress,
    ) -> Result<StoredRows> {
        let untouched = self
            .stored
            .member_ids()
            .filter(|id| !self.touched.contains_key(self.stored.key(*id)));
        let rows = untouched.flat_map(|id| self.stored.rows_of(id));
        let mut intake = Intake::new(spec, Scan::Whole, source, progress);
        let mut batch = RowStore::default();
        for row in rows.chain(self.touched.values().flatten().map(|row| Row(row))) {
            batch.push(row);
            if let Some(full) = take_if_full(&mut batch) {
                intake.take(&full)?;
            }
        }
        intake.take(&batch)?;
        Ok(intake.finish().stored)
    }

    pub fn apply(&mut self, changes: &ChangeSet) {
        let current_keys = self.number_current_versions(changes);
        let spec = &changes.spec;
        let mut key = Vec::new();
        for member in changes.members() {
            spec.fold_key(Row(&member.key()), &mut key);
            let mut rows = self
                .touched
                .swap_remove(&key)
                .unwrap_or_else(|| self.stored_rows(&key));
            self.apply_to_member(changes, &member, &current_keys, &mut rows);
            self.touched.insert(key.clone(), rows);
        }
    }

    /// All that the files would change, as one step, for the lookups of later loads.
    pub fn into_changes(self, step: usize) -> ChangeSet {
        let spec = &self.stored.spec;
        let unknown_creation = spec
            .created
            .as_ref()
            .map_or(&[][..], |_| Cell::DEFAULT.bytes());
        let mut entries = Entries::default();
        for (member, (key, rows)) in (0..).zip(&self.touched) {
            let stored = self.stored_rows(key);
            for (at, row) in rows
                .iter()
                .enumerate()
                .filter(|(at, row)| stored.get(*at) != Some(row))
            {
                let before = stored
                    .get(at)
                    .map(|row| [row, unknown_creation].concat())
                    .unwrap_or_default();
                entries.push(
                    member,
                    None,
                    Row(&before),
                    Row(&[row, unknown_creation].concat()),
                );
            }
        }
        ChangeSet::new(Arc::new(spec.clone()), step, Arc::default(), vec![entries])
    }

    fn stored_rows(&self, key: &[u8]) -> Vec<Vec<u8>> {
        let rows = self.stored.find(key).map(|id| self.stored.rows_of(id));
        rows.into_iter()
            .flatten()
            .map(|row| row.0.to_vec())
            .collect()
    }

    /// Comes first, since a child may come before its parent.
    fn number_current_versions(&mut self, changes: &ChangeSet) -> IndexMap<MemberId, OwnedCell> {
        let mut keys = IndexMap::new();
        for member in changes.members() {
            if member
                .current_after()
                .is_some_and(|(row, _)| row.before.is_none())
            {
                keys.insert(member.member, self.next_key());
            }
        }
        keys
    }

    fn next_key(&mut self) -> OwnedCell {
        self.last_key = self.last_key.saturating_add(1);
        let is_integer = self
            .stored
            .spec
            .surrogate_key
            .as_ref()
            .is_none_or(|key| key.ty.is_integer());
        if is_integer {
            Value::Int(self.last_key)
        } else {
            Value::Uuid(self.last_key as u128)
        }
        .into()
    }

    fn apply_to_member(
        &mut self,
        changes: &ChangeSet,
        member: &MemberChange<'_>,
        current_keys: &IndexMap<MemberId, OwnedCell>,
        rows: &mut Vec<Vec<u8>>,
    ) {
        let spec = &changes.spec;
        let width = spec.stored_columns().len();
        // All are found before any is changed, as one may come to look as another did.
        let mut unfound: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (at, row) in rows.iter().enumerate().rev() {
            unfound.entry(row).or_default().push(at);
        }
        let mut places: Vec<Option<usize>> = Vec::new();
        for change in &member.rows {
            let before = change.before.clone().map(|cells| packed(cells.take(width)));
            places.push(before.and_then(|before| unfound.get_mut(&before[..])?.pop()));
        }
        for (change, place) in member.rows.iter().zip(places) {
            let Some(after) = change.after.clone() else {
                continue;
            };
            if let Some(at) = place {
                rows[at] = with_keys(after, changes, None, current_keys);
                continue;
            }
            let is_current = change
                .version_after()
                .is_some_and(|version| version.current);
            let own = current_keys
                .get(&member.member)
                .filter(|_| is_current)
                .cloned();
            rows.push(with_keys(
                after,
                changes,
                Some(own.unwrap_or_else(|| self.next_key())),
                current_keys,
            ));
        }
    }
}

/// The row as it would be stored, with its `own` key and those of parents that were added with it.
fn with_keys(
    cells: Cells<'_>,
    changes: &ChangeSet,
    own: Option<OwnedCell>,
    current_keys: &IndexMap<MemberId, OwnedCell>,
) -> Vec<u8> {
    let spec = &changes.spec;
    let own_at = key_position(spec);
    let cells = cells
        .take(spec.stored_columns().len())
        .enumerate()
        .map(|(at, cell)| {
            let key = match cell.value() {
                _ if Some(at) == own_at => own.as_ref(),
                Value::Pending(id) => match Awaited::of(id) {
                    Awaited::SurrogateKey(step, member) if step == changes.step => {
                        current_keys.get(&member)
                    }
                    _ => None,
                },
                _ => None,
            };
            match key {
                Some(key) => key.cell(),
                None if cell.is_null() => Cell::NULL,
                None => cell,
            }
        });
    packed(cells)
}

fn key_position(spec: &Spec) -> Option<usize> {
    spec.surrogate_key
        .as_ref()
        .map(|_| spec.version_columns().len())
}

fn packed<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Vec<u8> {
    cells.flat_map(|cell| cell.bytes()).copied().collect()
}
