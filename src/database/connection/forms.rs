//! Tells the form of a server's connection string, and so its database.

use super::{pairs, url};
use crate::database::Dialect;
use crate::error::{Error, Result};

pub const FORMS: &str = "Write it as mssql://user:${PASSWORD}@host/database, postgres://user:${PASSWORD}@host/database, \
                     sqlite:PATH, or an ADO.NET or OLE DB string.";

/// The database, and the settings as they are written.
pub fn split(text: &str) -> Result<(Dialect, Vec<(String, String)>)> {
    Ok(match url::split_scheme(text) {
        Some(("postgres" | "postgresql", rest)) => (Dialect::Postgres, url::settings(rest)?),
        Some(("mssql" | "sqlserver", rest)) => (Dialect::SqlServer, url::settings(rest)?),
        None if text.contains('=') => (Dialect::SqlServer, pairs::settings(text)?),
        _ if text.is_empty() => return Err(Error::config("no connection is given").hint(FORMS)),
        _ => return Err(Error::config("the connection is of no known form").hint(FORMS)),
    })
}
