//! A dimension's entries: compressed bytes of several kinds, each filed under a load.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::log::utc_now;
use super::tables::Journal;
use crate::database::{Database, Query};
use crate::error::{Error, Result};
use crate::value::time::DAY;
use crate::value::{Row, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A load's change set. It is kept for `journal.undo_days`.
    Changes,
    /// Why a load failed. It is kept as long.
    Message,
    /// What the next load has to know. There is one.
    State,
    /// The times of dated rows that left no trace in the table.
    Arrivals,
    /// The members that stay blank. There is one, for all of the table's slices.
    Erasures,
}

impl EntryKind {
    fn name(self) -> &'static str {
        match self {
            Self::Changes => "changes",
            Self::Message => "message",
            Self::State => "state",
            Self::Arrivals => "arrivals",
            Self::Erasures => "erasures",
        }
    }
}

/// One part of what a load has stored.
pub struct Entry {
    pub load: i64,
    pub part: i64,
    pub bytes: Vec<u8>,
}

/// An entry's bytes as they are stored.
pub struct Compressed(Vec<u8>);

impl Compressed {
    pub fn new(bytes: &[u8]) -> Self {
        // The quickest level that fits its codes to the bytes.
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
        // Writing to memory does not fail.
        let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish());
        Self(compressed.unwrap_or_default())
    }
}

impl Journal {
    /// Each part comes with its number.
    pub fn store(
        &self,
        kind: EntryKind,
        load: i64,
        parts: impl IntoIterator<Item = (usize, Compressed)>,
        database: &mut dyn Database,
    ) -> Result<()> {
        for (part, Compressed(content)) in parts {
            let mut insert = Query::default();
            let now = insert.parameter(self.dialect, Value::Timestamp(utc_now()));
            let content = insert.parameter(self.dialect, Value::Bytes(content.into()));
            insert.sql = format!(
                "INSERT INTO {} (dimension_id, kind, load_number, part, written_utc, content) \
                 VALUES ({}, '{}', {load}, {part}, {now}, {content})",
                self.dialect.table(&self.entries),
                self.owner_of(kind),
                kind.name()
            );
            database.execute_soon(insert)?;
        }
        Ok(())
    }

    pub fn store_bytes(
        &self,
        kind: EntryKind,
        load: i64,
        bytes: &[u8],
        database: &mut dyn Database,
    ) -> Result<()> {
        self.store(kind, load, [(0, Compressed::new(bytes))], database)
    }

    /// Stores an entry of a kind of which there is only one.
    pub(super) fn replace(
        &self,
        kind: EntryKind,
        load: i64,
        bytes: &[u8],
        database: &mut dyn Database,
    ) -> Result<()> {
        self.delete(Query::new(self.of_kind(kind)), database)?;
        self.store_bytes(kind, load, bytes, database)
    }

    /// Gives an entry other bytes, and leaves its age.
    pub fn rewrite(
        &self,
        kind: EntryKind,
        entry: &Entry,
        database: &mut dyn Database,
    ) -> Result<()> {
        let mut update = Query::default();
        let content = update.parameter(
            self.dialect,
            Value::Bytes(Compressed::new(&entry.bytes).0.into()),
        );
        update.sql = format!(
            "UPDATE {} SET content = {content} WHERE {} AND load_number = {} AND part = {}",
            self.dialect.table(&self.entries),
            self.of_kind(kind),
            entry.load,
            entry.part
        );
        database.execute(&update)?;
        Ok(())
    }

    /// Those of the loads from one number to another, in their order.
    pub fn entries(
        &self,
        kind: EntryKind,
        loads: std::ops::RangeInclusive<i64>,
        database: &mut dyn Database,
    ) -> Result<Vec<Entry>> {
        let condition = format!(
            "{} AND load_number BETWEEN {} AND {}",
            self.of_kind(kind),
            loads.start(),
            loads.end()
        );
        self.select_entries(&condition, database)
    }

    fn select_entries(&self, condition: &str, database: &mut dyn Database) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT load_number, part, content FROM {} WHERE {condition} ORDER BY load_number, part",
            self.dialect.table(&self.entries)
        );
        let mut entries = Vec::new();
        database.for_each_row(&Query::new(sql), |row| {
            entries.push(self.entry(row)?);
            Ok(())
        })?;
        Ok(entries)
    }

    pub(super) fn first_part(
        &self,
        kind: EntryKind,
        load: i64,
        database: &mut dyn Database,
    ) -> Result<Option<Entry>> {
        let condition = format!(
            "{} AND load_number = {load} AND part = 0",
            self.of_kind(kind)
        );
        Ok(self.select_entries(&condition, database)?.pop())
    }

    pub fn has_entry(&self, kind: EntryKind, database: &mut dyn Database) -> Result<bool> {
        let select = format!(
            "1 AS one FROM {} WHERE {}",
            self.dialect.table(&self.entries),
            self.of_kind(kind)
        );
        Ok(!database
            .value(&Query::new(self.dialect.first_rows(1, &select)))?
            .is_null())
    }

    pub(super) fn only_entry(
        &self,
        kind: EntryKind,
        database: &mut dyn Database,
    ) -> Result<Option<Entry>> {
        Ok(self.entries(kind, 0..=i64::MAX, database)?.pop())
    }

    /// The loads whose change sets are kept, in any of the table's slices, each with its slice.
    pub fn kept_changes(&self, database: &mut dyn Database) -> Result<Vec<(i64, Self)>> {
        let sql = format!(
            "SELECT e.load_number, e.dimension_id FROM {} AS e WHERE e.kind = 'changes' AND e.part = 0 ORDER BY e.load_number",
            self.dialect.table(&self.entries)
        );
        let mut kept = Vec::new();
        database.for_each_row(&Query::new(sql), |mut row| {
            let load = row.take_cell().value().whole().unwrap_or_default();
            let dimension_id = row.take_cell().value().whole().unwrap_or_default();
            kept.push((
                load,
                Self {
                    dimension_id,
                    ..self.clone()
                },
            ));
            Ok(())
        })?;
        Ok(kept)
    }

    /// Deletes the change sets and messages that are older than so many days.
    pub(super) fn prune(&self, days: u32, database: &mut dyn Database) -> Result<()> {
        let mut condition = Query::new(format!(
            "dimension_id = {} AND kind IN ('changes', 'message')",
            self.dimension_id
        ));
        if days > 0 {
            // No journal is a century old, and an earlier time may not fit.
            let oldest = utc_now() - DAY * i64::from(days.min(36_500));
            let oldest = condition.parameter(self.dialect, Value::Timestamp(oldest));
            condition.sql += &format!(" AND written_utc < {oldest}");
        }
        self.delete(condition, database)
    }

    /// Deletes the entries of one kind, in all of the table's slices.
    pub fn forget_all(&self, kind: EntryKind, database: &mut dyn Database) -> Result<()> {
        self.delete(Query::new(format!("kind = '{}'", kind.name())), database)
    }

    /// Deletes what was remembered for a table that is no more.
    pub(super) fn forget_before(&self, load: i64, database: &mut dyn Database) -> Result<()> {
        let condition = format!(
            "dimension_id = {} AND kind IN ('changes', 'arrivals') AND load_number < {load}",
            self.dimension_id
        );
        self.delete(Query::new(condition), database)
    }

    pub(super) fn damaged(&self, load: i64) -> Error {
        Error::database(format!("the entry of load {load} in {} is damaged", self.entries))
            .hint("Restore that table from a backup. Or delete its rows but that of the kind erasures, after which no earlier load can be undone.")
    }

    fn entry(&self, mut row: Row<'_>) -> Result<Entry> {
        let load = row.take_cell().value().whole().unwrap_or_default();
        let part = row.take_cell().value().whole().unwrap_or_default();
        let Value::Bytes(content) = row.take_cell().value() else {
            return Err(self.damaged(load));
        };
        let mut bytes = Vec::new();
        ZlibDecoder::new(&content[..])
            .read_to_end(&mut bytes)
            .map_err(|_| self.damaged(load))?;
        Ok(Entry { load, part, bytes })
    }

    fn owner_of(&self, kind: EntryKind) -> i64 {
        if kind == EntryKind::Erasures {
            0
        } else {
            self.dimension_id
        }
    }

    fn of_kind(&self, kind: EntryKind) -> String {
        format!(
            "dimension_id = {} AND kind = '{}'",
            self.owner_of(kind),
            kind.name()
        )
    }

    fn delete(&self, condition: Query, database: &mut dyn Database) -> Result<()> {
        let sql = format!(
            "DELETE FROM {} WHERE {}",
            self.dialect.table(&self.entries),
            condition.sql
        );
        database.execute_soon(Query { sql, ..condition })
    }
}
