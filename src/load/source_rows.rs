//! The source's rows, converted to the dimension's types and linked to their members.

use std::collections::BTreeMap;

use super::batches::{self, Batch};
use super::converter::Converter;
use super::cut_off::OpenRow;
use super::lookup::Effects;
use super::members::{MemberId, MemberRows, Members};
use super::memory::MemoryWatch;
use super::spec::Spec;
use crate::database::Database;
use crate::error::Result;
use crate::progress::Progress;
use crate::source::Reader;
use crate::value::{Row, RowStore, Ticks};

/// A source row's position among those read.
pub type RowId = u32;

#[derive(Debug, Default)]
pub struct SourceRows {
    pub members: Members,
    pub converted: MemberRows,
    pub lines: Vec<u64>,
    /// By row, where the rows have times of their own, and where some are deletions.
    pub times: Vec<Ticks>,
    pub deletions: Vec<bool>,
    /// The first rejected row whose key is not known for certain.
    pub first_without_key: Option<RowId>,
    /// The rows that could not be converted, and why.
    pub faults: BTreeMap<RowId, String>,
    pub open_row: Option<OpenRow>,
    /// The source's own columns, and its rows as it has them where they were asked for.
    pub columns: Vec<String>,
    pub raw: Vec<RowStore>,
}

impl SourceRows {
    /// `grown` hears the number of members after each batch.
    pub fn read(
        converter: &Converter<'_>,
        reader: Reader,
        effects: &mut Effects,
        home: Option<&mut dyn Database>,
        keep_raw: bool,
        progress: &Progress,
        mut grown: impl FnMut(usize) + Send,
    ) -> Result<Self> {
        let mut source = Self {
            columns: reader.columns.clone(),
            ..Self::default()
        };
        let mut memory = MemoryWatch::default();
        batches::for_each(converter, reader, effects, home, |batch| {
            let rows = batch.lines.len() as u64;
            source.add(batch, keep_raw)?;
            grown(source.members.len());
            memory.check(source.size())?;
            progress.advance(rows)
        })?;
        Ok(source)
    }

    /// About how much memory they take.
    pub fn size(&self) -> usize {
        const FAULT: usize = 150;
        let raw: usize = self.raw.iter().map(RowStore::size).sum();
        self.members.size()
            + self.converted.size()
            + size_of_val(&self.lines[..])
            + self.faults.len() * FAULT
            + raw
    }

    /// Whether the member's key holds a surrogate key that is still to be added, and so is in no row of the table.
    pub fn has_pending_key(&self, spec: &Spec, member: MemberId) -> bool {
        self.converted.last_of(member).is_some_and(|row| {
            self.converted
                .row(row)
                .take(spec.key_count)
                .any(|cell| cell.is_pending())
        })
    }

    /// The key cells of members that have a source row.
    pub fn keys_of(&self, spec: &Spec, members: impl Iterator<Item = MemberId>) -> RowStore {
        let mut keys = RowStore::default();
        for row in members.filter_map(|member| self.converted.last_of(member)) {
            self.converted
                .row(row)
                .take(spec.key_count)
                .for_each(|cell| keys.bytes.extend_from_slice(cell.bytes()));
            keys.end_row();
        }
        keys
    }

    fn add(&mut self, batch: Batch, keep_raw: bool) -> Result<()> {
        let first = self.lines.len() as RowId;
        self.converted.rows.append(&batch.converted);
        for Row(key) in batch.keys.rows() {
            self.converted
                .link_next((!key.is_empty()).then(|| self.members.find_or_add(key)))?;
        }
        self.lines.extend(batch.lines);
        self.times.extend(batch.times);
        self.deletions.extend(batch.deletions);
        self.first_without_key = self
            .first_without_key
            .or(batch.first_without_key.map(|id| first + id));
        self.faults.extend(
            batch
                .faults
                .into_iter()
                .map(|(id, fault)| (first + id, fault)),
        );
        if let Some(open) = batch.open_row {
            self.open_row = Some(OpenRow {
                row: first + open.row,
                ..open
            });
        }
        self.raw.extend(keep_raw.then_some(batch.raw));
        Ok(())
    }

    pub fn member_of(&self, spec: &Spec, row: RowId) -> Option<MemberId> {
        let mut key = Vec::new();
        spec.fold_key(self.converted.row(row), &mut key)
            .then(|| self.members.find(&key))
            .flatten()
    }
}
