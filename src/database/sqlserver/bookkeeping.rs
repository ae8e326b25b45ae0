//! SQL Server's answers to the journal and to undo.

use std::time::Duration;

use super::dialect::DIALECT;
use super::{SqlServer, locks};
use crate::database::bookkeeping::{self, Access, Bookkeeping, Reference, SchemaAccess};
use crate::database::timeouts::lock_timed_out;
use crate::database::{Database, Query, Table, TableName};
use crate::error::Result;
use crate::value::Value;

const SCHEMA: &str = "
SELECT CASE WHEN SCHEMA_ID(@P1) IS NULL THEN 0 ELSE 1 END,
       CASE WHEN HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 0 THEN 0
            WHEN SCHEMA_ID(@P1) IS NULL THEN COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE SCHEMA'), 1)
            ELSE COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(@P1), 'SCHEMA', 'ALTER'), 1) END";

/// A login sees the permissions of others only with VIEW DEFINITION.
const HIDES_VALUES: &str = "
SELECT CASE WHEN EXISTS (SELECT 1 FROM sys.columns WHERE object_id = OBJECT_ID(@P1) AND is_masked = 1)
  OR EXISTS (SELECT 1 FROM sys.security_predicates WHERE target_object_id = OBJECT_ID(@P1))
  OR EXISTS (SELECT 1 FROM sys.database_permissions
             WHERE permission_name = 'SELECT'
               AND ((class = 1 AND major_id = OBJECT_ID(@P1) AND (minor_id > 0 OR state = 'D'))
                 OR (class = 3 AND major_id = SCHEMA_ID(OBJECT_SCHEMA_NAME(OBJECT_ID(@P1))) AND state = 'D')))
  THEN 1 ELSE 0 END";

const FOREIGN_KEYS: &str = "
SELECT k.name, SCHEMA_NAME(t.schema_id), t.name, own.name, other.name
FROM sys.foreign_keys AS k
JOIN sys.tables AS t ON t.object_id = k.parent_object_id
JOIN sys.foreign_key_columns AS p ON p.constraint_object_id = k.object_id
JOIN sys.columns AS own ON own.object_id = p.parent_object_id AND own.column_id = p.parent_column_id
JOIN sys.columns AS other ON other.object_id = p.referenced_object_id AND other.column_id = p.referenced_column_id
WHERE k.referenced_object_id = OBJECT_ID(@P1)
ORDER BY k.object_id, p.constraint_column_id";

const TABLES_WITH_COLUMN: &str = "
SELECT SCHEMA_NAME(t.schema_id), t.name, c.name
FROM sys.tables AS t JOIN sys.columns AS c ON c.object_id = t.object_id
WHERE LOWER(c.name) = LOWER(@P1) AND COALESCE(t.temporal_type, 0) <> 1
ORDER BY 1, 2";

impl SqlServer {
    fn as_database(&mut self) -> &mut dyn Database {
        self
    }
}

impl Bookkeeping for SqlServer {
    fn login(&mut self) -> Result<String> {
        Ok(self.login.clone())
    }

    fn grantee(&mut self) -> Result<Option<String>> {
        let user = self.last_value(&Query::new("SELECT USER_NAME()"))?;
        // The owner has every right, and can be granted none.
        Ok(Some(user.to_string()).filter(|user| user != "dbo"))
    }

    fn access(&mut self, tables: &[&TableName]) -> Result<Vec<Option<Access>>> {
        let mut query = Query::default();
        let mut selects = Vec::new();
        for (position, table) in tables.iter().enumerate() {
            let name = query.parameter(DIALECT, Value::text(DIALECT.table(table)));
            let [select, insert, update, delete] = ["SELECT", "INSERT", "UPDATE", "DELETE"]
                .map(|right| format!("HAS_PERMS_BY_NAME({name}, 'OBJECT', '{right}')"));
            selects.push(format!(
                "SELECT {position}, OBJECT_ID({name}), {select}, {insert} * {update}, {delete} \
                 WHERE OBJECT_ID({name}) IS NOT NULL"
            ));
        }
        query.sql = selects.join("\nUNION ALL\n");
        let rows = self.as_database().fields(&query)?;
        Ok(bookkeeping::accesses(tables.len(), rows))
    }

    fn schema_access(&mut self, schema: &str) -> Result<SchemaAccess> {
        let schema = Value::text(schema.to_string());
        let mut rows = self.as_database().fields_about(SCHEMA, &schema)?;
        let mut row = rows.pop().unwrap_or_default();
        Ok(SchemaAccess {
            exists: row.flag(),
            may_create: row.flag(),
        })
    }

    fn hides_values(&mut self, table: &TableName) -> Result<bool> {
        if self.is_babelfish {
            return Ok(false);
        }
        let query = Query::with_parameters(HIDES_VALUES, vec![Value::text(DIALECT.table(table))]);
        Ok(self.last_value(&query)?.is_true())
    }

    fn begin_creating(&mut self, lock_timeout: Duration) -> Result<()> {
        let milliseconds = lock_timeout.as_millis().min(i32::MAX as u128) as i64;
        self.batch(&format!(
            "SET LOCK_TIMEOUT {milliseconds}; BEGIN TRANSACTION"
        ))?;
        let parameters = vec![
            Value::text("dimwiz creates tables"),
            Value::Int(milliseconds),
        ];
        let turn = self.last_value(&Query::with_parameters(
            locks::take_turn_query(),
            parameters,
        ))?;
        if turn.whole().is_none_or(|result| result < 0) {
            return Err(lock_timed_out("the journal", lock_timeout));
        }
        Ok(())
    }

    fn roll_back(&mut self) -> Result<()> {
        self.waiting.take();
        self.batch("IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION")
    }

    fn insert_numbered(&mut self, insert: &Query, _column: &str) -> Result<i64> {
        let sql = format!("{};\nSELECT CAST(SCOPE_IDENTITY() AS bigint)", insert.sql);
        let number = self.last_value(&Query::with_parameters(sql, insert.parameters.clone()))?;
        Ok(number.whole().unwrap_or_default())
    }

    fn foreign_keys_to(&mut self, table: &Table) -> Result<Vec<Reference>> {
        let name = Value::text(DIALECT.table(&table.name));
        let rows = self.as_database().fields_about(FOREIGN_KEYS, &name)?;
        Ok(bookkeeping::foreign_keys(rows))
    }

    fn tables_with_column(&mut self, name: &str) -> Result<Vec<(TableName, String)>> {
        let name = Value::text(name.to_string());
        let rows = self.as_database().fields_about(TABLES_WITH_COLUMN, &name)?;
        Ok(rows
            .into_iter()
            .map(bookkeeping::table_and_column)
            .collect())
    }
}
