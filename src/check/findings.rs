//! Goes through a dimension, and says what is wrong with its members and with the table.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde::Serialize;

use super::flaw::{Flaw, flaws};
use super::{durable_keys, repair};
use crate::database::Dialect;
use crate::dimension::{Dimension, Moment, Spec, unfilled_columns};
use crate::error::Result;
use crate::progress::Cancel;
use crate::rules::Member;
use crate::text::counted;
use crate::value::{SurrogateKey, Ticks};
use crate::{advice, design};

const KEYS_IN_A_MESSAGE: usize = 5;
const KEYS_IN_JSON: usize = 1_000;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub kind: Flaw,
    pub message: String,
    pub members: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts: Option<u64>,
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
}

impl Finding {
    pub(super) fn of_table(kind: Flaw, message: String) -> Self {
        Self {
            kind,
            message,
            members: 0,
            facts: None,
            keys: Vec::new(),
            sql: None,
        }
    }

    /// Its line of the repair script.
    pub(super) fn repair(&self) -> Option<String> {
        self.sql.as_ref().map(|sql| format!("{sql};"))
    }

    pub fn summary(&self) -> String {
        let shown = &self.keys[..self.keys.len().min(KEYS_IN_A_MESSAGE)];
        if shown.is_empty() {
            return self.message.clone();
        }
        let is_cut = self.keys.len() > shown.len();
        let more = if is_cut { "; …" } else { "" };
        format!("{}: {}{more}", self.message, shown.join("; "))
    }

    fn count_member(&mut self, spec: &Spec, member: &Member<'_>) {
        self.members += 1;
        if self.keys.len() < KEYS_IN_JSON {
            self.keys
                .push(spec.describe_key(member.versions[0].cells.iter().copied()));
        }
    }
}

/// The findings, and the lines that repair the members. A finding of the table has its own SQL.
pub(super) fn find(
    dimension: &Dimension,
    shared_durable_keys: &HashSet<i64>,
    dialect: Dialect,
    cancel: &Cancel,
) -> Result<(Vec<Finding>, Vec<String>)> {
    let (mut findings, repairs) = of_members(dimension, shared_durable_keys, dialect, cancel);
    cancel.check()?;
    findings.extend(of_table(dimension));
    if let Some(sql) = design::missing_index(&dimension.spec, dialect) {
        findings.push(missing_index(&dimension.spec, sql));
    }
    Ok((findings, repairs))
}

/// It stops short if it is cancelled.
fn of_members(
    dimension: &Dimension,
    shared_durable_keys: &HashSet<i64>,
    dialect: Dialect,
    cancel: &Cancel,
) -> (Vec<Finding>, Vec<String>) {
    let spec = &dimension.spec;
    let repeated = repeated_keys(dimension);
    let now = now(spec);
    let mut by_flaw = BTreeMap::new();
    let mut repairs = Vec::new();
    for id in dimension
        .member_ids()
        .take_while(|_| !cancel.is_cancelled())
    {
        let member = dimension.member(id);
        let versions = &member.versions;
        let mut flaws = flaws(spec, &member);
        let mut keys = versions.iter().filter_map(|version| version.surrogate_key);
        if keys.any(|key| repeated.contains(&key)) {
            flaws.push(Flaw::RepeatedKey);
        }
        if versions.iter().any(|version| version.start > Some(now)) {
            flaws.push(Flaw::Future);
        }
        flaws.extend(durable_keys::flaws(dimension, id, shared_durable_keys));
        for &flaw in &flaws {
            let finding = by_flaw
                .entry(flaw)
                .or_insert_with(|| Finding::of_table(flaw, String::new()));
            finding.count_member(spec, &member);
        }
        if let Some(&fault) = flaws.iter().find(|flaw| flaw.is_fault()) {
            let rows = dimension.rows_of(id);
            repairs.extend(repair::statements(spec, dialect, &member, &rows, fault));
        }
    }
    for (flaw, finding) in &mut by_flaw {
        let members = counted(finding.members, "member");
        finding.message = format!("{members} with {}", flaw.words());
    }
    (by_flaw.into_values().collect(), repairs)
}

/// As the history columns count it.
fn now(spec: &Spec) -> Ticks {
    let column = spec.markers.dating_column();
    let is_zoned = column.is_some_and(|column| column.ty.is_zoned());
    Moment::now().on(spec.clock).ticks(is_zoned)
}

fn of_table(dimension: &Dimension) -> Vec<Finding> {
    let spec = &dimension.spec;
    let mut findings = Vec::new();
    if dimension.keyless > 0 {
        let rows = counted(dimension.keyless, "row");
        let message = format!("{rows} with NULL in the business key, which no load touches");
        findings.push(Finding::of_table(Flaw::NullKey, message));
    }
    for column in unfilled_columns(spec, true) {
        let name = &column.name;
        let message = format!("nothing fills NOT NULL {name} in the rows that a load adds");
        findings.push(Finding::of_table(Flaw::Unfilled, message));
    }
    for unnamed in spec.mapped.iter().skip(spec.named_count) {
        let name = &unnamed.column.name;
        if advice::describes_a_version(name) {
            let message = format!(
                "{name} is copied into each new version, as the config does not name it; \
                 if it belongs to one version, give it the role \"reset\""
            );
            findings.push(Finding::of_table(Flaw::Carried, message));
        }
    }
    findings
}

fn missing_index(spec: &Spec, sql: String) -> Finding {
    let mut message = "no index covers the business key".to_string();
    if spec.markers.end.is_some() || spec.markers.current.is_some() {
        message += " and the current marker";
    }
    Finding {
        sql: Some(sql),
        ..Finding::of_table(Flaw::MissingIndex, message)
    }
}

/// Each slice may have a warehouse's own members.
fn repeated_keys(dimension: &Dimension) -> HashSet<SurrogateKey> {
    let spec = &dimension.spec;
    let column = spec.surrogate_key.as_ref();
    if column.is_none_or(|column| spec.table.keeps_unique(column)) {
        return HashSet::new();
    }
    let versions = dimension
        .member_ids()
        .flat_map(|id| dimension.member(id).versions);
    let keys = versions
        .filter_map(|version| version.surrogate_key)
        .filter(|key| !key.is_special());
    // Sorting takes less memory than hashing them all.
    keys.sorted_unstable()
        .tuple_windows()
        .filter(|(key, next)| key == next)
        .map(|(key, _)| key)
        .collect()
}
