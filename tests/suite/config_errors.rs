//! Configs that are wrong in themselves, or for their table.

use crate::harness::{Outcome, TODAY, Warehouse};

const CONFIG: &str = r#"version = 1
[source]
file = "source.csv"
duplicates = "fail"
[dimension]
connection = "${WAREHOUSE}"
table = "$dim"
[columns]
code = "key"
manager = { role = "changing", from = "manager" }
region = "historical"
[history]
start = "starts"
end = "ends"
"#;

/// Runs `CONFIG` with these replacements.
#[track_caller]
fn run_with_typos(typos: &[(&str, &str)]) -> Outcome {
    let w = Warehouse::sqlite();
    w.stores("");
    w.write_stores(&["S1,,,"]);
    let config = typos
        .iter()
        .fold(CONFIG.to_string(), |config, (right, wrong)| {
            config.replacen(right, wrong, 1)
        });
    w.write("dim.toml", w.expand(&config));
    w.run(&["dim.toml"])
}

/// Each set of settings, over a config that works, is a config error that has the words beside it.
#[track_caller]
fn assert_refused(w: &Warehouse, cases: &[(&str, &[&str])]) {
    for (settings, words) in cases {
        let w = w.another();
        let columns = "starts date, ends date, live boolean, remark varchar(3)";
        w.stores_with(columns, "history = { start = 'starts', end = 'ends' }");
        w.configure(settings);
        w.load_stores(TODAY, &["S1,,,"]).exits(2).says(words);
    }
}

#[test]
fn the_config_that_the_typos_go_into_works() {
    run_with_typos(&[]).gives("new 1");
    run_with_typos(&[("version", "\u{feff}version"), ("\n", "\r\n")]).gives("new 1");
}

#[test]
fn broken_toml_shows_its_line() {
    run_with_typos(&[("\"key\"", "key")])
        .exits(2)
        .says(&["dim.toml line 9"]);
}

#[test]
fn unknown_settings_show_at_once_with_their_lines_and_nearest_names() {
    run_with_typos(&[
        ("duplicates", "duplikates"),
        ("from =", "form ="),
        ("[history]", "[histroy]"),
    ])
    .exits(2)
    .says(&[
        "line 4",
        "duplikates",
        "duplicates",
        "line 10",
        "form",
        "from",
        "line 12",
        "histroy",
        "history",
    ]);
}

#[test]
fn a_wrong_value_shows_its_line_and_the_valid_ones() {
    run_with_typos(&[("\"fail\"", "\"latest\"")])
        .exits(2)
        .says(&["line 4", "latest", "last"]);
    run_with_typos(&[("\"historical\"", "\"historic\"")])
        .exits(2)
        .says(&["line 11", "historical"]);
    run_with_typos(&[("duplicates = \"fail\"", "max_rejected = -1")])
        .exits(2)
        .says(&["line 4"]);
}

#[test]
fn columns_that_the_table_lacks_show_at_once_with_their_lines_and_nearest_names() {
    run_with_typos(&[("region =", "regoin ="), ("\"starts\"", "\"strats\"")])
        .exits(2)
        .says(&["line 11", "regoin", "region", "line 13", "strats", "starts"]);
}

#[test]
fn a_newer_format_is_refused() {
    run_with_typos(&[("version = 1", "version = 2")])
        .exits(2)
        .says(&["line 1", "version"]);
}

#[test]
fn a_file_that_does_not_exist_is_named() {
    run_with_typos(&[("source.csv", "absent.csv")])
        .exits(2)
        .says(&["absent.csv"]);
    Warehouse::sqlite()
        .run(&["absent.toml"])
        .exits(2)
        .says(&["absent.toml"]);
}

#[test]
fn the_problems_of_all_configs_show_at_once() {
    let w = Warehouse::sqlite();
    w.write("a.toml", CONFIG.replace("duplicates", "duplikates"));
    w.write("b.toml", CONFIG.replace("[history]", "[histroy]"));
    w.run(&["a.toml", "absent.toml", "b.toml"]).exits(2).says(&[
        "a.toml line 4",
        "absent.toml",
        "b.toml line 12",
    ]);
}

#[test]
fn a_person_sees_the_line_as_written() {
    let w = Warehouse::sqlite();
    w.write("dim.toml", CONFIG.replace("duplicates", "duplikates"));
    let outcome = w.call(&["run", "dim.toml"]);
    assert_eq!(outcome.exits(2).stdout, "");
    assert!(
        outcome.stderr.contains("| duplikates = ") && outcome.stderr.contains("duplicates"),
        "{outcome}"
    );
}

#[test]
fn a_source_is_one_thing_and_is_read_in_a_known_way() {
    assert_refused(
        &Warehouse::sqlite(),
        &[
            ("source.file = '-'", &["file", "table", "query"]),
            ("source.table = 'staging'", &["file", "table"]),
            ("source.encoding = 'klingon'", &["klingon"]),
            ("source.delimiter = '::'", &["delimiter"]),
        ],
    );
}

database_tests!(
    fn a_table_that_does_not_exist_is_named_with_the_nearest(w: &Warehouse) {
        w.stores("dimension.table = '$dimm'");
        let outcome = w.load_stores(TODAY, &["S1,,,"]);
        outcome.exits(2).says(&[&w.expand("$dimm")]);
        let error = outcome.json()["error"]
            .to_string()
            .replace(&w.expand("$dimm"), "");
        assert!(error.contains(&w.expand("$dim")), "{outcome}");
    }

    fn settings_that_need_others_say_which(w: &Warehouse) {
        assert_refused(
            w,
            &[
                ("columns.code = 'changing'", &["key"]),
                ("history = '-'", &["history"]),
                ("history.end = '-'", &["end"]),
                ("inferred.detect = 'flag'", &["flag"]),
            ],
        );
    }

    fn a_column_has_one_job(w: &Warehouse) {
        assert_refused(
            w,
            &[
                ("history.end = 'starts'", &["starts"]),
                ("audit.created = 'opened'", &["opened"]),
                ("columns.REGION = 'changing'", &["region"]),
                ("dimension.slice = { region = 'North' }", &["region"]),
            ],
        );
    }

    fn a_setting_must_suit_its_column(w: &Warehouse) {
        assert_refused(
            w,
            &[
                ("history.end_gap = '1 second'", &["end_gap"]),
                ("history.start = 'live'", &["live"]),
                ("history.version = 'live'", &["live"]),
                ("history.open_end = 'never'", &["never"]),
                ("history.flag = 'remark'", &["Current", "3"]),
                (
                    "history = { flag = 'remark', current_value = 'Y', expired_value = 'Y' }",
                    &["expired_value"],
                ),
                ("dimension.surrogate_key = 'remark'", &["remark"]),
                ("dimension.slice = { remark = 'too long' }", &["too long"]),
                (
                    "columns.remark = { role = 'carried', default = 'too long' }",
                    &["too long"],
                ),
            ],
        );
    }
);

#[test]
fn a_config_that_was_pasted_or_mistyped_gets_its_own_remedy() {
    for (right, wrong, remedy) in [
        ("version = 1", "version = \"1\"", "without quotes"),
        ("version = 1", "```toml\nversion = 1", "backticks"),
        ("version = 1", "version\u{a0}= 1", "no-break spaces"),
        (
            "\"source.csv\"",
            "\"C:\\data\\source.csv\"",
            "single quotes",
        ),
        // These backslashes are escapes that TOML knows.
        ("\"source.csv\"", "\"C:\\temp\\new.csv\"", "single quotes"),
    ] {
        run_with_typos(&[(right, wrong)]).exits(2).says(&[remedy]);
    }
}
