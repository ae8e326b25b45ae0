//! Dates and times as people write them: `2024-01-31`, `31/01/2024 9:30 PM`, `Jan 31, 2024`.

use chrono::{Month, NaiveDate, Weekday};

use super::convert::{Misfit, misfit};
use super::time::{self, MINUTE, SECOND, Ticks};
use super::{Basis, Decimal, Spelling, Value};
use crate::choices::{DateOrder, Epoch};

const NOT_A_DATE: &str = "is not a date";
const NOT_A_TIME: &str = "has no valid time of day";

/// Gives a date, a timestamp, or a timestamp with its zone.
pub fn read(text: &str, spelling: &Spelling) -> Result<Value<'static>, Misfit> {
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
    let (clock, zone) = read_clock(&text[date.len()..]).map_or_else(|| misfit(NOT_A_TIME), Ok)?;
    match zone {
        "" => Ok(Value::Timestamp(day + clock)),
        _ => match read_offset(zone) {
            Some(offset) => Ok(Value::Zoned(time::shifted(day + clock, -offset), offset)),
            None => misfit("has no valid time zone; write it as an offset, such as +02:00"),
        },
    }
}

/// A date, or a number that counts from 1970.
fn read_without_clock(text: &str, spelling: &Spelling) -> Result<Value<'static>, Misfit> {
    let number =
        |scale| Decimal::parse(&text.replace(',', "."), Some(scale)).map(|number| number.units);
    let ticks = spelling
        .epoch
        .and_then(|epoch| number(if epoch == Epoch::Seconds { 7 } else { 4 }));
    if let Some(ticks) = ticks {
        return match Ticks::try_from(ticks) {
            Ok(ticks @ time::YEAR_1..time::YEAR_10000) => Ok(Value::Zoned(ticks, 0)),
            _ => misfit("is too far from 1970 to be a time; check source.epoch"),
        };
    }
    read_date(text, spelling).map(Value::Date).or_else(|cause| match number(0) {
        Some(0..100_000) => misfit("is a number, not a date; in Excel, format its cell as a date"),
        Some(..0 | 100_000_000..) => misfit(
            "is a number, not a date; if it counts from 1970, set source.epoch to \"seconds\" or \"milliseconds\"",
        ),
        _ => Err(cause),
    })
}

/// The order of day and month, where the text is a date by that order alone.
pub fn shown_order(text: &str, spelling: &Spelling) -> Option<DateOrder> {
    let is_date = |order| {
        read(
            text,
            &Spelling {
                date_order: Some(order),
                ..*spelling
            },
        )
        .is_ok()
    };
    match (is_date(DateOrder::DayFirst), is_date(DateOrder::MonthFirst)) {
        (true, false) => Some(DateOrder::DayFirst),
        (false, true) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

pub fn read_time_of_day(text: &str) -> Result<Value<'static>, Misfit> {
    match read_clock(text) {
        Some((clock, "")) => Ok(Value::Time(clock)),
        _ => misfit(NOT_A_TIME),
    }
}

fn number(text: &str) -> Option<u32> {
    let digit = |total: u32, byte: u8| Some(total * 10 + char::from(byte).to_digit(10)?);
    text.bytes()
        .try_fold(0, |total, byte| {
            digit(total, byte).filter(|total| *total < 100_000_000)
        })
        .filter(|_| !text.is_empty())
}

fn day_of(year: &str, month: Option<u32>, day: &str) -> Option<Ticks> {
    let year = number(year).filter(|number| year.len() == 4 && *number > 0)?;
    NaiveDate::from_ymd_opt(year as i32, month?, number(day)?).map(time::of_date)
}

fn read_date(text: &str, spelling: &Spelling) -> Result<Ticks, Misfit> {
    let found = |day: Option<Ticks>| day.map_or_else(|| misfit(NOT_A_DATE), Ok);
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] if text.is_ascii() => {
            return found(day_of(&text[..4], number(&text[5..7]), &text[8..]));
        }
        [_, _, _, _, _, _, _, _] if number(text).is_some() => {
            return found(day_of(&text[..4], number(&text[4..6]), &text[6..]));
        }
        _ => {}
    }
    let is_part = |part: &&str| !part.is_empty() && part.parse::<Weekday>().is_err();
    let parts: Vec<&str> = text
        .split(['-', '/', '.', ' ', ','])
        .filter(is_part)
        .map(without_ordinal)
        .collect();
    let &[first, second, third] = parts.as_slice() else {
        return misfit(NOT_A_DATE);
    };
    let named = |part: &str| {
        let name = if part.eq_ignore_ascii_case("sept") {
            "sep"
        } else {
            part
        };
        name.parse::<Month>()
            .ok()
            .map(|month| month.number_from_month())
    };
    let numeric = |part: &str| number(part).is_some() || named(part).is_some();
    if first.len() == 4 && named(first).is_none() {
        return found(day_of(first, named(second).or(number(second)), third));
    }
    let has_short_year = third.len() == 2 && parts.iter().all(|part| numeric(part));
    let whole_year = if has_short_year {
        Some(whole_year(third, spelling)?)
    } else {
        None
    };
    let year = whole_year.as_deref().unwrap_or(third);
    let has_given_order =
        spelling.date_order.is_some() && spelling.date_order_basis == Basis::Setting;
    match (named(first), named(second)) {
        (Some(month), _) => found(day_of(year, Some(month), second)),
        (_, Some(month)) => found(day_of(year, Some(month), first)),
        _ if has_short_year && text.contains('-') && !has_given_order => misfit(
            "could have its year first; if the year is last, set source.date_order to \"dmy\" or \"mdy\"",
        ),
        _ => in_order(
            day_of(year, number(second), first),
            day_of(year, number(first), second),
            spelling,
        ),
    }
}

fn whole_year(digits: &str, spelling: &Spelling) -> Result<String, Misfit> {
    match (number(digits), spelling.first_year.map(u32::from)) {
        (Some(year), Some(first)) => Ok(format!("{:04}", first + (year + 100 - first % 100) % 100)),
        _ => misfit(
            "has a two-digit year, so its century is unknown; set source.first_year, such as 1950",
        ),
    }
}

/// Chooses between a date's two readings.
fn in_order(
    day_first: Option<Ticks>,
    month_first: Option<Ticks>,
    spelling: &Spelling,
) -> Result<Ticks, Misfit> {
    const REMEDY: &str = "set source.date_order to \"dmy\" or \"mdy\"";
    let is_open = spelling.date_order.is_none() || spelling.date_order_basis == Basis::MostCells;
    match (spelling.date_order, day_first, month_first) {
        (_, None, None) => misfit(NOT_A_DATE),
        (_, Some(a), Some(b)) if a != b && is_open => misfit(format!(
            "could be {} or {}; {REMEDY}",
            Value::Date(a),
            Value::Date(b)
        )),
        (None | Some(DateOrder::DayFirst), Some(day), _)
        | (None | Some(DateOrder::MonthFirst), _, Some(day)) => Ok(day),
        (Some(order), ..) if spelling.date_order_basis == Basis::Setting => misfit(format!(
            "is not a date with source.date_order = \"{order}\""
        )),
        (Some(order), ..) => misfit(format!(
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

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Reads `H:MM[:SS[.fff]] [AM|PM]`, and gives the text after it.
fn read_clock(text: &str) -> Option<(Ticks, &str)> {
    let sixtieths = |digits: &str| {
        number(digits)
            .filter(|value| digits.len() == 2 && *value < 60)
            .map(Ticks::from)
    };
    let (hour, rest) = split_digits(text);
    let (minute, mut rest) = split_digits(rest.strip_prefix(':')?);
    let mut clock = sixtieths(minute)? * MINUTE;
    if let Some(more) = rest.strip_prefix(':') {
        let (second, more) = split_digits(more);
        clock += sixtieths(second)? * SECOND;
        rest = more;
        // SQL Server's own styles put three digits of milliseconds after a colon.
        if let Some(more) = rest.strip_prefix(['.', ',', ':']) {
            let (fraction, more) = split_digits(more);
            let tenths_of_ticks = fraction.bytes().chain(std::iter::repeat(b'0')).take(8);
            let ticks = (tenths_of_ticks
                .fold(0, |total, digit| total * 10 + Ticks::from(digit - b'0'))
                + 5)
                / 10;
            // Whether it becomes the next second, and so maybe the next day, is for the column's type to say.
            clock += ticks.min(SECOND - 1);
            rest = more;
        }
    }
    let (mut hour, mut rest) = (number(hour).filter(|hour| *hour < 24)?, rest.trim_start());
    for (suffix, added) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)] {
        if let Some((_, more)) = rest
            .split_at_checked(suffix.len())
            .filter(|(word, _)| word.eq_ignore_ascii_case(suffix))
        {
            hour = Some(hour).filter(|hour| *hour <= 12)? % 12 + added;
            rest = more.trim_start();
        }
    }
    Some((clock + Ticks::from(hour) * 60 * MINUTE, rest))
}

/// Minutes east of UTC.
fn read_offset(text: &str) -> Option<i16> {
    let text = ["Z", "z", "UTC", "GMT"]
        .iter()
        .find_map(|name| text.strip_prefix(name))
        .unwrap_or(text);
    let (sign, digits) = match text.split_at_checked(1) {
        None if text.is_empty() => return Some(0),
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return None,
    };
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let minutes = number(hours).filter(|hours| *hours <= 14)? * 60
        + number(minutes).filter(|minutes| *minutes < 60)?;
    Some(sign * minutes as i16)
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
        .map_or_else(|misfit| misfit.0.into_owned(), |value| value.to_string())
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
