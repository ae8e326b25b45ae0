//! Staging the moves, and the joins that count and make them.
//!
//! The facts are `d`. They are joined to `m`, which pairs a way to find a member's facts with each
//! of that member's periods.

use std::ops::AddAssign;

use itertools::Itertools;
use serde::Serialize;

use super::declared::FactTable;
use super::moves::Moves;
use crate::database::clauses::{bit, list};
use crate::database::{Column, Database, Join, Query, Stage};
use crate::error::Result;
use crate::text::counted;
use crate::value::{BATCH_ROWS, ColumnType, Kind, RowStore, Value};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub rekeyed: u64,
    /// Those that no version covers.
    pub uncovered: u64,
}

/// Rows for a stage, under names of their own.
pub(super) struct Named {
    pub stage: Stage,
}

/// Facts that are not on the version of their date.
pub(super) struct Misplaced<'a> {
    pub fact: &'a FactTable,
    /// The subquery `m`, which has `new_key` and `is_gap`.
    pub rows: String,
    pub on: String,
    /// Which of them get the new key.
    pub moving: String,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.rekeyed += other.rekeyed;
        self.uncovered += other.uncovered;
    }
}

impl Counts {
    pub fn warning(self, fact: &FactTable) -> Option<String> {
        let facts = counted(self.uncovered, "fact");
        (self.uncovered > 0).then(|| {
            format!(
                "{facts} in {} kept an old key, as no version covers that date",
                fact.name()
            )
        })
    }
}

impl Moves {
    /// Counts the facts that have one of the members' keys and are to move, and moves them if it
    /// `writes`.
    pub fn rekey_all(
        &self,
        facts: &[FactTable],
        writes: bool,
        warnings: &mut Vec<String>,
        database: &mut dyn Database,
    ) -> Result<u64> {
        warnings.extend(self.warning());
        if self.keys.is_empty() {
            return Ok(0);
        }
        let mut rekeyed = 0;
        for fact in facts {
            let counts = self.staged(fact, database, |database, _, by_key| {
                by_key.rekey(writes, self.has_gaps(), database)
            })?;
            rekeyed += counts.rekeyed;
            warnings.extend(counts.warning(fact));
        }
        Ok(rekeyed)
    }

    pub fn warning(&self) -> Option<String> {
        let members = counted(self.broken, "member");
        (self.broken > 0).then(|| {
            format!("the facts of {members} with broken history stay as they are; `dimwiz check` lists the faults")
        })
    }

    /// `work` gets the keys and the periods as subqueries, and the facts that their keys show to be misplaced.
    pub(super) fn staged<T>(
        &self,
        fact: &FactTable,
        database: &mut dyn Database,
        work: impl FnOnce(&mut dyn Database, [&str; 2], Misplaced<'_>) -> Result<T>,
    ) -> Result<T> {
        let key = &fact.surrogate_key.ty;
        let date = &fact.date.ty;
        let number = &ColumnType::new("bigint", Kind::BIGINT);
        let keys = Named::new(
            fact,
            "held_keys",
            [
                ("old_key", key),
                ("member", number),
                ("own_first", date),
                ("own_last", date),
                ("is_deleted", number),
            ],
        );
        let periods = Named::new(
            fact,
            "periods",
            [
                ("member", number),
                ("new_key", key),
                ("first_date", date),
                ("last_date", date),
                ("is_changed", number),
                ("is_gap", number),
            ],
        );
        keys.with_rows(self.key_rows(fact), database, |database| {
            periods.with_rows(self.period_rows(fact), database, |database| {
                let keys = keys.subquery();
                let periods = periods.subquery();
                work(
                    database,
                    [&keys, &periods],
                    self.by_key(fact, &keys, &periods),
                )
            })
        })
    }

    fn key_rows<'a>(
        &'a self,
        fact: &'a FactTable,
    ) -> impl Iterator<Item = Vec<Value<'static>>> + Send + 'a {
        self.keys.iter().map(|held| {
            let own = held
                .own
                .and_then(|(from, until)| fact.date.touching(from, until));
            let [first, last] = fact.date.values(own);
            vec![
                held.key.into(),
                Value::Int(held.member.into()),
                first,
                last,
                Value::Int(held.is_deleted.into()),
            ]
        })
    }

    fn period_rows<'a>(
        &'a self,
        fact: &'a FactTable,
    ) -> impl Iterator<Item = Vec<Value<'static>>> + Send + 'a {
        self.periods.iter().filter_map(|destination| {
            let period = &destination.period;
            let [first, last] = fact
                .date
                .values(Some(fact.date.within(period.from, period.until)?));
            let key = match &period.key {
                Value::Pending(_) => Value::Null,
                key => key.clone(),
            };
            Some(vec![
                Value::Int(destination.member.into()),
                key,
                first,
                last,
                Value::Int(destination.is_changed.into()),
                Value::Int(period.is_gap.into()),
            ])
        })
    }

    fn by_key<'a>(&self, fact: &'a FactTable, keys: &str, periods: &str) -> Misplaced<'a> {
        let date = &fact.date;
        // Most facts are in their key's own period, and are never paired with the others.
        let mut is_misplaced = format!(
            "NOT ({}) AND {}",
            is_in_own_period(fact, "m"),
            is_in_period(fact)
        );
        if self.deletes_keys() {
            is_misplaced = format!(
                "(({is_misplaced}) OR (m.is_deleted = 1 AND {} = {} AND {}))",
                date.comparable("m.last_date"),
                date.latest(),
                date.is_missing()
            );
        }
        Misplaced {
            fact,
            rows: format!(
                "(SELECT k.old_key, k.own_first, k.own_last, k.is_deleted, {PERIOD}\n  \
                 FROM {keys} AS k JOIN {periods} AS p ON p.member = k.member\n  \
                 WHERE p.is_changed = 1 OR k.is_deleted = 1) AS m"
            ),
            on: format!("{} = m.old_key AND {is_misplaced}", fact.stored_key()),
            moving: "(m.is_gap = 0 OR m.is_deleted = 1)".into(),
        }
    }
}

/// What `m` has of the periods `p`.
pub(super) const PERIOD: &str = "p.first_date, p.last_date, p.new_key, p.is_gap";

/// `alias` has a row of the keys.
pub(super) fn is_in_own_period(fact: &FactTable, alias: &str) -> String {
    let date = &fact.date;
    let [first, last] =
        ["own_first", "own_last"].map(|name| date.comparable(&format!("{alias}.{name}")));
    format!("{} BETWEEN {first} AND {last}", date.value())
}

pub(super) fn is_in_period(fact: &FactTable) -> String {
    let date = &fact.date;
    format!(
        "{} BETWEEN {} AND {}",
        date.value(),
        date.comparable("m.first_date"),
        date.comparable("m.last_date")
    )
}

impl Named {
    fn new<const N: usize>(
        fact: &FactTable,
        name: &str,
        columns: [(&str, &ColumnType); N],
    ) -> Self {
        let columns = columns.map(|(name, ty)| Column::new(name, ty.clone()));
        Self {
            stage: Stage::new(fact.dialect, name, &columns),
        }
    }

    pub fn with_rows<T>(
        &self,
        rows: impl Iterator<Item = Vec<Value<'static>>>,
        database: &mut dyn Database,
        work: impl FnOnce(&mut dyn Database) -> Result<T>,
    ) -> Result<T> {
        let chunks = rows.chunks(BATCH_ROWS);
        let mut batches = chunks.into_iter().map(|rows| {
            let mut batch = RowStore::default();
            for row in rows {
                for value in row {
                    value.pack(&mut batch.bytes);
                }
                batch.end_row();
            }
            Ok(batch)
        });
        self.stage.with_rows(database, &mut batches, |database| {
            let columns = list((0..self.stage.columns.len()).map(|at| format!("c{at}")));
            if let Some(sql) = self
                .stage
                .dialect
                .gather_statistics(&self.stage.name, &columns)
            {
                database.execute(&Query::new(sql))?;
            }
            work(database)
        })
    }

    pub fn subquery(&self) -> String {
        let columns = self.stage.columns.iter().enumerate();
        let selected =
            columns.map(|(at, column)| format!("{} AS {}", self.stage.typed(at), column.name));
        format!("(SELECT {} FROM {} AS s)", list(selected), self.stage.name)
    }
}

impl Misplaced<'_> {
    /// Those of them that also meet a condition.
    pub fn and(self, condition: &str) -> Self {
        Self {
            on: format!("{} AND {condition}", self.on),
            ..self
        }
    }

    pub fn from(&self) -> String {
        format!("{}\nJOIN {} ON {}", self.rows, self.fact.from(), self.on)
    }

    pub fn rekey(
        &self,
        writes: bool,
        has_gaps: bool,
        database: &mut dyn Database,
    ) -> Result<Counts> {
        let mut counts = Counts::default();
        if has_gaps || !writes {
            counts = self.count(database)?;
            if counts.rekeyed == 0 {
                return Ok(counts);
            }
        }
        if writes {
            counts.rekeyed = self.write(database)?;
        }
        Ok(counts)
    }

    pub fn count(&self, database: &mut dyn Database) -> Result<Counts> {
        let sql = format!(
            "SELECT SUM(CAST({} AS bigint)), SUM(m.is_gap)\nFROM {}",
            bit(&self.moving),
            self.from()
        );
        let sums = database.rows(&Query::new(sql))?.concat();
        let [rekeyed, uncovered] = [0, 1].map(|at| {
            sums.get(at)
                .and_then(Value::whole)
                .unwrap_or(0)
                .unsigned_abs()
        });
        Ok(Counts { rekeyed, uncovered })
    }

    fn write(&self, database: &mut dyn Database) -> Result<u64> {
        let FactTable {
            table,
            key,
            dialect,
            ..
        } = self.fact;
        let join = Join {
            rows: &self.rows,
            on: &self.on,
            filter: Some(&self.moving),
        };
        let set = format!("{} = m.new_key", dialect.quote(&key.name));
        database.execute(&Query::new(dialect.update_joined(&table.name, &set, &join)))
    }
}
