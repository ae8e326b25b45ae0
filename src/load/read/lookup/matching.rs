//! Running the lookups on one source row.

use itertools::Itertools;

use super::matches::{Found, Matches};
use super::prepared::Prepared;
use super::results::LookupResults;
use crate::choices::NoMatch;
use crate::config;
use crate::dimension::Members;
use crate::error::Result;
use crate::load::rows::pending_key;
use crate::value::{Cell, Row, Spellings, Value, Zone};

pub struct Lookup {
    /// Such as `lookup 2 (states.csv)`.
    pub(super) name: String,
    pub(super) config: config::Lookup,
    pub(super) matches: Matches,
    /// Where its columns are in the prepared row.
    pub(super) matched_at: Vec<usize>,
    pub(super) taken_at: Vec<usize>,
    /// Of the columns that it takes.
    pub(super) spellings: Spellings,
    pub(super) inference: Option<Inference>,
}

/// How a lookup adds a placeholder for a key that it does not find.
pub struct Inference {
    /// Which of [`LookupResults::placeholders`] it adds to.
    pub list: usize,
    /// For each of the dimension's key columns, the matched column that gives it.
    pub key_order: Vec<usize>,
    /// For each taken column, its place among the dimension's mapped ones, or none for the
    /// surrogate key.
    pub taken: Vec<Option<usize>>,
    /// Every key that the dimension has, current or not.
    pub known: Members,
}

/// Runs the lookups in their order. Gives why the row is rejected, if it is.
#[inline]
pub fn prepare<'a>(
    lookups: &'a [Lookup],
    row: &mut Prepared<'a>,
    results: &mut LookupResults,
) -> Result<Option<String>> {
    for (position, lookup) in lookups.iter().enumerate() {
        if let Some(fault) = lookup.apply(position, row, results)? {
            let pairs = lookup.config.matched.keys().zip(&lookup.matched_at);
            let values = pairs
                .map(|(name, at)| format!("{name} = {}", row.get(*at).0.quoted()))
                .join(", ");
            return Ok(Some(format!("{} has {fault} for {values}", lookup.name)));
        }
    }
    Ok(None)
}

impl Lookup {
    /// How wide a prepared row must be for all of these to write to it.
    pub fn width_for(lookups: &[Self]) -> usize {
        let last = lookups.iter().flat_map(|lookup| &lookup.taken_at).max();
        last.map_or(0, |last| last + 1)
    }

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
        results: &mut LookupResults,
    ) -> Result<Option<&'static str>> {
        let count = &mut results.counts[position];
        if self.taken_at.iter().all(|at| !row.is_null(*at))
            || self.matched_at.iter().all(|at| row.is_null(*at))
        {
            count.passed += 1;
            return Ok(None);
        }
        let values = self.matched_at.iter().map(|at| row.get(*at));
        let is_whole = self
            .matches
            .fold(values, &mut results.cells, &mut results.key);
        let found = if is_whole {
            self.matches.find(&results.key)
        } else {
            Found::Nothing
        };
        match found {
            Found::Nothing => count.unmatched += 1,
            Found::One(_) | Found::Several => count.matched += 1,
        }
        match (found, &self.inference) {
            (Found::One(cells), _) => self.give(row, cells.map(Cell::value)),
            (Found::Several, _) => return Ok(Some("several matches that differ")),
            (Found::Nothing, Some(inference)) if is_whole => {
                return self.infer(inference, row, results);
            }
            (Found::Nothing, _) if self.config.no_match == NoMatch::Null => {}
            (Found::Nothing, _) => return Ok(Some("no match")),
        }
        Ok(None)
    }

    fn infer<'a>(
        &'a self,
        inference: &Inference,
        row: &mut Prepared<'a>,
        results: &mut LookupResults,
    ) -> Result<Option<&'static str>> {
        let (step, placeholders) = &mut results.placeholders[inference.list];
        let matched: Vec<Cell<'_>> = Row(&results.cells).collect();
        let key: Vec<u8> = inference
            .key_order
            .iter()
            .flat_map(|at| matched[*at].bytes())
            .copied()
            .collect();
        placeholders.spec.fold_key(Row(&key), &mut results.key);
        if inference.known.find(&results.key).is_some() {
            return Ok(Some("only expired versions"));
        }
        let member = placeholders.add(Row(&key), None)?;
        let values = inference.taken.iter().map(|taken| match taken {
            Some(at) => placeholders.cell(member, *at).value().into_owned(),
            None => pending_key(*step, member),
        });
        self.give(row, values);
        Ok(None)
    }

    fn give<'a>(&'a self, row: &mut Prepared<'a>, values: impl Iterator<Item = Value<'a>>) {
        for (taken, (&at, value)) in self.taken_at.iter().zip(values).enumerate() {
            row.fill_null(at, value, self.spellings.of(taken));
        }
    }
}
