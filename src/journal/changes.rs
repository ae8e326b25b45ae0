//! A load's change set, as the journal keeps it.
//!
//! Part 0 is a header in JSON. The other parts are packed cells: for each touched row a number of
//! flags, and then the sides that those announce. A cell that equals the one above it, in the
//! part's previous side, is a ditto.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::entries::{Compressed, Entry, EntryKind};
use super::log::LoggedLoad;
use super::state::State;
use super::tables::Journal;
use crate::config::{Config, Source};
use crate::database::{Column, Database};
use crate::dimension::Spec;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::text::same_name;
use crate::value::{Cell, Row, RowStore, Value};

const BEGINS_MEMBER: i64 = 1;
const HAS_BEFORE: i64 = 2;
const HAS_SPELLING: i64 = 4;

/// A part ends with the first member that takes it past this many bytes.
const PART_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangesHeader {
    /// The settings that describe the table, as TOML. It has no source and no connection.
    config: String,
    /// Those of each side. The first are the business key.
    pub columns: Vec<String>,
    pub key_count: usize,
    /// Each column of the slice, with its value as text.
    slice: Vec<(String, String)>,
    pub state_before: State,
    /// The columns that a lookup by date has filled, and that another table's load may re-key.
    #[serde(default)]
    pub dated_keys: Vec<String>,
}

impl ChangesHeader {
    pub fn new(spec: &Spec, columns: &[&Column], state_before: State) -> Self {
        let mut config = Config {
            source: Source {
                // Whether keys were trimmed follows from these.
                file: spec.trims_keys.then(String::new),
                zone: spec.config.source.zone.clone(),
                ..Source::default()
            },
            lookup: Vec::new(),
            unsettled: Vec::new(),
            ..Config::clone(&spec.config)
        };
        config.dimension.connection.clear();
        config.dimension.table = spec.table.name.to_string();
        Self {
            config: toml::to_string(&config).unwrap_or_default(),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
            key_count: spec.key_count,
            dated_keys: dated_keys(spec),
            slice: slice_of(spec),
            state_before,
        }
    }

    pub fn config(&self) -> Option<Config> {
        toml::from_str(&self.config).ok()
    }

    /// Reads its sides as rows of other columns.
    pub fn layout(&self, columns: &[&Column]) -> Layout {
        let positions = columns
            .iter()
            .map(|column| self.columns.iter().position(|name| *name == column.name));
        Layout(positions.collect())
    }

    pub fn may_share_rows_with(&self, spec: &Spec) -> bool {
        let mut pairs = self.slice.iter().cartesian_product(slice_of(spec));
        !pairs.any(|(own, other)| own.0 == other.0 && own.1 != other.1)
    }

    /// Whether the table has lost a column of its key, and has a key of as many.
    pub fn has_renamed_key_of(&self, spec: &Spec) -> bool {
        let key = &self.columns[..self.key_count];
        key.len() == spec.key_count && key.iter().any(|name| spec.table.column(name).is_none())
    }

    pub fn has_key_of(&self, spec: &Spec) -> bool {
        self.columns[..self.key_count]
            .iter()
            .eq(spec.keys().iter().map(|key| &key.column.name))
    }
}

fn dated_keys(spec: &Spec) -> Vec<String> {
    let lookups = spec
        .config
        .lookup
        .iter()
        .filter(|lookup| lookup.at.is_some());
    let taken = lookups.flat_map(|lookup| lookup.take.keys()).collect_vec();
    let filled = spec.mapped.iter().filter(|mapped| {
        mapped
            .source_column
            .as_ref()
            .is_some_and(|name| taken.iter().any(|each| same_name(each, name)))
    });
    filled.map(|mapped| mapped.column.name.clone()).collect()
}

fn slice_of(spec: &Spec) -> Vec<(String, String)> {
    spec.slice
        .iter()
        .map(|(column, value)| (column.name.clone(), value.to_string()))
        .collect()
}

/// For each wanted column, where a change set has it.
pub struct Layout(Vec<Option<usize>>);

impl Layout {
    /// A column that the load did not know is `Cell::DEFAULT`.
    pub fn cells<'a>(&self, side: Row<'a>) -> Vec<Cell<'a>> {
        let stored: Vec<Cell<'a>> = side.collect();
        self.0
            .iter()
            .map(|at| at.map_or(Cell::DEFAULT, |at| stored[at]))
            .collect()
    }
}

/// One touched row. Each side has a cell for each of the header's columns.
#[derive(Clone, Debug)]
pub struct StoredChange<'a> {
    pub begins_member: bool,
    /// An added row has none.
    pub before: Option<Row<'a>>,
    pub after: Row<'a>,
    /// The row before as the table spelled it, where that is not how dimwiz would.
    pub spelling: Option<Row<'a>>,
}

#[derive(Default)]
pub struct ChangesWriter {
    bytes: Vec<u8>,
    above: Vec<u8>,
    parts: Vec<Compressed>,
}

impl ChangesWriter {
    pub fn new(header: &ChangesHeader) -> Self {
        let header = serde_json::to_vec(header).unwrap_or_default();
        Self {
            parts: vec![Compressed::new(&header)],
            ..Self::default()
        }
    }

    pub fn push(&mut self, change: StoredChange<'_>) {
        if change.begins_member && self.bytes.len() > PART_BYTES {
            self.end_part();
        }
        self.pack(change);
    }

    pub fn finish(mut self) -> Vec<Compressed> {
        self.end_part();
        self.parts
    }

    fn pack(&mut self, change: StoredChange<'_>) {
        let flags = i64::from(change.begins_member) * BEGINS_MEMBER
            + i64::from(change.before.is_some()) * HAS_BEFORE
            + i64::from(change.spelling.is_some()) * HAS_SPELLING;
        Value::Int(flags).pack(&mut self.bytes);
        for side in [change.spelling, change.before, Some(change.after)]
            .into_iter()
            .flatten()
        {
            let mut above = Row(&self.above);
            for cell in side.clone() {
                let is_same = above
                    .next()
                    .is_some_and(|above| above.bytes() == cell.bytes());
                self.bytes
                    .extend_from_slice(if is_same { Cell::DITTO } else { cell }.bytes());
            }
            self.above.clear();
            self.above.extend_from_slice(side.0);
        }
    }

    fn end_part(&mut self) {
        self.parts.push(Compressed::new(&self.bytes));
        self.bytes.clear();
        self.above.clear();
    }
}

/// A change set, or one of its parts, unpacked.
#[derive(Debug)]
pub struct StoredChanges {
    pub load: i64,
    pub header: ChangesHeader,
    begins_member: Vec<bool>,
    /// Three for each row: its spelling, before and after. One that it lacks is empty.
    sides: RowStore,
}

impl StoredChanges {
    pub fn rows(&self) -> impl Iterator<Item = StoredChange<'_>> {
        (0..self.begins_member.len()).map(|at| self.row(at))
    }

    /// Each member's rows: first those that the table had, then the added ones.
    pub fn members(&self) -> impl Iterator<Item = Vec<StoredChange<'_>>> {
        let mut first = 0;
        self.begins_member
            .chunk_by(|_, begins| !begins)
            .map(move |rows| {
                first += rows.len();
                (first - rows.len()..first).map(|at| self.row(at)).collect()
            })
    }

    fn row(&self, at: usize) -> StoredChange<'_> {
        let [spelling, before, after] = [0, 1, 2].map(|side| self.sides.row(3 * at + side));
        StoredChange {
            begins_member: self.begins_member[at],
            spelling: (!spelling.0.is_empty()).then_some(spelling),
            before: (!before.0.is_empty()).then_some(before),
            after,
        }
    }

    fn new(load: i64, header: ChangesHeader) -> Self {
        Self {
            load,
            header,
            begins_member: Vec::new(),
            sides: RowStore::default(),
        }
    }

    /// Gives nothing for bytes that are cut short.
    fn unpack(&mut self, part: &[u8]) -> Option<()> {
        let mut cells = Row(part);
        let mut above = vec![Cell::NULL; self.header.columns.len()];
        while let Some(flags) = cells.next() {
            let flags = flags.value().whole()?;
            self.begins_member.push(flags & BEGINS_MEMBER != 0);
            for is_there in [flags & HAS_SPELLING != 0, flags & HAS_BEFORE != 0, true] {
                if is_there {
                    for above in &mut above {
                        let cell = cells.next()?;
                        if !cell.is_ditto() {
                            *above = cell;
                        }
                        self.sides.bytes.extend_from_slice(above.bytes());
                    }
                }
                self.sides.end_row();
            }
        }
        cells.0.is_empty().then_some(())
    }
}

impl Journal {
    /// A load that changed nothing has none, and neither has one whose values are not kept.
    pub fn header_of(
        &self,
        load: i64,
        database: &mut dyn Database,
    ) -> Result<Option<ChangesHeader>> {
        let entry = self.first_part(EntryKind::Changes, load, database)?;
        entry.map(|entry| self.header(&entry)).transpose()
    }

    pub fn changes(&self, load: i64, database: &mut dyn Database) -> Result<Option<StoredChanges>> {
        let mut parts = self
            .entries(EntryKind::Changes, load..=load, database)?
            .into_iter();
        let Some(header) = parts.next() else {
            return Ok(None);
        };
        let mut changes = StoredChanges::new(load, self.header(&header)?);
        for part in parts {
            changes
                .unpack(&part.bytes)
                .ok_or_else(|| self.damaged(load))?;
        }
        Ok(Some(changes))
    }

    /// Why a load that changed rows has no change set.
    pub fn not_kept(&self, load: &LoggedLoad, database: &mut dyn Database) -> Result<Error> {
        let why = if self
            .first_load(database)?
            .is_some_and(|since| load.load < since)
        {
            "the table has been made again or emptied since"
        } else if database.hides_values(&self.table)? {
            "the table has masks, row security or column permissions, so they are kept only if journal.undo_days is set, and only so long"
        } else {
            "they are kept for journal.undo_days"
        };
        Ok(Error::data(format!(
            "the journal does not have the old values of load {}, of {}: {why}",
            load.load,
            load.local_time()
        )))
    }

    /// Passes every side of a load's changes through `edit`, which appends what is to stand for it,
    /// or gives false to leave it. A load is passed over unless it `is_concerned`.
    pub fn edit_changes(
        &self,
        load: i64,
        mut edit: impl FnMut(&ChangesHeader, Row<'_>, &mut Vec<u8>) -> bool,
        is_concerned: impl Fn(&ChangesHeader) -> bool,
        cancel: &Cancel,
        database: &mut dyn Database,
    ) -> Result<()> {
        let mut parts = self
            .entries(EntryKind::Changes, load..=load, database)?
            .into_iter();
        let Some(header) = parts.next() else {
            return Ok(());
        };
        let header = self.header(&header)?;
        if !is_concerned(&header) {
            return Ok(());
        }
        for part in parts {
            cancel.check()?;
            let mut changes = StoredChanges::new(load, header.clone());
            changes
                .unpack(&part.bytes)
                .ok_or_else(|| self.damaged(load))?;
            let mut edited = RowStore::default();
            for side in changes.sides.rows() {
                if side.0.is_empty() || !edit(&header, side.clone(), &mut edited.bytes) {
                    edited.bytes.extend_from_slice(side.0);
                }
                edited.end_row();
            }
            if edited.bytes == changes.sides.bytes {
                continue;
            }
            changes.sides = edited;
            let mut writer = ChangesWriter::default();
            for change in changes.rows() {
                writer.pack(change);
            }
            self.rewrite(
                EntryKind::Changes,
                &Entry {
                    bytes: writer.bytes,
                    ..part
                },
                database,
            )?;
        }
        Ok(())
    }

    fn header(&self, entry: &Entry) -> Result<ChangesHeader> {
        let header: Option<ChangesHeader> = serde_json::from_slice(&entry.bytes).ok();
        header
            .filter(|header| (1..=header.columns.len()).contains(&header.key_count))
            .ok_or_else(|| self.damaged(entry.load))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Decimal;

    fn header() -> ChangesHeader {
        ChangesHeader {
            config: String::new(),
            columns: ["code", "price", "ends"].map(String::from).to_vec(),
            key_count: 1,
            slice: Vec::new(),
            state_before: State::default(),
            dated_keys: Vec::new(),
        }
    }

    /// Journals hold these bytes, so they may change only with the format's version.
    const PART: &[u8] = &[
        6, 3, 0, 33, b'A', 9, 2, 150, 0, 0, 0, 0, 4, 4, 13, 2, 0, 0, 0, 6, 0, 0, 4, 6, 7, 0, 5,
    ];

    fn packed(values: &[Value<'_>]) -> Vec<u8> {
        let mut row = Vec::new();
        for value in values {
            value.pack(&mut row);
        }
        row
    }

    #[test]
    fn a_part_has_the_bytes_of_format_1() {
        let price = Value::Decimal(Decimal {
            units: 150,
            scale: 2,
        });
        let before = packed(&[Value::text("A"), price.clone(), Value::Null]);
        let after = packed(&[
            Value::text("A"),
            price,
            Value::Date(2 * crate::value::time::DAY),
        ]);
        let added = [
            &packed(&[Value::text("A"), Value::Int(7)]),
            Cell::DEFAULT.bytes(),
        ]
        .concat();
        let mut writer = ChangesWriter::default();
        writer.push(StoredChange {
            begins_member: true,
            before: Some(Row(&before)),
            after: Row(&after),
            spelling: None,
        });
        writer.push(StoredChange {
            begins_member: false,
            before: None,
            after: Row(&added),
            spelling: None,
        });
        assert_eq!(writer.bytes, PART);

        let mut changes = StoredChanges::new(1, header());
        changes.unpack(PART).unwrap();
        let members: Vec<_> = changes.members().collect();
        assert_eq!(members.len(), 1);
        assert_eq!(members[0][0].before.clone().unwrap().0, before);
        assert_eq!(members[0][0].after.0, after);
        assert_eq!(members[0][1].after.0, added);
    }

    #[test]
    fn a_part_that_is_cut_within_a_row_is_damaged() {
        for length in (1..PART.len()).filter(|length| *length != 19) {
            assert!(
                StoredChanges::new(1, header())
                    .unpack(&PART[..length])
                    .is_none(),
                "{length}"
            );
        }
    }
}
