//! The settings of a config file, as written. The doc comments are also the descriptions in the JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Calendar, ColumnConfig, Literal, Lookup, Parent, Unsettled};
use crate::choices::{
    AsOf, DateOrder, DecimalMark, Detect, Duplicates, EndGap, Epoch, Holds, MissingAction,
    OnFixedChange, Quote, ShortRows,
};

pub const FORMAT_VERSION: u32 = 1;

/// The load of one slowly changing dimension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of the config format.
    pub version: u32,
    pub source: Source,
    pub dimension: Dimension,
    /// The dimension's columns, each with its role.
    pub columns: IndexMap<String, ColumnConfig>,
    #[serde(skip_serializing_if = "is_default")]
    pub fixed: Fixed,
    #[serde(skip_serializing_if = "is_default")]
    pub changing: Changing,
    #[serde(skip_serializing_if = "is_default")]
    pub history: History,
    #[serde(skip_serializing_if = "is_default")]
    pub audit: Audit,
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: Inferred,
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Missing,
    #[serde(skip_serializing_if = "is_default")]
    pub guard: Guard,
    pub parent: Option<Parent>,
    /// Run in their order, each adding columns to the source row.
    #[serde(skip_serializing_if = "is_default")]
    pub lookup: Vec<Lookup>,
    /// What an import could not carry over. A config with any is not loaded.
    #[serde(skip_serializing_if = "is_default")]
    pub unsettled: Vec<Unsettled>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            source: Source::default(),
            dimension: Dimension::default(),
            columns: IndexMap::new(),
            fixed: Fixed::default(),
            changing: Changing::default(),
            history: History::default(),
            audit: Audit::default(),
            inferred: Inferred::default(),
            missing: Missing::default(),
            guard: Guard::default(),
            parent: None,
            lookup: Vec::new(),
            unsettled: Vec::new(),
        }
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Where the rows come from: a file, a table, a query or a calendar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// A CSV file or Excel workbook, relative to the config's folder.
    pub file: Option<String>,
    /// A table or view.
    pub table: Option<String>,
    /// A query; with `file` or `calendar`, SQLite's SQL over the table `source`. `@NAME` is bound by `--set`.
    pub query: Option<String>,
    pub calendar: Option<Calendar>,
    /// The database of the table or query. Default: the dimension's.
    pub connection: Option<String>,
    /// The workbook's sheet. Default: the visible one that has the header.
    pub sheet: Option<String>,
    /// The block to read, with its header: "A3:F200", "A3:F", a named range or an Excel table.
    pub range: Option<String>,
    /// How many filled rows at the end are no data. 0 says that rows which look like a footer are data.
    pub skip_footer: Option<u32>,
    /// "none" makes quotes plain text. '"' confirms that a quoted cell may hold lines that look like rows.
    pub quote: Option<Quote>,
    /// What happens to a row that leaves off its last cells.
    #[serde(skip_serializing_if = "is_default")]
    pub short_rows: ShortRows,
    /// One character, or "tab". Default: whichever of `,` `;` tab `|` yields the header.
    pub delimiter: Option<String>,
    /// Such as "windows-1252". Default: UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// How to read a date such as 03/04/2024. Default: as the column's other cells show.
    pub date_order: Option<DateOrder>,
    /// The first of the hundred years that two digits stand for, such as 1950.
    #[schemars(range(min = 1, max = 9900))]
    pub first_year: Option<u16>,
    /// Reads a number in a date or timestamp column as a time since 1970.
    pub epoch: Option<Epoch>,
    /// The zone of a time that has none, and in which an instant is cut to a date. Default: `history.clock`.
    pub zone: Option<String>,
    /// The decimal mark. Default: as the file's numbers show.
    pub decimal: Option<DecimalMark>,
    /// Spellings of NULL besides the empty cell. Default: ["NULL"].
    pub null: Option<Vec<String>>,
    /// Whether spaces around a cell are dropped. Default: true.
    pub trim: Option<bool>,
    /// The column names of a file that has no header row.
    pub header: Option<Vec<String>>,
    /// What to do about rows with one key and different values.
    #[serde(skip_serializing_if = "is_default")]
    pub duplicates: Duplicates,
    /// The load fails when more rows than this are rejected.
    #[serde(skip_serializing_if = "is_default")]
    pub max_rejected: u64,
    /// Marks the rows that say a member was deleted.
    pub deleted: Option<Deleted>,
    /// With `history.effective`: whether the rows are a feed of changes, or each member as it is now.
    pub holds: Option<Holds>,
}

impl Source {
    pub fn nulls(&self) -> Vec<String> {
        self.null.clone().unwrap_or_else(|| vec!["NULL".into()])
    }

    /// Whether its cells lose the spaces around them as they are read.
    pub fn is_trimmed(&self) -> bool {
        self.file.is_some() && self.trim != Some(false)
    }
}

/// A row with this value in this column ends the member's version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deleted {
    /// A column of the source.
    pub column: String,
    /// Such as "DELETE", or true.
    pub value: Literal,
}

/// The table to load.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dimension {
    /// The database. `${NAME}` is read from `--set`, the environment or `--env-file`.
    pub connection: String,
    /// `table` or `schema.table`.
    pub table: String,
    /// An integer column without a generator, which dimwiz numbers. Default: the identity column.
    pub surrogate_key: Option<String>,
    /// The load sees only rows with these values, and gives them to the rows it adds.
    #[serde(skip_serializing_if = "is_default")]
    pub slice: IndexMap<String, Literal>,
    /// Seconds to wait for another load to finish. Default: 60.
    pub lock_timeout: Option<u32>,
}

/// Fixed (type 0) columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fixed {
    /// What a change to a fixed column does.
    #[serde(skip_serializing_if = "is_default")]
    pub on_change: OnFixedChange,
}

/// Changing (type 1) columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Changing {
    /// Also overwrite the member's expired versions.
    #[serde(skip_serializing_if = "is_default")]
    pub all_versions: bool,
}

/// How the table tells current versions from expired ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// The date or timestamp column that holds a version's start.
    pub start: Option<String>,
    /// The date or timestamp column that holds a version's end.
    pub end: Option<String>,
    /// The column that marks the current version.
    pub flag: Option<String>,
    /// The flag of a current version. Default: true, or "Current" in a text column.
    pub current_value: Option<Literal>,
    /// The flag of an expired version. Default: false, or "Expired" in a text column.
    pub expired_value: Option<Literal>,
    /// The end of a current version, such as 9999-12-31. Default: NULL.
    pub open_end: Option<Literal>,
    /// An expired version ends this much before the next starts.
    pub end_gap: Option<EndGap>,
    /// The start of a member's first version, such as 1900-01-01. Default: the load time.
    pub first_start: Option<Literal>,
    /// The load time; a day means its midnight.
    #[serde(skip_serializing_if = "is_default")]
    pub as_of: AsOf,
    /// The zone of the times in columns without one: "local", "utc", or a name such as "Europe/Berlin". Default: "local".
    pub clock: Option<String>,
    /// A load time or a row's time may be this many days after the real time. Default: 2.
    pub max_days_ahead: Option<u32>,
    /// The column that numbers a member's versions from 1.
    pub version: Option<String>,
    /// The source column whose time replaces the load time, row by row.
    pub effective: Option<String>,
}

/// Columns that get the real time, whatever the load time is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Set when a row is added.
    pub created: Option<String>,
    /// Set when a row is added or changed.
    pub updated: Option<String>,
}

/// Placeholders that a fact load left for members it did not know yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inferred {
    /// How to recognise a placeholder.
    #[serde(skip_serializing_if = "is_default")]
    pub detect: Detect,
    /// The column that is true for a placeholder.
    pub flag: Option<String>,
}

/// Current members that are in no source row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Missing {
    /// What happens to them.
    #[serde(skip_serializing_if = "is_default")]
    pub action: MissingAction,
    /// The column that is true for a missing member.
    pub flag: Option<String>,
    /// Past 10 members and this share of the current ones, the load needs `--allow-missing`. Default: 20.
    pub max_percent: Option<f64>,
}

/// Refuses a load that looks like the work of a bad extract.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    /// False for a table in which such loads are normal. Default: true.
    pub enabled: Option<bool>,
    /// Also refuses a load that changes more than this share of the current members. Default: none.
    pub max_percent: Option<f64>,
    /// False says that the login sees all the rows that it needs, although row security applies to it. Default: true.
    pub row_security: Option<bool>,
}
