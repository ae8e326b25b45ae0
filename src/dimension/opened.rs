//! Connecting to the dimension that a config names.

use std::time::Duration;

use super::resolve::resolve_in;
use super::spec::Spec;
use crate::config::{ConfigFile, Context};
use crate::database::{Connection, Database};
use crate::error::{Error, Result};

const DEFAULT_LOCK_SECONDS: u32 = 60;

/// A config's database, and the config resolved against its table.
pub struct Opened {
    pub connection: Connection,
    pub database: Box<dyn Database>,
    pub spec: Spec,
}

impl Opened {
    /// The config's variables must have been filled in.
    pub fn new(file: &ConfigFile, context: Context<'_>) -> Result<Self> {
        let at_connection = |error: Error| file.locate(error.at(&["dimension", "connection"]));
        let connection =
            Connection::parse(&file.config.dimension.connection, context).map_err(at_connection)?;
        let mut database = connection.open(context.cancel).map_err(at_connection)?;
        let spec =
            resolve_in(&file.config, database.as_mut()).map_err(|error| file.locate(error))?;
        Ok(Self {
            connection,
            database,
            spec,
        })
    }
}

/// From `dimension.lock_timeout`.
pub fn lock_timeout(seconds: Option<u32>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_LOCK_SECONDS).into())
}
