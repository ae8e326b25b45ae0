//! What a query sees in a column: numbers or ISO dates where every cell is one, and otherwise text.

use super::usage::Use;
use crate::value::{ColumnType, Decimal, Kind, Spelling, Value, read_time};

/// The first cell of a column that is not of some kind, and so keeps the column as text.
pub struct Outlier {
    pub value: Value<'static>,
    pub line: u64,
}

#[derive(Clone, Copy)]
pub enum Intended {
    Number,
    Date,
}

/// How many of a column's cells are of one kind, and the first that is not.
#[derive(Default)]
struct Evidence {
    count: u64,
    outlier: Option<Outlier>,
}

impl Evidence {
    fn see(&mut self, is_of_kind: bool, value: &Value<'_>, line: u64) {
        if is_of_kind {
            self.count += 1;
        } else if self.outlier.is_none() {
            let value = value.clone().into_owned();
            self.outlier = Some(Outlier { value, line });
        }
    }

    fn is_unanimous(&self) -> bool {
        self.outlier.is_none()
    }
}

pub struct InferredType {
    spelling: Spelling,
    number: ColumnType,
    filled: u64,
    numbers: Evidence,
    times: Evidence,
    /// Whether the query sees some cell in another form than it was written.
    pub is_respelled: bool,
}

impl InferredType {
    pub fn new(spelling: Spelling) -> Self {
        let number = ColumnType::new("a number", Kind::decimal(Decimal::MAX_DIGITS, None, false));
        Self {
            spelling,
            number,
            filled: 0,
            numbers: Evidence::default(),
            times: Evidence::default(),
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
        self.numbers.see(is_number, value, line);
        self.times.see(is_time, value, line);
    }

    pub fn affinity(&self) -> &'static str {
        if self.numbers.is_unanimous() {
            "NUMERIC"
        } else {
            "TEXT"
        }
    }

    /// A cell as SQLite holds it.
    pub fn stored<'a>(&self, cell: Value<'a>) -> Value<'a> {
        if cell.is_null() {
            return Value::Null;
        }
        if self.numbers.is_unanimous() {
            return self.number(&cell).unwrap_or(cell);
        }
        if self.times.is_unanimous() {
            return self
                .time(&cell)
                .map_or(cell, |time| Value::text(time.to_string()));
        }
        match cell {
            Value::Text(_) => cell,
            _ => Value::text(cell.to_string()),
        }
    }

    /// The cell that keeps the column as text, if this use needs better than text.
    pub fn obstacle(&self, used: Use<'_>) -> Option<(&Outlier, Intended)> {
        let not_number = self.numbers.outlier.as_ref()?;
        let not_time = self.times.outlier.as_ref()?;
        if self.times.count * 2 >= self.filled {
            return Some((not_time, Intended::Date));
        }
        let needs_numbers = match used {
            Use::ComparedWith(operand) if is_digits(operand) => true,
            Use::ComparedWith(operand) if operand.starts_with('\'') => false,
            _ => {
                let is_padded_code = is_digits(&not_number.value.to_string());
                self.numbers.count * 2 >= self.filled && !is_padded_code
            }
        };
        needs_numbers.then_some((not_number, Intended::Number))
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
