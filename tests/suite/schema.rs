//! What dimwiz gives to editors and shells.

use serde_json::{Value, json};

use crate::harness::Warehouse;

fn schema() -> Value {
    Warehouse::sqlite().call(&["schema"]).exits(0).json()
}

/// The keywords that the schema uses. Any other fails the test.
fn is_valid(value: &Value, schema: &Value) -> bool {
    let Some(rules) = schema.as_object() else {
        return schema == true;
    };
    let has_type = |name: &Value| match value {
        Value::Number(number) => name == "number" || (name == "integer" && number.is_i64()),
        Value::String(_) => name == "string",
        Value::Bool(_) => name == "boolean",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
        Value::Null => name == "null",
    };
    rules.iter().all(|(keyword, rule)| {
        let (mut listed, mut fields) = (
            rule.as_array().into_iter().flatten(),
            value.as_object().into_iter().flatten(),
        );
        match keyword.as_str() {
            "type" => has_type(rule) || listed.any(has_type),
            "enum" => listed.any(|each| each == value),
            "const" => rule == value,
            "anyOf" => listed.any(|each| is_valid(value, each)),
            "allOf" => listed.all(|each| is_valid(value, each)),
            "required" => {
                !value.is_object() || listed.all(|name| value.get(name.as_str().unwrap()).is_some())
            }
            "minimum" => value
                .as_f64()
                .is_none_or(|number| Some(number) >= rule.as_f64()),
            "items" => value
                .as_array()
                .into_iter()
                .flatten()
                .all(|item| is_valid(item, rule)),
            "properties" => fields
                .all(|(name, field)| rule.get(name).is_none_or(|inner| is_valid(field, inner))),
            "additionalProperties" => fields.all(|(name, field)| {
                schema["properties"].get(name).is_some() || is_valid(field, rule)
            }),
            "$schema" | "title" | "description" | "default" | "format" => true,
            _ => panic!("unknown keyword {keyword}"),
        }
    })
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
    let (root, schema, mut checked) = (
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")),
        schema(),
        0,
    );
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
        let own = schema["properties"].as_object().into_iter().flatten();
        // `{ null = true }` is a value, not a setting.
        let bare =
            own.filter(|(_, each)| !each["description"].is_string() && each.get("const").is_none());
        let inner = schema
            .as_object()
            .into_iter()
            .flat_map(|object| object.values());
        let inner = inner
            .chain(schema.as_array().into_iter().flatten())
            .flat_map(undescribed);
        bare.map(|(name, _)| name.clone()).chain(inner).collect()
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
