//! Getting a run's configs ready: resolving them together, putting them in order, and opening what they read.

use super::clock::Times;
use super::lookup::{OpenLookup, Target};
use super::resolve::{check_source_columns, resolve_in, source_position};
use super::row_security;
use super::spec::Spec;
use crate::choices::Duplicates;
use crate::config::{Config, ConfigFile, Context};
use crate::database::{Connection, Database, Table};
use crate::error::{Error, Problem, Result, all};
use crate::source::{Expected, Home, Reader, Wanted};

/// A config resolved against its table, and against the dimensions that it looks up.
pub struct Job<'a> {
    /// Among the configs as they were given.
    pub position: usize,
    pub file: &'a ConfigFile,
    pub spec: Spec,
    /// One for each lookup.
    targets: Vec<Option<Target>>,
}

/// What a load is planned from.
pub struct Inputs {
    pub spec: Spec,
    pub times: Times,
    pub reader: Reader,
    pub lookups: Vec<OpenLookup>,
}

fn at_lookup(position: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(&["lookup", &position.to_string()])
}

impl<'a> Job<'a> {
    pub fn resolve(
        position: usize,
        file: &'a ConfigFile,
        context: Context<'_>,
        mut home: Home<'_>,
    ) -> Result<Self> {
        let spec = resolve_in(&file.config, home.database);
        let target =
            |(at, lookup)| Target::of(lookup, context, home.again()).map_err(at_lookup(at));
        let (spec, targets) =
            Error::both(spec, all(file.config.lookup.iter().enumerate().map(target)))?;
        Ok(Self {
            position,
            file,
            spec,
            targets,
        })
    }

    fn targets_at_home(&self) -> impl Iterator<Item = (usize, &Target)> {
        self.targets.iter().enumerate().filter_map(|(at, target)| {
            Some((
                at,
                target
                    .as_ref()
                    .filter(|target| target.elsewhere.is_none())?,
            ))
        })
    }

    /// Whether it only looks in a dimension to which `other` may add placeholders.
    fn reads_placeholders_of(&self, other: &Self) -> bool {
        let infers_into = |job: &Self, spec: &Spec| {
            job.targets_at_home()
                .any(|(_, target)| target.is_inferred_into && target.spec.shares_rows_with(spec))
        };
        self.targets_at_home()
            .any(|(_, target)| infers_into(other, &target.spec) && !infers_into(self, &target.spec))
    }

    /// Its own dimension, and those to which it may add placeholders.
    pub fn written_specs(&self) -> impl Iterator<Item = &Spec> {
        let inferred_into = self
            .targets_at_home()
            .filter(|(_, target)| target.is_inferred_into);
        inferred_into
            .map(|(_, target)| &target.spec)
            .chain([&self.spec])
    }

    pub fn open(
        self,
        times_of: impl Fn(&Spec) -> Result<Times>,
        only_wanted: bool,
        context: Context<'_>,
        mut home: Home<'_>,
    ) -> Result<Inputs> {
        for spec in self.written_specs() {
            row_security::check_sees_all(spec, home.database)?;
        }
        let reader = open_source(&self.file.config, context, home.again(), only_wanted);
        let open = |((at, lookup), target): ((usize, _), Option<Target>)| match target {
            None => OpenLookup::of_rows(at, lookup, context, home.again()),
            Some(target) => {
                let times = target
                    .is_inferred_into
                    .then(|| times_of(&target.spec))
                    .transpose()?;
                OpenLookup::of_dimension(at, lookup, target, times)
            }
        };
        let lookups = all(self
            .file
            .config
            .lookup
            .iter()
            .enumerate()
            .zip(self.targets)
            .map(open));
        let ((times, mut reader), lookups) =
            Error::both(Error::both(times_of(&self.spec), reader), lookups)?;
        row_security::check_source(&self.spec, &mut reader, home.database)?;
        let expected = expected_of(&self.spec, &reader.columns);
        reader.settle(|at| expected[at], context.cancel)?;
        reader.spellings.default_to(self.spec.clock);
        Ok(Inputs {
            spec: self.spec,
            times,
            reader,
            lookups,
        })
    }

    fn refuse(&self, setting: &[&str], message: String, hint: &str) -> Error {
        self.file
            .locate(Error::config(message).hint(hint).at(setting))
    }
}

/// Puts each load after those whose dimensions it looks up, and if it can after those that add placeholders to them.
/// Otherwise keeps the order given.
pub fn in_order(mut waiting: Vec<Job<'_>>) -> Result<Vec<Job<'_>>> {
    check_rows_differ(&waiting)?;
    let mut ordered = Vec::new();
    while let Some(first) = waiting.first() {
        let awaited = |job: &Job<'_>| {
            job.targets_at_home()
                .find(|(_, target)| {
                    waiting
                        .iter()
                        .any(|other| other.spec.shares_rows_with(&target.spec))
                })
                .map(|(at, _)| at)
        };
        let ready = || {
            waiting
                .iter()
                .enumerate()
                .filter(|(_, job)| awaited(job).is_none())
        };
        let next =
            ready().find(|(_, job)| !waiting.iter().any(|other| job.reads_placeholders_of(other)));
        match next.or_else(|| ready().next()).map(|(at, _)| at) {
            Some(at) => ordered.push(waiting.remove(at)),
            None => {
                let names: Vec<String> = waiting
                    .iter()
                    .map(|job| job.file.path.display().to_string())
                    .collect();
                let message = format!("the dimension lookups of {} form a cycle", names.join(", "));
                let hint =
                    "Load them in separate runs. A parent in the same table is set under [parent].";
                return Err(first.refuse(
                    &["lookup", &awaited(first).unwrap_or_default().to_string()],
                    message,
                    hint,
                ));
            }
        }
    }
    Ok(ordered)
}

/// Each load is planned against the table as it was, so no two may see the same row; and a lookup can lay a plan over
/// its dimension only where both mean the same members.
fn check_rows_differ(jobs: &[Job<'_>]) -> Result<()> {
    for (at, job) in jobs.iter().enumerate() {
        if let Some(other) = jobs[..at]
            .iter()
            .find(|other| job.spec.shares_rows_with(&other.spec))
        {
            let message = format!(
                "{} loads the same rows of {}",
                other.file.path.display(),
                job.spec.table.name
            );
            return Err(job.refuse(
                &["dimension", "table"],
                message,
                "Run them one after the other, or give each its own dimension.slice.",
            ));
        }
        for (lookup, target) in job.targets_at_home() {
            let disagrees = |other: &&Job<'_>| {
                other.spec.shares_rows_with(&target.spec)
                    && !other.spec.has_members_of(&target.spec)
            };
            if let Some(other) = jobs.iter().find(disagrees) {
                let message = format!(
                    "{} loads {} by another key or slice than the lookup's config",
                    other.file.path.display(),
                    other.spec.table.name
                );
                return Err(job.refuse(
                    &["lookup", &lookup.to_string()],
                    message,
                    "Name that config in `dimension`, or run them apart.",
                ));
            }
        }
    }
    Ok(())
}

impl Inputs {
    /// A table that the run writes would be read as it was before.
    pub fn check_reads_none_of(&self, written: &[Table]) -> Result<()> {
        let source = self
            .reader
            .home_table
            .as_ref()
            .map(|name| (name, vec!["source".into(), "table".into()]));
        let mut read = source
            .into_iter()
            .chain(self.lookups.iter().filter_map(OpenLookup::home_table));
        let Some((name, setting)) =
            read.find(|(name, _)| written.iter().any(|table| table.name == **name))
        else {
            return Ok(());
        };
        let problem = Problem::new(format!("{name} is read by `table` while this run loads it"))
            .hint("Look it up by `dimension`, with the name of its config, to see the rows that this run writes.");
        Err(Problem { setting, ..problem }.into())
    }
}

/// That the source can be opened, and has the columns that the config names.
pub fn check_source(
    file: &ConfigFile,
    context: Context<'_>,
    connection: &Connection,
    database: &mut dyn Database,
) -> Result<()> {
    open_source(
        &file.config,
        context,
        Home {
            connection,
            database,
        },
        true,
    )
    .map(drop)
}

/// What the load makes of each of the source's columns.
fn expected_of(spec: &Spec, columns: &[String]) -> Vec<Expected> {
    let mapped = spec
        .mapped
        .iter()
        .map(|mapped| (&mapped.source_column, Expected::of(&mapped.column.ty)));
    let mut expected = vec![Expected::Unused; columns.len()];
    for (name, wanted) in mapped.chain([(&spec.effective, Expected::Time)]) {
        if let Some(at) = name
            .as_ref()
            .and_then(|name| source_position(name, columns).ok())
        {
            expected[at] = expected[at].max(wanted);
        }
    }
    expected
}

fn open_source(
    config: &Config,
    context: Context<'_>,
    home: Home<'_>,
    only_wanted: bool,
) -> Result<Reader> {
    let (names, optional) = (config.source_columns(), config.looked_up_columns());
    let reader = Reader::open(
        &config.source,
        Wanted {
            names: &names,
            optional: &optional,
            only: only_wanted,
        },
        context,
        Some(home),
    )?;
    check_source_columns(config, &reader.columns)?;
    if config.source.duplicates != Duplicates::Fail && !reader.ordered {
        return Err(Error::config(format!(
            "source.duplicates = \"{}\" needs rows in an order",
            config.source.duplicates
        ))
        .hint("Read the source with a query that has ORDER BY.")
        .at(&["source", "duplicates"]));
    }
    Ok(reader)
}
