//! The files of `--outputs`.

use std::collections::HashMap;
use std::fs;

use crate::harness::{Outcome, TODAY, Warehouse};

const RUN: [&str; 5] = ["dim.toml", "--as-of", TODAY, "--outputs", "out"];

fn call_with(w: &Warehouse, more: &[&str]) -> Outcome {
    w.call(&[&["run", "--json"][..], &RUN, more].concat())
}

fn stores(settings: &str, rows: &[&str]) -> Warehouse {
    let w = Warehouse::sqlite();
    w.stores_in_use(settings);
    w.write_stores(rows);
    w
}

fn files(w: &Warehouse) -> Vec<String> {
    let entries = fs::read_dir(w.path("out/dim")).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn rows(w: &Warehouse, output: &str) -> Vec<HashMap<String, String>> {
    let file = w.read(&format!("out/dim/{output}.csv"));
    csv::Reader::from_reader(file.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// The output's one row comes from this line and store, and its reason has these words.
#[track_caller]
fn assert_row(w: &Warehouse, output: &str, line: &str, code: &str, words: &[&str]) {
    let [row] = &rows(w, output)[..] else {
        panic!("{output}.csv must have one row")
    };
    assert_eq!([&row["line"], &row["code"]], [line, code], "{row:?}");
    assert!(
        words.iter().all(|word| row["reason"].contains(word)),
        "{row:?}"
    );
}

#[test]
fn each_output_with_rows_gets_a_file_with_the_row_its_line_and_the_reason() {
    let rows = [
        "S1,2001-05-01,Mia,West",
        "S2,2010-09-15,Tom,South",
        "S3,,Ann,",
        "S3,,Ann,",
        "S4,never,,",
    ];
    for more in [&[][..], &["--dry-run"]] {
        let w = stores("source.max_rejected = 1", &rows);
        call_with(&w, more).gives("historical 1, changing 1, new 1, duplicate 1, rejected 1");
        assert_eq!(
            files(&w),
            [
                "changing.csv",
                "duplicate.csv",
                "historical.csv",
                "new.csv",
                "rejected.csv"
            ]
        );
        assert_row(&w, "historical", "2", "S1", &["region", "East", "West"]);
        assert_row(&w, "changing", "3", "S2", &["manager", "Raj", "Tom"]);
        assert_row(&w, "new", "4", "S3", &[]);
        assert_row(&w, "duplicate", "5", "S3", &["4"]);
        assert_row(&w, "rejected", "6", "S4", &["opened", "never"]);
    }
}

#[test]
fn a_failed_run_writes_them_too_with_rejected_values_as_they_came() {
    let w = stores(
        "",
        &["S1,1999-09-09,Mia,East", "S4,never,\"Li, \"\"Bo\"\"\","],
    );
    w.run(&RUN).refuses("fixed 1, rejected 1");
    assert_row(
        &w,
        "fixed",
        "2",
        "S1",
        &["opened", "2001-05-01", "1999-09-09"],
    );
    let rejected = &rows(&w, "rejected")[0];
    assert_eq!(
        [&rejected["opened"], &rejected["manager"]],
        ["never", "Li, \"Bo\""]
    );
}

#[test]
fn unchanged_rows_are_written_only_on_request() {
    let w = stores("", &["S2,2010-09-15,Raj,South", "S3,,,"]);
    call_with(&w, &["--dry-run"]).gives("unchanged 1, new 1");
    assert_eq!(files(&w), ["new.csv"]);
    call_with(&w, &["--dry-run", "--outputs-unchanged"]).gives("unchanged 1, new 1");
    assert_row(&w, "unchanged", "2", "S2", &[]);
}

#[test]
fn a_run_replaces_its_own_earlier_files_and_no_others() {
    let w = stores("", &["S3,,,"]);
    w.write("out/dim/notes.csv", "mine");
    w.write("out/other/new.csv", "another config's");
    call_with(&w, &[]).gives("new 1");
    w.write_stores(&["S3,,Ann,"]);
    call_with(&w, &[]).gives("changing 1");
    assert_eq!(files(&w), ["changing.csv", "notes.csv"]);
    assert_eq!(w.read("out/other/new.csv"), "another config's");
}

#[test]
fn a_spreadsheet_will_not_take_text_for_a_formula() {
    let w = stores("", &["S3,,=1+1,@SUM(A1)", "S4,,-12.5,"]);
    call_with(&w, &[]).gives("new 2");
    let rows = rows(&w, "new");
    assert_eq!(
        [&rows[0]["manager"], &rows[0]["region"], &rows[1]["manager"]],
        ["'=1+1", "'@SUM(A1)", "-12.5"]
    );
    w.holds(
        "$dim where code = 'S3'",
        "manager | region \n =1+1 | @SUM(A1)",
    );
}

#[test]
fn a_folder_that_cannot_be_written_fails_the_run_before_it_commits() {
    let w = stores("", &["S3,,,"]);
    w.write("out", "a file, where the folder should be");
    w.run(&RUN).exits(2).says(&["out"]);
}
