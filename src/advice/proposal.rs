//! The suggestions so far, and the config that they lead to, on which later ones build.

use super::change::{Change, is_unassigned};
use crate::config::Config;
use crate::database::{Column, Table};

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub change: Change,
    pub reason: String,
}

pub struct Proposal {
    pub config: Config,
    pub suggestions: Vec<Suggestion>,
}

impl Proposal {
    pub fn new(config: Config) -> Self {
        Self {
            config,
            suggestions: Vec::new(),
        }
    }

    /// A change that the config does not take is dropped.
    pub fn add(&mut self, change: Change, reason: String) {
        if change.apply(&mut self.config) {
            self.suggestions.push(Suggestion { change, reason });
        }
    }

    /// The columns that nothing fills yet, with their positions.
    pub fn unassigned<'a>(&self, table: &'a Table) -> Vec<(usize, &'a Column)> {
        let columns = table.columns.iter().enumerate();
        columns
            .filter(|(_, column)| is_unassigned(&self.config, column))
            .collect()
    }
}
