//! The column that flags the current version, and its values for current and expired.

use super::change::{Change, Mark, Purpose};
use super::evidence::Evidence;
use super::names;
use super::proposal::Proposal;
use super::sample::{fits, is_open_end, literal, share};
use crate::config::Literal;
use crate::database::Column;
use crate::value::Value;

/// Spellings of current and expired.
const OPPOSITES: [(&str, &str); 7] = [
    ("Current", "Expired"),
    ("Y", "N"),
    ("Yes", "No"),
    ("Active", "Inactive"),
    ("true", "false"),
    ("T", "F"),
    ("1", "0"),
];

struct FlagUse {
    current: Literal,
    expired: Literal,
    reason: String,
}

pub fn suggest(evidence: &Evidence, proposal: &mut Proposal) {
    let end = evidence.position(proposal.config.history.end.as_ref());
    for at in candidates(evidence, proposal) {
        let column = &evidence.table.columns[at];
        let found = if evidence.stored.rows == 0 {
            use_in_empty_table(column, end.is_some())
        } else {
            observed_use(evidence, at, end)
        };
        if let Some(found) = found {
            return propose(column, found, proposal);
        }
    }
}

/// The positions of the columns that may be the flag, the likeliest first.
fn candidates(evidence: &Evidence, proposal: &Proposal) -> Vec<usize> {
    if let Some(chosen) = evidence.position(proposal.config.history.flag.as_ref()) {
        return vec![chosen];
    }
    let mut columns = proposal.unassigned(&evidence.table);
    columns.retain(|(_, column)| names::can_serve(column, Purpose::Flag));
    columns.sort_by_key(|(_, column)| !is_named_current(column));
    columns.into_iter().map(|(at, _)| at).collect()
}

fn propose(column: &Column, found: FlagUse, proposal: &mut Proposal) {
    let change = Change::Purpose(Purpose::Flag, column.name.clone());
    proposal.add(change, found.reason.clone());
    for (mark, value) in [
        (Mark::Current, found.current),
        (Mark::Expired, found.expired),
    ] {
        if !is_default(column, mark, &value.to_string()) {
            proposal.add(Change::Mark(mark, value), found.reason.clone());
        }
    }
}

/// Whether a load writes this value without being told.
fn is_default(column: &Column, mark: Mark, value: &str) -> bool {
    if column.ty.is_text() {
        matches!(
            (mark, value),
            (Mark::Current, "Current") | (Mark::Expired, "Expired")
        )
    } else {
        matches!(
            (mark, value),
            (Mark::Current, "true" | "1") | (Mark::Expired, "false" | "0")
        )
    }
}

/// `Status` and `IsActive` may be about the member, and not the version.
fn is_named_current(column: &Column) -> bool {
    let name = column.name.to_lowercase();
    name.contains("curr") || name.contains("latest")
}

/// Without a `current` value from the config, any usual spelling counts.
pub fn means_current(value: &Value<'_>, current: Option<&Literal>) -> bool {
    match current {
        Some(current) => literal(value).to_string() == current.to_string(),
        None => opposite(value).is_some(),
    }
}

fn opposite(current: &Value<'_>) -> Option<&'static str> {
    let current = current.to_string();
    OPPOSITES
        .iter()
        .find(|(on, _)| on.eq_ignore_ascii_case(current.trim()))
        .map(|(_, off)| *off)
}

fn use_in_empty_table(column: &Column, has_end: bool) -> Option<FlagUse> {
    if !is_named_current(column) && !has_end {
        return None;
    }
    let (current, expired) = if !column.ty.is_text() {
        ("true", "false")
    } else if fits(column, "Current") {
        ("Current", "Expired")
    } else {
        ("Y", "N")
    };
    Some(FlagUse {
        current: Literal::typed(current),
        expired: Literal::typed(expired),
        reason: format!(
            "The name and type of {} say so. The table is empty.",
            column.name
        ),
    })
}

/// How the table uses the column `at`, if nine in ten rows have one value while current and another
/// after.
fn observed_use(evidence: &Evidence, at: usize, end: Option<usize>) -> Option<FlagUse> {
    let stored = &evidence.stored;
    let column = &evidence.table.columns[at];
    let (open, closed): (Vec<usize>, Vec<usize>) = (0..stored.rows).partition(|&row| match end {
        Some(end) => is_open_end(&stored.values[end][row]),
        None => means_current(&stored.values[at][row], None),
    });
    let on = stored.commonest(at, &open)?;
    let off = stored.commonest(at, &closed);
    if on.value.is_null() || off.is_some_and(|off| off.value == on.value) {
        return None;
    }
    let agreeing = on.rows + off.map_or(0, |off| off.rows);
    let is_proven = end.is_some() && off.is_some();
    let says_current =
        is_named_current(column) || on.value.to_string().trim().eq_ignore_ascii_case("current");
    if agreeing * 10 < stored.rows * 9 || !(is_proven || says_current) {
        return None;
    }

    let expired = match off {
        Some(off) => literal(off.value),
        None => Literal::typed(opposite(on.value)?),
    };
    let name = &column.name;
    let reason = match off {
        Some(off) if is_proven => {
            let of_open = share(on.rows, open.len(), stored.is_partial, "row");
            let of_closed = share(off.rows, closed.len(), stored.is_partial, "row");
            format!(
                "{name} is {} in {of_open} with an open end, and {} in {of_closed} that have \
                 ended.",
                on.value, off.value
            )
        }
        _ => format!(
            "{name} is {} in {}.",
            on.value,
            stored.share(on.rows, "row")
        ),
    };
    Some(FlagUse {
        current: literal(on.value),
        expired,
        reason,
    })
}
