//! The clock of a script, which reads the time when it runs.
//!
//! Its table has the instant `t`, the time `wall` that `history.clock` shows, and `held`, which is the same but stands
//! still through an hour that the clock repeats.

use super::clock::Clock;
use super::terms::{Terms, case, list};
use crate::choices::AsOf;
use crate::database::{Column, Dialect};
use crate::load::clock::Times;
use crate::value::time::{DAY, MILLISECOND, MINUTE, SECOND};
use crate::value::{Precision, Ticks, Transition, Value, Zone};

/// SQL Server and SQLite do not know zones by these names, so a script lists a zone's transitions for so long.
const LISTED: Ticks = 3653 * DAY;

pub struct ServerClock<'a> {
    terms: Terms<'a>,
    table: &'a str,
    made: Ticks,
    transitions: Vec<Transition>,
}

impl<'a> ServerClock<'a> {
    pub fn new(terms: Terms<'a>, table: &'a str, now: Ticks) -> Self {
        let days = (now - DAY..now + LISTED).step_by(DAY as usize);
        let transitions = match terms.spec.clock {
            zone @ Zone::Named(_) => days
                .filter_map(|day| zone.transition(day, day + DAY))
                .collect(),
            Zone::Local | Zone::Utc => Vec::new(),
        };
        Self {
            terms,
            table,
            made: now,
            transitions,
        }
    }

    /// The statement that reads the clock, once.
    pub fn reading(&self) -> String {
        let now = match self.terms.dialect {
            Dialect::Sqlite => "strftime('%Y-%m-%d %H:%M:%f', 'now')",
            Dialect::Postgres => "clock_timestamp()",
            Dialect::SqlServer => "SYSDATETIMEOFFSET()",
        };
        let holds = self
            .transitions
            .iter()
            .filter(|back| back.repeats() > 0)
            .map(|back| {
                let is_repeated = format!(
                    "t >= {} AND t < {}",
                    self.instant(back.at),
                    self.instant(back.at + back.repeats())
                );
                (is_repeated, self.instant(back.at - SECOND))
            });
        let instants = format!(
            "(SELECT t,\n  {} AS h\nFROM (SELECT {now} AS t) AS c) AS c",
            case(holds, "t")
        );
        let columns = format!(
            "t,\n  {} AS wall,\n  {} AS held",
            self.wall("t"),
            self.wall("h")
        );
        match self.terms.dialect {
            Dialect::SqlServer => format!("SELECT {columns}\nINTO {}\nFROM {instants}", self.table),
            _ => format!(
                "CREATE TABLE {} AS SELECT {columns}\nFROM {instants}",
                self.table
            ),
        }
    }

    /// Refuses to run beyond the transitions that the script knows.
    pub fn guard(&self) -> Option<(String, String)> {
        if self.transitions.is_empty() || self.terms.dialect == Dialect::Postgres {
            return None;
        }
        let condition = format!(
            "(SELECT t FROM {}) > {}",
            self.table,
            self.instant(self.made + LISTED)
        );
        Some((
            condition,
            "the script is too old to know the offset of history.clock, so make it again".into(),
        ))
    }

    /// `as_of` fixes the load time.
    pub fn times(&self, as_of: Option<&Times>) -> Clock {
        let spec = self.terms.spec;
        let step = |column: &Column| column.ty.precision().map_or(DAY, Precision::step);
        let read = |column: &Option<Column>, time: &str, cut_to: Option<Ticks>, earlier: Ticks| {
            match column {
                Some(column) => {
                    let time = self.time(column, time, cut_to.unwrap_or(step(column)), earlier);
                    format!("(SELECT {time} FROM {})", self.table)
                }
                None => String::new(),
            }
        };
        let cut_to = if spec.as_of == AsOf::Now {
            spec.markers.dating_column().map(step)
        } else {
            Some(DAY)
        };
        let back = if spec.as_of == AsOf::Yesterday {
            DAY
        } else {
            0
        };
        let load = match as_of {
            Some(times) => Clock::fixed(self.terms, times),
            None => Clock {
                start: read(&spec.markers.start, "held", cut_to, back),
                end: read(
                    &spec.markers.end,
                    "held",
                    cut_to,
                    back + spec.markers.end_gap,
                ),
                oldest_start: read(
                    &spec.markers.start,
                    "held",
                    cut_to,
                    back + spec.markers.end_gap,
                ),
                ..Clock::default()
            },
        };
        Clock {
            created: read(&spec.created, "wall", None, 0),
            updated: read(&spec.updated, "wall", None, 0),
            ..load
        }
    }

    fn instant(&self, utc: Ticks) -> String {
        let dialect = self.terms.dialect;
        let utc = Precision::digits(0).cut(utc);
        match dialect {
            Dialect::Sqlite => dialect.literal(&Value::Timestamp(utc)),
            Dialect::Postgres => format!(
                "CAST({} AS timestamptz)",
                dialect.literal(&Value::Zoned(utc, 0))
            ),
            Dialect::SqlServer => format!(
                "CAST({} AS datetimeoffset)",
                dialect.literal(&Value::Zoned(utc, 0))
            ),
        }
    }

    /// What the config's clock shows at an instant.
    fn wall(&self, instant: &str) -> String {
        let zone = self.terms.spec.clock;
        let offsets = self.transitions.iter().map(|next| {
            (
                format!("{instant} < {}", self.instant(next.at)),
                next.before.to_string(),
            )
        });
        let minutes = case(offsets, zone.offset_at(self.made + LISTED));
        match (self.terms.dialect, zone) {
            (Dialect::Sqlite, Zone::Local) => {
                format!("strftime('%Y-%m-%d %H:%M:%f', {instant}, 'localtime')")
            }
            (Dialect::Sqlite, _) => {
                format!("strftime('%Y-%m-%d %H:%M:%f', {instant}, ({minutes}) || ' minutes')")
            }
            (Dialect::Postgres, _) => format!("{instant} AT TIME ZONE {}", self.postgres_zone()),
            (Dialect::SqlServer, Zone::Local) => instant.into(),
            (Dialect::SqlServer, _) => format!("SWITCHOFFSET({instant}, {minutes})"),
        }
    }

    fn postgres_zone(&self) -> String {
        match self.terms.spec.clock {
            Zone::Local => "current_setting('TimeZone')".into(),
            Zone::Utc => "'UTC'".into(),
            Zone::Named(zone) => format!("'{}'", zone.name()),
        }
    }

    /// The clock's `time`, cut to `step` or a little coarser, made `earlier`, and in the column's type. A column with a
    /// zone takes the instant itself.
    fn time(&self, column: &Column, time: &str, step: Ticks, earlier: Ticks) -> String {
        let terms = self.terms;
        let milliseconds = earlier / MILLISECOND;
        let is_zoned = column.ty.is_zoned();
        match terms.dialect {
            Dialect::Sqlite => {
                let mut modifiers = vec![format!("'-{} seconds'", milliseconds as f64 / 1e3)];
                if step == DAY {
                    modifiers.insert(0, "'start of day'".into());
                }
                let format = if column.ty.precision() == Some(Precision::DAY) {
                    "%Y-%m-%d"
                } else {
                    "%Y-%m-%d %H:%M:%f"
                };
                let time = if is_zoned { "t" } else { time };
                format!(
                    "replace(strftime('{format}', {time}, {}), '.000', '')",
                    list(modifiers)
                )
            }
            Dialect::Postgres => {
                let unit = [(MILLISECOND, "milliseconds"), (SECOND, "second")]
                    .into_iter()
                    .find(|(unit, _)| step <= *unit)
                    .map_or("day", |(_, name)| name);
                let cut = |time| {
                    format!("date_trunc('{unit}', {time}) - interval '{milliseconds} milliseconds'")
                };
                let time = match (is_zoned, unit) {
                    (true, "day") => {
                        format!("({}) AT TIME ZONE {}", cut(time), self.postgres_zone())
                    }
                    (true, _) => cut("t"),
                    (false, _) => cut(time),
                };
                terms.cast(time, &column.ty)
            }
            Dialect::SqlServer => {
                let whole = if is_zoned { "wall" } else { time };
                // Every type with fractions of a second holds tenths exactly.
                let fraction = [(MILLISECOND, " % 1000000"), (SECOND / 10, " % 100000000")]
                    .into_iter()
                    .find(|(unit, _)| step <= *unit)
                    .map_or("", |(_, modulus)| modulus);
                let mut time = format!(
                    "DATEADD(nanosecond, -(DATEPART(nanosecond, {whole}){fraction}), {whole})"
                );
                for (unit, from) in [("second", MINUTE), ("minute", DAY), ("hour", DAY)] {
                    if step >= from {
                        time = format!("DATEADD({unit}, -DATEPART({unit}, {whole}), {time})");
                    }
                }
                terms.cast(
                    format!("DATEADD(millisecond, -{milliseconds}, {time})"),
                    &column.ty,
                )
            }
        }
    }
}
