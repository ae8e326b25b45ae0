//! PostgreSQL's errors, with their remedies.

use std::error::Error as _;

use tokio_postgres::error::{Severity, SqlState};

use crate::database::driver::{
    CONSTRAINT_HINT, PERMISSIONS_HINT, connection_lost, outcome_unknown,
};
use crate::database::timeouts::{LOCK_HINT, TIMEOUT_HINT};
use crate::error::Error;

pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(said), _) => match said.detail() {
            Some(detail) => format!("{} ({detail})", said.message()),
            None => said.message().into(),
        },
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

fn is_lost(error: &tokio_postgres::Error) -> bool {
    if let Some(said) = error.as_db_error() {
        return matches!(
            said.parsed_severity(),
            Some(Severity::Fatal | Severity::Panic)
        );
    }
    let is_io = error
        .source()
        .is_some_and(|source| source.is::<std::io::Error>());
    error.is_closed() || is_io
}

/// What is wrong with a user's query is the config's fault.
pub fn in_query(error: tokio_postgres::Error) -> Error {
    if !error.code().is_some_and(blames_query) {
        return error.into();
    }
    let message = format!("PostgreSQL cannot run the query: {}", cause(&error));
    Error::config(message).hint("Correct the query: it must be one SELECT.")
}

fn blames_query(state: &SqlState) -> bool {
    // Syntax, data, unsupported features and unknown schemas.
    const CLASSES: [&str; 4] = ["42", "22", "0A", "3F"];
    *state != SqlState::INSUFFICIENT_PRIVILEGE
        && CLASSES.iter().any(|class| state.code().starts_with(class))
}

pub fn in_commit(error: tokio_postgres::Error) -> Error {
    if is_lost(&error) {
        outcome_unknown(&cause(&error))
    } else {
        error.into()
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let hint = match error.code() {
            _ if is_lost(&error) => return connection_lost(&cause(&error)),
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => PERMISSIONS_HINT,
            Some(&SqlState::LOCK_NOT_AVAILABLE | &SqlState::T_R_DEADLOCK_DETECTED) => LOCK_HINT,
            Some(&SqlState::QUERY_CANCELED) => TIMEOUT_HINT,
            Some(state) if state.code().starts_with("23") => CONSTRAINT_HINT,
            _ => "Check the database, and run the load again.",
        };
        Self::database(format!("PostgreSQL: {}", cause(&error))).hint(hint)
    }
}
