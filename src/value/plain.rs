//! A short cut for text that is already spelled as its type would spell it, as most is. It gives
//! what [`ColumnType::convert`] would, or declines.

use super::time::{DAY, Precision, SECOND, Ticks, YEAR_1};
use super::{Cell, ColumnType, Decimal, Kind, Spelling, TextType, Value};

/// The days of a common year that have passed after so many months.
const MONTH_ENDS: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

impl ColumnType {
    /// Appends the converted cell to `row`, or gives false.
    #[inline]
    pub fn pack_plain(&self, cell: Cell<'_>, spelling: &Spelling, row: &mut Vec<u8>) -> bool {
        let Some(text) = cell.short_text() else {
            return false;
        };
        if let Kind::Text(limits) = &self.kind {
            if !fits_as_it_is(text, limits) {
                return false;
            }
            row.extend_from_slice(cell.bytes());
            return true;
        }
        let Some(value) = self.read_plain(text, spelling) else {
            return false;
        };
        value.pack(row);
        true
    }

    #[inline]
    pub fn read_plain(&self, text: &[u8], spelling: &Spelling) -> Option<Value<'static>> {
        match self.kind {
            Kind::Bool => match text {
                b"0" => Some(Value::Bool(false)),
                b"1" => Some(Value::Bool(true)),
                _ => None,
            },
            Kind::Int { max, .. } => digits(text).filter(|number| *number <= max).map(Value::Int),
            Kind::Decimal {
                scale: Some(scale @ 1..=6),
                max,
                ..
            } => {
                let units = i128::from(decimal_units(text, scale)?);
                let fits = units <= max && spelling.has_decimal_point(scale.into());
                fits.then_some(Value::Decimal(Decimal { units, scale }))
            }
            Kind::Date { min, max } => date(text)
                .filter(|day| (min..=max).contains(day))
                .map(Value::Date),
            Kind::Timestamp {
                precision,
                zoned: false,
                min,
                max,
            } => {
                let ticks = timestamp(text)?;
                let keeps_seconds = !matches!(precision, Precision::Every(step) if step > SECOND);
                let fits = keeps_seconds && (min..=max).contains(&ticks);
                fits.then_some(Value::Timestamp(ticks))
            }
            _ => None,
        }
    }
}

#[inline]
fn fits_as_it_is(text: &[u8], limits: &TextType) -> bool {
    let is_too_long = limits.max.is_some_and(|max| text.len() > max);
    if is_too_long || (limits.padded && text.ends_with(b" ")) {
        return false;
    }
    let takes_any_character = limits.code_page.is_none() && !limits.refuses_nul;
    takes_any_character || is_ascii_without_nul(text)
}

/// A fold without an early exit, which the compiler vectorises.
#[inline]
fn is_ascii_without_nul(text: &[u8]) -> bool {
    text.iter()
        .fold(true, |all, byte| all & (1..0x80).contains(byte))
}

#[inline]
fn digits(text: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&text.len()) || !text.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let mut number = 0;
    for digit in text {
        number = number * 10 + i64::from(digit - b'0');
    }
    Some(number)
}

/// Reads a short number with exactly `scale` digits after its point.
#[inline]
fn decimal_units(text: &[u8], scale: u8) -> Option<i64> {
    if text.len() > 15 {
        return None;
    }
    let point = text.len().checked_sub(usize::from(scale) + 1)?;
    let (whole, [b'.', fraction @ ..]) = text.split_at(point) else {
        return None;
    };
    Some(digits(whole)? * 10_i64.pow(scale.into()) + digits(fraction)?)
}

/// Reads `YYYY-MM-DD`.
#[inline]
fn date(text: &[u8]) -> Option<Ticks> {
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text else {
        return None;
    };
    let year = digits(&[y0, y1, y2, y3]).filter(|year| *year > 0)?;
    let month = digits(&[m0, m1]).filter(|month| (1..=12).contains(month))? as usize;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let [begun, ended] =
        [month - 1, month].map(|months| MONTH_ENDS[months] + i64::from(is_leap && months >= 2));
    let day = begun + digits(&[d0, d1]).filter(|day| (1..=ended - begun).contains(day))?;
    let years = year - 1;
    let leap_days = years / 4 - years / 100 + years / 400;
    Some(YEAR_1 + (years * 365 + leap_days + day - 1) * DAY)
}

/// Reads `YYYY-MM-DD HH:MM:SS`.
#[inline]
fn timestamp(text: &[u8]) -> Option<Ticks> {
    let [day @ .., b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1] = text else {
        return None;
    };
    let hour = digits(&[*h0, *h1]).filter(|hour| *hour < 24)?;
    let minute = digits(&[*m0, *m1]).filter(|minute| *minute < 60)?;
    let second = digits(&[*s0, *s1]).filter(|second| *second < 60)?;
    Some(date(day)? + ((hour * 60 + minute) * 60 + second) * SECOND)
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::choices::DecimalMark;
    use crate::value::{CodePage, OwnedCell, time};

    fn text(padded: bool, code_page: Option<CodePage>) -> Kind {
        Kind::Text(TextType {
            max: Some(4),
            padded,
            code_page,
            refuses_nul: padded,
            ..TextType::default()
        })
    }

    /// Plain texts, each with one character replaced.
    fn nearly_plain_texts() -> Vec<String> {
        let mut texts = Vec::new();
        for model in [
            "1",
            "255",
            "99.99",
            "1.234",
            "2024-02-29",
            "2023-12-31 23:59:59",
            "ab ",
        ] {
            for (at, letter) in iproduct!(0..model.len(), "0369 .-:TŁ\0".chars()) {
                texts.push(format!("{}{letter}{}", &model[..at], &model[at + 1..]));
            }
        }
        texts
    }

    #[test]
    fn dates_are_those_of_the_calendar() {
        let years = [1, 4, 100, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999];
        for (year, month, day) in iproduct!(years, 0..=13, 0..=32) {
            let text = format!("{year:04}-{month:02}-{day:02}");
            let expected = chrono::NaiveDate::from_ymd_opt(year, month, day).map(time::of_date);
            assert_eq!(date(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn the_short_cut_never_disagrees() {
        let kinds = [
            Kind::timestamp(Precision::digits(3), false),
            Kind::timestamp(Precision::ThreeHundredths, false),
            Kind::timestamp(Precision::Every(60 * SECOND), false),
            Kind::Bool,
            Kind::Int { min: 0, max: 255 },
            Kind::decimal(4, Some(2), true),
            Kind::decimal(9, Some(3), false),
            Kind::DATE,
            text(true, None),
            text(false, Some(CodePage::WESTERN)),
        ];
        let spellings = [
            Spelling::default(),
            Spelling {
                semicolons: true,
                ..Spelling::default()
            },
            Spelling {
                decimal: Some(DecimalMark::Comma),
                ..Spelling::default()
            },
        ];
        let mut taken = 0;
        for (text, kind, spelling) in iproduct!(nearly_plain_texts(), &kinds, &spellings) {
            let ty = ColumnType::new("T", kind.clone());
            let cell = OwnedCell::from(Value::text(&text));
            let mut row = Vec::new();
            if !ty.pack_plain(cell.cell(), spelling, &mut row) {
                continue;
            }
            let converted = ty
                .convert(Value::text(&text), spelling)
                .map(OwnedCell::from);
            assert_eq!(
                converted.as_ref().map(|cell| cell.cell().bytes()),
                Ok(&row[..]),
                "{text:?} as {kind:?}"
            );
            taken += 1;
        }
        assert!(taken > 500);
    }
}
