//! A calendar: a source with a row for each day.
//!
//! Its columns depend on its settings alone, and every problem with those is reported at once.

mod days;
mod fiscal;
mod holidays;
mod language;
mod range;
mod settings;

pub use days::Days;
