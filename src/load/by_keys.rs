//! Fetching only some members' rows, for a small source against a large table.

use super::spec::Spec;
use crate::database::{Database, Dialect, Query, Stage};
use crate::error::Result;
use crate::value::{Kind, Row, RowStore};

/// An index lookup costs about as much as reading this many rows in a scan.
const ROWS_PER_LOOKUP: usize = 10;
pub const MAX_MEMBERS: usize = 200_000;
const KEYS_PER_SQLITE_QUERY: usize = 500;

pub fn is_cheaper(spec: &Spec, members: usize, database: &mut dyn Database) -> Result<bool> {
    let dialect = database.dialect();
    // SQLite finds other types equal only where they are spelled alike.
    let is_found = |kind: &Kind| {
        dialect != Dialect::Sqlite
            || matches!(
                kind,
                Kind::Int { .. } | Kind::Text(crate::value::TextType { padded: false, .. })
            )
    };
    let leads = |name: &String| spec.keys().iter().any(|key| key.column.name == *name);
    let is_slice = |name: &&String| spec.slice.iter().any(|(column, _)| column.name == **name);
    let is_indexed = spec.table.indexes.iter().any(|index| {
        !index.is_filtered
            && index
                .columns
                .iter()
                .find(|name| !is_slice(name))
                .is_some_and(leads)
    });
    if spec.sees_all_members()
        || members > MAX_MEMBERS
        || !is_indexed
        || !spec.keys().iter().all(|key| is_found(&key.column.ty.kind))
    {
        return Ok(false);
    }
    let enough = members.max(100) * ROWS_PER_LOOKUP;
    let first_rows = dialect.first_rows(
        enough,
        &format!("1 AS one FROM {}", dialect.table(&spec.table.name)),
    );
    Ok(database
        .value(&Query::new(format!(
            "SELECT COUNT(*) FROM ({first_rows}) AS q"
        )))?
        .whole()
        == Some(enough as i64))
}

/// Gives [`Spec::stored_columns`] of the rows that have one of `keys`.
pub fn for_each_row(
    spec: &Spec,
    keys: &RowStore,
    database: &mut dyn Database,
    mut visit: impl FnMut(Row<'_>) -> Result<()>,
) -> Result<()> {
    let (dialect, columns) = (database.dialect(), spec.stored_columns());
    let key_columns: Vec<_> = spec.keys().iter().map(|key| &key.column).collect();
    let select = |mut query: Query, condition: String| {
        let selected: Vec<String> = columns
            .iter()
            .map(|column| dialect.selected(column))
            .collect();
        let conditions: Vec<String> = spec
            .slice_conditions(dialect, &mut query)
            .into_iter()
            .chain([condition])
            .collect();
        Query {
            sql: format!(
                "SELECT {} FROM {} AS d WHERE {}",
                selected.join(", "),
                dialect.table(&spec.table.name),
                conditions.join(" AND ")
            ),
            ..query
        }
    };
    let stage = Stage::new(dialect, "members", key_columns.iter().copied());
    let is_staged = |rows: &str| {
        format!(
            "EXISTS (SELECT 1 FROM {rows} AS s WHERE {})",
            stage.joined_on(key_columns.len())
        )
    };
    let mut batches = std::iter::once(Ok(keys.clone()));
    match dialect {
        _ if keys.len() == 0 => Ok(()),
        Dialect::Sqlite => keys
            .rows()
            .collect::<Vec<_>>()
            .chunks(KEYS_PER_SQLITE_QUERY)
            .try_for_each(|keys| {
                let mut query = Query::default();
                let mut tuple = |key: &Row<'_>| {
                    key.clone()
                        .values()
                        .into_iter()
                        .map(|value| query.parameter(dialect, value))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let tuples = keys.iter().map(&mut tuple).collect::<Vec<_>>().join("), (");
                let condition = format!(
                    "({}) IN (SELECT * FROM (VALUES ({tuples})))",
                    dialect.column_list(&key_columns)
                );
                database.for_each_row(&select(query, condition), &mut visit)
            }),
        Dialect::Postgres => {
            let (rows, parameters) = stage.as_arrays(&mut batches)?;
            database.for_each_row(
                &select(
                    Query {
                        sql: String::new(),
                        parameters,
                    },
                    is_staged(&rows),
                ),
                visit,
            )
        }
        Dialect::SqlServer => stage.with_rows(database, &mut batches, |database| {
            database.for_each_row(&select(Query::default(), is_staged(&stage.name)), visit)
        }),
    }
}
