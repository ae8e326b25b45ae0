//! Paths, open files and pipes as Windows has them.
#![cfg(windows)]

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::process::Command;

use crate::harness::Warehouse;

/// Excel lets others read the file, and nothing else.
fn open_in_excel(w: &Warehouse, name: &str) -> File {
    File::options()
        .read(true)
        .write(true)
        .share_mode(1)
        .open(w.path(name))
        .unwrap()
}

#[test]
fn a_source_that_is_open_for_writing_is_not_loaded() {
    let w = Warehouse::sqlite();
    w.stores("");
    w.write_stores(&["S1,,,"]);
    let export = File::options()
        .append(true)
        .open(w.path("source.csv"))
        .unwrap();
    w.run(&["dim.toml"])
        .exits(1)
        .says(&["source.csv", "open for writing"]);
    drop(export);
    let _reader = File::open(w.path("source.csv")).unwrap();
    w.run(&["dim.toml"]).gives("new 1");
}

#[test]
fn an_output_that_is_open_in_excel_stops_no_load() {
    let w = Warehouse::sqlite();
    w.stores("");
    let run = |row| {
        w.write_stores(&[row]);
        w.call(&["run", "dim.toml", "--json", "--outputs", "out"])
    };
    run("S1,,,").gives("new 1");
    let excel = open_in_excel(&w, "out/dim/new.csv");
    run("S2,,,").gives("new 1").warns("new.new.csv");
    assert!(w.read("out/dim/new.new.csv").contains("S2"));
    drop(excel);
    run("S3,,,").gives("new 1");
    assert!(w.read("out/dim/new.csv").contains("S3") && !w.path("out/dim/new.new.csv").exists());
}

#[test]
fn keyed_facts_do_not_replace_a_file_that_is_open_in_excel() {
    let w = Warehouse::sqlite();
    w.stores_in_use("");
    w.write("facts.csv", "code\nS1\n");
    w.write("keyed.csv", "old");
    let _excel = open_in_excel(&w, "keyed.csv");
    let outcome = w.call(&[
        "keys",
        "dim.toml",
        "--json",
        "--facts",
        "facts.csv",
        "--out",
        "keyed.csv",
    ]);
    outcome.exits(2).says(&["keyed.csv", "has the file open"]);
    assert_eq!(w.read("keyed.csv"), "old");
}

#[test]
fn paths_may_have_drives_spaces_and_the_verbatim_prefix() {
    let w = Warehouse::sqlite();
    w.stores("");
    w.write(
        r"My Exports\Läden.csv",
        "code,opened,manager,region\r\nS1,,,\r\n",
    );
    let [source, database] =
        [r"My Exports\Läden.csv", "warehouse.db"].map(|name| w.path(name).display().to_string());
    for (prefix, counts) in [("", "new 1"), (r"\\?\", "unchanged 1")] {
        w.configure(&format!(
            "source.file = '{prefix}{source}' \n dimension.connection = 'sqlite:{prefix}{database}'"
        ));
        w.write("dim.toml", w.read("dim.toml").replace('\n', "\r\n"));
        w.run(&[&w.path("dim.toml").display().to_string()])
            .gives(counts)
            .never_shows(r"?\\");
    }
}

#[test]
fn a_report_keeps_its_letters_through_a_pipe_of_cmd() {
    let w = Warehouse::sqlite();
    w.stores("");
    w.write_stores(&["Zoë,never,,"]);
    let line = format!(
        r#"/c ""{}" run dim.toml --json | find "Zo"""#,
        env!("CARGO_BIN_EXE_dimwiz")
    );
    let mut piped = Command::new("cmd");
    piped
        .raw_arg(line)
        .current_dir(w.path(""))
        .env("WAREHOUSE", w.connection());
    let lines = String::from_utf8(piped.output().unwrap().stdout).unwrap();
    assert!(lines.contains(r"Zo\u00eb"), "{lines}");
}
