//! The report of a run, for a person or a script.

use unicode_width::UnicodeWidthStr;

use super::print;
use crate::load::{LoadReport, Report, Status};
use crate::rules::Output;
use crate::text::{count, counted, printable};

/// Failing to print is only a warning: the exit status must say whether the database was written.
pub fn show(report: &Report, json: bool) {
    let printed = match json {
        true => print::json(report),
        false if report.loads.is_empty() => Ok(()),
        false => print::result(&in_words(report)),
    };
    if let Err(error) = printed {
        print::warning(&error.message());
    }
    for load in &report.loads {
        load.warnings
            .iter()
            .for_each(|warning| print::warning(&format!("{}: {warning}", load.table)));
    }
}

fn in_words(report: &Report) -> String {
    let sum = |rows: fn(&LoadReport) -> u64| report.loads.iter().map(rows).sum::<u64>();
    let (added, updated) = (
        counted(sum(|load| load.rows_added), "row"),
        count(sum(|load| load.rows_updated)),
    );
    let ending = match report.status {
        Status::Applied => format!("Applied: {added} added, {updated} updated."),
        Status::DryRun if report.is_rehearsed => {
            format!(
                "Rehearsal: the table took the writes, and they were rolled back. A real run would add {added} and update {updated}."
            )
        }
        Status::DryRun => format!(
            "Dry run: nothing was written. A real run would add {added} and update {updated}."
        ),
        Status::Failed => "Failed.".to_string(),
    };
    let of_load = |load| {
        [counts_table(load)]
            .into_iter()
            .chain(details(load).filter(|_| report.status != Status::Applied))
    };
    report
        .loads
        .iter()
        .flat_map(of_load)
        .chain([ending])
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn counts_table(load: &LoadReport) -> String {
    let heading = format!(
        "{} in {} ({}), as of {}",
        load.table, load.database, load.config, load.as_of
    );
    let width = count(load.read).len();
    let mut lines = vec![printable(&heading).into_owned()];
    lines.extend(Output::ALL.map(|output| {
        format!(
            "  {:<11} {:>width$}",
            output.name(),
            count(load.outputs[output])
        )
    }));
    lines.push(format!(
        "  {:<11} {} in {:.1} s",
        "read",
        count(load.read),
        load.seconds
    ));
    lines.extend(effects(load).map(|line| format!("  {}", printable(&line))));
    lines.join("\n")
}

/// What the load did besides sorting rows into outputs, leaving out each count that is zero.
fn effects(load: &LoadReport) -> impl Iterator<Item = String> {
    let lookups = load.lookups.iter().zip(1..).filter_map(|(lookup, number)| {
        let counts = [
            (lookup.matched, "matched"),
            (lookup.unmatched, "unmatched"),
            (lookup.passed, "passed by"),
        ];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(rows, _)| *rows > 0)
            .map(|(rows, what)| format!("{} {what}", count(*rows)))
            .collect();
        (!counts.is_empty())
            .then(|| format!("lookup {number} ({}): {}", lookup.lookup, counts.join(", ")))
    });
    let others = [
        (load.placeholders, "placeholder", "added by lookups"),
        (load.repointed, "version", "repointed to a parent"),
        (load.missing, "member", "missing from the source"),
        (load.late, "late row", "changed history"),
    ];
    let others = others.into_iter().filter(|(number, ..)| *number > 0);
    let sheet = load
        .sheet
        .as_ref()
        .map(|sheet| format!("from the sheet {sheet}"));
    sheet
        .into_iter()
        .chain(lookups)
        .chain(others.map(|(number, noun, what)| format!("{} {what}", counted(number, noun))))
}

/// The columns that differ, and a few of the rows.
fn details(load: &LoadReport) -> impl Iterator<Item = String> {
    let width = load
        .columns
        .iter()
        .map(|each| printable(&each.column).width())
        .max()
        .unwrap_or_default();
    let rows_width = count(load.read).len();
    let columns = load.columns.iter().map(|each| {
        let padding = " ".repeat(width - printable(&each.column).width());
        format!(
            "{}{padding}  {:<10}  {:>rows_width$}",
            each.column,
            each.role,
            count(each.rows)
        )
    });
    let examples = load.examples.iter().map(|row| {
        format!(
            "{:<11} line {} ({}): {}",
            row.output, row.line, row.key, row.reason
        )
    });
    let section = |(title, lines): (&str, Vec<String>)| {
        (!lines.is_empty()).then(|| {
            lines.iter().fold(title.to_string(), |text, line| {
                format!("{text}\n  {}", printable(line))
            })
        })
    };
    [
        ("Rows that differ, by column", columns.collect()),
        ("Examples", examples.collect()),
    ]
    .into_iter()
    .filter_map(section)
}
