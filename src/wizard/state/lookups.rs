//! The config's lookups: the one being edited, what it can offer, and how many rows each matches.

use std::collections::HashMap;

use super::catalog::Catalog;
use super::job::Fetch;
use crate::config::{Config, ConfigFile, Context, Lookup, Source};
use crate::database;
use crate::error::{Problem, Result};
use crate::load::Trial;
use crate::source::{self, Preview};

/// How many of the source's rows the lookups are tried on.
pub const SAMPLE_ROWS: usize = 10_000;
const EXAMPLE_ROWS: usize = 20;

/// Where a lookup looks.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum LookupKind {
    #[default]
    Table,
    Query,
    File,
    Dimension,
}

impl LookupKind {
    pub fn of(lookup: &Lookup) -> Option<Self> {
        if lookup.dimension.is_some() {
            Some(Self::Dimension)
        } else if lookup.file.is_some() {
            Some(Self::File)
        } else if lookup.table.is_some() {
            Some(Self::Table)
        } else if lookup.query.is_some() {
            Some(Self::Query)
        } else {
            None
        }
    }

    pub fn is_in_database(self) -> bool {
        matches!(self, Self::Table | Self::Query)
    }
}

#[derive(Default)]
pub struct Lookups {
    /// The position of the lookup whose form is open.
    pub open: Option<usize>,
    pub kind: LookupKind,
    /// What the open lookup was while it was of another kind.
    pub aside: HashMap<LookupKind, Lookup>,
    pub catalog: Fetch<String, Catalog>,
    /// The columns and first rows of what the open lookup looks in.
    pub contents: Fetch<(Source, Option<String>), Preview>,
    pub trial: Fetch<Config, Trial>,
}

impl Lookups {
    pub fn forget_what_was_read(&mut self) {
        self.catalog = Fetch::default();
        self.contents = Fetch::default();
        self.trial = Fetch::default();
    }

    pub fn is_busy(&self) -> bool {
        self.catalog.is_busy() || self.contents.is_busy() || self.trial.is_busy()
    }

    /// The source's first rows, with the columns that the lookups add.
    pub fn prepared(&self) -> Option<&Preview> {
        self.trial.value().map(|trial| &trial.prepared)
    }
}

pub fn unfinished(config: &Config) -> Option<Problem> {
    for (at, lookup) in config.lookup.iter().enumerate() {
        if let Some(words) = missing_part(lookup) {
            let problem = Problem::new(format!("lookup {} {words}", at + 1));
            return Some(problem.hint("Press l to finish or remove it."));
        }
    }
    None
}

/// The first thing that a lookup still needs, in words.
pub fn missing_part(lookup: &Lookup) -> Option<&'static str> {
    if LookupKind::of(lookup).is_none() {
        Some("has no place to look")
    } else if lookup.matched.is_empty() {
        Some("matches no column yet")
    } else if lookup.take.is_empty() {
        Some("takes no column yet")
    } else {
        None
    }
}

/// The first rows of a lookup's source, or the columns of the dimension whose config is at the path
/// `dimension`.
pub(super) fn contents(
    source: Source,
    dimension: Option<String>,
    context: Context<'_>,
) -> Result<Preview> {
    let Some(path) = dimension else {
        return source::preview(
            &Config {
                source,
                ..Config::default()
            },
            context,
            EXAMPLE_ROWS,
        );
    };
    let file = ConfigFile::read(&context.path(&path)?)?;
    let dimension = &file.config.dimension;
    let mut database = database::connect(
        &dimension.connection,
        file.context(context.variables, context.cancel),
    )?;
    let table = database::find_table(database.as_mut(), &dimension.table)?;
    Ok(Preview {
        columns: table
            .columns
            .into_iter()
            .map(|column| column.name)
            .collect(),
        ..Preview::default()
    })
}
