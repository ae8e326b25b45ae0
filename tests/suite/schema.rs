//! What dimwiz gives to editors and shells.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::Warehouse;

fn schema() -> Value {
    Warehouse::sqlite().call(&["schema"]).exits(0).json()
}

fn is_valid(value: &Value, schema: &Value) -> bool {
    match schema.as_object() {
        Some(rules) => rules.keys().all(|keyword| obeys(value, schema, keyword)),
        None => schema == true,
    }
}

/// Knows the keywords that the schema uses. Any other fails the test.
fn obeys(value: &Value, schema: &Value, keyword: &str) -> bool {
    let rule = &schema[keyword];
    match keyword {
        "type" => has_type(value, rule) || items(rule).any(|name| has_type(value, name)),
        "enum" => items(rule).any(|each| each == value),
        "const" => rule == value,
        "anyOf" => items(rule).any(|each| is_valid(value, each)),
        "allOf" => items(rule).all(|each| is_valid(value, each)),
        "required" => {
            !value.is_object()
                || items(rule).all(|name| value.get(name.as_str().unwrap()).is_some())
        }
        "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
        "items" => items(value).all(|item| is_valid(item, rule)),
        "properties" => fields(value)
            .all(|(name, field)| rule.get(name).is_none_or(|inner| is_valid(field, inner))),
        "additionalProperties" => fields(value)
            .all(|(name, field)| schema["properties"].get(name).is_some() || is_valid(field, rule)),
        "$schema" | "title" | "description" | "default" | "format" => true,
        _ => panic!("unknown keyword {keyword}"),
    }
}

fn has_type(value: &Value, name: &Value) -> bool {
    match value {
        Value::Number(number) => name == "number" || (name == "integer" && number.is_i64()),
        Value::String(_) => name == "string",
        Value::Bool(_) => name == "boolean",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
        Value::Null => name == "null",
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// As editors do, this gives a date to the schema as a string.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Table(table) => table
            .into_iter()
            .map(|(name, value)| (name, as_json(value)))
            .collect(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        value => json!(value),
    }
}

#[test]
fn every_example_config_is_valid() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let schema = schema();
    let mut checked = 0;
    let files = ["assets/demo", "docs"]
        .into_iter()
        .flat_map(|folder| root.join(folder).read_dir().unwrap());
    for path in files
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")])
    {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let configs = match path.extension().and_then(|end| end.to_str()) {
            Some("toml") => vec![text.as_str()],
            Some("md") => text
                .split("```toml\n")
                .skip(1)
                .filter_map(|rest| rest.split("```").next())
                .collect(),
            _ => continue,
        };
        for config in configs {
            // The docs also list a setting's alternatives, which is no config.
            if !config.lines().any(|line| line.starts_with('[')) {
                continue;
            }
            assert!(
                is_valid(&as_json(toml::from_str(config).unwrap()), &schema),
                "{}:\n{config}",
                path.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 2);
    for wrong in [
        json!({"columns": {"a": "kee"}}),
        json!({"history": {"strat": "a"}}),
        json!({"version": "1"}),
    ] {
        assert!(!is_valid(&wrong, &schema), "{wrong}");
    }
}

#[test]
fn every_setting_is_described() {
    fn undescribed(schema: &Value) -> Vec<String> {
        let mut names = Vec::new();
        for (name, setting) in fields(&schema["properties"]) {
            // `{ null = true }` is a value, not a setting.
            if !setting["description"].is_string() && setting.get("const").is_none() {
                names.push(name.clone());
            }
        }
        for part in fields(schema).map(|(_, part)| part).chain(items(schema)) {
            names.extend(undescribed(part));
        }
        names
    }
    let schema = schema();
    assert!(schema["properties"]["history"]["properties"]["end_gap"].is_object());
    assert_eq!(undescribed(&schema), [""; 0]);
}

#[test]
fn completions_know_the_commands_and_flags() {
    let w = Warehouse::sqlite();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let outcome = w.call(&["completions", shell]);
        assert!(
            ["history", "repair-sql"]
                .iter()
                .all(|word| outcome.exits(0).stdout.contains(word)),
            "{shell}"
        );
    }
    assert!(
        w.call(&["completions", "cmd"])
            .exits(2)
            .stderr
            .contains("powershell")
    );
}
