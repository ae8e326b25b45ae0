//! Names, counts and users' text in messages.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Shows control characters instead of letting a terminal obey them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_obeyed) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_obeyed(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// The same, but line breaks and tabs lay the text out.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| {
        line.split('\t')
            .map(printable)
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The same for JSON, whose own rules escape only the controls below the space.
pub fn printable_json(json: &str) -> String {
    // Plain ASCII also survives PowerShell, which reads a program's output in the console's code page.
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

pub fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Keeps a spreadsheet from running a cell as a formula. Numbers stay as they are.
pub fn inert(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The text that [`inert`] was given.
pub fn before_inert(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| needs_apostrophe(rest))
        .unwrap_or(text)
}

/// Text with apostrophes of its own before a formula gets one more, so that they are told from the added one.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_number = text.get(1..).is_some_and(|rest| {
        rest.bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
    });
    match text.trim_start_matches(' ').bytes().next() {
        Some(b'+' | b'-') if is_number || text.parse::<f64>().is_ok_and(f64::is_finite) => false,
        first => matches!(
            first,
            Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r' | b'\n')
        ),
    }
}

/// Shortens a value for a one-line message, and spells out the characters that look like a space or like nothing.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let end = text
        .char_indices()
        .nth(LONGEST)
        .map_or(text.len(), |(end, _)| end);
    let shown = |c: char| {
        if is_invisible(c) {
            c.escape_unicode().to_string()
        } else {
            c.to_string()
        }
    };
    printable(&text[..end])
        .chars()
        .map(shown)
        .chain((end < text.len()).then(|| "…".into()))
        .collect()
}

pub fn is_invisible(c: char) -> bool {
    (c.is_whitespace() && c != ' ')
        || matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
        )
}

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
    let exact = positions(names.clone(), |name| name == wanted);
    if exact.is_empty() {
        positions(names, |name| same_but_for_case(name, wanted))
    } else {
        exact
    }
}

/// As [`matches_by_case`], or else whatever their spaces and underscores.
pub fn matches_loosely<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Vec<usize> {
    let close = matches_by_case(wanted, names.clone());
    if close.is_empty() {
        positions(names, |name| same_name(name, wanted))
    } else {
        close
    }
}

fn positions<'a>(
    names: impl Iterator<Item = &'a str>,
    matches: impl Fn(&str) -> bool,
) -> Vec<usize> {
    names
        .enumerate()
        .filter(|(_, name)| matches(name))
        .map(|(at, _)| at)
        .collect()
}

/// A hint for an unknown name: the nearest valid one, or the first few.
pub fn suggest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let names: Vec<&str> = names.into_iter().collect();
    let plain = plain_name(wanted);
    let likeness = |name: &str| {
        let name = plain_name(name);
        strsim::jaro_winkler(&plain, &name) + strsim::normalized_damerau_levenshtein(&plain, &name)
    };
    match names
        .iter()
        .map(|name| (likeness(name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
    {
        None => "There are none to choose from.".to_string(),
        Some((likeness, name)) if likeness > 1.2 => format!("Did you mean `{name}`?"),
        Some(_) => {
            let more = if names.len() > LISTED { ", …" } else { "." };
            format!(
                "Choose from: {}{more}",
                names[..names.len().min(LISTED)].join(", ")
            )
        }
    }
}

/// 1234567 as "1,234,567".
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 row", "2 rows".
pub fn counted(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

/// The name in `NAME=value`.
pub fn assigned_name(text: &str) -> Option<&str> {
    let (name, _) = text.split_once('=')?;
    name.chars()
        .all(|c| c.is_alphanumeric() || c == '_')
        .then_some(name)
}

/// Hides the passwords and tokens in connection strings, wherever they stand in `text`. `${NAME}` stays.
pub fn redact(text: &str) -> String {
    const IN_URL: &str = r"(://[^:/\s]*:)([^\r\n]*)(@)";
    // A URL that lacks its scheme, or a slash of it.
    const IN_BROKEN_URL: &str = r#"((?:^|connection\s*=\s*["'])[^:=\s]{2,}:)(/?[^/\s][^\r\n]*)(@)"#;
    const IN_PAIRS: &str = r#"(?i)((?:pass[ _]*word|pwd|access[ _]*token)["']?\s*=\s*)(\{(?:[^}]|\}\})*\}|\\"(?:\\"\\"|[^"\r\n])*"|"(?:[^"\r\n]|"")*"|'(?:[^'\r\n]|'')*'|[^;\r\n]*)()"#;
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| compiled(&[IN_URL, IN_BROKEN_URL, IN_PAIRS]));
    let is_reference = |secret: &str| {
        let secret = secret.trim_matches(['"', '\'', '\\', ' ']);
        secret
            .strip_prefix("${")
            .and_then(|rest| rest.split_once('}'))
            .is_some_and(|(_, rest)| rest.is_empty())
    };
    PATTERNS.iter().fold(text.to_string(), |text, pattern| {
        let hide = |found: &Captures| match is_reference(&found[2]) || found[1].ends_with("sqlite:")
        {
            true => found[0].to_string(),
            false => format!("{}***{}", &found[1], &found[3]),
        };
        pattern.replace_all(&text, hide).into_owned()
    })
}

/// For a config's line that is at fault, where a password may not begin or end where it seems to.
pub fn redact_line(line: &str) -> String {
    const SETTING: &str =
        r#"(?i)^((?:.*?[{,.])??\s*["']?connection\b["']?\s*=?)(\s*[^=\s].*[:=@;].*)$"#;
    const HARMLESS: &str = r#"^\s*["'](sqlite:|\$\{\w+\}["'])"#;
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[SETTING, HARMLESS]));
    let line = match PATTERNS[0]
        .captures(line)
        .filter(|found| !PATTERNS[1].is_match(&found[2]))
    {
        Some(found) => format!("{} …", found[1].trim_end()),
        None => line.to_string(),
    };
    let redacted = redact(&line);
    match redacted.split_once("***").filter(|_| redacted != line) {
        Some((before, _)) => format!("{before}***…"),
        None => redacted,
    }
}

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    patterns
        .iter()
        .filter_map(|pattern| Regex::new(pattern).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown() {
        assert_eq!(printable("a\u{1b}[2J\tb 東"), "a\\u{1b}[2J\\tb 東");
    }

    #[test]
    fn lines_keep_their_layout_and_json_its_meaning() {
        assert_eq!(printable_lines("a\tb\r\nc\rd\u{9b}"), "a\tb\nc\\rd\\u{9b}");
        assert_eq!(
            printable_json("{\n\"\u{9b}\u{202e}é\"}"),
            "{\n\"\\u009b\\u202e\\u00e9\"}"
        );
    }

    #[test]
    fn formulas_are_marked_as_text_and_numbers_are_not() {
        for formula in [
            "=1",
            "+A1",
            "-1+1",
            "@x",
            " =1",
            "\t=1",
            "\r=1",
            "\n=1",
            "-inf",
            "+1 555 0100",
            "-2+3e1",
        ] {
            assert_eq!(inert(formula), format!("'{formula}"));
            for text in [
                formula.to_string(),
                format!("'{formula}"),
                "'t Hoekje".into(),
                "'-1".into(),
            ] {
                assert_eq!(before_inert(&inert(&text)), text);
            }
        }
        for kept in ["-12.5", "+7", "-1.234,50", "-1e-7", "-", "a=b", ""] {
            assert_eq!(inert(kept), kept);
        }
    }

    #[test]
    fn a_faulty_line_shows_no_connection_that_could_hold_a_password() {
        assert_eq!(redact_line("connection = 'mssql://me:pw"), "connection = …");
        assert_eq!(
            redact_line("source = { connection = 'Pwd pw;' }"),
            "source = { connection = …"
        );
        assert_eq!(
            redact_line("conection = 'Pwd=a;b'"),
            "conection = 'Pwd=***…"
        );
        for kept in [
            "connection = 'sqlite:a.db'",
            "a = { connection = '${DW}', b = 1 }",
            "Connection = 'key'",
        ] {
            assert_eq!(redact_line(kept), kept);
        }
    }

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

    #[test]
    fn secrets_are_hidden_and_references_stay() {
        assert_eq!(
            redact("postgres://me:p@ss/w@host/db"),
            "postgres://me:***@host/db"
        );
        assert_eq!(
            redact("Server=x;Password='a;b';Database=d"),
            "Server=x;Password=***;Database=d"
        );
        assert_eq!(
            redact("Server=x;PWD={a;}}b};Uid=u"),
            "Server=x;PWD=***;Uid=u"
        );
        assert_eq!(redact("mssql:/me:pw@host"), "mssql:***@host");
        for kept in [
            r"C:\me@work\a.csv",
            "sqlite:me@work.db",
            "mssql://me:${PW}@host/db",
            "c = \"Server=x;Password=${PW}\"",
            "postgres://host:5432/db",
        ] {
            assert_eq!(redact(kept), kept);
        }
    }
}
