//! A source's first rows as its lookups leave them. It needs no key or mapping, so it serves an
//! unfinished config.

use std::ops::ControlFlow;

use super::matching::{Fate, Lookup, prepare};
use super::open::{LookupDimension, OpenLookup};
use super::prepared::Prepared;
use super::results::LookupCount;
use super::setup::LookupSetup;
use crate::config::{self, Config, Context, NoMatch};
use crate::database::Connection;
use crate::error::Result;
use crate::source::{DimensionDatabase, Expected, Preview, Reader, Wanted};

pub struct Trial {
    /// With the columns that the lookups add. A row that one rejects has a fault, and one that is
    /// skipped is not there.
    pub prepared: Preview,
    pub counts: Vec<LookupCount>,
}

pub fn try_lookups(config: &Config, context: Context<'_>, limit: usize) -> Result<Trial> {
    let connection = Connection::parse(&config.dimension.connection, context)?;
    let mut database = connection.open(context.cancel)?;
    let mut dimension_db = DimensionDatabase {
        connection: &connection,
        database: database.as_mut(),
    };
    let wanted = Wanted {
        names: &config.source_columns(),
        ..Wanted::ALL
    };
    let mut reader = Reader::open(
        &config.source,
        wanted,
        context,
        Some(dimension_db.reborrow()),
    )?;
    reader.settle(|_| Expected::Anything, context.cancel)?;

    let mut setup = LookupSetup::new(reader.columns.clone(), &[], context.cancel);
    let mut lookups = Vec::new();
    for (at, lookup) in config.lookup.iter().enumerate() {
        let open = open_without_inferring(at, lookup.clone(), context, dimension_db.reborrow())?;
        lookups.push(setup.read(open, dimension_db.database)?);
    }

    let LookupSetup {
        columns,
        mut results,
        ..
    } = setup;
    let width = columns.len();
    let spellings = reader.spellings.clone();
    let mut prepared = Preview {
        columns,
        types: reader.types.clone(),
        spellings: spellings.clone(),
        ..Preview::default()
    };
    prepared.types.resize(width, None);
    let mut seen = 0;
    reader.read(Some(dimension_db.database), &mut |raw| {
        let mut row = Prepared::new(&spellings, Lookup::width_for(&lookups));
        row.begin(raw.cells);
        let fate = match raw.fault {
            Some(fault) => Fate::Rejected(fault),
            None => prepare(&lookups, &mut row, &mut results)?,
        };
        match fate {
            Fate::Kept => add_row(&mut prepared, &row, None),
            Fate::Rejected(fault) => add_row(&mut prepared, &row, Some(fault)),
            Fate::Skipped(_) => {}
        }
        seen += 1;
        context.cancel.check()?;
        Ok(if seen < limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(Trial {
        prepared,
        counts: results.counts,
    })
}

fn add_row(prepared: &mut Preview, row: &Prepared<'_>, fault: Option<String>) {
    let values = (0..prepared.columns.len()).map(|at| row.get(at).0.into_owned());
    prepared.rows.push(values.collect());
    prepared.faults.push(fault);
}

fn open_without_inferring(
    at: usize,
    mut lookup: config::Lookup,
    context: Context<'_>,
    mut dimension_db: DimensionDatabase<'_>,
) -> Result<OpenLookup> {
    if lookup.no_match == NoMatch::Infer {
        lookup.no_match = NoMatch::Null;
    }
    match LookupDimension::of(&lookup, context, dimension_db.reborrow())? {
        Some(dimension) => OpenLookup::of_dimension(at, &lookup, dimension, None),
        None => OpenLookup::of_rows(at, &lookup, context, dimension_db),
    }
}
