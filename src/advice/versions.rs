//! The steps from one version of a member to the next that the table has recorded.

use indexmap::IndexMap;

use super::Proposal;
use super::change::Change;
use super::sample::{Evidence, Likeness, Sample, share};
use crate::choices::{EndGap, Role};
use crate::config::Config;
use crate::database::Database;
use crate::error::Result;
use crate::value::Kind;
use crate::value::time::{DAY, MILLISECOND, SECOND};

#[derive(Default)]
pub struct Versions {
    /// Rows read for the purpose, where the table's sample is not all of it.
    own: Option<Sample>,
    /// The earlier row and the later.
    pub steps: Vec<(usize, usize)>,
}

impl Versions {
    pub fn read(
        database: &mut dyn Database,
        evidence: &Evidence,
        config: &Config,
        limit: usize,
    ) -> Result<Self> {
        let history = &config.history;
        let key: Vec<_> = evidence
            .pairs(config)
            .into_iter()
            .filter(|pair| pair.role == Role::Key)
            .collect();
        if key.is_empty() || (history.end.is_none() && history.flag.is_none()) {
            return Ok(Self::default());
        }
        let mut versions = Self::default();
        // A large table's first rows are first versions, so its members with several are picked out.
        if evidence.stored.is_partial {
            let dialect = database.dialect();
            let names: Vec<String> = key
                .iter()
                .map(|pair| dialect.quote(&pair.column.name))
                .collect();
            let each = |sql: fn(usize, &str) -> String| {
                names
                    .iter()
                    .enumerate()
                    .map(move |(at, name)| sql(at, name))
            };
            let aliased: Vec<String> = each(|at, name| format!("{name} AS dimwiz_{at}")).collect();
            let same: Vec<String> = each(|at, name| format!("d.{name} = m.dimwiz_{at}")).collect();
            let (table, grouped) = (dialect.table(&evidence.table.name), names.join(", "));
            let members = format!(
                "{} FROM {table} GROUP BY {grouped} HAVING COUNT(*) > 1",
                aliased.join(", ")
            );
            let join = format!(
                " JOIN ({}) m ON {}",
                dialect.first_rows(limit / 4, &members),
                same.join(" AND ")
            );
            versions.own = Some(Sample::read(
                database,
                config,
                &evidence.table,
                &join,
                limit,
            )?);
        }
        let sample = versions.sample(evidence);
        let mut members: IndexMap<Vec<Likeness>, Vec<usize>> = IndexMap::new();
        for row in 0..sample.rows {
            members
                .entry(
                    key.iter()
                        .map(|pair| sample.alike[pair.stored][row])
                        .collect(),
                )
                .or_default()
                .push(row);
        }
        members.retain(|key, _| key.iter().all(Option::is_some));
        let identity = evidence
            .table
            .columns
            .iter()
            .position(|column| column.identity);
        let order = evidence
            .position(history.start.as_ref().or(history.version.as_ref()))
            .or(identity);
        let rank = |row: &usize| {
            order
                .map(|at| &sample.values[at][*row])
                .and_then(|it| it.ticks().or(it.whole()))
        };
        members.values_mut().for_each(|rows| rows.sort_by_key(rank));
        let steps = members
            .values()
            .flat_map(|rows| rows.iter().copied().zip(rows.iter().copied().skip(1)))
            .collect();
        Ok(Self { steps, ..versions })
    }

    pub fn sample<'a>(&'a self, evidence: &'a Evidence) -> &'a Sample {
        self.own.as_ref().unwrap_or(&evidence.stored)
    }

    pub fn share(&self, steps: usize) -> String {
        share(
            steps,
            self.steps.len(),
            self.own.is_some(),
            "version change",
        )
    }

    /// The columns that have another value in most new versions.
    pub fn varying(&self, evidence: &Evidence) -> Vec<String> {
        let varies = |values: &Vec<Likeness>| {
            let differs = |(old, new): &&(usize, usize)| {
                values[*old]
                    .zip(values[*new])
                    .is_some_and(|(old, new)| old != new)
            };
            self.steps.iter().filter(differs).count() * 2 > self.steps.len()
        };
        let columns = evidence
            .table
            .columns
            .iter()
            .zip(&self.sample(evidence).alike);
        columns
            .filter(|(_, values)| varies(values))
            .map(|(column, _)| column.name.clone())
            .collect()
    }

    pub fn suggest_gap(&self, evidence: &Evidence, proposal: &mut Proposal) {
        let (history, values) = (&proposal.config.history, &self.sample(evidence).values);
        let (start, end) = (
            evidence.position(history.start.as_ref()),
            evidence.position(history.end.as_ref()),
        );
        let Some((start, end)) = start.zip(end) else {
            return;
        };
        let gap = |&(old, new): &(usize, usize)| {
            values[start][new]
                .ticks()?
                .checked_sub(values[end][old].ticks()?)
        };
        let had_gap = history.end_gap.is_some();
        for (choice, ticks) in [
            (EndGap::Day, DAY),
            (EndGap::Second, SECOND),
            (EndGap::Millisecond, MILLISECOND),
        ] {
            let steps = self
                .steps
                .iter()
                .filter(|step| gap(step) == Some(ticks))
                .count();
            if steps * 2 > self.steps.len() {
                proposal.add(
                    Change::EndGap(choice),
                    format!("So it is in {}.", self.share(steps)),
                );
            }
        }
        // A date column drops the time of day by itself.
        let has_time = matches!(
            evidence.table.columns[start].ty.kind,
            Kind::Timestamp { .. }
        );
        let at_midnight = |step: &&(usize, usize)| {
            values[start][step.1]
                .ticks()
                .is_some_and(|ticks| ticks % DAY == 0)
        };
        let steps = self.steps.iter().filter(at_midnight).count();
        if !had_gap && has_time && steps * 2 > self.steps.len() {
            let reason = format!(
                "So it is in {}. With a time of day, a version would end 24 hours before the next starts.",
                self.share(steps)
            );
            proposal.add(Change::WholeDays, reason);
        }
    }
}
