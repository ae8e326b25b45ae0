//! The log, `dimwiz status`, and the journal's tables.

use super::{S1, S2};
use crate::harness::{TODAY, Warehouse};

database_tests!(
    fn each_real_run_has_a_row_that_users_can_query(w: &Warehouse) {
        w.stores_in_use("");
        w.write_stores(&[S1]);
        for flag in ["--dry-run", "--rehearse"] {
            let report = w.call(&["run", "dim.toml", "--json", flag]).exits(0).json();
            assert!(report["loads"][0]["load"].is_null());
        }
        assert_eq!((w.log().len(), w.entry_tables().len()), (0, 0));

        let first = w.applies(TODAY, &["S1,2001-05-01,Tom,East", "S3,,,"]);
        let refused = w.load_once(TODAY, &["S1,never,Tom,East"]);
        let second = &refused.exits(1).json()["loads"][0]["load"];
        w.holds(
            &format!("{} where table_name like '%$dim'", w.log_table()),
            &format!(
                "load_number | source     | status  | error_kind | rows_read | rows_new | rows_changing | rows_rejected | rows_added | rows_updated
                 {first}     | source.csv | applied | NULL       | 2         | 1        | 1             | 0             | 1          | 1
                 {second}    | source.csv | failed  | data       | 1         | 0        | 0             | 1             | 0          | 0"
            ),
        );
        let log = w.log();
        assert_eq!(
            (&log[0]["load"], &log[1]["outputs"]["new"]),
            (second, &1.into())
        );
        assert!(
            log[0]["error"].as_str().unwrap().contains("never"),
            "{log:?}"
        );
        assert!(log[1]["config"].as_str().unwrap().ends_with("dim.toml"));
    }

    fn status_exits_1_for_a_dimension_that_is_stale_or_has_failed(w: &Warehouse) {
        let young = ["status", "dim.toml", "--json", "--max-age", "26h"];
        w.stores_in_use("");
        w.call(&young).exits(1).says(&["no load that stands"]);
        w.applies(TODAY, &[S1, S2, "S3,,,"]);
        let status = &w.call(&young).exits(0).json()["dimensions"][0];
        assert_eq!(
            (&status["members"], &status["last_load"]["status"]),
            (&3.into(), &"applied".into())
        );

        // A night on which the export did not arrive.
        std::fs::remove_file(w.path("source.csv")).unwrap();
        w.call(&["run", "dim.toml"]).exits(2);
        w.call(&young).exits(1).says(&["has failed"]);
        assert!(
            w.call(&["status", "dim.toml"])
                .exits(0)
                .stdout
                .contains("failed")
        );

        w.applies(TODAY, &[S1]);
        w.execute(&format!(
            "update {} set finished_utc = '2020-01-01' where table_name like '%$dim'",
            w.log_table()
        ));
        w.call(&young).exits(1).says(&["is stale", "days ago"]);
    }

    fn the_administrators_script_can_be_run_twice(w: &Warehouse) {
        w.stores("");
        w.make_journal();
        w.make_journal();
        assert_eq!(w.entry_tables().len(), 1);
        w.applies(TODAY, &[S1]);
    }
);

#[test]
fn placeholders_do_not_hide_that_the_last_load_failed() {
    let w = &Warehouse::sqlite();
    w.stores("inferred.detect = 'all-null'");
    w.applies(TODAY, &[S1]);
    w.load_once(TODAY, &["S1,never,,"]).exits(1);
    w.write("facts.csv", "code\nS9\n");
    w.call(&[
        "keys",
        "dim.toml",
        "--facts",
        "facts.csv",
        "--out",
        "keyed.csv",
        "--infer",
    ])
    .exits(0);
    w.call(&["status", "dim.toml", "--json", "--max-age", "1h"])
        .exits(1)
        .says(&["has failed"]);
}

#[test]
fn a_journal_that_is_off_is_not_made() {
    let w = &Warehouse::sqlite();
    w.stores("journal.enabled = false");
    assert!(w.load_once(TODAY, &[S1]).gives("new 1").json()["loads"][0]["load"].is_null());
    w.holds("sqlite_schema where name like 'dimwiz%'", "name");
    w.undo(&[]).exits(2).says(&["the journal is off"]);
}

#[test]
fn in_sqlite_the_schema_is_how_the_names_start() {
    let w = &Warehouse::sqlite();
    w.stores("journal.schema = 'etl'");
    w.applies(TODAY, &[S1]);
    w.holds("etl_loads", "load_number | status \n 1 | applied");
    w.holds("etl_format", "version \n 1");
}

#[test]
fn a_journal_of_a_later_format_is_left_alone() {
    let w = &Warehouse::sqlite();
    w.stores("");
    w.applies(TODAY, &[S1]);
    w.execute("update dimwiz_format set version = 2");
    w.load_once(TODAY, &[S2])
        .exits(2)
        .says(&["format 2", "Upgrade dimwiz"]);
    w.holds("dimwiz_loads", "load_number \n 1");
}

#[test]
fn its_size_follows_the_changes_and_not_the_rows_read() {
    let w = &Warehouse::sqlite();
    w.stores("");
    let mut rows: Vec<String> = (0..3_000)
        .map(|store| format!("S{store},,M{},R", store * 7_919 % 10_007))
        .collect();
    let mut sizes = Vec::new();
    for night in 1..=4 {
        rows[night] = format!("S{night},,Moved,R");
        w.applies(TODAY, &rows.iter().map(String::as_str).collect::<Vec<_>>());
        let size = w.query(&format!(
            "select sum(length(content)) from {}",
            w.entry_tables()[0]
        ));
        sizes.push(size[0][0].as_ref().unwrap().parse::<i64>().unwrap());
    }
    assert!(sizes[3] - sizes[0] < 3_000 && sizes[0] > 9_000, "{sizes:?}");
}

tests_on!([postgres]
    fn the_server_does_not_compress_the_entries_again(w: &Warehouse) {
        w.stores("");
        w.applies(TODAY, &[S1]);
        let sql = format!(
            "select attstorage::text from pg_attribute where attrelid = '{}'::regclass and attname = 'content'",
            w.entry_tables()[0]
        );
        assert_eq!(w.query(&sql), [[Some("e".to_string())]]);
    }
);
