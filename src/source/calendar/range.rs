//! A calendar's first and last day.

use std::ops::ControlFlow;

use chrono::NaiveDate;

use super::{blame, day_of};
use crate::config::{Calendar, Context, LastDay, Literal, Source};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::source::spelling_of;
use crate::source::{Home, Reader, Wanted};

const MAX_YEARS: u32 = 500;

pub fn of(
    calendar: &Calendar,
    source: &Source,
    context: Context<'_>,
    home: Option<Home<'_>>,
) -> Result<(NaiveDate, NaiveDate)> {
    let written = |setting: &str, day: Option<&Literal>| {
        let hint = format!("Write a date, such as {setting} = 2030-12-31.");
        let day = day
            .ok_or_else(|| Error::config(format!("the calendar has no `{setting}`")).hint(&hint))?
            .to_value();
        day_of(&day, &spelling_of(source)?).map_err(|why| {
            Error::config(format!("the calendar's `{setting}` {} {why}", day.quoted())).hint(hint)
        })
    };
    let to = match &calendar.to {
        Some(LastDay::Query { query }) => queried(query, source, context, home),
        Some(LastDay::Day(day)) => written("to", Some(day)),
        None => written("to", None),
    };
    let from = written("from", calendar.from.as_ref());
    let (from, to) = Error::both(from.map_err(blame("from")), to.map_err(blame("to")))?;
    let error = match to.years_since(from) {
        None => Error::config(format!(
            "the calendar would end on {to}, before it starts on {from}"
        ))
        .hint("Make `from` the earlier day."),
        Some(MAX_YEARS..) => Error::config(format!(
            "the calendar from {from} to {to} spans {MAX_YEARS} years or more"
        ))
        .hint("Shorten it. A query for `to` should leave out stand-ins such as 9999-12-31."),
        Some(_) => return Ok((from, to)),
    };
    Err(blame("to")(error))
}

fn queried(
    sql: &str,
    source: &Source,
    context: Context<'_>,
    mut home: Option<Home<'_>>,
) -> Result<NaiveDate> {
    let asked = Source {
        query: Some(sql.into()),
        connection: source.connection.clone(),
        ..Source::default()
    };
    let reader = Reader::open(&asked, Wanted::ALL, context, home.as_mut().map(Home::again))
        .map_err(|mut error| {
            let of_query = error
                .problems
                .iter_mut()
                .filter(|problem| problem.setting == ["source", "query"]);
            of_query.for_each(|problem| problem.setting.clear());
            error
        })?;
    let mut values = Vec::new();
    reader.read(
        home.map(|home| home.database as &mut dyn Database),
        &mut |row| {
            values.extend(row.cells.values());
            Ok(if values.len() > 1 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        },
    )?;
    let gave = |what: &str| format!("the query for the calendar's last day gave {what}");
    let one_date = "Select one date, as in select max(OrderDate) from Orders.";
    let fallback =
        "For an empty table, name a day to fall back on: coalesce(max(OrderDate), '2030-12-31').";
    match values.as_slice() {
        [] => Err(Error::data(gave("no row")).hint(fallback)),
        [value] if value.is_null() => Err(Error::data(gave("NULL")).hint(fallback)),
        [value] => day_of(value, &spelling_of(source)?).map_err(|why| {
            Error::data(gave(&format!("{}, which {why}", value.quoted()))).hint(one_date)
        }),
        _ => Err(Error::config(gave("more than one value")).hint(one_date)),
    }
}
