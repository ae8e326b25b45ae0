//! The config's JSON Schema, and the check against it that finds every unknown name at once.

use schemars::generate::SchemaSettings;
use serde_json::Value as Json;

use super::Config;
use crate::error::Problem;
use crate::text::suggest;

pub fn json_schema() -> Json {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings
        .into_generator()
        .into_root_schema_for::<Config>()
        .to_value()
}

pub fn unknown_names(document: &toml::Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    visit(document, &json_schema(), &mut Vec::new(), &mut problems);
    problems
}

/// The schema, or the first of its alternatives, that has `keyword`.
fn with_keyword<'a>(schema: &'a Json, keyword: &str) -> Option<&'a Json> {
    if schema.get(keyword).is_some() {
        return Some(schema);
    }
    ["anyOf", "allOf"]
        .iter()
        .filter_map(|list| schema[list].as_array())
        .flatten()
        .find_map(|each| with_keyword(each, keyword))
}

fn visit(value: &toml::Value, schema: &Json, path: &mut Vec<String>, problems: &mut Vec<Problem>) {
    let problem = |message: String, hint: String, path: &[String]| Problem {
        setting: path.to_vec(),
        ..Problem::new(message).hint(hint)
    };
    match value {
        toml::Value::Table(table) => {
            let Some(schema) = with_keyword(schema, "additionalProperties") else {
                return;
            };
            for (name, value) in table {
                path.push(name.clone());
                match schema["properties"]
                    .get(name)
                    .unwrap_or(&schema["additionalProperties"])
                {
                    Json::Bool(false) => {
                        let known = schema["properties"].as_object().into_iter().flatten();
                        let hint = home_of(name)
                            .unwrap_or_else(|| suggest(name, known.map(|(name, _)| name.as_str())));
                        problems.push(problem(
                            format!("unknown setting `{}`", path.join(".")),
                            hint,
                            path,
                        ));
                    }
                    inner => visit(value, inner, path, problems),
                }
                path.pop();
            }
        }
        toml::Value::Array(items) => {
            let Some(schema) = with_keyword(schema, "items") else {
                return;
            };
            for (index, item) in items.iter().enumerate() {
                path.push(index.to_string());
                visit(item, &schema["items"], path, problems);
                path.pop();
            }
        }
        toml::Value::String(text) => {
            let Some(choices) =
                with_keyword(schema, "enum").and_then(|schema| schema["enum"].as_array())
            else {
                return;
            };
            if !choices.iter().any(|choice| choice == text) {
                let message = format!("`{}` cannot be \"{text}\"", path.join("."));
                problems.push(problem(
                    message,
                    suggest(text, choices.iter().filter_map(Json::as_str)),
                    path,
                ));
            }
        }
        _ => {}
    }
}

/// For a valid setting under the wrong heading.
fn home_of(name: &str) -> Option<String> {
    let schema = json_schema();
    let sections = schema["properties"].as_object()?.iter();
    let homes: Vec<String> = sections
        .filter(|(_, section)| section["properties"].get(name).is_some())
        .map(|(home, _)| format!("[{home}]"))
        .collect();
    (!homes.is_empty()).then(|| format!("`{name}` belongs under {}.", homes.join(" or ")))
}

/// Whether a setting has this name, under whatever heading.
pub fn is_setting(name: &str) -> bool {
    fn has(schema: &Json, name: &str) -> bool {
        match schema {
            Json::Object(parts) => {
                schema["properties"].get(name).is_some()
                    || parts.values().any(|part| has(part, name))
            }
            Json::Array(parts) => parts.iter().any(|part| has(part, name)),
            _ => false,
        }
    }
    has(&json_schema(), name)
}
