//! Finding the columns that a config names among its source's.

use crate::config::Config;
use crate::error::{Error, Result, all};
use crate::text::{matches_loosely, suggest};

pub fn check_source_columns(config: &Config, source_columns: &[String]) -> Result<()> {
    let mut found = Vec::new();
    for (name, setting) in config.source_needs() {
        let setting: Vec<&str> = setting.iter().map(String::as_str).collect();
        found.push(source_position(name, source_columns).map_err(|error| error.at(&setting)));
    }
    all(found.into_iter())?;
    Ok(())
}

pub fn source_position(name: &str, source_columns: &[String]) -> Result<usize> {
    let names = source_columns.iter().map(String::as_str);
    match matches_loosely(name, names.clone())[..] {
        [at] => Ok(at),
        [] => {
            Err(Error::config(format!("the source has no column `{name}`"))
                .hint(suggest(name, names)))
        }
        [first, second, ..] => {
            let message = format!(
                "the source has `{name}` twice, as columns {} and {}",
                first + 1,
                second + 1
            );
            Err(Error::config(message).hint("Rename or remove one of them."))
        }
    }
}
