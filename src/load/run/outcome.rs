//! How a run ended.

use crate::error::Error;
use crate::load::plan::{self, Plan};
use crate::load::report::Report;

pub struct Outcome {
    pub report: Report,
    /// One for each of the report's loads.
    pub plans: Vec<Plan>,
    pub error: Option<Error>,
    /// The data has changed since the preview, so this run wrote nothing, and is a dry run.
    pub is_stale: bool,
}

impl Outcome {
    pub fn fingerprint(&self) -> u64 {
        fingerprint(self.plans.iter())
    }
}

pub fn fingerprint<'a>(plans: impl Iterator<Item = &'a Plan>) -> u64 {
    plans.fold(0, |all, plan| all.rotate_left(1) ^ plan::fingerprint(plan))
}
