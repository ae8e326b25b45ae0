//! Placeholders that a fact load left.

use crate::harness::{TODAY, Warehouse};

const ALL_NULL: &str = "inferred.detect = 'all-null'";

fn stores_with_inferred_flag(w: &Warehouse) {
    w.stores_with(
        "starts timestamp, ends timestamp, stub boolean",
        "history = { start = 'starts', end = 'ends' } \n inferred = { detect = 'flag', flag = 'stub' }",
    );
}

database_tests!(
    fn a_placeholder_is_filled_in_place_fixed_columns_too(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.before("code | starts \n S1 | 2024-12-24 \n S2 | NULL");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,North", "S2,2010-09-15,,"])
            .gives("inferred 2");
        w.after(
            "id | opened     | manager | region | starts     | ends
             1  | 2001-05-01 | Mia     | North  | 2024-12-24 | NULL
             2  | 2010-09-15 | NULL    | NULL   | 2025-03-10 | NULL",
        );
    }

    fn a_null_start_becomes_first_start(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.configure("history.first_start = 1900-01-01");
        w.before("code \n S1");
        w.load_stores(TODAY, &["S1,,Mia,"]).gives("inferred 1");
        w.after("starts \n 1900-01-01");
    }

    fn without_detection_a_placeholder_is_an_ordinary_version(w: &Warehouse) {
        w.stores("");
        w.before("code | starts \n S1 | 2024-12-24");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,North"])
            .refuses("fixed 1");
        w.load_stores(TODAY, &["S1,,Mia,North"])
            .gives("historical 1");
    }

    fn filling_that_changes_nothing_is_unchanged(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.before("code | starts \n S1 | 2024-12-24");
        w.load_stores(TODAY, &["S1,,,"]).gives("unchanged 1");
    }

    fn one_value_or_an_older_version_makes_it_a_real_member(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.before(
            "code | manager | starts     | ends
             S1   | Mia     | 2020-01-01 | NULL
             S2   | NULL    | 2020-01-01 | 2021-01-01
             S2   | NULL    | 2021-01-01 | NULL",
        );
        w.load_stores(TODAY, &["S1,,Mia,West", "S2,,,West"])
            .gives("historical 2");
    }

    fn a_placeholder_may_hold_the_columns_placeholder_values(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.configure(
            "[columns]
             opened = { role = 'fixed', placeholder = 1900-01-01 }
             manager = { role = 'changing', placeholder = 'Unknown' }",
        );
        w.before(
            "code | opened     | manager | region  | starts
             S1   | 1900-01-01 | Unknown | NULL    | 2020-01-01
             S2   | NULL       | Unknown | NULL    | 2020-01-01
             S3   | NULL       | Unknown | Unknown | 2020-01-01",
        );
        w.load_stores(
            TODAY,
            &[
                "S1,2001-05-01,Mia,West",
                "S2,2001-05-01,Mia,West",
                "S3,,Mia,West",
            ],
        )
        .gives("inferred 2, historical 1");
    }

    fn an_untracked_column_does_not_hide_a_placeholder_and_is_filled(w: &Warehouse) {
        w.stores(ALL_NULL);
        w.configure("columns.manager = 'untracked'");
        w.before("code | manager | starts \n S1 | Robot | 2020-01-01");
        w.load_stores(TODAY, &["S1,,Mia,West"]).gives("inferred 1");
        w.after("id | manager | region \n 1 | Mia | West");
    }

    fn the_flag_decides_whatever_the_values_are(w: &Warehouse) {
        stores_with_inferred_flag(w);
        w.before(
            "code | opened     | region | starts     | stub
             S1   | 1900-01-01 | Guess  | 2020-01-01 | 1
             S2   | NULL       | NULL   | 2020-01-01 | 0
             S3   | NULL       | NULL   | 2020-01-01 | NULL",
        );
        w.load_stores(
            TODAY,
            &["S1,2001-05-01,,West", "S2,,,West", "S3,,,West", "S4,,,West"],
        )
        .gives("inferred 1, historical 2, new 1");
        w.holds(
            "$dim where ends is null",
            "code | opened     | region | starts     | stub
             S1   | 2001-05-01 | West   | 2020-01-01 | 0
             S2   | NULL       | West   | 2025-03-10 | 0
             S3   | NULL       | West   | 2025-03-10 | 0
             S4   | NULL       | West   | 2025-03-10 | 0",
        );
    }

    fn clearing_the_flag_is_change_enough(w: &Warehouse) {
        stores_with_inferred_flag(w);
        w.before("code | manager | starts | stub \n S1 | Mia | 2020-01-01 | 1");
        w.load_stores(TODAY, &["S1,,Mia,"]).gives("inferred 1");
        w.after("manager | stub \n Mia | 0");
    }

    fn a_filled_placeholder_keeps_history_from_then_on(w: &Warehouse) {
        stores_with_inferred_flag(w);
        w.before("code | starts | stub \n S1 | 2020-01-01 | 1");
        w.load_stores("2025-01-01", &["S1,2001-05-01,Mia,North"])
            .gives("inferred 1");
        w.load_stores(TODAY, &["S1,1999-09-09,Mia,North"])
            .refuses("fixed 1");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,West"])
            .gives("historical 1");
    }
);
