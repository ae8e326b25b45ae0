//! A row's time that may be stale, and what `source.holds` makes of it.

use super::drawing::store;
use crate::choices::{Detect, Holds};
use crate::rules::{Output::*, Reason::*, Rules};

fn state(rules: &mut Rules) {
    rules.holds = Some(Holds::State);
}

#[test]
fn other_historical_values_at_the_start_of_a_stored_version_are_doubted() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .load(
        "Changed     City
         2020-01-01  Porto",
    )
    .gives(&[(Rejected, DoubtfulStamp)])
    .changes_nothing();
}

#[test]
fn other_changing_values_there_are_not_doubted() {
    store(
        "Phone  Start       End
         0101   2020-01-01  NULL",
    )
    .load(
        "Changed     Phone
         2020-01-01  0111",
    )
    .gives(&[(Changing, Overwrites)]);
}

#[test]
fn a_version_from_the_day_of_the_load_is_corrected_without_doubt() {
    store(
        "City  Start       End
         Lyon  2025-03-10  NULL",
    )
    .load(
        "Changed     City
         2025-03-10  Porto",
    )
    .gives(&[(Historical, CorrectsVersion)]);
}

#[test]
fn in_a_source_of_changes_such_a_row_corrects_the_version() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .with(|rules| rules.holds = Some(Holds::Changes))
    .load(
        "Changed     City
         2020-01-01  Porto",
    )
    .gives(&[(Historical, CorrectsVersion)])
    .leaves(
        "City   Start       End
         Porto  2020-01-01  NULL",
    );
}

#[test]
fn in_a_source_of_states_such_a_row_takes_effect_at_the_load_time() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .with(state)
    .load(
        "Changed     City
         2020-01-01  Porto",
    )
    .gives(&[(Historical, NextVersion)])
    .leaves(
        "City   Start       End
         Lyon   2020-01-01  2025-03-10
         Porto  2025-03-10  NULL",
    );
}

#[test]
fn a_state_dated_after_the_current_start_takes_effect_at_its_own_time() {
    store(
        "City  Start       End
         Lyon  2020-01-01  NULL",
    )
    .with(state)
    .load(
        "Changed     City
         2023-01-01  Porto",
    )
    .leaves(
        "City   Start       End
         Lyon   2020-01-01  2023-01-01
         Porto  2023-01-01  NULL",
    );
}

#[test]
fn the_rows_before_a_stale_state_change_nothing() {
    store(
        "City   Start       End
         Porto  2023-01-01  NULL",
    )
    .with(state)
    .load(
        "Changed     City
         2020-01-01  Lyon
         2021-01-01  Porto",
    )
    .gives(&[(Unchanged, Outdated(1)), (Unchanged, Same)])
    .changes_nothing();
}

#[test]
fn a_stale_deletion_ends_the_current_version_at_the_load_time() {
    store(
        "City   Start       End
         Porto  2023-01-01  NULL",
    )
    .with(state)
    .load(
        "Changed     Op
         2020-01-01  DELETE",
    )
    .gives(&[(Historical, Deletes)])
    .leaves(
        "City   Start       End
         Porto  2023-01-01  2025-03-10",
    );
}

#[test]
fn the_start_of_a_placeholder_makes_no_stamp_stale() {
    store(
        "City  Start       End   Inferred
         NULL  2024-01-01  NULL  true",
    )
    .with(state)
    .with(|rules| rules.detect = Detect::Flag)
    .load(
        "Changed     City
         2020-01-01  Lyon",
    )
    .leaves(
        "City  Start       End   Inferred
         Lyon  2020-01-01  NULL  false",
    );
}
