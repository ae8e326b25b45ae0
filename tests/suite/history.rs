//! Flags, dates, version numbers, the load time and broken history.

use chrono::{Days, NaiveDateTime, TimeDelta, Timelike, Utc};

use crate::harness::{Outcome, TODAY, Warehouse, parse_time};

const DATES: &str = "history = { start = 'starts', end = 'ends' }";

/// S1 opens in the North and moves to the West.
#[track_caller]
fn open_and_move(w: &Warehouse, opens: &str, moves: &str) {
    w.load_stores(opens, &["S1,,Mia,North"]).gives("new 1");
    w.load_stores(moves, &["S1,,Mia,West"])
        .gives("historical 1");
}

fn stores_by_the_day(w: &Warehouse, settings: &str) {
    w.stores_with("starts date, ends date", DATES);
    w.configure(settings);
}

fn stores_with_flag_and_dates(w: &Warehouse) {
    w.stores_with("starts timestamp, ends timestamp, live boolean", DATES);
    w.configure("history.flag = 'live'");
}

/// Adds S1 by the clock, on a machine whose local time is nine hours ahead of UTC. Its start must
/// lie between what `expected` makes of the UTC time before and after the run.
#[track_caller]
fn assert_start(
    w: &Warehouse,
    arguments: &[&str],
    expected: impl Fn(NaiveDateTime) -> NaiveDateTime,
) {
    w.execute("delete from $dim");
    w.write_stores(&["S1,,,"]);
    let earliest = expected(Utc::now().naive_utc().with_nanosecond(0).unwrap());
    let mut command = w.command(&["run", "dim.toml", "--json"]);
    Outcome::from(command.args(arguments).env("TZ", "JST-9").output().unwrap()).gives("new 1");
    let latest = expected(Utc::now().naive_utc());

    let start = parse_time(w.query("select starts from $dim")[0][0].as_ref().unwrap());
    assert!(
        earliest <= start && start <= latest,
        "{start} is not from {earliest} to {latest}"
    );
}

fn midnight(time: NaiveDateTime) -> NaiveDateTime {
    time.date().into()
}

database_tests!(
    fn a_boolean_flag_alone(w: &Warehouse) {
        w.stores_with("live boolean not null", "history.flag = 'live'");
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | 0 \n West | 1");
    }

    fn an_integer_flag_holds_one_and_zero(w: &Warehouse) {
        w.stores_with("live integer", "history.flag = 'live'");
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | 0 \n West | 1");
    }

    fn a_text_flag_holds_current_and_expired(w: &Warehouse) {
        w.stores_with("live varchar(10)", "history.flag = 'live'");
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | Expired \n West | Current");
    }

    fn a_flag_holds_the_values_given(w: &Warehouse) {
        w.stores_with(
            "live char(1)",
            "history = { flag = 'live', current_value = 'Y', expired_value = 'N' }",
        );
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | N \n West | Y");
    }

    fn null_may_be_the_expired_flag(w: &Warehouse) {
        w.stores_with(
            "live varchar(10)",
            "history = { flag = 'live', expired_value = { null = true } }",
        );
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | NULL \n West | Current");
    }

    fn null_may_be_the_current_flag(w: &Warehouse) {
        w.stores_with(
            "live char(1)",
            "history = { flag = 'live', current_value.null = true, expired_value = 'X' }",
        );
        open_and_move(w, TODAY, TODAY);
        w.after("region | live \n North | X \n West | NULL");
    }

    fn a_flag_and_dates_move_together(w: &Warehouse) {
        stores_with_flag_and_dates(w);
        open_and_move(w, "2025-01-01", TODAY);
        w.after(
            "region | starts     | ends       | live
             North  | 2025-01-01 | 2025-03-10 | 0
             West   | 2025-03-10 | NULL       | 1",
        );
    }

    fn a_flag_and_dates_that_disagree_are_broken_history(w: &Warehouse) {
        stores_with_flag_and_dates(w);
        w.before(
            "code | starts     | ends       | live
             S1   | 2020-01-01 | NULL       | 0
             S2   | 2020-01-01 | 2021-01-01 | 1
             S3   | 2020-01-01 | NULL       | 1",
        );
        w.load_stores(TODAY, &["S1,,,", "S2,,,", "S3,,,"])
            .refuses("rejected 2, unchanged 1")
            .says(&["S1", "S2"]);
    }

    fn two_current_versions_are_broken_history_even_where_nothing_differs(w: &Warehouse) {
        w.stores("");
        w.before("code | starts \n S1 | 2020-01-01 \n S1 | 2021-01-01");
        w.load_stores(TODAY, &["S1,,,"])
            .refuses("rejected 1")
            .says(&["S1", "current"]);
    }

    fn broken_history_outside_the_source_is_no_obstacle(w: &Warehouse) {
        w.stores("");
        w.before("code | starts \n S1 | 2020-01-01 \n S1 | 2021-01-01");
        w.load_stores(TODAY, &["S2,,,"]).gives("new 1");
    }

    fn without_history_every_row_is_current(w: &Warehouse) {
        w.stores_with(
            "remark varchar(9)",
            "columns.region = 'changing' \n source.max_rejected = 1",
        );
        w.before("code | region \n S1 | North \n S2 | South \n S2 | South");
        w.load_stores(TODAY, &["S1,,,West", "S2,,,West"])
            .gives("changing 1, rejected 1");
        w.after("code | region \n S1 | West \n S2 | South \n S2 | South");
    }

    fn an_open_end_is_written_and_null_still_counts_as_current(w: &Warehouse) {
        w.stores_in_use("history.open_end = 9999-12-31");
        w.load_stores(
            TODAY,
            &["S1,2001-05-01,Mia,East", "S2,2010-09-15,Raj,West", "S3,,,"],
        )
        .gives("unchanged 1, historical 1, new 1");
        w.after(
            "code | region | ends
             S1   | North  | 2022-01-01
             S1   | East   | NULL
             S2   | South  | 2025-03-10
             S2   | West   | 9999-12-31
             S3   | NULL   | 9999-12-31",
        );
    }

    fn another_open_end_in_the_table_does_not_add_every_member_again(w: &Warehouse) {
        w.stores("history.open_end = 9999-12-31");
        w.before(
            "code | starts | ends \n S1 | 2020-01-01 | 2999-01-01 \n S2 | 2020-01-01 | 2999-01-01",
        );
        w.load_stores(TODAY, &["S1,,,", "S2,,,"])
            .refuses("rejected 2")
            .says(&["2999-01-01", "open_end"]);
    }

    fn a_version_ends_one_gap_before_the_next_starts(w: &Warehouse) {
        for (gap, end) in [
            ("1 day", "2024-02-29"),
            ("1 second", "2024-02-29 23:59:59"),
            ("1 millisecond", "2024-02-29 23:59:59.999"),
        ] {
            let w = w.another();
            w.stores(&format!("history.end_gap = '{gap}'"));
            open_and_move(&w, "2024-01-01", "2024-03-01");
            w.after(&format!(
                "starts | ends \n 2024-01-01 | {end} \n 2024-03-01 | NULL"
            ));
        }
    }

    fn with_a_gap_a_version_of_one_day_starts_and_ends_on_that_day(w: &Warehouse) {
        stores_by_the_day(w, "history.end_gap = '1 day'");
        open_and_move(w, "2025-03-09", TODAY);
        w.after("starts | ends \n 2025-03-09 | 2025-03-09 \n 2025-03-10 | NULL");
    }

    fn a_second_change_on_one_day_corrects_the_version(w: &Warehouse) {
        stores_by_the_day(w, "");
        open_and_move(w, "2025-01-01", "2025-03-10 08:00:00");
        w.load_stores("2025-03-10 19:30:00", &["S1,,Tom,South"])
            .gives("historical 1");
        w.after(
            "id | manager | region | starts     | ends
             1  | Mia     | North  | 2025-01-01 | 2025-03-10
             2  | Tom     | South  | 2025-03-10 | NULL",
        );
    }

    fn a_change_within_the_gap_corrects_the_version(w: &Warehouse) {
        w.stores("history.end_gap = '1 day'");
        open_and_move(w, "2025-03-09 12:00:00", "2025-03-10 11:59:59");
        w.after("id | region | starts | ends \n 1 | West | 2025-03-09 12:00:00 | NULL");
    }

    fn a_correction_reaches_old_versions_with_all_versions(w: &Warehouse) {
        w.stores_in_use("changing.all_versions = true");
        w.load_stores("2022-01-01", &["S1,2001-05-01,Tom,West"])
            .gives("historical 1");
        w.after("id | manager | region \n 1 | Tom | North \n 2 | Tom | West \n 3 | Raj | South");
    }

    fn first_start_is_for_first_versions_only(w: &Warehouse) {
        w.stores("history.first_start = 1900-01-01");
        w.before("code | starts | ends \n S2 | 1900-01-01 | 2021-01-01");
        open_and_move(w, TODAY, TODAY);
        w.load_stores(TODAY, &["S2,,,"]).gives("new 1");
        w.after(
            "code | starts     | ends
             S1   | 1900-01-01 | 2025-03-10
             S1   | 2025-03-10 | NULL
             S2   | 1900-01-01 | 2021-01-01
             S2   | 2025-03-10 | NULL",
        );
    }

    fn a_version_may_not_start_before_the_current_one(w: &Warehouse) {
        w.stores_in_use("");
        w.load_stores(
            "2021-12-31 23:59:59",
            &["S1,2001-05-01,Mia,West", "S2,2010-09-15,Raj,West"],
        )
        .refuses("rejected 1, historical 1")
        .says(&["S1", "2022-01-01", "2021-12-31"]);
    }

    fn a_member_may_return_at_its_last_end_but_not_before(w: &Warehouse) {
        w.stores("");
        w.before("code | starts | ends \n S1 | 2020-01-01 | 2021-01-01");
        w.load_stores("2020-12-31", &["S1,,,"])
            .refuses("rejected 1")
            .says(&["2021-01-01"]);
        w.load_stores("2021-01-01", &["S1,,,"]).gives("new 1");
    }

    fn a_member_may_not_return_on_a_day_that_its_last_version_covers(w: &Warehouse) {
        stores_by_the_day(w, "history.end_gap = '1 day'");
        w.before("code | starts | ends \n S1 | 2020-01-01 | 2020-12-31");
        w.load_stores("2020-12-31", &["S1,,,"])
            .refuses("rejected 1");
        w.load_stores("2021-01-01", &["S1,,,"]).gives("new 1");
    }

    fn an_early_load_time_does_not_stop_an_overwrite(w: &Warehouse) {
        w.stores_in_use("");
        w.load_stores(
            "2000-01-01",
            &["S1,2001-05-01,Tom,East", "S2,2010-09-15,Raj,South"],
        )
        .gives("changing 1, unchanged 1");
    }

    fn a_version_without_a_start_can_be_expired(w: &Warehouse) {
        w.stores("");
        w.before("code | region \n S1 | North");
        w.load_stores(TODAY, &["S1,,,West"]).gives("historical 1");
        w.after("region | starts | ends \n North | NULL | 2025-03-10 \n West | 2025-03-10 | NULL");
    }

    fn versions_are_numbered_from_one_and_go_on_after_a_return(w: &Warehouse) {
        w.stores_with("starts date, ends date, revision integer not null", DATES);
        w.configure("history.version = 'revision'");
        w.before("code | starts | ends | revision \n S2 | 2020-01-01 | 2021-01-01 | 1");
        open_and_move(w, "2025-01-01", TODAY);
        w.load_stores(TODAY, &["S1,,Mia,South", "S2,,,East"])
            .gives("historical 1, new 1");
        w.after("code | region | revision \n S1 | North | 1 \n S1 | South | 2 \n S2 | NULL | 1 \n S2 | East | 2");
    }

    fn one_load_reads_the_clock_once(w: &Warehouse) {
        w.stores_in_use("");
        w.write_stores(&["S1,2001-05-01,Mia,West", "S2,2010-09-15,Raj,West", "S3,,,"]);
        w.run(&["dim.toml"]).gives("historical 2, new 1");
        let times = w.query(
            "select starts from $dim where id > 3 union select ends from $dim where id in (2, 3)",
        );
        assert_eq!(times.len(), 1, "{times:?}");
    }

    fn the_load_time_follows_as_of_and_the_clock(w: &Warehouse) {
        w.stores("history.clock = 'utc'");
        assert_start(w, &[], |now| now);
        w.configure("history.as_of = 'today'");
        assert_start(w, &[], midnight);
        w.configure("history.as_of = 'yesterday'");
        assert_start(w, &[], |now| midnight(now) - Days::new(1));
        assert_start(w, &["--as-of", "now"], |now| now);
        // Only Unix takes the local zone from TZ.
        if cfg!(unix) {
            w.configure("history = { as_of = '-', clock = '-' }");
            assert_start(w, &[], |now| now + TimeDelta::hours(9));
            assert_start(w, &["--as-of", "today"], |now| {
                midnight(now + TimeDelta::hours(9))
            });
        }
    }

    fn audit_columns_get_the_real_time_on_every_row_that_is_written(w: &Warehouse) {
        w.stores_with(
            "starts date, ends date, added timestamp, edited timestamp",
            DATES,
        );
        w.configure(
            "audit = { created = 'added', updated = 'edited' } \n changing.all_versions = true",
        );
        w.before(
            "code | manager | region | starts     | ends
             S1   | Mia     | North  | 2000-01-01 | NULL
             S2   | Mia     | North  | 2000-01-01 | 2001-01-01
             S2   | Mia     | East   | 2001-01-01 | NULL
             S3   | Mia     | North  | 2000-01-01 | NULL",
        );
        w.load_stores(
            "2002-01-01",
            &[
                "S1,,Mia,North",
                "S2,,Tom,East",
                "S3,,Mia,West",
                "S4,,Ann,South",
            ],
        )
        .gives("unchanged 1, changing 1, historical 1, new 1");
        let yesterday = Utc::now().date_naive() - Days::new(1);
        w.holds(
            &format!("$dim where added >= '{yesterday}' and edited = added"),
            "code | region \n S3 | West \n S4 | South",
        );
        w.holds(
            &format!("$dim where added is null and edited >= '{yesterday}'"),
            "code | region \n S2 | North \n S2 | East \n S3 | North",
        );
        w.holds("$dim where added is null and edited is null", "code \n S1");
    }
);
