//! What the lookups gather as the rows go by.

use serde::Serialize;

use crate::load::rows::Placeholders;

#[derive(Default)]
pub struct LookupResults {
    pub counts: Vec<LookupCount>,
    /// One list for each dimension, with the step of the run that will add it.
    pub placeholders: Vec<(usize, Placeholders)>,
    /// The values that are being looked up, folded and as cells. They are here to spare
    /// allocations.
    pub(super) key: Vec<u8>,
    pub(super) cells: Vec<u8>,
}

/// The source rows, by what a lookup did for them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LookupCount {
    pub lookup: String,
    pub matched: u64,
    pub unmatched: u64,
    /// Had nothing to match by, or already had all that it takes.
    pub passed: u64,
}

impl LookupResults {
    /// For another thread to gather in. There is none where placeholders are added, which must keep
    /// the rows' order.
    pub fn share(&self) -> Option<Self> {
        if !self.placeholders.is_empty() {
            return None;
        }
        Some(Self {
            counts: vec![LookupCount::default(); self.counts.len()],
            ..Self::default()
        })
    }

    pub fn add(&mut self, share: &Self) {
        for (total, count) in self.counts.iter_mut().zip(&share.counts) {
            total.matched += count.matched;
            total.unmatched += count.unmatched;
            total.passed += count.passed;
        }
    }
}
