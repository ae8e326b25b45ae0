//! Why a row goes to its output, and what that writes, in words.

use super::change::ColumnChange;
use super::plan::{Plan, Replay};
use super::source_rows::RowId;
use crate::choices::{Duplicates, OnFixedChange, Role};
use crate::rules::{Fault, Output, Reason, Verdict, Version};
use crate::value::Row;

#[derive(Clone, Debug)]
pub struct Explanation {
    /// Such as `code = "A"`.
    pub key: String,
    pub line: u64,
    /// A missing member has none, and no line.
    pub output: Option<Output>,
    pub reason: String,
    pub differences: Vec<ColumnChange>,
    /// What the load writes for the row's member, a sentence for each version.
    pub effects: Vec<String>,
}

impl Explanation {
    pub fn output_name(&self) -> &'static str {
        self.output.map_or("missing", Output::name)
    }

    /// The reason with the differences that bear on it, as one line.
    pub fn why(&self) -> String {
        let change = |each: &ColumnChange| {
            format!(
                "{} {}",
                each.column,
                each.values().replacen(" → ", " -> ", 1)
            )
        };
        let bears =
            |each: &&ColumnChange| self.output != Some(Output::Fixed) || each.role == Role::Fixed;
        match self
            .differences
            .iter()
            .filter(bears)
            .map(change)
            .collect::<Vec<_>>()
            .join(", ")
        {
            changes if changes.is_empty() => self.reason.clone(),
            changes => format!("{}: {changes}", self.reason),
        }
    }
}

impl Plan {
    pub fn explain(&self, row: RowId) -> Explanation {
        if let Some(member) = self.missing_member(row) {
            let (key, effects) = (
                self.describe_member(member),
                self.effects(&self.replayed(member)),
            );
            return Explanation {
                key,
                line: 0,
                output: None,
                reason: "the member is in no source row".into(),
                differences: Vec::new(),
                effects,
            };
        }
        let mut explanation = Explanation {
            key: self.spec.describe_key(self.source.converted.row(row)),
            line: self.source.lines[row as usize],
            output: Some(self.outputs[row as usize]),
            reason: self.source.faults.get(&row).cloned().unwrap_or_default(),
            differences: Vec::new(),
            effects: Vec::new(),
        };
        if let Some((replay, verdict)) = self.verdict_of(row) {
            explanation.reason = self.reason(verdict.reason, &replay);
            explanation.differences = verdict
                .differences
                .iter()
                .map(|difference| ColumnChange::new(&self.spec, difference))
                .collect();
            if verdict.reason.writes() {
                explanation.effects = self.effects(&replay);
            }
        }
        explanation
    }

    /// A row that could not be converted has none.
    pub(super) fn verdict_of(&self, row: RowId) -> Option<(Replay<'_>, Verdict<'_>)> {
        let replay = self.replayed(self.source.member_of(&self.spec, row)?);
        let verdict = replay
            .verdicts
            .get(replay.row_ids.binary_search(&row).ok()?)?
            .clone();
        Some((replay, verdict))
    }

    fn reason(&self, reason: Reason, replay: &Replay<'_>) -> String {
        let (markers, rules) = (&self.spec.markers, &self.spec.rules);
        let line = |position: usize| self.source.lines[replay.row_ids[position] as usize];
        match reason {
            Reason::Broken(Fault::SeveralCurrent(count)) => {
                format!("its history is broken: it has {count} current versions")
            }
            Reason::Broken(fault) => {
                let what = match fault {
                    Fault::FlagDisagrees => {
                        "the flag and the end disagree on which version is current"
                    }
                    Fault::UnknownFlag => {
                        "no version is current, and its flag says neither current nor expired"
                    }
                    _ => "a start, end or version number cannot be read",
                };
                let has_fault = |version: &Version<'_>| match fault {
                    Fault::UnknownFlag => version.has_unknown_flag,
                    _ => version.fault == Some(fault),
                };
                let tail = replay
                    .before
                    .versions
                    .iter()
                    .zip(&replay.tails)
                    .find(|(version, _)| has_fault(version));
                format!(
                    "its history is broken: {what} ({})",
                    tail.map(|(_, tail)| self.marker_values(tail.clone()))
                        .unwrap_or_default()
                )
            }
            Reason::Backwards {
                time,
                latest,
                is_end,
            } => {
                let (what, stored) = if is_end {
                    ("end", latest.saturating_sub(markers.end_gap))
                } else {
                    ("start", latest)
                };
                format!(
                    "a version cannot start at {}, as the member's latest {what} is {}",
                    markers.show(time),
                    markers.show(stored)
                )
            }
            Reason::Repeats(other) => format!("it repeats line {}", line(other)),
            Reason::Superseded(other) => {
                let which = if rules.duplicates == Duplicates::Last {
                    "last"
                } else {
                    "first"
                };
                format!("line {} is the {which} with this key", line(other))
            }
            Reason::Conflicts(other) => {
                format!("line {} has the same key and other values", line(other))
            }
            Reason::Overtaken(other) => {
                format!(
                    "line {} follows it too closely for the table to keep both",
                    line(other)
                )
            }
            Reason::PreviousMisfit(at) => {
                let previous = rules.attributes[at]
                    .previous
                    .as_ref()
                    .map(|previous| &self.spec.mapped[previous.at].column);
                format!(
                    "the old value does not fit {}",
                    previous
                        .map(|column| format!("{}, of type {}", column.name, column.ty))
                        .unwrap_or_default()
                )
            }
            Reason::NoRoom => {
                "it is late, and so near the next version that its own would have no length".into()
            }
            Reason::TooYoungToEnd => {
                "it is a deletion, and the version that it would end is too young to end".into()
            }
            Reason::DoubtfulStamp => {
                "it is dated at a stored version's very start, and has other values".into()
            }
            Reason::Outdated(other) => format!(
                "line {} is newer, and says how the member is now",
                line(other)
            ),
            Reason::Inserted => "it is late, and no version had these values at its time".into(),
            Reason::Deletes => "it is a deletion".into(),
            Reason::Unflagged => "the member was flagged as missing, and is back".into(),
            Reason::Covered => {
                "it is late, and the version of its time has the same historical values".into()
            }
            Reason::NothingToEnd => "it is a deletion, and no version covers its time".into(),
            Reason::FirstVersion => "the key is not in the table".into(),
            Reason::Returns => "the member has only expired versions".into(),
            Reason::FillsPlaceholder => "the current version is a placeholder".into(),
            Reason::FixedDiffers { .. } => match rules.on_fixed_change {
                OnFixedChange::Fail => "a fixed column differs".into(),
                OnFixedChange::SkipRow => "a fixed column differs, so the row is skipped".into(),
                OnFixedChange::Keep => "a fixed column differs, and keeps its value".into(),
            },
            Reason::NextVersion => "a historical column differs".into(),
            Reason::CorrectsVersion => {
                "a historical column differs in a version too young to end".into()
            }
            Reason::Overwrites => "a changing column differs".into(),
            Reason::Same => "no fixed, changing or historical column differs".into(),
        }
    }

    fn marker_values(&self, tail: Row<'_>) -> String {
        let pairs = self
            .spec
            .markers
            .columns()
            .zip(tail)
            .map(|(column, cell)| format!("{} = {}", column.name, cell.value().quoted()));
        pairs.collect::<Vec<_>>().join(", ")
    }

    fn effects(&self, replay: &Replay<'_>) -> Vec<String> {
        let at = |time: Option<i64>, word| {
            time.map(|time| format!(" {word} {}", self.spec.markers.show(time)))
                .unwrap_or_default()
        };
        let effect = |position: usize| {
            let after = &replay.after.versions[position];
            let Some(before) = replay.before.versions.get(position) else {
                return Some(format!(
                    "A new version is added{}{}.",
                    at(after.start, "from"),
                    at(after.end, "until")
                ));
            };
            let changed = self
                .spec
                .version_columns()
                .into_iter()
                .zip(self.changes(before, after));
            let set: Vec<String> = changed
                .filter_map(|(column, new)| Some(format!("{} = {}", column.name, new?.quoted())))
                .collect();
            let verb = if before.current && !after.current {
                "ends, with"
            } else {
                "gets"
            };
            (!set.is_empty())
                .then(|| format!("{} {verb} {}.", self.version_name(before), set.join(", ")))
        };
        replay
            .after
            .in_order()
            .into_iter()
            .filter_map(effect)
            .collect()
    }

    fn version_name(&self, version: &Version<'_>) -> String {
        match version.start {
            _ if version.current => "The current version".into(),
            Some(start) => format!("The version from {}", self.spec.markers.show(start)),
            None => "An expired version".into(),
        }
    }
}
