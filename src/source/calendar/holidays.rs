//! A file of holidays: a column of dates, and perhaps one of names, with or without a header.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use chrono::NaiveDate;
use indexmap::IndexSet;
use itertools::Itertools;

use super::settings::day_of;
use crate::choices::DateOrder;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::source::file::FileRows;
use crate::source::{Expected, Wanted};
use crate::text::plain_name;
use crate::value::{Spelling, Value};

const UNNAMED: &str = "Holiday";

/// The likeliest first.
const NAME_COLUMNS: [&str; 4] = ["holiday", "holidayname", "name", "description"];

/// Each day's names, joined.
pub type Holidays = HashMap<NaiveDate, String>;

struct HolidayRow {
    line: u64,
    cells: Vec<Value<'static>>,
}

pub fn read(path: &Path, source: &Source) -> Result<Holidays> {
    let mut file = open(path, source)?;
    let expected = vec![Expected::Anything; file.columns.len()];
    let spellings = file.settle(&expected, &Cancel::default())?;
    let rows = read_rows(&mut file, path)?;
    let (date_at, name_at) = find_columns(&file.columns, &rows);

    let mut names: HashMap<NaiveDate, IndexSet<String>> = HashMap::new();
    for row in &rows {
        let date = &row.cells[date_at];
        let day = day_of(date, &spellings[date_at])
            .map_err(|why| refuse(path, row.line, &format!("{} {why}", date.quoted())))?;
        let name = match name_at {
            Some(at) if !row.cells[at].is_null() => row.cells[at].to_string(),
            _ => UNNAMED.into(),
        };
        names.entry(day).or_default().insert(name);
    }
    let joined = names
        .into_iter()
        .map(|(day, names)| (day, names.iter().join("; ")));
    Ok(joined.collect())
}

/// A first row with a date in it is no header.
fn open(path: &Path, source: &Source) -> Result<FileRows> {
    let file = FileRows::open(path, source, Wanted::ALL)?;
    if !file
        .columns
        .iter()
        .any(|name| looks_like_date(&Value::text(name)))
    {
        return Ok(file);
    }
    let without_header = Source {
        header: Some(vec![String::new(); file.columns.len()]),
        ..source.clone()
    };
    FileRows::open(path, &without_header, Wanted::ALL)
}

fn read_rows(file: &mut FileRows, path: &Path) -> Result<Vec<HolidayRow>> {
    let mut rows = Vec::new();
    file.read(&mut |row| {
        if let Some(fault) = &row.fault {
            return Err(refuse(path, row.line, fault));
        }
        rows.push(HolidayRow {
            line: row.line,
            cells: row.cells.values(),
        });
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(rows)
}

/// The first column with the most dates, and the one without any that is likeliest to hold names.
fn find_columns(columns: &[String], rows: &[HolidayRow]) -> (usize, Option<usize>) {
    let dates = (0..columns.len())
        .map(|at| {
            rows.iter()
                .filter(|row| looks_like_date(&row.cells[at]))
                .count()
        })
        .collect_vec();
    let date_at = dates
        .iter()
        .position_min_by_key(|count| Reverse(**count))
        .unwrap_or_default();
    let name_at = (0..columns.len())
        .filter(|&at| dates[at] == 0 && at != date_at)
        .min_by_key(|&at| rank_as_name(&columns[at]));
    (date_at, name_at)
}

fn rank_as_name(column: &str) -> usize {
    let column = plain_name(column);
    let rank = NAME_COLUMNS.iter().position(|name| *name == column);
    rank.unwrap_or(NAME_COLUMNS.len())
}

fn looks_like_date(value: &Value<'_>) -> bool {
    let lenient = Spelling {
        first_year: Some(2000),
        ..Spelling::default()
    };
    [DateOrder::DayFirst, DateOrder::MonthFirst]
        .into_iter()
        .any(|order| day_of(value, &lenient.with_date_order(order)).is_ok())
}

fn refuse(path: &Path, line: u64, why: &str) -> Error {
    Error::data(format!("{} line {line}: {why}", path.display()))
        .hint("Give each holiday a row with its date and its name.")
}
