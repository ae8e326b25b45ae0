//! A workbook's cell as a value.

use calamine::{DataRef, ExcelDateTime};

use crate::source::file::records::TextCells;
use crate::value::time::{self, DAY, MILLISECOND};
use crate::value::{Decimal, Precision, Value};

/// Gives the value, and why it cannot be trusted.
pub fn read<'a>(cell: &'a DataRef<'_>, text_cells: &TextCells) -> (Value<'a>, Option<String>) {
    let value = match cell {
        DataRef::Empty => Value::Blank,
        DataRef::Bool(value) => Value::Bool(*value),
        DataRef::Int(value) => Value::Int(*value),
        // The size of card numbers and 64-bit identifiers.
        DataRef::Float(value) if (1e15..1e20).contains(&value.abs()) => {
            let fault = "is a number of more than the 15 digits that Excel keeps; enter it as text";
            return (number(*value), Some(fault.into()));
        }
        DataRef::Float(value) => number(*value),
        DataRef::DateTime(value) => date_or_time(value),
        DataRef::SharedString(text) => text_cells.value(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text_cells.value(text)
        }
        DataRef::Error(error) => {
            let text = error.to_string();
            let value = text_cells.value(&text).into_owned();
            let fault = (!value.is_null())
                .then(|| format!("holds the error {text}; mend it, or list it in source.null"));
            return (value, fault);
        }
    };
    (value, None)
}

/// Excel shows 15 digits; those beyond are noise from its arithmetic.
fn number(value: f64) -> Value<'static> {
    if value.fract() == 0.0 && value.abs() < 9e15 {
        return Value::Int(value as i64);
    }
    Decimal::parse(&format!("{value:.14e}"), None).map_or(Value::Double(value), |shown| {
        Value::Decimal(shown.reduced())
    })
}

fn date_or_time(cell: &ExcelDateTime) -> Value<'static> {
    let serial = cell.as_f64();
    if (0.0..1.0).contains(&serial) {
        let ticks = Precision::Every(MILLISECOND).round((serial * DAY as f64) as i64);
        return Value::Time(ticks.min(DAY - MILLISECOND));
    }
    // From 1900 to 9999.
    let is_date = cell.is_datetime() && (1.0..2_958_466.0).contains(&serial);
    if !is_date {
        return number(serial);
    }
    match cell.as_datetime().map(time::of_timestamp) {
        Some(ticks) if ticks % DAY == 0 => Value::Date(ticks),
        Some(ticks) => Value::Timestamp(ticks),
        None => number(serial),
    }
}

/// A whole number as a format of so many zeros shows it. A number column reads that text as the
/// number again.
pub fn with_zeros(value: Value<'_>, zeros: usize) -> Value<'_> {
    match value {
        Value::Int(number @ 0..) if zeros > number.checked_ilog10().unwrap_or(0) as usize + 1 => {
            Value::text(format!("{number:0zeros$}", zeros = zeros.min(255)))
        }
        value => value,
    }
}
