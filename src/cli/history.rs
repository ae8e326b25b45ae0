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
    let (table, timeline) = arguments.variables.serve(|variables| {
        let file = ConfigFile::read(&arguments.config)?;
        member_history(
            &file,
            file.context(variables, &watch::cancelled_by_signal()),
            &arguments.key,
        )
    })?;
    let heading = format!(
        "{} in {table}: {}",
        timeline.key,
        counted(timeline.versions.len() as u64, "version")
    );
    print::result(&format!(
        "{}\n\n{}",
        printable(&heading),
        timeline.lines().join("\n")
    ))
}
