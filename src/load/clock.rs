//! The load time and the real time, from one reading of the clock.

use std::str::FromStr;

use chrono::Utc;

use super::spec::Spec;
use crate::choices::AsOf;
use crate::error::{Error, Result};
use crate::rules::LoadMoment;
use crate::text::counted;
use crate::value::time::{self, DAY};
use crate::value::{self, ColumnType, Kind, Precision, Spelling, Ticks, Value, Zone};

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
        let is_finite = |at: &Value<'_>| at.ticks().is_some_and(|ticks| !time::is_infinite(ticks));
        let at = value::read_time(text, &Spelling::default())
            .ok()
            .filter(is_finite);
        at.map(Self::At).ok_or_else(|| {
            "write now, today, yesterday, 2024-06-01 or \"2024-06-01 09:00:00\"".to_string()
        })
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

/// A row's time as history columns with or without a zone count it: none for NULL, or why it is no time.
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
        Value::Text(text) => value::read_time(text.trim(), spelling).map_err(|misfit| misfit.0)?,
        _ => value::read_time(&given.to_string(), spelling).map_err(|misfit| misfit.0)?,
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

/// `ticks`, cut to what a date or timestamp column keeps.
pub fn time_value(ty: &ColumnType, ticks: Ticks, offset: i16) -> Value<'static> {
    let ticks = ty
        .precision()
        .map_or(ticks, |precision| precision.cut(ticks));
    match ty.kind {
        Kind::Date { .. } => Value::Date(ticks),
        _ if ty.is_zoned() => Value::Zoned(ticks, offset),
        _ => Value::Timestamp(ticks),
    }
}

/// The times of one load.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub real: Moment,
    /// The load time as the history columns count it, cut to their precision.
    pub load: Ticks,
    pub load_offset: i16,
    /// The midnight that starts the load's day.
    load_day: Ticks,
    /// The latest time that `history.max_days_ahead` allows.
    pub horizon: Ticks,
}

impl Times {
    /// `as_of` overrides the config's load time.
    pub fn new(spec: &Spec, as_of: Option<&LoadTime>, now: Moment) -> Result<Self> {
        let moment = now.resolve(as_of.unwrap_or(&LoadTime::Named(spec.as_of)), spec.clock);
        let real = now.on(spec.clock);
        let column = spec.markers.dating_column();
        let zoned = column.is_some_and(|column| column.ty.is_zoned());
        let times = Self {
            real,
            load: column
                .and_then(|column| column.ty.precision())
                .unwrap_or(Precision::digits(3))
                .cut(moment.ticks(zoned)),
            load_offset: moment.offset,
            load_day: Moment::at_wall(Precision::DAY.cut(moment.wall()), spec.clock).ticks(zoned),
            horizon: real
                .ticks(zoned)
                .saturating_add(DAY.saturating_mul(spec.max_days_ahead.into())),
        };
        let shown = column.map_or(Value::Timestamp(times.load), |column| {
            time_value(&column.ty, times.load, moment.offset)
        });
        times.check(spec, &shown).map_err(|fault| {
            Error::config(format!("the load time {shown} {fault}"))
                .hint("Check --as-of, and that setting.")
                .at(&["history"])
        })?;
        Ok(times)
    }

    /// That a version can start at this time; if not, why, worded to follow the time.
    pub fn check(&self, spec: &Spec, time: &Value<'_>) -> Result<(), String> {
        if spec.markers.check_start(time)? > self.horizon {
            return Err(format!(
                "is more than {} ahead (history.max_days_ahead)",
                counted(spec.max_days_ahead.into(), "day")
            ));
        }
        Ok(())
    }

    pub fn load_moment(&self) -> LoadMoment {
        LoadMoment {
            time: self.load,
            day: self.load_day,
        }
    }

    /// The load time, for a report.
    pub fn shown(&self, spec: &Spec) -> Value<'static> {
        let zoned = spec
            .markers
            .dating_column()
            .filter(|column| column.ty.is_zoned());
        zoned.map_or(Value::Timestamp(self.load), |column| {
            time_value(&column.ty, self.load, self.load_offset)
        })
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
