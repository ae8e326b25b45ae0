//! A file that ends in the middle of its last cell looks whole. Only the stored value can tell.

use super::source_rows::RowId;
use super::spec::Spec;
use crate::rules::Version;
use crate::value::{Cell, Row, Value};

/// A file's last row, where no line end follows it.
#[derive(Clone, Debug)]
pub struct OpenRow {
    pub row: RowId,
    /// The mapped columns whose cells may be cut short, each with what the file has of it.
    pub cells: Vec<(usize, String)>,
}

impl OpenRow {
    /// Why the row is rejected, if one of its open cells is only the beginning of the version's value.
    pub fn fault(&self, spec: &Spec, converted: Row<'_>, version: &Version<'_>) -> Option<String> {
        let converted: Vec<Cell<'_>> = converted.collect();
        let is_cut = |(at, text): &&(usize, String)| {
            let stored = version.cells[*at].value();
            let beginning = if matches!(stored, Value::Text(_)) {
                text.clone()
            } else {
                text.replace(',', ".")
            };
            spec.mapped[*at].role.is_tracked()
                && stored.is_filled()
                && !version.cells[*at].same(converted[*at])
                && stored.to_string().starts_with(&beginning)
        };
        let (at, text) = self.cells.iter().find(is_cut)?;
        Some(format!(
            "the file looks cut off: it ends in {} {}, which is only the beginning of the stored {}; \
             if the file is whole, end its last line",
            spec.mapped[*at].column.name,
            Value::text(text).quoted(),
            version.cells[*at].value().quoted()
        ))
    }
}
