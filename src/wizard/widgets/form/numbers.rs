//! Reading the numbers that users type.

use std::str::FromStr;

use crate::error::{Error, Result};

pub fn whole<T: FromStr>(text: &str) -> Result<T> {
    // A config's integers are signed.
    let fits_config = text.parse::<i64>().is_ok();
    match text.parse() {
        Ok(number) if fits_config => Ok(number),
        _ => Err(not_a_number(text)),
    }
}

pub fn not_a_number(text: &str) -> Error {
    refusal(text).hint("Type a whole number, 0 or more.")
}

pub fn percent(text: &str) -> Result<f64> {
    match text.trim_end_matches(['%', ' ']).replace(',', ".").parse() {
        Ok(number) if (0.0..=100.0).contains(&number) => Ok(number),
        _ => Err(refusal(text).hint("Type a percentage from 0 to 100.")),
    }
}

fn refusal(text: &str) -> Error {
    Error::config(format!("\"{text}\" will not do"))
}
