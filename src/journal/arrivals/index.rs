//! The entries of one chain, indexed by member. Roll calls stay as they are stored.

use std::iter::successors;

use foldhash::{HashMap, HashSet};

use super::chain::{Chain, Column, columns_of};
use super::format::{Entry, Kind, MemberHash, RollCall};
use crate::dimension::Spec;
use crate::value::Ticks;

/// What a load or an undo stored.
#[derive(Clone, Copy, Debug)]
pub struct StoredEntry<'a> {
    pub load: i64,
    pub is_undone: bool,
    pub bytes: &'a [u8],
}

#[derive(Debug, Default)]
pub struct Arrivals {
    pub(super) chain: Chain,
    /// Where a version has the chain's digested columns.
    pub(super) digested: Vec<usize>,
    /// The load of each entry. Entries go by their position here.
    pub(super) loads: Vec<i64>,
    pub(super) series: Vec<Series>,
    /// The last load whose entry cannot be read, if no readable one has followed it.
    pub unreadable_load: Option<i64>,
    newest_events: HashMap<MemberHash, u32>,
    events: Vec<Event>,
}

/// Roll calls, each of which is stored as its difference from the one before.
#[derive(Debug, Default)]
pub(super) struct Series {
    pub number: u32,
    /// By time, and without those of undone loads.
    pub calls: Vec<Call>,
    /// A member is in the last call if it is here an odd number of times.
    pub toggled: Vec<MemberHash>,
    turns: u32,
}

#[derive(Debug)]
pub(super) struct Call {
    pub time: Ticks,
    /// Its place in the series.
    pub turn: u32,
    pub entry: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub what: What,
    pub entry: u32,
    /// The member's event before it. The first names itself.
    previous: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum What {
    Fact(Kind, i64),
    Toggle(Toggle),
}

/// A member joins or leaves the series at this position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Toggle {
    pub series: u32,
    pub turn: u32,
}

impl Arrivals {
    /// Takes the entries of the spec's table and slice, oldest first.
    pub fn read<'a>(spec: &Spec, stored: impl IntoIterator<Item = StoredEntry<'a>>) -> Self {
        Self::read_for(&columns_of(spec), stored)
    }

    pub(super) fn read_for<'a>(
        columns: &[Column],
        stored: impl IntoIterator<Item = StoredEntry<'a>>,
    ) -> Self {
        let mut arrivals = Self::default();
        let mut entries = Vec::new();
        for stored in stored.into_iter().filter(|stored| !stored.bytes.is_empty()) {
            arrivals.unreadable_load = None;
            if let Some(entry) = Entry::decode(stored.bytes) {
                entries.push((stored, entry));
            } else {
                entries.clear();
                arrivals.unreadable_load = Some(stored.load);
            }
        }
        let own = Chain::begin(columns);
        let mut chains = entries.iter().map(|(_, entry)| &entry.chain);
        let suited = chains.rfind(|chain| chain.suits(&own, columns));
        arrivals.chain = suited.unwrap_or(&own).clone();
        arrivals.digested = arrivals.chain.positions(columns);

        entries.retain(|(_, entry)| entry.is_retraction() || entry.chain == arrivals.chain);
        drop_outdated_digests(&mut entries);
        let mut series_by_number = HashMap::default();
        for (stored, entry) in entries {
            arrivals.add(stored, entry, &mut series_by_number);
        }
        for series in &mut arrivals.series {
            series.calls.sort_by_key(|call| call.time);
        }
        arrivals
    }

    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Newest first.
    pub(super) fn events_of(&self, member: MemberHash) -> impl Iterator<Item = Event> {
        let newest = self.newest_events.get(&member).copied();
        let positions = successors(newest, |at| {
            Some(self.events[*at as usize].previous).filter(|previous| previous != at)
        });
        positions.map(|at| self.events[at as usize])
    }

    fn add(
        &mut self,
        stored: StoredEntry<'_>,
        entry: Entry,
        series_by_number: &mut HashMap<u32, usize>,
    ) {
        let position = self.loads.len() as u32;
        self.loads.push(stored.load);
        for fact in entry.facts {
            // How an undone load found a member is still true.
            if !stored.is_undone || matches!(fact.kind, Kind::Found | Kind::Retracted) {
                self.add_event(fact.member, What::Fact(fact.kind, fact.value), position);
            }
        }
        for call in entry.calls {
            if call.begins_series {
                series_by_number.insert(call.series, self.series.len());
                self.series.push(Series {
                    number: call.series,
                    ..Series::default()
                });
            }
            // Its beginning may have been lost with a damaged entry.
            if let Some(&series) = series_by_number.get(&call.series) {
                self.add_call(series, call, position, stored.is_undone);
            }
        }
    }

    fn add_call(&mut self, at: usize, call: RollCall, entry: u32, is_undone: bool) {
        let turn = self.series[at].turns;
        for &member in &call.toggled {
            self.add_event(
                member,
                What::Toggle(Toggle {
                    series: at as u32,
                    turn,
                }),
                entry,
            );
        }
        let series = &mut self.series[at];
        series.turns += 1;
        series.toggled.extend(call.toggled);
        if !is_undone {
            series.calls.push(Call {
                time: call.time,
                turn,
                entry,
            });
        }
    }

    fn add_event(&mut self, member: MemberHash, what: What, entry: u32) {
        let at = self.events.len() as u32;
        let previous = self.newest_events.insert(member, at).unwrap_or(at);
        self.events.push(Event {
            what,
            entry,
            previous,
        });
    }
}

/// Each change leaves a digest of its member, and they soon are most of the facts. Only the newest
/// counts, unless an undo may have taken that back.
fn drop_outdated_digests(entries: &mut [(StoredEntry<'_>, Entry)]) {
    let mut has_newer = HashSet::default();
    let mut is_before_undo = false;
    for (stored, entry) in entries.iter_mut().rev() {
        is_before_undo |= stored.is_undone || entry.is_retraction();
        entry.facts.retain(|fact| match fact.kind {
            Kind::Left if is_before_undo => !has_newer.contains(&fact.member),
            Kind::Left => has_newer.insert(fact.member),
            _ => true,
        });
    }
}
