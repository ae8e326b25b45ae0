//! What a setting's definition can say about it, besides its type and help.

use schemars::Schema;
use schemars::transform::Transform;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// For `#[serde(skip_serializing_if = "is_default")]`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How a setting differs from plain text, written as `#[schemars(transform = Mark::…)]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    /// The path of a file that a load reads, and what messages call it. It is expanded when the
    /// file is opened, follows the config to another folder, and no output may replace it.
    File(&'static str),
    /// Expanded when it is opened, since a password has to be escaped for its place. A SQLite path
    /// in it follows the config to another folder.
    Connection,
    /// Never expanded: a query, which takes parameters instead, or prose.
    Verbatim,
    /// Its variables need values only in a job that reads the source.
    SourceOnly,
    /// Its variables need values only in a job that adds rows.
    Constant,
    /// A table with too many settings for one line, so it is saved under a heading.
    OwnHeading,
}

impl Mark {
    /// Holds the mark in the schema. The published schema has none.
    pub const KEYWORD: &str = "x-mark";
}

impl Transform for Mark {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert(Self::KEYWORD.into(), json!(self));
    }
}
