//! The functions that dimwiz's own connections have, where SQLite's are too slow or know only ASCII.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;

use crate::text::has_visible_ends;
use crate::value::{ColumnType, Kind, Precision, Spelling};

pub const HAS_PLAIN_ENDS: &str = "dimwiz_has_plain_ends";
pub const IS_DATE: &str = "dimwiz_is_date";
pub const IS_TIMESTAMP: &str = "dimwiz_is_timestamp";
/// These take a limit, and then values that must each be NULL or before it.
pub const ARE_DATES_BEFORE: &str = "dimwiz_are_dates_before";
pub const ARE_TIMESTAMPS_BEFORE: &str = "dimwiz_are_timestamps_before";

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_DETERMINISTIC;

pub fn register(link: &Connection) -> rusqlite::Result<()> {
    link.create_scalar_function(HAS_PLAIN_ENDS, 1, FLAGS, |call| {
        let text = text_of(call);
        Ok((text.is_ascii() && has_visible_ends(text))
            || str::from_utf8(text).is_ok_and(|text| text.trim().len() == text.len()))
    })?;
    register_times(link, [IS_DATE, ARE_DATES_BEFORE], PlainTimes::is_date)?;
    register_times(
        link,
        [IS_TIMESTAMP, ARE_TIMESTAMPS_BEFORE],
        PlainTimes::is_timestamp,
    )
}

fn register_times(
    link: &Connection,
    [is_one, are_before]: [&str; 2],
    is_plain: fn(&PlainTimes, &[u8]) -> bool,
) -> rusqlite::Result<()> {
    let times = PlainTimes::new();
    link.create_scalar_function(is_one, 1, FLAGS, move |call| {
        Ok(is_plain(&times, text_of(call)))
    })?;
    let times = PlainTimes::new();
    link.create_scalar_function(are_before, -1, FLAGS, move |call| {
        if call.is_empty() {
            return Ok(false);
        }
        let limit = text_of(call);
        Ok((1..call.len()).all(|at| match call.get_raw(at) {
            ValueRef::Text(text) => text < limit && is_plain(&times, text),
            other => other == ValueRef::Null,
        }))
    })
}

/// The first argument. It is empty for a value of another type.
fn text_of<'a>(call: &'a Context<'_>) -> &'a [u8] {
    match call.get_raw(0) {
        ValueRef::Text(text) => text,
        _ => &[],
    }
}

/// Knows the ISO spellings, which also sort as text.
struct PlainTimes {
    date: ColumnType,
    timestamp: ColumnType,
    spelling: Spelling,
}

impl PlainTimes {
    fn new() -> Self {
        Self {
            date: ColumnType::new("date", Kind::DATE),
            timestamp: ColumnType::new("timestamp", Kind::timestamp(Precision::digits(3), false)),
            spelling: Spelling::default(),
        }
    }

    fn is_date(&self, text: &[u8]) -> bool {
        self.date.read_plain(text, &self.spelling).is_some()
    }

    fn is_timestamp(&self, text: &[u8]) -> bool {
        let Some((seconds, fraction)) = text.split_at_checked("YYYY-MM-DD HH:MM:SS".len()) else {
            return self.is_date(text);
        };
        let is_plain = match fraction {
            [] => true,
            [b'.', digits @ ..] => {
                (1..=3).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit)
            }
            _ => false,
        };
        is_plain && self.timestamp.read_plain(seconds, &self.spelling).is_some()
    }
}
