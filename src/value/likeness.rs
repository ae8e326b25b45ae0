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

/// Appends the UTF-8 of [`loose`].
#[inline]
pub fn push_loose(text: &str, bytes: &mut Vec<u8>) {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        let unpadded = text.trim_start_matches('0').bytes();
        return bytes.extend(unpadded.map(|byte| byte.to_ascii_lowercase()));
    }
    for letter in loose(text) {
        bytes.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
    }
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
