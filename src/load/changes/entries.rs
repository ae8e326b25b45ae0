//! The entries of some members, packed.

use super::row_change::ChangeKind;
use crate::dimension::MemberId;
use crate::load::rows::VersionId;
use crate::value::{Row, RowStore};

/// Members are added in the order of their numbers.
#[derive(Clone, Debug, Default)]
pub struct Entries {
    pub(super) heads: Vec<Head>,
    /// Two for each head: the row before and the row after, which is empty where there is none.
    rows: RowStore,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    pub member: MemberId,
    pub stored: Option<VersionId>,
    pub kind: ChangeKind,
}

impl Entries {
    /// The rows are packed against the member's model row. One of them may be empty.
    pub fn push(
        &mut self,
        member: MemberId,
        stored: Option<VersionId>,
        before: Row<'_>,
        after: Row<'_>,
    ) {
        let kind = match (before.0, after.0) {
            ([], _) => ChangeKind::Added,
            (_, []) => ChangeKind::Removed,
            _ => ChangeKind::Updated,
        };
        self.heads.push(Head {
            member,
            stored,
            kind,
        });
        self.rows.push(before);
        self.rows.push(after);
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    /// Gives them with no room to spare, and keeps its own room for the next.
    pub fn take(&mut self) -> Self {
        let taken = self.clone();
        self.heads.clear();
        self.rows.clear();
        taken
    }

    #[inline]
    pub(super) fn sides(&self, at: usize) -> [Row<'_>; 2] {
        [self.rows.row(2 * at), self.rows.row(2 * at + 1)]
    }
}
