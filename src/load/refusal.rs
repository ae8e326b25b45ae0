//! What in a plan stops the load, and what deserves a warning.

use super::plan::Plan;
use super::source_rows::RowId;
use crate::choices::OnFixedChange;
use crate::error::{Error, ErrorKind, Problem};
use crate::rules::{Fault, Output, Reason};
use crate::text::counted;

const EXAMPLES: usize = 5;

/// The guards that the user has lifted for one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allowed {
    pub missing: bool,
    pub mass_change: bool,
}

impl Plan {
    pub(super) fn refusal(&self, allowed: Allowed) -> Option<Error> {
        let mut problems = Vec::from_iter(self.foreign_flag().into_iter().chain(self.cycle()));
        let rejected = self.tally.counts[Output::Rejected];
        if rejected > self.spec.max_rejected {
            let rows = self.rows_of(Output::Rejected);
            problems.extend(self.examples(&rows));
            let message = format!(
                "{} rejected, and source.max_rejected is {}",
                were(rejected),
                self.spec.max_rejected
            );
            problems.push(Problem::new(message).hint(
                "Correct the rows, or raise source.max_rejected. --outputs DIR lists them all.",
            ));
        }
        if !self.tally.conflicts.is_empty() {
            problems.extend(self.examples(&self.tally.conflicts));
            let message = format!(
                "{} in conflict with another of the same key",
                were(self.tally.conflicts.len() as u64 + self.tally.unlisted.conflicts)
            );
            problems.push(Problem::new(message).hint(
                "Remove the duplicates, add a column to the key, or set source.duplicates to \"first\" or \"last\".",
            ));
        }
        let fixed = self.tally.counts[Output::Fixed];
        if fixed > 0 && self.spec.rules.on_fixed_change == OnFixedChange::Fail {
            problems.extend(self.examples(&self.rows_of(Output::Fixed)));
            problems.push(Problem::new(format!("{} would change a fixed column", counted(fixed, "row"))).hint(
                "Correct the source, give the column another role, or set fixed.on_change to \"skip-row\" or \"keep\".",
            ));
        }
        if !allowed.mass_change {
            problems.extend(self.mass_changes());
        }
        if !allowed.missing {
            problems.extend(self.missing_guard());
        }
        let of_table = self.table_problems();
        let kind = if of_table.is_empty() {
            ErrorKind::Data
        } else {
            ErrorKind::Config
        };
        let problems = [of_table, problems].concat();
        (!problems.is_empty()).then(|| Error::new(kind, problems))
    }

    /// Why the table would refuse the added rows.
    fn table_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        if self.spec.table.triggers.is_empty() {
            problems.extend(self.unfilled());
        }
        if self.tally.adds_later_versions {
            problems.extend(self.spec.no_second_version());
        }
        problems
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notes.clone();
        let rejected = self.tally.counts[Output::Rejected];
        if (1..=self.spec.max_rejected).contains(&rejected) {
            warnings.push(format!(
                "{} rejected and left out; {}",
                were(rejected),
                self.first_of(&self.rows_of(Output::Rejected))
            ));
        }
        let dropped = &self.tally.dropped;
        if !dropped.is_empty() && self.spec.rules.on_fixed_change == OnFixedChange::SkipRow {
            let count = were(dropped.len() as u64 + self.tally.unlisted.dropped);
            warnings.push(format!(
                "{count} skipped for a fixed change, which drops other changes too; {}",
                self.first_of(dropped)
            ));
        }
        if !self.tally.late.is_empty() {
            let (late, first) = (
                counted(self.tally.late.len() as u64, "late row"),
                self.first_of(&self.tally.late),
            );
            warnings.push(format!("{late} changed the past, so facts of those periods may need new keys (--outputs lists them in late.csv); {first}"));
        }
        warnings.extend(self.missing_warnings());
        if let Some(first) = self
            .tally
            .orphans
            .first()
            .and_then(|member| self.unknown_parent(*member))
        {
            warnings.push(format!(
                "{} with an unknown parent, which stays NULL; such as {first}",
                counted(self.tally.orphans.len() as u64, "member")
            ));
        }
        warnings.extend(self.lookalike_warning());
        if !self.spec.table.triggers.is_empty() {
            warnings.extend(
                self.unfilled()
                    .map(|each| each.message + ", unless a trigger does"),
            );
        }
        warnings
    }

    fn first_of(&self, rows: &[RowId]) -> String {
        let first = self
            .examples(rows)
            .next()
            .map(|example| example.message)
            .unwrap_or_default();
        format!(
            "{} {first}",
            if rows.len() > 1 {
                "the first is"
            } else {
                "it is"
            }
        )
    }

    fn examples(&self, rows: &[RowId]) -> impl Iterator<Item = Problem> {
        rows.iter().take(EXAMPLES).map(|&row| {
            let explanation = self.explain(row);
            let message = format!(
                "line {} ({}): {}",
                explanation.line,
                explanation.key,
                explanation.why()
            );
            let hint = self
                .verdict_of(row)
                .and_then(|(_, verdict)| remedy(verdict.reason));
            Problem {
                hint: hint.map(Into::into),
                ..Problem::new(message)
            }
        })
    }

    /// With another spelling of the flag, every member would look expired and be added again.
    fn foreign_flag(&self) -> Option<Problem> {
        let (flag, found) = (
            self.spec.markers.current.as_ref()?,
            self.stored.foreign_flag()?,
        );
        let message = format!(
            "no row has {} = {}, and some have {}, which the config does not know",
            flag.column.name,
            flag.value(true).quoted(),
            found.quoted()
        );
        let hint = "Set history.current_value and history.expired_value to the values that the table uses.";
        Some(Problem::new(message).hint(hint).at(&["history", "flag"]))
    }

    fn unfilled(&self) -> Option<Problem> {
        let columns = self.spec.unfilled(self.tally.adds_first_versions);
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let message = format!(
            "nothing fills NOT NULL {} in the rows to be added",
            names.join(", ")
        );
        let hint =
            "Map it under [columns], carry it with a `default`, or give it a default in the table.";
        (self.tally.rows_added > 0 && !names.is_empty())
            .then(|| Problem::new(message).hint(hint).at(&["columns"]))
    }
}

fn were(rows: u64) -> String {
    format!(
        "{} {}",
        counted(rows, "row"),
        if rows == 1 { "was" } else { "were" }
    )
}

fn remedy(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::Backwards { is_end: true, .. } => {
            "If that end is how the table marks a current version, set history.open_end to it. Otherwise load as of a later time."
        }
        Reason::Backwards { .. } => {
            "Load as of a later time: check --as-of, history.as_of and history.clock."
        }
        Reason::Broken(Fault::FlagDisagrees) => {
            "Check that history.open_end and history.current_value are what the table uses, or mend the member's rows."
        }
        Reason::Broken(Fault::UnknownFlag) => {
            "`dimwiz check --repair-sql` prints the statements that fill the flag."
        }
        Reason::DoubtfulStamp => {
            "Set source.holds: \"state\" if a value can change without its stamp, \"changes\" if such a row is a correction."
        }
        Reason::PreviousMisfit(_) => {
            "Give the previous column the type of the column that it follows."
        }
        Reason::NoRoom | Reason::TooYoungToEnd => {
            "Correct the row's time, or keep history in finer columns or with a smaller history.end_gap."
        }
        Reason::Broken(_) => {
            "Mend the member's rows in the table, and check that the config names the whole business key."
        }
        _ => return None,
    })
}
