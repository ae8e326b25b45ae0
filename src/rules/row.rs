//! What a load brings to a member: source rows, and its own time.

use crate::value::{Cell, Ticks};

#[derive(Clone, Debug, Default)]
pub struct SourceRow<'a> {
    pub cells: Vec<Cell<'a>>,
    /// When its values begin to hold.
    pub time: Ticks,
    /// The same, before it was cut to the precision of the table.
    pub exact_time: Ticks,
    /// It says that the member was deleted.
    pub is_deletion: bool,
}

impl SourceRow<'_> {
    /// The same values, taking effect at another time.
    pub(super) fn moved_to(&self, time: Ticks) -> Self {
        Self {
            time,
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LoadMoment {
    pub time: Ticks,
    /// The midnight that starts its day.
    pub day: Ticks,
}
