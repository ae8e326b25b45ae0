//! The change set, and the ways to walk it.

use std::ops::Range;
use std::sync::Arc;

use super::row_change::{ChangeKind, MemberChange, RowChange};
use crate::database::Column;
use crate::dimension::{MemberId, Spec};
use crate::load::pipeline::BATCH_ROWS;
use crate::load::rows::{Cells, SourceRows, VersionId};
use crate::value::{Row, RowStore};

#[derive(Debug)]
pub struct ChangeSet {
    pub spec: Arc<Spec>,
    /// Its place in the order in which the run writes.
    pub step: usize,
    /// Has the model rows that the entries are packed against.
    models: Arc<SourceRows>,
    entries: Entries,
}

/// A change set in the making. Members are added in the order of their numbers.
#[derive(Debug, Default)]
pub struct Entries {
    heads: Vec<Head>,
    /// Two for each head: the row before and the row after, which is empty where there is none.
    rows: RowStore,
}

#[derive(Clone, Copy, Debug)]
struct Head {
    member: MemberId,
    stored: Option<VersionId>,
    kind: ChangeKind,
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

    pub fn append(&mut self, later: Self) {
        if self.heads.is_empty() {
            *self = later;
            return;
        }
        self.heads.extend(later.heads);
        self.rows.append(&later.rows);
    }

    fn sides(&self, at: usize) -> [Row<'_>; 2] {
        [self.rows.row(2 * at), self.rows.row(2 * at + 1)]
    }
}

impl ChangeSet {
    pub fn new(spec: Arc<Spec>, step: usize, models: Arc<SourceRows>, entries: Entries) -> Self {
        Self {
            spec,
            step,
            models,
            entries,
        }
    }

    /// Those that are read of a stored row, and then `audit.created`, which only an added row has a value for.
    pub fn columns(&self) -> Vec<&Column> {
        let mut columns = self.spec.stored_columns();
        columns.extend(&self.spec.created);
        columns
    }

    pub fn position_of(&self, column: &Column) -> Option<usize> {
        self.columns()
            .iter()
            .position(|each| each.name == column.name)
    }

    pub fn count(&self, kind: ChangeKind) -> u64 {
        self.entries
            .heads
            .iter()
            .filter(|head| head.kind == kind)
            .count() as u64
    }

    pub fn rows(&self) -> impl Iterator<Item = RowChange<'_>> {
        (0..self.entries.len()).map(|at| self.row(at))
    }

    /// The entries of one kind, a few thousand at a time. Stored rows come in the order in which the table gave
    /// them, so that the writes visit each of its pages once.
    pub fn batches(&self, kind: ChangeKind) -> impl Iterator<Item = Vec<RowChange<'_>>> + Send {
        let heads = &self.entries.heads;
        let mut order: Vec<u32> = (0..heads.len() as u32)
            .filter(|at| heads[*at as usize].kind == kind)
            .collect();
        order.sort_by_key(|at| heads[*at as usize].stored);
        (0..order.len()).step_by(BATCH_ROWS).map(move |first| {
            let batch = order[first..].iter().take(BATCH_ROWS);
            batch.map(|at| self.row(*at as usize)).collect()
        })
    }

    /// The members that it touches.
    pub fn member_ids(&self) -> impl Iterator<Item = MemberId> {
        self.entries
            .heads
            .chunk_by(|a, b| a.member == b.member)
            .map(|heads| heads[0].member)
    }

    pub fn members(&self) -> impl Iterator<Item = MemberChange<'_>> {
        let mut first = 0;
        self.entries
            .heads
            .chunk_by(|a, b| a.member == b.member)
            .map(move |heads| {
                first += heads.len();
                self.member_at(heads[0].member, first - heads.len()..first)
            })
    }

    /// It has no rows for a member that is left alone.
    pub fn member(&self, member: MemberId) -> MemberChange<'_> {
        let heads = &self.entries.heads;
        let first = heads.partition_point(|head| head.member < member);
        let count = heads[first..]
            .iter()
            .take_while(|head| head.member == member)
            .count();
        self.member_at(member, first..first + count)
    }

    /// The changes that take these back.
    #[cfg_attr(not(test), expect(dead_code, reason = "no command takes a load back"))]
    pub fn inverted(&self) -> Self {
        let mut entries = Entries::default();
        for (at, head) in self.entries.heads.iter().enumerate() {
            let [before, after] = self.entries.sides(at);
            entries.push(head.member, head.stored, after, before);
        }
        Self::new(self.spec.clone(), self.step, self.models.clone(), entries)
    }

    fn member_at(&self, member: MemberId, entries: Range<usize>) -> MemberChange<'_> {
        MemberChange {
            member,
            is_in_source: self.models.has_rows_of(member),
            rows: entries.map(|at| self.row(at)).collect(),
        }
    }

    fn row(&self, at: usize) -> RowChange<'_> {
        let Head { member, stored, .. } = self.entries.heads[at];
        let model = self.models.model_row(member);
        let [before, after] = self
            .entries
            .sides(at)
            .map(|side| (!side.0.is_empty()).then(|| Cells::new(side, model.clone())));
        RowChange {
            spec: &self.spec,
            member,
            stored,
            before,
            after,
        }
    }
}
