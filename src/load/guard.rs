//! The guard against a bad extract: changes that are plausible in one member, and not in most.

use std::collections::BTreeMap;

use super::members::MemberId;
use super::plan::{Plan, Replay};
use crate::choices::Role;
use crate::error::{Guarded, Problem};
use crate::text::{count, counted};
use crate::value::likeness::loose;
use crate::value::{Cell, Value};

/// So few members may show a sign, whatever their share.
pub const FEW_MEMBERS: u64 = 10;
pub const EXAMPLES: usize = 3;

const CONSENT: &str = "If the changes are real, run with --allow-mass-change.";

/// A column is given by its position among the mapped ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    LostValue(usize),
    /// A historical value differs only in case, spaces or leading zeros.
    Respelled(usize),
    /// So does a new key from one that the source lacks.
    LookalikeKey,
}

#[derive(Clone, Debug, Default)]
pub struct Sighting {
    pub members: u64,
    /// The members that could have shown the sign. They are counted only as far as it matters.
    pub among: u64,
    pub examples: Vec<String>,
}

pub type Signs = BTreeMap<Sign, Sighting>;

impl Sighting {
    pub fn note(&mut self, example: impl FnOnce() -> String) {
        self.members += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(example());
        }
    }

    pub fn add(&mut self, other: Self) {
        self.members += other.members;
        self.examples.extend(other.examples);
        self.examples.truncate(EXAMPLES);
    }

    fn is_mass(&self) -> bool {
        self.members > FEW_MEMBERS && self.members * 2 > self.among
    }
}

impl Plan {
    /// Looks at what the load does to a member's current version in all, and at each change to its past.
    pub(super) fn note_signs(&self, replay: &Replay<'_>, signs: &mut Signs) {
        let Some(first) = replay.before.versions.first() else {
            return;
        };
        let mut seen = Vec::new();
        let mut note = |at: usize, old: Cell<'_>, new: Cell<'_>| {
            let Some(sign) = self
                .sign_of(at, old, new)
                .filter(|sign| !seen.contains(sign))
            else {
                return;
            };
            seen.push(sign);
            signs.entry(sign).or_default().note(|| {
                let key = self.spec.describe_key(first.cells.iter().copied());
                format!(
                    "{key}: {} -> {}",
                    old.value().quoted(),
                    new.value().quoted()
                )
            });
        };
        if let (Some(before), Some(after)) = (replay.before.current(), replay.after.current()) {
            if replay.before.is_placeholder(before, &self.spec.rules) {
                return;
            }
            let pairs = replay.before.versions[before]
                .cells
                .iter()
                .zip(&replay.after.versions[after].cells);
            for (at, (old, new)) in pairs.enumerate() {
                note(at, *old, *new);
            }
        }
        for verdict in replay
            .verdicts
            .iter()
            .filter(|verdict| verdict.late.is_some())
        {
            for difference in &verdict.differences {
                note(difference.attribute, difference.old, difference.new);
            }
        }
    }

    fn sign_of(&self, at: usize, old: Cell<'_>, new: Cell<'_>) -> Option<Sign> {
        let mapped = &self.spec.mapped[at];
        if old.same(new) || !matches!(mapped.role, Role::Changing | Role::Historical) {
            return None;
        }
        let is_default = mapped.source_column.is_some() && mapped.default == Some(new.value());
        match (old.value(), new.value()) {
            (old, _) if !old.is_filled() => None,
            (_, new) if !new.is_filled() || is_default => Some(Sign::LostValue(at)),
            (Value::Text(old), Value::Text(new))
                if mapped.role == Role::Historical && loose(&old).eq(loose(&new)) =>
            {
                Some(Sign::Respelled(at))
            }
            _ => None,
        }
    }

    /// The signs that the classification has noted, each with the members that it is among, and those of the keys.
    pub(super) fn weighed_signs(&self) -> Signs {
        let mut signs = self.tally.signs.clone();
        for (sign, sighting) in &mut signs {
            if let Sign::LostValue(at) | Sign::Respelled(at) = *sign
                && sighting.members > FEW_MEMBERS
            {
                sighting.among = self.members_with_a_value(at, sighting.members * 2);
            }
        }
        if let Some(sighting) = self.lookalike_keys() {
            signs.insert(Sign::LookalikeKey, sighting);
        }
        signs
    }

    /// Counts the source's members whose stored version has a value in this column, up to `enough`.
    fn members_with_a_value(&self, at: usize, enough: u64) -> u64 {
        let mut replay = Replay::default();
        let mut found = 0;
        for member in 0..self.source.members.len() as MemberId {
            if found == enough {
                break;
            }
            if self.source.converted.last_of(member).is_some() {
                self.replay(member, &mut replay);
                self.recall(&mut replay);
                let latest = replay.before.latest();
                found +=
                    u64::from(latest.is_some_and(|version| version.cells[at].value().is_filled()));
            }
        }
        found
    }

    pub(super) fn mass_changes(&self) -> Vec<Problem> {
        if !self.spec.guard.is_enabled {
            return Vec::new();
        }
        let signs = self
            .tally
            .signs
            .iter()
            .filter(|(_, sighting)| sighting.is_mass());
        let problems = signs
            .map(|(sign, sighting)| self.describe_sign(*sign, sighting))
            .chain(self.too_many_changes());
        problems
            .map(|problem| Problem {
                guard: Some(Guarded::MassChange),
                ..problem
            })
            .collect()
    }

    fn describe_sign(&self, sign: Sign, sighting: &Sighting) -> Problem {
        let share = format!(
            "{} of the {}",
            count(sighting.members),
            count(sighting.among.max(sighting.members))
        );
        let name = |at: usize| &self.spec.mapped[at].column.name;
        let mut message = match sign {
            Sign::LostValue(at) => format!(
                "{} would lose its value in {share} members that have one",
                name(at)
            ),
            Sign::Respelled(at) => format!(
                "{} differs only in case, spaces or leading zeros in {share} members that have a value",
                name(at)
            ),
            Sign::LookalikeKey => {
                format!(
                    "{share} keys are new, but differ from stored ones only in case, spaces or leading zeros"
                )
            }
        };
        if !sighting.examples.is_empty() {
            message += &format!(", such as {}", sighting.examples.join("; "));
        }
        Problem::new(message).hint(format!("Check how the source was exported. {CONSENT}"))
    }

    fn too_many_changes(&self) -> Option<Problem> {
        let most = self.spec.guard.max_percent?;
        let percent =
            self.tally.changed_members as f64 * 100.0 / self.tally.current_members.max(1) as f64;
        if percent <= most {
            return None;
        }
        let message = format!(
            "the load would change {}, {percent:.1}% of the {} current ones, and guard.max_percent is {most}",
            counted(self.tally.changed_members, "member"),
            count(self.tally.current_members)
        );
        Some(Problem::new(message).hint(format!("Check that this is the right source. {CONSENT}")))
    }

    pub(super) fn lookalike_warning(&self) -> Option<String> {
        let sighting = self
            .tally
            .signs
            .get(&Sign::LookalikeKey)
            .filter(|sighting| !sighting.is_mass())?;
        Some(format!(
            "{} added under a key that differs from a stored one only in case, spaces or leading zeros: {}",
            counted(sighting.members, "member"),
            sighting.examples.join("; ")
        ))
    }
}
