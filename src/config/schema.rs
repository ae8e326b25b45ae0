//! The config's JSON Schema, and what it says about a setting.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde::Deserialize;
use serde_json::Value as Json;

use super::settings::{Config, Mark};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Config>()
});

/// The schema for editors: without the marks, and with each description on one line.
pub fn json_schema() -> Json {
    let mut schema = SCHEMA.clone();
    RecursiveTransform(publish).transform(&mut schema);
    schema.to_value()
}

fn publish(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.shift_remove(Mark::KEYWORD);
    if let Some(Json::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// The part of the schema that describes one setting, one section, or the whole config.
#[derive(Clone, Copy)]
pub struct Node(&'static Json);

impl Node {
    pub fn root() -> Self {
        Self(SCHEMA.as_value())
    }

    pub fn at(path: &[impl AsRef<str>]) -> Option<Self> {
        path.iter()
            .try_fold(Self::root(), |node, part| node.child(part.as_ref()))
    }

    /// A setting by its name, or any entry of an array or of a map such as `[columns]`.
    pub fn child(self, name: &str) -> Option<Self> {
        self.setting(name).or_else(|| self.entry())
    }

    pub fn setting(self, name: &str) -> Option<Self> {
        self.keyword("properties")?.get(name).map(Self)
    }

    /// What the entries of an array or a map are like.
    pub fn entry(self) -> Option<Self> {
        let entry = self
            .keyword("items")
            .or_else(|| self.keyword("additionalProperties"))?;
        entry.is_object().then_some(Self(entry))
    }

    /// In the order of their definition.
    pub fn settings(self) -> impl Iterator<Item = (&'static str, Self)> {
        let properties = self.keyword("properties").and_then(Json::as_object);
        properties
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    /// Whether it has a setting of this name, at any depth.
    pub fn contains(self, name: &str) -> bool {
        self.settings()
            .any(|(own, inner)| own == name || inner.contains(name))
            || self.entry().is_some_and(|entry| entry.contains(name))
    }

    pub fn mark(self) -> Option<Mark> {
        Mark::deserialize(self.0.get(Mark::KEYWORD)?).ok()
    }

    /// The keyword's value here, or in the first alternative that has it.
    pub fn keyword(self, keyword: &str) -> Option<&'static Json> {
        if let Some(value) = self.0.get(keyword) {
            return Some(value);
        }
        let lists = ["anyOf", "allOf"]
            .into_iter()
            .filter_map(|list| self.0[list].as_array());
        lists
            .flatten()
            .find_map(|alternative| Self(alternative).keyword(keyword))
    }
}
