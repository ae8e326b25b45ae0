//! Members that the source lacks, and their return.

use super::drawing::store;
use crate::choices::{Detect, MissingAction, OnFixedChange};
use crate::rules::{Missed, Output::*, Reason::*, Rules};

fn expire(rules: &mut Rules) {
    rules.missing = MissingAction::Expire;
}

fn flag(rules: &mut Rules) {
    rules.missing = MissingAction::Flag;
}

#[test]
fn a_missing_member_is_kept_by_default() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .load_without_it(None)
    .changes_nothing();
}

#[test]
fn expire_ends_it_at_the_load_time() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .with(expire)
    .load_without_it(Some(Missed::ActedOn))
    .leaves(
        "City  Start       End
         Lyon  2020-01-01  2025-03-10",
    );
}

#[test]
fn flag_marks_it_and_leaves_it_current() {
    store(
        "City  Start       End   Missing
         Lyon  2020-01-01  NULL  false",
    )
    .with(flag)
    .load_without_it(Some(Missed::ActedOn))
    .leaves(
        "City  Start       End   Missing
         Lyon  2020-01-01  NULL  true",
    );
}

#[test]
fn a_version_that_would_have_no_length_stays_current() {
    store(
        "City  Start       End
         Lyon  2025-03-10  NULL",
    )
    .with(expire)
    .load_without_it(Some(Missed::TooYoungToEnd))
    .changes_nothing();
}

#[test]
fn a_broken_member_is_left_alone() {
    store(
        "City   Start       End
         Lyon   2020-01-01  NULL
         Porto  2022-01-01  NULL",
    )
    .with(expire)
    .load_without_it(Some(Missed::Broken))
    .changes_nothing();
}

#[test]
fn a_placeholder_is_never_missing() {
    store(
        "Start       End   Inferred
         2020-01-01  NULL  true",
    )
    .with(expire)
    .with(|rules| rules.detect = Detect::Flag)
    .load_without_it(None)
    .changes_nothing();
}

#[test]
fn a_surrogate_key_below_1_is_never_missing() {
    store(
        "Id  City     Start       End
         0   Unknown  2020-01-01  NULL",
    )
    .with(expire)
    .load_without_it(None)
    .changes_nothing();
}

#[test]
fn a_flagged_member_does_not_go_missing_again() {
    store(
        "City  Missing
         Lyon  true",
    )
    .with(flag)
    .load_without_it(None)
    .changes_nothing();
}

#[test]
fn a_flagged_member_that_returns_is_at_least_changing() {
    store(
        "City  Missing
         Lyon  true",
    )
    .with(flag)
    .load(
        "City
         Lyon",
    )
    .gives(&[(Changing, Unflagged)])
    .leaves(
        "City  Missing
         Lyon  false",
    );
}

#[test]
fn a_flagged_member_whose_row_is_skipped_stays_flagged() {
    store(
        "Opened  Missing
         1998    true",
    )
    .with(flag)
    .with(|rules| rules.on_fixed_change = OnFixedChange::SkipRow)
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
fn an_expired_member_that_returns_with_only_late_rows_restarts_at_the_load_time() {
    store(
        "City  Start       End
         Lyon  2020-01-01  2024-01-01",
    )
    .with(expire)
    .load(
        "Changed     City
         2020-01-01  Lyon",
    )
    .gives(&[(New, Returns)])
    .leaves(
        "City  Start       End
         Lyon  2020-01-01  2024-01-01
         Lyon  2025-03-10  NULL",
    );
}
