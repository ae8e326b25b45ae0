//! Random damage to good input, for the parsers that are dimwiz's own. `PROPTEST_CASES` makes a run longer, and
//! `PROPTEST_RNG_SEED` another one.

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

/// Checks samples in which a few stretches are replaced by one of `pieces`, or by any character.
fn fuzz(samples: &[&str], pieces: &str, check: impl Fn(&str) -> Result<(), TestCaseError>) {
    let owned = |texts: &[&str]| {
        texts
            .iter()
            .map(|text| text.to_string())
            .collect::<Vec<_>>()
    };
    let pieces: Vec<&str> = pieces
        .split('¦')
        .chain(["", " ", "\n", "\0", "é", "😀", "9999999999999999999999"])
        .collect();
    let piece = prop_oneof![4 => select(owned(&pieces)), 1 => any::<char>().prop_map(String::from)];
    let edits = vec(
        (any::<Index>(), prop_oneof![0..2_usize, 0..12_usize], piece),
        1..6,
    );
    let damaged = (select(owned(samples)), edits).prop_map(|(mut text, edits)| {
        for (at, length, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &piece);
        }
        text
    });
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(8);
    }
    TestRunner::new(config)
        .run(&damaged, |text| check(&text))
        .unwrap_or_else(|failure| panic!("{failure}"));
}

fn with_context<T>(folder: &Path, job: impl FnOnce(Context<'_>) -> T) -> T {
    let mut variables = Variables::default();
    variables.set("PW", "hunter2");
    job(Context {
        folder,
        variables: &variables,
        cancel: &Cancel::default(),
    })
}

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
    fuzz(
        &samples.split('¦').collect::<Vec<_>>(),
        "0¦9¦-¦+¦.¦,¦:¦/¦e¦E-¦E38¦T¦Z¦(¦)¦%¦€¦\u{a0}¦AM¦60¦24¦Feb",
        |text| {
            for ty in kinds.iter().map(|kind| ColumnType::new("t", kind.clone())) {
                for spelling in [Spelling::default(), german] {
                    let Ok(value) = ty.convert(Value::text(text), &spelling) else {
                        continue;
                    };
                    if !value.is_null() {
                        prop_assert_eq!(
                            ty.convert(Value::text(value.to_string()), &plain),
                            Ok(value),
                            "{:?}",
                            ty.kind
                        );
                    }
                }
            }
            Ok(())
        },
    );
}

#[test]
fn a_connection_is_read_or_refused_without_its_password() {
    let samples = [
        "postgres://me:${PW}@host:5432/db?sslmode=require&options=-c%20a%3D1",
        r"mssql://me:${PW}@host\instance/db?ca_file=ca.pem",
        "mssql://[::1]:1500?database=db&user=me&password=${PW}",
        "Data Source=tcp:host,1433;Initial Catalog='a;b';User ID=me;Password=\"${PW}\";Provider=SQLNCLI11.1",
        "Driver={ODBC Driver 18};Server=(local);UID=me;PWD={${PW}};Encrypt=no",
    ];
    fuzz(
        &samples,
        r#";¦=¦'¦"¦{¦}¦}}¦${¦@¦:¦/¦\¦?¦&¦%¦%FF¦[¦]¦,¦Port=¦Password="#,
        |text| {
            // Damage to the name before a password can make it another setting's value.
            let is_named = [
                ":${PW}@",
                "password=${PW}",
                ";Password=\"${PW}",
                ";PWD={${PW}",
            ]
            .iter()
            .any(|form| text.contains(form));
            if let Err(error) =
                with_context(Path::new(""), |context| Connection::parse(text, context))
            {
                prop_assert!(
                    !is_named || !said(&error).contains("hunter2"),
                    "{}",
                    said(&error)
                );
            }
            if let Ok(parts) = Parts::parse(text) {
                parts.written();
            }
            Ok(())
        },
    );
}

#[test]
fn a_query_is_split_into_tokens_without_loss() {
    let samples = [
        "select 'it''s', [a]]b], \"c\", E'\\'', $q$ @x $q$ /* /* */ */ from t where a > @PW order by 1; -- end",
        "declare @t table (a int); insert @t exec Changes @Since = @PW; with c as (select 1 a) select * from c",
    ];
    fuzz(
        &samples,
        r#"'¦"¦[¦]¦`¦--¦/*¦*/¦$¦$$¦@¦@PW¦;¦(¦)¦\¦?¦E'"#,
        |text| {
            for dialect in [Dialect::Sqlite, Dialect::Postgres, Dialect::SqlServer] {
                prop_assert_eq!(Query::new(text).tokens(dialect).collect::<String>(), text);
                if let Ok(query) = with_context(Path::new(""), |context| {
                    Query::written(text, dialect, context.variables)
                }) {
                    let _ = (
                        query.with_literals(dialect),
                        query.can_nest(dialect),
                        query.is_ordered(dialect),
                    );
                }
            }
            Ok(())
        },
    );
}

#[test]
fn a_config_is_read_or_refused_with_a_remedy() {
    let samples = [include_str!("../assets/demo/employees.toml")];
    fuzz(
        &samples,
        r#"'¦"¦[¦]¦[[¦{¦}¦=¦.¦\¦#¦,¦-1¦true¦9999-12-31¦= { null = true }¦${"#,
        |text| {
            if let Err(error) = ConfigFile::parse(Path::new("a.toml"), text.into()) {
                prop_assert!(!error.hints().is_empty(), "{}", error.message());
            }
            Ok(())
        },
    );
}

#[test]
fn a_delimited_file_gives_rows_as_wide_as_its_header() {
    let folder = tempfile::tempdir().expect("a folder");
    let samples = [
        "code,name,price\nS1,\"Li, \"\"Bo\"\"\",1.5\nS2,\"Far\nNorth\",2\nTotal,,3.5\n",
        "sep=;\r\nStores\r\n\r\ncode;name\r\n----;----\r\nS1; Zoë \r\n\r\n(1 row affected)\r\n",
    ];
    fuzz(
        &samples,
        ",¦;¦\t¦|¦\"¦\"\"¦\r¦\r\n¦\u{feff}¦=¦sep=¦Total¦code¦-",
        |text| {
            std::fs::write(folder.path().join("a.csv"), text).expect("a file");
            let source = Source {
                file: Some("a.csv".into()),
                ..Source::default()
            };
            let read = with_context(folder.path(), |context| {
                let reader = Reader::open(&source, Wanted::ALL, context, None)?;
                let width = reader.columns.len();
                reader.read(None, &mut |row| {
                    assert_eq!(row.cells.count(), width);
                    Ok(ControlFlow::Continue(()))
                })
            });
            prop_assert!(read.err().is_none_or(|error| !error.hints().is_empty()));
            Ok(())
        },
    );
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
    fuzz(&samples.each_ref().map(String::as_str), pieces, |text| {
        let package = folder.path().join("p.dtsx");
        std::fs::write(&package, text).expect("a file");
        let import = Import::read(&[package], folder.path());
        prop_assert!(import.write(true).is_ok());
        for config in &import.configs {
            let file = ConfigFile::read(&config.path)
                .map_err(|error| TestCaseError::fail(said(&error)))?;
            prop_assert!(
                !(text.contains(";Password=plain-secret") && file.text.contains("plain-secret")),
                "{}",
                file.text
            );
        }
        Ok(())
    });
}
