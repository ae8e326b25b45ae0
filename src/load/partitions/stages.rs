//! From a load's rows on disk to its plan.

use std::iter;

use super::job::{Job, Planning};
use super::kept::{Kept, KeptWriter};
use super::obstacles;
use super::partition::{self, Settled};
use super::totals::Totals;
use crate::error::Result;
use crate::load::guard::{Signs, find_signs};
use crate::load::pipeline::{cores, spread};
use crate::load::plan::{Plan, Portions};
use crate::load::read::ReadLoad;
use crate::load::rows::{Gathered, Partitioned, SkippedRows, StoredRows};
use crate::memory::Obstacle;
use crate::progress::Phase;

/// Each partition is planned on several cores already.
const MOST_AT_ONCE: usize = 4;
/// A partition takes up to so many times its size on disk, with what is kept of it.
const GROWTH: usize = 8;

const REMEMBERED: Obstacle = Obstacle {
    why: "what the journal is to remember of dated rows is held together",
    remedy: None,
};

/// Plans a load, in partitions if its rows are in them.
pub fn plan(load: ReadLoad, planning: Planning<'_>) -> Result<(Plan, Signs)> {
    let ReadLoad {
        spec,
        times,
        mut source,
        stored,
        ..
    } = load;
    let Planning {
        dialect,
        step,
        progress,
        ..
    } = planning;
    let (Some(partitioned), Some(allowance)) = (source.partitioned.take(), source.allowance) else {
        let plan = Plan::new(spec, dialect, step, times, source, stored, progress)?;
        let signs = find_signs(&plan, &progress.cancel)?;
        return Ok((plan, signs));
    };
    let mut job = Job {
        planning,
        spec,
        times,
        arrivals: stored.arrivals,
        room: allowance.room.less(source.size()),
    };
    let (totals, kept) = settle_all(&job, partitioned, &source.skipped)?;
    job.room = job.room.less(totals.bytes());

    let mut rows = Gathered {
        source: source.take_frame(),
        stored: StoredRows {
            foreign_flag: stored.foreign_flag,
            sifted: stored.sifted,
            ..StoredRows::default()
        },
    };
    let mut portions = None;
    if needs_portions(&job, &totals, &kept)? {
        portions = Some(Portions {
            spill: kept.divide(&job, &totals, &mut rows)?,
            size: totals.size,
            sum_of_rows: totals.sum_of_rows,
        });
    } else {
        kept.gather_all(&job, &mut rows)?;
    }
    drop(kept);
    let (mut plan, _) = job.plan(rows)?;

    plan.portions = portions;
    let signs = totals.complete(&mut plan, &progress.cancel)?;
    Ok((plan, signs))
}

fn settle_all(
    job: &Job<'_>,
    partitioned: Partitioned,
    skipped: &SkippedRows,
) -> Result<(Totals, Kept)> {
    job.planning
        .progress
        .enter(Phase::Classifying, Some(partitioned.source_rows));
    let spill = &partitioned.writer.finish()?;
    let largest = spill.buckets().map(|bucket| spill.bytes_of(bucket)).max();
    let at_once = job.room.limit() / (largest.unwrap_or(1) * GROWTH);
    let workers = iter::repeat_n(
        |bucket| partition::settle(job, spill, bucket, skipped),
        at_once.clamp(1, cores().min(MOST_AT_ONCE)),
    );
    let mut totals = Totals::default();
    let mut kept = KeptWriter::new(partitioned.rows, job.room)?;
    spread(
        |send| spill.buckets().try_for_each(send),
        workers,
        |settled: Result<Settled>| {
            let settled = settled?;
            job.planning
                .progress
                .classified(&settled.totals.tally.counts)?;
            totals.add(settled.totals);
            // The journal's entry is made beside them.
            job.room.check(totals.bytes() * 3 / 2, REMEMBERED)?;
            kept.add(&settled.kept)
        },
    )?;
    Ok((totals, kept.finish()?))
}

/// Fails where it needs them and cannot have them.
fn needs_portions(job: &Job<'_>, totals: &Totals, kept: &Kept) -> Result<bool> {
    match obstacles::to_portions(job, totals) {
        Some(obstacle) => job.room.check(kept.weight(), obstacle).map(|()| false),
        None => Ok(kept.weight() > job.room.bytes),
    }
}
