//! A bounded number of rows of the source and the table.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;

use crate::config::Config;
use crate::database::{Column, Database, Dialect, Query, Table};
use crate::error::Result;
use crate::source::Preview;
use crate::text::{count, matches_loosely};
use crate::value::{ColumnType, Kind, Spelling, Spellings, Value};

const MOST_ROWS: usize = 10_000;
const MOST_CELLS: usize = 400_000;

pub fn limit(table: &Table) -> usize {
    (MOST_CELLS / table.columns.len().max(1)).min(MOST_ROWS)
}

/// The same for values that are plainly the same, whatever their types. `None` is NULL.
pub type Likeness = Option<u64>;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn likeness(value: &Value<'_>) -> Likeness {
    let spelled = match value {
        Value::Null | Value::Blank => return None,
        Value::Bool(value) => u8::from(*value).to_string(),
        _ => value.to_string(),
    };
    let plain = spelled.trim().trim_end_matches(" 00:00:00");
    let is_fraction = plain.contains('.') && plain.parse::<f64>().is_ok();
    Some(hash(if is_fraction {
        plain.trim_end_matches('0').trim_end_matches('.')
    } else {
        plain
    }))
}

#[derive(Default)]
pub struct Sample {
    /// By column, then by row.
    pub values: Vec<Vec<Value<'static>>>,
    pub alike: Vec<Vec<Likeness>>,
    pub rows: usize,
    /// There are more rows than these.
    pub is_partial: bool,
}

impl Sample {
    pub fn new(rows: Vec<Vec<Value<'static>>>, width: usize, limit: usize) -> Self {
        let (is_partial, length) = (rows.len() > limit, rows.len().min(limit));
        let mut values = vec![Vec::new(); width];
        for row in rows.into_iter().take(limit) {
            let mut cells = row.into_iter();
            values
                .iter_mut()
                .for_each(|column| column.push(cells.next().unwrap_or_default()));
        }
        let alike = values
            .iter()
            .map(|column| column.iter().map(likeness).collect())
            .collect();
        Self {
            values,
            alike,
            rows: length,
            is_partial,
        }
    }

    pub fn of_table(
        database: &mut dyn Database,
        config: &Config,
        table: &Table,
        limit: usize,
    ) -> Result<Self> {
        Self::read(database, config, table, "", limit)
    }

    /// `join` follows the table, whose alias is `d`.
    pub fn read(
        database: &mut dyn Database,
        config: &Config,
        table: &Table,
        join: &str,
        limit: usize,
    ) -> Result<Self> {
        let (dialect, mut query) = (database.dialect(), Query::default());
        let columns: Vec<String> = table
            .columns
            .iter()
            .map(|column| selected(dialect, column))
            .collect();
        let mut select = format!(
            "{} FROM {} d{join}",
            columns.join(", "),
            dialect.table(&table.name)
        );
        let slice = config.dimension.slice.iter().filter_map(|(name, value)| {
            let column = table.column(name)?;
            Some((
                column,
                column
                    .ty
                    .convert(value.to_value(), &Spelling::default())
                    .ok()?,
            ))
        });
        for (at, (column, value)) in slice.enumerate() {
            select += if at == 0 { " WHERE " } else { " AND " };
            select += &query.equals(dialect, column, &value);
        }
        query.sql = dialect.first_rows(limit + 1, &select);
        Ok(Self::new(database.rows(&query)?, columns.len(), limit))
    }

    pub fn distinct(&self, column: usize) -> HashSet<u64> {
        self.alike[column].iter().flatten().copied().collect()
    }

    /// The values that a column has in some rows, NULL included, the commonest first.
    pub fn tally(
        &self,
        column: usize,
        rows: impl Iterator<Item = usize>,
    ) -> Vec<(&Value<'static>, usize)> {
        let mut counts = IndexMap::new();
        rows.for_each(|row| {
            counts
                .entry(self.alike[column][row])
                .or_insert((&self.values[column][row], 0))
                .1 += 1
        });
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_by_key(|(_, rows)| std::cmp::Reverse(*rows));
        counts
    }

    /// Such as "3 of 10,000 sampled rows".
    pub fn share(&self, part: usize, noun: &str) -> String {
        share(part, self.rows, self.is_partial, noun)
    }
}

pub fn share(part: usize, whole: usize, is_sampled: bool, noun: &str) -> String {
    let (sampled, plural) = (
        if is_sampled { "sampled " } else { "" },
        if whole == 1 { "" } else { "s" },
    );
    format!(
        "{} of {} {sampled}{noun}{plural}",
        count(part as u64),
        count(whole as u64)
    )
}

pub fn is_opaque(column: &Column) -> bool {
    matches!(column.ty.kind, Kind::Bytes { .. } | Kind::Other { .. })
}

/// Of a photo or a shape, it is enough to know that it is there.
fn selected(dialect: Dialect, column: &Column) -> String {
    match is_opaque(column) {
        true => format!(
            "CASE WHEN {} IS NOT NULL THEN 1 END",
            dialect.quote(&column.name)
        ),
        false => dialect.selected(column),
    }
}

pub struct Evidence {
    pub table: Table,
    pub stored: Sample,
    pub source: Sample,
    pub source_columns: Vec<String>,
    pub source_types: Vec<Option<ColumnType>>,
    pub spellings: Spellings,
}

/// A column that the source fills, with its positions in the table and the source.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub column: &'a Column,
    pub stored: usize,
    pub source: usize,
    pub role: crate::choices::Role,
}

impl Evidence {
    pub fn new(table: Table, stored: Sample, preview: Preview, limit: usize) -> Self {
        let is_partial = preview.rows.len() > limit;
        let sound = preview
            .rows
            .into_iter()
            .zip(preview.faults)
            .filter(|(_, fault)| fault.is_none());
        let source = Sample::new(
            sound.map(|(row, _)| row).collect(),
            preview.columns.len(),
            limit,
        );
        Self {
            table,
            stored,
            source: Sample {
                is_partial,
                ..source
            },
            source_columns: preview.columns,
            source_types: preview.types,
            spellings: preview.spellings,
        }
    }

    pub fn position(&self, name: Option<&String>) -> Option<usize> {
        let column = self.table.column(name?)?;
        self.table
            .columns
            .iter()
            .position(|each| each.name == column.name)
    }

    /// In the table's order.
    pub fn pairs(&self, config: &Config) -> Vec<Pair<'_>> {
        let pairs = config.columns.iter().filter_map(|(name, entry)| {
            let names = self.source_columns.iter().map(String::as_str);
            let source = *matches_loosely(entry.source_column(name)?, names).first()?;
            let stored = self.position(Some(name))?;
            Some(Pair {
                column: &self.table.columns[stored],
                stored,
                source,
                role: entry.role,
            })
        });
        let mut pairs: Vec<Pair<'_>> = pairs.collect();
        pairs.sort_by_key(|pair| pair.stored);
        pairs
    }
}
