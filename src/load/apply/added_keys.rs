//! The surrogate keys that a run has added so far, which stand in for the pending ones of its later
//! steps.

use std::collections::HashMap;
use std::sync::Arc;

use crate::database::Database;
use crate::dimension::{Dimension, MemberId, RowHasher, Spec, last_durable_key};
use crate::error::{Error, Result};
use crate::load::changes::{ChangeSet, MemberChange, RowChange};
use crate::load::rows::Awaited;
use crate::rules::Member;
use crate::value::{Cell, Row, Spelling, SurrogateKey, Value};

#[derive(Clone, Default)]
pub struct AddedKeys {
    steps: Vec<Arc<StepKeys>>,
    /// Of the step that is being written, if the journal has it.
    pub load_number: Option<i64>,
    /// By step.
    durable_keys: HashMap<usize, Arc<DurableKeys>>,
    /// Of the step that is being written: by its id, the packed cell for each pending hash.
    hashes: Arc<HashMap<u64, Vec<u8>>>,
}

#[derive(Default)]
struct StepKeys {
    /// By member, that of the current version.
    current: Vec<Option<SurrogateKey>>,
    /// In the order of the added rows.
    added: Vec<Option<SurrogateKey>>,
}

/// The members are numbered on from `last`, in their order.
struct DurableKeys {
    last: i64,
    members: Vec<MemberId>,
}

impl AddedKeys {
    /// Settles the step's durable keys and hashes. It comes before anything of the step is written.
    pub fn prepare(&mut self, changes: &ChangeSet, database: &mut dyn Database) -> Result<()> {
        let members = changes.newly_keyed_members();
        if let Some(last) = last_durable_key(&changes.spec, members.len(), database)? {
            self.durable_keys
                .insert(changes.step, Arc::new(DurableKeys { last, members }));
        }
        self.hashes = Arc::new(self.pending_hashes(changes));
        Ok(())
    }

    fn pending_hashes(&self, changes: &ChangeSet) -> HashMap<u64, Vec<u8>> {
        let mut hashes = HashMap::new();
        let column = changes.spec.annotations.hash.as_ref();
        let (Some(mut hasher), Some(hash_at)) = (
            RowHasher::of(&changes.spec),
            column.and_then(|column| changes.position_of(column)),
        ) else {
            return hashes;
        };
        let mut cells = Vec::new();
        for row in changes.rows() {
            cells.clear();
            cells.extend(row.after.into_iter().flatten());
            if let Some(Value::Pending(id)) = cells.get(hash_at).map(|cell| cell.value()) {
                hasher.pack(|at| self.value_of(cells[at]), hashes.entry(id).or_default());
            }
        }
        hashes
    }

    fn durable_key(&self, step: usize, member: MemberId) -> Option<i64> {
        let keys = self.durable_keys.get(&step)?;
        let place = keys.members.binary_search(&member).ok()?;
        Some(keys.last + 1 + place as i64)
    }

    /// `written` is the table after the changes.
    pub(super) fn learn(&mut self, changes: &ChangeSet, written: &Dimension) -> Result<()> {
        let mut keys = StepKeys::default();
        for member in changes.members().filter(MemberChange::adds_rows) {
            let stored = self.find_written(&changes.spec, &member, written);
            let Some(stored) = stored else {
                return Err(not_as_added(&changes.spec, "business key"));
            };
            let current = stored
                .current()
                .and_then(|at| stored.versions[at].surrogate_key);
            keys.current.resize(member.member as usize, None);
            keys.current.push(current);

            let expired = stored.versions.iter().filter(|version| !version.current);
            let expired: HashMap<_, _> = expired
                .map(|version| ((version.start, version.end), version.surrogate_key))
                .collect();
            let added = member.rows.iter().filter(|row| row.before.is_none());
            for version in added.filter_map(RowChange::version_after) {
                keys.added
                    .push(match expired.get(&(version.start, version.end)) {
                        _ if version.current => current,
                        Some(key) => *key,
                        None => return Err(not_as_added(&changes.spec, "start or end")),
                    });
            }
        }
        self.steps.resize(changes.step, Arc::default());
        self.steps.push(Arc::new(keys));
        Ok(())
    }

    pub fn get(&self, step: usize, member: MemberId) -> Option<SurrogateKey> {
        *self.steps.get(step)?.current.get(member as usize)?
    }

    pub(super) fn version_key(&self, step: usize, place: usize) -> Option<SurrogateKey> {
        *self.steps.get(step)?.added.get(place)?
    }

    /// Appends the cell, or the key that it stands for.
    #[inline]
    pub fn pack(&self, cell: Cell<'_>, row: &mut Vec<u8>) {
        if !cell.is_pending() {
            row.extend_from_slice(cell.bytes());
        } else if let Value::Pending(id) = cell.value()
            && let Some(hash) = self.hashes.get(&id)
        {
            row.extend_from_slice(hash);
        } else {
            self.value_of(cell).pack(row);
        }
    }

    /// The member's business key as the table spells it, also where it holds a key that an earlier
    /// step has added.
    pub fn written_key(&self, spec: &Spec, member: &MemberChange<'_>) -> Vec<u8> {
        let mut written = Vec::new();
        for (key, cell) in spec.keys().iter().zip(Row(&member.key())) {
            if cell.is_pending() {
                let value = key
                    .column
                    .ty
                    .convert(self.value_of(cell), &Spelling::default());
                value.unwrap_or_default().pack(&mut written);
            } else {
                written.extend_from_slice(cell.bytes());
            }
        }
        written
    }

    pub(super) fn find_written<'a>(
        &self,
        spec: &Spec,
        member: &MemberChange<'_>,
        written: &'a Dimension,
    ) -> Option<Member<'a>> {
        let mut folded = Vec::new();
        spec.fold_key(Row(&self.written_key(spec, member)), &mut folded);
        Some(written.member(written.find(&folded)?))
    }

    /// A key of a step that is not finished, as a parent in the same table is, becomes NULL for
    /// now.
    fn value_of<'a>(&self, cell: Cell<'a>) -> Value<'a> {
        self.settled(cell.value())
    }

    /// The value, or the key that it stands for.
    pub fn settled<'a>(&self, value: Value<'a>) -> Value<'a> {
        let Value::Pending(id) = value else {
            return value;
        };
        match Awaited::of(id) {
            Awaited::VersionKey(step, place) => self
                .version_key(step, place)
                .map_or(Value::Null, Value::from),
            Awaited::SurrogateKey(step, member) => {
                self.get(step, member).map_or(Value::Null, Value::from)
            }
            Awaited::DurableKey(step, member) => self
                .durable_key(step, member)
                .map_or(Value::Null, Value::Int),
            Awaited::LoadNumber => self.load_number.map_or(Value::Null, Value::Int),
            Awaited::Hash => Value::Null,
        }
    }
}

fn not_as_added(spec: &Spec, part: &str) -> Error {
    Error::database(format!(
        "a row that was just added to {} is not there",
        spec.table.name
    ))
    .hint(format!("Check that no trigger changes its {part}."))
}
