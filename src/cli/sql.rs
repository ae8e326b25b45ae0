//! `dimwiz sql`.

use std::path::PathBuf;

use super::out::OutFlag;
use super::variables::VariableFlags;
use super::watch;
use crate::config::ConfigFile;
use crate::dimension::LoadTime;
use crate::error::Result;
use crate::load::{self, Allowed, Options};

#[derive(clap::Args)]
pub struct Arguments {
    config: PathBuf,
    /// Fix the load time; otherwise the script reads the server's clock each time it runs
    #[arg(long, value_name = "TIME")]
    as_of: Option<LoadTime>,
    /// Leave out the guard against a source that looks incomplete
    #[arg(long)]
    allow_missing: bool,
    /// Leave out the guard against mass changes that suggest a bad extract
    #[arg(long)]
    allow_mass_change: bool,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    variables: VariableFlags,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let script = arguments.variables.apply_to(|variables| {
        let options = Options {
            as_of: arguments.as_of.clone(),
            allowed: Allowed {
                missing: arguments.allow_missing,
                mass_change: arguments.allow_mass_change,
            },
            variables: variables.clone(),
            ..Options::default()
        };
        let file = ConfigFile::read(&arguments.config)?;
        let cancel = watch::cancelled_by_signal();
        arguments
            .out
            .check(&file, file.context(variables, &cancel))?;
        load::script(&file, &options, &cancel)
    })?;
    arguments.out.write(script.trim_end())
}
