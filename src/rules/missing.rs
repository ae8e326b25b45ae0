//! Members that are in no source row.

use super::{Member, Rules};
use crate::choices::MissingAction;
use crate::value::Ticks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missed {
    /// Expired or flagged.
    ActedOn,
    TooYoungToEnd,
    Broken,
}

impl Rules {
    /// Gives nothing for a member that the action does not apply to.
    pub fn miss(&self, member: &mut Member<'_>, load_time: Ticks) -> Option<Missed> {
        let current = member
            .current()
            .filter(|_| self.missing != MissingAction::Keep)?;
        let (is_placeholder, is_broken) = (
            member.is_placeholder(current, self),
            member.fault().is_some(),
        );
        let version = &mut member.versions[current];
        // Keys below 1 are a warehouse's own members, such as Unknown.
        if is_placeholder
            || version.flagged_missing
            || version.surrogate_key.is_some_and(|key| key < 1)
        {
            return None;
        }
        match self.missing {
            _ if is_broken => return Some(Missed::Broken),
            MissingAction::Expire if self.is_too_young_to_end(version, load_time) => {
                return Some(Missed::TooYoungToEnd);
            }
            MissingAction::Expire => self.end(version, load_time),
            MissingAction::Flag | MissingAction::Keep => version.flagged_missing = true,
        }
        Some(Missed::ActedOn)
    }
}
