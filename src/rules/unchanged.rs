//! When a member fares the same, whatever its expired versions hold. A load then need not read them.
//!
//! Of the member given here, any expired version without a fault may be absent.

use super::{LoadMoment, Member, Memory, Rules, SourceRow, Version};
use crate::choices::{Holds, MissingAction, Role};
use crate::value::Ticks;

impl Rules {
    /// Whether [`Self::classify_with`] is sure to find the member's only row the same as its current
    /// version.
    pub fn is_surely_same(
        &self,
        member: &Member<'_>,
        row: &SourceRow<'_>,
        load: LoadMoment,
    ) -> bool {
        let Some(version) = self.plain_current(member, row, load) else {
            return false;
        };
        if self.holds != Some(Holds::State) && self.is_late(member, row) {
            return false;
        }
        let differences = self.differences(&version.cells, &row.cells, Role::is_tracked);
        differences
            .iter()
            .all(|each| self.attributes[each.attribute].is_silent(each.new))
    }

    /// Whether the member's only row can do no more than overwrite its current version, or follow it
    /// with another. The member has its memory, and no absent version reaches beyond `past`.
    pub fn changes_only_current(
        &self,
        member: &Member<'_>,
        row: &SourceRow<'_>,
        load: LoadMoment,
        past: Ticks,
    ) -> bool {
        let Some(version) = self.plain_current(member, row, load) else {
            return false;
        };
        let Memory {
            rows,
            deletions,
            first_row,
            ..
        } = &member.memory;
        let mut times = rows
            .iter()
            .chain(deletions)
            .chain(first_row)
            .chain(&version.start);
        let is_newest = past < row.time && times.all(|time| *time < row.time);
        let reaches_back = self.all_versions
            || self.keeps_on_null
            || self.attributes.iter().any(|each| each.current.is_some());
        is_newest && !reaches_back
    }

    /// The current version, unless the member or the row calls for a rule of its own.
    fn plain_current<'m, 'a>(
        &self,
        member: &'m Member<'a>,
        row: &SourceRow<'_>,
        load: LoadMoment,
    ) -> Option<&'m Version<'a>> {
        let current = member.current()?;
        let version = &member.versions[current];
        let is_special = row.is_deletion
            || member.fault().is_some()
            || member.is_placeholder(current, self)
            || version.flagged_missing
            || self.may_doubt_stamp(row.time, load);
        (!is_special).then_some(version)
    }

    /// Whether [`Self::miss`] is sure to do nothing.
    pub fn is_surely_kept(&self, member: &Member<'_>) -> bool {
        let Some(current) = member.current() else {
            return true;
        };
        // A version without values is no placeholder if its member has others.
        self.missing == MissingAction::Keep
            || (self.is_never_missing(member, current) && !member.is_placeholder(current, self))
    }

    /// Whether a row of this time is compared with any version that starts then.
    pub fn may_doubt_stamp(&self, time: Ticks, load: LoadMoment) -> bool {
        self.is_dated && self.holds.is_none() && time < load.day
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_needs_the_past_unless_it_is_newer_than_all_that_is_known() {
        let rules = Rules {
            is_dated: true,
            holds: Some(Holds::Changes),
            ..Rules::default()
        };
        let row = SourceRow {
            time: 20,
            ..SourceRow::default()
        };
        let does_without = |start, past, remember: fn(&mut Memory)| {
            let mut member = Member::default();
            member.versions.push(Version {
                current: true,
                start: Some(start),
                ..Version::default()
            });
            remember(&mut member.memory);
            rules.changes_only_current(&member, &row, LoadMoment { time: 30, day: 30 }, past)
        };
        assert!(does_without(19, 19, |memory| memory.deletions.push(19)));
        assert!(!does_without(20, 19, |_| {}));
        assert!(!does_without(19, 20, |_| {}));
        assert!(!does_without(19, 19, |memory| memory.rows.push(21)));
        assert!(!does_without(19, 19, |memory| memory.deletions.push(20)));
        assert!(!does_without(19, 19, |memory| memory.first_row = Some(21)));
    }
}
