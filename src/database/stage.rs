//! A temporary table for rows that dimwiz sends, and the SQL that reads it.

use super::clauses::all;
use super::{Column, Dialect};

/// A temporary table whose column `n` numbers its rows from 0, and whose `c0`, `c1`… hold values of
/// `columns`. Statements call it `s`.
pub struct Stage {
    pub dialect: Dialect,
    pub name: String,
    pub columns: Vec<Column>,
}

impl Stage {
    pub fn new<'a>(
        dialect: Dialect,
        name: &str,
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Self {
        Self {
            dialect,
            name: dialect.temporary_table(name),
            columns: columns.into_iter().cloned().collect(),
        }
    }

    pub fn create_sql(&self) -> String {
        let mut sql = format!("CREATE TABLE {} (\n  n bigint NULL", self.name);
        for (at, column) in self.columns.iter().enumerate() {
            let ty = self.dialect.staged_type(&column.ty);
            // Staged text would otherwise compare by another collation, such as tempdb's.
            sql += &format!(",\n  c{at} {ty}{} NULL", column.collate_clause());
        }
        sql + "\n)"
    }

    /// A staged value in its column's type, to be compared.
    pub fn typed(&self, at: usize) -> String {
        let ty = &self.columns[at].ty;
        let value = format!("s.c{at}");
        if self.dialect.staged_type(ty) == ty.name {
            value
        } else {
            self.dialect.cast(&value, ty)
        }
    }

    /// A staged value to be written. A cast would cut text that the server counts as too long, so
    /// text gets none.
    pub(super) fn written(&self, at: usize) -> String {
        if self.columns[at].ty.is_text() {
            format!("s.c{at}")
        } else {
            self.typed(at)
        }
    }

    /// That the first `count` columns equal those of the table `d`.
    pub fn joined_on(&self, count: usize) -> String {
        all((0..count).map(|at| format!("{} = {}", self.stored(at), self.typed(at))))
    }

    /// The same, but after the first `never_null` columns NULL equals NULL.
    pub(super) fn locates(&self, count: usize, never_null: usize) -> String {
        let mut condition = self.joined_on(never_null);
        for at in never_null..count {
            let stored = self.stored(at);
            let staged = self.typed(at);
            condition +=
                &format!("\n  AND ({stored} = {staged} OR ({stored} IS NULL AND s.c{at} IS NULL))");
            let ty = &self.columns[at].ty;
            if let Some(hashable) = self.dialect.hashable_equality(&stored, &staged, ty) {
                condition += &format!("\n  AND {hashable}");
            }
        }
        condition
    }

    fn stored(&self, at: usize) -> String {
        format!("d.{}", self.dialect.quote(&self.columns[at].name))
    }
}
