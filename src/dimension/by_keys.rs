//! Fetching only some members' rows, for a small source against a large table.

use itertools::Itertools;

use super::spec::Spec;
use crate::database::clauses::{all, list};
use crate::database::{Column, Database, Dialect, Index, Query, Stage};
use crate::error::Result;
use crate::value::{Row, RowStore};

/// An index lookup costs about as much as reading this many rows in a scan.
const ROWS_PER_LOOKUP: usize = 10;
pub const MAX_MEMBERS: usize = 200_000;

pub fn is_cheaper(spec: &Spec, members: usize, database: &mut dyn Database) -> Result<bool> {
    let dialect = database.dialect();
    let is_indexed = spec
        .table
        .indexes
        .iter()
        .any(|index| finds_members(spec, index));
    let compares_keys = spec
        .keys()
        .iter()
        .all(|key| dialect.compares_by_value(&key.column.ty.kind));
    if spec.sees_all_members() || members > MAX_MEMBERS || !is_indexed || !compares_keys {
        return Ok(false);
    }
    let enough = members.max(100) * ROWS_PER_LOOKUP;
    let table = dialect.table(&spec.table.name);
    let first_rows = dialect.first_rows(enough, &format!("1 AS one FROM {table}"));
    let count = Query::new(format!("SELECT COUNT(*) FROM ({first_rows}) AS q"));
    Ok(database.value(&count)?.whole() == Some(enough as i64))
}

/// Whether its first column outside the slice is part of the key.
fn finds_members(spec: &Spec, index: &Index) -> bool {
    let mut columns = index.columns.iter();
    let Some(first) =
        columns.find(|name| spec.slice.iter().all(|(column, _)| column.name != **name))
    else {
        return false;
    };
    !index.is_filtered && spec.keys().iter().any(|key| key.column.name == *first)
}

/// Gives [`Spec::stored_columns`] of the rows that have one of `keys`.
pub fn for_each_row(
    spec: &Spec,
    keys: &RowStore,
    database: &mut dyn Database,
    mut visit: impl FnMut(Row<'_>) -> Result<()>,
) -> Result<()> {
    if keys.len() == 0 {
        return Ok(());
    }
    let dialect = database.dialect();
    let key_columns: Vec<&Column> = spec.keys().iter().map(|key| &key.column).collect();
    if let Some(count) = dialect.keys_per_list() {
        for chunk in &keys.rows().chunks(count) {
            let condition = is_listed(dialect, &key_columns, chunk);
            database.for_each_row(&select(spec, dialect, condition), &mut visit)?;
        }
        return Ok(());
    }
    let stage = Stage::new(dialect, "members", key_columns);
    let mut batches = std::iter::once(Ok(keys.clone()));
    stage.query_rows(database, &mut batches, |database, staged| {
        let on = stage.joined_on(spec.key_count);
        let sql = format!("EXISTS (SELECT 1 FROM {} AS s WHERE {on})", staged.sql);
        database.for_each_row(&select(spec, dialect, Query { sql, ..staged }), visit)
    })
}

/// The condition that the columns hold one of the keys.
fn is_listed<'a>(
    dialect: Dialect,
    columns: &[&Column],
    keys: impl Iterator<Item = Row<'a>>,
) -> Query {
    let mut condition = Query::default();
    let mut tuples = Vec::new();
    for key in keys {
        let values = key.values().into_iter();
        tuples.push(list(
            values.map(|value| condition.parameter(dialect, value)),
        ));
    }
    let columns = dialect.column_list(columns);
    condition.sql = format!(
        "({columns}) IN (SELECT * FROM (VALUES ({})))",
        tuples.join("), (")
    );
    condition
}

/// The slice's rows that meet a condition.
fn select(spec: &Spec, dialect: Dialect, condition: Query) -> Query {
    let mut query = Query::with_parameters("", condition.parameters);
    let mut conditions = spec.slice_conditions(dialect, &mut query);
    conditions.push(condition.sql);
    let selected = list(
        spec.stored_columns()
            .iter()
            .map(|column| dialect.selected(column)),
    );
    let table = dialect.table(&spec.table.name);
    query.sql = format!(
        "SELECT {selected} FROM {table} AS d WHERE {}",
        all(conditions)
    );
    query
}
