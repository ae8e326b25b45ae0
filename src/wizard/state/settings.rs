//! Any setting of the config by its path, such as `source.range`: its definition, and its value.

use std::fmt::Display;
use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::Value as Json;
use toml_edit::DocumentMut;

use crate::config::{Config, json_schema};
use crate::error::{Error, Result};

static SCHEMA: LazyLock<Json> = LazyLock::new(json_schema);

/// What a setting holds.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    Text,
    Number,
    /// The settings that take fractions are all percentages.
    Percent,
    List,
    Boolean,
    /// One of these spellings.
    Choice(Vec<&'static str>),
}

/// What the config's schema says of a setting.
pub struct Definition {
    pub kind: ValueKind,
    /// Its doc comment, less the default, which a field shows by itself.
    pub help: String,
}

impl Definition {
    pub fn of(path: &str) -> Option<Self> {
        let mut schema = &*SCHEMA;
        for name in path.split('.') {
            let is_position = name.parse::<usize>().is_ok();
            schema = if is_position {
                schema.get("items")?
            } else {
                schema["properties"].get(name)?
            };
        }
        let description = schema["description"].as_str().unwrap_or_default();
        let description = description.split_whitespace().join(" ");
        let help = description.split(" Default:").next().unwrap_or_default();
        Some(Self {
            kind: kind_of(schema),
            help: help.replace('`', ""),
        })
    }
}

fn kind_of(schema: &'static Json) -> ValueKind {
    let choices = choices_of(schema);
    if !choices.is_empty() {
        return ValueKind::Choice(choices);
    }
    // An optional setting has "null" as its second type.
    let types = &schema["type"];
    match types.as_str().or(types[0].as_str()) {
        Some("integer") => ValueKind::Number,
        Some("number") => ValueKind::Percent,
        Some("array") => ValueKind::List,
        Some("boolean") => ValueKind::Boolean,
        _ => ValueKind::Text,
    }
}

fn choices_of(schema: &'static Json) -> Vec<&'static str> {
    let listed = schema["enum"].as_array().into_iter().flatten();
    let mut choices: Vec<&str> = listed
        .chain([&schema["const"]])
        .filter_map(Json::as_str)
        .collect();
    for keyword in ["anyOf", "oneOf"] {
        for alternative in schema[keyword].as_array().into_iter().flatten() {
            choices.extend(choices_of(alternative));
        }
    }
    choices
}

/// A config's settings, to be read by path.
pub struct Values(Json);

impl Values {
    pub fn of(config: &Config) -> Self {
        Self(serde_json::to_value(config).unwrap_or_default())
    }

    /// As a user would type it, or `None` for a setting that is left out.
    pub fn get(&self, path: &str) -> Option<String> {
        let pointer = format!("/{}", path.replace('.', "/"));
        as_typed(self.0.pointer(&pointer)?)
    }
}

fn as_typed(value: &Json) -> Option<String> {
    match value {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        Json::Array(items) => Some(items.iter().filter_map(as_typed).join(", ")),
        Json::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        other => Some(other.to_string()),
    }
}

/// Gives a setting a value, or leaves it out. A value that its type cannot hold is an error, and
/// changes nothing.
pub fn set(config: &mut Config, path: &str, value: Option<toml_edit::Value>) -> Result<()> {
    // Through TOML, because JSON would turn the dates of the other settings into text.
    let mut document: DocumentMut = toml_edit::ser::to_document(config).map_err(invalid)?;
    let (sections, name) = path.rsplit_once('.').unwrap_or(("", path));
    let mut section = document.as_item_mut();
    for name in sections.split_terminator('.') {
        section = match name.parse::<usize>() {
            Ok(position) => section.get_mut(position).ok_or_else(|| invalid(path))?,
            Err(_) => section[name].or_insert(toml_edit::value(toml_edit::InlineTable::new())),
        };
    }
    let section = section.as_table_like_mut().ok_or_else(|| invalid(path))?;
    match value {
        Some(value) => section.insert(name, value.into()),
        None => section.remove(name),
    };
    *config = toml::from_str(&document.to_string()).map_err(invalid)?;
    Ok(())
}

fn invalid(cause: impl Display) -> Error {
    Error::config(format!("cannot change the setting: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kind_and_the_help_come_from_the_definition() {
        let kinds = [
            ("source.range", ValueKind::Text),
            ("source.skip_footer", ValueKind::Number),
            ("guard.max_percent", ValueKind::Percent),
            ("lookup.0.null", ValueKind::List),
            ("source.trim", ValueKind::Boolean),
            ("source.date_order", ValueKind::Choice(vec!["dmy", "mdy"])),
        ];
        for (path, kind) in kinds {
            let definition = Definition::of(path).expect(path);
            assert_eq!(definition.kind, kind, "{path}");
            assert!(
                !definition.help.is_empty() && !definition.help.contains("Default:"),
                "{path}"
            );
        }
        assert!(Definition::of("lookup.0.zone").is_none());
    }

    #[test]
    fn a_setting_changes_and_nothing_else_does() {
        let written = "
[source.calendar]
from = 2024-01-01
to = { query = 'select 1' }
[columns]
Z = 'key'
A = { role = 'changing', default = 1.5, placeholder = '2024-01-01' }
[history]
open_end = 9999-12-31T23:59:59.997
expired_value = 'NULL'
[parent]
[[lookup]]
";
        let before: Config = toml::from_str(written).expect("a config");
        let mut config = before.clone();
        set(&mut config, "guard.enabled", Some(false.into())).expect("a boolean");
        set(&mut config, "lookup.0.skip_footer", Some(2.into())).expect("a number");
        assert_eq!(config.guard.enabled, Some(false));
        assert_eq!(
            Values::of(&config).get("lookup.0.skip_footer").as_deref(),
            Some("2")
        );

        assert!(set(&mut config, "source.first_year", Some(70_000.into())).is_err());
        assert!(set(&mut config, "lookup.1.trim", None).is_err());
        set(&mut config, "guard.enabled", None).expect("no value");
        set(&mut config, "lookup.0.skip_footer", None).expect("no value");
        assert_eq!(config, before);
        assert!(config.columns.keys().eq(before.columns.keys()));
    }
}
