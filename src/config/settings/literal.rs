//! A value written in a config, before it is converted to its column's type.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::value::Datetime;

use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// `{ null = true }`, since TOML has no NULL.
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Time(Datetime),
}

impl Literal {
    /// Reads what a user typed. Only a spelling that shows the same again becomes a number, so
    /// `007` stays text.
    pub fn typed(text: &str) -> Self {
        let readings = [
            Some(Self::Null),
            text.parse().ok().map(Self::Bool),
            text.parse().ok().map(Self::Integer),
            text.parse().ok().map(Self::Time),
        ];
        readings
            .into_iter()
            .flatten()
            .find(|each| each.to_string() == text)
            .unwrap_or_else(|| Self::Text(text.into()))
    }

    pub fn to_value(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Integer(value) => Value::Int(*value),
            Self::Float(value) => Value::Double(*value),
            Self::Text(_) | Self::Time(_) => Value::text(self.to_string()),
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Time(time) => f.write_str(&time.to_string().replace('T', " ")),
            _ => self.to_value().fmt(f),
        }
    }
}

impl Serialize for Literal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.collect_map([("null", true)]),
            Self::Bool(value) => value.serialize(serializer),
            Self::Integer(value) => value.serialize(serializer),
            Self::Float(value) => value.serialize(serializer),
            Self::Text(value) => value.serialize(serializer),
            Self::Time(value) => value.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(value) => Ok(Self::Bool(value)),
            toml::Value::Integer(value) => Ok(Self::Integer(value)),
            toml::Value::Float(value) if value.is_finite() => Ok(Self::Float(value)),
            toml::Value::String(value) => Ok(Self::Text(value)),
            toml::Value::Datetime(value) => Ok(Self::Time(value)),
            toml::Value::Table(table) if table == toml::toml! { null = true } => Ok(Self::Null),
            _ => Err(de::Error::custom(
                "expected text, a number, a date, true, false or { null = true }",
            )),
        }
    }
}

impl JsonSchema for Literal {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "number", "boolean", "object"],
            "properties": { "null": { "const": true } },
            "additionalProperties": false
        })
    }
}
