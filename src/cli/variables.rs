//! The flags that give values to a config's `${NAME}` and `@NAME`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ContextKind;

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
    pub fn serve<T>(&self, job: impl FnOnce(&Variables) -> Result<T>) -> Result<T> {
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

/// The error for a variable's value that has strayed from its `--set`. clap's own would repeat it.
pub fn stray_value(wrong: &clap::Error, arguments: &[OsString]) -> Option<Error> {
    let kinds = [
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
        ContextKind::InvalidArg,
    ];
    let stray = kinds
        .into_iter()
        .find_map(|kind| wrong.get(kind))?
        .to_string();
    if let Some(name) = assigned_name(&stray).filter(|name| !name.is_empty()) {
        return Some(
            Error::config(format!("unexpected argument '{name}=…'")).hint(missing_set_hint(name)),
        );
    }
    let lacks_value = |pair: &OsString| {
        pair.to_string_lossy()
            .split_once('=')
            .is_none_or(|(_, value)| value.is_empty())
    };
    let is_split = arguments
        .windows(2)
        .any(|flag| flag[0] == "--set" && lacks_value(&flag[1]));
    is_split.then(needs_pair)
}
