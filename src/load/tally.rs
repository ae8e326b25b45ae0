//! Classifying every member, on all cores, and adding up what comes of it.

use std::ops::Range;

use super::change::slight_difference;
use super::guard::Signs;
use super::members::MemberId;
use super::pipeline::{BATCH_ROWS, in_parallel};
use super::plan::{Plan, Replay};
use super::source_rows::RowId;
use crate::error::Result;
use crate::progress::Progress;
use crate::rules::{Counts, Missed, Output, Reason, Verdict};

#[derive(Debug, Default)]
pub struct Tally {
    pub counts: Counts,
    /// Duplicates that fail the load.
    pub conflicts: Vec<RowId>,
    /// Rows whose other changes go with their fixed change.
    pub dropped: Vec<RowId>,
    /// Rows that changed the past.
    pub late: Vec<RowId>,
    pub current_members: u64,
    /// Those of the current members that the load changes.
    pub changed_members: u64,
    pub signs: Signs,
    /// The missing members that are acted on, and those that cannot be.
    pub missing: Vec<MemberId>,
    pub missing_too_young: Vec<MemberId>,
    pub missing_broken: Vec<MemberId>,
    pub repointed: u64,
    /// Members whose parent has no current version.
    pub orphans: Vec<MemberId>,
    pub adds_first_versions: bool,
    pub adds_later_versions: bool,
    pub rows_added: u64,
    pub rows_updated: u64,
    /// The members that get a row, and those that have one changed.
    pub adding: Vec<MemberId>,
    pub updating: Vec<MemberId>,
    /// By version column, whether any row has it changed.
    pub updated_columns: Vec<bool>,
    /// By mapped column.
    pub columns: Vec<ColumnTally>,
    pub unlisted: Unlisted,
}

/// How many more belong in each of a tally's lists, where the database engine has fetched only examples.
#[derive(Debug, Default)]
pub struct Unlisted {
    pub conflicts: u64,
    pub dropped: u64,
    pub missing: u64,
    pub missing_too_young: u64,
    pub missing_broken: u64,
}

/// The rows in which a column differs from the member's version.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnTally {
    pub rows: u64,
    pub slight: u64,
    pub example: Option<RowId>,
}

impl Plan {
    /// Gives each source row's output.
    pub(super) fn classify(&self, progress: &Progress) -> Result<(Vec<Output>, Tally)> {
        let (mut outputs, mut total) = (
            vec![Output::Unchanged; self.source.lines.len()],
            self.empty_tally(),
        );
        total.counts[Output::Rejected] = self.source.faults.len() as u64;
        self.source
            .faults
            .keys()
            .for_each(|row| outputs[*row as usize] = Output::Rejected);
        progress.classified(&total.counts)?;
        for part in in_parallel(self.source.members.len(), |members| {
            self.classify_some(members, progress)
        }) {
            let (others, tally) = part?;
            others
                .into_iter()
                .for_each(|(row, output)| outputs[row as usize] = output);
            total.add(tally);
        }
        total.late.sort_unstable();
        // In the order in which the table gave them, updates visit each of its pages once.
        total
            .updating
            .sort_by_cached_key(|member| self.stored.versions.last_of(*member));
        Ok((outputs, total))
    }

    fn empty_tally(&self) -> Tally {
        Tally {
            updated_columns: vec![false; self.spec.version_columns().len()],
            columns: vec![ColumnTally::default(); self.spec.mapped.len()],
            ..Tally::default()
        }
    }

    /// Gives the outputs of the rows that are not unchanged.
    fn classify_some(
        &self,
        members: Range<usize>,
        progress: &Progress,
    ) -> Result<(Vec<(RowId, Output)>, Tally)> {
        let (mut others, mut tally, mut replay) =
            (Vec::new(), self.empty_tally(), Replay::default());
        for first in members.clone().step_by(BATCH_ROWS) {
            let mut counts = Counts::default();
            for member in first as MemberId..members.end.min(first + BATCH_ROWS) as MemberId {
                self.replay(member, &mut replay);
                for (&row, verdict) in replay.row_ids.iter().zip(&replay.verdicts) {
                    let output = verdict.reason.output();
                    counts[output] += 1;
                    if output != Output::Unchanged {
                        others.push((row, output));
                        tally.note(row, verdict);
                    }
                }
                tally.repointed += u64::from(replay.is_repointed);
                tally.orphans.extend(replay.lacks_parent.then_some(member));
                tally.current_members += u64::from(replay.was_current);
                match replay.missed {
                    Some(Missed::ActedOn) => tally.missing.push(member),
                    Some(Missed::TooYoungToEnd) => tally.missing_too_young.push(member),
                    Some(Missed::Broken) => tally.missing_broken.push(member),
                    None => {}
                }
                if replay.is_repointed
                    || replay.missed.is_some()
                    || replay
                        .verdicts
                        .iter()
                        .any(|verdict| verdict.reason.writes())
                {
                    self.recall(&mut replay);
                    self.count_edits(member, &replay, &mut tally);
                    self.note_signs(&replay, &mut tally.signs);
                }
            }
            tally.counts += &counts;
            progress.classified(&counts)?;
        }
        Ok((others, tally))
    }

    fn count_edits(&self, member: MemberId, replay: &Replay<'_>, tally: &mut Tally) {
        let updated_so_far = tally.rows_updated;
        for (before, after) in replay.before.versions.iter().zip(&replay.after.versions) {
            let changed = self
                .changes(before, after)
                .zip(&mut tally.updated_columns)
                .filter(|(new, _)| new.is_some());
            tally.rows_updated +=
                u64::from(changed.map(|(_, is_updated)| *is_updated = true).count() > 0);
        }
        let added = replay.after.versions.len() - replay.before.versions.len();
        tally.rows_added += added as u64;
        let is_updated = tally.rows_updated > updated_so_far;
        tally.adds_later_versions |= added > 0 && replay.after.versions.len() > 1;
        tally.changed_members += u64::from(replay.was_current && (is_updated || added > 0));
        tally.adding.extend((added > 0).then_some(member));
        tally.updating.extend(is_updated.then_some(member));
    }
}

impl Tally {
    pub fn missing_count(&self) -> u64 {
        self.missing.len() as u64 + self.unlisted.missing
    }

    fn note(&mut self, row: RowId, verdict: &Verdict<'_>) {
        let is_against_a_version = matches!(
            verdict.reason.output(),
            Output::Fixed | Output::Changing | Output::Historical
        );
        for difference in verdict.differences.iter().filter(|_| is_against_a_version) {
            let slight =
                slight_difference(&difference.old.value(), &difference.new.value()).is_some();
            self.columns[difference.attribute].add(ColumnTally {
                rows: 1,
                slight: slight.into(),
                example: Some(row),
            });
        }
        self.late.extend(verdict.late.map(|_| row));
        match verdict.reason {
            Reason::Conflicts(_) => self.conflicts.push(row),
            Reason::FixedDiffers {
                drops_changes: true,
            } => self.dropped.push(row),
            Reason::FirstVersion => self.adds_first_versions = true,
            _ => {}
        }
    }

    fn add(&mut self, other: Self) {
        self.counts += &other.counts;
        self.conflicts.extend(other.conflicts);
        self.dropped.extend(other.dropped);
        self.late.extend(other.late);
        self.current_members += other.current_members;
        self.changed_members += other.changed_members;
        for (sign, sighting) in other.signs {
            self.signs.entry(sign).or_default().add(sighting);
        }
        self.adds_later_versions |= other.adds_later_versions;
        self.missing.extend(other.missing);
        self.missing_too_young.extend(other.missing_too_young);
        self.missing_broken.extend(other.missing_broken);
        self.repointed += other.repointed;
        self.orphans.extend(other.orphans);
        self.adds_first_versions |= other.adds_first_versions;
        self.rows_added += other.rows_added;
        self.rows_updated += other.rows_updated;
        self.adding.extend(other.adding);
        self.updating.extend(other.updating);
        self.updated_columns
            .iter_mut()
            .zip(other.updated_columns)
            .for_each(|(ours, theirs)| *ours |= theirs);
        self.columns
            .iter_mut()
            .zip(other.columns)
            .for_each(|(ours, theirs)| ours.add(theirs));
    }
}

impl ColumnTally {
    fn add(&mut self, other: Self) {
        *self = Self {
            rows: self.rows + other.rows,
            slight: self.slight + other.slight,
            example: self.example.or(other.example),
        };
    }
}
