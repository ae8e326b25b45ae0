//! Looking into a plan: its columns, its rows, and a member's history before and after.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::pipeline::in_parallel;
use super::plan::{Plan, Replay};
use super::report::{ColumnCount, Example, LoadReport};
use super::source_rows::RowId;
use super::timeline::Timeline;
use crate::rules::{Member, Output, Version};
use crate::value::{Cell, Value};

const EXAMPLES_PER_OUTPUT: usize = 2;

impl Plan {
    /// In the source's order.
    pub fn rows_of(&self, output: Output) -> Vec<RowId> {
        self.each_row_of(output).collect()
    }

    fn each_row_of(&self, output: Output) -> impl Iterator<Item = RowId> {
        (0..)
            .zip(&self.outputs)
            .filter(move |(_, each)| **each == output)
            .map(|(row, _)| row)
    }

    /// A source row's mapped cells, or those of a missing member's current version.
    pub(super) fn cells_of(&self, row: RowId) -> Vec<Cell<'_>> {
        let Some(member) = self.missing_member(row) else {
            return self.source.converted.row(row).collect();
        };
        self.replayed(member)
            .before
            .versions
            .into_iter()
            .find(|version| version.current)
            .unwrap_or_default()
            .cells
    }

    /// The row's line, and the values of its key. Cheaper than an explanation.
    pub fn label(&self, row: RowId) -> (u64, String) {
        let parts = self
            .cells_of(row)
            .into_iter()
            .take(self.spec.key_count)
            .map(|cell| cell.value().to_string());
        (
            self.source
                .lines
                .get(row as usize)
                .copied()
                .unwrap_or_default(),
            crate::text::excerpt(&parts.collect::<Vec<_>>().join(", ")),
        )
    }

    /// Those of `rows` with a value that holds `text`, whatever its case.
    pub fn search(&self, rows: &[RowId], text: &str) -> Vec<RowId> {
        let wanted = text.to_lowercase();
        let search = |part: std::ops::Range<usize>| {
            let mut shown = String::new();
            let mut holds = |value: Value<'_>| {
                shown.clear();
                let _ = write!(shown, "{value}");
                shown.make_ascii_lowercase();
                if shown.is_ascii() {
                    shown.contains(&wanted)
                } else {
                    shown.to_lowercase().contains(&wanted)
                }
            };
            let matches = |row: &RowId| {
                self.cells_of(*row).iter().any(|cell| holds(cell.value()))
                    || self
                        .source
                        .faults
                        .get(row)
                        .is_some_and(|fault| holds(Value::text(fault)))
            };
            rows[part]
                .iter()
                .copied()
                .filter(matches)
                .collect::<Vec<_>>()
        };
        in_parallel(rows.len(), search).concat()
    }

    /// The row's member as the table has it, and as the load leaves it. A row without a key has no member.
    pub fn timelines(&self, row: RowId) -> Option<(Timeline, Timeline)> {
        let replay = self.replayed(
            self.missing_member(row)
                .or_else(|| self.source.member_of(&self.spec, row))?,
        );
        let Replay { before, after, .. } = &replay;
        let remark = |at: usize| match before.versions.get(at) {
            None => Some("added"),
            Some(stored) => self
                .changes(stored, &after.versions[at])
                .any(|new| new.is_some())
                .then_some("changed"),
        };
        Some((
            Timeline::new(&self.spec, before, after, |_| None),
            Timeline::new(&self.spec, after, after, remark),
        ))
    }

    /// The part of a load's report that the plan knows.
    pub(super) fn report(&self) -> LoadReport {
        LoadReport {
            as_of: self.times.shown(&self.spec).to_string(),
            started: self.times.real.in_rfc_3339(),
            read: self.tally.counts.total(),
            outputs: self.tally.counts,
            missing: self.tally.missing_count(),
            late: self.tally.late.len() as u64,
            repointed: self.tally.repointed,
            rows_added: self.tally.rows_added,
            rows_updated: self.tally.rows_updated,
            columns: self.column_counts(),
            examples: self.example_rows(),
            warnings: self.warnings(),
            ..LoadReport::default()
        }
    }

    /// The columns that differ in some row, with an example of each.
    fn column_counts(&self) -> Vec<ColumnCount> {
        let count = |(mapped, tally): (&super::spec::Mapped, &super::tally::ColumnTally)| {
            let differences = tally
                .example
                .map(|row| self.explain(row).differences)
                .unwrap_or_default();
            let example = differences
                .iter()
                .find(|change| change.column == mapped.column.name)
                .map(|change| change.values());
            let example = (tally.rows > 0).then(|| example.unwrap_or_default())?;
            Some(ColumnCount {
                column: mapped.column.name.clone(),
                role: mapped.role,
                rows: tally.rows,
                slight: tally.slight,
                example,
            })
        };
        self.spec
            .mapped
            .iter()
            .zip(&self.tally.columns)
            .filter_map(count)
            .collect()
    }

    fn example_rows(&self) -> Vec<Example> {
        let is_shown =
            |output: &Output| *output != Output::Unchanged && self.tally.counts[*output] > 0;
        let rows = Output::ALL
            .into_iter()
            .filter(is_shown)
            .flat_map(|output| self.each_row_of(output).take(EXAMPLES_PER_OUTPUT));
        let example = |row| {
            let explanation = self.explain(row);
            Example {
                output: explanation.output_name(),
                line: explanation.line,
                reason: explanation.why(),
                key: explanation.key,
            }
        };
        rows.map(example).collect()
    }

    /// The same for two plans that make the same changes, whatever their load times and the order of their rows.
    pub fn fingerprint(&self) -> u64 {
        fn hash(value: impl Hash) -> u64 {
            let mut hasher = DefaultHasher::new();
            value.hash(&mut hasher);
            hasher.finish()
        }
        let rows = (0..).zip(&self.outputs).map(|(row, output)| match output {
            Output::Unchanged => 1,
            _ => hash((*output as u8, self.source.converted.row(row).0)),
        });
        let hash_of = |version: &Version<'_>| {
            let cells: Vec<&[u8]> = version.cells.iter().map(|cell| cell.bytes()).collect();
            let times = [version.start, version.end]
                .map(|time| time.map(|time| (time != self.times.load).then_some(time)));
            hash((
                cells,
                times,
                version.current,
                version.flagged_missing,
                version.surrogate_key,
            ))
        };
        let members = self
            .tally
            .adding
            .iter()
            .chain(&self.tally.updating)
            .map(|member| {
                let Replay { before, after, .. } = self.replayed(*member);
                let sum = |member: Member<'_>| {
                    member
                        .versions
                        .iter()
                        .map(hash_of)
                        .fold(0, u64::wrapping_add)
                };
                hash((sum(before), sum(after)))
            });
        rows.chain(members).fold(0, u64::wrapping_add)
    }
}
