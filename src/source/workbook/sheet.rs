//! A sheet's filled cells, as records.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use calamine::Dimensions;

use super::book::{Book, Place};
use super::cell;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::source::range::Area;
use crate::source::records::{Record, Records, TextCells};
use crate::value::{Row, Value};

/// In the rectangle around the filled cells.
const MAX_CELLS: u64 = 100_000_000;
const MAX_VALUE_BYTES: usize = 1 << 30;
const NOT_CALCULATED: &str =
    "has a formula without a stored result; open the workbook in Excel and save it";
const MERGED_ACROSS: &str = "is merged across columns and alone in its row, as a note is; unmerge it, or drop a footer with source.skip_footer";

#[derive(Default)]
pub struct Sheet {
    path: PathBuf,
    /// Each cell's place, and where its value starts in `values`.
    cells: Vec<(Place, u32)>,
    values: Vec<u8>,
    /// By where the value starts.
    faults: HashMap<u32, String>,
    /// The corners of the rectangle around the cells.
    corners: Option<(Place, Place)>,
    next_cell: usize,
}

impl Sheet {
    /// The first `most_rows` filled rows of `area`.
    pub fn read(
        book: &mut Book,
        name: &str,
        area: &Area,
        source: &Source,
        most_rows: usize,
    ) -> Result<Self> {
        let mut sheet = Self {
            path: book.path.clone(),
            ..Self::default()
        };
        let text_cells = TextCells::new(source);
        let mut rows = 0;
        let merged = book.read(name, &mut |stored| {
            let (value, fault) = match stored.value {
                Some(value) => cell::read(value, &text_cells),
                None => (Value::Null, Some(NOT_CALCULATED.into())),
            };
            if value == Value::Blank || !area.contains(stored.place) {
                return Ok(ControlFlow::Continue(()));
            }
            rows += usize::from(
                sheet
                    .cells
                    .last()
                    .is_none_or(|((row, _), _)| *row != stored.place.0),
            );
            if rows > most_rows {
                return Ok(ControlFlow::Break(()));
            }
            sheet
                .add(stored.place, &cell::with_zeros(value, stored.zeros), fault)
                .map(ControlFlow::Continue)
        })?;
        sheet.cells.sort_unstable();
        sheet.spread(&merged)?;
        Ok(sheet)
    }

    fn add(&mut self, place: Place, value: &Value<'_>, fault: Option<String>) -> Result<()> {
        if self.values.len() > MAX_VALUE_BYTES {
            let message = format!(
                "the sheet of {} holds more than 1 GiB of values",
                self.path.display()
            );
            return Err(Error::data(message).hint("Save the sheet as CSV."));
        }
        let start = self.values.len() as u32;
        value.pack(&mut self.values);
        self.faults.extend(fault.map(|fault| (start, fault)));
        self.put(place, start)
    }

    fn put(&mut self, (row, column): Place, start: u32) -> Result<()> {
        let (first, last) = self.corners.unwrap_or(((row, column), (row, column)));
        let (first, last) = (
            (first.0.min(row), first.1.min(column)),
            (last.0.max(row), last.1.max(column)),
        );
        let area =
            (u64::from(last.0 - first.0) + 1).saturating_mul(u64::from(last.1 - first.1) + 1);
        if area.max(self.cells.len() as u64) > MAX_CELLS {
            let (path, row, column) = (
                self.path.display(),
                u64::from(last.0) + 1,
                u64::from(last.1) + 1,
            );
            return Err(Error::data(format!(
                "the sheet of {path} reaches row {row} and column {column}, which makes more than 100 million cells"
            ))
            .hint("Delete any stray cells far from the data, or save the sheet as CSV."));
        }
        self.corners = Some((first, last));
        self.cells.push(((row, column), start));
        Ok(())
    }

    /// A merged cell's value is stored in its first row only, and is meant for all of them.
    fn spread(&mut self, merged: &[Dimensions]) -> Result<()> {
        let stored = self.cells.len();
        for area in merged {
            let cells = &self.cells[..stored];
            let Ok(at) = cells.binary_search_by_key(&area.start, |(place, _)| *place) else {
                continue;
            };
            let ((top, column), start) = cells[at];
            let is_in_row = |at: Option<usize>| {
                at.and_then(|at| cells.get(at))
                    .is_some_and(|((row, _), _)| *row == top)
            };
            if area.end.1 > column && !is_in_row(at.checked_sub(1)) && !is_in_row(Some(at + 1)) {
                self.faults.insert(start, MERGED_ACROSS.into());
                continue;
            }
            let bottom = area.end.0.min(self.corners.map_or(0, |(_, last)| last.0));
            (top..=bottom)
                .skip(1)
                .try_for_each(|row| self.put((row, column), start))?;
        }
        // A value that the merging hides starts later than the one shown, and is dropped.
        self.cells.sort_unstable();
        self.cells.dedup_by_key(|(place, _)| *place);
        Ok(())
    }
}

impl Records for Sheet {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        let (Some(&((row, _), _)), Some(((_, left), (_, right)))) =
            (self.cells.get(self.next_cell), self.corners)
        else {
            return Ok(false);
        };
        record.begin(u64::from(row) + 1);
        for column in left..=right {
            let Some(&(_, start)) = self
                .cells
                .get(self.next_cell)
                .filter(|(place, _)| *place == (row, column))
            else {
                record.push(&Value::Blank);
                continue;
            };
            self.next_cell += 1;
            record.faults.extend(
                self.faults
                    .get(&start)
                    .map(|fault| (record.width, fault.clone())),
            );
            record.push(
                &Row(&self.values[start as usize..])
                    .next()
                    .map_or(Value::Blank, |cell| cell.value()),
            );
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_cell = 0;
        Ok(())
    }
}
