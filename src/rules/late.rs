//! Rows that act on the past: late changes, and deletions.

use super::edit::is_from_source;
use super::{LateChange, Member, Reason, Rules, SourceRow, Verdict, Version};
use crate::choices::{OnFixedChange, Role};
use crate::value::Ticks;

impl Rules {
    pub(super) fn apply_late<'a>(
        &self,
        member: &mut Member<'a>,
        row: &SourceRow<'a>,
    ) -> Verdict<'a> {
        let place = member.place_of(row.time);
        let Some(reference) = place.covering.or(place.next) else {
            return Reason::Covered.into();
        };
        let differences = self.differences(&member.versions[reference].cells, &row.cells, |role| {
            matches!(role, Role::Fixed | Role::Historical)
        });
        let changes_history =
            place.covering.is_none() || self.any_has_role(&differences, Role::Historical);
        if self.any_has_role(&differences, Role::Fixed)
            && !(self.on_fixed_change == OnFixedChange::Keep && changes_history)
        {
            return Reason::FixedDiffers {
                drops_changes: changes_history,
            }
            .with(differences);
        }
        if !changes_history {
            return Reason::Covered.into();
        }
        if let Some(refusal) = self
            .copy_misfit(&differences)
            .filter(|_| place.covering.is_some())
        {
            return refusal.with(differences);
        }
        // With all_versions, every version already has the newest changing values.
        let is_written = |role| {
            is_from_source(role)
                && role != Role::Fixed
                && !(self.all_versions && role == Role::Changing)
        };
        let mut late = LateChange {
            from: row.time,
            until: place.until,
        };
        let reason = match place.covering.map(|at| &mut member.versions[at]) {
            Some(version) if self.is_too_young_to_end(version, row.time) => {
                late.from = version.start.unwrap_or(row.time);
                self.write(version, &row.cells, is_written);
                Reason::CorrectsVersion
            }
            _ if place
                .until
                .is_none_or(|until| self.is_too_short(row.time, until)) =>
            {
                return Reason::NoRoom.with(differences);
            }
            _ => {
                let version = self.late_version(
                    member,
                    reference,
                    place.covering.or(place.preceding),
                    row,
                    is_written,
                );
                place
                    .covering
                    .into_iter()
                    .for_each(|at| self.end(&mut member.versions[at], row.time));
                member.versions.push(Version {
                    end: place.until.filter(|_| self.has_end),
                    ..version
                });
                Reason::Inserted
            }
        };
        self.spread_newest_values(member);
        Verdict {
            reason,
            differences,
            late: Some(late),
        }
    }

    /// It has the fixed values of `reference`, and follows on from the version `before` it, where there is one.
    fn late_version<'a>(
        &self,
        member: &Member<'a>,
        reference: usize,
        before: Option<usize>,
        row: &SourceRow<'a>,
        is_written: impl Fn(Role) -> bool,
    ) -> Version<'a> {
        let cells_of = |at: usize| &member.versions[at].cells[..];
        let mut version = Version {
            cells: cells_of(before.unwrap_or(reference)).to_vec(),
            start: Some(row.time),
            ..Version::default()
        };
        self.write(&mut version, &row.cells, is_written);
        let newest = member.in_order().last().copied().unwrap_or(reference);
        for (at, attribute) in self.attributes.iter().enumerate() {
            match attribute.role {
                Role::Fixed => version.cells[at] = cells_of(reference)[at],
                Role::Changing if self.all_versions => version.cells[at] = cells_of(newest)[at],
                _ => {}
            }
            if let (Some(previous), None) = (&attribute.previous, before) {
                version.cells[previous.at] = row.cells[previous.at];
            }
        }
        version
    }

    /// Whether both rows are late and would correct the same version in place. Only the second then applies, or a
    /// rerun would bring back the first one's changing values.
    pub(super) fn corrects_again(
        &self,
        member: &Member<'_>,
        row: &SourceRow<'_>,
        next: &SourceRow<'_>,
    ) -> bool {
        let covering = || {
            member
                .place_of(row.time)
                .covering
                .map(|at| &member.versions[at])
        };
        let is_near =
            self.is_too_short(row.time, next.time) && !row.is_deletion && !next.is_deletion;
        is_near
            && member.is_late(next.time)
            && covering().is_some_and(|version| self.is_too_young_to_end(version, next.time))
    }

    pub(super) fn apply_deletion<'a>(
        &self,
        member: &mut Member<'a>,
        row: &SourceRow<'a>,
    ) -> Verdict<'a> {
        let at = if self.is_dated {
            member.place_of(row.time).covering
        } else {
            member.current()
        };
        self.delete(member, at, row.time)
    }

    /// Ends the version at `at`, if there is one.
    pub(super) fn delete<'a>(
        &self,
        member: &mut Member<'a>,
        at: Option<usize>,
        time: Ticks,
    ) -> Verdict<'a> {
        let Some(at) = at else {
            return Reason::NothingToEnd.into();
        };
        let until = member.place_of(time).until;
        let version = &mut member.versions[at];
        if self.is_too_young_to_end(version, time) {
            return Reason::TooYoungToEnd.into();
        }
        let late = (!version.current).then_some(LateChange { from: time, until });
        self.end(version, time);
        Verdict {
            late,
            ..Reason::Deletes.into()
        }
    }
}
