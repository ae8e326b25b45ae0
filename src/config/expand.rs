//! Filling in the `${NAME}`s of a config's text values.
//!
//! Paths and connections are left for whoever opens them: a job needs only the variables of what it opens, and a
//! password has to be escaped for its place. A query takes parameters instead.

use serde::Deserialize;
use toml::Value;
use toml::de::ValueDeserializer;

use super::document::settings;
use super::{Config, ConfigFile, Variables};
use crate::error::{Error, ErrorKind, Problem, Result};

/// Which settings a job uses, and so which variables must be set.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// Those that describe the table and its rows. A column's constant whose variable is unset is left out.
    Table,
    /// The constants too, as a row that is added needs them.
    Constants,
    All,
}

impl ConfigFile {
    pub fn expanded(&self, variables: &Variables, needs: Needs) -> Result<Self> {
        let config = self
            .config
            .expanded(variables, needs)
            .map_err(|error| self.locate(error))?;
        Ok(Self {
            config,
            ..self.clone()
        })
    }
}

impl Config {
    pub fn expanded(&self, variables: &Variables, needs: Needs) -> Result<Self> {
        let mut document = Value::Table(settings(self)?);
        let mut expansion = Expansion {
            variables,
            needs,
            path: Vec::new(),
            problems: Vec::new(),
        };
        expansion.visit(&mut document);
        if !expansion.problems.is_empty() {
            return Err(Error::new(ErrorKind::Config, expansion.problems));
        }
        // By way of inline TOML, which keeps the dates as dates and the columns in their order.
        ValueDeserializer::parse(&document.to_string())
            .and_then(Self::deserialize)
            .map_err(|cause| {
                Error::config(format!("cannot fill in the config's variables: {cause}"))
            })
    }
}

struct Expansion<'a> {
    variables: &'a Variables,
    needs: Needs,
    /// Of the setting at hand.
    path: Vec<String>,
    problems: Vec<Problem>,
}

impl Expansion<'_> {
    /// Gives whether the setting stays.
    fn visit(&mut self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => return self.expand(text),
            Value::Table(table) => {
                table.retain(|name, inner| self.visit_part(name.to_string(), inner))
            }
            Value::Array(items) => {
                for (at, item) in items.iter_mut().enumerate() {
                    self.visit_part(at.to_string(), item);
                }
            }
            _ => {}
        }
        true
    }

    fn visit_part(&mut self, part: String, value: &mut Value) -> bool {
        self.path.push(part);
        let stays = self.visit(value);
        self.path.pop();
        stays
    }

    fn expand(&mut self, text: &mut String) -> bool {
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        if is_left_as_written(&path) {
            self.variables.note_references(text);
            return true;
        }
        match (self.variables.expand(text), self.needs, path.as_slice()) {
            (Ok(expanded), ..) => *text = expanded,
            (Err(_), Needs::Table, ["columns", _, "value" | "default"]) => return false,
            (
                Err(_),
                Needs::Table | Needs::Constants,
                ["source" | "lookup", ..] | ["columns", _, "from"] | ["history", "effective"],
            ) => {}
            (Err(error), ..) => self.problems.extend(error.at(&path).problems),
        }
        true
    }
}

fn is_left_as_written(path: &[&str]) -> bool {
    matches!(
        path,
        ["source" | "dimension", "connection" | "file" | "query"]
            | ["source", "calendar", "holidays"]
            | ["source", "calendar", "to", "query"]
            | ["lookup", _, "connection" | "file" | "query" | "dimension"]
            | ["unsettled", ..]
    )
}
