//! What a column's values say about its type.

use super::shape::Shape;
use crate::choices::{DateOrder, DecimalMark};
use crate::database::Dialect;
use crate::value::{Basis, ColumnType, Decimal, Kind, Precision, Spelling, Value, read_time};

const TEXT_LENGTHS: [usize; 7] = [50, 100, 255, 500, 1_000, 2_000, 4_000];
/// With more different words than this, a column is plainly text.
const MOST_ODD_WORDS: usize = 3;
const EXACT_IN_SQLITE: u8 = 15;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// What all the values so far can be read as. Every number counts as `Int`.
    family: Option<Shape>,
    /// How many cells are of that family, and how many are one of the odd words instead, such as TBC.
    typed_cells: u64,
    odd_cells: u64,
    odd_words: Vec<String>,
    longest: usize,
    whole_digits: u8,
    scale: u8,
    has_doubles: bool,
    /// The source setting without which some values have two readings.
    pub undecided: Option<&'static str>,
}

impl Evidence {
    pub fn add(&mut self, value: &Value<'_>, spelling: &Spelling) {
        let text = match value {
            Value::Null | Value::Blank => return,
            Value::Text(text) => text.as_ref().into(),
            _ => std::borrow::Cow::from(value.to_string()),
        };
        self.longest = self.longest.max(text.encode_utf16().count());
        if self.family.is_some_and(Shape::is_text) || text.trim().is_empty() {
            return;
        }
        let family = match value {
            Value::Bytes(_) => Shape::Bytes(None),
            Value::Int(_) | Value::Decimal(_) | Value::Real(_) | Value::Double(_) => {
                self.has_doubles |= matches!(value, Value::Real(_) | Value::Double(_));
                Decimal::parse(&text, None).map_or(Shape::Double, |number| self.add_number(number))
            }
            _ => match self.read(text.trim(), spelling) {
                Some(shape) => shape,
                None if self.add_odd(text.trim()) => return,
                None => Shape::Text(0),
            },
        };
        self.typed_cells += 1;
        self.family = Some(match (self.family.unwrap_or(family), family) {
            (old, new) if old == new => new,
            (Shape::Date, Shape::Timestamp) | (Shape::Timestamp, Shape::Date) => Shape::Timestamp,
            (Shape::Int, Shape::Double) | (Shape::Double, Shape::Int) => Shape::Double,
            _ => Shape::Text(0),
        });
    }

    /// Gives false if that settles that the column is text.
    fn add_odd(&mut self, text: &str) -> bool {
        self.odd_cells += 1;
        if !self.odd_words.iter().any(|word| word == text) {
            self.odd_words.push(text.into());
        }
        self.odd_words.len() <= MOST_ODD_WORDS && !text.starts_with(['0', '+'])
    }

    /// The few words in a column of numbers or dates.
    pub fn odd_words(&self) -> &[String] {
        let is_typed =
            self.family.is_some_and(|shape| !shape.is_text()) && self.typed_cells > self.odd_cells;
        if is_typed { &self.odd_words } else { &[] }
    }

    pub fn without_odd_words(&self) -> Self {
        Self {
            odd_cells: 0,
            odd_words: Vec::new(),
            ..self.clone()
        }
    }

    fn read(&mut self, text: &str, spelling: &Spelling) -> Option<Shape> {
        let as_kind = |kind, spelling: &Spelling| {
            ColumnType::new("", kind)
                .convert(Value::text(text), spelling)
                .ok()
        };
        if ["true", "false"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word))
        {
            return Some(Shape::Bool);
        }
        let number = |decimal| match as_kind(
            Kind::decimal(38, None, false),
            &Spelling {
                decimal,
                ..*spelling
            },
        )? {
            Value::Decimal(number) => Some(number),
            _ => None,
        };
        if !looks_like_a_code(text, spelling) {
            if let Some(number) = number(spelling.decimal) {
                return Some(self.add_number(number));
            }
            if let (Some(one), Some(other)) = (
                number(Some(DecimalMark::Point)),
                number(Some(DecimalMark::Comma)),
            ) {
                self.undecided = Some("Decimal mark");
                self.add_number(one);
                return Some(self.add_number(other));
            }
        }
        // 01020304 could be a day in the year 102.
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let time = read_time(text, spelling).ok().or_else(|| {
            let date_order = spelling.date_order.or(Some(DateOrder::DayFirst));
            let guessed = read_time(
                text,
                &Spelling {
                    date_order,
                    date_order_basis: Basis::Setting,
                    ..*spelling
                },
            )
            .ok()?;
            self.undecided = Some("Dates");
            Some(guessed)
        });
        match time {
            Some(Value::Date(_)) => Some(Shape::Date),
            Some(Value::Zoned(..)) => Some(Shape::Zoned),
            Some(_) => Some(Shape::Timestamp),
            None if text.len() == 36 => as_kind(Kind::Uuid, spelling).map(|_| Shape::Uuid),
            None if text.len() >= "12:00".len() => {
                as_kind(Kind::Time(Precision::digits(7)), spelling).map(|_| Shape::Time)
            }
            None => None,
        }
    }

    fn add_number(&mut self, number: Decimal) -> Shape {
        let Decimal { units, scale } = number.reduced();
        let digits = units.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
        self.whole_digits = self.whole_digits.max(digits.saturating_sub(scale));
        self.scale = self.scale.max(scale);
        Shape::Int
    }

    /// Twice as long as the longest value, at least.
    pub fn text(&self) -> Shape {
        let needed = if self.longest == 0 {
            255
        } else {
            2 * self.longest
        };
        Shape::Text(
            TEXT_LENGTHS
                .into_iter()
                .find(|length| *length >= needed)
                .unwrap_or(usize::MAX),
        )
    }

    /// `declared` is the column's type in a database.
    pub fn shape(&self, declared: Option<&Kind>, dialect: Dialect) -> Shape {
        let room = Decimal::MAX_DIGITS.saturating_sub(self.whole_digits);
        let shape = match (declared.and_then(Shape::of_declared), declared, self.family) {
            (Some(shape), ..) => shape,
            (_, Some(Kind::Text(_)), _) => self.text(),
            (_, Some(Kind::Decimal { .. }), _) => Shape::Decimal {
                digits: 38,
                scale: self.scale.max(10).min(room),
            },
            _ if self.odd_cells > 0 => self.text(),
            (.., Some(Shape::Int)) => self.number(),
            (.., family) => family
                .filter(|shape| !shape.is_text())
                .unwrap_or(self.text()),
        };
        let is_too_long =
            dialect == Dialect::Sqlite && self.whole_digits + self.scale > EXACT_IN_SQLITE;
        if is_too_long && matches!(shape, Shape::Decimal { .. }) {
            self.text()
        } else {
            shape
        }
    }

    /// With two more places than the values have, and room for a hundred times the largest.
    fn number(&self) -> Shape {
        match (self.whole_digits, self.scale) {
            (..=7, 0) => Shape::Int,
            (..=18, 0) => Shape::BigInt,
            (whole, scale) if self.has_doubles && (whole > 18 || scale > 8) => Shape::Double,
            (whole, scale @ 1..) if whole + scale <= 12 => Shape::Decimal {
                digits: 18,
                scale: scale + 2,
            },
            (whole, scale @ 1..) if whole + scale <= 34 => Shape::Decimal {
                digits: 38,
                scale: scale + 2,
            },
            _ => self.text(),
        }
    }
}

/// Text that a load could read as a number, but that would lose by it: 00123, +4722, 12E3, 555 010 999, 10.100.100.200.
fn looks_like_a_code(text: &str, spelling: &Spelling) -> bool {
    let groups_by_points =
        spelling.semicolons || spelling.decimal == Some(DecimalMark::Comma) || text.contains(',');
    matches!(
        text.as_bytes(),
        [b'+', ..] | [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..]
    ) || (text.contains(['e', 'E']) && !(text.contains('.') && text.to_lowercase().contains("e-")))
        || (text.contains(' ')
            && text
                .bytes()
                .all(|byte| byte == b' ' || byte.is_ascii_digit()))
        || (text.matches('.').count() > 1 && !groups_by_points)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evidence(values: &str) -> Evidence {
        let mut evidence = Evidence::default();
        values
            .split('|')
            .for_each(|text| evidence.add(&Value::text(text), &Spelling::default()));
        evidence
    }

    #[test]
    fn values_give_a_type_with_room_to_grow() {
        let cases = [
            ("1|-20||0", "int"),
            ("1|123456789", "bigint"),
            ("12.5|$1,234.56|3", "decimal(18,4)"),
            ("TRUE|false", "bit"),
            ("2024-01-31|31.01.2024", "date"),
            ("2024-01-31|2024-01-31 09:00", "datetime2"),
            ("2024-01-31T09:00:00Z", "datetimeoffset"),
            ("09:30|9:30 PM", "time"),
            ("67e55044-10b1-426f-9247-bb680e5fe0c8", "uniqueidentifier"),
            ("", "nvarchar(255)"),
            (&"x".repeat(60), "nvarchar(255)"),
            (&"x".repeat(2_001), "nvarchar(max)"),
        ];
        for (values, wanted) in cases {
            assert_eq!(
                evidence(values)
                    .shape(None, Dialect::SqlServer)
                    .sql(Dialect::SqlServer),
                wanted,
                "{values}"
            );
        }
    }

    #[test]
    fn codes_stay_text() {
        let codes = [
            "7|00123",
            "01020304",
            "+4722",
            "12E3",
            "555 010 999",
            "10.100.100.200",
            "Y|N",
            "1|2024-01-31",
        ];
        for values in codes.into_iter().chain(["12345678901234567890"]) {
            assert!(
                evidence(values).shape(None, Dialect::Postgres).is_text(),
                "{values}"
            );
        }
        assert!(
            evidence("1234567890.1234567")
                .shape(None, Dialect::Sqlite)
                .is_text()
        );
    }

    #[test]
    fn a_few_words_among_numbers_or_dates_are_told_from_text() {
        assert_eq!(evidence("1|TBC|2|3|TBC").odd_words(), ["TBC"]);
        assert_eq!(evidence("n/a|2024-01-31|2024-02-01").odd_words(), ["n/a"]);
        for text in ["1|a|b", "7|8|00123", "1|2|3|4|5|a|b|c|d"] {
            assert!(evidence(text).odd_words().is_empty(), "{text}");
        }
    }

    #[test]
    fn two_readings_name_the_setting_that_decides() {
        assert_eq!(evidence("03/04/2024").undecided, Some("Dates"));
        assert_eq!(evidence("1,234").undecided, Some("Decimal mark"));
        assert_eq!(evidence("1.234").undecided, None);
    }
}
