//! A plan's rows as a CSV file or a workbook, for someone who has not got dimwiz.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::plan::Plan;
use super::source_rows::RowId;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::rules::Output;
use crate::text::{count, inert};
use crate::value::Value;

/// A workbook is built in memory.
const MAX_WORKBOOK_CELLS: u64 = 5_000_000;
const MAX_SHEET_ROWS: u64 = 1_048_575;
const MAX_CELL_CHARACTERS: usize = 32_767;

/// The source rows of one output, or the members that no source row names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowList {
    Of(Output),
    Missing,
}

impl RowList {
    pub fn all() -> impl Iterator<Item = Self> {
        Output::ALL.map(Self::Of).into_iter().chain([Self::Missing])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Of(output) => output.name(),
            Self::Missing => "missing",
        }
    }
}

impl Plan {
    pub fn listed(&self, list: RowList) -> Vec<RowId> {
        match list {
            RowList::Of(output) => self.rows_of(output),
            RowList::Missing => self.missing_rows(),
        }
    }

    pub fn length_of(&self, list: RowList) -> u64 {
        match list {
            RowList::Of(output) => self.tally.counts[output],
            RowList::Missing => self.tally.missing.len() as u64,
        }
    }

    /// Writes the rows of `outputs`, each with its reason and the old values that differ: to a workbook with a sheet for
    /// each output where the path ends in `.xlsx`, and otherwise as CSV. Gives the number of rows.
    pub fn export(&self, path: &Path, outputs: &[RowList], cancel: &Cancel) -> Result<u64> {
        let failed = |cause: &dyn std::fmt::Display| Error::file("write", path, cause);
        let rows: u64 = outputs.iter().map(|output| self.length_of(*output)).sum();
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        // An ordinary file, since a temporary one is for its owner's eyes only and this is meant to be passed on.
        let mut file = tempfile::Builder::new()
            .make_in(folder, |path| File::create_new(path))
            .map_err(|cause| failed(&cause))?;
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"))
        {
            let most = (MAX_WORKBOOK_CELLS / self.export_header().len() as u64).min(MAX_SHEET_ROWS);
            if rows > most {
                let message = format!(
                    "{} rows are too many for a workbook, which takes {} of these",
                    count(rows),
                    count(most)
                );
                return Err(Error::config(message).hint("Export fewer outputs, or to a .csv file."));
            }
            self.workbook(outputs, cancel)
                .and_then(|mut workbook| workbook.save_to_writer(&mut file))
                .map_err(|cause| failed(&cause))?;
        } else {
            self.write_csv(&mut file, outputs, cancel)
                .map_err(|cause| failed(&cause))?;
        }
        cancel.check()?;
        file.persist(path).map_err(|cause| failed(&cause.error))?;
        Ok(rows)
    }

    fn export_header(&self) -> Vec<String> {
        let mut header = ["output", "line", "reason"].map(String::from).to_vec();
        for (mapped, tally) in self.spec.named().iter().zip(&self.tally.columns) {
            header.extend((tally.rows > 0).then(|| format!("{} (old)", mapped.column.name)));
            header.push(mapped.column.name.clone());
        }
        header
    }

    fn export_row(&self, row: RowId) -> Vec<Value<'_>> {
        let explanation = self.explain(row);
        let mut values = vec![
            Value::text(explanation.output_name()),
            explanation
                .output
                .map(|_| Value::Int(explanation.line as i64))
                .unwrap_or_default(),
            Value::text(explanation.reason),
        ];
        for ((mapped, tally), cell) in self
            .spec
            .named()
            .iter()
            .zip(&self.tally.columns)
            .zip(self.cells_of(row))
        {
            // An empty cell means that the column does not differ, so an old NULL is spelled out.
            let old = explanation
                .differences
                .iter()
                .find(|change| change.column == mapped.column.name);
            let old = old.map(|change| {
                if change.old.is_null() {
                    Value::text("NULL")
                } else {
                    change.old.clone()
                }
            });
            values.extend((tally.rows > 0).then(|| old.unwrap_or_default()));
            values.push(cell.value());
        }
        values
    }

    fn write_csv(&self, file: impl Write, outputs: &[RowList], cancel: &Cancel) -> csv::Result<()> {
        let mut file = BufWriter::new(file);
        // Without the mark, Excel would read UTF-8 in the system's code page.
        file.write_all("\u{feff}".as_bytes())?;
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(
            self.export_header()
                .iter()
                .map(|name| inert(name).into_owned()),
        )?;
        for row in outputs
            .iter()
            .flat_map(|output| self.listed(*output))
            .take_while(|_| !cancel.is_cancelled())
        {
            writer.write_record(self.export_row(row).iter().map(Value::for_spreadsheet))?;
        }
        Ok(writer.flush()?)
    }

    fn workbook(&self, outputs: &[RowList], cancel: &Cancel) -> Result<Workbook, XlsxError> {
        let (mut workbook, bold) = (Workbook::new(), Format::new().set_bold());
        let summary = workbook.add_worksheet().set_name("summary")?;
        summary.write_row_with_format(
            0,
            0,
            [self.spec.table.name.to_string(), "rows".into()],
            &bold,
        )?;
        let lists =
            RowList::all().filter(|list| *list != RowList::Missing || self.length_of(*list) > 0);
        for (row, output) in (1..).zip(lists) {
            summary
                .write(row, 0, output.name())?
                .write(row, 1, self.length_of(output))?;
        }
        summary.autofit();
        for output in outputs.iter().filter(|output| self.length_of(**output) > 0) {
            let sheet = workbook.add_worksheet().set_name(output.name())?;
            sheet
                .write_row_with_format(0, 0, self.export_header(), &bold)?
                .set_freeze_panes(1, 0)?;
            for (line, row) in (1..)
                .zip(self.listed(*output))
                .take_while(|_| !cancel.is_cancelled())
            {
                (0..)
                    .zip(self.export_row(row))
                    .try_for_each(|(column, value)| write_cell(sheet, line, column, &value))?;
            }
            sheet.autofit();
        }
        Ok(workbook)
    }
}

/// Excel keeps 15 digits, so a longer number goes as text.
fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    value: &Value<'_>,
) -> Result<(), XlsxError> {
    const LIMIT: i128 = 10_i128.pow(15);
    match value {
        Value::Null | Value::Blank => return Ok(()),
        Value::Int(number) if i128::from(*number).abs() < LIMIT => {
            sheet.write_number(row, column, *number as f64)
        }
        Value::Decimal(number) if number.units.abs() < LIMIT => {
            sheet.write_number(row, column, number.to_double())
        }
        Value::Double(number) if number.is_finite() => sheet.write_number(row, column, *number),
        _ => sheet.write_string(
            row,
            column,
            value
                .to_string()
                .chars()
                .take(MAX_CELL_CHARACTERS)
                .collect::<String>(),
        ),
    }
    .map(drop)
}
