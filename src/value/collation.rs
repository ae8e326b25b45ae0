//! Which texts a column finds equal.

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
            return Value::text(
                text.chars()
                    .map(|letter| self.fold(letter))
                    .collect::<String>(),
            )
            .pack(key);
        }
        Value::text(text).pack(key);
        if self.case != Case::Counts {
            let start = key.len() - text.len();
            key[start..].make_ascii_lowercase();
        }
    }

    /// Errs towards keeping letters apart: the database is asked about keys that look new, but not about matches.
    fn fold(self, letter: char) -> char {
        let letter = match (self.case, letter) {
            (Case::Counts, _) => letter,
            (Case::IgnoredInAscii, _) => letter.to_ascii_lowercase(),
            (Case::IgnoredInTurkish, 'I') => 'ı',
            (Case::IgnoredInTurkish, 'İ') => 'i',
            _ if letter.to_lowercase().len() == 1 => letter.to_lowercase().next().unwrap_or(letter),
            _ => letter,
        };
        let mut plain = letter;
        if self.ignores_accents {
            decompose_canonical(letter, |part| {
                plain = if is_combining_mark(part) { plain } else { part }
            });
        }
        if plain.is_ascii_alphabetic() {
            plain
        } else {
            letter
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_collation_ignores_only_what_it_says() {
        let equal = |case, ignores_accents, a, b| {
            let [mut first, mut second] = [Vec::new(), Vec::new()];
            let collation = Collation {
                case,
                ignores_accents,
                ..Collation::default()
            };
            collation.pack_folded(a, &mut first);
            collation.pack_folded(b, &mut second);
            first == second
        };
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
