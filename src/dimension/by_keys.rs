//! Fetching only some members' rows, where those are a small part of the table.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::spec::Spec;
use crate::database::clauses::{all, list};
use crate::database::{Column, Database, Dialect, Index, Query, Stage};
use crate::error::Result;
use crate::memory::MemoryWatch;
use crate::value::{Row, RowStore};

/// An index lookup costs about as much as reading this many rows in a scan.
const ROWS_PER_LOOKUP: usize = 10;
pub const MAX_MEMBERS: usize = 200_000;
/// Without an index, each query scans the table. So many of those cost as much as reading it.
const SCANS_PER_READ: usize = 4;

/// Fewer members are read too quickly for a server's join to matter.
const FEWEST_TO_JOIN: usize = 10_000;

/// Counting so many rows takes less than a round trip that might spare it.
const QUICKLY_COUNTED: usize = 20_000;

fn can_look_up(spec: &Spec, members: usize, dialect: Dialect) -> bool {
    is_indexed(spec)
        && compares_keys(spec, dialect)
        && !spec.has_moving_members()
        && !spec.sees_all_members()
        && members <= MAX_MEMBERS
}

/// For members that are too many to look up, in a job that wants no other rows. A server joins their
/// keys to its table more quickly than it sends all of that.
pub fn is_cheaper_to_join(spec: &Spec, members: usize, dialect: Dialect) -> bool {
    !dialect.is_embedded() && members >= FEWEST_TO_JOIN && can_look_up(spec, members, dialect)
}

pub fn is_cheaper(spec: &Spec, members: usize, database: &mut dyn Database) -> Result<bool> {
    let dialect = database.dialect();
    if !can_look_up(spec, members, dialect) {
        return Ok(false);
    }
    let enough = members.max(100) * ROWS_PER_LOOKUP;
    if enough > QUICKLY_COUNTED
        && fewest_to_scan(spec, database)?.is_some_and(|fewest| members >= fewest)
    {
        return Ok(false);
    }
    let table = dialect.table(&spec.table.name);
    let first_rows = dialect.first_rows(enough, &format!("1 AS one FROM {table}"));
    let count = Query::new(format!("SELECT COUNT(*) FROM ({first_rows}) AS q"));
    Ok(database.value(&count)?.whole() == Some(enough as i64))
}

/// How many of a table's `members` can be fetched with their histories before it is cheaper to read
/// it all.
pub fn most_histories(spec: &Spec, members: usize, dialect: Dialect) -> usize {
    let most = (members / ROWS_PER_LOOKUP * 2).clamp(100, MAX_MEMBERS);
    match dialect.keys_per_list() {
        Some(count) if !is_indexed(spec) => most.min(count * SCANS_PER_READ),
        _ => most,
    }
}

/// Whether [`in_table_order`] can find the rows, and tell their order.
pub fn keeps_order(spec: &Spec, dialect: Dialect) -> bool {
    let table = &spec.table;
    let is_numbered = table.row_id.is_some() || table.columns.iter().any(|column| column.identity);
    let has_order = dialect.table_order().is_some() || is_numbered;
    has_order && !table.is_view && compares_keys(spec, dialect)
}

fn compares_keys(spec: &Spec, dialect: Dialect) -> bool {
    spec.keys()
        .iter()
        .all(|key| dialect.compares_by_value(&key.column.ty.kind))
}

fn is_indexed(spec: &Spec) -> bool {
    spec.table
        .indexes
        .iter()
        .any(|index| finds_members(spec, index))
}

/// From so many members on a scan is surely cheaper, if the table's ids tell that without a count.
pub fn fewest_to_scan(spec: &Spec, database: &mut dyn Database) -> Result<Option<usize>> {
    let Some(id) = spec
        .row_id()
        .filter(|id| id.ty.is_integer() && spec.table.keeps_unique(id))
    else {
        return Ok(None);
    };
    let ids = id_range(spec, id, database)?;
    Ok(usize::try_from(ids.end().abs_diff(*ids.start()))
        .ok()
        .map(|span| span / ROWS_PER_LOOKUP + 2))
}

/// From the table's lowest id to its highest. An empty table has only 0.
pub fn id_range(
    spec: &Spec,
    id: &Column,
    database: &mut dyn Database,
) -> Result<RangeInclusive<i64>> {
    let dialect = database.dialect();
    let [table, id] = [dialect.table(&spec.table.name), dialect.quote(&id.name)];
    let sql = format!("SELECT (SELECT MIN({id}) FROM {table}), (SELECT MAX({id}) FROM {table})");
    let ends = database.rows(&Query::new(sql))?.concat();
    let [lowest, highest] = [0, 1].map(|at| ends.get(at).and_then(|id| id.whole()).unwrap_or(0));
    Ok(lowest..=highest)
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
    visit: impl FnMut(Row<'_>) -> Result<()>,
) -> Result<()> {
    fetch(spec, keys, None, database, visit)
}

/// The same rows, in the order in which a scan gives them.
pub fn in_table_order(
    spec: &Spec,
    keys: &RowStore,
    database: &mut dyn Database,
) -> Result<RowStore> {
    let order = database.dialect().table_order();
    let mut rows = RowStore::default();
    let mut memory = MemoryWatch::new("it holds the histories of the members that may change");
    fetch(spec, keys, order, database, |row| {
        rows.push(row);
        memory.check(rows.size())
    })?;
    let columns = spec.stored_columns();
    let id_at = columns
        .into_iter()
        .position(|column| Some(column) == spec.row_id());
    let (None, Some(id_at)) = (order, id_at) else {
        return Ok(rows);
    };
    let mut sorted = RowStore::with_capacity(rows.len(), rows.bytes.len());
    for row in rows
        .rows()
        .sorted_by_cached_key(|row| row.clone().nth(id_at)?.value().whole())
    {
        sorted.push(row);
    }
    Ok(sorted)
}

fn fetch(
    spec: &Spec,
    keys: &RowStore,
    order: Option<&str>,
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
        let mut query = select(spec, dialect, Query { sql, ..staged });
        if let Some(order) = order {
            query.sql += &format!(" ORDER BY {order}");
        }
        database.for_each_row(&query, visit)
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
