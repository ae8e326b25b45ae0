//! Source rows that share a key.

use crate::harness::{TODAY, Warehouse};

const RIVALS: [&str; 5] = [
    "S1,,Mia,North",
    "S2,,Raj,South",
    "S1,,Tom,East",
    "S1,,Mia,North",
    "S1,,Ann,West",
];

database_tests!(
    fn a_repeated_row_loads_once(w: &Warehouse) {
        w.stores("");
        w.load_stores(TODAY, &["S1,,Mia,", "S2,,Raj,", "S1,,Mia,", "S1,,Mia,"])
            .gives("new 2, duplicate 2");
        w.after("code \n S1 \n S2");
    }

    fn rows_repeat_by_their_converted_mapped_values(w: &Warehouse) {
        w.stores("");
        w.load(
            TODAY,
            "code,opened,manager,region,remark
             S1,2001-05-01,Mia,North,first
             S1,2001-05-01 17:00:00,Mia,North,second",
        )
        .gives("new 1, duplicate 1");
    }

    fn rows_that_disagree_fail_the_load(w: &Warehouse) {
        w.stores("");
        let outcome = w.load_stores(TODAY, &RIVALS);
        outcome.exits(1).says(&["S1", "duplicates"]);
        assert_eq!(outcome.json()["loads"][0]["read"], 5);
    }

    fn max_rejected_does_not_excuse_rows_that_disagree(w: &Warehouse) {
        w.stores("source.max_rejected = 100");
        w.load_stores(TODAY, &RIVALS)
            .exits(1)
            .says(&["S1", "duplicates"]);
    }

    fn rows_disagree_in_an_untracked_column_too(w: &Warehouse) {
        w.stores("columns.manager = 'untracked'");
        w.load_stores(TODAY, &["S1,,Mia,North", "S1,,Tom,North"])
            .exits(1)
            .says(&["duplicates"]);
    }

    fn first_takes_the_earliest_row(w: &Warehouse) {
        w.stores("source.duplicates = 'first'");
        w.load_stores(TODAY, &RIVALS).gives("new 2, duplicate 3");
        w.after("code | manager | region \n S1 | Mia | North \n S2 | Raj | South");
    }

    fn last_takes_the_latest_row(w: &Warehouse) {
        w.stores("source.duplicates = 'last'");
        w.load_stores(TODAY, &RIVALS).gives("new 2, duplicate 3");
        w.after("code | manager | region \n S1 | Ann | West \n S2 | Raj | South");
    }

    fn last_takes_a_row_that_repeats_the_first(w: &Warehouse) {
        w.stores("source.duplicates = 'last'");
        w.load_stores(TODAY, &["S1,,Mia,", "S1,,Tom,", "S1,,Mia,"])
            .gives("new 1, duplicate 2");
        w.after("manager \n Mia");
    }

    fn only_the_chosen_row_is_compared(w: &Warehouse) {
        w.stores_in_use("source.duplicates = 'last'");
        w.load_stores(
            TODAY,
            &["S2,1999-09-09,Tom,West", "S2,2010-09-15,Raj,South"],
        )
        .gives("duplicate 1, unchanged 1");
    }

    fn a_rejected_row_is_no_rival(w: &Warehouse) {
        w.stores("source.max_rejected = 1");
        w.load_stores(TODAY, &["S1,,Mia,North", "S1,never,Tom,East"])
            .gives("new 1, rejected 1");
        w.after("manager \n Mia");
    }

    fn rejected_outranks_duplicate(w: &Warehouse) {
        w.stores("");
        w.load_stores(TODAY, &[",,Mia,", ",,Mia,", "S1,never,,", "S1,never,,"])
            .refuses("rejected 4");
    }
);
