//! The columns that keep a table's books, and the values that they use.

use super::change::{Change, Job, Mark};
use super::sample::{Evidence, Sample, share};
use super::{Proposal, names};
use crate::config::{Config, Literal};
use crate::database::Column;
use crate::value::time::DAY;
use crate::value::{Spelling, Ticks, Value};

/// The year 2079, the last of `smalldatetime`.
const FAR_FUTURE: Ticks = 39_812 * DAY;
/// Up to 1970-01-01.
const FAR_PAST: Ticks = DAY;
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

pub fn suggest(evidence: &Evidence, proposal: &mut Proposal) {
    let is_time = |column: &Column| column.ty.is_time();
    let named = |proposal: &Proposal, job, suits: &dyn Fn(&Column) -> bool| {
        let spare = proposal.spare(&evidence.table).into_iter();
        spare
            .map(|(_, column)| column)
            .find(|column| suits(column) && names::suits(&column.name, job))
    };
    let by_name = |proposal: &mut Proposal, job, suits: &dyn Fn(&Column) -> bool| {
        if let Some(column) = named(proposal, job, suits) {
            let reason = format!(
                "By its name and type ({}), and since the source does not fill it.",
                column.ty
            );
            proposal.add(Change::Job(job, column.name.clone()), reason);
        }
    };
    let first = proposal.suggestions.len();
    by_name(proposal, Job::End, &is_time);
    open_end(evidence, proposal);
    flag(evidence, proposal);
    if proposal.config.history.end.is_some() || proposal.config.history.flag.is_some() {
        let before = proposal.suggestions.len();
        by_name(proposal, Job::Start, &is_time);
        first_start(evidence, proposal);
        // The start depends on the others, but reads better before them.
        let added = proposal.suggestions.len() - before;
        proposal.suggestions[first..].rotate_right(added);
        by_name(proposal, Job::Version, &|column| column.ty.is_integer());
    }
    by_name(proposal, Job::Created, &is_time);
    by_name(proposal, Job::Updated, &is_time);
    by_name(proposal, Job::Inferred, &|column| !column.ty.is_time());
    let table = &evidence.table;
    let is_unique = |column: &Column| {
        table
            .indexes
            .iter()
            .any(|it| it.is_unique && it.columns == [column.name.clone()])
    };
    let needs_numbers =
        |column: &Column| column.ty.is_integer() && column.default.is_none() && is_unique(column);
    let is_first = |column: &Column| {
        table
            .columns
            .first()
            .is_some_and(|first| first.name == column.name)
    };
    if let Some(key) = named(proposal, Job::SurrogateKey, &|column| {
        is_first(column) && needs_numbers(column)
    })
    .filter(|_| table.columns.iter().all(|column| !column.identity))
    {
        let reason = "It is a unique integer that neither the source nor the database fills, so dimwiz would number it.";
        proposal.add(
            Change::Job(Job::SurrogateKey, key.name.clone()),
            reason.into(),
        );
    }
}

fn literal(value: &Value<'_>) -> Literal {
    Literal::typed(value.to_string().trim_end_matches(" 00:00:00").trim_end())
}

fn fits(column: &Column, text: &'static str) -> bool {
    column
        .ty
        .convert(Value::text(text), &Spelling::default())
        .is_ok()
}

fn is_open(end: &Value<'_>) -> bool {
    end.is_null() || end.ticks().is_some_and(|ticks| ticks >= FAR_FUTURE)
}

fn open_end(evidence: &Evidence, proposal: &mut Proposal) {
    let Some(at) = evidence.position(proposal.config.history.end.as_ref()) else {
        return;
    };
    let (stored, column) = (&evidence.stored, &evidence.table.columns[at]);
    match stored
        .tally(at, 0..stored.rows)
        .into_iter()
        .find(|(end, _)| is_open(end))
    {
        Some((end, _)) if end.is_null() => {}
        Some((end, rows)) => {
            let reason = format!("{} end then.", stored.share(rows, "row"));
            proposal.add(Change::Mark(Mark::OpenEnd, literal(end)), reason);
        }
        None if column.nullable => {}
        None => {
            let far = if fits(column, "9999-12-31") {
                "9999-12-31"
            } else {
                "2079-06-06"
            };
            let reason = format!(
                "{} is NOT NULL, so a current version needs an end.",
                column.name
            );
            proposal.add(Change::Mark(Mark::OpenEnd, Literal::typed(far)), reason);
        }
    }
}

fn first_start(evidence: &Evidence, proposal: &mut Proposal) {
    let Some(at) = evidence.position(proposal.config.history.start.as_ref()) else {
        return;
    };
    let stored = &evidence.stored;
    // A lone row with an early start is the "unknown" member, and no convention.
    let is_convention = |(start, rows): &(&Value<'_>, usize)| {
        start.ticks().is_some_and(|ticks| ticks < FAR_PAST) && *rows > 1 && rows * 10 >= stored.rows
    };
    if let Some((start, rows)) = stored
        .tally(at, 0..stored.rows)
        .into_iter()
        .find(is_convention)
    {
        let reason = format!("{} start then.", stored.share(rows, "row"));
        proposal.add(Change::Mark(Mark::FirstStart, literal(start)), reason);
    }
}

struct FlagUse {
    current: Literal,
    expired: Literal,
    reason: String,
}

fn flag(evidence: &Evidence, proposal: &mut Proposal) {
    let end = evidence.position(proposal.config.history.end.as_ref());
    let mut candidates: Vec<usize> = match evidence.position(proposal.config.history.flag.as_ref())
    {
        Some(chosen) => vec![chosen],
        None => {
            let spare = proposal.spare(&evidence.table).into_iter();
            spare
                .filter(|(_, it)| !it.ty.is_time() && names::suits(&it.name, Job::Flag))
                .map(|(at, _)| at)
                .collect()
        }
    };
    candidates.sort_by_key(|&at| !says_current(&evidence.table.columns[at]));
    let found = candidates
        .into_iter()
        .find_map(|at| Some((&evidence.table.columns[at], flag_use(evidence, at, end)?)));
    let Some((
        column,
        FlagUse {
            current,
            expired,
            reason,
        },
    )) = found
    else {
        return;
    };
    proposal.add(Change::Job(Job::Flag, column.name.clone()), reason.clone());
    let usual = if column.ty.is_text() {
        [["Current"; 2], ["Expired"; 2]]
    } else {
        [["true", "1"], ["false", "0"]]
    };
    for ((mark, value), usual) in [(Mark::Current, current), (Mark::Expired, expired)]
        .into_iter()
        .zip(usual)
    {
        if !usual.contains(&value.to_string().as_str()) {
            proposal.add(Change::Mark(mark, value), reason.clone());
        }
    }
}

/// `Status` and `IsActive` may be about the member, and not the version.
fn says_current(column: &Column) -> bool {
    ["curr", "latest"]
        .iter()
        .any(|word| column.name.to_lowercase().contains(word))
}

fn opposite(current: &Value<'_>) -> Option<&'static str> {
    let current = current.to_string();
    OPPOSITES
        .iter()
        .find(|(on, _)| on.eq_ignore_ascii_case(current.trim()))
        .map(|(_, off)| *off)
}

fn flag_use(evidence: &Evidence, at: usize, end: Option<usize>) -> Option<FlagUse> {
    let (stored, column) = (&evidence.stored, &evidence.table.columns[at]);
    if stored.rows == 0 {
        let pair = if column.ty.is_text() {
            usize::from(!fits(column, "Current"))
        } else {
            4
        };
        let (current, expired) = (
            Literal::typed(OPPOSITES[pair].0),
            Literal::typed(OPPOSITES[pair].1),
        );
        let reason = format!(
            "The name and type of {} say so. The table is empty.",
            column.name
        );
        return (says_current(column) || end.is_some()).then_some(FlagUse {
            current,
            expired,
            reason,
        });
    }
    let is_current = |row: &usize| match end {
        Some(end) => is_open(&stored.values[end][*row]),
        None => opposite(&stored.values[at][*row]).is_some(),
    };
    let (open, closed): (Vec<usize>, Vec<usize>) = (0..stored.rows).partition(is_current);
    let commonest = |rows: &[usize]| stored.tally(at, rows.iter().copied()).first().copied();
    let ((on, on_rows), off) = (commonest(&open)?, commonest(&closed));
    let agreeing = on_rows + off.map_or(0, |(_, rows)| rows);
    let is_proven = end.is_some() && off.is_some();
    let is_named = says_current(column) || on.to_string().trim().eq_ignore_ascii_case("current");
    if on.is_null()
        || off.is_some_and(|(off, _)| off == on)
        || agreeing * 10 < stored.rows * 9
        || !(is_proven || is_named)
    {
        return None;
    }
    let expired = off
        .map(|(off, _)| literal(off))
        .or_else(|| opposite(on).map(Literal::typed))?;
    let of_current = share(on_rows, open.len(), stored.is_partial, "row");
    let reason = match (end, off) {
        (Some(_), Some((off, rows))) => {
            let of_expired = share(rows, closed.len(), stored.is_partial, "row");
            format!(
                "{} is {on} in {of_current} with an open end, and {off} in {of_expired} that have ended.",
                column.name
            )
        }
        _ => format!(
            "{} is {on} in {}.",
            column.name,
            stored.share(on_rows, "row")
        ),
    };
    Some(FlagUse {
        current: literal(on),
        expired,
        reason,
    })
}

/// The rows of the table's sample that have not expired.
pub fn current_rows(evidence: &Evidence, config: &Config) -> Vec<usize> {
    let (stored, history): (&Sample, _) = (&evidence.stored, &config.history);
    let (end, flag) = (
        evidence.position(history.end.as_ref()),
        evidence.position(history.flag.as_ref()),
    );
    let is_current = |row: &usize| match (end, flag, &history.current_value) {
        (Some(end), ..) => is_open(&stored.values[end][*row]),
        (None, Some(flag), Some(on)) => {
            literal(&stored.values[flag][*row]).to_string() == on.to_string()
        }
        (None, Some(flag), None) => opposite(&stored.values[flag][*row]).is_some(),
        (None, None, _) => true,
    };
    (0..stored.rows).filter(is_current).collect()
}
