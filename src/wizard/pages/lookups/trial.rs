//! How many rows a lookup matches, in words.

use ratatui::text::Text;

use crate::load::{LookupCount, Trial};
use crate::text::{count, counted};
use crate::wizard::state::Draft;
use crate::wizard::state::lookups::{self, SAMPLE_ROWS};
use crate::wizard::widgets::{panel, sentence, theme};

/// Such as "12 matched, 3 with no match".
pub fn tally(rows: &LookupCount) -> String {
    let mut words = format!("{} matched", count(rows.matched));
    if rows.skipped > 0 {
        words += &format!(", {} skipped", count(rows.skipped));
    } else if rows.unmatched > 0 {
        words += &format!(", {} with no match", count(rows.unmatched));
    }
    if rows.passed > 0 {
        words += &format!(", {} passed by", count(rows.passed));
    }
    words
}

/// How a lookup does on the source's first rows.
pub fn verdict(draft: &Draft, at: usize) -> Text<'static> {
    let trial = &draft.lookups.trial;
    if let Some(error) = trial.error() {
        return panel::problems(&error.problems);
    }
    if let Some(trial) = trial.value()
        && let Some(rows) = trial.counts.get(at)
    {
        return matches(trial, at, rows);
    }
    let words = match lookups::unfinished(&draft.config) {
        Some(problem) => sentence(&problem.message),
        None if trial.is_busy() => "Counting the rows that match…".to_string(),
        None => "Matches are counted once the source and the dimension's database are chosen."
            .to_string(),
    };
    panel::prose(&words, theme::QUIET)
}

fn matches(trial: &Trial, at: usize, rows: &LookupCount) -> Text<'static> {
    let prepared = &trial.prepared;
    let read = prepared.rows.len() as u64 + skipped_by(&trial.counts);
    let sample = if read < SAMPLE_ROWS as u64 {
        "the source's"
    } else {
        "the first"
    };
    let mut words = format!("Of {sample} {}: {}", counted(read, "row"), tally(rows));
    let skipped = skipped_by(&trial.counts[..at]);
    if skipped > 0 {
        words += &format!(", {} skipped before this lookup", count(skipped));
    }
    let lost = read.saturating_sub(rows.matched + rows.unmatched + rows.passed + skipped);
    if lost > 0 {
        words += &format!(", {} rejected before this lookup", count(lost));
    }
    words.push('.');

    let own = format!("lookup {} ", at + 1);
    let mut faults = prepared.faults.iter().flatten();
    if let Some(fault) = faults.find(|fault| fault.starts_with(&own)) {
        return panel::prose(
            &format!("! {words}\n! First rejected: {fault}."),
            theme::WARNING,
        );
    }
    let style = if rows.unmatched + lost == 0 {
        theme::GOOD
    } else {
        theme::WARNING
    };
    panel::prose(&words, style)
}

fn skipped_by(lookups: &[LookupCount]) -> u64 {
    lookups.iter().map(|rows| rows.skipped).sum()
}
