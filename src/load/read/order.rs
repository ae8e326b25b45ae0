//! The order of a run's loads.

use itertools::Itertools;

use super::resolved::ResolvedLoad;
use crate::dimension::Spec;
use crate::error::{Error, Result};

/// Puts each load after those whose dimensions it looks up, and if it can after those that add
/// placeholders to them. Otherwise keeps the order given.
pub fn in_order(mut waiting: Vec<ResolvedLoad<'_>>) -> Result<Vec<ResolvedLoad<'_>>> {
    for (at, load) in waiting.iter().enumerate() {
        check_rows_differ(load, &waiting[..at])?;
        check_lookups_agree(load, &waiting)?;
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let next = next_load(&waiting).ok_or_else(|| cycle(&waiting))?;
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

fn next_load(waiting: &[ResolvedLoad<'_>]) -> Option<usize> {
    let ready: Vec<usize> = waiting
        .iter()
        .positions(|load| awaited_lookup(load, waiting).is_none())
        .collect();
    let best = ready.iter().find(|at| {
        !waiting
            .iter()
            .any(|other| reads_placeholders_of(&waiting[**at], other))
    });
    best.or(ready.first()).copied()
}

/// The first of its lookups whose dimension is still to be loaded.
fn awaited_lookup(load: &ResolvedLoad<'_>, waiting: &[ResolvedLoad<'_>]) -> Option<usize> {
    let (at, _) = load.looked_up().find(|(_, dimension)| {
        waiting
            .iter()
            .any(|other| other.spec.shares_rows_with(&dimension.spec))
    })?;
    Some(at)
}

/// Whether it only looks in a dimension to which `other` may add placeholders.
fn reads_placeholders_of(load: &ResolvedLoad<'_>, other: &ResolvedLoad<'_>) -> bool {
    load.looked_up().any(|(_, dimension)| {
        infers_into(other, &dimension.spec) && !infers_into(load, &dimension.spec)
    })
}

fn infers_into(load: &ResolvedLoad<'_>, spec: &Spec) -> bool {
    load.inferred_into().any(|each| each.shares_rows_with(spec))
}

fn cycle(waiting: &[ResolvedLoad<'_>]) -> Error {
    let names = waiting
        .iter()
        .map(|load| load.file.path.display())
        .join(", ");
    let lookup = awaited_lookup(&waiting[0], waiting).unwrap_or_default();
    let error = Error::config(format!("the dimension lookups of {names} form a cycle"))
        .hint("Load them in separate runs. A parent in the same table is set under [parent].");
    waiting[0]
        .file
        .locate(error.at(&["lookup", &lookup.to_string()]))
}

/// Each load is planned against the table as it was, so no two may see the same row.
fn check_rows_differ(load: &ResolvedLoad<'_>, others: &[ResolvedLoad<'_>]) -> Result<()> {
    let Some(other) = others
        .iter()
        .find(|other| load.spec.shares_rows_with(&other.spec))
    else {
        return Ok(());
    };
    let error = Error::config(format!(
        "{} loads the same rows of {}",
        other.file.path.display(),
        load.spec.table.name
    ))
    .hint("Run them one after the other, or give each its own dimension.slice.");
    Err(load.file.locate(error.at(&["dimension", "table"])))
}

/// A lookup can lay a load's changes over its dimension only where both mean the same members.
fn check_lookups_agree(load: &ResolvedLoad<'_>, loads: &[ResolvedLoad<'_>]) -> Result<()> {
    for ((lookup, dimension), other) in load
        .looked_up()
        .collect_vec()
        .into_iter()
        .cartesian_product(loads)
    {
        if other.spec.shares_rows_with(&dimension.spec)
            && !other.spec.has_members_of(&dimension.spec)
        {
            let message = format!(
                "{} loads {} by another key or slice than the lookup's config",
                other.file.path.display(),
                other.spec.table.name
            );
            let error =
                Error::config(message).hint("Name that config in `dimension`, or run them apart.");
            return Err(load.file.locate(error.at(&["lookup", &lookup.to_string()])));
        }
    }
    Ok(())
}
