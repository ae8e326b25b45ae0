//! What the two servers' drivers share: running their futures to the end, and the words for what
//! goes wrong.

use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::Server;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Cancel;

const CANCEL_POLL: Duration = Duration::from_millis(50);
/// How long a server is given to hear that its statement is cancelled.
const FAREWELL: Duration = Duration::from_secs(3);

pub struct Driver {
    runtime: Option<Runtime>,
    cancel: Cancel,
}

impl Driver {
    pub fn new(cancel: &Cancel) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| {
            Error::database(format!("cannot start the network driver: {cause}"))
        })?;
        Ok(Self {
            runtime: Some(runtime),
            cancel: cancel.clone(),
        })
    }

    /// Runs `work` until it ends or the job is cancelled.
    pub fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.check()?;
        let cancelled = async {
            while !self.cancel.is_cancelled() {
                tokio::time::sleep(CANCEL_POLL).await;
            }
        };
        self.finish(async {
            tokio::select! {
                result = work => result,
                () = cancelled => Err(Error::interrupted()),
            }
        })
    }

    /// Runs `work` to its end, even when the job is cancelled.
    pub fn finish<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match &self.runtime {
            Some(runtime) => runtime.block_on(work),
            None => Err(Error::interrupted()),
        }
    }

    pub fn connect<T>(&self, server: &Server, login: impl Future<Output = Result<T>>) -> Result<T> {
        self.run(async {
            let Ok(result) = tokio::time::timeout(server.connect_timeout, login).await else {
                let cause = format!("no answer in {} s", server.connect_timeout.as_secs());
                return Err(cannot_connect(server, &cause));
            };
            result
        })
    }

    /// After an interruption, tells the server to stop. It rolls back once the connection closes,
    /// whether it heard or not.
    pub fn stop_if_interrupted<T>(&self, result: Result<T>, stop: impl Future) -> Result<T> {
        if let Err(error) = &result
            && error.kind == ErrorKind::Interrupted
        {
            self.finish(async { Ok(tokio::time::timeout(FAREWELL, stop).await.is_ok()) })?;
        }
        result
    }
}

impl Drop for Driver {
    /// A name lookup that hangs must not hold up the exit.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub fn cannot_connect(server: &Server, cause: &str) -> Error {
    let asks_browser = server.address.instance.is_some() && server.address.port.is_none();
    let check = if asks_browser {
        "Check the name, and that SQL Server Browser runs and is let through (UDP 1434); or name the server as host,port."
    } else {
        "Check the host and port, that the server runs and takes TCP connections, and that no firewall is in the way."
    };
    let hint = match server.dialect.unreachable_hint() {
        Some(own) => format!("{check} {own}"),
        None => check.into(),
    };
    let product = server.dialect.name();
    Error::database(format!(
        "cannot connect to {product} at {}: {cause}",
        server.address()
    ))
    .hint(hint)
}

pub fn connection_lost(cause: &str) -> Error {
    Error::database(format!("the connection was lost: {cause}"))
        .hint("Nothing was written. Run it again.")
}

pub fn outcome_unknown(cause: &str) -> Error {
    Error::database(format!(
        "the connection was lost during the commit, so its outcome is unknown: {cause}"
    ))
    .hint("Either all of the load was written or none of it. A rerun is safe.")
}

pub const PERMISSIONS_HINT: &str =
    "A load needs SELECT, INSERT and UPDATE on the dimension, and SELECT on its source.";
pub const CONSTRAINT_HINT: &str = "Correct the source rows that break it, or the constraint.";
