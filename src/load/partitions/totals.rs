//! What the plans of the partitions add up to.

use std::collections::BTreeMap;

use crate::dimension::MemberId;
use crate::error::Result;
use crate::journal::WITNESSES;
use crate::journal::arrivals::Notes;
use crate::load::guard::{EXAMPLES, Sign, Signs, find_signs, signs_of};
use crate::load::plan::{ChangeCounts, Plan, Tally, sum_of_rows};
use crate::load::rows::RowId;
use crate::progress::Cancel;
use crate::rules::{Member, Output};
use crate::value::Cell;

/// Where a partition's members, source rows and versions are in the whole load.
#[derive(Default)]
pub struct Positions {
    pub members: Vec<u64>,
    pub rows: Vec<(u64, Option<MemberId>)>,
    pub versions: Vec<(u64, MemberId)>,
}

impl Positions {
    pub fn of_member(&self, member: MemberId) -> u64 {
        self.members[member as usize]
    }

    /// Its own and its member's. A row without a key stands for itself.
    pub fn of_row(&self, row: RowId) -> (u64, u64) {
        let (own, member) = self.rows[row as usize];
        (own, member.map_or(own, |member| self.of_member(member)))
    }

    /// Those of which a plan needs every one, since it counts them by listing them.
    pub fn listed_members(&self, plan: &Plan) -> impl Iterator<Item = MemberId> {
        let tally = &plan.tally;
        let rows = [&tally.conflicts, &tally.dropped, &tally.late];
        let members = [&tally.missing_too_young, &tally.missing_broken, &tally.kept];
        rows.into_iter()
            .flatten()
            .filter_map(|row| self.rows[*row as usize].1)
            .chain(members.into_iter().flatten().copied())
    }
}

/// Something of which the report or a guard shows the first few.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Output(usize),
    Column(usize),
    Sign(Sign),
    Missing,
    WithoutKey,
}

#[derive(Default)]
pub struct Totals {
    /// Its lists are empty.
    pub tally: Tally,
    pub size: ChangeCounts,
    pub sum_of_rows: u128,
    /// A member that changes is in the table already.
    pub changes_stored: bool,
    pub has_absent_keys: bool,

    source_members: u64,
    /// By mapped column, the source's members that have a stored value.
    filled: Vec<u64>,
    signs: BTreeMap<Sign, u64>,
    notes: Notes,
    /// Each is its place in the order that matters, and its member's position.
    examples: BTreeMap<Topic, Vec<(u64, u64)>>,
    /// The positions of members.
    listed: Vec<u64>,
    /// The first stored members of the source, each with its key's cells.
    witnesses: Vec<(u64, Vec<u8>)>,
}

impl Totals {
    pub fn of(
        plan: &Plan,
        positions: &Positions,
        notes: Notes,
        has_absent_keys: bool,
        cancel: &Cancel,
    ) -> Result<Self> {
        let source = &plan.source;
        let in_source = source
            .member_ids()
            .filter(|member| source.has_rows_of(*member));
        let stored = in_source
            .clone()
            .filter(|member| plan.stored.has_versions_of(*member));
        let witnesses = stored.clone().take(WITNESSES).map(|member| {
            let key = source.keys_of(&plan.spec, [member].into_iter());
            (positions.of_member(member), key.bytes)
        });
        let listed = positions.listed_members(plan);
        let mut totals = Self {
            tally: plan.tally.numbers(),
            size: plan.change_counts(),
            sum_of_rows: sum_of_rows(&plan.changes, &plan.times, cancel)?,
            has_absent_keys,

            source_members: in_source.count() as u64,
            filled: filled(plan, stored),
            notes,
            listed: listed.map(|member| positions.of_member(member)).collect(),
            witnesses: witnesses.collect(),
            ..Self::default()
        };
        // A watermark stays at the lowest stamp of any of them.
        if plan.spec.config.source.watermark.is_some() {
            let rejected = plan.rows_of(Output::Rejected);
            totals
                .listed
                .extend(rejected.map(|row| positions.of_row(row).1));
        }
        totals.note_examples(plan, positions);
        totals.note_signs(plan, positions);
        Ok(totals)
    }

    pub fn add(&mut self, other: Self) {
        self.tally
            .columns
            .resize(other.tally.columns.len(), Default::default());
        self.tally.add(other.tally);
        self.size.add(other.size);
        self.sum_of_rows = self.sum_of_rows.wrapping_add(other.sum_of_rows);
        self.changes_stored |= other.changes_stored;
        self.has_absent_keys |= other.has_absent_keys;

        self.source_members += other.source_members;
        self.filled.resize(other.filled.len(), 0);
        for (total, count) in self.filled.iter_mut().zip(other.filled) {
            *total += count;
        }
        for (sign, count) in other.signs {
            *self.signs.entry(sign).or_default() += count;
        }
        self.notes.append(other.notes);
        for (topic, examples) in other.examples {
            keep_first(self.examples.entry(topic).or_default(), examples, EXAMPLES);
        }
        self.listed.extend(other.listed);
        keep_first(&mut self.witnesses, other.witnesses, WITNESSES);
    }

    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        self.notes.size() + size_of_val(&self.listed[..])
    }

    /// The positions of the members that the report and the guards name or list.
    pub fn named_members(&self) -> impl Iterator<Item = u64> {
        let examples = self.examples.values().flatten();
        examples
            .map(|(_, member)| *member)
            .chain(self.listed.iter().copied())
    }

    /// Gives a plan that has at least those members the numbers of the whole load, and its signs.
    pub fn complete(self, plan: &mut Plan, cancel: &Cancel) -> Result<Signs> {
        plan.tally.take_numbers(&self.tally);
        plan.stored.sifted.witnesses = self.witnesses.into_iter().map(|(_, key)| key).collect();
        if let Some(arrivals) = &plan.stored.arrivals {
            plan.arrivals_entry = arrivals.entry(self.notes);
        }
        let mut signs = find_signs(plan, cancel)?;
        for (sign, count) in &mut signs {
            match *sign {
                Sign::LookalikeKey => count.among = self.source_members,
                Sign::LostValue(at) | Sign::Respelled(at) => {
                    count.members = self.signs.get(sign).copied().unwrap_or_default();
                    count.among = self.filled[at].min(count.members * 2);
                }
            }
        }
        Ok(signs)
    }

    fn note_examples(&mut self, plan: &Plan, positions: &Positions) {
        for output in Output::ALL {
            if output != Output::Unchanged && plan.tally.counts[output] > 0 {
                for row in plan.rows_of(output).take(EXAMPLES) {
                    self.note(Topic::Output(output as usize), positions.of_row(row));
                }
            }
        }
        if let Some(row) = plan.source.first_without_key {
            self.note(Topic::WithoutKey, positions.of_row(row));
        }
        for (at, column) in plan.tally.columns.iter().enumerate() {
            if let Some(row) = column.example {
                let (_, member) = positions.of_row(row);
                self.note(Topic::Column(at), (member, member));
            }
        }
        if let Some(member) = plan.tally.missing.first() {
            let member = positions.of_member(*member);
            self.note(Topic::Missing, (member, member));
        }
    }

    fn note_signs(&mut self, plan: &Plan, positions: &Positions) {
        for member in plan.changes.member_ids() {
            if !plan.stored.has_versions_of(member) {
                continue;
            }
            self.changes_stored = true;
            for sign in signs_of(plan, member) {
                *self.signs.entry(sign).or_default() += 1;
                let member = positions.of_member(member);
                self.note(Topic::Sign(sign), (member, member));
            }
        }
    }

    /// A partition notes them in their order.
    fn note(&mut self, topic: Topic, example: (u64, u64)) {
        let examples = self.examples.entry(topic).or_default();
        if examples.len() < EXAMPLES {
            examples.push(example);
        }
    }
}

fn keep_first<T: Ord>(kept: &mut Vec<T>, others: Vec<T>, count: usize) {
    kept.extend(others);
    kept.sort_unstable();
    kept.truncate(count);
}

/// By mapped column, how many of the members have a value in their latest stored version.
fn filled(plan: &Plan, members: impl Iterator<Item = MemberId>) -> Vec<u64> {
    let mut counts = vec![0; plan.spec.mapped.len()];
    if !plan.spec.guard.is_enabled {
        return counts;
    }
    let mut ids = Vec::new();
    let mut model = Vec::new();
    let mut stored = Member::default();
    for member in members {
        model.clear();
        model.extend(plan.source.model_row(member));
        plan.stored.versions.of(member, &mut ids);
        stored.versions.resize_with(ids.len(), Default::default);
        for (version, id) in stored.versions.iter_mut().zip(&ids) {
            plan.stored.unpack(&plan.spec, *id, &model, version);
        }
        let cells = stored.latest().map_or(&[][..], |latest| &latest.cells);
        for (count, cell) in counts.iter_mut().zip(cells) {
            *count += u64::from(is_filled(*cell));
        }
    }
    counts
}

/// Only a cell of one byte can be empty, which spares unpacking the others.
#[inline]
fn is_filled(cell: Cell<'_>) -> bool {
    cell.bytes().len() > 1 || cell.value().is_filled()
}
