//! The stores, loaded from a change feed.

use super::{Outcome, STORES_HEADER, TODAY, Warehouse};

impl Warehouse {
    /// Creates the dimension, empty, with its history in the dates `starts` and `ends` and the
    /// number `revision`.
    pub fn dated_stores(&self, settings: &str) {
        self.dated_stores_with("starts date, ends date", settings);
    }

    /// The same, with these columns, among which are `starts` and `ends`.
    pub fn dated_stores_with(&self, columns: &str, settings: &str) {
        self.stores_with(
            &format!("revision integer, {columns}"),
            "history = { start = 'starts', end = 'ends', version = 'revision', effective = 'changed' }
             source.deleted = { column = 'op', value = 'DELETE' }",
        );
        self.configure(settings);
    }

    /// Loads rows of `changed,op,code,opened,manager,region`, with `--outputs out`.
    #[track_caller]
    pub fn load_feed(&self, rows: &[&str]) -> Outcome {
        self.write_feed(rows);
        self.run(&["dim.toml", "--as-of", TODAY, "--outputs", "out"])
    }

    pub fn write_feed(&self, rows: &[&str]) {
        self.write(
            "source.csv",
            format!("changed,op,{STORES_HEADER}\n{}\n", rows.join("\n")),
        );
    }
}
