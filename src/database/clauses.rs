//! Pieces of SQL that every database spells alike.

use std::fmt::Display;

use itertools::Itertools;

pub const NEVER: &str = "1 = 0";
pub const ALWAYS: &str = "1 = 1";

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().join(", ")
}

pub fn any(conditions: impl IntoIterator<Item = String>) -> String {
    let joined = conditions.into_iter().join(" OR ");
    if joined.is_empty() {
        NEVER.into()
    } else {
        format!("({joined})")
    }
}

pub fn all(conditions: impl IntoIterator<Item = String>) -> String {
    let joined = conditions.into_iter().join(" AND ");
    if joined.is_empty() {
        ALWAYS.into()
    } else {
        joined
    }
}

/// 1 or 0, where T-SQL has no truth values to select, and NULL counts as false.
pub fn bit(condition: impl Display) -> String {
    format!("CASE WHEN {condition} THEN 1 ELSE 0 END")
}

/// The value of the first condition that holds.
pub fn case(arms: impl IntoIterator<Item = (String, String)>, otherwise: impl Display) -> String {
    let arms: String = arms
        .into_iter()
        .filter(|(when, _)| when != NEVER)
        .map(|(when, then)| format!(" WHEN {when} THEN {then}"))
        .collect();
    if arms.is_empty() {
        otherwise.to_string()
    } else {
        format!("CASE{arms} ELSE {otherwise} END")
    }
}

pub fn outside(value: &str, min: impl Display, max: impl Display) -> String {
    format!("{value} NOT BETWEEN {min} AND {max}")
}

pub fn rtrim_if(is_padded: bool, text: &str) -> String {
    if is_padded {
        format!("RTRIM({text})")
    } else {
        text.into()
    }
}
