//! Fitting a value to a column's length, range and precision. What does not fit is refused.

use std::borrow::Cow;

use super::error::{ConversionError, refuse};
use super::spelled_bool::NOT_A_BOOL;
use super::time::{self, DAY, Precision, Ticks};
use super::{ColumnType, Decimal, Kind, Length, TextType, Value};

type Fitted<'a> = Result<Value<'a>, ConversionError>;

impl ColumnType {
    /// For all but text and untyped columns.
    pub(super) fn fit<'a>(&self, value: Value<'a>) -> Fitted<'a> {
        match (&self.kind, value) {
            (Kind::Bool, value) => fit_bool(&value),
            (&Kind::Int { min, max }, value) if value.is_numeric() => {
                self.fit_int(&value, min, max)
            }
            (
                &Kind::Decimal {
                    scale,
                    max,
                    as_double,
                },
                value,
            ) if value.is_numeric() => match exact(&value, scale) {
                Some(decimal) => self.fit_decimal(decimal, max, as_double),
                None => self.out_of_range(),
            },
            (Kind::Real, value) if value.is_numeric() => self.fit_real(&value),
            // Adding zero turns -0 into 0.
            (Kind::Double, value) if value.is_numeric() => {
                Ok(Value::Double(approximate(&value) + 0.0))
            }
            (&Kind::Date { min, max }, value) => {
                let day = Precision::DAY.cut(wall_time(&value)?);
                self.within(day, min, max).map(Value::Date)
            }
            (
                &Kind::Timestamp {
                    precision,
                    min,
                    max,
                    ..
                },
                value,
            ) => self.fit_timestamp(&value, precision, min, max),
            (&Kind::Time(precision), value) => fit_time_of_day(&value, precision),
            (Kind::Uuid, value @ Value::Uuid(_)) => Ok(value),
            (Kind::Other { .. }, value @ Value::Bytes(_)) => Ok(value),
            (&Kind::Bytes { max, padded }, Value::Bytes(bytes)) => {
                self.fit_bytes(bytes, max, padded)
            }
            _ => refuse(format!("cannot be converted to {self}")),
        }
    }

    pub(super) fn fit_text<'a>(&self, mut text: Cow<'a, str>, limits: &TextType) -> Fitted<'a> {
        if limits.padded {
            let length = text.trim_end_matches(' ').len();
            match &mut text {
                Cow::Borrowed(text) => *text = &text[..length],
                Cow::Owned(text) => text.truncate(length),
            }
        }
        if limits.refuses_nul && text.contains('\0') {
            return refuse("has a NUL character, which PostgreSQL cannot store");
        }
        let bytes = match limits.code_page {
            Some(code_page) if !text.is_ascii() => code_page.measure(&text).or_else(|letter| {
                refuse(format!(
                    "has {letter:?}, which is outside the code page of this {self}"
                ))
            })?,
            _ => text.len(),
        };
        if let Some(max) = limits.max
            && text.len() > max
        {
            let (length, unit) = match limits.length {
                _ if text.is_ascii() => (text.len(), "characters"),
                Length::Characters => (text.chars().count(), "characters"),
                Length::Utf16 => (text.encode_utf16().count(), "UTF-16 characters"),
                Length::Bytes => (bytes, "bytes"),
            };
            if length > max {
                return refuse(format!("has {length} {unit}, and {self} holds {max}"));
            }
        }
        Ok(Value::Text(text))
    }

    /// The form in which SQLite would give the value back.
    pub(super) fn fit_untyped<'a>(&self, value: Value<'a>, numeric: bool) -> Fitted<'a> {
        let text = match value {
            Value::Bool(value) => return Ok(Value::Int(value.into())),
            Value::Int(_) | Value::Bytes(_) => return Ok(value),
            Value::Double(_) if !numeric => return Ok(value),
            Value::Text(text) => text,
            _ => value.to_string().into(),
        };
        if !numeric || !text.contains(|c: char| c.is_ascii_digit()) {
            return Ok(Value::Text(text));
        }
        let Ok(double) = text.trim().parse() else {
            return Ok(Value::Text(text));
        };
        let number = text.parse().map_or(Value::Double(double), Value::Int);
        if number.to_string() != text {
            return refuse(format!(
                "would be stored as {number} in a column of type {self}; declare it as text"
            ));
        }
        Ok(number)
    }

    #[inline]
    fn fit_int(&self, value: &Value<'_>, min: i64, max: i64) -> Fitted<'static> {
        let whole = match *value {
            Value::Int(whole) => whole,
            _ => self.whole_number(value)?,
        };
        self.within(whole, min, max).map(Value::Int)
    }

    fn whole_number(&self, value: &Value<'_>) -> Result<i64, ConversionError> {
        let Some(decimal) = exact(value, None) else {
            return self.out_of_range();
        };
        match decimal.to_int() {
            Some(whole) => Ok(whole),
            None if decimal.reduced().scale > 0 => {
                refuse(format!("has a fraction, and {self} holds whole numbers"))
            }
            None => self.out_of_range(),
        }
    }

    #[inline]
    fn fit_decimal(&self, decimal: Decimal, max: i128, as_double: bool) -> Fitted<'static> {
        // Money is kept as an integer, which reaches one further below zero.
        let is_least_money =
            decimal.units == -max - 1 && !as_double && self.name.ends_with("money");
        if !is_least_money && decimal.units.abs() > max {
            return self.out_of_range();
        }
        if as_double && !survives_sqlite(decimal) {
            return refuse("has more digits than SQLite keeps exactly (15)");
        }
        Ok(Value::Decimal(decimal))
    }

    fn fit_real(&self, value: &Value<'_>) -> Fitted<'static> {
        let real = approximate(value) as f32;
        let is_given_as_infinite = matches!(value, Value::Double(double) if double.is_infinite());
        if real.is_infinite() && !is_given_as_infinite {
            return self.out_of_range();
        }
        Ok(Value::Real(real + 0.0))
    }

    #[inline]
    fn fit_timestamp(
        &self,
        value: &Value<'_>,
        precision: Precision,
        min: Ticks,
        max: Ticks,
    ) -> Fitted<'static> {
        let (ticks, offset) = match *value {
            Value::Zoned(utc, offset) if self.is_zoned() => (utc, offset),
            _ => (wall_time(value)?, 0),
        };
        // East of Greenwich, the time as it is written reaches the last day before UTC does.
        let max = time::shifted(max, -offset.max(0));
        let ticks = self.within(round_within(precision, ticks, max), min, max)?;
        if self.is_zoned() {
            Ok(Value::Zoned(ticks, offset))
        } else {
            Ok(Value::Timestamp(ticks))
        }
    }

    fn fit_bytes<'a>(
        &self,
        mut bytes: Cow<'a, [u8]>,
        max: Option<usize>,
        padded: bool,
    ) -> Fitted<'a> {
        if let Some(max) = max {
            if bytes.len() > max {
                return refuse(format!("has {} bytes, and {self} holds {max}", bytes.len()));
            }
            if padded {
                bytes.to_mut().resize(max, 0);
            }
        }
        Ok(Value::Bytes(bytes))
    }

    #[inline]
    fn within(&self, number: i64, min: i64, max: i64) -> Result<i64, ConversionError> {
        if (min..=max).contains(&number) {
            Ok(number)
        } else {
            self.out_of_range()
        }
    }

    #[cold]
    pub(super) fn out_of_range<T>(&self) -> Result<T, ConversionError> {
        let range = match self.kind {
            Kind::Int { min, max } => format!(", {min} to {max}"),
            Kind::Decimal {
                scale: Some(scale),
                max,
                ..
            } => format!(", ±{}", Decimal { units: max, scale }),
            Kind::Decimal { .. } => format!(", which is {} digits here", Decimal::MAX_DIGITS),
            Kind::Date { min, max } | Kind::Timestamp { min, max, .. } => {
                format!(", {} to {}", Value::Date(min), Value::Date(max))
            }
            _ => String::new(),
        };
        refuse(format!("is outside the range of {self}{range}"))
    }
}

fn fit_bool(value: &Value<'_>) -> Fitted<'static> {
    if let Value::Bool(value) = *value {
        return Ok(Value::Bool(value));
    }
    match exact(value, None).and_then(Decimal::to_int) {
        Some(number @ -1..=1) => Ok(Value::Bool(number != 0)),
        _ => refuse(NOT_A_BOOL),
    }
}

fn fit_time_of_day(value: &Value<'_>, precision: Precision) -> Fitted<'static> {
    let ticks = match *value {
        Value::Time(ticks) => ticks,
        _ => wall_time(value)?.rem_euclid(DAY),
    };
    Ok(Value::Time(round_within(precision, ticks, DAY - 1)))
}

/// The last instant of a range must not round out of it.
fn round_within(precision: Precision, ticks: Ticks, max: Ticks) -> Ticks {
    let rounded = precision.round(ticks);
    if rounded <= max {
        rounded
    } else {
        precision.cut(ticks)
    }
}

/// The time as it was written, without its zone, as both servers cast it.
fn wall_time(value: &Value<'_>) -> Result<Ticks, ConversionError> {
    match *value {
        Value::Zoned(utc, offset) => Ok(time::shifted(utc, offset)),
        Value::Date(ticks) | Value::Timestamp(ticks) => Ok(ticks),
        _ => refuse("is not a date"),
    }
}

fn exact(value: &Value<'_>, scale: Option<u8>) -> Option<Decimal> {
    let decimal = match *value {
        Value::Bool(value) => Decimal::whole(value.into()),
        Value::Int(value) => Decimal::whole(value),
        Value::Decimal(value) => value,
        Value::Real(value) => Decimal::parse(&format!("{value:e}"), scale)?,
        Value::Double(value) => Decimal::of_double(value, scale)?,
        _ => return None,
    };
    match scale {
        Some(scale) => decimal.rescaled(scale),
        None => Some(decimal),
    }
}

fn approximate(value: &Value<'_>) -> f64 {
    match *value {
        Value::Real(value) => value.into(),
        Value::Double(value) => value,
        _ => exact(value, None).map_or(f64::NAN, Decimal::to_double),
    }
}

fn survives_sqlite(decimal: Decimal) -> bool {
    let is_short = decimal.units.abs() < 10_i128.pow(15);
    is_short
        || decimal.to_int().is_some()
        || Decimal::of_double(decimal.to_double(), None) == Some(decimal)
}
