//! Turning a plan into bulk writes: first the updates, so that a unique index on the current version holds, then the
//! inserts.

use super::dimension::Dimension;
use super::members::MemberId;
use super::pending::AddedKeys;
use super::pipeline::{BATCH_ROWS, ahead};
use super::plan::{Plan, Replay, Statements};
use super::read_back;
use crate::choices::Role;
use crate::database::{Column, Database, Query, Update};
use crate::error::{Error, Result};
use crate::progress::{Phase, Progress};
use crate::rules::Version;
use crate::text::counted;
use crate::value::{Cell, Row, RowStore, Spelling, Value};

impl Plan {
    /// For each version column, its new value if that differs.
    pub(super) fn changes<'a>(
        &'a self,
        before: &'a Version<'a>,
        after: &'a Version<'a>,
    ) -> impl Iterator<Item = Option<Value<'a>>> {
        let cells = before
            .cells
            .iter()
            .zip(&after.cells)
            .map(|(old, new)| (old.bytes() != new.bytes()).then(|| new.value()));
        let markers = |version| self.spec.markers.values(version, Some(&self.times));
        cells.chain(
            markers(before)
                .zip(markers(after))
                .map(|(old, new)| (old != new).then_some(new)),
        )
    }

    /// `keys` are those that earlier steps added. It learns this step's if they are `wanted_later`.
    pub(super) fn apply(
        &self,
        database: &mut dyn Database,
        keys: &mut AddedKeys,
        wanted_later: bool,
        progress: &Progress,
    ) -> Result<()> {
        progress.enter(
            Phase::Writing,
            Some(self.tally.rows_updated + self.tally.rows_added),
        );
        if self.tally.rows_updated + self.tally.rows_added == 0 {
            return Ok(());
        }
        match &self.statements {
            Some(statements) => self.execute(statements, database, progress)?,
            None => self.write_rows(database, keys, progress)?,
        }
        if self.tally.rows_added == 0 {
            return Ok(());
        }
        read_back::check_keys_differ(&self.spec, database)?;
        if self.spec.surrogate_key.is_none() || !(wanted_later || self.spec.parent.is_some()) {
            return Ok(());
        }
        let written = Dimension::read(self.spec.narrowed(&[]), database, &progress.cancel)?;
        keys.learn(self, &written)?;
        self.spec
            .parent
            .iter()
            .try_for_each(|link| self.link_to_added_parents(link, &written, keys, database))
    }

    fn write_rows(
        &self,
        database: &mut dyn Database,
        keys: &AddedKeys,
        progress: &Progress,
    ) -> Result<()> {
        if self.tally.rows_updated > 0 {
            self.clear_the_way_for_numbers(database)?;
            self.update(database, keys, progress)?;
        }
        if self.tally.rows_added > 0 {
            self.add_all(database, |database| self.insert(database, keys, progress))?;
        }
        if self.spec.table.may_alter_writes() {
            self.read_back(database, keys)?;
        }
        Ok(())
    }

    fn execute(
        &self,
        statements: &Statements,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<()> {
        let run = |statements: &[Query], database: &mut dyn Database| {
            let run_one = |statement| {
                database
                    .execute(statement)
                    .and_then(|rows| progress.advance(rows).map(|()| rows))
            };
            statements.iter().map(run_one).sum::<Result<u64>>()
        };
        let writes = &statements.writes;
        let (updates, inserts) =
            writes.split_at(writes.partition_point(|each| each.sql.starts_with("UPDATE")));
        if self.tally.rows_updated > 0 {
            self.check_all_changed(run(updates, database)?)?;
        }
        if self.tally.rows_added > 0 {
            self.add_all(database, |database| run(inserts, database))?;
        }
        let Some(altered) = &statements.altered_member else {
            return Ok(());
        };
        database.for_each_row(altered, |key| {
            Err(read_back::altered(
                &self.spec,
                &format!("{} is not as it was written", self.spec.describe_key(key)),
            ))
        })
    }

    /// Replays `members` a batch at a time, for `write` to append their rows.
    fn batches<'a>(
        &'a self,
        members: &'a [MemberId],
        keys: &'a AddedKeys,
        progress: &'a Progress,
        mut write: impl FnMut(&Replay<'a>, &mut RowStore) -> Result<()> + Send + 'a,
    ) -> impl Iterator<Item = Result<RowStore>> + Send + 'a {
        let mut replay = Replay::default();
        members.chunks(BATCH_ROWS).map(move |members| {
            let mut batch = RowStore::default();
            for &member in members {
                self.replay(member, &mut replay);
                self.recall(&mut replay);
                write(&replay, &mut batch)?;
            }
            progress.advance(batch.len() as u64)?;
            Ok(if keys.is_empty() && self.spec.parent.is_none() {
                batch
            } else {
                keys.fill_in(&batch)
            })
        })
    }

    /// The SQL of the writes, to be read. The values go beside it, in bulk.
    pub fn sql(&self) -> String {
        if let Some(statements) = &self.statements {
            return statements
                .writes
                .iter()
                .map(|statement| format!("{};", statement.sql))
                .collect::<Vec<_>>()
                .join("\n\n");
        }
        let update = (self.tally.rows_updated > 0).then(|| {
            self.dialect
                .update_script(&self.update_shape(), self.tally.rows_updated)
        });
        let insert = (self.tally.rows_added > 0).then(|| {
            self.dialect.insert_script(
                &self.spec.table,
                &self.inserted_columns(false),
                self.tally.rows_added,
            )
        });
        update
            .into_iter()
            .chain(insert)
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    fn update_shape(&self) -> Update<'_> {
        let spec = &self.spec;
        let updated = spec
            .version_columns()
            .into_iter()
            .zip(&self.tally.updated_columns)
            .filter(|(_, is)| **is);
        Update {
            table: &spec.table,
            locator: self.locator(),
            never_null: if spec.row_id().is_some() {
                1
            } else {
                spec.key_count
            },
            columns: updated
                .map(|(column, _)| column)
                .chain(&spec.updated)
                .collect(),
        }
    }

    fn update(
        &self,
        database: &mut dyn Database,
        keys: &AddedKeys,
        progress: &Progress,
    ) -> Result<()> {
        let (spec, is_updated, update) =
            (&self.spec, &self.tally.updated_columns, self.update_shape());
        let updated_at = spec
            .updated
            .as_ref()
            .map(|column| self.times.real.value_for(&column.ty));
        let batches = self.batches(&self.tally.updating, keys, progress, |replay, batch| {
            for ((before, after), tail) in replay
                .before
                .versions
                .iter()
                .zip(&replay.after.versions)
                .zip(&replay.tails)
            {
                if self.changes(before, after).all(|new| new.is_none()) {
                    continue;
                }
                self.pack_locator(before, tail.clone(), &mut batch.bytes);
                for (at, new) in self
                    .changes(before, after)
                    .enumerate()
                    .filter(|(at, _)| is_updated[*at])
                {
                    match new.or_else(|| self.shared_value(after, at)) {
                        Some(value) => value.pack(&mut batch.bytes),
                        None => batch.bytes.extend_from_slice(Cell::DITTO.bytes()),
                    }
                }
                updated_at
                    .iter()
                    .for_each(|value| value.pack(&mut batch.bytes));
                batch.end_row();
            }
            Ok(())
        });
        self.check_all_changed(ahead(batches, |batches| database.update(&update, batches))?)
    }

    /// A unique index on the version number would stop versions from moving up one by one. So they first move past all
    /// the numbers in use.
    fn clear_the_way_for_numbers(&self, database: &mut dyn Database) -> Result<()> {
        let is_unique = |number: &&Column| {
            self.spec
                .table
                .indexes
                .iter()
                .any(|index| index.is_unique && index.columns.contains(&number.name))
        };
        let Some(number) = self
            .spec
            .markers
            .number
            .as_ref()
            .filter(|_| !self.tally.late.is_empty())
            .filter(is_unique)
        else {
            return Ok(());
        };
        let (keys, quiet) = (AddedKeys::default(), Progress::default());
        let mut batches = self.batches(&self.tally.updating, &keys, &quiet, |replay, batch| {
            let (before, after) = (&replay.before.versions, &replay.after.versions);
            let highest = before
                .iter()
                .chain(after)
                .filter_map(|version| version.number)
                .max()
                .unwrap_or_default();
            for ((before, after), tail) in before
                .iter()
                .zip(after)
                .zip(&replay.tails)
                .filter(|((before, after), _)| before.number != after.number)
            {
                self.pack_locator(before, tail.clone(), &mut batch.bytes);
                Value::Int(highest.saturating_add(after.number.unwrap_or_default()))
                    .pack(&mut batch.bytes);
                batch.end_row();
            }
            Ok(())
        });
        database
            .update(
                &Update {
                    columns: vec![number],
                    ..self.update_shape()
                },
                &mut batches,
            )
            .map(drop)
    }

    /// With dated rows the number may change twice, and the start tells versions apart without it.
    fn locates_by(&self, marker: &Column) -> bool {
        !self.spec.rules.is_dated || Some(marker) != self.spec.markers.number.as_ref()
    }

    /// Without an id, a row is found by its key, its markers and the slice.
    fn locator(&self) -> Vec<&Column> {
        let spec = &self.spec;
        let keys = spec.keys().iter().map(|mapped| &mapped.column);
        let natural = || {
            keys.chain(
                spec.markers
                    .columns()
                    .filter(|marker| self.locates_by(marker)),
            )
            .chain(spec.slice.iter().map(|(column, _)| column))
            .collect()
        };
        spec.row_id().map_or_else(natural, |id| vec![id])
    }

    fn pack_locator(&self, version: &Version<'_>, tail: Row<'_>, row: &mut Vec<u8>) {
        if self.spec.row_id().is_some() {
            return row.extend_from_slice(tail.last().unwrap_or(Cell::NULL).bytes());
        }
        version.cells[..self.spec.key_count]
            .iter()
            .for_each(|cell| row.extend_from_slice(cell.bytes()));
        let markers = self
            .spec
            .markers
            .columns()
            .zip(tail)
            .filter(|(marker, _)| self.locates_by(marker));
        markers.for_each(|(_, cell)| row.extend_from_slice(cell.bytes()));
        self.spec
            .slice
            .iter()
            .for_each(|(_, value)| value.pack(row));
    }

    /// Expired versions without an id or dates cannot be told apart, so each update has to suit them all.
    fn shared_value<'a>(&self, version: &Version<'a>, at: usize) -> Option<Value<'a>> {
        let is_shared = self.spec.row_id().is_none()
            && (self.spec.mapped.get(at)?.role == Role::Changing
                || self.spec.rules.attributes.iter().any(|each| {
                    each.current
                        .as_ref()
                        .is_some_and(|current| current.at == at)
                }));
        is_shared.then(|| version.cells[at].value())
    }

    /// A statement names the same columns for all its rows, so those that leave some to the database get their own.
    fn inserted_columns(&self, takes_defaults: bool) -> Vec<&Column> {
        let spec = &self.spec;
        let named = spec
            .mapped
            .iter()
            .filter(|mapped| !(takes_defaults && mapped.is_left_to_database()));
        let constants = spec
            .slice
            .iter()
            .map(|(column, _)| column)
            .chain(&spec.created)
            .chain(&spec.updated);
        named
            .map(|mapped| &mapped.column)
            .chain(spec.markers.columns())
            .chain(constants)
            .chain(spec.numbered_key())
            .collect()
    }

    fn insert(
        &self,
        database: &mut dyn Database,
        keys: &AddedKeys,
        progress: &Progress,
    ) -> Result<u64> {
        let (spec, mut added) = (&self.spec, 0);
        let audit = spec
            .created
            .iter()
            .chain(&spec.updated)
            .map(|column| self.times.real.value_for(&column.ty));
        let constants: Vec<_> = spec
            .slice
            .iter()
            .map(|(_, value)| value.clone())
            .chain(audit)
            .collect();
        let mut last_key = spec
            .numbered_key()
            .map(|column| self.highest_key(column, database))
            .transpose()?;
        let has_defaults = spec
            .mapped
            .iter()
            .any(|mapped| mapped.is_left_to_database());
        for takes_defaults in [false, true]
            .into_iter()
            .filter(|takes| !takes || has_defaults)
        {
            let columns = self.inserted_columns(takes_defaults);
            let batches = self.batches(&self.tally.adding, keys, progress, |replay, batch| {
                let added = replay
                    .after
                    .versions
                    .iter()
                    .skip(replay.before.versions.len());
                for version in added.filter(|version| {
                    version.cells.iter().any(|cell| cell.is_default()) == takes_defaults
                }) {
                    let row = &mut batch.bytes;
                    version
                        .cells
                        .iter()
                        .filter(|cell| !cell.is_default())
                        .for_each(|cell| row.extend_from_slice(cell.bytes()));
                    spec.markers
                        .values(version, Some(&self.times))
                        .for_each(|value| value.pack(row));
                    constants.iter().for_each(|value| value.pack(row));
                    if let Some(key) = &mut last_key {
                        *key += 1;
                        Value::Int(*key).pack(row);
                    }
                    batch.end_row();
                }
                Ok(())
            });
            added += ahead(batches, |batches| {
                database.insert(&spec.table, &columns, batches)
            })?;
        }
        Ok(added)
    }

    /// The surrogate key to number from, over all slices, if the added rows fit after it.
    pub(super) fn highest_key(&self, column: &Column, database: &mut dyn Database) -> Result<i64> {
        let dialect = database.dialect();
        let sql = format!(
            "SELECT MAX({}) FROM {}",
            dialect.quote(&column.name),
            dialect.table(&self.spec.table.name)
        );
        let highest = database
            .value(&Query::new(sql))?
            .whole()
            .unwrap_or(0)
            .max(0);
        let last = highest.checked_add_unsigned(self.tally.rows_added);
        match last.map(|last| column.ty.convert(Value::Int(last), &Spelling::default())) {
            Some(Ok(_)) => Ok(highest),
            _ => Err(Error::data(format!(
                "{} has no room for {} after {highest}",
                column.name,
                counted(self.tally.rows_added, "key")
            ))
            .hint(format!("Give the column a wider type than {}.", column.ty))),
        }
    }
}
