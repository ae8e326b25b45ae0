//! How long a database is waited for.

use std::time::Duration;

use crate::error::Error;

/// A firewall may drop a connection that is silent through a long statement.
pub const KEEPALIVE: Duration = Duration::from_secs(30);

pub const LOCK_HINT: &str =
    "Run the load again when the other has finished, or raise dimension.lock_timeout.";
pub const TIMEOUT_HINT: &str = "Raise the connection's command_timeout, or remove it for no limit.";

/// As a database's settings take it. It is never 0, which may mean no limit.
pub fn milliseconds(timeout: Duration) -> u128 {
    timeout.as_millis().clamp(1, i32::MAX as u128)
}

pub fn lock_timed_out(what: &str, timeout: Duration) -> Error {
    let seconds = timeout.as_secs();
    Error::database(format!(
        "{what} is still locked by another load or program after {seconds} s"
    ))
    .hint(LOCK_HINT)
}
