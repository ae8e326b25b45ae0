//! Rows that say that a member was deleted.

use super::{LateChange, Member, Reason, Rules, Verdict};
use crate::value::Ticks;

impl Rules {
    /// Ends the version of the deletion's time or, in a source without times, the current one.
    pub(super) fn apply_deletion<'a>(&self, member: &mut Member<'a>, time: Ticks) -> Verdict<'a> {
        let at = if self.is_dated {
            member.versions_around(time).covering
        } else {
            member.current()
        };
        self.delete(member, at, time)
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
        if self.is_too_young_to_end(&member.versions[at], time) {
            return Reason::TooYoungToEnd.into();
        }
        let mut verdict = Verdict::from(Reason::Deletes);
        if !member.versions[at].current {
            let until = member.versions_around(time).until;
            verdict.late = Some(LateChange { from: time, until });
        }
        self.end(&mut member.versions[at], time);
        verdict
    }
}
