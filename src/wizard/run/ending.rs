//! A finished run in words.

use ratatui::text::Text;

use super::Purpose;
use crate::error::{ErrorKind, Problem};
use crate::load::{LoadReport, Outcome, Report, Status};
use crate::rules::Output;
use crate::text::{count, counted};
use crate::wizard::draft::given;
use crate::wizard::lookups::tally;
use crate::wizard::widgets::{panel, sentence, theme};

const STALE: &str = "The data has changed since the preview, so nothing was written.";

pub fn writes_anything(report: &Report) -> bool {
    report
        .loads
        .iter()
        .any(|load| load.rows_added + load.rows_updated + load.placeholders > 0)
}

/// The wizard has keys for what a hint offers a command-line flag for.
fn without_flags(problem: &Problem) -> Problem {
    let sentences = problem
        .hint
        .iter()
        .flat_map(|hint| hint.split_inclusive(". "));
    let hint: String = sentences
        .filter(|words| !words.starts_with("--") && !words.contains("with --"))
        .collect();
    Problem {
        hint: given(hint.trim_end()),
        ..problem.clone()
    }
}

pub fn result(outcome: &Outcome, purpose: Purpose) -> Text<'static> {
    let report = &outcome.report;
    let mut text = Text::default();
    match &outcome.error {
        Some(error) if error.kind == ErrorKind::Interrupted => {
            text.extend(panel::prose(
                "Cancelled. Nothing was written.",
                theme::WARNING,
            ));
        }
        Some(error) => {
            // A connection that is lost during the commit leaves the outcome unknown, which its message says.
            if error.kind != ErrorKind::Database {
                text.extend(panel::prose(
                    "The load is refused. Nothing was written.",
                    theme::BAD.patch(theme::STRONG),
                ));
            }
            let shown = if purpose == Purpose::Watch {
                Problem::clone
            } else {
                without_flags
            };
            text.extend(panel::problems(
                &error.problems.iter().map(shown).collect::<Vec<_>>(),
            ));
            report
                .loads
                .iter()
                .for_each(|load| text.extend(panel::prose(&lookups(load), theme::PLAIN)));
        }
        None => {
            if outcome.is_stale {
                text.extend(panel::prose(
                    &format!("! {STALE} This is the new preview."),
                    theme::WARNING,
                ));
            }
            for load in &report.loads {
                text.extend(panel::prose(
                    &success(load, report.status == Status::Applied),
                    theme::GOOD,
                ));
                text.extend(panel::prose(
                    &format!("  The load time is {}.", load.as_of),
                    theme::PLAIN,
                ));
                text.extend(panel::prose(&particulars(load), theme::PLAIN));
            }
        }
    }
    for warning in report.loads.iter().flat_map(|load| &load.warnings) {
        text.extend(panel::prose(
            &format!("! {}", sentence(warning)),
            theme::WARNING,
        ));
    }
    text
}

fn lookups(load: &LoadReport) -> String {
    load.lookups
        .iter()
        .map(|rows| format!("  Lookup in {}: {}.\n", rows.lookup, tally(rows)))
        .collect()
}

/// What the counters do not show.
fn particulars(load: &LoadReport) -> String {
    lookups(load)
        + &side_effects(load)
            .map(|(number, words)| format!("  {number} {words}.\n"))
            .collect::<String>()
}

fn side_effects(load: &LoadReport) -> impl Iterator<Item = (String, &'static str)> {
    let counts = [
        (load.missing, "missing member", "gone from the source"),
        (load.late, "late row", "placed in the past"),
        (
            load.placeholders,
            "placeholder",
            "for the dimensions that it looks up",
        ),
        (load.repointed, "version", "pointed at another parent"),
    ];
    counts
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, words)| (counted(number, noun), words))
}

fn success(load: &LoadReport, is_applied: bool) -> String {
    let (table, added, updated) = (
        &load.table,
        counted(load.rows_added, "row"),
        count(load.rows_updated),
    );
    match (load.rows_added + load.rows_updated, is_applied) {
        (0, _) => format!("✓ {table} is up to date: there is nothing to write."),
        (_, true) => format!("✓ {table} is loaded: {added} added, {updated} updated."),
        (_, false) => format!("✓ The load would add {added} to {table} and update {updated}."),
    }
}

/// What the user agrees to by executing.
pub fn to_be_written(outcome: &Outcome) -> String {
    let mut lines = Vec::new();
    for load in &outcome.report.loads {
        let (added, updated) = (counted(load.rows_added, "row"), count(load.rows_updated));
        lines.push(format!("On {} · {}", load.server, load.database));
        lines.push(format!("{}: add {added}, update {updated}.\n", load.table));
        let writing = [
            (Output::New, "to add"),
            (Output::Historical, "to give a new version"),
            (Output::Changing, "to overwrite in place"),
            (Output::Inferred, "to fill in, in place of a placeholder"),
        ];
        let used = writing
            .into_iter()
            .filter(|&(output, _)| load.outputs[output] > 0);
        lines.extend(used.map(|(output, words)| {
            format!("{:>17} {words}", counted(load.outputs[output], "member"))
        }));
        lines.extend(side_effects(load).map(|(number, words)| format!("{number:>17} {words}")));
        if !load.warnings.is_empty() {
            lines.push(format!(
                "\nThe dry run gave {}; cancel to read.",
                counted(load.warnings.len() as u64, "warning")
            ));
        }
    }
    let usual = "The load classifies again under a lock, and writes all or nothing.";
    lines.push(format!(
        "\n{}",
        if outcome.is_stale { STALE } else { usual }
    ));
    lines.join("\n")
}
