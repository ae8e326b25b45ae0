//! Reading the plan's table: its counts, a few rows for the local rules to explain, and `--outputs`.

use std::collections::HashMap;
use std::path::Path;

use super::Compiled;
use super::reason::{ADDING, UPDATING, Why, among};
use super::signs::number;
use super::terms::{NEVER, all, bit, list};
use crate::database::{Column, Database, Query};
use crate::error::{Error, Result};
use crate::load::clock::Times;
use crate::load::outputs::{self, OutputFile};
use crate::load::plan::Plan;
use crate::load::source_rows::{RowId, SourceRows};
use crate::load::stored::Stored;
use crate::load::tally::{Tally, Unlisted};
use crate::progress::Progress;
use crate::rules::Output;
use crate::text::inert;
use crate::value::{Row, RowStore, Value};

const EXAMPLES_PER_REASON: usize = 5;

impl Compiled<'_> {
    pub(super) fn review(
        &self,
        step: usize,
        times: Times,
        database: &mut dyn Database,
    ) -> Result<Plan> {
        let (mut source, keys) = self.examples(database)?;
        let mut stored = Stored::read_of(
            self.spec,
            &mut source,
            &keys,
            database,
            &Progress::default(),
        )?;
        stored.set_foreign_flag(
            self.foreign_flags()
                .map(|rows| database.value(&Query::new(self.terms.dialect.first_rows(1, &rows))))
                .transpose()?,
        );
        let mut plan = Plan::of_rows(
            self.spec.clone(),
            self.terms.dialect,
            step,
            times,
            source,
            stored,
            &Progress::default(),
        )?;
        self.count(&mut plan.tally, database)?;
        self.count_signs(&mut plan.tally, database)?;
        Ok(plan)
    }

    /// After SELECT: the flags that the config does not know, in a table where no row has the one for current versions.
    pub(super) fn foreign_flags(&self) -> Option<String> {
        let (terms, flag) = (self.terms, self.spec.markers.current.as_ref()?);
        let (stored, rows) = (
            terms.stored(&flag.column),
            format!(
                "FROM {} AS d WHERE {}",
                terms.table(),
                all(terms.in_slice())
            ),
        );
        let is_expired = bit(terms.has(&flag.column, &flag.value(false)));
        Some(format!(
            "{stored} {rows} AND {stored} IS NOT NULL AND {is_expired} = 0 AND NOT EXISTS (SELECT 1 {rows} AND {})",
            terms.is_current()
        ))
    }

    pub(super) fn count_of_current_members(&self) -> String {
        let (terms, keys) = (
            self.terms,
            list(
                self.spec
                    .keys()
                    .iter()
                    .map(|key| self.terms.stored(&key.column)),
            ),
        );
        format!(
            "SELECT COUNT(*) FROM (SELECT DISTINCT {keys} FROM {} AS d WHERE {}) AS m",
            terms.table(),
            all(terms.in_slice().chain([terms.is_current()]))
        )
    }

    /// Puts the counts of all rows in place of those of the examples.
    fn count(&self, tally: &mut Tally, database: &mut dyn Database) -> Result<()> {
        let sums = list(self.columns().map(|(at, _)| format!("SUM(p.x{at})")));
        let rows = database.rows(&Query::new(format!(
            "SELECT p.why, COUNT(*), MAX(p.line), {sums} FROM {} AS p GROUP BY p.why",
            self.plan
        )))?;
        let by_reason: Vec<(Why, &[Value<'_>])> = rows
            .iter()
            .filter_map(|row| Some((Why::named(&row.first()?.to_string())?, &row[1..])))
            .collect();
        let sum = |has: &dyn Fn(Why) -> bool, at: usize| {
            by_reason
                .iter()
                .filter(|(why, _)| has(*why))
                .map(|(_, row)| number(&row[at]))
                .sum::<u64>()
        };
        let rows_with = |reasons: &[Why]| sum(&|why| reasons.contains(&why), 0);

        for output in Output::ALL {
            tally.counts[output] = sum(&|why| why != Why::Same && why.output() == Some(output), 0);
        }
        tally.counts[Output::Unchanged] =
            sum(&|why| why == Why::Total, 1).saturating_sub(tally.counts.total());
        for ((at, mapped), column) in self.columns().zip(&mut tally.columns) {
            let is_compared = |why: Why| {
                mapped.role.is_tracked()
                    && matches!(
                        why.output(),
                        Some(Output::Fixed | Output::Changing | Output::Historical)
                    )
            };
            (column.rows, column.slight) = (sum(&is_compared, 2 + at), 0);
        }
        let beyond = |why, listed: usize| rows_with(&[why]).saturating_sub(listed as u64);
        tally.unlisted = Unlisted {
            conflicts: beyond(Why::Conflict, tally.conflicts.len()),
            dropped: beyond(Why::Dropped, tally.dropped.len()),
            missing: beyond(Why::Missing, tally.missing.len()),
            missing_too_young: beyond(Why::MissingYoung, tally.missing_too_young.len()),
            missing_broken: beyond(Why::MissingBroken, tally.missing_broken.len()),
        };
        (
            tally.rows_added,
            tally.rows_updated,
            tally.adds_first_versions,
        ) = (
            rows_with(ADDING),
            rows_with(UPDATING),
            rows_with(&[Why::First]) > 0,
        );
        tally.changed_members = rows_with(UPDATING);
        tally.adds_later_versions = rows_with(&[Why::Returns, Why::Next]) > 0;
        let is_changed = self.is_changed_older_version();
        if !is_changed.ends_with(NEVER) {
            let sql = format!(
                "SELECT COUNT(*) FROM {} AS d JOIN {} AS p ON {} WHERE {is_changed}",
                self.terms.table(),
                self.plan,
                self.terms.is_of_member()
            );
            tally.rows_updated += number(&database.value(&Query::new(sql))?);
        }
        if self.spec.sees_all_members() {
            tally.current_members =
                number(&database.value(&Query::new(self.count_of_current_members()))?);
        }
        Ok(())
    }

    fn source_values(&self) -> String {
        list((0..self.spec.mapped.len()).map(|at| self.selected("c", at)))
    }

    /// A value such as `c0` in a select list, read as the mapped column at that place would be.
    pub(super) fn selected(&self, prefix: &str, at: usize) -> String {
        self.terms.dialect.selected(&Column {
            name: format!("{prefix}{at}"),
            ..self.spec.mapped[at].column.clone()
        })
    }

    /// The first rows of each reason, with the rows that their duplicates lost to; and their members' keys.
    fn examples(&self, database: &mut dyn Database) -> Result<(SourceRows, RowStore)> {
        let (plan, values) = (&self.plan, self.source_values());
        let ranked = format!(
            "SELECT p.*, ROW_NUMBER() OVER (PARTITION BY p.why ORDER BY p.line, p.turn) AS place FROM {plan} AS p"
        );
        let first = format!(
            "SELECT * FROM ({ranked}) AS p WHERE p.place <= {EXAMPLES_PER_REASON} AND p.why <> {}",
            Why::Total
        );
        let is_chosen = format!(
            "p.turn = 1 AND p.siblings > 1 AND p.why <> {}",
            Why::Keyless
        );
        let sql = format!(
            "SELECT p.why, p.fault, p.line, p.turn, {values} FROM ({first}) AS p WHERE NOT ({is_chosen})\nUNION ALL\n\
             SELECT p.why, p.fault, p.line, p.turn, {values} FROM {plan} AS p\nWHERE {is_chosen} AND EXISTS (SELECT 1 FROM ({first}) AS e WHERE {})\nORDER BY 3, 4",
            self.same_key("e.c", "p.c")
        );
        let (mut source, mut keys, mut key) =
            (SourceRows::default(), RowStore::default(), Vec::new());
        database.for_each_row(&Query::new(sql), |mut row| {
            let [why, fault, line, _] = [(); 4].map(|()| row.take_cell().value());
            let (why, mut cells) = (Why::named(&why.to_string()), Vec::new());
            for (mapped, cell) in self.spec.mapped.iter().zip(row) {
                let value = mapped
                    .column
                    .ty
                    .convert(cell.value(), &Default::default())
                    .unwrap_or(cell.value());
                if self.has_blanks(mapped) && value == Value::text("") {
                    Value::Blank
                } else {
                    value
                }
                .pack(&mut cells);
            }
            let member = self
                .spec
                .fold_key(Row(&cells), &mut key)
                .then(|| source.members.find_or_add(&key));
            if member == Some(keys.len() as u32) {
                Row(&cells)
                    .take(self.spec.key_count)
                    .for_each(|cell| keys.bytes.extend_from_slice(cell.bytes()));
                keys.end_row();
            }
            if why.and_then(Why::output).is_none() {
                return Ok(());
            }
            let id = source.lines.len() as RowId;
            source
                .faults
                .extend((!fault.is_null()).then(|| (id, fault.to_string())));
            source.first_without_key = source
                .first_without_key
                .or((why == Some(Why::Keyless)).then_some(id));
            source
                .lines
                .push(line.whole().unwrap_or_default().unsigned_abs());
            source.converted.rows.bytes.extend(cells);
            source.converted.end_row(member)
        })?;
        Ok((source, keys))
    }

    /// The rows have the dimension's columns, since the source's own were not kept.
    pub(super) fn write_outputs(&self, folder: &Path, database: &mut dyn Database) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
        let is_listed = |why: &Why| {
            *why == Why::Missing
                || why
                    .output()
                    .is_some_and(|output| output != Output::Unchanged || self.keeps_unchanged)
        };
        let listed: Vec<Why> = Why::ALL
            .iter()
            .map(|each| each.0)
            .filter(is_listed)
            .collect();
        let sql = format!(
            "SELECT p.why, p.fault, p.line, {} FROM {} AS p WHERE {} ORDER BY p.line",
            list((0..self.spec.named_count).map(|at| self.selected("c", at))),
            self.plan,
            among(&listed)
        );
        let header: Vec<String> = self
            .spec
            .named()
            .iter()
            .map(|mapped| inert(&mapped.column.name).into_owned())
            .chain(["line".into(), "reason".into()])
            .collect();
        let mut files = HashMap::new();
        database.for_each_row(&Query::new(sql), |mut row| {
            let [why, fault, line] = [(); 3].map(|()| row.take_cell().value());
            let why = Why::named(&why.to_string()).unwrap_or(Why::Same);
            let name = why.output().map_or(outputs::MISSING, Output::name);
            let file = match files.entry(name) {
                std::collections::hash_map::Entry::Occupied(open) => open.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => {
                    new.insert(OutputFile::create(folder, name, &header, true)?)
                }
            };
            let reason = if fault.is_null() {
                Value::text(why.words())
            } else {
                fault
            };
            file.write(
                row.map(|cell| cell.value())
                    .chain([line, reason])
                    .map(|value| value.for_spreadsheet()),
            )
        })?;
        files.into_values().try_for_each(OutputFile::finish)
    }
}
