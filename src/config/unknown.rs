//! Finds every unknown setting and choice in a config at once, where serde would stop at the first.

use itertools::Itertools;
use serde_json::Value as Json;
use toml::{Table, Value};

use super::schema::Node;
use crate::error::Problem;
use crate::text::suggest;

pub fn problems(document: &Table) -> Vec<Problem> {
    let mut search = Search::default();
    search.visit_table(document, Node::root());
    search.problems
}

#[derive(Default)]
struct Search {
    /// Of the setting at hand.
    path: Vec<String>,
    problems: Vec<Problem>,
}

impl Search {
    fn visit(&mut self, value: &Value, node: Node) {
        match value {
            Value::Table(table) => self.visit_table(table, node),
            Value::Array(items) => self.visit_array(items, node),
            Value::String(text) => self.check_choice(text, node),
            _ => {}
        }
    }

    fn visit_table(&mut self, table: &Table, node: Node) {
        // Where no table belongs, serde reports the wrong type.
        if node.keyword("additionalProperties").is_none() {
            return;
        }
        for (name, value) in table {
            self.path.push(name.clone());
            match node.child(name) {
                Some(inner) => self.visit(value, inner),
                None => self.report_unknown(name, node),
            }
            self.path.pop();
        }
    }

    fn visit_array(&mut self, items: &[Value], node: Node) {
        if node.keyword("items").is_none() {
            return;
        }
        let Some(entry) = node.entry() else {
            return;
        };
        for (index, item) in items.iter().enumerate() {
            self.path.push(index.to_string());
            self.visit(item, entry);
            self.path.pop();
        }
    }

    fn check_choice(&mut self, text: &str, node: Node) {
        let Some(choices) = node.keyword("enum").and_then(Json::as_array) else {
            return;
        };
        if !choices.iter().any(|choice| choice == text) {
            let message = format!("`{}` cannot be \"{text}\"", self.path.join("."));
            self.report(
                message,
                suggest(text, choices.iter().filter_map(Json::as_str)),
            );
        }
    }

    fn report_unknown(&mut self, name: &str, section: Node) {
        let known = section.settings().map(|(known, _)| known);
        let hint = right_section_hint(name).unwrap_or_else(|| suggest(name, known));
        self.report(format!("unknown setting `{}`", self.path.join(".")), hint);
    }

    fn report(&mut self, message: String, hint: String) {
        self.problems.push(Problem {
            setting: self.path.clone(),
            ..Problem::new(message).hint(hint)
        });
    }
}

/// For a valid setting under the wrong heading.
fn right_section_hint(name: &str) -> Option<String> {
    let headings = Node::root()
        .settings()
        .filter(|(_, section)| section.setting(name).is_some())
        .map(|(heading, _)| format!("[{heading}]"))
        .join(" or ");
    if headings.is_empty() {
        return None;
    }
    Some(format!("`{name}` belongs under {headings}."))
}
