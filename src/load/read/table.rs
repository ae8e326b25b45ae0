//! Reading the table's versions of the members that a load sees.

use super::memory::MemoryWatch;
use crate::database::Database;
use crate::dimension::{MemberId, Spec, by_keys};
use crate::error::Result;
use crate::load::pipeline::consume_in_batches;
use crate::load::rows::{SourceRows, StoredRows};
use crate::progress::Progress;
use crate::value::{Cell, Row, RowStore, Value};

pub fn read(
    spec: &Spec,
    source: &mut SourceRows,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<StoredRows> {
    if by_keys::is_cheaper(spec, source.members.len(), database)? {
        let members = source
            .member_ids()
            .filter(|member| !source.has_pending_key(spec, *member));
        let keys = source.keys_of(spec, members);
        let mut stored = read_by_keys(spec, source, &keys, database, progress)?;
        // Only the whole table can tell that no row has the flag.
        if stored.foreign_flag.is_none() && confirm_new_keys(spec, source, &mut stored, database)? {
            return Ok(stored);
        }
    }
    let query = spec.select_stored(database.dialect());
    let mut intake = Intake::new(spec, source, progress);
    consume_in_batches(
        |visit| database.for_each_row(&query, visit),
        |batch| intake.take(&batch),
    )?;
    Ok(intake.finish())
}

/// Only the rows with these keys.
pub fn read_by_keys(
    spec: &Spec,
    source: &mut SourceRows,
    keys: &RowStore,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<StoredRows> {
    let mut intake = Intake::new(spec, source, progress);
    consume_in_batches(
        |visit| by_keys::for_each_row(spec, keys, database, visit),
        |batch| intake.take(&batch),
    )?;
    Ok(intake.finish())
}

/// An index finds a key only as it is spelled. So where a text key was not found, this reads all
/// the table's keys, and gives false if it is there with spaces around it.
fn confirm_new_keys(
    spec: &Spec,
    source: &SourceRows,
    stored: &mut StoredRows,
    database: &mut dyn Database,
) -> Result<bool> {
    let has_new = source
        .member_ids()
        .any(|member| !stored.has_versions_of(member));
    if !has_new || !spec.has_text_key() || !(spec.trims_keys || spec.guard.is_enabled) {
        return Ok(true);
    }
    let query = spec.select_keys(database.dialect());
    let mut key = Vec::new();
    let mut are_new = true;
    consume_in_batches(
        |visit| database.for_each_row(&query, visit),
        |batch| {
            for row in batch.rows() {
                if !spec.fold_key(row.clone(), &mut key) {
                    continue;
                }
                match source.members.find(&key) {
                    Some(member) => are_new &= stored.has_versions_of(member),
                    None => stored.absent.add(spec, row, source),
                }
            }
            Ok(())
        },
    )?;
    Ok(are_new)
}

/// Takes batches of [`Spec::stored_columns`], and keeps the rows of the members that the load sees.
pub struct Intake<'a> {
    spec: &'a Spec,
    source: &'a mut SourceRows,
    progress: &'a Progress,
    stored: StoredRows,
    memory: MemoryWatch,
    /// Where a row has the current flag, until one is found that is on.
    flag_at: Option<usize>,
    previous_member: MemberId,
    keys: RowStore,
}

impl<'a> Intake<'a> {
    pub fn new(spec: &'a Spec, source: &'a mut SourceRows, progress: &'a Progress) -> Self {
        let flag = spec.markers.current.as_ref().map(|flag| &flag.column);
        Self {
            spec,
            source,
            progress,
            stored: StoredRows::default(),
            memory: MemoryWatch::default(),
            flag_at: spec
                .stored_columns()
                .into_iter()
                .position(|column| Some(column) == flag),
            previous_member: MemberId::MAX,
            keys: RowStore::default(),
        }
    }

    pub fn take(&mut self, batch: &RowStore) -> Result<()> {
        self.look_at_flags(batch);
        let members = self.find_members(batch);
        for (row, member) in batch.rows().zip(members) {
            if !member.is_some_and(|member| self.source.has_rows_of(member)) {
                self.stored.absent.add(self.spec, row.clone(), self.source);
            }
            if let Some(member) = member {
                self.stored
                    .add(row, member, self.source.model_row(member))?;
            }
        }
        self.memory
            .check(self.source.size() + self.stored.versions.size())?;
        self.progress.advance(batch.len() as u64)
    }

    pub fn finish(self) -> StoredRows {
        self.stored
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
        let sees_all = self.spec.sees_all_members();
        let members = &mut self.source.members;
        let mut found = Vec::with_capacity(batch.len());
        for Row(key) in self.keys.rows() {
            let mut member = members.find_after(self.previous_member, key);
            match member {
                Some(member) => self.previous_member = member,
                None if sees_all && !key.is_empty() => member = Some(members.find_or_add(key)),
                None => {}
            }
            found.push(member);
        }
        found
    }
}
