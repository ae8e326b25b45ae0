//! Columns that hold another's previous value (type 3) or newest value (type 6).

use crate::harness::{TODAY, Warehouse};

const PREVIOUS_MANAGER: &str =
    "columns.manager = { role = 'changing', previous_column = 'copied' }";
const PREVIOUS_REGION: &str =
    "columns.region = { role = 'historical', previous_column = 'copied' }";
const CURRENT_REGION: &str = "columns.region = { role = 'historical', current_column = 'copied' }";

fn stores(w: &Warehouse, copy_type: &str, settings: &str) {
    let columns = format!("copied {copy_type}, starts date, ends date");
    w.stores_with(&columns, "history = { start = 'starts', end = 'ends' }");
    w.configure(settings);
}

database_tests!(
    fn an_overwritten_value_moves_to_the_previous_column_and_stays_in_new_versions(w: &Warehouse) {
        stores(w, "varchar(12)", PREVIOUS_MANAGER);
        w.before(
            "code | manager | copied | region | starts
             S1   | Mia     | NULL   | North  | 2020-01-01
             S2   | Raj     | Ann    | South  | 2020-01-01
             S3   | Eva     | Ann    | South  | 2020-01-01
             S4   | NULL    | Ann    | South  | 2020-01-01",
        );
        w.load_stores(
            TODAY,
            &[
                "S1,,Tom,North",
                "S2,,Raj,West",
                "S3,,Tom,West",
                "S4,,Tom,South",
                "S5,,Tom,East",
            ],
        )
        .gives("changing 2, historical 2, new 1");
        w.after(
            "code | manager | copied | region
             S1   | Tom     | Mia    | North
             S2   | Raj     | Ann    | South
             S2   | Raj     | Ann    | West
             S3   | Eva     | Ann    | South
             S3   | Tom     | Eva    | West
             S4   | Tom     | NULL   | South
             S5   | Tom     | NULL   | East",
        );
    }

    fn the_new_version_gets_the_previous_historical_value(w: &Warehouse) {
        stores(w, "varchar(12)", PREVIOUS_REGION);
        w.before(
            "code | region | copied | starts     | ends
             S1   | North  | East   | 2020-01-01 | NULL
             S2   | South  | NULL   | 2020-01-01 | 2021-01-01",
        );
        w.load_stores(TODAY, &["S1,,,West", "S2,,,West"])
            .gives("historical 1, new 1");
        w.after(
            "code | region | copied | ends
             S1   | North  | East   | 2025-03-10
             S1   | West   | North  | NULL
             S2   | South  | NULL   | 2021-01-01
             S2   | West   | South  | NULL",
        );
    }

    fn every_version_gets_the_newest_value_when_one_is_added_corrected_or_filled(w: &Warehouse) {
        stores(w, "varchar(12)", CURRENT_REGION);
        w.configure("inferred.detect = 'all-null'");
        w.before(
            "code | region | copied | starts     | ends
             S1   | North  | East   | 2020-01-01 | 2022-01-01
             S1   | East   | East   | 2022-01-01 | NULL
             S2   | North  | East   | 2020-01-01 | 2025-03-10
             S2   | East   | East   | 2025-03-10 | NULL
             S3   | NULL   | NULL   | 2020-01-01 | NULL",
        );
        w.load_stores(
            TODAY,
            &["S1,,,West", "S2,,,South", "S3,,,East", "S4,,,North"],
        )
        .gives("historical 2, inferred 1, new 1");
        w.after(
            "code | region | copied
             S1   | North  | West
             S1   | East   | West
             S1   | West   | West
             S2   | North  | South
             S2   | South  | South
             S3   | East   | East
             S4   | North  | North",
        );
    }

    fn a_value_too_long_for_its_copy_rejects_the_row(w: &Warehouse) {
        for (settings, region) in [(PREVIOUS_REGION, "West"), (CURRENT_REGION, "South")] {
            let w = w.another();
            stores(&w, "varchar(4)", settings);
            w.before("code | region | starts \n S1 | North | 2020-01-01");
            w.load_stores(TODAY, &[&format!("S1,,,{region}")])
                .refuses("rejected 1")
                .says(&["region", "copied"]);
        }
    }

    fn a_late_version_follows_the_one_before_it_and_shows_the_newest_value(w: &Warehouse) {
        w.dated_stores_with(
            "was varchar(12), newest varchar(12), starts date, ends date",
            "columns.region = { role = 'historical', previous_column = 'was', current_column = 'newest' }",
        );
        w.load_feed(&["2020-01-01,,S1,,,North", "2022-01-01,,S1,,,East"])
            .gives("new 1, historical 1");
        w.load_feed(&["2021-01-01,,S1,,,West", "2019-01-01,,S1,,,South"])
            .gives("historical 2");
        w.after(
            "starts     | region | was   | newest
             2019-01-01 | South  | NULL  | East
             2020-01-01 | North  | NULL  | East
             2021-01-01 | West   | North | East
             2022-01-01 | East   | North | East",
        );
    }
);
