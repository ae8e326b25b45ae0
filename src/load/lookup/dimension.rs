//! A dimension's current versions as the run will leave them: those of the table, with the run's plans laid over them.

use super::matches::Matches;
use crate::database::{Column, Database};
use crate::error::{Error, Result};
use crate::load::dimension::Dimension;
use crate::load::members::{MemberId, Members};
use crate::load::pending::pending_key;
use crate::load::plan::Plan;
use crate::load::spec::Spec;
use crate::progress::Cancel;
use crate::rules::Version;
use crate::value::Value;

/// Adds `columns` of each current version to `matches`, and gives the keys of all members.
pub fn read(
    spec: &Spec,
    columns: &[Column],
    steps: &[Plan],
    database: &mut dyn Database,
    matches: &mut Matches,
    cancel: &Cancel,
) -> Result<Members> {
    let stored = Dimension::read(spec.narrowed(columns), database, cancel)?;
    let mut known = Members::default();
    for plan in steps.iter().filter(|plan| plan.spec.shares_rows_with(spec)) {
        for &member in plan.tally.adding.iter().chain(&plan.tally.updating) {
            let (key, count) = (plan.source.members.key(member), known.len());
            if (known.find_or_add(key) as usize) < count {
                continue;
            }
            let replay = plan.replayed(member);
            let Some(current) = replay.after.current() else {
                continue;
            };
            let in_table = stored
                .find(key)
                .map(|id| stored.member(id))
                .filter(|_| current < replay.before.versions.len());
            let in_table = in_table
                .as_ref()
                .and_then(|member| member.versions.get(member.current()?));
            let value = |(at, column): (usize, &Column)| {
                let planned = planned_value(plan, member, &replay.after.versions[current], column);
                let is_null = column.default.is_none() && !column.computed && !column.identity;
                let unplanned = || {
                    in_table
                        .map(|version| version.cells[spec.key_count + at].value())
                        .or(is_null.then_some(Value::Null))
                };
                planned
                    .or_else(unplanned)
                    .ok_or_else(|| unknown_until_written(spec, column))
            };
            matches.add(
                &columns
                    .iter()
                    .enumerate()
                    .map(value)
                    .collect::<Result<Vec<_>>>()?,
            );
        }
    }
    let planned = known.len();
    for id in stored
        .member_ids()
        .filter(|id| known.find_or_add(stored.key(*id)) as usize >= planned)
    {
        for version in stored
            .member(id)
            .versions
            .iter()
            .filter(|version| version.current)
        {
            matches.add(
                &version.cells[spec.key_count..]
                    .iter()
                    .map(|cell| cell.value())
                    .collect::<Vec<_>>(),
            );
        }
    }
    Ok(known)
}

fn planned_value<'a>(
    plan: &'a Plan,
    member: MemberId,
    version: &'a Version<'a>,
    column: &Column,
) -> Option<Value<'a>> {
    let spec = &plan.spec;
    if spec.surrogate_key.as_ref() == Some(column) {
        return Some(
            version
                .surrogate_key
                .map_or(pending_key(plan.step, member), Value::Int),
        );
    }
    let cells = spec
        .mapped
        .iter()
        .zip(&version.cells)
        .filter(|(_, cell)| !cell.is_default());
    let markers = spec
        .markers
        .columns()
        .zip(spec.markers.values(version, Some(&plan.times)));
    let slice = spec
        .slice
        .iter()
        .map(|(column, value)| (column, value.clone()));
    let mut values = cells
        .map(|(mapped, cell)| (&mapped.column, cell.value()))
        .chain(markers)
        .chain(slice);
    values
        .find(|(each, _)| each.name == column.name)
        .map(|(_, value)| value)
}

pub fn unknown_until_written(spec: &Spec, column: &Column) -> Error {
    Error::config(format!(
        "{} of {} is not known for a row that this run adds until it is written",
        column.name, spec.table.name
    ))
    .hint("Map that column in the dimension's config, or load the dimension in a run of its own first.")
}
