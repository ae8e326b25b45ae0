//! Keeping the passwords in a package's queries and expressions out of configs and messages.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::text::redact;

/// Replaces each password by `***`.
pub fn without_passwords(text: &str) -> String {
    const OPENROWSET_LOGIN: &str = r"('\s*;\s*N?'[^']*'\s*;\s*N?')(?:[^']|'')*";
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(OPENROWSET_LOGIN).ok());
    match PATTERN.as_ref() {
        Some(pattern) => redact(&pattern.replace_all(text, "${1}***")),
        None => redact(text),
    }
}

/// An expression may build a password from pieces, so all that follows the start of one goes.
pub fn cut_at_password(text: &str) -> String {
    let hidden = without_passwords(text);
    match hidden.split_once("***") {
        Some((before, _)) if hidden != text => format!("{before}***"),
        _ => hidden,
    }
}
