//! Fiscal years: of twelve months, or of 52 or 53 whole weeks.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use crate::config::{Calendar, FiscalPattern, FiscalYearName};
use crate::error::{Error, Result};

pub struct Fiscal {
    start_month: u32,
    week_start: Weekday,
    name: FiscalYearName,
    pattern: Option<FiscalPattern>,
}

pub struct FiscalDate {
    pub year: i64,
    pub period: i64,
    pub week: i64,
}

impl Fiscal {
    pub fn new(calendar: &Calendar, week_start: Weekday) -> Result<Self> {
        let start_month = calendar.fiscal_start_month.unwrap_or(1);
        if !(1..=12).contains(&start_month) {
            return Err(
                Error::config(format!("fiscal_start_month cannot be {start_month}"))
                    .hint("Use a month's number, from 1 to 12."),
            );
        }
        Ok(Self {
            start_month,
            week_start,
            name: calendar.fiscal_year_name,
            pattern: calendar.fiscal_pattern,
        })
    }

    pub fn date_of(&self, day: NaiveDate) -> FiscalDate {
        // A year of weeks may start in the last days of the calendar year before its own.
        let year = [day.year() + 1, day.year()]
            .into_iter()
            .find(|year| self.first_day(*year) <= day)
            .unwrap_or(day.year() - 1);
        let week = week_number(day, self.first_day(year), self.week_start);
        let period = match self.pattern {
            Some(pattern) => period_of(week, pattern),
            None => i64::from((day.month() + 12 - self.start_month) % 12) + 1,
        };
        let is_named_for_next = self.name == FiscalYearName::End && self.start_month > 1;
        FiscalDate {
            year: i64::from(year) + i64::from(is_named_for_next),
            period,
            week,
        }
    }

    /// A year of weeks starts on the week's first day that is nearest to the first of its month.
    fn first_day(&self, year: i32) -> NaiveDate {
        let first = NaiveDate::from_ymd_opt(year, self.start_month, 1).unwrap_or_default();
        let into_week = i64::from(first.weekday().days_since(self.week_start));
        match self.pattern {
            None => first,
            Some(_) if into_week <= 3 => first - TimeDelta::days(into_week),
            Some(_) => first + TimeDelta::days(7 - into_week),
        }
    }
}

/// A 53rd week lengthens the last period.
fn period_of(week: i64, pattern: FiscalPattern) -> i64 {
    let [first, second] = match pattern {
        FiscalPattern::FourFourFive => [4, 4],
        FiscalPattern::FourFiveFour => [4, 5],
        FiscalPattern::FiveFourFour => [5, 4],
    };
    let weeks_before = week.min(52) - 1;
    let period_in_quarter = match weeks_before % 13 {
        weeks if weeks < first => 1,
        weeks if weeks < first + second => 2,
        _ => 3,
    };
    weeks_before / 13 * 3 + period_in_quarter
}

/// Week 1 is the one that holds `first`.
pub fn week_number(day: NaiveDate, first: NaiveDate, week_start: Weekday) -> i64 {
    let into_week = i64::from(first.weekday().days_since(week_start));
    ((day - first).num_days() + into_week) / 7 + 1
}
