//! Values in PostgreSQL's binary format.

use bytes::{BufMut, BytesMut};
use tokio_postgres::types::{Format, FromSql, IsNull, ToSql, Type, to_sql_checked};

use super::numeric;
use crate::database::Column;
use crate::error::{Error, Result};
use crate::value::time::{DAY, INFINITY, MINUS_INFINITY};
use crate::value::{Kind, Ticks, Value, pack_ascii};

/// PostgreSQL counts from 2000-01-01, in days or microseconds.
const EPOCH: Ticks = 10_957 * DAY;
const MICROSECOND: Ticks = 10;

type Failure = Box<dyn std::error::Error + Sync + Send>;

/// A cell's bytes as the server sent them.
pub struct Raw<'a>(Option<&'a [u8]>);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Result<Self, Failure> {
        Ok(Self(Some(bytes)))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self(None))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// All but bytes go as text, which the server reads as the type that the query needs there.
#[derive(Debug)]
pub struct Parameter<'a>(pub &'a Value<'static>);

impl Parameter<'_> {
    /// For a statement that has not been prepared. The server settles an unknown type.
    pub fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
        match self.0 {
            Value::Bytes(_) => (self, Type::BYTEA),
            _ => (self, Type::UNKNOWN),
        }
    }
}

impl ToSql for Parameter<'_> {
    fn to_sql(&self, ty: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match self.0 {
            Value::Null | Value::Blank => return Ok(IsNull::Yes),
            Value::Bytes(bytes) if *ty == Type::BYTEA => out.put_slice(bytes),
            value => out.put_slice(as_text(value).as_bytes()),
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, ty: &Type) -> Format {
        match self.0 {
            Value::Bytes(_) if *ty == Type::BYTEA => Format::Binary,
            _ => Format::Text,
        }
    }

    to_sql_checked!();
}

/// As the server reads it.
pub fn as_text(value: &Value<'_>) -> String {
    match value {
        // `\x1F`, and not `0x1F`.
        Value::Bytes(_) => value.to_string().replacen('0', "\\", 1),
        _ => value.to_string(),
    }
}

/// A binary format that is read here.
#[derive(Clone, Copy)]
pub enum Wire {
    Bool,
    Int,
    Float,
    Numeric,
    Text,
    PaddedText,
    Bytes,
    Date,
    Time,
    Timestamp,
    Zoned,
    Uuid,
}

impl Wire {
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match *ty {
            Type::BOOL => Self::Bool,
            Type::INT2 | Type::INT4 | Type::INT8 => Self::Int,
            Type::FLOAT4 | Type::FLOAT8 => Self::Float,
            Type::NUMERIC => Self::Numeric,
            Type::TEXT | Type::VARCHAR | Type::NAME => Self::Text,
            Type::BPCHAR => Self::PaddedText,
            Type::BYTEA => Self::Bytes,
            Type::DATE => Self::Date,
            Type::TIME => Self::Time,
            Type::TIMESTAMP => Self::Timestamp,
            Type::TIMESTAMPTZ => Self::Zoned,
            Type::UUID => Self::Uuid,
            _ => return None,
        })
    }

    /// What turns a column of this type into one that can be read.
    pub fn cast_for(ty: &Type) -> &'static str {
        match Self::of(ty) {
            Some(_) => "",
            None if *ty == Type::MONEY => "::numeric",
            None => "::text",
        }
    }

    #[inline]
    pub fn pack(self, cell: Raw<'_>, row: &mut Vec<u8>) -> Result<()> {
        let value = match cell.0 {
            Some(text) if matches!(self, Self::Text) && pack_ascii(text, row) => return Ok(()),
            Some(bytes) => self.read(bytes),
            None => Some(Value::Null),
        };
        let Some(value) = value else {
            return Err(Error::database(
                "PostgreSQL sent a value that is not of its type",
            ));
        };
        value.pack(row);
        Ok(())
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> Option<Value<'_>> {
        Some(match self {
            Self::Bool => Value::Bool(bytes != [0]),
            Self::Int => Value::Int(int(bytes)?),
            Self::Float if bytes.len() == 4 => {
                Value::Real(f32::from_be_bytes(bytes.try_into().ok()?))
            }
            Self::Float => Value::Double(f64::from_be_bytes(bytes.try_into().ok()?)),
            Self::Numeric => numeric::read(bytes)?,
            Self::Text => Value::text(str::from_utf8(bytes).ok()?),
            Self::PaddedText => Value::text(str::from_utf8(bytes).ok()?.trim_end_matches(' ')),
            Self::Bytes => Value::Bytes(bytes.into()),
            Self::Date if int(bytes)? == i64::from(i32::MIN) => Value::Date(MINUS_INFINITY),
            Self::Date => Value::Date(int(bytes)?.saturating_mul(DAY).saturating_add(EPOCH)),
            Self::Time => Value::Time(int(bytes)?.saturating_mul(MICROSECOND)),
            Self::Timestamp => Value::Timestamp(timestamp(bytes)?),
            Self::Zoned => Value::Zoned(timestamp(bytes)?, 0),
            Self::Uuid => Value::Uuid(u128::from_be_bytes(bytes.try_into().ok()?)),
        })
    }
}

#[inline]
fn int(bytes: &[u8]) -> Option<i64> {
    match *bytes {
        [a, b] => Some(i16::from_be_bytes([a, b]).into()),
        [a, b, c, d] => Some(i32::from_be_bytes([a, b, c, d]).into()),
        _ => bytes.try_into().ok().map(i64::from_be_bytes),
    }
}

#[inline]
fn timestamp(bytes: &[u8]) -> Option<Ticks> {
    Some(match int(bytes)? {
        i64::MIN => MINUS_INFINITY,
        count => count.saturating_mul(MICROSECOND).saturating_add(EPOCH),
    })
}

/// Appends a field of a binary COPY: its length, then the value in the type in which its column is
/// staged.
#[inline]
pub fn put(value: &Value<'_>, column: &Column, buffer: &mut BytesMut) -> Result<()> {
    if value.is_null() {
        buffer.put_i32(-1);
        return Ok(());
    }
    let start = buffer.len();
    buffer.put_i32(0);
    match (&column.ty.kind, value) {
        (Kind::Text(_) | Kind::Structured(_) | Kind::Other { .. }, Value::Text(text)) => {
            buffer.put_slice(text.as_bytes())
        }
        (Kind::Bool, Value::Bool(value)) => buffer.put_u8(u8::from(*value)),
        (Kind::Int { min, max }, Value::Int(value)) if (*min..=*max).contains(value) => {
            buffer.put_int(*value, (max.count_ones() as usize + 1) / 8)
        }
        (Kind::Decimal { .. }, Value::Decimal(decimal)) => numeric::put(*decimal, buffer),
        (Kind::Decimal { .. }, _) => numeric::put_text(&value.to_string(), buffer),
        (Kind::Real, Value::Real(value)) => buffer.put_f32(*value),
        (Kind::Double, Value::Double(value)) => buffer.put_f64(*value),
        (Kind::Bytes { .. }, Value::Bytes(bytes)) => buffer.put_slice(bytes),
        (Kind::Date { .. }, Value::Date(ticks)) => {
            buffer.put_i32(since_epoch(*ticks, DAY).clamp(i32::MIN.into(), i32::MAX.into()) as i32)
        }
        (Kind::Time(_), Value::Time(ticks)) => buffer.put_i64(ticks / MICROSECOND),
        (Kind::Timestamp { .. }, Value::Timestamp(ticks) | Value::Zoned(ticks, _)) => {
            buffer.put_i64(since_epoch(*ticks, MICROSECOND))
        }
        (Kind::Uuid, Value::Uuid(value)) => buffer.put_u128(*value),
        _ => return Err(column.cannot_hold(value)),
    }
    let length = (buffer.len() - start - 4) as u32;
    buffer[start..start + 4].copy_from_slice(&length.to_be_bytes());
    Ok(())
}

fn since_epoch(ticks: Ticks, unit: Ticks) -> i64 {
    match ticks {
        INFINITY | MINUS_INFINITY => ticks,
        _ => ticks.saturating_sub(EPOCH).div_euclid(unit),
    }
}
