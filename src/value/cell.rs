//! Values packed as bytes, so that millions of rows need no allocation per cell and compare by
//! `memcmp`.
//!
//! A cell is a tag and a payload, and a row is its cells end to end.

use super::time::{self, DAY};
use super::{Decimal, Value};

const NULL: u8 = 0;
const BLANK: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const DITTO: u8 = 4;
const DEFAULT: u8 = 5;
const INT_2: u8 = 6;
const INT_4: u8 = 7;
const INT_8: u8 = 8;
const DECIMAL_4: u8 = 9;
const DECIMAL_16: u8 = 10;
const REAL: u8 = 11;
const DOUBLE: u8 = 12;
const DATE: u8 = 13;
const TIME: u8 = 14;
const TIMESTAMP: u8 = 15;
const ZONED: u8 = 16;
const UUID: u8 = 17;
const PENDING: u8 = 18;
const DITTO_ROW: u8 = 19;
const BYTES: u8 = 20;
const LONG_TEXT: u8 = 21;
/// This tag and those above it hold the length of a text.
const SHORT_TEXT: u8 = 32;
const LONGEST_SHORT_TEXT: usize = (u8::MAX - SHORT_TEXT) as usize;

/// The payload's length, by tag. Every pass over a row needs it for every cell, and a table takes
/// no branch.
static PAYLOADS: [u8; 256] = {
    let mut lengths = [0; 256];
    let mut tag = 0;
    while tag < lengths.len() {
        lengths[tag] = match tag as u8 {
            short @ SHORT_TEXT.. => short - SHORT_TEXT,
            INT_2 => 2,
            INT_4 | REAL | DATE => 4,
            DECIMAL_4 => 5,
            INT_8 | DOUBLE | TIME | TIMESTAMP | PENDING => 8,
            ZONED => 10,
            UUID => 16,
            DECIMAL_16 => 17,
            _ => 0,
        };
        tag += 1;
    }
    lengths
};

/// One packed value.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a>(&'a [u8]);

impl<'a> Cell<'a> {
    pub const NULL: Self = Self(&[NULL]);
    pub const BLANK: Self = Self(&[BLANK]);
    /// Stands for the same cell of another row.
    pub const DITTO: Self = Self(&[DITTO]);
    /// Stands for all the cells of another row.
    pub const DITTO_ROW: Self = Self(&[DITTO_ROW]);
    /// Leaves the value to the database's default.
    pub const DEFAULT: Self = Self(&[DEFAULT]);

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn is_null(self) -> bool {
        matches!(self.0, [NULL | BLANK])
    }

    pub fn is_ditto(self) -> bool {
        matches!(self.0, [DITTO])
    }

    pub fn is_default(self) -> bool {
        matches!(self.0, [DEFAULT])
    }

    #[inline]
    pub fn short_text(self) -> Option<&'a [u8]> {
        match self.0 {
            [SHORT_TEXT..=u8::MAX, text @ ..] => Some(text),
            _ => None,
        }
    }

    /// The bytes of a text, which spares decoding it.
    #[inline]
    pub fn text(self) -> Option<&'a [u8]> {
        match self.0 {
            [LONG_TEXT, payload @ ..] => Some(after_length(payload)),
            _ => self.short_text(),
        }
    }

    pub fn is_pending(self) -> bool {
        matches!(self.0, [PENDING, ..])
    }

    /// Whether two cells have the same bytes. Most that do are one cell of a model row.
    #[inline]
    pub fn is_identical(self, other: Cell<'_>) -> bool {
        std::ptr::eq(self.0, other.0) || self.0 == other.0
    }

    /// Whether two cells of one column hold the same value. NULL is the same as NULL.
    #[inline]
    pub fn same(self, other: Cell<'_>) -> bool {
        self.is_identical(other) || self.same_in_other_form(other)
    }

    fn same_in_other_form(self, other: Cell<'_>) -> bool {
        match (self.0, other.0) {
            ([BLANK], [NULL | SHORT_TEXT]) | ([NULL | SHORT_TEXT], [BLANK]) => true,
            ([DECIMAL_4 | DECIMAL_16 | REAL | DOUBLE, ..], _) => self.value() == other.value(),
            ([ZONED, a @ .., _, _], [ZONED, b @ .., _, _]) => a == b,
            _ => false,
        }
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        let Some((&tag, payload)) = self.0.split_first() else {
            return Value::Null;
        };
        match tag {
            SHORT_TEXT.. => unpack_text(payload),
            LONG_TEXT => unpack_text(after_length(payload)),
            BYTES => Value::Bytes(after_length(payload).into()),
            BLANK => Value::Blank,
            FALSE | TRUE => Value::Bool(tag == TRUE),
            INT_2 => Value::Int(i16::from_le_bytes(field(payload, 0)).into()),
            INT_4 => Value::Int(i32::from_le_bytes(field(payload, 0)).into()),
            INT_8 => Value::Int(i64::from_le_bytes(field(payload, 0))),
            DECIMAL_4 => Value::Decimal(Decimal {
                scale: u8::from_le_bytes(field(payload, 0)),
                units: i32::from_le_bytes(field(payload, 1)).into(),
            }),
            DECIMAL_16 => Value::Decimal(Decimal {
                scale: u8::from_le_bytes(field(payload, 0)),
                units: i128::from_le_bytes(field(payload, 1)),
            }),
            REAL => Value::Real(f32::from_le_bytes(field(payload, 0))),
            DOUBLE => Value::Double(f64::from_le_bytes(field(payload, 0))),
            DATE => {
                let days = i32::from_le_bytes(field(payload, 0));
                Value::Date(i64::from(days).saturating_mul(DAY))
            }
            TIME => Value::Time(i64::from_le_bytes(field(payload, 0))),
            TIMESTAMP => Value::Timestamp(i64::from_le_bytes(field(payload, 0))),
            ZONED => Value::Zoned(
                i64::from_le_bytes(field(payload, 0)),
                i16::from_le_bytes(field(payload, 8)),
            ),
            PENDING => Value::Pending(u64::from_le_bytes(field(payload, 0))),
            UUID => Value::Uuid(u128::from_le_bytes(field(payload, 0))),
            _ => Value::Null,
        }
    }
}

#[inline]
fn field<const N: usize>(payload: &[u8], start: usize) -> [u8; N] {
    let bytes = payload.get(start..).and_then(|rest| rest.first_chunk());
    bytes.copied().unwrap_or([0; N])
}

#[inline]
fn after_length(payload: &[u8]) -> &[u8] {
    payload.get(size_of::<u32>()..).unwrap_or_default()
}

#[inline]
fn unpack_text(bytes: &[u8]) -> Value<'_> {
    Value::text(str::from_utf8(bytes).unwrap_or_default())
}

impl Value<'_> {
    /// Appends this value to a row.
    #[inline(always)]
    pub fn pack(&self, row: &mut Vec<u8>) {
        match self {
            Self::Null => row.push(NULL),
            Self::Blank => row.push(BLANK),
            Self::Bool(value) => row.push(if *value { TRUE } else { FALSE }),
            Self::Int(value) => match (i16::try_from(*value), i32::try_from(*value)) {
                (Ok(small), _) => put(row, &[INT_2], &small.to_le_bytes()),
                (_, Ok(medium)) => put(row, &[INT_4], &medium.to_le_bytes()),
                _ => put(row, &[INT_8], &value.to_le_bytes()),
            },
            Self::Decimal(Decimal { units, scale }) => match i32::try_from(*units) {
                Ok(small) => put(row, &[DECIMAL_4, *scale], &small.to_le_bytes()),
                Err(_) => put(row, &[DECIMAL_16, *scale], &units.to_le_bytes()),
            },
            Self::Real(value) => put(row, &[REAL], &value.to_le_bytes()),
            Self::Double(value) => put(row, &[DOUBLE], &value.to_le_bytes()),
            Self::Text(text) if pack_short_text(text.as_bytes(), row) => {}
            Self::Text(text) => put_long(row, LONG_TEXT, text.as_bytes()),
            Self::Bytes(bytes) => put_long(row, BYTES, bytes),
            Self::Date(ticks) => {
                // The extreme days saturate back to the infinities.
                let days = if time::is_infinite(*ticks) {
                    ticks.signum() * i64::from(i32::MAX)
                } else {
                    ticks / DAY
                };
                put(row, &[DATE], &(days as i32).to_le_bytes());
            }
            Self::Time(ticks) => put(row, &[TIME], &ticks.to_le_bytes()),
            Self::Timestamp(ticks) => put(row, &[TIMESTAMP], &ticks.to_le_bytes()),
            Self::Zoned(ticks, offset) => {
                put(row, &[ZONED], &ticks.to_le_bytes());
                row.extend_from_slice(&offset.to_le_bytes());
            }
            Self::Pending(id) => put(row, &[PENDING], &id.to_le_bytes()),
            Self::Uuid(value) => put(row, &[UUID], &value.to_le_bytes()),
        }
    }
}

#[inline]
fn put(row: &mut Vec<u8>, head: &[u8], payload: &[u8]) {
    row.extend_from_slice(head);
    row.extend_from_slice(payload);
}

fn put_long(row: &mut Vec<u8>, tag: u8, bytes: &[u8]) {
    put(row, &[tag], &(bytes.len() as u32).to_le_bytes());
    row.extend_from_slice(bytes);
}

/// Appends short ASCII text to a row, as most text is, without the cost of decoding it. Gives false
/// for other text.
#[inline]
pub fn pack_ascii(text: &[u8], row: &mut Vec<u8>) -> bool {
    text.is_ascii() && pack_short_text(text, row)
}

/// Appends the parts of `line` between its ASCII delimiters, an empty one as a blank, up to the
/// first that is long or that `takes` refuses. Gives the rest of the line from there on.
///
/// One copy serves all the parts, since a tag takes the place of each delimiter.
#[inline]
pub fn pack_split<'a>(
    line: &'a str,
    delimiter: u8,
    row: &mut Vec<u8>,
    mut takes: impl FnMut(&[u8]) -> bool,
) -> Option<&'a str> {
    let bytes = line.as_bytes();
    let first_tag = row.len();
    put(row, &[BLANK], bytes);
    let mut start = 0;
    for end in memchr::memchr_iter(delimiter, bytes).chain([bytes.len()]) {
        let part = &bytes[start..end];
        if part.len() > LONGEST_SHORT_TEXT || !takes(part) {
            row.truncate(first_tag + start);
            return line.get(start..);
        }
        row[first_tag + start] = match part.len() {
            0 => BLANK,
            length => SHORT_TEXT + length as u8,
        };
        start = end + 1;
    }
    None
}

#[inline(always)]
fn pack_short_text(text: &[u8], row: &mut Vec<u8>) -> bool {
    let is_short = text.len() <= LONGEST_SHORT_TEXT;
    if is_short {
        row.push(SHORT_TEXT + text.len() as u8);
        row.extend_from_slice(text);
    }
    is_short
}

/// A constant, such as a flag value.
#[derive(Clone, Debug)]
pub struct OwnedCell(Vec<u8>);

impl OwnedCell {
    pub fn cell(&self) -> Cell<'_> {
        Cell(&self.0)
    }
}

impl From<Value<'_>> for OwnedCell {
    fn from(value: Value<'_>) -> Self {
        let mut bytes = Vec::new();
        value.pack(&mut bytes);
        Self(bytes)
    }
}

impl From<Cell<'_>> for OwnedCell {
    fn from(cell: Cell<'_>) -> Self {
        Self(cell.0.to_vec())
    }
}

/// A packed row, which iterates over its cells.
#[derive(Clone, Debug, Default)]
pub struct Row<'a>(pub &'a [u8]);

impl<'a> Row<'a> {
    /// The next cell, or NULL after the last.
    #[inline]
    pub fn take_cell(&mut self) -> Cell<'a> {
        self.next().unwrap_or(Cell::NULL)
    }

    pub fn values(self) -> Vec<Value<'static>> {
        self.map(|cell| cell.value().into_owned()).collect()
    }
}

impl<'a> Iterator for Row<'a> {
    type Item = Cell<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cell<'a>> {
        let (&tag, rest) = self.0.split_first()?;
        let payload = match tag {
            BYTES | LONG_TEXT => 4 + u32::from_le_bytes(*rest.first_chunk()?) as usize,
            _ => usize::from(PAYLOADS[usize::from(tag)]),
        };
        let (cell, rest) = self.0.split_at_checked(1 + payload)?;
        self.0 = rest;
        Some(Cell(cell))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_from_a_row() {
        let values = [
            Value::Null,
            Value::Blank,
            Value::Bool(true),
            Value::Int(-5),
            Value::Int(70_000),
            Value::Int(i64::MIN),
            Value::Decimal(Decimal {
                units: -1234,
                scale: 2,
            }),
            Value::Decimal(Decimal {
                units: Decimal::largest(38),
                scale: 38,
            }),
            Value::Real(0.1),
            Value::Double(0.1),
            Value::text(""),
            Value::text("é".repeat(112)),
            Value::Bytes(vec![0, 255].into()),
            Value::Date(-DAY),
            Value::Date(time::INFINITY),
            Value::Date(time::MINUS_INFINITY),
            Value::Time(1),
            Value::Timestamp(time::YEAR_1),
            Value::Zoned(5, -330),
            Value::Uuid(u128::MAX),
        ];
        let mut row = Vec::new();
        for value in &values {
            value.pack(&mut row);
        }
        assert_eq!(Row(&row).values(), values);
    }

    fn same(a: Value<'_>, b: Value<'_>) -> bool {
        OwnedCell::from(a).cell().same(OwnedCell::from(b).cell())
    }

    #[test]
    fn a_blank_equals_null_and_the_empty_string_which_differ() {
        assert!(same(Value::Blank, Value::Null) && same(Value::text(""), Value::Blank));
        assert!(!same(Value::Null, Value::text("")));
        assert!(same(Value::Zoned(5, 60), Value::Zoned(5, 0)));
    }
}
