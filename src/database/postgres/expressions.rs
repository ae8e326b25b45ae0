//! Comparing and converting in PostgreSQL.

use super::dialect::PostgresDialect;
use crate::database::dialect::{Expressions, Likeness, says_yes};
use crate::value::{ColumnType, Kind};

impl Expressions for PostgresDialect {
    fn exact(&self, value: &str, ty: &ColumnType) -> String {
        match ty.kind {
            Kind::Text(_) => format!("CAST({value} AS text) COLLATE \"C\""),
            _ => value.into(),
        }
    }

    fn differs(&self, a: &str, b: &str, ty: &ColumnType) -> String {
        format!(
            "{} IS DISTINCT FROM {}",
            self.exact(a, ty),
            self.exact(b, ty)
        )
    }

    fn may_be_unreadable(&self, value: &str, ty: &ColumnType) -> Option<String> {
        let test = match ty.kind {
            Kind::Real | Kind::Double => "IN ('NaN', 'Infinity', '-Infinity')",
            Kind::Decimal { .. } if ty.name != "money" => "NOT BETWEEN -1e38 AND 1e38",
            Kind::Time(_) => "= '24:00'",
            _ => return None,
        };
        Some(format!("{value} {test}"))
    }

    fn is_true(&self, value: &str, ty: &ColumnType) -> String {
        match ty.kind {
            Kind::Text(_) => says_yes(value),
            Kind::Bool => value.into(),
            _ => format!("{value} <> 0"),
        }
    }
}

impl Likeness for PostgresDialect {
    fn searchable(&self, text: &str) -> String {
        format!("(CAST({text} AS text) COLLATE \"default\")")
    }

    fn has_plain_ends(&self, text: &str) -> String {
        let text = format!("(CAST({text} AS text) COLLATE \"C\")");
        // BETWEEN would search for the last character twice.
        format!(
            "{text} BETWEEN '!' AND '~' AND width_bucket(right({text}, 1), ARRAY['!', '~']) = 1"
        )
    }
}
