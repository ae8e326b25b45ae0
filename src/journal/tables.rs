//! The journal's tables: their names, and the statements that make them and grant their use.

use itertools::Itertools;

use super::digest::stable_digest;
use crate::config::Config;
use crate::database::{Dialect, SqlType, TableName};
use crate::rules::Output;

pub const FORMAT_VERSION: i64 = 1;

const DEFAULT_SCHEMA: &str = "dimwiz";
const ENTRIES: &str = "entries_";

/// With the digest, a name stays within PostgreSQL's 63 bytes.
const LONGEST_NAME_PART: usize = 36;

/// The journal of one dimension: a table, or one slice of it.
#[derive(Clone, Debug)]
pub struct Journal {
    pub table: TableName,
    /// Such as `origin = "CRM"`.
    pub slice: String,
    /// Stands for the table and the slice in the journal's rows.
    pub dimension_id: i64,
    /// Its log has the loads of all the table's slices.
    pub spans_slices: bool,
    pub(super) dialect: Dialect,
    pub(super) schema: String,
    pub(super) format: TableName,
    pub loads: TableName,
    pub(super) entries: TableName,
}

impl Journal {
    pub fn new(config: &Config, table: &TableName, dialect: Dialect) -> Self {
        let slice = config
            .dimension
            .slice
            .iter()
            .map(|(column, value)| format!("{} = {}", column.to_lowercase(), value.to_value()))
            .sorted()
            .join(", ");
        let schema = config.journal.schema.as_deref().unwrap_or(DEFAULT_SCHEMA);
        Self::named(schema, table, slice, dialect)
    }

    /// That of another table or slice, beside this one.
    pub fn of_other(&self, table: &TableName, slice: &str) -> Self {
        Self::named(&self.schema, table, slice.into(), self.dialect)
    }

    pub fn is_beside(&self, other: &Self) -> bool {
        self.schema == other.schema
    }

    fn named(schema: &str, table: &TableName, slice: String, dialect: Dialect) -> Self {
        let mut spelled = table.to_string();
        if dialect.ignores_case_of_names() {
            spelled = spelled.to_lowercase();
        }
        let [format, loads, entries] =
            ["format", "loads", &entries_name(table, &spelled)].map(|name| {
                if dialect.has_schemas() {
                    TableName::new(Some(schema.into()), name.into())
                } else {
                    TableName::new(None, format!("{schema}_{name}"))
                }
            });
        let id = stable_digest(&[spelled.as_bytes(), slice.as_bytes()]);
        Self {
            table: table.clone(),
            slice,
            dimension_id: (id >> 1) as i64,
            spans_slices: false,
            dialect,
            schema: schema.into(),
            format,
            loads,
            entries,
        }
    }

    /// For an administrator. Each statement may be run again.
    pub fn script(&self, grantee: Option<&str>) -> Vec<String> {
        let mut statements = Vec::new();
        if self.dialect.has_schemas() {
            statements.push(self.dialect.create_schema(&self.schema));
        }
        statements.extend(self.create_shared());
        statements.extend(self.create_entries());
        if let Some(grantee) = grantee {
            statements.extend(self.grants(grantee));
        }
        statements
    }

    pub(super) fn grants(&self, grantee: &str) -> Vec<String> {
        let dialect = self.dialect;
        let mut grants = Vec::from_iter(dialect.grant_on_schema(&self.schema, grantee));
        for (rights, table) in [
            ("SELECT", &self.format),
            ("SELECT, INSERT, UPDATE", &self.loads),
            ("SELECT, INSERT, UPDATE, DELETE", &self.entries),
        ] {
            grants.push(format!(
                "GRANT {rights} ON {} TO {}",
                dialect.table(table),
                dialect.quote(grantee)
            ));
        }
        grants
    }

    pub(super) fn create_shared(&self) -> Vec<String> {
        let format = self.dialect.table(&self.format);
        vec![
            self.create(&self.format, &[self.required("version", SqlType::Int)]),
            format!(
                "INSERT INTO {format} (version) SELECT {FORMAT_VERSION} WHERE NOT EXISTS (SELECT 1 FROM {format})"
            ),
            self.create(&self.loads, &self.log_columns()),
        ]
    }

    fn log_columns(&self) -> Vec<String> {
        const LONG: SqlType = SqlType::Text(usize::MAX);
        let mut columns = vec![
            format!("load_number {}", self.dialect.log_key()),
            self.optional("run_number", SqlType::BigInt),
            self.required("dimension_id", SqlType::BigInt),
        ];
        for name in ["table_name", "slice", "config", "source", "login"] {
            columns.push(self.required(name, LONG));
        }
        columns.extend([
            self.required("started_utc", SqlType::Timestamp),
            self.required("finished_utc", SqlType::Timestamp),
            self.optional("as_of", SqlType::Varchar(40)),
            self.required("status", SqlType::Varchar(10)),
            self.optional("error_kind", SqlType::Varchar(12)),
            self.optional("undone_by", SqlType::BigInt),
            self.optional("file_digest", SqlType::Varchar(64)),
        ]);
        for name in count_columns() {
            columns.push(self.required(&name, SqlType::BigInt));
        }
        columns.push(format!(
            "{} (dimension_id, load_number)",
            self.dialect.log_order()
        ));
        columns
    }

    pub(super) fn create_entries(&self) -> Vec<String> {
        let columns = [
            self.required("dimension_id", SqlType::BigInt),
            self.required("kind", SqlType::Varchar(12)),
            self.required("load_number", SqlType::BigInt),
            self.required("part", SqlType::Int),
            self.required("written_utc", SqlType::Timestamp),
            self.required("content", SqlType::Bytes(None)),
            "PRIMARY KEY (dimension_id, kind, load_number, part)".into(),
        ];
        let mut statements = vec![self.create(&self.entries, &columns)];
        // It is compressed already.
        statements.extend(self.dialect.store_as_given(&self.entries, "content"));
        statements
    }

    fn create(&self, table: &TableName, columns: &[String]) -> String {
        format!(
            "{} (\n  {}\n)",
            self.dialect.create_table(table),
            columns.join(",\n  ")
        )
    }

    fn required(&self, name: &str, ty: SqlType) -> String {
        format!("{name} {} NOT NULL", self.dialect.type_name(ty))
    }

    fn optional(&self, name: &str, ty: SqlType) -> String {
        format!("{name} {} NULL", self.dialect.type_name(ty))
    }
}

/// The log's counts: the source's rows, those of each output, the skipped ones, the missing members,
/// and the table's rows.
pub(super) fn count_columns() -> Vec<String> {
    let mut names = vec!["rows_read".to_string()];
    names.extend(Output::ALL.map(|output| format!("rows_{}", output.name())));
    names.extend(
        [
            "rows_skipped",
            "members_missing",
            "rows_added",
            "rows_updated",
            "rows_deleted",
        ]
        .map(String::from),
    );
    names
}

/// The table's name for a person to know it by, and a digest that tells it from all others.
fn entries_name(table: &TableName, spelled: &str) -> String {
    let readable: String = table
        .name
        .chars()
        .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
        .take(LONGEST_NAME_PART)
        .collect();
    let digest = stable_digest(&[spelled.as_bytes()]) as u32;
    format!("{ENTRIES}{}_{digest:08x}", readable.to_lowercase())
}

/// Whether it is one of the tables of a journal in the usual place.
pub fn is_journal_table(table: &TableName) -> bool {
    let name = match &table.schema {
        Some(schema) if schema == DEFAULT_SCHEMA => Some(table.name.as_str()),
        Some(_) => None,
        None => table.name.strip_prefix("dimwiz_"),
    };
    name.is_some_and(|name| name == "format" || name == "loads" || name.starts_with(ENTRIES))
}
