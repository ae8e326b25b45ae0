//! What a source and a table say about how to load the one into the other.

mod change;
mod differences;
mod keys;
mod mappings;
mod markers;
mod names;
mod roles;
mod sample;
#[cfg(test)]
mod tests;
mod versions;
mod warnings;

use std::collections::HashMap;

pub use change::{Change, Topic, answered};
pub use differences::{Differences, differences, neutral};
pub use keys::KeyCount;
pub use names::{describes_a_version, tells_last_touch};
pub use warnings::{Warning, warnings};

use self::sample::{Evidence, Sample};
use crate::choices::{Multiple, NoMatch, Role};
use crate::config::{Config, Context};
use crate::database::{self, Column, Database, Table};
use crate::error::Result;
use crate::load::is_carried_unless_named;
use crate::source::{self, Preview};

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub change: Change,
    pub reason: String,
}

/// Columns go by the table's spelling.
#[derive(Debug, Default)]
pub struct Findings {
    /// In an order in which they can be applied.
    pub suggestions: Vec<Suggestion>,
    /// How each column with a source would do as the key, and how the config's key does.
    pub key_counts: Vec<KeyCount>,
    /// Why the source's values may not fit a column.
    misfits: HashMap<String, String>,
    /// The columns that have another value in most new versions.
    varying: Vec<String>,
}

/// The columns without a source that may belong to one version, so that only the user can say whether a new version
/// copies them. Each comes with its role, if that has been said.
pub fn unclear_columns<'a>(
    config: &Config,
    table: &'a Table,
    findings: &Findings,
) -> Vec<(&'a Column, Option<Role>)> {
    let mut unclear = Vec::new();
    if config.history.end.is_none() && config.history.flag.is_none() {
        return unclear;
    }
    for column in table
        .columns
        .iter()
        .filter(|column| is_carried_unless_named(table, column))
    {
        let entry = config
            .columns
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&column.name));
        let role = entry.map(|(_, entry)| entry.role);
        let lacks_source = role.map_or(is_spare(config, column), |role| !role.has_source());
        if lacks_source
            && (describes_a_version(&column.name) || findings.varying.contains(&column.name))
        {
            unclear.push((column, role));
        }
    }
    unclear
}

/// Reads a sample of the source and of the table. Roles are suggested whatever the config's are.
pub fn study(config: &Config, context: Context<'_>) -> Result<Findings> {
    let mut database = database::connect(&config.dimension.connection, context)?;
    let table = database::find_table(database.as_mut(), &config.dimension.table)?;
    let limit = sample::limit(&table);
    let mut whole_source = Config {
        columns: Default::default(),
        ..config.clone()
    };
    // A row that a lookup would reject still tells about the other columns.
    for lookup in &mut whole_source.lookup {
        (lookup.no_match, lookup.multiple) = (NoMatch::Null, Multiple::First);
    }
    let source = match config.lookup.is_empty() {
        true => source::preview(&whole_source, context, limit + 1)?,
        false => crate::load::try_lookups(&whole_source, context, limit + 1)?.prepared,
    };
    study_in(database.as_mut(), config, table, source, limit)
}

fn study_in(
    database: &mut dyn Database,
    config: &Config,
    table: Table,
    source: Preview,
    limit: usize,
) -> Result<Findings> {
    let stored = Sample::of_table(database, config, &table, limit)?;
    let evidence = Evidence::new(table, stored, source, limit);
    let mut proposal = Proposal {
        config: config.clone(),
        suggestions: Vec::new(),
    };
    markers::suggest(&evidence, &mut proposal);
    mappings::suggest(&evidence, &mut proposal);
    let key_counts = keys::suggest(&evidence, &mut proposal);
    // Before the defaults, which the user may decline.
    let misfits = warnings::misfits(&evidence, &proposal.config);
    mappings::suggest_defaults(&evidence, &mut proposal);
    let versions = versions::Versions::read(database, &evidence, &proposal.config, limit)?;
    versions.suggest_gap(&evidence, &mut proposal);
    roles::suggest(&evidence, &versions, &mut proposal);
    Ok(Findings {
        key_counts,
        misfits,
        varying: versions.varying(&evidence),
        suggestions: proposal.suggestions,
    })
}

/// The config with the suggestions so far, on which later ones build.
struct Proposal {
    config: Config,
    suggestions: Vec<Suggestion>,
}

impl Proposal {
    fn add(&mut self, change: Change, reason: String) {
        if change.apply(&mut self.config) {
            self.suggestions.push(Suggestion { change, reason });
        }
    }

    /// The columns that nothing fills yet, with their positions.
    fn spare<'a>(&self, table: &'a Table) -> Vec<(usize, &'a Column)> {
        table
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| is_spare(&self.config, column))
            .collect()
    }
}

fn is_spare(config: &Config, column: &Column) -> bool {
    !column.identity && !column.computed && !change::is_used(config, &column.name)
}
