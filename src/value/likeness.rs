//! Texts that a bad extract makes of one another: by their case, their spaces or their leading
//! zeros.

/// The spaces that SQL can name one by one too.
pub const SPACES: [char; 3] = [' ', '\t', '\u{a0}'];

/// The same for all texts that differ only in case, spaces or leading zeros.
pub fn loose(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|c| !SPACES.contains(c))
        .skip_while(|c| *c == '0')
        .flat_map(char::to_lowercase)
}

pub const ROUNDED_BY_EXCEL: &str =
    "has lost digits, as when Excel shortens a long number; format its column as text there";

/// Such as `1.23457E+11`.
#[inline]
pub fn is_rounded_by_excel(text: &[u8]) -> bool {
    let [mantissa @ .., b'E', b'+', b'0'..=b'9', b'0'..=b'9'] = text else {
        return false;
    };
    match mantissa {
        [b'0'..=b'9'] => true,
        [b'0'..=b'9', b'.' | b',', fraction @ ..] => fraction.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}
