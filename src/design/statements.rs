//! The outcome of a design, and running it.

use std::time::Duration;

use itertools::Itertools;

use crate::config::{Config, Context};
use crate::database::{self, Query};
use crate::error::Result;

const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

/// Statements that change a database, and the config that suits it afterwards.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    pub statements: Vec<String>,
    /// What the user should know before agreeing.
    pub warnings: Vec<String>,
    pub config: Config,
}

impl Design {
    pub fn script(&self) -> String {
        self.statements
            .iter()
            .map(|sql| format!("{sql};"))
            .join("\n")
    }

    /// Runs all of the statements, or none.
    pub fn apply(&self, context: Context<'_>) -> Result<()> {
        let mut database = database::connect(&self.config.dimension.connection, context)?;
        database.begin_writing(&[], LOCK_TIMEOUT)?;
        for sql in &self.statements {
            database.execute(&Query::new(sql))?;
        }
        context.cancel.check()?;
        database.commit()
    }
}
