//! The dimension's versions of the source's members.
//!
//! A stored row has the mapped cells, the markers, and the row's id. A cell that is the same as in the member's last
//! source row is kept as a ditto, and all of them as one, so an unchanged member costs a few bytes.

use std::convert::identity;
use std::iter;

use super::absent_keys::AbsentKeys;
use super::by_keys;
use super::members::{MemberId, MemberRows};
use super::memory::MemoryWatch;
use super::pipeline::{in_batches, spread};
use super::source_rows::SourceRows;
use super::spec::Spec;
use crate::database::Database;
use crate::error::Result;
use crate::progress::Progress;
use crate::value::{Cell, Row, RowStore, Value};

#[derive(Debug, Default)]
pub struct Stored {
    pub versions: MemberRows,
    pub absent: AbsentKeys,
    has_current_flag: bool,
    unknown_flag: Option<Value<'static>>,
}

impl Stored {
    pub fn read(
        spec: &Spec,
        source: &mut SourceRows,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        if by_keys::is_cheaper(spec, source.members.len(), database)? {
            let keys = source.keys_of(
                spec,
                (0..source.members.len() as MemberId)
                    .filter(|member| !source.has_pending_key(spec, *member)),
            );
            let mut stored = Self::read_of(spec, source, &keys, database, progress)?;
            // Only the whole table can tell that no row has the flag.
            if stored.foreign_flag().is_none() && stored.confirm_new_keys(spec, source, database)? {
                return Ok(stored);
            }
        }
        let query = spec.select_stored(database.dialect());
        Self::of_rows(spec, source, progress, |visit| {
            database.for_each_row(&query, visit)
        })
    }

    /// An index finds a key only as it is spelled. So where a text key was not found, this reads all the table's keys,
    /// and gives false if it is there with spaces around it.
    fn confirm_new_keys(
        &mut self,
        spec: &Spec,
        source: &SourceRows,
        database: &mut dyn Database,
    ) -> Result<bool> {
        let has_new = (0..source.members.len() as MemberId)
            .any(|member| self.versions.last_of(member).is_none());
        if !has_new || !spec.has_text_key() || !(spec.trims_keys || spec.guard.is_enabled) {
            return Ok(true);
        }
        let query = spec.select_keys(database.dialect());
        let mut key = Vec::new();
        let mut are_new = true;
        let look = |batch: RowStore| {
            for row in batch.rows() {
                if !spec.fold_key(row.clone(), &mut key) {
                    continue;
                }
                match source.members.find(&key) {
                    Some(member) => are_new &= self.versions.last_of(member).is_some(),
                    None => self.absent.add(spec, row, source),
                }
            }
        };
        spread(
            |send| in_batches(|visit| database.for_each_row(&query, visit), send),
            iter::once(look),
            Ok,
        )?;
        Ok(are_new)
    }

    /// Only the rows with these keys.
    pub fn read_of(
        spec: &Spec,
        source: &mut SourceRows,
        keys: &RowStore,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        Self::of_rows(spec, source, progress, |visit| {
            by_keys::for_each_row(spec, keys, database, visit)
        })
    }

    fn of_rows(
        spec: &Spec,
        source: &mut SourceRows,
        progress: &Progress,
        fetch: impl FnOnce(&mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<Self> {
        let mut stored = Self::default();
        spread(
            |send| in_batches(fetch, send),
            iter::once(identity),
            stored.intake(spec, source, progress),
        )?;
        Ok(stored)
    }

    /// Takes batches of [`Spec::stored_columns`], and keeps the rows of the members that the load sees.
    pub fn intake(
        &mut self,
        spec: &Spec,
        source: &mut SourceRows,
        progress: &Progress,
    ) -> impl FnMut(RowStore) -> Result<()> + Send {
        let flag_position = spec.markers.current.as_ref().and_then(|flag| {
            spec.stored_columns()
                .iter()
                .position(|each| **each == flag.column)
        });
        let (mut key, mut keys) = (Vec::new(), RowStore::default());
        let (mut previous, mut memory) = (MemberId::MAX, MemoryWatch::default());
        move |batch| {
            for row in batch.rows() {
                if let Some(at) = flag_position.filter(|_| !self.has_current_flag) {
                    self.note_flag(spec, row.clone().nth(at).unwrap_or(Cell::NULL));
                }
                let has_key = spec.fold_key(row, &mut key);
                keys.push(Row(if has_key { &key } else { &[] }));
            }
            // In a loop of their own, the hash table's cache misses overlap.
            let find = |Row(key)| {
                let known = source.members.find_after(previous, key);
                previous = known.unwrap_or(previous);
                known.or_else(|| {
                    (spec.sees_all_members() && !key.is_empty())
                        .then(|| source.members.find_or_add(key))
                })
            };
            let members: Vec<Option<MemberId>> = keys.rows().map(find).collect();
            for (row, member) in batch.rows().zip(members) {
                if member
                    .and_then(|member| source.converted.last_of(member))
                    .is_none()
                {
                    self.absent.add(spec, row.clone(), source);
                }
                if let Some(member) = member {
                    self.add(row, member, source)?;
                }
            }
            keys.clear();
            memory.check(source.size() + self.versions.size())?;
            progress.advance(batch.len() as u64)
        }
    }

    #[inline]
    fn add(&mut self, mut row: Row<'_>, member: MemberId, source: &SourceRows) -> Result<()> {
        let (bytes, model) = (&mut self.versions.rows.bytes, model_row(member, source));
        if let Some(tail) = row.0.strip_prefix(model.0) {
            bytes.extend_from_slice(Cell::DITTO_ROW.bytes());
            row = Row(tail);
        } else {
            for model in model {
                let cell = row.take_cell();
                bytes.extend_from_slice(
                    if cell.bytes() == model.bytes() {
                        Cell::DITTO
                    } else {
                        cell
                    }
                    .bytes(),
                );
            }
        }
        bytes.extend_from_slice(row.0);
        self.versions.end_row(Some(member))
    }

    /// Replaces `cells` with a version's mapped cells, and gives the rest of its row.
    #[inline]
    pub fn unpack<'a>(
        &'a self,
        version: u32,
        model: &[Cell<'a>],
        width: usize,
        cells: &mut Vec<Cell<'a>>,
    ) -> Row<'a> {
        let mut row = self.versions.row(version);
        cells.clear();
        if let Some(rest) = row.0.strip_prefix(Cell::DITTO_ROW.bytes()) {
            cells.extend_from_slice(model);
            row = Row(rest);
        }
        cells.extend((cells.len()..width).map(|at| match row.take_cell() {
            cell if cell.is_ditto() => model[at],
            cell => cell,
        }));
        row
    }

    fn note_flag(&mut self, spec: &Spec, cell: Cell<'_>) {
        let Some(flag) = &spec.markers.current else {
            return;
        };
        self.has_current_flag = flag.is_on(cell);
        if self.unknown_flag.is_none()
            && !cell.is_null()
            && !flag.column.ty.matches(flag.off.cell(), cell)
        {
            self.unknown_flag = Some(cell.value().into_owned());
        }
    }

    pub fn set_foreign_flag(&mut self, flag: Option<Value<'static>>) {
        (self.has_current_flag, self.unknown_flag) = (false, flag.filter(|flag| !flag.is_null()));
    }

    /// A flag value that the config does not know, in a table where no row has the one for current versions.
    pub fn foreign_flag(&self) -> Option<&Value<'static>> {
        self.unknown_flag
            .as_ref()
            .filter(|_| !self.has_current_flag)
    }
}

/// The row that a member's dittos refer to.
#[inline]
pub fn model_row(member: MemberId, source: &SourceRows) -> Row<'_> {
    source
        .converted
        .last_of(member)
        .map(|row| source.converted.row(row))
        .unwrap_or_default()
}
