//! The signs of a bad extract, counted in SQL. It restates [`crate::load::guard`].

use super::Compiled;
use super::reason::{Why, among};
use super::terms::{all, any, bit, list};
use crate::choices::Role;
use crate::database::{Database, Dialect, Query};
use crate::error::Result;
use crate::load::guard::{EXAMPLES, FEW_MEMBERS, Sighting, Sign, Signs};
use crate::load::spec::Mapped;
use crate::load::tally::Tally;
use crate::value::{Kind, Row, Value};

/// [`Dialect::loose`], or what a script can use instead.
type Loose = fn(Dialect, &str) -> String;

/// A sign in the column at `at`, and the condition under which the plan's row `p` shows it.
struct ColumnSign {
    sign: Sign,
    at: usize,
    condition: String,
}

impl Compiled<'_> {
    /// Keeps the examples that the tally has, and puts in the counts of all members.
    pub(super) fn count_signs(&self, tally: &mut Tally, database: &mut dyn Database) -> Result<()> {
        let mut sampled = std::mem::take(&mut tally.signs);
        if !self.spec.guard.is_enabled {
            return Ok(());
        }
        if tally.changed_members > FEW_MEMBERS {
            tally.signs = self.count_column_signs(&mut sampled, database)?;
        }
        if tally.adds_first_versions && self.spec.has_text_key() {
            tally.signs.extend(
                self.find_lookalikes(database)?
                    .map(|sighting| (Sign::LookalikeKey, sighting)),
            );
        }
        Ok(())
    }

    fn count_column_signs(
        &self,
        sampled: &mut Signs,
        database: &mut dyn Database,
    ) -> Result<Signs> {
        let signs = self.column_signs(Dialect::loose);
        if signs.is_empty() {
            return Ok(Signs::new());
        }
        let members = counts(&Query::new(self.members_showing(&signs)), database)?;
        if members.iter().all(|members| *members <= FEW_MEMBERS) {
            return Ok(Signs::new());
        }
        let among = counts(
            &self.with_source(self.members_with_a_value(&signs)),
            database,
        )?;
        let mut counted = Signs::new();
        for ((each, members), among) in signs.iter().zip(members).zip(among) {
            counted.insert(
                each.sign,
                Sighting {
                    members,
                    among,
                    ..sampled.remove(&each.sign).unwrap_or_default()
                },
            );
        }
        Ok(counted)
    }

    fn find_lookalikes(&self, database: &mut dyn Database) -> Result<Option<Sighting>> {
        let width = self.spec.key_count;
        let selected =
            |prefix: &'static str| list((0..width).map(move |at| self.selected(prefix, at)));
        let select = format!(
            "COUNT(*) OVER (), {}, {} {} ORDER BY p.line",
            selected("c"),
            selected("k"),
            self.lookalikes(Dialect::loose)
        );
        let mut sighting = Sighting::default();
        database.for_each_row(
            &self.with_source(self.terms.dialect.first_rows(EXAMPLES, &select)),
            |mut row| {
                sighting.members = number(&row.take_cell().value());
                let stored: Vec<u8> = row
                    .clone()
                    .skip(width)
                    .flat_map(|cell| cell.bytes())
                    .copied()
                    .collect();
                sighting
                    .examples
                    .push(self.spec.describe_lookalike(row, Row(&stored)));
                Ok(())
            },
        )?;
        if sighting.members == 0 {
            return Ok(None);
        }
        sighting.among = number(&database.value(&Query::new(self.count_of_source_keys()))?);
        Ok(Some(sighting))
    }

    /// For a script: each condition that refuses the load, with its message.
    pub(super) fn sign_guards(&self) -> Vec<(String, String)> {
        // The CASE spares most loads a second reading of the source.
        let only_if = |cheap: String, costly: String| {
            format!("CASE WHEN {cheap} THEN {} END = 1", bit(costly))
        };
        let mut guards = Vec::new();
        let signs = self.column_signs(Dialect::loose_in_script);
        if !signs.is_empty() {
            let showing = self.members_showing(&signs);
            let many = any((0..signs.len()).map(|at| format!("n{at} > {FEW_MEMBERS}")));
            let most = any((0..signs.len())
                .map(|at| format!("(n{at} > {FEW_MEMBERS} AND n{at} > m{at} - n{at})")));
            let filled = self.members_with_a_value(&signs);
            let condition = only_if(
                format!("EXISTS (SELECT 1 FROM ({showing}) AS n WHERE {many})"),
                format!(
                    "EXISTS (SELECT 1 FROM ({showing}) AS n\nCROSS JOIN ({filled}) AS m WHERE {most})"
                ),
            );
            guards.push((
                condition,
                "most values of a column are lost, or differ only in case, spaces or leading zeros",
            ));
        }
        if self.spec.has_text_key() {
            let many = |rows: &str| {
                let keys = self.count_of_source_keys();
                format!(
                    "(SELECT {} {rows}) = 1",
                    bit(format!(
                        "COUNT(*) > {FEW_MEMBERS} AND COUNT(*) * 2.0 > ({keys})"
                    ))
                )
            };
            let new = format!("FROM {} AS p WHERE {}", self.plan, among(&[Why::First]));
            let condition = only_if(many(&new), many(&self.lookalikes(Dialect::loose_in_script)));
            guards.push((
                condition,
                "most keys differ from stored ones only in case, spaces or leading zeros",
            ));
        }
        guards
            .into_iter()
            .map(|(condition, message)| (condition, format!("{message} (--allow-mass-change)")))
            .collect()
    }

    fn column_signs(&self, loose: Loose) -> Vec<ColumnSign> {
        let dialect = self.terms.dialect;
        let mut signs = Vec::new();
        for (at, mapped) in self.columns() {
            let is_compared = !matches!(mapped.column.ty.kind, Kind::Other { .. });
            if !is_compared || !matches!(mapped.role, Role::Changing | Role::Historical) {
                continue;
            }
            let old = format!("p.o{at}");
            let new = format!("p.c{at}");
            let had_value = format!("p.x{at} = 1 AND {}", self.is_filled(&old, mapped));
            let mut has_value = self.is_filled(&new, mapped);
            if let (Some(default), Some(_)) = (&mapped.default, &mapped.source_column) {
                let default = self.terms.literal(default, &mapped.column);
                has_value += &format!(" AND {}", self.terms.differs(&new, default, &mapped.column));
            }
            let condition = format!("{had_value} AND {} = 0", bit(&has_value));
            signs.push(ColumnSign {
                sign: Sign::LostValue(at),
                at,
                condition,
            });
            if mapped.role == Role::Historical && mapped.column.ty.is_text() {
                let condition = format!(
                    "{had_value} AND {has_value} AND {} = {}",
                    loose(dialect, &old),
                    loose(dialect, &new)
                );
                signs.push(ColumnSign {
                    sign: Sign::Respelled(at),
                    at,
                    condition,
                });
            }
        }
        signs
    }

    fn is_filled(&self, value: &str, mapped: &Mapped) -> String {
        if mapped.column.ty.is_text() {
            format!(
                "{value} IS NOT NULL AND {}",
                self.terms.differs(value, "''", &mapped.column)
            )
        } else {
            format!("{value} IS NOT NULL")
        }
    }

    /// One row, with a count `n0`, `n1`… for each sign.
    fn members_showing(&self, signs: &[ColumnSign]) -> String {
        let sums = signs
            .iter()
            .enumerate()
            .map(|(at, each)| format!("SUM({}) AS n{at}", bit(&each.condition)));
        let changed = among(&[Why::Next, Why::Corrects, Why::Overwrites]);
        format!(
            "SELECT {}\nFROM {} AS p WHERE {changed}",
            sums.collect::<Vec<_>>().join(",\n  "),
            self.plan
        )
    }

    /// One row, with a count `m0`, `m1`… for each sign.
    fn members_with_a_value(&self, signs: &[ColumnSign]) -> String {
        let terms = self.terms;
        let sums = signs.iter().enumerate().map(|(at, each)| {
            let mapped = &self.spec.mapped[each.at];
            format!(
                "SUM({}) AS m{at}",
                bit(self.is_filled(&terms.stored(&mapped.column), mapped))
            )
        });
        let conditions = all(terms
            .in_slice()
            .chain([terms.is_current(), self.is_in_source()]));
        format!(
            "SELECT {}\nFROM {} AS d WHERE {conditions}",
            sums.collect::<Vec<_>>().join(",\n  "),
            terms.table()
        )
    }

    fn is_in_source(&self) -> String {
        let keys = self.spec.keys().iter().enumerate();
        let same_key =
            all(keys.map(|(at, key)| format!("s.c{at} = {}", self.terms.stored(&key.column))));
        format!(
            "EXISTS (SELECT 1 FROM ({}) AS s WHERE {same_key})",
            self.source.select.sql
        )
    }

    /// A FROM clause: the plan's new members `p`, each with the absent key `k0`, `k1`… that it resembles.
    fn lookalikes(&self, loose: Loose) -> String {
        let terms = self.terms;
        let mut grouped = Vec::new();
        let mut selected = Vec::new();
        let mut joined = Vec::new();
        for (at, key) in self.spec.keys().iter().enumerate() {
            let stored = terms.stored(&key.column);
            if key.column.ty.is_text() {
                let form = loose(terms.dialect, &stored);
                selected.push(format!("{form} AS l{at}, MIN({stored}) AS k{at}"));
                joined.push(format!(
                    "a.l{at} = {}",
                    loose(terms.dialect, &format!("p.c{at}"))
                ));
                grouped.push(form);
            } else {
                selected.push(format!("{stored} AS k{at}"));
                joined.push(format!("a.k{at} = p.c{at}"));
                grouped.push(stored);
            }
        }
        let is_absent = all(terms
            .in_slice()
            .chain([format!("NOT {}", self.is_in_source())]));
        format!(
            "FROM {} AS p\nJOIN (SELECT {} FROM {} AS d WHERE {is_absent}\nGROUP BY {}) AS a ON {}\nWHERE {}",
            self.plan,
            list(selected),
            terms.table(),
            list(grouped),
            all(joined),
            among(&[Why::First])
        )
    }

    /// Every row that repeats a key, or has none, is in the plan.
    fn count_of_source_keys(&self) -> String {
        format!(
            "SELECT SUM(CASE WHEN t.why = {} THEN t.line WHEN t.why = {} OR t.turn > 1 THEN -1 END) FROM {} AS t",
            Why::Total,
            Why::Keyless,
            self.plan
        )
    }

    fn with_source(&self, sql: String) -> Query {
        Query {
            sql,
            parameters: self.source.select.parameters.clone(),
        }
    }
}

pub fn number(value: &Value<'_>) -> u64 {
    value.whole().unwrap_or_default().unsigned_abs()
}

fn counts(query: &Query, database: &mut dyn Database) -> Result<Vec<u64>> {
    Ok(database.rows(query)?.iter().flatten().map(number).collect())
}
