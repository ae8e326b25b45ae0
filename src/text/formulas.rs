//! Escaping the cells that a spreadsheet would run as formulas.

use std::borrow::Cow;

/// Keeps a spreadsheet from running a cell as a formula. Numbers stay as they are.
pub fn escape_formula(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The text that [`escape_formula`] was given.
pub fn unescape_formula(text: &str) -> &str {
    match text.strip_prefix('\'') {
        Some(rest) if needs_apostrophe(rest) => rest,
        _ => text,
    }
}

/// Text with apostrophes of its own before a formula gets one more, so that they are told from the
/// added one.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    match text.trim_start_matches(' ').bytes().next() {
        Some(b'+' | b'-') => !is_signed_number(text),
        Some(b'=' | b'@' | b'\t' | b'\r' | b'\n') => true,
        _ => false,
    }
}

fn is_signed_number(text: &str) -> bool {
    let mut after_sign = text.bytes().skip(1);
    after_sign.all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
        || text.parse::<f64>().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert_eq!(escape_formula(formula), format!("'{formula}"));
            for text in [
                formula.to_string(),
                format!("'{formula}"),
                "'t Hoekje".into(),
                "'-1".into(),
            ] {
                assert_eq!(unescape_formula(&escape_formula(&text)), text);
            }
        }
        for kept in ["-12.5", "+7", "-1.234,50", "-1e-7", "-", "a=b", ""] {
            assert_eq!(escape_formula(kept), kept);
        }
    }
}
