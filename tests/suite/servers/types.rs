//! Every type, with seeded random values and the extremes. The server's own reading of each value
//! is the reference.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::is_babelfish;
use crate::harness::{Kind, TODAY, Warehouse};

const SEED: u64 = 38;
const ROWS: usize = 20;

/// A type, a pattern for its values, and its extremes. In a pattern, `<d>` is a date and `<t>` a
/// time of day.
type Case = (&'static str, &'static str, &'static [&'static str]);

const TEXT: &str = "[a-zA-Z0-9',;%_éЖ中😀]{1,8}";
const WESTERN: &str = "[a-zA-Z0-9'éü€]{1,8}";
const BYTES: &str = "0x([0-9a-f]{2}){1,8}";
const UUID: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const LONG_TEXT: &str = "[a-zé中]{4001,4100}";
const LONG_BYTES: &str = "0x([0-9a-f]{2}){8001,8100}";

const COMMON: &[Case] = &[
    ("smallint", "-?[1-9][0-9]{0,3}", &["-32768", "32767"]),
    (
        "integer",
        "-?[1-9][0-9]{0,8}",
        &["-2147483648", "2147483647"],
    ),
    (
        "bigint",
        "-?[1-9][0-9]{0,17}",
        &["-9223372036854775808", "9223372036854775807"],
    ),
    (
        "decimal(9,2)",
        r"-?[1-9][0-9]{0,5}\.[0-9]{1,5}",
        &["9999999.99", "-0.01", "0", "10.005"],
    ),
    (
        "decimal(38,0)",
        "-?[1-9][0-9]{0,37}",
        &["99999999999999999999999999999999999999"],
    ),
    (
        "numeric(38,10)",
        r"-?[1-9][0-9]{0,27}\.[0-9]{10}",
        &["-0.0000000001", "10000", "0.0001"],
    ),
    (
        "decimal(38,38)",
        r"-?0\.[0-9]{38}",
        &["-0.99999999999999999999999999999999999999"],
    ),
    (
        "real",
        r"-?[1-9]\.[0-9]{1,8}e-?[12]?[0-9]",
        &["3.4e38", "0.1", "0"],
    ),
    (
        "double precision",
        r"-?[1-9]\.[0-9]{1,16}e-?[12]?[0-9]{2}",
        &["1.7976931348623157e308", "0.1"],
    ),
    ("date", "<d>", &["0001-01-01", "9999-12-31", "2024-02-29"]),
    ("time(0)", "<t>", &["00:00:00", "23:59:59"]),
    ("time(6)", r"<t>\.[0-9]{6}", &["23:59:59.999999"]),
    ("char(8)", WESTERN, &[]),
    ("varchar(8)", WESTERN, &[]),
];

const OF_POSTGRES: &[Case] = &[
    ("boolean", "[01]", &[]),
    ("numeric", r"-?[1-9][0-9]{0,15}\.[0-9]{1,15}", &["0"]),
    (
        "money",
        r"-?[1-9][0-9]{0,15}\.[0-9]{2}",
        &["92233720368547758.07", "-92233720368547758.08"],
    ),
    ("varchar(8)", TEXT, &[]),
    ("text", LONG_TEXT, &[]),
    ("bytea", BYTES, &[]),
    ("bytea", LONG_BYTES, &[]),
    (
        "timestamp",
        r"<d> <t>\.[0-9]{6}",
        &["0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"],
    ),
    ("timestamp(0)", "<d> <t>", &[]),
    ("timestamptz", r"<d> <t>\.[0-9]{6}[+-]0[0-9]:[03]0", &[]),
    ("uuid", UUID, &[]),
    ("$amount", r"[1-9][0-9]{0,5}\.[0-9]{1,5}", &[]),
    ("$label", TEXT, &[]),
];

const OF_SQL_SERVER: &[Case] = &[
    ("bit", "[01]", &[]),
    ("tinyint", "1?[1-9][0-9]?", &["0", "255"]),
    (
        "money",
        r"-?[1-9][0-9]{0,13}\.[0-9]{4}",
        &["922337203685477.5807", "-922337203685477.5808"],
    ),
    (
        "smallmoney",
        r"-?[1-9][0-9]{0,4}\.[0-9]{4}",
        &["214748.3647", "-214748.3648"],
    ),
    ("nchar(16)", TEXT, &[]),
    ("nvarchar(16)", TEXT, &[]),
    ("nvarchar(max)", LONG_TEXT, &[]),
    ("varchar(max)", "[a-zé]{8001,8100}", &[]),
    ("binary(8)", BYTES, &[]),
    ("varbinary(8)", BYTES, &[]),
    ("varbinary(max)", LONG_BYTES, &[]),
    (
        "datetime",
        r"<d> <t>\.[0-9]{2}[037]",
        &["1753-01-01 00:00:00", "9999-12-31 23:59:59.997"],
    ),
    (
        "smalldatetime",
        "(19[0-9]|20[0-6])[0-9]-0[1-9]-1[0-9] 1[0-9]:[0-5][0-9]:00",
        &["2079-06-06 23:59:00"],
    ),
    ("datetime2(0)", "<d> <t>", &["0001-01-01 00:00:00"]),
    (
        "datetime2(6)",
        r"<d> <t>\.[0-9]{6}",
        &["9999-12-31 23:59:59.999999"],
    ),
    (
        "datetimeoffset(6)",
        r"<d> <t>\.[0-9]{6}[+-]0[0-9]:[03]0",
        &[],
    ),
    ("uniqueidentifier", UUID, &[]),
    ("$amount", r"[1-9][0-9]{0,5}\.[0-9]{1,5}", &[]),
    ("$label", TEXT, &[]),
];

/// Babelfish keeps six digits of a second.
const BEYOND_BABELFISH: &[Case] = &[
    ("time(7)", r"<t>\.[0-9]{7}", &["23:59:59.9999999"]),
    (
        "datetime2(7)",
        r"<d> <t>\.[0-9]{7}",
        &["9999-12-31 23:59:59.9999999"],
    ),
    (
        "datetimeoffset(7)",
        r"<d> <t>\.[0-9]{7}[+-]0[0-9]:[03]0",
        &[],
    ),
];

/// Rows of values for columns `c0`, `c1` and so on. An empty value is NULL.
struct Sample {
    cases: Vec<Case>,
    rows: Vec<Vec<String>>,
}

impl Sample {
    fn new(cases: Vec<Case>, seed: u64) -> Self {
        let mut runner = TestRunner::new(Config {
            rng_seed: RngSeed::Fixed(seed),
            ..Config::default()
        });
        let mut value = |(_, pattern, extremes): &Case, row: usize| {
            let pattern = pattern
                .replace(
                    "<d>",
                    "(1[89]|[2-8][0-9])[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])",
                )
                .replace("<t>", "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]");
            let values = prop_oneof![1 => Just(String::new()), 7 => proptest::string::string_regex(&pattern).unwrap()];
            extremes.get(row).map_or_else(
                || values.new_tree(&mut runner).unwrap().current(),
                ToString::to_string,
            )
        };
        let rows = (0..ROWS)
            .map(|row| cases.iter().map(|case| value(case, row)).collect())
            .collect();
        Self { cases, rows }
    }

    fn each_column(&self, spelled: impl Fn(usize, &str) -> String) -> String {
        self.cases
            .iter()
            .enumerate()
            .map(|(at, (ty, ..))| spelled(at, ty))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn create(&self, w: &Warehouse, table: &str) {
        w.create_native(
            table,
            &format!(
                "nr integer, {}",
                self.each_column(|at, ty| format!("c{at} {ty} null"))
            ),
        );
    }

    fn configure(&self, w: &Warehouse) {
        w.configure(&format!(
            "columns = {{ nr = 'key', {} }}",
            self.each_column(|at, _| format!("c{at} = 'changing'"))
        ));
    }

    fn write_csv(&self, w: &Warehouse) {
        let mut csv = csv::Writer::from_path(w.path("source.csv")).unwrap();
        csv.write_record(format!("nr, {}", self.each_column(|at, _| format!("c{at}"))).split(", "))
            .unwrap();
        for (nr, row) in self.rows.iter().enumerate() {
            csv.write_record([&nr.to_string()].into_iter().chain(row))
                .unwrap();
        }
    }

    /// Has the server read the values from literals.
    fn insert(&self, w: &Warehouse, table: &str) {
        let literal = |ty: &str, value: &str| match value.strip_prefix("0x") {
            _ if value.is_empty() => "null".into(),
            Some(hex) if ty == "bytea" => format!("'\\x{hex}'"),
            Some(_) if ty.contains("binary") => value.into(),
            _ if ty.starts_with("datetimeoffset") => format!("'{value}'"),
            _ => format!("{}'{}'", w.either("", "N"), value.replace('\'', "''")),
        };
        for (nr, row) in self.rows.iter().enumerate() {
            w.execute(&format!(
                "insert into {table} values ({nr}, {})",
                self.each_column(|at, ty| literal(ty, &row[at]))
            ));
        }
    }

    #[track_caller]
    fn assert_same(&self, w: &Warehouse, table: &str, reference: &str) {
        // The harness's driver would round money to a float.
        let columns = self.each_column(|at, ty| match ty.ends_with("money") {
            true => format!("cast(c{at} as decimal(21,4))"),
            false => format!("c{at}"),
        });
        let [found, wanted] = [table, reference]
            .map(|table| w.query(&format!("select {columns} from {table} order by nr")));
        assert_eq!(found.len(), wanted.len());
        let cells = found
            .iter()
            .flatten()
            .zip(wanted.iter().flatten())
            .zip(self.cases.iter().cycle());
        let wrong = cells.filter(|((found, wanted), _)| found != wanted);
        let wrong: Vec<_> = wrong
            .map(|((found, wanted), (ty, ..))| format!("{ty}: {found:?}, not {wanted:?}"))
            .collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

/// A dimension with a column of every type, and `$reference`, which holds the sample.
fn every_type(w: &Warehouse) -> Sample {
    for (name, postgres, sqlserver) in [
        ("$amount", "decimal(9,2)", "decimal(9,2)"),
        ("$label", "varchar(8)", "nvarchar(16)"),
    ] {
        w.execute(&w.either(
            format!("create domain {name} as {postgres}"),
            format!("create type {name} from {sqlserver}"),
        ));
        w.afterwards(&format!("drop type {name}"));
    }
    let more = if w.kind() == Kind::SqlServer && !is_babelfish(w) {
        BEYOND_BABELFISH
    } else {
        &[]
    };
    let sample = Sample::new(
        [COMMON, w.either(OF_POSTGRES, OF_SQL_SERVER), more].concat(),
        SEED,
    );
    sample.create(w, "$dim");
    sample.create(w, "$reference");
    sample.insert(w, "$reference");
    sample.configure(w);
    sample
}

#[track_caller]
fn load(w: &Warehouse, output: &str) {
    w.call(&["run", "dim.toml", "--json"])
        .gives(&format!("{output} {ROWS}"));
}

fn read_from(w: &Warehouse, source: &Warehouse, table: &str) {
    let (table, connection) = (source.expand(table), source.connection());
    w.configure(&format!(
        "source = {{ file = '-', table = '{table}', connection = '{connection}' }}"
    ));
}

tests_on!([postgres, sqlserver]
    fn every_type_is_added_and_overwritten_exactly_from_a_file(w: &Warehouse) {
        let sample = every_type(w);
        sample.write_csv(w);
        load(w, "new");
        sample.assert_same(w, "$dim", "$reference");
        load(w, "unchanged");

        let mut next = Sample::new(sample.cases, SEED + 1);
        next.rows.reverse();
        w.execute("delete from $reference");
        next.insert(w, "$reference");
        next.write_csv(w);
        load(w, "changing");
        next.assert_same(w, "$dim", "$reference");
        load(w, "unchanged");
    }

    fn every_type_is_added_exactly_among_many_rows(w: &Warehouse) {
        let mut sample = every_type(w);
        sample.rows = vec![sample.rows; 10].concat();
        sample.write_csv(w);
        w.call(&["run", "dim.toml", "--json"]).gives(&format!("new {}", 10 * ROWS));
        w.execute(&format!("delete from $dim where nr >= {ROWS}"));
        sample.assert_same(w, "$dim", "$reference");
    }

    fn every_type_is_copied_exactly_from_a_table(w: &Warehouse) {
        let sample = every_type(w);
        w.configure("source = { file = '-', table = '$reference' }");
        load(w, "new");
        sample.assert_same(w, "$dim", "$reference");
        load(w, "unchanged");
    }

    fn every_type_comes_back_from_text_columns_in_another_database(w: &Warehouse) {
        let (sample, other) = (every_type(w), Warehouse::sqlite());
        other.create("$dim", &format!("nr integer, {}", sample.each_column(|at, _| format!("c{at} text"))));
        sample.configure(&other);
        read_from(&other, w, "$reference");
        load(&other, "new");
        read_from(w, &other, "$dim");
        load(w, "new");
        sample.assert_same(w, "$dim", "$reference");
    }

    fn xml_is_written_and_carried(w: &Warehouse) {
        w.stores_with("given xml, kept xml, unmapped xml, live boolean", "history.flag = 'live'");
        w.configure("columns = { given = 'untracked', kept = 'carried' }");
        w.before("code | region | given | kept | unmapped | live \n S1 | North | <a>1</a> | <b>é</b> | <c>3</c> | 1");
        let source = "code,opened,manager,region,given \n S1,,,East,<a>2</a>";
        w.load(TODAY, source).gives("historical 1");
        w.holds("$dim where region = 'East'", "given | kept | unmapped \n <a>2</a> | <b>é</b> | <c>3</c>");
        }

    fn another_type_cannot_be_compared(w: &Warehouse) {
        let ty = w.either("point", "sql_variant");
        w.stores_with(&format!("given {ty}, live boolean"), "history.flag = 'live'");
        w.configure("columns.given = 'changing'");
        w.load(TODAY, "code,opened,manager,region,given \n S1,,,East,").exits(2).says(&["given", ty, "untracked"]);
    }
);

#[test]
#[ignore = "needs both DIMWIZ_TEST_POSTGRES and DIMWIZ_TEST_SQLSERVER"]
fn each_server_feeds_the_other() {
    let (one, other) = (
        Warehouse::on(Kind::Postgres),
        Warehouse::on(Kind::SqlServer),
    );
    let sample = Sample::new(COMMON.to_vec(), SEED);
    for w in [&one, &other] {
        sample.create(w, "$dim");
        sample.create(w, "$reference");
        sample.insert(w, "$reference");
        sample.configure(w);
    }
    for (w, source) in [(&one, &other), (&other, &one)] {
        read_from(w, source, "$reference");
        load(w, "new");
        sample.assert_same(w, "$dim", "$reference");
        load(w, "unchanged");
    }
}
