//! One pass over the table.
//!
//! Over a long history, nearly all the work is the database's. Where that runs within this process,
//! several connections share the pass, each on a core of its own.

use std::ops::RangeInclusive;

use crate::database::Database;
use crate::dimension::{Spec, Times, by_keys, expired};
use crate::error::Result;
use crate::load::pipeline::{cores, in_batches, in_turns};
use crate::value::{BATCH_ROWS, RowStore};

/// One thread cannot link more rows to their members.
const MOST_CONNECTIONS: usize = 4;
/// A connection holds the rows of one part while it waits for its turn.
const IDS_PER_PART: u64 = 2 * BATCH_ROWS as u64;
/// Bounds the queries where the ids are far apart.
const MOST_PARTS: u64 = 10_000;

/// Which versions a pass gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Scan {
    Whole,
    /// All but those that are cleanly expired.
    Unexpired,
}

impl Scan {
    /// Sends [`Spec::stored_columns`], in batches and in the table's order.
    pub fn fetch(
        self,
        spec: &Spec,
        times: &Times,
        database: &mut dyn Database,
        send: &mut dyn FnMut(RowStore) -> Result<()>,
    ) -> Result<()> {
        if self == Self::Whole {
            return fetch_where(spec, Vec::new(), database, send);
        }
        let dialect = database.dialect();
        let is_other = expired::is_other(spec, times, dialect);
        // A slice may have an index that is quicker than any pass.
        let Some(id) = spec.table.row_id.as_ref().filter(|_| spec.slice.is_empty()) else {
            return fetch_where(spec, vec![is_other], database, send);
        };
        let parts = split(by_keys::id_range(spec, id, database)?);
        let mut twins = Vec::new();
        for _ in 1..parts.len().min(cores()).min(MOST_CONNECTIONS) {
            twins.extend(database.twin()?);
        }
        if twins.is_empty() {
            return fetch_where(spec, vec![is_other], database, send);
        }
        let (id, is_other) = (&dialect.quote(&id.name), &is_other);
        let mut connections = vec![database];
        connections.extend(
            twins
                .iter_mut()
                .map(|twin| twin.as_mut() as &mut dyn Database),
        );
        let workers = connections.into_iter().map(|database| {
            move |ids: &RangeInclusive<i64>, send: &mut dyn FnMut(RowStore) -> Result<()>| {
                let is_in_part = format!("{id} BETWEEN {} AND {}", ids.start(), ids.end());
                fetch_where(spec, vec![is_in_part, is_other.clone()], database, send)
            }
        });
        in_turns(&parts, workers.collect(), send)
    }
}

fn fetch_where(
    spec: &Spec,
    conditions: Vec<String>,
    database: &mut dyn Database,
    send: &mut dyn FnMut(RowStore) -> Result<()>,
) -> Result<()> {
    let query = spec.select_stored_where(database.dialect(), conditions);
    in_batches(|visit| database.for_each_row(&query, visit), send)
}

fn split(ids: RangeInclusive<i64>) -> Vec<RangeInclusive<i64>> {
    let (lowest, highest) = ids.into_inner();
    let size = (highest.abs_diff(lowest) / MOST_PARTS).max(IDS_PER_PART);
    (lowest..=highest)
        .step_by(size as usize)
        .map(|first| first..=first.saturating_add_unsigned(size - 1))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_have_each_id_once() {
        for ids in [
            0..=0,
            -5..=8_186,
            1..=8_193,
            7..=1 << 50,
            i64::MIN..=i64::MAX,
        ] {
            let parts = split(ids.clone());
            assert!(parts.len() as u64 <= MOST_PARTS + 1);
            assert_eq!(parts[0].start(), ids.start());
            assert!(parts.last().unwrap().contains(ids.end()));
            assert!(
                parts
                    .windows(2)
                    .all(|two| two[0].end() + 1 == *two[1].start())
            );
        }
    }
}
