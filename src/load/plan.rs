//! What a load will do. The plan keeps its inputs and each row's output; for the details of a member, whether to write
//! them or to show them, it replays the rules.

use super::clock::Times;
use super::converter::Converter;
use super::job::Inputs;
use super::lookup::{Effects, OpenLookup};
use super::members::MemberId;
use super::parent::Hierarchy;
use super::reading;
use super::report::LookupCount;
use super::source_rows::{RowId, SourceRows};
use super::spec::Spec;
use super::stored::{Stored, model_row};
use super::tally::Tally;
use crate::database::{Database, Dialect, Query};
use crate::error::Result;
use crate::progress::{Phase, Progress};
use crate::rules::{Member, Missed, Output, SourceRow, Verdict};
use crate::value::{Cell, Row};

#[derive(Debug)]
pub struct Plan {
    pub(super) spec: Spec,
    pub(super) dialect: Dialect,
    /// Its place in the order in which the run writes.
    pub(super) step: usize,
    pub(super) times: Times,
    pub(super) source: SourceRows,
    pub(super) stored: Stored,
    pub(super) hierarchy: Option<Hierarchy>,
    /// By source row.
    pub(super) outputs: Vec<Output>,
    pub(super) tally: Tally,
    /// The writes, where the database classified the rows and the plan holds only examples of them.
    pub(super) statements: Option<Statements>,
    pub(super) notes: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Statements {
    pub writes: Vec<Query>,
    /// Gives the key of a member that a trigger has altered, in a table that has any.
    pub altered_member: Option<Query>,
}

/// One member's way through the rules. It is reused from member to member, to spare allocations.
#[derive(Default)]
pub(super) struct Replay<'a> {
    /// The member's source rows that could be converted, each with its verdict.
    pub row_ids: Vec<RowId>,
    pub verdicts: Vec<Verdict<'a>>,
    pub after: Member<'a>,
    /// Filled by [`Plan::recall`].
    pub before: Member<'a>,
    /// For each stored version, its cells from the markers on.
    pub tails: Vec<Row<'a>>,
    pub was_current: bool,
    pub missed: Option<Missed>,
    pub is_repointed: bool,
    pub lacks_parent: bool,
    rows: Vec<SourceRow<'a>>,
    version_ids: Vec<u32>,
    /// The cells that the stored dittos stand for.
    model: Vec<Cell<'a>>,
}

impl Plan {
    /// Appends to `steps` the plans of the placeholders that its lookups infer, and then its own.
    pub(super) fn make(
        inputs: Inputs,
        steps: &mut Vec<Self>,
        database: &mut dyn Database,
        keep_raw_rows: bool,
        progress: &Progress,
    ) -> Result<Vec<LookupCount>> {
        let (
            Inputs {
                spec,
                times,
                reader,
                lookups,
            },
            dialect,
        ) = (inputs, database.dialect());
        progress.enter(Phase::ReadingSource, None);
        let (mut columns, mut effects) = (reader.columns.clone(), Effects::default());
        let read = |lookup: OpenLookup| {
            lookup.read(
                &mut columns,
                &mut effects,
                steps,
                database,
                &progress.cancel,
            )
        };
        let mut lookups = lookups.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        for lookup in &mut lookups {
            lookup.set_zone(spec.clock);
        }
        let converter = Converter::new(&spec, times, &lookups, &columns, reader.spellings.clone())?;
        let (source, stored) = reading::read_both(
            &converter,
            reader,
            &mut effects,
            database,
            keep_raw_rows,
            progress,
        )?;
        for (step, placeholders) in effects.placeholders {
            steps.push(placeholders.into_plan(dialect, step)?);
        }
        steps.push(Self::of_rows(
            spec,
            dialect,
            steps.len(),
            times,
            source,
            stored,
            progress,
        )?);
        Ok(effects.counts)
    }

    pub(super) fn of_rows(
        spec: Spec,
        dialect: Dialect,
        step: usize,
        times: Times,
        source: SourceRows,
        stored: Stored,
        progress: &Progress,
    ) -> Result<Self> {
        progress.enter(Phase::Classifying, Some(source.lines.len() as u64));
        let mut plan = Self {
            spec,
            dialect,
            step,
            times,
            source,
            stored,
            hierarchy: None,
            outputs: Vec::new(),
            tally: Tally::default(),
            statements: None,
            notes: Vec::new(),
        };
        if let Some((row, fault)) = plan.cut_off_row() {
            plan.source.faults.entry(row).or_insert(fault);
        }
        plan.hierarchy = plan
            .spec
            .parent
            .as_ref()
            .map(|link| plan.find_hierarchy(link, &progress.cancel))
            .transpose()?;
        (plan.outputs, plan.tally) = plan.classify(progress)?;
        plan.tally.signs = plan.weighed_signs();
        Ok(plan)
    }

    /// The file's last row, if it is cut off, and what shows that.
    fn cut_off_row(&self) -> Option<(RowId, String)> {
        let open = self.source.open_row.as_ref()?;
        let stored = self
            .replayed(self.source.member_of(&self.spec, open.row)?)
            .before;
        let of_its_time = self
            .source
            .times
            .get(open.row as usize)
            .and_then(|time| stored.covering(*time));
        let version = of_its_time.or(stored.latest())?;
        Some((
            open.row,
            open.fault(&self.spec, self.source.converted.row(open.row), version)?,
        ))
    }

    /// Such as `code = "A"`, for a member that has a version after the load.
    pub(super) fn describe_member(&self, member: MemberId) -> String {
        let replay = self.replayed(member);
        self.spec.describe_key(
            replay
                .after
                .versions
                .iter()
                .take(1)
                .flat_map(|version| version.cells.iter().copied()),
        )
    }

    pub(super) fn replayed(&self, member: MemberId) -> Replay<'_> {
        let mut replay = Replay::default();
        self.replay(member, &mut replay);
        self.recall(&mut replay);
        replay
    }

    #[inline]
    pub(super) fn replay<'a>(&'a self, member: MemberId, replay: &mut Replay<'a>) {
        self.source.converted.of(member, &mut replay.row_ids);
        let is_missing = replay.row_ids.is_empty();
        let last_row = replay.row_ids.last().copied();
        replay.model.clear();
        replay.model.extend(model_row(member, &self.source));
        replay
            .row_ids
            .retain(|row| !self.source.faults.contains_key(row));
        replay
            .rows
            .resize_with(replay.row_ids.len(), SourceRow::default);
        for (row, id) in replay.rows.iter_mut().zip(&replay.row_ids) {
            row.cells.clear();
            if last_row == Some(*id) {
                row.cells.extend_from_slice(&replay.model);
            } else {
                row.cells.extend(self.source.converted.row(*id));
            }
            (row.time, row.exact_time) = match self.source.times.get(*id as usize) {
                Some(&exact) => (self.spec.markers.cut(exact), exact),
                None => (self.times.load, self.times.load),
            };
            row.is_deletion = self.source.deletions.get(*id as usize) == Some(&true);
        }
        self.stored.versions.of(member, &mut replay.version_ids);
        self.read_versions(
            &replay.model,
            &replay.version_ids,
            &mut replay.after,
            &mut replay.tails,
        );
        replay.was_current = replay.after.current().is_some();
        self.spec.rules.classify(
            &mut replay.after,
            &replay.rows,
            self.times.load_moment(),
            &mut replay.verdicts,
        );
        replay.missed = if is_missing {
            self.spec.rules.miss(&mut replay.after, self.times.load)
        } else {
            None
        };
        (replay.is_repointed, replay.lacks_parent) = (false, false);
        if let (Some(link), Some(hierarchy), None) =
            (&self.spec.parent, &self.hierarchy, replay.after.fault())
        {
            self.recall(replay);
            self.point_at_parents(link, hierarchy, replay);
        }
    }

    /// After a replay, reads the member again as the table has it.
    pub(super) fn recall<'a>(&'a self, replay: &mut Replay<'a>) {
        self.read_versions(
            &replay.model,
            &replay.version_ids,
            &mut replay.before,
            &mut replay.tails,
        );
    }

    #[inline]
    fn read_versions<'a>(
        &'a self,
        model: &[Cell<'a>],
        ids: &[u32],
        into: &mut Member<'a>,
        tails: &mut Vec<Row<'a>>,
    ) {
        into.versions.resize_with(ids.len(), Default::default);
        tails.clear();
        for (version, id) in into.versions.iter_mut().zip(ids) {
            let tail = self
                .stored
                .unpack(*id, model, self.spec.mapped.len(), &mut version.cells);
            tails.push(tail.clone());
            self.spec.read_markers(tail, version);
        }
    }
}
