//! All the facts of a table against all of a dimension's history: which are wrong, and putting them
//! right.

use super::business_keys::{self, AbsentMember, BusinessKey};
use super::declared::FactTable;
use super::moves::Moves;
use super::staged::{Counts, Misplaced, PERIOD, is_in_own_period, is_in_period};
use crate::database::clauses::{all, bit, list};
use crate::database::{Database, Query};
use crate::dimension::{Dimension, MemberId, Members, Spec};
use crate::error::Result;
use crate::value::{Row, Value};

const MOST_EXAMPLES: usize = 1_000;

pub struct Survey<'a> {
    dimension: &'a Dimension,
    /// It numbers the members as the dimension does, and the placeholders after them.
    pub moves: Moves,
    placeholders: Members,
    /// By fact table.
    tables: Vec<(&'a FactTable, Vec<BusinessKey>)>,
}

/// Facts with one kind of fault.
#[derive(Default)]
pub struct Wrong {
    pub facts: u64,
    /// Some of their keys.
    pub keys: Vec<Value<'static>>,
}

impl<'a> Survey<'a> {
    /// The rest of the transaction is set for joins of whole tables.
    pub fn new(
        dimension: &'a Dimension,
        facts: &'a [FactTable],
        database: &mut dyn Database,
    ) -> Result<Self> {
        let mut moves = Moves::default();
        for id in dimension.member_ids() {
            moves.add_whole(&dimension.member(id));
        }
        database.join_whole_tables(true)?;
        let mut tables = Vec::new();
        for fact in facts {
            tables.push((fact, business_keys::read(fact, &dimension.spec, database)?));
        }
        Ok(Self {
            dimension,
            moves,
            placeholders: Members::default(),
            tables,
        })
    }

    /// One member may come several times.
    pub fn absent_members(&self) -> impl Iterator<Item = AbsentMember<'_>> {
        let keys = self.tables.iter().flat_map(|(_, keys)| keys);
        keys.filter(|key| key.is_wanted && self.member_of(key).is_none())
            .map(|key| AbsentMember {
                key: Row(&key.cells),
                time: key.time,
            })
    }

    /// Takes the folded keys of new members, and their surrogate keys if they are written.
    pub fn add_placeholders(&mut self, members: Members, keys: &[Value<'static>]) {
        for at in 0..members.len() {
            self.moves
                .add_placeholder(keys.get(at).cloned().unwrap_or_default());
        }
        self.placeholders = members;
    }

    /// Counts the facts of one table that get another key, and gives it to them if it `writes`.
    pub fn rekey(&self, table: usize, writes: bool, database: &mut dyn Database) -> Result<Counts> {
        let mut counts = Counts::default();
        self.for_each_way(table, database, |misplaced, database| {
            counts += misplaced.rekey(writes, self.moves.has_gaps(), database)?;
            Ok(())
        })?;
        Ok(counts)
    }

    /// The facts that have the key of another version than their own, and how many no version
    /// covers.
    pub fn miskeyed(&self, table: usize, database: &mut dyn Database) -> Result<(Wrong, u64)> {
        let fact = self.tables[table].0;
        let has_version = format!(
            "NOT {} AND {}",
            fact.is_unkeyed(self.spec()),
            self.has_row(fact, Vec::new())
        );
        let mut wrong = Wrong::default();
        let mut uncovered = 0;
        self.for_each_way(table, database, |misplaced, database| {
            let misplaced = misplaced.and(&has_version);
            let counts = misplaced.count(database)?;
            uncovered += counts.uncovered;
            let from = format!("{} WHERE {}", misplaced.from(), misplaced.moving);
            wrong.add(counts.rekeyed, fact, &from, database)
        })?;
        Ok((wrong, uncovered))
    }

    /// The facts whose key no row of the table has.
    pub fn orphans(&self, table: usize, database: &mut dyn Database) -> Result<Wrong> {
        let fact = self.tables[table].0;
        let from = format!(
            "{} WHERE NOT {} AND NOT {}",
            fact.from(),
            fact.is_unkeyed(self.spec()),
            self.has_row(fact, Vec::new())
        );
        let mut wrong = Wrong::default();
        wrong.add(count(&from, database)?, fact, &from, database)?;
        Ok(wrong)
    }

    /// How many facts have a key, and no date to check it by.
    pub fn undated(&self, table: usize, database: &mut dyn Database) -> Result<u64> {
        let fact = self.tables[table].0;
        let is_keyed = format!("NOT {}", fact.is_unkeyed(self.spec()));
        count(
            &format!(
                "{} WHERE {is_keyed} AND {}",
                fact.from(),
                fact.date.is_missing()
            ),
            database,
        )
    }

    /// A fact's member is that of its business key, or else that of its key.
    fn for_each_way(
        &self,
        table: usize,
        database: &mut dyn Database,
        mut visit: impl FnMut(Misplaced<'_>, &mut dyn Database) -> Result<()>,
    ) -> Result<()> {
        let (fact, keys) = &self.tables[table];
        self.moves
            .staged(fact, database, |database, staged, by_key| {
                if !fact.has_business_key() {
                    return visit(by_key, database);
                }
                let stage = business_keys::stage(fact);
                let rows = keys.iter().filter_map(|key| {
                    let member = Value::Int(self.member_of(key)?.into());
                    Some(key.values.iter().cloned().chain([member]).collect())
                });
                stage.with_rows(rows, database, |database| {
                    let keys = stage.subquery();
                    visit(self.by_business_key(fact, &keys, staged), database)?;
                    let is_of_one = business_keys::is_of(fact, "b");
                    visit(
                        by_key.and(&format!(
                            "NOT EXISTS (SELECT 1 FROM {keys} AS b WHERE {is_of_one})"
                        )),
                        database,
                    )
                })
            })
    }

    fn by_business_key<'f>(
        &self,
        fact: &'f FactTable,
        keys: &str,
        [held, periods]: [&str; 2],
    ) -> Misplaced<'f> {
        let parts = list((0..fact.business_key.len()).map(|at| format!("b.part{at}")));
        let key = fact.stored_key();
        let mut conditions = vec![
            business_keys::is_of(fact, "m"),
            is_in_period(fact),
            format!("(m.is_gap = 1 OR m.new_key IS NULL OR {key} IS NULL OR {key} <> m.new_key)"),
            format!(
                "NOT EXISTS (SELECT 1 FROM {held} AS k WHERE k.old_key = {key} AND k.member = m.member AND {})",
                is_in_own_period(fact, "k")
            ),
        ];
        if !self.spec().slice.is_empty() {
            conditions.push(format!("NOT {}", self.is_of_another_slice(fact)));
        }
        Misplaced {
            fact,
            rows: format!(
                "(SELECT {parts}, b.member, {PERIOD}\n  FROM {keys} AS b JOIN {periods} AS p ON p.member = b.member) AS m"
            ),
            on: all(conditions),
            moving: "m.is_gap = 0".into(),
        }
    }

    /// Another slice may have a member with the same business key.
    fn is_of_another_slice(&self, fact: &FactTable) -> String {
        let dialect = fact.dialect;
        let in_slice = self.spec().slice.iter().map(|(column, value)| {
            let name = format!("v.{}", dialect.quote(&column.name));
            if value.is_null() {
                format!("{name} IS NULL")
            } else {
                format!("{name} = {}", dialect.literal(value))
            }
        });
        let key = format!("v.{}", dialect.quote(&fact.surrogate_key.name));
        let is_special = self.spec().is_special_key(dialect, &key);
        self.has_row(
            fact,
            vec![
                format!("{} = 0", bit(all(in_slice))),
                format!("NOT ({is_special})"),
            ],
        )
    }

    /// That a row `v` of the dimension's table has the key of the fact `d`, and meets the
    /// conditions.
    fn has_row(&self, fact: &FactTable, mut conditions: Vec<String>) -> String {
        let dialect = fact.dialect;
        conditions.push(format!(
            "v.{} = {}",
            dialect.quote(&fact.surrogate_key.name),
            fact.stored_key()
        ));
        let table = dialect.table(&self.spec().table.name);
        format!(
            "EXISTS (SELECT 1 FROM {table} AS v WHERE {})",
            all(conditions)
        )
    }

    fn member_of(&self, key: &BusinessKey) -> Option<MemberId> {
        let mut folded = Vec::new();
        self.spec().fold_key(Row(&key.cells), &mut folded);
        let added = self.placeholders.find(&folded);
        let after_stored = added.map(|member| self.dimension.member_ids().end + member);
        self.dimension.find(&folded).or(after_stored)
    }

    fn spec(&self) -> &Spec {
        &self.dimension.spec
    }
}

impl Wrong {
    fn add(
        &mut self,
        facts: u64,
        fact: &FactTable,
        from: &str,
        database: &mut dyn Database,
    ) -> Result<()> {
        self.facts += facts;
        if facts > 0 {
            let key = fact.stored_key();
            let select = format!("{key} FROM {from} GROUP BY {key} ORDER BY {key}");
            let query = Query::new(fact.dialect.first_rows(MOST_EXAMPLES, &select));
            self.keys.extend(database.rows(&query)?.concat());
        }
        Ok(())
    }
}

fn count(from: &str, database: &mut dyn Database) -> Result<u64> {
    let count = database.value(&Query::new(format!("SELECT COUNT(*) FROM {from}")))?;
    Ok(count.whole().unwrap_or_default().unsigned_abs())
}
