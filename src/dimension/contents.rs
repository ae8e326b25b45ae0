//! A dimension as it is stored, for the jobs that read it without a source.

use super::by_keys;
use super::members::{MemberId, MemberRows, Members};
use super::spec::Spec;
use crate::database::{Database, Query};
use crate::error::Result;
use crate::memory::MemoryWatch;
use crate::progress::Cancel;
use crate::rules::Member;
use crate::value::{Row, RowStore};

#[derive(Debug)]
pub struct Dimension {
    pub spec: Spec,
    /// Rows that belong to no member, since part of their key is NULL.
    pub keyless: u64,
    members: Members,
    versions: MemberRows,
    memory: MemoryWatch,
}

impl Dimension {
    pub fn read(spec: Spec, database: &mut dyn Database, cancel: &Cancel) -> Result<Self> {
        let query = spec.select_stored(database.dialect());
        Self::read_by(spec, &query, database, cancel)
    }

    /// `query` selects [`Spec::stored_columns`].
    pub fn read_by(
        spec: Spec,
        query: &Query,
        database: &mut dyn Database,
        cancel: &Cancel,
    ) -> Result<Self> {
        let mut dimension = Self::empty(spec);
        let mut key = Vec::new();
        database.for_each_row(query, |row| {
            if dimension.spec.fold_key(row.clone(), &mut key) {
                dimension.add(&key, row)?;
            } else {
                dimension.keyless += 1;
            }
            cancel.check()
        })?;
        Ok(dimension)
    }

    /// Only the members with these keys, which are spelled as the table has them.
    pub fn read_members(spec: &Spec, keys: &RowStore, database: &mut dyn Database) -> Result<Self> {
        let dialect = database.dialect();
        let uses_index = keys.len() > 0 && by_keys::is_cheaper(spec, keys.len(), database)?;
        if !uses_index && by_keys::is_cheaper_to_join(spec, keys.len(), dialect) {
            // A planner may take the keys for few, and look each up in no order.
            database.join_whole_tables(true)?;
            let found = Self::read_some(spec, keys, true, database)?;
            database.join_whole_tables(false)?;
            return Ok(found);
        }
        Self::read_some(spec, keys, uses_index, database)
    }

    /// The same for keys in any spelling, which takes a pass over the table.
    pub fn search_members(
        spec: &Spec,
        keys: &RowStore,
        database: &mut dyn Database,
    ) -> Result<Self> {
        Self::read_some(spec, keys, false, database)
    }

    fn read_some(
        spec: &Spec,
        keys: &RowStore,
        uses_index: bool,
        database: &mut dyn Database,
    ) -> Result<Self> {
        let mut found = Self::empty(spec.clone());
        let mut wanted = Members::default();
        let mut folded = Vec::new();
        for key in keys.rows() {
            spec.fold_key(key, &mut folded);
            wanted.find_or_add(&folded);
        }
        let keep = |row: Row<'_>| {
            if spec.fold_key(row.clone(), &mut folded) && wanted.find(&folded).is_some() {
                found.add(&folded, row)?;
            }
            Ok(())
        };
        if uses_index {
            by_keys::for_each_row(spec, keys, database, keep)?;
        } else if keys.len() > 0 {
            database.for_each_row(&spec.select_stored(database.dialect()), keep)?;
        }
        Ok(found)
    }

    pub fn empty(spec: Spec) -> Self {
        Self {
            spec,
            keyless: 0,
            members: Members::default(),
            versions: MemberRows::default(),
            memory: MemoryWatch::new("it holds a whole dimension"),
        }
    }

    /// Takes [`Spec::stored_columns`] of a row, with its folded key.
    pub fn add(&mut self, key: &[u8], row: Row<'_>) -> Result<()> {
        self.memory
            .check(self.members.size() + self.versions.size())?;
        self.versions.rows.bytes.extend_from_slice(row.0);
        self.versions.end_row(Some(self.members.find_or_add(key)))
    }

    pub fn member_ids(&self) -> std::ops::Range<MemberId> {
        0..self.members.len() as MemberId
    }

    pub fn row_count(&self) -> u64 {
        self.versions.rows.len() as u64 + self.keyless
    }

    /// By a key that [`Spec::fold_key`] has folded.
    pub fn find(&self, key: &[u8]) -> Option<MemberId> {
        self.members.find(key)
    }

    pub fn key(&self, member: MemberId) -> &[u8] {
        self.members.key(member)
    }

    /// The member's rows as they were selected, in the order of its versions.
    pub fn rows_of(&self, member: MemberId) -> Vec<Row<'_>> {
        self.numbered_rows_of(member)
            .into_iter()
            .map(|(_, row)| row)
            .collect()
    }

    /// The same, each with its position among all that were read.
    pub fn numbered_rows_of(&self, member: MemberId) -> Vec<(u32, Row<'_>)> {
        let mut ids = Vec::new();
        self.versions.of(member, &mut ids);
        ids.into_iter()
            .map(|id| (id, self.versions.row(id)))
            .collect()
    }

    pub fn member(&self, member: MemberId) -> Member<'_> {
        let rows = self.rows_of(member).into_iter();
        Member {
            versions: rows.map(|row| self.spec.read_version(row)).collect(),
            ..Member::default()
        }
    }
}
