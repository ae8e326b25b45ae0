//! Where the source's values, or their type, do not fit the column that they fill.

use std::collections::HashMap;

use super::change::entry;
use super::evidence::{Evidence, MappedColumn};
use crate::config::Config;
use crate::database::Column;
use crate::value::{Kind, Spelling, Value};

/// A warning for each such column.
pub fn conversion_risks(evidence: &Evidence, config: &Config) -> HashMap<String, String> {
    let mut risks = HashMap::new();
    for mapped in evidence.mapped(config) {
        let name = &mapped.column.name;
        let has_default = entry(config, name).is_some_and(|entry| entry.default.is_some());
        let risk = by_values(evidence, mapped, has_default).or_else(|| by_type(evidence, mapped));
        if let Some(risk) = risk {
            risks.insert(name.clone(), risk);
        }
    }
    risks
}

fn by_values(evidence: &Evidence, mapped: MappedColumn<'_>, has_default: bool) -> Option<String> {
    let column = mapped.column;
    let spelling = evidence.spellings.of(mapped.source);
    let values = evidence.source.values[mapped.source].iter();
    let mut faults = values.filter_map(|value| why_rejected(value, spelling, column, has_default));
    let first = faults.next()?;
    let rows = evidence.source.share(faults.count() + 1, "source row");
    Some(format!("{} would reject {rows}: {first}", column.name))
}

fn why_rejected(
    value: &Value<'_>,
    spelling: &Spelling,
    column: &Column,
    has_default: bool,
) -> Option<String> {
    match column.ty.convert(value.clone(), spelling) {
        Err(error) => Some(format!(
            "{} {}. Correct the source, or widen the column.",
            value.quoted(),
            error.0
        )),
        Ok(Value::Null) if !column.nullable && !has_default => {
            Some("it is NOT NULL, and the source has NULL. Give it a default.".into())
        }
        Ok(_) => None,
    }
}

fn by_type(evidence: &Evidence, mapped: MappedColumn<'_>) -> Option<String> {
    let from = evidence.source_types.get(mapped.source)?.as_ref()?;
    let to = &mapped.column.ty;
    let risk = narrowing(&from.kind, &to.kind)?;
    Some(format!(
        "{} is {to} and its source is {from}, so {risk}. Widen the column if that matters.",
        mapped.column.name
    ))
}

fn narrowing(from: &Kind, to: &Kind) -> Option<&'static str> {
    Some(match (from, to) {
        (Kind::Text(from), Kind::Text(to)) if from.max? > to.max? => {
            "a longer value would be rejected"
        }
        (Kind::Int { max: from, .. }, Kind::Int { max: to, .. }) if from > to => {
            "a larger number would be rejected"
        }
        (Kind::Decimal { scale: from, .. }, Kind::Decimal { scale: to, .. })
            if (*from)? > (*to)? =>
        {
            "values are rounded"
        }
        (_, Kind::Int { .. }) if has_fractions(from) => "a fraction would be rejected",
        (Kind::Timestamp { .. }, Kind::Date { .. }) => "the time of day is dropped",
        _ => return None,
    })
}

fn has_fractions(kind: &Kind) -> bool {
    match kind {
        Kind::Decimal { scale, .. } => matches!(scale, Some(1..)),
        _ => matches!(kind, Kind::Real | Kind::Double),
    }
}
