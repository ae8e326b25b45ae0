//! In how many rows each column differs now, whatever its role.

use crate::choices::Role;
use crate::config::{Config, ConfigFile, Context};
use crate::database::Table;
use crate::error::{Error, Result};
use crate::load::{self, ColumnCount, Mode, Options};
use crate::progress::Progress;
use crate::rules::Output;
use crate::value::Kind;

#[derive(Debug, Default)]
pub struct Differences {
    /// The source rows that were compared with a current version.
    pub compared: u64,
    pub columns: Vec<ColumnCount>,
}

impl Differences {
    pub fn of(&self, column: &str) -> Option<&ColumnCount> {
        self.columns
            .iter()
            .find(|count| count.column.eq_ignore_ascii_case(column))
    }
}

/// The config with every column compared and no row refused. It stays the same when only a change
/// type does.
pub fn comparing_all_columns(config: &Config, table: &Table) -> Config {
    let mut config = Config {
        fixed: Default::default(),
        changing: Default::default(),
        ..config.clone()
    };
    config.source.max_rejected = i64::MAX.unsigned_abs();
    // Parents are linked after the comparison, and a cycle among them would stop it.
    config.parent = None;
    config.columns.retain(|_, column| column.role.has_source());
    for (name, column) in &mut config.columns {
        if column.role == Role::Key {
            continue;
        }
        let is_comparable = table
            .column(name)
            .is_none_or(|it| !matches!(it.ty.kind, Kind::Other { .. }));
        column.role = if is_comparable {
            Role::Changing
        } else {
            Role::Untracked
        };
    }
    config
}

/// Dry-runs a [`comparing_all_columns`] config, over all the rows.
pub fn differences(config: Config, context: Context<'_>) -> Result<Differences> {
    let file = ConfigFile {
        path: context.folder.join("draft.toml"),
        text: String::new(),
        config,
    };
    let options = Options {
        mode: Mode::DryRun,
        variables: context.variables.clone(),
        ..Options::default()
    };
    let mut progress = Progress::default();
    progress.cancel = context.cancel.clone();
    let mut outcome = load::run(&[file], &options, &progress);
    // A load that would be refused has still compared its rows.
    let Some(load) = outcome.report.loads.pop() else {
        return Err(outcome.error.unwrap_or_else(Error::interrupted));
    };
    Ok(Differences {
        compared: load.outputs[Output::Unchanged] + load.outputs[Output::Changing],
        columns: load.columns,
    })
}
