//! Excel workbooks.

mod book;
mod cell;
mod sheet;

use std::path::Path;

pub use book::Book;
pub use sheet::Sheet;

use crate::error::Result;

/// By its content, since exports are often named for another format than they have.
pub fn is_workbook(path: &Path) -> bool {
    book::Container::of(path).is_some()
}

pub fn is_named_as_workbook(path: &Path) -> bool {
    let is = |known: &&str| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(known))
    };
    ["xlsx", "xlsm", "xlsb", "xls", "ods"].iter().any(is)
}

/// The names of a workbook's sheets, with the hidden ones last.
pub fn sheets(path: &Path) -> Result<Vec<String>> {
    Ok(Book::open(path)?.sheet_names())
}
