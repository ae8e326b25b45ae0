//! A load that leaves expired versions unread plans what one that reads them all does.

use std::fmt::Write;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{Outcome, run};
use crate::config::{ConfigFile, Variables};
use crate::database::{Database, Query};
use crate::load::changes::ChangeKind;
use crate::load::options::{Mode, Options};
use crate::load::plan::{Plan, explain};
use crate::progress::{Cancel, Progress};

/// A member's versions, as `region starts ends flag number`, and its source rows, as
/// `manager region day`. `-` is NULL, `>` the open end, and a day is of January 2024. A sixth
/// word is a remark on the version.
type Drawing = &'static [&'static str];

const HISTORIES: &[Drawing] = &[
    &[],
    &["N 01 > 1 1"],
    &["E 01 05 0 1", "S 05 10 0 2", "N 10 > 1 3"],
    &["N 10 > 1 3", "S 05 10 0 2", "E 01 05 0 1"],
    // Only expired versions.
    &["E 01 05 0 1", "N 05 10 0 2"],
    &["N 01 05 0 1", "S 01 05 0 1"],
    // Expired versions that reach past the current one's start, or have a higher number.
    &["S 10 10 0 1", "N 10 > 1 2"],
    &["S 20 25 0 7", "N 10 > 1 2"],
    &["S 20 30 0 1", "N 10 > 1 2"],
    &["S 30 05 0 1", "N 10 > 1 2"],
    &["S 01 26 0 1", "N 26 > 1 2"],
    &["S 01 10 0 1", "E 10 29 0 2", "N 29 > 1 3"],
    &["S - 05 0 -", "N - > 1 -"],
    // Broken ones.
    &["S 01 05 0 1", "N 05 > 1 2", "N 10 > 1 3"],
    &["S 01 > 0 1", "N 10 > 1 2"],
    &["S 01 - 0 1", "N 10 > 1 2"],
    &["S 01 05 1 1", "N 10 > 1 2"],
    &["S 01 05 7 1", "N 05 10 0 2"],
    &["S 01 05 0 1", "N 05 10 7 2"],
    &["S 01 05 - 1", "N 10 > 1 2"],
    // Placeholders, and versions that look like one.
    &["- 10 > 1 1 inferred"],
    &["S 01 10 0 1", "- 10 > 1 2 inferred"],
    &["S 01 10 0 1", "N 10 > 1 2 inferred"],
    &["S 01 10 0 1", "N 10 > 1 2 missing"],
    // Other spellings of the key.
    &["S 01 10 0 5 spaced", "N 10 > 1 2"],
    &["S 01 10 0 5", "N 10 > 1 2 spaced"],
    &["S 01 10 0 1 lower"],
    &["S 01 10 0 1 elsewhere", "N 10 > 1 2"],
];

/// Only SQLite can hold these.
const UNREADABLE: &[Drawing] = &[
    &["S 32 10 0 1", "N 10 > 1 2"],
    &["S 01 1x 0 1", "N 10 > 1 2"],
    &["S 01 10 0 1.5", "N 10 > 1 2"],
];

const FEEDS: &[Drawing] = &[
    &[],
    &["Ann N 10"],
    &["Ann N 10"],
    &["Ann N 20"],
    &["Ann N 31"],
    &["Ann N 03"],
    &["Bo N 20"],
    &["Ann W 22"],
    &["Ann W 26"],
    &["Ann W 28"],
    &["Ann W 29"],
    &["Bo N 28"],
    &["Bo W 31"],
    &["Ann W 07"],
    &["- - 20"],
    &["Ann gone 07"],
    &["Ann gone 28"],
    &["Ann W 07", "Ann N 20"],
    &["Bartholomew N 20"],
];

const MARKERS: &[&str] = &[
    "start = 'starts', end = 'ends'",
    "start = 'starts', end = 'ends', open_end = '9999-12-31', version = 'nr'",
    "start = 'starts', end = 'ends', flag = 'live', version = 'nr'",
    "start = 'starts', end = 'ends', open_end = '9999-12-31', flag = 'live'",
    "start = 'starts', end = 'ends', end_gap = '1 day'",
    "start = 'starts', flag = 'live'",
    "flag = 'live'",
    "flag = 'live', current_value = 2",
];

#[derive(Clone, Debug)]
struct Case {
    members: Vec<(Drawing, Drawing)>,
    markers: &'static str,
    /// What the source holds, if it is dated.
    holds: Option<&'static str>,
    settings: [&'static str; 3],
    is_indexed: bool,
}

prop_compose! {
    fn cases(histories: Vec<Drawing>)(
        members in vec((select(histories), select(FEEDS)), 4..14),
        markers in select(MARKERS),
        holds in select(vec![None, None, Some(""), Some("changes"), Some("state")]),
        missing in select(vec!["", "missing.action = 'expire'", "missing = { action = 'flag', flag = 'gone' }", "guard.max_percent = 10"]),
        inferred in select(vec!["", "inferred = { detect = 'flag', flag = 'guessed' }", "inferred.detect = 'all-null'"]),
        changing in select(vec!["", "changing.all_versions = true"]),
        is_indexed in any::<bool>(),
    ) -> Case {
        let holds = holds.filter(|_| markers.contains("ends") && !inferred.contains("all-null"));
        Case { members, markers, holds, settings: [missing, inferred, changing], is_indexed }
    }
}

impl Case {
    fn config(&self, connection: &str, table: &str) -> String {
        let effective = self.holds.map_or("", |_| ", effective = 'day'");
        let mut text = format!(
            "version = 1
             columns = {{ code = 'key', manager = 'changing', region = 'historical' }}
             dimension = {{ connection = '{connection}', table = '{table}', slice = {{ origin = 'CRM' }} }}
             history = {{ {}{effective} }}
             {}
             [source]
             file = 'source.csv'
             duplicates = 'last'
             max_rejected = 99
             deleted = {{ column = 'region', value = 'gone' }}\n",
            self.markers,
            self.settings.join("\n")
        );
        if let Some(holds) = self.holds.filter(|holds| !holds.is_empty()) {
            writeln!(text, "holds = '{holds}'").unwrap();
        }
        text
    }

    /// The members' versions take turns, and those of a member with a long past follow.
    fn rows(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for turn in 0..3 {
            for (number, (history, _)) in self.members.iter().enumerate().rev() {
                rows.extend(history.get(turn).map(|version| self.row(number, version)));
            }
        }
        rows.extend(vec![self.row(99, "S 01 05 0 1"); 25]);
        rows
    }

    fn row(&self, number: usize, version: &str) -> String {
        let words: Vec<&str> = version.split(' ').collect();
        let remark = words.get(5).copied().unwrap_or_default();
        let code = match remark {
            "spaced" => format!(" S{number}"),
            "lower" => format!("s{number}"),
            _ => format!("S{number}"),
        };
        let values = match words[0] {
            "-" => "NULL, NULL".into(),
            region => format!("'Ann', '{region}'"),
        };
        let [starts, ends] = [words[1], words[2]].map(|day| match day {
            ">" if self.markers.contains("open_end") => "'9999-12-31'".into(),
            ">" | "-" => "NULL".into(),
            day => format!("'2024-01-{day}'"),
        });
        let [live, nr] = [words[3], words[4]].map(|number| number.replace('-', "NULL"));
        let [guessed, gone] = ["inferred", "missing"].map(|word| u8::from(remark == word));
        let origin = if remark == "elsewhere" { "ERP" } else { "CRM" };
        format!(
            "('{code}', '{origin}', {values}, {starts}, {ends}, {live}, {nr}, {guessed}, {gone})"
        )
    }

    fn csv(&self) -> String {
        let mut csv = String::from("code,manager,region,day\n");
        for (number, (_, feed)) in self.members.iter().enumerate() {
            for row in *feed {
                let (values, day) = row.rsplit_once(' ').unwrap();
                let values = values.replace('-', "").replace(' ', ",");
                writeln!(csv, "S{number},{values},2024-01-{day}").unwrap();
            }
        }
        csv
    }
}

struct Server<'a> {
    connection: &'a str,
    identity: &'a str,
    time: &'a str,
}

/// Gives whether any version stayed unread.
fn check(case: &Case, folder: &Path, server: &Server<'_>) -> bool {
    let table = format!("long_history_{}", std::process::id());
    let config = case.config(server.connection, &table);
    let file = ConfigFile::parse(&folder.join("dim.toml"), config).unwrap();
    let variables = Variables::default();
    let cancel = Cancel::default();
    let context = file.context(&variables, &cancel);
    let mut database = crate::database::connect(server.connection, context).unwrap();
    create(case, &table, server, database.as_mut());
    let path = folder.join("source.csv");
    std::fs::write(&path, case.csv()).unwrap();
    // A file that has only just been written would be waited for.
    let source = std::fs::File::options().write(true).open(&path).unwrap();
    source.set_modified(std::time::UNIX_EPOCH).unwrap();
    let [whole, short] = [true, false].map(|keeps_timelines| {
        let options = Options {
            mode: Mode::DryRun,
            as_of: Some("2024-01-31".parse().unwrap()),
            keeps_timelines,
            ..Options::default()
        };
        run(std::slice::from_ref(&file), &options, &Progress::default())
    });
    database
        .execute(&Query::new(format!("DROP TABLE {table}")))
        .unwrap();
    assert_eq!(whole.plans.len(), 1, "{:?}", whole.error);
    assert_eq!(short.error, whole.error);
    itertools::assert_equal(describe(&short), describe(&whole));
    versions_held(short.plans[0].as_ref().unwrap())
        < versions_held(whole.plans[0].as_ref().unwrap())
}

fn create(case: &Case, table: &str, server: &Server<'_>, database: &mut dyn Database) {
    let Server { identity, time, .. } = server;
    let mut statements = vec![
        format!("DROP TABLE IF EXISTS {table}"),
        format!(
            "CREATE TABLE {table} (id {identity} PRIMARY KEY, code varchar(9) NOT NULL, origin varchar(9) NOT NULL,
             manager varchar(9) NULL, region varchar(9) NULL, starts {time} NULL, ends {time} NULL,
             live int NULL, nr int NULL, guessed int NULL, gone int NULL)"
        ),
        format!(
            "INSERT INTO {table} (code, origin, manager, region, starts, ends, live, nr, guessed, gone) VALUES {}",
            case.rows().join(", ")
        ),
    ];
    if case.is_indexed {
        statements.push(format!(
            "CREATE INDEX {table}_code ON {table} (code, region)"
        ));
    }
    for statement in statements {
        database.execute(&Query::new(statement)).unwrap();
    }
}

/// The report, each row's explanation, the updates, and the added rows in their order.
fn describe(outcome: &Outcome) -> Vec<String> {
    let mut report = serde_json::to_value(&outcome.report).unwrap();
    for clocked in ["started", "seconds"] {
        report["loads"][0][clocked].take();
    }
    let plan = outcome.plans[0].as_ref().unwrap();
    let mut lines = vec![report.to_string()];
    for row in (0..plan.outputs.len() as u32).chain(plan.missing_rows()) {
        lines.push(format!("{:?}", explain(plan, row)));
        lines.extend(crate::load::effects_of(plan, row));
    }
    for kind in [ChangeKind::Updated, ChangeKind::Added] {
        let mut rows: Vec<_> = plan.changes.batches(kind).flatten().collect();
        rows.sort_by_key(|row| row.stored.map(|_| row.member));
        for row in rows {
            lines.push(format!(
                "{:?} {:?}",
                row.version_before(),
                row.version_after()
            ));
        }
    }
    lines
}

fn versions_held(plan: &Plan) -> usize {
    let members = plan.source.member_ids();
    members
        .map(|member| plan.before(member).versions.len())
        .sum()
}

fn check_cases(count: u32, histories: Vec<Drawing>, server: &Server<'_>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("warehouse.db"), "").unwrap();
    let config = Config {
        cases: count,
        rng_seed: RngSeed::Fixed(0x5CD),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    let shortened = std::cell::Cell::new(0);
    let checked = TestRunner::new(config).run(&cases(histories), |case| {
        shortened.set(shortened.get() + u32::from(check(&case, folder.path(), server)));
        Ok(())
    });
    checked.unwrap();
    assert!(shortened.get() >= count / 4, "{shortened:?}");
}

#[test]
fn both_ways_of_reading_plan_the_same() {
    for time in ["date", "timestamp"] {
        let server = Server {
            connection: "sqlite:warehouse.db",
            identity: "integer",
            time,
        };
        check_cases(150, [HISTORIES, UNREADABLE].concat(), &server);
    }
}

#[test]
#[ignore = "needs a server in DIMWIZ_TEST_POSTGRES"]
fn both_ways_of_reading_plan_the_same_on_postgres() {
    let connection = &std::env::var("DIMWIZ_TEST_POSTGRES").unwrap();
    for time in ["date", "timestamptz"] {
        let server = Server {
            connection,
            identity: "int GENERATED BY DEFAULT AS IDENTITY",
            time,
        };
        check_cases(30, HISTORIES.to_vec(), &server);
    }
}

#[test]
#[ignore = "needs a server in DIMWIZ_TEST_SQLSERVER"]
fn both_ways_of_reading_plan_the_same_on_sqlserver() {
    let connection = &std::env::var("DIMWIZ_TEST_SQLSERVER").unwrap();
    let server = Server {
        connection,
        identity: "int IDENTITY",
        time: "datetime2(0)",
    };
    check_cases(8, HISTORIES.to_vec(), &server);
}
