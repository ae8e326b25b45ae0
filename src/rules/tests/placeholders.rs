//! Inferred members.

use super::drawing::{position, store, time};
use crate::choices::Detect;
use crate::rules::{Output::*, Reason::*};
use crate::value::Value;

#[test]
fn a_flagged_placeholder_is_filled_in_place_fixed_columns_too() {
    store(
        "Id  Opened  City  Start       End   Inferred
         7   NULL    NULL  2024-01-01  NULL  true",
    )
    .with(|rules| rules.detect = Detect::Flag)
    .load(
        "Opened  City
         1998    Lyon",
    )
    .gives(&[(Inferred, FillsPlaceholder)])
    .leaves(
        "Id  Opened  City  Start       End   Inferred
         7   1998    Lyon  2024-01-01  NULL  false",
    );
}

#[test]
fn a_placeholder_without_a_start_or_a_number_gets_those_of_a_first_version() {
    store(
        "City  Start  End   Version
         NULL  NULL   NULL  NULL",
    )
    .with(|rules| rules.detect = Detect::AllNull)
    .with(|rules| rules.first_start = Some(time("1900-01-01")))
    .load(
        "City
         Lyon",
    )
    .gives(&[(Inferred, FillsPlaceholder)])
    .leaves(
        "City  Start       End   Version
         Lyon  1900-01-01  NULL  1",
    );
}

#[test]
fn a_placeholder_value_counts_as_null_and_is_no_previous_value() {
    store(
        "City     PreviousCity
         Unknown  NULL",
    )
    .with(|rules| rules.detect = Detect::AllNull)
    .with(|rules| {
        rules.attributes[position("City")].placeholder = Some(Value::text("Unknown").into())
    })
    .load(
        "City
         Lyon",
    )
    .gives(&[(Inferred, FillsPlaceholder)])
    .leaves(
        "City  PreviousCity
         Lyon  NULL",
    );
}

#[test]
fn a_row_that_would_fill_nothing_is_unchanged() {
    store(
        "City
         NULL",
    )
    .with(|rules| rules.detect = Detect::AllNull)
    .load(
        "City
         NULL",
    )
    .gives(&[(Unchanged, Same)])
    .changes_nothing();
}

#[test]
fn nulls_make_no_placeholder_of_a_member_with_a_history() {
    store(
        "City  Start       End
         Lyon  2020-01-01  2022-01-01
         NULL  2022-01-01  NULL",
    )
    .with(|rules| rules.detect = Detect::AllNull)
    .load(
        "City
         Porto",
    )
    .gives(&[(Historical, NextVersion)]);
}

#[test]
fn without_detection_nulls_are_values_like_any_other() {
    store(
        "City  Start       End
         NULL  2020-01-01  NULL",
    )
    .load(
        "City
         Lyon",
    )
    .gives(&[(Historical, NextVersion)]);
}

#[test]
fn a_row_from_before_a_placeholder_moves_its_start_back() {
    store(
        "Id  City  Start       End   Inferred
         7   NULL  2024-01-01  NULL  true",
    )
    .with(|rules| rules.detect = Detect::Flag)
    .load(
        "Changed     City
         2020-01-01  Lyon",
    )
    .gives(&[(Inferred, FillsPlaceholder)])
    .leaves(
        "Id  City  Start       End   Inferred
         7   Lyon  2020-01-01  NULL  false",
    );
}
