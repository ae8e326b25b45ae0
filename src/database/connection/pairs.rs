//! `Name=value;Name="value"`, as ADO.NET, OLE DB and ODBC write it.

use crate::error::{Error, Result};

const QUOTING: &str =
    "Write Name=value pairs with ; between them. Put a value that holds ; in double quotes.";

fn closer_of(opener: char) -> Option<char> {
    match opener {
        '"' | '\'' => Some(opener),
        '{' => Some('}'),
        _ => None,
    }
}

/// Spells a value for a place that follows the character `previous`, which may have opened a quote.
pub fn escape(value: &str, previous: Option<char>) -> String {
    match previous.and_then(closer_of) {
        Some(closer) => value.replace(closer, &format!("{closer}{closer}")),
        None => format!("\"{}\"", escape(value, Some('"'))),
    }
}

pub fn settings(mut text: &str) -> Result<Vec<(String, String)>> {
    let mut settings = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        if text.is_empty() {
            return Ok(settings);
        }
        // The part is not shown, since it may be the rest of a password.
        let malformed = || {
            Error::config(format!(
                "part {} of the connection is not Name=value",
                settings.len() + 1
            ))
            .hint(QUOTING)
        };
        let (name, rest) = text
            .split_once('=')
            .filter(|(name, _)| !name.contains(';'))
            .ok_or_else(malformed)?;
        let (value, rest) = value(rest.trim_start()).ok_or_else(malformed)?;
        settings.push((name.trim().to_string(), value));
        text = rest;
    }
}

/// The value at the start of `text`, and what follows it.
fn value(text: &str) -> Option<(String, &str)> {
    let Some(closer) = text.chars().next().and_then(closer_of) else {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        return Some((value.trim_end().to_string(), rest));
    };
    let (mut value, mut rest) = (String::new(), &text[1..]);
    loop {
        let (part, after) = rest.split_once(closer)?;
        value += part;
        match after.strip_prefix(closer) {
            Some(more) => (value, rest) = (format!("{value}{closer}"), more),
            None => {
                return after
                    .trim_start()
                    .chars()
                    .next()
                    .is_none_or(|next| next == ';')
                    .then_some((value, after));
            }
        }
    }
}
