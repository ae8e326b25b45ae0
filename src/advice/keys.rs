//! Business key candidates, of up to three columns or as a unique index has them.

use std::collections::HashSet;
use std::fmt;

use super::change::Change;
use super::sample::{Evidence, Pair, Sample, hash, is_opaque};
use super::{Proposal, markers, names};
use crate::choices::Role;
use crate::text::{count, counted};
use crate::value::Kind;

/// Composite keys are sought among this many columns.
const COMBINED: usize = 10;
const RUNNERS_UP: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct KeyCount {
    pub columns: Vec<String>,
    /// Source rows that repeat an earlier row's key, and those with a NULL in it.
    pub duplicates: usize,
    pub nulls: usize,
    rows: usize,
    is_sampled: bool,
}

impl fmt::Display for KeyCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (duplicates, nulls) = (
            counted(self.duplicates as u64, "duplicate"),
            counted(self.nulls as u64, "NULL"),
        );
        let rows = counted(
            self.rows as u64,
            if self.is_sampled {
                "sampled source row"
            } else {
                "source row"
            },
        );
        write!(f, "{duplicates} and {nulls} in {rows}")
    }
}

struct Candidate {
    count: KeyCount,
    /// Current rows of the table that repeat another's key.
    clashes: usize,
    index: Option<String>,
    merit: f64,
}

impl Candidate {
    fn faults(&self) -> usize {
        self.count.duplicates + self.count.nulls + self.clashes
    }
}

/// Gives the duplicates and the NULLs.
fn repeats(
    sample: &Sample,
    columns: &[usize],
    rows: impl Iterator<Item = usize>,
) -> (usize, usize) {
    let (mut seen, mut duplicates, mut nulls) = (HashSet::new(), 0, 0);
    for row in rows {
        match columns.iter().try_fold(0, |key, &column| {
            Some(hash((key, sample.alike[column][row]?)))
        }) {
            Some(key) => duplicates += usize::from(!seen.insert(key)),
            None => nulls += 1,
        }
    }
    (duplicates, nulls)
}

fn weigh(
    evidence: &Evidence,
    current: &[usize],
    parts: &[Pair<'_>],
    index: Option<&str>,
) -> Candidate {
    let source = &evidence.source;
    let (in_source, in_table): (Vec<usize>, Vec<usize>) =
        parts.iter().map(|part| (part.source, part.stored)).unzip();
    let (duplicates, nulls) = repeats(source, &in_source, 0..source.rows);
    let columns = parts.iter().map(|part| part.column.name.clone()).collect();
    let mut candidate = Candidate {
        count: KeyCount {
            columns,
            duplicates,
            nulls,
            rows: source.rows,
            is_sampled: source.is_partial,
        },
        clashes: repeats(&evidence.stored, &in_table, current.iter().copied()).0,
        index: index.map(str::to_string),
        merit: 0.0,
    };
    let naming: f64 =
        parts.iter().map(|part| naming(evidence, part)).sum::<f64>() / parts.len() as f64;
    // A few faults are dirty data. Many mean another key.
    let faults = candidate.faults() as f64 / (source.rows + current.len()).max(1) as f64;
    let penalty = if faults > 0.0 {
        15.0 + 200.0 * faults
    } else {
        0.0
    };
    candidate.merit =
        naming + if index.is_some() { 100.0 } else { 0.0 } - 10.0 * parts.len() as f64 - penalty;
    candidate
}

fn naming(evidence: &Evidence, part: &Pair<'_>) -> f64 {
    match &part.column.name {
        name if names::identifies_member(name, &evidence.table.name.name) => 60.0,
        name if names::is_identifier(name) => 30.0,
        _ if part.column.ty.is_time() => -5.0,
        _ => 0.0,
    }
}

/// Gives the counts of each column alone, and of the key.
pub fn suggest(evidence: &Evidence, proposal: &mut Proposal) -> Vec<KeyCount> {
    let (pairs, current) = (
        evidence.pairs(&proposal.config),
        markers::current_rows(evidence, &proposal.config),
    );
    let weigh = |parts: &[Pair<'_>], index: Option<&str>| weigh(evidence, &current, parts, index);
    let mut counts: Vec<KeyCount> = pairs
        .iter()
        .map(|pair| weigh(&[*pair], None).count)
        .collect();
    let chosen: Vec<Pair<'_>> = pairs
        .iter()
        .copied()
        .filter(|pair| pair.role == Role::Key)
        .collect();
    if !chosen.is_empty() {
        counts.push(weigh(&chosen, None).count);
        return counts;
    }
    let mut candidates = Vec::new();
    for index in evidence
        .table
        .indexes
        .iter()
        .filter(|index| index.is_unique)
    {
        let parts: Vec<Pair<'_>> = pairs
            .iter()
            .copied()
            .filter(|it| index.columns.contains(&it.column.name))
            .collect();
        let is_marker = |name: &String| {
            super::change::is_used(&proposal.config, name)
                && pairs.iter().all(|pair| pair.column.name != *name)
        };
        if !parts.is_empty()
            && parts.len() + index.columns.iter().filter(|it| is_marker(it)).count()
                == index.columns.len()
        {
            candidates.push(weigh(&parts, Some(&index.name)));
        }
    }
    let is_measure = |pair: &Pair<'_>| match pair.column.ty.kind {
        Kind::Decimal { scale, .. } => scale != Some(0) && !names::is_identifier(&pair.column.name),
        Kind::Real | Kind::Double | Kind::Bool | Kind::Timestamp { .. } => true,
        _ => is_opaque(pair.column),
    };
    let mut partial = Vec::new();
    for pair in pairs.iter().filter(|pair| !is_measure(pair)) {
        let alone = weigh(&[*pair], None);
        if alone.faults() > 0 && alone.count.nulls == 0 {
            partial.push((*pair, alone.count.duplicates));
        }
        candidates.push(alone);
    }
    partial
        .sort_by_key(|(pair, duplicates)| (!names::is_identifier(&pair.column.name), *duplicates));
    let mut partial: Vec<Pair<'_>> = partial
        .into_iter()
        .take(COMBINED)
        .map(|(pair, _)| pair)
        .collect();
    partial.sort_by_key(|pair| pair.stored);
    for (first, &a) in partial.iter().enumerate() {
        for (second, &b) in partial.iter().enumerate().skip(first + 1) {
            let two = weigh(&[a, b], None);
            let thirds = partial.iter().skip(second + 1).filter(|_| two.faults() > 0);
            candidates.extend(
                thirds
                    .map(|&c| weigh(&[a, b, c], None))
                    .filter(|three| three.faults() == 0),
            );
            candidates.extend((two.faults() == 0).then_some(two));
        }
    }
    let is_nearly_unique = |it: &Candidate| {
        (it.count.duplicates + it.count.nulls) * 3 <= it.count.rows
            && it.clashes * 3 <= current.len()
    };
    let has_rows = evidence.source.rows + current.len() > 0;
    candidates.retain(|it| it.index.is_some() || (has_rows && is_nearly_unique(it)));
    candidates.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    if let Some((best, others)) = candidates.split_first() {
        proposal.add(
            Change::Key(best.count.columns.clone()),
            reason(best, others),
        );
        counts.push(best.count.clone());
    }
    counts
}

fn reason(best: &Candidate, others: &[Candidate]) -> String {
    let mut reason = format!("{}.", best.count);
    reason.extend(
        best.index
            .iter()
            .map(|index| format!(" The index {index} keeps it unique.")),
    );
    if best.clashes > 0 {
        reason += &format!(
            " It repeats in at least {} of the table's current rows.",
            count(best.clashes as u64)
        );
    }
    // A good key with more columns added is no other candidate.
    let is_other = |other: &&Candidate| {
        !best
            .count
            .columns
            .iter()
            .all(|name| other.count.columns.contains(name))
    };
    for other in others.iter().filter(is_other).take(RUNNERS_UP) {
        let KeyCount {
            columns,
            duplicates,
            nulls,
            ..
        } = &other.count;
        let (duplicates, nulls) = (
            counted(*duplicates as u64, "duplicate"),
            counted(*nulls as u64, "NULL"),
        );
        reason += &format!(" Or {} ({duplicates}, {nulls}).", columns.join(" + "));
    }
    reason
}
