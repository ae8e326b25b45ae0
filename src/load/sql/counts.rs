//! Counting the rows of the plan's table.

use super::compiled::Compiled;
use super::reason::{ADDING, UPDATING, Why};
use super::signs::number;
use super::terms::{NEVER, all, list};
use crate::database::{Database, Query};
use crate::error::Result;
use crate::load::plan::{Tally, Unlisted};
use crate::rules::Output;

/// How many of the table's rows the statements will write.
pub struct RowCounts {
    pub added: u64,
    pub updated: u64,
}

/// The rows of the plan's table that have one reason.
struct Group {
    why: Why,
    rows: u64,
    last_line: u64,
    /// By mapped column, the rows in which it differs.
    differing: Vec<u64>,
}

impl Compiled<'_> {
    /// Puts the counts of all rows in place of those of the examples.
    pub fn count(&self, tally: &mut Tally, database: &mut dyn Database) -> Result<RowCounts> {
        let groups = self.groups(database)?;
        count_outputs(&groups, tally);
        for ((at, mapped), column) in self.columns().zip(&mut tally.columns) {
            let compared = groups.iter().filter(|group| {
                mapped.role.is_tracked()
                    && matches!(
                        group.why.output(),
                        Some(Output::Fixed | Output::Changing | Output::Historical)
                    )
            });
            column.rows = compared.map(|group| group.differing[at]).sum();
            column.slight = 0;
        }
        tally.unlisted = Unlisted {
            conflicts: unlisted(&groups, Why::Conflict, &tally.conflicts),
            dropped: unlisted(&groups, Why::Dropped, &tally.dropped),
            missing: unlisted(&groups, Why::Missing, &tally.missing),
            missing_too_young: unlisted(&groups, Why::MissingYoung, &tally.missing_too_young),
            missing_broken: unlisted(&groups, Why::MissingBroken, &tally.missing_broken),
        };
        tally.changed_members = rows_with(&groups, UPDATING);
        tally.adds_first_versions = rows_with(&groups, &[Why::First]) > 0;
        tally.adds_later_versions = rows_with(&groups, &[Why::Returns, Why::Next]) > 0;
        let updated = tally.changed_members + self.count_changed_older_versions(database)?;
        if self.spec.sees_all_members() {
            tally.current_members =
                number(&database.value(&Query::new(self.count_of_current_members()))?);
        }
        Ok(RowCounts {
            added: rows_with(&groups, ADDING),
            updated,
        })
    }

    pub fn count_of_current_members(&self) -> String {
        let terms = self.terms;
        let keys = list(self.spec.keys().iter().map(|key| terms.stored(&key.column)));
        format!(
            "SELECT COUNT(*) FROM (SELECT DISTINCT {keys} FROM {} AS d WHERE {}) AS m",
            terms.table(),
            all(terms.in_slice().chain([terms.is_current()]))
        )
    }

    fn groups(&self, database: &mut dyn Database) -> Result<Vec<Group>> {
        let sums = list(self.columns().map(|(at, _)| format!("SUM(p.x{at})")));
        let sql = format!(
            "SELECT p.why, COUNT(*), MAX(p.line), {sums} FROM {} AS p GROUP BY p.why",
            self.plan
        );
        let mut groups = Vec::new();
        for row in database.rows(&Query::new(sql))? {
            if let [why, rows, last_line, differing @ ..] = &row[..]
                && let Some(why) = Why::named(&why.to_string())
            {
                groups.push(Group {
                    why,
                    rows: number(rows),
                    last_line: number(last_line),
                    differing: differing.iter().map(number).collect(),
                });
            }
        }
        Ok(groups)
    }

    fn count_changed_older_versions(&self, database: &mut dyn Database) -> Result<u64> {
        let is_changed = self.is_changed_older_version();
        if is_changed.ends_with(NEVER) {
            return Ok(0);
        }
        let sql = format!(
            "SELECT COUNT(*) FROM {} AS d JOIN {} AS p ON {} WHERE {is_changed}",
            self.terms.table(),
            self.plan,
            self.terms.is_of_member()
        );
        Ok(number(&database.value(&Query::new(sql))?))
    }
}

/// Most unchanged rows are not in the plan's table, so they are what is left of the source's total.
fn count_outputs(groups: &[Group], tally: &mut Tally) {
    tally.counts = Default::default();
    let mut total = 0;
    for group in groups {
        match (group.why, group.why.output()) {
            (Why::Total, _) => total = group.last_line,
            (Why::Same, _) | (_, None) => {}
            (_, Some(output)) => tally.counts[output] += group.rows,
        }
    }
    tally.counts[Output::Unchanged] = total.saturating_sub(tally.counts.total());
}

fn rows_with(groups: &[Group], reasons: &[Why]) -> u64 {
    groups
        .iter()
        .filter(|group| reasons.contains(&group.why))
        .map(|group| group.rows)
        .sum()
}

fn unlisted(groups: &[Group], why: Why, examples: &[u32]) -> u64 {
    rows_with(groups, &[why]).saturating_sub(examples.len() as u64)
}
