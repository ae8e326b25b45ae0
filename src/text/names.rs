//! Comparing the names of columns and tables, and suggesting one for a misspelling.

use itertools::Itertools;

/// A name without the differences that people do not mean: case, spaces and underscores.
pub fn plain_name(name: &str) -> String {
    plain_letters(name).collect()
}

fn plain_letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !c.is_whitespace() && *c != '_')
        .flat_map(char::to_lowercase)
}

pub fn same_name(a: &str, b: &str) -> bool {
    // From the end, where the names of a wide table differ.
    fn ascii_letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .rev()
            .filter(|c| !matches!(c, b'\t'..=b'\r' | b' ' | b'_'))
            .map(|c| c.to_ascii_lowercase())
    }
    if a.is_ascii() && b.is_ascii() {
        ascii_letters(a).eq(ascii_letters(b))
    } else {
        plain_letters(a).eq(plain_letters(b))
    }
}

pub fn same_but_for_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        a.to_lowercase() == b.to_lowercase()
    }
}

/// The positions of the names that match best: exactly, or else whatever their case.
pub fn matches_by_case<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Vec<usize> {
    let exact: Vec<usize> = names.clone().positions(|name| name == wanted).collect();
    if !exact.is_empty() {
        return exact;
    }
    names
        .positions(|name| same_but_for_case(name, wanted))
        .collect()
}

/// As [`matches_by_case`], or else whatever their spaces and underscores.
pub fn matches_loosely<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Vec<usize> {
    let close = matches_by_case(wanted, names.clone());
    if !close.is_empty() {
        return close;
    }
    names.positions(|name| same_name(name, wanted)).collect()
}

/// A hint for an unknown name: the nearest valid one, or the first few.
pub fn suggest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let names: Vec<&str> = names.into_iter().collect();
    let scored = names.iter().map(|name| (similarity(wanted, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => "There are none to choose from.".to_string(),
        Some((score, name)) if score > 1.2 => format!("Did you mean `{name}`?"),
        Some(_) => {
            let listed = names.iter().take(LISTED).join(", ");
            let more = if names.len() > LISTED { ", …" } else { "." };
            format!("Choose from: {listed}{more}")
        }
    }
}

/// From 0 to 2.
fn similarity(a: &str, b: &str) -> f64 {
    let a = plain_name(a);
    let b = plain_name(b);
    strsim::jaro_winkler(&a, &b) + strsim::normalized_damerau_levenshtein(&a, &b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_the_same_when_their_plain_names_are() {
        let names = [
            "List Price",
            "list_price",
            "LIST\u{b}PRICE",
            "list\u{a0}price",
            "Price",
            "Prix é",
            "PRIX_É",
            "",
            "_",
        ];
        for (a, b) in names.iter().flat_map(|a| names.map(|b| (a, b))) {
            assert_eq!(
                same_name(a, b),
                plain_name(a) == plain_name(b),
                "{a:?} and {b:?}"
            );
            assert_eq!(
                same_but_for_case(a, &b.to_uppercase()),
                a.to_lowercase() == b.to_lowercase(),
                "{a:?} and {b:?}"
            );
        }
    }

    #[test]
    fn the_nearest_name_is_suggested() {
        assert_eq!(suggest("ctiy", ["code", "city"]), "Did you mean `city`?");
        assert_eq!(suggest("zzz", ["code", "city"]), "Choose from: code, city.");
    }
}
