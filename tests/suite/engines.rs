//! The database engine and `dimwiz sql` do what the local engine does.

use chrono::{NaiveDate, TimeDelta};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Kind, TODAY, Warehouse, for_cases};

const COLUMNS: &str = "id identity, code varchar(4) not null, opened date, manager varchar(5), region varchar(5), \
    batch integer, memo varchar(5), was varchar(5), latest varchar(5), live boolean, guessed boolean, gone boolean, revision integer";
const STAGING: &str = "seq integer, code varchar(9), opened timestamp, manager varchar(9), region varchar(9), batch bigint";

/// A config is one choice from each list.
const SETTINGS: &[&[&str]] = &[
    &[
        "history.flag = 'live'",
        "history = { start = 'starts', flag = 'live' }",
        "history = { start = 'starts', end = 'ends' }",
        "history = { start = 'starts', end = 'ends', flag = 'live', first_start = 1900-01-01 }",
        "history = { start = 'starts', end = 'ends', open_end = 9999-12-31, end_gap = '1 day' }",
    ],
    &["", "history.version = 'revision'"],
    &[
        "",
        "fixed.on_change = 'skip-row'",
        "fixed.on_change = 'keep'",
        "fixed.on_change = 'keep'",
    ],
    &["", "changing.all_versions = true"],
    &[
        "",
        "source.duplicates = 'first'",
        "source.duplicates = 'last'",
        "source.duplicates = 'last'",
    ],
    &[
        "",
        "inferred.detect = 'all-null'",
        "inferred = { detect = 'flag', flag = 'guessed' }",
    ],
    &[
        "",
        "missing.action = 'expire'",
        "missing = { action = 'flag', flag = 'gone' }",
    ],
    &[
        "",
        "columns.manager.previous_column = 'was'",
        "columns.region.previous_column = 'was'",
    ],
    &[
        "",
        "columns.manager.current_column = 'latest'",
        "columns.region.current_column = 'latest'",
    ],
    &[
        "",
        "",
        "columns.region.default = 'NA'",
        "columns.batch.value = 7",
    ],
];

type Load = (i64, Vec<[&'static str; 5]>);

fn load() -> impl Strategy<Value = Load> {
    let row = [
        select(vec![
            "S1", "S2", "S3", "S4", "S1", "S2", "S3", "S4", "S1", "S2", "S3", "S4", "",
        ]),
        select(vec!["", "", "", "", "", "2001-05-01"]),
        select(vec![
            "", "Mia", "Tom", "Mia", "Tom", "Mia", "Tom", "Too long",
        ]),
        select(vec!["", "North", "West", "west"]),
        select(vec!["1", "2"]),
    ];
    (select(vec![-30, 0, 1, 23, 24, 25, 240]), vec(row, 0..6))
}

fn warehouse(like: &Warehouse, time_type: &str, settings: &[&str], from_table: bool) -> Warehouse {
    let w = like.another();
    w.create(
        "$dim",
        &format!("{COLUMNS}, starts {time_type}, ends {time_type}"),
    );
    w.before("code | memo | live | guessed \n S1 | kept | 1 | 1");
    w.configure(
        "source.max_rejected = 9
         [columns]
         code = 'key'
         opened = 'fixed'
         manager.role = 'changing'
         region.role = 'historical'
         batch.role = 'untracked'
         memo = { role = 'carried', default = 'new' }",
    );
    settings.iter().for_each(|setting| w.configure(setting));
    if from_table {
        w.create("$staging", STAGING);
        let order = if w.read("dim.toml").contains("duplicates") {
            " order by seq"
        } else {
            ""
        };
        w.configure(&format!(
            "source = {{ file = '-', query = 'select * from $staging{order}' }}"
        ));
    }
    w
}

fn set_source(w: &Warehouse, rows: &[[&str; 5]], from_table: bool) {
    let lines = |separator, empty| -> String {
        let line = |(row, seq): (&[&str; 5], usize)| {
            format!(
                "\n{seq}{separator}{}",
                row.map(|cell| if cell.is_empty() { empty } else { cell })
                    .join(separator)
            )
        };
        rows.iter().zip(1..).map(line).collect()
    };
    if !from_table {
        return w.write(
            "source.csv",
            format!("seq,code,opened,manager,region,batch{}", lines(",", "")),
        );
    }
    w.execute("delete from $staging");
    if !rows.is_empty() {
        w.fill(
            "$staging",
            &format!("seq|code|opened|manager|region|batch{}", lines("|", "NULL")),
        );
    }
}

/// Gives whether the script loaded. A refusal is an error of the database, which ends its
/// transaction.
fn run_script(w: &Warehouse, arguments: &[&str]) -> bool {
    let printed = w.call(&[&["sql", "dim.toml"], arguments].concat());
    w.try_script(&printed.exits(0).stdout)
        .inspect_err(|error| assert!(error.contains("dimwiz: "), "{error}\n{}", printed.stdout))
        .is_ok()
}

fn compare(like: &Warehouse, time_type: &str, settings: &[&str], from_table: bool, loads: &[Load]) {
    let [local, database, scripted] =
        [(); 3].map(|()| warehouse(like, time_type, settings, from_table));
    let has_script = from_table
        && !(like.kind() == Kind::SqlServer && scripted.read("dim.toml").contains("order by"));
    let mut time = NaiveDate::from_ymd_opt(2025, 1, 1)
        .unwrap()
        .and_hms_opt(12, 0, 0)
        .unwrap();
    for (hours_later, rows) in loads {
        time += TimeDelta::hours(*hours_later);
        let as_of = time.to_string();
        [&local, &database, &scripted]
            .into_iter()
            .for_each(|w| set_source(w, rows, from_table));
        let expected = local.call(&["run", "dim.toml", "--json", "--as-of", &as_of]);
        let found = database.call(&[
            "run", "dim.toml", "--json", "--as-of", &as_of, "--engine", "database",
        ]);
        assert_eq!(
            (expected.status, expected.counts()),
            (found.status, found.counts()),
            "{expected}{found}"
        );
        for field in ["missing", "rows_added", "rows_updated", "columns"] {
            assert_eq!(
                expected.json()["loads"][0][field],
                found.json()["loads"][0][field],
                "{field}{expected}{found}"
            );
        }
        assert_eq!(local.snapshot()[0], database.snapshot()[0]);
        if has_script {
            assert_eq!(
                run_script(&scripted, &["--as-of", &as_of]),
                expected.status == Some(0),
                "{expected}"
            );
            assert_eq!(local.snapshot()[0], scripted.snapshot()[0]);
        }
    }
}

fn staged_stores(w: &Warehouse, rows: &str) {
    w.stores_in_use("source = { file = '-', table = '$staging' }");
    w.create("$staging", STAGING);
    w.fill("$staging", rows);
}

/// A type, and two of its values that are as alike as can be.
fn near_pairs(kind: Kind) -> Vec<(&'static str, &'static str, &'static str)> {
    let everywhere = [
        (
            "varchar(60)",
            "'a text of some length, at example.com'",
            "'a text of some length, at example.org'",
        ),
        (
            "varchar(60)",
            "'a text of some length'",
            "'a text of some lengtH'",
        ),
        (
            "varchar(60)",
            "'a text of some length'",
            "'a text of some length '",
        ),
        ("varchar(60)", "''", "null"),
        (
            "char(30)",
            "'a padded text, number 1'",
            "'a padded text, number 2'",
        ),
        ("bigint", "9007199254740992", "9007199254740993"),
        ("decimal(14,4)", "1234567890.0001", "1234567890.0002"),
        ("double precision", "0.3", "0.30000000000000004"),
        ("date", "'2024-02-28'", "'2024-02-29'"),
    ];
    let own: &[_] = match kind {
        Kind::Sqlite => &[
            ("blob", "x'010203040506070809'", "x'01020304050607080900'"),
            (
                "timestamp",
                "'2024-01-01 00:00:00.001'",
                "'2024-01-01 00:00:00.002'",
            ),
        ],
        Kind::Postgres => &[
            (
                "bytea",
                r"'\x010203040506070809'",
                r"'\x01020304050607080900'",
            ),
            (
                "timestamp",
                "'2024-01-01 00:00:00.000001'",
                "'2024-01-01 00:00:00.000002'",
            ),
            (
                "timestamptz",
                "'2024-01-01 00:00+01'",
                "'2024-01-01 00:00+02'",
            ),
            ("time", "'00:00:00.000001'", "'00:00:00.000002'"),
            (
                "numeric(38,20)",
                "1.00000000000000000001",
                "1.00000000000000000002",
            ),
        ],
        Kind::SqlServer => &[
            (
                "nvarchar(max)",
                "N'a long text, in a café'",
                "N'a long text, in a cafe'",
            ),
            (
                "varbinary(20)",
                "0x010203040506070809",
                "0x01020304050607080900",
            ),
            (
                "varbinary(20)",
                "0x010203040506070809",
                "0x01020304050607080A",
            ),
            (
                "datetime",
                "'2024-01-01T00:00:00.003'",
                "'2024-01-01T00:00:00.007'",
            ),
            (
                "datetime2(6)",
                "'2024-01-01T00:00:00.000001'",
                "'2024-01-01T00:00:00.000002'",
            ),
            (
                "datetimeoffset(0)",
                "'2024-01-01 00:00:00 +01:00'",
                "'2024-01-01 00:00:00 +02:00'",
            ),
            ("time(6)", "'00:00:00.000001'", "'00:00:00.000002'"),
            ("money", "1.0001", "1.0002"),
        ],
    };
    [&everywhere, own].concat()
}

database_tests!(
    fn both_engines_and_the_script_agree_over_any_loads(w: &Warehouse) {
        let cases = [(Kind::Sqlite, 100), (Kind::Postgres, 30)]
            .into_iter()
            .find(|(kind, _)| *kind == w.kind())
            .map_or(2, |(_, cases)| cases);
        let settings: Vec<_> = SETTINGS.iter().map(|choices| select(*choices)).collect();
        let strategy = (
            select(vec!["date", "timestamp"]),
            settings,
            any::<bool>(),
            vec(load(), 2..6),
        );
        for_cases(
            cases,
            0xE9,
            strategy,
            |(time_type, settings, from_table, loads)| {
                compare(w, time_type, &settings, from_table, &loads);
            },
        );
    }

    fn a_refusal_names_its_rows_and_counts_them_all(w: &Warehouse) {
        let conflicts: String = (1..=7).map(|n| format!("\n S3 | NULL | M{n}")).collect();
        staged_stores(
            w,
            &format!(
                "code | opened | manager \n S1 | 1999-09-09 | Mia \n NULL | NULL | Zoe{conflicts}"
            ),
        );
        w.run(&["dim.toml", "--engine", "database", "--outputs", "out"])
            .refuses("fixed 1, rejected 1, new 1, duplicate 6")
            .says(&[
                "2001-05-01",
                "1999-09-09",
                "code is NULL",
                "6 rows were in conflict",
            ]);
        assert_eq!(w.read("out/dim/duplicate.csv").lines().count(), 7);
    }

    fn a_script_reads_the_clock_when_it_runs(w: &Warehouse) {
        staged_stores(
            w,
            "code | opened | manager | region \n S1 | 2001-05-01 | Mia | West",
        );
        assert!(run_script(w, &[]) && run_script(w, &[]));
        w.holds(
            "$dim a join $dim b on a.ends = b.starts where a.ends > '2025-01-01'",
            "a.region | b.region \n East | West",
        );
    }

    fn values_are_converted_in_the_database_as_they_are_here(w: &Warehouse) {
        w.create(
            "$staging",
            "nr bigint, price decimal(12,4), whole decimal(9,2), seen timestamp, label integer",
        );
        w.fill(
            "$staging",
            "nr | price   | whole | seen                | label
             1  | 10.005  | 7.00  | 2024-02-29 23:59:59 | 12
             2  | 999.995 | 1     | NULL                | NULL
             3  | 1       | 7.50  | NULL                | NULL
             4  | 1       | 40000 | NULL                | NULL
             5  | 1       | 1     | NULL                | 1234",
        );
        w.create(
            "$dim",
            "nr integer, price decimal(5,2), whole smallint, seen date, label varchar(3)",
        );
        w.configure(
            "source = { file = '-', table = '$staging', max_rejected = 4 }
             columns = { nr = 'key', price = 'changing', whole = 'changing', seen = 'changing', label = 'changing' }",
        );
        let outcome = w.run(&["dim.toml", "--engine", "database"]);
        outcome
            .gives("new 1, rejected 4")
            .never_shows("passed through");
        w.after("nr | price | whole | seen | label \n 1 | 10.01 | 7 | 2024-02-29 | 12");
        w.run(&["dim.toml"]).gives("unchanged 1, rejected 4");
    }

    fn the_least_difference_in_any_type_is_a_change(w: &Warehouse) {
        let pairs = near_pairs(w.kind());
        let columns: String = pairs
            .iter()
            .zip(0..)
            .map(|((ty, ..), at)| format!(", c{at} {ty}"))
            .collect();
        for (table, is_source) in [("$dim", false), ("$staging", true)] {
            w.create_native(table, &format!("nr integer{columns}"));
            // Each row but the last differs in one column.
            for row in 0..=pairs.len() {
                let value = |(at, (_, old, new))| if is_source && at == row { new } else { old };
                let values: Vec<&str> = pairs.iter().copied().enumerate().map(value).collect();
                w.execute(&format!(
                    "insert into {table} values ({row}, {})",
                    values.join(", ")
                ));
            }
        }
        let roles: String = (0..pairs.len())
            .map(|at| format!(", c{at} = 'changing'"))
            .collect();
        w.configure(&format!(
            "source = {{ file = '-', table = '$staging' }} \n columns = {{ nr = 'key'{roles} }}"
        ));
        let counts = format!("changing {}, unchanged 1", pairs.len());
        w.call(&["run", "dim.toml", "--json", "--dry-run"])
            .gives(&counts);
        w.run(&["dim.toml", "--engine", "database"]).gives(&counts);
        w.run(&["dim.toml"])
            .gives(&format!("unchanged {}", pairs.len() + 1));
    }

    fn a_small_source_finds_its_members_in_a_large_indexed_table(w: &Warehouse) {
        w.stores_in_use("");
        w.execute("create index $by_code on $dim (code, ends)");
        for first in [0, 600] {
            w.before(&format!(
                "code{}",
                (first..first + 600)
                    .map(|n| format!("\nF{n}"))
                    .collect::<String>()
            ));
        }
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,West", "F1199,,,", "O'S,,,"])
            .gives("historical 1, unchanged 1, new 1");
    }
);

#[test]
fn a_script_refuses_settings_by_name() {
    let w = Warehouse::sqlite();
    w.stores("history.effective = 'at' \n lookup = [{ table = 't', match = { a = 'a' }, take = { b = 'b' } }]");
    let refusal = w.call(&["sql", "dim.toml"]);
    for setting in ["history.effective", "lookup"] {
        assert!(refusal.exits(2).stderr.contains(setting), "{refusal}");
    }
}

#[test]
fn a_script_goes_to_a_file_that_the_config_does_not_need() {
    let w = &Warehouse::sqlite();
    staged_stores(w, "code \n S3");
    w.configure("columns.region = { role = 'historical', default = 'Öst' }");
    assert_eq!(
        w.call(&["sql", "dim.toml", "--out", "load.sql"])
            .exits(0)
            .stdout,
        ""
    );
    assert_eq!(w.read("load.sql"), w.call(&["sql", "dim.toml"]).stdout);
    w.call(&["check", "dim.toml", "--repair-sql", "--out", "repair.sql"])
        .exits(0);
    assert!(w.read("repair.sql").contains("CREATE INDEX"));
    for needed in ["dim.toml", "warehouse.db"] {
        assert!(
            w.call(&["sql", "dim.toml", "--out", needed])
                .exits(2)
                .stderr
                .contains("would replace")
        );
    }
}
