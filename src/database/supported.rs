//! The list of databases: for each [`Dialect`], which SQL it stands for and how it is opened.

use std::ops::Deref;

use super::dialect::Sql;
use super::postgres::{Postgres, PostgresDialect};
use super::sqlite::{Sqlite, SqliteDialect};
use super::sqlserver::{SqlServer, SqlServerDialect};
use super::{Connection, Database, Dialect};
use crate::config::Context;
use crate::error::Result;
use crate::progress::Cancel;

impl Deref for Dialect {
    type Target = dyn Sql;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sqlite => &SqliteDialect,
            Self::Postgres => &PostgresDialect,
            Self::SqlServer => &SqlServerDialect,
        }
    }
}

impl Dialect {
    /// Those that run on a server, in the order in which they are offered.
    pub const SERVERS: [Self; 2] = [Self::SqlServer, Self::Postgres];
}

impl Connection {
    pub fn open(&self, cancel: &Cancel) -> Result<Box<dyn Database>> {
        Ok(match self {
            Self::Sqlite(path) => Box::new(Sqlite::open(path, cancel)?),
            Self::Server(server) => match server.dialect {
                Dialect::Postgres => Box::new(Postgres::open(server, cancel)?),
                // SQLite has no server, and so is never a server's dialect.
                Dialect::SqlServer | Dialect::Sqlite => Box::new(SqlServer::open(server, cancel)?),
            },
        })
    }
}

pub fn connect(written: &str, context: Context<'_>) -> Result<Box<dyn Database>> {
    Connection::parse(written, context)?.open(context.cancel)
}
