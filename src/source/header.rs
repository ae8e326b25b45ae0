//! Finding a file's header among its first rows.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::{Record, Records};
use crate::error::Error;
use crate::text::plain_name;

pub const ROWS_SEARCHED: usize = 200;
const BYTES_SEARCHED: usize = 16 << 20;

/// A file's first rows that are not empty, and the error that cut them short, if any.
pub struct Head {
    pub rows: Vec<Record>,
    pub error: Option<Error>,
}

/// How well a reading of the file suits; the greatest is the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub names_found: usize,
    /// Rows from the header on that are as wide as it, where it has several columns.
    regular_rows: usize,
    width: usize,
}

impl Head {
    pub fn read(records: &mut dyn Records) -> Self {
        let (mut rows, mut record) = (Vec::new(), Record::default());
        let mut bytes = 0;
        while rows.len() < ROWS_SEARCHED && bytes < BYTES_SEARCHED {
            match records.next(&mut record) {
                Ok(true) if record.filled_width == 0 || separator_note(&record).is_some() => {}
                Ok(true) => {
                    bytes += record.cells.len();
                    rows.push(record.clone());
                }
                Ok(false) => break,
                Err(error) => {
                    return Self {
                        rows,
                        error: Some(error),
                    };
                }
            }
        }
        Self { rows, error: None }
    }

    /// The first row that holds the most of `names`; without any, the first row as wide as the data below it.
    pub fn header(&self, names: &[String]) -> Option<(&Record, Fit)> {
        let names: Vec<String> = names.iter().map(|name| plain_name(name)).collect();
        let names_in = |row: &Record| {
            let cells: HashSet<String> = row.texts().iter().map(|text| plain_name(text)).collect();
            names.iter().filter(|name| cells.contains(*name)).count()
        };
        let (names_found, Reverse(named)) = self
            .rows
            .iter()
            .enumerate()
            .map(|(at, row)| (names_in(row), Reverse(at)))
            .max()?;
        // A title may be a column's name too.
        let full = self.first_full_row();
        let at = if names_in(&self.rows[full]) == names_found {
            full
        } else {
            named
        };
        Some((
            &self.rows[at],
            Fit {
                names_found,
                ..self.fit_of_width(self.rows[at].width, at)
            },
        ))
    }

    pub fn fit_of_width(&self, width: usize, from: usize) -> Fit {
        let regular_rows = self
            .rows
            .iter()
            .skip(from)
            .filter(|row| width > 1 && row.width == width)
            .count();
        Fit {
            names_found: 0,
            regular_rows,
            width,
        }
    }

    /// Titles have few cells, even where empty ones pad them to the width of the data.
    fn first_full_row(&self) -> usize {
        let filled = |row: &Record| row.texts().iter().filter(|text| !text.is_empty()).count();
        let mut counts: Vec<usize> = self.rows.iter().map(filled).collect();
        counts.sort_unstable();
        let usual = counts
            .get(counts.len().saturating_sub(1) * 3 / 4)
            .copied()
            .unwrap_or_default();
        // One column may lack a name, as a data frame's index does.
        let enough = if usual > 3 { usual - 1 } else { usual };
        self.rows
            .iter()
            .position(|row| filled(row) >= enough)
            .unwrap_or_default()
    }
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
