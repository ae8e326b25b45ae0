//! A run from its configs to its outcome.

use std::time::Instant;

use super::loads::{Loads, Occasion};
use super::outcome::Outcome;
use super::prepare::{OpenSource, Ready, Request};
use super::series::SeriesRun;
use crate::config::{ConfigFile, Needs};
use crate::database::Database;
use crate::error::{Error, ErrorKind, Result, all};
use crate::journal::LoggedLoad;
use crate::load::options::{Allowed, Mode, Options};
use crate::load::remember::{describe, log_failure};
use crate::load::report::{Report, Status};
use crate::progress::{Phase, Progress};
use crate::source::DimensionDatabase;

pub fn run(files: &[ConfigFile], options: &Options, progress: &Progress) -> Outcome {
    let expanded = all(files
        .iter()
        .map(|file| file.expanded(&options.variables, Needs::All)));
    let files = expanded.as_deref().unwrap_or(files);
    let request = Request {
        files,
        options,
        progress,
    };
    let mut run = Run {
        request,
        loads: Loads::new(request),
        warnings: Vec::new(),
        has_connected: false,
        digest: None,
        is_stale: false,
    };
    let ended = run.execute(expanded.as_ref().err());
    if let Err(error) = &ended {
        run.log_failure(error);
    }
    progress.enter(Phase::Done, None);
    run.into_outcome(ended.err())
}

struct Run<'a> {
    request: Request<'a>,
    loads: Loads<'a>,
    /// Those that are of no one load.
    warnings: Vec<String>,
    has_connected: bool,
    /// Of all the plans, once they are made.
    digest: Option<String>,
    is_stale: bool,
}

impl Run<'_> {
    fn execute(&mut self, unset_variables: Option<&Error>) -> Result<()> {
        let Request { files, options, .. } = self.request;
        self.warnings = self.request.clear_outputs()?;
        if let Some(error) = unset_variables {
            return Err(error.clone());
        }
        let (connection, database) = self.request.connect()?;
        self.has_connected = true;
        let Ready {
            connection,
            mut database,
            written,
            facts,
            looked_up,
            sources,
        } = self
            .request
            .prepare(connection, database, &mut self.loads.journals)?;
        self.loads.facts = facts;
        self.loads.looked_up = looked_up;
        let database = database.as_mut();
        let writes = options.mode != Mode::DryRun;
        for (position, source) in sources {
            let config = &files[position];
            match source {
                OpenSource::One(load) => {
                    let occasion = Occasion {
                        position,
                        config,
                        outputs: self.request.outputs_folder(config),
                        projection: None,
                    };
                    self.loads
                        .plan(&occasion, *load, database)
                        .map_err(|error| config.locate(error))?;
                }
                OpenSource::Series(spec, series) => {
                    let allowed = self.allowed();
                    self.loads.pass(allowed, writes, database)?;
                    let dimension_db = DimensionDatabase {
                        connection: &connection,
                        database,
                    };
                    let run = SeriesRun {
                        position,
                        spec: *spec,
                        allowed,
                        written: &written,
                        dimension_db,
                    };
                    let warnings = run
                        .load(series, &mut self.loads)
                        .map_err(|error| config.locate(error))?;
                    self.warnings.extend(warnings);
                }
            }
        }
        if options.expected.is_some() || options.previewed.is_some() {
            self.finish_digest()?;
            self.check_expected()?;
            self.is_stale = options.previewed.is_some() && options.previewed != self.digest;
        }
        let writes = writes && !self.is_stale;
        let passed = self.loads.pass(self.allowed(), writes, database);
        passed.and(self.finish_digest())?;
        if writes {
            self.commit(database)
        } else {
            Ok(())
        }
    }

    fn finish_digest(&mut self) -> Result<()> {
        if self.digest.is_none() {
            self.digest = Some(std::mem::take(&mut self.loads.digest).finish()?);
        }
        Ok(())
    }

    /// Whoever has approved a plan has seen what the guards would ask about. If it is another plan
    /// in the end, nothing is committed.
    fn allowed(&self) -> Allowed {
        let options = self.request.options;
        if options.expected.is_some() {
            return Allowed {
                missing: true,
                mass_change: true,
            };
        }
        options.allowed
    }

    fn check_expected(&self) -> Result<()> {
        let (Some(expected), Some(digest)) = (&self.request.options.expected, &self.digest) else {
            return Ok(());
        };
        if expected.trim().eq_ignore_ascii_case(digest) {
            return Ok(());
        }
        Err(Error::data(format!("the plan is {digest}, and not the {expected} that --expect names"))
            .hint("The source, the config or the table has changed since. Review a new dry run, and approve its plan."))
    }

    fn commit(&mut self, database: &mut dyn Database) -> Result<()> {
        let Request {
            options, progress, ..
        } = self.request;
        let began = Instant::now();
        // An export that had only paused when its file was read may have gone on since.
        for snapshot in &self.loads.snapshots {
            snapshot.check()?;
        }
        progress.cancel.check()?;
        progress.enter(Phase::Committing, None);
        if options.mode == Mode::Rehearsal {
            database.rehearse_commit()?;
        } else {
            database.commit()?;
        }
        if let Some(last) = self.loads.planned.last_mut() {
            last.report.seconds += began.elapsed().as_secs_f64();
        }
        Ok(())
    }

    /// Logs each config's last load, where that is possible. The run's own error is the one to
    /// report.
    fn log_failure(&mut self, error: &Error) {
        let Request { files, options, .. } = self.request;
        let planned = &mut self.loads.planned;
        let mut failed = Vec::new();
        for (position, file) in files.iter().enumerate() {
            let logged = match planned
                .iter()
                .rfind(|load| load.report.position == position)
            {
                Some(load) => LoggedLoad {
                    load: load.report.load.unwrap_or_default(),
                    ..load.logged.clone()
                },
                None => describe(
                    file,
                    &options.variables,
                    None,
                    self.loads.started.ticks(true),
                ),
            };
            failed.push((file, logged));
        }
        let mut numbers = Vec::new();
        if options.mode == Mode::Load && self.has_connected && error.kind != ErrorKind::Interrupted
        {
            numbers =
                log_failure(&failed, error, self.request.context(&files[0])).unwrap_or_default();
        }
        for load in planned.iter_mut().rev() {
            load.report.load = numbers.get_mut(load.report.position).and_then(Option::take);
        }
    }

    fn into_outcome(mut self, error: Option<Error>) -> Outcome {
        let options = self.request.options;
        let is_real = options.mode == Mode::Load && !self.is_stale;
        let mut loads = Vec::new();
        let mut plans = Vec::new();
        for mut load in self.loads.planned {
            load.report.seconds = (load.report.seconds * 1e3).round() / 1e3;
            if !is_real {
                load.report.load = None;
            }
            loads.push(load.report);
            plans.push(load.steps.pop().map(|own| own.plan));
        }
        if error.is_none() || !loads.is_empty() {
            self.warnings.extend(options.variables.unused());
        }
        if let Some(first) = loads.first_mut() {
            first.warnings.append(&mut self.warnings);
        }
        let report = match &error {
            Some(error) => Report::failed(error),
            None if is_real => Report::new(Status::Applied, Vec::new()),
            None => Report {
                is_rehearsed: options.mode == Mode::Rehearsal,
                ..Report::new(Status::DryRun, Vec::new())
            },
        };
        Outcome {
            report: Report {
                plan: self.digest,
                loads,
                warnings: self.warnings,
                ..report
            },
            plans,
            error,
            is_stale: self.is_stale,
        }
    }
}
