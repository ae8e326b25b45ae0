//! The loads of a run as they pass their stages: each is read and planned, and then those that are
//! waiting are guarded and applied together.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::prepare::Request;
use super::rekeying;
use super::step::Step;
use crate::config::ConfigFile;
use crate::database::{Database, Table};
use crate::dimension::{Moment, MovingKeys};
use crate::error::{Error, ErrorKind, Result, all};
use crate::facts::{FactTable, Moves};
use crate::journal::{LoggedLoad, PLACEHOLDERS_FOR};
use crate::load::apply::AddedKeys;
use crate::load::changes::ChangeSet;
use crate::load::options::{Allowed, Engine};
use crate::load::partitions::{self, Planning};
use crate::load::plan::{Plan, RunDigest};
use crate::load::read::{LookupCount, OpenLoad, Projection, Reading, Watermark, read};
use crate::load::remember::{Journals, Recording, describe};
use crate::load::report::{LoadReport, summarize, write_outputs};
use crate::load::{guard, sql};
use crate::source::FileSnapshot;

pub struct Loads<'a> {
    pub request: Request<'a>,
    pub journals: Journals,
    pub started: Moment,
    /// In the order in which they were planned.
    pub planned: Vec<PlannedLoad>,
    /// How many of them have passed the guards, and have been applied if the run writes.
    passed: usize,
    /// The changes that are planned and not written, by their step.
    pub unwritten: Vec<Arc<ChangeSet>>,
    pub digest: RunDigest,
    /// Of the source files, as they were when they were opened.
    pub snapshots: Vec<FileSnapshot>,
    /// By the position of their config.
    pub facts: Vec<Vec<FactTable>>,
    /// By the same, whether another load looks into its dimension.
    pub looked_up: Vec<bool>,
}

pub struct PlannedLoad {
    /// What its lookups add to other dimensions comes first, and its own plan last. A series lets
    /// go of them as it moves on.
    pub steps: Vec<Step>,
    pub report: LoadReport,
    pub logged: LoggedLoad,
    /// What its own plan does to the declared facts, until it has passed the guards.
    moves: Moves,
}

/// What is particular to one load of a config.
pub struct Occasion<'a> {
    pub position: usize,
    /// For a file of a series, with that file as its source.
    pub config: &'a ConfigFile,
    pub outputs: Option<PathBuf>,
    pub projection: Option<&'a Projection>,
}

impl PlannedLoad {
    pub fn plan(&self) -> Option<&Plan> {
        Some(&self.steps.last()?.plan)
    }

    fn looks_up_dimensions(&self) -> bool {
        let mut lookups = self
            .plan()
            .into_iter()
            .flat_map(|plan| &plan.spec.config.lookup);
        lookups.any(|lookup| lookup.dimension.is_some())
    }
}

impl<'a> Loads<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self {
            request,
            journals: Journals::default(),
            started: Moment::now(),
            planned: Vec::new(),
            passed: 0,
            unwritten: Vec::new(),
            digest: RunDigest::default(),
            snapshots: Vec::new(),
            facts: Vec::new(),
            looked_up: Vec::new(),
        }
    }

    pub fn plan(
        &mut self,
        occasion: &Occasion<'_>,
        load: OpenLoad,
        database: &mut dyn Database,
    ) -> Result<()> {
        let Request {
            options, progress, ..
        } = self.request;
        let began = Instant::now();
        let snapshot = load.reader.snapshot();
        if let Some(snapshot) = &snapshot {
            snapshot.check_closed()?;
        }
        let is_remembered = self.journals.past(&load.spec, database).is_some();
        let mut planned = self.read_and_plan(occasion, load, database)?;
        if let Some(snapshot) = &snapshot
            && is_remembered
        {
            planned.logged.file_digest = Some(snapshot.digest(&progress.cancel)?);
        }
        let mut written = Ok(());
        if let (Some(folder), Some(plan)) = (&occasion.outputs, planned.plan()) {
            written = write_outputs(plan, folder, options.outputs_unchanged, &progress.cancel);
        }
        for Step { plan, .. } in &planned.steps {
            self.digest.add(plan, &progress.cancel)?;
            self.unwritten.push(plan.changes.clone());
            planned
                .report
                .warnings
                .extend(self.journals.take_warnings(&plan.spec, database));
        }
        planned.report.seconds = began.elapsed().as_secs_f64();
        let has_missing = planned.report.missing > 0;
        // Its counts are reported even if its files could not be written.
        self.planned.push(planned);
        written?;

        // Members may seem to be missing only because the file is still being written.
        if let Some(snapshot) = &snapshot
            && has_missing
        {
            snapshot.wait_until_still(&progress.cancel)?;
        }
        self.snapshots.extend(snapshot);
        Ok(())
    }

    fn read_and_plan(
        &mut self,
        occasion: &Occasion<'_>,
        mut load: OpenLoad,
        database: &mut dyn Database,
    ) -> Result<PlannedLoad> {
        let Request {
            options, progress, ..
        } = self.request;
        let Occasion {
            position,
            config: file,
            projection,
            ..
        } = *occasion;
        load.spec.moving_keys = self.moving_keys_in(&load.spec.table);
        let table = file.config.dimension.table.clone();
        let sheet = load.reader.sheet.clone();
        progress.begin_load(position, table.clone());
        let journals = &mut self.journals;
        let new_columns = journals.new_source_columns(
            &load.spec,
            &file.name(),
            load.reader.offered_columns(),
            database,
        );
        let context = file.context(&options.variables, &progress.cancel);
        let watermark = journals.recall_watermark(&mut load, options.full, context, database)?;
        let arrivals = journals.arrivals(&load.spec, database)?.map(Arc::new);

        let earlier = self.unwritten.iter().map(Arc::as_ref).collect_vec();
        let reading = Reading {
            earlier: &earlier,
            projection,
            keeps_stamps: watermark.as_ref().is_some_and(Watermark::needs_all_stamps),
            arrivals: arrivals.as_ref(),
            options,
            progress,
        };
        let mut rows = match options.engine {
            Engine::Local => read(load, reading, database)?,
            Engine::Database => sql::sift(load, reading, database)?,
        };
        rows.stored.arrivals = arrivals;
        let lookups = std::mem::take(&mut rows.lookups);

        let dialect = database.dialect();
        let mut steps = Vec::new();
        for (number, inferred) in lookups.placeholders {
            steps.push(Step::of_placeholders(
                inferred,
                dialect,
                number,
                &progress.cancel,
            )?);
        }
        let planning = Planning {
            dialect,
            step: earlier.len() + steps.len(),
            is_looked_up: self.looked_up[position],
            options,
            progress,
        };
        let (plan, signs) = partitions::plan(rows, planning)?;
        let own = Step { plan, signs };
        let is_of_series = own.plan.spec.config.source.files.is_some();
        let mut report = LoadReport {
            position,
            table,
            sheet,
            file: file.config.source.file.clone().filter(|_| is_of_series),
            config: file.path.display().to_string(),
            server: database.place().server.clone(),
            database: database.place().database.clone(),
            watermark: journals.note_watermark(watermark, &own.plan, database),
            placeholders: steps.iter().map(|step| step.plan.rows_added()).sum(),
            lookups: lookups.counts,
            ..summarize(&own.plan, &own.signs)
        };
        report
            .warnings
            .extend(report.lookups.iter().filter_map(LookupCount::warning));
        if !new_columns.is_empty() {
            report.warnings.push(format!(
                "the source has columns that it lacked at the last load: {}",
                new_columns.join(", ")
            ));
        }
        let logged = describe(
            file,
            &options.variables,
            Some(&own.plan),
            self.started.ticks(true),
        );
        let moves = rekeying::moves_of(&own.plan, &self.facts[position]);
        steps.push(own);
        Ok(PlannedLoad {
            moves,
            steps,
            report,
            logged,
        })
    }

    /// Has the loads that are waiting pass the guards, and applies them if the run `writes`.
    pub fn pass(
        &mut self,
        allowed: Allowed,
        writes: bool,
        database: &mut dyn Database,
    ) -> Result<()> {
        if !writes {
            self.count_moving_facts(database)?;
        }
        self.guard(allowed, database)?;
        if writes {
            self.apply(database)?;
            self.unwritten.clear();
        }
        self.passed = self.planned.len();
        Ok(())
    }

    /// What the loads that are waiting will do to the facts in a table.
    fn moving_keys_in(&self, table: &Table) -> Vec<Arc<MovingKeys>> {
        let mut moving = Vec::new();
        for load in &self.planned[self.passed..] {
            let facts = &self.facts[load.report.position];
            let own = facts.iter().filter(|fact| fact.table.name == table.name);
            moving.extend(
                own.filter_map(|fact| load.moves.moving_keys(fact))
                    .map(Arc::new),
            );
        }
        moving
    }

    fn count_moving_facts(&mut self, database: &mut dyn Database) -> Result<()> {
        for load in &mut self.planned[self.passed..] {
            let facts = &self.facts[load.report.position];
            let moves = std::mem::take(&mut load.moves);
            load.report.rekeyed =
                moves.rekey_all(facts, false, &mut load.report.warnings, database)?;
        }
        Ok(())
    }

    fn guard(&mut self, allowed: Allowed, database: &mut dyn Database) -> Result<()> {
        let files = self.request.files;
        let mut checks = Vec::new();
        for load in &self.planned[self.passed..] {
            let mut refusals = Vec::new();
            if let Some(plan) = load.plan()
                && !allowed.mass_change
                && let Some(problem) =
                    self.journals
                        .old_file(plan, load.logged.file_digest.as_deref(), database)?
            {
                refusals.push((plan, Error::new(ErrorKind::Data, vec![problem])));
            }
            for Step { plan, signs } in &load.steps {
                if let Err(error) = guard::check(plan, signs, allowed, database) {
                    refusals.push((plan, error));
                }
            }
            for (plan, mut error) in refusals {
                if files.len() > 1 {
                    error = error.about(&plan.spec.table.name);
                }
                checks.push(Err::<(), _>(files[load.report.position].locate(error)));
            }
        }
        all(checks.into_iter())?;
        Ok(())
    }

    fn apply(&mut self, database: &mut dyn Database) -> Result<()> {
        let Request {
            files,
            options,
            progress,
        } = self.request;
        let mut recording = Recording {
            journals: &mut self.journals,
            keys: AddedKeys::default(),
            progress,
        };
        for at in self.passed..self.planned.len() {
            let began = Instant::now();
            let wanted_later = self.planned[at + 1..]
                .iter()
                .any(PlannedLoad::looks_up_dimensions);
            let load = &mut self.planned[at];
            let Some((own, placeholders)) = load.steps.split_last() else {
                continue;
            };
            for Step { plan, .. } in placeholders
                .iter()
                .filter(|step| step.plan.rows_added() > 0)
            {
                let logged = LoggedLoad {
                    source: format!("{PLACEHOLDERS_FOR}{}", own.plan.spec.table.name),
                    ..describe(
                        &files[load.report.position],
                        &options.variables,
                        Some(plan),
                        load.logged.started,
                    )
                };
                recording.apply(plan, &logged, true, database)?;
            }
            let facts = &self.facts[load.report.position];
            let mut moves = std::mem::take(&mut load.moves);
            let wanted_later = wanted_later || moves.has_pending_keys();
            load.report.load = recording.apply(&own.plan, &load.logged, wanted_later, database)?;
            moves.settle(|key| recording.keys.settled(key));
            load.report.rekeyed =
                moves.rekey_all(facts, true, &mut load.report.warnings, database)?;
            load.report.seconds += began.elapsed().as_secs_f64();
        }
        Ok(())
    }
}
