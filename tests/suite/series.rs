//! `source.files`: a series of snapshots, each loaded at the time in its name.

use std::fs;

use proptest::collection::vec;
use proptest::sample::select;

use crate::harness::{Outcome, STORES_HEADER, Warehouse, for_cases};

const SERIES: &str =
    "source = { file = '-', files = 'exports/stores_%Y-%m-%d.csv' } \n missing.action = 'expire'";

fn export(w: &Warehouse, day: &str, rows: &[&str]) {
    w.write(
        &format!("exports/stores_{day}.csv"),
        format!("{STORES_HEADER}\n{}\n", rows.join("\n")),
    );
}

/// The harness holds it to its dry run, and to a rerun that changes nothing.
fn run(w: &Warehouse) -> Outcome {
    w.run(&["dim.toml"])
}

fn three_months(w: &Warehouse) {
    w.stores(SERIES);
    export(w, "2024-03-01", &["S1,,Tom,North", "S2,,Raj,South"]);
    export(w, "2024-01-01", &["S1,,Mia,North", "S2,,Raj,South"]);
    export(w, "2024-02-01", &["S1,,Mia,East"]);
}

const THREE_MONTHS: &str = "
    code | manager | region | starts     | ends
    S1   | Mia     | North  | 2024-01-01 | 2024-02-01
    S1   | Mia     | East   | 2024-02-01 | 2024-03-01
    S1   | Tom     | North  | 2024-03-01 | NULL
    S2   | Raj     | South  | 2024-01-01 | 2024-02-01
    S2   | Raj     | South  | 2024-03-01 | NULL";

database_tests!(
    fn each_new_file_is_a_load_at_its_time_and_known_ones_are_passed_over(w: &Warehouse) {
        three_months(w);
        let report = run(w)
            .gives("new 2; historical 1; historical 1, new 1")
            .json();
        assert!(
            report["loads"][1]["file"]
                .as_str()
                .unwrap()
                .ends_with("stores_2024-02-01.csv")
        );
        w.after(THREE_MONTHS);

        // A copy of the folder has other times of modification.
        export(w, "2024-01-01", &["S1,,Mia,North", "S2,,Raj,South"]);
        assert_eq!(
            w.call(&["run", "dim.toml"]).exits(0).stdout.trim(),
            "There is no new file."
        );
        export(w, "2024-04-01", &["S1,,Tom,North", "S2,,Ann,South"]);
        run(w).gives("changing 1, unchanged 1");
    }

    fn an_older_file_goes_into_history_and_ends_no_member(w: &Warehouse) {
        w.stores(SERIES);
        export(w, "2024-01-01", &["S1,,Mia,North", "S2,,Raj,South"]);
        export(w, "2024-04-01", &["S1,,Tom,North", "S2,,Raj,South"]);
        run(w).exits(0);
        export(w, "2024-02-01", &["S1,,Ann,East"]);
        export(w, "2024-03-01", &["S1,,Ann,West"]);
        run(w)
            .gives("historical 1; historical 1")
            .reports("missing", 0);
        w.after(
            "code | region | starts     | ends
             S1   | North  | 2024-01-01 | 2024-02-01
             S1   | East   | 2024-02-01 | 2024-03-01
             S1   | West   | 2024-03-01 | 2024-04-01
             S1   | North  | 2024-04-01 | NULL
             S2   | South  | 2024-01-01 | NULL",
        );
        w.holds("$dim where ends is null", "manager \n Tom \n Raj");
    }

    fn a_bad_file_stops_the_run_with_its_name_and_line(w: &Warehouse) {
        three_months(w);
        export(w, "2024-02-01", &["S1,,Mia,East", "S3,never,,"]);
        run(w)
            .refuses("new 2; historical 1, rejected 1")
            .says(&["stores_2024-02-01.csv: line 3", "never"]);
        export(w, "2024-02-01", &["S1,,Mia,East"]);
        run(w).exits(0);
        w.after(THREE_MONTHS);
    }

    fn an_undo_takes_back_the_run_or_its_later_files_which_are_then_new_again(w: &Warehouse) {
        three_months(w);
        let first = w.call(&["run", "dim.toml", "--json"]).json()["loads"][0]["load"].to_string();
        w.call(&["undo", "dim.toml", "--yes", "--to", &first])
            .exits(0);
        w.after("code | ends \n S1 | NULL \n S2 | NULL");
        run(w).gives("historical 1; historical 1, new 1");
        w.after(THREE_MONTHS);
    }

    fn a_slice_with_every_own_column_loads_alike_in_both_engines_and_is_undone(w: &Warehouse) {
        for engine in ["local", "database"] {
            let w = &w.another();
            w.create(
                "$dim",
                "id identity, origin varchar(4), code varchar(8), manager varchar(12), region varchar(12), \
                 member integer, uid varchar(32), why varchar(40), hash varchar(64), starts integer, ends integer",
            );
            w.configure(SERIES);
            w.configure(
                "dimension.slice = { origin = 'crm' } \n audit = { reason = 'why', hash = 'hash' }
                 history = { start = 'starts', end = 'ends', durable_key = 'member', version_id = 'uid' }
                 columns = { code = 'key', manager = { role = 'changing', on_null = 'keep' }, region = 'historical' }
                 lookup = [{ file = 'areas.csv', match = { region = 'region' }, take = { area = 'area' }, no_match = 'skip' }]",
            );
            w.write("areas.csv", "region,area\nNorth,1\nEast,2\n");
            let run = ["dim.toml", "--engine", engine];
            export(w, "2024-01-01", &["S1,,Mia,North", "S2,,Raj,North"]);
            w.run(&run).gives("new 2");
            let before = w.snapshot();
            export(w, "2024-02-01", &["S1,,,East", "S2,,Ola,Far"]);
            export(w, "2024-03-01", &["S1,,,North", "S2,,,North"]);
            w.run(&run).gives("historical 1; historical 1, unchanged 1");
            w.after(
                "code | member | manager | region | starts   | ends
                 S1   | 1      | Mia     | North  | 20240101 | 20240201
                 S1   | 1      | Mia     | East   | 20240201 | 20240301
                 S1   | 1      | Mia     | North  | 20240301 | NULL
                 S2   | 2      | Raj     | North  | 20240101 | NULL",
            );
            w.call(&["undo", "dim.toml", "--yes"]).exits(0);
            assert_eq!(w.snapshot(), before);
        }
    }

    fn a_dry_runs_plan_approves_the_series(w: &Warehouse) {
        three_months(w);
        w.execute("alter table $dim add touched date");
        w.configure("audit.updated = 'touched'");
        let plan = w.call(&["run", "dim.toml", "--json", "--dry-run"]).json()["plan"]
            .as_str()
            .unwrap()
            .to_string();
        export(w, "2024-02-01", &["S1,,Mia,Far"]);
        w.call(&["run", "dim.toml", "--expect", &plan]).exits(1);
        assert_eq!(w.snapshot(), [""]);
        export(w, "2024-02-01", &["S1,,Mia,East"]);
        w.call(&["run", "dim.toml", "--expect", &plan]).exits(0);
    }

    fn a_later_config_of_the_run_looks_up_what_the_series_leaves(w: &Warehouse) {
        three_months(w);
        w.create("$tills", "till integer, store integer");
        w.write("tills.csv", "till,code\n1,S1\n2,S2\n");
        w.configure_file(
            "tills.toml",
            "source.file = 'tills.csv' \n dimension.table = '$tills' \n columns = { till = 'key', store = 'changing' }
             lookup = [{ dimension = 'dim.toml', match = { code = 'code' }, take = { store = 'id' } }]",
        );
        w.run(&["tills.toml", "dim.toml"]).exits(0);
        w.holds(
            "$tills join $dim on id = store",
            "till | starts \n 1 | 2024-03-01 \n 2 | 2024-03-01",
        );
    }
);

#[test]
fn a_file_that_is_exported_anew_corrects_its_day() {
    let w = &Warehouse::sqlite();
    three_months(w);
    run(w).exits(0);
    export(w, "2024-03-01", &["S1,,Tom,Far", "S2,,Raj,South"]);
    run(w).gives("historical 1, unchanged 1");
    w.after(&THREE_MONTHS.replace("Tom     | North", "Tom | Far"));
}

#[test]
fn a_table_that_is_emptied_or_restored_gets_its_files_again() {
    let restore = "delete from $dim where starts > '2024-02-15'; update $dim set ends = null where region = 'East'";
    for (way_back, counts) in [
        (
            "delete from $dim",
            "new 2; historical 1; historical 1, new 1",
        ),
        (restore, "historical 1, new 1"),
    ] {
        let w = &Warehouse::sqlite();
        three_months(w);
        run(w).exits(0);
        w.execute(way_back);
        run(w).gives(counts);
        w.after(THREE_MONTHS);
    }
}

#[test]
fn a_table_without_times_never_goes_back_to_an_older_file() {
    let w = &Warehouse::sqlite();
    w.stores_with("live boolean", "history.flag = 'live'");
    w.configure(SERIES);
    export(w, "2024-02-01", &["S1,,Mia,East"]);
    export(w, "2024-03-01", &["S1,,Mia,West"]);
    run(w).gives("new 1; historical 1");
    export(w, "2024-01-01", &["S1,,Mia,North"]);
    assert!(
        run(w)
            .exits(0)
            .stderr
            .contains("stores_2024-01-01.csv is passed over")
    );
    w.after("region | live \n East | 0 \n West | 1");
}

#[test]
fn names_that_give_no_time_or_a_wrong_one_are_named() {
    let w = &Warehouse::sqlite();
    w.stores(SERIES);
    w.write("exports/readme.txt", "");
    run(w).exits(2).says(&["no file is named as", "%Y"]);
    export(w, "2024-01-01", &["S1,,,"]);
    export(w, "2024-01-01 - Copy", &["S9,,,"]);
    run(w).gives("new 1").warns("stores_2024-01-01 - Copy.csv");
    export(w, "2024-1-1", &["S1,,,"]);
    run(w).exits(1).says(&["are both of"]);
    fs::remove_file(w.path("exports/stores_2024-1-1.csv")).unwrap();
    export(w, "2924-01-01", &["S1,,,"]);
    run(w)
        .exits(2)
        .says(&["stores_2924-01-01.csv", "max_days_ahead"]);
}

#[test]
fn each_file_has_a_folder_of_outputs() {
    let w = &Warehouse::sqlite();
    three_months(w);
    w.call(&["run", "dim.toml", "--outputs", "out"]).exits(0);
    assert!(w.read("out/dim/2024-02-01/missing.csv").contains("S2"));
}

/// The dry run's projection, too, since the harness compares its counts.
#[test]
fn a_series_gives_the_history_of_its_files_loaded_one_by_one() {
    let snapshot = vec(
        (
            0..5_u8,
            select(vec!["Mia", "Tom"]),
            select(vec!["N", "S", "E"]),
        ),
        1..6,
    );
    for_cases(24, 0x5E7, vec(snapshot, 2..7), |snapshots| {
        let [series, singly] = &[Warehouse::sqlite(), Warehouse::sqlite()];
        series.stores(SERIES);
        singly.stores("missing.action = 'expire'");
        for w in [series, singly] {
            w.configure("source.duplicates = 'last' \n missing.max_percent = 100");
        }
        for (month, snapshot) in (1..).zip(&snapshots) {
            let rows: Vec<String> = snapshot
                .iter()
                .map(|(store, manager, region)| format!("S{store},,{manager},{region}"))
                .collect();
            let rows: Vec<&str> = rows.iter().map(String::as_str).collect();
            let day = format!("2024-{month:02}-01");
            export(series, &day, &rows);
            singly.write_stores(&rows);
            singly.call(&["run", "dim.toml", "--as-of", &day]).exits(0);
        }
        run(series).exits(0);
        assert_eq!(series.snapshot(), singly.snapshot());
    });
}
