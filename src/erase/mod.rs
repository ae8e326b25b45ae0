//! Erasing members: their personal columns are blanked in every version and in the journal, and the
//! journal notes that they are to stay so.

mod hashes;

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use self::hashes::{blank_hash, has_other_hash, rehash_side};
use crate::config::{ConfigFile, Variables};
use crate::database::{Column, Database, Update};
use crate::dimension::{Dimension, Members, Moment, RowHasher, Spec, lock_timeout, row_security};
use crate::error::{Error, Problem, Result};
use crate::journal::{
    Availability, ChangesHeader, EntryKind, Erasure, Journal, LoadStatus, LoggedLoad, OpenJournal,
    Past,
};
use crate::progress::{Cancel, Phase, Progress};
use crate::text::counted;
use crate::value::{Cell, Row, RowStore, Value};

#[derive(Clone, Default)]
pub struct Options {
    /// A value for each column of the business key, member after member.
    pub keys: Vec<String>,
    /// Lets later loads fill the members again, instead of erasing them.
    pub lifts: bool,
    pub variables: Variables,
}

/// Serialised, it is part of the object that `erase --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Erased {
    pub table: String,
    /// Its number in the journal. A preview has none.
    pub load: Option<i64>,
    /// Such as `code = "A"`.
    pub members: Vec<String>,
    pub columns: Vec<String>,
    /// The versions that still have a value in one of them.
    pub rows_updated: u64,
}

struct Erasing<'a> {
    options: &'a Options,
    journal: Journal,
    spec: Spec,
    keys: RowStore,
    folded: Members,
    cancel: Cancel,
}

/// Makes every check, and writes nothing.
pub fn preview(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<Erased> {
    let (erasing, mut database) = Erasing::open(file, options, progress)?;
    let database = database.as_mut();
    let has_journal = match erasing.journal.open_to_foresee(database)? {
        Availability::Unusable(error) => return Err(error),
        availability => matches!(availability, Availability::Ready(_)),
    };
    database.begin_reading()?;
    let stored = erasing.read(has_journal, database)?;
    Ok(erasing.summary(&stored))
}

pub fn erase(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<Erased> {
    let (erasing, mut database) = Erasing::open(file, options, progress)?;
    let database = database.as_mut();
    let Erasing { journal, spec, .. } = &erasing;
    let timeout = lock_timeout(spec.config.dimension.lock_timeout);
    let identities = journal.open_or_create(database, timeout)?.required()?;
    progress.enter(Phase::Locking, None);
    database.begin_writing(&[&spec.table], timeout)?;
    let mut past = Past::read(journal.clone(), identities, spec, database)?;
    let stored = erasing.read(true, database)?;
    let summary = erasing.summary(&stored);

    progress.enter(Phase::Writing, None);
    let members = counted(summary.members.len() as u64, "member");
    let logged = LoggedLoad {
        source: if options.lifts {
            format!("lifted for {members}")
        } else {
            members
        },
        rows_updated: summary.rows_updated,
        ..LoggedLoad::of_job(LoadStatus::Erase, &file.path)
    };
    let number = journal.log(&logged, database)?;
    erasing.update_list(number, database)?;
    if options.lifts {
        // The member's rows may lie below a watermark.
        past.state.forget_watermarks();
    } else {
        erasing.blank_table(&stored, number, database)?;
        erasing.blank_journal(database)?;
    }
    past.save(spec, number, database)?;
    journal.finish(number, number, database)?;
    progress.cancel.check()?;
    progress.enter(Phase::Committing, None);
    database.commit()?;
    if !options.lifts {
        database.purge().map_err(|error| {
            let message = format!(
                "the members are erased, but the file may still hold old copies: {}",
                error.message()
            );
            Error::new(
                error.kind,
                vec![
                    Problem::new(message)
                        .hint("Close the programs that use it, and erase them again."),
                ],
            )
        })?;
    }
    Ok(Erased {
        load: Some(number),
        ..summary
    })
}

impl<'a> Erasing<'a> {
    fn open(
        file: &ConfigFile,
        options: &'a Options,
        progress: &Progress,
    ) -> Result<(Self, Box<dyn Database>)> {
        let context = file.context(&options.variables, &progress.cancel);
        let mut open = OpenJournal::new(file, context)?;
        let spec = open.spec(file, context)?;
        let OpenJournal {
            database, journal, ..
        } = open;
        if spec.personal.is_empty() && !options.lifts {
            let error =
                Error::config("no column is marked as personal, so there is nothing to erase")
                    .hint("Mark each one, as in Email = { role = \"changing\", personal = true }.");
            return Err(file.locate(error.at(&["columns"])));
        }
        let mut keys = RowStore::default();
        let mut folded = Members::default();
        let mut key = Vec::new();
        for parts in options.keys.chunks(spec.key_count) {
            let cells = spec.typed_key(parts)?;
            spec.fold_key(Row(&cells), &mut key);
            if folded.insert(&key) {
                keys.push(Row(&cells));
            }
        }
        Ok((
            Self {
                options,
                journal,
                spec,
                keys,
                folded,
                cancel: progress.cancel.clone(),
            },
            database,
        ))
    }

    /// The members' rows. A key that is not known is more likely a slip than a member to come.
    fn read(&self, has_journal: bool, database: &mut dyn Database) -> Result<Dimension> {
        let spec = &self.spec;
        row_security::check_sees_all(spec, database)?;
        let stored = Dimension::search_members(spec, &self.keys, database)?;
        let erasures = if has_journal {
            self.journal.erasures(database)?
        } else {
            Vec::new()
        };
        let erased: HashSet<Vec<u8>> = erasures
            .iter()
            .filter_map(|erasure| erasure.folded_key(spec))
            .collect();
        for (member, key) in (0..).zip(self.keys.rows()) {
            let folded = self.folded.key(member);
            if erased.contains(folded) {
                continue;
            }
            let key = spec.describe_key(key);
            if self.options.lifts {
                return Err(
                    Error::data(format!("{key} is not erased")).hint("Check the key's spelling.")
                );
            }
            if stored.find(folded).is_none()
                && !(has_journal && self.is_in_changes(folded, database)?)
            {
                let message = format!("{} has no member with {key}", spec.table.name);
                return Err(Error::data(message).hint("Check the key's spelling."));
            }
        }
        Ok(stored)
    }

    /// A member whose rows are undone or deleted may still have values in the journal.
    fn is_in_changes(&self, folded: &[u8], database: &mut dyn Database) -> Result<bool> {
        let mut key = Vec::new();
        for (load, journal) in self.journal.kept_changes(database)? {
            if let Some(changes) = journal.changes(load, database)? {
                let layout = changes.header.layout(&self.spec.key_columns());
                for row in changes.rows() {
                    self.cancel.check()?;
                    if self.fold(&layout.cells(row.after), &mut key) && key == folded {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    fn fold(&self, key_cells: &[Cell<'_>], folded: &mut Vec<u8>) -> bool {
        let packed = key_cells
            .iter()
            .flat_map(|cell| cell.bytes())
            .copied()
            .collect_vec();
        self.spec.fold_key(Row(&packed), folded)
    }

    fn summary(&self, stored: &Dimension) -> Erased {
        let spec = &self.spec;
        Erased {
            table: spec.table.name.to_string(),
            load: None,
            members: self.keys.rows().map(|key| spec.describe_key(key)).collect(),
            columns: self
                .personal_columns()
                .map(|column| column.name.clone())
                .collect(),
            rows_updated: if self.options.lifts {
                0
            } else {
                self.filled_rows(stored).len() as u64
            },
        }
    }

    fn personal_columns(&self) -> impl Iterator<Item = &Column> {
        self.spec
            .personal
            .iter()
            .map(|(at, _)| &self.spec.mapped[*at].column)
    }

    fn filled_rows<'r>(&self, stored: &'r Dimension) -> Vec<Vec<Cell<'r>>> {
        let rows = stored
            .member_ids()
            .flat_map(|member| stored.rows_of(member));
        let rows = rows.map(Iterator::collect::<Vec<Cell<'r>>>);
        rows.filter(|cells| {
            let mut personal = self.spec.personal.iter();
            personal.any(|(at, blank)| !cells[*at].same(blank.cell()))
                || has_other_hash(&self.spec, cells)
        })
        .collect()
    }

    fn update_list(&self, number: i64, database: &mut dyn Database) -> Result<()> {
        let mut erasures = self.journal.erasures(database)?;
        if self.options.lifts {
            erasures.retain(|erasure| {
                erasure
                    .folded_key(&self.spec)
                    .is_none_or(|key| self.folded.find(&key).is_none())
            });
        } else {
            let added = self.keys.rows().map(|key| Erasure::new(&self.spec, key));
            erasures = erasures.into_iter().chain(added).unique().collect();
        }
        self.journal.save_erasures(&erasures, number, database)
    }

    fn blank_table(
        &self,
        stored: &Dimension,
        number: i64,
        database: &mut dyn Database,
    ) -> Result<()> {
        let spec = &self.spec;
        let rows = self.filled_rows(stored);
        if rows.is_empty() {
            return Ok(());
        }
        let mut values: Vec<Value<'_>> = spec
            .personal
            .iter()
            .map(|(_, blank)| blank.cell().value())
            .collect();
        values.extend(
            spec.updated
                .iter()
                .map(|column| Moment::now().on(spec.clock).value_for(&column.ty)),
        );
        values.extend(spec.load_number.iter().map(|_| Value::Int(number)));
        // Without an id, all of a member's versions are written by its key.
        let mut found_by = spec.row_id().map_or(spec.key_columns(), |id| vec![id]);
        let never_null = found_by.len();
        let mut hasher = RowHasher::of(spec);
        // But each has its own hash.
        if hasher.is_some() && spec.row_id().is_none() {
            found_by.extend(spec.markers.columns());
        }
        let stored_columns = spec.stored_columns();
        let positions = stored_columns
            .iter()
            .positions(|column| found_by.contains(column))
            .take(found_by.len())
            .collect_vec();
        let mut batch = RowStore::default();
        for cells in rows
            .iter()
            .unique_by(|cells| positions.iter().map(|at| cells[*at].bytes()).collect_vec())
        {
            for value in positions
                .iter()
                .map(|at| cells[*at].value())
                .chain(spec.slice.iter().map(|(_, value)| value.clone()))
                .chain(values.iter().cloned())
            {
                value.pack(&mut batch.bytes);
            }
            if let Some(hasher) = &mut hasher {
                blank_hash(spec, hasher, cells, &mut batch.bytes);
            }
            batch.end_row();
        }
        let update = Update {
            table: &spec.table,
            never_null,
            locator: found_by
                .into_iter()
                .chain(spec.slice.iter().map(|(column, _)| column))
                .collect(),
            columns: self
                .personal_columns()
                .chain(spec.stamps())
                .chain(&spec.annotations.hash)
                .collect(),
        };
        database.update(&update, &mut std::iter::once(Ok(batch)))?;

        if self
            .filled_rows(&Dimension::search_members(spec, &self.keys, database)?)
            .is_empty()
        {
            return Ok(());
        }
        Err(Error::database(format!(
            "{} did not take the blanks, so nothing was erased",
            spec.table.name
        ))
        .hint("Check that no trigger or policy holds updates back."))
    }

    fn blank_journal(&self, database: &mut dyn Database) -> Result<()> {
        for (load, journal) in self.journal.kept_changes(database)? {
            let mut folded = Vec::new();
            journal.edit_changes(
                load,
                |header, side, blanked| self.blank_side(header, side, blanked, &mut folded),
                |header| header.may_share_rows_with(&self.spec),
                &self.cancel,
                database,
            )?;
        }
        self.journal.forget_all(EntryKind::Message, database)
    }

    /// Appends the row with its blanks, if it is one of the members'.
    fn blank_side(
        &self,
        header: &ChangesHeader,
        side: Row<'_>,
        blanked: &mut Vec<u8>,
        folded: &mut Vec<u8>,
    ) -> bool {
        let spec = &self.spec;
        let has_key = if header.has_key_of(spec) || header.has_renamed_key_of(spec) {
            spec.fold_key(side.clone(), folded)
        } else {
            self.fold(
                &header.layout(&spec.key_columns()).cells(side.clone()),
                folded,
            )
        };
        if !has_key || self.folded.find(folded).is_none() {
            return false;
        }
        let rehashed = rehash_side(spec, header, side);
        let mut cells = header.columns.iter().zip(Row(&rehashed));
        for (_, key) in cells.by_ref().take(header.key_count) {
            blanked.extend_from_slice(key.bytes());
        }
        for (name, cell) in cells {
            let personal = spec
                .personal
                .iter()
                .find(|(at, _)| spec.mapped[*at].column.name == *name);
            // A column that is gone may have been a personal one under another name.
            let unmarked = if spec.table.column(name).is_some() {
                cell
            } else {
                Cell::NULL
            };
            blanked.extend_from_slice(personal.map_or(unmarked, |(_, blank)| blank.cell()).bytes());
        }
        true
    }
}
