//! From a member's versions before and after the rules to entries of the change set.
//!
//! | Cells | Before | After an update | Of an added row |
//! |---|---|---|---|
//! | Mapped | As stored | By the rules | By the rules |
//! | Markers | As stored | By the rules | By the rules |
//! | Ids | As stored | The same | `DEFAULT` |
//! | `audit.updated` | As stored | Now | Now |
//! | `audit.load` | As stored | Pending | Pending |
//! | Annotations | As stored | By `annotate` | By `annotate` |
//! | `audit.created` | `DEFAULT` | `DEFAULT` | Now |

use itertools::izip;

use super::annotate::Annotator;
use super::planner::Decision;
use crate::dimension::{MemberId, Spec, Times};
use crate::load::changes::Entries;
use crate::load::rows::{PENDING_LOAD_NUMBER, pack_against};
use crate::rules::Version;
use crate::value::{Cell, OwnedCell, Row};

pub struct Recorder<'a> {
    spec: &'a Spec,
    times: &'a Times,
    /// How many cells tell a row from others: the surrogate key and the row's id.
    id_count: usize,
    /// The cells of [`Spec::stamps`].
    stamps: Vec<u8>,
    created_at: Option<OwnedCell>,
    before: Vec<u8>,
    after: Vec<u8>,
    pub annotator: Annotator<'a>,
    pub entries: Entries,
}

impl<'a> Recorder<'a> {
    pub fn new(spec: &'a Spec, times: &'a Times, step: usize) -> Self {
        let mut stamps = Vec::new();
        if let Some(column) = &spec.updated {
            times.real.value_for(&column.ty).pack(&mut stamps);
        }
        if spec.load_number.is_some() {
            PENDING_LOAD_NUMBER.pack(&mut stamps);
        }
        let created_at = spec
            .created
            .as_ref()
            .map(|column| times.real.value_for(&column.ty).into());
        Self {
            spec,
            times,
            id_count: spec.id_columns().count(),
            stamps,
            created_at,
            before: Vec::new(),
            after: Vec::new(),
            annotator: Annotator::new(spec, step),
            entries: Entries::default(),
        }
    }

    /// The decision must have the member as it was before. Gives whether any row is touched.
    pub fn record(&mut self, member: MemberId, decision: &Decision<'_>) -> bool {
        let earlier = self.entries.len();
        let (kept, added) = decision
            .after
            .versions
            .split_at(decision.before.versions.len());
        self.annotator.begin(member, decision);
        for (at, id, tail, before, after) in izip!(
            0..,
            &decision.version_ids,
            &decision.tails,
            &decision.before.versions,
            kept
        ) {
            let has_new_annotations = self.annotator.annotate(decision, at);
            if has_new_annotations || self.differs(before, after) {
                self.pack_update(&decision.model, before, tail.clone(), after);
                self.entries
                    .push(member, Some(*id), Row(&self.before), Row(&self.after));
            }
        }
        for (at, version) in (kept.len()..).zip(added) {
            self.annotator.annotate(decision, at);
            self.pack_addition(&decision.model, version);
            self.entries
                .push(member, None, Row::default(), Row(&self.after));
        }
        self.entries.len() > earlier
    }

    fn differs(&self, before: &Version<'_>, after: &Version<'_>) -> bool {
        before
            .cells
            .iter()
            .zip(&after.cells)
            .any(|(old, new)| !old.is_identical(*new))
            || self
                .times
                .markers_of(self.spec, before)
                .ne(self.times.markers_of(self.spec, after))
    }

    fn pack_update(
        &mut self,
        model: &[Cell<'_>],
        before: &Version<'_>,
        mut tail: Row<'_>,
        after: &Version<'_>,
    ) {
        self.before.clear();
        pack_against(model, &before.cells, &mut self.before);
        self.before.extend_from_slice(tail.0);

        self.after.clear();
        pack_against(model, &after.cells, &mut self.after);
        for (old, new) in self
            .times
            .markers_of(self.spec, before)
            .zip(self.times.markers_of(self.spec, after))
        {
            // A marker that means the same keeps the table's spelling.
            let stored = tail.take_cell();
            if old == new {
                self.after.extend_from_slice(stored.bytes());
            } else {
                new.pack(&mut self.after);
            }
        }
        for id in tail.take(self.id_count) {
            self.after.extend_from_slice(id.bytes());
        }
        self.after.extend_from_slice(&self.stamps);
        self.after.extend_from_slice(&self.annotator.cells);
        if self.created_at.is_some() {
            self.before.extend_from_slice(Cell::DEFAULT.bytes());
            self.after.extend_from_slice(Cell::DEFAULT.bytes());
        }
    }

    fn pack_addition(&mut self, model: &[Cell<'_>], version: &Version<'_>) {
        self.after.clear();
        pack_against(model, &version.cells, &mut self.after);
        for marker in self.times.markers_of(self.spec, version) {
            marker.pack(&mut self.after);
        }
        for _ in 0..self.id_count {
            self.after.extend_from_slice(Cell::DEFAULT.bytes());
        }
        self.after.extend_from_slice(&self.stamps);
        self.after.extend_from_slice(&self.annotator.cells);
        if let Some(now) = &self.created_at {
            self.after.extend_from_slice(now.cell().bytes());
        }
    }
}
