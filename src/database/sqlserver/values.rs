//! Values on their way into and out of SQL Server.

use std::borrow::Cow;

use tiberius::time::{Date, DateTime2, Time};
use tiberius::{ColumnData, ColumnType, ToSql};

use crate::database::Column;
use crate::error::{Error, Result};
use crate::value::time::{self, DAY, MINUTE, SECOND, YEAR_1, YEAR_10000};
use crate::value::{Decimal, Kind, Ticks, Value};

pub const YEAR_1900: Ticks = -25_567 * DAY;
/// The driver gives `money` as a float, from which amounts below this can be restored exactly.
const EXACT_MONEY: f64 = 2e11;

#[inline]
pub fn read<'a>(column: &tiberius::Column, cell: &'a ColumnData<'static>) -> Result<Value<'a>> {
    let ty = column.column_type();
    let value = match cell {
        ColumnData::Bit(value) => value.map(Value::Bool),
        ColumnData::U8(value) => value.map(|value| Value::Int(value.into())),
        ColumnData::I16(value) => value.map(|value| Value::Int(value.into())),
        ColumnData::I32(value) => value.map(|value| Value::Int(value.into())),
        ColumnData::I64(value) => value.map(Value::Int),
        ColumnData::F32(value) => value.map(Value::Real),
        ColumnData::F64(Some(amount)) if matches!(ty, ColumnType::Money | ColumnType::Money4) => {
            Some(money(column, *amount)?)
        }
        ColumnData::F64(value) => value.map(Value::Double),
        ColumnData::Numeric(value) => value.map(|value| {
            Value::Decimal(Decimal {
                units: value.value(),
                scale: value.scale(),
            })
        }),
        ColumnData::String(Some(text)) if matches!(ty, ColumnType::BigChar | ColumnType::NChar) => {
            Some(Value::text(text.trim_end_matches(' ')))
        }
        ColumnData::String(text) => text.as_deref().map(Value::text),
        ColumnData::Xml(xml) => xml.as_ref().map(|xml| Value::text(xml.to_string())),
        ColumnData::Binary(bytes) => bytes.as_deref().map(|bytes| Value::Bytes(bytes.into())),
        ColumnData::Guid(value) => value.map(|value| Value::Uuid(value.as_u128())),
        ColumnData::Date(value) => value.map(|date| Value::Date(of_date(date))),
        ColumnData::Time(value) => value.map(|time| Value::Time(of_time(time))),
        ColumnData::DateTime2(value) => value.map(|both| Value::Timestamp(of_both(both))),
        ColumnData::DateTimeOffset(value) => {
            value.map(|zoned| Value::Zoned(of_both(zoned.datetime2()), zoned.offset()))
        }
        ColumnData::DateTime(value) => value.map(|value| {
            let time = time::of_three_hundredths(value.seconds_fragments().into());
            Value::Timestamp(since_1900(value.days().into()) + time)
        }),
        ColumnData::SmallDateTime(value) => value.map(|value| {
            let time = Ticks::from(value.seconds_fragments()) * MINUTE;
            Value::Timestamp(since_1900(value.days().into()) + time)
        }),
    };
    Ok(value.unwrap_or_default())
}

#[inline]
fn since_1900(days: i64) -> Ticks {
    YEAR_1900 + days * DAY
}

#[inline]
fn of_date(date: Date) -> Ticks {
    YEAR_1 + Ticks::from(date.days()) * DAY
}

#[inline]
fn of_time(time: Time) -> Ticks {
    time.increments() as Ticks * 10_i64.pow(7 - u32::from(time.scale().min(7)))
}

#[inline]
fn of_both(both: DateTime2) -> Ticks {
    of_date(both.date()) + of_time(both.time())
}

fn money(column: &tiberius::Column, amount: f64) -> Result<Value<'static>> {
    if amount.abs() >= EXACT_MONEY {
        return Err(Error::data(format!(
            "the query's column {} has an amount too large to read exactly as money",
            column.name()
        ))
        .hint("Select it as CAST(… AS decimal(19,4))."));
    }
    Ok(Value::Decimal(Decimal {
        units: (amount * 1e4).round() as i128,
        scale: 4,
    }))
}

/// With a `T`, a timestamp reads the same in every language.
pub fn as_text(value: &Value<'_>) -> Cow<'static, str> {
    match value {
        Value::Timestamp(_) | Value::Zoned(..) => value.to_string().replacen(' ', "T", 1).into(),
        _ => value.to_string().into(),
    }
}

/// The value in the type in which its column is staged.
pub fn staged(value: Value<'_>, column: &Column) -> Result<ColumnData<'static>> {
    let value = Some(&value).filter(|value| !value.is_null());
    Ok(match (&column.ty.kind, value) {
        (Kind::Bool, value) => ColumnData::Bit(value.map(Value::is_true)),
        (Kind::Int { .. }, None | Some(Value::Int(_))) => {
            ColumnData::I64(value.and_then(Value::whole))
        }
        (Kind::Real | Kind::Double, None) => ColumnData::F64(None),
        (Kind::Real, Some(Value::Real(number))) => ColumnData::F64(Some((*number).into())),
        (Kind::Double, Some(Value::Double(number))) => ColumnData::F64(Some(*number)),
        (Kind::Bytes { .. } | Kind::Other { binary: true }, None) => ColumnData::Binary(None),
        (Kind::Bytes { .. } | Kind::Other { binary: true }, Some(Value::Bytes(bytes))) => {
            ColumnData::Binary(Some(bytes.to_vec().into()))
        }
        (
            Kind::Int { .. }
            | Kind::Real
            | Kind::Double
            | Kind::Bytes { .. }
            | Kind::Other { binary: true },
            Some(value),
        ) => {
            return Err(column.cannot_hold(value));
        }
        (_, value) => ColumnData::String(value.map(as_text)),
    })
}

fn date_of(ticks: Ticks) -> Date {
    Date::new(((ticks.clamp(YEAR_1, YEAR_10000 - 1) - YEAR_1) / DAY) as u32)
}

pub struct Parameter<'a>(pub &'a Value<'static>);

impl ToSql for Parameter<'_> {
    fn to_sql(&self) -> ColumnData<'_> {
        match self.0 {
            Value::Null | Value::Blank => ColumnData::String(None),
            Value::Bool(value) => ColumnData::Bit(Some(*value)),
            Value::Int(value) => i32::try_from(*value)
                .map_or(ColumnData::I64(Some(*value)), |small| {
                    ColumnData::I32(Some(small))
                }),
            Value::Bytes(bytes) => ColumnData::Binary(Some(bytes.as_ref().into())),
            // As text, a date would be read by the login's language where it meets a datetime.
            Value::Date(ticks) => ColumnData::Date(Some(date_of(*ticks))),
            Value::Timestamp(ticks) if ticks % SECOND == 0 => {
                let time = Time::new(ticks.rem_euclid(DAY).unsigned_abs(), 7);
                ColumnData::DateTime2(Some(DateTime2::new(date_of(*ticks), time)))
            }
            value => ColumnData::String(Some(as_text(value))),
        }
    }
}
