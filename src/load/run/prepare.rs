//! Getting a run ready: connecting, resolving its configs, taking the lock, and opening what they
//! read.

use std::path::PathBuf;

use crate::config::{ConfigFile, Context};
use crate::database::{Connection, Database, Table, in_locking_order};
use crate::dimension::{Moment, Spec, lock_timeout};
use crate::error::{Error, Result, all};
use crate::facts::FactTable;
use crate::load::options::{Engine, Mode, Options};
use crate::load::read::{OpenLoad, ResolvedLoad, check_source, in_order};
use crate::load::remember::{Journals, Writes};
use crate::load::report::output_files;
use crate::progress::{Phase, Progress};
use crate::source::{DimensionDatabase, Series};

/// What the caller has asked for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub files: &'a [ConfigFile],
    pub options: &'a Options,
    pub progress: &'a Progress,
}

/// A run whose transaction has begun.
pub struct Ready {
    pub connection: Connection,
    pub database: Box<dyn Database>,
    /// The tables that are loaded, or get placeholders.
    pub written: Vec<Table>,
    /// By the position of their config.
    pub facts: Vec<Vec<FactTable>>,
    /// By the same, whether another load looks into its dimension.
    pub looked_up: Vec<bool>,
    /// In their order, each with the position of its config.
    pub sources: Vec<(usize, OpenSource)>,
}

pub enum OpenSource {
    One(Box<OpenLoad>),
    /// Its files are opened one at a time.
    Series(Box<Spec>, Series),
}

impl<'a> Request<'a> {
    pub fn outputs_folder(self, file: &ConfigFile) -> Option<PathBuf> {
        self.options
            .outputs
            .as_ref()
            .map(|folder| folder.join(file.name()))
    }

    /// Comes first, so that a run that fails early leaves no older files that could be taken for
    /// its own. Gives warnings.
    pub fn clear_outputs(self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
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
            warnings.extend(output_files::clear(&folder, &inputs)?);
        }
        Ok(warnings)
    }

    pub fn connect(self) -> Result<(Connection, Box<dyn Database>)> {
        let first = self
            .files
            .first()
            .ok_or_else(|| Error::config("no config is given"))?;
        all(self.files.iter().map(ConfigFile::check_settled))?;
        let connection = self.shared_connection()?;
        let database = connection
            .open(&self.progress.cancel)
            .map_err(|error| at_connection(first, error))?;
        Ok((connection, database))
    }

    pub fn prepare(
        self,
        connection: Connection,
        mut database: Box<dyn Database>,
        journals: &mut Journals,
    ) -> Result<Ready> {
        let mut dimension_db = DimensionDatabase {
            connection: &connection,
            database: database.as_mut(),
        };
        let timeout = lock_timeout(
            self.files
                .iter()
                .filter_map(|file| file.config.dimension.lock_timeout)
                .max(),
        );
        dimension_db.database.wait_for_locks(timeout);

        let resolved =
            all((0..self.files.len())
                .map(|position| self.resolve(position, dimension_db.reborrow())))?;
        let facts = all(resolved.iter().map(|load| {
            FactTable::declared(&load.file.config.fact, &load.spec, dimension_db.database)
                .map_err(|error| load.file.locate(error))
        }))?;
        let looked_up = resolved
            .iter()
            .map(|load| resolved.iter().any(|other| other.looks_up(load)))
            .collect();
        let resolved = in_order(resolved)?;
        let written = written_tables(&resolved);
        if self.options.mode != Mode::DryRun {
            self.progress.enter(Phase::Locking, None);
        }
        for load in &resolved {
            let inferred_into = load
                .inferred_into()
                .map(|spec| (spec, Writes::Placeholders));
            for (spec, writes) in inferred_into.chain([(&load.spec, Writes::Rows)]) {
                let opened = journals.open(
                    spec,
                    writes,
                    self.options.mode,
                    timeout,
                    dimension_db.database,
                );
                opened.map_err(|error| load.file.locate(error))?;
            }
        }
        // A load of facts must not look keys up while they change.
        let fact_tables = facts.iter().flatten().map(|fact| &fact.table);
        let stages_rows =
            self.options.engine == Engine::Database || fact_tables.clone().next().is_some();
        match self.options.mode {
            Mode::DryRun if stages_rows => dimension_db.database.begin_staging()?,
            Mode::DryRun => dimension_db.database.begin_reading()?,
            Mode::Load | Mode::Rehearsal => {
                let locked = in_locking_order(written.iter().chain(fact_tables));
                dimension_db.database.begin_writing(&locked, timeout)?;
            }
        }
        // Under the lock, so that a run that has waited for another has a later load time than
        // that.
        let now = Moment::now();
        journals.read_pasts(dimension_db.database)?;
        let sources = all(resolved.into_iter().map(|load| {
            let ResolvedLoad { position, file, .. } = load;
            let open = self.open(load, now, &written, journals, dimension_db.reborrow());
            Ok((position, open.map_err(|error| file.locate(error))?))
        }))?;
        Ok(Ready {
            connection,
            database,
            written,
            facts,
            looked_up,
            sources,
        })
    }

    fn shared_connection(self) -> Result<Connection> {
        let mut connections = all(self.files.iter().map(|file| {
            Connection::parse(&file.config.dimension.connection, self.context(file))
                .map_err(|error| at_connection(file, error))
        }))?;
        let Some(other) = connections
            .iter()
            .position(|connection| *connection != connections[0])
        else {
            return Ok(connections.swap_remove(0));
        };
        let error = Error::config(format!("this connection is not that of {}", self.files[0].path.display()))
            .hint("The dimensions of one run commit together, so they share a connection. Run these apart.");
        Err(at_connection(&self.files[other], error))
    }

    fn resolve(
        self,
        position: usize,
        mut dimension_db: DimensionDatabase<'_>,
    ) -> Result<ResolvedLoad<'a>> {
        let file = &self.files[position];
        let resolved =
            ResolvedLoad::new(position, file, self.context(file), dimension_db.reborrow());
        // The source's problems show together with the config's.
        let source = match &resolved {
            Ok(_) => Ok(()),
            Err(_) => check_source(
                file,
                self.context(file),
                dimension_db.connection,
                dimension_db.database,
            ),
        };
        let (resolved, ()) = Error::both(resolved, source).map_err(|error| file.locate(error))?;
        Ok(resolved)
    }

    fn open(
        self,
        mut load: ResolvedLoad<'a>,
        now: Moment,
        written: &[Table],
        journals: &mut Journals,
        dimension_db: DimensionDatabase<'_>,
    ) -> Result<OpenSource> {
        let context = self.context(load.file);
        journals.recall(&mut load.spec, dimension_db.database)?;
        let source = &load.file.config.source;
        // With a `file` too, opening it says that it is not one source.
        if let (Some(pattern), None) = (&source.files, &source.file) {
            return Ok(OpenSource::Series(
                Box::new(load.spec),
                Series::find(pattern, context)?,
            ));
        }
        let open = OpenLoad::new(load, self.options, now, context, dimension_db)?;
        open.check_reads_none_of(written)?;
        Ok(OpenSource::One(Box::new(open)))
    }

    pub fn context(self, file: &'a ConfigFile) -> Context<'a> {
        file.context(&self.options.variables, &self.progress.cancel)
    }
}

fn written_tables(loads: &[ResolvedLoad<'_>]) -> Vec<Table> {
    let specs = loads.iter().flat_map(ResolvedLoad::written_specs);
    specs.map(|spec| spec.table.clone()).collect()
}

fn at_connection(file: &ConfigFile, error: Error) -> Error {
    file.locate(error.at(&["dimension", "connection"]))
}
