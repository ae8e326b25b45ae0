//! A call of the binary that is still under way. Every wait for it has a deadline.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::Outcome;

/// It is only there so that a failing test ends.
const TIME_LIMIT: Duration = Duration::from_secs(180);

pub struct Running {
    child: Child,
    stdout: Lines,
    log: Lines,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            stdout: Lines::of(child.stdout.take().unwrap()),
            log: Lines::of(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the log to name a phase, which it does only for one that goes on.
    #[track_caller]
    pub fn reaches(&mut self, phase: &str) {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut log = String::new();
        while !log.contains(phase) {
            match self.log.next_before(deadline) {
                Ok(line) => log += &line,
                Err(RecvTimeoutError::Disconnected) => panic!("it ended before {phase:?}\n{log}"),
                Err(RecvTimeoutError::Timeout) => panic!("it never reached {phase:?}\n{log}"),
            }
        }
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.id());
        let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let stderr = self.log.rest();
        let stdout = self.stdout.rest();
        until(|| self.child.try_wait().unwrap().is_some());
        Outcome {
            status: self.child.wait().unwrap().code(),
            stdout,
            stderr,
        }
    }
}

/// A failed test must not leave a load that never ends.
impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The lines of a pipe, with their line breaks. A thread reads them, since a read has no timeout.
struct Lines(Receiver<String>);

impl Lines {
    fn of(pipe: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut pipe = BufReader::new(pipe);
            loop {
                let mut line = String::new();
                if pipe.read_line(&mut line).unwrap() == 0 || sender.send(line).is_err() {
                    return;
                }
            }
        });
        Self(receiver)
    }

    fn next_before(&self, deadline: Instant) -> Result<String, RecvTimeoutError> {
        let left = deadline.checked_duration_since(Instant::now());
        self.0.recv_timeout(left.ok_or(RecvTimeoutError::Timeout)?)
    }

    #[track_caller]
    fn rest(&self) -> String {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut text = String::new();
        loop {
            match self.next_before(deadline) {
                Ok(line) => text += &line,
                Err(RecvTimeoutError::Disconnected) => return text,
                Err(RecvTimeoutError::Timeout) => panic!("it never ended\n{text}"),
            }
        }
    }
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIME_LIMIT;
    loop {
        thread::sleep(Duration::from_millis(10));
        if condition() {
            return;
        }
        assert!(Instant::now() < deadline, "it never happened");
    }
}
