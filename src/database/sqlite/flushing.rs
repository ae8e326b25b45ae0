//! Sending SQLite's rollback journal or write-ahead log to the disk while it is being written.
//! SQLite waits for that before it writes on, and so finds most of it done.

use std::fs::File;
use std::io;
use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};

const PAUSE: Duration = Duration::from_millis(10);

/// `database` is the file's name as SQLite has it.
pub fn while_flushing<T>(database: &str, write: impl FnOnce() -> Result<T>) -> Result<T> {
    thread::scope(|scope| {
        let (writing, ended) = channel();
        let flushing = scope.spawn(move || flush_until(&ended, database));
        let written = write();
        drop(writing);
        let flushed = flushing.join().unwrap_or_else(|panic| resume_unwind(panic));
        let outcome = written?;
        // Some systems report a failed write only once, so SQLite might not hear of it.
        flushed.map_err(|cause| {
            Error::database(format!("cannot write beside {database}: {cause}"))
                .hint("Nothing was written. Check the disk, and that it has room.")
        })?;
        Ok(outcome)
    })
}

/// The database's own file is left alone: closing it would release the process's locks on it.
fn flush_until(ended: &Receiver<()>, database: &str) -> io::Result<()> {
    while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
        for suffix in ["-journal", "-wal"] {
            if let Ok(file) = File::options()
                .write(true)
                .open(format!("{database}{suffix}"))
            {
                file.sync_data()?;
            }
        }
    }
    Ok(())
}
