//! The shapes of whole statements. The table that one writes to is called `d`.

use super::Syntax;
use crate::database::{Column, TableName};
use crate::value::ColumnType;

/// The rows that a statement joins its table to.
pub struct Join<'a> {
    /// A table and its alias.
    pub rows: &'a str,
    pub on: &'a str,
    pub filter: Option<&'a str>,
}

impl Join<'_> {
    /// The join's condition and the filter, as one.
    pub fn condition(&self) -> String {
        match self.filter {
            Some(filter) => format!("{} AND {filter}", self.on),
            None => self.on.into(),
        }
    }
}

pub trait Statements: Syntax {
    /// The first rows of `SELECT {select}`.
    fn first_rows(&self, count: usize, select: &str) -> String {
        format!("SELECT {select} LIMIT {count}")
    }

    /// Numbers the rows in the order in which they come.
    fn row_number(&self) -> &'static str {
        "ROW_NUMBER() OVER ()"
    }

    /// A term of an ORDER BY, with NULL last.
    fn descending(&self, value: &str) -> String {
        format!("{value} DESC")
    }

    /// An INSERT, up to its SELECT or VALUES.
    fn insert_into(&self, table: &TableName, columns: &[&Column]) -> String {
        format!(
            "INSERT INTO {} ({})",
            self.table(table),
            self.column_list(columns)
        )
    }

    /// An INSERT of all `rows`, as a FROM names them, with what it needs around it to add every
    /// one.
    fn whole_insert(
        &self,
        insert: String,
        _table: &TableName,
        _columns: &[&Column],
        _rows: &str,
    ) -> String {
        insert
    }

    fn update_joined(&self, table: &TableName, set: &str, join: &Join<'_>) -> String {
        format!(
            "UPDATE {} AS d\nSET {set}\nFROM {}\nWHERE {}",
            self.table(table),
            join.rows,
            join.condition()
        )
    }

    fn delete_joined(&self, table: &TableName, join: &Join<'_>) -> String {
        format!(
            "DELETE FROM {} AS d\nWHERE EXISTS (SELECT 1 FROM {} WHERE {})",
            self.table(table),
            join.rows,
            join.condition()
        )
    }

    fn create_table_as(&self, table: &str, columns: &str, from: &str) -> String {
        format!("CREATE TABLE {table} AS SELECT {columns}\nFROM {from}")
    }

    /// What lets a filled temporary table be joined on `keys` quickly. Statistics would be of the
    /// `sampled` columns.
    fn prepare_for_joins(&self, _table: &str, _keys: &str, _sampled: &str) -> Option<String> {
        None
    }

    /// What tells the planner about a filled temporary table, where it does not look by itself.
    fn gather_statistics(&self, _table: &str, _columns: &str) -> Option<String> {
        None
    }

    /// The settings that keep joins from looping over one side for each row of the other, as a
    /// planner with poor statistics may have them do; or that lift this again.
    fn join_whole_tables(&self, _is_on: bool) -> Vec<String> {
        Vec::new()
    }

    /// That two values are equal or both NULL, in a form by which a join can hash them. Nothing
    /// where the planner sees that in the usual form.
    fn hashable_equality(&self, _a: &str, _b: &str, _ty: &ColumnType) -> Option<String> {
        None
    }

    /// A subquery whose columns are computed before its rows are sorted or grouped. The planner
    /// would otherwise carry along all the columns that they are computed from.
    fn computed_first(&self, select: String) -> String {
        select
    }

    /// The type in which a column's values are loaded into a temporary table.
    fn staged_type(&self, ty: &ColumnType) -> String;
}
