//! How a database spells names, parameters and values.

use itertools::Itertools;

use crate::database::lexer::Lexer;
use crate::database::{Column, TableName};
use crate::text::is_terminal_control;
use crate::value::Value;

pub trait Syntax {
    fn lexer(&self) -> Lexer;

    fn quote(&self, name: &str) -> String;

    fn table(&self, name: &TableName) -> String {
        // In `Staging..Customer` the schema is left out.
        name.parts()
            .map(|part| {
                if part.is_empty() {
                    String::new()
                } else {
                    self.quote(part)
                }
            })
            .join(".")
    }

    fn temporary_table(&self, name: &str) -> String;

    fn column_list(&self, columns: &[&Column]) -> String {
        columns
            .iter()
            .map(|column| self.quote(&column.name))
            .join(", ")
    }

    /// A column in a select list, in a type that the driver reads exactly.
    fn selected(&self, column: &Column) -> String {
        self.quote(&column.name)
    }

    /// Parameters are numbered from 1.
    fn parameter(&self, number: usize) -> String;

    /// What is bound for a variable's text.
    fn parameter_value(&self, text: &str) -> Value<'static> {
        Value::text(text.to_string())
    }

    /// Whether a user's query may have names of its own that start with `@`.
    fn has_own_variables(&self, _sql: &str) -> bool {
        false
    }

    /// Whether a user's query can stand in another's FROM.
    fn can_nest(&self, _sql: &str) -> bool {
        true
    }

    /// For scripts that people read and run. A load binds its values.
    fn literal(&self, value: &Value<'_>) -> String;

    fn text_literal(&self, text: &str) -> String {
        self.literal(&Value::text(text))
    }
}

pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn double_quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Of bytes, without the `0x`.
pub fn hex_digits(bytes: &Value<'_>) -> String {
    bytes.to_string().split_off(2)
}

/// For a value that is neither text nor bytes.
pub fn standard_literal(value: &Value<'_>) -> String {
    match value {
        Value::Null | Value::Blank => "NULL".into(),
        Value::Bool(value) => u8::from(*value).to_string(),
        Value::Int(_) | Value::Decimal(_) => value.to_string(),
        Value::Real(number) if number.is_finite() => format!("{number:e}"),
        Value::Double(number) if number.is_finite() => format!("{number:e}"),
        _ => single_quoted(&value.to_string()),
    }
}

/// How text is written. Characters that a terminal, a script runner or a server setting could act
/// on go by number.
pub struct TextStyle {
    /// What stands before the opening quote.
    pub prefix: &'static str,
    /// The function that gives a character for its number.
    pub by_number: &'static str,
    pub concatenation: &'static str,
    /// The character that this database or its tools act on.
    pub special: char,
}

impl TextStyle {
    pub fn literal(&self, text: &str) -> String {
        self.join(&self.parts(text))
    }

    pub fn parts(&self, text: &str) -> Vec<String> {
        let mut parts = Vec::new();
        for (is_special, run) in &text
            .chars()
            .chunk_by(|c| is_terminal_control(*c) || *c == self.special)
        {
            if is_special {
                parts.extend(run.map(|c| format!("{}({})", self.by_number, u32::from(c))));
            } else {
                parts.push(format!(
                    "{}{}",
                    self.prefix,
                    single_quoted(&String::from_iter(run))
                ));
            }
        }
        parts
    }

    pub fn join(&self, parts: &[String]) -> String {
        match parts {
            [] => format!("{}''", self.prefix),
            [only] => only.clone(),
            _ => format!("({})", parts.join(self.concatenation)),
        }
    }
}
