//! The few ways in which the rules change a member's versions.

use super::{Difference, Member, Mirror, Reason, Rules, SourceRow, Version};
use crate::choices::Role;
use crate::value::{Cell, Ticks};

/// A key keeps its stored spelling, and a carried column has no source.
pub(super) fn is_from_source(role: Role) -> bool {
    role.is_tracked() || role == Role::Untracked
}

impl Rules {
    #[inline]
    pub fn differences<'a>(
        &self,
        old: &[Cell<'a>],
        new: &[Cell<'a>],
        counts: impl Fn(Role) -> bool,
    ) -> Vec<Difference<'a>> {
        let pairs = old.iter().zip(new).zip(&self.attributes).enumerate();
        pairs
            .filter(|(_, ((old, new), attribute))| !old.same(**new) && counts(attribute.role))
            .map(|(attribute, ((&old, &new), _))| Difference {
                attribute,
                old,
                new,
            })
            .collect()
    }

    pub(super) fn any_has_role(&self, differences: &[Difference<'_>], role: Role) -> bool {
        differences
            .iter()
            .any(|each| self.attributes[each.attribute].role == role)
    }

    /// A cell that holds the same value stays as it is stored. One that changes moves to its previous column.
    pub(super) fn write<'a>(
        &self,
        version: &mut Version<'a>,
        cells: &[Cell<'a>],
        is_written: impl Fn(Role) -> bool,
    ) {
        for Difference {
            attribute,
            old,
            new,
        } in self.differences(&version.cells, cells, is_written)
        {
            version.cells[attribute] = new;
            if let Some(previous) = self.attributes[attribute]
                .previous
                .as_ref()
                .filter(|previous| previous.holds(old))
            {
                version.cells[previous.at] = old;
            }
        }
    }

    /// An old value that its previous column cannot hold.
    pub(super) fn copy_misfit(&self, differences: &[Difference<'_>]) -> Option<Reason> {
        let misfits = |each: &&Difference<'_>| {
            self.attributes[each.attribute]
                .previous
                .as_ref()
                .is_some_and(|previous| !previous.holds(each.old))
        };
        differences
            .iter()
            .find(misfits)
            .map(|difference| Reason::PreviousMisfit(difference.attribute))
    }

    /// Adds a current version that takes from the one at `replaced` what it does not take from `row`.
    pub(super) fn add_version<'a>(
        &self,
        member: &mut Member<'a>,
        replaced: usize,
        row: &SourceRow<'a>,
        from_row: impl Fn(Role) -> bool,
    ) {
        let mut version = Version {
            cells: member.versions[replaced].cells.clone(),
            current: true,
            start: self.has_start.then_some(row.time),
            number: Some(member.next_number()),
            ..Version::default()
        };
        self.write(&mut version, &row.cells, from_row);
        member.versions.push(version);
    }

    pub(super) fn end(&self, version: &mut Version<'_>, time: Ticks) {
        version.current = false;
        version.end = self.has_end.then_some(time);
    }

    pub(super) fn is_too_young_to_end(&self, version: &Version<'_>, time: Ticks) -> bool {
        version
            .start
            .is_some_and(|start| self.is_too_short(start, time))
    }

    pub(super) fn is_too_short(&self, start: Ticks, end: Ticks) -> bool {
        end.saturating_sub(start) < self.end_gap.max(1)
    }

    pub(super) fn reach_older_versions<'a>(&self, member: &mut Member<'a>, row: &SourceRow<'a>) {
        for version in member.versions.iter_mut().filter(|_| self.all_versions) {
            self.write(version, &row.cells, |role| role == Role::Changing);
        }
    }

    /// Type 6: every version gets the newest one's values in the current columns.
    pub(super) fn spread_newest_values(&self, member: &mut Member<'_>) {
        for (at, current) in self
            .attributes
            .iter()
            .enumerate()
            .filter_map(|(at, each)| Some((at, each.current.as_ref()?)))
        {
            let Some(newest) = member
                .in_order()
                .last()
                .map(|newest| member.versions[*newest].cells[at])
            else {
                return;
            };
            for version in member
                .versions
                .iter_mut()
                .filter(|version| current.holds(newest) && !version.cells[current.at].same(newest))
            {
                version.cells[current.at] = newest;
            }
        }
    }
}

impl Mirror {
    pub fn holds(&self, cell: Cell<'_>) -> bool {
        let value = cell.value();
        if value.is_null() {
            self.nullable
        } else {
            self.ty
                .convert(value.clone(), &Default::default())
                .is_ok_and(|held| held == value)
        }
    }
}
