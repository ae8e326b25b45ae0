//! Putting one member's rows and versions before the rules.

use super::hierarchy::{Hierarchy, Relinked};
use crate::dimension::{MemberId, Spec, Times};
use crate::journal::arrivals::{Notes, Recall};
use crate::load::rows::{RowId, SourceRows, StoredRows, VersionId};
use crate::progress::Cancel;
use crate::rules::{Effort, Member, Missed, SourceRow, Verdict};
use crate::value::{Cell, Row};

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub spec: &'a Spec,
    pub times: &'a Times,
    pub source: &'a SourceRows,
    pub stored: &'a StoredRows,
    pub hierarchy: Option<&'a Hierarchy>,
}

/// What the rules make of one member. It is reused from member to member, to spare allocations.
#[derive(Default)]
pub struct Decision<'a> {
    /// The member's source rows that could be converted, each with its verdict.
    pub row_ids: Vec<RowId>,
    pub verdicts: Vec<Verdict<'a>>,
    pub after: Member<'a>,
    /// Filled by [`Planner::read_before`], since most members do not need it.
    pub before: Member<'a>,
    /// For each stored version, its id and its cells from the markers on.
    pub version_ids: Vec<VersionId>,
    pub tails: Vec<Row<'a>>,
    pub model: Vec<Cell<'a>>,
    pub was_current: bool,
    pub missed: Option<Missed>,
    /// It is in no source row, and is listed as kept.
    pub is_kept: bool,
    pub relinked: Relinked,
    rows: Vec<SourceRow<'a>>,
    /// A member without its cells.
    bare: Member<'a>,
    /// The member's memory has been looked up, and is to be kept up to date.
    is_recalled: bool,
    recall: Recall,
    cancel: Option<&'a Cancel>,
}

impl<'a> Decision<'a> {
    /// The rules then stop amid a member's rows, so check `cancel` before relying on them.
    pub fn until(cancel: &'a Cancel) -> Self {
        Self {
            cancel: Some(cancel),
            ..Self::default()
        }
    }

    pub fn may_write(&self) -> bool {
        self.relinked.is_repointed
            || self.missed.is_some()
            || self.verdicts.iter().any(|verdict| verdict.reason.writes())
    }
}

impl<'a> Planner<'a> {
    #[inline]
    pub fn decide(self, member: MemberId, decision: &mut Decision<'a>) {
        let rules = &self.spec.rules;
        self.read_source_rows(member, decision);
        self.stored.versions.of(member, &mut decision.version_ids);
        self.read_versions(
            &decision.model,
            &decision.version_ids,
            &mut decision.after,
            &mut decision.tails,
        );
        decision.was_current = decision.after.current().is_some();
        self.recall(member, decision);
        let cancel = decision.cancel;
        rules.classify_with(
            &mut decision.after,
            &decision.rows,
            self.times.load_moment(),
            Effort::until(&|| cancel.is_some_and(Cancel::is_cancelled)),
            &mut decision.verdicts,
        );
        decision.missed = None;
        decision.is_kept = false;
        if decision.model.is_empty() && !self.source.has_skipped(member) {
            decision.is_kept = self.spec.lists_kept && rules.keeps_missing(&decision.after);
            decision.missed = rules.miss(&mut decision.after, self.times.load);
        }
        decision.relinked = Relinked::default();
        if let Some(hierarchy) = self.hierarchy
            && decision.after.fault().is_none()
        {
            self.read_before(decision);
            decision.relinked = hierarchy.relink(
                self.spec,
                &self.source.members,
                &decision.before,
                &mut decision.after,
            );
        }
    }

    /// Whether the member is surely current and unchanged, as most are, which spares deciding on it.
    /// Its only version must have the very bytes of its only row, so that no cell need be unpacked.
    #[inline]
    pub fn is_plainly_same(self, member: MemberId, decision: &mut Decision<'a>) -> bool {
        let Self {
            spec,
            source,
            stored,
            ..
        } = self;
        let has_other_work = self.hierarchy.is_some()
            || stored.arrivals.is_some()
            || spec.annotations.durable_key.is_some()
            || spec.erased.contains(source.members.key(member));
        if has_other_work {
            return false;
        }
        let (Some(id), Some(version)) = (
            source.converted.only_of(member),
            stored.versions.only_of(member),
        ) else {
            return false;
        };
        let Some(tail) = stored.tail_if_same(version) else {
            return false;
        };
        if source.faults.contains_key(&id) {
            return false;
        }
        decision.bare.versions.resize_with(1, Default::default);
        spec.read_markers(tail, &mut decision.bare.versions[0]);
        let row = SourceRow {
            time: source.time_of(spec, self.times, id),
            is_deletion: source.deletions.get(id as usize) == Some(&true),
            ..SourceRow::default()
        };
        spec.rules
            .is_surely_same(&decision.bare, &row, self.times.load_moment())
    }

    pub fn read_before(self, decision: &mut Decision<'a>) {
        self.read_versions(
            &decision.model,
            &decision.version_ids,
            &mut decision.before,
            &mut decision.tails,
        );
    }

    /// Notes what the journal is to remember. A decision that may write must have the member as it
    /// was before.
    #[inline]
    pub fn note_arrivals(self, member: MemberId, decision: &Decision<'a>, notes: &mut Notes) {
        if let Some(arrivals) = &self.stored.arrivals
            && decision.is_recalled
        {
            arrivals.note(
                &self.spec.rules,
                self.source.members.key(member),
                &decision.recall,
                decision.may_write().then_some(&decision.before),
                &decision.after,
                notes,
            );
        }
    }

    #[inline]
    fn recall(self, member: MemberId, decision: &mut Decision<'a>) {
        decision.is_recalled =
            self.stored.arrivals.is_some() && self.needs_memory(member, decision);
        let Some(arrivals) = self
            .stored
            .arrivals
            .as_ref()
            .filter(|_| decision.is_recalled)
        else {
            return decision.after.memory.clear();
        };
        let times = decision.rows.iter().map(|row| row.time);
        arrivals.recall(
            &self.spec.rules,
            self.source.members.key(member),
            times.fold(self.times.load, i64::min),
            &mut decision.after,
            &mut decision.recall,
        );
    }

    /// A member that is broken, or that the load cannot touch and may not have read in full, is
    /// left as it is remembered. A key that is pending names nobody yet.
    fn needs_memory(self, member: MemberId, decision: &Decision<'_>) -> bool {
        let is_untouched =
            decision.rows.is_empty() && self.spec.rules.is_surely_kept(&decision.after);
        !is_untouched
            && decision.after.fault().is_none()
            && !self.source.has_pending_key(self.spec, member)
    }

    /// The member as the table has it, and the ids of its versions.
    pub fn stored_member(self, member: MemberId) -> (Member<'a>, Vec<VersionId>) {
        let model: Vec<Cell<'a>> = self.source.model_row(member).collect();
        let mut ids = Vec::new();
        self.stored.versions.of(member, &mut ids);
        let mut stored = Member::default();
        self.read_versions(&model, &ids, &mut stored, &mut Vec::new());
        (stored, ids)
    }

    #[inline]
    fn read_source_rows(self, member: MemberId, decision: &mut Decision<'a>) {
        let source = self.source;
        source.converted.of(member, &mut decision.row_ids);
        let model_id = decision.row_ids.last().copied();
        decision.model.clear();
        decision.model.extend(source.model_row(member));
        decision
            .row_ids
            .retain(|row| !source.faults.contains_key(row));
        decision
            .rows
            .resize_with(decision.row_ids.len(), SourceRow::default);
        for (row, &id) in decision.rows.iter_mut().zip(&decision.row_ids) {
            row.cells.clear();
            if model_id == Some(id) {
                row.cells.extend_from_slice(&decision.model);
            } else {
                row.cells.extend(source.converted.row(id));
            }
            self.spec
                .erased
                .blank(source.members.key(member), &mut row.cells);
            let own_time = source.times.get(id as usize).copied();
            row.exact_time = own_time.unwrap_or(self.times.load);
            row.time = source.time_of(self.spec, self.times, id);
            row.is_deletion = source.deletions.get(id as usize) == Some(&true);
        }
    }

    #[inline]
    fn read_versions(
        self,
        model: &[Cell<'a>],
        ids: &[VersionId],
        member: &mut Member<'a>,
        tails: &mut Vec<Row<'a>>,
    ) {
        member.versions.resize_with(ids.len(), Default::default);
        tails.clear();
        for (version, id) in member.versions.iter_mut().zip(ids) {
            tails.push(self.stored.unpack(self.spec, *id, model, version));
        }
    }
}
