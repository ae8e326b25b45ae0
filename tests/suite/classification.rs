//! Which output a row goes to, and what that does to the table.

use crate::harness::{TODAY, Warehouse};

database_tests!(
    fn each_row_goes_to_the_output_of_its_strongest_difference(w: &Warehouse) {
        w.stores("fixed.on_change = 'skip-row'");
        w.before(
            "code | opened     | manager | region | starts
             S1   | 2001-05-01 | Mia     | North  | 2020-01-01
             S2   | 2001-05-01 | Mia     | North  | 2020-01-01
             S3   | 2001-05-01 | Mia     | North  | 2020-01-01
             S4   | 2001-05-01 | Mia     | North  | 2020-01-01",
        );
        w.load(
            "2025-03-10 06:15:00",
            "code,opened,manager,region
             S1,2001-05-01,Mia,North
             S2,2001-05-01,Tom,North
             S3,2001-05-01,Tom,West
             S4,1999-09-09,Tom,West
             S5,2025-03-01,Ann,East",
        )
        .gives("unchanged 1, changing 1, historical 1, fixed 1, new 1");
        w.after(
            "code | opened     | manager | region | starts              | ends
             S1   | 2001-05-01 | Mia     | North  | 2020-01-01          | NULL
             S2   | 2001-05-01 | Tom     | North  | 2020-01-01          | NULL
             S3   | 2001-05-01 | Mia     | North  | 2020-01-01          | 2025-03-10 06:15:00
             S3   | 2001-05-01 | Tom     | West   | 2025-03-10 06:15:00 | NULL
             S4   | 2001-05-01 | Mia     | North  | 2020-01-01          | NULL
             S5   | 2025-03-01 | Ann     | East   | 2025-03-10 06:15:00 | NULL",
        );
    }

    fn members_that_the_source_lacks_are_left_alone(w: &Warehouse) {
        w.stores_in_use("");
        let before = w.snapshot();
        w.load_stores(TODAY, &["S2,2010-09-15,Raj,South"])
            .gives("unchanged 1");
        w.load_stores(TODAY, &[]).gives("");
        assert_eq!(w.snapshot(), before);
    }

    fn a_row_is_compared_with_the_current_version_only(w: &Warehouse) {
        w.stores_in_use("");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,North"])
            .gives("historical 1");
        w.after(
            "id | code | region | starts     | ends
             1  | S1   | North  | 2020-01-01 | 2022-01-01
             2  | S1   | East   | 2022-01-01 | 2025-03-10
             3  | S2   | South  | 2020-01-01 | NULL
             4  | S1   | North  | 2025-03-10 | NULL",
        );
    }

    fn a_member_without_a_current_version_is_new_whatever_its_fixed_columns_were(w: &Warehouse) {
        w.stores("");
        w.before("code | opened | starts | ends \n S1 | 2001-05-01 | 2020-01-01 | 2021-01-01");
        w.load_stores(TODAY, &["S1,2025-02-02,Mia,North"])
            .gives("new 1");
        w.after(
            "opened     | starts     | ends
             2001-05-01 | 2020-01-01 | 2021-01-01
             2025-02-02 | 2025-03-10 | NULL",
        );
    }

    fn null_equals_null_and_differs_from_every_value(w: &Warehouse) {
        w.stores("fixed.on_change = 'skip-row'");
        w.load_stores(
            "2025-01-01",
            &[
                "A,,,",
                "B,,,",
                "C,,,",
                "D,,,",
                "E,,Mia,",
                "F,,,West",
                "G,2001-05-01,,",
            ],
        )
        .gives("new 7");
        w.load_stores(
            TODAY,
            &[
                "A,,,",
                "B,2001-05-01,,",
                "C,,Mia,",
                "D,,,West",
                "E,,,",
                "F,,,",
                "G,,,",
            ],
        )
        .gives("unchanged 1, fixed 2, changing 2, historical 2");
    }

    fn a_fixed_change_fails_the_load_and_every_row_is_still_counted(w: &Warehouse) {
        w.stores_in_use("");
        w.load_stores(
            TODAY,
            &[
                "S9,,Ann,West",
                "S1,2001-05-02,Mia,East",
                "S2,2010-09-15,Tom,South",
            ],
        )
        .refuses("new 1, fixed 1, changing 1")
        .says(&[
            "line 3",
            "S1",
            "opened",
            "2001-05-01",
            "2001-05-02",
            "on_change",
        ]);
    }

    fn skip_row_warns_only_where_it_drops_other_changes(w: &Warehouse) {
        w.stores_in_use("fixed.on_change = 'skip-row'");
        let before = w.snapshot();
        let nothing_dropped = w
            .load_stores(TODAY, &["S2,1999-09-09,Raj,South"])
            .gives("fixed 1")
            .warnings();
        let dropped = w
            .load_stores(TODAY, &["S2,1999-09-09,Raj,West"])
            .gives("fixed 1")
            .warnings();
        assert!(
            dropped.len() > nothing_dropped.len(),
            "{dropped:?} against {nothing_dropped:?}"
        );
        assert_eq!(w.snapshot(), before);
    }

    fn keep_applies_the_other_changes_around_the_stored_value(w: &Warehouse) {
        w.stores_in_use("fixed.on_change = 'keep'");
        w.load_stores(TODAY, &["S1,1999-09-09,Mia,East"])
            .gives("fixed 1");
        w.load_stores(TODAY, &["S1,1999-09-09,Tom,East", "S2,1999-09-09,Raj,West"])
            .gives("changing 1, historical 1");
        w.after(
            "code | opened     | manager | region
             S1   | 2001-05-01 | Mia     | North
             S1   | 2001-05-01 | Tom     | East
             S2   | 2010-09-15 | Raj     | South
             S2   | 2010-09-15 | Raj     | West",
        );
    }

    fn all_versions_overwrites_only_the_changing_columns_of_that_member(w: &Warehouse) {
        w.stores_in_use("changing.all_versions = true");
        w.load_stores(TODAY, &["S1,2001-05-01,Tom,East"])
            .gives("changing 1");
        w.after(
            "id | manager | region | ends
             1  | Tom     | North  | 2022-01-01
             2  | Tom     | East   | NULL
             3  | Raj     | South  | NULL",
        );
    }

    fn all_versions_reaches_the_version_that_the_same_row_expires(w: &Warehouse) {
        w.stores_in_use("changing.all_versions = true");
        w.load_stores(TODAY, &["S1,2001-05-01,,West"])
            .gives("historical 1");
        w.after("manager | region \n NULL | North \n NULL | East \n NULL | West \n Raj | South");
    }

    fn all_versions_reaches_the_past_of_a_member_that_returns(w: &Warehouse) {
        w.stores("changing.all_versions = true");
        w.before(
            "code | manager | region | starts | ends \n S1 | Mia | North | 2020-01-01 | 2021-01-01",
        );
        w.load_stores(TODAY, &["S1,,Tom,West"]).gives("new 1");
        w.after("manager | region \n Tom | North \n Tom | West");
    }

    fn all_versions_needs_a_changing_difference(w: &Warehouse) {
        w.stores_in_use("changing.all_versions = true");
        w.execute("update $dim set manager = 'Old' where id = 1");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,East"])
            .gives("unchanged 1");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,West"])
            .gives("historical 1");
        w.after("manager | region \n Old | North \n Mia | East \n Mia | West \n Raj | South");
    }

    fn all_versions_leaves_the_past_alone_when_the_row_is_skipped(w: &Warehouse) {
        w.stores_in_use("changing.all_versions = true \n fixed.on_change = 'skip-row'");
        w.load_stores(TODAY, &["S1,1999-09-09,Tom,East"])
            .gives("fixed 1");
        w.after("manager \n Mia \n Mia \n Raj");
    }

    fn the_load_fails_only_beyond_max_rejected(w: &Warehouse) {
        w.stores("source.max_rejected = 2");
        w.load_stores(TODAY, &[",,Mia,", "S2,never,,", "S3,,,", "far too long,,,"])
            .refuses("rejected 3, new 1")
            .says(&["max_rejected"]);
        w.load_stores(TODAY, &[",,Mia,", "S2,never,,", "S3,,,"])
            .gives("rejected 2, new 1");
        w.after("code \n S3");
    }

    fn a_rejected_row_leaves_its_member_as_it_was(w: &Warehouse) {
        w.stores_in_use("source.max_rejected = 1");
        let before = w.snapshot();
        w.load_stores(TODAY, &["S1,2001-05-01,Tom,North by north-west"])
            .gives("rejected 1");
        assert_eq!(w.snapshot(), before);
    }

    fn one_refusal_shows_every_kind_of_problem(w: &Warehouse) {
        w.stores_in_use("");
        w.load_stores(TODAY, &["S1,1999-09-09,Mia,East", "S7,31 Smarch,,"])
            .refuses("fixed 1, rejected 1")
            .says(&["1999-09-09", "31 Smarch"]);
    }
);
