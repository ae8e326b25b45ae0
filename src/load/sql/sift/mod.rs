//! The database engine: the database sets aside the members that are surely unchanged, and only
//! the others are read.
//!
//! - Any doubt passes the sieve. A member that passes needlessly costs memory, and nothing else.
//! - A member passes whole, with all its source rows and versions. dimwiz converts those rows
//!   itself, so the plan is the one that the local engine would make.
//! - Every join is on the business key, so a distributed database compares shard by shard.
//! - Where it cannot sift, it reads as the local engine does, and the report says why.

mod comparison;
mod doubts;
mod in_place;
mod obstacles;
mod sieve;
mod spool;
mod staged;

use self::comparison::Sieved;
use self::sieve::Sieve;
use self::staged::Staged;
use super::source::line;
use super::terms::Terms;
use crate::database::{Database, Query};
use crate::error::Result;
use crate::load::read::{Converter, LookupResults, OpenLoad, ReadLoad, Reading, read};
use crate::progress::{Phase, Progress};

/// Stands in for [`read`].
pub fn sift(load: OpenLoad, reading: Reading<'_>, database: &mut dyn Database) -> Result<ReadLoad> {
    let Reading {
        options, progress, ..
    } = reading;
    let reading = Sifting {
        reading,
        keeps_raw: options.outputs.is_some(),
        progress,
    };
    let terms = Terms {
        spec: &load.spec,
        dialect: database.dialect(),
    };
    if let Some(obstacle) = obstacles::find(terms, options, database)? {
        return reading.whole(load, Some(&obstacle), database);
    }
    // In a first load, every member would pass.
    if is_empty(terms, database)? {
        return reading.whole(load, None, database);
    }
    progress.enter(Phase::ReadingSource, None);
    let line = line(&load.spec, database)?;
    match in_place::source(terms, &load.reader, line) {
        Ok(sieved) => reading.in_place(load, &sieved, database),
        Err(why) => reading.staged(load, why, database),
    }
}

fn is_empty(terms: Terms<'_>, database: &mut dyn Database) -> Result<bool> {
    let select = format!("1 AS one FROM {}", terms.table());
    let first = database.value(&Query::new(terms.dialect.first_rows(1, &select)))?;
    Ok(first.is_null())
}

#[derive(Clone, Copy)]
struct Sifting<'a> {
    reading: Reading<'a>,
    keeps_raw: bool,
    progress: &'a Progress,
}

impl Sifting<'_> {
    fn whole(
        self,
        load: OpenLoad,
        why: Option<&str>,
        database: &mut dyn Database,
    ) -> Result<ReadLoad> {
        let mut rows = read(load, self.reading, database)?;
        rows.stored.sifted.note =
            why.map(|why| format!("all rows were read, as by --engine local, since {why}"));
        Ok(rows)
    }

    fn in_place(
        self,
        load: OpenLoad,
        sieved: &Sieved,
        database: &mut dyn Database,
    ) -> Result<ReadLoad> {
        let OpenLoad {
            spec,
            times,
            reader,
            ..
        } = load;
        let terms = Terms {
            spec: &spec,
            dialect: database.dialect(),
        };
        let converter =
            Converter::new(&spec, times, &[], &reader.columns, reader.spellings.clone())?;
        let sieve = Sieve::fill(terms, sieved, database)?;
        let mut source =
            in_place::fetch(&sieve, &converter, self.keeps_raw, database, self.progress)?;
        source.columns = reader.columns;
        let stored = sieve.read_stored(&mut source, database, self.progress)?;
        sieve.close(database)?;
        Ok(ReadLoad {
            spec,
            times,
            source,
            stored,
            lookups: LookupResults::default(),
        })
    }

    fn staged(
        self,
        load: OpenLoad,
        why: Option<String>,
        database: &mut dyn Database,
    ) -> Result<ReadLoad> {
        let OpenLoad {
            spec,
            times,
            reader,
            ..
        } = load;
        let terms = Terms {
            spec: &spec,
            dialect: database.dialect(),
        };
        let converter =
            Converter::new(&spec, times, &[], &reader.columns, reader.spellings.clone())?;
        let staged = Staged::load(&converter, reader, self.keeps_raw, database, self.progress)?;
        let drop_stage = Query::new(format!("DROP TABLE {}", staged.stage.name));
        let sieved = staged.sieved();
        let sieve = Sieve::fill(terms, &sieved, database)?;
        let mut source = staged.passed_rows(&sieve, database, self.progress)?;
        let mut stored = sieve.read_stored(&mut source, database, self.progress)?;
        sieve.close(database)?;
        database.execute_soon(drop_stage)?;
        stored.sifted.note =
            why.map(|why| format!("the source's rows passed through dimwiz, as {why}"));
        Ok(ReadLoad {
            spec,
            times,
            source,
            stored,
            lookups: LookupResults::default(),
        })
    }
}
