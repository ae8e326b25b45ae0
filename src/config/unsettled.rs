//! What an import could not carry over, and the user has yet to decide.

use std::fmt;

use super::schema::Node;
use super::{ConfigFile, Unsettled};
use crate::error::{Error, Result, all};

impl Unsettled {
    /// The first setting or section that `todo` names, such as `history.start` or `[columns]`.
    /// Empty if none.
    pub fn setting(&self) -> Vec<&str> {
        for word in self.todo.split_whitespace() {
            let word = word.trim_end_matches(['.', ',', ';']);
            let path: Vec<&str> = word.trim_matches(['[', ']']).split('.').collect();
            if word.contains(['.', '[']) && Node::root().setting(path[0]).is_some() {
                return path;
            }
        }
        Vec::new()
    }

    fn refusal(&self, position: usize) -> Error {
        let remedy = "Then delete this [[unsettled]] entry, or mark it settled in `dimwiz edit`.";
        Error::config(format!("unsettled since the import: {self}"))
            .hint(format!("{}\n{remedy}", self.todo))
            .at(&["unsettled", &position.to_string()])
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
        let entries = self.config.unsettled.iter().enumerate();
        let refusals = entries.map(|(position, entry)| Err::<(), _>(entry.refusal(position)));
        all(refusals).map_err(|error| self.locate(error))?;
        Ok(())
    }
}
