//! Indexes on the business key and the current marker.

use super::names;
use crate::database::{Dialect, TableName};
use crate::load::Spec;
use crate::value::Value;

/// The statement that creates an index on the business key and the current marker, if the table has none.
pub fn missing_index(spec: &Spec, dialect: Dialect) -> Option<String> {
    let marker = spec.markers.end.as_ref().or(spec
        .markers
        .current
        .as_ref()
        .map(|flag| &flag.column));
    let columns: Vec<_> = spec
        .keys()
        .iter()
        .map(|mapped| &mapped.column)
        .chain(marker)
        .collect();
    let is_marker = |name: &String| {
        [
            marker,
            spec.markers.current.as_ref().map(|flag| &flag.column),
        ]
        .into_iter()
        .flatten()
        .any(|each| each.name == *name)
    };
    let serves = |index: &crate::database::Index| {
        let names: Vec<&String> = index
            .columns
            .iter()
            .filter(|name| spec.slice.iter().all(|(column, _)| column.name != **name))
            .collect();
        let leads_with_key = spec.keys().iter().all(|key| {
            names
                .iter()
                .take(spec.key_count)
                .any(|name| **name == key.column.name)
        });
        // Such an index finds one row at most. Babelfish does not report its filter.
        let is_unique_key = index.is_unique && names.len() == spec.key_count;
        leads_with_key
            && (marker.is_none()
                || is_unique_key
                || index.is_filtered
                || names.into_iter().any(is_marker))
    };
    let key_is_row_id = matches!(spec.keys(), [key] if key.column.identity);
    let name = index_name(dialect, "IX", &spec.table.name, "current");
    let sql = format!(
        "CREATE INDEX {name} ON {} ({})",
        dialect.table(&spec.table.name),
        dialect.column_list(&columns)
    );
    (!key_is_row_id && !spec.table.indexes.iter().any(serves)).then_some(sql)
}

/// One index that allows a member only one current version, and one that finds its version of a given day.
/// The rows with NULL in one of `may_be_null` belong to no member.
pub(super) fn of_history(
    dialect: Dialect,
    table: &TableName,
    keys: &[&str],
    may_be_null: &[&str],
    [start, flag]: [&str; 2],
) -> [String; 2] {
    let keys = keys
        .iter()
        .map(|name| dialect.quote(name))
        .collect::<Vec<_>>()
        .join(", ");
    let mut filter = format!(
        "{} = {}",
        dialect.quote(flag),
        dialect.literal(&Value::Bool(true))
    );
    // Only SQL Server's unique indexes take two NULLs for equal.
    for name in may_be_null.iter().filter(|_| dialect == Dialect::SqlServer) {
        filter += &format!(" AND {} IS NOT NULL", dialect.quote(name));
    }
    let (unique, dated) = (
        index_name(dialect, "UX", table, "current"),
        index_name(dialect, "IX", table, "history"),
    );
    let table = dialect.table(table);
    [
        format!("CREATE UNIQUE INDEX {unique}\n  ON {table} ({keys}) WHERE {filter}"),
        format!(
            "CREATE INDEX {dated}\n  ON {table} ({keys}, {})",
            dialect.quote(start)
        ),
    ]
}

fn index_name(dialect: Dialect, prefix: &str, table: &TableName, purpose: &str) -> String {
    let stem = names::cut(dialect, &table.name, prefix.len() + purpose.len() + 2);
    dialect.quote(&names::styled(
        dialect,
        &format!("{prefix}_{stem}_{purpose}"),
    ))
}
