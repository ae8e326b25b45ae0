//! Converting a value to a column's type. Nothing is truncated, wrapped or replaced: what does not fit is refused.

use std::borrow::Cow;

use super::time::{self, DAY, Precision, Ticks};
use super::{
    ColumnType, Decimal, Kind, Length, Spelling, TextType, Value, spelled_number, spelled_time,
};

/// Why a value does not fit, worded to follow the value: "… is not a date".
#[derive(Clone, Debug, PartialEq)]
pub struct Misfit(pub Cow<'static, str>);

pub(super) fn misfit<T>(reason: impl Into<Cow<'static, str>>) -> Result<T, Misfit> {
    Err(Misfit(reason.into()))
}

impl ColumnType {
    #[inline]
    pub fn convert<'a>(&self, value: Value<'a>, spelling: &Spelling) -> Result<Value<'a>, Misfit> {
        match (&self.kind, value) {
            (Kind::Text(_) | Kind::Untyped { .. }, Value::Blank) => Ok(Value::Blank),
            (_, Value::Null | Value::Blank) => Ok(Value::Null),
            (
                Kind::Int { .. } | Kind::Decimal { .. } | Kind::Untyped { .. },
                pending @ Value::Pending(_),
            ) => Ok(pending),
            (_, Value::Pending(_)) => misfit(format!(
                "is a surrogate key, which needs a number column, not {self}"
            )),
            (Kind::Text(limits), Value::Text(text)) => self.to_text(text, limits),
            (Kind::Text(limits), value) => self.to_text(value.to_string().into(), limits),
            (Kind::Untyped { numeric }, value) => self.to_untyped(value, *numeric),
            (Kind::Other { binary: false }, value) => Ok(Value::text(value.to_string())),
            (_, Value::Text(text)) => match text.trim() {
                "" => Ok(Value::Null),
                text => match self
                    .read(text, spelling)
                    .map_err(|misfit| with_null_hint(misfit, text))?
                {
                    Value::Zoned(utc, offset) if !spelling.moves_offsets && text.contains(':') => {
                        self.fit(Value::Zoned(utc, offset))
                    }
                    value => self.fit(self.in_zone(value, spelling)),
                },
            },
            (Kind::Date { .. } | Kind::Timestamp { .. }, value) if is_number(&value) => {
                self.fit(self.in_zone(spelled_time::read(&value.to_string(), spelling)?, spelling))
            }
            (_, value) => self.fit(self.in_zone(value, spelling)),
        }
    }

    /// Gives a time the zone that this type needs, or takes it away by that zone's clock.
    #[inline]
    fn in_zone<'a>(&self, value: Value<'a>, spelling: &Spelling) -> Value<'a> {
        match (value, spelling.zone) {
            (Value::Zoned(utc, _), Some(zone)) if !self.is_zoned() => {
                Value::Timestamp(zone.wall_at(utc))
            }
            (Value::Date(wall) | Value::Timestamp(wall), Some(zone)) if self.is_zoned() => {
                let offset = zone.offset_of_wall(wall);
                Value::Zoned(time::shifted(wall, -offset), offset)
            }
            (value, _) => value,
        }
    }

    fn to_text<'a>(&self, mut text: Cow<'a, str>, limits: &TextType) -> Result<Value<'a>, Misfit> {
        if limits.padded {
            text = match text {
                Cow::Borrowed(text) => text.trim_end_matches(' ').into(),
                Cow::Owned(text) => text.trim_end_matches(' ').to_string().into(),
            };
        }
        if limits.refuses_nul && text.contains('\0') {
            return misfit("has a NUL character, which PostgreSQL cannot store");
        }
        let bytes = match limits
            .code_page
            .filter(|_| !text.is_ascii())
            .map(|code_page| code_page.measure(&text))
        {
            Some(Err(letter)) => {
                return misfit(format!(
                    "has {letter:?}, which is outside the code page of this {self}"
                ));
            }
            Some(Ok(bytes)) => bytes,
            None => text.len(),
        };
        if let Some(max) = limits.max.filter(|max| text.len() > *max) {
            let (length, unit) = match limits.length {
                _ if text.is_ascii() => (text.len(), "characters"),
                Length::Characters => (text.chars().count(), "characters"),
                Length::Utf16 => (text.encode_utf16().count(), "UTF-16 characters"),
                Length::Bytes => (bytes, "bytes"),
            };
            if length > max {
                return misfit(format!("has {length} {unit}, and {self} holds {max}"));
            }
        }
        Ok(Value::Text(text))
    }

    /// The form in which SQLite would give the value back.
    fn to_untyped<'a>(&self, value: Value<'a>, numeric: bool) -> Result<Value<'a>, Misfit> {
        let text = match value {
            Value::Bool(value) => return Ok(Value::Int(value.into())),
            Value::Int(_) | Value::Bytes(_) => return Ok(value),
            Value::Double(_) if !numeric => return Ok(value),
            Value::Text(text) => text,
            _ => value.to_string().into(),
        };
        match text.trim().parse::<f64>() {
            Ok(number) if numeric && text.contains(|c: char| c.is_ascii_digit()) => {
                let number = text.parse().map_or(Value::Double(number), Value::Int);
                match number.to_string() == text {
                    true => Ok(number),
                    false => misfit(format!(
                        "would be stored as {number} in a column of type {self}; declare it as text"
                    )),
                }
            }
            _ => Ok(Value::Text(text)),
        }
    }

    /// Reads text as a value of this type's family.
    fn read(&self, text: &str, spelling: &Spelling) -> Result<Value<'static>, Misfit> {
        let exact = |scale, whole| {
            let plain = spelled_number::plain(text, spelling, whole)?;
            Decimal::parse(&plain, scale).map_or_else(
                || self.out_of_range(),
                |decimal| Ok(Value::Decimal(decimal)),
            )
        };
        match self.kind {
            Kind::Bool => read_bool(text)
                .map(Value::Bool)
                .map_or_else(|| misfit("is not true or false"), Ok),
            Kind::Int { .. } => match text.parse() {
                Ok(value) => Ok(Value::Int(value)),
                // Where a table keeps a flag as a number, its exports still say TRUE.
                Err(_)
                    if ["true", "false"]
                        .iter()
                        .any(|word| text.eq_ignore_ascii_case(word)) =>
                {
                    Ok(Value::Bool(text.eq_ignore_ascii_case("true")))
                }
                Err(_) => exact(None, true),
            },
            Kind::Decimal { scale, .. } => exact(scale, false),
            Kind::Real => spelled_number::plain(text, spelling, false)?
                .parse()
                .map(Value::Real)
                .or(self.out_of_range()),
            Kind::Double => match spelled_number::plain(text, spelling, false)?.parse() {
                Ok(value) if f64::is_finite(value) => Ok(Value::Double(value)),
                _ => self.out_of_range(),
            },
            Kind::Date { .. } | Kind::Timestamp { .. } => spelled_time::read(text, spelling),
            Kind::Time(_) => {
                spelled_time::read_time_of_day(text).or_else(|_| spelled_time::read(text, spelling))
            }
            Kind::Uuid => match uuid::Uuid::try_parse(text) {
                Ok(uuid) => Ok(Value::Uuid(uuid.as_u128())),
                Err(_) => misfit("is not a UUID"),
            },
            Kind::Bytes { .. } | Kind::Other { .. } => {
                read_hex(text).map_or_else(|| misfit("is not hexadecimal, such as 0x1F"), Ok)
            }
            Kind::Text(_) | Kind::Untyped { .. } => Ok(Value::text(text.to_string())),
        }
    }

    fn fit<'a>(&self, value: Value<'a>) -> Result<Value<'a>, Misfit> {
        match (&self.kind, value) {
            (Kind::Bool, Value::Bool(value)) => Ok(Value::Bool(value)),
            (Kind::Bool, value) => match exact(&value, None).and_then(Decimal::to_int) {
                Some(number @ -1..=1) => Ok(Value::Bool(number != 0)),
                _ => misfit("is not true or false"),
            },
            (Kind::Int { min, max }, Value::Int(value)) if (*min..=*max).contains(&value) => {
                Ok(Value::Int(value))
            }
            (Kind::Int { .. }, Value::Int(_)) => self.out_of_range(),
            (Kind::Int { .. }, value) if is_number(&value) => {
                match exact(&value, None).map(Decimal::reduced) {
                    Some(decimal) if decimal.scale > 0 => {
                        misfit(format!("has a fraction, and {self} holds whole numbers"))
                    }
                    whole => whole
                        .and_then(Decimal::to_int)
                        .map_or_else(|| self.out_of_range(), |v| self.fit(Value::Int(v))),
                }
            }
            (
                Kind::Decimal {
                    scale,
                    max,
                    as_double,
                },
                value,
            ) if is_number(&value) => match exact(&value, *scale) {
                // Money is kept as an integer, which reaches one further below zero.
                Some(decimal)
                    if self.name.ends_with("money") && !*as_double && decimal.units == -max - 1 =>
                {
                    Ok(Value::Decimal(decimal))
                }
                Some(decimal) if decimal.units.abs() > *max => self.out_of_range(),
                Some(decimal) if *as_double && !survives_sqlite(decimal) => {
                    misfit("has more digits than SQLite keeps exactly (15)")
                }
                decimal => decimal.map_or_else(
                    || self.out_of_range(),
                    |decimal| Ok(Value::Decimal(decimal)),
                ),
            },
            (Kind::Real, value) if is_number(&value) => match approximate(&value) {
                wide if (wide as f32).is_infinite()
                    && !matches!(value, Value::Double(_) if wide.is_infinite()) =>
                {
                    self.out_of_range()
                }
                wide => Ok(Value::Real(wide as f32 + 0.0)),
            },
            // Adding zero turns -0 into 0.
            (Kind::Double, value) if is_number(&value) => {
                Ok(Value::Double(approximate(&value) + 0.0))
            }
            (&Kind::Date { min, max }, value) => self
                .fit_time(Precision::DAY.cut(wall_time(&value)?), min, max)
                .map(Value::Date),
            (
                &Kind::Timestamp {
                    precision,
                    zoned,
                    min,
                    max,
                },
                value,
            ) => {
                // East of Greenwich, the time as it is written reaches the last day before UTC does.
                let max = match value {
                    Value::Zoned(_, east @ 1..) if zoned => time::shifted(max, -east),
                    _ => max,
                };
                let fitted = |ticks| self.fit_time(round_within(precision, ticks, max), min, max);
                match value {
                    Value::Zoned(ticks, offset) if zoned => {
                        Ok(Value::Zoned(fitted(ticks)?, offset))
                    }
                    _ if zoned => Ok(Value::Zoned(fitted(wall_time(&value)?)?, 0)),
                    _ => fitted(wall_time(&value)?).map(Value::Timestamp),
                }
            }
            (Kind::Time(precision), value) => {
                let ticks = if let Value::Time(ticks) = value {
                    ticks
                } else {
                    wall_time(&value)?.rem_euclid(DAY)
                };
                Ok(Value::Time(round_within(*precision, ticks, DAY - 1)))
            }
            (Kind::Uuid, value @ Value::Uuid(_))
            | (Kind::Other { .. }, value @ Value::Bytes(_)) => Ok(value),
            (Kind::Bytes { max, padded }, Value::Bytes(mut bytes)) => match *max {
                Some(max) if bytes.len() > max => {
                    misfit(format!("has {} bytes, and {self} holds {max}", bytes.len()))
                }
                Some(max) if *padded => {
                    bytes.to_mut().resize(max, 0);
                    Ok(Value::Bytes(bytes))
                }
                _ => Ok(Value::Bytes(bytes)),
            },
            _ => misfit(format!("cannot be converted to {self}")),
        }
    }

    fn fit_time(&self, ticks: Ticks, min: Ticks, max: Ticks) -> Result<Ticks, Misfit> {
        if (min..=max).contains(&ticks) {
            Ok(ticks)
        } else {
            self.out_of_range()
        }
    }

    fn out_of_range<T>(&self) -> Result<T, Misfit> {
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
        misfit(format!("is outside the range of {self}{range}"))
    }
}

#[cold]
fn with_null_hint(Misfit(reason): Misfit, text: &str) -> Misfit {
    let usual = [
        "null", "(null)", "\\n", "n/a", "#n/a", "na", "nan", "nat", "none", "-",
    ];
    match usual.iter().any(|null| null.eq_ignore_ascii_case(text)) {
        true => {
            Misfit(format!("{reason}; if a file spells NULL so, list it in source.null").into())
        }
        false => Misfit(reason),
    }
}

/// The last instant of a range must not round out of it.
fn round_within(precision: Precision, ticks: Ticks, max: Ticks) -> Ticks {
    Some(precision.round(ticks))
        .filter(|rounded| *rounded <= max)
        .unwrap_or_else(|| precision.cut(ticks))
}

/// The time as it was written, without its zone, as both servers cast it.
fn wall_time(value: &Value<'_>) -> Result<Ticks, Misfit> {
    match *value {
        Value::Zoned(ticks, offset) => Ok(time::shifted(ticks, offset)),
        _ => value.ticks().map_or_else(|| misfit("is not a date"), Ok),
    }
}

fn is_number(value: &Value<'_>) -> bool {
    matches!(
        value,
        Value::Bool(_) | Value::Int(_) | Value::Decimal(_) | Value::Real(_) | Value::Double(_)
    )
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
    scale.map_or(Some(decimal), |scale| decimal.rescaled(scale))
}

fn approximate(value: &Value<'_>) -> f64 {
    match *value {
        Value::Real(value) => value.into(),
        Value::Double(value) => value,
        _ => exact(value, None).map_or(f64::NAN, Decimal::to_double),
    }
}

fn survives_sqlite(decimal: Decimal) -> bool {
    let short = decimal.units.abs() < 10_i128.pow(15);
    short
        || decimal.to_int().is_some()
        || Decimal::of_double(decimal.to_double(), None) == Some(decimal)
}

pub(super) fn read_bool(text: &str) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if among(&[
        "1",
        "true",
        "t",
        "yes",
        "y",
        "on",
        "-1",
        "1.0",
        "wahr",
        "vrai",
        "waar",
        "verdadero",
        "vero",
    ]) {
        return Some(true);
    }
    among(&[
        "0", "false", "f", "no", "n", "off", "0.0", "falsch", "faux", "onwaar", "falso",
    ])
    .then_some(false)
}

fn read_hex(text: &str) -> Option<Value<'static>> {
    let digits = ["0x", "0X", "\\x"]
        .iter()
        .find_map(|prefix| text.strip_prefix(prefix))
        .unwrap_or(text);
    let (pairs, []) = digits.as_bytes().as_chunks::<2>() else {
        return None;
    };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let bytes: Option<Vec<u8>> = pairs
        .iter()
        .map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8))
        .collect();
    Some(Value::Bytes(bytes?.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(kind: Kind, value: Value<'_>) -> Result<String, String> {
        let result = ColumnType::new("T", kind).convert(value, &Spelling::default());
        result
            .map(|value| value.to_string())
            .map_err(|misfit| misfit.0.into_owned())
    }

    #[test]
    fn integers_take_no_fraction_and_do_not_wrap() {
        let byte = |text| converted(Kind::Int { min: 0, max: 255 }, Value::text(text));
        assert_eq!(byte("007"), Ok("7".into()));
        assert_eq!(byte("7.00"), Ok("7".into()));
        assert_eq!(
            byte("7.5"),
            Err("has a fraction, and T holds whole numbers".into())
        );
        assert_eq!(
            byte("256"),
            Err("is outside the range of T, 0 to 255".into())
        );
    }

    #[test]
    fn decimals_round_and_keep_their_range() {
        let price = |value| converted(Kind::decimal(4, Some(2), false), value);
        assert_eq!(price(Value::Double(10.005)), Ok("10.01".into()));
        assert_eq!(
            price(Value::text("99.995")),
            Err("is outside the range of T, ±99.99".into())
        );
        assert!(
            converted(
                Kind::decimal(30, Some(4), true),
                Value::text("123456789012345.6789")
            )
            .is_err()
        );
    }

    #[test]
    fn times_take_the_precision_of_the_column() {
        let millis = |text| {
            converted(
                Kind::timestamp(Precision::digits(3), false),
                Value::text(text),
            )
        };
        assert_eq!(
            millis("2024-01-01 10:00:00.0005"),
            Ok("2024-01-01 10:00:00.001".into())
        );
        assert_eq!(
            millis("9999-12-31 23:59:59.9999999"),
            Ok("9999-12-31 23:59:59.999".into())
        );
        assert_eq!(
            converted(Kind::DATE, Value::text("2024-01-01T23:30:00-05:00")),
            Ok("2024-01-01".into())
        );
    }

    #[test]
    fn a_time_with_a_zone_never_rounds_into_the_year_10000() {
        let millis = |text| {
            converted(
                Kind::timestamp(Precision::digits(3), true),
                Value::text(text),
            )
        };
        assert_eq!(
            millis("9999-12-31 23:59:59.9999999+01:00"),
            Ok("9999-12-31 23:59:59.999+01:00".into())
        );
    }

    #[test]
    fn nanoseconds_before_midnight_stay_in_their_day() {
        let last = || Value::text("2024-01-01 23:59:59.999999999");
        assert_eq!(converted(Kind::DATE, last()), Ok("2024-01-01".into()));
        let time = converted(
            Kind::Time(Precision::digits(3)),
            Value::text("23:59:59.999999999"),
        );
        assert_eq!(time, Ok("23:59:59.999".into()));
        assert_eq!(
            converted(Kind::timestamp(Precision::digits(6), false), last()),
            Ok("2024-01-02 00:00:00".into())
        );
    }

    #[test]
    fn padding_does_not_count() {
        let code = |text| {
            converted(
                Kind::Text(TextType {
                    max: Some(2),
                    padded: true,
                    ..TextType::default()
                }),
                text,
            )
        };
        assert_eq!(code(Value::text("éa   ")), Ok("éa".into()));
        assert_eq!(
            code(Value::Int(123)),
            Err("has 3 characters, and T holds 2".into())
        );
    }
}
