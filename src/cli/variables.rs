//! The flags that give values to a config's `${NAME}` and `@NAME`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ContextKind;
use itertools::Itertools;

use super::print;
use crate::config::Variables;
use crate::error::{Error, Result, missing_set_hint};
use crate::text::assigned_name;

#[derive(clap::Args)]
pub struct VariableFlags {
    /// Give a value to ${NAME} in a config and to @NAME in a query; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Read NAME=value lines for the ${NAME}s that neither --set nor the environment gives
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
}

impl VariableFlags {
    pub fn read(&self) -> Result<Variables> {
        let mut variables = Variables::default();
        for pair in &self.set {
            // Checked here because clap would repeat the argument, which may be a password.
            let (name, value) = pair
                .split_once('=')
                .filter(|(name, _)| !name.trim().is_empty())
                .ok_or_else(needs_pair)?;
            variables.set(name.trim(), value);
        }
        if let Some(path) = &self.env_file {
            variables.read_env_file(path)?;
        }
        Ok(variables)
    }

    /// Runs a job with the variables, and warns of each `--set` that it had no use for.
    pub fn apply_to<T>(&self, job: impl FnOnce(&Variables) -> Result<T>) -> Result<T> {
        let variables = self.read()?;
        let done = job(&variables)?;
        for warning in variables.unused() {
            print::warning(&warning);
        }
        Ok(done)
    }
}

fn needs_pair() -> Error {
    Error::config("--set needs NAME=VALUE")
        .hint("Write it as in --set REGION=North, with no spaces.")
}

/// The error for a variable's value that is apart from its `--set`. clap's own would repeat it.
pub fn misplaced_value(wrong: &clap::Error, arguments: &[OsString]) -> Option<Error> {
    let kinds = [
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
        ContextKind::InvalidArg,
    ];
    let unexpected = kinds
        .into_iter()
        .find_map(|kind| wrong.get(kind))?
        .to_string();
    if let Some(name) = assigned_name(&unexpected).filter(|name| !name.is_empty()) {
        let message = format!("unexpected argument '{name}=…'");
        return Some(Error::config(message).hint(missing_set_hint(name)));
    }
    for (flag, pair) in arguments.iter().tuple_windows() {
        if flag == "--set" && lacks_value(&pair.to_string_lossy()) {
            return Some(needs_pair());
        }
    }
    None
}

fn lacks_value(pair: &str) -> bool {
    pair.split_once('=')
        .is_none_or(|(_, value)| value.is_empty())
}
