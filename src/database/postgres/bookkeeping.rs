//! PostgreSQL's answers to the journal and to undo.

use std::time::Duration;

use itertools::Itertools;

use super::Postgres;
use super::dialect::DIALECT;
use crate::database::bookkeeping::{self, Access, Bookkeeping, Reference, SchemaAccess};
use crate::database::timeouts::milliseconds;
use crate::database::{Database, Query, Table, TableName};
use crate::error::Result;
use crate::value::Value;

/// "dimwiz" in ASCII.
const CREATION_LOCK: i64 = 0x6469_6D77_697A;

const SCHEMA: &str = "
SELECT n.oid IS NOT NULL,
       COALESCE(has_schema_privilege(n.oid, 'CREATE') AND has_schema_privilege(n.oid, 'USAGE'),
                has_database_privilege(current_database(), 'CREATE'))
FROM (SELECT 1) AS one LEFT JOIN pg_namespace n ON n.nspname = $1";

/// Extensions that mask a column keep their rule in a security label.
const HIDES_VALUES: &str = "
SELECT c.relrowsecurity
    OR EXISTS (SELECT 1 FROM pg_attribute a WHERE a.attrelid = c.oid AND NOT a.attisdropped AND cardinality(a.attacl) > 0)
    OR EXISTS (SELECT 1 FROM pg_seclabel l WHERE l.objoid = c.oid AND l.objsubid > 0)
FROM pg_class c WHERE c.oid = $1::text::regclass";

/// Each partition has a copy of its table's foreign key, which is left out.
const FOREIGN_KEYS: &str = "
SELECT k.conname, n.nspname, c.relname, own.attname, other.attname
FROM pg_constraint k
JOIN pg_class c ON c.oid = k.conrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS p (own, other, position)
JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = p.own
JOIN pg_attribute other ON other.attrelid = k.confrelid AND other.attnum = p.other
WHERE k.contype = 'f' AND k.confrelid = $1::text::regclass AND k.conparentid = 0
ORDER BY k.oid, p.position";

const TABLES_WITH_COLUMN: &str = "
SELECT n.nspname, c.relname, a.attname
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE lower(a.attname) = lower($1) AND a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p')
  AND NOT c.relispartition AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY 1, 2";

impl Postgres {
    fn as_database(&mut self) -> &mut dyn Database {
        self
    }
}

impl Bookkeeping for Postgres {
    fn login(&mut self) -> Result<String> {
        let login = self
            .as_database()
            .value(&Query::new("SELECT session_user"))?;
        Ok(login.to_string())
    }

    fn grantee(&mut self) -> Result<Option<String>> {
        let role = self
            .as_database()
            .value(&Query::new("SELECT current_user"))?;
        Ok(Some(role.to_string()))
    }

    fn access(&mut self, tables: &[&TableName]) -> Result<Vec<Option<Access>>> {
        let mut query = Query::default();
        let mut wanted = Vec::new();
        for (position, table) in tables.iter().enumerate() {
            let schema = Value::text(table.schema.clone().unwrap_or_default());
            let schema = query.parameter(DIALECT, schema);
            let name = query.parameter(DIALECT, Value::text(table.name.clone()));
            wanted.push(format!("({position}, {schema}::name, {name}::name)"));
        }
        // By name, a table in a schema that the login may not use would be an error.
        query.sql = format!(
            "SELECT w.position, c.oid::text,
                    has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
                    has_any_column_privilege(c.oid, 'INSERT') AND has_any_column_privilege(c.oid, 'UPDATE'),
                    has_table_privilege(c.oid, 'DELETE')
             FROM (VALUES {}) AS w (position, schema, name)
             JOIN pg_namespace n ON n.nspname = w.schema
             JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.name",
            wanted.iter().join(", ")
        );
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
        let query = Query::with_parameters(HIDES_VALUES, vec![Value::text(DIALECT.table(table))]);
        Ok(self.as_database().value(&query)?.is_true())
    }

    fn begin_creating(&mut self, lock_timeout: Duration) -> Result<()> {
        self.in_transaction = true;
        self.batch(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}; \
             SELECT pg_advisory_xact_lock({CREATION_LOCK})",
            milliseconds(lock_timeout)
        ))
    }

    fn roll_back(&mut self) -> Result<()> {
        self.in_transaction = false;
        self.batch("ROLLBACK")
    }

    fn insert_numbered(&mut self, insert: &Query, column: &str) -> Result<i64> {
        let sql = format!("{} RETURNING {}", insert.sql, DIALECT.quote(column));
        let query = Query::with_parameters(sql, insert.parameters.clone());
        Ok(self
            .as_database()
            .value(&query)?
            .whole()
            .unwrap_or_default())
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
