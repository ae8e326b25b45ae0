//! Yes and no as people write them.

pub const NOT_A_BOOL: &str = "is not true or false";

const YES: [&str; 13] = [
    "1",
    "true",
    "t",
    "yes",
    "y",
    "on",
    "-1",
    "1.0",
    "wahr",
    "vrai",
    "waar",
    "verdadero",
    "vero",
];
const NO: [&str; 11] = [
    "0", "false", "f", "no", "n", "off", "0.0", "falsch", "faux", "onwaar", "falso",
];

pub fn read(text: &str) -> Option<bool> {
    if is_among(text, &YES) {
        Some(true)
    } else if is_among(text, &NO) {
        Some(false)
    } else {
        None
    }
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}
