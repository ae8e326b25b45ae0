//! What a valid config would still do wrong.

use std::collections::HashMap;

use super::sample::{Evidence, Pair};
use super::{Differences, Findings, is_spare};
use crate::choices::Role;
use crate::config::{ColumnConfig, Config};
use crate::database::{Column, Table};
use crate::text::count;
use crate::value::{ColumnType, Kind, Value};

/// Most of fewer rows than this means nothing.
const FEW_ROWS: u64 = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub column: String,
    /// Sentences: the harm, then the remedy.
    pub text: String,
}

pub fn warnings(
    config: &Config,
    table: &Table,
    findings: &Findings,
    now: Option<&Differences>,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for column in table
        .columns
        .iter()
        .filter(|column| !column.identity && !column.computed)
    {
        let name = &column.name;
        let entry = config
            .columns
            .iter()
            .find(|(other, _)| other.eq_ignore_ascii_case(name))
            .map(|(_, entry)| entry);
        let is_spare = is_spare(config, column);
        let misfit = findings
            .misfits
            .get(name)
            .filter(|_| entry.is_some_and(|it| it.role.has_source()))
            .cloned();
        let churn = now
            .filter(|_| entry.is_some_and(|it| it.role == Role::Historical))
            .and_then(|now| churn(name, now));
        let texts = [unfilled(column, entry, is_spare), misfit, churn];
        warnings.extend(texts.into_iter().flatten().map(|text| Warning {
            column: name.clone(),
            text,
        }));
    }
    warnings
}

fn unfilled(column: &Column, entry: Option<&ColumnConfig>, is_spare: bool) -> Option<String> {
    let name = &column.name;
    if column.nullable || column.default.is_some() {
        None
    } else if is_spare || entry.is_some_and(|entry| entry.role == Role::Reset) {
        Some(format!(
            "{name} is NOT NULL and nothing fills it, so no row can be added. Give it a source, or carry it with a default."
        ))
    } else {
        entry.filter(|entry| entry.role == Role::Carried && entry.default.is_none()).map(|_| {
            format!("{name} is NOT NULL, and a new member has no version to carry it from. Give it a default.")
        })
    }
}

fn churn(name: &str, now: &Differences) -> Option<String> {
    let counts = now.of(name)?;
    let rows = format!("{} of {} rows", count(counts.rows), count(now.compared));
    let example = &counts.example;
    if counts.slight * 2 > counts.rows {
        Some(format!(
            "{name} is historical and differs in {rows}, {} of them only in case, spaces or NULL against empty \
             ({example}). Each adds a version. Tidy the source, or load it once as changing.",
            count(counts.slight)
        ))
    } else {
        (now.compared >= FEW_ROWS && counts.rows * 2 > now.compared).then(|| {
            format!(
                "{name} is historical and differs in {rows} ({example}). Each adds a version. \
                 If it changes that often, make it changing or untracked."
            )
        })
    }
}

pub(super) fn misfits(evidence: &Evidence, config: &Config) -> HashMap<String, String> {
    let found = |pair: Pair<'_>| {
        let has_default = |(name, entry): (&String, &ColumnConfig)| {
            entry.default.is_some() && name.eq_ignore_ascii_case(&pair.column.name)
        };
        let text = by_values(evidence, pair, config.columns.iter().any(has_default))
            .or_else(|| by_type(evidence, pair));
        Some((pair.column.name.clone(), text?))
    };
    evidence
        .pairs(config)
        .into_iter()
        .filter_map(found)
        .collect()
}

fn by_values(evidence: &Evidence, pair: Pair<'_>, has_default: bool) -> Option<String> {
    let column = pair.column;
    let needs_value = !column.nullable && !has_default;
    let fault = |value: &Value<'static>| match column
        .ty
        .convert(value.clone(), evidence.spellings.of(pair.source))
    {
        Err(misfit) => Some(format!(
            "{} {}. Correct the source, or widen the column.",
            value.quoted(),
            misfit.0
        )),
        Ok(Value::Null) if needs_value => {
            Some("it is NOT NULL, and the source has NULL. Give it a default.".into())
        }
        Ok(_) => None,
    };
    let mut faults = evidence.source.values[pair.source].iter().filter_map(fault);
    let first = faults.next()?;
    Some(format!(
        "{} would reject {}: {first}",
        column.name,
        evidence.source.share(faults.count() + 1, "source row")
    ))
}

fn by_type(evidence: &Evidence, pair: Pair<'_>) -> Option<String> {
    let (from, to): (&ColumnType, _) = (
        evidence.source_types.get(pair.source)?.as_ref()?,
        &pair.column.ty,
    );
    let risk = match (&from.kind, &to.kind) {
        (Kind::Text(from), Kind::Text(to))
            if from.max.zip(to.max).is_some_and(|(from, to)| from > to) =>
        {
            "a longer value would be rejected"
        }
        (Kind::Int { max: from, .. }, Kind::Int { max: to, .. }) if from > to => {
            "a larger number would be rejected"
        }
        (
            Kind::Decimal {
                scale: Some(from), ..
            },
            Kind::Decimal {
                scale: Some(to), ..
            },
        ) if from > to => "values are rounded",
        (
            Kind::Real
            | Kind::Double
            | Kind::Decimal {
                scale: Some(1..), ..
            },
            Kind::Int { .. },
        ) => "a fraction would be rejected",
        (Kind::Timestamp { .. }, Kind::Date { .. }) => "the time of day is dropped",
        _ => return None,
    };
    Some(format!(
        "{} is {to} and its source is {from}, so {risk}. Widen the column if that matters.",
        pair.column.name
    ))
}
