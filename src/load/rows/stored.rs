//! The dimension's versions of the source's members, each packed against its member's model row.

use std::sync::Arc;

use super::absent_keys::AbsentKeys;
use super::ditto;
use super::sifted::Sifted;
use crate::dimension::{MemberId, MemberRows, Spec};
use crate::error::Result;
use crate::journal::arrivals::Arrivals;
use crate::rules::Version;
use crate::value::{Cell, Row, Value};

/// A stored row's position among those read. Each query gives its rows in the table's order.
pub type VersionId = u32;

#[derive(Debug, Default)]
pub struct StoredRows {
    /// Each has the cells of [`Spec::stored_columns`].
    pub versions: MemberRows,
    pub absent: AbsentKeys,
    /// What the journal remembers of the members, in a dated load that keeps one.
    pub arrivals: Option<Arc<Arrivals>>,
    /// A flag value that the config does not know, in a table where no row has the one for current
    /// versions.
    pub foreign_flag: Option<Value<'static>>,
    pub sifted: Sifted,
    /// The rows were let go, as they outgrew the load's allowance, and have to be read again.
    pub lacks_room: bool,
}

impl StoredRows {
    #[inline]
    pub fn has_versions_of(&self, member: MemberId) -> bool {
        self.versions.last_of(member).is_some()
    }

    #[inline]
    pub fn add(&mut self, row: Row<'_>, member: MemberId, model: Row<'_>) -> Result<()> {
        ditto::pack_row(model, row, &mut self.versions.rows.bytes);
        self.versions.end_row(Some(member))
    }

    /// A stored row's cells from the markers on, if those before them are the model's.
    #[inline]
    pub fn tail_if_same(&self, id: VersionId) -> Option<Row<'_>> {
        let Row(packed) = self.versions.row(id);
        packed.strip_prefix(Cell::DITTO_ROW.bytes()).map(Row)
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
        let tail = ditto::unpack(
            self.versions.row(id),
            model,
            spec.mapped.len(),
            &mut version.cells,
        );
        spec.read_markers(tail.clone(), version);
        tail
    }
}
