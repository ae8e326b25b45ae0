//! Sources for the columns that have no namesake: by shared values, or by a similar name.

use std::collections::HashSet;

use super::change::Change;
use super::sample::{Evidence, is_opaque, share};
use super::{Proposal, names};
use crate::choices::Role;
use crate::config::Literal;
use crate::database::Column;
use crate::value::Value;

/// Fewer shared values than this may be chance.
const FEW: usize = 3;
/// Two samples of large tables may have few members in common.
const ENOUGH_IF_SAMPLED: usize = 50;
const VALUES_TRIED: usize = 200;
const STAND_INS: &str =
    "na n/a n.a. unknown unk none - ? notapplicable notavailable notspecified unspecified";

struct Side {
    at: usize,
    distinct: HashSet<u64>,
    /// Unrelated columns share numbers and dates all the time.
    has_words: bool,
}

impl Side {
    fn new(at: usize, sample: &super::sample::Sample) -> Self {
        let is_word = |value: &Value<'_>| match value {
            Value::Text(text) => text.contains(char::is_alphabetic) || text.starts_with("00"),
            other => matches!(other, Value::Uuid(_)),
        };
        Self {
            at,
            distinct: sample.distinct(at),
            has_words: sample.values[at].iter().any(is_word),
        }
    }
}

pub fn suggest(evidence: &Evidence, proposal: &mut Proposal) {
    let used: Vec<usize> = evidence
        .pairs(&proposal.config)
        .iter()
        .map(|pair| pair.source)
        .collect();
    let unused = (0..evidence.source_columns.len()).filter(|at| !used.contains(at));
    let sources: Vec<Side> = unused.map(|at| Side::new(at, &evidence.source)).collect();
    let mut matches = Vec::new();
    for (at, column) in proposal.spare(&evidence.table) {
        let ours = Side::new(at, &evidence.stored);
        let weighed = sources
            .iter()
            .filter_map(|theirs| Some((weigh(evidence, column, &ours, theirs)?, theirs.at)));
        matches.extend(weighed.map(|((score, reason), source)| (score, at, source, reason)));
    }
    matches.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best: Vec<(usize, usize, String)> = Vec::new();
    for (_, at, source, reason) in matches {
        if best.iter().all(|taken| taken.0 != at && taken.1 != source) {
            best.push((at, source, reason));
        }
    }
    best.sort();
    for (at, source, reason) in best {
        let (column, source) = (
            evidence.table.columns[at].name.clone(),
            evidence.source_columns[source].clone(),
        );
        proposal.add(Change::Map { column, source }, reason);
    }
}

/// Finds what earlier loads wrote where the source has NULL.
pub fn suggest_defaults(evidence: &Evidence, proposal: &mut Proposal) {
    let (stored, source) = (&evidence.stored, &evidence.source);
    for pair in evidence
        .pairs(&proposal.config)
        .into_iter()
        .filter(|pair| pair.role != Role::Key)
    {
        let nulls = source.alike[pair.source]
            .iter()
            .filter(|value| value.is_none())
            .count();
        let held = &stored.values[pair.stored];
        if nulls == 0
            || held
                .iter()
                .any(|value| value.is_null() || *value == Value::text(""))
        {
            continue;
        }
        let is_stand_in = |(value, _): &(&Value<'static>, usize)| {
            names::is_among(&crate::text::plain_name(&value.to_string()), STAND_INS)
                && !source.values[pair.source].contains(value)
        };
        if let Some((value, rows)) = stored
            .tally(pair.stored, 0..stored.rows)
            .into_iter()
            .find(is_stand_in)
        {
            let (rows, nulls) = (stored.share(rows, "row"), source.share(nulls, "row"));
            let reason = format!(
                "The table has {} in {rows} and never NULL. The source has NULL in {nulls}.",
                value.quoted()
            );
            proposal.add(
                Change::Default(pair.column.name.clone(), Literal::Text(value.to_string())),
                reason,
            );
        }
    }
}

fn weigh(
    evidence: &Evidence,
    column: &Column,
    ours: &Side,
    theirs: &Side,
) -> Option<(f64, String)> {
    let likeness = names::likeness(
        &column.name,
        &evidence.source_columns[theirs.at],
        &evidence.table.name.name,
    );
    let is_comparable =
        !is_opaque(column) && !ours.distinct.is_empty() && !theirs.distinct.is_empty();
    let shared = if is_comparable {
        ours.distinct.intersection(&theirs.distinct).count()
    } else {
        0
    };
    let (fewer, more) = (
        ours.distinct.len().min(theirs.distinct.len()),
        ours.distinct.len().max(theirs.distinct.len()),
    );
    let is_sampled = evidence.stored.is_partial || evidence.source.is_partial;
    let is_most = shared * 2 >= fewer || (is_sampled && shared >= ENOUGH_IF_SAMPLED);
    let are_identifiers = names::is_identifier(&column.name)
        && names::is_identifier(&evidence.source_columns[theirs.at]);
    let by_values = shared >= FEW
        && is_most
        && (ours.has_words || (are_identifiers && shared * 10 >= more * 9));
    // A populated column with none of the source's values holds something else, unless it is spelled another way.
    let by_name =
        likeness >= 0.5 && (!is_comparable || shared > 0 || is_sampled || !column.ty.is_text());
    if !(by_values || by_name) || !mostly_fits(evidence, column, theirs.at) {
        return None;
    }
    let values = share(shared, theirs.distinct.len(), is_sampled, "source value");
    let reason = match (by_name, shared) {
        (true, 0) => format!("The names are alike, and the values fit {}.", column.ty),
        (true, _) => format!("The column already holds {values}, and the names are alike."),
        (false, _) => format!("The column already holds {values}."),
    };
    let same_kind = if column.ty.is_text() == theirs.has_words {
        0.1
    } else {
        0.0
    };
    Some((
        2.0 * shared as f64 / more.max(1) as f64 + likeness + same_kind,
        reason,
    ))
}

fn mostly_fits(evidence: &Evidence, column: &Column, source: usize) -> bool {
    let tried = evidence.source.values[source]
        .iter()
        .filter(|value| !value.is_null())
        .take(VALUES_TRIED);
    let fits: Vec<bool> = tried
        .map(|value| {
            column
                .ty
                .convert(value.clone(), evidence.spellings.of(source))
                .is_ok()
        })
        .collect();
    fits.iter().filter(|fits| **fits).count() * 10 >= fits.len() * 9
}
