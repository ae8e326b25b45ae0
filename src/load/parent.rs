//! Parent and child in one table: pointing versions at their parent's current version.

use super::dimension::Dimension;
use super::members::MemberId;
use super::pending::{AddedKeys, pending_key};
use super::pipeline::BATCH_ROWS;
use super::plan::{Plan, Replay};
use super::spec::ParentLink;
use crate::database::{Database, Update};
use crate::error::{Problem, Result};
use crate::progress::Cancel;
use crate::rules::Version;
use crate::value::{Cell, Row, RowStore, Spelling, Value};

const MEMBERS_OF_A_CYCLE_SHOWN: usize = 10;

#[derive(Debug, Default)]
pub struct Hierarchy {
    /// By member, the surrogate key of its current version after the load, or NULL.
    current_keys: RowStore,
    /// Members that lead back to the first of them.
    cycle: Vec<MemberId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Nobody,
    Unknown,
    Member(MemberId),
}

impl Plan {
    /// Classifies every member once without its link, since a child may come before its parent.
    pub(super) fn find_hierarchy(&self, link: &ParentLink, cancel: &Cancel) -> Result<Hierarchy> {
        let (mut current_keys, mut parents, mut replay) =
            (RowStore::default(), Vec::new(), Replay::default());
        for member in 0..self.source.members.len() as MemberId {
            self.replay(member, &mut replay);
            let current = replay
                .after
                .current()
                .map(|at| (at, &replay.after.versions[at]));
            let key = current.map(|(at, version)| match version.surrogate_key {
                None if at >= replay.tails.len() => pending_key(self.step, member),
                key => key.map_or(Value::Null, Value::Int),
            });
            let key = key.unwrap_or_default();
            self.spec.mapped[link.key]
                .column
                .ty
                .convert(key.clone(), &Spelling::default())
                .unwrap_or(key)
                .pack(&mut current_keys.bytes);
            current_keys.end_row();
            parents
                .push(current.map_or(Parent::Nobody, |(_, version)| self.parent_of(link, version)));
            cancel.check()?;
        }
        Ok(Hierarchy {
            current_keys,
            cycle: find_cycle(&parents),
        })
    }

    fn parent_of(&self, link: &ParentLink, version: &Version<'_>) -> Parent {
        if link
            .business_key
            .iter()
            .all(|at| version.cells[*at].is_null() || version.cells[*at].value() == Value::text(""))
        {
            return Parent::Nobody;
        }
        let (mut cells, mut key) = (Vec::new(), Vec::new());
        for (mapped, at) in self.spec.keys().iter().zip(&link.business_key) {
            mapped
                .column
                .ty
                .convert(version.cells[*at].value(), &Spelling::default())
                .unwrap_or_default()
                .pack(&mut cells);
        }
        let found = self
            .spec
            .fold_key(Row(&cells), &mut key)
            .then(|| self.source.members.find(&key));
        found.flatten().map_or(Parent::Unknown, Parent::Member)
    }

    /// After the rules and a recall.
    pub(super) fn point_at_parents<'a>(
        &self,
        link: &ParentLink,
        hierarchy: &'a Hierarchy,
        replay: &mut Replay<'a>,
    ) {
        for (at, version) in replay.after.versions.iter_mut().enumerate() {
            let stored = replay.before.versions.get(at);
            if stored.is_some() && !version.current {
                continue;
            }
            let parent = self.parent_of(link, version);
            let key = if let Parent::Member(parent) = parent {
                hierarchy.current_keys.row(parent as usize).take_cell()
            } else {
                Cell::NULL
            };
            let held = &version.cells[link.key];
            let is_same = |stored: &Version<'_>| {
                link.business_key
                    .iter()
                    .all(|at| stored.cells[*at].same(version.cells[*at]))
            };
            let keeps_parent = stored.is_some_and(|stored| {
                is_same(stored)
                    || (parent != Parent::Unknown && self.parent_of(link, stored) == parent)
            });
            if keeps_parent && !held.is_null() && (key.is_null() || !link.follow) {
                continue;
            }
            replay.lacks_parent |= version.current && parent != Parent::Nobody && key.is_null();
            if !held.same(key) {
                version.cells[link.key] = key;
                replay.is_repointed |= stored.is_some();
            }
        }
    }

    pub(super) fn cycle(&self) -> Option<Problem> {
        let cycle = &self.hierarchy.as_ref()?.cycle;
        let shown = cycle
            .iter()
            .take(MEMBERS_OF_A_CYCLE_SHOWN)
            .map(|member| self.describe_member(*member));
        let back = if cycle.len() > MEMBERS_OF_A_CYCLE_SHOWN {
            "…".to_string()
        } else {
            self.describe_member(*cycle.first()?)
        };
        let message = format!(
            "the parents form a cycle: {}",
            shown.chain([back]).collect::<Vec<_>>().join(" -> ")
        );
        Some(Problem::new(message).hint(
            "Correct the parent of one of them. The top member has none: leave its parent NULL.",
        ))
    }

    pub(super) fn unknown_parent(&self, member: MemberId) -> Option<String> {
        let (link, replay) = (self.spec.parent.as_ref()?, self.replayed(member));
        let version = &replay.after.versions[replay.after.current()?];
        let parent = self
            .spec
            .describe_key(link.business_key.iter().map(|at| version.cells[*at]));
        Some(format!(
            "{}, whose parent is {parent}",
            self.describe_member(member)
        ))
    }

    /// Gives the children of parents that this load added their keys. `written` is the table after the other writes.
    pub(super) fn link_to_added_parents(
        &self,
        link: &ParentLink,
        written: &Dimension,
        keys: &AddedKeys,
        database: &mut dyn Database,
    ) -> Result<()> {
        let Some(surrogate_key) = &self.spec.surrogate_key else {
            return Ok(());
        };
        let mut members = [&self.tally.adding[..], &self.tally.updating].concat();
        members.sort_unstable();
        members.dedup();
        let links = |members: &[MemberId]| {
            let mut batch = RowStore::default();
            for &member in members {
                let (replay, stored) = (
                    self.replayed(member),
                    keys.find_written(self, member, written)
                        .map(|id| written.member(id)),
                );
                for version in replay
                    .after
                    .versions
                    .iter()
                    .filter(|version| version.cells[link.key].is_pending())
                {
                    let is_it = |each: &&Version<'_>| {
                        each.current == version.current
                            && (version.current || each.start == version.start)
                    };
                    let id = version
                        .surrogate_key
                        .or_else(|| stored.as_ref()?.versions.iter().find(is_it)?.surrogate_key);
                    id.map_or(Value::Null, Value::Int).pack(&mut batch.bytes);
                    keys.value_of(version.cells[link.key])
                        .pack(&mut batch.bytes);
                    batch.end_row();
                }
            }
            batch
        };
        let mut batches = members
            .chunks(BATCH_ROWS)
            .map(links)
            .filter(|batch| batch.len() > 0)
            .map(Ok)
            .peekable();
        let update = Update {
            table: &self.spec.table,
            locator: vec![surrogate_key],
            never_null: 1,
            columns: vec![&self.spec.mapped[link.key].column],
        };
        if batches.peek().is_none() {
            Ok(())
        } else {
            database.update(&update, &mut batches).map(drop)
        }
    }
}

fn find_cycle(parents: &[Parent]) -> Vec<MemberId> {
    let up = |member: &MemberId| {
        if let Parent::Member(parent) = parents[*member as usize] {
            Some(parent)
        } else {
            None
        }
    };
    // Each member remembers the first walk that reached it; a walk that meets its own mark has gone round.
    let mut reached_by = vec![None; parents.len()];
    for start in 0..parents.len() as MemberId {
        let seen = std::iter::successors(Some(start), up).find(|member| {
            let mark = &mut reached_by[*member as usize];
            mark.is_some() || mark.replace(start).is_some()
        });
        if let Some(first) = seen.filter(|member| reached_by[*member as usize] == Some(start)) {
            return std::iter::successors(Some(first), |member| {
                up(member).filter(|next| *next != first)
            })
            .collect();
        }
    }
    Vec::new()
}
