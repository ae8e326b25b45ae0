//! Names, counts and users' text in messages. Everything here is pure.

mod display;
mod formulas;
mod names;
mod secrets;

pub use display::{
    count, counted, excerpt, has_visible_ends, is_invisible, is_terminal_control, printable,
    printable_json, printable_lines,
};
pub use formulas::{escape_formula, unescape_formula};
pub use names::{
    matches_by_case, matches_loosely, plain_name, same_but_for_case, same_name, suggest,
};
pub use secrets::{assigned_name, redact, redact_line};
