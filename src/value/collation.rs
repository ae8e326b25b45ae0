//! Which texts a column finds equal.

use itertools::Itertools;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collation {
    pub case: Case,
    pub ignores_accents: bool,
    pub ignores_trailing_spaces: bool,
    /// The database may find yet more texts equal, such as "ß" and "ss".
    pub is_approximate: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Case {
    #[default]
    Counts,
    IgnoredInAscii,
    Ignored,
    /// There `I` is the capital of `ı`, and `İ` that of `i`.
    IgnoredInTurkish,
}

impl Collation {
    pub(super) fn pack_folded(self, text: &str, key: &mut Vec<u8>) {
        let text = if self.ignores_trailing_spaces {
            text.trim_end_matches(' ')
        } else {
            text
        };
        if self.case == Case::IgnoredInTurkish || !text.is_ascii() {
            let folded: String = text.chars().map(|letter| self.fold(letter)).collect();
            Value::text(folded).pack(key);
            return;
        }
        Value::text(text).pack(key);
        if self.case != Case::Counts {
            let start = key.len() - text.len();
            key[start..].make_ascii_lowercase();
        }
    }

    /// Errs towards keeping letters apart: the database is asked about keys that look new, but not
    /// about matches.
    fn fold(self, letter: char) -> char {
        let letter = self.case.fold(letter);
        if self.ignores_accents {
            without_accents(letter)
        } else {
            letter
        }
    }
}

impl Case {
    fn fold(self, letter: char) -> char {
        match (self, letter) {
            (Self::Counts, _) => letter,
            (Self::IgnoredInAscii, _) => letter.to_ascii_lowercase(),
            (Self::IgnoredInTurkish, 'I') => 'ı',
            (Self::IgnoredInTurkish, 'İ') => 'i',
            _ => letter.to_lowercase().exactly_one().unwrap_or(letter),
        }
    }
}

/// Only for Latin letters: in other alphabets, a mark can make another letter.
fn without_accents(letter: char) -> char {
    let mut base = letter;
    decompose_canonical(letter, |part| {
        if !is_combining_mark(part) {
            base = part;
        }
    });
    if base.is_ascii_alphabetic() {
        base
    } else {
        letter
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn equal(case: Case, ignores_accents: bool, a: &str, b: &str) -> bool {
        let collation = Collation {
            case,
            ignores_accents,
            ..Collation::default()
        };
        let mut first = Vec::new();
        let mut second = Vec::new();
        collation.pack_folded(a, &mut first);
        collation.pack_folded(b, &mut second);
        first == second
    }

    #[test]
    fn each_collation_ignores_only_what_it_says() {
        assert!(
            equal(Case::Ignored, false, "CAFÉ", "café")
                && !equal(Case::Ignored, false, "cafe", "café")
        );
        assert!(
            equal(Case::Ignored, true, "CAFE", "café") && !equal(Case::Ignored, true, "и", "й")
        );
        assert!(
            equal(Case::IgnoredInTurkish, false, "Iİ", "ıi")
                && !equal(Case::IgnoredInTurkish, false, "I", "i")
        );
        assert!(!equal(Case::IgnoredInAscii, false, "É", "é"));
    }
}
