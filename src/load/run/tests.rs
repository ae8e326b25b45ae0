//! Applying a change set and then its inverse gives the table back.

use std::fmt::Write;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::run;
use crate::config::{ConfigFile, Variables};
use crate::database::{Database, Query};
use crate::dimension::{Opened, lock_timeout};
use crate::load::apply::{AddedKeys, apply_changes};
use crate::load::changes::{ChangeKind, ChangeSet};
use crate::load::options::{Allowed, Mode, Options};
use crate::progress::{Cancel, Progress};

const KINDS: [ChangeKind; 3] = [ChangeKind::Added, ChangeKind::Updated, ChangeKind::Removed];

/// A store, the day of its row, its manager and its region. The region "gone" marks a deletion.
type Change = (u8, u8, &'static str, &'static str);

#[derive(Clone, Debug)]
struct Case {
    has_surrogate_key: bool,
    is_dated: bool,
    expires_missing: bool,
    all_versions: bool,
    loads: Vec<Vec<Change>>,
}

prop_compose! {
    fn cases()(
        [has_surrogate_key, is_dated, expires_missing, all_versions] in any::<[bool; 4]>(),
        loads in vec(vec((0..8_u8, 1..28_u8, select(vec!["", "Ann", "Bo"]), select(vec!["N", "S", "E", "gone"])), 1..14), 4),
    ) -> Case {
        Case { has_surrogate_key, is_dated, expires_missing, all_versions, loads }
    }
}

impl Case {
    fn config(&self, connection: &str, table: &str) -> String {
        let mut text = format!(
            "version = 1
             source = {{ file = 'source.csv', duplicates = 'last', max_rejected = 99, deleted = {{ column = 'region', value = 'gone' }} }}
             columns = {{ code = 'key', manager = 'changing', region = {{ role = 'historical', current_column = 'now_in' }} }}
             changing.all_versions = {}
             audit = {{ created = 'made', updated = 'touched' }}
             dimension.connection = '{connection}'
             dimension.table = '{table}'
             dimension.slice = {{ origin = 'CRM' }}
             history.start = 'starts'
             history.end = 'ends'
             history.version = 'nr'\n",
            self.all_versions
        );
        if self.has_surrogate_key {
            text += "dimension.surrogate_key = 'id'\n";
        }
        if self.is_dated {
            text += "history.effective = 'day'\n";
        }
        if self.expires_missing {
            text += "missing.action = 'expire'\n";
        }
        text
    }
}

/// Gives how many rows were added, updated and removed in all.
fn check(case: &Case, folder: &Path, connection: &str, timestamp: &str) -> [u64; 3] {
    let table = format!("inverse_{}", std::process::id());
    let file =
        ConfigFile::parse(&folder.join("dim.toml"), case.config(connection, &table)).unwrap();
    let variables = Variables::default();
    let cancel = Cancel::default();
    let context = file.context(&variables, &cancel);
    let mut database = crate::database::connect(connection, context).unwrap();
    let create = format!(
        "CREATE TABLE {table} (id int NULL, code varchar(9) NOT NULL, origin varchar(9) NOT NULL, manager varchar(9) NULL,
         region varchar(9) NULL, now_in varchar(9) NULL, starts date NULL, ends date NULL, nr int NULL,
         made {timestamp} NULL, touched {timestamp} NULL)"
    );
    database
        .execute(&Query::new(format!("DROP TABLE IF EXISTS {table}")))
        .unwrap();
    database.execute(&Query::new(create)).unwrap();

    let mut counts = [0; 3];
    for (month, rows) in (2..).zip(&case.loads) {
        let changes = plan(&file, rows, month);
        let before = contents(&table, database.as_mut());
        apply(&file, &changes);
        let after = contents(&table, database.as_mut());
        assert_eq!(after != before, changes.rows().count() > 0);

        let inverse = through_bytes(&changes).inverted();
        apply(&file, &inverse);
        assert_eq!(contents(&table, database.as_mut()), before);
        apply(&file, &inverse.inverted());
        assert_eq!(contents(&table, database.as_mut()), after);
        for (count, kind) in counts.iter_mut().zip(KINDS) {
            *count += inverse.count(kind) + changes.count(kind);
        }
    }
    database
        .execute(&Query::new(format!("DROP TABLE {table}")))
        .unwrap();
    counts
}

fn apply(file: &ConfigFile, changes: &ChangeSet) {
    let variables = Variables::default();
    let progress = Progress::default();
    let Opened {
        mut database, spec, ..
    } = Opened::new(file, file.context(&variables, &progress.cancel)).unwrap();
    database
        .begin_writing(&[&spec.table], lock_timeout(None))
        .unwrap();
    apply_changes(
        changes,
        &mut AddedKeys::default(),
        false,
        database.as_mut(),
        &progress,
    )
    .unwrap();
    database.commit().unwrap();
}

fn plan(file: &ConfigFile, rows: &[Change], month: u8) -> ChangeSet {
    let mut csv = String::from("code,day,manager,region\n");
    for (store, day, manager, region) in rows {
        writeln!(csv, "S{store},2024-01-{day:02},{manager},{region}").unwrap();
    }
    let path = file.path.with_file_name("source.csv");
    std::fs::write(&path, csv).unwrap();
    // A file that has only just been written would be waited for.
    std::fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let options = Options {
        mode: Mode::DryRun,
        as_of: Some(format!("2024-{month:02}-01").parse().unwrap()),
        allowed: Allowed {
            missing: true,
            mass_change: true,
        },
        ..Options::default()
    };
    let mut outcome = run(std::slice::from_ref(file), &options, &Progress::default());
    assert_eq!(outcome.error, None);
    outcome.plans.remove(0).changes
}

fn through_bytes(changes: &ChangeSet) -> ChangeSet {
    let mut bytes = Vec::new();
    changes.write_to(&mut bytes).unwrap();
    let read = |bytes| ChangeSet::read_from(changes.spec.clone(), changes.step, bytes);
    assert!(read(&bytes[..bytes.len() - 1]).is_none());
    read(&bytes).unwrap()
}

fn contents(table: &str, database: &mut dyn Database) -> Vec<String> {
    let rows = database
        .rows(&Query::new(format!("SELECT * FROM {table}")))
        .unwrap();
    let mut rows: Vec<String> = rows.iter().map(|row| format!("{row:?}")).collect();
    rows.sort();
    rows
}

fn check_cases(count: u32, connection: &str, timestamp: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("warehouse.db"), "").unwrap();
    let config = Config {
        cases: count,
        rng_seed: RngSeed::Fixed(0x5CD),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let totals = std::cell::Cell::new([0; 3]);
    let checked = TestRunner::new(config).run(&cases(), |case| {
        let counts = check(&case, folder.path(), connection, timestamp);
        totals.set(std::array::from_fn(|at| totals.get()[at] + counts[at]));
        Ok(())
    });
    checked.unwrap();
    assert!(
        totals.get().iter().all(|total| *total > u64::from(count)),
        "{totals:?}"
    );
}

#[test]
fn the_inverse_gives_the_table_back() {
    check_cases(48, "sqlite:warehouse.db", "timestamp");
}

#[test]
#[ignore = "needs a server in DIMWIZ_TEST_POSTGRES"]
fn the_inverse_gives_the_table_back_on_postgres() {
    check_cases(
        16,
        &std::env::var("DIMWIZ_TEST_POSTGRES").unwrap(),
        "timestamp(3)",
    );
}

#[test]
#[ignore = "needs a server in DIMWIZ_TEST_SQLSERVER"]
fn the_inverse_gives_the_table_back_on_sqlserver() {
    check_cases(
        3,
        &std::env::var("DIMWIZ_TEST_SQLSERVER").unwrap(),
        "datetime2(3)",
    );
}
