//! Points in time, as a dimension's clock shows them and its history columns count them.

use std::str::FromStr;

use chrono::Utc;

use crate::choices::AsOf;
use crate::value;
use crate::value::time::DAY;
use crate::value::{ColumnType, Kind, Precision, Spelling, Ticks, Value, Zone, time};

#[derive(Clone, Debug, PartialEq)]
pub enum LoadTime {
    Named(AsOf),
    /// A date or timestamp, with or without a zone.
    At(Value<'static>),
}

impl FromStr for LoadTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let named = [AsOf::Now, AsOf::Today, AsOf::Yesterday];
        if let Some(name) = named
            .into_iter()
            .find(|name| name.to_string().eq_ignore_ascii_case(text))
        {
            return Ok(Self::Named(name));
        }
        match value::read_time(text, &Spelling::default()) {
            Ok(at) if at.ticks().is_some_and(|ticks| !time::is_infinite(ticks)) => Ok(Self::At(at)),
            _ => Err("write now, today, yesterday, 2024-06-01 or \"2024-06-01 09:00:00\"".into()),
        }
    }
}

/// A point in time, as the config's clock has it.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    utc: Ticks,
    /// Minutes east of UTC.
    pub offset: i16,
    /// As history columns without a zone count it. See [`Zone::ordered_wall_at`].
    ordered_wall: Ticks,
}

impl Moment {
    pub fn now() -> Self {
        Self::at(time::of_timestamp(Utc::now().naive_utc()), Zone::Local)
    }

    fn at(utc: Ticks, clock: Zone) -> Self {
        Self {
            utc,
            offset: clock.offset_at(utc),
            ordered_wall: clock.ordered_wall_at(utc),
        }
    }

    /// The moment at which the clock shows `wall`.
    fn at_wall(wall: Ticks, clock: Zone) -> Self {
        let offset = clock.offset_of_wall(wall);
        Self {
            utc: time::shifted(wall, -offset),
            offset,
            ordered_wall: wall,
        }
    }

    pub fn on(self, clock: Zone) -> Self {
        Self::at(self.utc, clock)
    }

    /// The moment that `wanted` means, when it is now `self`.
    pub fn resolve(self, wanted: &LoadTime, clock: Zone) -> Self {
        let now = self.on(clock);
        let today = Precision::DAY.cut(now.wall());
        let wall = match wanted {
            LoadTime::Named(AsOf::Now) => return now,
            LoadTime::At(Value::Zoned(utc, _)) => return Self::at(*utc, clock),
            LoadTime::Named(AsOf::Today) => today,
            LoadTime::Named(AsOf::Yesterday) => today - DAY,
            LoadTime::At(at) => at.ticks().unwrap_or(today),
        };
        Self::at_wall(wall, clock)
    }

    /// The midnight that starts its day.
    pub fn midnight(self, clock: Zone) -> Self {
        Self::at_wall(Precision::DAY.cut(self.wall()), clock)
    }

    fn wall(self) -> Ticks {
        time::shifted(self.utc, self.offset)
    }

    /// As history columns count it: in UTC where they have a zone, and otherwise by the clock.
    pub fn ticks(self, zoned: bool) -> Ticks {
        if zoned { self.utc } else { self.ordered_wall }
    }

    /// For a column that records the real time.
    pub fn value_for(self, ty: &ColumnType) -> Value<'static> {
        time_value(
            ty,
            if ty.is_zoned() { self.utc } else { self.wall() },
            self.offset,
        )
    }

    pub fn in_rfc_3339(self) -> String {
        Value::Zoned(Precision::digits(3).cut(self.utc), self.offset)
            .to_string()
            .replace(' ', "T")
    }
}

/// A row's time as history columns with or without a zone count it: none for NULL, or why it is no
/// time.
pub fn history_time(
    given: &Value<'_>,
    spelling: &Spelling,
    clock: Zone,
    zoned: bool,
) -> Result<Option<Ticks>, String> {
    let read = match given {
        Value::Null | Value::Blank => return Ok(None),
        Value::Date(_) | Value::Timestamp(_) | Value::Zoned(..) => given.clone(),
        Value::Text(text) if text.trim().is_empty() => return Ok(None),
        Value::Text(text) => value::read_time(text.trim(), spelling).map_err(|error| error.0)?,
        _ => value::read_time(&given.to_string(), spelling).map_err(|error| error.0)?,
    };
    let other_zone = spelling.zone.filter(|zone| *zone != clock);
    let moment = match (&read, other_zone) {
        (Value::Zoned(utc, _), _) => Moment::at(*utc, clock),
        (Value::Timestamp(wall), Some(zone)) => Moment::at_wall(*wall, zone).on(clock),
        // A date without a time of day is that date on every clock.
        _ if zoned => Moment::at_wall(read.ticks().unwrap_or_default(), clock),
        _ => return Ok(read.ticks()),
    };
    Ok(Some(moment.ticks(zoned)))
}

/// `ticks`, cut to what a column of times keeps. An integer column keeps the date.
pub fn time_value(ty: &ColumnType, ticks: Ticks, offset: i16) -> Value<'static> {
    let ticks = ty
        .precision()
        .map_or(ticks, |precision| precision.cut(ticks));
    match ty.kind {
        Kind::Date { .. } => Value::Date(ticks),
        _ if ty.is_integer() => Value::Date(Precision::DAY.cut(ticks)),
        _ if ty.is_zoned() => Value::Zoned(ticks, offset),
        _ => Value::Timestamp(ticks),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_mean_their_midnight_and_zones_are_converted() {
        let now = Moment::at(10 * DAY + 5, Zone::Utc);
        let wall = |text: &str| {
            Value::Timestamp(now.resolve(&text.parse().unwrap(), Zone::Utc).wall()).to_string()
        };
        assert_eq!(wall("Today"), "1970-01-11 00:00:00");
        assert_eq!(wall("yesterday"), "1970-01-10 00:00:00");
        assert_eq!(wall("2024-06-01T01:00:00+02:00"), "2024-05-31 23:00:00");
        assert!(
            "03/04/2024".parse::<LoadTime>().is_err() && "infinity".parse::<LoadTime>().is_err()
        );
    }
}
