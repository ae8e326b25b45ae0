//! Rows and values that SQL Server hides from the login.
//!
//! Its catalog shows a login only the objects on which it has some permission, so a view of a table
//! on which it has none passes unnoticed.

use super::user_query::{may_select, names};
use crate::database::fields::Fields;
use crate::database::{Database, Query, TableName};
use crate::error::{Error, Result};

/// The tables that a policy filters, and the views and functions over them.
const FILTERED: &str = "
    WITH filtered (id, base, depth) AS (
        SELECT f.target_object_id, f.target_object_id, 0
        FROM sys.security_predicates AS f JOIN sys.security_policies AS p ON p.object_id = f.object_id
        WHERE p.is_enabled = 1 AND f.predicate_type = 0
        UNION ALL
        SELECT d.object_id, f.base, f.depth + 1
        FROM filtered AS f JOIN sys.sql_dependencies AS d ON d.referenced_major_id = f.id
        WHERE d.referenced_minor_id = 0 AND d.object_id <> f.id AND f.depth < 32)
    SELECT DISTINCT OBJECT_SCHEMA_NAME(id), OBJECT_NAME(id), OBJECT_NAME(base) FROM filtered";

/// The columns that are encrypted, or masked for this login, and the views and functions that
/// select from them. UNMASK can be granted on a column only from SQL Server 2022 on. Before that,
/// asking for it gives NULL.
const MASKED: &str = "
    WITH masked (id, minor, base, name, is_encrypted, depth) AS (
        SELECT c.object_id, c.column_id, c.object_id, c.name, CASE WHEN c.encryption_type IS NULL THEN 0 ELSE 1 END, 0
        FROM sys.columns AS c
        WHERE c.encryption_type IS NOT NULL OR (c.is_masked = 1 AND COALESCE(
            HAS_PERMS_BY_NAME(QUOTENAME(OBJECT_SCHEMA_NAME(c.object_id)) + '.' + QUOTENAME(OBJECT_NAME(c.object_id)),
                'OBJECT', 'UNMASK', QUOTENAME(c.name), 'COLUMN'), 0) = 0
            AND COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK'), 0) = 0)
        UNION ALL
        SELECT d.object_id, 0, m.base, m.name, m.is_encrypted, m.depth + 1
        FROM masked AS m JOIN sys.sql_dependencies AS d ON d.referenced_major_id = m.id
        WHERE (m.minor = 0 OR d.referenced_minor_id = m.minor) AND d.object_id <> m.id AND m.depth < 8)
    SELECT DISTINCT OBJECT_SCHEMA_NAME(id), OBJECT_NAME(id), OBJECT_NAME(base), name, is_encrypted, SIGN(depth) FROM masked";

pub fn filtered_table(database: &mut dyn Database, query: &Query) -> Result<Option<String>> {
    for mut row in database.fields(&Query::new(FILTERED))? {
        let object = TableName::new(row.optional_text(), row.text());
        if names(&query.sql, &object) {
            return Ok(row.optional_text());
        }
    }
    Ok(None)
}

pub fn check_unmasked(database: &mut dyn Database, query: &Query) -> Result<()> {
    for row in database.fields(&Query::new(MASKED))? {
        check_unread(row, query)?;
    }
    Ok(())
}

/// `row` is of [`MASKED`]. A view may pass the column on under any name.
fn check_unread(mut row: Fields, query: &Query) -> Result<()> {
    let object = TableName::new(row.optional_text(), row.text());
    let table = row.text();
    let column = row.text();
    let is_encrypted = row.flag();
    let is_through_view = row.flag();
    let may_be_read =
        names(&query.sql, &object) && (is_through_view || may_select(&query.sql, &column));
    if !may_be_read {
        return Ok(());
    }
    if is_encrypted {
        let message =
            format!("{table}.{column} is under Always Encrypted, which dimwiz cannot read");
        return Err(Error::config(message).hint(
            "Leave the column out of the source. In a dimension, give it the role \"reset\".",
        ));
    }
    let message = format!(
        "{table}.{column} is masked for this login, which would take the mask for its value"
    );
    Err(Error::config(message)
        .hint("Have the login granted UNMASK, or leave the column out of the source."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Value;

    fn check(object: &str, is_through_view: bool, sql: &str) -> Result<()> {
        let names = ["dbo", object, "Customer", "Email"].map(|name| Value::text(name.to_string()));
        check_unread(
            [
                &names[..],
                &[Value::Int(0), Value::Int(is_through_view.into())],
            ]
            .concat()
            .into(),
            &Query::new(sql),
        )
    }

    #[test]
    fn a_masked_column_is_refused_only_where_it_may_be_read() {
        for sql in [
            "SELECT [Code], [Email] FROM [dbo].[Customer]",
            "select c.* from Customer c",
            "select * from Customer",
        ] {
            let error = check("Customer", false, sql).unwrap_err();
            assert!(
                error.message().contains("Customer.Email") && error.hints().contains("UNMASK"),
                "{sql}"
            );
        }
        for sql in [
            "select Code, count(*), 2 * 3 from Customer",
            "select Email from Lead",
            "select * from stg.Customer",
        ] {
            assert!(check("Customer", false, sql).is_ok(), "{sql}");
        }
        assert!(check("Contacts", true, "select Mail from Contacts").is_err());
    }
}
