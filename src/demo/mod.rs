//! The sample warehouse, source files and configs of `dimwiz demo`.
//!
//! A file that exists is never overwritten, and none is left half written.

mod examples;
mod files;

use std::path::{Path, PathBuf};

use crate::error::Result;
pub use examples::Example;
use files::{Content, write_missing};

const EMPLOYEES_CONFIG: &str = "employees.toml";
const BOOKS_CONFIG: &str = "books.toml";

const FILES: [(&str, Content); 5] = [
    (
        EMPLOYEES_CONFIG,
        Content::Text(include_str!("../../assets/demo/employees.toml")),
    ),
    (
        "employees.csv",
        Content::Text(include_str!("../../assets/demo/employees.csv")),
    ),
    (
        BOOKS_CONFIG,
        Content::Text(include_str!("../../assets/demo/books.toml")),
    ),
    (
        "books.xlsx",
        Content::Workbook(include_str!("../../assets/demo/books.csv")),
    ),
    (
        "warehouse.db",
        Content::Database(include_str!("../../assets/demo/warehouse.sql")),
    ),
];

/// Writes the demo's files that the folder lacks, and gives its configs, the employee one first.
pub fn lay_out(folder: &Path) -> Result<Vec<PathBuf>> {
    write_missing(folder, "demo", &FILES)?;
    Ok(vec![
        folder.join(EMPLOYEES_CONFIG),
        folder.join(BOOKS_CONFIG),
    ])
}
