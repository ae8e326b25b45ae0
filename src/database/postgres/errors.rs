//! PostgreSQL's errors, with their remedies.

use std::error::Error as _;

use tokio_postgres::error::{Severity, SqlState};

use crate::database::driver::{
    CONSTRAINT_HINT, LOCK_HINT, PERMISSIONS_HINT, TIMEOUT_HINT, connection_lost,
};
use crate::error::Error;

pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(said), _) => said.detail().map_or_else(
            || said.message().into(),
            |detail| format!("{} ({detail})", said.message()),
        ),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

pub fn is_lost(error: &tokio_postgres::Error) -> bool {
    match error.as_db_error() {
        Some(said) => matches!(
            said.parsed_severity(),
            Some(Severity::Fatal | Severity::Panic)
        ),
        None => {
            error.is_closed()
                || error
                    .source()
                    .is_some_and(|source| source.is::<std::io::Error>())
        }
    }
}

/// What is wrong with a user's query is the config's fault.
pub fn in_query(error: tokio_postgres::Error) -> Error {
    let is_wrong = |state: &SqlState| {
        *state != SqlState::INSUFFICIENT_PRIVILEGE
            && ["42", "22", "0A", "3F"]
                .iter()
                .any(|class| state.code().starts_with(class))
    };
    match error.code().is_some_and(is_wrong) {
        true => Error::config(format!(
            "PostgreSQL cannot run the query: {}",
            cause(&error)
        ))
        .hint("Correct the query: it must be one SELECT."),
        false => error.into(),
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
