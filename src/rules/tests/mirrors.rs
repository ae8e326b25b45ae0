//! Types 3 and 6: previous and current columns.

use super::drawing::{position, store};
use crate::rules::{Output::*, Reason::*};

#[test]
fn an_overwritten_value_moves_to_its_previous_column() {
    store(
        "Phone  PreviousPhone
         0101   NULL",
    )
    .load(
        "Phone
         0111",
    )
    .leaves(
        "Phone  PreviousPhone
         0111   0101",
    );
}

#[test]
fn a_previous_column_keeps_what_it_has_while_the_value_stays() {
    store(
        "Phone  PreviousPhone  City  Current
         0111   0101           Lyon  true",
    )
    .load(
        "Phone  City
         0111   Porto",
    )
    .leaves(
        "Phone  PreviousPhone  City   Current
         0111   0101           Lyon   false
         0111   0101           Porto  true",
    );
}

#[test]
fn only_the_new_version_gets_the_previous_value_of_a_historical_column() {
    store(
        "City  PreviousCity  Current
         Lyon  NULL          true",
    )
    .load(
        "City
         Porto",
    )
    .leaves(
        "City   PreviousCity  Current
         Lyon   NULL          false
         Porto  Lyon          true",
    );
}

#[test]
fn an_old_value_that_does_not_fit_its_previous_column_rejects_the_row() {
    store(
        "City          PreviousCity  Current
         Thessaloniki  NULL          true",
    )
    .load(
        "City
         Porto",
    )
    .gives(&[(Rejected, PreviousDoesNotFit(position("City")))])
    .changes_nothing();
}

#[test]
fn a_first_version_has_its_own_value_in_the_current_column() {
    store("City  CurrentCity")
        .load(
            "City
             Lyon",
        )
        .leaves(
            "City  CurrentCity
             Lyon  Lyon",
        );
}

#[test]
fn every_version_gets_the_newest_value_in_the_current_column() {
    store(
        "City   CurrentCity  Start       End
         Lyon   Ghent        2020-01-01  2022-01-01
         Ghent  Ghent        2022-01-01  NULL",
    )
    .load(
        "City
         Porto",
    )
    .leaves(
        "City   CurrentCity  Start       End
         Lyon   Porto        2020-01-01  2022-01-01
         Ghent  Porto        2022-01-01  2025-03-10
         Porto  Porto        2025-03-10  NULL",
    );
}

#[test]
fn a_late_version_gets_the_newest_value_and_leaves_later_previous_values_alone() {
    store(
        "City   PreviousCity  CurrentCity  Start       End
         Lyon   NULL          Porto        2020-01-01  2023-01-01
         Porto  Lyon          Porto        2023-01-01  NULL",
    )
    .load(
        "Changed     City
         2021-01-01  Ghent",
    )
    .leaves(
        "City   PreviousCity  CurrentCity  Start       End
         Lyon   NULL          Porto        2020-01-01  2021-01-01
         Ghent  Lyon          Porto        2021-01-01  2023-01-01
         Porto  Lyon          Porto        2023-01-01  NULL",
    );
}

#[test]
fn a_version_before_the_first_has_no_previous_value() {
    store(
        "City   PreviousCity  Start       End
         Porto  NULL          2023-01-01  NULL",
    )
    .load(
        "Changed     City
         2020-01-01  Lyon",
    )
    .leaves(
        "City   PreviousCity  Start       End
         Lyon   NULL          2020-01-01  2023-01-01
         Porto  NULL          2023-01-01  NULL",
    );
}
