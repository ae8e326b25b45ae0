//! Roles from the table's history. Nothing there tells a fixed column from a changing one, so none is called fixed.

use super::change::Change;
use super::sample::{Evidence, Pair, is_opaque};
use super::versions::Versions;
use super::{Proposal, names};
use crate::choices::Role;
use crate::value::Kind;

pub fn suggest(evidence: &Evidence, versions: &Versions, proposal: &mut Proposal) {
    let mut compared = Vec::new();
    for pair in evidence
        .pairs(&proposal.config)
        .into_iter()
        .filter(|pair| pair.role != Role::Key)
    {
        let column = pair.column;
        let reason = if matches!(column.ty.kind, Kind::Other { .. }) {
            format!("Values of type {} cannot be compared.", column.ty)
        } else if column.ty.is_time() && names::tells_last_touch(&column.name) {
            "By its name it says when the source's row was touched, which is no change to the member.".to_string()
        } else {
            compared.extend((!is_opaque(column)).then_some(pair));
            continue;
        };
        proposal.add(Change::Role(column.name.clone(), Role::Untracked), reason);
    }
    let config = &proposal.config;
    let has_key = config
        .columns
        .values()
        .any(|column| column.role == Role::Key);
    if !has_key || (config.history.end.is_none() && config.history.flag.is_none()) {
        return;
    }
    for (pair, reason) in historical(evidence, versions, &compared) {
        proposal.add(
            Change::Role(pair.column.name.clone(), Role::Historical),
            reason,
        );
    }
}

fn historical<'a>(
    evidence: &Evidence,
    versions: &Versions,
    compared: &[Pair<'a>],
) -> Vec<(Pair<'a>, String)> {
    if versions.steps.is_empty() {
        let reason = "The table has history columns, but no member has two versions yet. Historical loses no old value.";
        return compared
            .iter()
            .map(|pair| (*pair, reason.to_string()))
            .collect();
    }
    let sample = versions.sample(evidence);
    let differing = |&(old, new): &(usize, usize)| -> Vec<usize> {
        compared
            .iter()
            .map(|pair| pair.stored)
            .filter(|&at| sample.alike[at][old] != sample.alike[at][new])
            .collect()
    };
    let steps: Vec<Vec<usize>> = versions.steps.iter().map(differing).collect();
    let mut is_cause = vec![false; sample.values.len()];
    steps
        .iter()
        .filter(|columns| columns.len() == 1)
        .flatten()
        .for_each(|&at| is_cause[at] = true);
    let judge = |pair: &Pair<'a>| {
        let at = pair.stored;
        let own: Vec<_> = steps
            .iter()
            .zip(&versions.steps)
            .filter(|(columns, _)| columns.contains(&at))
            .collect();
        let (old, new) = *own.first()?.1;
        // An overwritten value differs from older versions too, but only where something else made the version.
        let is_unexplained = own
            .iter()
            .any(|(columns, _)| columns.iter().all(|&other| !is_cause[other]));
        let (old, new) = (
            sample.values[at][old].quoted(),
            sample.values[at][new].quoted(),
        );
        let reason = format!(
            "It differs in {} in the table, such as {old} → {new}.",
            versions.share(own.len())
        );
        (is_cause[at] || is_unexplained || own.len() * 2 > steps.len()).then_some((*pair, reason))
    };
    compared.iter().filter_map(judge).collect()
}
