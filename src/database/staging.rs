//! Working through a stage: the rows go to a temporary table in bulk, and one statement takes them
//! from there.

use itertools::Itertools;

use super::{Batches, Column, Database, Dialect, Join, Query, Stage, Table, Update};
use crate::error::{ErrorKind, Result};
use crate::text::counted;
use crate::value::{Cell, ColumnType, Kind, RowStore, TextType, Value};

impl Stage {
    /// Stages the rows for as long as `work` needs them.
    pub fn with_rows<T>(
        &self,
        database: &mut dyn Database,
        rows: &mut Batches<'_>,
        work: impl FnOnce(&mut dyn Database) -> Result<T>,
    ) -> Result<T> {
        database.execute(&Query::new(self.create_sql()))?;
        let result = database.fill(self, rows).and_then(|()| work(database));
        // A connection that has failed may be in the middle of a message, and is not used again.
        if let Err(error) = &result
            && matches!(error.kind, ErrorKind::Database | ErrorKind::Interrupted)
        {
            return result;
        }
        let dropped = database.execute_soon(Query::new(format!("DROP TABLE {}", self.name)));
        let outcome = result?;
        dropped?;
        Ok(outcome)
    }

    /// The same for queries, which may be in a server's read-only transaction. `work` gets what
    /// names the rows in a FROM, with the parameters that a query of them must start with.
    pub fn query_rows<T>(
        &self,
        database: &mut dyn Database,
        rows: &mut Batches<'_>,
        work: impl FnOnce(&mut dyn Database, Query) -> Result<T>,
    ) -> Result<T> {
        match database.rows_as_parameters(self, rows)? {
            Some(subquery) => work(database, subquery),
            None => self.with_rows(database, rows, |database| {
                work(database, Query::new(&self.name))
            }),
        }
    }
}

/// A stage, and the statement that writes its rows to the dimension.
pub struct StagedWrite {
    pub stage: Stage,
    pub sql: String,
}

impl StagedWrite {
    pub fn insert(dialect: Dialect, table: &Table, columns: &[&Column]) -> Self {
        let stage = Stage::new(dialect, "added", columns.iter().copied());
        let insert = dialect.insert_into(&table.name, columns);
        let values = (0..columns.len()).map(|at| stage.written(at)).join(", ");
        let sql = format!(
            "{insert}\nSELECT {values}\nFROM {} AS s\nORDER BY s.n",
            stage.name
        );
        let sql = dialect.whole_insert(sql, &table.name, columns, &stage.name);
        Self { stage, sql }
    }

    /// The last staged column has a character for each of the update's columns: `1` where the row
    /// sets it.
    pub fn update(dialect: Dialect, update: &Update<'_>) -> Self {
        let mask_type = Kind::Text(TextType {
            max: Some(update.columns.len()),
            ..TextType::default()
        });
        let mask = Column::new("mask", ColumnType::new("text", mask_type));
        let columns = update.locator.iter().chain(&update.columns).copied();
        let stage = Stage::new(dialect, "changed", columns.chain([&mask]));

        let mask_at = stage.columns.len() - 1;
        let mut assignments = Vec::new();
        for (at, column) in update.columns.iter().enumerate() {
            let name = dialect.quote(&column.name);
            let value = stage.written(update.locator.len() + at);
            let is_set = format!("SUBSTRING(s.c{mask_at}, {}, 1) = '1'", at + 1);
            assignments.push(format!(
                "{name} = CASE WHEN {is_set} THEN {value} ELSE d.{name} END"
            ));
        }
        let join = Join {
            rows: &format!("{} AS s", stage.name),
            on: &stage.locates(update.locator.len(), update.never_null),
            filter: None,
        };
        let sql = dialect.update_joined(&update.table.name, &assignments.join(",\n    "), &join);
        Self { stage, sql }
    }

    pub fn delete(dialect: Dialect, table: &Table, locator: &[&Column], never_null: usize) -> Self {
        let stage = Stage::new(dialect, "deleted", locator.iter().copied());
        let join = Join {
            rows: &format!("{} AS s", stage.name),
            on: &stage.locates(locator.len(), never_null),
            filter: None,
        };
        let sql = dialect.delete_joined(&table.name, &join);
        Self { stage, sql }
    }

    /// Gives the number of rows written.
    pub fn run(&self, database: &mut dyn Database, rows: &mut Batches<'_>) -> Result<u64> {
        self.stage.with_rows(database, rows, |database| {
            database.execute(&Query::new(&self.sql))
        })
    }

    /// For a person to read.
    pub fn script(&self, rows: u64) -> String {
        let create = self.stage.create_sql();
        let rows = counted(rows, "row");
        format!(
            "{create};\n-- A bulk load puts {rows} in it.\n{};",
            self.sql
        )
    }
}

pub fn update(
    database: &mut dyn Database,
    update: &Update<'_>,
    rows: &mut Batches<'_>,
) -> Result<u64> {
    StagedWrite::update(database.dialect(), update).run(database, &mut masked(update, rows))
}

/// The rows as [`StagedWrite::update`] stages them.
pub fn masked(
    update: &Update<'_>,
    rows: &mut Batches<'_>,
) -> impl Iterator<Item = Result<RowStore>> {
    rows.map(|batch| Ok(with_masks(&batch?, update.locator.len())))
}

/// Puts NULL for each ditto, and ends each row with the mask that tells the two apart.
fn with_masks(batch: &RowStore, locator_width: usize) -> RowStore {
    let mut masked = RowStore::with_capacity(batch.len(), batch.bytes.len() * 2);
    let mut mask = String::new();
    for row in batch.rows() {
        mask.clear();
        for (at, cell) in row.enumerate() {
            let staged = if cell.is_ditto() { Cell::NULL } else { cell };
            masked.bytes.extend_from_slice(staged.bytes());
            if at >= locator_width {
                mask.push(if cell.is_ditto() { '0' } else { '1' });
            }
        }
        Value::text(mask.as_str()).pack(&mut masked.bytes);
        masked.end_row();
    }
    masked
}
