//! Which of the facts' columns hold the key and the date.

use itertools::Itertools;

use crate::dimension::Spec;
use crate::error::{Error, Result};
use crate::text::{counted, matches_loosely, same_name, suggest};

/// For each key column, the name of the facts' column that holds it. A constant has none.
pub fn key_names(spec: &Spec, given: &[String]) -> Result<Vec<Option<String>>> {
    let mut names = spec
        .keys()
        .iter()
        .map(|key| key.source_column.clone())
        .collect_vec();
    let pairs: Option<Vec<_>> = given.iter().map(|pair| parse_pair(spec, pair)).collect();
    if let Some(pairs) = pairs {
        for (at, column) in pairs {
            names[at] = Some(column);
        }
        return Ok(names);
    }
    let needed = names.iter().flatten().count();
    if given.len() != needed {
        let message = format!(
            "--key names {}, and the key has {needed}: {}",
            counted(given.len() as u64, "column"),
            names.iter().flatten().join(", ")
        );
        return Err(Error::config(message)
            .hint("Name them all in that order, or each as in --key KEY=COLUMN."));
    }
    for (name, given) in names.iter_mut().flatten().zip(given) {
        name.clone_from(given);
    }
    Ok(names)
}

/// Reads `KEY=COLUMN` as the position of the key column, and the name of the facts' column.
fn parse_pair(spec: &Spec, pair: &str) -> Option<(usize, String)> {
    let (key, column) = pair.split_once('=')?;
    let at = spec.keys().iter().position(|mapped| {
        let mut names = mapped.source_column.iter().chain([&mapped.column.name]);
        names.any(|name| same_name(name, key.trim()))
    })?;
    Some((at, column.trim().to_string()))
}

/// Finds the column, if one is named. `flag` is the one that names it.
pub fn position(name: Option<&str>, columns: &[String], flag: &str) -> Result<Option<usize>> {
    let Some(name) = name else {
        return Ok(None);
    };
    let names = columns.iter().map(String::as_str);
    match matches_loosely(name, names.clone())[..] {
        [at] => Ok(Some(at)),
        [] => {
            let hint = format!(
                "{}\nName the facts' column with {flag}.",
                suggest(name, names)
            );
            Err(Error::config(format!("the facts have no column `{name}`")).hint(hint))
        }
        [first, second, ..] => {
            let message = format!(
                "the facts have `{name}` twice, as columns {} and {}",
                first + 1,
                second + 1
            );
            Err(Error::config(message).hint("Rename or remove one of them."))
        }
    }
}
