//! The SQL in which a query over a file is written, whatever the dimension's database is.

use crate::database::Dialect;

pub const DIALECT: Dialect = Dialect::Sqlite;
