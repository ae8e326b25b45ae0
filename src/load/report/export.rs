//! A plan's rows as a CSV file or a workbook, for someone who has not got dimwiz.

use std::io::{BufWriter, Write};
use std::path::Path;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::output_files::unfinished_file;
use super::preview::RowList;
use crate::error::{Error, Result};
use crate::load::plan::{Plan, explain};
use crate::load::rows::RowId;
use crate::progress::Cancel;
use crate::text::{count, escape_formula};
use crate::value::Value;

/// A workbook is built in memory.
const MAX_WORKBOOK_CELLS: u64 = 5_000_000;
const MAX_SHEET_ROWS: u64 = 1_048_575;
const MAX_CELL_CHARACTERS: usize = 32_767;

/// Writes the rows of `lists`, each with its reason and the old values that differ: to a workbook
/// with a sheet for each list where the path ends in `.xlsx`, and otherwise as CSV. Gives the
/// number of rows.
pub fn export(plan: &Plan, path: &Path, lists: &[RowList], cancel: &Cancel) -> Result<u64> {
    let rows: u64 = lists.iter().map(|list| list.count(plan)).sum();
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut file = unfinished_file(folder).map_err(|cause| Error::file("write", path, cause))?;
    if path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"))
    {
        check_fits_workbook(plan, rows)?;
        write_workbook(plan, &mut file, lists, cancel)
            .map_err(|cause| Error::file("write", path, cause))?;
    } else {
        write_csv(plan, &mut file, lists, cancel)
            .map_err(|cause| Error::file("write", path, cause))?;
    }
    cancel.check()?;
    file.persist(path)
        .map_err(|cause| Error::file("write", path, cause.error))?;
    Ok(rows)
}

fn check_fits_workbook(plan: &Plan, rows: u64) -> Result<()> {
    let most = (MAX_WORKBOOK_CELLS / header(plan).len() as u64).min(MAX_SHEET_ROWS);
    if rows <= most {
        return Ok(());
    }
    let message = format!(
        "{} rows are too many for a workbook, which takes {} of these",
        count(rows),
        count(most)
    );
    Err(Error::config(message).hint("Export fewer outputs, or to a .csv file."))
}

fn header(plan: &Plan) -> Vec<String> {
    let mut header = ["output", "line", "reason"].map(String::from).to_vec();
    for (mapped, tally) in plan.spec.named().iter().zip(&plan.tally.columns) {
        if tally.rows > 0 {
            header.push(format!("{} (old)", mapped.column.name));
        }
        header.push(mapped.column.name.clone());
    }
    header
}

fn record(plan: &Plan, row: RowId) -> Vec<Value<'_>> {
    let explanation = explain(plan, row);
    let line = if explanation.output.is_some() {
        Value::Int(explanation.line as i64)
    } else {
        Value::Null
    };
    let mut values = vec![
        Value::text(explanation.output_name()),
        line,
        Value::text(explanation.reason),
    ];
    for ((mapped, tally), cell) in plan
        .spec
        .named()
        .iter()
        .zip(&plan.tally.columns)
        .zip(plan.cells_of(row))
    {
        if tally.rows > 0 {
            let change = explanation
                .differences
                .iter()
                .find(|change| change.column == mapped.column.name);
            // An empty cell means that the column does not differ, so an old NULL is spelled out.
            values.push(match change {
                Some(change) if change.old.is_null() => Value::text("NULL"),
                Some(change) => change.old.clone(),
                None => Value::Null,
            });
        }
        values.push(cell.value());
    }
    values
}

fn write_csv(plan: &Plan, file: impl Write, lists: &[RowList], cancel: &Cancel) -> csv::Result<()> {
    let mut file = BufWriter::new(file);
    // Without the mark, Excel would read UTF-8 in the system's code page.
    file.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::Writer::from_writer(file);
    writer.write_record(
        header(plan)
            .iter()
            .map(|name| escape_formula(name).into_owned()),
    )?;
    for row in lists.iter().flat_map(|list| list.rows(plan)) {
        if cancel.is_cancelled() {
            break;
        }
        writer.write_record(record(plan, row).iter().map(Value::for_spreadsheet))?;
    }
    Ok(writer.flush()?)
}

fn write_workbook(
    plan: &Plan,
    file: impl Write + Send,
    lists: &[RowList],
    cancel: &Cancel,
) -> Result<(), XlsxError> {
    let mut workbook = Workbook::new();
    let bold = Format::new().set_bold();
    let summary = workbook.add_worksheet().set_name("summary")?;
    summary.write_row_with_format(
        0,
        0,
        [plan.spec.table.name.to_string(), "rows".into()],
        &bold,
    )?;
    let counted = RowList::all().filter(|list| *list != RowList::Missing || list.count(plan) > 0);
    for (row, list) in (1..).zip(counted) {
        summary
            .write(row, 0, list.name())?
            .write(row, 1, list.count(plan))?;
    }
    summary.autofit();
    for list in lists.iter().filter(|list| list.count(plan) > 0) {
        let sheet = workbook.add_worksheet().set_name(list.name())?;
        sheet
            .write_row_with_format(0, 0, header(plan), &bold)?
            .set_freeze_panes(1, 0)?;
        for (line, row) in (1..).zip(list.rows(plan)) {
            if cancel.is_cancelled() {
                break;
            }
            for (column, value) in (0..).zip(record(plan, row)) {
                write_cell(sheet, line, column, &value)?;
            }
        }
        sheet.autofit();
    }
    workbook.save_to_writer(file)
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
        Value::Null | Value::Blank => sheet,
        Value::Int(number) if i128::from(*number).abs() < LIMIT => {
            sheet.write_number(row, column, *number as f64)?
        }
        Value::Decimal(number) if number.units.abs() < LIMIT => {
            sheet.write_number(row, column, number.to_double())?
        }
        Value::Double(number) if number.is_finite() => sheet.write_number(row, column, *number)?,
        _ => {
            let text: String = value
                .to_string()
                .chars()
                .take(MAX_CELL_CHARACTERS)
                .collect();
            sheet.write_string(row, column, text)?
        }
    };
    Ok(())
}
