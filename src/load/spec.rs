//! A config resolved against its table, into types that cannot be wrong.

use super::markers::Markers;
use crate::choices::{AsOf, MissingAction, Role};
use crate::database::{Column, Dialect, Index, Query, Table};
use crate::error::Problem;
use crate::rules::{Attribute, Rules, Version};
use crate::value::likeness::loose;
use crate::value::{Cell, OwnedCell, Row, Value, Zone};

#[derive(Clone, Debug)]
pub struct Spec {
    pub table: Table,
    /// One per cell of a source row or a version, the keys first.
    pub mapped: Vec<Mapped>,
    pub key_count: usize,
    /// The mapped columns after these are carried without being named in the config.
    pub named_count: usize,
    /// The source's keys have lost the spaces around them, so those of stored keys do not count.
    pub trims_keys: bool,
    pub rules: Rules,
    pub markers: Markers,
    pub created: Option<Column>,
    pub updated: Option<Column>,
    pub slice: Vec<(Column, Value<'static>)>,
    pub surrogate_key: Option<Column>,
    pub parent: Option<ParentLink>,
    pub as_of: AsOf,
    pub clock: Zone,
    pub max_days_ahead: u32,
    pub guard: Guard,
    pub max_rejected: u64,
    pub max_missing_percent: f64,
    /// The source columns that date a row, and that mark it as a deletion by this value.
    pub effective: Option<String>,
    pub deleted: Option<(String, Value<'static>)>,
}

#[derive(Clone, Debug)]
pub struct Mapped {
    pub column: Column,
    pub role: Role,
    pub source_column: Option<String>,
    pub default: Option<Value<'static>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub is_enabled: bool,
    pub max_percent: Option<f64>,
    pub refuses_row_security: bool,
}

/// By positions among the mapped columns.
#[derive(Clone, Debug)]
pub struct ParentLink {
    pub key: usize,
    pub business_key: Vec<usize>,
    pub follow: bool,
}

impl Mapped {
    pub fn carried(column: Column) -> Self {
        Self {
            column,
            role: Role::Carried,
            source_column: None,
            default: Some(Value::Null),
        }
    }

    /// Whether a first version takes the database's default here.
    pub fn is_left_to_database(&self) -> bool {
        self.role == Role::Carried && self.default.is_none() && self.column.default.is_some()
    }
}

impl Spec {
    pub fn keys(&self) -> &[Mapped] {
        &self.mapped[..self.key_count]
    }

    pub fn named(&self) -> &[Mapped] {
        &self.mapped[..self.named_count]
    }

    pub fn has_text_key(&self) -> bool {
        self.keys().iter().any(|key| key.column.ty.is_text())
    }

    pub fn looks_for_lookalikes(&self) -> bool {
        self.guard.is_enabled && self.has_text_key()
    }

    /// Whether some load could give a member a second version.
    pub fn can_add_versions(&self) -> bool {
        self.mapped
            .iter()
            .any(|mapped| mapped.role == Role::Historical)
            || self.rules.missing == MissingAction::Expire
            || self.deleted.is_some()
    }

    /// A unique index on columns that a new version repeats from the one before.
    fn index_against_versions(&self) -> Option<&Index> {
        let is_repeated = |mapped: &Mapped| match mapped.role {
            Role::Key => true,
            Role::Fixed => !mapped.column.nullable,
            _ => false,
        };
        let repeated = self
            .mapped
            .iter()
            .filter(|mapped| is_repeated(mapped))
            .map(|mapped| &mapped.column);
        let repeated: Vec<&String> = repeated
            .chain(self.slice.iter().map(|(column, _)| column))
            .map(|column| &column.name)
            .collect();
        let mut unique = self
            .table
            .indexes
            .iter()
            .filter(|index| index.is_unique && !index.is_filtered);
        unique.find(|index| index.columns.iter().all(|name| repeated.contains(&name)))
    }

    /// Why a member cannot get a second version, if so.
    pub fn no_second_version(&self) -> Option<Problem> {
        let index = self.index_against_versions()?;
        let message = format!(
            "the unique index {} on ({}) allows no second version of a member",
            index.name,
            index.columns.join(", ")
        );
        let hint = "Add the start or the version number to that index, or limit it to the current versions.";
        Some(Problem::new(message).hint(hint).at(&["dimension", "table"]))
    }

    /// Replaces `key` with a form of the row's key that is the same for all keys that the table finds equal.
    /// Gives false where a part is NULL.
    #[inline]
    pub fn fold_key(&self, row: Row<'_>, key: &mut Vec<u8>) -> bool {
        key.clear();
        self.keys().iter().zip(row).all(|(mapped, cell)| {
            match self.trims_keys.then(|| trimmed(cell)).flatten() {
                Some(trimmed) => mapped.column.ty.pack_key(trimmed.cell(), key),
                None => mapped.column.ty.pack_key(cell, key),
            }
            !cell.is_null()
        })
    }

    /// The same for all keys that differ only in case, spaces or leading zeros.
    pub fn loosen_key(&self, row: Row<'_>, key: &mut Vec<u8>) {
        key.clear();
        for (mapped, cell) in self.keys().iter().zip(row) {
            match cell.value() {
                Value::Text(text) => {
                    for letter in loose(&text) {
                        key.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
                    }
                    // No UTF-8 has this byte, so it ends the part.
                    key.push(0xFF);
                }
                _ => mapped.column.ty.pack_key(cell, key),
            }
        }
    }

    /// Such as `code = "A"`.
    pub fn describe_key<'a>(&self, cells: impl IntoIterator<Item = Cell<'a>>) -> String {
        let part = |(mapped, cell): (&Mapped, Cell<'_>)| {
            format!("{} = {}", mapped.column.name, cell.value().quoted())
        };
        self.keys()
            .iter()
            .zip(cells)
            .map(part)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Such as `code = "1" for the stored "001"`.
    pub fn describe_lookalike(&self, new: Row<'_>, stored: Row<'_>) -> String {
        let stored: Vec<String> = stored
            .take(self.key_count)
            .map(|cell| cell.value().quoted())
            .collect();
        format!(
            "{} for the stored {}",
            self.describe_key(new),
            stored.join(", ")
        )
    }

    /// For reading only the key, these columns and the markers.
    pub fn narrowed(&self, columns: &[Column]) -> Self {
        let mapped: Vec<Mapped> = self
            .keys()
            .iter()
            .cloned()
            .chain(columns.iter().cloned().map(Mapped::carried))
            .collect();
        let attributes = mapped
            .iter()
            .map(|mapped| Attribute {
                role: mapped.role,
                ..Attribute::default()
            })
            .collect();
        Self {
            named_count: mapped.len(),
            mapped,
            rules: Rules {
                attributes,
                ..self.rules.clone()
            },
            parent: None,
            ..self.clone()
        }
    }

    /// Whether a row could be in the slices of both.
    pub fn shares_rows_with(&self, other: &Self) -> bool {
        let excludes = |(column, value): &(Column, Value<'_>)| {
            other
                .slice
                .iter()
                .any(|(each, theirs)| each == column && theirs != value)
        };
        self.table.name == other.table.name && !self.slice.iter().any(excludes)
    }

    pub fn has_members_of(&self, other: &Self) -> bool {
        self.slice == other.slice
            && self
                .keys()
                .iter()
                .map(|key| &key.column)
                .eq(other.keys().iter().map(|key| &key.column))
    }

    /// Whether the load may change members that are in no source row, or has to count them.
    pub fn sees_all_members(&self) -> bool {
        self.parent.is_some()
            || self.rules.missing != MissingAction::Keep
            || self.guard.max_percent.is_some()
    }

    /// The surrogate key, where dimwiz has to number it.
    pub fn numbered_key(&self) -> Option<&Column> {
        self.surrogate_key
            .as_ref()
            .filter(|column| !column.identity && !column.has_sequence())
    }

    /// The surrogate key, where the database gives it and nothing keeps it from giving one twice.
    pub fn unguarded_key(&self) -> Option<&Column> {
        let is_given = self.numbered_key().is_none() || !self.table.triggers.is_empty();
        self.surrogate_key
            .as_ref()
            .filter(|key| is_given && !self.table.keeps_unique(key))
    }

    /// The column that tells one row from all others, if there is one.
    pub fn row_id(&self) -> Option<&Column> {
        let identity = || self.table.columns.iter().find(|column| column.identity);
        identity()
            .or(self.table.row_id.as_ref())
            .or(self.surrogate_key.as_ref())
    }

    /// What is read of a stored row: the version's columns, the surrogate key, and last the row's id.
    pub fn stored_columns(&self) -> Vec<&Column> {
        let mut columns = self.version_columns();
        columns.extend(&self.surrogate_key);
        columns.extend(
            self.row_id()
                .filter(|id| Some(*id) != self.surrogate_key.as_ref()),
        );
        columns
    }

    /// From a stored row without its mapped cells.
    #[inline]
    pub fn read_markers(&self, mut tail: Row<'_>, version: &mut Version<'_>) {
        self.markers.read(&mut tail, version);
        version.surrogate_key = self
            .surrogate_key
            .as_ref()
            .and_then(|_| tail.take_cell().value().whole());
    }

    /// The columns that a version has in the table: the mapped ones, then the markers.
    pub fn version_columns(&self) -> Vec<&Column> {
        self.mapped
            .iter()
            .map(|mapped| &mapped.column)
            .chain(self.markers.columns())
            .collect()
    }

    /// Reads [`Self::stored_columns`] of the rows that the load sees.
    pub fn select_stored(&self, dialect: Dialect) -> Query {
        self.select(dialect, &self.stored_columns())
    }

    pub fn select_keys(&self, dialect: Dialect) -> Query {
        self.select(
            dialect,
            &self
                .keys()
                .iter()
                .map(|key| &key.column)
                .collect::<Vec<_>>(),
        )
    }

    fn select(&self, dialect: Dialect, columns: &[&Column]) -> Query {
        let mut query = Query::select(dialect, &self.table.name, columns);
        let conditions = self.slice_conditions(dialect, &mut query);
        if !conditions.is_empty() {
            query.sql += &format!(" WHERE {}", conditions.join(" AND "));
        }
        query
    }

    /// Each starts with its column's name. Their values become parameters of `query`.
    pub fn slice_conditions(&self, dialect: Dialect, query: &mut Query) -> Vec<String> {
        self.slice
            .iter()
            .map(|(column, value)| query.equals(dialect, column, value))
            .collect()
    }

    /// The NOT NULL columns that nothing gives a value when a row is added.
    pub fn unfilled(&self, is_first_version: bool) -> Vec<&Column> {
        let is_empty = |mapped: &&Mapped| {
            is_first_version && mapped.role == Role::Carried && mapped.default.is_none()
        };
        let mut filled: Vec<&Column> = self
            .mapped
            .iter()
            .filter(|each| !is_empty(each))
            .map(|each| &each.column)
            .collect();
        filled.extend(
            self.markers
                .columns()
                .chain(self.slice.iter().map(|(column, _)| column)),
        );
        filled.extend(
            [&self.created, &self.updated, &self.surrogate_key]
                .into_iter()
                .flatten(),
        );
        let needs_value = |column: &&Column| {
            !(column.nullable || column.identity || column.computed) && column.default.is_none()
        };
        self.table
            .columns
            .iter()
            .filter(needs_value)
            .filter(|column| !filled.contains(column))
            .collect()
    }
}

/// Text without the spaces around it, if it has any.
#[inline]
fn trimmed(cell: Cell<'_>) -> Option<OwnedCell> {
    if let Some([b'!'..=b'~', .., b'!'..=b'~']) = cell.short_text() {
        return None;
    }
    let Value::Text(text) = cell.value() else {
        return None;
    };
    (text.trim() != text).then(|| Value::text(text.trim()).into())
}
