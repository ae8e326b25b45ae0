//! A config as a tree of TOML values, for the jobs that treat all its settings alike.

use std::fmt::Display;

use serde::Deserialize;
use toml::de::ValueDeserializer;
use toml::{Table, Value};

use super::schema::Node;
use super::settings::{Config, Mark};
use crate::error::{Error, Result};

pub fn from_config(config: &Config) -> Result<Table> {
    // `toml::to_string` would move the columns that have a long form to the end.
    let text = toml_edit::ser::to_string(config).map_err(unwritable)?;
    toml::from_str(&text).map_err(unwritable)
}

pub fn into_config(tree: Table) -> Result<Config, toml::de::Error> {
    // By way of inline TOML, which keeps the dates as dates and the columns in their order.
    let text = Value::Table(tree).to_string();
    Config::deserialize(ValueDeserializer::parse(&text)?)
}

pub fn unwritable(cause: impl Display) -> Error {
    Error::config(format!("cannot write the config as TOML: {cause}"))
}

/// A setting whose value is text.
pub struct Text<'a> {
    pub path: Vec<String>,
    pub value: &'a mut String,
}

impl Text<'_> {
    /// The setting's own mark, or else that of the nearest section around it that has one for its
    /// values.
    pub fn mark(&self) -> Option<Mark> {
        (1..=self.path.len())
            .rev()
            .filter_map(|length| Node::at(&self.path[..length])?.mark())
            .find(|mark| *mark != Mark::OwnHeading)
    }
}

/// In the order of the settings' definitions.
pub fn texts(tree: &mut Table) -> Vec<Text<'_>> {
    let mut texts = Vec::new();
    for (name, value) in tree {
        collect_texts(value, vec![name.clone()], &mut texts);
    }
    texts
}

fn collect_texts<'a>(value: &'a mut Value, path: Vec<String>, texts: &mut Vec<Text<'a>>) {
    match value {
        Value::String(value) => texts.push(Text { path, value }),
        Value::Table(table) => {
            for (name, inner) in table {
                collect_texts(inner, extended(&path, name), texts);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                collect_texts(item, extended(&path, index), texts);
            }
        }
        _ => {}
    }
}

fn extended(path: &[String], part: impl Display) -> Vec<String> {
    let mut path = path.to_vec();
    path.push(part.to_string());
    path
}

/// Removes the setting at a path that leads through tables.
pub fn remove(tree: &mut Table, path: &[String]) {
    match path {
        [] => {}
        [name] => tree.retain(|key, _| key != name),
        [section, rest @ ..] => {
            if let Some(Value::Table(inner)) = tree.get_mut(section) {
                remove(inner, rest);
            }
        }
    }
}
