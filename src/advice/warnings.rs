//! What a valid config would still do wrong.

use super::change::{entry, is_unassigned};
use super::differences::Differences;
use super::findings::Findings;
use crate::choices::Role;
use crate::config::Config;
use crate::database::{Column, Table};
use crate::text::count;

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
    for column in &table.columns {
        if column.identity || column.computed {
            continue;
        }
        let name = &column.name;
        let role = entry(config, name).map(|entry| entry.role);
        let mut texts = Vec::from_iter(unfilled(config, column));
        if role.is_some_and(Role::has_source) {
            texts.extend(findings.conversion_risks.get(name).cloned());
        }
        if role == Some(Role::Historical)
            && let Some(now) = now
        {
            texts.extend(churn(name, now));
        }
        for text in texts {
            warnings.push(Warning {
                column: name.clone(),
                text,
            });
        }
    }
    warnings
}

fn unfilled(config: &Config, column: &Column) -> Option<String> {
    if column.nullable || column.default.is_some() {
        return None;
    }
    let name = &column.name;
    let entry = entry(config, name);
    if is_unassigned(config, column) || entry.is_some_and(|entry| entry.role == Role::Reset) {
        return Some(format!(
            "{name} is NOT NULL and nothing fills it, so no row can be added. Give it a source, \
             or carry it with a default."
        ));
    }
    if entry.is_some_and(|entry| entry.role == Role::Carried && entry.default.is_none()) {
        return Some(format!(
            "{name} is NOT NULL, and a new member has no version to carry it from. Give it a \
             default."
        ));
    }
    None
}

fn churn(name: &str, now: &Differences) -> Option<String> {
    let counts = now.of(name)?;
    let rows = format!("{} of {} rows", count(counts.rows), count(now.compared));
    let example = &counts.example;
    if counts.slight * 2 > counts.rows {
        Some(format!(
            "{name} is historical and differs in {rows}, {} of them only in case, spaces or NULL \
             against empty ({example}). Each adds a version. Tidy the source, or load it once as \
             changing.",
            count(counts.slight)
        ))
    } else if now.compared >= FEW_ROWS && counts.rows * 2 > now.compared {
        Some(format!(
            "{name} is historical and differs in {rows} ({example}). Each adds a version. If it \
             changes that often, make it changing or untracked."
        ))
    } else {
        None
    }
}
