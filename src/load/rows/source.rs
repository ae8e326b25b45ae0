//! The source's rows, converted to the dimension's types and linked to their members.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cut_off::OpenRow;
use super::lines::Lines;
use super::partitioned::{Allowance, Partitioned};
use super::skipped::SkippedRows;
use crate::dimension::{MemberId, MemberRows, Members, Spec, Times};
use crate::value::{Row, RowStore, Ticks};

/// A source row's position among those read.
pub type RowId = u32;

#[derive(Debug, Default)]
pub struct SourceRows {
    /// Also the table's other members, where the load has to see them.
    pub members: Members,
    pub converted: MemberRows,
    pub lines: Lines,
    /// By row, where the rows have times of their own, and where some are deletions.
    pub times: Vec<Ticks>,
    pub deletions: Vec<bool>,
    /// By row, the cell of the watermark column, where there is one.
    pub stamps: RowStore,
    /// The first rejected row whose key is not known for certain.
    pub first_without_key: Option<RowId>,
    /// The rows that could not be converted, and why.
    pub faults: BTreeMap<RowId, String>,
    /// At most one for each file, in the order of the rows.
    pub open_rows: Vec<OpenRow>,
    pub skipped: SkippedRows,
    /// The source's own columns, and its rows as it has them where they were asked for.
    pub columns: Vec<String>,
    pub raw: Vec<RowStore>,
    pub allowance: Option<Allowance>,
    /// Past the allowance, the rows are here instead, and the table's too.
    pub partitioned: Option<Partitioned>,
    /// The stamps of all those rows, where the allowance keeps them.
    pub spilled_stamps: RowStore,
}

impl SourceRows {
    /// About how much memory a fault takes.
    pub const FAULT_SIZE: usize = 150;
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// About how much memory they take.
    pub fn size(&self) -> usize {
        let raw: usize = self.raw.iter().map(RowStore::size).sum();
        self.members.size()
            + self.converted.size()
            + self.lines.size()
            + self.stamps.size()
            + self.spilled_stamps.size()
            + self.skipped.size()
            + self.faults.len() * Self::FAULT_SIZE
            + raw
    }

    pub fn member_ids(&self) -> Range<MemberId> {
        0..self.members.len() as MemberId
    }

    #[inline]
    pub fn has_rows_of(&self, member: MemberId) -> bool {
        self.converted.last_of(member).is_some()
    }

    /// Whether a lookup has left out a row of the member.
    pub fn has_skipped(&self, member: MemberId) -> bool {
        self.skipped.count > 0
            && self
                .skipped
                .members
                .find(self.members.key(member))
                .is_some()
    }

    /// Empty for a member that is in no source row.
    #[inline]
    pub fn model_row(&self, member: MemberId) -> Row<'_> {
        self.converted
            .last_of(member)
            .map(|row| self.converted.row(row))
            .unwrap_or_default()
    }

    /// When a row takes effect, as the history columns can hold it.
    #[inline]
    pub fn time_of(&self, spec: &Spec, times: &Times, row: RowId) -> Ticks {
        let own_time = self.times.get(row as usize);
        own_time.map_or(times.load, |time| spec.markers.cut(*time))
    }

    pub fn member_of(&self, spec: &Spec, row: RowId) -> Option<MemberId> {
        let mut key = Vec::new();
        if !spec.fold_key(self.converted.row(row), &mut key) {
            return None;
        }
        self.members.find(&key)
    }

    /// Whether the member's key holds a surrogate key that is still to be added, and so is in no
    /// row of the table.
    pub fn has_pending_key(&self, spec: &Spec, member: MemberId) -> bool {
        self.model_row(member)
            .take(spec.key_count)
            .any(|cell| cell.is_pending())
    }

    /// The key cells of those members that have a source row.
    pub fn keys_of(&self, spec: &Spec, members: impl Iterator<Item = MemberId>) -> RowStore {
        let mut keys = RowStore::default();
        for member in members.filter(|member| self.has_rows_of(*member)) {
            keys.push_cells(self.model_row(member).take(spec.key_count));
        }
        keys
    }
}
