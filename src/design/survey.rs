//! One pass over a source, for what a new table needs to know of it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::evidence::Evidence;
use crate::config::{Config, Context, Source};
use crate::database::{self, Dialect};
use crate::error::Result;
use crate::source::{Expected, Reader, Wanted};
use crate::value::{Cell, Kind, RowStore};

const SAMPLE_ROWS: usize = 50_000;

pub struct Survey {
    /// The dimension's.
    pub dialect: Dialect,
    pub rows: u64,
    pub(super) columns: Vec<Surveyed>,
    /// The first rows, in which keys are tried.
    sample: RowStore,
}

pub(super) struct Surveyed {
    pub name: String,
    pub declared: Option<Kind>,
    pub evidence: Evidence,
    pub example: Option<String>,
    pub is_unique: bool,
}

impl Survey {
    pub fn read(config: &Config, context: Context<'_>) -> Result<Self> {
        let dialect = database::connect(&config.dimension.connection, context)?.dialect();
        let connection = config
            .source
            .connection
            .clone()
            .or(Some(config.dimension.connection.clone()));
        let mut reader = Reader::open(
            &Source {
                connection,
                ..config.source.clone()
            },
            Wanted::ALL,
            context,
            None,
        )?;
        reader.settle(|_| Expected::Anything, context.cancel)?;
        let column = |(at, name): (usize, &String)| Surveyed {
            name: name.clone(),
            declared: reader.types.get(at).cloned().flatten().map(|ty| ty.kind),
            evidence: Evidence::default(),
            example: None,
            is_unique: false,
        };
        let columns = reader.columns.iter().enumerate().map(column).collect();
        let spellings = reader.spellings.clone();
        let mut survey = Self {
            dialect,
            rows: 0,
            columns,
            sample: RowStore::default(),
        };
        reader.read(None, &mut |row| {
            // A load rejects such a row, whose cells may be in the wrong columns.
            if row.fault.is_none() {
                survey.rows += 1;
                if survey.sample.len() < SAMPLE_ROWS {
                    survey.sample.push(row.cells.clone());
                }
                for (at, (column, cell)) in survey.columns.iter_mut().zip(row.cells).enumerate() {
                    let value = cell.value();
                    column.evidence.add(&value, spellings.of(at));
                    if column.example.is_none() && !value.is_null() {
                        column.example = Some(crate::text::excerpt(&value.to_string()));
                    }
                }
            }
            context.cancel.check().map(ControlFlow::Continue)
        })?;
        for at in 0..survey.columns.len() {
            let is_unique = survey.rows > 0 && survey.misfits(&[at]).next().is_none();
            survey.columns[at].is_unique = is_unique;
            context.cancel.check()?;
        }
        Ok(survey)
    }

    pub fn sampled(&self) -> u64 {
        self.sample.len() as u64
    }

    /// The sampled rows in which these columns have a NULL, or repeat an earlier row.
    pub(super) fn misfits(&self, key: &[usize]) -> impl Iterator<Item = usize> {
        let mut seen = HashSet::new();
        (0..self.sample.len()).filter(move |row| {
            let cells = key
                .iter()
                .map(|at| self.sample.row(*row).nth(*at).unwrap_or(Cell::NULL));
            let parts: Option<Vec<&[u8]>> = cells
                .map(|cell| (!cell.is_null()).then(|| cell.bytes()))
                .collect();
            !parts.is_some_and(|parts| seen.insert(parts))
        })
    }
}
