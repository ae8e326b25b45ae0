//! Finding a file's header among its first rows.

use std::collections::HashSet;

use itertools::Itertools;

use super::records::{Record, Records};
use crate::error::Error;
use crate::text::plain_name;

pub const ROWS_SEARCHED: usize = 200;
const BYTES_SEARCHED: usize = 16 << 20;

/// A file's first rows that are not empty, and the error that cut them short, if any.
#[derive(Default)]
pub struct FirstRows {
    pub rows: Vec<Record>,
    pub error: Option<Error>,
}

/// How well a reading of the file suits; the greatest is the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub names_found: usize,
    /// Rows from the header on that are as wide as it, where it has several columns.
    regular_rows: usize,
    width: usize,
}

impl FirstRows {
    pub fn read(records: &mut dyn Records) -> Self {
        let mut first = Self::default();
        let mut record = Record::default();
        let mut bytes = 0;
        while first.rows.len() < ROWS_SEARCHED && bytes < BYTES_SEARCHED {
            match records.next(&mut record) {
                Ok(true) if record.filled_width == 0 || separator_note(&record).is_some() => {}
                Ok(true) => {
                    bytes += record.cells.len();
                    first.rows.push(record.clone());
                }
                Ok(false) => break,
                Err(error) => {
                    first.error = Some(error);
                    break;
                }
            }
        }
        first
    }

    /// The first row that holds the most of `names`; without any, the first row as wide as the data
    /// below it.
    pub fn header(&self, names: &[String]) -> Option<(&Record, Score)> {
        let names = names.iter().map(|name| plain_name(name)).collect_vec();
        let found = self
            .rows
            .iter()
            .map(|row| names_in(row, &names))
            .collect_vec();
        let most = *found.iter().max()?;
        // A title may be a column's name too.
        let mut at = self.first_full_row();
        if found[at] < most {
            at = found.iter().position(|count| *count == most)?;
        }
        let header = &self.rows[at];
        Some((header, self.score(most, header.width, at)))
    }

    /// For a header of this width, with the rows from `from` on.
    pub fn score(&self, names_found: usize, width: usize, from: usize) -> Score {
        let regular = self.rows[from..].iter().filter(|row| row.width == width);
        let regular_rows = if width > 1 { regular.count() } else { 0 };
        Score {
            names_found,
            regular_rows,
            width,
        }
    }

    /// Titles have few cells, even where empty ones pad them to the width of the data.
    fn first_full_row(&self) -> usize {
        let filled = self.rows.iter().map(filled_cells).collect_vec();
        let upper_quartile = filled.len().saturating_sub(1) * 3 / 4;
        let usual = filled
            .iter()
            .copied()
            .sorted()
            .nth(upper_quartile)
            .unwrap_or_default();
        // One column may lack a name, as a data frame's index does.
        let enough = if usual > 3 { usual - 1 } else { usual };
        filled
            .iter()
            .position(|cells| *cells >= enough)
            .unwrap_or_default()
    }
}

fn names_in(row: &Record, plain_names: &[String]) -> usize {
    let cells: HashSet<String> = row.texts().iter().map(|text| plain_name(text)).collect();
    plain_names
        .iter()
        .filter(|name| cells.contains(*name))
        .count()
}

fn filled_cells(row: &Record) -> usize {
    row.texts().iter().filter(|text| !text.is_empty()).count()
}

/// In Excel's `sep=;` line, what follows the `=`. That is nothing where the line was split at it.
#[inline]
pub fn separator_note(record: &Record) -> Option<String> {
    if record.line != 1 || record.filled_width != 1 {
        return None;
    }
    let text = record.texts().into_iter().next()?;
    let (word, named) = text.split_once('=')?;
    (word.eq_ignore_ascii_case("sep") && named.len() <= 1).then(|| named.to_string())
}
