//! The rules of a load: a member's versions and its source rows go in, verdicts and new versions come out.
//! Nothing here knows a database, a file or a terminal.

mod classify;
mod edit;
mod late;
mod member;
mod missing;
mod output;
mod stamps;
mod verdict;

pub use classify::{LoadMoment, SourceRow};
pub use member::{Fault, Member, Version};
pub use missing::Missed;
pub use output::{Counts, Output};
pub use verdict::{Difference, LateChange, Reason, Verdict};

use crate::choices::{Detect, Duplicates, Holds, MissingAction, OnFixedChange, Role};
use crate::value::{ColumnType, OwnedCell, Ticks};

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// One per cell of a source row or a version.
    pub attributes: Vec<Attribute>,
    pub duplicates: Duplicates,
    pub on_fixed_change: OnFixedChange,
    pub all_versions: bool,
    pub detect: Detect,
    /// The members that it adds are placeholders.
    pub adds_placeholders: bool,
    pub missing: MissingAction,
    /// The source gives each row its time.
    pub is_dated: bool,
    /// What such a source holds, where that is known.
    pub holds: Option<Holds>,
    pub has_start: bool,
    pub has_end: bool,
    pub end_gap: Ticks,
    pub first_start: Option<Ticks>,
}

#[derive(Clone, Debug, Default)]
pub struct Attribute {
    pub role: Role,
    pub placeholder: Option<OwnedCell>,
    /// Type 3.
    pub previous: Option<Mirror>,
    /// Type 6.
    pub current: Option<Mirror>,
}

/// An attribute that holds copies of another's values.
#[derive(Clone, Debug)]
pub struct Mirror {
    pub at: usize,
    pub ty: ColumnType,
    pub nullable: bool,
}

impl Role {
    /// Whether a difference in such a column decides a row's output.
    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Fixed | Self::Changing | Self::Historical)
    }
}
