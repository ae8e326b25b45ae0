//! `dimwiz history`.

use std::path::PathBuf;

use super::variables::VariableFlags;
use super::{print, watch};
use crate::check::member_history;
use crate::config::ConfigFile;
use crate::error::Result;
use crate::text::{counted, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The config of the dimension
    config: PathBuf,
    /// A value for each column of the business key, in the config's order
    #[arg(required = true, allow_negative_numbers = true)]
    key: Vec<String>,
    #[command(flatten)]
    variables: VariableFlags,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (table, timeline) = arguments.variables.apply_to(|variables| {
        let file = ConfigFile::read(&arguments.config)?;
        let cancel = watch::cancelled_by_signal();
        member_history(&file, file.context(variables, &cancel), &arguments.key)
    })?;
    let versions = counted(timeline.versions.len() as u64, "version");
    let heading = format!("{} in {table}: {versions}", timeline.key);
    let drawing = timeline.lines().join("\n");
    print::result(&format!("{}\n\n{drawing}", printable(&heading)))
}
