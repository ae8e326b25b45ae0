//! A workbook's file, whose cells are read one by one so that its size can be kept within limits.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use calamine::{
    Data, DataRef, Dimensions, Ods, Range, Reader, SheetType, SheetVisible, Sheets, Style, Xls,
    XlsOptions, Xlsb, Xlsx, XlsxError,
};
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::source::range::{Area, unknown_range};
use crate::text::{matches_loosely, same_but_for_case, suggest};

const MAX_UNPACKED_BYTES: u64 = 2 << 30;
/// Sheets pack to about a tenth. Small workbooks may pack as well as they like.
const MAX_EXPANSION: u64 = 200;
const SMALL_BYTES: u64 = 64 << 20;
/// An .xls file is read whole, with the empty cells of all its sheets.
const MAX_XLS_CELLS: usize = 20_000_000;

/// Row and column, from 0.
pub type Place = (u32, u32);
pub struct StoredCell<'a> {
    pub place: Place,
    /// None where it has a formula that was never calculated.
    pub value: Option<&'a DataRef<'a>>,
    /// How many digits it shows at least, by a format such as `00000`.
    pub zeros: usize,
}

pub type CellSink<'a> = dyn FnMut(StoredCell<'_>) -> Result<ControlFlow<()>> + 'a;

pub enum Container {
    Zip,
    /// That of `.xls` files, and of any workbook with a password.
    CompoundFile,
}

impl Container {
    pub fn of(path: &Path) -> Option<Self> {
        let mut start = [0; 4];
        // Opening a pipe would wait for its writer.
        path.is_file()
            .then(|| File::open(path))?
            .ok()?
            .read_exact(&mut start)
            .ok()?;
        match &start {
            b"PK\x03\x04" => Some(Self::Zip),
            b"\xd0\xcf\x11\xe0" => Some(Self::CompoundFile),
            _ => None,
        }
    }
}

pub struct Book {
    pub path: PathBuf,
    sheets: Sheets<BufReader<File>>,
    /// Libraries that cannot calculate store 0 for each formula, and ask Excel to calculate on opening.
    awaits_calculation: bool,
}

impl Book {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || File::open(path).map_err(|cause| Error::file("read", path, cause));
        if matches!(Container::of(path), Some(Container::CompoundFile)) {
            let mut options = XlsOptions::default();
            options.max_cells = MAX_XLS_CELLS;
            let sheets = Xls::new_with_options(BufReader::new(open()?), options)
                .map_err(unreadable(path))?;
            return Ok(Self {
                path: path.to_path_buf(),
                sheets: Sheets::Xls(sheets),
                awaits_calculation: false,
            });
        }
        let mut settings = String::new();
        let file = open()?;
        let packed = file
            .metadata()
            .map_err(|cause| Error::file("read", path, cause))?
            .len();
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(unreadable(path))?;
        // A part cannot unpack to more than the size that it declares.
        let sizes = (0..archive.len())
            .filter_map(|at| archive.by_index_raw(at).ok().map(|part| part.size()));
        let unpacked = sizes.fold(0, u64::saturating_add);
        let limit = packed
            .saturating_mul(MAX_EXPANSION)
            .clamp(SMALL_BYTES, MAX_UNPACKED_BYTES);
        if unpacked > limit {
            let (path, unpacked, limit) = (path.display(), unpacked >> 20, limit >> 20);
            return Err(Error::data(format!(
                "{path} unpacks to {unpacked} MiB, and the limit for a workbook of its size is {limit} MiB"
            ))
            .hint("Save the sheet as CSV."));
        }
        if let Ok(mut part) = archive.by_name("xl/workbook.xml") {
            part.read_to_string(&mut settings)
                .map_err(unreadable(path))?;
        }
        let file = BufReader::new(open()?);
        let sheets = if archive.index_for_name("xl/workbook.bin").is_some() {
            Sheets::Xlsb(Xlsb::new(file).map_err(unreadable(path))?)
        } else if archive.index_for_name("content.xml").is_some() {
            Sheets::Ods(Ods::new(file).map_err(unreadable(path))?)
        } else {
            Sheets::Xlsx(Xlsx::new(file).map_err(unreadable(path))?)
        };
        Ok(Self {
            path: path.to_path_buf(),
            sheets,
            awaits_calculation: settings.contains(r#"fullCalcOnLoad="1""#),
        })
    }

    /// With the hidden ones last.
    pub fn sheet_names(&self) -> Vec<String> {
        let mut sheets: Vec<_> = self
            .sheets
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .collect();
        sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
        sheets.into_iter().map(|sheet| sheet.name.clone()).collect()
    }

    pub fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.sheets.sheets_metadata().iter();
        let visible = sheets.filter(|sheet| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        });
        visible.map(|sheet| sheet.name.clone()).collect()
    }

    /// Its name as the workbook spells it.
    pub fn find_sheet(&self, wanted: &str) -> Result<String> {
        let names = self.sheet_names();
        match matches_loosely(wanted, names.iter().map(String::as_str)).first() {
            Some(at) => Ok(names[*at].clone()),
            None => Err(
                Error::config(format!("{} has no sheet `{wanted}`", self.path.display()))
                    .hint(suggest(wanted, names.iter().map(String::as_str)))
                    .at(&["source", "sheet"]),
            ),
        }
    }

    /// The area of a reference, a named range or an Excel table, with its sheet where that is part of it.
    pub fn find_range(&mut self, range: &str) -> Result<(Option<String>, Area)> {
        let defined = self.sheets.defined_names();
        let named = defined
            .iter()
            .find(|(name, _)| same_but_for_case(name, range));
        if let Some(found) = reference(named.map_or(range, |(_, formula)| formula)) {
            return Ok(found);
        }
        let areas = defined
            .iter()
            .filter(|(name, formula)| !name.starts_with('_') && reference(formula).is_some());
        let mut names: Vec<String> = areas.map(|(name, _)| name.clone()).collect();
        if let Sheets::Xlsx(book) = &mut self.sheets {
            book.load_tables().map_err(unreadable(&self.path))?;
            let tables: Vec<String> = book.table_names().into_iter().cloned().collect();
            if let Some(name) = tables.iter().find(|name| same_but_for_case(name, range)) {
                let table = book
                    .table_by_name_ref(name)
                    .map_err(unreadable(&self.path))?;
                // Its data is without the header and the totals.
                let Some(((top, left), (bottom, right))) =
                    table.data().start().zip(table.data().end())
                else {
                    return Err(Error::data(format!("the table {name} has no rows"))
                        .hint("Check that the export finished."));
                };
                let area = Area {
                    rows: top.saturating_sub(1)..=bottom,
                    columns: left..=right,
                };
                return Ok((Some(table.sheet_name().into()), area));
            }
            names.extend(tables);
        }
        Err(unknown_range(range, &names))
    }

    /// Gives the sheet's merged areas, unless `sink` stops early.
    pub fn read(&mut self, sheet: &str, sink: &mut CellSink<'_>) -> Result<Vec<Dimensions>> {
        let path = self.path.as_path();
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let zeros = zero_formats(book, sheet).map_err(unreadable(path))?;
                let mut cells = book
                    .worksheet_cells_reader(sheet)
                    .map_err(unreadable(path))?;
                while let Some(cell) = cells
                    .next_cell_with_formula_metadata()
                    .map_err(unreadable(path))?
                {
                    let is_stand_in = cell.value == DataRef::Empty
                        || (self.awaits_calculation && cell.value == DataRef::Float(0.0));
                    let value = if is_stand_in && cell.formula.is_some() {
                        None
                    } else {
                        Some(&cell.value)
                    };
                    let zeros = zeros.get(&cell.pos).copied().unwrap_or_default();
                    if sink(StoredCell {
                        place: cell.pos,
                        value,
                        zeros,
                    })?
                    .is_break()
                    {
                        return Ok(Vec::new());
                    }
                }
                drop(cells);
                book.merge_cells_by_sheet_name(sheet)
                    .map_err(unreadable(path))
            }
            Sheets::Xlsb(book) => {
                let mut cells = book
                    .worksheet_cells_reader(sheet)
                    .map_err(unreadable(path))?;
                while let Some(cell) = cells.next_cell().map_err(unreadable(path))? {
                    if sink(StoredCell {
                        place: cell.get_position(),
                        value: Some(cell.get_value()),
                        zeros: 0,
                    })?
                    .is_break()
                    {
                        return Ok(Vec::new());
                    }
                }
                drop(cells);
                book.merge_cells_by_sheet_name(sheet)
                    .map_err(unreadable(path))
            }
            Sheets::Xls(book) => {
                read_range(
                    &book.worksheet_range(sheet).map_err(unreadable(path))?,
                    sink,
                )?;
                book.merge_cells_by_sheet_name(sheet)
                    .map_err(unreadable(path))
            }
            book => read_range(
                &book.worksheet_range(sheet).map_err(unreadable(path))?,
                sink,
            )
            .map(|()| Vec::new()),
        }
    }
}

/// Such as `A3:F` or `'Our stores'!$A$3:$F$200`.
fn reference(text: &str) -> Option<(Option<String>, Area)> {
    let Some((sheet, area)) = text.trim_start_matches('=').rsplit_once('!') else {
        return Some((None, Area::parse(text)?));
    };
    Some((
        Some(sheet.trim_matches('\'').replace("''", "'")),
        Area::parse(area)?,
    ))
}

/// The cells that have a format such as `00000`, each with its number of zeros.
fn zero_formats(
    book: &mut Xlsx<BufReader<File>>,
    sheet: &str,
) -> Result<HashMap<Place, usize>, XlsxError> {
    let zeros_in = |style: &Style| {
        let code = style
            .number_format
            .as_ref()?
            .format_code
            .split(';')
            .next()?;
        (code.len() > 1 && code.bytes().all(|byte| byte == b'0')).then_some(code.len())
    };
    let mut cells = book.worksheet_cells_reader(sheet)?;
    let by_style: Vec<Option<usize>> = cells.styles().iter().map(zeros_in).collect();
    let mut zeros = HashMap::new();
    if by_style.iter().any(Option::is_some) {
        while let Some((row, column, style)) = cells.next_style_id()? {
            zeros.extend(by_style[style].map(|count| ((row, column), count)));
        }
    }
    Ok(zeros)
}

fn read_range(range: &Range<Data>, sink: &mut CellSink<'_>) -> Result<()> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, cell) in range.used_cells() {
        let cell = match cell {
            Data::Empty => DataRef::Empty,
            Data::Bool(value) => DataRef::Bool(*value),
            Data::Int(value) => DataRef::Int(*value),
            Data::Float(value) => DataRef::Float(*value),
            Data::DateTime(value) => DataRef::DateTime(*value),
            Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                DataRef::SharedString(text)
            }
            Data::Error(error) => DataRef::Error(error.clone()),
        };
        let place = (top + row as u32, left + column as u32);
        if sink(StoredCell {
            place,
            value: Some(&cell),
            zeros: 0,
        })?
        .is_break()
        {
            break;
        }
    }
    Ok(())
}

fn unreadable<Cause: std::fmt::Display>(path: &Path) -> impl Fn(Cause) -> Error {
    move |cause| {
        Error::data(format!("{} cannot be read as a workbook: {cause}", path.display()))
            .hint("Open it in Excel and save it again without a password. If it is a zip archive, unpack it.")
    }
}
