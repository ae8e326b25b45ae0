//! The types, names and indexes that a database takes in a new table.

use super::syntax::Syntax;
use crate::database::TableName;
use crate::error::Result;
use crate::value::Kind;

/// The type of a new column, in no database's spelling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SqlType {
    Bool,
    Int,
    BigInt,
    Decimal {
        digits: u8,
        scale: u8,
    },
    Real,
    Double,
    /// Of the length that the source declares.
    Varchar(usize),
    /// Of any length where that costs nothing, and otherwise of this one.
    Text(usize),
    Bytes(Option<usize>),
    Date,
    Time,
    Timestamp,
    Zoned,
    Uuid,
}

impl SqlType {
    /// Longer text gets no limit.
    pub const LONGEST_VARCHAR: usize = 4_000;

    /// `None` where the type leaves it to the values.
    pub fn of_declared(kind: &Kind) -> Option<Self> {
        Some(match *kind {
            Kind::Bool => Self::Bool,
            Kind::Int { max, .. } if max <= i32::MAX.into() => Self::Int,
            Kind::Int { .. } => Self::BigInt,
            Kind::Decimal { scale, max, .. } => {
                let scale = scale?;
                let digits = (max.checked_ilog10()? as u8 + 1).max(scale);
                Self::Decimal { digits, scale }
            }
            Kind::Real => Self::Real,
            Kind::Double => Self::Double,
            Kind::Text(ref text) => Self::Varchar(text.max?),
            Kind::Bytes { max, .. } => Self::Bytes(max),
            Kind::Other { binary: true } => Self::Bytes(None),
            Kind::Structured(_) | Kind::Other { binary: false } => Self::Text(usize::MAX),
            Kind::Date { .. } => Self::Date,
            Kind::Time(_) => Self::Time,
            Kind::Timestamp { zoned: true, .. } => Self::Zoned,
            Kind::Timestamp { .. } => Self::Timestamp,
            Kind::Uuid => Self::Uuid,
            Kind::Untyped { .. } => return None,
        })
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Varchar(_) | Self::Text(_))
    }

    /// The usual spelling, from which each database departs here and there.
    pub fn usual_name(self) -> String {
        let name = match self {
            Self::Decimal { digits, scale } => return format!("decimal({digits},{scale})"),
            Self::Varchar(length @ 1..=Self::LONGEST_VARCHAR) => {
                return format!("varchar({length})");
            }
            Self::Varchar(_) | Self::Text(_) => "text",
            Self::Bytes(_) => "blob",
            Self::Bool => "boolean",
            Self::Int => "integer",
            Self::BigInt => "bigint",
            Self::Real => "real",
            Self::Double => "double precision",
            Self::Date => "date",
            Self::Time => "time",
            Self::Timestamp => "timestamp",
            Self::Zoned => "timestamptz",
            Self::Uuid => "uuid",
        };
        name.into()
    }
}

pub trait Ddl: Syntax {
    fn type_name(&self, ty: SqlType) -> String;

    /// The type and constraint of a primary key that the database numbers.
    fn generated_key(&self) -> &'static str;

    /// The same for a log, which may grow long.
    fn log_key(&self) -> &'static str {
        "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    }

    /// The constraint by whose columns a log's rows are found.
    fn log_order(&self) -> &'static str {
        "UNIQUE"
    }

    /// It does nothing where the schema exists.
    fn create_schema(&self, schema: &str) -> String {
        format!("CREATE SCHEMA IF NOT EXISTS {}", self.quote(schema))
    }

    /// Up to the parenthesis. It does nothing where the table exists.
    fn create_table(&self, table: &TableName) -> String {
        format!("CREATE TABLE IF NOT EXISTS {}", self.table(table))
    }

    /// What keeps the database from compressing a column, where it would try.
    fn store_as_given(&self, _table: &TableName, _column: &str) -> Option<String> {
        None
    }

    /// What a login needs before it can reach a schema's tables.
    fn grant_on_schema(&self, _schema: &str, _grantee: &str) -> Option<String> {
        None
    }

    /// The same type, short enough for an index.
    fn key_type(&self, ty: SqlType) -> SqlType {
        ty
    }

    fn can_index(&self, _kind: &Kind) -> bool {
        true
    }

    /// Whether a unique index takes two NULLs for equal.
    fn has_unique_nulls(&self) -> bool {
        false
    }

    /// How many digits a decimal column keeps, where that is fewer than it declares.
    fn exact_digits(&self) -> Option<u8> {
        None
    }

    /// Whether names are customarily in snake_case, since others have to be quoted.
    fn prefers_snake_case(&self) -> bool {
        false
    }

    /// In bytes.
    fn longest_name(&self) -> usize {
        128
    }

    /// The names that every table has taken.
    fn system_columns(&self) -> &'static [&'static str] {
        &[]
    }

    /// Refuses a name that would not make an ordinary table.
    fn check_table_name(&self, _name: &TableName) -> Result<()> {
        Ok(())
    }
}
