//! Rows that exports put among the data, and that can be nothing else: the header again, the
//! dashes that underline it, and row counts.

use std::path::Path;

use super::header::separator_note;
use super::records::Record;
use crate::error::{Error, Result};
use crate::text::plain_name;
use crate::value::{Cell, Row};

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Row,
    RowAfterGap,
    Boilerplate,
}

pub struct Boilerplate {
    names: Vec<String>,
    /// Where the file has its own header.
    header_line: Option<u64>,
    /// The header, while the row under it is still to come.
    above: Option<Record>,
    /// Data rows since the last header, and the line of the last.
    rows: u64,
    last_line: u64,
    /// Whether two of them were on adjoining lines. Otherwise an empty line is no gap.
    is_single_spaced: bool,
}

impl Boilerplate {
    pub fn new(names: &[String], header: Option<&Record>) -> Self {
        Self {
            names: names.to_vec(),
            header_line: header.map(|header| header.line),
            above: header.cloned(),
            rows: 0,
            last_line: header.map_or(0, |header| header.last_line),
            is_single_spaced: false,
        }
    }

    /// Takes each of the file's records in turn.
    #[inline]
    pub fn classify(&mut self, record: &Record, path: &Path) -> Result<RecordKind> {
        let is_under_header = record.line > self.header_line.unwrap_or(0);
        if !is_under_header || record.filled_width == 0 || separator_note(record).is_some() {
            return Ok(RecordKind::Boilerplate);
        }
        if let Some(header) = &self.above {
            let is_underline = underlines(record, header);
            self.above = None;
            if is_underline {
                self.last_line = record.line;
                return Ok(RecordKind::Boilerplate);
            }
        }

        let first = Row(&record.cells).find(|cell| !cell.is_null());
        let first = first.and_then(Cell::text).unwrap_or_default().trim_ascii();
        if self.may_be_header(first) && self.is_header(record, path)? {
            self.above = Some(record.clone());
            self.rows = 0;
            self.last_line = record.line;
            return Ok(RecordKind::Boilerplate);
        }
        if record.filled_width == 1 && self.is_row_count(record, &String::from_utf8_lossy(first)) {
            return Ok(RecordKind::Boilerplate);
        }

        let is_next_line = record.line == self.last_line + 1;
        self.rows += 1;
        self.last_line = record.last_line;
        self.is_single_spaced |= is_next_line;
        if self.is_single_spaced && !is_next_line {
            return Ok(RecordKind::RowAfterGap);
        }
        Ok(RecordKind::Row)
    }

    /// A cheap test, by the row's first text.
    #[inline]
    fn may_be_header(&self, first: &[u8]) -> bool {
        let is_first_row = self.last_line == 0 && self.header_line.is_none();
        is_first_row
            || (self.names.len() > 1
                && self
                    .names
                    .iter()
                    .any(|name| name.as_bytes().eq_ignore_ascii_case(first)))
    }

    /// Fails on a header with other columns, under which the rows would be misread.
    fn is_header(&self, record: &Record, path: &Path) -> Result<bool> {
        let found = plain_names(&record.texts());
        let names = plain_names(&self.names);
        if found == names {
            return Ok(true);
        }
        let shared = names
            .iter()
            .filter(|name| !name.is_empty() && found.contains(name))
            .count();
        let how = if shared == names.len() && shared == found.len() {
            "the columns in another order"
        } else if shared >= 3 && shared * 2 > names.len() {
            "other columns"
        } else {
            return Ok(false);
        };
        let message = format!(
            "{} line {} is a header with {how}",
            path.display(),
            record.line
        );
        let hint = if self.header_line.is_some() {
            "Give all parts of the file the same columns in one order, \
             or pick one part with source.range."
        } else {
            "The file has its own header, so remove source.header."
        };
        Err(Error::data(message).hint(hint))
    }

    /// What sqlcmd, SSMS and psql write under a result.
    fn is_row_count(&self, record: &Record, text: &str) -> bool {
        let is_too_short = record.width < self.names.len();
        match count_in_parentheses(text) {
            Some((_, "row affected" | "rows affected" | "row(s) affected")) => true,
            Some((count, _)) => count == self.rows && is_too_short,
            None => record.width == 1 && text.starts_with("Completion time: 2"),
        }
    }
}

/// Reads `(3 rows)`.
fn count_in_parentheses(text: &str) -> Option<(u64, &str)> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let (count, words) = inside.split_once(' ')?;
    Some((count.parse().ok()?, words))
}

/// Without the empty ones at the end.
fn plain_names(names: &[String]) -> Vec<String> {
    let mut names: Vec<String> = names.iter().map(|name| plain_name(name)).collect();
    while names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    names
}

/// sqlcmd draws each column's dashes as long as its name, with the spaces that pad the name.
fn underlines(record: &Record, header: &Record) -> bool {
    let names = header.texts();
    let underlines = record.texts();
    if names.len() != underlines.len() {
        return false;
    }
    let is_padded = header.untrimmed_length > names.iter().map(String::len).sum();
    names.iter().zip(&underlines).all(|(name, underline)| {
        let length = name.chars().count();
        let may_be_longer = is_padded || length == 0;
        let is_as_long = underline.len() == length || (may_be_longer && underline.len() > length);
        is_as_long && underline.bytes().all(|byte| byte == b'-')
    })
}

/// The dashes under a header whose columns are padded with spaces, and not delimited.
pub fn is_aligned_underline(record: &Record) -> bool {
    match record.texts().as_slice() {
        [text] => text.contains("- -") && text.chars().all(|c| c == '-' || c == ' '),
        _ => false,
    }
}
