//! A step of a run: a plan for one table, and the signs that the guards weigh.

use crate::database::Dialect;
use crate::error::Result;
use crate::load::guard::{Signs, find_signs};
use crate::load::plan::Plan;
use crate::load::rows::{Placeholders, StoredRows};
use crate::progress::{Cancel, Progress};

pub struct Step {
    pub plan: Plan,
    pub signs: Signs,
}

impl Step {
    pub fn of_placeholders(
        placeholders: Placeholders,
        dialect: Dialect,
        number: usize,
        cancel: &Cancel,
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
            &Progress::unwatched(cancel),
        )?;
        let signs = find_signs(&plan, cancel)?;
        Ok(Self { plan, signs })
    }
}
