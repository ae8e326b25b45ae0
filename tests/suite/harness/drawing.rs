//! Tables drawn as text: a header line, then cells between bars. `NULL` is NULL, and 'quotes' keep
//! spaces.

use chrono::NaiveDateTime;

pub type Row = Vec<Option<String>>;

pub struct Drawing {
    /// The header as a select list.
    pub columns: String,
    pub rows: Vec<Row>,
}

impl Drawing {
    pub fn parse(text: &str) -> Self {
        let mut lines = text
            .trim()
            .lines()
            .map(|line| line.split('|').map(str::trim));
        let columns = lines.next().unwrap().collect::<Vec<_>>().join(", ");
        Self {
            columns,
            rows: lines.map(|line| line.map(cell).collect()).collect(),
        }
    }
}

fn cell(text: &str) -> Option<String> {
    let unquoted = text
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''));
    (text != "NULL").then(|| unquoted.unwrap_or(text).into())
}

/// Rows in sorted order, a line each, for a failure message.
pub fn draw(rows: &[Row]) -> String {
    let cell = |cell: &Option<String>| {
        cell.as_ref()
            .map_or("NULL".into(), |text| format!("{text:?}"))
    };
    let mut lines: Vec<_> = rows
        .iter()
        .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" | "))
        .collect();
    lines.sort();
    lines.join("\n")
}

/// Text written as an indented block, without the indentation and the blank first line.
pub fn unindent(text: &str) -> String {
    text.trim()
        .lines()
        .map(|line| format!("{}\n", line.trim_start()))
        .collect()
}

/// A drawn date or timestamp.
pub fn parse_time(text: &str) -> NaiveDateTime {
    let (date, time) = text.split_once(' ').unwrap_or((text, "00:00:00"));
    format!("{date}T{time}").parse().unwrap()
}
