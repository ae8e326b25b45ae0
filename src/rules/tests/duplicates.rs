//! Several rows for one member and one time.

use super::drawing::store;
use crate::choices::Duplicates;
use crate::rules::{Output::*, Reason::*};

#[test]
fn a_row_that_repeats_another_is_a_harmless_duplicate() {
    store("Code  City")
        .load(
            "Code  City
             S1    Lyon
             s1    Lyon",
        )
        .gives(&[(New, FirstVersion), (Duplicate, Repeats(0))])
        .leaves(
            "Code  City
             S1    Lyon",
        );
}

#[test]
fn rows_that_differ_conflict() {
    store("City")
        .load(
            "City
             Lyon
             Porto",
        )
        .gives(&[(New, FirstVersion), (Duplicate, Conflicts(0))]);
}

#[test]
fn a_deletion_does_not_repeat_a_row_with_the_same_values() {
    store("City  Start  End")
        .load(
            "Op      City
             UPDATE  Lyon
             DELETE  Lyon",
        )
        .gives(&[(New, FirstVersion), (Duplicate, Conflicts(0))]);
}

#[test]
fn first_chooses_the_first_row() {
    store("City")
        .with(|rules| rules.duplicates = Duplicates::First)
        .load(
            "City
             Lyon
             Porto",
        )
        .gives(&[(New, FirstVersion), (Duplicate, Superseded(0))])
        .leaves(
            "City
             Lyon",
        );
}

#[test]
fn last_chooses_the_last_row() {
    store("City")
        .with(|rules| rules.duplicates = Duplicates::Last)
        .load(
            "City
             Lyon
             Porto",
        )
        .gives(&[(Duplicate, Superseded(1)), (New, FirstVersion)])
        .leaves(
            "City
             Porto",
        );
}

#[test]
fn of_times_that_the_table_cannot_tell_apart_the_latest_applies() {
    store("City  Start  End")
        .load(
            "Changed           City
             2020-01-01T17:00  Porto
             2020-01-01T09:00  Lyon",
        )
        .gives(&[(New, FirstVersion), (Duplicate, Overtaken(0))])
        .leaves(
            "City   Start       End
             Porto  2020-01-01  NULL",
        );
}
