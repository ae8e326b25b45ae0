//! Which output a row goes to, and what that does to the member.

use super::drawing::{store, time};
use crate::rules::{Fault, Output::*, Reason::*};
use crate::value::time::DAY;

#[test]
fn a_member_without_versions_is_new() {
    store("Code  City  Start  End  Version")
        .load(
            "Code  City
             S1    Lyon",
        )
        .gives(&[(New, FirstVersion)])
        .leaves(
            "Code  City  Start       End   Version
             S1    Lyon  2025-03-10  NULL  1",
        );
}

#[test]
fn a_first_version_starts_at_first_start() {
    store("City  Start  End")
        .with(|rules| rules.first_start = Some(time("1900-01-01")))
        .load(
            "City
             Lyon",
        )
        .leaves(
            "City  Start       End
             Lyon  1900-01-01  NULL",
        );
}

#[test]
fn a_member_with_only_expired_versions_is_new() {
    store(
        "City  Start       End
         Lyon  2020-01-01  2022-01-01",
    )
    .load(
        "City
         Lyon",
    )
    .gives(&[(New, Returns)])
    .leaves(
        "City  Start       End
         Lyon  2020-01-01  2022-01-01
         Lyon  2025-03-10  NULL",
    );
}

#[test]
fn a_row_with_the_same_values_is_unchanged_and_null_equals_null() {
    store(
        "Phone  City  Start       End
         NULL   Lyon  2020-01-01  NULL",
    )
    .load(
        "Phone  City
         NULL   Lyon",
    )
    .gives(&[(Unchanged, Same)])
    .changes_nothing();
}

#[test]
fn a_changing_difference_overwrites_the_current_version_alone() {
    store(
        "Phone  City   Start       End
         0101   Lyon   2020-01-01  2022-01-01
         0101   Porto  2022-01-01  NULL",
    )
    .load(
        "Phone  City
         0111   Porto",
    )
    .gives(&[(Changing, Overwrites)])
    .leaves(
        "Phone  City   Start       End
         0101   Lyon   2020-01-01  2022-01-01
         0111   Porto  2022-01-01  NULL",
    );
}

#[test]
fn all_versions_overwrites_expired_versions_too() {
    store(
        "Phone  City  Start       End
         0101   Lyon  2020-01-01  NULL",
    )
    .with(|rules| rules.all_versions = true)
    .load(
        "Phone  City
         0111   Porto",
    )
    .leaves(
        "Phone  City   Start       End
         0111   Lyon   2020-01-01  2025-03-10
         0111   Porto  2025-03-10  NULL",
    );
}

#[test]
fn a_historical_difference_expires_the_version_as_it_stands_and_adds_the_next() {
    store(
        "Id  Phone  City  Start       End   Version
         1   0101   Lyon  2020-01-01  NULL  1",
    )
    .load(
        "Phone  City
         0111   Porto",
    )
    .gives(&[(Historical, NextVersion)])
    .leaves(
        "Id   Phone  City   Start       End         Version
         1    0101   Lyon   2020-01-01  2025-03-10  1
         new  0111   Porto  2025-03-10  NULL        2",
    );
}

#[test]
fn a_flag_alone_can_keep_the_history() {
    store(
        "City  Current
         Lyon  true",
    )
    .load(
        "City
         Porto",
    )
    .leaves(
        "City   Current
         Lyon   false
         Porto  true",
    );
}

#[test]
fn an_untracked_difference_changes_nothing_by_itself() {
    store(
        "City  Batch
         Lyon  1",
    )
    .load(
        "City  Batch
         Lyon  2",
    )
    .gives(&[(Unchanged, Same)])
    .changes_nothing();
}

#[test]
fn a_new_version_takes_untracked_columns_from_the_row_and_keeps_the_key_and_carried_ones() {
    store(
        "Code  City  Batch  Rating  Current
         S1    Lyon  1      good    true",
    )
    .load(
        "Code  City   Batch
         s1    Porto  2",
    )
    .leaves(
        "Code  City   Batch  Rating  Current
         S1    Lyon   1      good    false
         S1    Porto  2      good    true",
    );
}

#[test]
fn a_change_at_the_very_start_of_the_current_version_corrects_it_in_place() {
    store(
        "City  Start       End
         Lyon  2025-03-10  NULL",
    )
    .load(
        "City
         Porto",
    )
    .gives(&[(Historical, CorrectsVersion)])
    .leaves(
        "City   Start       End
         Porto  2025-03-10  NULL",
    );
}

#[test]
fn a_change_less_than_the_end_gap_after_the_start_corrects_the_version_too() {
    store(
        "City  Start       End
         Lyon  2025-03-09  NULL",
    )
    .with(|rules| rules.end_gap = 2 * DAY)
    .load(
        "City
         Porto",
    )
    .gives(&[(Historical, CorrectsVersion)])
    .leaves(
        "City   Start       End
         Porto  2025-03-09  NULL",
    );
}

#[test]
fn no_version_starts_before_the_latest_start() {
    let backwards = Backwards {
        time: time("2025-03-10"),
        latest: time("2030-01-01"),
        is_end: false,
    };
    store(
        "City  Start       End
         Lyon  2030-01-01  NULL",
    )
    .load(
        "City
         Porto",
    )
    .gives(&[(Rejected, backwards)])
    .changes_nothing();
}

#[test]
fn no_version_starts_before_the_latest_end() {
    let backwards = Backwards {
        time: time("2025-03-10"),
        latest: time("2999-12-31"),
        is_end: true,
    };
    store(
        "City  Start       End
         Lyon  2020-01-01  2999-12-31",
    )
    .load(
        "City
         Lyon",
    )
    .gives(&[(Rejected, backwards)])
    .changes_nothing();
}

#[test]
fn a_member_with_two_current_versions_is_rejected() {
    store(
        "City   Start       End
         Lyon   2020-01-01  NULL
         Ghent  2022-01-01  NULL",
    )
    .load(
        "City
         Porto",
    )
    .gives(&[(Rejected, Broken(Fault::SeveralCurrent(2)))])
    .changes_nothing();
}

#[test]
fn dated_rows_build_the_history_in_the_order_of_their_times() {
    store("City  Start  End")
        .load(
            "Changed     City
             2023-01-01  Porto
             2020-01-01  Lyon",
        )
        .gives(&[(Historical, NextVersion), (New, FirstVersion)])
        .leaves(
            "City   Start       End
             Lyon   2020-01-01  2023-01-01
             Porto  2023-01-01  NULL",
        );
}

#[test]
fn loading_the_same_rows_again_changes_nothing() {
    let feed = "Changed     City
                2020-01-01  Lyon
                2023-01-01  Porto";
    store("City  Start  End")
        .load(feed)
        .load(feed)
        .gives(&[(Unchanged, Covered), (Unchanged, Same)])
        .changes_nothing();
}
