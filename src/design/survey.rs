//! One pass over a source, for what a new table needs to know of it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::evidence::Evidence;
use crate::config::{Config, Context};
use crate::database::{self, Dialect};
use crate::error::Result;
use crate::source::{Expected, Reader, Wanted};
use crate::text::excerpt;
use crate::value::{Cell, Kind, RowStore, Spelling, Value};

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

impl Surveyed {
    fn add(&mut self, value: &Value<'_>, spelling: &Spelling) {
        self.evidence.add(value, spelling);
        if self.example.is_none() && !value.is_null() {
            self.example = Some(excerpt(&value.to_string()));
        }
    }
}

impl Survey {
    pub fn read(config: &Config, context: Context<'_>) -> Result<Self> {
        let dialect = database::connect(&config.dimension.connection, context)?.dialect();
        let mut source = config.source.clone();
        source
            .connection
            .get_or_insert_with(|| config.dimension.connection.clone());
        let mut reader = Reader::open(&source, Wanted::ALL, context, None)?;
        reader.settle(|_| Expected::Anything, context.cancel)?;
        let spellings = reader.spellings.clone();
        let mut survey = Self::empty(dialect, &reader);
        reader.read(None, &mut |row| {
            // A load rejects such a row, whose cells may be in the wrong columns.
            if row.fault.is_none() {
                survey.rows += 1;
                if survey.sample.len() < SAMPLE_ROWS {
                    survey.sample.push(row.cells.clone());
                }
                for (at, (column, cell)) in survey.columns.iter_mut().zip(row.cells).enumerate() {
                    column.add(&cell.value(), spellings.of(at));
                }
            }
            context.cancel.check()?;
            Ok(ControlFlow::Continue(()))
        })?;
        for at in 0..survey.columns.len() {
            let is_unique = survey.rows > 0 && survey.key_violations(&[at]).next().is_none();
            survey.columns[at].is_unique = is_unique;
            context.cancel.check()?;
        }
        Ok(survey)
    }

    fn empty(dialect: Dialect, reader: &Reader) -> Self {
        let columns = reader
            .columns
            .iter()
            .enumerate()
            .map(|(at, name)| Surveyed {
                name: name.clone(),
                declared: reader.types.get(at).cloned().flatten().map(|ty| ty.kind),
                evidence: Evidence::default(),
                example: None,
                is_unique: false,
            });
        Self {
            dialect,
            rows: 0,
            columns: columns.collect(),
            sample: RowStore::default(),
        }
    }

    pub fn sampled(&self) -> u64 {
        self.sample.len() as u64
    }

    /// The sampled rows in which these columns have a NULL, or repeat an earlier row.
    pub(super) fn key_violations(&self, key: &[usize]) -> impl Iterator<Item = usize> {
        let mut seen = HashSet::new();
        (0..self.sample.len()).filter(move |row| {
            self.key_of(*row, key)
                .is_none_or(|cells| !seen.insert(cells))
        })
    }

    /// `None` if one of the cells is NULL.
    fn key_of(&self, row: usize, key: &[usize]) -> Option<Vec<&[u8]>> {
        let cells = key
            .iter()
            .map(|at| self.sample.row(row).nth(*at).unwrap_or(Cell::NULL));
        cells
            .map(|cell| (!cell.is_null()).then(|| cell.bytes()))
            .collect()
    }
}
