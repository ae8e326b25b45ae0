//! What the plan's table says of each of its rows.

use crate::rules::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Keyless,
    /// A value does not fit its column.
    Invalid,
    Broken,
    Backwards,
    Duplicate,
    Conflict,
    First,
    Returns,
    Fills,
    Fixed,
    /// A fixed change, which takes other changes with it.
    Dropped,
    Next,
    Corrects,
    Overwrites,
    Unflags,
    Same,
    Missing,
    MissingYoung,
    MissingBroken,
    /// No row of the source: its `line` is the number of rows read.
    Total,
}

use Why::*;

pub const REJECTED: &[Why] = &[Keyless, Invalid, Broken, Backwards];
pub const ADDING: &[Why] = &[First, Returns, Next];
pub const UPDATING: &[Why] = &[Fills, Next, Corrects, Overwrites, Unflags, Missing];

impl Why {
    /// Each with its name in the table, in the order of the variants.
    pub const ALL: [(Self, &'static str); 20] = [
        (Keyless, "keyless"),
        (Invalid, "misfit"),
        (Broken, "broken"),
        (Backwards, "backwards"),
        (Duplicate, "duplicate"),
        (Conflict, "conflict"),
        (First, "first"),
        (Returns, "returns"),
        (Fills, "fills"),
        (Fixed, "fixed"),
        (Dropped, "dropped"),
        (Next, "next"),
        (Corrects, "corrects"),
        (Overwrites, "overwrites"),
        (Unflags, "unflags"),
        (Same, "same"),
        (Missing, "missing"),
        (MissingYoung, "too young"),
        (MissingBroken, "unsound"),
        (Total, "total"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let (why, _) = Self::ALL.iter().find(|(_, each)| *each == name)?;
        Some(*why)
    }

    pub fn output(self) -> Option<Output> {
        Some(match self {
            Keyless | Invalid | Broken | Backwards => Output::Rejected,
            Duplicate | Conflict => Output::Duplicate,
            First | Returns => Output::New,
            Fills => Output::Inferred,
            Fixed | Dropped => Output::Fixed,
            Next | Corrects => Output::Historical,
            Overwrites | Unflags => Output::Changing,
            Same => Output::Unchanged,
            Missing | MissingYoung | MissingBroken | Total => return None,
        })
    }

    /// For `--outputs`. They are empty where the row has a fault of its own, or is not listed.
    pub fn words(self) -> &'static str {
        match self {
            Broken => "its history is broken",
            Backwards => "a version cannot start before the member's latest start or end",
            Duplicate => "another row has the same key",
            Conflict => "another row has the same key and other values",
            First => "the key is not in the table",
            Returns => "the member has only expired versions",
            Fills => "the current version is a placeholder",
            Fixed => "a fixed column differs",
            Dropped => "a fixed column differs, and others too",
            Next => "a historical column differs",
            Corrects => "a historical column differs in a version too young to end",
            Overwrites => "a changing column differs",
            Unflags => "the member was flagged as missing, and is back",
            Same => "no fixed, changing or historical column differs",
            Missing => "the member is in no source row",
            Keyless | Invalid | MissingYoung | MissingBroken | Total => "",
        }
    }
}

/// As a SQL string.
impl std::fmt::Display for Why {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "'{}'", Self::ALL[*self as usize].1)
    }
}

/// That the plan's row `p` has one of these reasons.
pub fn among(reasons: &[Why]) -> String {
    format!("p.why IN ({})", super::terms::list(reasons))
}
