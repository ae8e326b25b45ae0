//! Where the facts of some members belong: what a load or an undo changes about that, or all of it.

use std::collections::{HashMap, HashSet};

use super::declared::FactTable;
use super::periods::{Period, compared, periods_of};
use crate::dimension::MovingKeys;
use crate::rules::Member;
use crate::value::time::Ticks;
use crate::value::{Spelling, SurrogateKey, Value};

/// The members are numbered as they are added.
#[derive(Default)]
pub struct Moves {
    pub(super) keys: Vec<HeldKey>,
    pub(super) periods: Vec<Destination>,
    /// The keys that are deleted, and whose facts have no other version to go to.
    stranded: HashSet<SurrogateKey>,
    /// How many members' facts stay, as the history does not tell where they belong.
    pub broken: u64,
    members: u32,
}

/// A key that facts may have now.
pub(super) struct HeldKey {
    pub member: u32,
    pub key: SurrogateKey,
    /// The period in which it is the right one afterwards.
    pub own: Option<(Ticks, Ticks)>,
    pub is_deleted: bool,
}

pub(super) struct Destination {
    pub member: u32,
    pub period: Period,
    /// Otherwise it only takes the facts of a deleted key.
    pub is_changed: bool,
}

impl Moves {
    /// Adds a member that is changed. `added_key` gives the key of a version that is still to be
    /// added, by its position.
    pub fn add_changed(
        &mut self,
        before: &Member<'_>,
        after: &Member<'_>,
        added_key: impl Fn(usize) -> Option<Value<'static>>,
    ) {
        let periods = periods_of(after, added_key);
        let staying: HashSet<SurrogateKey> = keys_of(after).collect();
        let deleted = keys_of(before).filter(|key| !staying.contains(key));
        let deleted: HashSet<SurrogateKey> = deleted.collect();
        if periods.is_empty() {
            self.broken += u64::from(!after.versions.is_empty());
            return self.stranded.extend(deleted);
        }
        let mut pieces = compared(&periods_of(before, |_| None), &periods);
        pieces.retain(|(_, is_changed)| *is_changed || !deleted.is_empty());
        if !pieces.is_empty() {
            self.add_keys(before, &periods, &deleted);
            self.add_periods(pieces);
        }
    }

    /// Adds all the periods of a stored member, and gives its number.
    pub(super) fn add_whole(&mut self, member: &Member<'_>) -> u32 {
        let periods = periods_of(member, |_| None);
        self.broken += u64::from(periods.is_empty());
        self.add_keys(member, &periods, &HashSet::new());
        self.add_periods(periods.into_iter().map(|period| (period, true)))
    }

    /// The same for a member with one version, which no fact has the key of.
    pub(super) fn add_placeholder(&mut self, key: Value<'static>) -> u32 {
        self.add_periods([(Period::always(key), true)])
    }

    /// The moves of a load, for rows that have been fetched.
    pub fn moving_keys(&self, fact: &FactTable) -> Option<MovingKeys> {
        let date = &fact.date;
        let mut moving = MovingKeys {
            key: fact.key.clone(),
            date: date.column.clone()?,
            held: HashMap::new(),
            periods: Vec::new(),
        };
        for held in &self.keys {
            let own = held
                .own
                .and_then(|(from, until)| date.touching(from, until));
            moving.held.insert(held.key, (held.member, own));
        }
        for Destination { member, period, .. } in &self.periods {
            if let Some(bounds) = date.within(period.from, period.until)
                && let Some(key) = period.covering_key()
            {
                let held = fact.key.ty.convert(key.clone(), &Spelling::default());
                moving
                    .periods
                    .push((*member, bounds, held.unwrap_or(key.clone()).into()));
            }
        }
        (!moving.periods.is_empty()).then_some(moving)
    }

    pub fn strands(&self, key: SurrogateKey) -> bool {
        self.stranded.contains(&key)
    }

    pub fn has_pending_keys(&self) -> bool {
        self.periods
            .iter()
            .any(|each| matches!(each.period.key, Value::Pending(_)))
    }

    /// Replaces each pending key, once it is written.
    pub fn settle(&mut self, settled: impl Fn(Value<'static>) -> Value<'static>) {
        for Destination { period, .. } in &mut self.periods {
            period.key = settled(period.key.clone());
        }
    }

    pub(super) fn has_gaps(&self) -> bool {
        self.periods.iter().any(|each| each.period.is_gap)
    }

    pub(super) fn deletes_keys(&self) -> bool {
        self.keys.iter().any(|key| key.is_deleted)
    }

    fn add_keys(
        &mut self,
        member: &Member<'_>,
        periods: &[Period],
        deleted: &HashSet<SurrogateKey>,
    ) {
        let mut own = HashMap::new();
        for period in periods {
            if let Some(key) = period.covering_key().and_then(SurrogateKey::of) {
                own.insert(key, (period.from, period.until));
            }
        }
        // A warehouse's own member, such as Unknown, stands in at any time.
        for key in keys_of(member).filter(|key| !key.is_special()) {
            self.keys.push(HeldKey {
                member: self.members,
                key,
                own: own.get(&key).copied(),
                is_deleted: deleted.contains(&key),
            });
        }
    }

    /// Ends the member, and gives its number.
    fn add_periods(&mut self, periods: impl IntoIterator<Item = (Period, bool)>) -> u32 {
        let member = self.members;
        for (period, is_changed) in periods {
            self.periods.push(Destination {
                member,
                period,
                is_changed,
            });
        }
        self.members += 1;
        member
    }
}

fn keys_of(member: &Member<'_>) -> impl Iterator<Item = SurrogateKey> {
    member
        .versions
        .iter()
        .filter_map(|version| version.surrogate_key)
}
