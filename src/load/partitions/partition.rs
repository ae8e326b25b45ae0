//! Settling one partition: planning it, and picking what the load keeps of it.

use super::job::Job;
use super::totals::{Positions, Totals};
use crate::dimension::MemberId;
use crate::error::Result;
use crate::load::plan::Plan;
use crate::load::rows::{Gathered, SkippedRows};
use crate::load::spill::{Record, RecordKind, Spill};
use crate::memory::Obstacle;
use crate::rules::Output;
use crate::value::{Cell, Row};

const TOO_LARGE: Obstacle = Obstacle {
    why: "even one partition of its rows is too large",
    remedy: Some("If very many rows share a key, check that the config names the whole key."),
};

pub struct Settled {
    pub totals: Totals,
    /// Packed records.
    pub kept: Vec<u8>,
}

#[derive(Default)]
struct Partition {
    rows: Gathered,
    positions: Positions,
    /// Packed records.
    absent_keys: Vec<u8>,
}

pub fn settle(
    job: &Job<'_>,
    spill: &Spill,
    bucket: usize,
    skipped: &SkippedRows,
) -> Result<Settled> {
    let mut partition = Partition::default();
    let may_be_too_large = spill.bytes_of(bucket) > job.room.limit() / 16;
    spill.for_each(bucket, |record| {
        partition.add(job, &record, skipped)?;
        if may_be_too_large {
            let need = partition.rows.need() + partition.absent_keys.len();
            job.room.check(need, TOO_LARGE)?;
        }
        job.planning.progress.cancel.check()
    })?;
    let (plan, notes) = job.plan(partition.rows)?;
    let mut kept = partition.absent_keys;
    let has_absent_keys = !kept.is_empty();
    pack_kept(&plan, &partition.positions, &mut kept)?;
    Ok(Settled {
        totals: Totals::of(
            &plan,
            &partition.positions,
            notes,
            has_absent_keys,
            &job.planning.progress.cancel,
        )?,
        kept,
    })
}

impl Partition {
    #[inline]
    fn add(&mut self, job: &Job<'_>, record: &Record<'_>, skipped: &SkippedRows) -> Result<()> {
        let member = self.rows.add(&job.spec, record)?;
        let positions = &mut self.positions;
        if member == Some(positions.members.len() as MemberId) {
            positions.members.push(record.position);
        }
        if record.kind == RecordKind::SourceRow {
            positions.rows.push((record.position, member));
            return Ok(());
        }
        positions
            .versions
            .extend(member.map(|member| (record.position, member)));
        if !member.is_some_and(|member| self.rows.source.has_rows_of(member)) {
            self.add_absent(job, record, skipped);
        }
        Ok(())
    }

    /// Takes a version of a member that has no source row.
    fn add_absent(&mut self, job: &Job<'_>, record: &Record<'_>, skipped: &SkippedRows) {
        if skipped.members.find(record.key).is_some() {
            let own = &mut self.rows.source.skipped;
            own.count += u64::from(own.members.insert(record.key));
        }
        if job.spec.looks_for_lookalikes() {
            let key = Row(record.cells).take(job.spec.key_count);
            let length = key.map(|cell| Cell::bytes(cell).len()).sum();
            let absent = Record {
                kind: RecordKind::AbsentKey,
                position: record.position,
                cells: &record.cells[..length],
                ..Record::default()
            };
            absent.pack(&mut self.absent_keys);
        }
    }
}

/// The rows and versions of each member that the load changes, or has anything to say about.
fn pack_kept(plan: &Plan, positions: &Positions, kept: &mut Vec<u8>) -> Result<()> {
    let mut is_kept = vec![false; positions.members.len()];
    let rows = positions.rows.iter().zip(&plan.outputs);
    let not_unchanged = rows
        .filter(|(_, output)| **output != Output::Unchanged)
        .filter_map(|((_, member), _)| *member);
    for member in not_unchanged
        .chain(plan.changes.member_ids())
        .chain(plan.tally.missing.iter().copied())
        .chain(positions.listed_members(plan))
    {
        is_kept[member as usize] = true;
    }
    plan.source.for_each_record(
        &plan.spec,
        |row| {
            let (_, member) = positions.rows[row as usize];
            member.is_none_or(|member| is_kept[member as usize])
        },
        |row, mut record| {
            (record.position, record.member) = positions.of_row(row);
            record.pack(kept);
            Ok(())
        },
    )?;
    for (id, &(position, member)) in (0..).zip(&positions.versions) {
        if is_kept[member as usize] {
            let record = Record {
                kind: RecordKind::PackedVersion,
                position,
                member: positions.of_member(member),
                key: plan.source.members.key(member),
                cells: plan.stored.versions.row(id).0,
                ..Record::default()
            };
            record.pack(kept);
        }
    }
    Ok(())
}
