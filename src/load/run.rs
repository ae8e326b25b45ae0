//! A run of one or more loads: on one connection, in one transaction, under one lock.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::clock::{LoadTime, Moment, Times};
use super::job::{self, Inputs, Job, check_source};
use super::pending::AddedKeys;
use super::plan::Plan;
use super::refusal::Allowed;
use super::report::{LoadReport, Report, Status};
use super::spec::Spec;
use super::{in_database, outputs};
use crate::config::{ConfigFile, Context, Needs, Variables};
use crate::database::{Connection, Database, Table};
use crate::error::{Error, Result, all};
use crate::progress::{Phase, Progress};
use crate::source::{Home, Stamp};

const DEFAULT_LOCK_SECONDS: u32 = 60;

/// Who classifies the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Local,
    Database,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Load,
    DryRun,
    /// Makes the writes, and rolls them back.
    Rehearsal,
}

#[derive(Clone, Default)]
pub struct Options {
    pub engine: Engine,
    pub mode: Mode,
    pub as_of: Option<LoadTime>,
    pub allowed: Allowed,
    pub variables: Variables,
    /// The folder for the outputs' files.
    pub outputs: Option<PathBuf>,
    pub outputs_unchanged: bool,
    /// The [`Outcome::fingerprint`] of a preview. The run writes only if it still plans the same.
    pub previewed: Option<u64>,
}

pub struct Outcome {
    pub report: Report,
    /// One for each of the report's loads.
    pub plans: Vec<Plan>,
    pub error: Option<Error>,
    /// The data has changed since the preview, so this run wrote nothing, and is a dry run.
    pub is_stale: bool,
}

impl Outcome {
    pub fn fingerprint(&self) -> u64 {
        fingerprint(&self.plans)
    }
}

fn fingerprint(plans: &[Plan]) -> u64 {
    plans
        .iter()
        .filter(|plan| !plan.spec.rules.adds_placeholders)
        .fold(0, |all, plan| all.rotate_left(1) ^ plan.fingerprint())
}

pub fn run(files: &[ConfigFile], options: &Options, progress: &Progress) -> Outcome {
    let expanded = all(files
        .iter()
        .map(|file| file.expanded(&options.variables, Needs::All)));
    let files = expanded.as_deref().unwrap_or(files);
    let mut run = Run {
        files,
        options,
        progress,
        loads: Vec::new(),
        steps: Vec::new(),
        warnings: Vec::new(),
        is_stale: false,
    };
    let error = match &expanded {
        Ok(_) => run.clear_outputs().and_then(|()| run.load_all()).err(),
        Err(unset) => Some(run.clear_outputs().err().unwrap_or(unset.clone())),
    };
    progress.enter(Phase::Done, None);
    for load in &mut run.loads {
        load.seconds = (load.seconds * 1e3).round() / 1e3;
    }
    if let Some(first) = run.loads.first_mut() {
        first.warnings.append(&mut run.warnings);
        first.warnings.extend(options.variables.unused());
    }
    let report = match &error {
        Some(error) => Report {
            loads: run.loads,
            ..Report::failed(error)
        },
        None if options.mode == Mode::Load && !run.is_stale => {
            Report::new(Status::Applied, run.loads)
        }
        None => Report {
            is_rehearsed: options.mode == Mode::Rehearsal,
            ..Report::new(Status::DryRun, run.loads)
        },
    };
    run.steps.retain(|plan| !plan.spec.rules.adds_placeholders);
    Outcome {
        report,
        plans: run.steps,
        error,
        is_stale: run.is_stale,
    }
}

struct Run<'a> {
    files: &'a [ConfigFile],
    options: &'a Options,
    progress: &'a Progress,
    loads: Vec<LoadReport>,
    /// The loads' plans, each after those of the placeholders that it infers.
    steps: Vec<Plan>,
    /// Those that are of no one load.
    warnings: Vec<String>,
    is_stale: bool,
}

impl<'a> Run<'a> {
    fn load_all(&mut self) -> Result<()> {
        let files = self.files;
        let first = files
            .first()
            .ok_or_else(|| Error::config("no config is given"))?;

        all(files.iter().map(ConfigFile::check_settled))?;
        if self.options.engine == Engine::Database {
            all(files.iter().map(|file| {
                in_database::check_settings(&file.config).map_err(|error| file.locate(error))
            }))?;
        }
        let connection = self.connection()?;
        let at_connection = |error: Error| first.locate(error.at(&["dimension", "connection"]));
        let mut database = connection
            .open(&self.progress.cancel)
            .map_err(at_connection)?;
        let database = database.as_mut();

        database.wait_for_locks(self.lock_timeout());
        let mut sources = Vec::new();
        for (position, inputs) in self.prepare(&connection, database)? {
            let stamp = inputs.reader.stamp();
            stamp.iter().try_for_each(Stamp::check_closed)?;
            self.plan(position, inputs, database)
                .map_err(|error| files[position].locate(error))?;
            let Some(stamp) = stamp else { continue };
            if self.loads.last().is_some_and(|load| load.missing > 0) {
                stamp.wait_until_still(&self.progress.cancel)?;
            }
            sources.push(stamp);
        }
        all(self
            .steps_by_load()
            .map(|(load, plan)| self.accept(&files[self.loads[load].position], plan, database)))?;
        self.is_stale = self
            .options
            .previewed
            .is_some_and(|previewed| previewed != fingerprint(&self.steps));
        if self.options.mode == Mode::DryRun || self.is_stale {
            Ok(())
        } else {
            self.apply(database, &sources)
        }
    }

    /// Resolves the configs, begins the transaction, reads the clock and opens the sources. Gives the loads in their order.
    fn prepare(
        &self,
        connection: &Connection,
        database: &mut dyn Database,
    ) -> Result<Vec<(usize, Inputs)>> {
        let resolve = |(position, file): (usize, &'a ConfigFile)| {
            let job = Job::resolve(
                position,
                file,
                self.context(file),
                Home {
                    connection,
                    database: &mut *database,
                },
            );
            // The source's problems show together with the config's.
            let mut with_source = |error| {
                Error::both(
                    Err::<Job<'_>, _>(error),
                    check_source(file, self.context(file), connection, database),
                )
            };
            job.or_else(|error| with_source(error).map(|(job, ())| job))
                .map_err(|error| file.locate(error))
        };
        let jobs = job::in_order(all(self.files.iter().enumerate().map(resolve))?)?;
        let mut written: Vec<Table> = jobs
            .iter()
            .flat_map(Job::written_specs)
            .map(|spec| spec.table.clone())
            .collect();
        written.sort_by(|a, b| a.name.cmp(&b.name));
        written.dedup_by(|a, b| a.name == b.name);
        match (self.options.mode, self.options.engine) {
            (Mode::DryRun, Engine::Local) => database.begin_reading()?,
            (Mode::DryRun, Engine::Database) => database.begin_staging()?,
            (Mode::Load | Mode::Rehearsal, _) => {
                self.progress.enter(Phase::Locking, None);
                database.begin_writing(&written.iter().collect::<Vec<_>>(), self.lock_timeout())?;
            }
        }
        let now = Moment::now();
        let times_of = |spec: &Spec| Times::new(spec, self.options.as_of.as_ref(), now);
        all(jobs.into_iter().map(|job| {
            let (position, file, home) = (
                job.position,
                job.file,
                Home {
                    connection,
                    database: &mut *database,
                },
            );
            let inputs = job.open(
                times_of,
                self.options.outputs.is_none(),
                self.context(file),
                home,
            );
            inputs
                .and_then(|inputs| {
                    inputs
                        .check_reads_none_of(&written)
                        .map(|()| (position, inputs))
                })
                .map_err(|error| file.locate(error))
        }))
    }

    /// Each step with the position of its load among the report's.
    fn steps_by_load(&self) -> impl Iterator<Item = (usize, &Plan)> {
        self.steps.iter().scan(0, |next, plan| {
            let load = *next;
            *next += usize::from(!plan.spec.rules.adds_placeholders);
            Some((load, plan))
        })
    }

    fn lock_timeout(&self) -> Duration {
        lock_timeout(
            self.files
                .iter()
                .filter_map(|file| file.config.dimension.lock_timeout)
                .max(),
        )
    }

    fn context(&self, file: &'a ConfigFile) -> Context<'a> {
        file.context(&self.options.variables, &self.progress.cancel)
    }

    fn outputs_folder(&self, file: &ConfigFile) -> Option<PathBuf> {
        self.options
            .outputs
            .as_ref()
            .map(|folder| folder.join(file.name()))
    }

    /// Comes first, so that a run that fails early leaves no older files that could be taken for its own.
    fn clear_outputs(&mut self) -> Result<()> {
        for (at, file) in self.files.iter().enumerate() {
            let Some(folder) = self.outputs_folder(file) else {
                continue;
            };
            if self.files[..at]
                .iter()
                .any(|other| other.name().eq_ignore_ascii_case(&file.name()))
            {
                let message = format!(
                    "two configs are named {}, and would share {}",
                    file.name(),
                    folder.display()
                );
                return Err(Error::config(message).hint("Rename one of them."));
            }
            let inputs: Vec<_> = self
                .files
                .iter()
                .flat_map(|file| self.context(file).inputs(&file.config))
                .collect();
            self.warnings.extend(outputs::clear(&folder, &inputs)?);
        }
        Ok(())
    }

    fn connection(&self) -> Result<Connection> {
        let at_fault =
            |file: &ConfigFile, error: Error| file.locate(error.at(&["dimension", "connection"]));
        let parse = |file: &'a ConfigFile| {
            Connection::parse(&file.config.dimension.connection, self.context(file))
                .map_err(|error| at_fault(file, error))
        };
        let mut connections = all(self.files.iter().map(parse))?;
        match connections
            .iter()
            .position(|connection| *connection != connections[0])
        {
            None => Ok(connections.swap_remove(0)),
            Some(at) => {
                let message = format!(
                    "this connection is not that of {}",
                    self.files[0].path.display()
                );
                let hint = "The dimensions of one run commit together, so they share a connection. Run these apart.";
                Err(at_fault(&self.files[at], Error::config(message).hint(hint)))
            }
        }
    }

    fn plan(&mut self, position: usize, inputs: Inputs, database: &mut dyn Database) -> Result<()> {
        let (began, file, first_step) = (Instant::now(), &self.files[position], self.steps.len());
        let table = file.config.dimension.table.clone();
        let sheet = inputs.reader.sheet.clone();
        self.progress.begin_load(position, table.clone());
        let (folder, with_unchanged) = (self.outputs_folder(file), self.options.outputs_unchanged);
        let lookups = match self.options.engine {
            Engine::Local => Plan::make(
                inputs,
                &mut self.steps,
                database,
                folder.is_some(),
                self.progress,
            )?,
            Engine::Database => {
                let listing = folder.as_deref().map(|folder| (folder, with_unchanged));
                self.steps.push(Plan::make_in_database(
                    inputs,
                    first_step,
                    listing,
                    database,
                    self.progress,
                )?);
                Vec::new()
            }
        };
        let Some((plan, placeholders)) = self.steps[first_step..].split_last() else {
            return Ok(());
        };
        let folder = folder.filter(|_| self.options.engine == Engine::Local);
        let written =
            folder.map(|folder| plan.write_outputs(&folder, with_unchanged, &self.progress.cancel));
        self.loads.push(LoadReport {
            position,
            table,
            sheet,
            config: file.path.display().to_string(),
            server: database.place().server.clone(),
            database: database.place().database.clone(),
            placeholders: placeholders.iter().map(|plan| plan.tally.rows_added).sum(),
            lookups,
            seconds: began.elapsed().as_secs_f64(),
            ..plan.report()
        });
        written.unwrap_or(Ok(()))
    }

    /// Everything that would stop the real run before it writes.
    fn accept(&self, file: &ConfigFile, plan: &Plan, database: &mut dyn Database) -> Result<()> {
        let mut ask_database = || {
            plan.spec
                .numbered_key()
                .map(|column| plan.highest_key(column, database))
                .transpose()?;
            if self.options.engine == Engine::Local {
                plan.check_new_keys(database)
            } else {
                Ok(())
            }
        };
        let Some(mut error) = plan
            .refusal(self.options.allowed)
            .or_else(|| ask_database().err())
        else {
            return Ok(());
        };
        for problem in error.problems.iter_mut().filter(|_| self.files.len() > 1) {
            problem
                .message
                .insert_str(0, &format!("{}: ", plan.spec.table.name));
        }
        Err(file.locate(error))
    }

    fn apply(&mut self, database: &mut dyn Database, sources: &[Stamp]) -> Result<()> {
        let (mut since, mut keys, mut seconds) = (
            Instant::now(),
            AddedKeys::default(),
            vec![0.0; self.loads.len()],
        );
        let mut lap = || {
            std::mem::replace(&mut since, Instant::now())
                .elapsed()
                .as_secs_f64()
        };
        let looks_up = |load: &LoadReport| {
            self.files[load.position]
                .config
                .lookup
                .iter()
                .any(|each| each.dimension.is_some())
        };
        for (load, plan) in self.steps_by_load() {
            let later = &self.loads[load + usize::from(!plan.spec.rules.adds_placeholders)..];
            plan.apply(
                database,
                &mut keys,
                later.iter().any(looks_up),
                self.progress,
            )?;
            seconds[load] += lap();
        }
        // An export that had only paused when its file was read may have gone on since.
        sources.iter().try_for_each(Stamp::check)?;
        self.progress.cancel.check()?;
        self.progress.enter(Phase::Committing, None);
        if self.options.mode == Mode::Rehearsal {
            database.rehearse_commit()?;
        } else {
            database.commit()?;
        }
        seconds
            .last_mut()
            .into_iter()
            .for_each(|last| *last += lap());
        self.loads
            .iter_mut()
            .zip(seconds)
            .for_each(|(load, seconds)| load.seconds += seconds);
        Ok(())
    }
}

/// From `dimension.lock_timeout`.
pub fn lock_timeout(seconds: Option<u32>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_LOCK_SECONDS).into())
}
