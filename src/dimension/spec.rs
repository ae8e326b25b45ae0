//! A config resolved against its table, into types that cannot be wrong.

use std::sync::Arc;

use itertools::Itertools;

use super::annotations::Annotations;
use super::erased::Erased;
use super::markers::Markers;
use super::moving_keys::MovingKeys;
use crate::choices::{MissingAction, Role};
use crate::config::Config;
use crate::database::{Column, Dialect, Query, Table};
use crate::error::{Error, Result};
use crate::rules::{Attribute, Rules, Version};
use crate::text::{counted, has_visible_ends};
use crate::value::likeness::push_loose;
use crate::value::{Cell, OwnedCell, Row, Spelling, SurrogateKey, Value, Zone};

#[derive(Clone, Debug)]
pub struct Spec {
    /// A setting that needs no resolving is read from here, where it is used.
    pub config: Arc<Config>,
    pub table: Table,
    /// One per cell of a source row or a version, the keys first.
    pub mapped: Vec<Mapped>,
    pub key_count: usize,
    /// The mapped columns after these are carried without being named in the config.
    pub named_count: usize,
    /// The source's keys have lost the spaces around them, so those of stored keys do not count.
    pub trims_keys: bool,
    /// Whether the plan lists the missing members that it keeps, which takes a read of the table.
    pub lists_kept: bool,
    pub rules: Rules,
    pub markers: Markers,
    pub created: Option<Column>,
    pub updated: Option<Column>,
    /// `audit.load`.
    pub load_number: Option<Column>,
    pub annotations: Annotations,
    /// The mapped columns that an erasure blanks, each with its blank.
    pub personal: Vec<(usize, OwnedCell)>,
    pub erased: Arc<Erased>,
    pub moving_keys: Vec<Arc<MovingKeys>>,
    pub slice: Vec<(Column, Value<'static>)>,
    pub surrogate_key: Option<Column>,
    pub parent: Option<ParentLink>,
    pub clock: Zone,
    pub guard: Guard,
    pub max_missing_percent: f64,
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
            || self.config.source.deleted.is_some()
    }

    /// Replaces `key` with a form of the row's key that is the same for all keys that the table
    /// finds equal. Gives false where a part is NULL.
    #[inline]
    pub fn fold_key(&self, row: Row<'_>, key: &mut Vec<u8>) -> bool {
        key.clear();
        for (mapped, cell) in self.keys().iter().zip(row) {
            if self.trims_keys
                && let Some(trimmed) = trimmed(cell)
            {
                mapped.column.ty.pack_key(trimmed.cell(), key);
            } else {
                mapped.column.ty.pack_key(cell, key);
            }
            if cell.is_null() {
                return false;
            }
        }
        true
    }

    /// Whether a part of the row's key has spaces around it.
    pub fn has_spaced_key(&self, row: Row<'_>) -> bool {
        row.take(self.key_count).any(|cell| trimmed(cell).is_some())
    }

    /// A form that is the same for all keys that differ only in case, spaces or leading zeros.
    pub fn loosen_key(&self, row: Row<'_>, key: &mut Vec<u8>) {
        key.clear();
        for (mapped, cell) in self.keys().iter().zip(row) {
            match cell.value() {
                Value::Text(text) => {
                    push_loose(&text, key);
                    // No UTF-8 has this byte, so it ends the part.
                    key.push(0xFF);
                }
                _ => mapped.column.ty.pack_key(cell, key),
            }
        }
    }

    /// The packed cells of a key that was typed as a text for each of its columns.
    pub fn typed_key(&self, parts: &[String]) -> Result<Vec<u8>> {
        if parts.len() != self.key_count {
            let columns = counted(self.key_count as u64, "column");
            let message = format!(
                "the business key has {columns}, and the call gives {}",
                parts.len()
            );
            let names = self.keys().iter().map(|key| &key.column.name).join(", ");
            return Err(Error::config(message).hint(format!("Give a value for each of: {names}.")));
        }
        let mut cells = Vec::new();
        for (Mapped { column, .. }, text) in self.keys().iter().zip(parts) {
            let value = column
                .ty
                .convert(Value::text(text), &Spelling::default())
                .map_err(|why| {
                    Error::data(format!("{} {text:?} {}", column.name, why.0))
                        .hint("Check the key, and the order of its parts.")
                })?;
            value.pack(&mut cells);
        }
        Ok(cells)
    }

    /// Such as `code = "A"`.
    pub fn describe_key<'a>(&self, cells: impl IntoIterator<Item = Cell<'a>>) -> String {
        let parts = self.keys().iter().zip(cells);
        parts
            .map(|(key, cell)| format!("{} = {}", key.column.name, cell.value().quoted()))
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
            updated: None,
            load_number: None,
            annotations: Annotations::default(),
            personal: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether a row could be in the slices of both.
    pub fn shares_rows_with(&self, other: &Self) -> bool {
        let mut pairs = self.slice.iter().cartesian_product(&other.slice);
        let are_disjoint =
            pairs.any(|((ours, value), (theirs, other))| ours == theirs && value != other);
        self.table.name == other.table.name && !are_disjoint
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
            || self.lists_kept
    }

    /// The zone of a fact's timestamp that has none.
    pub fn zone_of_facts(&self) -> Zone {
        let named = self.config.source.zone.as_deref();
        named
            .and_then(|name| name.parse().ok())
            .unwrap_or(self.clock)
    }

    /// The column whose values facts hold.
    pub fn key_for_facts(&self) -> Result<&Column> {
        self.surrogate_key.as_ref().ok_or_else(|| {
            let table = &self.table.name;
            Error::config(format!(
                "{table} has no identity column to serve as its surrogate key"
            ))
            .hint("Name the column in dimension.surrogate_key.")
            .at(&["dimension"])
        })
    }

    /// Whether a stored row may have another business key by the time that the load writes.
    pub fn has_moving_members(&self) -> bool {
        let keys = self.key_columns();
        self.moving_keys
            .iter()
            .any(|moving| keys.contains(&&moving.key))
    }

    pub fn has_uuid_key(&self) -> bool {
        self.surrogate_key
            .as_ref()
            .is_some_and(|key| key.ty.is_uuid())
    }

    /// The surrogate key, where dimwiz has to give it.
    pub fn generated_key(&self) -> Option<&Column> {
        let key = self.surrogate_key.as_ref()?;
        let has_generator =
            key.identity || key.has_sequence() || (key.ty.is_uuid() && key.has_default());
        (!has_generator).then_some(key)
    }

    /// The same, where it is an integer.
    pub fn numbered_key(&self) -> Option<&Column> {
        self.generated_key().filter(|key| !key.ty.is_uuid())
    }

    /// The SQL of [`SurrogateKey::is_special`], for the key that `value` names.
    pub fn is_special_key(&self, dialect: Dialect, value: &str) -> String {
        if self.has_uuid_key() {
            format!("{value} = {}", dialect.literal(&Value::Uuid(0)))
        } else {
            format!("{value} < 1")
        }
    }

    /// The surrogate key, where the database gives it and nothing keeps it from giving one twice.
    pub fn unguarded_key(&self) -> Option<&Column> {
        let is_given = self.generated_key().is_none() || !self.table.triggers.is_empty();
        self.surrogate_key
            .as_ref()
            .filter(|key| is_given && !self.table.keeps_unique(key))
    }

    /// The column that tells one row from all others, if there is one.
    pub fn row_id(&self) -> Option<&Column> {
        let identity = self.table.columns.iter().find(|column| column.identity);
        identity
            .or(self.table.row_id.as_ref())
            .or(self.surrogate_key.as_ref())
    }

    /// What is read of a stored row: the version's columns, the surrogate key, the row's id, the
    /// stamps and the annotations.
    pub fn stored_columns(&self) -> Vec<&Column> {
        let mut columns = self.version_columns();
        columns.extend(self.id_columns());
        columns.extend(self.stamps());
        columns.extend(self.annotations.columns());
        columns
    }

    /// Where the annotations begin in a stored row without its mapped cells.
    pub fn annotations_in_tail(&self) -> usize {
        self.markers.columns().count() + self.id_columns().count() + self.stamps().count()
    }

    /// The position of the durable key there.
    pub fn durable_key_in_tail(&self) -> Option<usize> {
        self.annotations
            .durable_key
            .as_ref()
            .map(|_| self.annotations_in_tail())
    }

    /// The columns that a load sets in every row that it writes.
    pub fn stamps(&self) -> impl Iterator<Item = &Column> {
        self.updated.iter().chain(&self.load_number)
    }

    pub fn is_stamp(&self, column: &Column) -> bool {
        self.stamps().any(|stamp| stamp == column)
    }

    /// Reads another column of each row, which no rule touches.
    pub fn carry(&mut self, column: Column) {
        self.mapped.push(Mapped::carried(column));
        self.rules.attributes.push(Attribute {
            role: Role::Carried,
            ..Attribute::default()
        });
    }

    /// The surrogate key, and then the row's id if that is another column.
    pub fn id_columns(&self) -> impl Iterator<Item = &Column> {
        self.surrogate_key.iter().chain(self.row_id()).dedup()
    }

    /// From the cells of [`Self::stored_columns`].
    pub fn read_version<'a>(&self, row: Row<'a>) -> Version<'a> {
        let mut version = Version::default();
        self.reread_version(row, &mut version);
        version
    }

    /// The same, into a version whose allocation is used again.
    pub fn reread_version<'a>(&self, mut row: Row<'a>, version: &mut Version<'a>) {
        version.cells.clear();
        version.cells.extend(row.by_ref().take(self.mapped.len()));
        self.read_markers(row, version);
    }

    /// From a stored row without its mapped cells.
    #[inline]
    pub fn read_markers(&self, mut tail: Row<'_>, version: &mut Version<'_>) {
        self.markers.read(&mut tail, version);
        version.surrogate_key = self
            .surrogate_key
            .as_ref()
            .and_then(|_| SurrogateKey::of(&tail.take_cell().value()));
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
        self.select_stored_where(dialect, Vec::new())
    }

    /// The same of those that also meet some conditions.
    pub fn select_stored_where(&self, dialect: Dialect, conditions: Vec<String>) -> Query {
        self.select(dialect, &self.stored_columns(), conditions)
    }

    pub fn select_keys(&self, dialect: Dialect) -> Query {
        self.select(dialect, &self.key_columns(), Vec::new())
    }

    pub fn key_columns(&self) -> Vec<&Column> {
        self.keys().iter().map(|key| &key.column).collect()
    }

    fn select(&self, dialect: Dialect, columns: &[&Column], further: Vec<String>) -> Query {
        let mut query = Query::select(dialect, &self.table.name, columns);
        let conditions = [self.slice_conditions(dialect, &mut query), further].concat();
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
}

/// Text without the spaces around it, if it has any.
#[inline]
fn trimmed(cell: Cell<'_>) -> Option<OwnedCell> {
    if cell.text().is_some_and(has_visible_ends) {
        return None;
    }
    let Value::Text(text) = cell.value() else {
        return None;
    };
    (text.trim() != text).then(|| Value::text(text.trim()).into())
}
