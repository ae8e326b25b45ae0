//! What stands below the data: totals, notes and a second table.
//!
//! Such a row could be a member too, so it is rejected and never passed over. A row that may be one
//! is held back until it is known whether data follows it.

use super::records::Record;
use super::totals::{is_summary_label, is_total_label};
use crate::text::{has_visible_ends, plain_name, same_name};
use crate::value::{Row, Value};

/// Words that head a column far more often than they fill one.
const HEADINGS: &str = "id key code no number name description type category status date year \
                        month region country city count total amount value quantity price note \
                        comment";
/// The first rows show well enough what the data looks like.
const ROWS_PROFILED: u64 = 1_000;
pub const MOST_ROWS_HELD: usize = 100;

pub const TOTAL: &str =
    "the row looks like a total; drop it with source.skip_footer, or set that to 0 if it is data";
pub const NOTE: &str = "the row looks like a note; \
                        drop a footer with source.skip_footer, or set that to 0 if it is data";
pub const MERGED_ACROSS: &str = "is merged across columns and alone in its row, as a note is; \
                                 unmerge it, or drop a footer with source.skip_footer";
pub const SECOND_TABLE: &str = "the row looks like part of a second table; pick one with \
                                source.range, or set source.skip_footer = 0 if it is all data";

/// Whether a row with this fault is a total or a note. A second table is neither, since its length
/// changes from file to file.
pub fn is_footer_fault(fault: &str) -> bool {
    [TOTAL, NOTE, MERGED_ACROSS]
        .iter()
        .any(|words| fault.ends_with(words))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Appearance {
    Data,
    /// It is a total if its figures bear that out, and no data follows.
    Total,
    /// A cell alone in its row. It is a note if no data follows.
    Note,
    /// Prose after an empty row, which is a note wherever it stands.
    LoneProse,
    /// Words after an empty row, which head a second table if the next row is as narrow.
    NarrowHeading,
    SecondTable,
}

#[derive(Clone, Copy, Default)]
struct ColumnProfile {
    filled: u64,
    with_digits: u64,
    with_spaces: u64,
}

pub struct Footer {
    names: Vec<String>,
    previous: Appearance,
    /// There was an empty row since the last row of data.
    has_gap: bool,
    /// How many rows of data are profiled, what their columns hold, and the least filled width.
    rows: u64,
    columns: Vec<ColumnProfile>,
    narrowest: usize,
}

impl Footer {
    pub fn new(names: &[String]) -> Self {
        Self {
            names: names.to_vec(),
            previous: Appearance::Data,
            has_gap: false,
            rows: 0,
            columns: vec![ColumnProfile::default(); names.len()],
            narrowest: usize::MAX,
        }
    }

    /// Takes each row under the header in turn.
    #[inline]
    pub fn look_at(&mut self, record: &Record, follows_gap: bool) -> Appearance {
        self.has_gap |= follows_gap;
        self.previous = self.judge(record);
        if self.previous == Appearance::Data {
            self.has_gap = false;
            self.profile(record);
        }
        self.previous
    }

    #[inline]
    fn judge(&self, record: &Record) -> Appearance {
        if self.previous == Appearance::Data && !self.has_gap && is_plainly_data(record) {
            return Appearance::Data;
        }
        if self.previous == Appearance::SecondTable {
            return Appearance::SecondTable;
        }
        if self.previous == Appearance::NarrowHeading {
            return if record.filled_width < self.narrowest {
                Appearance::SecondTable
            } else {
                Appearance::Data
            };
        }
        let mut filled = record.filled();
        let Some((first_at, first)) = filled.next() else {
            return Appearance::Data;
        };
        let label = match &first {
            Value::Text(text) => text.trim_ascii(),
            _ => "",
        };
        if filled.next().is_none() && self.names.len() > 1 && !label.is_empty() {
            return self.judge_lone(first_at, label);
        }
        let is_summary = self.previous == Appearance::Total && is_summary_label(label);
        let lacks_first_cell = first_at > 0 && self.columns[0].filled == self.rows;
        if is_total_label(label) || is_summary || lacks_first_cell {
            return Appearance::Total;
        }
        if self.has_gap && self.rows > 0 {
            self.judge_after_gap(record)
        } else {
            Appearance::Data
        }
    }

    /// For a row with one filled cell.
    fn judge_lone(&self, at: usize, text: &str) -> Appearance {
        let is_prose = text.contains(": ") || text.split_whitespace().nth(2).is_some();
        if is_prose && self.has_gap {
            return Appearance::LoneProse;
        }
        if is_total_label(text) && !is_prose {
            return Appearance::Total;
        }
        let Some(column) = self.columns.get(at) else {
            return Appearance::Data;
        };
        let is_unlike_data = is_prose
            || text.starts_with(['*', '©', '(', '#'])
            || (self.always_has_digits(at) && !has_digit(text) && self.rows > 1)
            || (column.with_spaces == 0 && text.contains(' '));
        let data_fills_others = self
            .columns
            .iter()
            .enumerate()
            .any(|(other, each)| other != at && each.filled > 0);
        match self.previous {
            Appearance::Total | Appearance::Note | Appearance::LoneProse => Appearance::Note,
            _ if is_unlike_data && data_fills_others && self.narrowest > 1 => Appearance::Note,
            _ if at > 0 && has_digit(text) => Appearance::Total,
            _ => Appearance::Data,
        }
    }

    fn judge_after_gap(&self, record: &Record) -> Appearance {
        let cells: Vec<(usize, String)> = record
            .filled()
            .map(|(at, value)| (at, value.to_string()))
            .collect();
        let in_figure_columns: Vec<&str> = cells
            .iter()
            .filter(|(at, _)| self.always_has_digits(*at))
            .map(|(_, text)| text.as_str())
            .collect();
        if in_figure_columns.iter().any(|text| is_figure(text)) {
            return Appearance::Data;
        }
        let has_words_for_figures = in_figure_columns.iter().any(|text| !has_digit(text));
        let headings = cells
            .iter()
            .filter(|(_, text)| self.is_heading(text))
            .count();
        if has_words_for_figures || headings * 2 >= cells.len() {
            return Appearance::SecondTable;
        }
        let has_figures = cells.iter().any(|(_, text)| is_figure(text));
        if record.filled_width < self.narrowest && !has_figures {
            return Appearance::NarrowHeading;
        }
        Appearance::Data
    }

    fn is_heading(&self, text: &str) -> bool {
        self.names.iter().any(|name| same_name(name, text))
            || HEADINGS.split(' ').any(|word| word == plain_name(text))
    }

    fn always_has_digits(&self, at: usize) -> bool {
        self.columns
            .get(at)
            .is_some_and(|column| column.filled > 0 && column.with_digits == column.filled)
    }

    #[inline]
    fn profile(&mut self, record: &Record) {
        if self.rows == ROWS_PROFILED {
            return;
        }
        self.rows += 1;
        self.narrowest = self.narrowest.min(record.filled_width);
        for (at, value) in record.filled() {
            let Some(column) = self.columns.get_mut(at) else {
                break;
            };
            let text = value.to_string();
            column.filled += 1;
            column.with_digits += u64::from(has_digit(&text));
            column.with_spaces += u64::from(text.trim().contains(' '));
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// A year is none, since it may head a column.
fn is_figure(text: &str) -> bool {
    has_digit(text) && !matches!(text.parse::<u32>(), Ok(1990..2100))
}

/// A quick test that most rows of a text file pass: the first two cells are filled, and the first
/// names no total.
#[inline]
fn is_plainly_data(record: &Record) -> bool {
    let mut cells = Row(&record.cells);
    let [first, second] = [(); 2].map(|()| cells.take_cell().text().unwrap_or_default());
    has_visible_ends(first) && has_visible_ends(second) && !is_total_label(first)
}
