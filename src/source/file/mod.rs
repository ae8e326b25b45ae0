//! Delimited files and workbooks.
//!
//! Both are read as `records`. `layout` finds the sheet or delimiter and the header, `boilerplate`
//! skips what cannot be data, `footer` doubts what may not be, and `rows` puts these together.
//!
//! - Only what can be nothing else is skipped. A row that could be a member is passed on, with a
//!   fault if it looks like a total or a note.
//! - A file is read more than once, so `snapshot` checks that it has not changed.

mod boilerplate;
mod conventions;
mod delimited;
mod footer;
mod header;
mod layout;
mod quoting;
mod range;
mod records;
mod rows;
mod snapshot;
mod totals;
mod workbook;

pub use rows::FileRows;
pub use snapshot::FileSnapshot;
pub use workbook::{is_named_as_workbook, is_workbook, sheets};
