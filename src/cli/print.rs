//! Results go to standard output, and all else to standard error.

use std::io::{self, IsTerminal, Write};

use itertools::Itertools;
use serde::Serialize;

use crate::error::{Error, Problem, Result};
use crate::text::{printable, printable_json, printable_lines};

/// A reader that has left, as `head` does, is no failure.
pub fn result(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    // A script has its query as written, and must stay exact in a file or a pipe.
    let written = if output.is_terminal() {
        writeln!(output, "{}", printable_lines(text))
    } else {
        writeln!(output, "{text}")
    };
    match written.and_then(|()| output.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unprinted(cause)),
        _ => Ok(()),
    }
}

/// A line break or control character within a line is escaped.
pub fn join_lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line)).join("\n")
}

pub fn json(value: &impl Serialize) -> Result<()> {
    result(&as_json(value)?)
}

pub fn as_json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(value).map_err(unprinted)?;
    Ok(printable_json(&json))
}

fn unprinted(cause: impl std::fmt::Display) -> Error {
    Error::config(format!("cannot write to standard output: {cause}"))
}

pub fn note(text: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn warning(text: &str) {
    note(&format!("warning: {text}"));
}

/// Problems in a row that have one remedy show it once, after the last of them.
pub fn error(error: &Error) {
    for alike in error.problems.chunk_by(|a, b| a.hint == b.hint) {
        for each in alike {
            problem(each);
        }
        let hint = alike[0].hint.as_deref().unwrap_or_default();
        for (index, line) in hint.lines().enumerate() {
            let label = if index == 0 { "hint:" } else { "" };
            note(&format!("{label:>6} {line}"));
        }
    }
}

fn problem(problem: &Problem) {
    note(&format!("error: {}", problem.message));
    if let Some(place) = &problem.place {
        note(&format!("   --> {}:{}", place.config, place.line));
        let text = place.text.replace('\t', " ");
        note(&format!("{:>4} | {text}", place.line));
    }
}
