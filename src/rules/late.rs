//! Late rows, which act on a member's past.

use super::member::VersionsAround;
use super::{LateChange, Member, Reason, Rules, SourceRow, Verdict, Version};
use crate::choices::Role;

impl Rules {
    #[inline]
    pub(super) fn is_late(&self, member: &Member<'_>, row: &SourceRow<'_>) -> bool {
        self.is_dated && member.has_moved_past(row.time)
    }

    pub(super) fn apply_late<'a>(
        &self,
        member: &mut Member<'a>,
        row: &SourceRow<'a>,
    ) -> Verdict<'a> {
        let around = member.versions_around(row.time);
        let Some(reference) = around.covering.or(around.next) else {
            return Reason::Covered.into();
        };
        let stored = &member.versions[reference].cells;
        let differences = self.differences(stored, &row.cells, |role| {
            matches!(role, Role::Fixed | Role::Historical)
        });
        let is_in_gap = around.covering.is_none();
        let changes_history = is_in_gap || self.any_has_role(&differences, Role::Historical);

        if let Some(refusal) = self.refuse_fixed_change(&differences, changes_history) {
            return refusal.with(differences);
        }
        if !changes_history {
            return Reason::Covered.into();
        }
        if !is_in_gap && let Some(refusal) = self.refuse_previous_value(&differences) {
            return refusal.with(differences);
        }

        let mut late = LateChange {
            from: row.time,
            until: around.until,
        };
        let has_room = around
            .until
            .is_some_and(|until| !self.is_too_short(row.time, until));
        let reason = if let Some(covering) = around.covering
            && self.is_too_young_to_end(&member.versions[covering], row.time)
        {
            let version = &mut member.versions[covering];
            late.from = version.start.unwrap_or(row.time);
            self.write_late(version, row);
            Reason::CorrectsVersion
        } else if has_room {
            self.insert_version(member, &around, reference, row);
            Reason::Inserted
        } else {
            return Reason::NoRoom.with(differences);
        };
        self.update_current_columns(member);
        Verdict {
            reason,
            differences,
            late: Some(late),
        }
    }

    fn write_late<'a>(&self, version: &mut Version<'a>, row: &SourceRow<'a>) {
        self.write(version, row, |role| match role {
            // With `all_versions`, every version has the newest changing values already.
            Role::Changing => !self.all_versions,
            _ => role.is_updatable(),
        });
    }

    /// Adds a version in the past, with the fixed values of the one at `reference`. It follows on
    /// from the version before it, and cuts that short.
    fn insert_version<'a>(
        &self,
        member: &mut Member<'a>,
        around: &VersionsAround,
        reference: usize,
        row: &SourceRow<'a>,
    ) {
        let before = around.covering.or(around.preceding);
        let mut version = Version {
            cells: member.versions[before.unwrap_or(reference)].cells.clone(),
            start: Some(row.time),
            end: if self.has_end { around.until } else { None },
            ..Version::default()
        };
        self.write_late(&mut version, row);

        let newest = &member.versions[member.newest().unwrap_or(reference)];
        let reference = &member.versions[reference];
        for (at, attribute) in self.attributes.iter().enumerate() {
            match attribute.role {
                Role::Fixed => version.cells[at] = reference.cells[at],
                Role::Changing if self.all_versions => version.cells[at] = newest.cells[at],
                _ => {}
            }
            // A first version has no previous values.
            if before.is_none()
                && let Some(previous) = &attribute.previous
            {
                version.cells[previous.at] = row.cells[previous.at];
            }
        }

        if let Some(covering) = around.covering {
            self.end(&mut member.versions[covering], row.time);
        }
        member.versions.push(version);
    }

    /// Whether both rows are late and would correct the same version in place. Only the second
    /// then applies, or a rerun would bring back the first one's changing values.
    pub(super) fn correct_the_same_version(
        &self,
        member: &Member<'_>,
        row: &SourceRow<'_>,
        next: &SourceRow<'_>,
    ) -> bool {
        if row.is_deletion || next.is_deletion {
            return false;
        }
        if !self.is_too_short(row.time, next.time) || !member.has_moved_past(next.time) {
            return false;
        }
        member
            .covering(row.time)
            .is_some_and(|version| self.is_too_young_to_end(version, next.time))
    }
}
