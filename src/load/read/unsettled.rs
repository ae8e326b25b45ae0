//! The members of a source on which the versions that a scan has left out may bear.

use crate::dimension::{MemberId, Spec, Times, expired};
use crate::journal::arrivals::Recall;
use crate::load::pipeline::in_parallel;
use crate::load::rows::{RowId, SourceRows, StoredRows, VersionId};
use crate::rules::{Member, SourceRow};
use crate::value::{Cell, Ticks};

pub fn members(
    spec: &Spec,
    times: &Times,
    source: &SourceRows,
    stored: &StoredRows,
) -> Vec<MemberId> {
    let parts = in_parallel(source.members.len(), |part| {
        let mut judge = Judge {
            spec,
            times,
            source,
            stored,
            past: writes_without_past(spec).then(|| expired::latest_time(spec, times)),
            durable_key_at: spec.durable_key_in_tail(),
            ids: Vec::new(),
            row: SourceRow::default(),
            member: Member::default(),
            recall: Recall::default(),
        };
        let members = part.start as MemberId..part.end as MemberId;
        Vec::from_iter(members.filter(|member| !judge.is_settled(*member)))
    });
    parts.concat()
}

/// Whether a change is written and its facts are moved the same, whatever the member's past.
fn writes_without_past(spec: &Spec) -> bool {
    spec.markers.number.is_none()
        && spec.annotations.durable_key.is_none()
        && spec.annotations.reason.is_none()
        && spec.config.fact.is_empty()
}

struct Judge<'a> {
    spec: &'a Spec,
    times: &'a Times,
    source: &'a SourceRows,
    stored: &'a StoredRows,
    /// Until when the absent versions may reach, if a change can do without them.
    past: Option<Ticks>,
    durable_key_at: Option<usize>,
    /// These are reused from member to member.
    ids: Vec<VersionId>,
    row: SourceRow<'a>,
    member: Member<'a>,
    recall: Recall,
}

impl Judge<'_> {
    fn is_settled(&mut self, id: MemberId) -> bool {
        let Self { spec, source, .. } = *self;
        let Some(row) = self.only_sound_row(id) else {
            return false;
        };
        self.row.cells.clear();
        self.row.cells.extend(source.converted.row(row));
        self.row.time = source.time_of(spec, self.times, row);
        self.row.is_deletion = source.deletions.get(row as usize) == Some(&true);
        if self.read_versions(id) {
            return false;
        }
        let key = source.members.key(id);
        spec.erased.blank(key, &mut self.row.cells);
        let load = self.times.load_moment();
        if spec.rules.is_surely_same(&self.member, &self.row, load) {
            return true;
        }
        let Some(past) = self.past else {
            return false;
        };
        if let Some(arrivals) = &self.stored.arrivals {
            let since = self.row.time;
            arrivals.recall(&spec.rules, key, since, &mut self.member, &mut self.recall);
        }
        spec.rules
            .changes_only_current(&self.member, &self.row, load, past)
    }

    /// One that may be cut off is compared with the version of its time.
    fn only_sound_row(&self, member: MemberId) -> Option<RowId> {
        let source = self.source;
        let row = source.converted.only_of(member)?;
        let is_open = source
            .open_rows
            .binary_search_by_key(&row, |open| open.row)
            .is_ok();
        (!is_open && !source.faults.contains_key(&row)).then_some(row)
    }

    /// Gives whether one of them lacks its durable key.
    fn read_versions(&mut self, member: MemberId) -> bool {
        self.stored.versions.of(member, &mut self.ids);
        self.member.memory.clear();
        let versions = &mut self.member.versions;
        versions.resize_with(self.ids.len(), Default::default);
        let mut lacks_durable_key = false;
        for (version, id) in versions.iter_mut().zip(&self.ids) {
            let mut tail = self.stored.unpack(self.spec, *id, &self.row.cells, version);
            let durable_key = self.durable_key_at.and_then(|at| tail.nth(at));
            lacks_durable_key |= durable_key.is_some_and(Cell::is_null);
        }
        lacks_durable_key
    }
}
