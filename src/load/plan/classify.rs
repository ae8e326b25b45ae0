//! Deciding on every member, on all cores.

use std::ops::Range;

use super::hierarchy::{Hierarchy, HierarchyBuilder};
use super::planner::{Decision, Planner};
use super::record::Recorder;
use super::tally::Tally;
use super::verdicts::{KeptVerdicts, VERY_MANY_ROWS, Verdicts};
use crate::dimension::MemberId;
use crate::error::Result;
use crate::journal::arrivals::Notes;
use crate::load::changes::Entries;
use crate::load::pipeline::in_parallel;
use crate::load::rows::RowId;
use crate::progress::{Cancel, Progress};
use crate::rules::{Counts, Output};
use crate::value::BATCH_ROWS;

pub struct Classified {
    /// By source row.
    pub outputs: Vec<Output>,
    pub tally: Tally,
    pub entries: Vec<Entries>,
    /// For the journal.
    pub notes: Notes,
    pub kept_verdicts: KeptVerdicts,
}

/// One core's share.
struct Part {
    /// Of the rows that are not unchanged.
    outputs: Vec<(RowId, Output)>,
    tally: Tally,
    entries: Vec<Entries>,
    notes: Notes,
}

pub fn classify(planner: Planner<'_>, step: usize, progress: &Progress) -> Result<Classified> {
    let source = planner.source;
    let mut all = Classified {
        outputs: vec![Output::Unchanged; source.len()],
        tally: Tally::new(planner.spec),
        entries: Vec::new(),
        notes: Notes::default(),
        kept_verdicts: KeptVerdicts::default(),
    };
    for row in source.faults.keys() {
        all.outputs[*row as usize] = Output::Rejected;
    }
    all.tally.counts[Output::Rejected] = source.faults.len() as u64;
    progress.classified(&all.tally.counts)?;
    for part in in_parallel(source.members.len(), |members| {
        classify_part(planner, step, members, &all.kept_verdicts, progress)
    }) {
        let part = part?;
        for (row, output) in part.outputs {
            all.outputs[row as usize] = output;
        }
        all.tally.add(part.tally);
        all.entries.extend(part.entries);
        all.notes.append(part.notes);
    }
    all.tally.late.sort_unstable();
    Ok(all)
}

fn classify_part(
    planner: Planner<'_>,
    step: usize,
    members: Range<usize>,
    kept_verdicts: &KeptVerdicts,
    progress: &Progress,
) -> Result<Part> {
    let mut outputs = Vec::new();
    let mut entries = Vec::new();
    let mut notes = Notes::default();
    let mut tally = Tally::new(planner.spec);
    let mut recorder = Recorder::new(planner.spec, planner.times, step);
    let mut decision = Decision::until(&progress.cancel);
    for first in members.clone().step_by(BATCH_ROWS) {
        let mut counts = Counts::default();
        for member in first as MemberId..members.end.min(first + BATCH_ROWS) as MemberId {
            if planner.is_plainly_same(member, &mut decision) {
                counts[Output::Unchanged] += 1;
                tally.current_members += 1;
                continue;
            }
            planner.decide(member, &mut decision);
            progress.cancel.check()?;
            if decision.row_ids.len() > VERY_MANY_ROWS {
                kept_verdicts.offer(member, &Verdicts::new(planner.spec, &decision));
            }
            for (&row, verdict) in decision.row_ids.iter().zip(&decision.verdicts) {
                let output = verdict.reason.output();
                counts[output] += 1;
                if output != Output::Unchanged {
                    outputs.push((row, output));
                    tally.note_row(row, verdict);
                }
            }
            tally.note_member(member, &decision);
            if decision.may_write() {
                planner.read_before(&mut decision);
                if recorder.record(member, &decision) {
                    tally.note_change(&decision);
                }
            } else if recorder.annotator.lacks_durable_key(&decision) {
                planner.read_before(&mut decision);
                recorder.record(member, &decision);
            }
            planner.note_arrivals(member, &decision, &mut notes);
        }
        entries.push(recorder.entries.take());
        tally.counts += &counts;
        progress.classified(&counts)?;
    }
    Ok(Part {
        outputs,
        tally,
        entries,
        notes,
    })
}

/// Decides on every member once without its link, since a child may come before its parent.
pub fn find_hierarchy(
    planner: Planner<'_>,
    step: usize,
    cancel: &Cancel,
) -> Result<Option<Hierarchy>> {
    let Some(link) = &planner.spec.parent else {
        return Ok(None);
    };
    let mut builder = HierarchyBuilder::new(planner.spec, link, &planner.source.members, step);
    let mut decision = Decision::until(cancel);
    for member in planner.source.member_ids() {
        planner.decide(member, &mut decision);
        builder.add(member, &decision.after, decision.version_ids.len());
        cancel.check()?;
    }
    Ok(Some(builder.finish()))
}
