//! Random damage to good input, for the parsers that are dimwiz's own. `PROPTEST_CASES` makes a run
//! longer, and `PROPTEST_RNG_SEED` another one.
//!
//! Most assertions apply only to input that is accepted, or only to input that is refused. So each
//! test counts how often it reached them, and asserts a floor far below the usual count.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::choices::{DateOrder, DecimalMark};
use crate::config::{ConfigFile, Context, Source, Variables};
use crate::database::{Connection, Dialect, Parts, Query};
use crate::error::Error;
use crate::import::Import;
use crate::progress::Cancel;
use crate::source::{Reader, Wanted};
use crate::value::time::{MILLISECOND, Precision};
use crate::value::{ColumnType, Kind, Spelling, Value};

/// The floors are set for a run of this length.
const FEWEST_CASES: u32 = 256;
const COMMON_PIECES: [&str; 7] = ["", " ", "\n", "\0", "é", "😀", "9999999999999999999999"];

/// Checks samples in which a few stretches are replaced by one of `pieces`, or by any character.
fn fuzz(samples: &[&str], pieces: &str, check: impl FnMut(&str) -> Result<(), TestCaseError>) {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    config.cases = config.cases.max(FEWEST_CASES);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(8);
    }
    let check = RefCell::new(check);
    let outcome =
        TestRunner::new(config).run(&damaged(samples, pieces), |text| check.borrow_mut()(&text));
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

fn damaged(samples: &[&str], pieces: &str) -> impl Strategy<Value = String> {
    let samples: Vec<String> = samples.iter().map(|text| text.to_string()).collect();
    let pieces: Vec<String> = pieces
        .split('¦')
        .chain(COMMON_PIECES)
        .map(String::from)
        .collect();
    let piece = prop_oneof![4 => select(pieces), 1 => any::<char>().prop_map(String::from)];
    let length = prop_oneof![0..2_usize, 0..12_usize];
    let edit = (any::<Index>(), length, piece);
    // After several edits, most input is refused at once.
    let edits = prop_oneof![vec(edit.clone(), 1), vec(edit, 2..6)];
    (select(samples), edits).prop_map(|(mut text, edits)| {
        for (at, length, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &piece);
        }
        text
    })
}

#[track_caller]
fn assert_floor(what: &str, checked: usize, floor: usize) {
    println!("{what}: {checked}");
    assert!(
        checked >= floor,
        "only {checked} {what} were checked, of at least {floor}"
    );
}

fn with_context<T>(folder: &Path, run: impl FnOnce(Context<'_>) -> T) -> T {
    let mut variables = Variables::default();
    variables.set("PW", "hunter2");
    run(Context {
        folder,
        variables: &variables,
        cancel: &Cancel::default(),
    })
}

/// All that an error shows.
fn said(error: &Error) -> String {
    let places = error
        .problems
        .iter()
        .filter_map(|problem| Some(problem.place.as_ref()?.text.as_str()));
    error.message() + &error.hints() + &places.collect::<String>()
}

#[test]
fn a_value_that_is_read_reads_the_same_when_written_out() {
    let kinds = [
        Kind::Bool,
        Kind::BIGINT,
        Kind::Int { min: 0, max: 255 },
        Kind::decimal(9, Some(2), true),
        Kind::decimal(38, Some(37), false),
        Kind::decimal(38, None, false),
        Kind::Real,
        Kind::Double,
        Kind::DATE,
        Kind::Time(Precision::Every(MILLISECOND)),
        Kind::timestamp(Precision::Every(MILLISECOND), false),
        Kind::timestamp(Precision::Every(1), true),
        Kind::Uuid,
        Kind::Bytes {
            max: Some(4),
            padded: true,
        },
        Kind::Untyped { numeric: true },
    ];
    let plain = Spelling {
        decimal: Some(DecimalMark::Point),
        ..Spelling::default()
    };
    let german = Spelling {
        date_order: Some(DateOrder::DayFirst),
        decimal: Some(DecimalMark::Comma),
        semicolons: true,
        ..Spelling::default()
    };
    let samples = "1,234.50¦-1.234,5¦($12)¦1.2345E3¦0¦TRUE¦2024-02-29¦9999-12-31T23:59:59.9999999+14:00¦31.01.2024 9:05 PM¦\
                   Jan 31, 2024¦0001-01-01 00:00-01:00¦23:59:59.9995¦20240131¦0x1F¦123e4567-e89b-12d3-a456-426614174000";
    let samples: Vec<&str> = samples.split('¦').collect();
    let pieces = "0¦9¦-¦+¦.¦,¦:¦/¦e¦E-¦E38¦T¦Z¦(¦)¦%¦€¦\u{a0}¦AM¦60¦24¦Feb";
    for kind in kinds {
        let ty = ColumnType::new("t", kind);
        // Damage leaves few values readable, and fewer still of a narrow kind.
        let readable: Vec<&str> = samples
            .iter()
            .copied()
            .filter(|text| !readings(&ty, text, german).is_empty())
            .collect();
        let mut values = 0;
        for samples in [&samples, &readable] {
            fuzz(samples, pieces, |text| {
                for value in readings(&ty, text, german) {
                    let again = ty.convert(Value::text(value.to_string()), &plain);
                    prop_assert_eq!(again, Ok(value), "{:?}", ty.kind);
                    values += 1;
                }
                Ok(())
            });
        }
        assert_floor(&format!("values of {:?}", ty.kind), values, 4);
    }
}

/// The values other than NULL that the text has in the default spelling and in another.
fn readings<'a>(ty: &ColumnType, text: &'a str, other: Spelling) -> Vec<Value<'a>> {
    [Spelling::default(), other]
        .iter()
        .filter_map(|spelling| ty.convert(Value::text(text), spelling).ok())
        .filter(|value| !value.is_null())
        .collect()
}

#[test]
fn a_connection_is_read_or_refused_without_its_password() {
    let samples = [
        "postgres://me:${PW}@host:5432/db?sslmode=require&options=-c%20a%3D1",
        r"mssql://me:${PW}@host\instance/db?ca_file=ca.pem",
        "mssql://[::1]:1500?database=db&user=me&password=${PW}",
        "Data Source=tcp:host,1433;Initial Catalog='a;b';User \
         ID=me;Password=\"${PW}\";Provider=SQLNCLI11.1",
        "Driver={ODBC Driver 18};Server=(local);UID=me;PWD={${PW}};Encrypt=no",
    ];
    let pieces = r#";¦=¦'¦"¦{¦}¦}}¦${¦@¦:¦/¦\¦?¦&¦%¦%FF¦[¦]¦,¦Port=¦Password="#;
    // Damage to the name before a password can make it another setting's value.
    let named_passwords = [
        ":${PW}@",
        "password=${PW}",
        ";Password=\"${PW}",
        ";PWD={${PW}",
    ];
    let mut refusals = 0;
    let mut rewritten = 0;
    fuzz(&samples, pieces, |text| {
        let connection = with_context(Path::new(""), |context| Connection::parse(text, context));
        if let Err(error) = connection
            && named_passwords.iter().any(|form| text.contains(form))
        {
            prop_assert!(!said(&error).contains("hunter2"), "{}", said(&error));
            refusals += 1;
        }
        if let Ok(parts) = Parts::parse(text) {
            parts.written();
            rewritten += 1;
        }
        Ok(())
    });
    assert_floor("refusals of a connection with a password", refusals, 40);
    assert_floor("rewritten connections", rewritten, 20);
}

#[test]
fn a_query_is_split_into_tokens_without_loss() {
    let samples = [
        "select 'it''s', [a]]b], \"c\", E'\\'', $q$ @x $q$ /* /* */ */ from t where a > @PW \
         order by 1; -- end",
        "declare @t table (a int); insert @t exec Changes @Since = @PW; with c as (select 1 a) \
         select * from c",
    ];
    let pieces = r#"'¦"¦[¦]¦`¦--¦/*¦*/¦$¦$$¦@¦@PW¦;¦(¦)¦\¦?¦E'"#;
    for dialect in [Dialect::Sqlite, Dialect::Postgres, Dialect::SqlServer] {
        let mut accepted = 0;
        fuzz(&samples, pieces, |text| {
            prop_assert_eq!(Query::new(text).tokens(dialect).collect::<String>(), text);
            let query = with_context(Path::new(""), |context| {
                Query::written(text, dialect, context.variables)
            });
            if let Ok(query) = query {
                // These only must not panic.
                let _ = query.with_literals(dialect);
                let _ = query.can_nest(dialect);
                let _ = query.is_ordered(dialect);
                accepted += 1;
            }
            Ok(())
        });
        assert_floor(&format!("queries for {dialect:?}"), accepted, 50);
    }
}

#[test]
fn a_config_is_read_or_refused_with_a_remedy() {
    let samples = [include_str!("../assets/demo/employees.toml")];
    let pieces = r#"'¦"¦[¦]¦[[¦{¦}¦=¦.¦\¦#¦,¦-1¦true¦9999-12-31¦= { null = true }¦${"#;
    let mut accepted = 0;
    let mut refusals = 0;
    fuzz(&samples, pieces, |text| {
        match ConfigFile::parse(Path::new("a.toml"), text.into()) {
            Ok(_) => accepted += 1,
            Err(error) => {
                prop_assert!(!error.hints().is_empty(), "{}", error.message());
                refusals += 1;
            }
        }
        Ok(())
    });
    assert_floor("accepted configs", accepted, 30);
    assert_floor("refusals of a config", refusals, 50);
}

#[test]
fn a_delimited_file_gives_rows_as_wide_as_its_header() {
    let folder = tempfile::tempdir().expect("a folder");
    let samples = [
        "code,name,price\nS1,\"Li, \"\"Bo\"\"\",1.5\nS2,\"Far\nNorth\",2\nTotal,,3.5\n",
        "sep=;\r\nStores\r\n\r\ncode;name\r\n----;----\r\nS1; Zoë \r\n\r\n(1 row affected)\r\n",
    ];
    let pieces = ",¦;¦\t¦|¦\"¦\"\"¦\r¦\r\n¦\u{feff}¦=¦sep=¦Total¦code¦-";
    let source = Source {
        file: Some("a.csv".into()),
        ..Source::default()
    };
    let mut rows = 0;
    let mut refusals = 0;
    fuzz(&samples, pieces, |text| {
        std::fs::write(folder.path().join("a.csv"), text).expect("a file");
        let read = with_context(folder.path(), |context| {
            let reader = Reader::open(&source, Wanted::ALL, context, None)?;
            let width = reader.columns.len();
            reader.read(None, &mut |row| {
                assert_eq!(row.cells.count(), width);
                rows += 1;
                Ok(ControlFlow::Continue(()))
            })
        });
        if let Err(error) = read {
            prop_assert!(!error.hints().is_empty());
            refusals += 1;
        }
        Ok(())
    });
    assert_floor("rows", rows, 200);
    assert_floor("refusals of a file", refusals, 5);
}

#[test]
fn a_package_gives_configs_that_can_be_read_and_hold_no_password() {
    let folder = tempfile::tempdir().expect("a folder");
    // Without the layout, more of the damage lands on what is read.
    let samples = [
        include_str!("../tests/packages/stores-2005.dtsx"),
        include_str!("../tests/packages/stores-2012.dtsx"),
        include_str!("../tests/packages/stores-2014.dtsx"),
    ]
    .map(|text| text.lines().map(str::trim).collect::<String>());
    let pieces =
        "(¦)¦[¦]¦'¦?¦:¦,¦.¦;¦=¦-¦#¦@¦$¦${¦_x¦1¦4¦ AND ¦ OR ¦NULL¦(DT_BOOL)¦&quot;¦&#10;¦&#x85;¦\\";
    let mut configs = 0;
    let mut with_password = 0;
    for sample in &samples {
        fuzz(&[sample], pieces, |text| {
            let package = folder.path().join("p.dtsx");
            std::fs::write(&package, text).expect("a file");
            let import = Import::read(&[package], folder.path());
            prop_assert!(import.write(true).is_ok());
            for config in &import.configs {
                let file = ConfigFile::read(&config.path)
                    .map_err(|error| TestCaseError::fail(said(&error)))?;
                configs += 1;
                if text.contains(";Password=plain-secret") {
                    prop_assert!(!file.text.contains("plain-secret"), "{}", file.text);
                    with_password += 1;
                }
            }
            Ok(())
        });
    }
    assert_floor("imported configs", configs, 60);
    assert_floor("configs of a package with a password", with_password, 15);
}
