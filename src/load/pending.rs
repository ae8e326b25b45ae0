//! Surrogate keys that a run has yet to add. A plan refers to them by the step and member that will get them.

use super::dimension::Dimension;
use super::members::MemberId;
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::value::{Cell, Row, RowStore, Spelling, Value};

pub fn pending_key(step: usize, member: MemberId) -> Value<'static> {
    Value::Pending((step as u64) << 32 | u64::from(member))
}

/// By step and member, the surrogate key of the current version.
#[derive(Default)]
pub struct AddedKeys(Vec<Vec<Option<i64>>>);

impl AddedKeys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `written` is the plan's table after its writes.
    pub fn learn(&mut self, plan: &Plan, written: &Dimension) -> Result<()> {
        let mut keys = vec![None; plan.source.members.len()];
        for &member in &plan.tally.adding {
            let Some(stored) = self
                .find_written(plan, member, written)
                .map(|id| written.member(id))
            else {
                let message = format!(
                    "a row that was just added to {} is not there",
                    plan.spec.table.name
                );
                return Err(Error::database(message)
                    .hint("Check that no trigger changes its business key."));
            };
            keys[member as usize] = stored
                .current()
                .and_then(|at| stored.versions[at].surrogate_key);
        }
        self.0.resize(plan.step, Vec::new());
        self.0.push(keys);
        Ok(())
    }

    /// The member in `written`, also where its business key holds a key that an earlier step has added.
    pub fn find_written(
        &self,
        plan: &Plan,
        member: MemberId,
        written: &Dimension,
    ) -> Option<MemberId> {
        written.find(plan.source.members.key(member)).or_else(|| {
            let (rows, mut cells, mut key) = (&plan.source.converted, Vec::new(), Vec::new());
            for (mapped, cell) in plan.spec.keys().iter().zip(rows.row(rows.last_of(member)?)) {
                mapped
                    .column
                    .ty
                    .convert(self.value_of(cell), &Spelling::default())
                    .ok()?
                    .pack(&mut cells);
            }
            plan.spec
                .fold_key(Row(&cells), &mut key)
                .then(|| written.find(&key))?
        })
    }

    /// A key of a step that is not finished, as a parent in the same table is, becomes NULL for now.
    pub fn value_of<'a>(&self, cell: Cell<'a>) -> Value<'a> {
        match cell.value() {
            Value::Pending(id) => {
                let key = self
                    .0
                    .get((id >> 32) as usize)
                    .and_then(|keys| *keys.get(id as MemberId as usize)?);
                key.map_or(Value::Null, Value::Int)
            }
            value => value,
        }
    }

    pub fn fill_in(&self, batch: &RowStore) -> RowStore {
        let mut filled = RowStore::with_capacity(batch.len(), batch.bytes.len());
        for row in batch.rows() {
            for cell in row {
                if cell.is_pending() {
                    self.value_of(cell).pack(&mut filled.bytes)
                } else {
                    filled.bytes.extend_from_slice(cell.bytes())
                }
            }
            filled.end_row();
        }
        filled
    }
}
