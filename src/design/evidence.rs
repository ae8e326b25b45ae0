//! What a column's values say about its type.

use crate::choices::{DateOrder, DecimalMark};
use crate::database::{Dialect, SqlType};
use crate::value::{Basis, ColumnType, Decimal, Kind, Precision, Spelling, Value, read_time};

const TEXT_LENGTHS: [usize; 7] = [50, 100, 255, 500, 1_000, 2_000, 4_000];
/// With more different words than this, a column is plainly text.
const MOST_ODD_WORDS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// What all the values so far can be read as. Every number counts as `Int`.
    family: Option<SqlType>,
    /// How many cells are of that family, and how many are one of the odd words instead, such as
    /// TBC.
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
        if self.family.is_some_and(SqlType::is_text) || text.trim().is_empty() {
            return;
        }
        let family = match value {
            Value::Bytes(_) => SqlType::Bytes(None),
            Value::Int(_) | Value::Decimal(_) | Value::Real(_) | Value::Double(_) => {
                self.has_doubles |= matches!(value, Value::Real(_) | Value::Double(_));
                Decimal::parse(&text, None)
                    .map_or(SqlType::Double, |number| self.add_number(number))
            }
            _ => match self.read(text.trim(), spelling) {
                Some(ty) => ty,
                None if self.add_odd(text.trim()) => return,
                None => SqlType::Text(0),
            },
        };
        self.typed_cells += 1;
        self.family = Some(match (self.family.unwrap_or(family), family) {
            (old, new) if old == new => new,
            (SqlType::Date, SqlType::Timestamp) | (SqlType::Timestamp, SqlType::Date) => {
                SqlType::Timestamp
            }
            (SqlType::Int, SqlType::Double) | (SqlType::Double, SqlType::Int) => SqlType::Double,
            _ => SqlType::Text(0),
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
            self.family.is_some_and(|ty| !ty.is_text()) && self.typed_cells > self.odd_cells;
        if is_typed { &self.odd_words } else { &[] }
    }

    pub fn without_odd_words(&self) -> Self {
        Self {
            odd_cells: 0,
            odd_words: Vec::new(),
            ..self.clone()
        }
    }

    fn read(&mut self, text: &str, spelling: &Spelling) -> Option<SqlType> {
        if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            return Some(SqlType::Bool);
        }
        if !looks_like_a_code(text, spelling)
            && let Some(ty) = self.read_number(text, spelling)
        {
            return Some(ty);
        }
        // 01020304 could be a day in the year 102.
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        match self.read_time(text, spelling) {
            Some(Value::Date(_)) => Some(SqlType::Date),
            Some(Value::Zoned(..)) => Some(SqlType::Zoned),
            Some(_) => Some(SqlType::Timestamp),
            None if text.len() == 36 => read_as(Kind::Uuid, text, spelling).map(|_| SqlType::Uuid),
            None if text.len() >= "12:00".len() => {
                read_as(Kind::Time(Precision::digits(7)), text, spelling).map(|_| SqlType::Time)
            }
            None => None,
        }
    }

    fn read_number(&mut self, text: &str, spelling: &Spelling) -> Option<SqlType> {
        if let Some(number) = read_decimal(text, spelling, spelling.decimal) {
            return Some(self.add_number(number));
        }
        let with_point = read_decimal(text, spelling, Some(DecimalMark::Point))?;
        let with_comma = read_decimal(text, spelling, Some(DecimalMark::Comma))?;
        self.undecided = Some("Decimal mark");
        self.add_number(with_point);
        Some(self.add_number(with_comma))
    }

    fn read_time(&mut self, text: &str, spelling: &Spelling) -> Option<Value<'static>> {
        if let Ok(time) = read_time(text, spelling) {
            return Some(time.into_owned());
        }
        let guess = Spelling {
            date_order: spelling.date_order.or(Some(DateOrder::DayFirst)),
            date_order_basis: Basis::Setting,
            ..*spelling
        };
        let time = read_time(text, &guess).ok()?;
        self.undecided = Some("Dates");
        Some(time.into_owned())
    }

    fn add_number(&mut self, number: Decimal) -> SqlType {
        let Decimal { units, scale } = number.reduced();
        let digits = units.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
        self.whole_digits = self.whole_digits.max(digits.saturating_sub(scale));
        self.scale = self.scale.max(scale);
        SqlType::Int
    }

    /// Twice as long as the longest value, at least.
    pub fn text(&self) -> SqlType {
        let needed = if self.longest == 0 {
            255
        } else {
            2 * self.longest
        };
        SqlType::Text(
            TEXT_LENGTHS
                .into_iter()
                .find(|length| *length >= needed)
                .unwrap_or(usize::MAX),
        )
    }

    /// `declared` is the column's type in a database.
    pub fn sql_type(&self, declared: Option<&Kind>, dialect: Dialect) -> SqlType {
        let ty = declared
            .and_then(SqlType::of_declared)
            .unwrap_or_else(|| self.type_of_values(declared));
        let digits = self.whole_digits + self.scale;
        let is_too_long = dialect.exact_digits().is_some_and(|exact| digits > exact);
        if is_too_long && matches!(ty, SqlType::Decimal { .. }) {
            self.text()
        } else {
            ty
        }
    }

    fn type_of_values(&self, declared: Option<&Kind>) -> SqlType {
        match (declared, self.family) {
            (Some(Kind::Text(_)), _) => self.text(),
            (Some(Kind::Decimal { .. }), _) => {
                let room = Decimal::MAX_DIGITS.saturating_sub(self.whole_digits);
                SqlType::Decimal {
                    digits: 38,
                    scale: self.scale.max(10).min(room),
                }
            }
            _ if self.odd_cells > 0 => self.text(),
            (_, Some(SqlType::Int)) => self.number(),
            (_, Some(family)) if !family.is_text() => family,
            _ => self.text(),
        }
    }

    /// With two more places than the values have, and room for a hundred times the largest.
    fn number(&self) -> SqlType {
        match (self.whole_digits, self.scale) {
            (..=7, 0) => SqlType::Int,
            (..=18, 0) => SqlType::BigInt,
            (whole, scale) if self.has_doubles && (whole > 18 || scale > 8) => SqlType::Double,
            (whole, scale @ 1..) if whole + scale <= 12 => SqlType::Decimal {
                digits: 18,
                scale: scale + 2,
            },
            (whole, scale @ 1..) if whole + scale <= 34 => SqlType::Decimal {
                digits: 38,
                scale: scale + 2,
            },
            _ => self.text(),
        }
    }
}

fn read_as<'a>(kind: Kind, text: &'a str, spelling: &Spelling) -> Option<Value<'a>> {
    let ty = ColumnType::new("", kind);
    ty.convert(Value::text(text), spelling).ok()
}

fn read_decimal(text: &str, spelling: &Spelling, decimal: Option<DecimalMark>) -> Option<Decimal> {
    let spelling = Spelling {
        decimal,
        ..*spelling
    };
    match read_as(Kind::decimal(38, None, false), text, &spelling)? {
        Value::Decimal(number) => Some(number),
        _ => None,
    }
}

/// Text that a load could read as a number, but that would lose by it: 00123, +4722, 12E3, 555 010
/// 999, 10.100.100.200.
fn looks_like_a_code(text: &str, spelling: &Spelling) -> bool {
    let groups_by_points =
        spelling.semicolons || spelling.decimal == Some(DecimalMark::Comma) || text.contains(',');
    let has_prefix = matches!(
        text.as_bytes(),
        [b'+', ..] | [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..]
    );
    let is_small_fraction = text.contains('.') && text.to_lowercase().contains("e-");
    let has_exponent = text.contains(['e', 'E']) && !is_small_fraction;
    let is_spaced = text.contains(' ')
        && text
            .bytes()
            .all(|byte| byte == b' ' || byte.is_ascii_digit());
    let is_dotted = text.matches('.').count() > 1 && !groups_by_points;
    has_prefix || has_exponent || is_spaced || is_dotted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evidence(values: &str) -> Evidence {
        let mut evidence = Evidence::default();
        for text in values.split('|') {
            evidence.add(&Value::text(text), &Spelling::default());
        }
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
            let ty = evidence(values).sql_type(None, Dialect::SqlServer);
            assert_eq!(Dialect::SqlServer.type_name(ty), wanted, "{values}");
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
                evidence(values).sql_type(None, Dialect::Postgres).is_text(),
                "{values}"
            );
        }
        assert!(
            evidence("1234567890.1234567")
                .sql_type(None, Dialect::Sqlite)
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
