//! PostgreSQL's features, syntax and statements.

use crate::database::dialect::{
    Ddl, Features, Statements, Syntax, TextStyle, double_quoted, hex_digits, standard_literal,
};
use crate::database::lexer::Lexer;
use crate::database::{Column, Dialect, Join, SqlType, Table, TableName};
use crate::value::{ColumnType, Kind, Value};

pub const DIALECT: Dialect = Dialect::Postgres;

const TEXT: TextStyle = TextStyle {
    prefix: "",
    by_number: "chr",
    concatenation: " || ",
    special: '\\',
};

/// At the default of 4 MB, a join of a million rows is written to disk and read again.
const MORE_WORK_MEM: &str = "DO $$ BEGIN PERFORM set_config('work_mem', '128MB', true) \
    WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('128MB'); END $$";

pub struct PostgresDialect;

impl Features for PostgresDialect {
    fn name(&self) -> &'static str {
        "PostgreSQL"
    }

    fn ignores_case_of_names(&self) -> bool {
        false
    }

    fn max_columns(&self) -> usize {
        530
    }

    fn table_order(&self) -> Option<&'static str> {
        Some("d.tableoid, d.ctid")
    }
}

impl Syntax for PostgresDialect {
    fn lexer(&self) -> Lexer {
        Lexer {
            has_bracketed_names: false,
            has_escape_strings: true,
            has_dollar_strings: true,
            has_nested_comments: true,
            parameter_mark: Some("$"),
            // As in `tags<@ARRAY['a']`.
            before_at_sign: &["<", "^"],
        }
    }

    fn quote(&self, name: &str) -> String {
        double_quoted(name)
    }

    fn temporary_table(&self, name: &str) -> String {
        format!("pg_temp.dimwiz_{name}")
    }

    fn parameter(&self, number: usize) -> String {
        format!("${number}")
    }

    fn literal(&self, value: &Value<'_>) -> String {
        match value {
            Value::Bool(value) => value.to_string().to_uppercase(),
            Value::Bytes(_) => format!("decode('{}', 'hex')", hex_digits(value)),
            Value::Text(text) => TEXT.literal(text),
            _ => standard_literal(value),
        }
    }
}

impl Statements for PostgresDialect {
    fn descending(&self, value: &str) -> String {
        format!("{value} DESC NULLS LAST")
    }

    fn insert_into(&self, table: &TableName, columns: &[&Column]) -> String {
        let mut sql = format!(
            "INSERT INTO {} ({})",
            self.table(table),
            self.column_list(columns)
        );
        if columns.iter().any(|column| column.identity) {
            sql += " OVERRIDING SYSTEM VALUE";
        }
        sql
    }

    fn delete_joined(&self, table: &TableName, join: &Join<'_>) -> String {
        format!(
            "DELETE FROM {} AS d\nUSING {}\nWHERE {}",
            self.table(table),
            join.rows,
            join.condition()
        )
    }

    fn prepare_for_joins(&self, table: &str, _keys: &str, sampled: &str) -> Option<String> {
        self.gather_statistics(table, sampled)
    }

    fn gather_statistics(&self, table: &str, columns: &str) -> Option<String> {
        Some(format!("ANALYZE {table} ({columns})"))
    }

    /// The cost that it adds to a loop that cannot be avoided must not set off the compiler.
    fn join_whole_tables(&self, is_on: bool) -> Vec<String> {
        if !is_on {
            let settings = ["enable_nestloop", "jit", "work_mem"];
            return settings
                .map(|setting| format!("SET LOCAL {setting} TO DEFAULT"))
                .into();
        }
        let settings = [
            "SET LOCAL enable_nestloop TO off",
            "SET LOCAL jit TO off",
            MORE_WORK_MEM,
        ];
        settings.map(String::from).into()
    }

    /// Arrays find NULL equal to NULL. Times and numbers are what tells a member's versions apart.
    fn hashable_equality(&self, a: &str, b: &str, ty: &ColumnType) -> Option<String> {
        (ty.is_time() || ty.is_integer())
            .then(|| format!("ARRAY[CAST({a} AS {ty})] = ARRAY[CAST({b} AS {ty})]"))
    }

    fn computed_first(&self, select: String) -> String {
        select + "\nOFFSET 0"
    }

    fn staged_type(&self, ty: &ColumnType) -> String {
        match ty.kind {
            Kind::Structured(_) | Kind::Other { .. } => "text".into(),
            _ if ty.name == "money" => "numeric".into(),
            _ => ty.name.to_string(),
        }
    }
}

impl PostgresDialect {
    /// Keeps other writers out until the commit, and lets readers in.
    pub fn lock_table(&self, table: &Table) -> String {
        format!(
            "LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE",
            self.table(&table.name)
        )
    }

    /// The COPY by which added rows skip the stage, if they can. It converts no types, passes rules
    /// by, and refuses row-level security.
    pub fn direct_copy(&self, table: &Table, columns: &[&Column]) -> Option<String> {
        let needs_cast = columns
            .iter()
            .any(|column| self.staged_type(&column.ty) != column.ty.name);
        if table.has_policies || needs_cast {
            return None;
        }
        let into = format!(
            "{} ({})",
            self.table(&table.name),
            self.column_list(columns)
        );
        Some(self.copy_into(&into))
    }

    pub fn copy_into(&self, table: &str) -> String {
        format!("COPY {table} FROM STDIN (FORMAT binary)")
    }
}

impl Ddl for PostgresDialect {
    fn type_name(&self, ty: SqlType) -> String {
        match ty {
            SqlType::Bytes(_) => "bytea".into(),
            _ => ty.usual_name(),
        }
    }

    fn generated_key(&self) -> &'static str {
        "integer GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"
    }

    fn store_as_given(&self, table: &TableName, column: &str) -> Option<String> {
        let table = self.table(table);
        Some(format!(
            "ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL"
        ))
    }

    fn grant_on_schema(&self, schema: &str, grantee: &str) -> Option<String> {
        Some(format!(
            "GRANT USAGE ON SCHEMA {} TO {}",
            self.quote(schema),
            self.quote(grantee)
        ))
    }

    fn prefers_snake_case(&self) -> bool {
        true
    }

    fn longest_name(&self) -> usize {
        63
    }

    fn system_columns(&self) -> &'static [&'static str] {
        &["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"]
    }
}
