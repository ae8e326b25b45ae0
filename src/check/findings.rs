//! What can be wrong or untidy in a table's history.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::repair;
use crate::database::Dialect;
use crate::load::{Dimension, Moment, Spec};
use crate::rules::{Fault, Member, Version};
use crate::text::counted;
use crate::{advice, design};

const KEYS_IN_A_MESSAGE: usize = 5;
const KEYS_IN_JSON: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    SeveralCurrent,
    Overlap,
    EndsBeforeStart,
    FlagDisagrees,
    UnknownFlag,
    RepeatedKey,
    Unreadable,
    Future,
    Gap,
    NoLength,
    NoCurrent,
    Placeholder,
    NullKey,
    Unfilled,
    Carried,
    MissingIndex,
    RowSecurity,
    Source,
}

impl Flaw {
    pub fn is_fault(self) -> bool {
        self <= Self::Unreadable
    }

    /// Follows "members with".
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::SeveralCurrent => "several current versions",
            Self::Overlap => "versions that overlap",
            Self::EndsBeforeStart => "a version that ends before it starts",
            Self::FlagDisagrees => "a flag that disagrees with the end date",
            Self::Unreadable => "a start, end or version number that is not of its column's type",
            Self::UnknownFlag => {
                "no current version, and a flag that has neither of its two values"
            }
            Self::RepeatedKey => "a surrogate key that another row has too",
            Self::Future => "a version that starts in the future",
            Self::Gap => "a gap between versions",
            Self::NoLength => "a version of no length",
            Self::NoCurrent => "no current version",
            Self::Placeholder => "a placeholder that no load has filled",
            Self::NullKey
            | Self::Unfilled
            | Self::Carried
            | Self::MissingIndex
            | Self::RowSecurity
            | Self::Source => "",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub kind: Flaw,
    pub message: String,
    pub members: u64,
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
            keys: Vec::new(),
            sql: None,
        }
    }

    pub fn summary(&self) -> String {
        let shown = &self.keys[..self.keys.len().min(KEYS_IN_A_MESSAGE)];
        let more = if self.members > shown.len() as u64 {
            "; …"
        } else {
            ""
        };
        if shown.is_empty() {
            self.message.clone()
        } else {
            format!("{}: {}{more}", self.message, shown.join("; "))
        }
    }
}

/// The findings, and the repair script's lines.
pub(super) fn find(dimension: &Dimension, dialect: Dialect) -> (Vec<Finding>, Vec<String>) {
    let (spec, mut by_flaw, mut repairs) = (&dimension.spec, BTreeMap::new(), Vec::new());
    let repeated = repeated_keys(dimension);
    let is_zoned = spec
        .markers
        .dating_column()
        .is_some_and(|column| column.ty.is_zoned());
    let now = Moment::now().on(spec.clock).ticks(is_zoned);
    for id in dimension.member_ids() {
        let member = dimension.member(id);
        let mut flaws = flaws(spec, &member);
        if member
            .versions
            .iter()
            .filter_map(|version| version.surrogate_key)
            .any(|key| repeated.contains(&key))
        {
            flaws.push(Flaw::RepeatedKey);
        }
        if member
            .versions
            .iter()
            .any(|version| version.start > Some(now))
        {
            flaws.push(Flaw::Future);
        }
        for &flaw in &flaws {
            let finding = by_flaw
                .entry(flaw)
                .or_insert_with(|| Finding::of_table(flaw, String::new()));
            finding.members += 1;
            if finding.keys.len() < KEYS_IN_JSON {
                finding
                    .keys
                    .push(spec.describe_key(member.versions[0].cells.iter().copied()));
            }
        }
        if let Some(fault) = flaws.iter().find(|flaw| flaw.is_fault()) {
            repairs.extend(repair::statements(
                spec,
                dialect,
                &member,
                &dimension.rows_of(id),
                *fault,
            ));
        }
    }
    let mut findings: Vec<Finding> = by_flaw.into_values().collect();
    for finding in &mut findings {
        finding.message = format!(
            "{} with {}",
            counted(finding.members, "member"),
            finding.kind.words()
        );
    }
    if dimension.keyless > 0 {
        let message = format!(
            "{} with NULL in the business key, which no load touches",
            counted(dimension.keyless, "row")
        );
        findings.push(Finding::of_table(Flaw::NullKey, message));
    }
    for column in spec.unfilled(true) {
        findings.push(Finding::of_table(
            Flaw::Unfilled,
            format!(
                "nothing fills NOT NULL {} in the rows that a load adds",
                column.name
            ),
        ));
    }
    for mapped in spec
        .mapped
        .iter()
        .skip(spec.named_count)
        .filter(|mapped| advice::describes_a_version(&mapped.column.name))
    {
        let message = format!(
            "{} is copied into each new version, as the config does not name it; if it belongs to one version, give it the role \"reset\"",
            mapped.column.name
        );
        findings.push(Finding::of_table(Flaw::Carried, message));
    }
    if let Some(sql) = design::missing_index(spec, dialect) {
        repairs.push(format!("{sql};"));
        let marker = if spec.markers.end.is_some() || spec.markers.current.is_some() {
            " and the current marker"
        } else {
            ""
        };
        let message = format!("no index covers the business key{marker}");
        findings.push(Finding {
            sql: Some(sql),
            ..Finding::of_table(Flaw::MissingIndex, message)
        });
    }
    (findings, repairs)
}

/// Keys below 1 are a warehouse's own members, which each slice may have.
fn repeated_keys(dimension: &Dimension) -> HashSet<i64> {
    let spec = &dimension.spec;
    if spec
        .surrogate_key
        .as_ref()
        .is_none_or(|key| spec.table.keeps_unique(key))
    {
        return HashSet::new();
    }
    let versions = dimension
        .member_ids()
        .flat_map(|id| dimension.member(id).versions);
    let mut keys: Vec<i64> = versions
        .filter_map(|version| version.surrogate_key)
        .filter(|key| *key > 0)
        .collect();
    keys.sort_unstable();
    keys.windows(2)
        .filter(|pair| pair[0] == pair[1])
        .map(|pair| pair[0])
        .collect()
}

pub(super) fn flaws(spec: &Spec, member: &Member<'_>) -> Vec<Flaw> {
    let versions: Vec<&Version<'_>> = member
        .in_order()
        .into_iter()
        .map(|at| &member.versions[at])
        .collect();
    let any = |has: &dyn Fn(&Version<'_>) -> bool| versions.iter().any(|version| has(version));
    let length = |version: &Version<'_>| Some(version.end?.saturating_sub(version.start?));
    // A version of no length, or less, covers nothing, and so overlaps nothing.
    let is_dated = spec.markers.start.is_some() && spec.markers.end.is_some();
    let covering: Vec<_> = versions
        .iter()
        .filter(|version| is_dated && length(version).is_none_or(|length| length > 0))
        .collect();
    let meets = |test: fn(i64, i64) -> bool| {
        covering.windows(2).any(|pair| {
            test(
                pair[0].end.unwrap_or(i64::MAX),
                pair[1].start.unwrap_or(i64::MIN),
            )
        })
    };
    let current = versions.iter().filter(|version| version.current).count();
    let ends_before_start =
        any(&|version| length(version).is_some_and(|length| length < spec.markers.end_gap));
    let has_unknown_flag = member.fault() == Some(Fault::UnknownFlag);
    let found = [
        (Flaw::UnknownFlag, has_unknown_flag),
        (Flaw::SeveralCurrent, current > 1),
        (Flaw::Overlap, meets(|end, next_start| end > next_start)),
        (Flaw::EndsBeforeStart, ends_before_start),
        (
            Flaw::FlagDisagrees,
            !has_unknown_flag && any(&|version| version.fault == Some(Fault::FlagDisagrees)),
        ),
        (
            Flaw::Unreadable,
            any(&|version| version.fault == Some(Fault::Unreadable)),
        ),
        (
            Flaw::Gap,
            !ends_before_start && meets(|end, next_start| end < next_start),
        ),
        (
            Flaw::NoLength,
            !ends_before_start && any(&|version| length(version) == Some(0)),
        ),
        (Flaw::NoCurrent, current == 0 && !has_unknown_flag),
        (
            Flaw::Placeholder,
            member
                .current()
                .is_some_and(|at| member.is_placeholder(at, &spec.rules)),
        ),
    ];
    found
        .into_iter()
        .filter(|(_, is_found)| *is_found)
        .map(|(flaw, _)| flaw)
        .collect()
}
