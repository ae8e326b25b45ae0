//! A member's versions, and what can be asked of them.

use super::{Reason, Rules};
use crate::choices::Detect;
use crate::value::{Cell, Ticks};

/// One row of the dimension table.
#[derive(Clone, Debug, Default)]
pub struct Version<'a> {
    pub cells: Vec<Cell<'a>>,
    pub current: bool,
    pub start: Option<Ticks>,
    /// The first time that it no longer covers: the stored end plus the end gap.
    pub end: Option<Ticks>,
    pub number: Option<i64>,
    pub flagged_inferred: bool,
    pub flagged_missing: bool,
    /// Its current flag holds neither of its two values.
    pub has_unknown_flag: bool,
    /// None in a version that is still to be added.
    pub surrogate_key: Option<i64>,
    pub fault: Option<Fault>,
}

/// Broken history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    SeveralCurrent(usize),
    /// The flag says current and the end does not, or the reverse.
    FlagDisagrees,
    /// No version is current, and the latest has a flag that says neither that nor the opposite.
    UnknownFlag,
    /// A start, end or version number is not of its column's type.
    Unreadable,
}

/// Versions keep their positions, and added ones follow, so that a copy from before a load lines up with it.
#[derive(Clone, Debug, Default)]
pub struct Member<'a> {
    pub versions: Vec<Version<'a>>,
}

/// Where a time falls among a member's versions, by their positions.
#[derive(Default)]
pub(super) struct Place {
    pub covering: Option<usize>,
    pub preceding: Option<usize>,
    pub next: Option<usize>,
    /// The end of the covering version, or of the gap.
    pub until: Option<Ticks>,
}

impl Member<'_> {
    pub fn fault(&self) -> Option<Fault> {
        let current = self
            .versions
            .iter()
            .filter(|version| version.current)
            .count();
        if current == 0 && self.latest().is_some_and(|latest| latest.has_unknown_flag) {
            return Some(Fault::UnknownFlag);
        }
        let of_version = self.versions.iter().find_map(|version| version.fault);
        of_version.or((current > 1).then_some(Fault::SeveralCurrent(current)))
    }

    pub fn current(&self) -> Option<usize> {
        self.versions.iter().position(|version| version.current)
    }

    pub fn latest(&self) -> Option<&Version<'_>> {
        self.versions.iter().max_by_key(|version| {
            (
                version.current,
                version.start,
                version.end,
                version.number,
                version.surrogate_key,
            )
        })
    }

    /// The positions of the versions, oldest first. Without dates or numbers, the table's order has to serve.
    pub fn in_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.versions.len()).collect();
        order.sort_by_key(|&at| {
            let version = &self.versions[at];
            (version.start, version.current, version.end, version.number)
        });
        order
    }

    pub(super) fn next_number(&self) -> i64 {
        let highest = self
            .versions
            .iter()
            .filter_map(|version| version.number)
            .max();
        highest
            .unwrap_or(self.versions.len() as i64)
            .saturating_add(1)
    }

    pub(super) fn renumber(&mut self) {
        for (at, number) in self.in_order().into_iter().zip(1..) {
            self.versions[at].number = Some(number);
        }
    }

    /// Before the current version, or within or before the last where none is current.
    pub(super) fn is_late(&self, time: Ticks) -> bool {
        match self.current() {
            Some(at) => Some(time) < self.versions[at].start,
            None => self
                .versions
                .iter()
                .any(|version| Some(time) <= version.start || Some(time) < version.end),
        }
    }

    pub fn covering(&self, time: Ticks) -> Option<&Version<'_>> {
        self.place_of(time).covering.map(|at| &self.versions[at])
    }

    pub(super) fn place_of(&self, time: Ticks) -> Place {
        let order = self.in_order();
        let (begun, later) =
            order.split_at(order.partition_point(|at| self.versions[*at].start <= Some(time)));
        let next_start = later.first().and_then(|next| self.versions[*next].start);
        let covers = |at: &&usize| match &self.versions[**at] {
            Version { end: Some(end), .. } => time < *end,
            // Without an end of its own, an expired version runs to the next start.
            version => {
                version.current
                    || (begun.last() == Some(at)
                        && (next_start.is_some() || version.start == Some(time)))
            }
        };
        let covering = begun.iter().rfind(covers).copied();
        let until = covering
            .and_then(|at| self.versions[at].end)
            .into_iter()
            .chain(next_start)
            .min();
        Place {
            covering,
            preceding: begun.last().copied(),
            next: later.first().copied(),
            until,
        }
    }

    /// Why no version can start at `time`, if so.
    pub(super) fn forbids_start(&self, time: Ticks) -> Option<Reason> {
        let limits = self.versions.iter().flat_map(|version| {
            // Without an end of its own, a version runs to the next start, and must keep some length.
            let endless = !version.current && version.end.is_none();
            let start = version
                .start
                .filter(|start| time < *start || (endless && time == *start));
            [
                start.map(|start| (start, false)),
                version.end.filter(|end| time < *end).map(|end| (end, true)),
            ]
        });
        limits
            .flatten()
            .max()
            .map(|(latest, is_end)| Reason::Backwards {
                time,
                latest,
                is_end,
            })
    }

    pub fn is_placeholder(&self, at: usize, rules: &Rules) -> bool {
        let version = &self.versions[at];
        match rules.detect {
            Detect::Off => false,
            Detect::Flag => version.flagged_inferred,
            Detect::AllNull => {
                let mut tracked = rules
                    .attributes
                    .iter()
                    .zip(&version.cells)
                    .filter(|(each, _)| each.role.is_tracked());
                self.versions.len() == 1
                    && tracked.all(|(attribute, cell)| {
                        cell.is_null()
                            || attribute
                                .placeholder
                                .as_ref()
                                .is_some_and(|value| value.cell().same(*cell))
                    })
            }
        }
    }
}
