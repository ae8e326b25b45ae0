//! What differs between the databases' SQL.

use super::{Column, TableName};
use crate::text::is_obeyed;
use crate::value::{CodePage, Kind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
    SqlServer,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sqlite => "SQLite",
            Self::Postgres => "PostgreSQL",
            Self::SqlServer => "SQL Server",
        }
    }

    pub fn quote(self, name: &str) -> String {
        match self {
            // SQLite takes an unknown name in double quotes for a string.
            Self::Sqlite => format!("`{}`", name.replace('`', "``")),
            // Babelfish cannot read a doubled bracket.
            Self::SqlServer if !name.contains(']') => format!("[{name}]"),
            Self::SqlServer | Self::Postgres => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    pub fn table(self, name: &TableName) -> String {
        // In `Staging..Customer` the schema is left out.
        let spelled = |part: &String| {
            if part.is_empty() {
                String::new()
            } else {
                self.quote(part)
            }
        };
        name.parts().map(spelled).collect::<Vec<_>>().join(".")
    }

    pub fn temporary_table(self, name: &str) -> String {
        match self {
            Self::Sqlite => format!("temp.dimwiz_{name}"),
            Self::Postgres => format!("pg_temp.dimwiz_{name}"),
            Self::SqlServer => format!("#dimwiz_{name}"),
        }
    }

    pub fn column_list(self, columns: &[&Column]) -> String {
        columns
            .iter()
            .map(|column| self.quote(&column.name))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Parameters are numbered from 1.
    pub fn parameter(self, number: usize) -> String {
        match self {
            Self::Sqlite => format!("?{number}"),
            Self::Postgres => format!("${number}"),
            Self::SqlServer => format!("@P{number}"),
        }
    }

    /// A column in a select list, in a type that the driver reads exactly.
    pub fn selected(self, column: &Column) -> String {
        let name = self.quote(&column.name);
        let cast = match &column.ty.kind {
            _ if self != Self::SqlServer => return name,
            Kind::Decimal { .. } if column.ty.name.ends_with("money") => "decimal(19,4)",
            Kind::Text(text) if text.code_page.is_some_and(|page| page != CodePage::WESTERN) => {
                // After the cast, nothing would tell a `char`'s padding from its text.
                if text.padded {
                    return format!("RTRIM(CAST({name} AS nvarchar(max))) AS {name}");
                }
                "nvarchar(max)"
            }
            Kind::Other { binary: true } => "varbinary(max)",
            Kind::Other { binary: false } => "nvarchar(max)",
            _ => return name,
        };
        format!("CAST({name} AS {cast}) AS {name}")
    }

    /// For scripts that people read and run. A load binds its values.
    pub fn literal(self, value: &Value<'_>) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', "''"));
        match (self, value) {
            (_, Value::Null | Value::Blank) => "NULL".into(),
            (Self::Postgres, Value::Bool(value)) => value.to_string().to_uppercase(),
            (_, Value::Bool(value)) => u8::from(*value).to_string(),
            (_, Value::Int(_) | Value::Decimal(_)) | (Self::SqlServer, Value::Bytes(_)) => {
                value.to_string()
            }
            (_, Value::Real(number)) if number.is_finite() => format!("{number:e}"),
            (_, Value::Double(number)) if number.is_finite() => format!("{number:e}"),
            (Self::Sqlite, Value::Bytes(_)) => format!("X'{}'", &value.to_string()[2..]),
            (Self::Postgres, Value::Bytes(_)) => {
                format!("decode('{}', 'hex')", &value.to_string()[2..])
            }
            (_, Value::Text(text)) => self.text_literal(text, quoted),
            // With a T, SQL Server reads a timestamp the same in every language.
            (Self::SqlServer, Value::Timestamp(_) | Value::Zoned(..)) => {
                quoted(&value.to_string().replacen(' ', "T", 1))
            }
            _ => quoted(&value.to_string()),
        }
    }

    /// Characters that a terminal, a script runner or a server setting could act on are written by number.
    fn text_literal(self, text: &str, quoted: fn(&str) -> String) -> String {
        let (prefix, function, join, special) = match self {
            Self::Sqlite => ("", "char", " || ", '\0'),
            Self::Postgres => ("", "chr", " || ", '\\'),
            Self::SqlServer => ("N", "NCHAR", " + ", '$'),
        };
        let is_special = |c: char| is_obeyed(c) || c == special;
        let mut parts = Vec::new();
        for piece in text.split_inclusive(is_special) {
            let plain = piece.strip_suffix(is_special).unwrap_or(piece);
            parts.extend((!plain.is_empty()).then(|| format!("{prefix}{}", quoted(plain))));
            parts.extend(
                piece[plain.len()..]
                    .chars()
                    .map(|c| format!("{function}({})", u32::from(c))),
            );
        }
        match &parts[..] {
            [] => format!("{prefix}''"),
            [only] => only.clone(),
            // Short parts would be cut to 4,000 characters as they are joined.
            _ if self == Self::SqlServer && text.len() > 4000 => {
                format!("(CAST(N'' AS nvarchar(max)) + {})", parts.join(join))
            }
            _ => format!("({})", parts.join(join)),
        }
    }

    /// An INSERT of all `rows`, as a FROM names them, with what SQL Server needs around it.
    pub fn whole_insert(
        self,
        insert: String,
        table: &TableName,
        columns: &[&Column],
        rows: &str,
    ) -> String {
        const SKIPPED: &str =
            "dimwiz: the table skipped added rows, as a unique index with IGNORE_DUP_KEY does";
        if self != Self::SqlServer {
            return insert;
        }
        let checked = format!(
            "{insert};\nIF @@ROWCOUNT < (SELECT COUNT(*) FROM {rows})\n  THROW 50000, N'{SKIPPED}', 1"
        );
        // A column that a sequence numbers has a default instead, and takes any value.
        match columns
            .iter()
            .any(|column| column.identity && column.default.is_none())
        {
            true => format!(
                "SET IDENTITY_INSERT {0} ON;\n{checked};\nSET IDENTITY_INSERT {0} OFF",
                self.table(table)
            ),
            false => checked,
        }
    }

    /// The first rows of `SELECT {select}`.
    pub fn first_rows(self, count: usize, select: &str) -> String {
        match self {
            Self::SqlServer => format!("SELECT TOP ({count}) {select}"),
            Self::Sqlite | Self::Postgres => format!("SELECT {select} LIMIT {count}"),
        }
    }
}
