//! Users' text and counts as a message shows them.

use std::borrow::Cow;

use itertools::Itertools;

/// Whether text starts and ends with visible ASCII, as most does. It then has nothing to trim, which
/// shows without decoding it.
#[inline]
pub fn has_visible_ends(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_graphic) && text.last().is_some_and(u8::is_ascii_graphic)
}

/// Shows control characters instead of letting a terminal obey them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_terminal_control) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_terminal_control(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// The same, but line breaks and tabs lay the text out.
pub fn printable_lines(text: &str) -> String {
    text.lines()
        .map(|line| line.split('\t').map(printable).join("\t"))
        .join("\n")
}

/// The same for JSON, whose own rules escape only the controls below the space.
pub fn printable_json(json: &str) -> String {
    // Plain ASCII also survives PowerShell, which reads a program's output in the console's code
    // page.
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

/// A control character, or one that turns the direction of the text.
pub fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shortens a value for a one-line message, and spells out the characters that look like a space or
/// like nothing.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let end = text
        .char_indices()
        .nth(LONGEST)
        .map_or(text.len(), |(end, _)| end);
    let mut shown = String::new();
    for c in printable(&text[..end]).chars() {
        if is_invisible(c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    if end < text.len() {
        shown.push('…');
    }
    shown
}

pub fn is_invisible(c: char) -> bool {
    (c.is_whitespace() && c != ' ')
        || matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
        )
}

/// 1234567 as "1,234,567".
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 row", "2 rows".
pub fn counted(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", count(number))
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
}
