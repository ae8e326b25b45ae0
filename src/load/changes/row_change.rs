//! One entry of a change set, and the entries of one member.

use itertools::Itertools;

use crate::dimension::{MemberId, Spec};
use crate::load::rows::{Cells, VersionId};
use crate::rules::Version;
use crate::value::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Updated,
    Removed,
}

/// What an update does to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    None,
    FillsNull,
    Overwrites,
}

impl Touch {
    #[inline]
    pub(super) fn of(old: Cell<'_>, new: Cell<'_>) -> Self {
        if old.is_identical(new) {
            Self::None
        } else if old.is_null() {
            Self::FillsNull
        } else {
            Self::Overwrites
        }
    }
}

#[derive(Clone, Debug)]
pub struct RowChange<'a> {
    pub spec: &'a Spec,
    pub member: MemberId,
    /// Which of the rows that the load has read it is. An added row is none of them.
    pub stored: Option<VersionId>,
    pub before: Option<Cells<'a>>,
    pub after: Option<Cells<'a>>,
}

impl<'a> RowChange<'a> {
    pub fn version_before(&self) -> Option<Version<'a>> {
        Some(self.read_version(self.before.clone()?))
    }

    pub fn version_after(&self) -> Option<Version<'a>> {
        Some(self.read_version(self.after.clone()?))
    }

    fn read_version(&self, mut cells: Cells<'a>) -> Version<'a> {
        let width = self.spec.mapped.len();
        let mut version = Version {
            cells: Vec::with_capacity(width),
            ..Version::default()
        };
        version.cells.extend(cells.by_ref().take(width));
        self.spec.read_markers(cells.rest(), &mut version);
        version
    }

    /// The positions of the columns that an update changes.
    pub fn changed_columns(&self) -> impl Iterator<Item = usize> + use<'a> {
        let sides = self.before.clone().zip(self.after.clone());
        let pairs = sides
            .into_iter()
            .flat_map(|(before, after)| before.zip(after));
        pairs.positions(|(old, new)| old.bytes() != new.bytes())
    }
}

pub struct MemberChange<'a> {
    pub member: MemberId,
    pub is_in_source: bool,
    pub rows: Vec<RowChange<'a>>,
}

impl<'a> MemberChange<'a> {
    /// The touched row that is current after the load, and its version then.
    pub fn current_after(&self) -> Option<(&RowChange<'a>, Version<'a>)> {
        let mut versions = self
            .rows
            .iter()
            .filter_map(|row| Some((row, row.version_after()?)));
        versions.find(|(_, version)| version.current)
    }

    /// The version that was current, if the load touches it.
    pub fn current_before(&self) -> Option<Version<'a>> {
        self.rows
            .iter()
            .filter_map(RowChange::version_before)
            .find(|version| version.current)
    }

    pub fn adds_rows(&self) -> bool {
        self.rows.iter().any(|row| row.before.is_none())
    }

    /// The packed cells of its business key.
    pub fn key(&self) -> Vec<u8> {
        let Some(row) = self.rows.last() else {
            return Vec::new();
        };
        let cells = row
            .after
            .clone()
            .or(row.before.clone())
            .into_iter()
            .flatten();
        cells
            .take(row.spec.key_count)
            .flat_map(|cell| cell.bytes())
            .copied()
            .collect()
    }
}
