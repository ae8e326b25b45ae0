//! Placeholders for members that a fact or a child names before their dimension has them.

use super::clock::{Moment, Times};
use super::members::MemberId;
use super::pending::{AddedKeys, pending_key};
use super::plan::Plan;
use super::refusal::Allowed;
use super::source_rows::SourceRows;
use super::spec::Spec;
use super::stored::Stored;
use crate::choices::{Detect, Role};
use crate::database::{Database, Dialect};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::value::{Cell, OwnedCell, Row, Ticks};

pub struct Placeholders {
    pub spec: Spec,
    times: Times,
    rows: SourceRows,
    /// A placeholder's cells after its key, or why there can be none.
    attributes: Result<Vec<u8>, String>,
    folded: Vec<u8>,
}

impl Placeholders {
    pub fn new(mut spec: Spec, times: Times) -> Result<Self> {
        if spec.rules.detect == Detect::Off {
            let message = format!(
                "no load would fill a placeholder in {}, as its config does not detect them",
                spec.table.name
            );
            return Err(Error::config(message).hint("Set inferred.detect in that config."));
        }
        (spec.rules.adds_placeholders, spec.parent) = (true, None);
        Ok(Self {
            attributes: attributes(&spec),
            spec,
            times,
            rows: SourceRows::default(),
            folded: Vec::new(),
        })
    }

    /// For a job that has no load time but the clock's.
    pub fn now(spec: Spec) -> Result<Self> {
        let times = Times::new(&spec, None, Moment::now())?;
        Self::new(spec, times)
    }

    /// `key` holds the key's cells in their columns' types, none of them NULL, and the table has no such member.
    /// Without a `first_start`, the placeholder starts at the earliest `time` that it is added with, or the load time.
    pub fn add(&mut self, key: Row<'_>, time: Option<Ticks>) -> Result<MemberId> {
        self.spec.fold_key(key.clone(), &mut self.folded);
        let member = self.rows.members.find_or_add(&self.folded);
        // A fact may lie in the future, as an order's due date does. A version must not.
        let time = time
            .filter(|time| *time <= self.times.horizon)
            .unwrap_or(self.times.load);
        if let Some(earliest) = self.rows.times.get_mut(member as usize) {
            *earliest = time.min(*earliest);
            return Ok(member);
        }
        let attributes = self.attributes.as_ref().map_err(|column| {
            Error::config(format!(
                "a placeholder in {} needs a value for NOT NULL {column}",
                self.spec.table.name
            ))
            .hint("Give the column a `placeholder` in that table's config.")
        })?;
        self.rows
            .converted
            .rows
            .bytes
            .extend([key.0, attributes].concat());
        self.rows.converted.end_row(Some(member))?;
        self.rows.lines.push(u64::from(member) + 1);
        self.rows.times.push(time);
        Ok(member)
    }

    /// A placeholder's cell in a mapped column.
    pub(super) fn cell(&self, member: MemberId, at: usize) -> Cell<'_> {
        self.rows
            .converted
            .row(member)
            .nth(at)
            .unwrap_or(Cell::NULL)
    }

    pub(super) fn into_plan(self, dialect: Dialect, step: usize) -> Result<Plan> {
        Plan::of_rows(
            self.spec,
            dialect,
            step,
            self.times,
            self.rows,
            Stored::default(),
            &Progress::default(),
        )
    }

    /// Adds them in the caller's transaction, and gives their surrogate keys in the order of their ids.
    pub fn write(self, database: &mut dyn Database, progress: &Progress) -> Result<Vec<i64>> {
        let plan = self.into_plan(database.dialect(), 0)?;
        plan.refusal(Allowed::default()).map_or(Ok(()), Err)?;
        plan.check_new_keys(database)?;
        let mut added = AddedKeys::default();
        plan.apply(database, &mut added, true, progress)?;
        let key_of = |member| {
            added
                .value_of(OwnedCell::from(pending_key(0, member)).cell())
                .whole()
                .ok_or_else(|| {
                    Error::database(format!(
                        "a placeholder in {} got no surrogate key",
                        plan.spec.table.name
                    ))
                    .hint("Check that no trigger changes the rows that are added.")
                })
        };
        (0..plan.source.members.len() as MemberId)
            .map(key_of)
            .collect()
    }
}

/// Fails with the name of a column that cannot be NULL and has no other value.
fn attributes(spec: &Spec) -> Result<Vec<u8>, String> {
    let mut cells = Vec::new();
    for (mapped, attribute) in spec
        .mapped
        .iter()
        .zip(&spec.rules.attributes)
        .skip(spec.key_count)
    {
        match (&attribute.placeholder, &mapped.default) {
            // No load would replace a carried column's placeholder.
            (Some(placeholder), _) if mapped.role != Role::Carried => {
                cells.extend_from_slice(placeholder.cell().bytes())
            }
            _ if mapped.is_left_to_database() => cells.extend_from_slice(Cell::DEFAULT.bytes()),
            (_, Some(default))
                if !mapped.role.is_tracked()
                    || (spec.rules.detect == Detect::Flag && !mapped.column.nullable) =>
            {
                default.pack(&mut cells)
            }
            (_, None) if mapped.role == Role::Carried && !spec.table.triggers.is_empty() => {
                cells.extend_from_slice(Cell::NULL.bytes())
            }
            _ if mapped.column.nullable => cells.extend_from_slice(Cell::NULL.bytes()),
            _ => return Err(mapped.column.name.clone()),
        }
    }
    Ok(cells)
}
