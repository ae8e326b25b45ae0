//! A short cut for text that is already spelled as its type would spell it, as most is. It gives what
//! [`ColumnType::convert`] would, or declines.

use super::time::{DAY, Precision, SECOND, Ticks};
use super::{Cell, ColumnType, Decimal, Kind, Spelling, Value};

impl ColumnType {
    /// Appends the converted cell to `row`, or gives false.
    #[inline]
    pub fn pack_plain(&self, cell: Cell<'_>, spelling: &Spelling, row: &mut Vec<u8>) -> bool {
        let Some(text) = cell.short_text() else {
            return false;
        };
        let Kind::Text(limits) = &self.kind else {
            return self
                .read_plain(text, spelling)
                .map(|value| value.pack(row))
                .is_some();
        };
        let is_ordinary = || {
            text.iter()
                .fold(true, |all, byte| all & (1..0x80).contains(byte))
        };
        let fits = limits.max.is_none_or(|max| text.len() <= max)
            && !(limits.padded && text.ends_with(b" "))
            && ((limits.code_page.is_none() && !limits.refuses_nul) || is_ordinary());
        if fits {
            row.extend_from_slice(cell.bytes());
        }
        fits
    }

    #[inline]
    pub fn read_plain(&self, text: &[u8], spelling: &Spelling) -> Option<Value<'static>> {
        match (&self.kind, text) {
            (Kind::Bool, [digit @ (b'0' | b'1')]) => Some(Value::Bool(*digit == b'1')),
            (&Kind::Int { max, .. }, _) => {
                digits(text).filter(|number| *number <= max).map(Value::Int)
            }
            (
                &Kind::Decimal {
                    scale: Some(scale @ 1..=6),
                    max,
                    ..
                },
                _,
            ) if text.len() <= 15 => {
                let (whole, [b'.', fraction @ ..]) =
                    text.split_at_checked(text.len().checked_sub(usize::from(scale) + 1)?)?
                else {
                    return None;
                };
                let units =
                    i128::from(digits(whole)? * 10_i64.pow(scale.into()) + digits(fraction)?);
                let is_point = spelling.has_decimal_point(fraction.len());
                (is_point && units <= max).then_some(Value::Decimal(Decimal { units, scale }))
            }
            (&Kind::Date { min, max }, _) => date(text)
                .filter(|day| (min..=max).contains(day))
                .map(Value::Date),
            (
                &Kind::Timestamp {
                    precision,
                    zoned: false,
                    min,
                    max,
                },
                [day @ .., b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1],
            ) => {
                let [hour, minute, second] = [[*h0, *h1], [*m0, *m1], [*s0, *s1]]
                    .map(|pair| digits(&pair).filter(|number| *number < 60));
                let ticks = date(day)?
                    + ((hour.filter(|hour| *hour < 24)? * 60 + minute?) * 60 + second?) * SECOND;
                let keeps_seconds = !matches!(precision, Precision::Every(step) if step > SECOND);
                (keeps_seconds && (min..=max).contains(&ticks)).then_some(Value::Timestamp(ticks))
            }
            _ => None,
        }
    }
}

#[inline]
fn digits(text: &[u8]) -> Option<i64> {
    let is_number = (1..=18).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    is_number.then(|| {
        text.iter()
            .fold(0, |number, digit| number * 10 + i64::from(digit - b'0'))
    })
}

#[inline]
fn date(text: &[u8]) -> Option<Ticks> {
    let [year @ .., b'-', m0, m1, b'-', d0, d1] = text else {
        return None;
    };
    let year = digits(year).filter(|number| year.len() == 4 && *number > 0)?;
    let day = chrono::NaiveDate::from_ymd_opt(
        year as i32,
        digits(&[*m0, *m1])? as u32,
        digits(&[*d0, *d1])? as u32,
    )?;
    Some(Ticks::from(day.to_epoch_days()) * DAY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choices::DecimalMark;
    use crate::value::{CodePage, OwnedCell, TextType};

    #[test]
    fn the_short_cut_never_disagrees() {
        let text = |padded, code_page| {
            Kind::Text(TextType {
                max: Some(4),
                padded,
                code_page,
                refuses_nul: padded,
                ..TextType::default()
            })
        };
        let times = [
            Precision::digits(3),
            Precision::ThreeHundredths,
            Precision::Every(60 * SECOND),
        ]
        .map(|each| Kind::timestamp(each, false));
        let numbers = [
            Kind::Bool,
            Kind::Int { min: 0, max: 255 },
            Kind::decimal(4, Some(2), true),
            Kind::decimal(9, Some(3), false),
        ];
        let kinds = [
            &times[..],
            &numbers,
            &[
                Kind::DATE,
                text(true, None),
                text(false, Some(CodePage::WESTERN)),
            ],
        ]
        .concat();
        let spellings = [
            (None, false),
            (None, true),
            (Some(DecimalMark::Comma), false),
        ];
        let mut taken = 0;
        for model in [
            "1",
            "255",
            "99.99",
            "1.234",
            "2024-02-29",
            "2023-12-31 23:59:59",
            "ab ",
        ] {
            let changed = |(at, letter): (usize, char)| {
                format!("{}{letter}{}", &model[..at], &model[at + 1..])
            };
            for text in (0..model.len())
                .flat_map(|at| "0369 .-:TŁ\0".chars().map(move |letter| (at, letter)))
                .map(changed)
            {
                for (kind, (decimal, semicolons)) in kinds
                    .iter()
                    .flat_map(|kind| spellings.map(|spelling| (kind, spelling)))
                {
                    let (ty, spelling, mut row) = (
                        ColumnType::new("T", kind.clone()),
                        Spelling {
                            decimal,
                            semicolons,
                            ..Spelling::default()
                        },
                        Vec::new(),
                    );
                    if ty.pack_plain(
                        OwnedCell::from(Value::text(&text)).cell(),
                        &spelling,
                        &mut row,
                    ) {
                        let converted = ty
                            .convert(Value::text(&text), &spelling)
                            .map(OwnedCell::from);
                        assert_eq!(
                            converted.as_ref().map(|cell| cell.cell().bytes()),
                            Ok(&row[..]),
                            "{text:?} as {kind:?}"
                        );
                        taken += 1;
                    }
                }
            }
        }
        assert!(taken > 500);
    }
}
