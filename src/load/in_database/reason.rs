//! What the plan's table says of each of its rows.

use crate::rules::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Keyless,
    Misfit,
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

pub const REJECTED: &[Why] = &[Keyless, Misfit, Broken, Backwards];
pub const ADDING: &[Why] = &[First, Returns, Next];
pub const UPDATING: &[Why] = &[Fills, Next, Corrects, Overwrites, Unflags, Missing];

impl Why {
    /// Each with its name in the table, its output, and its words in `--outputs`.
    pub const ALL: [(Self, &'static str, Option<Output>, &'static str); 20] = [
        (Keyless, "keyless", Some(Output::Rejected), ""),
        (Misfit, "misfit", Some(Output::Rejected), ""),
        (
            Broken,
            "broken",
            Some(Output::Rejected),
            "its history is broken",
        ),
        (
            Backwards,
            "backwards",
            Some(Output::Rejected),
            "a version cannot start before the member's latest start or end",
        ),
        (
            Duplicate,
            "duplicate",
            Some(Output::Duplicate),
            "another row has the same key",
        ),
        (
            Conflict,
            "conflict",
            Some(Output::Duplicate),
            "another row has the same key and other values",
        ),
        (
            First,
            "first",
            Some(Output::New),
            "the key is not in the table",
        ),
        (
            Returns,
            "returns",
            Some(Output::New),
            "the member has only expired versions",
        ),
        (
            Fills,
            "fills",
            Some(Output::Inferred),
            "the current version is a placeholder",
        ),
        (
            Fixed,
            "fixed",
            Some(Output::Fixed),
            "a fixed column differs",
        ),
        (
            Dropped,
            "dropped",
            Some(Output::Fixed),
            "a fixed column differs, and others too",
        ),
        (
            Next,
            "next",
            Some(Output::Historical),
            "a historical column differs",
        ),
        (
            Corrects,
            "corrects",
            Some(Output::Historical),
            "a historical column differs in a version too young to end",
        ),
        (
            Overwrites,
            "overwrites",
            Some(Output::Changing),
            "a changing column differs",
        ),
        (
            Unflags,
            "unflags",
            Some(Output::Changing),
            "the member was flagged as missing, and is back",
        ),
        (
            Same,
            "same",
            Some(Output::Unchanged),
            "no fixed, changing or historical column differs",
        ),
        (Missing, "missing", None, "the member is in no source row"),
        (MissingYoung, "too young", None, ""),
        (MissingBroken, "unsound", None, ""),
        (Total, "total", None, ""),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .find(|each| each.1 == name)
            .map(|each| each.0)
    }

    pub fn output(self) -> Option<Output> {
        Self::ALL[self as usize].2
    }

    pub fn words(self) -> &'static str {
        Self::ALL[self as usize].3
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
