//! The dimension that most tests load: stores, with one column for each of the four main roles.

use super::{Outcome, Warehouse};

pub const STORES_HEADER: &str = "code,opened,manager,region";

/// A load time later than all that the tests draw as existing history.
pub const TODAY: &str = "2025-03-10";

impl Warehouse {
    /// Creates the dimension, empty, with these columns besides the mapped ones. The config has no
    /// `[history]` yet.
    pub fn stores_with(&self, columns: &str, settings: &str) {
        let mapped =
            "code varchar(8) not null, opened date, manager varchar(12), region varchar(12)";
        self.create("$dim", &format!("id identity, {mapped}, {columns}"));
        self.configure(r#"columns = { code = "key", opened = "fixed", manager = "changing", region = "historical" }"#);
        self.configure(settings);
    }

    /// Creates the dimension, empty, with its history in the timestamps `starts` and `ends`.
    pub fn stores(&self, settings: &str) {
        self.stores_with(
            "starts timestamp, ends timestamp",
            r#"history = { start = "starts", end = "ends" }"#,
        );
        self.configure(settings);
    }

    /// The same, holding S1 with two versions and S2 with one.
    pub fn stores_in_use(&self, settings: &str) {
        self.stores(settings);
        self.before(
            "code | opened     | manager | region | starts     | ends
             S1   | 2001-05-01 | Mia     | North  | 2020-01-01 | 2022-01-01
             S1   | 2001-05-01 | Mia     | East   | 2022-01-01 | NULL
             S2   | 2010-09-15 | Raj     | South  | 2020-01-01 | NULL",
        );
    }

    /// Loads rows of `code,opened,manager,region`. The first is on line 2.
    #[track_caller]
    pub fn load_stores(&self, at: &str, rows: &[&str]) -> Outcome {
        self.load(at, &format!("{STORES_HEADER}\n{}", rows.join("\n")))
    }

    /// Saves such rows as the source, for a test that makes its own calls.
    pub fn write_stores(&self, rows: &[&str]) {
        self.write(
            "source.csv",
            format!("{STORES_HEADER}\n{}\n", rows.join("\n")),
        );
    }
}
