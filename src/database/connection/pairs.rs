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

/// `name=value`, with the value in quotes if it needs them.
pub fn written(name: &str, value: &str) -> String {
    let needs_quotes =
        value.contains(';') || value.starts_with(['"', '\'', '{']) || value.trim() != value;
    if needs_quotes {
        format!("{name}={}", escape(value, None))
    } else {
        format!("{name}={value}")
    }
}

pub fn settings(mut text: &str) -> Result<Vec<(String, String)>> {
    let mut settings = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        if text.is_empty() {
            return Ok(settings);
        }
        let Some((setting, rest)) = setting(text) else {
            // The part is not shown, since it may be the rest of a password.
            let number = settings.len() + 1;
            let message = format!("part {number} of the connection is not Name=value");
            return Err(Error::config(message).hint(QUOTING));
        };
        settings.push(setting);
        text = rest;
    }
}

/// The name and value at the start of `text`, and what follows them.
fn setting(text: &str) -> Option<((String, String), &str)> {
    let (name, rest) = text.split_once('=')?;
    if name.contains(';') {
        return None;
    }
    let (value, rest) = value(rest.trim_start())?;
    Some(((name.trim().to_string(), value), rest))
}

/// The value at the start of `text`, and what follows it.
fn value(text: &str) -> Option<(String, &str)> {
    let Some(closer) = text.chars().next().and_then(closer_of) else {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        return Some((value.trim_end().to_string(), rest));
    };
    let mut value = String::new();
    let mut rest = &text[1..];
    loop {
        let (part, after) = rest.split_once(closer)?;
        value += part;
        let Some(more) = after.strip_prefix(closer) else {
            let ends_here = matches!(after.trim_start().chars().next(), None | Some(';'));
            return ends_here.then_some((value, after));
        };
        // A doubled closer stands for itself.
        value.push(closer);
        rest = more;
    }
}
