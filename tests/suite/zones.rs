//! Named zones, times with an offset, and the hour that a clock repeats.

use chrono::{TimeDelta, Utc};

use crate::harness::cells::{assert_stored, column_of};
use crate::harness::{ENGINES, Warehouse, parse_time};

database_tests!(
    fn the_repeated_hour_reverses_no_versions(w: &Warehouse) {
        for clock in ["local", "Europe/Berlin"]
            .into_iter()
            .skip(usize::from(cfg!(windows)))
        {
            let w = &w.another();
            w.dated_stores_with(
                "starts timestamp, ends timestamp",
                &format!("history.clock = '{clock}'"),
            );
            w.write_feed(&[
                "2024-10-27T02:10+01:00,,S1,,,Second",
                "2024-10-27T02:40+02:00,,S1,,,First",
            ]);
            let zone = if clock == "local" {
                "Europe/Berlin"
            } else {
                "Asia/Tokyo"
            };
            assert!(
                w.command(&["run", "dim.toml"])
                    .env("TZ", zone)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            w.holds("$dim where ends is null", "region \n Second");
            w.holds(
                "$dim where ends is not null",
                "region | starts \n First | 2024-10-27 02:40:00",
            );
        }
    }

    fn the_repeated_hour_refuses_no_load(w: &Warehouse) {
        w.stores("history.clock = 'Europe/Berlin'");
        w.load_stores("2024-10-27T02:40+02:00", &["S1,,,First"])
            .gives("new 1");
        w.load_stores("2024-10-27T02:10+01:00", &["S1,,,Second"])
            .gives("historical 1");
        w.holds("$dim where ends is null", "region \n Second");
    }

    fn a_script_reads_the_clock_of_a_named_zone(w: &Warehouse) {
        for zone in [
            chrono_tz::Pacific::Auckland,
            chrono_tz::Asia::Kolkata,
            chrono_tz::UTC,
        ] {
            let w = &w.another();
            w.stores(&format!("history.clock = '{zone}'"));
            w.stage_stores("code \n S1");
            w.try_script(&w.call(&["sql", "dim.toml"]).exits(0).stdout)
                .unwrap();
            let start = parse_time(w.query("select starts from $dim")[0][0].as_ref().unwrap());
            let off = Utc::now().with_timezone(&zone).naive_local() - start;
            assert!(off.abs() < TimeDelta::minutes(25), "{start} in {zone}");
        }
    }
);

tests_on!([postgres, sqlserver]
    fn an_instant_is_cut_in_the_zone_of_the_source(w: &Warehouse) {
        for engine in ENGINES {
            let w = &w.another();
            w.create("$staging", w.either("nr integer, seen timestamptz", "nr integer, seen datetimeoffset"));
            w.execute("insert into $staging values (1, '2024-01-01 23:30:00 -08:00')");
            w.create("$dim", "nr integer, seen date, met timestamp");
            w.configure(
                "source = { file = '-', table = '$staging' } \n history.clock = 'America/Los_Angeles'
                 columns = { nr = 'key', seen = 'changing', met = { role = 'changing', from = 'seen' } }",
            );
            w.run(&["dim.toml", "--engine", engine]).gives("new 1");
            w.after("seen | met \n 2024-01-01 | 2024-01-01 23:30:00");
            w.configure("source.zone = 'utc'");
            w.run(&["dim.toml", "--engine", engine]).gives("changing 1");
            w.after("seen | met \n 2024-01-02 | 2024-01-02 07:30:00");
        }
    }
);

#[test]
fn text_with_an_offset_stays_as_typed_unless_the_source_has_a_zone() {
    let cell = "2024-01-01T23:30:00-08:00";
    assert_stored(
        &column_of("timestamp", "history.clock = 'utc'"),
        &[(cell, "2024-01-01 23:30:00")],
    );
    assert_stored(
        &column_of("timestamp", "source.zone = 'utc'"),
        &[(cell, "2024-01-02 07:30:00")],
    );
}

#[test]
fn a_rows_time_moves_from_the_zone_of_the_source_to_the_clock() {
    let w = Warehouse::sqlite();
    w.dated_stores_with(
        "starts timestamp, ends timestamp",
        "history.clock = 'utc' \n source.zone = 'America/New_York'",
    );
    w.load_feed(&["2024-07-01 22:00,,S1,,,"]).gives("new 1");
    w.after("starts \n 2024-07-02 02:00:00");
    w.configure("source.zone = 'America/New_Yrok'");
    w.run(&["dim.toml"]).exits(2).says(&["America/New_York"]);
}
