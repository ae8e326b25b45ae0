//! From a lookup's settings to its rows in memory.

use std::ops::ControlFlow;

use super::matches::Matches;
use super::{Effects, Infers, Lookup, dimension};
use crate::choices::NoMatch;
use crate::config::{self, ConfigFile, Context, Needs};
use crate::database::{Column, Connection, Database, TableName};
use crate::error::{Error, Result, all};
use crate::load::clock::Times;
use crate::load::dimension::Opened;
use crate::load::members::Members;
use crate::load::placeholders::Placeholders;
use crate::load::plan::Plan;
use crate::load::report::LookupCount;
use crate::load::resolve::{resolve_in, source_position};
use crate::load::spec::Spec;
use crate::progress::Cancel;
use crate::source::{Expected, Home, Reader, Wanted};
use crate::text::suggest;
use crate::value::{Cell, Spellings};

/// The dimension that a lookup names.
pub struct Target {
    pub spec: Spec,
    /// Its database, where that is not the run's.
    pub elsewhere: Option<Box<dyn Database>>,
    pub is_inferred_into: bool,
}

impl Target {
    /// Checks a lookup's settings, and resolves its `dimension` if it has one.
    pub fn of(
        lookup: &config::Lookup,
        context: Context<'_>,
        home: Home<'_>,
    ) -> Result<Option<Self>> {
        check_settings(lookup)?;
        let Some(path) = &lookup.dimension else {
            return Ok(None);
        };
        let is_inferred_into = lookup.no_match == NoMatch::Infer;
        let needs = if is_inferred_into {
            Needs::Constants
        } else {
            Needs::Table
        };
        let file = ConfigFile::read(&context.path(path)?)?.expanded(context.variables, needs)?;
        let context = file.context(context.variables, context.cancel);
        if is_inferred_into {
            file.check_settled()?;
        }
        if Connection::parse(&file.config.dimension.connection, context)
            .is_ok_and(|connection| connection == *home.connection)
        {
            let spec =
                resolve_in(&file.config, home.database).map_err(|error| file.locate(error))?;
            return Ok(Some(Self {
                spec,
                elsewhere: None,
                is_inferred_into,
            }));
        }
        let Opened { database, spec, .. } = Opened::new(&file, context)?;
        if is_inferred_into {
            return Err(Error::config(format!(
                "{path} is on another connection, so its placeholders could not commit with this load"
            ))
            .hint("Set no_match to \"reject\" or \"null\"."));
        }
        Ok(Some(Self {
            spec,
            elsewhere: Some(database),
            is_inferred_into,
        }))
    }
}

fn check_settings(lookup: &config::Lookup) -> Result<()> {
    let from_elsewhere = lookup.table.is_some() || lookup.query.is_some() || lookup.file.is_some();
    let (message, hint) = match lookup.dimension.is_some() {
        is_dimension if is_dimension == from_elsewhere => (
            "the lookup needs one place to look",
            "Set one of `table`, `query`, `file` and `dimension`.",
        ),
        true if lookup.connection.is_some() => (
            "a `dimension` has its own connection",
            "Remove `connection` from the lookup.",
        ),
        false if lookup.no_match == NoMatch::Infer => (
            "only a `dimension` lookup can infer members",
            "Name the table's config in `dimension`.",
        ),
        _ if lookup.matched.is_empty() => (
            "the lookup matches no column",
            "Add match = { SourceColumn = \"LookupColumn\" }.",
        ),
        _ if lookup.take.is_empty() => (
            "the lookup takes no column",
            "Add take = { SourceColumn = \"LookupColumn\" }.",
        ),
        _ => return Ok(()),
    };
    Err(Error::config(message).hint(hint))
}

/// A lookup whose columns are known to exist, and whose rows are still to be read.
pub struct OpenLookup {
    position: usize,
    config: config::Lookup,
    feed: Feed,
}

enum Feed {
    Rows(Box<Reader>, Vec<usize>),
    /// With the load time of its placeholders.
    Dimension(Box<Target>, Vec<Column>, Option<Times>),
}

/// Errors of a lookup's reader blame `[source]`.
fn blame(mut error: Error, position: usize) -> Error {
    for problem in error
        .problems
        .iter_mut()
        .filter(|problem| problem.place.is_none())
    {
        let own = problem.setting.iter().skip(1).cloned();
        problem.setting = ["lookup".to_string(), position.to_string()]
            .into_iter()
            .chain(own)
            .collect();
        problem.message = problem.message.replace("the source ", "the lookup ");
        problem.hint = problem
            .hint
            .take()
            .map(|hint| hint.replace("source.", "the lookup's "));
    }
    error
}

impl OpenLookup {
    pub fn of_rows(
        position: usize,
        config: &config::Lookup,
        context: Context<'_>,
        home: Home<'_>,
    ) -> Result<Self> {
        let names = config.columns();
        let opened = Reader::open(
            &config.source(),
            Wanted {
                names: &names,
                only: true,
                optional: &[],
            },
            context,
            Some(home),
        )
        .and_then(|reader| {
            let positions = all(names
                .iter()
                .map(|name| source_position(name, &reader.columns)))?;
            Ok(Feed::Rows(Box::new(reader), positions))
        });
        Ok(Self {
            position,
            config: config.clone(),
            feed: opened.map_err(|error| blame(error, position))?,
        })
    }

    pub fn of_dimension(
        position: usize,
        config: &config::Lookup,
        target: Target,
        times: Option<Times>,
    ) -> Result<Self> {
        let table = &target.spec.table;
        let column = |name: &String| {
            let hint = || {
                suggest(
                    name,
                    table.columns.iter().map(|column| column.name.as_str()),
                )
            };
            table.column(name).cloned().ok_or_else(|| {
                Error::config(format!("{} has no column `{name}`", table.name)).hint(hint())
            })
        };
        let columns =
            all(config.columns().iter().map(column)).map_err(|error| blame(error, position))?;
        Ok(Self {
            position,
            config: config.clone(),
            feed: Feed::Dimension(Box::new(target), columns, times),
        })
    }

    /// The table of the run's database that it reads by `table`, and the path of that setting.
    pub fn home_table(&self) -> Option<(&TableName, Vec<String>)> {
        let Feed::Rows(reader, _) = &self.feed else {
            return None;
        };
        Some((
            reader.home_table.as_ref()?,
            vec!["lookup".into(), self.position.to_string(), "table".into()],
        ))
    }

    /// `columns` are the prepared row's so far, and get those that this lookup adds. `steps` are the run's plans so far.
    pub fn read(
        self,
        columns: &mut Vec<String>,
        effects: &mut Effects,
        steps: &[Plan],
        home: &mut dyn Database,
        cancel: &Cancel,
    ) -> Result<Lookup> {
        let position = self.position;
        self.read_rows(columns, effects, steps, home, cancel)
            .map_err(|error| blame(error, position))
    }

    fn read_rows(
        self,
        columns: &mut Vec<String>,
        effects: &mut Effects,
        steps: &[Plan],
        home: &mut dyn Database,
        cancel: &Cancel,
    ) -> Result<Lookup> {
        let Self {
            position,
            config,
            feed,
        } = self;
        let matched_at = config
            .matched
            .keys()
            .map(|name| source_position(name, columns))
            .collect::<Result<_>>()?;
        let place = |name: &String| {
            source_position(name, columns).unwrap_or_else(|_| {
                columns.push(name.clone());
                columns.len() - 1
            })
        };
        let (taken_at, width) = (
            config.take.keys().map(place).collect(),
            config.matched.len(),
        );
        let (matches, spellings, infers) = match feed {
            Feed::Rows(mut reader, positions) => {
                let mut matches = Matches::new(
                    positions[..width]
                        .iter()
                        .map(|at| reader.types.get(*at).cloned().flatten()),
                    config.multiple,
                );
                let taken = &positions[width..];
                reader.settle(
                    |at| {
                        if taken.contains(&at) {
                            Expected::Anything
                        } else {
                            Expected::Unused
                        }
                    },
                    cancel,
                )?;
                let settled = taken.iter().map(|at| *reader.spellings.of(*at)).collect();
                let spellings = Spellings {
                    given: reader.spellings.given,
                    settled,
                };
                reader.read(Some(home), &mut |row| {
                    if let Some(fault) = row.fault {
                        return Err(Error::data(format!(
                            "{} line {}: {fault}",
                            config.name(),
                            row.line
                        ))
                        .hint("Correct that row."));
                    }
                    let cells: Vec<Cell<'_>> = row.cells.collect();
                    matches.add(
                        &positions
                            .iter()
                            .map(|at| cells.get(*at).unwrap_or(&Cell::NULL).value())
                            .collect::<Vec<_>>(),
                    );
                    cancel.check().map(ControlFlow::Continue)
                })?;
                (matches, spellings, None)
            }
            Feed::Dimension(target, wanted, times) => {
                let Target {
                    spec,
                    mut elsewhere,
                    ..
                } = *target;
                let mut matches = Matches::new(
                    wanted[..width].iter().map(|column| Some(column.ty.clone())),
                    config.multiple,
                );
                let known = match &mut elsewhere {
                    Some(database) => dimension::read(
                        &spec,
                        &wanted,
                        &[],
                        database.as_mut(),
                        &mut matches,
                        cancel,
                    )?,
                    None => dimension::read(&spec, &wanted, steps, home, &mut matches, cancel)?,
                };
                let infers = times.map(|times| {
                    infers(
                        spec,
                        times,
                        wanted.split_at(width),
                        known,
                        steps.len(),
                        effects,
                    )
                });
                (matches, Spellings::default(), infers.transpose()?)
            }
        };
        effects.counts.push(LookupCount {
            lookup: config.name().to_string(),
            ..LookupCount::default()
        });
        Ok(Lookup {
            name: format!("lookup {} ({})", position + 1, config.name()),
            config,
            matches,
            matched_at,
            taken_at,
            spellings,
            infers,
        })
    }
}

fn infers(
    spec: Spec,
    times: Times,
    (matched, taken): (&[Column], &[Column]),
    known: Members,
    next_step: usize,
    effects: &mut Effects,
) -> Result<Infers> {
    let key_order: Option<Vec<usize>> = spec
        .keys()
        .iter()
        .map(|key| matched.iter().position(|column| *column == key.column))
        .collect();
    let Some(key_order) = key_order.filter(|order| order.len() == matched.len()) else {
        let keys: Vec<&str> = spec
            .keys()
            .iter()
            .map(|key| key.column.name.as_str())
            .collect();
        let message = format!(
            "to infer a member, the lookup must match on the business key of {}",
            spec.table.name
        );
        return Err(
            Error::config(message).hint(format!("Match on {}, and nothing else.", keys.join(", ")))
        );
    };
    let place = |column: &Column| match spec
        .mapped
        .iter()
        .position(|mapped| mapped.column == *column)
    {
        None if spec.surrogate_key.as_ref() != Some(column) => {
            Err(dimension::unknown_until_written(&spec, column))
        }
        at => Ok(at),
    };
    let taken = taken.iter().map(place).collect::<Result<_>>()?;
    let lists = &mut effects.placeholders;
    let list = lists
        .iter()
        .position(|(_, list)| list.spec.shares_rows_with(&spec))
        .unwrap_or(lists.len());
    if list == lists.len() {
        lists.push((next_step + list, Placeholders::new(spec, times)?));
    }
    Ok(Infers {
        list,
        key_order,
        taken,
        known,
    })
}
