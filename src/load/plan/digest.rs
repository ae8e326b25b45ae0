//! A digest of all that a run would write, by which it knows that it writes what was approved.

use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

use sha2::{Digest, Sha256};

use super::planned::Plan;
use crate::database::Column;
use crate::dimension::{Spec, Times, time_in};
use crate::error::Result;
use crate::load::changes::{ChangeSet, RowChange};
use crate::progress::Cancel;
use crate::value::{Cell, ColumnType, Structure, Ticks, Value};

/// How a column's new cell counts.
#[derive(Clone, Copy)]
enum Weight<'a> {
    Whole,
    /// It is left out where it is this time, which was read from the clock.
    Unless(Ticks, &'a ColumnType),
    /// In any spelling, as does its old cell. A series reads back what the table has respelled.
    ByValue(&'a Structure),
    Nothing,
    /// Neither does its old cell.
    Ignored,
}

/// The same for two runs that make the same changes to the same tables, whatever the order of their
/// rows and the time of day.
#[derive(Default)]
pub struct RunDigest {
    hasher: Sha256,
    /// The last plan's rows are summed in the background, since most runs write before they need
    /// the digest.
    summing: Option<JoinHandle<Result<u128>>>,
}

impl RunDigest {
    pub fn add(&mut self, plan: &Plan, cancel: &Cancel) -> Result<()> {
        self.await_sum()?;
        let spec = &plan.spec;
        let mut names = vec![spec.table.name.to_string()];
        names.extend(
            spec.slice
                .iter()
                .map(|(column, value)| format!("{} = {value}", column.name)),
        );
        names.extend(
            plan.changes
                .columns()
                .iter()
                .map(|column| column.name.clone()),
        );
        self.hasher.update(format!("{names:?}"));
        if let Some(portions) = &plan.portions {
            self.hasher.update(portions.sum_of_rows.to_le_bytes());
        } else {
            let (changes, times, cancel) = (plan.changes.clone(), plan.times, cancel.clone());
            self.summing = Some(thread::spawn(move || {
                sum_of_rows(&changes, &times, &cancel)
            }));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<String> {
        self.await_sum()?;
        Ok(format!("{:032x}", first_half(self.hasher)))
    }

    fn await_sum(&mut self) -> Result<()> {
        if let Some(summing) = self.summing.take() {
            let sum = summing
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))?;
            self.hasher.update(sum.to_le_bytes());
        }
        Ok(())
    }
}

/// A sum does not depend on the order.
pub fn sum_of_rows(changes: &ChangeSet, times: &Times, cancel: &Cancel) -> Result<u128> {
    let weights = weights(changes, times);
    let sums = changes.in_parallel(|rows| {
        let mut bytes = Vec::new();
        let mut sum: u128 = 0;
        for row in rows.take_while(|_| !cancel.is_cancelled()) {
            pack(row, &weights, &mut bytes);
            sum = sum.wrapping_add(first_half(Sha256::new_with_prefix(&bytes)));
        }
        sum
    });
    cancel.check()?;
    Ok(sums.into_iter().fold(0, u128::wrapping_add))
}

fn weights<'a>(changes: &'a ChangeSet, times: &Times) -> Vec<Weight<'a>> {
    let spec = &changes.spec;
    let markers = &spec.markers;
    let is_series = spec.config.source.files.is_some();
    let mut weights = Vec::new();
    for column in changes.columns() {
        // These are drawn at random, numbered when they are written, or follow from other cells.
        let is_derived =
            spec.annotations.contains(column) && spec.annotations.reason.as_ref() != Some(column);
        weights.push(if is_series && !is_foreseen(spec, column) {
            Weight::Ignored
        } else if is_series && let Some(structure) = column.ty.structure() {
            Weight::ByValue(structure)
        } else if is_derived || spec.is_stamp(column) || spec.created.as_ref() == Some(column) {
            Weight::Nothing
        } else if times.is_from_clock && markers.start.as_ref() == Some(column) {
            Weight::Unless(times.load, &column.ty)
        } else if times.is_from_clock && markers.end.as_ref() == Some(column) {
            Weight::Unless(times.load.saturating_sub(markers.end_gap), &column.ty)
        } else {
            Weight::Whole
        });
    }
    weights
}

/// Whether a dry run knows what the column holds in a row that an earlier file of a series adds.
fn is_foreseen(spec: &Spec, column: &Column) -> bool {
    let parent_key = spec.parent.as_ref().map(|link| link.key);
    let mut named = spec.named().iter().enumerate();
    spec.markers.columns().any(|marker| marker == column)
        || named.any(|(at, mapped)| {
            mapped.column == *column && mapped.role.has_source() && Some(at) != parent_key
        })
}

/// Each column's cell before, and then after.
fn pack(row: RowChange<'_>, weights: &[Weight<'_>], bytes: &mut Vec<u8>) {
    bytes.clear();
    let mut before = row.before.into_iter().flatten();
    for (after, weight) in row.after.into_iter().flatten().zip(weights) {
        let before = before.next().unwrap_or(Cell::DITTO_ROW);
        let counted = match *weight {
            Weight::Ignored => continue,
            Weight::ByValue(structure) => {
                for cell in [before, after] {
                    let form = structure.canonical(cell).unwrap_or_default();
                    bytes.extend(form.len().to_le_bytes());
                    bytes.extend(form);
                }
                continue;
            }
            _ if after.is_identical(before) => Cell::DITTO,
            Weight::Unless(time, ty) if time_in(ty, &after.value()) == Some(time) => Cell::DEFAULT,
            Weight::Nothing => Cell::DEFAULT,
            _ => after,
        };
        for cell in [before, counted] {
            if cell.short_text().is_some() {
                bytes.extend_from_slice(cell.bytes());
                continue;
            }
            // A file's empty cell is written as NULL, and a table may not keep an offset.
            match cell.value() {
                Value::Blank => Value::Null.pack(bytes),
                Value::Zoned(utc, _) => Value::Zoned(utc, 0).pack(bytes),
                _ => bytes.extend_from_slice(cell.bytes()),
            }
        }
    }
}

fn first_half(hasher: Sha256) -> u128 {
    hasher
        .finalize()
        .first_chunk()
        .copied()
        .map_or(0, u128::from_le_bytes)
}
