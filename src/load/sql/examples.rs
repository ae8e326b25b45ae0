//! Fetching a few rows of the plan's table, for the local rules to explain.

use super::compiled::Compiled;
use super::reason::Why;
use super::terms::{all, bit, list};
use crate::database::{Database, Query};
use crate::dimension::Times;
use crate::error::Result;
use crate::load::plan::Plan;
use crate::load::read::read_by_keys;
use crate::load::rows::{RowId, SourceRows};
use crate::progress::Progress;
use crate::value::{Row, RowStore, Spelling, Value};

const EXAMPLES_PER_REASON: usize = 5;

impl Compiled<'_> {
    pub fn plan_examples(
        &self,
        step: usize,
        times: Times,
        database: &mut dyn Database,
    ) -> Result<Plan> {
        let dialect = self.terms.dialect;
        let unwatched = Progress::default();
        let (mut source, keys) = self.examples(database)?;
        let mut stored = read_by_keys(self.spec, &mut source, &keys, database, &unwatched)?;
        if let Some(rows) = self.foreign_flags() {
            let flag = database.value(&Query::new(dialect.first_rows(1, &rows)))?;
            stored.foreign_flag = (!flag.is_null()).then_some(flag);
        }
        Plan::new(
            self.spec.clone(),
            dialect,
            step,
            times,
            source,
            stored,
            &unwatched,
        )
    }

    /// After SELECT: the flags that the config does not know, in a table where no row has the one
    /// for current versions.
    pub fn foreign_flags(&self) -> Option<String> {
        let terms = self.terms;
        let flag = self.spec.markers.current.as_ref()?;
        let stored = terms.stored(&flag.column);
        let rows = format!(
            "FROM {} AS d WHERE {}",
            terms.table(),
            all(terms.in_slice())
        );
        let is_expired = bit(terms.has(&flag.column, &flag.value(false)));
        Some(format!(
            "{stored} {rows} AND {stored} IS NOT NULL AND {is_expired} = 0 AND NOT EXISTS (SELECT 1 {rows} AND {})",
            terms.is_current()
        ))
    }

    /// The examples as source rows, and their members' keys. A missing member has only its key.
    fn examples(&self, database: &mut dyn Database) -> Result<(SourceRows, RowStore)> {
        let mut source = SourceRows::default();
        let mut keys = RowStore::default();
        let mut key = Vec::new();
        database.for_each_row(&Query::new(self.select_examples()), |mut row| {
            let why = Why::named(&row.take_cell().value().to_string());
            let fault = row.take_cell().value();
            let line = row.take_cell().value().whole().unwrap_or_default();
            let _turn = row.take_cell();
            let cells = self.as_converted(row);
            let member = self
                .spec
                .fold_key(Row(&cells), &mut key)
                .then(|| source.members.find_or_add(&key));
            if member == Some(keys.len() as u32) {
                keys.push_cells(Row(&cells).take(self.spec.key_count));
            }
            if why.and_then(Why::output).is_none() {
                return Ok(());
            }
            let id = source.len() as RowId;
            if !fault.is_null() {
                source.faults.insert(id, fault.to_string());
            }
            if why == Some(Why::Keyless) {
                source.first_without_key.get_or_insert(id);
            }
            source.lines.push(line.unsigned_abs());
            source.converted.rows.bytes.extend(cells);
            source.converted.end_row(member)
        })?;
        Ok((source, keys))
    }

    /// The first rows of each reason, with the rows that their duplicates lost to, by line. Of a
    /// key's `siblings`, the row whose `turn` is 1 is the one that is loaded.
    fn select_examples(&self) -> String {
        let plan = &self.plan;
        let values = list((0..self.spec.mapped.len()).map(|at| self.selected("c", at)));
        let ranked = format!(
            "SELECT p.*, ROW_NUMBER() OVER (PARTITION BY p.why ORDER BY p.line, p.turn) AS place FROM {plan} AS p"
        );
        let first = format!(
            "SELECT * FROM ({ranked}) AS p WHERE p.place <= {EXAMPLES_PER_REASON} AND p.why <> {}",
            Why::Total
        );
        let is_chosen = format!(
            "p.turn = 1 AND p.siblings > 1 AND p.why <> {}",
            Why::Keyless
        );
        format!(
            "SELECT p.why, p.fault, p.line, p.turn, {values} FROM ({first}) AS p WHERE NOT ({is_chosen})\nUNION ALL\n\
             SELECT p.why, p.fault, p.line, p.turn, {values} FROM {plan} AS p\nWHERE {is_chosen} AND EXISTS (SELECT 1 FROM ({first}) AS e WHERE {})\nORDER BY 3, 4",
            self.same_key("e.c", "p.c")
        )
    }

    /// The cells as the local engine would have had them.
    fn as_converted(&self, row: Row<'_>) -> Vec<u8> {
        let mut cells = Vec::new();
        for (mapped, cell) in self.spec.mapped.iter().zip(row) {
            let mut value = mapped
                .column
                .ty
                .convert(cell.value(), &Spelling::default())
                .unwrap_or(cell.value());
            if self.has_blanks(mapped) && value == Value::text("") {
                value = Value::Blank;
            }
            value.pack(&mut cells);
        }
        cells
    }
}
