//! Giving facts their surrogate keys: the dimension is indexed once, and the facts stream past it.

mod facts;
mod matcher;
mod output;
mod versions;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use self::facts::Facts;
use self::matcher::{Counts, Matcher};
use self::output::Output;
use self::versions::Versions;
use crate::choices::Role;
use crate::config::{ConfigFile, Context, Needs, Source, Variables};
use crate::database::{Column, Connection, Database};
use crate::error::{Error, Result};
use crate::load::{self, Dimension, Opened, Placeholders, Spec};
use crate::progress::{Phase, Progress};
use crate::source::Home;

const ROWS_PER_REPORT: u64 = 4096;

pub struct Options {
    /// A file, relative to the working folder, or a query.
    pub facts: Source,
    pub out: PathBuf,
    /// The facts' key columns, each as `COLUMN` or `KEY=COLUMN`.
    pub keys: Vec<String>,
    pub date: Option<String>,
    pub infer: bool,
    pub unknown: Option<i64>,
    /// The name of the new column.
    pub column: Option<String>,
    pub variables: Variables,
}

/// Serialised, it is the object that `keys --json` prints.
#[derive(Debug, Serialize)]
pub struct Keyed {
    pub table: String,
    pub out: String,
    pub column: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub placeholders: u64,
    pub seconds: f64,
    pub warnings: Vec<String>,
}

pub fn assign(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<Keyed> {
    let (began, context) = (
        Instant::now(),
        file.context(&options.variables, &progress.cancel),
    );
    if options.infer {
        file.check_settled()?;
    }
    // Only a key or a placeholder needs the values of the config's constants.
    let has_constant_key = file
        .config
        .columns
        .values()
        .any(|column| column.role == Role::Key && column.value.is_some());
    let needs = if options.infer || has_constant_key {
        Needs::Constants
    } else {
        Needs::Table
    };
    let file = &file.expanded(&options.variables, needs)?;
    let Opened {
        connection,
        mut database,
        spec,
    } = Opened::new(file, context)?;
    let database = database.as_mut();
    let surrogate_key = surrogate_key(&spec, options).map_err(|error| file.locate(error))?;
    let column = options
        .column
        .clone()
        .unwrap_or_else(|| surrogate_key.name.clone());
    let placeholders = options
        .infer
        .then(|| Placeholders::now(spec.clone()))
        .transpose();
    let placeholders =
        placeholders.map_err(|error| file.locate(error.at(&["inferred", "detect"])))?;

    let here = Context {
        folder: "".as_ref(),
        ..context
    };
    let home = Home {
        connection: &connection,
        database: &mut *database,
    };
    let (reader, facts) = Facts::open(&spec, &file.config.source, options, here, home)?;
    let mut output = Output::create(
        &options.out,
        &inputs(file, options, here, &connection),
        &reader.columns,
        &column,
    )?;

    if options.infer {
        progress.enter(Phase::Locking, None);
        database.begin_writing(
            &[&spec.table],
            load::lock_timeout(file.config.dimension.lock_timeout),
        )?;
    } else {
        database.begin_reading()?;
    }
    load::check_sees_all(&spec, database).map_err(|error| file.locate(error))?;
    progress.enter(Phase::ReadingDimension, None);
    let dimension = Dimension::read(spec.narrowed(&[]), database, &progress.cancel)?;
    let versions = Versions::new(
        dimension,
        options.date.is_some() && spec.markers.start.is_some(),
    );
    let mut matcher = Matcher::new(&spec, facts, versions, placeholders, options.unknown);

    progress.enter(Phase::ReadingSource, None);
    let read = reader.read(Some(&mut *database), &mut |row| {
        if let Some(key) = matcher.key_of(&row)? {
            output.write(row.cells, key)?;
        }
        if matcher.counts.read.is_multiple_of(ROWS_PER_REPORT) {
            progress.advance(ROWS_PER_REPORT)?;
        }
        Ok(ControlFlow::Continue(()))
    });
    read.map_err(facts::in_terms_of_flags)?;
    let (counts, mut warnings, placeholders) = matcher.finish()?;
    warnings.extend(
        file.config
            .unsettled
            .iter()
            .map(|entry| format!("unsettled since the import: {entry}")),
    );

    let added = placeholders.map_or(Ok(Vec::new()), |placeholders| {
        placeholders.write(database, progress)
    })?;
    let complete = output.complete(&added, &progress.cancel)?;
    progress.cancel.check()?;
    commit_then(database, added.len(), progress, || complete.rename())?;
    Ok(Keyed {
        table: file.config.dimension.table.clone(),
        out: options.out.display().to_string(),
        column,
        counts,
        placeholders: added.len() as u64,
        seconds: (began.elapsed().as_secs_f64() * 1e3).round() / 1e3,
        warnings,
    })
}

/// The column whose values the facts get, if the table can answer what is asked.
fn surrogate_key<'a>(spec: &'a Spec, options: &Options) -> Result<&'a Column> {
    let (table, markers) = (&spec.table.name, &spec.markers);
    if options.date.is_some()
        && markers.start.is_none()
        && (markers.current.is_some() || markers.end.is_some())
    {
        return Err(Error::config(format!(
            "--date needs to know when each version in {table} starts"
        ))
        .hint("Set history.start, or leave --date out to give each fact the current version.")
        .at(&["history"]));
    }
    spec.surrogate_key.as_ref().ok_or_else(|| {
        Error::config(format!(
            "{table} has no identity column to serve as its surrogate key"
        ))
        .hint("Name the column in dimension.surrogate_key.")
        .at(&["dimension"])
    })
}

/// The files that the output must not replace.
fn inputs(
    file: &ConfigFile,
    options: &Options,
    here: Context<'_>,
    connection: &Connection,
) -> Vec<(&'static str, PathBuf)> {
    let mut inputs = vec![("the config", file.path.clone())];
    inputs.extend(
        options
            .facts
            .file
            .as_ref()
            .and_then(|facts| here.path(facts).ok())
            .map(|path| ("the facts", path)),
    );
    inputs.extend(
        Context {
            folder: file.folder(),
            ..here
        }
        .inputs(&file.config),
    );
    if let Connection::Sqlite(path) = connection {
        inputs.push(("the database", path.clone()));
    }
    inputs
}

/// The file gets its name last, so that it never shows keys that the table lacks.
fn commit_then(
    database: &mut dyn Database,
    placeholders: usize,
    progress: &Progress,
    rename: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if placeholders == 0 {
        return rename();
    }
    progress.enter(Phase::Committing, None);
    database.commit()?;
    rename().map_err(|error| {
        error.hint("The placeholders were added. Run it again: it will find them, and add no more.")
    })
}
