//! Numbers as people write them: `1,234.50`, `1.234,50`, `(12)`, `€ 5`.

use std::borrow::Cow;

use super::error::{ConversionError, refuse};
use super::likeness::ROUNDED_BY_EXCEL;
use super::{Basis, Spelling};
use crate::choices::DecimalMark;

const NOT_A_NUMBER: &str = "is not a number";
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const GROUP_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Rewrites a number as `[-]digits[.digits][e±digits]`. `whole` says that its column holds
/// integers.
pub fn plain<'a>(
    text: &'a str,
    spelling: &Spelling,
    whole: bool,
) -> Result<Cow<'a, str>, ConversionError> {
    if is_plain(text, spelling) {
        return Ok(text.into());
    }
    let (negative, unsigned) = split_sign(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let Ok(exponent) = exponent.parse::<i16>() else {
        return refuse(NOT_A_NUMBER);
    };
    if !is_mantissa(mantissa) {
        return refuse(NOT_A_NUMBER);
    }
    let mark = decimal_mark(mantissa, spelling, whole && exponent == 0)?;
    let (grouped, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    if !is_well_grouped(grouped) || !all_digits(fraction) {
        return refuse(why_malformed(text, spelling));
    }
    if whole && has_lost_digits(fraction, exponent) {
        return refuse(ROUNDED_BY_EXCEL);
    }
    let sign = if negative { "-" } else { "" };
    let digits: String = grouped.chars().filter(char::is_ascii_digit).collect();
    Ok(format!("{sign}0{digits}.{fraction}e{exponent}").into())
}

fn is_mantissa(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| matches!(c, '0'..='9' | '.' | ',') || GROUP_SPACES.contains(&c))
}

fn why_malformed(text: &str, spelling: &Spelling) -> Cow<'static, str> {
    match spelling.decimal {
        Some(mark) if spelling.decimal_basis == Basis::Setting => {
            format!("is not a number with source.decimal = \"{mark}\"").into()
        }
        Some(mark) if marks(text) != Marks::None => format!(
            "disagrees with the file's other numbers, whose decimal mark is \"{mark}\"; \
             mend it, or set source.decimal"
        )
        .into(),
        _ => NOT_A_NUMBER.into(),
    }
}

/// Excel writes 12 digits or more with an exponent, and leaves out zeros at the end of the six
/// that it keeps.
fn has_lost_digits(fraction: &str, exponent: i16) -> bool {
    let is_in_excels_form = fraction.len() >= 4 || exponent >= 11;
    is_in_excels_form && i64::from(exponent) > fraction.len() as i64
}

/// With which decimal marks a text is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    None,
    Only(DecimalMark),
    /// It is another number with each.
    Either,
    /// It has no mark.
    Any,
}

fn is_number_with(mark: DecimalMark, text: &str) -> bool {
    let spelling = Spelling {
        decimal: Some(mark),
        ..Spelling::default()
    };
    plain(text, &spelling, false).is_ok()
}

pub fn marks(text: &str) -> Marks {
    let with_point = is_number_with(DecimalMark::Point, text);
    let with_comma = is_number_with(DecimalMark::Comma, text);
    match (with_point, with_comma) {
        (false, false) => Marks::None,
        (true, false) => Marks::Only(DecimalMark::Point),
        (false, true) => Marks::Only(DecimalMark::Comma),
        (true, true) if text.contains(['.', ',']) => Marks::Either,
        (true, true) => Marks::Any,
    }
}

impl Spelling {
    /// Whether a point before so many digits can only be the decimal mark.
    #[inline]
    pub(super) fn has_decimal_point(&self, digits: usize) -> bool {
        match self.decimal {
            Some(mark) => {
                mark == DecimalMark::Point
                    && (digits != 3 || self.decimal_basis != Basis::MostCells)
            }
            None => digits != 3 || !self.semicolons,
        }
    }
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_plain(text: &str, spelling: &Spelling) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let Some(point) = unsigned.bytes().position(|byte| !byte.is_ascii_digit()) else {
        return !unsigned.is_empty();
    };
    let Some(fraction) = unsigned[point..].strip_prefix('.') else {
        return false;
    };
    spelling.has_decimal_point(fraction.len()) && !fraction.is_empty() && all_digits(fraction)
}

/// Whether the number is negative, and the rest of it.
fn split_sign(text: &str) -> (bool, &str) {
    let text = without_currency(text);
    let in_parentheses = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let negated = in_parentheses
        .or_else(|| text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-'));
    let unsigned = negated.or(text.strip_prefix('+')).unwrap_or(text);
    (negated.is_some(), without_currency(unsigned))
}

fn without_currency(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || CURRENCIES.contains(&c))
}

fn decimal_mark(mantissa: &str, spelling: &Spelling, whole: bool) -> Result<char, ConversionError> {
    let Some(mark) = spelling.decimal else {
        return infer_decimal_mark(mantissa, spelling.semicolons, whole);
    };
    if spelling.decimal_basis == Basis::MostCells && marks(mantissa) == Marks::Either {
        return refuse(
            "has two readings, in a file with both decimal marks; set source.decimal to \".\" or \",\"",
        );
    }
    Ok(if mark == DecimalMark::Point { '.' } else { ',' })
}

/// The last mark is the decimal one, unless it could separate thousands.
fn infer_decimal_mark(
    mantissa: &str,
    semicolons: bool,
    whole: bool,
) -> Result<char, ConversionError> {
    let Some((before, after)) = mantissa.rsplit_once(['.', ',']) else {
        return Ok('.');
    };
    let last = char::from(mantissa.as_bytes()[before.len()]);
    let other = if last == '.' { ',' } else { '.' };
    if before.contains(last) {
        return Ok(other);
    }
    let could_group = after.len() == 3
        && (1..=3).contains(&before.len())
        && all_digits(before)
        && !before.starts_with('0');
    if !could_group {
        return Ok(last);
    }
    match (last, semicolons) {
        ('.', false) => Ok(last),
        // A fraction would not fit, which leaves one reading.
        (',', false) if whole => Ok(other),
        ('.', true) if whole && after != "000" => Ok(other),
        _ => refuse(format!(
            "could be {before}{after} or {before} and a fraction; set source.decimal to \".\" or \",\""
        )),
    }
}

/// Thousands, or the lakhs of `12,34,567`.
fn is_well_grouped(text: &str) -> bool {
    let Some(separator) = text.chars().find(|c| !c.is_ascii_digit()) else {
        return true;
    };
    let groups: Vec<&str> = text.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else {
        return false;
    };
    let is_in_thousands = middle.iter().all(|group| group.len() == 3);
    let is_in_lakhs = separator == ',' && middle.iter().all(|group| group.len() == 2);
    groups.iter().all(|group| all_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (is_in_thousands || is_in_lakhs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Decimal;

    fn read(text: &str, spelling: Spelling, whole: bool) -> String {
        match plain(text, &spelling, whole) {
            Ok(plain) => Decimal::parse(&plain, None).unwrap().reduced().to_string(),
            Err(ConversionError(reason)) => reason.into_owned(),
        }
    }

    #[test]
    fn usual_spellings() {
        let spelled = [
            "1,234.5",
            "1.234,50",
            "1 234,5",
            "1'234.5",
            "$1,234.50",
            "1234,5 €",
            "+1234.5",
            "1.2345E3",
        ];
        for text in spelled {
            assert_eq!(read(text, Spelling::default(), false), "1234.5", "{text}");
        }
        for text in ["(0.5)", "-$.50", "0,5-", "−0,500", "$-0.5"] {
            assert_eq!(read(text, Spelling::default(), false), "-0.5", "{text}");
        }
        for text in [
            "1,23,4",
            "12%",
            "1.2.3",
            "--1",
            "NaN",
            "1 2",
            "$",
            "192.168.1.1",
        ] {
            assert_eq!(
                read(text, Spelling::default(), false),
                "is not a number",
                "{text}"
            );
        }
    }

    #[test]
    fn two_readings_are_refused_until_the_setting_decides() {
        let semicolons = Spelling {
            semicolons: true,
            ..Spelling::default()
        };
        let comma = Spelling {
            decimal: Some(DecimalMark::Comma),
            ..Spelling::default()
        };
        assert!(read("1,234", Spelling::default(), false).contains("source.decimal"));
        assert!(read("1.234", semicolons, false).contains("source.decimal"));
        assert!(read("1.000", semicolons, true).contains("source.decimal"));
        assert!(read("12.5", comma, false).contains("source.decimal"));
        assert_eq!(read("1.234", Spelling::default(), false), "1.234");
        assert_eq!(read("1,234", Spelling::default(), true), "1234");
        assert_eq!(read("1,234", comma, false), "1.234");
        assert_eq!(read("1.234", comma, false), "1234");
    }

    #[test]
    fn a_number_that_excel_shortened_is_no_integer() {
        assert!(read("1.23457E+11", Spelling::default(), true).contains("lost digits"));
        assert!(read("4.006E+12", Spelling::default(), true).contains("lost digits"));
        assert_eq!(read("1E+3", Spelling::default(), true), "1000");
    }
}
