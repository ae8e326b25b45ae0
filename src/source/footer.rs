//! What stands below the data: totals, notes and a second table.
//!
//! Such a row could be a member too, so it is rejected and never passed over. A row that may be one is held back
//! until it is known whether data follows it.

use super::records::Record;
use crate::text::{plain_name, same_name};
use crate::value::{ColumnType, Kind, Row, Spelling, Value};

const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "ergebnis",
    "totaal",
    "totale",
    "totalt",
    "somme",
    "suma",
    "razem",
];
/// These count only under a total.
const SUMMARIES: [&str; 7] = ["average", "avg", "mean", "median", "count", "min", "max"];
/// Words that head a column far more often than they fill one.
const HEADINGS: &str = "id key code no number name description type category status date year month region country \
                        city count total amount value quantity price note comment";
/// The first rows show well enough what the data looks like.
const ROWS_PROFILED: u64 = 1_000;
pub const MOST_ROWS_HELD: usize = 100;

pub const TOTAL: &str =
    "the row looks like a total; drop it with source.skip_footer, or set that to 0 if it is data";
pub const NOTE: &str = "the row looks like a note; drop a footer with source.skip_footer, or set that to 0 if it is data";
pub const SECOND_TABLE: &str = "the row looks like part of a second table; pick one with source.range, \
                                or set source.skip_footer = 0 if it is all data";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Data,
    /// It is a total if [`Sums::is_total`] finds so, and no data follows.
    Total,
    /// A cell alone in its row. It is a note if no data follows.
    Note,
    /// Prose after an empty row, which is a note wherever it stands.
    LoneProse,
    /// Words after an empty row, which head a second table if the next row is as narrow.
    NarrowHeading,
    SecondTable,
}

#[derive(Clone, Copy)]
struct ColumnProfile {
    filled: u64,
    with_digits: u64,
    with_spaces: u64,
}

pub struct Footer {
    names: Vec<String>,
    previous: Look,
    /// Since the last row of data.
    has_gap: bool,
    rows: u64,
    columns: Vec<ColumnProfile>,
    narrowest: usize,
}

impl Footer {
    pub fn new(names: &[String]) -> Self {
        Self {
            names: names.to_vec(),
            previous: Look::Data,
            has_gap: false,
            rows: 0,
            columns: vec![
                ColumnProfile {
                    filled: 0,
                    with_digits: 0,
                    with_spaces: 0
                };
                names.len()
            ],
            narrowest: usize::MAX,
        }
    }

    /// Takes each row under the header in turn.
    #[inline]
    pub fn look_at(&mut self, record: &Record, follows_gap: bool) -> Look {
        self.has_gap |= follows_gap;
        self.previous = self.judge(record);
        if self.previous == Look::Data {
            self.has_gap = false;
            self.profile(record);
        }
        self.previous
    }

    #[inline]
    fn judge(&self, record: &Record) -> Look {
        if self.previous == Look::SecondTable {
            return Look::SecondTable;
        }
        if self.previous == Look::NarrowHeading {
            return if record.filled_width < self.narrowest {
                Look::SecondTable
            } else {
                Look::Data
            };
        }
        let mut filled = record.filled();
        let Some((first_at, first)) = filled.next() else {
            return Look::Data;
        };
        let label = if let Value::Text(text) = &first {
            text.trim_ascii()
        } else {
            ""
        };
        if filled.next().is_none() && self.names.len() > 1 && !label.is_empty() {
            return self.judge_lone(first_at, label);
        }
        let is_summary = self.previous == Look::Total && is_among(label, &SUMMARIES);
        if is_total_label(label)
            || is_summary
            || (first_at > 0 && self.columns[0].filled == self.rows)
        {
            return Look::Total;
        }
        if self.has_gap && self.rows > 0 {
            self.judge_after_gap(record)
        } else {
            Look::Data
        }
    }

    fn judge_lone(&self, at: usize, text: &str) -> Look {
        let is_prose = text.contains(": ") || text.split_whitespace().nth(2).is_some();
        if is_prose && self.has_gap {
            return Look::LoneProse;
        }
        if is_total_label(text) && !is_prose {
            return Look::Total;
        }
        let Some(column) = self.columns.get(at) else {
            return Look::Data;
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
            Look::Total | Look::Note | Look::LoneProse => Look::Note,
            _ if is_unlike_data && data_fills_others && self.narrowest > 1 => Look::Note,
            _ if at > 0 && has_digit(text) => Look::Total,
            _ => Look::Data,
        }
    }

    fn judge_after_gap(&self, record: &Record) -> Look {
        let cells: Vec<(usize, String)> = record
            .filled()
            .map(|(at, value)| (at, value.to_string()))
            .collect();
        // A year may head a column.
        let is_figure = |text: &str| {
            has_digit(text)
                && !text
                    .parse()
                    .is_ok_and(|year: u32| (1990..2100).contains(&year))
        };
        let in_figures: Vec<&str> = cells
            .iter()
            .filter(|(at, _)| self.always_has_digits(*at))
            .map(|(_, text)| text.as_str())
            .collect();
        if in_figures.iter().any(|text| is_figure(text)) {
            return Look::Data;
        }
        let is_heading = |text: &str| {
            self.names.iter().any(|name| same_name(name, text))
                || HEADINGS.split(' ').any(|word| word == plain_name(text))
        };
        let headings = cells.iter().filter(|(_, text)| is_heading(text)).count();
        if in_figures.iter().any(|text| !has_digit(text)) || headings * 2 >= cells.len() {
            Look::SecondTable
        } else if record.filled_width < self.narrowest
            && !cells.iter().any(|(_, text)| is_figure(text))
        {
            Look::NarrowHeading
        } else {
            Look::Data
        }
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

#[inline]
fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|each| each.eq_ignore_ascii_case(word))
}

/// Such as `Total:`, `Grand Total` or `Total 2024`.
#[inline]
fn is_total_label(label: &str) -> bool {
    label
        .split([' ', ':'])
        .take(2)
        .any(|word| is_among(word, &TOTALS))
}

#[derive(Clone, Default)]
struct ColumnSum {
    sum: f64,
    addends: u64,
    filled: u64,
}

/// The sums of the rows above a total.
pub struct Sums {
    spelling: Spelling,
    types: [ColumnType; 2],
    columns: Vec<ColumnSum>,
    rows: u64,
}

impl Sums {
    pub fn new(width: usize, spelling: Spelling) -> Self {
        let types = [
            ColumnType::new("", Kind::Double),
            ColumnType::new("", Kind::BIGINT),
        ];
        Self {
            spelling,
            types,
            columns: vec![ColumnSum::default(); width],
            rows: 0,
        }
    }

    pub fn add(&mut self, record: &Record) {
        self.rows += 1;
        for (at, value) in record.filled() {
            let addend = self.number(&value).unwrap_or(0.0);
            let Some(column) = self.columns.get_mut(at) else {
                break;
            };
            column.sum += addend;
            column.addends += u64::from(addend != 0.0);
            column.filled += 1;
        }
    }

    /// Whether the row has only numbers besides its label, and sums a column or, with a label, counts the rows or
    /// leaves a column empty that the data always fills.
    pub fn is_total(&self, record: &Record) -> bool {
        let mut cells: Vec<(usize, Value<'_>)> = record.filled().collect();
        let label = cells
            .first()
            .filter(|(_, first)| self.number(first).is_none())
            .map(|(_, first)| first.to_string());
        cells.drain(..usize::from(label.is_some()));
        let Some(numbers) = cells
            .iter()
            .map(|(at, value)| Some((*at, self.number(value)?)))
            .collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let sums = |(at, total): &(usize, f64)| {
            let column = self.columns.get(*at).filter(|column| column.addends > 1);
            column
                .is_some_and(|column| (total - column.sum).abs() <= 0.005 + column.sum.abs() * 1e-9)
        };
        let stated = Row(&record.cells)
            .map(|cell| cell.value().is_filled())
            .chain(std::iter::repeat(false));
        let leaves_out = stated
            .zip(&self.columns)
            .any(|(is_filled, column)| !is_filled && column.filled == self.rows);
        let counts = numbers
            .iter()
            .any(|(_, number)| *number == self.rows as f64);
        numbers.iter().any(sums)
            || (label.is_some_and(|label| is_total_label(label.trim()))
                && self.rows > 0
                && (counts || leaves_out))
    }

    fn number(&self, value: &Value<'_>) -> Option<f64> {
        match self
            .types
            .iter()
            .find_map(|ty| ty.convert(value.clone(), &self.spelling).ok())?
        {
            Value::Double(number) => Some(number),
            Value::Int(number) => Some(number as f64),
            _ => None,
        }
    }
}
