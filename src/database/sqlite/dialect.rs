//! SQLite's features, syntax and statements.

use itertools::Itertools;

use crate::database::dialect::{
    Ddl, Features, Statements, Syntax, TextStyle, hex_digits, standard_literal,
};
use crate::database::lexer::Lexer;
use crate::database::{Column, Join, SqlType, Stage, Table, TableName, Update};
use crate::value::{ColumnType, Kind, Value};

const TEXT: TextStyle = TextStyle {
    prefix: "",
    by_number: "char",
    concatenation: " || ",
    special: '\0',
};

pub struct SqliteDialect;

impl Features for SqliteDialect {
    fn name(&self) -> &'static str {
        "SQLite"
    }

    fn is_embedded(&self) -> bool {
        true
    }

    fn has_one_spelling(&self) -> bool {
        false
    }

    fn has_schemas(&self) -> bool {
        false
    }

    fn max_columns(&self) -> usize {
        650
    }

    fn keys_per_list(&self) -> Option<usize> {
        Some(500)
    }
}

impl Syntax for SqliteDialect {
    fn lexer(&self) -> Lexer {
        Lexer {
            has_bracketed_names: true,
            parameter_mark: Some("?"),
            ..Lexer::default()
        }
    }

    /// SQLite takes an unknown name in double quotes for a string.
    fn quote(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    fn temporary_table(&self, name: &str) -> String {
        format!("temp.dimwiz_{name}")
    }

    fn parameter(&self, number: usize) -> String {
        format!("?{number}")
    }

    /// SQLite never finds text equal to a computed number, so what is plainly a number is bound as
    /// one.
    fn parameter_value(&self, text: &str) -> Value<'static> {
        let whole = text.parse().ok().map(Value::Int);
        let double = text.parse().ok().filter(|number: &f64| number.is_finite());
        let mut numbers = whole.into_iter().chain(double.map(Value::Double));
        numbers
            .find(|number| number.to_string() == text)
            .unwrap_or_else(|| Value::text(text.to_string()))
    }

    fn literal(&self, value: &Value<'_>) -> String {
        match value {
            Value::Bytes(_) => format!("X'{}'", hex_digits(value)),
            Value::Text(text) => TEXT.literal(text),
            _ => standard_literal(value),
        }
    }
}

/// OR ABORT overrides a table's ON CONFLICT REPLACE, which would delete a version.
impl Statements for SqliteDialect {
    fn insert_into(&self, table: &TableName, columns: &[&Column]) -> String {
        format!(
            "INSERT OR ABORT INTO {} ({})",
            self.table(table),
            self.column_list(columns)
        )
    }

    fn update_joined(&self, table: &TableName, set: &str, join: &Join<'_>) -> String {
        format!(
            "UPDATE OR ABORT {} AS d\nSET {set}\nFROM {}\nWHERE {}",
            self.table(table),
            join.rows,
            join.condition()
        )
    }

    fn prepare_for_joins(&self, table: &str, keys: &str, _sampled: &str) -> Option<String> {
        let bare = table.trim_start_matches("temp.");
        Some(format!("CREATE INDEX {table}_key ON {bare} ({keys})"))
    }

    /// A join can use an index on a key only if both sides have its affinity.
    fn staged_type(&self, ty: &ColumnType) -> String {
        match ty.kind {
            Kind::Text(_) => "text".into(),
            Kind::Int { .. } => "integer".into(),
            _ => String::new(),
        }
    }
}

/// The statements that are prepared once, and run for each row.
impl SqliteDialect {
    pub fn insert_row(&self, table: &Table, columns: &[&Column]) -> String {
        let values = vec!["?"; columns.len()].join(", ");
        format!(
            "{} VALUES ({values})",
            self.insert_into(&table.name, columns)
        )
    }

    /// Adds so many rows to a stage, each with its number.
    pub fn stage_rows(&self, stage: &Stage, count: usize) -> String {
        let row = format!("({})", vec!["?"; stage.columns.len() + 1].join(", "));
        format!(
            "INSERT INTO {} VALUES {}",
            stage.name,
            vec![row; count].join(", ")
        )
    }

    /// Sets only the columns that change, so that the indexes on the others are left alone.
    pub fn update_row(&self, update: &Update<'_>, is_set: &[bool]) -> String {
        let changed = update
            .columns
            .iter()
            .zip(is_set)
            .filter(|(_, is_set)| **is_set);
        let set = changed
            .zip(update.locator.len() + 1..)
            .map(|((column, _), number)| format!("{} = ?{number}", self.quote(&column.name)))
            .join(", ");
        format!(
            "UPDATE OR ABORT {} SET {set} WHERE {}",
            self.table(&update.table.name),
            self.is_located(&update.locator)
        )
    }

    pub fn delete_row(&self, table: &Table, locator: &[&Column]) -> String {
        format!(
            "DELETE FROM {} WHERE {}",
            self.table(&table.name),
            self.is_located(locator)
        )
    }

    pub fn is_located(&self, locator: &[&Column]) -> String {
        (1..)
            .zip(locator)
            .map(|(number, column)| format!("{} IS ?{number}", self.quote(&column.name)))
            .join(" AND ")
    }
}

impl Ddl for SqliteDialect {
    fn type_name(&self, ty: SqlType) -> String {
        match ty {
            SqlType::BigInt => "integer".into(),
            SqlType::Double => "real".into(),
            // SQLite's timestamps would lose the zone.
            SqlType::Zoned => "text".into(),
            _ => ty.usual_name(),
        }
    }

    fn generated_key(&self) -> &'static str {
        "integer PRIMARY KEY AUTOINCREMENT"
    }

    /// Without AUTOINCREMENT, which would add a table of SQLite's own.
    fn log_key(&self) -> &'static str {
        "integer PRIMARY KEY"
    }

    /// A decimal is stored as a double.
    fn exact_digits(&self) -> Option<u8> {
        Some(15)
    }
}
