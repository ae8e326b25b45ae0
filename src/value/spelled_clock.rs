//! Times of day and zone offsets as people write them: `9:30 PM`, `21:05:00.123`, `+02:00`.

use super::time::{MINUTE, SECOND, Ticks};

const HALF_DAYS: [(&str, u32); 4] = [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)];

/// Reads `H:MM[:SS[.fff]] [AM|PM]`, and gives the text after it.
pub fn read_clock(text: &str) -> Option<(Ticks, &str)> {
    let (hour, rest) = split_digits(text);
    let (minute, rest) = split_digits(rest.strip_prefix(':')?);
    let (seconds, rest) = read_seconds(rest)?;
    let (hour, rest) = read_half_day(number_below(24, hour)?, rest.trim_start())?;
    let minutes = Ticks::from(hour) * 60 + sixtieths(minute)?;
    Some((minutes * MINUTE + seconds, rest))
}

/// Reads `[:SS[.fff]]`.
fn read_seconds(text: &str) -> Option<(Ticks, &str)> {
    let Some(rest) = text.strip_prefix(':') else {
        return Some((0, text));
    };
    let (second, rest) = split_digits(rest);
    let whole = sixtieths(second)? * SECOND;
    // SQL Server's own styles put three digits of milliseconds after a colon.
    let Some(rest) = rest.strip_prefix(['.', ',', ':']) else {
        return Some((whole, rest));
    };
    let (fraction, rest) = split_digits(rest);
    Some((whole + fraction_of_second(fraction), rest))
}

fn fraction_of_second(digits: &str) -> Ticks {
    let mut tenths_of_ticks = 0;
    for digit in digits.bytes().chain(std::iter::repeat(b'0')).take(8) {
        tenths_of_ticks = tenths_of_ticks * 10 + Ticks::from(digit - b'0');
    }
    // Whether it becomes the next second, and so maybe the next day, is for the column's type to
    // say.
    ((tenths_of_ticks + 5) / 10).min(SECOND - 1)
}

/// Reads `[AM|PM]`, and gives the hour on a 24-hour clock.
fn read_half_day(mut hour: u32, mut text: &str) -> Option<(u32, &str)> {
    for (suffix, first_hour) in HALF_DAYS {
        if let Some((word, rest)) = text.split_at_checked(suffix.len())
            && word.eq_ignore_ascii_case(suffix)
        {
            if hour > 12 {
                return None;
            }
            hour = first_hour + hour % 12;
            text = rest.trim_start();
        }
    }
    Some((hour, text))
}

/// Minutes east of UTC.
pub fn read_offset(text: &str) -> Option<i16> {
    let text = ["Z", "z", "UTC", "GMT"]
        .iter()
        .find_map(|name| text.strip_prefix(name))
        .unwrap_or(text);
    if text.is_empty() {
        return Some(0);
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let digits = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let minutes = number_below(15, hours)? * 60 + number_below(60, minutes)?;
    Some(sign * minutes as i16)
}

/// Reads nothing but digits, to a value of at most eight of them.
pub fn number(text: &str) -> Option<u32> {
    number_below(100_000_000, text)
}

fn number_below(limit: u32, text: &str) -> Option<u32> {
    if text.is_empty() {
        return None;
    }
    let mut number = 0;
    for byte in text.bytes() {
        number = number * 10 + char::from(byte).to_digit(10)?;
        if number >= limit {
            return None;
        }
    }
    Some(number)
}

/// A minute or a second, in two digits.
fn sixtieths(digits: &str) -> Option<Ticks> {
    if digits.len() != 2 {
        return None;
    }
    number_below(60, digits).map(Ticks::from)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
