//! The undo of one table, or of one slice: from its loads in the journal to a change set.

use std::sync::Arc;

use itertools::Itertools;

use super::member::{Rewinder, starts_empty};
use super::rows::RewoundRows;
use crate::database::{Database, Reference, Table};
use crate::dimension::{Dimension, MemberId, Members, Spec, resolve_in, row_security};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::journal::{
    Identities, Journal, Layout, LoggedLoad, Past, State, StoredChange, StoredChanges,
};
use crate::load::{ChangeSet, Entries, in_parallel};
use crate::progress::Cancel;
use crate::text::counted;
use crate::value::{Row, RowStore};

const CONFLICTS_SHOWN: usize = 5;
const LOAD_AGAIN: &str = "Load a corrected source instead, or restore the table from a backup.";

/// Loads of one dimension that are to be taken back.
pub struct Taken {
    pub journal: Journal,
    pub identities: Identities,
    pub table: Table,
    /// The newest first.
    pub loads: Vec<LoggedLoad>,
}

/// What takes back loads that have changed rows.
pub struct Rewinding {
    pub past: Past,
    pub state_before: State,
    /// The later loads that stay.
    pub staying: Vec<LoggedLoad>,
    pub changes: ChangeSet,
    /// The touched members, as the table has them.
    pub stored: Dimension,
    /// The folded keys of the members that the loads touched.
    pub members: Members,
    /// The same as packed cells.
    pub keys: RowStore,
}

impl Taken {
    /// Gives nothing if none of the loads has changed a row. `references` are those between the
    /// undo's tables and any others.
    pub fn rewind(
        &self,
        references: &[(&Table, Reference)],
        database: &mut dyn Database,
        cancel: &Cancel,
    ) -> Result<Option<Rewinding>> {
        let mut stored = Vec::new();
        for load in self.loads.iter().filter(|load| load.has_changed_rows()) {
            stored.push(self.changes_of(load, database)?);
        }
        let Some(oldest) = stored.last() else {
            return Ok(None);
        };
        let spec = Arc::new(self.spec(&stored, references, database)?);
        let past = Past::read(
            self.journal.clone(),
            self.identities.clone(),
            &spec,
            database,
        )?;
        if past.state.since.is_none_or(|since| oldest.load < since) {
            return Err(self.replaced_since(oldest.load));
        }
        row_security::check_sees_all(&spec, database)?;

        let touched = Touched::new(&spec, &stored);
        let mut staying = self.journal.applied_after(oldest.load, database)?;
        staying.retain(|later| {
            self.loads
                .binary_search_by(|load| later.load.cmp(&load.load))
                .is_err()
        });
        self.check_untouched_by(&staying, &spec, &touched, database)?;
        let dimension = Dimension::read_members(&spec, &touched.keys, database)?;
        let entries = self.entries(&spec, &stored, &touched, &dimension, cancel)?;
        let mut state_before = oldest.header.state_before.clone();
        // A load that changed nothing keeps no state, and may yet have moved a watermark.
        if self
            .loads
            .last()
            .is_some_and(|load| load.load != oldest.load)
        {
            state_before.watermarks.clear();
        }
        Ok(Some(Rewinding {
            past,
            state_before,
            staying,
            changes: ChangeSet::of_undo(spec.clone(), entries),
            stored: dimension,
            members: touched.members,
            keys: touched.keys,
        }))
    }

    fn changes_of(&self, load: &LoggedLoad, database: &mut dyn Database) -> Result<StoredChanges> {
        if let Some(changes) = self.journal.changes(load.load, database)? {
            return Ok(changes);
        }
        if self
            .journal
            .first_load(database)?
            .is_some_and(|since| load.load < since)
        {
            return Err(self.replaced_since(load.load));
        }
        Err(self.journal.not_kept(load, database)?.hint(format!(
            "{LOAD_AGAIN} journal.undo_days keeps them for later loads."
        )))
    }

    fn replaced_since(&self, load: i64) -> Error {
        let message = format!(
            "{} has been made again or emptied since load {load}",
            self.table.name
        );
        Error::data(message)
            .hint("The rows that it has now are not that load's. Load a corrected source instead.")
    }

    /// By the config of the newest load, with every other column that matters carried along.
    fn spec(
        &self,
        stored: &[StoredChanges],
        references: &[(&Table, Reference)],
        database: &mut dyn Database,
    ) -> Result<Spec> {
        let newest = &stored[0];
        let config = newest.header.config().unwrap_or_default();
        let mut spec = resolve_in(&config, database).map_err(|error| match error.kind {
            ErrorKind::Config => Error::data(format!(
                "{} is no longer as load {} knew it: {}",
                self.table.name,
                newest.load,
                error.message()
            ))
            .hint(format!(
                "Give the table that column back for the undo. {LOAD_AGAIN}"
            )),
            _ => error,
        })?;
        spec.created = None;
        if let Some(other) = stored
            .iter()
            .find(|changes| !changes.header.has_key_of(&spec))
        {
            let message = format!(
                "load {} knew the members of {} by another key than load {}",
                other.load, self.table.name, newest.load
            );
            return Err(Error::data(message).hint("Undo them one after the other."));
        }
        let mut names: Vec<&String> = stored
            .iter()
            .flat_map(|changes| &changes.header.columns)
            .collect();
        for (referenced, reference) in references {
            if referenced.name == self.table.name {
                names.extend(&reference.referenced);
            }
            if reference.table == self.table.name {
                names.extend(&reference.columns);
            }
        }
        // Someone may have filled one in a row that would be deleted.
        for column in &self.table.columns {
            let is_slice = spec.slice.iter().any(|(each, _)| each.name == column.name);
            if starts_empty(column) && !is_slice {
                names.push(&column.name);
            }
        }
        for changes in stored {
            self.check_has_columns_of(changes)?;
        }
        for column in names.into_iter().filter_map(|name| self.table.column(name)) {
            if !spec.stored_columns().contains(&column) {
                spec.carry(column.clone());
            }
        }
        // Any of the loads may have had late rows, which renumber versions.
        spec.rules.is_dated = spec.markers.start.is_some();
        Ok(spec)
    }

    fn check_has_columns_of(&self, changes: &StoredChanges) -> Result<()> {
        for (at, name) in changes.header.columns.iter().enumerate() {
            if self.table.column(name).is_some() {
                continue;
            }
            for mut row in changes.rows() {
                let before = row.before.and_then(|mut cells| cells.nth(at));
                if before
                    .zip(row.after.nth(at))
                    .is_some_and(|(old, new)| old.bytes() != new.bytes())
                {
                    let message = format!(
                        "load {} changed the column {name}, which {} no longer has",
                        changes.load, self.table.name
                    );
                    return Err(Error::data(message).hint(format!(
                        "Give the table that column back for the undo. {LOAD_AGAIN}"
                    )));
                }
            }
        }
        Ok(())
    }

    fn check_untouched_by(
        &self,
        staying: &[LoggedLoad],
        spec: &Spec,
        touched: &Touched<'_>,
        database: &mut dyn Database,
    ) -> Result<()> {
        let oldest = self.loads.last().map_or(0, |load| load.load);
        let mut key = Vec::new();
        for later in staying.iter().filter(|later| later.has_changed_rows()) {
            let changes = self.changes_of(later, database)?;
            for row in changes.rows() {
                if spec.fold_key(row.after.clone(), &mut key)
                    && touched.members.find(&key).is_some()
                {
                    let message = format!(
                        "load {} has changed {} in {} since load {oldest}",
                        later.load,
                        spec.describe_key(row.after),
                        self.table.name
                    );
                    let hint = format!(
                        "Undo load {} first. With that table's config, `--to N` takes back all after load N.",
                        later.load
                    );
                    return Err(Error::data(message).hint(hint));
                }
            }
        }
        Ok(())
    }

    fn entries(
        &self,
        spec: &Spec,
        stored: &[StoredChanges],
        touched: &Touched<'_>,
        dimension: &Dimension,
        cancel: &Cancel,
    ) -> Result<Vec<Entries>> {
        let dated_keys = stored.iter().flat_map(|changes| &changes.header.dated_keys);
        let rewinder = Rewinder::new(spec, &dated_keys.collect_vec());
        let layouts: Vec<Layout> = stored
            .iter()
            .map(|changes| changes.header.layout(&spec.stored_columns()))
            .collect();
        let parts = in_parallel(touched.changes.len(), |part| {
            let mut entries = Entries::default();
            let mut conflicts = Vec::new();
            for (member, loads) in (part.start as MemberId..).zip(&touched.changes[part]) {
                cancel.check()?;
                let found = dimension.find(touched.members.key(member));
                let numbered = found
                    .map(|id| dimension.numbered_rows_of(id))
                    .unwrap_or_default();
                let mut rows = RewoundRows::new(numbered);
                let mut outcome = Ok(());
                let mut number = 0;
                for (load, changes) in loads {
                    if outcome.is_ok() {
                        number = stored[*load].load;
                        outcome = rewinder.rewind(&mut rows, changes, &layouts[*load], cancel);
                        cancel.check()?;
                    }
                }
                if let Err(conflict) =
                    outcome.and_then(|()| rewinder.finish(member, &rows.rows, &mut entries))
                {
                    let key = spec.describe_key(touched.keys.row(member as usize));
                    conflicts.push(format!("load {number}, {key}: {conflict}"));
                }
            }
            Ok((entries, conflicts))
        });
        let (entries, conflicts): (_, Vec<_>) = parts.into_iter().collect::<Result<_>>()?;
        let conflicts = conflicts.concat();
        if conflicts.is_empty() {
            return Ok(entries);
        }
        Err(self.refusal(&conflicts))
    }

    fn refusal(&self, conflicts: &[String]) -> Error {
        let summary = format!(
            "{} of {} cannot be put back without losing what someone else has written since",
            counted(conflicts.len() as u64, "member"),
            self.table.name
        );
        let hint = "Set those cells back to what the load wrote, and undo again; or load a corrected source instead. A table that has been restored needs no undo.";
        let mut problems = conflicts
            .iter()
            .take(CONFLICTS_SHOWN)
            .map(Problem::new)
            .collect_vec();
        problems.push(Problem::new(summary).hint(hint));
        Error::new(ErrorKind::Data, problems)
    }
}

/// The members that the loads have touched.
struct Touched<'a> {
    members: Members,
    keys: RowStore,
    /// By member, the newest first: a load's position, and its changes.
    changes: Vec<Vec<(usize, Vec<StoredChange<'a>>)>>,
}

impl<'a> Touched<'a> {
    fn new(spec: &Spec, stored: &'a [StoredChanges]) -> Self {
        let mut touched = Self {
            members: Members::default(),
            keys: RowStore::default(),
            changes: Vec::new(),
        };
        let mut folded = Vec::new();
        for (load, changes) in stored.iter().enumerate() {
            for rows in changes.members() {
                let member = touched.member_of(spec, rows[0].after.clone(), &mut folded);
                touched.changes[member as usize].push((load, rows));
            }
        }
        touched
    }

    fn member_of(&mut self, spec: &Spec, row: Row<'_>, folded: &mut Vec<u8>) -> MemberId {
        spec.fold_key(row.clone(), folded);
        let member = self.members.find_or_add(folded);
        if member as usize == self.keys.len() {
            self.keys.push_cells(row.take(spec.key_count));
            self.changes.push(Vec::new());
        }
        member
    }
}
