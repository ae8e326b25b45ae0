//! A row's own time, where it may be stale or mistyped.

use chrono::{Days, Local};

use crate::harness::{TODAY, Warehouse};

fn store(w: &Warehouse, settings: &str) {
    w.dated_stores(settings);
    w.before(
        "code | manager | region | revision | starts     | ends
         S1   | Mia     | North  | 1        | 2020-01-01 | 2022-01-01
         S1   | Mia     | East   | 2        | 2022-01-01 | NULL",
    );
}

database_tests!(
    fn other_values_at_a_versions_start_ask_what_the_source_holds(w: &Warehouse) {
        store(w, "");
        for start in ["2020-01-01", "2022-01-01"] {
            w.load_feed(&[&format!("{start},,S1,,Mia,West")])
                .refuses("rejected 1")
                .says(&["source.holds"]);
        }
        w.load_feed(&["2022-01-01,,S1,,Tom,East"])
            .gives("changing 1");
        for region in ["West", "South"] {
            w.load_feed(&[&format!("{TODAY},,S1,,Tom,{region}")])
                .gives("historical 1");
        }
        w.holds("$dim where ends is null", "region | revision \n South | 3");
    }

    fn a_state_with_a_stale_stamp_takes_effect_at_the_load(w: &Warehouse) {
        for settings in ["source.holds = 'state'", "missing.action = 'expire'"] {
            let w = &w.another();
            store(w, settings);
            w.load_feed(&["2021-01-01,,S1,,Mia,East"])
                .gives("unchanged 1");
            w.load_feed(&["2021-01-01,,S1,,Tom,West"])
                .gives("historical 1")
                .reports("late", 0);
            w.after(
                "manager | region | starts     | ends
                 Mia     | North  | 2020-01-01 | 2022-01-01
                 Mia     | East   | 2022-01-01 | 2025-03-10
                 Tom     | West   | 2025-03-10 | NULL",
            );
        }
    }
);

#[test]
fn a_time_far_ahead_is_refused_and_check_notes_one_that_got_in() {
    let day = |ahead| (Local::now().date_naive() + Days::new(ahead)).to_string();
    let w = Warehouse::sqlite();
    w.dated_stores("");
    w.load_feed(&[&format!("{},,S1,,,", day(1))]).gives("new 1");
    w.load_feed(&[&format!("{},,S2,,,", day(5))])
        .refuses("rejected 1")
        .says(&["history.max_days_ahead"]);
    w.run(&["dim.toml", "--as-of", &day(5)])
        .exits(2)
        .says(&["history.max_days_ahead"]);
    w.configure("history.max_days_ahead = 7");
    w.run(&["dim.toml", "--as-of", &day(5)]).gives("new 1");
    assert!(
        w.call(&["check", "dim.toml"])
            .exits(0)
            .stdout
            .contains("a version that starts in the future")
    );
}
