//! Whether a row is the total of those above it, by its label and its figures.

use super::records::Record;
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
const SUMMARIES: [&str; 7] = ["average", "avg", "mean", "median", "count", "min", "max"];

/// Such as `Total:`, `Grand Total` or `Total 2024`.
#[inline]
pub fn is_total_label(label: impl AsRef<[u8]>) -> bool {
    label
        .as_ref()
        .split(|byte| matches!(byte, b' ' | b':'))
        .take(2)
        .any(|word| is_among(word, &TOTALS))
}

/// Such as `Average`, which counts only under a total.
#[inline]
pub fn is_summary_label(label: &str) -> bool {
    is_among(label.as_bytes(), &SUMMARIES)
}

#[inline]
fn is_among(word: &[u8], words: &[&str]) -> bool {
    words
        .iter()
        .any(|each| each.as_bytes().eq_ignore_ascii_case(word))
}

#[derive(Clone, Default)]
struct ColumnSum {
    sum: f64,
    /// The numbers other than zero.
    addends: u64,
    filled: u64,
}

impl ColumnSum {
    /// To within a rounding to cents, and the errors of floats.
    fn adds_up_to(&self, total: f64) -> bool {
        self.addends > 1 && (total - self.sum).abs() <= 0.005 + self.sum.abs() * 1e-9
    }
}

/// The sums of the rows above a total.
pub struct Sums {
    spelling: Spelling,
    number_types: [ColumnType; 2],
    columns: Vec<ColumnSum>,
    rows: u64,
}

impl Sums {
    pub fn new(width: usize, spelling: Spelling) -> Self {
        Self {
            spelling,
            number_types: [Kind::Double, Kind::BIGINT].map(|kind| ColumnType::new("", kind)),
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

    /// Whether the row has only numbers besides its label, and sums a column or, with a total's
    /// label, counts the rows or leaves a column empty that the data always fills.
    pub fn is_total(&self, record: &Record) -> bool {
        let mut cells = record.filled().peekable();
        let label = cells.next_if(|(_, first)| self.number(first).is_none());

        let mut sums_a_column = false;
        let mut counts_rows = false;
        for (at, value) in cells {
            let Some(number) = self.number(&value) else {
                return false;
            };
            sums_a_column |= self
                .columns
                .get(at)
                .is_some_and(|column| column.adds_up_to(number));
            counts_rows |= number == self.rows as f64;
        }
        if sums_a_column {
            return true;
        }
        let is_labelled = label.is_some_and(|(_, label)| is_total_label(label.to_string().trim()));
        is_labelled && self.rows > 0 && (counts_rows || self.leaves_out_a_column(record))
    }

    fn leaves_out_a_column(&self, record: &Record) -> bool {
        let mut cells = Row(&record.cells);
        self.columns.iter().any(|column| {
            let is_filled = cells.take_cell().value().is_filled();
            !is_filled && column.filled == self.rows
        })
    }

    fn number(&self, value: &Value<'_>) -> Option<f64> {
        let mut types = self.number_types.iter();
        match types.find_map(|ty| ty.convert(value.clone(), &self.spelling).ok())? {
            Value::Double(number) => Some(number),
            Value::Int(number) => Some(number as f64),
            _ => None,
        }
    }
}
