//! Tables and columns as a database describes them, and finding them by the names that users write.

use std::fmt;

use super::Database;
use crate::error::{Error, Result};
use crate::text::{matches_by_case, suggest};
use crate::value::{ColumnType, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableName {
    /// The linked server and the database, or only the database, where it is not in the connection's own.
    pub elsewhere: Vec<String>,
    pub schema: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableEntry {
    pub name: TableName,
    pub is_view: bool,
    /// Where its schema stands among those in which the database looks for a bare name.
    pub search_rank: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: TableName,
    pub is_view: bool,
    pub columns: Vec<Column>,
    pub indexes: Vec<Index>,
    /// A hidden column that identifies a row, as SQLite's `rowid` does.
    pub row_id: Option<Column>,
    /// The names of those that are enabled.
    pub triggers: Vec<String>,
    /// PostgreSQL's rules or row-level security.
    pub has_policies: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub name: String,
    pub is_unique: bool,
    pub is_filtered: bool,
    /// In their order. An expression has an empty name.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub ty: ColumnType,
    pub nullable: bool,
    /// The default, as SQL.
    pub default: Option<String>,
    /// The database numbers it, as it does a key.
    pub identity: bool,
    /// It cannot be written.
    pub computed: bool,
    /// As SQL, in a text column that may not have the usual one.
    pub collation: Option<String>,
}

impl Column {
    pub fn new(name: impl Into<String>, ty: ColumnType) -> Self {
        Self {
            name: name.into(),
            ty,
            nullable: true,
            default: None,
            identity: false,
            computed: false,
            collation: None,
        }
    }

    /// Whether its default takes the next number of a sequence.
    pub fn has_sequence(&self) -> bool {
        let default = self.default.as_deref().unwrap_or_default().to_lowercase();
        default.starts_with("nextval(") || default.starts_with("(next value for")
    }

    /// A default of NULL is none.
    pub fn has_default(&self) -> bool {
        let value = self.default.as_deref().map(|sql| {
            sql.split("::")
                .next()
                .unwrap_or(sql)
                .trim_matches(['(', ')'])
        });
        value.is_some_and(|value| !value.eq_ignore_ascii_case("null"))
    }

    pub(super) fn cannot_hold(&self, value: &Value<'_>) -> Error {
        Error::data(format!(
            "column {}, of type {}, cannot hold {}",
            self.name,
            self.ty,
            value.quoted()
        ))
        .hint("Give it a wider type.")
    }
}

impl Table {
    /// Whether an index keeps this column unique by itself.
    pub fn keeps_unique(&self, column: &Column) -> bool {
        let is_alone = |index: &Index| {
            index.is_unique && !index.is_filtered && index.columns == [column.name.as_str()]
        };
        (column.identity && self.row_id.is_some()) || self.indexes.iter().any(is_alone)
    }

    pub fn may_alter_writes(&self) -> bool {
        !self.triggers.is_empty() || self.has_policies
    }

    pub fn is_in_unique_index(&self, column: &Column) -> bool {
        self.indexes
            .iter()
            .any(|index| index.is_unique && index.columns.contains(&column.name))
    }

    /// A sequence may number batches or tickets too. It is taken for a key's only in a table without an identity
    /// column, and only where its column is unique or else comes first.
    fn find_key_with_sequence(&mut self) {
        if self.columns.iter().any(|column| column.identity) {
            return;
        }
        let is_numbered = |column: &Column| column.has_sequence() && column.ty.is_integer();
        let unique = self
            .columns
            .iter()
            .position(|column| is_numbered(column) && self.keeps_unique(column));
        if let Some(column) = self.columns.get_mut(unique.unwrap_or(0)) {
            column.identity = is_numbered(column);
        }
    }
    /// The column of that name, or the only one of that name in another case.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        let find = |name: &str| match matches_by_case(name, names.clone())[..] {
            [at] => self.columns.get(at),
            _ => None,
        };
        find(name).or_else(|| match &name_parts(name)[..] {
            [unquoted] => find(unquoted),
            _ => None,
        })
    }
}

impl TableName {
    pub fn parse(written: &str) -> Self {
        let mut parts = name_parts(written);
        let name = parts.pop().unwrap_or_default();
        Self {
            name,
            schema: parts.pop(),
            elsewhere: parts,
        }
    }

    pub fn new(schema: Option<String>, name: String) -> Self {
        Self {
            elsewhere: Vec::new(),
            schema,
            name,
        }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &String> {
        self.elsewhere
            .iter()
            .chain(&self.schema)
            .chain([&self.name])
    }
}

/// As a config spells it.
impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |part: &String| match name_parts(part) == [part.as_str()] {
            true => part.clone(),
            false => format!("[{}]", part.replace(']', "]]")),
        };
        f.pad(&self.parts().map(spelled).collect::<Vec<_>>().join("."))
    }
}

/// Splits at the dots outside brackets and quotes.
fn name_parts(written: &str) -> Vec<String> {
    let (mut parts, mut part) = (Vec::new(), String::new());
    let mut characters = written.trim().chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '.' => parts.push(std::mem::take(&mut part)),
            '[' | '"' | '`' if part.is_empty() => {
                let close = if character == '[' { ']' } else { character };
                while let Some(inner) = characters.next() {
                    if inner == close && characters.next_if_eq(&close).is_none() {
                        break;
                    }
                    part.push(inner);
                }
            }
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts
}

/// A row of a catalog query, taken from left to right.
#[derive(Default)]
pub(super) struct Fields(std::vec::IntoIter<Value<'static>>);

impl From<Vec<Value<'static>>> for Fields {
    fn from(values: Vec<Value<'static>>) -> Self {
        Self(values.into_iter())
    }
}

impl Fields {
    pub fn optional_text(&mut self) -> Option<String> {
        self.0
            .next()
            .filter(|value| !value.is_null())
            .map(|value| value.to_string())
    }

    pub fn text(&mut self) -> String {
        self.optional_text().unwrap_or_default()
    }

    pub fn number(&mut self) -> Option<i64> {
        self.0.next()?.whole()
    }

    pub fn flag(&mut self) -> bool {
        self.0.next().is_some_and(|value| value.is_true())
    }
}

/// From rows of a schema, a name, whether it is a view, and a search rank.
pub(super) fn entries(rows: Vec<Fields>) -> Vec<TableEntry> {
    let entry = |mut row: Fields| TableEntry {
        name: TableName::new(row.optional_text(), row.text()),
        is_view: row.flag(),
        search_rank: row.number().map(|rank| rank as usize),
    };
    rows.into_iter().map(entry).collect()
}

/// From a row for each indexed column: the index's name, whether it is unique and filtered, and the column's name.
pub(super) fn indexes(rows: Vec<Fields>) -> Vec<Index> {
    let mut indexes: Vec<Index> = Vec::new();
    for mut row in rows {
        let index = Index {
            name: row.text(),
            is_unique: row.flag(),
            is_filtered: row.flag(),
            columns: vec![row.text()],
        };
        match indexes.last_mut().filter(|last| last.name == index.name) {
            Some(last) => last.columns.extend(index.columns),
            None => indexes.push(index),
        }
    }
    indexes
}

pub fn find_table(database: &mut dyn Database, written: &str) -> Result<Table> {
    let entries = database.tables()?;
    find_listed(database, &entries, written)?.ok_or_else(|| no_table(database, &entries, written))
}

/// A table that is only read may also be one that the database does not list.
pub fn find_source_table(database: &mut dyn Database, written: &str) -> Result<Table> {
    let entries = database.tables()?;
    if let Some(table) = find_listed(database, &entries, written)? {
        return Ok(table);
    }
    database
        .describe_unlisted(&TableName::parse(written))?
        .ok_or_else(|| no_table(database, &entries, written))
}

fn find_listed(
    database: &mut dyn Database,
    entries: &[TableEntry],
    written: &str,
) -> Result<Option<Table>> {
    let mut name = TableName::parse(written);
    // SSMS puts the database before the schema.
    if matches!(&name.elsewhere[..], [only] if only.eq_ignore_ascii_case(&database.place().database))
    {
        name = TableName::new(name.schema.filter(|schema| !schema.is_empty()), name.name);
    }
    // Dots may also be part of a name.
    let (schema, last) = written.rsplit_once('.').unwrap_or_default();
    let readings = [
        name,
        TableName::new(None, written.into()),
        TableName::new(Some(schema.into()), last.into()),
    ];
    let mut local = readings.iter().filter(|name| name.elsewhere.is_empty());
    let Some(entry) = local.find_map(|name| best_entry(entries, name)) else {
        return Ok(None);
    };
    let mut table = database.describe(entry)?;
    table.find_key_with_sequence();
    Ok(Some(table))
}

fn no_table(database: &dyn Database, entries: &[TableEntry], written: &str) -> Error {
    let spelled: Vec<String> = entries.iter().map(|entry| entry.name.to_string()).collect();
    let message = format!("{} has no table `{written}`", database.place().database);
    Error::config(message).hint(suggest(written, spelled.iter().map(String::as_str)))
}

fn best_entry<'a>(entries: &'a [TableEntry], wanted: &TableName) -> Option<&'a TableEntry> {
    let candidates: Vec<&TableEntry> = match &wanted.schema {
        Some(schema) => {
            let schemas = entries
                .iter()
                .map(|entry| entry.name.schema.as_deref().unwrap_or("main"));
            matches_by_case(schema, schemas)
                .into_iter()
                .map(|at| &entries[at])
                .collect()
        }
        None => entries
            .iter()
            .filter(|entry| entry.search_rank.is_some())
            .collect(),
    };
    let named = matches_by_case(
        &wanted.name,
        candidates.iter().map(|entry| entry.name.name.as_str()),
    );
    let first = named
        .iter()
        .map(|&at| candidates[at])
        .min_by_key(|entry| entry.search_rank)?;
    let rivals = named
        .iter()
        .filter(|&&at| candidates[at].search_rank == first.search_rank)
        .count();
    (rivals == 1).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_back_from_their_spelling() {
        for (schema, name) in [
            ("dbo", "Dim Book"),
            ("a.b", "x]y.z"),
            ("s", "\"q\""),
            ("s", "[b]"),
        ] {
            let name = TableName::new(Some(schema.into()), name.into());
            assert_eq!(TableName::parse(&name.to_string()), name);
        }
        assert_eq!(name_parts("[dbo].\"a\"\"b\""), ["dbo", "a\"b"]);
    }
}
