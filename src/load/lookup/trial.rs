//! A source's first rows as its lookups leave them. It needs no key or mapping, so it serves an unfinished config.

use std::ops::ControlFlow;

use super::{Effects, OpenLookup, Prepared, Target, prepare};
use crate::choices::NoMatch;
use crate::config::{Config, Context};
use crate::database::Connection;
use crate::error::Result;
use crate::load::report::LookupCount;
use crate::source::{Expected, Home, Preview, Reader, Wanted};

pub struct Trial {
    /// With the columns that the lookups add. A row that one rejects has a fault.
    pub prepared: Preview,
    pub counts: Vec<LookupCount>,
}

pub fn try_lookups(config: &Config, context: Context<'_>, limit: usize) -> Result<Trial> {
    let connection = Connection::parse(&config.dimension.connection, context)?;
    let mut database = connection.open(context.cancel)?;
    let mut home = Home {
        connection: &connection,
        database: database.as_mut(),
    };
    let names = config.source_columns();
    let mut reader = Reader::open(
        &config.source,
        Wanted {
            names: &names,
            ..Wanted::ALL
        },
        context,
        Some(home.again()),
    )?;
    reader.settle(|_| Expected::Anything, context.cancel)?;
    let (spellings, mut columns, mut types) = (
        reader.spellings.clone(),
        reader.columns.clone(),
        reader.types.clone(),
    );
    let (mut effects, mut lookups) = (Effects::default(), Vec::new());
    for (at, mut lookup) in config.lookup.iter().cloned().enumerate() {
        if lookup.no_match == NoMatch::Infer {
            lookup.no_match = NoMatch::Null;
        }
        let open = match Target::of(&lookup, context, home.again())? {
            Some(target) => OpenLookup::of_dimension(at, &lookup, target, None)?,
            None => OpenLookup::of_rows(at, &lookup, context, home.again())?,
        };
        lookups.push(open.read(
            &mut columns,
            &mut effects,
            &[],
            home.database,
            context.cancel,
        )?);
    }
    types.resize(columns.len(), None);
    let mut prepared = Preview {
        columns,
        types,
        spellings: spellings.clone(),
        ..Preview::default()
    };
    reader.read(Some(home.database), &mut |raw| {
        let mut row = Prepared::new(&spellings, &lookups);
        row.begin(raw.cells);
        prepared.faults.push(if raw.fault.is_some() {
            raw.fault
        } else {
            prepare(&lookups, &mut row, &mut effects)?
        });
        prepared.rows.push(
            (0..prepared.columns.len())
                .map(|at| row.get(at).0.into_owned())
                .collect(),
        );
        context.cancel.check()?;
        Ok(if prepared.rows.len() < limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(Trial {
        prepared,
        counts: effects.counts,
    })
}
