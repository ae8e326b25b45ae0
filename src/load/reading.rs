//! Reading the source and the dimension, side by side where that is safe and pays.

use std::sync::mpsc::sync_channel;
use std::thread;

use super::by_keys::MAX_MEMBERS;
use super::converter::Converter;
use super::lookup::Effects;
use super::pipeline::{in_batches, joined};
use super::source_rows::SourceRows;
use super::stored::Stored;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::progress::{Phase, Progress};
use crate::source::Reader;

/// How many batches of the dimension may wait for the source's last row, before which none can be matched.
/// More would be quicker still, but would raise the peak of memory.
const HEAD_START_BATCHES: usize = 64;

pub fn read_both(
    converter: &Converter<'_>,
    reader: Reader,
    effects: &mut Effects,
    database: &mut dyn Database,
    keep_raw: bool,
    progress: &Progress,
) -> Result<(SourceRows, Stored)> {
    let spec = converter.spec;
    // A database may be slow to give its rows, and the dimension's statement could time out while it waits for them.
    let (mut source, stored) = if reader.is_file() {
        let (start, started) = sync_channel(1);
        let (sender, batches) = sync_channel(HEAD_START_BATCHES);
        let (query, database) = (spec.select_stored(database.dialect()), &mut *database);
        thread::scope(move |scope| {
            let fetching = scope.spawn(move || {
                let send = &mut |batch| sender.send(batch).map_err(|_| Error::interrupted());
                started
                    .recv()
                    .ok()
                    .map(|()| in_batches(|visit| database.for_each_row(&query, visit), send))
                    .transpose()
            });
            // Until then, it may be cheaper to fetch by key.
            let start_if_large = move |members| {
                if members > MAX_MEMBERS {
                    start.try_send(()).ok();
                }
            };
            let mut source = SourceRows::read(
                converter,
                reader,
                effects,
                None,
                keep_raw,
                progress,
                start_if_large,
            )?;
            progress.enter(Phase::ReadingDimension, None);
            let mut stored = Stored::default();
            batches
                .into_iter()
                .try_for_each(stored.intake(spec, &mut source, progress))?;
            Ok::<_, Error>((source, joined(fetching)?.map(|()| stored)))
        })?
    } else {
        let source = SourceRows::read(
            converter,
            reader,
            effects,
            Some(database),
            keep_raw,
            progress,
            drop,
        )?;
        progress.enter(Phase::ReadingDimension, None);
        (source, None)
    };
    let stored = stored.map_or_else(|| Stored::read(spec, &mut source, database, progress), Ok)?;
    Ok((source, stored))
}
