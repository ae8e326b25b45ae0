//! The calendar's rows and columns.

use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, Weekday};
use itertools::Itertools;

use super::fiscal::{Fiscal, week_number};
use super::holidays::{self, Holidays};
use super::language::Language;
use super::range;
use super::settings::blame;
use crate::config::{Calendar, Context, Source, WeekStart};
use crate::error::{Error, Result, all};
use crate::source::spelling::spelling_of;
use crate::source::{DimensionDatabase, RawRow, RawSink};
use crate::value::{ColumnType, Kind, Row, Spelling, TextType, Value, time};

pub struct Days {
    pub spelling: Spelling,
    range: RangeInclusive<NaiveDate>,
    week_start: Weekday,
    fiscal: Fiscal,
    /// English first.
    languages: Vec<Language>,
    holidays: Holidays,
}

/// Takes a column's name, the suffix of its language, and its value.
type ColumnSink<'a> = dyn FnMut(&str, &str, Value<'_>) + 'a;

impl Days {
    pub fn open(
        calendar: &Calendar,
        source: &Source,
        context: Context<'_>,
        dimension: Option<DimensionDatabase<'_>>,
    ) -> Result<Self> {
        let week_start = weekday(calendar.week_start);
        let languages = languages_of(calendar).map_err(blame("languages"));
        let holidays = holidays_of(calendar, source, context).map_err(blame("holidays"));
        let fiscal = Fiscal::new(calendar, week_start).map_err(blame("fiscal_start_month"));
        let range = range::of(calendar, source, context, dimension);
        let ((range, fiscal), (languages, holidays)) =
            Error::both(Error::both(range, fiscal), Error::both(languages, holidays))?;
        Ok(Self {
            spelling: spelling_of(source)?,
            range,
            week_start,
            fiscal,
            languages,
            holidays,
        })
    }

    pub fn columns(&self) -> (Vec<String>, Vec<Option<ColumnType>>) {
        let mut names = Vec::new();
        let mut types = Vec::new();
        self.describe(*self.range.start(), &mut |name, suffix, value| {
            names.push(format!("{name}{suffix}"));
            types.push(Some(type_of(&value)));
        });
        (names, types)
    }

    pub fn read(self, sink: &mut RawSink<'_>) -> Result<()> {
        let days = self.range.start().iter_days();
        let mut cells = Vec::new();
        for (day, line) in days.take_while(|day| self.range.contains(day)).zip(1..) {
            cells.clear();
            self.describe(day, &mut |_, _, value| value.pack(&mut cells));
            if sink(RawRow::new(line, Row(&cells)))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The one list of the columns, for their names and their values alike.
    fn describe(&self, day: NaiveDate, column: &mut ColumnSink<'_>) {
        column("date", "", Value::Date(time::of_date(day)));
        for (name, number) in self.numbers(day) {
            column(name, "", Value::Int(number));
        }
        let is_weekend = matches!(day.weekday(), Weekday::Sat | Weekday::Sun);
        column("is_weekend", "", Value::Bool(is_weekend));
        let holiday = self.holidays.get(&day).map_or(Value::Null, Value::text);
        column("holiday", "", holiday);
        for language in &self.languages {
            let suffix = &language.suffix;
            column("day_name", suffix, Value::text(language.day_name(day)));
            column("month_name", suffix, Value::text(language.month_name(day)));
        }
        for (name, number) in self.fiscal_numbers(day) {
            column(name, "", Value::Int(number));
        }
    }

    fn numbers(&self, day: NaiveDate) -> [(&'static str, i64); 11] {
        let year = i64::from(day.year());
        let month = i64::from(day.month());
        let day_of_month = i64::from(day.day());
        let day_of_week = day.weekday().days_since(self.week_start) + 1;
        let new_year = day.with_ordinal(1).unwrap_or(day);
        [
            ("date_key", year * 10_000 + month * 100 + day_of_month),
            ("year", year),
            ("semester", (month + 5) / 6),
            ("quarter", (month + 2) / 3),
            ("month", month),
            ("day", day_of_month),
            ("day_of_year", day.ordinal().into()),
            ("day_of_week", day_of_week.into()),
            ("week_of_year", week_number(day, new_year, self.week_start)),
            ("iso_year", day.iso_week().year().into()),
            ("iso_week", day.iso_week().week().into()),
        ]
    }

    fn fiscal_numbers(&self, day: NaiveDate) -> [(&'static str, i64); 5] {
        let fiscal = self.fiscal.date_of(day);
        [
            ("fiscal_year", fiscal.year),
            ("fiscal_semester", (fiscal.period + 5) / 6),
            ("fiscal_quarter", (fiscal.period + 2) / 3),
            ("fiscal_period", fiscal.period),
            ("fiscal_week", fiscal.week),
        ]
    }
}

fn languages_of(calendar: &Calendar) -> Result<Vec<Language>> {
    let named = all(calendar.languages.iter().map(|name| Language::named(name)))?;
    let languages = std::iter::once(Language::english()).chain(named);
    Ok(languages
        .unique_by(|language| language.suffix.clone())
        .collect())
}

fn holidays_of(calendar: &Calendar, source: &Source, context: Context<'_>) -> Result<Holidays> {
    match &calendar.holidays {
        Some(file) => holidays::read(&context.path(file)?, source),
        None => Ok(Holidays::new()),
    }
}

fn type_of(value: &Value<'_>) -> ColumnType {
    const INTEGER: Kind = Kind::Int {
        min: i32::MIN as i64,
        max: i32::MAX as i64,
    };
    match value {
        Value::Date(_) => ColumnType::new("date", Kind::DATE),
        Value::Bool(_) => ColumnType::new("boolean", Kind::Bool),
        Value::Int(_) => ColumnType::new("integer", INTEGER),
        _ => ColumnType::new("text", Kind::Text(TextType::default())),
    }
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
