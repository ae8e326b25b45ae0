//! Sampling the source and the table, and gathering the suggestions in their order.

use super::evidence::Evidence;
use super::findings::Findings;
use super::proposal::Proposal;
use super::sample::{self, Sample};
use super::tools::ToolTable;
use super::versions::Versions;
use super::{fit, keys, mappings, markers, own_columns, roles};
use crate::choices::Multiple;
use crate::config::{Config, Context, NoMatch};
use crate::database::{self, Database, Table};
use crate::error::Result;
use crate::source::{self, Preview};

/// Reads a sample of the source and of the table. Roles are suggested whatever the config's are.
pub fn study(config: &Config, context: Context<'_>) -> Result<Findings> {
    let mut database = database::connect(&config.dimension.connection, context)?;
    let table = database::find_table(database.as_mut(), &config.dimension.table)?;
    let limit = sample::limit(&table);
    let source = preview_all_columns(config, context, limit + 1)?;
    study_in(database.as_mut(), config, table, source, limit)
}

fn preview_all_columns(config: &Config, context: Context<'_>, rows: usize) -> Result<Preview> {
    let mut config = config.clone();
    config.columns.clear();
    if config.lookup.is_empty() {
        return source::preview(&config, context, rows);
    }
    // A row that a lookup would reject still tells about the other columns.
    for lookup in &mut config.lookup {
        if !matches!(lookup.no_match, NoMatch::Use(_)) {
            lookup.no_match = NoMatch::Null;
        }
        lookup.multiple = Multiple::First;
    }
    Ok(crate::load::try_lookups(&config, context, rows)?.prepared)
}

pub fn study_in(
    database: &mut dyn Database,
    config: &Config,
    table: Table,
    source: Preview,
    limit: usize,
) -> Result<Findings> {
    let stored = Sample::of_table(database, config, &table, limit)?;
    let evidence = Evidence::new(table, stored, source, limit);
    let mut proposal = Proposal::new(config.clone());
    let tool = ToolTable::recognise(&evidence, config);
    if let Some(tool) = &tool {
        tool.suggest_columns(&mut proposal);
    }
    markers::suggest(&evidence, &mut proposal);
    mappings::suggest(&evidence, &mut proposal);
    let key_counts = keys::suggest(&evidence, &mut proposal);
    // Before the defaults, which the user may decline.
    let conversion_risks = fit::conversion_risks(&evidence, &proposal.config);
    mappings::suggest_defaults(&evidence, &mut proposal);
    let versions = Versions::read(database, &evidence, &proposal.config, limit)?;
    versions.suggest_gap(&evidence, &mut proposal);
    own_columns::suggest(&evidence, &versions, &mut proposal);
    if let Some(tool) = &tool {
        tool.suggest_expiry(database, &versions, &mut proposal)?;
        let compared = roles::comparable(&evidence, &proposal.config);
        tool.suggest_roles(&compared, &versions, &mut proposal);
    }
    roles::suggest(&evidence, &versions, &mut proposal);
    Ok(Findings {
        suggestions: proposal.suggestions,
        key_counts,
        conversion_risks,
        varying: versions.varying(&evidence),
    })
}
