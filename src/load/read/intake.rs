//! Linking the rows that the table gives to the source's members.

use std::borrow::Cow;
use std::hint::black_box;

use super::scan::Scan;
use crate::dimension::{MemberId, Spec};
use crate::error::Result;
use crate::load::rows::{SourceRows, StoredRows};
use crate::memory::MemoryWatch;
use crate::progress::Progress;
use crate::value::{Cell, Row, RowStore, Value};

pub struct Scanned {
    pub scan: Scan,
    pub stored: StoredRows,
    /// After [`Scan::Unexpired`], the rows of the members that the load sees and the source lacks.
    /// Those are numbered by their first versions, which may be still to come.
    pub others: RowStore,
}

/// Takes batches of [`Spec::stored_columns`], and keeps the rows of the members that the load sees.
pub struct Intake<'a> {
    spec: &'a Spec,
    scan: Scan,
    source: &'a mut SourceRows,
    progress: &'a Progress,
    stored: StoredRows,
    others: RowStore,
    memory: MemoryWatch,
    /// Where a row has the current flag, until one is found that is on.
    flag_at: Option<usize>,
    previous_member: MemberId,
    /// That member followed the one before it, as it does in the source.
    is_in_order: bool,
    keys: RowStore,
}

impl<'a> Intake<'a> {
    pub fn new(
        spec: &'a Spec,
        scan: Scan,
        source: &'a mut SourceRows,
        progress: &'a Progress,
    ) -> Self {
        let flag = spec.markers.current.as_ref().map(|flag| &flag.column);
        Self {
            spec,
            scan,
            source,
            progress,
            stored: StoredRows::default(),
            others: RowStore::default(),
            memory: MemoryWatch::default(),
            flag_at: spec
                .stored_columns()
                .into_iter()
                .position(|column| Some(column) == flag),
            previous_member: MemberId::MAX,
            is_in_order: true,
            keys: RowStore::default(),
        }
    }

    pub fn take(&mut self, batch: &RowStore) -> Result<()> {
        let mut batch = Cow::Borrowed(batch);
        for moving in &self.spec.moving_keys {
            batch = Cow::Owned(moving.applied_to(&batch, &self.spec.stored_columns()));
        }
        let batch = batch.as_ref();
        self.look_at_flags(batch);
        if self.source.partitioned.is_some() {
            self.spill(batch)?;
        } else if !self.stored.lacks_room {
            self.link(batch)?;
        }
        self.progress.advance(batch.len() as u64)
    }

    /// The partitions need every version.
    fn spill(&mut self, batch: &RowStore) -> Result<()> {
        let (Scan::Whole, Some(partitioned)) = (self.scan, &mut self.source.partitioned) else {
            return Ok(());
        };
        let mut key = Vec::new();
        for row in batch.rows() {
            if self.spec.fold_key(row.clone(), &mut key) {
                partitioned.add_version(&key, row)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, batch: &RowStore) -> Result<()> {
        let members = self.find_members(batch);
        let keeps_others = self.scan == Scan::Unexpired && self.spec.sees_all_members();
        self.fetch_models(&members);
        for (row, member) in batch.rows().zip(members) {
            if !member.is_some_and(|member| self.source.has_rows_of(member)) {
                self.stored.absent.add(self.spec, row.clone(), self.source);
            }
            if let Some(member) = member {
                self.stored
                    .add(row, member, self.source.model_row(member))?;
            } else if keeps_others {
                self.others.push(row);
            }
        }
        let held = self.stored.versions.size() + self.others.size();
        if let Some(allowance) = self.source.allowance
            && allowance.is_exceeded(self.source.need(held))?
        {
            // Not every database can be stopped in the middle of a query, so the rest is dropped.
            self.stored = StoredRows {
                lacks_room: true,
                ..StoredRows::default()
            };
            self.others = RowStore::default();
            return Ok(());
        }
        self.memory.check(self.source.size() + held)
    }

    /// Brings their rows into the cache. In a loop of their own, the misses overlap.
    fn fetch_models(&self, members: &[Option<MemberId>]) {
        for member in members.iter().flatten() {
            let Row(model) = self.source.model_row(*member);
            black_box([model.first().copied(), model.last().copied()]);
        }
    }

    pub fn finish(self) -> Scanned {
        Scanned {
            scan: self.scan,
            stored: self.stored,
            others: self.others,
        }
    }

    fn look_at_flags(&mut self, batch: &RowStore) {
        let (Some(at), Some(flag)) = (self.flag_at, &self.spec.markers.current) else {
            return;
        };
        for mut row in batch.rows() {
            let cell = row.nth(at).unwrap_or(Cell::NULL);
            if flag.is_on(cell) {
                self.flag_at = None;
                self.stored.foreign_flag = None;
                return;
            }
            if self.stored.foreign_flag.is_none() && !cell.is_null() && !flag.is_off(cell) {
                self.stored.foreign_flag = Some(Value::into_owned(cell.value()));
            }
        }
    }

    fn find_members(&mut self, batch: &RowStore) -> Vec<Option<MemberId>> {
        let mut key = Vec::new();
        self.keys.clear();
        for row in batch.rows() {
            let has_key = self.spec.fold_key(row, &mut key);
            self.keys.push(Row(if has_key { &key } else { &[] }));
        }
        // In a loop of their own, the hash table's cache misses overlap.
        let adds_members = self.scan == Scan::Whole && self.spec.sees_all_members();
        let members = &mut self.source.members;
        let mut found = Vec::with_capacity(batch.len());
        for Row(key) in self.keys.rows() {
            // A guess that is mostly wrong would make each search wait for the one before.
            let mut member = if self.is_in_order {
                members.find_after(self.previous_member, key)
            } else {
                members.find(key)
            };
            match member {
                Some(member) => {
                    self.is_in_order = member == self.previous_member.wrapping_add(1);
                    self.previous_member = member;
                }
                None if adds_members && !key.is_empty() => member = Some(members.find_or_add(key)),
                None => {}
            }
            found.push(member);
        }
        found
    }
}
