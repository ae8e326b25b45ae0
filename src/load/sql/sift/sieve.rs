//! Running the comparison, and reading what the table has of the members that pass.

use super::comparison::{ABSENT, Comparison, SOURCE_TOTAL, Sieved};
use crate::database::{Database, Query};
use crate::error::Result;
use crate::load::guard::may_need_shares;
use crate::load::pipeline::consume_in_batches;
use crate::load::read::{Intake, Scan, Suspects};
use crate::load::rows::{Sifted, SourceRows, StoredRows};
use crate::load::sql::terms::Terms;
use crate::progress::{Phase, Progress};
use crate::value::Value;

pub struct Sieve<'a> {
    sql: Comparison<'a>,
}

impl<'a> Sieve<'a> {
    /// Compares, and keeps the result until [`Self::close`].
    pub fn fill(terms: Terms<'a>, source: &'a Sieved, database: &mut dyn Database) -> Result<Self> {
        let dialect = terms.dialect;
        let sql = Comparison {
            terms,
            source,
            table: dialect.temporary_table("passed"),
            is_distributed: database.is_distributed()?,
        };
        database.join_whole_tables(true)?;
        database.execute(&Query::new(sql.create()))?;
        database.execute(&sql.compare())?;
        if let Some(preparing) = sql.prepare_for_joins() {
            database.execute(&Query::new(preparing))?;
        }
        if source.staged_rows.is_some() && !database.value(&sql.any_unresolved())?.is_null() {
            database.execute(&sql.resolve())?;
        }
        Ok(Self { sql })
    }

    /// The line and the kept columns of the source rows that passed, in their order.
    pub fn passed_rows(&self) -> Query {
        self.sql.passed_rows()
    }

    pub fn close(self, database: &mut dyn Database) -> Result<()> {
        database.execute_soon(Query::new(format!("DROP TABLE {}", self.sql.table)))?;
        database.join_whole_tables(false)
    }

    /// The versions of the members that passed, and what has to be known of the others.
    pub fn read_stored(
        &self,
        source: &mut SourceRows,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<StoredRows> {
        let spec = self.sql.terms.spec;
        progress.enter(Phase::ReadingDimension, None);
        let query = Query::new(self.sql.passed_versions());
        let mut intake = Intake::new(spec, Scan::Whole, source, progress);
        consume_in_batches(
            |visit| database.for_each_row(&query, visit),
            |batch| intake.take(&batch),
        )?;
        let mut stored = intake.finish().stored;
        let source_rows = match self.sql.source.staged_rows {
            Some(rows) => rows,
            None => count(&database.value(&self.sql.total(SOURCE_TOTAL))?),
        };
        stored.sifted = Sifted {
            unchanged: source_rows.saturating_sub(source.len() as u64),
            absent: count(&database.value(&self.sql.total(ABSENT))?),
            ..Sifted::default()
        };
        stored.foreign_flag = self.foreign_flag(&stored.sifted, database)?;
        if may_need_shares(spec, source, &stored) {
            let counts = database.rows(&self.sql.count_filled())?;
            stored.sifted.filled = counts.iter().flatten().map(count).collect();
        }
        if self.may_have_lookalikes(source, &stored, database)? {
            database.for_each_row(&self.sql.absent_keys(), |key| {
                stored.absent.add(spec, key, source);
                Ok(())
            })?;
        }
        Ok(stored)
    }

    /// Finding the keys that the source lacks takes another join. Where the source's rows have
    /// come through dimwiz, it is cheaper to look at all the table's keys first.
    fn may_have_lookalikes(
        &self,
        source: &SourceRows,
        stored: &StoredRows,
        database: &mut dyn Database,
    ) -> Result<bool> {
        let spec = self.sql.terms.spec;
        let members = source.member_ids();
        let new: Vec<_> = members
            .filter(|member| !stored.has_versions_of(*member))
            .collect();
        if new.is_empty() || !spec.looks_for_lookalikes() {
            return Ok(false);
        }
        if self.sql.source.staged_rows.is_none() {
            return Ok(true);
        }
        let keys = spec.select_keys(self.sql.terms.dialect);
        Suspects::new(spec, source, new.into_iter()).are_among(&keys, database)
    }

    fn foreign_flag(
        &self,
        sifted: &Sifted,
        database: &mut dyn Database,
    ) -> Result<Option<Value<'static>>> {
        let Some(flags) = self.sql.terms.foreign_flags() else {
            return Ok(None);
        };
        if sifted.current_members() > 0 {
            return Ok(None);
        }
        let flag = database.value(&Query::new(self.sql.terms.dialect.first_rows(1, &flags)))?;
        Ok((!flag.is_null()).then_some(flag))
    }
}

pub fn count(value: &Value<'_>) -> u64 {
    value.whole().unwrap_or_default().unsigned_abs()
}
