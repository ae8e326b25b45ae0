//! Dates and times as people write them: `2024-01-31`, `31/01/2024 9:30 PM`, `Jan 31, 2024`.

use chrono::{Month, NaiveDate, Weekday};
use itertools::Itertools;

use super::error::{ConversionError, refuse};
use super::spelled_clock::{number, read_clock, read_offset};
use super::time::{self, Ticks};
use super::{Basis, Decimal, Spelling, Value};
use crate::choices::{DateOrder, Epoch};

const NOT_A_DATE: &str = "is not a date";
const NOT_A_TIME: &str = "has no valid time of day";

/// Gives a date, a timestamp, or a timestamp with its zone.
pub fn read(text: &str, spelling: &Spelling) -> Result<Value<'static>, ConversionError> {
    match text {
        "infinity" => return Ok(Value::Timestamp(time::INFINITY)),
        "-infinity" => return Ok(Value::Timestamp(time::MINUS_INFINITY)),
        _ => {}
    }
    // The time starts with the digits before the first colon.
    let Some(colon) = text.bytes().position(|byte| byte == b':') else {
        return read_without_clock(text, spelling);
    };
    let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let day = read_date(date.trim_end_matches([' ', 'T', 't', ',']), spelling)?;
    let Some((clock, zone)) = read_clock(&text[date.len()..]) else {
        return refuse(NOT_A_TIME);
    };
    if zone.is_empty() {
        return Ok(Value::Timestamp(day + clock));
    }
    let Some(offset) = read_offset(zone) else {
        return refuse("has no valid time zone; write it as an offset, such as +02:00");
    };
    Ok(Value::Zoned(time::shifted(day + clock, -offset), offset))
}

/// A date, or a number that counts from 1970.
fn read_without_clock(text: &str, spelling: &Spelling) -> Result<Value<'static>, ConversionError> {
    if let Some(epoch) = spelling.epoch
        && let Some(ticks) = ticks_since_1970(text, epoch)
    {
        return match Ticks::try_from(ticks) {
            Ok(ticks @ time::YEAR_1..time::YEAR_10000) => Ok(Value::Zoned(ticks, 0)),
            _ => refuse("is too far from 1970 to be a time; check source.epoch"),
        };
    }
    let cause = match read_date(text, spelling) {
        Ok(day) => return Ok(Value::Date(day)),
        Err(cause) => cause,
    };
    match units(text, 0) {
        Some(0..100_000) => refuse("is a number, not a date; in Excel, format its cell as a date"),
        Some(..0 | 100_000_000..) => refuse(
            "is a number, not a date; if it counts from 1970, \
             set source.epoch to \"seconds\" or \"milliseconds\"",
        ),
        _ => Err(cause),
    }
}

fn ticks_since_1970(text: &str, epoch: Epoch) -> Option<i128> {
    match epoch {
        Epoch::Seconds => units(text, 7),
        Epoch::Milliseconds => units(text, 4),
    }
}

/// A number with either decimal mark, times 10^`scale`.
fn units(text: &str, scale: u8) -> Option<i128> {
    let number = Decimal::parse(&text.replace(',', "."), Some(scale))?;
    Some(number.units)
}

/// The order of day and month, where the text is a date by that order alone.
pub fn shown_order(text: &str, spelling: &Spelling) -> Option<DateOrder> {
    [DateOrder::DayFirst, DateOrder::MonthFirst]
        .into_iter()
        .filter(|&order| read(text, &spelling.with_date_order(order)).is_ok())
        .exactly_one()
        .ok()
}

pub fn read_time_of_day(text: &str) -> Result<Value<'static>, ConversionError> {
    match read_clock(text) {
        Some((clock, "")) => Ok(Value::Time(clock)),
        _ => refuse(NOT_A_TIME),
    }
}

fn read_date(text: &str, spelling: &Spelling) -> Result<Ticks, ConversionError> {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] if text.is_ascii() => {
            day_of(&text[..4], number(&text[5..7]), &text[8..])
        }
        [_, _, _, _, _, _, _, _] if number(text).is_some() => {
            day_of(&text[..4], number(&text[4..6]), &text[6..])
        }
        _ => read_date_in_parts(text, spelling),
    }
}

fn read_date_in_parts(text: &str, spelling: &Spelling) -> Result<Ticks, ConversionError> {
    let parts = text
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty() && part.parse::<Weekday>().is_err())
        .map(without_ordinal);
    let Some(parts @ [first, second, third]) = parts.collect_array() else {
        return refuse(NOT_A_DATE);
    };
    if first.len() == 4 && month_named(first).is_none() {
        return day_of(first, month_named(second).or(number(second)), third);
    }

    let has_short_year = third.len() == 2 && parts.into_iter().all(is_number_or_month);
    let year = if has_short_year {
        &whole_year(third, spelling)?
    } else {
        third
    };
    if let Some(month) = month_named(first) {
        return day_of(year, Some(month), second);
    }
    if let Some(month) = month_named(second) {
        return day_of(year, Some(month), first);
    }

    let has_given_order =
        spelling.date_order.is_some() && spelling.date_order_basis == Basis::Setting;
    if has_short_year && text.contains('-') && !has_given_order {
        return refuse(
            "could have its year first; if the year is last, \
             set source.date_order to \"dmy\" or \"mdy\"",
        );
    }
    let day_first = day_of(year, number(second), first).ok();
    let month_first = day_of(year, number(first), second).ok();
    in_order(day_first, month_first, spelling)
}

fn day_of(year: &str, month: Option<u32>, day: &str) -> Result<Ticks, ConversionError> {
    if year.len() == 4
        && let (Some(year @ 1..), Some(month), Some(day)) = (number(year), month, number(day))
        && let Some(date) = NaiveDate::from_ymd_opt(year as i32, month, day)
    {
        return Ok(time::of_date(date));
    }
    refuse(NOT_A_DATE)
}

fn month_named(name: &str) -> Option<u32> {
    if name.eq_ignore_ascii_case("sept") {
        return Some(9);
    }
    let month: Month = name.parse().ok()?;
    Some(month.number_from_month())
}

fn is_number_or_month(part: &str) -> bool {
    number(part).is_some() || month_named(part).is_some()
}

fn whole_year(digits: &str, spelling: &Spelling) -> Result<String, ConversionError> {
    match (number(digits), spelling.first_year.map(u32::from)) {
        (Some(year), Some(first)) => Ok(format!("{:04}", first + (year + 100 - first % 100) % 100)),
        _ => refuse(
            "has a two-digit year, so its century is unknown; set source.first_year, such as 1950",
        ),
    }
}

/// Chooses between a date's two readings.
fn in_order(
    day_first: Option<Ticks>,
    month_first: Option<Ticks>,
    spelling: &Spelling,
) -> Result<Ticks, ConversionError> {
    const REMEDY: &str = "set source.date_order to \"dmy\" or \"mdy\"";
    let is_open = spelling.date_order.is_none() || spelling.date_order_basis == Basis::MostCells;
    match (spelling.date_order, day_first, month_first) {
        (_, None, None) => refuse(NOT_A_DATE),
        (_, Some(a), Some(b)) if a != b && is_open => refuse(format!(
            "could be {} or {}; {REMEDY}",
            Value::Date(a),
            Value::Date(b)
        )),
        (None | Some(DateOrder::DayFirst), Some(day), _)
        | (None | Some(DateOrder::MonthFirst), _, Some(day)) => Ok(day),
        (Some(order), ..) if spelling.date_order_basis == Basis::Setting => refuse(format!(
            "is not a date with source.date_order = \"{order}\""
        )),
        (Some(order), ..) => refuse(format!(
            "disagrees with the column's other dates, which are \"{order}\"; mend it, or {REMEDY}"
        )),
    }
}

fn without_ordinal(part: &str) -> &str {
    let day = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| part.strip_suffix(suffix));
    day.filter(|day| number(day).is_some()).unwrap_or(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, order: Option<DateOrder>) -> String {
        read(
            text,
            &Spelling {
                date_order: order,
                ..Spelling::default()
            },
        )
        .map_or_else(|error| error.0.into_owned(), |value| value.to_string())
    }

    #[test]
    fn usual_dates() {
        let spelled = [
            "2024-01-31",
            "2024/1/31",
            "20240131",
            "31.01.2024",
            "1/31/2024",
            "31-Jan-2024",
            "Jan 31, 2024",
        ];
        for text in spelled.into_iter().chain(["Wednesday, 31st January 2024"]) {
            assert_eq!(shown(text, None), "2024-01-31", "{text}");
        }
        for text in [
            "2023-02-29",
            "0000-00-00",
            "2024-01",
            "soon",
            "é024-01-31",
            "20241301",
        ] {
            assert_eq!(shown(text, None), NOT_A_DATE, "{text}");
        }
    }

    #[test]
    fn usual_times() {
        for text in [
            "2024-01-31T21:05",
            "1/31/2024 9:05:00 PM",
            "Jan 31 2024  9:05PM",
            "2024-01-31 21:05:00.0000000",
        ] {
            assert_eq!(shown(text, None), "2024-01-31 21:05:00", "{text}");
        }
        assert_eq!(
            shown("2024-01-31 12:00:00.5 AM", None),
            "2024-01-31 00:00:00.500"
        );
        assert_eq!(
            shown("2024-01-31 21:05:00 -0530", None),
            "2024-01-31 21:05:00-05:30"
        );
        assert_eq!(
            shown("2024-01-31T21:05:00Z", None),
            "2024-01-31 21:05:00+00:00"
        );
        assert_eq!(shown("2024-01-31 25:00", None), NOT_A_TIME);
    }

    #[test]
    fn two_readings_are_refused_until_the_setting_decides() {
        assert!(shown("03/04/2024", None).contains("source.date_order"));
        assert!(shown("13/04/2024", Some(DateOrder::MonthFirst)).contains("source.date_order"));
        assert!(shown("31-Jan-24", None).contains("two-digit year"));
        assert_eq!(shown("04/04/2024", None), "2024-04-04");
        assert_eq!(shown("03/04/2024", Some(DateOrder::DayFirst)), "2024-04-03");
        assert_eq!(
            shown("03/04/2024", Some(DateOrder::MonthFirst)),
            "2024-03-04"
        );
    }
}
