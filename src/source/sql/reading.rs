//! What a query sees in a column: numbers or ISO dates where every cell is one, and otherwise text.

use crate::value::{ColumnType, Decimal, Kind, Spelling, Value, read_time};

/// A use of a column that goes by its values, where text would go by its letters.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    ComparedWith(&'a str),
    /// Sorted, summed or calculated with.
    Ranked,
}

#[derive(Clone)]
pub struct Reading {
    spelling: Spelling,
    number: ColumnType,
    filled: u64,
    numbers: u64,
    times: u64,
    /// The first cell that is not a number and the first that is not a date, each with its line.
    not_number: Option<(Value<'static>, u64)>,
    not_time: Option<(Value<'static>, u64)>,
    /// Whether the query sees some cell in another form than it was written.
    pub is_respelled: bool,
}

impl Reading {
    pub fn new(spelling: Spelling) -> Self {
        let number = ColumnType::new("a number", Kind::decimal(Decimal::MAX_DIGITS, None, false));
        Self {
            spelling,
            number,
            filled: 0,
            numbers: 0,
            times: 0,
            not_number: None,
            not_time: None,
            is_respelled: false,
        }
    }

    pub fn see(&mut self, value: &Value<'_>, line: u64) {
        if value.is_null() {
            return;
        }
        self.filled += 1;
        let is_number = self.number(value).is_some();
        let is_time = !is_number && self.time(value).is_some();
        for (is_one, count, first_other) in [
            (is_number, &mut self.numbers, &mut self.not_number),
            (is_time, &mut self.times, &mut self.not_time),
        ] {
            *count += u64::from(is_one);
            if !is_one {
                first_other.get_or_insert_with(|| (value.clone().into_owned(), line));
            }
        }
    }

    pub fn affinity(&self) -> &'static str {
        if self.not_number.is_none() {
            "NUMERIC"
        } else {
            "TEXT"
        }
    }

    /// A cell as SQLite holds it.
    pub fn of<'a>(&self, cell: Value<'a>) -> Value<'a> {
        match cell {
            _ if cell.is_null() => Value::Null,
            _ if self.not_number.is_none() => self.number(&cell).unwrap_or(cell),
            _ if self.not_time.is_none() => self
                .time(&cell)
                .map_or(cell, |time| Value::text(time.to_string())),
            Value::Text(_) => cell,
            _ => Value::text(cell.to_string()),
        }
    }

    /// The cell that keeps the column as text, its line, and what it fails to be, if this use needs better than text.
    pub fn stray(&self, used: Use<'_>) -> Option<(&(Value<'static>, u64), &'static str)> {
        let (not_number, not_time) = (self.not_number.as_ref()?, self.not_time.as_ref()?);
        let is_padded_code = is_digits(&not_number.0.to_string());
        match used {
            _ if self.times * 2 >= self.filled => Some((not_time, "date")),
            Use::ComparedWith(operand) if is_digits(operand) => Some((not_number, "number")),
            Use::ComparedWith(operand) if operand.starts_with('\'') => None,
            _ => (self.numbers * 2 >= self.filled && !is_padded_code)
                .then_some((not_number, "number")),
        }
    }

    fn number(&self, value: &Value<'_>) -> Option<Value<'static>> {
        match value {
            Value::Int(number) => Some(Value::Int(*number)),
            Value::Bool(value) => Some(Value::Int((*value).into())),
            Value::Text(text) if is_code(text) => None,
            _ => match self.number.convert(value.clone(), &self.spelling).ok()? {
                Value::Decimal(number) if number.reduced().scale > 0 => {
                    Some(Value::Double(number.to_double()))
                }
                number => number.whole().map(Value::Int),
            },
        }
    }

    fn time(&self, value: &Value<'_>) -> Option<Value<'static>> {
        match value {
            Value::Text(text)
                if is_digits(text) || !text.contains(|c: char| c.is_ascii_digit()) =>
            {
                None
            }
            Value::Text(text) => read_time(text, &self.spelling).ok(),
            _ => value.ticks().map(|_| value.clone().into_owned()),
        }
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as 00123, +3225550100 or 12E3, which only look like numbers.
fn is_code(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..])
        || (text.contains(['e', 'E']) && !text.contains(['.', ',', '-', '+']))
}
