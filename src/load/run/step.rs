//! A step of a run: a plan for one table, and the signs that the guards weigh.

use crate::database::{Database, Dialect};
use crate::error::{Error, Result};
use crate::load::apply::{AddedKeys, apply};
use crate::load::guard::{self, Signs, find_signs};
use crate::load::options::Allowed;
use crate::load::plan::Plan;
use crate::load::rows::{Placeholders, StoredRows};
use crate::progress::Progress;

pub struct Step {
    pub plan: Plan,
    pub signs: Signs,
}

impl Step {
    pub fn new(plan: Plan) -> Self {
        Self {
            signs: find_signs(&plan),
            plan,
        }
    }

    pub fn of_placeholders(
        placeholders: Placeholders,
        dialect: Dialect,
        number: usize,
    ) -> Result<Self> {
        let Placeholders {
            spec, times, rows, ..
        } = placeholders;
        let plan = Plan::new(
            spec,
            dialect,
            number,
            times,
            rows,
            StoredRows::default(),
            &Progress::default(),
        )?;
        Ok(Self::new(plan))
    }
}

/// Adds them in the caller's transaction, and gives their surrogate keys in the order of their ids.
pub fn add_placeholders(
    placeholders: Placeholders,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<Vec<i64>> {
    let Step { plan, signs } = Step::of_placeholders(placeholders, database.dialect(), 0)?;
    guard::check(&plan, &signs, Allowed::default(), database)?;
    let mut added = AddedKeys::default();
    apply(&plan, &mut added, true, database, progress)?;
    let keys: Option<Vec<i64>> = plan
        .source
        .member_ids()
        .map(|member| added.get(0, member))
        .collect();
    keys.ok_or_else(|| {
        Error::database(format!(
            "a placeholder in {} got no surrogate key",
            plan.spec.table.name
        ))
        .hint("Check that no trigger changes the rows that are added.")
    })
}
