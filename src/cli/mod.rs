//! The command line: a file for each command, and what they share.
//!
//! A command reads its arguments, calls one job and prints. Results go to standard output and all
//! else to standard error. The exit status says whether anything was written, even if printing
//! fails.

mod check;
mod demo;
mod diff;
mod each;
mod edit;
mod erase;
mod history;
mod import;
mod journal;
mod keys;
mod log;
mod out;
mod print;
mod report;
mod result;
mod run;
mod show;
mod sql;
mod status;
mod summary;
mod undo;
mod variables;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use itertools::Itertools;

use crate::error::{Error, Result};
use crate::load::Report;
use crate::{config, memory, text, wizard};
use variables::VariableFlags;

const EXIT_STATUSES: &str = "\
Exit status:
  0    done
  1    the data was refused
  2    wrong call or config
  3    database, connection or lock failure
  130  interrupted";

/// A terminal wizard and load engine for slowly changing dimensions
///
/// With no command, opens the wizard or, in a folder with configs, their home screen.
#[derive(Parser)]
#[command(name = "dimwiz", version, after_help = EXIT_STATUSES, args_conflicts_with_subcommands = true)]
struct Call {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    variables: VariableFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Open the wizard on a saved config, or the home screen of a folder
    Edit(edit::Arguments),
    /// Lay out a sample warehouse, source files and configs, and try them
    Demo(demo::Arguments),
    /// Load dimensions, asking nothing
    #[command(after_help = EXIT_STATUSES)]
    Run(run::Arguments),
    /// Check a config against its table, and the table's history
    Check(check::Arguments),
    /// Show one member's versions
    History(history::Arguments),
    /// List a dimension's loads, the newest first
    Log(log::Arguments),
    /// Show each dimension's last load, its age and its result
    Status(status::Arguments),
    /// Show what a load or a period changed, by member and column
    Diff(diff::Arguments),
    /// Show the members as they were at a time
    Show(show::Arguments),
    /// Take back the last run that changed a dimension, or earlier ones
    #[command(after_help = EXIT_STATUSES)]
    Undo(undo::Arguments),
    /// Blank members' personal columns, in all their versions and for good
    #[command(after_help = EXIT_STATUSES)]
    Erase(erase::Arguments),
    /// Print the SQL by which an administrator makes the journal
    Journal(journal::Arguments),
    /// Give fact rows their surrogate keys
    #[command(after_help = EXIT_STATUSES)]
    Keys(Box<keys::Arguments>),
    /// Print the load as a script that the database can run alone
    Sql(sql::Arguments),
    /// Write a config for each SCD component of SSIS packages
    Import(import::Arguments),
    /// Print the JSON Schema of a config, for editors
    Schema(out::OutFlag),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main() -> ExitCode {
    memory::restart_if_addresses_are_limited();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let done = match Call::try_parse_from(&arguments) {
        Ok(call) => memory::check_addresses()
            .map_err(|error| reported(error, &arguments))
            .and_then(|()| call.execute()),
        Err(help) if !help.use_stderr() => print::result(help.to_string().trim_end()),
        Err(wrong) => Err(wrong_call(&wrong, &arguments)),
    };
    let Err(error) = done else {
        return ExitCode::SUCCESS;
    };
    print::error(&error);
    error.kind.exit_status().into()
}

impl Call {
    fn execute(self) -> Result<()> {
        match self.command {
            Some(command) => command.execute(),
            None => wizard::open(Path::new("."), self.variables.read()?),
        }
    }
}

impl Command {
    fn execute(self) -> Result<()> {
        match self {
            Self::Edit(arguments) => edit::execute(&arguments),
            Self::Demo(arguments) => demo::execute(&arguments),
            Self::Run(arguments) => run::execute(&arguments),
            Self::Check(arguments) => check::execute(&arguments),
            Self::History(arguments) => history::execute(&arguments),
            Self::Log(arguments) => log::execute(&arguments),
            Self::Status(arguments) => status::execute(&arguments),
            Self::Diff(arguments) => diff::execute(&arguments),
            Self::Show(arguments) => show::execute(&arguments),
            Self::Undo(arguments) => undo::execute(&arguments),
            Self::Erase(arguments) => erase::execute(&arguments),
            Self::Journal(arguments) => journal::execute(&arguments),
            Self::Keys(arguments) => keys::execute(&arguments),
            Self::Sql(arguments) => sql::execute(&arguments),
            Self::Import(arguments) => import::execute(&arguments),
            Self::Schema(out) => out.write(&print::as_json(&config::json_schema())?),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Call::command(), "dimwiz", &mut script);
                print::result(&String::from_utf8_lossy(&script))
            }
        }
    }
}

fn wrong_call(wrong: &clap::Error, arguments: &[OsString]) -> Error {
    let error = variables::misplaced_value(wrong, arguments).unwrap_or_else(|| explained(wrong));
    reported(error, arguments)
}

/// A script that asked for JSON gets it even when its command cannot begin.
fn reported(error: Error, arguments: &[OsString]) -> Error {
    if arguments.iter().any(|argument| argument == "--json") {
        report::show(&Report::failed(&error), true);
    }
    error
}

fn explained(wrong: &clap::Error) -> Error {
    let explained = text::redact(&wrong.to_string());
    let (message, advice) = explained.split_once("\n\n").unwrap_or((&explained, ""));
    let message = message
        .trim_start_matches("error: ")
        .split_whitespace()
        .join(" ");
    let hint = advice
        .lines()
        .map(|line| line.trim().trim_start_matches("tip: "))
        .filter(|line| !line.is_empty())
        .join("\n");
    Error::config(message).hint(hint)
}
