//! A column's settings: a bare role, or a table that has one.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Literal;
use crate::choices::Role;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnConfig {
    pub role: Role,
    pub from: Option<String>,
    pub default: Option<Literal>,
    pub value: Option<Literal>,
    pub placeholder: Option<Literal>,
    pub previous_column: Option<String>,
    pub current_column: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "ColumnConfig", deny_unknown_fields)]
struct LongForm {
    /// What a difference between the source and the current version does.
    role: Role,
    /// The source column, where its name differs.
    from: Option<String>,
    /// Replaces NULL, after the lookups. In a carried column, the value of a member's first version.
    default: Option<Literal>,
    /// A constant, in place of a source column.
    value: Option<Literal>,
    /// What a placeholder holds here instead of NULL.
    placeholder: Option<Literal>,
    /// Type 3: the column to which the old value moves when this one changes.
    previous_column: Option<String>,
    /// Type 6: the column in which all the member's versions show the newest value.
    current_column: Option<String>,
}

impl ColumnConfig {
    /// The source column that fills the dimension column `name`, if one does.
    pub fn source_column<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        (self.role.has_source() && self.value.is_none())
            .then(|| self.from.as_deref().unwrap_or(name))
    }
}

impl From<Role> for ColumnConfig {
    fn from(role: Role) -> Self {
        Self {
            role,
            ..Self::default()
        }
    }
}

impl Serialize for ColumnConfig {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == self.role.into() {
            self.role.serialize(serializer)
        } else {
            LongForm::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for ColumnConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EitherForm;
        impl<'de> de::Visitor<'de> for EitherForm {
            type Value = ColumnConfig;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a role such as \"changing\", or { role = \"changing\", from = \"…\" }")
            }

            fn visit_str<E: de::Error>(self, role: &str) -> Result<ColumnConfig, E> {
                Role::deserialize(StrDeserializer::new(role)).map(ColumnConfig::from)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<ColumnConfig, A::Error> {
                LongForm::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(EitherForm)
    }
}

impl JsonSchema for ColumnConfig {
    fn schema_name() -> Cow<'static, str> {
        "Column".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Role>(), LongForm::json_schema(generator)] })
    }
}
