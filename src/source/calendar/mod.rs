//! A calendar: a source with a row for each day.

mod fiscal;
mod holidays;
mod language;
mod range;

use std::collections::HashMap;

use chrono::{Datelike, NaiveDate, Weekday};

use self::fiscal::{Fiscal, week_number};
use self::language::Language;
use super::{Home, RawRow, RawSink};
use crate::config::{Calendar, Context, Source, WeekStart};
use crate::error::{Error, Result, all};
use crate::value::{ColumnType, Kind, Row, Spelling, TextType, Value, time};

pub struct Days {
    range: (NaiveDate, NaiveDate),
    week_start: Weekday,
    fiscal: Fiscal,
    /// English first.
    languages: Vec<Language>,
    holidays: HashMap<NaiveDate, String>,
}

impl Days {
    pub fn open(
        calendar: &Calendar,
        source: &Source,
        context: Context<'_>,
        home: Option<Home<'_>>,
    ) -> Result<Self> {
        let week_start = weekday(calendar.week_start);
        let named = calendar.languages.iter().map(|name| Language::named(name));
        let languages =
            all(std::iter::once(Ok(Language::english())).chain(named)).map_err(blame("languages"));
        let holidays = calendar
            .holidays
            .as_deref()
            .map(|file| holidays::read(&context.path(file)?, source));
        let holidays = holidays.transpose().map_err(blame("holidays"));
        let fiscal = Fiscal::new(calendar, week_start).map_err(blame("fiscal_start_month"));
        let range = range::of(calendar, source, context, home);
        let ((range, fiscal), (mut languages, holidays)) =
            Error::both(Error::both(range, fiscal), Error::both(languages, holidays))?;
        let mut seen = std::collections::HashSet::new();
        languages.retain(|language| seen.insert(language.suffix.clone()));
        Ok(Self {
            range,
            week_start,
            fiscal,
            languages,
            holidays: holidays.unwrap_or_default(),
        })
    }

    pub fn columns(&self) -> (Vec<String>, Vec<Option<ColumnType>>) {
        let mut columns = (Vec::new(), Vec::new());
        self.describe(self.range.0, &mut |name, suffix, value| {
            let ty = match value {
                Value::Date(_) => ColumnType::new("date", Kind::DATE),
                Value::Bool(_) => ColumnType::new("boolean", Kind::Bool),
                Value::Int(_) => ColumnType::new(
                    "integer",
                    Kind::Int {
                        min: i32::MIN.into(),
                        max: i32::MAX.into(),
                    },
                ),
                _ => ColumnType::new("text", Kind::Text(TextType::default())),
            };
            columns.extend([(format!("{name}{suffix}"), Some(ty))]);
        });
        columns
    }

    pub fn read(self, sink: &mut RawSink<'_>) -> Result<()> {
        let mut cells = Vec::new();
        for (day, line) in self
            .range
            .0
            .iter_days()
            .take_while(|day| *day <= self.range.1)
            .zip(1..)
        {
            cells.clear();
            self.describe(day, &mut |_, _, value| value.pack(&mut cells));
            if sink(RawRow::new(line, Row(&cells)))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Gives each column's name, the suffix of its language, and its value.
    fn describe(&self, day: NaiveDate, column: &mut dyn FnMut(&str, &str, Value<'_>)) {
        let (year, month, fiscal) = (
            i64::from(day.year()),
            i64::from(day.month()),
            self.fiscal.place(day),
        );
        column("date", "", Value::Date(time::of_date(day)));
        for (name, number) in [
            (
                "date_key",
                year * 10_000 + month * 100 + i64::from(day.day()),
            ),
            ("year", year),
            ("semester", (month + 5) / 6),
            ("quarter", (month + 2) / 3),
            ("month", month),
            ("day", day.day().into()),
            ("day_of_year", day.ordinal().into()),
            (
                "day_of_week",
                i64::from(day.weekday().days_since(self.week_start)) + 1,
            ),
            (
                "week_of_year",
                week_number(day, day.with_ordinal(1).unwrap_or(day), self.week_start),
            ),
            ("iso_year", day.iso_week().year().into()),
            ("iso_week", day.iso_week().week().into()),
        ] {
            column(name, "", Value::Int(number));
        }
        column(
            "is_weekend",
            "",
            Value::Bool(matches!(day.weekday(), Weekday::Sat | Weekday::Sun)),
        );
        column(
            "holiday",
            "",
            self.holidays
                .get(&day)
                .map_or(Value::Null, |name| Value::text(name.as_str())),
        );
        for language in &self.languages {
            column(
                "day_name",
                &language.suffix,
                Value::text(language.day_name(day)),
            );
            column(
                "month_name",
                &language.suffix,
                Value::text(language.month_name(day)),
            );
        }
        for (name, number) in [
            ("fiscal_year", fiscal.year),
            ("fiscal_semester", (fiscal.period + 5) / 6),
            ("fiscal_quarter", (fiscal.period + 2) / 3),
            ("fiscal_period", fiscal.period),
            ("fiscal_week", fiscal.week),
        ] {
            column(name, "", Value::Int(number));
        }
    }
}

fn blame(setting: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(&["source", "calendar", setting])
}

fn weekday(start: WeekStart) -> Weekday {
    match start {
        WeekStart::Monday => Weekday::Mon,
        WeekStart::Tuesday => Weekday::Tue,
        WeekStart::Wednesday => Weekday::Wed,
        WeekStart::Thursday => Weekday::Thu,
        WeekStart::Friday => Weekday::Fri,
        WeekStart::Saturday => Weekday::Sat,
        WeekStart::Sunday => Weekday::Sun,
    }
}

/// The day that a value names, or why it names none, worded to follow the value.
fn day_of(value: &Value<'_>, spelling: &Spelling) -> Result<NaiveDate, String> {
    let date = ColumnType::new("a date", Kind::DATE).convert(value.clone(), spelling);
    match date.map_err(|misfit| misfit.0.into_owned())? {
        Value::Date(ticks) => Ok(time::to_timestamp(ticks).date()),
        _ => Err("is not a date".into()),
    }
}
