//! Points in time as one integer, and the precisions in which columns keep them.

use std::fmt;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime};

/// Units of 100 ns since 1970-01-01, or since midnight in a time of day.
pub type Ticks = i64;

pub const MILLISECOND: Ticks = 10_000;
pub const SECOND: Ticks = 1_000 * MILLISECOND;
pub const MINUTE: Ticks = 60 * SECOND;
pub const DAY: Ticks = 1_440 * MINUTE;
pub const YEAR_1: Ticks = -719_162 * DAY;
pub const YEAR_10000: Ticks = 2_932_897 * DAY;
/// PostgreSQL's `infinity` and `-infinity`.
pub const INFINITY: Ticks = Ticks::MAX;
pub const MINUS_INFINITY: Ticks = Ticks::MIN;

pub fn is_infinite(ticks: Ticks) -> bool {
    ticks == INFINITY || ticks == MINUS_INFINITY
}

pub fn of_date(date: NaiveDate) -> Ticks {
    Ticks::from(date.num_days_from_ce() - 1)
        .saturating_mul(DAY)
        .saturating_add(YEAR_1)
}

pub fn of_timestamp(time: NaiveDateTime) -> Ticks {
    let time = time.and_utc();
    time.timestamp()
        .saturating_mul(SECOND)
        .saturating_add(Ticks::from(time.timestamp_subsec_nanos() / 100))
}

pub fn to_timestamp(ticks: Ticks) -> NaiveDateTime {
    let nanoseconds = ticks.rem_euclid(SECOND) as u32 * 100;
    DateTime::from_timestamp(ticks.div_euclid(SECOND), nanoseconds)
        .unwrap_or_default()
        .naive_utc()
}

/// Moves a time by minutes; infinity stays where it is.
pub fn shifted(ticks: Ticks, minutes: i16) -> Ticks {
    if is_infinite(ticks) {
        ticks
    } else {
        ticks.saturating_add(Ticks::from(minutes) * MINUTE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Every(Ticks),
    /// SQL Server's `datetime`. Its steps are held as it shows them: .000, .003, .007.
    ThreeHundredths,
}

impl Precision {
    pub const DAY: Self = Self::Every(DAY);

    /// With this many digits of a second.
    pub fn digits(digits: u32) -> Self {
        Self::Every(10_i64.pow(7 - digits.min(7)))
    }

    /// The largest distance between two times that follow each other.
    pub fn step(self) -> Ticks {
        match self {
            Self::Every(step) => step,
            Self::ThreeHundredths => 4 * MILLISECOND,
        }
    }

    pub fn round(self, ticks: Ticks) -> Ticks {
        match self {
            _ if is_infinite(ticks) => ticks,
            Self::Every(step) => self.cut(ticks.saturating_add(step / 2)),
            Self::ThreeHundredths => {
                let fraction = ticks.rem_euclid(SECOND);
                let steps = (fraction * 300 + SECOND / 2) / SECOND;
                (ticks - fraction).saturating_add(of_three_hundredths(steps))
            }
        }
    }

    pub fn cut(self, ticks: Ticks) -> Ticks {
        match self {
            _ if is_infinite(ticks) => ticks,
            Self::Every(step) => ticks.saturating_sub(ticks.rem_euclid(step)),
            Self::ThreeHundredths => match self.round(ticks) {
                rounded if rounded <= ticks => rounded,
                rounded => self.round(rounded - 3 * MILLISECOND),
            },
        }
    }
}

pub fn of_three_hundredths(steps: i64) -> Ticks {
    (steps * 10 + 1) / 3 * MILLISECOND
}

/// Two digits for each number, after its separator unless that is NUL. `write!` would be most of a
/// bulk write's time.
fn write_pairs<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    separators: &[u8; N],
    numbers: [u32; N],
) -> fmt::Result {
    let mut text = [0; 12];
    let mut length = 0;
    for (&separator, number) in separators.iter().zip(numbers) {
        if separator != 0 {
            text[length] = separator;
            length += 1;
        }
        text[length] = b'0' + (number / 10 % 10) as u8;
        text[length + 1] = b'0' + (number % 10) as u8;
        length += 2;
    }
    f.write_str(str::from_utf8(&text[..length]).unwrap_or_default())
}

pub(super) fn write_date(f: &mut fmt::Formatter<'_>, ticks: Ticks) -> fmt::Result {
    match ticks {
        INFINITY => f.write_str("infinity"),
        MINUS_INFINITY => f.write_str("-infinity"),
        YEAR_1..YEAR_10000 => {
            let date = to_timestamp(ticks).date();
            let year = date.year() as u32;
            let pairs = [year / 100, year % 100, date.month(), date.day()];
            write_pairs(f, b"\0\0--", pairs)
        }
        _ => write!(f, "{:?}", to_timestamp(ticks).date()),
    }
}

pub(super) fn write_time(f: &mut fmt::Formatter<'_>, ticks: Ticks) -> fmt::Result {
    let seconds = ticks / SECOND;
    let pairs = [seconds / 3600, seconds / 60 % 60, seconds % 60];
    write_pairs(f, b"\0::", pairs.map(|pair| pair as u32))?;
    let fraction = ticks % SECOND;
    match fraction {
        0 => Ok(()),
        _ if fraction % MILLISECOND == 0 => write!(f, ".{:03}", fraction / MILLISECOND),
        _ if fraction % 10 == 0 => write!(f, ".{:06}", fraction / 10),
        _ => write!(f, ".{fraction:07}"),
    }
}

pub(super) fn write_timestamp(f: &mut fmt::Formatter<'_>, ticks: Ticks) -> fmt::Result {
    write_date(f, ticks)?;
    if is_infinite(ticks) {
        return Ok(());
    }
    f.write_str(" ")?;
    write_time(f, ticks.rem_euclid(DAY))
}

pub(super) fn write_zoned(f: &mut fmt::Formatter<'_>, ticks: Ticks, offset: i16) -> fmt::Result {
    write_timestamp(f, shifted(ticks, offset))?;
    if is_infinite(ticks) {
        return Ok(());
    }
    let sign = if offset < 0 { '-' } else { '+' };
    let minutes = offset.abs();
    write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(milliseconds: Ticks) -> Ticks {
        Precision::ThreeHundredths.round(milliseconds * MILLISECOND) / MILLISECOND
    }

    fn cut(milliseconds: Ticks) -> Ticks {
        Precision::ThreeHundredths.cut(milliseconds * MILLISECOND) / MILLISECOND
    }

    #[test]
    fn datetime_rounds_as_sql_server_documents() {
        assert_eq!(
            [990, 991, 992, 994, 995, 998, 999].map(rounded),
            [990, 990, 993, 993, 997, 997, 1000]
        );
    }

    #[test]
    fn cutting_never_moves_a_time_forward_and_is_stable() {
        assert_eq!([2, 3, 6, 7, 9, 999].map(cut), [0, 3, 3, 7, 7, 997]);
        assert_eq!(Precision::DAY.cut(-1), -DAY);
    }

    #[test]
    fn the_calendar_limits_are_those_of_chrono() {
        assert_eq!(of_date(NaiveDate::from_ymd_opt(1970, 1, 1).unwrap()), 0);
        assert_eq!(
            of_date(NaiveDate::from_ymd_opt(10_000, 1, 1).unwrap()),
            YEAR_10000
        );
    }
}
