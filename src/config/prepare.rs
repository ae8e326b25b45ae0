//! The settings that prepare a source row, and link a member to its parent.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::is_default;
use super::{Config, Source};
use crate::choices::{DateOrder, DecimalMark, Epoch, Multiple, NoMatch, Quote, ShortRows};
use crate::text::same_name;

/// Adds columns to each source row from a table, a query, a file or another dimension.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lookup {
    /// A table or view that this run does not load.
    pub table: Option<String>,
    /// A query; with `file`, SQLite's SQL over the table `source`. `@NAME` is bound by `--set`.
    pub query: Option<String>,
    /// A CSV file or Excel workbook, relative to the config's folder.
    pub file: Option<String>,
    /// Another config, in whose current versions to look.
    pub dimension: Option<String>,
    /// The database of the table or query. Default: the dimension's.
    pub connection: Option<String>,
    /// Each source column, with the lookup's column that it must equal.
    #[serde(rename = "match")]
    pub matched: IndexMap<String, String>,
    /// Each source column to add, or to fill where it is NULL, with the lookup's column that gives its value.
    pub take: IndexMap<String, String>,
    /// What happens to a row that matches nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub no_match: NoMatch,
    /// What happens to a row whose matches differ in what is taken.
    #[serde(skip_serializing_if = "is_default")]
    pub multiple: Multiple,
    /// The workbook's sheet. Default: the visible one that has the header.
    pub sheet: Option<String>,
    /// The block of the file to read, with its header.
    pub range: Option<String>,
    /// How many filled rows at the end of the file are no data.
    pub skip_footer: Option<u32>,
    /// What quotes mean in the file.
    pub quote: Option<Quote>,
    /// What happens to a row of the file that leaves off its last cells.
    #[serde(skip_serializing_if = "is_default")]
    pub short_rows: ShortRows,
    /// The first of the hundred years that two digits stand for, such as 1950.
    pub first_year: Option<u16>,
    /// Reads a number that is taken for a date or timestamp column as a time since 1970.
    pub epoch: Option<Epoch>,
    /// The file's delimiter. Default: whichever yields the header.
    pub delimiter: Option<String>,
    /// The file's encoding. Default: UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// How to read a date such as 03/04/2024 in the file.
    pub date_order: Option<DateOrder>,
    /// The file's decimal mark.
    pub decimal: Option<DecimalMark>,
    /// The file's spellings of NULL besides the empty cell. Default: ["NULL"].
    pub null: Option<Vec<String>>,
    /// Whether spaces around the file's cells are dropped. Default: true.
    pub trim: Option<bool>,
    /// The column names of a file that has no header row.
    pub header: Option<Vec<String>>,
}

impl Lookup {
    /// Its table, query or file.
    pub fn source(&self) -> Source {
        let lookup = self.clone();
        Source {
            table: lookup.table,
            query: lookup.query,
            file: lookup.file,
            connection: lookup.connection,
            sheet: lookup.sheet,
            range: lookup.range,
            skip_footer: lookup.skip_footer,
            quote: lookup.quote,
            short_rows: lookup.short_rows,
            delimiter: lookup.delimiter,
            encoding: lookup.encoding,
            date_order: lookup.date_order,
            first_year: lookup.first_year,
            epoch: lookup.epoch,
            decimal: lookup.decimal,
            null: lookup.null,
            trim: lookup.trim,
            header: lookup.header,
            ..Source::default()
        }
    }

    pub fn name(&self) -> &str {
        [&self.dimension, &self.table, &self.file]
            .into_iter()
            .flatten()
            .next()
            .map_or("its query", String::as_str)
    }

    /// The lookup's own columns: those it matches, then those it takes.
    pub fn columns(&self) -> Vec<String> {
        self.matched
            .values()
            .chain(self.take.values())
            .cloned()
            .collect()
    }
}

/// Points each member at its parent in the same table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Parent {
    /// The column that gets the surrogate key of the parent's current version.
    pub key: String,
    /// The columns that hold the parent's business key, in the order of the key's own.
    pub business_key: Vec<String>,
    /// Current children move on when their parent gets a new version.
    #[serde(skip_serializing_if = "is_default")]
    pub follow: bool,
}

impl Config {
    /// The names that the source must have.
    pub fn source_columns(&self) -> Vec<String> {
        self.source_needs()
            .into_iter()
            .map(|(name, _)| name.to_string())
            .collect()
    }

    /// The same, each with the path of the setting that needs it.
    pub fn source_needs(&self) -> Vec<(&str, Vec<String>)> {
        let path = |parts: &[&str]| {
            parts
                .iter()
                .map(|part| part.to_string())
                .collect::<Vec<_>>()
        };
        let is_added = |name: &str, lookups: &[Lookup]| {
            lookups
                .iter()
                .flat_map(|each| each.take.keys())
                .any(|taken| same_name(taken, name))
        };
        let mapped = self.columns.iter().filter_map(|(name, column)| {
            Some((column.source_column(name)?, path(&["columns", name])))
        });
        let effective = self
            .history
            .effective
            .as_deref()
            .map(|name| (name, path(&["history", "effective"])));
        let deleted = self
            .source
            .deleted
            .as_ref()
            .map(|deleted| (deleted.column.as_str(), path(&["source", "deleted"])));
        let mut needs: Vec<_> = mapped
            .chain(effective)
            .chain(deleted)
            .filter(|(name, _)| !is_added(name, &self.lookup))
            .collect();
        for (at, lookup) in self.lookup.iter().enumerate() {
            let names = lookup
                .matched
                .keys()
                .filter(|name| !is_added(name, &self.lookup[..at]));
            needs.extend(
                names.map(|name| (name.as_str(), path(&["lookup", &at.to_string(), "match"]))),
            );
        }
        needs
    }

    /// The other files that a load reads, as the config spells them, each with what it is.
    pub fn files(&self) -> Vec<(&'static str, &str)> {
        let holidays = self
            .source
            .calendar
            .as_ref()
            .and_then(|calendar| calendar.holidays.as_deref());
        let mut files = vec![
            ("the source", self.source.file.as_deref()),
            ("the holidays", holidays),
        ];
        for lookup in &self.lookup {
            files.push(("a lookup's file", lookup.file.as_deref()));
            files.push(("a lookup's config", lookup.dimension.as_deref()));
        }
        files
            .into_iter()
            .filter_map(|(what, file)| Some((what, file?)))
            .collect()
    }

    /// The columns that lookups add to the source, or fill where it has them.
    pub fn looked_up_columns(&self) -> Vec<String> {
        self.lookup
            .iter()
            .flat_map(|lookup| lookup.take.keys())
            .cloned()
            .collect()
    }
}
