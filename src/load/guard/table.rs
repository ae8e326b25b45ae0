//! The guards against a table that would refuse the rows, or that the config misreads.

use itertools::Itertools;

use crate::dimension::{no_second_version, unfilled_columns};
use crate::error::Problem;
use crate::load::plan::Plan;

pub fn constraints(plan: &Plan) -> Vec<Problem> {
    let mut problems = Vec::new();
    // A trigger may fill them.
    if plan.spec.table.triggers.is_empty() {
        problems.extend(unfilled(plan));
    }
    if plan.tally.adds_later_versions {
        problems.extend(no_second_version(&plan.spec));
    }
    problems
}

pub fn unfilled(plan: &Plan) -> Option<Problem> {
    let columns = unfilled_columns(&plan.spec, plan.tally.adds_first_versions);
    if columns.is_empty() || plan.rows_added() == 0 {
        return None;
    }
    let names = columns.iter().map(|column| &column.name).join(", ");
    let message = format!("nothing fills NOT NULL {names} in the rows to be added");
    let hint =
        "Map it under [columns], carry it with a `default`, or give it a default in the table.";
    Some(Problem::new(message).hint(hint).at(&["columns"]))
}

/// With another spelling of the flag, every member would look expired and be added again.
pub fn foreign_flag(plan: &Plan) -> Option<Problem> {
    let flag = plan.spec.markers.current.as_ref()?;
    let found = plan.stored.foreign_flag.as_ref()?;
    let message = format!(
        "no row has {} = {}, and some have {}, which the config does not know",
        flag.column.name,
        flag.value(true).quoted(),
        found.quoted()
    );
    let hint =
        "Set history.current_value and history.expired_value to the values that the table uses.";
    Some(Problem::new(message).hint(hint).at(&["history", "flag"]))
}
