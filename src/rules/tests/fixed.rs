//! Type 0: columns that never change.

use super::drawing::store;
use crate::choices::OnFixedChange;
use crate::rules::{Output::*, Reason::*};

#[test]
fn a_fixed_difference_is_not_written() {
    store(
        "Opened
         1998",
    )
    .load(
        "Opened
         1999",
    )
    .gives(&[(
        Fixed,
        FixedDiffers {
            drops_changes: false,
        },
    )])
    .changes_nothing();
}

#[test]
fn skip_row_drops_the_other_changes_too() {
    store(
        "Opened  Phone
         1998    0101",
    )
    .with(|rules| rules.on_fixed_change = OnFixedChange::SkipRow)
    .load(
        "Opened  Phone
         1999    0111",
    )
    .gives(&[(
        Fixed,
        FixedDiffers {
            drops_changes: true,
        },
    )])
    .changes_nothing();
}

#[test]
fn keep_applies_the_other_changes_and_keeps_the_fixed_value() {
    store(
        "Opened  City  Start       End
         1998    Lyon  2020-01-01  NULL",
    )
    .with(|rules| rules.on_fixed_change = OnFixedChange::Keep)
    .load(
        "Opened  City
         1999    Porto",
    )
    .gives(&[(Historical, NextVersion)])
    .leaves(
        "Opened  City   Start       End
         1998    Lyon   2020-01-01  2025-03-10
         1998    Porto  2025-03-10  NULL",
    );
}

#[test]
fn under_keep_a_row_is_fixed_only_if_nothing_else_differs() {
    store(
        "Opened  City
         1998    Lyon",
    )
    .with(|rules| rules.on_fixed_change = OnFixedChange::Keep)
    .load(
        "Opened  City
         1999    Lyon",
    )
    .gives(&[(
        Fixed,
        FixedDiffers {
            drops_changes: false,
        },
    )])
    .changes_nothing();
}

#[test]
fn a_member_that_returns_may_have_other_fixed_values() {
    store(
        "Opened  Start       End
         1998    2020-01-01  2022-01-01",
    )
    .load(
        "Opened
         1999",
    )
    .gives(&[(New, Returns)])
    .leaves(
        "Opened  Start       End
         1998    2020-01-01  2022-01-01
         1999    2025-03-10  NULL",
    );
}
