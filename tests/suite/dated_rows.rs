//! Rows that carry their own time, and rows that mark a deletion.

use crate::harness::{TODAY, Warehouse};

fn stores_with_placeholders(w: &Warehouse, settings: &str) {
    w.dated_stores_with(
        "guessed boolean, starts date, ends date",
        "inferred = { detect = 'flag', flag = 'guessed' }",
    );
    w.configure(settings);
    w.before("code | guessed | revision | starts \n S1 | 1 | 1 | 2023-01-01");
}

database_tests!(
    fn the_rows_of_a_key_apply_in_order_of_time(w: &Warehouse) {
        w.dated_stores("history.first_start = 1900-01-01");
        w.load_feed(&[
            "2023-01-01,,S1,,Ann,West",
            "2020-01-01,,S1,,Mia,North",
            "2024-01-01,,S1,,Ann,West",
            "2022-01-01,,S1,,Tom,West",
        ])
        .gives("new 1, historical 1, changing 1, unchanged 1")
        .reports("late", 0);
        w.after(
            "manager | region | revision | starts     | ends
             Mia     | North  | 1        | 1900-01-01 | 2022-01-01
             Ann     | West   | 2        | 2022-01-01 | NULL",
        );
    }

    fn duplicates_are_rows_of_one_key_and_time(w: &Warehouse) {
        w.dated_stores("");
        let rows = [
            "2020-01-01,,S1,,,North",
            "2020-01-01,,S1,,,East",
            "2021-01-01,,S1,,,West",
        ];
        w.load_feed(&rows).exits(1).says(&["source.duplicates"]);
        w.configure("source.duplicates = 'last'");
        w.load_feed(&rows).gives("new 1, duplicate 1, historical 1");
        w.after("region | starts \n East | 2020-01-01 \n West | 2021-01-01");
    }

    fn of_rows_that_the_column_cannot_tell_apart_the_latest_applies(w: &Warehouse) {
        w.dated_stores("");
        w.load_feed(&[
            "2020-01-01 17:00,,S1,,,West",
            "2020-01-01 09:00,,S1,,,North",
        ])
        .gives("new 1, duplicate 1");
        w.after("region | starts \n West | 2020-01-01");
    }

    fn a_row_without_a_usable_time_is_rejected(w: &Warehouse) {
        w.dated_stores("history.open_end = 9999-12-31");
        w.load_feed(&[",,S1,,,", "soon,,S2,,,", "9999-12-31,,S3,,,"])
            .refuses("rejected 3")
            .says(&["changed"]);
    }

    fn a_deletion_ends_the_version_and_only_its_key_and_time_are_read(w: &Warehouse) {
        w.dated_stores("");
        w.load_feed(&[
            "2020-01-01,,S1,,,North",
            "2021-01-01,DELETE,S1,never,a name that is far too long,",
            "2021-06-01,DELETE,S1,,,",
            "2022-01-01,,S1,,,North",
            "2021-01-01,DELETE,S2,,,",
        ])
        .gives("new 2, historical 1, unchanged 2");
        w.after(
            "code | revision | starts     | ends
             S1   | 1        | 2020-01-01 | 2021-01-01
             S1   | 2        | 2022-01-01 | NULL",
        );
    }

    fn a_deletion_that_would_leave_no_length_is_rejected(w: &Warehouse) {
        w.dated_stores("");
        w.before("code | revision | starts \n S1 | 1 | 2020-01-01");
        w.load_feed(&["2020-01-01 09:00,DELETE,S1,,,"])
            .refuses("rejected 1");
    }

    fn a_deletion_without_a_time_ends_the_version_at_the_load_time(w: &Warehouse) {
        w.stores_in_use("source.deleted = { column = 'op', value = 'D' }");
        w.load(TODAY, "op,code,opened,manager,region\nD,S1,,,\nD,S3,,,")
            .gives("historical 1, unchanged 1");
        w.after("code | ends \n S1 | 2022-01-01 \n S1 | 2025-03-10 \n S2 | NULL");
    }

    fn first_start_does_not_apply_after_a_deletion(w: &Warehouse) {
        stores_with_placeholders(w, "history.first_start = 1900-01-01");
        w.load_feed(&[
            "2020-01-01,DELETE,S1,,,",
            "2021-01-01,,S1,,,North",
            "2020-01-01,DELETE,S2,,,",
            "2021-01-01,,S2,,,South",
        ])
        .gives("unchanged 2, inferred 1, new 1");
        w.after("code | starts | ends \n S1 | 2021-01-01 | NULL \n S2 | 2021-01-01 | NULL");
    }

    fn a_row_from_before_a_placeholder_fills_it_and_moves_its_start_back(w: &Warehouse) {
        stores_with_placeholders(w, "");
        w.load_feed(&["2020-01-01,,S1,,Mia,North", "2022-01-01,,S1,,Mia,West"])
            .gives("inferred 1, historical 1");
        w.after(
            "id | region | guessed | starts     | ends
             1  | North  | 0       | 2020-01-01 | 2022-01-01
             2  | West   | 0       | 2022-01-01 | NULL",
        );
    }
);

#[test]
fn settings_that_cannot_work_together_are_refused() {
    for (settings, words) in [
        (
            "inferred.detect = 'all-null'",
            ["all-null", "history.effective"],
        ),
        (
            "history.start = '-'",
            ["history.effective", "history.start"],
        ),
        ("history.effective = 'chnaged'", ["chnaged", "changed"]),
        (
            "missing.action = 'flag'",
            ["missing.action", "missing.flag"],
        ),
        ("missing.max_percent = 101", ["missing.max_percent", "100"]),
    ] {
        let w = Warehouse::sqlite();
        w.dated_stores(settings);
        w.load_feed(&["2020-01-01,,S1,,,"]).exits(2).says(&words);
    }
}
