//! Files of `NAME=value` lines, by the dotenv conventions.
//!
//! Parsed here because the dotenv crates read `$` or `\` specially, which alters passwords and
//! paths.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{Error, Result};

pub fn parse(text: &str, path: &Path) -> Result<HashMap<String, String>> {
    let mut values = HashMap::new();
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let line = line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let assignment = line.strip_prefix("export ").unwrap_or(line);
        let Some((name, written)) = assignment.split_once('=') else {
            return Err(bad_line(path, number, "has no `=`").hint("Write each line as NAME=value."));
        };
        let value = match written.trim_start().split_at_checked(1) {
            Some((quote @ ("\"" | "'"), rest)) => {
                let more = lines.by_ref().map(|(line, _)| line);
                quoted(rest, quote, more).ok_or_else(|| {
                    bad_line(path, number, "has a quote that does not close")
                        .hint("Put a value that starts with a quote in the other quotes.")
                })?
            }
            _ => without_comment(written).trim().to_string(),
        };
        values.insert(name.trim().to_string(), value);
    }
    Ok(values)
}

/// Names the line by its number alone, since it may hold a password.
fn bad_line(path: &Path, number: usize, what: &str) -> Error {
    Error::config(format!("{} line {number} {what}", path.display()))
}

/// A `#` starts a comment only after a space, so `a#b` is a value.
fn without_comment(text: &str) -> &str {
    let comment = text
        .match_indices('#')
        .find(|(at, _)| text[..*at].ends_with(char::is_whitespace));
    comment.map_or(text, |(at, _)| &text[..at])
}

/// The value runs, over several lines if need be, to the first quote that only a comment follows.
fn quoted<'a>(first: &'a str, quote: &str, more: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut value = String::new();
    for line in std::iter::once(first).chain(more) {
        let closing = line
            .match_indices(quote)
            .find(|(at, _)| without_comment(&line[at + 1..]).trim().is_empty());
        if let Some((at, _)) = closing {
            value += &line[..at];
            if quote == "\"" {
                value = value.replace("\\\"", "\"");
            }
            return Some(value);
        }
        value.extend([line, "\n"]);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_lose_their_quotes_and_comments_and_nothing_else() {
        for (line, wanted) in [
            ("A=CRM # note", "CRM"),
            ("export A = 'a # b' # it's a note", "a # b"),
            (r#"A="say \"hi\"" # note"#, r#"say "hi""#),
            ("A=p#ss$word", "p#ss$word"),
            ("A=#1", "#1"),
            ("A= # nothing", ""),
            (r#"A="C:\new\""#, r"C:\new\"),
            (r"A=Data Source=DB1\DW;UID=me", r"Data Source=DB1\DW;UID=me"),
            ("A='two\r\nlines'\r\nB=1", "two\nlines"),
        ] {
            assert_eq!(
                parse(line, Path::new("a.env")).unwrap()["A"],
                wanted,
                "{line}"
            );
        }
    }

    #[test]
    fn an_open_quote_is_refused_without_its_value() {
        let error = parse("A=1\nPW='hunter2\nB=2", Path::new("a.env")).unwrap_err();
        assert_eq!(
            error.message(),
            "a.env line 2 has a quote that does not close"
        );
    }
}
