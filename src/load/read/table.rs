//! Reading the table's versions of the members that a load sees.

use std::sync::Arc;

use super::histories;
use super::intake::{Intake, Scanned};
use super::scan::Scan;
use crate::database::Database;
use crate::dimension::{Spec, Times, by_keys};
use crate::error::Result;
use crate::journal::arrivals::Arrivals;
use crate::load::pipeline::{consume_batches, consume_in_batches};
use crate::load::rows::{SourceRows, StoredRows};
use crate::progress::{Phase, Progress};
use crate::value::RowStore;

#[derive(Clone, Copy)]
pub struct TableReading<'a> {
    pub spec: &'a Spec,
    pub times: &'a Times,
    pub arrivals: Option<&'a Arc<Arrivals>>,
    /// Every version of the source's members is wanted.
    pub keeps_timelines: bool,
    pub progress: &'a Progress,
}

impl TableReading<'_> {
    pub fn read(self, source: &mut SourceRows, database: &mut dyn Database) -> Result<StoredRows> {
        let Self { spec, progress, .. } = self;
        if source.partitioned.is_some() {
            return self.partition(source, database);
        }
        if by_keys::is_cheaper(spec, source.members.len(), database)? {
            let members = source
                .member_ids()
                .filter(|member| !source.has_pending_key(spec, *member));
            let keys = source.keys_of(spec, members);
            let mut stored = read_by_keys(spec, source, &keys, database, progress)?;
            if stored.lacks_room {
                return self.partition(source, database);
            }
            // Only the whole table can tell that no row has the flag.
            if stored.foreign_flag.is_none()
                && confirm_new_keys(spec, source, &mut stored, database)?
            {
                return Ok(stored);
            }
        }
        let scan = if self.keeps_timelines {
            Scan::Whole
        } else {
            histories::scan_for(spec, self.times, source, database)?
        };
        let scanned = self.scan(scan, source, database)?;
        self.complete(source, scanned, database)
    }

    /// Adds what the load needs of the versions that a scan has left out.
    pub fn complete(
        self,
        source: &mut SourceRows,
        mut scanned: Scanned,
        database: &mut dyn Database,
    ) -> Result<StoredRows> {
        if scanned.stored.lacks_room
            || (scanned.scan != Scan::Whole && source.partitioned.is_some())
        {
            return self.partition(source, database);
        }
        if scanned.scan == Scan::Whole {
            return Ok(scanned.stored);
        }
        scanned.stored.arrivals = self.arrivals.cloned();
        match histories::add(self.spec, self.times, source, scanned, database)? {
            Some(stored) => Ok(stored),
            None => {
                let whole = self.scan(Scan::Whole, source, database)?;
                self.complete(source, whole, database)
            }
        }
    }

    /// Moves the source's rows to partitions, if they are not there yet, and adds the table's.
    fn partition(self, source: &mut SourceRows, database: &mut dyn Database) -> Result<StoredRows> {
        source.spill(self.spec)?;
        self.progress.enter(Phase::ReadingDimension, None);
        Ok(self.scan(Scan::Whole, source, database)?.stored)
    }

    fn scan(
        self,
        scan: Scan,
        source: &mut SourceRows,
        database: &mut dyn Database,
    ) -> Result<Scanned> {
        let mut intake = Intake::new(self.spec, scan, source, self.progress);
        consume_batches(
            |send| scan.fetch(self.spec, self.times, database, send),
            |batch| intake.take(&batch),
        )?;
        Ok(intake.finish())
    }
}

/// Only the rows with these keys.
fn read_by_keys(
    spec: &Spec,
    source: &mut SourceRows,
    keys: &RowStore,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<StoredRows> {
    let mut intake = Intake::new(spec, Scan::Whole, source, progress);
    consume_in_batches(
        |visit| by_keys::for_each_row(spec, keys, database, visit),
        |batch| intake.take(&batch),
    )?;
    Ok(intake.finish().stored)
}

/// An index finds a key only as it is spelled. So where a text key was not found, this reads all
/// the table's keys, and gives false if it is there with spaces around it.
fn confirm_new_keys(
    spec: &Spec,
    source: &SourceRows,
    stored: &mut StoredRows,
    database: &mut dyn Database,
) -> Result<bool> {
    let has_new = source
        .member_ids()
        .any(|member| !stored.has_versions_of(member));
    if !has_new || !spec.has_text_key() || !(spec.trims_keys || spec.guard.is_enabled) {
        return Ok(true);
    }
    let query = spec.select_keys(database.dialect());
    let mut key = Vec::new();
    let mut are_new = true;
    consume_in_batches(
        |visit| database.for_each_row(&query, visit),
        |batch| {
            for row in batch.rows() {
                if !spec.fold_key(row.clone(), &mut key) {
                    continue;
                }
                match source.members.find(&key) {
                    Some(member) => are_new &= stored.has_versions_of(member),
                    None => stored.absent.add(spec, row, source),
                }
            }
            Ok(())
        },
    )?;
    Ok(are_new)
}
