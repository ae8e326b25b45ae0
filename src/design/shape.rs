//! The type of a new column, and how each database spells it.

use crate::database::Dialect;
use crate::value::Kind;

const LONGEST_NVARCHAR: usize = 4_000;
/// What fits in the 900 bytes of a SQL Server index key.
const LONGEST_KEY: usize = 450;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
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
    /// Of any length where that costs nothing. SQL Server gets this one.
    Text(usize),
    Bytes(Option<usize>),
    Date,
    Time,
    Timestamp,
    Zoned,
    Uuid,
}

impl Shape {
    /// `None` where the type leaves it to the values.
    pub fn of_declared(kind: &Kind) -> Option<Self> {
        Some(match *kind {
            Kind::Bool => Self::Bool,
            Kind::Int { max, .. } if max <= i32::MAX.into() => Self::Int,
            Kind::Int { .. } => Self::BigInt,
            Kind::Decimal { scale, max, .. } => {
                let scale = scale?;
                Self::Decimal {
                    digits: (max.checked_ilog10()? as u8 + 1).max(scale),
                    scale,
                }
            }
            Kind::Real => Self::Real,
            Kind::Double => Self::Double,
            Kind::Text(ref text) => Self::Varchar(text.max?),
            Kind::Bytes { max, .. } => Self::Bytes(max),
            Kind::Other { binary: true } => Self::Bytes(None),
            Kind::Other { binary: false } => Self::Text(usize::MAX),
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

    /// The same, short enough for an index.
    pub fn for_key(self, dialect: Dialect) -> Self {
        match self {
            _ if dialect != Dialect::SqlServer => self,
            Self::Varchar(length) | Self::Text(length) => Self::Varchar(length.min(LONGEST_KEY)),
            Self::Bytes(length) => {
                Self::Bytes(Some(length.unwrap_or(usize::MAX).min(2 * LONGEST_KEY)))
            }
            _ => self,
        }
    }

    pub fn sql(self, dialect: Dialect) -> String {
        let [sqlite, postgres, sql_server] = match (self, dialect) {
            (Self::Decimal { digits, scale }, _) => return format!("decimal({digits},{scale})"),
            (
                Self::Varchar(length @ 1..=LONGEST_NVARCHAR)
                | Self::Text(length @ 1..=LONGEST_NVARCHAR),
                Dialect::SqlServer,
            ) => {
                return format!("nvarchar({length})");
            }
            (Self::Varchar(length @ 1..=LONGEST_NVARCHAR), _) => {
                return format!("varchar({length})");
            }
            (Self::Bytes(Some(length @ 1..=8_000)), Dialect::SqlServer) => {
                return format!("varbinary({length})");
            }
            (Self::Varchar(_) | Self::Text(_), _) => ["text", "text", "nvarchar(max)"],
            (Self::Bytes(_), _) => ["blob", "bytea", "varbinary(max)"],
            (Self::Bool, _) => ["boolean", "boolean", "bit"],
            (Self::Int, _) => ["integer", "integer", "int"],
            (Self::BigInt, _) => ["integer", "bigint", "bigint"],
            (Self::Real, _) => ["real"; 3],
            (Self::Double, _) => ["real", "double precision", "float"],
            (Self::Date, _) => ["date"; 3],
            (Self::Time, _) => ["time"; 3],
            (Self::Timestamp, _) => ["timestamp", "timestamp", "datetime2"],
            // SQLite's timestamps would lose the zone.
            (Self::Zoned, _) => ["text", "timestamptz", "datetimeoffset"],
            (Self::Uuid, _) => ["uuid", "uuid", "uniqueidentifier"],
        };
        match dialect {
            Dialect::Sqlite => sqlite,
            Dialect::Postgres => postgres,
            Dialect::SqlServer => sql_server,
        }
        .to_string()
    }
}
