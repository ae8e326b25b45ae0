//! A deadline for a whole test, and so for each of its waits that has none of its own.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

/// It is only there so that a suite with a stuck test ends.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// Ends the process unless it is dropped in time. A thread that is stuck cannot be failed from
/// outside.
pub struct Watchdog {
    _alive: Sender<()>,
}

impl Watchdog {
    pub fn start() -> Self {
        let test = thread::current().name().unwrap_or("a test").to_string();
        let (alive, dropped) = mpsc::channel();
        thread::spawn(move || {
            if dropped.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                // Not `eprintln`, whose output the test runner would keep.
                let _ = writeln!(io::stderr(), "{test} is stuck");
                process::exit(101);
            }
        });
        Self { _alive: alive }
    }
}
