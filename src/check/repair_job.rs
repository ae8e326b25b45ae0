//! Finding the faults of a table's history, and running their repair.

use std::collections::HashSet;

use super::findings::{self, Finding};
use super::flaw::Flaw;
use crate::choices::Role;
use crate::config::{ColumnConfig, Config, Context};
use crate::database::{self, Database, Query};
use crate::dimension::{Dimension, Spec, lock_timeout, resolve_in, row_security};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::text::counted;

const BY_HAND: &str = "Nothing was changed. `dimwiz check --repair-sql` prints the SQL to edit.";

/// The faults of a table's history. It has no script unless it has faults.
#[derive(Debug, Default, PartialEq)]
pub struct Damage {
    pub faults: Vec<String>,
    /// A missing index, which spares each UPDATE a scan of the table.
    index: Option<String>,
    /// Comments, and UPDATEs of one row each.
    repairs: Vec<String>,
}

impl Damage {
    pub fn script(&self) -> impl Iterator<Item = &String> {
        self.index.iter().chain(&self.repairs)
    }

    /// The rows whose fix is clear.
    pub fn repairable_rows(&self) -> u64 {
        self.updates().count() as u64
    }

    fn updates(&self) -> impl Iterator<Item = &String> {
        self.repairs.iter().filter(|line| !line.starts_with("--"))
    }
}

/// The settings that decide whether history is broken. No attribute is read for them, and they
/// stay the same when a change type or the source changes.
pub fn history_settings(config: &Config) -> Config {
    let mut settings = Config {
        dimension: config.dimension.clone(),
        history: config.history.clone(),
        ..Config::default()
    };
    settings.history.effective = None;
    settings.guard.row_security = config.guard.row_security;
    for (name, column) in &config.columns {
        let role = if column.role == Role::Key {
            Role::Key
        } else {
            Role::Reset
        };
        settings
            .columns
            .insert(name.clone(), ColumnConfig::from(role));
    }
    settings
}

/// The config's variables must have been filled in.
pub fn damage(config: &Config, context: Context<'_>) -> Result<Damage> {
    let mut database = database::connect(&config.dimension.connection, context)?;
    let spec = resolve_in(config, database.as_mut())?;
    database.begin_reading()?;
    read_damage(spec, database.as_mut(), context.cancel)
}

/// Runs the script that the user has agreed to, in one transaction and under a load's lock.
pub fn run_repair(config: &Config, agreed: &Damage, context: Context<'_>) -> Result<()> {
    let timeout = lock_timeout(config.dimension.lock_timeout);
    let mut database = database::connect(&config.dimension.connection, context)?;
    database.wait_for_locks(timeout);
    let spec = resolve_in(config, database.as_mut())?;
    database.begin_writing(&[&spec.table], timeout)?;
    row_security::check_sees_all(&spec, database.as_mut())?;
    if read_damage(spec, database.as_mut(), context.cancel)? != *agreed {
        let error = Error::data("the table has changed since it was checked");
        return Err(error.hint("Nothing was changed. Look at the repair as it is now."));
    }
    if let Some(index) = &agreed.index {
        database
            .execute(&Query::new(index))
            .map_err(|error| error.hint(BY_HAND))?;
    }
    for update in agreed.updates() {
        context.cancel.check()?;
        let rows = database.execute(&Query::new(update))?;
        if rows != 1 {
            let message = format!(
                "a repair for one row would change {}: {update}",
                counted(rows, "row")
            );
            return Err(Error::data(message).hint(BY_HAND));
        }
    }
    context.cancel.check()?;
    database.commit()
}

fn read_damage(spec: Spec, database: &mut dyn Database, cancel: &Cancel) -> Result<Damage> {
    let dialect = database.dialect();
    let dimension = Dimension::read(spec, database, cancel)?;
    let (findings, repairs) = findings::find(&dimension, &HashSet::new(), dialect, cancel)?;
    let faults = findings.iter().filter(|finding| finding.kind.is_fault());
    let faults: Vec<String> = faults.map(|fault| fault.summary()).collect();
    if faults.is_empty() {
        return Ok(Damage::default());
    }
    let index = findings
        .iter()
        .find(|finding| finding.kind == Flaw::MissingIndex)
        .and_then(Finding::repair);
    Ok(Damage {
        faults,
        index,
        repairs,
    })
}
