//! The dimension's versions of the source's members, each packed against its member's model row.

use super::absent_keys::AbsentKeys;
use crate::dimension::{MemberId, MemberRows, Spec};
use crate::error::Result;
use crate::rules::Version;
use crate::value::{Cell, Row, Value};

/// A stored row's position in the order in which the table gave them.
pub type VersionId = u32;

#[derive(Debug, Default)]
pub struct StoredRows {
    /// Each has the cells of [`Spec::stored_columns`].
    pub versions: MemberRows,
    pub absent: AbsentKeys,
    /// A flag value that the config does not know, in a table where no row has the one for current versions.
    pub foreign_flag: Option<Value<'static>>,
}

impl StoredRows {
    #[inline]
    pub fn has_versions_of(&self, member: MemberId) -> bool {
        self.versions.last_of(member).is_some()
    }

    #[inline]
    pub fn add(&mut self, mut row: Row<'_>, member: MemberId, model: Row<'_>) -> Result<()> {
        let bytes = &mut self.versions.rows.bytes;
        if let Some(tail) = row.0.strip_prefix(model.0) {
            bytes.extend_from_slice(Cell::DITTO_ROW.bytes());
            row = Row(tail);
        } else {
            for model in model {
                let cell = row.take_cell();
                bytes.extend_from_slice(
                    if cell.bytes() == model.bytes() {
                        Cell::DITTO
                    } else {
                        cell
                    }
                    .bytes(),
                );
            }
        }
        bytes.extend_from_slice(row.0);
        self.versions.end_row(Some(member))
    }

    /// Reads a stored row into `version`, and gives its cells from the markers on.
    #[inline]
    pub fn unpack<'a>(
        &'a self,
        spec: &Spec,
        id: VersionId,
        model: &[Cell<'a>],
        version: &mut Version<'a>,
    ) -> Row<'a> {
        let mut row = self.versions.row(id);
        version.cells.clear();
        if let Some(rest) = row.0.strip_prefix(Cell::DITTO_ROW.bytes()) {
            version.cells.extend_from_slice(model);
            row = Row(rest);
        }
        version
            .cells
            .extend(
                (version.cells.len()..spec.mapped.len()).map(|at| match row.take_cell() {
                    cell if cell.is_ditto() => model[at],
                    cell => cell,
                }),
            );
        spec.read_markers(row.clone(), version);
        row
    }
}
