//! Reading a load's lookups, and then its source and its table, side by side where that is safe and
//! pays.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::thread;

use super::allowance::obstacle;
use super::converter::Converter;
use super::histories;
use super::intake::{Intake, Scanned};
use super::lookup::{LookupResults, LookupSetup};
use super::open::OpenLoad;
use super::projection::Projection;
use super::scan::Scan;
use super::source::SourceReading;
use super::table::TableReading;
use crate::database::Database;
use crate::dimension::by_keys::MAX_MEMBERS;
use crate::dimension::{Spec, Times};
use crate::error::{Error, Result};
use crate::journal::arrivals::Arrivals;
use crate::load::changes::ChangeSet;
use crate::load::options::Options;
use crate::load::pipeline::joined;
use crate::load::rows::{Allowance, SourceRows, StoredRows};
use crate::memory::Room;
use crate::progress::{Phase, Progress};

/// How many batches of the dimension may wait for the source's last row, before which none can be
/// matched. More would be quicker still, but would raise the peak of memory.
const HEAD_START_BATCHES: usize = 128;

/// A smaller source is read before the database could say whether a head start pays.
const FEWEST_FOR_HEAD_START: usize = 10_000;

pub struct ReadLoad {
    pub spec: Spec,
    pub times: Times,
    pub source: SourceRows,
    pub stored: StoredRows,
    pub lookups: LookupResults,
}

/// How a run has a load read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// The changes of the run's steps that are not written yet, which its lookups see.
    pub earlier: &'a [&'a ChangeSet],
    /// Stands in for the table.
    pub projection: Option<&'a Projection>,
    /// Its watermark needs the stamps of all the rows.
    pub keeps_stamps: bool,
    pub arrivals: Option<&'a Arc<Arrivals>>,
    pub options: &'a Options,
    pub progress: &'a Progress,
}

pub fn read(load: OpenLoad, reading: Reading<'_>, database: &mut dyn Database) -> Result<ReadLoad> {
    let Reading {
        earlier,
        projection,
        keeps_stamps,
        arrivals,
        options,
        progress,
    } = reading;
    let keeps_timelines = options.keeps_timelines;
    let OpenLoad {
        mut spec,
        times,
        reader,
        lookups: open,
    } = load;
    // Under a watermark, most members' rows are not read.
    spec.lists_kept = keeps_timelines && spec.config.source.watermark.is_none();
    progress.enter(Phase::ReadingSource, None);
    let mut setup = LookupSetup::new(reader.columns.clone(), earlier, &progress.cancel);
    let mut lookups = Vec::new();
    for lookup in open {
        let mut lookup = setup.read(lookup, database)?;
        lookup.set_zone(spec.clock);
        lookups.push(lookup);
    }
    let converter = Converter::new(
        &spec,
        times,
        &lookups,
        &setup.columns,
        reader.spellings.clone(),
    )?;
    // A database may be slow to give its rows, and the dimension's statement could time out while
    // it waits for them.
    let overlaps = reader.is_local() && projection.is_none();
    let reading = SourceReading {
        converter: &converter,
        reader,
        results: &mut setup.results,
        keeps_raw: options.outputs.is_some(),
        allowance: Allowance {
            room: Room::measure(options.memory),
            obstacle: obstacle(&spec, options, projection.is_some()),
            keeps_stamps,
        },
        progress,
    };
    let table = TableReading {
        spec: &spec,
        times: &times,
        arrivals,
        keeps_timelines,
        progress,
    };
    let (mut source, scanned) = if overlaps {
        read_side_by_side(reading, table, database)?
    } else {
        let source = reading.read(Some(database), drop)?;
        progress.enter(Phase::ReadingDimension, None);
        (source, None)
    };
    let stored = match (scanned, projection) {
        (_, Some(projection)) => projection.versions(&spec, &mut source, progress)?,
        (Some(scanned), None) => table.complete(&mut source, scanned, database)?,
        (None, None) => table.read(&mut source, database)?,
    };
    Ok(ReadLoad {
        spec,
        times,
        source,
        stored,
        lookups: setup.results,
    })
}

/// Leaves the table unread if the source stays so small that it may be cheaper to fetch by key.
fn read_side_by_side(
    reading: SourceReading<'_>,
    table: TableReading<'_>,
    database: &mut dyn Database,
) -> Result<(SourceRows, Option<Scanned>)> {
    let TableReading {
        spec,
        times,
        keeps_timelines,
        progress,
        ..
    } = table;
    let (start, started) = channel();
    let (choose, chosen) = sync_channel(1);
    // A batch has up to a megabyte, and they get an eighth of the room.
    let head_start = HEAD_START_BATCHES.min(reading.allowance.room.limit() >> 23);
    let (sender, batches) = sync_channel(head_start);
    thread::scope(move |scope| {
        let fetching = scope.spawn(move || {
            let Some(scan) = await_scan(spec, &started, keeps_timelines, database)? else {
                return Ok(());
            };
            choose.send(scan).ok();
            scan.fetch(spec, times, database, &mut |batch| {
                sender.send(batch).map_err(|_| Error::interrupted())
            })
        });
        let mut source = reading.read(None, move |members| {
            start.send(members).ok();
        })?;
        progress.enter(Phase::ReadingDimension, None);
        let Ok(scan) = chosen.recv() else {
            joined(fetching)?;
            return Ok((source, None));
        };
        let mut intake = Intake::new(spec, scan, &mut source, progress);
        for batch in batches {
            intake.take(&batch)?;
        }
        let scanned = intake.finish();
        joined(fetching)?;
        Ok((source, Some(scanned)))
    })
}

/// Waits until the source, whose members are counted as it is read, calls for a scan.
fn await_scan(
    spec: &Spec,
    members: &Receiver<usize>,
    keeps_timelines: bool,
    database: &mut dyn Database,
) -> Result<Option<Scan>> {
    if !members.iter().any(|count| count > FEWEST_FOR_HEAD_START) {
        return Ok(None);
    }
    if !keeps_timelines && let Some(fewest) = histories::head_start_from(spec, database)? {
        return Ok(members
            .iter()
            .any(|count| count >= fewest)
            .then_some(Scan::Unexpired));
    }
    if !members.iter().any(|count| count > MAX_MEMBERS) {
        return Ok(None);
    }
    if keeps_timelines {
        return Ok(Some(Scan::Whole));
    }
    histories::scan_for_large_source(spec, database).map(Some)
}
