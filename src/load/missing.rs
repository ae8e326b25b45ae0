//! Members that have left the source: the guard against an extract that is cut short, and the warnings.

use super::guard::FEW_MEMBERS;
use super::members::MemberId;
use super::plan::Plan;
use super::source_rows::RowId;
use crate::choices::MissingAction;
use crate::error::{Guarded, Problem};
use crate::text::{count, counted};

/// So few may go even if they are most of the members.
pub const ALWAYS_ALLOWED: u64 = 2;

impl Plan {
    /// The members acted on, as rows that follow the source's.
    pub fn missing_rows(&self) -> Vec<RowId> {
        (self.outputs.len() as RowId..)
            .take(self.tally.missing.len())
            .collect()
    }

    pub(super) fn missing_member(&self, row: RowId) -> Option<MemberId> {
        self.tally
            .missing
            .get((row as usize).checked_sub(self.outputs.len())?)
            .copied()
    }

    pub(super) fn missing_guard(&self) -> Option<Problem> {
        let (missing, most) = (self.tally.missing_count(), self.spec.max_missing_percent);
        let first = *self.tally.missing.first()?;
        let percent = missing as f64 * 100.0 / self.tally.current_members as f64;
        let doubt = match self.source.first_without_key {
            _ if self.tally.counts.total() == 0 => "the source has no rows".to_string(),
            Some(row) => format!(
                "the rejected row on line {} has no readable key, and may be one of them",
                self.source.lines[row as usize]
            ),
            None if percent > most
                && (missing > FEW_MEMBERS || (missing > ALWAYS_ALLOWED && percent > 50.0)) =>
            {
                format!(
                    "that is {percent:.1}% of the {} current ones, and missing.max_percent is {most}",
                    count(self.tally.current_members)
                )
            }
            None => return None,
        };
        let verb = if self.spec.rules.missing == MissingAction::Expire {
            "expire"
        } else {
            "flag"
        };
        let message = format!(
            "the load would {verb} {}, such as {}, but {doubt}",
            counted(missing, "missing member"),
            self.describe_member(first)
        );
        let hint = "Check that the source is complete. If they have really gone, run with --allow-missing.";
        Some(Problem {
            guard: Some(Guarded::MissingMembers),
            ..Problem::new(message).hint(hint)
        })
    }

    pub(super) fn missing_warnings(&self) -> impl Iterator<Item = String> {
        let warning = |(members, more, why): (&Vec<MemberId>, u64, &str)| {
            let first = self.describe_member(*members.first()?);
            Some(format!(
                "{} left as current, {why}; such as {first}",
                counted(members.len() as u64 + more, "missing member")
            ))
        };
        let too_young = (
            &self.tally.missing_too_young,
            self.tally.unlisted.missing_too_young,
            "for a later load, as a version too young to end would have no length",
        );
        [
            too_young,
            (
                &self.tally.missing_broken,
                self.tally.unlisted.missing_broken,
                "as the history is broken",
            ),
        ]
        .into_iter()
        .filter_map(warning)
    }
}
