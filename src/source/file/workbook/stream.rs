//! A sheet's cells, one by one, from each of the formats.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;

use calamine::{Data, DataRef, Dimensions, Range, Reader, Sheets, Style, Xlsb, Xlsx, XlsxError};

use super::format::{Opened, unreadable};
use crate::error::Result;

/// Both count from 0. Cells sort by it in the order in which they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellAddress {
    pub row: u32,
    pub column: u32,
}

impl From<(u32, u32)> for CellAddress {
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

pub struct StoredCell<'a> {
    pub address: CellAddress,
    /// None where it has a formula that was never calculated.
    pub value: Option<&'a DataRef<'a>>,
    /// How many digits it shows at least, by a format such as `00000`.
    pub zeros: usize,
}

impl<'a> StoredCell<'a> {
    fn new(position: (u32, u32), value: &'a DataRef<'a>) -> Self {
        Self {
            address: position.into(),
            value: Some(value),
            zeros: 0,
        }
    }
}

pub type CellSink<'a> = dyn FnMut(StoredCell<'_>) -> Result<ControlFlow<()>> + 'a;

/// Gives the sheet's merged areas, unless `sink` stops early.
pub fn read_cells(
    file: &mut Opened,
    path: &Path,
    sheet: &str,
    sink: &mut CellSink<'_>,
) -> Result<Vec<Dimensions>> {
    match &mut file.sheets {
        Sheets::Xlsx(book) => read_xlsx(book, file.awaits_calculation, path, sheet, sink),
        Sheets::Xlsb(book) => read_xlsb(book, path, sheet, sink),
        Sheets::Xls(book) => {
            let range = book.worksheet_range(sheet).map_err(unreadable(path))?;
            read_range(&range, sink)?;
            book.merge_cells_by_sheet_name(sheet)
                .map_err(unreadable(path))
        }
        book => {
            let range = book.worksheet_range(sheet).map_err(unreadable(path))?;
            read_range(&range, sink)?;
            Ok(Vec::new())
        }
    }
}

fn read_xlsx(
    book: &mut Xlsx<BufReader<File>>,
    awaits_calculation: bool,
    path: &Path,
    sheet: &str,
    sink: &mut CellSink<'_>,
) -> Result<Vec<Dimensions>> {
    let zeros = zero_formats(book, sheet).map_err(unreadable(path))?;
    let mut cells = book
        .worksheet_cells_reader(sheet)
        .map_err(unreadable(path))?;
    while let Some(cell) = cells
        .next_cell_with_formula_metadata()
        .map_err(unreadable(path))?
    {
        let mut stored = StoredCell::new(cell.pos, &cell.value);
        stored.zeros = zeros.get(&cell.pos).copied().unwrap_or_default();
        let lacks_result = cell.value == DataRef::Empty
            || (awaits_calculation && cell.value == DataRef::Float(0.0));
        if cell.formula.is_some() && lacks_result {
            stored.value = None;
        }
        if sink(stored)?.is_break() {
            return Ok(Vec::new());
        }
    }
    drop(cells);
    book.merge_cells_by_sheet_name(sheet)
        .map_err(unreadable(path))
}

fn read_xlsb(
    book: &mut Xlsb<BufReader<File>>,
    path: &Path,
    sheet: &str,
    sink: &mut CellSink<'_>,
) -> Result<Vec<Dimensions>> {
    let mut cells = book
        .worksheet_cells_reader(sheet)
        .map_err(unreadable(path))?;
    while let Some(cell) = cells.next_cell().map_err(unreadable(path))? {
        if sink(StoredCell::new(cell.get_position(), cell.get_value()))?.is_break() {
            return Ok(Vec::new());
        }
    }
    drop(cells);
    book.merge_cells_by_sheet_name(sheet)
        .map_err(unreadable(path))
}

/// For the formats whose sheets are read whole.
fn read_range(range: &Range<Data>, sink: &mut CellSink<'_>) -> Result<()> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells() {
        let position = (top + row as u32, left + column as u32);
        if sink(StoredCell::new(position, &borrowed(data)))?.is_break() {
            break;
        }
    }
    Ok(())
}

fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::Empty => DataRef::Empty,
        Data::Bool(value) => DataRef::Bool(*value),
        Data::Int(value) => DataRef::Int(*value),
        Data::Float(value) => DataRef::Float(*value),
        Data::DateTime(value) => DataRef::DateTime(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            DataRef::SharedString(text)
        }
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// The cells that have a format such as `00000`, each with its number of zeros.
fn zero_formats(
    book: &mut Xlsx<BufReader<File>>,
    sheet: &str,
) -> Result<HashMap<(u32, u32), usize>, XlsxError> {
    let mut cells = book.worksheet_cells_reader(sheet)?;
    let by_style: Vec<Option<usize>> = cells.styles().iter().map(zeros_in).collect();
    let mut zeros = HashMap::new();
    if by_style.iter().all(Option::is_none) {
        return Ok(zeros);
    }
    while let Some((row, column, style)) = cells.next_style_id()? {
        if let Some(count) = by_style[style] {
            zeros.insert((row, column), count);
        }
    }
    Ok(zeros)
}

fn zeros_in(style: &Style) -> Option<usize> {
    let format = style.number_format.as_ref()?;
    let code = format.format_code.split(';').next()?;
    let is_zeros = code.len() > 1 && code.bytes().all(|byte| byte == b'0');
    is_zeros.then_some(code.len())
}
