//! A calendar's first and last day.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use super::settings::{blame, day_of};
use crate::config::{Calendar, Context, LastDay, Literal, Source};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::source::database::DatabaseRows;
use crate::source::row::break_if;
use crate::source::spelling::spelling_of;
use crate::source::{DimensionDatabase, Wanted};
use crate::value::Value;

const MAX_YEARS: u32 = 500;
const ONE_DATE_HINT: &str = "Select one date, as in select max(OrderDate) from Orders.";
const FALLBACK_HINT: &str =
    "For an empty table, name a day to fall back on: coalesce(max(OrderDate), '2030-12-31').";

pub fn of(
    calendar: &Calendar,
    source: &Source,
    context: Context<'_>,
    dimension: Option<DimensionDatabase<'_>>,
) -> Result<RangeInclusive<NaiveDate>> {
    let to = match &calendar.to {
        Some(LastDay::Query { query }) => queried_day(query, source, context, dimension),
        Some(LastDay::Day(day)) => written_day("to", Some(day), source),
        None => written_day("to", None, source),
    };
    let from = written_day("from", calendar.from.as_ref(), source);
    let (from, to) = Error::both(from.map_err(blame("from")), to.map_err(blame("to")))?;
    check_span(from, to).map_err(blame("to"))?;
    Ok(from..=to)
}

fn check_span(from: NaiveDate, to: NaiveDate) -> Result<()> {
    let Some(years) = to.years_since(from) else {
        let message = format!("the calendar would end on {to}, before it starts on {from}");
        return Err(Error::config(message).hint("Make `from` the earlier day."));
    };
    if years >= MAX_YEARS {
        let message = format!("the calendar from {from} to {to} spans {MAX_YEARS} years or more");
        let hint = "Shorten it. A query for `to` should leave out stand-ins such as 9999-12-31.";
        return Err(Error::config(message).hint(hint));
    }
    Ok(())
}

fn written_day(setting: &str, day: Option<&Literal>, source: &Source) -> Result<NaiveDate> {
    let hint = format!("Write a date, such as {setting} = 2030-12-31.");
    let Some(day) = day else {
        return Err(Error::config(format!("the calendar has no `{setting}`")).hint(hint));
    };
    let day = day.to_value();
    day_of(&day, &spelling_of(source)?).map_err(|why| {
        Error::config(format!("the calendar's `{setting}` {} {why}", day.quoted())).hint(hint)
    })
}

fn queried_day(
    sql: &str,
    source: &Source,
    context: Context<'_>,
    dimension: Option<DimensionDatabase<'_>>,
) -> Result<NaiveDate> {
    match first_values(sql, source, context, dimension)?.as_slice() {
        [] => Err(Error::data(gave("no row")).hint(FALLBACK_HINT)),
        [value] if value.is_null() => Err(Error::data(gave("NULL")).hint(FALLBACK_HINT)),
        [value] => day_of(value, &spelling_of(source)?).map_err(|why| {
            let what = format!("{}, which {why}", value.quoted());
            Error::data(gave(&what)).hint(ONE_DATE_HINT)
        }),
        _ => Err(Error::config(gave("more than one value")).hint(ONE_DATE_HINT)),
    }
}

fn gave(what: &str) -> String {
    format!("the query for the calendar's last day gave {what}")
}

/// Enough of the query's result to tell whether it is one value.
fn first_values(
    sql: &str,
    source: &Source,
    context: Context<'_>,
    mut dimension: Option<DimensionDatabase<'_>>,
) -> Result<Vec<Value<'static>>> {
    let asked = Source {
        query: Some(sql.into()),
        connection: source.connection.clone(),
        ..Source::default()
    };
    let lent = dimension.as_mut().map(DimensionDatabase::reborrow);
    let rows = DatabaseRows::open(&asked, Wanted::ALL, context, lent).map_err(absolve_query)?;
    let database = dimension.map(|dimension| dimension.database as &mut dyn Database);
    let mut values = Vec::new();
    rows.read(database, &mut |row| {
        values.extend(row.cells.values());
        Ok(break_if(values.len() > 1))
    })?;
    Ok(values)
}

/// This query is not `source.query`, so that setting is not to blame.
fn absolve_query(mut error: Error) -> Error {
    for problem in &mut error.problems {
        if problem.setting == ["source", "query"] {
            problem.setting.clear();
        }
    }
    error
}
