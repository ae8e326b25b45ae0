//! Rows that say that the member was deleted.

use super::drawing::{store, time};
use crate::rules::{Output::*, Reason::*};

#[test]
fn a_deletion_ends_the_version_at_its_own_time() {
    store(
        "City   Start       End
         Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     Op
         2024-05-01  DELETE",
    )
    .gives(&[(Historical, Deletes)])
    .leaves(
        "City   Start       End
         Porto  2023-01-01  2024-05-01",
    );
}

#[test]
fn a_deletion_without_a_time_ends_the_current_version_at_the_load_time() {
    store(
        "City   Start       End
         Porto  2023-01-01  NULL",
    )
    .load(
        "Op
         DELETE",
    )
    .gives(&[(Historical, Deletes)])
    .leaves(
        "City   Start       End
         Porto  2023-01-01  2025-03-10",
    );
}

#[test]
fn a_late_deletion_opens_a_gap() {
    store(
        "City   Start       End
         Lyon   2020-01-01  2023-01-01
         Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     Op
         2021-01-01  DELETE",
    )
    .changes_the_past("2021-01-01", "2023-01-01")
    .leaves(
        "City   Start       End
         Lyon   2020-01-01  2021-01-01
         Porto  2023-01-01  NULL",
    );
}

#[test]
fn a_deletion_that_no_version_covers_is_unchanged() {
    store(
        "City  Start       End
         Lyon  2020-01-01  2022-01-01",
    )
    .load(
        "Changed     Op
         2023-01-01  DELETE",
    )
    .gives(&[(Unchanged, NothingToEnd)])
    .changes_nothing();
}

#[test]
fn a_deletion_that_would_leave_no_length_is_rejected() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .load(
        "Changed     Op
         2020-01-01  DELETE",
    )
    .gives(&[(Rejected, TooYoungToEnd)])
    .changes_nothing();
}

#[test]
fn a_later_row_brings_the_member_back_from_its_own_time() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .load(
        "Changed     Op      City
         2021-01-01  DELETE  NULL
         2023-01-01  INSERT  Porto",
    )
    .gives(&[(Historical, Deletes), (New, Returns)])
    .leaves(
        "City   Start       End
         Lyon   2020-01-01  2021-01-01
         Porto  2023-01-01  NULL",
    );
}

#[test]
fn first_start_does_not_reach_back_over_a_deletion() {
    store("City  Start  End")
        .with(|rules| rules.first_start = Some(time("1900-01-01")))
        .load(
            "Changed     Op      City
             2021-01-01  DELETE  NULL
             2023-01-01  INSERT  Porto",
        )
        .gives(&[(Unchanged, NothingToEnd), (New, FirstVersion)])
        .leaves(
            "City   Start       End
             Porto  2023-01-01  NULL",
        );
}
