//! The sample warehouse, source files and configs of `dimwiz demo`.

mod examples;

pub use examples::Example;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::error::{Error, Result};

const MARKER_TEXT: &str =
    "`dimwiz demo` laid out this folder. Run it again to restore a file that you deleted.\n";
const EMPLOYEES_CONFIG: &str = "employees.toml";
const BOOKS_CONFIG: &str = "books.toml";

type Written = Result<(), Box<dyn std::error::Error>>;

enum Content {
    Text(&'static str),
    /// A workbook with the cells of this CSV text.
    Workbook(&'static str),
    /// A SQLite database that this script builds.
    Database(&'static str),
}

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

/// A marker named after the `sample` tells a folder that it laid out from one that merely has files of the same names.
fn write_missing(folder: &Path, sample: &str, files: &[(&str, Content)]) -> Result<()> {
    let marker = (&*format!(".dimwiz-{sample}"), Content::Text(MARKER_TEXT));
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if !exists(marker.0)
        && let Some((name, _)) = files.iter().find(|(name, _)| exists(name))
    {
        return Err(Error::config(format!(
            "{} exists and is not this demo's",
            folder.join(name).display()
        ))
        .hint("Name a new folder: dimwiz demo FOLDER"));
    }
    fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
    for (name, content) in [&marker]
        .into_iter()
        .chain(files)
        .filter(|(name, _)| !exists(name))
    {
        create(&folder.join(name), content)?;
    }
    Ok(())
}

fn create(path: &Path, content: &Content) -> Result<()> {
    File::create_new(path).map_err(|cause| Error::file("create", path, cause))?;
    let written = match content {
        Content::Text(text) => fs::write(path, text).map_err(Into::into),
        Content::Workbook(cells) => write_workbook(path, cells),
        Content::Database(script) => write_database(path, script),
    };
    written.map_err(|cause| {
        // The next run would take half a file for the user's edit of it.
        let _ = fs::remove_file(path);
        Error::file("write", path, cause)
    })
}

fn write_database(path: &Path, script: &str) -> Written {
    Ok(rusqlite::Connection::open(path)?.execute_batch(&format!("begin; {script} commit;"))?)
}

/// A sheet as people keep one: a title, a gap, and a table with real dates and numbers.
fn write_workbook(path: &Path, cells: &str) -> Written {
    const HEADER_ROW: u32 = 2;
    let bold = Format::new().set_bold();
    let day = Format::new().set_num_format("yyyy-mm-dd");
    let money = Format::new().set_num_format("0.00");

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Books")?;
    sheet.write_with_format(0, 0, "Books in stock", &bold)?;
    for (row, line) in (HEADER_ROW..).zip(cells.lines()) {
        for (column, cell) in (0..).zip(line.split(',')) {
            if row == HEADER_ROW {
                sheet.write_with_format(row, column, cell, &bold)?;
            } else if let Ok(number) = cell.parse::<f64>() {
                sheet.write_with_format(row, column, number, &money)?;
            } else if let Ok(date) = ExcelDateTime::parse_from_str(cell) {
                sheet.write_with_format(row, column, &date, &day)?;
            } else {
                sheet.write(row, column, cell)?;
            }
        }
    }
    sheet.autofit();
    Ok(workbook.save(path)?)
}
