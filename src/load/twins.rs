//! Keys that look new, and may not be: by the database's collation, or by a slip in their spelling.

use super::guard::Sighting;
use super::members::{MemberId, Members};
use super::pipeline::BATCH_ROWS;
use super::plan::Plan;
use super::stored::model_row;
use crate::database::{Database, Dialect, Query, Stage};
use crate::error::{Error, Result};
use crate::value::{Kind, OwnedCell, Value};

impl Plan {
    /// The members that get their first version.
    fn new_members(&self) -> Vec<MemberId> {
        let is_new = |member: &MemberId| {
            self.stored.versions.last_of(*member).is_none()
                && !self.source.has_pending_key(&self.spec, *member)
        };
        self.tally.adding.iter().copied().filter(is_new).collect()
    }

    /// The new keys that equal an absent one but for case, spaces or leading zeros.
    pub(super) fn lookalike_keys(&self) -> Option<Sighting> {
        let absent = &self.stored.absent.keys;
        if absent.len() == 0 || !self.tally.adds_first_versions {
            return None;
        }
        let mut loose_keys = Members::default();
        let mut spellings = Vec::new();
        let mut key = Vec::new();
        for row in absent.rows() {
            self.spec.loosen_key(row.clone(), &mut key);
            if loose_keys.find_or_add(&key) as usize == spellings.len() {
                spellings.push(row);
            }
        }
        let mut sighting = Sighting::default();
        for member in self.new_members() {
            let new = model_row(member, &self.source);
            self.spec.loosen_key(new.clone(), &mut key);
            if let Some(stored) = loose_keys.find(&key) {
                sighting.note(|| {
                    self.spec
                        .describe_lookalike(new, spellings[stored as usize].clone())
                });
            }
        }
        let members = 0..self.source.members.len() as MemberId;
        sighting.among = members
            .filter(|member| self.source.converted.last_of(*member).is_some())
            .count() as u64;
        (sighting.members > 0).then_some(sighting)
    }
    pub(super) fn check_new_keys(&self, database: &mut dyn Database) -> Result<()> {
        let (spec, dialect) = (&self.spec, database.dialect());
        let keys: Vec<_> = spec.keys().iter().map(|mapped| &mapped.column).collect();
        if !keys
            .iter()
            .any(|key| matches!(&key.ty.kind, Kind::Text(text) if text.collation.is_approximate))
        {
            return Ok(());
        }
        let new = self.new_members();
        if new.is_empty() {
            return Ok(());
        }
        let stage = Stage::new(dialect, "keys", keys.iter().copied());
        let mut batches = new
            .chunks(BATCH_ROWS)
            .map(|members| Ok(self.source.keys_of(spec, members.iter().copied())));
        let stored_keys: Vec<String> = keys
            .iter()
            .map(|key| format!("d.{}", dialect.quote(&key.name)))
            .collect();
        // PostgreSQL's read-only transactions, as in a dry run, allow no temporary tables.
        let (source, parameters) = match dialect {
            Dialect::Postgres => stage.as_arrays(&mut batches)?,
            _ => (stage.name.clone(), Vec::new()),
        };
        let mut in_table = Query {
            sql: String::new(),
            parameters: parameters.clone(),
        };
        let slice = spec
            .slice_conditions(dialect, &mut in_table)
            .iter()
            .map(|term| format!(" AND d.{term}"))
            .collect::<String>();
        let (table, on) = (dialect.table(&spec.table.name), stage.joined_on(keys.len()));
        in_table.sql = dialect.first_rows(
            1,
            &format!(
                "s.n, {} FROM {source} AS s JOIN {table} AS d ON {on}{slice}",
                stored_keys.join(", ")
            ),
        );
        let grouped: Vec<String> = (0..keys.len()).map(|at| stage.typed(at)).collect();
        let in_source = format!(
            "MIN(s.n), MAX(s.n) FROM {source} AS s GROUP BY {} HAVING COUNT(*) > 1",
            grouped.join(", ")
        );
        let in_source = Query {
            sql: dialect.first_rows(1, &in_source),
            parameters,
        };
        let ask = |database: &mut dyn Database| {
            Ok((
                database.rows(&in_table)?.concat(),
                database.rows(&in_source)?.concat(),
            ))
        };
        let (in_table, in_source) = match dialect {
            Dialect::Postgres => ask(database)?,
            _ => stage.with_rows(database, &mut batches, ask)?,
        };

        let staged = |position: &Value<'_>| {
            let member = position
                .whole()
                .and_then(|at| new.get(at as usize))
                .copied()
                .unwrap_or_default();
            format!(
                "the source's {}",
                spec.describe_key(model_row(member, &self.source))
            )
        };
        let (one, other) = match (&in_table[..], &in_source[..]) {
            ([position, stored @ ..], _) => {
                let stored: Vec<OwnedCell> = stored.iter().cloned().map(Into::into).collect();
                (
                    staged(position),
                    format!(
                        "the table's {}",
                        spec.describe_key(stored.iter().map(OwnedCell::cell))
                    ),
                )
            }
            (_, [first, second]) => (staged(first), staged(second)),
            _ => return Ok(()),
        };
        Err(Error::data(format!(
            "the database's collation finds {one} equal to {other}, so the member would get a second current version"
        ))
        .hint("Spell the key in one way, or give its column a binary collation."))
    }
}
