//! Excel and OpenDocument workbooks.
//!
//! A small file can describe a huge sheet, so every step that unpacks one has a limit.

mod book;
mod cell;
mod format;
mod sheet;
mod stream;

pub use book::{Book, sheets};
pub use format::{is_named_as_workbook, is_workbook};
pub use sheet::Sheet;
