//! What `dimwiz run` prints, and where.

use serde_json::json;

use crate::harness::Warehouse;

fn ready_to_load() -> Warehouse {
    let w = Warehouse::sqlite();
    w.stores_in_use("");
    w.write_stores(&["S1,2001-05-01,Mia,West", "S2,2010-09-15,Raj,South", "S3,,,"]);
    w
}

#[test]
fn the_json_report_has_every_promised_field() {
    let w = ready_to_load();
    let report = w
        .run(&["dim.toml", "--as-of", "2025-03-10T06:15:00"])
        .exits(0)
        .json();
    assert_eq!(
        (&report["version"], &report["status"]),
        (&json!(1), &json!("applied"))
    );
    assert_eq!(report["error"], json!(null));

    let load = &report["loads"][0];
    let outputs = json!({"unchanged": 1, "new": 1, "fixed": 0, "changing": 0, "historical": 1, "inferred": 0,
                         "duplicate": 0, "rejected": 0});
    let expected = json!({"table": w.expand("$dim"), "config": "dim.toml", "as_of": "2025-03-10 06:15:00", "read": 3,
                          "outputs": outputs, "missing": 0, "warnings": []});
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&load[field], value, "{field}");
    }
    assert!(
        load["server"].is_string() && load["started"].is_string() && load["seconds"].is_number(),
        "{load}"
    );
    assert!(
        load["database"].as_str().unwrap().ends_with("warehouse.db"),
        "{load}"
    );
}

#[test]
fn the_plain_report_counts_the_outputs_without_terminal_codes() {
    let w = ready_to_load();
    let outcome = w.call(&["run", "dim.toml"]);
    let report = outcome
        .exits(0)
        .never_shows("\x1b")
        .never_shows("\r")
        .stdout
        .to_lowercase();
    assert!(report.contains(&w.expand("$dim")), "{outcome}");
    for output in ["unchanged", "new", "historical"] {
        assert!(
            report
                .lines()
                .any(|line| line.contains(output) && line.contains('1')),
            "{output}{outcome}"
        );
    }
}

#[test]
fn a_plain_dry_run_says_that_it_is_one() {
    let outcome = ready_to_load().call(&["run", "dim.toml", "--dry-run"]);
    assert!(
        outcome.exits(0).stdout.to_lowercase().contains("dry run"),
        "{outcome}"
    );
}

#[test]
fn errors_and_warnings_go_to_standard_error() {
    let w = ready_to_load();
    w.write_stores(&["S2,1999-09-09,Raj,West"]);
    let failed = w.call(&["run", "dim.toml"]);
    assert!(failed.exits(1).stderr.contains("1999-09-09"), "{failed}");

    w.configure("fixed.on_change = 'skip-row'");
    let warning = &w.run(&["dim.toml"]).warnings()[0];
    let warned = w.call(&["run", "dim.toml"]);
    assert!(
        warned.exits(0).stderr.contains(warning) && !warned.stdout.contains(warning),
        "{warned}"
    );
}

#[test]
fn a_value_cannot_send_codes_to_the_terminal() {
    let w = ready_to_load();
    w.write_stores(&["S3,\x1b[2Jnever,,"]);
    w.call(&["run", "dim.toml"]).exits(1).never_shows("\x1b");
}

#[test]
fn a_wrong_call_exits_with_2_and_still_prints_json() {
    let w = ready_to_load();
    w.run(&["dim.toml", "--as-of", "teatime"])
        .exits(2)
        .says(&["teatime"]);
    w.run(&["dim.toml", "--set", "NO_VALUE"])
        .exits(2)
        .says(&["NAME=VALUE"]);
    w.run(&["dim.toml", "--dry-ran"])
        .exits(2)
        .says(&["--dry-ran"]);
    w.run(&[]).exits(2).says(&["CONFIG"]);
}

#[test]
fn the_wizard_and_the_run_screen_need_a_terminal() {
    let w = ready_to_load();
    let before = w.snapshot();
    for arguments in [
        &[][..],
        &["edit", "dim.toml"],
        &["run", "dim.toml", "--tui"],
    ] {
        let outcome = w.call(arguments);
        assert!(outcome.exits(2).stderr.contains("terminal"), "{outcome}");
    }
    assert_eq!(w.snapshot(), before);
}

#[test]
fn a_closed_pipe_does_not_turn_a_finished_load_into_a_failure() {
    let w = ready_to_load();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = w.command(&["run", "dim.toml"]);
    assert!(
        command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap()
            .success()
    );
    w.holds("$dim where code = 'S3'", "code \n S3");
}
