//! Opening a file: which sheet or delimiter gives its header, and which row that is.

use std::path::Path;

use super::Wanted;
use super::delimited::Delimited;
use super::furniture::is_aligned_rule;
use super::header::{Fit, Head, ROWS_SEARCHED, separator_note};
use super::range::{Area, Within, unknown_range};
use super::records::{Record, Records};
use super::workbook::{Book, Sheet, is_workbook};
use crate::config::Source;
use crate::error::{Error, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Layout {
    pub records: Box<dyn Records>,
    pub header: Header,
    pub delimiter: Option<char>,
    pub sheet: Option<String>,
}

#[derive(Default)]
pub struct Header {
    /// The row itself, where the file has one.
    pub record: Option<Record>,
    pub names: Vec<String>,
    fit: Fit,
    /// What cut the first rows short.
    error: Option<Error>,
}

impl Layout {
    pub fn find(path: &Path, source: &Source, wanted: Wanted<'_>) -> Result<Self> {
        let mut layout = if is_workbook(path) {
            of_workbook(path, source, wanted)?
        } else {
            of_text(path, source, wanted)?
        };
        let header = &mut layout.header;
        match header.error.take() {
            Some(error) if header.names.is_empty() || header.fit.names_found < wanted.names.len() => Err(error),
            _ if !header.names.is_empty() => Ok(layout),
            _ if source.range.is_some() => Err(Error::data(format!("the range of {} is empty", path.display()))
                .hint("Check source.range, which must include the header.")),
            _ if layout.sheet.is_some() => Err(Error::data(format!("the sheet of {} is empty", path.display()))
                .hint("Name the sheet that has the data in source.sheet.")),
            _ => Err(Error::data(format!("{} is empty: it has not even a header row", path.display())).hint(
                "Check that the export finished. For a file without a header, list its columns in source.header.",
            )),
        }
    }
}

impl Header {
    fn find(head: &Head, source: &Source, names: &[String]) -> Self {
        let error = head.error.clone();
        match (&source.header, head.header(names)) {
            (Some(given), _) => {
                let mut fit = head.fit_of_width(given.len(), 0);
                fit.names_found = names.len();
                Self {
                    record: None,
                    names: given.clone(),
                    fit,
                    error,
                }
            }
            (None, Some((record, fit))) => Self {
                record: Some(record.clone()),
                names: record.texts(),
                fit,
                error,
            },
            (None, None) => Self {
                error,
                ..Self::default()
            },
        }
    }

    fn filled_names(&self) -> Vec<String> {
        self.names
            .iter()
            .filter(|name| !name.is_empty())
            .cloned()
            .collect()
    }
}

fn of_workbook(path: &Path, source: &Source, wanted: Wanted<'_>) -> Result<Layout> {
    let mut book = Book::open(path)?;
    let (in_range, area) = match &source.range {
        Some(range) => book.find_range(range)?,
        None => (None, Area::ALL),
    };
    let name = match in_range.as_ref().or(source.sheet.as_ref()) {
        Some(name) => book.find_sheet(name)?,
        None => sheet_with_header(&mut book, &area, source, wanted)?,
    };
    if source
        .sheet
        .as_ref()
        .is_some_and(|sheet| book.find_sheet(sheet).ok().as_ref() != Some(&name))
    {
        let message = format!("the range is on the sheet {name}, and source.sheet names another");
        return Err(Error::config(message)
            .hint("Remove source.sheet.")
            .at(&["source", "range"]));
    }
    let mut sheet = Sheet::read(&mut book, &name, &area, source, usize::MAX)?;
    let header = Header::find(&Head::read(&mut sheet), source, wanted.names);
    Ok(Layout {
        records: Box::new(sheet),
        header,
        delimiter: None,
        sheet: Some(name),
    })
}

/// The one visible sheet that has the wanted columns or, where none are named, those of the first table.
fn sheet_with_header(
    book: &mut Book,
    area: &Area,
    source: &Source,
    wanted: Wanted<'_>,
) -> Result<String> {
    let mut sheets = book.visible_sheets();
    if sheets.len() < 2 || source.header.is_some() {
        return book.find_sheet(sheets.first().map_or("", String::as_str));
    }
    let mut heads = Vec::new();
    for name in &sheets {
        // A sheet that cannot be read matters only if it is the one.
        let sheet = Sheet::read(book, name, area, source, ROWS_SEARCHED);
        heads.push(sheet.map_or_else(
            |error| Head {
                rows: Vec::new(),
                error: Some(error),
            },
            |mut sheet| Head::read(&mut sheet),
        ));
    }
    let mut names = wanted.names.to_vec();
    if names.is_empty() {
        let tables = heads
            .iter()
            .filter(|head| head.rows.len() > 1)
            .map(|head| Header::find(head, source, &[]).filled_names());
        names = tables
            .into_iter()
            .find(|names| names.len() > 1)
            .unwrap_or_default();
    }
    let found: Vec<usize> = heads
        .iter()
        .map(|head| Header::find(head, source, &names).fit.names_found)
        .collect();
    let most = found.iter().copied().max().unwrap_or_default();
    let best: Vec<usize> = (0..sheets.len()).filter(|at| found[*at] == most).collect();
    let path = book.path.display();
    let message = if most == names.len() && most > 0 && best.len() > 1 {
        format!("several sheets of {path} have the header")
    } else if most == 0 && wanted.only && !names.is_empty() {
        if let Some(error) = heads.into_iter().find_map(|head| head.error) {
            return Err(error);
        }
        format!("no visible sheet of {path} has any of the config's columns")
    } else {
        return Ok(sheets.swap_remove(best[0]));
    };
    let choices: Vec<&str> = best.iter().map(|at| sheets[*at].as_str()).collect();
    let hint = format!(
        "Which is it? Set source.sheet to one of: {}.",
        choices.join(", ")
    );
    Err(Error::config(message).hint(hint).at(&["source", "sheet"]))
}

/// By the delimiter that suits best.
fn of_text(path: &Path, source: &Source, wanted: Wanted<'_>) -> Result<Layout> {
    let mut layouts = Vec::new();
    let mut is_aligned = false;
    for delimiter in candidate_delimiters(path, source)? {
        let text = Delimited::open(path, source, delimiter)?;
        let mut records: Box<dyn Records> = match &source.range {
            Some(range) => Box::new(Within::new(
                text,
                Area::parse(range).ok_or_else(|| unknown_range(range, &[]))?,
            )),
            None => Box::new(text),
        };
        let head = Head::read(records.as_mut());
        is_aligned |= head.rows.iter().take(5).any(is_aligned_rule);
        let header = Header::find(&head, source, wanted.names);
        layouts.push(Layout {
            records,
            header,
            delimiter: Some(char::from(delimiter)),
            sheet: None,
        });
    }
    // The last of equals wins, so the comma goes last.
    let best = (0..layouts.len())
        .rev()
        .max_by_key(|at| layouts[*at].header.fit)
        .unwrap_or_default();
    let best = layouts.remove(best);
    if best.header.names.len() != 1 || best.header.fit.names_found > 0 {
        return Ok(best);
    }
    if is_aligned {
        return Err(Error::data(format!(
            "{} has columns that are lined up with spaces",
            path.display()
        ))
        .hint("Export it with a delimiter: sqlcmd -W -s \"|\", or Save Results As CSV in SSMS."));
    }
    if best.header.names[0].starts_with('<') {
        return Err(
            Error::data(format!("{} is a web page or an XML file", path.display()))
                .hint("Open it in Excel, and save it as a workbook or as CSV."),
        );
    }
    // One column is also what remains where the true delimiter fails on the header.
    let failure = layouts
        .into_iter()
        .filter(|other| other.header.names.is_empty())
        .find_map(|other| other.header.error);
    failure.map_or(Ok(best), Err)
}

/// There is at least one.
fn candidate_delimiters(path: &Path, source: &Source) -> Result<Vec<u8>> {
    match source.delimiter.as_deref().map(str::as_bytes) {
        None => {
            let mut first = Record::default();
            // A line that cannot be read names no delimiter, and its error shows when the header is looked for.
            let is_read = Delimited::open(path, source, b',')?
                .next(&mut first)
                .unwrap_or(false);
            let named = separator_note(&first)
                .filter(|_| is_read)
                .unwrap_or_default();
            Ok(named
                .bytes()
                .filter(|byte| !DELIMITERS.contains(byte) && *byte != b'"')
                .chain(DELIMITERS)
                .collect())
        }
        Some(b"tab" | br"\t") => Ok(vec![b'\t']),
        Some(&[delimiter]) if !matches!(delimiter, b'"' | b'\r' | b'\n') => Ok(vec![delimiter]),
        Some(_) => Err(Error::config("the delimiter is not one plain character")
            .hint("Use one such as \",\" or \";\", or \"tab\".")
            .at(&["source", "delimiter"])),
    }
}
