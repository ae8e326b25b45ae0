//! The SQL of a load's writes, for a person to read.

use std::time::Duration;

use super::staging::StagedWrite;
use super::{Column, Dialect, Query, Table, Update, sqlite, sqlserver};
use crate::error::{Error, Result};
use crate::text::{counted, excerpt, is_obeyed};

impl Dialect {
    /// The statements that begin a transaction under the lock that a run would take.
    pub fn begin_script(self, table: &Table, lock_timeout: Duration) -> Vec<String> {
        let milliseconds = lock_timeout.as_millis().clamp(1, i32::MAX as u128);
        match self {
            Self::Sqlite => vec![
                format!("PRAGMA busy_timeout = {milliseconds}"),
                "BEGIN IMMEDIATE".into(),
            ],
            Self::Postgres => vec![
                "BEGIN ISOLATION LEVEL READ COMMITTED".into(),
                "SET LOCAL client_encoding = 'UTF8'".into(),
                format!("SET LOCAL lock_timeout = {milliseconds}"),
                format!(
                    "LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE",
                    self.table(&table.name)
                ),
            ],
            Self::SqlServer => sqlserver::begin_script(table, milliseconds),
        }
    }

    /// SQL has no escapes for a name, so a script cannot hold one that a terminal or sqlcmd would act on.
    pub fn check_names(self, script: &str) -> Result<()> {
        let script = Query::new(script);
        let is_acted_on = |name: &&str| {
            name.contains(is_obeyed) || (self == Self::SqlServer && name.contains("$("))
        };
        match script
            .tokens(self)
            .filter(|token| token.starts_with(['[', '"', '`']))
            .find(is_acted_on)
        {
            Some(name) => Err(Error::config(format!(
                "a script cannot safely hold the name {}",
                excerpt(name)
            ))
            .hint("Rename it without control characters and $(. `dimwiz run` takes any name.")),
            None => Ok(()),
        }
    }

    pub fn update_script(self, update: &Update<'_>, rows: u64) -> String {
        match self {
            Self::Sqlite => {
                let sql = sqlite::update_sql(update, &vec![true; update.columns.len()]);
                format!(
                    "-- For {}, each with only the columns that it changes.\n{sql};",
                    counted(rows, "row")
                )
            }
            _ => staged(&StagedWrite::update(self, update), rows),
        }
    }

    pub fn insert_script(self, table: &Table, columns: &[&Column], rows: u64) -> String {
        let sql = match self {
            Self::Sqlite => sqlite::insert_sql(table, columns),
            _ if self.copies_directly(table, columns) => {
                format!(
                    "COPY {} ({}) FROM STDIN (FORMAT binary)",
                    self.table(&table.name),
                    self.column_list(columns)
                )
            }
            _ => return staged(&StagedWrite::insert(self, table, columns), rows),
        };
        format!("-- For {}.\n{sql};", counted(rows, "row"))
    }
}

fn staged(write: &StagedWrite, rows: u64) -> String {
    format!(
        "{};\n-- A bulk load puts {} in it.\n{};",
        write.stage.create_sql(),
        counted(rows, "row"),
        write.sql
    )
}
