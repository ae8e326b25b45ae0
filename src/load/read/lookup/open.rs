//! Checking a lookup's settings, and opening what it looks in.

use crate::config::{self, ConfigFile, Context, Needs, NoMatch};
use crate::database::{Column, Connection, Database, TableName};
use crate::dimension::coverage::check_has_starts;
use crate::dimension::{Opened, Spec, Times, resolve_in, source_position};
use crate::error::{Error, Result, all};
use crate::source::{DimensionDatabase, Reader, Wanted};

/// The dimension that a lookup names.
pub struct LookupDimension {
    pub spec: Spec,
    /// Its database, where that is not the run's.
    pub elsewhere: Option<Box<dyn Database>>,
    pub is_inferred_into: bool,
}

impl LookupDimension {
    /// Checks a lookup's settings, and resolves its `dimension` if it has one.
    pub fn of(
        lookup: &config::Lookup,
        context: Context<'_>,
        dimension_db: DimensionDatabase<'_>,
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
        let connection = Connection::parse(&file.config.dimension.connection, context);
        if connection.is_ok_and(|connection| connection == *dimension_db.connection) {
            let spec = resolve_in(&file.config, dimension_db.database)
                .map_err(|error| file.locate(error))?;
            return Ok(Some(Self {
                spec,
                elsewhere: None,
                is_inferred_into,
            }));
        }
        let Opened { database, spec, .. } = Opened::new(&file, context)?;
        if is_inferred_into {
            let message = format!(
                "{path} is on another connection, so its placeholders could not commit with this load"
            );
            return Err(Error::config(message).hint("Set no_match to \"reject\" or \"null\"."));
        }
        Ok(Some(Self {
            spec,
            elsewhere: Some(database),
            is_inferred_into,
        }))
    }
}

fn check_settings(lookup: &config::Lookup) -> Result<()> {
    let has_rows = lookup.table.is_some() || lookup.query.is_some() || lookup.file.is_some();
    let has_dimension = lookup.dimension.is_some();
    if has_dimension == has_rows {
        return Err(Error::config("the lookup needs one place to look")
            .hint("Set one of `table`, `query`, `file` and `dimension`."));
    }
    if has_dimension && lookup.connection.is_some() {
        return Err(Error::config("a `dimension` has its own connection")
            .hint("Remove `connection` from the lookup."));
    }
    if !has_dimension && lookup.no_match == NoMatch::Infer {
        return Err(Error::config("only a `dimension` lookup can infer members")
            .hint("Name the table's config in `dimension`."));
    }
    if !has_dimension && lookup.at.is_some() {
        return Err(Error::config(
            "only a `dimension` lookup has versions for `at` to choose from",
        )
        .hint("Name the table's config in `dimension`."));
    }
    if lookup.matched.is_empty() {
        return Err(Error::config("the lookup matches no column")
            .hint("Add match = { SourceColumn = \"LookupColumn\" }."));
    }
    if lookup.take.is_empty() {
        return Err(Error::config("the lookup takes no column")
            .hint("Add take = { SourceColumn = \"LookupColumn\" }."));
    }
    Ok(())
}

/// A lookup whose columns are known to exist, and whose rows are still to be read.
pub struct OpenLookup {
    pub(super) position: usize,
    pub(super) config: config::Lookup,
    pub(super) input: LookupInput,
}

/// Its columns are the matched ones, and then those to take.
pub enum LookupInput {
    Rows {
        reader: Box<Reader>,
        positions: Vec<usize>,
    },
    Dimension {
        dimension: Box<LookupDimension>,
        columns: Vec<Column>,
        /// Of its placeholders, if it adds any.
        times: Option<Times>,
    },
}

impl OpenLookup {
    pub fn of_rows(
        position: usize,
        config: &config::Lookup,
        context: Context<'_>,
        dimension_db: DimensionDatabase<'_>,
    ) -> Result<Self> {
        let input = open_rows(config, context, dimension_db)
            .map_err(|error| blame_lookup(error, position))?;
        Ok(Self {
            position,
            config: config.clone(),
            input,
        })
    }

    pub fn of_dimension(
        position: usize,
        config: &config::Lookup,
        dimension: LookupDimension,
        times: Option<Times>,
    ) -> Result<Self> {
        let columns = all(config
            .columns()
            .iter()
            .map(|name| dimension.spec.table.named_column(name).cloned()));
        let columns = columns.map_err(|error| blame_lookup(error, position))?;
        if config.at.is_some() {
            check_has_starts(&dimension.spec, "`at`").map_err(|error| {
                error
                    .hint("Set history.start in its config, or remove `at` to take the current version.")
                    .at(&["lookup", &position.to_string(), "at"])
            })?;
        }
        let input = LookupInput::Dimension {
            dimension: Box::new(dimension),
            columns,
            times,
        };
        Ok(Self {
            position,
            config: config.clone(),
            input,
        })
    }

    /// The table of the run's database that it reads by `table`, and the path of that setting.
    pub fn local_table(&self) -> Option<(&TableName, Vec<String>)> {
        let LookupInput::Rows { reader, .. } = &self.input else {
            return None;
        };
        let setting = vec!["lookup".into(), self.position.to_string(), "table".into()];
        Some((reader.table_beside_dimension.as_ref()?, setting))
    }
}

fn open_rows(
    config: &config::Lookup,
    context: Context<'_>,
    dimension_db: DimensionDatabase<'_>,
) -> Result<LookupInput> {
    let names = config.columns();
    let wanted = Wanted {
        names: &names,
        only: true,
        optional: &[],
    };
    let reader = Reader::open(&config.source(), wanted, context, Some(dimension_db))?;
    let positions = all(names
        .iter()
        .map(|name| source_position(name, &reader.columns)))?;
    Ok(LookupInput::Rows {
        reader: Box::new(reader),
        positions,
    })
}

/// A reader's errors speak of `[source]`.
pub fn blame_lookup(mut error: Error, position: usize) -> Error {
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
