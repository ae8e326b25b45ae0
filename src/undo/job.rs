//! An undo from its config to its commit, and its preview.

use itertools::Itertools;
use serde::Serialize;

use super::facts::{Rekeying, check_keys_still_hold};
use super::orphans;
use super::selection::Selection;
use super::table::{Rewinding, Taken};
use crate::config::{Config, ConfigFile, Variables};
use crate::database::{Database, Reference, Table, find_table, in_locking_order};
use crate::dimension::{MemberId, lock_timeout};
use crate::error::{Error, ErrorKind, Result};
use crate::journal::arrivals::retraction;
use crate::journal::{
    Availability, EntryKind, Journal, LoadStatus, LoggedLoad, OpenJournal, WITNESSES,
};
use crate::load::{AddedKeys, ChangeKind, ChangeSet, apply_changes};
use crate::progress::{Phase, Progress};

#[derive(Clone, Default)]
pub struct Options {
    pub selection: Selection,
    /// Columns that only have the surrogate key's name are not looked at.
    pub allow_orphans: bool,
    pub variables: Variables,
    /// The loads of a preview. An undo that would take back others is refused.
    pub previewed: Option<Vec<i64>>,
}

/// What an undo does. Serialised, it is part of the object that `undo --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Undo {
    /// The loads that are taken back, the newest first.
    pub loads: Vec<LoggedLoad>,
    pub tables: Vec<UndoneTable>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct UndoneTable {
    pub table: String,
    /// The undo's own number in the journal. A preview has none.
    pub load: Option<i64>,
    pub members: u64,
    pub rows_deleted: u64,
    pub rows_restored: u64,
    /// Declared facts that move to a version that stays.
    pub rekeyed: u64,
    /// Later loads that changed nothing, as their rows agreed with what is taken back.
    pub passed_over: Vec<i64>,
}

impl Undo {
    pub fn numbers(&self) -> Vec<i64> {
        self.loads.iter().map(|load| load.load).collect()
    }
}

/// One dimension's part of an undo.
struct Step {
    taken: Taken,
    rewinding: Option<Rewinding>,
    /// The tables that refer to this one.
    referring: Vec<Reference>,
    rekeying: Rekeying,
}

/// Makes every check, and writes nothing.
pub fn preview(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<Undo> {
    let OpenJournal {
        mut database,
        journal,
        place,
    } = open(file, options, progress)?;
    let database = database.as_mut();
    let loads = select(&journal, options, database)?;
    let taken = group(&journal, &loads, database)?;
    database.begin_staging()?;
    let steps =
        plan(taken, &place, options, database, progress).map_err(|error| file.locate(error))?;
    let all = steps.iter().filter_map(Step::changes).collect_vec();
    let mut tables = Vec::new();
    let mut warnings = Vec::new();
    for step in &steps {
        let moving = step.rekey(false, &mut warnings, database)?;
        tables.push(UndoneTable {
            rekeyed: moving.saturating_sub(step.released_facts(&all)),
            ..step.summary(None)
        });
    }
    Ok(Undo {
        loads,
        tables,
        warnings,
    })
}

pub fn undo(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<Undo> {
    let OpenJournal {
        mut database,
        journal,
        place,
    } = open(file, options, progress)?;
    let database = database.as_mut();
    progress.enter(Phase::Locking, None);
    let (loads, taken) = lock(&journal, &place, options, database)?;
    let steps =
        plan(taken, &place, options, database, progress).map_err(|error| file.locate(error))?;
    let mut tables = Vec::new();
    let mut warnings = Vec::new();
    let mut run = None;
    for mut step in steps {
        let rekeyed = step.rekey(true, &mut warnings, database)?;
        let number = step.apply(file, database, progress)?;
        step.taken
            .journal
            .finish(number, *run.get_or_insert(number), database)?;
        tables.push(UndoneTable {
            rekeyed,
            ..step.summary(Some(number))
        });
    }
    progress.cancel.check()?;
    progress.enter(Phase::Committing, None);
    database.commit()?;
    Ok(Undo {
        loads,
        tables,
        warnings,
    })
}

fn open(file: &ConfigFile, options: &Options, progress: &Progress) -> Result<OpenJournal> {
    OpenJournal::new(file, file.context(&options.variables, &progress.cancel))
}

/// Which tables to lock follows from the loads, and another run may add one before the lock is
/// held.
fn lock(
    journal: &Journal,
    place: &Config,
    options: &Options,
    database: &mut dyn Database,
) -> Result<(Vec<LoggedLoad>, Vec<Taken>)> {
    let timeout = lock_timeout(place.dimension.lock_timeout);
    // One that is not there is reported with its setting, once the facts are resolved.
    let facts = place
        .fact
        .iter()
        .filter_map(|fact| find_table(database, &fact.table).ok());
    let facts = facts.filter(|table| !table.is_view).collect_vec();
    loop {
        let loads = select(journal, options, database)?;
        let taken = group(journal, &loads, database)?;
        let tables = taken.iter().map(|each| &each.table).chain(&facts);
        database.begin_writing(&in_locking_order(tables), timeout)?;
        let under_lock = select(journal, options, database)?;
        if under_lock
            .iter()
            .map(|load| load.load)
            .eq(loads.iter().map(|load| load.load))
        {
            return Ok((loads, taken));
        }
        database.roll_back()?;
    }
}

fn select(
    journal: &Journal,
    options: &Options,
    database: &mut dyn Database,
) -> Result<Vec<LoggedLoad>> {
    if !journal.has_log(database)? {
        return Err(options.selection.nothing_to_undo(journal));
    }
    let loads = options.selection.loads(journal, database)?;
    let numbers = loads.iter().map(|load| load.load).collect_vec();
    if options
        .previewed
        .as_ref()
        .is_some_and(|previewed| *previewed != numbers)
    {
        return Err(
            Error::data("another load or undo has run since the preview")
                .hint("Look at the undo again."),
        );
    }
    Ok(loads)
}

fn group(own: &Journal, loads: &[LoggedLoad], database: &mut dyn Database) -> Result<Vec<Taken>> {
    let mut groups = Vec::new();
    for first in loads.iter().unique_by(|load| (&load.table, &load.slice)) {
        let table = find_table(database, &first.table)?;
        let journal = own.of_other(&table.name, &first.slice);
        let identities = match journal.open_to_foresee(database)? {
            Availability::Ready(identities) => identities,
            Availability::Unusable(error) => return Err(error),
            Availability::Absent => return Err(journal.not_kept(first, database)?),
        };
        let loads = loads
            .iter()
            .filter(|load| load.table == first.table && load.slice == first.slice);
        groups.push(Taken {
            journal,
            identities,
            table,
            loads: loads.cloned().collect(),
        });
    }
    Ok(groups)
}

/// In an order in which they can be written.
fn plan(
    taken: Vec<Taken>,
    place: &Config,
    options: &Options,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<Vec<Step>> {
    progress.enter(Phase::ReadingDimension, None);
    let tables = taken.iter().map(|each| each.table.clone());
    let tables = tables
        .unique_by(|table| table.name.to_string())
        .collect_vec();
    let mut references: Vec<(&Table, Reference)> = Vec::new();
    for table in &tables {
        references.extend(
            database
                .foreign_keys_to(table)?
                .into_iter()
                .map(|key| (table, key)),
        );
    }
    let own_table = find_table(database, &place.dimension.table)?.name;
    let mut steps = Vec::new();
    let numbers = taken
        .iter()
        .flat_map(|each| &each.loads)
        .map(|load| load.load)
        .collect_vec();
    for each in taken {
        check_keys_still_hold(&each, &numbers, database)?;
        let rewinding = each.rewind(&references, database, &progress.cancel)?;
        let declared = (each.table.name == own_table).then_some(&place.fact[..]);
        let rekeying = match &rewinding {
            Some(rewinding) => Rekeying::new(rewinding, declared, database)?,
            None => Rekeying::default(),
        };
        let foreign_keys = references
            .iter()
            .filter(|(table, _)| table.name == each.table.name);
        let mut referring = foreign_keys.map(|(_, key)| key.clone()).collect_vec();
        for fact in &rekeying.facts {
            if !referring
                .iter()
                .any(|reference| fact.is_referring_by(reference))
            {
                referring.push(fact.reference());
            }
        }
        steps.push(Step {
            taken: each,
            rewinding,
            referring,
            rekeying,
        });
    }
    check_deletions(&steps, options, database)?;
    Ok(referring_first(steps))
}

fn check_deletions(steps: &[Step], options: &Options, database: &mut dyn Database) -> Result<()> {
    let all = steps.iter().filter_map(Step::changes).collect_vec();
    let mut problems = Vec::new();
    for step in steps {
        let Some(changes) = step
            .changes()
            .filter(|changes| changes.count(ChangeKind::Removed) > 0)
        else {
            continue;
        };
        check_may_delete(&step.taken.table, database)?;
        let mut references = step.referring.clone();
        if options.allow_orphans {
            references.retain(|reference| reference.constraint.is_some());
        } else {
            references.extend(orphans::references_by_name(
                changes,
                &step.referring.iter().collect_vec(),
                database,
            )?);
        }
        for reference in &references {
            let moves = step.rekeying.moves_along(reference);
            problems.extend(orphans::find(changes, reference, moves, &all, database)?);
        }
    }
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Data, problems))
    }
}

/// A login that may not write at all can still look at a preview.
fn check_may_delete(table: &Table, database: &mut dyn Database) -> Result<()> {
    let access = database.access(&[&table.name])?.pop().flatten();
    if access.is_none_or(|access| access.may_delete || !access.may_add_and_change) {
        return Ok(());
    }
    Err(Error::database(format!(
        "the login may not delete the rows that were added to {}",
        table.name
    ))
    .hint("An undo needs DELETE on the table. Have it granted, or undo with another login."))
}

/// A table comes before those that it refers to. Where they refer to each other, the newest load
/// decides.
fn referring_first(mut waiting: Vec<Step>) -> Vec<Step> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let free = waiting
            .iter()
            .position(|step| !waiting.iter().any(|other| other.refers_to(step)));
        ordered.push(waiting.remove(free.unwrap_or(0)));
    }
    ordered
}

impl Step {
    fn changes(&self) -> Option<&ChangeSet> {
        Some(&self.rewinding.as_ref()?.changes)
    }

    fn refers_to(&self, other: &Self) -> bool {
        let own = &self.taken.table.name;
        *own != other.taken.table.name
            && other
                .referring
                .iter()
                .any(|reference| reference.table == *own)
    }

    /// Counts the facts that move, and moves them if it `writes`.
    fn rekey(
        &self,
        writes: bool,
        warnings: &mut Vec<String>,
        database: &mut dyn Database,
    ) -> Result<u64> {
        let Rekeying { facts, moves } = &self.rekeying;
        moves.rekey_all(facts, writes, warnings, database)
    }

    /// Those that would move, if their own table's part of the undo did not come first.
    fn released_facts(&self, all: &[&ChangeSet]) -> u64 {
        let Rekeying { facts, moves } = &self.rekeying;
        let Some(changes) = self.changes() else {
            return 0;
        };
        facts
            .iter()
            .map(|fact| orphans::released_facts(changes, fact, moves, all))
            .sum()
    }

    fn summary(&self, load: Option<i64>) -> UndoneTable {
        let changes = self.changes();
        let staying = self
            .rewinding
            .iter()
            .flat_map(|rewinding| &rewinding.staying);
        UndoneTable {
            table: self.taken.table.name.to_string(),
            load,
            members: changes.map_or(0, |changes| changes.member_ids().count() as u64),
            rows_deleted: changes.map_or(0, |changes| changes.count(ChangeKind::Removed)),
            rows_restored: changes.map_or(0, |changes| changes.count(ChangeKind::Updated)),
            rekeyed: 0,
            passed_over: staying
                .filter(|load| !load.has_changed_rows())
                .map(|load| load.load)
                .collect(),
        }
    }

    /// Gives the undo's number in the journal.
    fn apply(
        &mut self,
        file: &ConfigFile,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<i64> {
        let UndoneTable {
            rows_deleted,
            rows_restored,
            ..
        } = self.summary(None);
        let Taken { journal, loads, .. } = &self.taken;
        let logged = LoggedLoad {
            source: source_of_undo(loads),
            rows_deleted,
            rows_updated: rows_restored,
            ..LoggedLoad::of_job(LoadStatus::Undo, &file.path)
        };
        let number = journal.log(&logged, database)?;
        for load in loads {
            journal.mark_undone(load.load, number, database)?;
        }
        let Some(Rewinding {
            past,
            state_before,
            staying,
            changes,
            members,
            keys,
            ..
        }) = &mut self.rewinding
        else {
            journal.forget_watermarks(number, database)?;
            return Ok(number);
        };
        progress.enter(Phase::Writing, Some(rows_deleted + rows_restored));
        apply_changes(
            changes,
            &mut AddedKeys::default(),
            false,
            database,
            progress,
        )?;
        if let Some(oldest) = loads.last()
            && journal.has_entry(EntryKind::Arrivals, database)?
        {
            let folded_keys = (0..members.len() as MemberId).map(|member| members.key(member));
            let entry = retraction(oldest.load, folded_keys);
            journal.store_bytes(EntryKind::Arrivals, number, &entry, database)?;
        }

        let witnesses = keys
            .rows()
            .take(WITNESSES)
            .map(|key| key.0.to_vec())
            .collect();
        let others_stay = staying.iter().any(LoggedLoad::has_changed_rows);
        past.go_back(
            &changes.spec,
            std::mem::take(state_before),
            witnesses,
            others_stay,
        );
        past.save(&changes.spec, number, database)?;
        Ok(number)
    }
}

/// Such as "load 7", or "loads 4 to 7".
fn source_of_undo(loads: &[LoggedLoad]) -> String {
    match loads {
        [newest, .., oldest] => format!("loads {} to {}", oldest.load, newest.load),
        _ => format!("load {}", loads.iter().map(|load| load.load).join("")),
    }
}
