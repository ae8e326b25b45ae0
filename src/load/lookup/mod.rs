//! Lookups. Each is read once into memory, and then adds columns to every source row.

mod dimension;
mod matches;
mod open;
mod trial;

pub use open::{OpenLookup, Target};
pub use trial::{Trial, try_lookups};

use self::matches::{Found, Matches};
use super::members::Members;
use super::pending::pending_key;
use super::placeholders::Placeholders;
use super::report::LookupCount;
use crate::choices::NoMatch;
use crate::config;
use crate::error::Result;
use crate::value::{Cell, Row, Spelling, Spellings, Value, Zone};

pub struct Lookup {
    /// Such as `lookup 2 (states.csv)`.
    name: String,
    config: config::Lookup,
    matches: Matches,
    /// Where its columns are in the prepared row.
    matched_at: Vec<usize>,
    taken_at: Vec<usize>,
    /// Of the columns that it takes.
    spellings: Spellings,
    infers: Option<Infers>,
}

struct Infers {
    /// Which of [`Effects::placeholders`] it adds to.
    list: usize,
    /// For each of the dimension's key columns, the matched column that gives it.
    key_order: Vec<usize>,
    /// For each taken column, its place among the dimension's mapped ones, or none for the surrogate key.
    taken: Vec<Option<usize>>,
    /// Every key that the dimension has, current or not.
    known: Members,
}

/// What the lookups gather as the rows go by.
#[derive(Default)]
pub struct Effects {
    pub counts: Vec<LookupCount>,
    /// One list for each dimension, with the step of the run that will add it.
    pub placeholders: Vec<(usize, Placeholders)>,
    key: Vec<u8>,
    scratch: Vec<u8>,
}

impl Effects {
    /// For another thread to gather in. There is none where placeholders are added, which must keep the rows' order.
    pub fn share(&self) -> Option<Self> {
        let counts = vec![LookupCount::default(); self.counts.len()];
        self.placeholders.is_empty().then(|| Self {
            counts,
            ..Self::default()
        })
    }

    pub fn add(&mut self, share: &Self) {
        for (total, count) in self.counts.iter_mut().zip(&share.counts) {
            total.matched += count.matched;
            total.unmatched += count.unmatched;
            total.passed += count.passed;
        }
    }
}

/// A source row, and over it what lookups have given, each value with the spelling of the file that it came from.
pub struct Prepared<'a> {
    cells: Vec<Cell<'a>>,
    spellings: &'a Spellings,
    taken: Vec<Option<(Value<'a>, &'a Spelling)>>,
}

impl<'a> Prepared<'a> {
    pub fn new(spellings: &'a Spellings, lookups: &[Lookup]) -> Self {
        let width = lookups
            .iter()
            .flat_map(|lookup| &lookup.taken_at)
            .max()
            .map_or(0, |last| last + 1);
        Self {
            cells: Vec::new(),
            spellings,
            taken: vec![None; width],
        }
    }

    #[inline]
    pub fn begin(&mut self, row: Row<'a>) {
        self.cells.clear();
        self.cells.extend(row);
        self.taken.fill(None);
    }

    #[inline]
    pub fn get(&self, at: usize) -> (Value<'a>, &'a Spelling) {
        match self.taken.get(at) {
            Some(Some(taken)) => taken.clone(),
            _ => (
                self.cells.get(at).map_or(Value::Null, |cell| cell.value()),
                self.spellings.of(at),
            ),
        }
    }

    /// The source's own cell, unless a lookup has given the value.
    #[inline]
    pub fn own_cell(&self, at: usize) -> Option<Cell<'a>> {
        self.cells
            .get(at)
            .copied()
            .filter(|_| !matches!(self.taken.get(at), Some(Some(_))))
    }

    #[inline]
    fn is_null(&self, at: usize) -> bool {
        match self.taken.get(at) {
            Some(Some((value, _))) => value.is_null(),
            _ => self.cells.get(at).is_none_or(|cell| cell.is_null()),
        }
    }
}

/// Runs the lookups in their order. Gives why the row is rejected, if it is.
#[inline]
pub fn prepare<'a>(
    lookups: &'a [Lookup],
    row: &mut Prepared<'a>,
    effects: &mut Effects,
) -> Result<Option<String>> {
    for (position, lookup) in lookups.iter().enumerate() {
        if let Some(fault) = lookup.apply(position, row, effects)? {
            let pairs = lookup.config.matched.keys().zip(&lookup.matched_at);
            let values: Vec<String> = pairs
                .map(|(name, at)| format!("{name} = {}", row.get(*at).0.quoted()))
                .collect();
            return Ok(Some(format!(
                "{} has {fault} for {}",
                lookup.name,
                values.join(", ")
            )));
        }
    }
    Ok(None)
}

impl Lookup {
    /// The zone of the times that it takes.
    pub fn set_zone(&mut self, zone: Zone) {
        self.spellings.default_to(zone);
    }

    pub fn gives(&self, at: usize) -> bool {
        self.taken_at.contains(&at)
    }

    fn apply<'a>(
        &'a self,
        position: usize,
        row: &mut Prepared<'a>,
        effects: &mut Effects,
    ) -> Result<Option<&'static str>> {
        if self.taken_at.iter().all(|at| !row.is_null(*at))
            || self.matched_at.iter().all(|at| row.is_null(*at))
        {
            effects.counts[position].passed += 1;
            return Ok(None);
        }
        let values = self.matched_at.iter().map(|at| row.get(*at));
        let is_whole = self
            .matches
            .fold(values, &mut effects.scratch, &mut effects.key);
        let (found, count) = (
            if is_whole {
                self.matches.find(&effects.key)
            } else {
                Found::Nothing
            },
            &mut effects.counts[position],
        );
        *(if matches!(found, Found::Nothing) {
            &mut count.unmatched
        } else {
            &mut count.matched
        }) += 1;
        match (found, &self.infers) {
            (Found::One(cells), _) => self.give(row, cells.map(Cell::value)),
            (Found::Several, _) => return Ok(Some("several matches that differ")),
            (Found::Nothing, Some(infers)) if is_whole => {
                let (step, placeholders) = &mut effects.placeholders[infers.list];
                let matched: Vec<Cell<'_>> = Row(&effects.scratch).collect();
                let key: Vec<u8> = infers
                    .key_order
                    .iter()
                    .flat_map(|at| matched[*at].bytes())
                    .copied()
                    .collect();
                placeholders.spec.fold_key(Row(&key), &mut effects.key);
                if infers.known.find(&effects.key).is_some() {
                    return Ok(Some("only expired versions"));
                }
                let member = placeholders.add(Row(&key), None)?;
                let value = |at: &Option<usize>| {
                    at.map_or_else(
                        || pending_key(*step, member),
                        |at| placeholders.cell(member, at).value().into_owned(),
                    )
                };
                self.give(row, infers.taken.iter().map(value));
            }
            (Found::Nothing, _) if self.config.no_match == NoMatch::Null => {}
            (Found::Nothing, _) => return Ok(Some("no match")),
        }
        Ok(None)
    }

    fn give<'a>(&'a self, row: &mut Prepared<'a>, values: impl Iterator<Item = Value<'a>>) {
        for (taken, (&at, value)) in self.taken_at.iter().zip(values).enumerate() {
            if row.is_null(at) {
                row.taken[at] = Some((value, self.spellings.of(taken)));
            }
        }
    }
}
