//! A workbook's sheets, named ranges and tables, found by their names.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use calamine::{Dimensions, Reader, Sheet, SheetType, SheetVisible, Sheets, Xlsx};
use itertools::Itertools;

use super::format::{self, Opened, unreadable};
use super::stream::{CellSink, read_cells};
use crate::error::{Error, Result};
use crate::source::file::range::{Area, unknown_range};
use crate::text::{matches_loosely, same_but_for_case, suggest};

/// The names of a workbook's sheets, with the hidden ones last.
pub fn sheets(path: &Path) -> Result<Vec<String>> {
    Ok(Book::open(path)?.sheet_names())
}

pub struct Book {
    pub path: PathBuf,
    file: Opened,
}

impl Book {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_path_buf(),
            file: format::open(path)?,
        })
    }

    fn worksheets(&self) -> impl Iterator<Item = &Sheet> {
        let sheets = self.file.sheets.sheets_metadata().iter();
        sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet)
    }

    /// With the hidden ones last.
    fn sheet_names(&self) -> Vec<String> {
        self.worksheets()
            .sorted_by_key(|sheet| sheet.visible != SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    pub fn visible_sheets(&self) -> Vec<String> {
        self.worksheets()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// Its name as the workbook spells it.
    pub fn find_sheet(&self, wanted: &str) -> Result<String> {
        let names = self.sheet_names();
        if let Some(&at) = matches_loosely(wanted, names.iter().map(String::as_str)).first() {
            return Ok(names[at].clone());
        }
        let message = format!("{} has no sheet `{wanted}`", self.path.display());
        let hint = suggest(wanted, names.iter().map(String::as_str));
        Err(Error::config(message).hint(hint).at(&["source", "sheet"]))
    }

    /// The area of a reference, a named range or an Excel table, with its sheet where that is part
    /// of it.
    pub fn find_range(&mut self, range: &str) -> Result<(Option<String>, Area)> {
        let defined = self.file.sheets.defined_names();
        let named = defined
            .iter()
            .find(|(name, _)| same_but_for_case(name, range));
        if let Some(found) = reference(named.map_or(range, |(_, formula)| formula)) {
            return Ok(found);
        }
        let mut names = defined
            .iter()
            .filter(|(name, formula)| !name.starts_with('_') && reference(formula).is_some())
            .map(|(name, _)| name.clone())
            .collect_vec();
        if let Sheets::Xlsx(book) = &mut self.file.sheets {
            book.load_tables().map_err(unreadable(&self.path))?;
            let tables = book.table_names().into_iter().cloned().collect_vec();
            if let Some(name) = tables.iter().find(|name| same_but_for_case(name, range)) {
                return table_area(book, name, &self.path);
            }
            names.extend(tables);
        }
        Err(unknown_range(range, &names))
    }

    /// Gives the sheet's merged areas, unless `sink` stops early.
    pub fn read(&mut self, sheet: &str, sink: &mut CellSink<'_>) -> Result<Vec<Dimensions>> {
        read_cells(&mut self.file, &self.path, sheet, sink)
    }
}

/// With its header, and without its totals.
fn table_area(
    book: &mut Xlsx<BufReader<File>>,
    name: &str,
    path: &Path,
) -> Result<(Option<String>, Area)> {
    let table = book.table_by_name_ref(name).map_err(unreadable(path))?;
    let Some(((top, left), (bottom, right))) = table.data().start().zip(table.data().end()) else {
        return Err(Error::data(format!("the table {name} has no rows"))
            .hint("Check that the export finished."));
    };
    let area = Area {
        rows: top.saturating_sub(1)..=bottom,
        columns: left..=right,
    };
    Ok((Some(table.sheet_name().into()), area))
}

/// Such as `A3:F` or `'Our stores'!$A$3:$F$200`.
fn reference(text: &str) -> Option<(Option<String>, Area)> {
    let Some((sheet, area)) = text.trim_start_matches('=').rsplit_once('!') else {
        return Some((None, Area::parse(text)?));
    };
    let sheet = sheet.trim_matches('\'').replace("''", "'");
    Some((Some(sheet), Area::parse(area)?))
}
