//! Rows from before the current version.

use super::drawing::{Store, store};
use crate::choices::Holds;
use crate::rules::{Output::*, Reason::*};
use crate::value::time::DAY;

fn moved_in_2023() -> Store {
    store(
        "City   Start       End
         Lyon   2020-01-01  2023-01-01
         Porto  2023-01-01  NULL",
    )
}

#[test]
fn a_late_row_cuts_its_version_short_and_runs_to_the_old_end() {
    moved_in_2023()
        .load(
            "Changed     City
             2021-06-01  Ghent",
        )
        .gives(&[(Historical, Inserted)])
        .changes_the_past("2021-06-01", "2023-01-01")
        .leaves(
            "City   Start       End
             Lyon   2020-01-01  2021-06-01
             Ghent  2021-06-01  2023-01-01
             Porto  2023-01-01  NULL",
        );
}

#[test]
fn a_late_row_with_the_same_historical_values_is_unchanged_even_if_changing_ones_differ() {
    store(
        "Phone  City   Start       End
         0101   Lyon   2020-01-01  2023-01-01
         0101   Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     Phone  City
         2021-01-01  0111   Lyon",
    )
    .gives(&[(Unchanged, Covered)])
    .changes_nothing();
}

#[test]
fn a_late_row_at_the_very_start_of_a_version_corrects_it() {
    moved_in_2023()
        .with(|rules| rules.holds = Some(Holds::Changes))
        .load(
            "Changed     City
             2020-01-01  Ghent",
        )
        .gives(&[(Historical, CorrectsVersion)])
        .changes_the_past("2020-01-01", "2023-01-01")
        .leaves(
            "City   Start       End
             Ghent  2020-01-01  2023-01-01
             Porto  2023-01-01  NULL",
        );
}

#[test]
fn of_two_late_rows_that_correct_one_version_only_the_second_applies() {
    moved_in_2023()
        .with(|rules| rules.end_gap = 2 * DAY)
        .load(
            "Changed     City
             2020-01-01  Ghent
             2020-01-02  Leeds",
        )
        .gives(&[(Duplicate, Overtaken(1)), (Historical, CorrectsVersion)])
        .leaves(
            "City   Start       End
             Leeds  2020-01-01  2023-01-01
             Porto  2023-01-01  NULL",
        );
}

#[test]
fn a_late_row_before_the_first_version_runs_to_its_start() {
    moved_in_2023()
        .load(
            "Changed     City
             2018-01-01  Ghent",
        )
        .gives(&[(Historical, Inserted)])
        .leaves(
            "City   Start       End
             Ghent  2018-01-01  2020-01-01
             Lyon   2020-01-01  2023-01-01
             Porto  2023-01-01  NULL",
        );
}

#[test]
fn a_late_row_in_a_gap_runs_to_the_next_start() {
    store(
        "City   Start       End
         Lyon   2020-01-01  2021-01-01
         Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     City
         2022-01-01  Porto",
    )
    .gives(&[(Historical, Inserted)])
    .leaves(
        "City   Start       End
         Lyon   2020-01-01  2021-01-01
         Porto  2022-01-01  2023-01-01
         Porto  2023-01-01  NULL",
    );
}

#[test]
fn without_an_end_column_a_version_runs_to_the_next_start() {
    store(
        "City   Start       Current
         Lyon   2020-01-01  false
         Porto  2023-01-01  true",
    )
    .load(
        "Changed     City
         2021-01-01  Lyon",
    )
    .gives(&[(Unchanged, Covered)])
    .changes_nothing();
}

#[test]
fn a_late_row_less_than_the_end_gap_before_the_next_start_is_rejected() {
    moved_in_2023()
        .with(|rules| rules.end_gap = 2 * DAY)
        .load(
            "Changed     City
             2022-12-31  Ghent",
        )
        .gives(&[(Rejected, NoRoom)])
        .changes_nothing();
}

#[test]
fn a_late_row_may_not_change_a_fixed_column() {
    store(
        "Opened  City   Start       End
         1998    Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     Opened  City
         2020-01-01  1999    Lyon",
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
fn a_late_row_never_overwrites_a_later_version() {
    store(
        "Phone  City   Start       End
         0111   Porto  2023-01-01  NULL",
    )
    .load(
        "Changed     Phone  City
         2020-01-01  0101   Lyon",
    )
    .leaves(
        "Phone  City   Start       End
         0101   Lyon   2020-01-01  2023-01-01
         0111   Porto  2023-01-01  NULL",
    );
}

#[test]
fn with_all_versions_a_late_version_takes_the_newest_changing_values() {
    store(
        "Phone  City   Start       End
         0111   Porto  2023-01-01  NULL",
    )
    .with(|rules| rules.all_versions = true)
    .load(
        "Changed     Phone  City
         2020-01-01  0101   Lyon",
    )
    .leaves(
        "Phone  City   Start       End
         0111   Lyon   2020-01-01  2023-01-01
         0111   Porto  2023-01-01  NULL",
    );
}

#[test]
fn version_numbers_follow_the_order_in_time_and_surrogate_keys_stay() {
    store(
        "Id  City   Start       End   Version
         7   Porto  2023-01-01  NULL  1",
    )
    .load(
        "Changed     City
         2020-01-01  Lyon",
    )
    .leaves(
        "Id   City   Start       End         Version
         new  Lyon   2020-01-01  2023-01-01  1
         7    Porto  2023-01-01  NULL        2",
    );
}
