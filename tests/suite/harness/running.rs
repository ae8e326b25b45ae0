//! A call of the binary that is still under way.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use super::Outcome;

pub struct Running {
    child: Child,
    log: BufReader<ChildStderr>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            log: BufReader::new(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the log to name a phase, which it does only for one that goes on.
    #[track_caller]
    pub fn reaches(&mut self, phase: &str) {
        let mut log = String::new();
        while !log.contains(phase) {
            assert!(
                self.log.read_line(&mut log).unwrap() > 0,
                "it ended before {phase:?}\n{log}"
            );
        }
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {}", self.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn finish(mut self) -> Outcome {
        let stdout = io::read_to_string(self.child.stdout.take().unwrap()).unwrap();
        let stderr = io::read_to_string(&mut self.log).unwrap();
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

/// The limit is only there so that a failing test ends.
#[track_caller]
pub fn until(condition: impl Fn() -> bool) {
    let waited = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(waited, "it never happened");
}
