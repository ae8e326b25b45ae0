//! `dimwiz check`.

use std::path::PathBuf;

use serde_json::json;

use super::out::OutFlag;
use super::variables::VariableFlags;
use super::{print, report, watch};
use crate::check::{self, Check};
use crate::config::ConfigFile;
use crate::error::{Error, Result};
use crate::load::Report;
use crate::text::printable;

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.requires("repair_sql")))]
pub struct Arguments {
    /// The config of the dimension
    config: PathBuf,
    /// Print the findings as one JSON object, also on failure
    #[arg(long)]
    json: bool,
    /// Print SQL that mends the faults whose fix is clear; none of it is run
    #[arg(long, conflicts_with = "json")]
    repair_sql: bool,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    variables: VariableFlags,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let checked = arguments.variables.serve(|variables| {
        let file = ConfigFile::read(&arguments.config)?;
        if arguments.repair_sql {
            file.check_settled()?;
        }
        let cancel = watch::cancelled_by_signal();
        arguments
            .out
            .check(&file, file.context(variables, &cancel))?;
        check::check(&file, file.context(variables, &cancel))
    });
    let check =
        checked.inspect_err(|error| report::show(&Report::failed(error), arguments.json))?;
    let error = check.error();
    if arguments.json {
        let failure = error.as_ref().and_then(|error| Report::failed(error).error);
        let mut object =
            json!({ "version": 1, "status": if error.is_some() { "failed" } else { "ok" } });
        let parts = [
            json!(check),
            failure.map_or(json!({}), |failure| json!({ "error": failure })),
        ];
        parts
            .iter()
            .filter_map(|part| part.as_object())
            .flatten()
            .for_each(|(name, value)| object[name] = value.clone());
        print::json(&object)?;
    } else if arguments.repair_sql {
        arguments.out.write(&if check.repairs.is_empty() {
            "-- There is nothing to repair.".into()
        } else {
            check.repairs.join("\n")
        })?;
    } else {
        print::result(&in_words(&check))?;
    }
    // The words have named each fault already.
    let in_brief = |error: Error| match arguments.json || arguments.repair_sql {
        true => error,
        false => {
            Error::data(format!("the history of {} is broken", check.table)).hint(error.hints())
        }
    };
    error.map(in_brief).map_or(Ok(()), Err)
}

fn in_words(check: &Check) -> String {
    let mut lines = vec![format!(
        "{} in {}: {}. The config suits the table.",
        check.table,
        check.database,
        check.size()
    )];
    lines.extend(
        check
            .faults
            .iter()
            .map(|fault| format!("fault: {}", fault.summary())),
    );
    for note in &check.notes {
        lines.push(format!("note: {}", note.summary()));
        lines.extend(note.sql.as_ref().map(|sql| format!("      {sql};")));
    }
    lines.extend(
        check
            .faults
            .is_empty()
            .then(|| "The history is sound.".into()),
    );
    lines
        .iter()
        .map(|line| printable(line))
        .collect::<Vec<_>>()
        .join("\n")
}
