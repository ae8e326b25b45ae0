//! A file of holidays: a column of dates, and perhaps one of names, with or without a header.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use chrono::NaiveDate;
use indexmap::IndexSet;

use super::day_of;
use crate::choices::DateOrder;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::source::file::FileRows;
use crate::source::{Expected, Wanted};
use crate::text::plain_name;
use crate::value::{Spelling, Value};

const UNNAMED: &str = "Holiday";

pub fn read(path: &Path, source: &Source) -> Result<HashMap<NaiveDate, String>> {
    let mut file = FileRows::open(path, source, Wanted::ALL)?;
    if file
        .columns
        .iter()
        .any(|name| looks_like_date(&Value::text(name.as_str())))
    {
        let header = Some(vec![String::new(); file.columns.len()]);
        file = FileRows::open(
            path,
            &Source {
                header,
                ..source.clone()
            },
            Wanted::ALL,
        )?;
    }
    let refuse = |line: u64, why: &str| {
        Error::data(format!("{} line {line}: {why}", path.display()))
            .hint("Give each holiday a row with its date and its name.")
    };
    let spellings = file.settle(
        &vec![Expected::Anything; file.columns.len()],
        &Cancel::default(),
    )?;
    let (columns, mut rows) = (
        file.columns
            .iter()
            .map(|name| plain_name(name))
            .collect::<Vec<_>>(),
        Vec::new(),
    );
    file.read(&mut |row| {
        rows.push((row.line, row.cells.values()));
        row.fault.map_or(Ok(ControlFlow::Continue(())), |fault| {
            Err(refuse(row.line, &fault))
        })
    })?;
    let dates_in = |at: &usize| {
        rows.iter()
            .filter(|(_, cells)| looks_like_date(&cells[*at]))
            .count()
    };
    let date_at = (0..columns.len())
        .rev()
        .max_by_key(dates_in)
        .unwrap_or_default();
    let others = || (0..columns.len()).filter(|at| dates_in(at) == 0 && *at != date_at);
    let called = |name: &str| others().find(|at| columns[*at] == name);
    let name_at = ["holiday", "holidayname", "name", "description"]
        .into_iter()
        .find_map(called)
        .or(others().next());
    let mut holidays: HashMap<NaiveDate, IndexSet<String>> = HashMap::new();
    for (line, cells) in &rows {
        let date = &cells[date_at];
        let day = day_of(date, &spellings[date_at])
            .map_err(|why| refuse(*line, &format!("{} {why}", date.quoted())))?;
        let name = name_at.map(|at| &cells[at]).filter(|name| !name.is_null());
        holidays
            .entry(day)
            .or_default()
            .insert(name.map_or(UNNAMED.into(), Value::to_string));
    }
    Ok(holidays
        .into_iter()
        .map(|(day, names)| (day, Vec::from_iter(names).join("; ")))
        .collect())
}

fn looks_like_date(value: &Value<'_>) -> bool {
    let in_order = |order| Spelling {
        date_order: Some(order),
        first_year: Some(2000),
        ..Spelling::default()
    };
    [DateOrder::DayFirst, DateOrder::MonthFirst]
        .into_iter()
        .any(|order| day_of(value, &in_order(order)).is_ok())
}
