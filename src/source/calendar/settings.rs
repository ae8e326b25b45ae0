//! What the calendar's settings share: reading a day, and taking the blame for an error.

use chrono::NaiveDate;

use crate::error::{Error, Result};
use crate::value::{ColumnType, Kind, Spelling, Value, time};

pub fn blame(setting: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(&["source", "calendar", setting])
}

/// The day that a value names, or why it names none, worded to follow the value.
pub fn day_of(value: &Value<'_>, spelling: &Spelling) -> Result<NaiveDate, String> {
    match ColumnType::new("a date", Kind::DATE).convert(value.clone(), spelling) {
        Ok(Value::Date(ticks)) => Ok(time::to_timestamp(ticks).date()),
        Ok(_) => Err("is not a date".into()),
        Err(error) => Err(error.0.into_owned()),
    }
}
