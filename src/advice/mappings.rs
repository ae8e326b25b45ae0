//! What fills a column: a source for one without a namesake, by shared values or a similar name,
//! and a default for NULL.

use std::collections::HashSet;

use super::change::Change;
use super::evidence::{Evidence, MappedColumn};
use super::names;
use super::proposal::Proposal;
use super::sample::{Sample, Tally, is_opaque, share};
use crate::config::Literal;
use crate::database::Column;
use crate::text::plain_name;
use crate::value::Value;

/// Fewer shared values than this may be chance.
const FEW: usize = 3;
/// Two samples of large tables may have few members in common.
const ENOUGH_IF_SAMPLED: usize = 50;
const VALUES_TRIED: usize = 200;
const NULL_SUBSTITUTES: &str =
    "na n/a n.a. unknown unk none - ? notapplicable notavailable notspecified unspecified";

/// The values in a column of the table or of the source.
struct Profile {
    position: usize,
    distinct: HashSet<u64>,
    /// Unrelated columns share numbers and dates all the time.
    has_words: bool,
}

impl Profile {
    fn new(sample: &Sample, position: usize) -> Self {
        Self {
            position,
            distinct: sample.distinct(position),
            has_words: sample.values[position].iter().any(is_word),
        }
    }
}

fn is_word(value: &Value<'_>) -> bool {
    match value {
        Value::Text(text) => text.contains(char::is_alphabetic) || text.starts_with("00"),
        other => matches!(other, Value::Uuid(_)),
    }
}

/// A column of the source that may fill one of the table.
struct Match {
    stored: usize,
    source: usize,
    score: f64,
    reason: String,
}

pub fn suggest(evidence: &Evidence, proposal: &mut Proposal) {
    let mapped = evidence.mapped(&proposal.config);
    let unused_sources: Vec<Profile> = (0..evidence.source_columns.len())
        .filter(|&at| mapped.iter().all(|column| column.source != at))
        .map(|at| Profile::new(&evidence.source, at))
        .collect();
    let mut matches = Vec::new();
    for (at, _) in proposal.unassigned(&evidence.table) {
        let ours = Profile::new(&evidence.stored, at);
        matches.extend(
            unused_sources
                .iter()
                .filter_map(|theirs| compare(evidence, &ours, theirs)),
        );
    }
    for found in best_matches(matches) {
        let column = evidence.table.columns[found.stored].name.clone();
        let source = evidence.source_columns[found.source].clone();
        proposal.add(Change::Map { column, source }, found.reason);
    }
}

/// At most one for each column on either side, in the table's order.
fn best_matches(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut best: Vec<Match> = Vec::new();
    for next in matches {
        let is_taken = best
            .iter()
            .any(|taken| taken.stored == next.stored || taken.source == next.source);
        if !is_taken {
            best.push(next);
        }
    }
    best.sort_by_key(|found| found.stored);
    best
}

fn compare(evidence: &Evidence, ours: &Profile, theirs: &Profile) -> Option<Match> {
    let column = &evidence.table.columns[ours.position];
    let source_name = &evidence.source_columns[theirs.position];
    let fewer = ours.distinct.len().min(theirs.distinct.len());
    let more = ours.distinct.len().max(theirs.distinct.len());
    let is_comparable = !is_opaque(column) && fewer > 0;
    let shared = if is_comparable {
        ours.distinct.intersection(&theirs.distinct).count()
    } else {
        0
    };
    let is_sampled = evidence.stored.is_partial || evidence.source.is_partial;

    let shares_most = shared * 2 >= fewer || (is_sampled && shared >= ENOUGH_IF_SAMPLED);
    let are_identifiers = names::is_identifier(&column.name) && names::is_identifier(source_name);
    let is_telling = ours.has_words || (are_identifiers && shared * 10 >= more * 9);
    let by_values = shared >= FEW && shares_most && is_telling;

    let similarity = names::similarity(&column.name, source_name, &evidence.table.name.name);
    // A populated column with none of the source's values holds something else, unless it is
    // spelled another way.
    let holds_something_else = is_comparable && shared == 0 && !is_sampled && column.ty.is_text();
    let by_name = similarity >= 0.5 && !holds_something_else;

    if !(by_values || by_name) || !mostly_fits(evidence, column, theirs.position) {
        return None;
    }
    let values = share(shared, theirs.distinct.len(), is_sampled, "source value");
    let reason = if !by_name {
        format!("The column already holds {values}.")
    } else if shared > 0 {
        format!("The column already holds {values}, and the names are alike.")
    } else {
        format!("The names are alike, and the values fit {}.", column.ty)
    };
    let mut score = 2.0 * shared as f64 / more.max(1) as f64 + similarity;
    if column.ty.is_text() == theirs.has_words {
        score += 0.1;
    }
    Some(Match {
        stored: ours.position,
        source: theirs.position,
        score,
        reason,
    })
}

fn mostly_fits(evidence: &Evidence, column: &Column, source: usize) -> bool {
    let spelling = evidence.spellings.of(source);
    let values = evidence.source.values[source].iter();
    let tried = values.filter(|value| !value.is_null()).take(VALUES_TRIED);
    let fitting = tried
        .clone()
        .filter(|&value| column.ty.convert(value.clone(), spelling).is_ok());
    fitting.count() * 10 >= tried.count() * 9
}

/// Finds what earlier loads wrote where the source has NULL.
pub fn suggest_defaults(evidence: &Evidence, proposal: &mut Proposal) {
    for mapped in evidence.attributes(&proposal.config) {
        let source_hashes = &evidence.source.hashes[mapped.source];
        let nulls = source_hashes.iter().filter(|hash| hash.is_none()).count();
        if nulls == 0 {
            continue;
        }
        let Some(Tally { value, rows }) = null_substitute(evidence, mapped) else {
            continue;
        };
        let reason = format!(
            "The table has {} in {} and never NULL. The source has NULL in {}.",
            value.quoted(),
            evidence.stored.share(rows, "row"),
            evidence.source.share(nulls, "row")
        );
        let default = Literal::Text(value.to_string());
        proposal.add(Change::Default(mapped.column.name.clone(), default), reason);
    }
}

/// A value such as `N/A` that only the table has, in a column that is never blank.
fn null_substitute<'a>(evidence: &'a Evidence, mapped: MappedColumn<'_>) -> Option<Tally<'a>> {
    let Evidence { stored, source, .. } = evidence;
    let has_blanks = stored.values[mapped.stored]
        .iter()
        .any(|value| value.is_null() || *value == Value::text(""));
    if has_blanks {
        return None;
    }
    stored.tally(mapped.stored).into_iter().find(|tally| {
        names::is_among(&plain_name(&tally.value.to_string()), NULL_SUBSTITUTES)
            && !source.values[mapped.source].contains(tally.value)
    })
}
