//! What an import could not carry over, and the user has yet to decide.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ConfigFile;
use crate::error::{Error, Result, all};

/// A part of an SSIS package that affects the data and is not in this config. Delete the entry once it is dealt with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Unsettled {
    /// The component's name in the package.
    pub component: String,
    /// Its expression, SQL or property.
    pub expression: String,
    /// What to do about it. The wizard leads to the first setting that this names.
    pub todo: String,
}

impl Unsettled {
    /// The first setting or section that `todo` names, such as `history.start` or `[columns]`. Empty if none.
    pub fn setting(&self) -> Vec<&str> {
        const SECTIONS: [&str; 9] = [
            "source",
            "dimension",
            "columns",
            "fixed",
            "changing",
            "history",
            "audit",
            "inferred",
            "lookup",
        ];
        let words = self
            .todo
            .split_whitespace()
            .map(|word| word.trim_end_matches(['.', ',', ';']));
        let paths = words
            .filter(|word| word.contains(['.', '[']))
            .map(|word| word.trim_matches(['[', ']']));
        let mut settings = paths.map(|path| path.split('.').collect::<Vec<_>>());
        settings
            .find(|setting| {
                setting
                    .first()
                    .is_some_and(|first| SECTIONS.contains(first))
            })
            .unwrap_or_default()
    }
}

impl fmt::Display for Unsettled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.component, self.expression)
    }
}

impl ConfigFile {
    /// Comes before anything that would write by this config, or print SQL that does.
    pub fn check_settled(&self) -> Result<()> {
        let refusals = self.config.unsettled.iter().enumerate().map(|(at, entry)| -> Result<()> {
            let hint =
                format!("{}\nThen delete this [[unsettled]] entry, or mark it settled in `dimwiz edit`.", entry.todo);
            Err(Error::config(format!("unsettled since the import: {entry}"))
                .hint(hint)
                .at(&["unsettled", &at.to_string()]))
        });
        all(refusals).map(drop).map_err(|error| self.locate(error))
    }
}
