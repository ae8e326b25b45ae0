//! Jobs that look at a dimension: the check of its history, and one member's versions.
//!
//! Only `run_repair` writes, and only the SQL that the user has been shown.

mod durable_keys;
mod facts;
mod findings;
mod flaw;
mod member_history;
mod repair;
mod repair_job;

use serde::Serialize;

use findings::Finding;
use flaw::Flaw;
pub use member_history::member_history;
pub use repair_job::{Damage, damage, history_settings, run_repair};

use crate::config::{ConfigFile, Context, Needs};
use crate::dimension::{Dimension, Opened, no_second_version, row_security};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::facts::FactTable;
use crate::load;
use crate::text::counted;

/// Serialised, it is the object that `check --json` prints.
#[derive(Debug, Serialize)]
pub struct Check {
    pub table: String,
    pub server: String,
    pub database: String,
    pub rows: u64,
    pub members: u64,
    pub faults: Vec<Finding>,
    pub notes: Vec<Finding>,
    /// Statements that repair what has one clear repair, and comments on the rest.
    #[serde(skip)]
    pub repairs: Vec<String>,
}

pub fn check(written: &ConfigFile, context: Context<'_>) -> Result<Check> {
    let file = &written.expanded(context.variables, Needs::Table)?;
    let Opened {
        connection,
        mut database,
        spec,
    } = Opened::new(file, context)?;
    if spec.can_add_versions()
        && let Some(problem) = no_second_version(&spec)
    {
        return Err(file.locate(problem.into()));
    }
    let declared = FactTable::declared(&file.config.fact, &spec, database.as_mut())
        .map_err(|error| file.locate(error))?;
    if declared.is_empty() {
        database.begin_reading()?;
    } else {
        database.begin_staging()?;
    }
    let hidden = row_security::check_sees_all(&spec, database.as_mut()).err();
    let dialect = database.dialect();
    let place = database.place().clone();
    let dimension = Dimension::read(spec, database.as_mut(), context.cancel)?;
    let shared = durable_keys::shared(&dimension, database.as_mut())?;
    let (mut findings, mut repairs) = findings::find(&dimension, &shared, dialect, context.cancel)?;
    findings.extend(facts::find(&dimension, &declared, database.as_mut())?);
    repairs.extend(findings.iter().filter_map(Finding::repair));
    if let Some(error) = hidden {
        findings.push(Finding::of_table(Flaw::RowSecurity, error.message()));
    }
    // Only a note, since a table is often checked where tonight's file has not arrived.
    let source_check = written
        .expanded(context.variables, Needs::All)
        .and_then(|file| load::check_source(&file, context, &connection, database.as_mut()));
    if let Err(error) = source_check {
        let message = format!("the source cannot be loaded as it is: {}", error.message());
        findings.push(Finding::of_table(Flaw::Source, message));
    }
    let (faults, notes) = findings
        .into_iter()
        .partition(|finding| finding.kind.is_fault());
    Ok(Check {
        table: file.config.dimension.table.clone(),
        server: place.server,
        database: place.database,
        rows: dimension.row_count(),
        members: dimension.member_ids().len() as u64,
        faults,
        notes,
        repairs,
    })
}

impl Check {
    pub fn error(&self) -> Option<Error> {
        if self.faults.is_empty() {
            return None;
        }
        let problems = self
            .faults
            .iter()
            .map(|fault| Problem::new(fault.summary()).hint(fault.kind.hint()));
        Some(Error::new(ErrorKind::Data, problems.collect()))
    }

    pub fn has_broken_history(&self) -> bool {
        self.faults.iter().any(|fault| !fault.kind.is_of_facts())
    }

    pub fn size(&self) -> String {
        format!(
            "{} of {}",
            counted(self.rows, "row"),
            counted(self.members, "member")
        )
    }
}
