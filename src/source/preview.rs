//! The first rows of a source, as they will be read.

use super::row::break_if;
use super::{Expected, Reader, Wanted, is_footer_fault};
use crate::config::{Config, Context};
use crate::error::Result;
use crate::value::{ColumnType, Spellings, Value};

/// In a longer file, only a run finds the footer.
const ROWS_SEARCHED_FOR_FOOTER: usize = 50_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preview {
    pub columns: Vec<String>,
    /// For each column. Of files, only Parquet has them.
    pub types: Vec<Option<ColumnType>>,
    pub spellings: Spellings,
    pub rows: Vec<Vec<Value<'static>>>,
    /// For each row, why it cannot be trusted.
    pub faults: Vec<Option<String>>,
    /// How many of a file's last rows are a total or a note, even if they lie beyond `rows`.
    pub footer_rows: u32,
    pub delimiter: Option<char>,
    pub sheet: Option<String>,
}

pub fn preview(config: &Config, context: Context<'_>, limit: usize) -> Result<Preview> {
    let mut source = config.source.clone();
    if source.connection.is_none() && !config.dimension.connection.is_empty() {
        source.connection = Some(config.dimension.connection.clone());
    }
    // The header that a run would find, or else the likeliest one.
    let names = config.source_columns();
    let wanted = Wanted {
        names: &names,
        ..Wanted::ALL
    };
    let mut reader = Reader::open(&source, wanted, context, None)?;
    reader.settle(|_| Expected::Anything, context.cancel)?;
    let mut preview = Preview {
        columns: reader.columns.clone(),
        types: reader.types.clone(),
        spellings: reader.spellings.clone(),
        sheet: reader.sheet.clone(),
        delimiter: reader.delimiter,
        ..Preview::default()
    };
    let is_plain_file = source.file_or_series().is_some() && source.query.is_none();
    let most_rows = if is_plain_file {
        limit.max(ROWS_SEARCHED_FOR_FOOTER)
    } else {
        limit
    };
    let mut rows = 0;
    let mut footer_rows = 0;
    let read = reader.read(None, &mut |row| {
        rows += 1;
        let is_footer = row.fault.as_deref().is_some_and(is_footer_fault);
        footer_rows = if is_footer { footer_rows + 1 } else { 0 };
        if rows <= limit {
            preview.rows.push(row.cells.values());
            preview.faults.push(row.fault);
        }
        context.cancel.check()?;
        Ok(break_if(rows >= most_rows))
    });
    match read {
        Ok(()) if rows < most_rows => preview.footer_rows = footer_rows,
        Err(error) if rows < limit => return Err(error),
        // What is wrong beyond the first rows is for a run to report.
        _ => context.cancel.check()?,
    }
    Ok(preview)
}
