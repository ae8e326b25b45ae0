//! The statements that compare the source with the dimension, and read the result.
//!
//! They fill a temporary table `p`. A row there has a key `c0`, `c1`… and a `kind`, which says what
//! else it has.

use std::iter::once;

use super::doubts;
use crate::choices::Role;
use crate::database::{Column, Query};
use crate::load::sql::terms::{Terms, all, any, bit, list};

/// A source row that passes, with its `line` and its cells `r0`, `r1`… as the source has them.
const SOURCE_ROW: u8 = 1;
/// The number of rows of a source that is not staged, as its `total`.
pub const SOURCE_TOTAL: u8 = 2;
/// A member that the source lacks and that passes or, without a key, the `total` of those that do
/// not.
pub const ABSENT: u8 = 3;
/// A staged key that passes, and whose rows are still to be found.
const UNRESOLVED: u8 = 4;

/// A source as the sieve takes it. Both SELECTs give the keys as `c0`, `c1`…
pub struct Sieved {
    /// It also gives the tracked columns, by their places among the mapped ones, and `doubt`, which
    /// is 1 in a row that may be rejected. That of a staged source has the `line` too.
    pub compared: Query,
    /// It also gives the `line`, and the `kept_columns`.
    pub kept: String,
    pub kept_columns: Vec<Column>,
    /// How many rows it has, if it is staged.
    pub staged_rows: Option<u64>,
}

pub struct Comparison<'a> {
    pub terms: Terms<'a>,
    pub source: &'a Sieved,
    pub table: String,
    pub is_distributed: bool,
}

impl Comparison<'_> {
    pub fn create(&self) -> String {
        let keys = self.terms.spec.key_columns().into_iter().enumerate();
        let keys =
            list(keys.map(|(at, key)| format!("c{at} {}{} NULL", key.ty, key.collate_clause())));
        let mut sql = format!(
            "CREATE TABLE {} ({keys}, kind int NULL, total bigint NULL, line bigint NULL",
            self.table
        );
        for column in &self.source.kept_columns {
            sql += &format!(", {} {} NULL", column.name, column.ty);
        }
        sql + ")"
    }

    pub fn prepare_for_joins(&self) -> Option<String> {
        let keys = list(self.keys(""));
        self.terms
            .dialect
            .prepare_for_joins(&self.table, &keys, "kind, c0")
    }

    /// A source that is not staged may change, so one statement takes all that is needed of it.
    pub fn compare(&self) -> Query {
        let mut parts = match self.source.staged_rows {
            Some(_) => vec![self.staged_keys()],
            None => {
                let passing = self.passing_keys(&list(self.keys("j.")));
                vec![self.source_rows(&passing), self.source_total()]
            }
        };
        if self.terms.spec.sees_all_members() {
            parts.push(self.absent_rows());
        }
        self.with_source(format!(
            "INSERT INTO {}\n{}",
            self.table,
            parts.join("\nUNION ALL\n")
        ))
    }

    /// Nearly every key has one row, whose line is known without a second join.
    fn staged_keys(&self) -> String {
        let lacks_key = self.keys("j.").map(|key| format!("{key} IS NULL"));
        self.passing_keys(&format!(
            "{}, CASE WHEN COUNT(*) > 1 OR {} THEN {UNRESOLVED} ELSE {SOURCE_ROW} END, 0, MIN(j.line)",
            list(self.keys("j.")),
            any(lacks_key)
        ))
    }

    /// Gives a row if [`Self::resolve`] has anything to do.
    pub fn any_unresolved(&self) -> Query {
        let select = format!(
            "1 AS one FROM {} AS p WHERE p.kind = {UNRESOLVED}",
            self.table
        );
        Query::new(self.terms.dialect.first_rows(1, &select))
    }

    pub fn resolve(&self) -> Query {
        let Self { table, .. } = self;
        let keys = list(self.keys(""));
        let unresolved = format!("SELECT {keys} FROM {table} WHERE kind = {UNRESOLVED}");
        Query::new(format!(
            "INSERT INTO {table}\n{}",
            self.source_rows(&unresolved)
        ))
    }

    pub fn total(&self, kind: u8) -> Query {
        Query::new(format!(
            "SELECT p.total FROM {} AS p WHERE p.kind = {kind} AND p.c0 IS NULL",
            self.table
        ))
    }

    pub fn passed_rows(&self) -> Query {
        let kept = self
            .source
            .kept_columns
            .iter()
            .map(|column| self.terms.dialect.selected(column));
        Query::new(format!(
            "SELECT {} FROM {} AS p WHERE p.kind = {SOURCE_ROW} ORDER BY p.line",
            list(once("p.line".into()).chain(kept)),
            self.table
        ))
    }

    pub fn passed_versions(&self) -> String {
        let terms = self.terms;
        let columns = terms.spec.stored_columns();
        // Citus sends a subquery's rows to its workers, and refuses the table itself here.
        let has_passed = format!(
            "EXISTS (SELECT 1 FROM (SELECT {} FROM {}) AS p WHERE {})",
            list(self.keys("")),
            self.table,
            self.is_stored_key("p.")
        );
        format!(
            "SELECT {} FROM {} AS d WHERE {}",
            list(columns.iter().map(|column| terms.dialect.selected(column))),
            terms.table(),
            all(terms.in_slice().chain([has_passed]))
        )
    }

    pub fn absent_keys(&self) -> Query {
        let terms = self.terms;
        let mut keys = Vec::new();
        let mut selected = Vec::new();
        for (key, name) in terms.spec.key_columns().into_iter().zip(self.keys("")) {
            keys.push(format!("{} AS {name}", terms.stored(key)));
            selected.push(terms.dialect.selected(&Column {
                name,
                ..key.clone()
            }));
        }
        self.with_source(format!(
            "SELECT {} FROM (SELECT {} {} AND {}) AS a",
            list(selected),
            list(keys),
            self.absent_versions(),
            all(terms.in_slice())
        ))
    }

    /// By mapped column, how many unchanged members have a value. Such a member has its source row's
    /// values, so the table need not be read again.
    pub fn count_filled(&self) -> Query {
        let mut counts = Vec::new();
        for (at, mapped) in self.terms.spec.mapped.iter().enumerate() {
            counts.push(match mapped.role {
                Role::Changing | Role::Historical => {
                    let is_filled = self.terms.is_filled(&format!("s.c{at}"), &mapped.column);
                    format!("SUM({})", bit(is_filled))
                }
                _ => "COUNT(*) * 0".into(),
            });
        }
        self.with_source(format!(
            "SELECT {}\nFROM ({}) AS s\nLEFT JOIN (SELECT DISTINCT {} FROM {} AS p) AS p ON {}\nWHERE p.c0 IS NULL AND {}",
            counts.join(",\n  "),
            self.source.compared.sql,
            list(self.keys("p.")),
            self.table,
            self.is_passed_key(),
            self.has_key()
        ))
    }

    /// Those of the keys that `passing` selects. One without a key always passes.
    fn source_rows(&self, passing: &str) -> String {
        let kept = self
            .source
            .kept_columns
            .iter()
            .map(|column| format!("s.{}", column.name));
        format!(
            "SELECT {}, {SOURCE_ROW}, 0, {}\nFROM ({}) AS s\nLEFT JOIN ({passing}) AS p ON {}\nWHERE p.c0 IS NOT NULL OR {}",
            list(self.keys("s.")),
            list(once("s.line".into()).chain(kept)),
            self.source.kept,
            self.is_passed_key(),
            any(self.keys("s.").map(|key| format!("{key} IS NULL")))
        )
    }

    /// Gives what is `selected` of the joined rows `j`, for each key that passes. One that joins to
    /// several rows has duplicates in the source, or several compared versions.
    fn passing_keys(&self, selected: &str) -> String {
        let terms = self.terms;
        let line = self.source.staged_rows.map(|_| "s.line".into());
        let mut joined = format!(
            "SELECT {}, {} AS passes\nFROM ({}) AS s\nLEFT JOIN {} AS d ON {} AND {}",
            list(self.keys("s.").chain(line)),
            bit(doubts::may_change(terms)),
            self.source.compared.sql,
            terms.table(),
            self.is_stored_key("s."),
            doubts::is_compared(terms)
        );
        // In a distributed database, it would bring every row to the coordinator.
        if !self.is_distributed {
            joined = terms.dialect.computed_first(joined);
        }
        format!(
            "SELECT {selected}\nFROM ({joined}) AS j\nGROUP BY {}\nHAVING COUNT(*) > 1 OR MAX(j.passes) = 1",
            list(self.keys("j."))
        )
    }

    fn source_total(&self) -> String {
        let keys = self.terms.spec.key_columns().into_iter();
        format!(
            "SELECT {}, {SOURCE_TOTAL}, COUNT(*), {}\nFROM ({}) AS s",
            list(keys.map(|key| self.terms.cast("NULL", &key.ty))),
            self.nothing_kept(),
            self.source.compared.sql
        )
    }

    fn nothing_kept(&self) -> String {
        let kept = self
            .source
            .kept_columns
            .iter()
            .map(|column| self.terms.cast("NULL", &column.ty));
        list(once("0".into()).chain(kept))
    }

    fn absent_members(&self) -> String {
        let terms = self.terms;
        let named = self.stored_keys().zip(self.keys(""));
        format!(
            "SELECT {}, MAX({}) AS passes\n{} AND {}\nGROUP BY {}",
            list(named.map(|(key, name)| format!("{key} AS {name}"))),
            bit(doubts::may_be_missed(terms)),
            self.absent_versions(),
            doubts::is_compared(terms),
            list(self.stored_keys())
        )
    }

    fn absent_rows(&self) -> String {
        let members = self.absent_members();
        let nothing = self.nothing_kept();
        let keys = list(self.keys("m."));
        let passed = list(
            self.keys("")
                .map(|key| format!("CASE WHEN g.passes = 1 THEN g.{key} END AS {key}")),
        );
        format!(
            "SELECT {keys}, {ABSENT}, COUNT(*), {nothing}\nFROM (SELECT {passed} FROM ({members}) AS g) AS m\nGROUP BY {keys}"
        )
    }

    /// A FROM clause that ends in a condition. It is a join, as SQLite would make no index for a
    /// NOT EXISTS.
    fn absent_versions(&self) -> String {
        format!(
            "FROM {} AS d\nLEFT JOIN ({}) AS s ON {}\nWHERE s.c0 IS NULL AND {}",
            self.terms.table(),
            self.source.compared.sql,
            self.is_stored_key("s."),
            all(self.stored_keys().map(|key| format!("{key} IS NOT NULL")))
        )
    }

    fn is_passed_key(&self) -> String {
        let pairs = self.keys("p.").zip(self.keys("s."));
        all(pairs.map(|(passed, key)| format!("{passed} = {key}")))
    }

    fn has_key(&self) -> String {
        all(self.keys("s.").map(|key| format!("{key} IS NOT NULL")))
    }

    fn is_stored_key(&self, prefix: &str) -> String {
        let pairs = self.stored_keys().zip(self.keys(prefix));
        all(pairs.map(|(stored, key)| format!("{stored} = {key}")))
    }

    fn keys(&self, prefix: &str) -> impl Iterator<Item = String> {
        (0..self.terms.spec.key_count).map(move |at| format!("{prefix}c{at}"))
    }

    fn stored_keys(&self) -> impl Iterator<Item = String> {
        let keys = self.terms.spec.keys().iter();
        keys.map(|key| self.terms.stored(&key.column))
    }

    fn with_source(&self, sql: String) -> Query {
        Query::with_parameters(sql, self.source.compared.parameters.clone())
    }
}
