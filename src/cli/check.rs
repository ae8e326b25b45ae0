//! `dimwiz check`.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::out::OutFlag;
use super::variables::VariableFlags;
use super::{print, report, watch};
use crate::check::{self, Check};
use crate::config::{ConfigFile, Variables};
use crate::error::{Error, Result};
use crate::load::Report;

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
    let check = arguments
        .variables
        .apply_to(|variables| run(arguments, variables))
        .inspect_err(|error| report::show(&Report::failed(error), arguments.json))?;
    let mut error = check.error();
    if arguments.json {
        print::json(&as_json(&check, error.as_ref()))?;
    } else if arguments.repair_sql {
        arguments.out.write(&repair_script(&check))?;
    } else {
        print::result(&in_words(&check))?;
        // The words have named each fault already.
        let in_brief = format!("the history of {} is broken", check.table);
        error = error.map(|error| Error::data(in_brief).hint(error.hints()));
    }
    error.map_or(Ok(()), Err)
}

fn run(arguments: &Arguments, variables: &Variables) -> Result<Check> {
    let file = ConfigFile::read(&arguments.config)?;
    if arguments.repair_sql {
        file.check_settled()?;
    }
    let cancel = watch::cancelled_by_signal();
    let context = file.context(variables, &cancel);
    arguments.out.check(&file, context)?;
    check::check(&file, context)
}

fn as_json(check: &Check, error: Option<&Error>) -> Json {
    let status = if error.is_some() { "failed" } else { "ok" };
    let mut object = json!({ "version": 1, "status": status });
    if let Json::Object(fields) = json!(check) {
        for (name, value) in fields {
            object[name] = value;
        }
    }
    if let Some(failure) = error.and_then(|error| Report::failed(error).error) {
        object["error"] = json!(failure);
    }
    object
}

fn repair_script(check: &Check) -> String {
    if check.repairs.is_empty() {
        return "-- There is nothing to repair.".into();
    }
    check.repairs.join("\n")
}

fn in_words(check: &Check) -> String {
    let mut lines = vec![format!(
        "{} in {}: {}. The config suits the table.",
        check.table,
        check.database,
        check.size()
    )];
    for fault in &check.faults {
        lines.push(format!("fault: {}", fault.summary()));
    }
    for note in &check.notes {
        lines.push(format!("note: {}", note.summary()));
        if let Some(sql) = &note.sql {
            lines.push(format!("      {sql};"));
        }
    }
    if check.faults.is_empty() {
        lines.push("The history is sound.".into());
    }
    print::join_lines(&lines)
}
