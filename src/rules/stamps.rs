//! A row's time that may be stale: the source has changed a value, and not its stamp.

use super::{LoadMoment, Member, Reason, Rules, SourceRow, Verdict};
use crate::choices::{Holds, Role};

impl Rules {
    /// Whether a member's newest row tells its state now, and its time cannot say since when.
    pub(super) fn is_stale_state(&self, member: &Member<'_>, newest: &SourceRow<'_>) -> bool {
        if self.holds != Some(Holds::State) {
            return false;
        }
        match member.current() {
            // A placeholder's start is only when a fact first named it.
            Some(at)
                if member.versions.len() == 1
                    && member.is_placeholder(at, self)
                    && !newest.is_deletion =>
            {
                false
            }
            Some(at) => Some(newest.time) <= member.versions[at].start,
            None => member.is_late(newest.time),
        }
    }

    /// A row at a stored version's very start may correct that version, or have a stale stamp. Only `source.holds` can
    /// tell, unless the version began on the load's own day. The first `stored` versions are those of the table.
    pub(super) fn doubt_stamp<'a>(
        &self,
        member: &Member<'a>,
        stored: usize,
        row: &SourceRow<'a>,
        next: Option<&SourceRow<'a>>,
        load: LoadMoment,
    ) -> Option<Verdict<'a>> {
        if !self.is_dated || self.holds.is_some() || row.is_deletion || row.time >= load.day {
            return None;
        }
        let at = member.versions[..stored]
            .iter()
            .rposition(|version| version.start == Some(row.time))?;
        let version = &member.versions[at];
        // On a rerun, the version has the values of a row that follows within the end gap.
        let is_corrected_again = next
            .is_some_and(|next| !next.is_deletion && self.is_too_young_to_end(version, next.time));
        if is_corrected_again || member.is_placeholder(at, self) {
            return None;
        }
        let differences =
            self.differences(&version.cells, &row.cells, |role| role == Role::Historical);
        (!differences.is_empty()).then(|| Reason::DoubtfulStamp.with(differences))
    }
}
