//! A folder and a database for one test.
//!
//! Tests may share a server, so SQL and configs write a table as `$name`, which becomes a name of
//! the test's own. `$dim` is the dimension, `dim.toml` its config and `source.csv` its source.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use toml::{Table, Value};

use super::database::Database;
use super::drawing::{Drawing, draw, unindent};
use super::watchdog::Watchdog;
use super::{Kind, Outcome, Row};

const BASE_CONFIG: &str = r#"
    version = 1
    source = { file = "source.csv" }
    dimension = { connection = "${WAREHOUSE}", table = "$dim" }"#;

/// An undo looks into the journals of other tables, so none is dropped while one runs.
static UNDOS: RwLock<()> = RwLock::new(());
/// Those that are left for a later test to drop.
static SPENT_JOURNALS: Mutex<Vec<(Kind, String)>> = Mutex::new(Vec::new());

pub struct Warehouse {
    database: Database,
    folder: TempDir,
    prefix: String,
    tables: RefCell<Vec<String>>,
    cleanups: RefCell<Vec<String>>,
    _watchdog: Watchdog,
}

impl Warehouse {
    pub fn sqlite() -> Self {
        Self::on(Kind::Sqlite)
    }

    /// An empty warehouse on the same kind of database.
    pub fn another(&self) -> Self {
        Self::on(self.kind())
    }

    pub fn on(kind: Kind) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let prefix = format!(
            "t{}_{}_",
            std::process::id(),
            NEXT.fetch_add(1, Ordering::Relaxed)
        );
        let folder = TempDir::new().unwrap();
        let database = Database::open(kind, folder.path());
        Self {
            database,
            folder,
            prefix,
            tables: RefCell::default(),
            cleanups: RefCell::default(),
            _watchdog: Watchdog::start(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.database.kind
    }

    /// The first on PostgreSQL, the second on SQL Server.
    pub fn either<T>(&self, postgres: T, sqlserver: T) -> T {
        if self.kind() == Kind::Postgres {
            postgres
        } else {
            sqlserver
        }
    }

    /// Whether the checks that multiply the number of runs are made. Each run takes seconds on
    /// Babelfish.
    pub fn is_thorough(&self) -> bool {
        self.kind() != Kind::SqlServer || std::env::var_os("DIMWIZ_TEST_THOROUGH").is_some()
    }

    /// Replaces each `$name` by this test's name for it.
    pub fn expand(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let first = parts.next().unwrap().to_string();
        parts.fold(first, |done, part| {
            done + if part.starts_with(char::is_alphabetic) {
                &self.prefix
            } else {
                "$"
            } + part
        })
    }

    pub fn connection(&self) -> String {
        self.database.connection()
    }

    // Tables

    pub fn create(&self, table: &str, columns: &str) {
        self.create_native(table, &self.database.native_types(columns));
    }

    /// Makes a table again that the test has made and dropped.
    pub fn remake(&self, table: &str, columns: &str) {
        self.execute(&format!(
            "create table {table} ({})",
            self.database.native_types(columns)
        ));
    }

    /// The same as `create`, with the columns in the database's own words.
    pub fn create_native(&self, table: &str, columns: &str) {
        self.execute(&format!("create table {table} ({columns})"));
        self.tables.borrow_mut().push(table.into());
        self.afterwards(&format!(
            "drop table {table}{}",
            if self.kind() == Kind::Postgres {
                " cascade"
            } else {
                ""
            }
        ));
    }

    /// Makes the dimension's journal as an administrator would, so that no run has to.
    pub fn make_journal(&self) {
        let script = self.call(&["journal", "dim.toml", "--sql"]);
        self.try_script(&script.exits(0).stdout).unwrap();
    }

    /// The log's table, in a FROM.
    pub fn log_table(&self) -> &str {
        if self.kind() == Kind::Sqlite {
            "dimwiz_loads"
        } else {
            "dimwiz.loads"
        }
    }

    /// The journal's tables of entries that are this test's own.
    pub fn entry_tables(&self) -> Vec<String> {
        let sql = if self.kind() == Kind::Sqlite {
            "select name from sqlite_schema where type = 'table'"
        } else {
            "select concat('dimwiz.', table_name) from information_schema.tables where table_schema = 'dimwiz'"
        };
        let names = self.database.query(sql).into_iter().flatten().flatten();
        names
            .filter(|name| name.contains(&format!("entries_{}", self.prefix)))
            .collect()
    }

    /// Runs this on a server when the test ends, before what was asked for earlier.
    pub fn afterwards(&self, sql: &str) {
        self.cleanups.borrow_mut().push(self.expand(sql));
    }

    pub fn execute(&self, sql: &str) {
        self.database.execute(&self.expand(sql));
    }

    /// Runs a script that has its own transaction.
    pub fn try_script(&self, script: &str) -> Result<(), String> {
        self.database
            .try_execute(script)
            .inspect_err(|_| drop(self.database.try_execute("rollback")))
    }

    pub fn query(&self, sql: &str) -> Vec<Row> {
        self.database.query(&self.expand(sql))
    }

    /// Inserts the drawn rows into the dimension, in order.
    pub fn before(&self, drawing: &str) {
        self.fill("$dim", drawing);
    }

    pub fn fill(&self, table: &str, drawing: &str) {
        let Drawing { columns, rows } = Drawing::parse(drawing);
        let values = |row: &Row| {
            row.iter()
                .map(|cell| self.database.literal(cell.as_deref()))
                .collect::<Vec<_>>()
        };
        let rows: Vec<_> = rows
            .iter()
            .map(|row| format!("({})", values(row).join(", ")))
            .collect();
        self.database.execute(&format!(
            "insert into {} ({columns}) values {}",
            self.expand(table),
            rows.join(", ")
        ));
    }

    /// The dimension has exactly the drawn rows, in any order.
    #[track_caller]
    pub fn after(&self, drawing: &str) {
        self.holds("$dim", drawing);
    }

    #[track_caller]
    pub fn holds(&self, table: &str, drawing: &str) {
        let Drawing { columns, rows } = Drawing::parse(drawing);
        let (found, wanted) = (
            draw(&self.query(&format!("select {columns} from {table}"))),
            draw(&rows),
        );
        assert!(
            found == wanted,
            "{columns}\nfound:\n{found}\nwanted:\n{wanted}"
        );
    }

    /// All that the tables hold.
    pub fn snapshot(&self) -> Vec<String> {
        self.tables
            .borrow()
            .iter()
            .map(|table| draw(&self.query(&format!("select * from {table}"))))
            .collect()
    }

    pub fn while_locked<T>(&self, job: impl FnOnce() -> T) -> T {
        self.database.while_locked(&self.expand("$dim"), job)
    }

    // Files

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The file has been still for a minute, so no load waits for it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        let file = fs::File::options()
            .write(true)
            .open(self.path(name))
            .unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60))
            .unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Lays these settings over those that `dim.toml` has. The value `"-"` removes one.
    pub fn configure(&self, settings: &str) {
        self.configure_file("dim.toml", settings);
    }

    pub fn configure_file(&self, name: &str, settings: &str) {
        let so_far =
            fs::read_to_string(self.path(name)).unwrap_or_else(|_| self.expand(BASE_CONFIG));
        let mut config: Table = so_far.parse().unwrap();
        merge(&mut config, self.expand(settings).parse().unwrap());
        self.write(name, config.to_string());
    }

    // Runs

    /// The binary, started in the folder, with the connection in `WAREHOUSE`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dimwiz"));
        command
            .current_dir(self.folder.path())
            .env("WAREHOUSE", self.connection())
            .args(arguments);
        command
    }

    /// One call of the binary, with no checks.
    pub fn call(&self, arguments: &[&str]) -> Outcome {
        let _undoing = (arguments.first() == Some(&"undo")).then(|| UNDOS.read());
        self.command(arguments).output().unwrap().into()
    }

    /// Saves an indented block of CSV as the source, and loads it.
    #[track_caller]
    pub fn load(&self, at: &str, source: &str) -> Outcome {
        self.write("source.csv", unindent(source));
        self.run(&["dim.toml", "--as-of", at])
    }

    /// `dimwiz run`, held to what every run promises: its dry run writes nothing and foretells it,
    /// a failure writes nothing, and a rerun changes nothing.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let run = |more: &[&str]| self.call(&[&["run", "--json"], arguments, more].concat());
        let before = self.snapshot();
        if !self.is_thorough() {
            let real = run(&[]);
            assert!(
                real.status == Some(0) || self.snapshot() == before,
                "a failed run wrote{real}"
            );
            return real;
        }
        let dry = run(&["--dry-run"]);
        assert_eq!(self.snapshot(), before, "the dry run wrote{dry}");

        let real = run(&[]);
        assert_eq!(
            (dry.status, dry.counts()),
            (real.status, real.counts()),
            "dry run:{dry}\nreal run:{real}"
        );
        let statuses = [&dry, &real].map(|outcome| outcome.json()["status"].clone());
        if real.status != Some(0) {
            assert_eq!(statuses, ["failed", "failed"], "{real}");
            assert_eq!(self.snapshot(), before, "a failed run wrote{real}");
            return real;
        }
        assert_eq!(statuses, ["dry-run", "applied"], "{real}");

        let after = self.snapshot();
        let again = run(&[]);
        assert_eq!(self.snapshot(), after, "the rerun wrote{again}");
        // Dated rows are replayed, so a value can change and change back. Only the net difference
        // must be none.
        let is_dated = arguments.iter().any(|name| self.is_dated_config(name));
        for counts in again.exits(0).counts().iter().filter(|_| !is_dated) {
            let writes = ["new", "changing", "historical", "inferred"];
            assert!(
                !writes.iter().any(|output| counts.contains_key(*output)),
                "the rerun found changes{again}"
            );
        }
        real
    }

    fn is_dated_config(&self, name: &str) -> bool {
        let config = fs::read_to_string(self.path(name))
            .ok()
            .and_then(|text| text.parse::<Table>().ok());
        config.is_some_and(|config| {
            config
                .get("history")
                .is_some_and(|history| history.get("effective").is_some())
        })
    }
}

impl Drop for Warehouse {
    fn drop(&mut self) {
        let kind = self.kind();
        let mut cleanups = Vec::new();
        let mut no_undo = None;
        if kind != Kind::Sqlite && !self.tables.borrow().is_empty() && !std::thread::panicking() {
            let own = self.entry_tables();
            let mut spent = SPENT_JOURNALS.lock().unwrap();
            spent.extend(own.into_iter().map(|table| (kind, table)));
            no_undo = UNDOS.try_write().ok();
            let dropped = spent.extract_if(.., |(of, _)| *of == kind && no_undo.is_some());
            cleanups.extend(dropped.map(|(_, table)| format!("drop table {table}")));
        }
        cleanups.extend(self.cleanups.take().into_iter().rev());
        self.database.clean_up(cleanups.into_iter());
        drop(no_undo);
    }
}

fn merge(base: &mut Table, over: Table) {
    for (name, value) in over {
        match (base.get_mut(&name), value) {
            (_, Value::String(text)) if text == "-" => drop(base.remove(&name)),
            (Some(Value::Table(inner)), Value::Table(over)) => merge(inner, over),
            (_, value) => drop(base.insert(name, value)),
        }
    }
}
