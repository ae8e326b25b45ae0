//! Sending each of a member's source rows to its output, and changing the member's versions to match.

use std::borrow::Cow;

use super::edit::is_from_source;
use super::{Member, Output, Reason, Rules, Verdict, Version};
use crate::choices::{Duplicates, MissingAction, OnFixedChange, Role};
use crate::value::{Cell, Ticks};

#[derive(Clone, Debug, Default)]
pub struct SourceRow<'a> {
    pub cells: Vec<Cell<'a>>,
    /// When its values begin to hold.
    pub time: Ticks,
    /// The same, before it was cut to the precision of the table.
    pub exact_time: Ticks,
    /// It says that the member was deleted.
    pub is_deletion: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LoadMoment {
    pub time: Ticks,
    /// The midnight that starts its day.
    pub day: Ticks,
}

impl Rules {
    /// Applies a member's rows, given in the source's order, and replaces `verdicts` with one for each.
    pub fn classify<'a>(
        &self,
        member: &mut Member<'a>,
        rows: &[SourceRow<'a>],
        load: LoadMoment,
        verdicts: &mut Vec<Verdict<'a>>,
    ) {
        let fault = member.fault();
        verdicts.clear();
        verdicts.resize(
            rows.len(),
            fault.map_or(Reason::Same, Reason::Broken).into(),
        );
        if fault.is_some() || rows.is_empty() {
            return;
        }
        let only_late = self.is_dated
            && member.current().is_none()
            && rows.iter().all(|row| member.is_late(row.time));
        let stored = member.versions.len();
        let chosen = if rows.len() == 1 {
            Cow::Borrowed(&[0][..])
        } else {
            self.set_duplicates_aside(rows, verdicts).into()
        };
        let newest = chosen.last().copied().unwrap_or_default();
        if self.is_stale_state(member, &rows[newest]) {
            for &at in chosen.iter() {
                verdicts[at] = Reason::Outdated(newest).into();
            }
            verdicts[newest] = self.apply_now(
                member,
                &SourceRow {
                    time: load.time,
                    ..rows[newest].clone()
                },
            );
        } else {
            self.apply_in_order(member, rows, &chosen, load, verdicts);
        }
        if !rows[newest].is_deletion {
            self.welcome_back(
                member,
                &rows[newest],
                only_late.then_some(load.time),
                &mut verdicts[newest],
            );
        }
        if member.versions.len() > stored && verdicts.iter().any(|verdict| verdict.late.is_some()) {
            member.renumber();
        }
    }

    /// `chosen` are positions among `rows`, in the order of their times.
    #[inline]
    fn apply_in_order<'a>(
        &self,
        member: &mut Member<'a>,
        rows: &[SourceRow<'a>],
        chosen: &[usize],
        load: LoadMoment,
        verdicts: &mut [Verdict<'a>],
    ) {
        let stored = member.versions.len();
        let mut follows_deletion = false;
        for (turn, &at) in chosen.iter().enumerate() {
            let row = &rows[at];
            verdicts[at] = match chosen.get(turn + 1) {
                Some(&next) if self.corrects_again(member, row, &rows[next]) => {
                    Reason::Overtaken(next).into()
                }
                next => self
                    .doubt_stamp(member, stored, row, next.map(|next| &rows[*next]), load)
                    .unwrap_or_else(|| self.apply(member, row, follows_deletion)),
            };
            follows_deletion |= row.is_deletion;
        }
    }

    /// As a row without a time of its own: it never acts on the past.
    fn apply_now<'a>(&self, member: &mut Member<'a>, row: &SourceRow<'a>) -> Verdict<'a> {
        let current = member.current();
        if row.is_deletion {
            return self.delete(member, current, row.time);
        }
        match current {
            Some(at) if member.is_placeholder(at, self) => self
                .fill_placeholder(member, at, row, false)
                .unwrap_or_else(|| self.apply_to_current(member, at, row)),
            Some(at) => self.apply_to_current(member, at, row),
            None => self.add_member(member, row, false),
        }
    }

    /// Gives the rows that remain, one for each time, in the order of their times.
    fn set_duplicates_aside<'a>(
        &self,
        rows: &[SourceRow<'a>],
        verdicts: &mut [Verdict<'a>],
    ) -> Vec<usize> {
        let (mut order, mut remaining): (Vec<usize>, Vec<usize>) =
            ((0..rows.len()).collect(), Vec::new());
        order.sort_by_key(|at| rows[*at].exact_time);
        for rivals in order.chunk_by(|a, b| rows[*a].exact_time == rows[*b].exact_time) {
            let chosen = rivals[if self.duplicates == Duplicates::Last {
                rivals.len() - 1
            } else {
                0
            }];
            for &at in rivals.iter().filter(|at| **at != chosen) {
                verdicts[at] = self.set_aside(&rows[at], &rows[chosen], chosen);
            }
            if let Some(earlier) =
                remaining.pop_if(|earlier| rows[*earlier].time == rows[chosen].time)
            {
                verdicts[earlier] = Reason::Overtaken(chosen).into();
            }
            remaining.push(chosen);
        }
        remaining
    }

    fn set_aside<'a>(
        &self,
        row: &SourceRow<'a>,
        chosen: &SourceRow<'a>,
        position: usize,
    ) -> Verdict<'a> {
        let differences = self.differences(&chosen.cells, &row.cells, |role| role != Role::Key);
        let reason = match self.duplicates {
            _ if differences.is_empty() && row.is_deletion == chosen.is_deletion => {
                Reason::Repeats(position)
            }
            Duplicates::Fail => Reason::Conflicts(position),
            Duplicates::First | Duplicates::Last => Reason::Superseded(position),
        };
        reason.with(differences)
    }

    #[inline]
    fn apply<'a>(
        &self,
        member: &mut Member<'a>,
        row: &SourceRow<'a>,
        follows_deletion: bool,
    ) -> Verdict<'a> {
        if row.is_deletion {
            return self.apply_deletion(member, row);
        }
        let current = member.current();
        if let Some(at) = current.filter(|at| member.is_placeholder(*at, self))
            && let Some(verdict) = self.fill_placeholder(member, at, row, follows_deletion)
        {
            return verdict;
        }
        match current {
            _ if self.is_dated && member.is_late(row.time) => self.apply_late(member, row),
            Some(current) => self.apply_to_current(member, current, row),
            None => self.add_member(member, row, follows_deletion),
        }
    }

    #[inline]
    fn apply_to_current<'a>(
        &self,
        member: &mut Member<'a>,
        current: usize,
        row: &SourceRow<'a>,
    ) -> Verdict<'a> {
        let differences = self.differences(
            &member.versions[current].cells,
            &row.cells,
            Role::is_tracked,
        );
        let differs = |role| self.any_has_role(&differences, role);
        let (fixed, changing, historical) = (
            differs(Role::Fixed),
            differs(Role::Changing),
            differs(Role::Historical),
        );
        if fixed && !(self.on_fixed_change == OnFixedChange::Keep && (changing || historical)) {
            return Reason::FixedDiffers {
                drops_changes: changing || historical,
            }
            .with(differences);
        }
        if !changing && !historical {
            return Reason::Same.into();
        }
        let backwards = if historical {
            member.forbids_start(row.time)
        } else {
            None
        };
        if let Some(refusal) = backwards.or_else(|| self.copy_misfit(&differences)) {
            return refusal.with(differences);
        }
        // A fixed column can differ here only under `keep`.
        let is_written = |role| is_from_source(role) && role != Role::Fixed;
        let reason = if !historical {
            self.write(&mut member.versions[current], &row.cells, |role| {
                role == Role::Changing
            });
            Reason::Overwrites
        } else if self.is_too_young_to_end(&member.versions[current], row.time) {
            self.write(&mut member.versions[current], &row.cells, is_written);
            Reason::CorrectsVersion
        } else {
            self.add_version(member, current, row, is_written);
            self.end(&mut member.versions[current], row.time);
            Reason::NextVersion
        };
        if changing {
            self.reach_older_versions(member, row);
        }
        if historical
            || differences
                .iter()
                .any(|each| self.attributes[each.attribute].current.is_some())
        {
            self.spread_newest_values(member);
        }
        reason.with(differences)
    }

    fn add_member<'a>(
        &self,
        member: &mut Member<'a>,
        row: &SourceRow<'a>,
        follows_deletion: bool,
    ) -> Verdict<'a> {
        let Some(&latest) = member.in_order().last() else {
            let start = self.has_start.then(|| {
                if follows_deletion {
                    row.time
                } else {
                    self.start_of_first(row)
                }
            });
            let first = Version {
                current: true,
                start,
                number: Some(1),
                flagged_inferred: self.adds_placeholders,
                ..Version::default()
            };
            member.versions.push(Version {
                cells: row.cells.clone(),
                ..first
            });
            self.spread_newest_values(member);
            return Reason::FirstVersion.into();
        };
        let differences =
            self.differences(&member.versions[latest].cells, &row.cells, Role::is_tracked);
        if let Some(refusal) = member
            .forbids_start(row.time)
            .or_else(|| self.copy_misfit(&differences))
        {
            return refusal.into();
        }
        self.add_version(member, latest, row, is_from_source);
        self.reach_older_versions(member, row);
        self.spread_newest_values(member);
        Reason::Returns.with(differences)
    }

    /// Gives no verdict where filling would change nothing, or the row belongs to an earlier version.
    fn fill_placeholder<'a>(
        &self,
        member: &mut Member<'a>,
        at: usize,
        row: &SourceRow<'a>,
        follows_deletion: bool,
    ) -> Option<Verdict<'a>> {
        let is_only_version = member.versions.len() == 1;
        let is_earlier = self.is_dated && member.is_late(row.time);
        if is_earlier && !is_only_version {
            return None;
        }
        let number = member.next_number()
            - i64::from(member.versions.iter().all(|each| each.number.is_none()));
        let version = &mut member.versions[at];
        let differences = self.differences(&version.cells, &row.cells, is_from_source);
        // A placeholder's start is only when a fact first named it. The source knows better.
        let lacks_start = self.has_start && (version.start.is_none() || is_earlier);
        if differences.is_empty() && !version.flagged_inferred && !lacks_start {
            return None;
        }
        differences
            .iter()
            .for_each(|difference| version.cells[difference.attribute] = difference.new);
        version.flagged_inferred = false;
        version.number = version.number.or(Some(number));
        if lacks_start {
            version.start = Some(if is_only_version && !follows_deletion {
                self.start_of_first(row)
            } else {
                row.time
            });
        }
        self.spread_newest_values(member);
        Some(Reason::FillsPlaceholder.with(differences))
    }

    /// For a member that went missing and is back. `restart` is the load time, where all its rows were late.
    fn welcome_back<'a>(
        &self,
        member: &mut Member<'a>,
        newest: &SourceRow<'a>,
        restart: Option<Ticks>,
        verdict: &mut Verdict<'a>,
    ) {
        let output = verdict.reason.output();
        let is_skipped = output == Output::Fixed && self.on_fixed_change != OnFixedChange::Keep;
        match (self.missing, restart) {
            _ if is_skipped || output == Output::Rejected => {}
            (MissingAction::Flag, _) => {
                let flagged = member
                    .versions
                    .iter_mut()
                    .find(|version| version.current && version.flagged_missing);
                if flagged
                    .map(|version| version.flagged_missing = false)
                    .is_some()
                    && !verdict.reason.writes()
                {
                    verdict.reason = Reason::Unflagged;
                }
            }
            // A late deletion can make way for a row that starts a current version itself.
            (MissingAction::Expire, Some(time))
                if member.current().is_none() && member.forbids_start(time).is_none() =>
            {
                let restarted = self.add_member(
                    member,
                    &SourceRow {
                        time,
                        ..newest.clone()
                    },
                    false,
                );
                if restarted.reason.writes() {
                    *verdict = Verdict {
                        late: verdict.late,
                        ..restarted
                    };
                }
            }
            _ => {}
        }
    }

    fn start_of_first(&self, row: &SourceRow<'_>) -> Ticks {
        self.first_start
            .map_or(row.time, |first_start| first_start.min(row.time))
    }
}
