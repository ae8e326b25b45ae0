//! Small pieces of SQL that mean in each database what the rules mean. The dimension's table is `d`.

use std::fmt::Display;

use crate::database::{Column, Dialect, Query};
use crate::load::markers::Flag;
use crate::load::spec::Spec;
use crate::value::{ColumnType, Kind, Value};

pub const NEVER: &str = "1 = 0";
pub const ALWAYS: &str = "1 = 1";

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn any(conditions: impl IntoIterator<Item = String>) -> String {
    let conditions: Vec<String> = conditions.into_iter().collect();
    if conditions.is_empty() {
        NEVER.into()
    } else {
        format!("({})", conditions.join(" OR "))
    }
}

pub fn all(conditions: impl IntoIterator<Item = String>) -> String {
    let conditions: Vec<String> = conditions.into_iter().collect();
    if conditions.is_empty() {
        ALWAYS.into()
    } else {
        conditions.join(" AND ")
    }
}

/// 1 or 0, where T-SQL has no truth values to select, and NULL counts as false.
pub fn bit(condition: impl Display) -> String {
    format!("CASE WHEN {condition} THEN 1 ELSE 0 END")
}

/// The value of the first condition that holds.
pub fn case(arms: impl IntoIterator<Item = (String, String)>, otherwise: impl Display) -> String {
    let arms: String = arms
        .into_iter()
        .filter(|(when, _)| when != NEVER)
        .map(|(when, then)| format!(" WHEN {when} THEN {then}"))
        .collect();
    if arms.is_empty() {
        otherwise.to_string()
    } else {
        format!("CASE{arms} ELSE {otherwise} END")
    }
}

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub spec: &'a Spec,
    pub dialect: Dialect,
}

impl Terms<'_> {
    pub fn table(self) -> String {
        self.dialect.table(&self.spec.table.name)
    }

    pub fn stored(self, column: &Column) -> String {
        format!("d.{}", self.dialect.quote(&column.name))
    }

    pub fn text_type(self) -> &'static str {
        if self.dialect == Dialect::SqlServer {
            "nvarchar(max)"
        } else {
            "text"
        }
    }

    pub fn cast(self, value: impl Display, ty: &ColumnType) -> String {
        if self.dialect == Dialect::Sqlite {
            value.to_string()
        } else {
            format!("CAST({value} AS {ty})")
        }
    }

    pub fn literal(self, value: &Value<'_>, column: &Column) -> String {
        let literal = self.dialect.literal(value);
        if column.ty.is_text() && !value.is_null() {
            literal
        } else {
            self.cast(literal, &column.ty)
        }
    }

    /// SQL Server converts text to `varchar` by the code page of its own collation, and cannot unite two collations.
    pub fn collated(self, value: impl Display, column: &Column) -> String {
        let value = Query::new(value.to_string());
        // It also refuses a second COLLATE on one value.
        let has_one = self.dialect == Dialect::SqlServer
            && value.tokens(self.dialect).any(|token| token == "COLLATE");
        match column.collation.as_ref().filter(|_| !has_one) {
            Some(name) => format!("{} COLLATE {name}", value.sql),
            None => value.sql,
        }
    }

    /// The start of a value, for a message.
    pub fn excerpt(self, value: &str, ty: &ColumnType) -> String {
        let text = format!("CAST({value} AS {})", self.text_type());
        match (self.dialect, &ty.kind) {
            (Dialect::SqlServer, Kind::Bytes { .. }) => "N'...'".into(),
            // Half of a surrogate pair could not be read back.
            (Dialect::SqlServer, Kind::Text(_)) => format!(
                "SUBSTRING({text}, 1, 60 - {}) COLLATE DATABASE_DEFAULT",
                bit(format!(
                    "UNICODE(SUBSTRING({text}, 60, 1)) BETWEEN 55296 AND 56319"
                ))
            ),
            _ => format!("SUBSTRING({text}, 1, 60)"),
        }
    }

    /// A form of the value that compares exactly, whatever its collation, padding or spelling.
    pub fn exact(self, value: impl Display, column: &Column) -> String {
        let trimmed = |padded: bool| {
            if padded {
                format!("RTRIM({value})")
            } else {
                value.to_string()
            }
        };
        match (self.dialect, &column.ty.kind) {
            (Dialect::Sqlite, Kind::Text(text)) => {
                format!("{} COLLATE BINARY", trimmed(text.padded))
            }
            (Dialect::Sqlite, Kind::Date { .. }) => format!("COALESCE(date({value}), {value})"),
            (Dialect::Sqlite, Kind::Timestamp { .. }) => {
                format!("COALESCE(strftime('%Y-%m-%d %H:%M:%f', {value}), {value})")
            }
            (
                Dialect::Sqlite,
                Kind::Decimal {
                    scale: Some(scale), ..
                },
            ) => {
                format!(
                    "CASE typeof({value}) WHEN 'real' THEN round({value}, {scale}) ELSE {value} END"
                )
            }
            (Dialect::Sqlite, Kind::Uuid) => format!("lower({value})"),
            (Dialect::Postgres, Kind::Text(_)) => format!("CAST({value} AS text) COLLATE \"C\""),
            // Bytes compare without their trailing zeros, unless something follows them. It is appended to the text,
            // because Babelfish adds bytes up as numbers.
            (Dialect::SqlServer, Kind::Text(text)) => {
                format!(
                    "CAST(CAST({} AS nvarchar(max)) + N'.' AS varbinary(max))",
                    trimmed(text.padded)
                )
            }
            (Dialect::SqlServer, Kind::Bytes { .. }) => format!("CAST({value} AS varbinary(max))"),
            _ => value.to_string(),
        }
    }

    /// NULL differs from every value, and not from NULL.
    pub fn differs(self, a: impl Display, b: impl Display, column: &Column) -> String {
        let (exact_a, exact_b) = (self.exact(&a, column), self.exact(&b, column));
        match self.dialect {
            _ if matches!(column.ty.kind, Kind::Other { .. }) => ALWAYS.into(),
            Dialect::Sqlite => format!("{exact_a} IS NOT {exact_b}"),
            Dialect::Postgres => format!("{exact_a} IS DISTINCT FROM {exact_b}"),
            Dialect::SqlServer => {
                let is_bytes = matches!(column.ty.kind, Kind::Bytes { .. });
                let length = if is_bytes {
                    format!(" OR DATALENGTH({a}) <> DATALENGTH({b})")
                } else {
                    String::new()
                };
                format!(
                    "({exact_a} <> {exact_b}{length} OR ({a} IS NULL AND {b} IS NOT NULL) OR ({a} IS NOT NULL AND {b} IS NULL))"
                )
            }
        }
    }

    /// By the column's own collation.
    pub fn has(self, column: &Column, value: &Value<'_>) -> String {
        let stored = self.stored(column);
        if value.is_null() {
            format!("{stored} IS NULL")
        } else {
            format!("{stored} = {}", self.literal(value, column))
        }
    }

    pub fn in_slice(self) -> impl Iterator<Item = String> {
        self.spec
            .slice
            .iter()
            .map(move |(column, value)| self.has(column, value))
    }

    /// That the row belongs to the member of the plan's row `p`.
    pub fn is_of_member(self) -> String {
        let keys = self
            .spec
            .keys()
            .iter()
            .enumerate()
            .map(|(at, key)| format!("{} = p.c{at}", self.stored(&key.column)));
        all(keys.chain(self.in_slice()))
    }

    pub fn is_open(self) -> Option<String> {
        let (end, open_end) = (self.spec.markers.end.as_ref()?, &self.spec.markers.open_end);
        let is_open_end = || {
            format!(
                "{} = {}",
                self.exact(self.stored(end), end),
                self.exact(self.literal(open_end, end), end)
            )
        };
        Some(any([format!("{} IS NULL", self.stored(end))]
            .into_iter()
            .chain((!open_end.is_null()).then(is_open_end))))
    }

    pub fn is_flagged_current(self) -> Option<String> {
        self.spec
            .markers
            .current
            .as_ref()
            .map(|flag| self.has(&flag.column, &flag.value(true)))
    }

    pub fn has_known_flag(self) -> String {
        match &self.spec.markers.current {
            Some(flag) => {
                any([true, false].map(|is_on| self.has(&flag.column, &flag.value(is_on))))
            }
            None => ALWAYS.into(),
        }
    }

    pub fn is_current(self) -> String {
        self.is_flagged_current()
            .or_else(|| self.is_open())
            .unwrap_or_else(|| ALWAYS.into())
    }

    /// For a column that says yes in any of the usual ways.
    pub fn is_true(self, flag: Option<&Flag>) -> String {
        let Some(Flag { column, .. }) = flag else {
            return NEVER.into();
        };
        let stored = self.stored(column);
        let in_words =
            format!("LOWER(RTRIM({stored})) IN ('1', '-1', 'true', 't', 'yes', 'y', 'on')");
        match (self.dialect, &column.ty.kind) {
            (Dialect::Sqlite, _) => {
                format!("({in_words} OR (typeof({stored}) = 'integer' AND {stored} <> 0))")
            }
            (_, Kind::Text(_)) => in_words,
            (Dialect::Postgres, Kind::Bool) => stored,
            _ => format!("{stored} <> 0"),
        }
    }
}
