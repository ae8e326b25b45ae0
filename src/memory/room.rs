//! The memory that is left for a load's rows, and the words for when that is too little.

use super::budget::{Budget, MEGABYTE};
use super::system;
use crate::error::{Error, Result};
use crate::text::count;

/// For the batches between threads, their stacks, and the database's driver.
const BUFFERS: usize = 40 * MEGABYTE;
/// Nothing this small is refused.
const LEAST: usize = 8 * MEGABYTE;

#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// A load that needs more works in partitions.
    pub bytes: usize,
    bound: Bound,
}

/// What keeps a job from taking more.
#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Budget(Budget),
    Machine,
    Addresses,
}

/// Why rows have to be in memory together.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// Worded to follow "since".
    pub why: &'static str,
    /// What else would help, if anything but more memory.
    pub remedy: Option<&'static str>,
}

impl Room {
    /// As it is now, beside what the process holds already.
    pub fn measure(budget: Option<Budget>) -> Self {
        let usage = system::usage();
        let (bytes, bound) = match budget {
            Some(budget) => (
                budget.0.saturating_sub(usage.resident),
                Bound::Budget(budget),
            ),
            // The database may be on the same machine.
            None => (
                usage.free.map_or(usize::MAX, |free| free / 4 * 3),
                Bound::Machine,
            ),
        };
        let bytes = bytes.saturating_sub(BUFFERS);
        // A growing buffer doubles its addresses, though it uses them only as it fills.
        match system::free_addresses().map(|free| free.saturating_sub(BUFFERS) / 2) {
            Some(fewer) if fewer < bytes => Self {
                bytes: fewer,
                bound: Bound::Addresses,
            },
            _ => Self { bytes, bound },
        }
    }

    /// What is left beside so many bytes.
    pub fn less(self, held: usize) -> Self {
        Self {
            bytes: self.bytes.saturating_sub(held),
            ..self
        }
    }

    /// The most that is held at once.
    pub fn limit(self) -> usize {
        self.bytes.max(LEAST)
    }

    /// That so many bytes can be held at once.
    pub fn check(self, needed: usize, obstacle: Obstacle) -> Result<()> {
        if needed <= self.limit() {
            return Ok(());
        }
        Err(self.bound.refusal(obstacle))
    }
}

/// That the process's limit on addresses leaves room for what every job takes.
pub fn check_addresses() -> Result<()> {
    if system::free_addresses().is_none_or(|free| free >= BUFFERS + LEAST) {
        return Ok(());
    }
    Err(Bound::Addresses.refusal(Obstacle {
        why: "dimwiz needs about 50 MB beside its own code",
        remedy: None,
    }))
}

impl Bound {
    pub(super) fn refusal(self, obstacle: Obstacle) -> Error {
        let (what, advice) = match self {
            Self::Budget(Budget(bytes)) => (
                format!("its budget of {} MB", count((bytes / MEGABYTE) as u64)),
                "Raise --memory.",
            ),
            Self::Machine => (
                "this machine has free".into(),
                "Free some memory, or use a machine or container that has more.",
            ),
            Self::Addresses => (
                "the process's limit allows".into(),
                "Raise the limit that ulimit -v or -d sets.",
            ),
        };
        let hint = match obstacle.remedy {
            Some(remedy) => format!("{advice} {remedy}"),
            None => advice.into(),
        };
        let message = format!("it takes more memory than {what}, since {}", obstacle.why);
        Error::config(message).hint(hint)
    }
}
