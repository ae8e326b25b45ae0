//! The change set, and the ways to walk it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread;

use itertools::{Itertools, izip};

use super::entries::{Entries, Head};
use super::row_change::{ChangeKind, MemberChange, RowChange, Touch};
use crate::database::Column;
use crate::dimension::{MemberId, Spec};
use crate::load::pipeline::{cores, joined};
use crate::load::rows::{Cells, SourceRows};
use crate::value::{BATCH_ROWS, Row};

#[derive(Debug)]
pub struct ChangeSet {
    pub spec: Arc<Spec>,
    /// Its place in the order in which the run writes.
    pub step: usize,
    /// It takes a load back. Each entry must then find exactly one row.
    pub is_undo: bool,
    /// Has the model rows that the entries are packed against.
    models: Arc<SourceRows>,
    /// In the order of their members. None is empty, and no member is in two.
    parts: Vec<Entries>,
    touches: OnceLock<Vec<Touch>>,
}

impl ChangeSet {
    pub fn new(
        spec: Arc<Spec>,
        step: usize,
        models: Arc<SourceRows>,
        mut parts: Vec<Entries>,
    ) -> Self {
        parts.retain(|part| part.len() > 0);
        Self {
            spec,
            step,
            is_undo: false,
            models,
            parts,
            touches: OnceLock::new(),
        }
    }

    /// The entries' rows are whole, since there is no source to pack them against.
    pub fn of_undo(spec: Arc<Spec>, parts: Vec<Entries>) -> Self {
        Self {
            is_undo: true,
            ..Self::new(spec, 0, Arc::default(), parts)
        }
    }

    /// Those that are read of a stored row, and then `audit.created`, which only an added row has a
    /// value for.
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
        self.heads().filter(|head| head.kind == kind).count() as u64
    }

    pub fn rows(&self) -> impl Iterator<Item = RowChange<'_>> {
        self.rows_of(&self.parts)
    }

    /// The entries of one kind, a few thousand at a time. Stored rows come in the order in which
    /// the table gave them, so that the writes visit each of its pages once.
    pub fn batches(&self, kind: ChangeKind) -> impl Iterator<Item = Vec<RowChange<'_>>> + Send {
        let mut order: Vec<(u32, u32)> = Vec::new();
        for (number, part) in (0..).zip(&self.parts) {
            let positions = part.heads.iter().positions(|head| head.kind == kind);
            order.extend(positions.map(|at| (number, at as u32)));
        }
        order.sort_by_key(|&(part, at)| self.parts[part as usize].heads[at as usize].stored);
        (0..order.len()).step_by(BATCH_ROWS).map(move |first| {
            let batch = order[first..].iter().take(BATCH_ROWS);
            batch
                .map(|&(part, at)| self.row(&self.parts[part as usize], at as usize))
                .collect()
        })
    }

    /// The members that get a new durable key, in the order of their numbers.
    pub fn newly_keyed_members(&self) -> Vec<MemberId> {
        let column = self.spec.annotations.durable_key.as_ref();
        let Some(at) = column.and_then(|column| self.position_of(column)) else {
            return Vec::new();
        };
        let mut members = Vec::new();
        for row in self.rows() {
            let key = row.after.into_iter().flatten().nth(at);
            if key.is_some_and(|key| key.is_pending()) && members.last() != Some(&row.member) {
                members.push(row.member);
            }
        }
        members
    }

    /// The members that it touches.
    pub fn member_ids(&self) -> impl Iterator<Item = MemberId> {
        self.heads().map(|head| head.member).dedup()
    }

    pub fn members(&self) -> impl Iterator<Item = MemberChange<'_>> {
        self.parts.iter().flat_map(|part| self.members_of(part))
    }

    /// It has no rows for a member that is left alone.
    pub fn member(&self, member: MemberId) -> MemberChange<'_> {
        let begun = self
            .parts
            .partition_point(|part| part.heads[0].member <= member);
        let Some(part) = self.parts[..begun].last() else {
            return self.member_with(member, Vec::new());
        };
        let first = part.heads.partition_point(|head| head.member < member);
        let count = part.heads[first..]
            .iter()
            .take_while(|head| head.member == member)
            .count();
        self.member_with(member, self.rows_in(part, first..first + count))
    }

    /// By column, the most that an update does to it.
    pub fn touches(&self) -> &[Touch] {
        self.touches.get_or_init(|| {
            let untouched = vec![Touch::None; self.columns().len()];
            let shares = self.in_parallel(|rows| {
                let mut touches = untouched.clone();
                for (before, after) in rows.filter_map(|row| row.before.zip(row.after)) {
                    for (touch, old, new) in izip!(&mut touches, before, after) {
                        *touch = Touch::of(old, new).max(*touch);
                    }
                }
                touches
            });
            let most = |at: usize| shares.iter().map(|share| share[at]).max();
            (0..untouched.len())
                .map(|at| most(at).unwrap_or(Touch::None))
                .collect()
        })
    }

    /// Gives each core a share of the rows.
    pub fn in_parallel<T: Send>(
        &self,
        work: impl Fn(&mut dyn Iterator<Item = RowChange<'_>>) -> T + Sync,
    ) -> Vec<T> {
        let work = &work;
        thread::scope(|scope| {
            let mut workers = Vec::new();
            for parts in self.parts.chunks(self.parts.len().div_ceil(cores()).max(1)) {
                workers.push(scope.spawn(move || work(&mut self.rows_of(parts))));
            }
            workers.into_iter().map(joined).collect()
        })
    }

    fn rows_of<'a>(&'a self, parts: &'a [Entries]) -> impl Iterator<Item = RowChange<'a>> {
        parts
            .iter()
            .flat_map(move |part| (0..part.len()).map(move |at| self.row(part, at)))
    }

    fn heads(&self) -> impl Iterator<Item = &Head> {
        self.parts.iter().flat_map(|part| &part.heads)
    }

    fn members_of<'a>(&'a self, part: &'a Entries) -> impl Iterator<Item = MemberChange<'a>> {
        let mut end = 0;
        part.heads
            .chunk_by(|a, b| a.member == b.member)
            .map(move |heads| {
                end += heads.len();
                self.member_with(heads[0].member, self.rows_in(part, end - heads.len()..end))
            })
    }

    fn member_with<'a>(&self, member: MemberId, rows: Vec<RowChange<'a>>) -> MemberChange<'a> {
        MemberChange {
            member,
            is_in_source: self.models.has_rows_of(member),
            rows,
        }
    }

    fn rows_in<'a>(&'a self, part: &'a Entries, range: Range<usize>) -> Vec<RowChange<'a>> {
        range.map(|at| self.row(part, at)).collect()
    }

    #[inline]
    fn row<'a>(&'a self, part: &'a Entries, at: usize) -> RowChange<'a> {
        let Head { member, stored, .. } = part.heads[at];
        let model = self.models.model_row(member);
        let [before, after] = part.sides(at);
        RowChange {
            spec: &self.spec,
            member,
            stored,
            before: cells(before, model.clone()),
            after: cells(after, model),
        }
    }
}

#[inline]
fn cells<'a>(side: Row<'a>, model: Row<'a>) -> Option<Cells<'a>> {
    if side.0.is_empty() {
        None
    } else {
        Some(Cells::new(side, model))
    }
}
