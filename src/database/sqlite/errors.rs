//! SQLite's errors, with their remedies.

use rusqlite::{ErrorCode, ffi};

use crate::database::driver::CONSTRAINT_HINT;
use crate::error::Error;

pub fn bad_query(cause: impl Into<String>) -> Error {
    Error::config(cause.into()).hint("Correct the query: it must be one SELECT.")
}

/// What is wrong with a user's query is the config's fault.
pub fn in_query(error: rusqlite::Error) -> Error {
    let cause = match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        error if matches!(error.sqlite_error_code(), None | Some(ErrorCode::Unknown)) => {
            error.to_string()
        }
        error => return error.into(),
    };
    bad_query(format!("SQLite cannot run the query: {cause}"))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let hint = match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => return Self::interrupted(),
            Some(ErrorCode::ConstraintViolation) => CONSTRAINT_HINT,
            Some(ErrorCode::NotADatabase) => "Check that the connection names a SQLite file.",
            _ if error.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_ROLLBACK) => {
                "A write was cut short. Open the database once as a user who may write it, and keep its -journal file."
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                "Check that the file and its folder can be written."
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                "Check the disk's free space, and run the load again."
            }
            Some(ErrorCode::OutOfMemory) => {
                "Free some memory, or raise the limit that ulimit -v or -d sets."
            }
            _ => "Check the database, and run the load again.",
        };
        Self::database(format!("SQLite: {error}")).hint(hint)
    }
}
