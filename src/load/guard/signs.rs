//! Signs of a bad extract in a change set: changes that are plausible in one member, and not in
//! most.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::choices::Role;
use crate::dimension::{MemberId, Members, Spec};
use crate::error::Result;
use crate::load::changes::MemberChange;
use crate::load::pipeline::in_parallel;
use crate::load::plan::Plan;
use crate::load::rows::{SourceRows, StoredRows};
use crate::progress::Cancel;
use crate::rules::{Difference, Version};
use crate::value::Value;
use crate::value::likeness::loose;

/// So few members may show a sign, whatever their share.
pub const FEW_MEMBERS: u64 = 10;
const EXAMPLES: usize = 3;

/// A column is given by its position among the mapped ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sign {
    LostValue(usize),
    /// A historical value differs only in case, spaces or leading zeros.
    Respelled(usize),
    /// So does a new key from one that the source lacks.
    LookalikeKey,
}

#[derive(Clone, Debug, Default)]
pub struct SignCount {
    pub members: u64,
    /// The members that could have shown the sign. They are counted only as far as it matters.
    pub among: u64,
    pub examples: Vec<String>,
}

pub type Signs = BTreeMap<Sign, SignCount>;

impl SignCount {
    pub fn note(&mut self, example: impl FnOnce() -> String) {
        self.members += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(example());
        }
    }

    fn add(&mut self, other: Self) {
        self.members += other.members;
        self.examples.extend(other.examples);
        self.examples.truncate(EXAMPLES);
    }
}

pub fn find_signs(plan: &Plan, cancel: &Cancel) -> Result<Signs> {
    if !plan.spec.guard.is_enabled {
        return Ok(Signs::new());
    }
    let members: Vec<MemberId> = plan
        .changes
        .member_ids()
        .filter(|member| plan.stored.has_versions_of(*member))
        .collect();
    let parts = in_parallel(members.len(), |part| {
        let mut signs = Signs::new();
        for member in members[part].iter().take_while(|_| !cancel.is_cancelled()) {
            note_member(plan, &plan.changes.member(*member), &mut signs);
        }
        signs
    });
    let mut signs = Signs::new();
    for (sign, count) in parts.into_iter().flatten() {
        signs.entry(sign).or_default().add(count);
    }
    for (sign, count) in &mut signs {
        if let Sign::LostValue(at) | Sign::Respelled(at) = *sign
            && count.members > FEW_MEMBERS
        {
            count.among = members_with_a_value(plan, at, count.members * 2, cancel);
        }
    }
    if let Some(count) = lookalike_keys(plan, cancel) {
        signs.insert(Sign::LookalikeKey, count);
    }
    // The counts stop short once the job is cancelled.
    cancel.check()?;
    Ok(signs)
}

/// Those that a stored member shows.
pub fn signs_of(plan: &Plan, member: MemberId) -> impl Iterator<Item = Sign> {
    let mut signs = Signs::new();
    if plan.spec.guard.is_enabled {
        note_member(plan, &plan.changes.member(member), &mut signs);
    }
    signs.into_keys()
}

/// Whether so many members of an undated source may show a sign in a column that the guard has to
/// know among how many they are.
pub fn may_need_shares(spec: &Spec, source: &SourceRows, stored: &StoredRows) -> bool {
    let mut rows = Vec::new();
    let mut versions = Vec::new();
    let mut version = Version::default();
    let mut members = 0;
    for member in source.member_ids() {
        source.converted.of(member, &mut rows);
        stored.versions.of(member, &mut versions);
        let model = source.model_row(member).collect_vec();
        let mut may_show = rows.len() > 1;
        for id in &versions {
            stored.unpack(spec, *id, &model, &mut version);
            if version.current && rows.len() == 1 {
                let differences = spec.rules.differences(&version.cells, &model, is_watched);
                may_show |= differences.iter().any(|each| sign_of(spec, each).is_some());
            }
        }
        members += u64::from(may_show);
    }
    spec.guard.is_enabled && members > FEW_MEMBERS
}

/// Looks at what the load does to a member's current version in all, and at each change to its
/// past.
fn note_member(plan: &Plan, change: &MemberChange<'_>, signs: &mut Signs) {
    let spec = &plan.spec;
    let mut differences = Vec::new();
    let replaced = change.current_before().zip(change.current_after());
    if let Some((before, (_, after))) = &replaced {
        differences = spec
            .rules
            .differences(&before.cells, &after.cells, is_watched);
    }
    let verdicts = (!plan.tally.late.is_empty()).then(|| plan.verdicts(change.member));
    for (_, verdict) in verdicts.iter().flat_map(|verdicts| verdicts.late()) {
        differences.extend(verdict.differences);
    }
    let seen = differences
        .iter()
        .filter_map(|difference| Some((sign_of(spec, difference)?, difference)));
    let seen: Vec<_> = seen.collect();
    if seen.is_empty() || is_placeholder(plan, change.member) {
        return;
    }
    for (sign, difference) in seen.into_iter().unique_by(|(sign, _)| *sign) {
        signs.entry(sign).or_default().note(|| {
            let key = plan.describe_member(change.member);
            format!(
                "{key}: {} -> {}",
                difference.old.value().quoted(),
                difference.new.value().quoted()
            )
        });
    }
}

fn is_watched(role: Role) -> bool {
    matches!(role, Role::Changing | Role::Historical)
}

fn is_placeholder(plan: &Plan, member: MemberId) -> bool {
    let before = plan.before(member);
    before
        .current()
        .is_some_and(|at| before.is_placeholder(at, &plan.spec.rules))
}

fn sign_of(spec: &Spec, difference: &Difference<'_>) -> Option<Sign> {
    let at = difference.attribute;
    let mapped = &spec.mapped[at];
    let old = difference.old.value();
    let new = difference.new.value();
    if !is_watched(mapped.role) || !old.is_filled() {
        return None;
    }
    let is_default = mapped.source_column.is_some() && mapped.default.as_ref() == Some(&new);
    if spec.rules.attributes[at].keeps_on_null && (new.is_null() || is_default) {
        return None;
    }
    if !new.is_filled() || is_default {
        return Some(Sign::LostValue(at));
    }
    match (old, new) {
        (Value::Text(old), Value::Text(new))
            if mapped.role == Role::Historical && loose(&old).eq(loose(&new)) =>
        {
            Some(Sign::Respelled(at))
        }
        _ => None,
    }
}

/// Counts the source's members whose stored version has a value in this column, up to `enough`.
fn members_with_a_value(plan: &Plan, at: usize, enough: u64, cancel: &Cancel) -> u64 {
    let members = plan
        .source
        .member_ids()
        .take_while(|_| !cancel.is_cancelled())
        .filter(|member| plan.source.has_rows_of(*member));
    let filled = members.filter(|member| {
        plan.before(*member)
            .latest()
            .is_some_and(|version| version.cells[at].value().is_filled())
    });
    let sifted = plan
        .stored
        .sifted
        .filled
        .get(at)
        .copied()
        .unwrap_or_default();
    enough.min(sifted + filled.take(enough as usize).count() as u64)
}

/// The new keys that equal an absent one but for case, spaces or leading zeros.
fn lookalike_keys(plan: &Plan, cancel: &Cancel) -> Option<SignCount> {
    let Plan { spec, source, .. } = plan;
    let absent = &plan.stored.absent.keys;
    if absent.len() == 0 || !plan.tally.adds_first_versions {
        return None;
    }
    let mut loose_keys = Members::default();
    let mut spellings = Vec::new();
    let mut key = Vec::new();
    for row in absent.rows().take_while(|_| !cancel.is_cancelled()) {
        spec.loosen_key(row.clone(), &mut key);
        if loose_keys.insert(&key) {
            spellings.push(row);
        }
    }
    let mut count = SignCount::default();
    for member in plan.new_members().take_while(|_| !cancel.is_cancelled()) {
        let new = source.model_row(member);
        spec.loosen_key(new.clone(), &mut key);
        if let Some(stored) = loose_keys.find(&key) {
            count.note(|| spec.describe_lookalike(new, spellings[stored as usize].clone()));
        }
    }
    count.among = source
        .member_ids()
        .filter(|member| source.has_rows_of(*member))
        .count() as u64;
    count.among += plan.stored.sifted.unchanged;
    (count.members > 0).then_some(count)
}
