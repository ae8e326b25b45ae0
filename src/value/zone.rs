//! Time zones: what a zone's clock shows at an instant, and the reverse.

use std::str::FromStr;

use chrono::{Local, NaiveDateTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

use super::time::{self, DAY, MINUTE, SECOND, Ticks, YEAR_1, YEAR_10000};
use crate::text::suggest;

/// Times in the first and the last year stand for "always" and "never". An offset could move them
/// out of range.
const ORDINARY_TIMES: std::ops::Range<Ticks> = YEAR_1 + 365 * DAY..YEAR_10000 - 365 * DAY;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zone {
    /// That of the machine.
    #[default]
    Local,
    Utc,
    Named(Tz),
}

/// The instant at which a zone's clock is moved, with its offsets in minutes east of UTC.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    pub at: Ticks,
    pub before: i16,
    pub after: i16,
}

impl Transition {
    /// How long the clock shows times that it has shown already.
    pub fn repeats(self) -> Ticks {
        Ticks::from(self.before - self.after).max(0) * MINUTE
    }
}

/// The error is a hint.
impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("local") {
            return Ok(Self::Local);
        }
        if name.eq_ignore_ascii_case("utc") {
            return Ok(Self::Utc);
        }
        let mut zones = TZ_VARIANTS.iter();
        if let Some(zone) = zones.find(|zone| zone.name().eq_ignore_ascii_case(name)) {
            return Ok(Self::Named(*zone));
        }
        if name.contains('/') {
            return Err(suggest(name, TZ_VARIANTS.iter().map(|zone| zone.name())));
        }
        let hint = "Write \"local\", \"utc\", or a name such as \"Europe/Berlin\" or \
                    \"America/New_York\".";
        Err(hint.into())
    }
}

impl Zone {
    /// How a config names this machine's zone, if that can be told.
    pub fn local_name() -> Option<String> {
        let name = std::env::var("TZ")
            .ok()
            .or_else(|| iana_time_zone::get_timezone().ok())?;
        match name.trim_start_matches(':').parse() {
            Ok(Self::Utc | Self::Named(Tz::Etc__UTC)) => Some("utc".into()),
            Ok(Self::Named(zone)) => Some(zone.name().into()),
            _ => None,
        }
    }

    /// Minutes east of UTC at an instant.
    pub fn offset_at(self, utc: Ticks) -> i16 {
        let instant = time::to_timestamp(utc);
        match self {
            _ if !ORDINARY_TIMES.contains(&utc) => 0,
            Self::Local => minutes(Local.offset_from_utc_datetime(&instant)),
            Self::Utc => 0,
            Self::Named(zone) => minutes(zone.offset_from_utc_datetime(&instant)),
        }
    }

    /// The offset with which the clock first shows `wall`. A time that it skips has the offset from
    /// before.
    pub fn offset_of_wall(self, wall: Ticks) -> i16 {
        let offset = match self {
            _ if !ORDINARY_TIMES.contains(&wall) => Some(0),
            Self::Local => first_offset(Local, time::to_timestamp(wall)),
            Self::Utc => Some(0),
            Self::Named(zone) => first_offset(zone, time::to_timestamp(wall)),
        };
        offset.unwrap_or_else(|| self.offset_at(wall - DAY))
    }

    pub fn wall_at(self, utc: Ticks) -> Ticks {
        time::shifted(utc, self.offset_at(utc))
    }

    /// As [`Self::wall_at`], but it never runs backwards: the hour that the clock repeats is fitted
    /// into the last second before the clock is put back.
    pub fn ordered_wall_at(self, utc: Ticks) -> Ticks {
        const LONGEST_REPEAT: Ticks = 180 * MINUTE;
        let nearby = self.transition(
            utc.saturating_sub(LONGEST_REPEAT),
            utc.saturating_add(SECOND),
        );
        match nearby {
            Some(back) if back.repeats() > 0 && utc < back.at + back.repeats() => {
                let last_second = back.at - SECOND;
                let slowdown = back.repeats() / SECOND + 1;
                time::shifted(last_second, back.before) + (utc - last_second) / slowdown
            }
            _ => self.wall_at(utc),
        }
    }

    /// The transition between two instants that are too close for there to be several.
    pub fn transition(self, mut earlier: Ticks, mut later: Ticks) -> Option<Transition> {
        let before = self.offset_at(earlier);
        let after = self.offset_at(later);
        if before == after || !ORDINARY_TIMES.contains(&earlier) || !ORDINARY_TIMES.contains(&later)
        {
            return None;
        }
        while later - earlier > 1 {
            let middle = earlier.midpoint(later);
            if self.offset_at(middle) == before {
                earlier = middle;
            } else {
                later = middle;
            }
        }
        Some(Transition {
            at: later,
            before,
            after,
        })
    }
}

/// A clock that is put back has the greater offset first.
fn first_offset(zone: impl TimeZone, wall: NaiveDateTime) -> Option<i16> {
    let offsets = zone.offset_from_local_datetime(&wall).map(minutes);
    offsets.earliest().max(offsets.latest())
}

fn minutes(offset: impl Offset) -> i16 {
    (offset.fix().local_minus_utc() / 60) as i16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Spelling, Value, read_time};

    const BERLIN: Zone = Zone::Named(Tz::Europe__Berlin);

    fn ticks(text: &str) -> Ticks {
        read_time(text, &Spelling::default())
            .unwrap()
            .ticks()
            .unwrap()
    }

    #[test]
    fn the_ordered_clock_never_runs_backwards_and_is_true_outside_the_repeated_hour() {
        let back = ticks("2024-10-27 01:00Z");
        let walls: Vec<Ticks> = (-7_200..7_200)
            .map(|at| BERLIN.ordered_wall_at(back + at * SECOND))
            .collect();
        assert!(walls.windows(2).all(|pair| pair[0] < pair[1]));
        for (instant, wall) in [
            ("2024-10-27 02:40+02:00", "2024-10-27 02:40:00"),
            ("2024-10-27 02:10+01:00", "2024-10-27 02:59:59.1668980"),
            ("2024-10-27 03:00+01:00", "2024-10-27 03:00:00"),
            ("2024-03-31 01:00Z", "2024-03-31 03:00:00"),
            ("9999-12-31 23:59:59Z", "9999-12-31 23:59:59"),
        ] {
            assert_eq!(
                BERLIN.ordered_wall_at(ticks(instant)),
                ticks(wall),
                "{}",
                Value::Timestamp(ticks(instant))
            );
        }
    }

    #[test]
    fn a_repeated_or_skipped_time_has_the_offset_from_before() {
        assert_eq!(BERLIN.offset_of_wall(ticks("2024-10-27 02:30")), 120);
        assert_eq!(BERLIN.offset_of_wall(ticks("2024-03-31 02:30")), 60);
    }

    #[test]
    fn names_are_read_in_any_case() {
        assert_eq!("europe/berlin".parse(), Ok(BERLIN));
        assert_eq!(
            "Europe/Berln".parse::<Zone>(),
            Err("Did you mean `Europe/Berlin`?".into())
        );
    }
}
