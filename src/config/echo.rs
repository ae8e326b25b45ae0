//! How much of a faulty line a message may repeat.
//!
//! A file that cannot be read as a config may be a file of secrets, or have a password under a name
//! that dimwiz does not know. So a value is shown only where it belongs to a known setting, or to a
//! column.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::schema::Node;
use crate::text;

/// A bare name before an `=`, at the start of a line or of an entry in an inline table.
static NAME: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:^|[{,])[^={},]*?([\w-]+)\W*?=").ok());

/// `above` is the file's text up to the line.
pub fn faulty_line(line: &str, above: &str) -> String {
    let heading = above
        .lines()
        .map(str::trim)
        .rfind(|line| line.starts_with('['));
    let names_a_column = heading.is_some_and(|heading| heading.starts_with("[columns"));
    if !line.contains('=') {
        let is_harmless = heading.is_some() || line.trim_start().starts_with(['[', '`']);
        return if is_harmless {
            text::redact_line(line)
        } else {
            "…".into()
        };
    }
    let Some(pattern) = NAME.as_ref().filter(|pattern| pattern.is_match(line)) else {
        return "…".into();
    };
    let mut names = pattern
        .captures_iter(line)
        .skip(usize::from(names_a_column));
    let unknown = names.find(|name| !Node::root().contains(&name[1]));
    match unknown.and_then(|name| name.get(0)) {
        Some(unknown) => text::redact_line(&format!("{} …", &line[..unknown.end()])),
        None => text::redact_line(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_of_settings_and_columns_are_shown() {
        for (above, line, shown) in [
            ("", "PW=hunter2", "PW= …"),
            ("", "export PW='hunter2'", "export PW= …"),
            ("", "hunter2", "…"),
            ("[dimension]", r#"pass = "hunter2""#, "pass = …"),
            (
                "",
                r#"dimension = { table = "t", "pass" = "a,b=c" }"#,
                r#"dimension = { table = "t", "pass" = …"#,
            ),
            ("[source]", r#"file = "C:\data"#, r#"file = "C:\data"#),
            ("[columns]", "City = historical", "City = historical"),
        ] {
            assert_eq!(faulty_line(line, above), shown);
        }
    }
}
