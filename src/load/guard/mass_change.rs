//! The guard against a bad extract: a sign of one in most members, or more changes than the config
//! allows.

use super::signs::{FEW_MEMBERS, Sign, SignCount, Signs};
use crate::dimension::Spec;
use crate::error::{Guarded, Problem};
use crate::load::plan::Plan;
use crate::text::{count, counted};

const CONSENT: &str = "If the changes are real, run with --allow-mass-change.";

pub fn problems(plan: &Plan, signs: &Signs) -> Vec<Problem> {
    if !plan.spec.guard.is_enabled {
        return Vec::new();
    }
    let widespread = signs.iter().filter(|(_, seen)| is_widespread(seen));
    let problems = widespread
        .map(|(sign, seen)| describe_sign(&plan.spec, *sign, seen))
        .chain(too_many_changes(plan));
    problems
        .map(|problem| Problem {
            guard: Some(Guarded::MassChange),
            ..problem
        })
        .collect()
}

/// For lookalike keys that are too few to stop the load.
pub fn lookalike_warning(signs: &Signs) -> Option<String> {
    let seen = signs
        .get(&Sign::LookalikeKey)
        .filter(|seen| !is_widespread(seen))?;
    Some(format!(
        "{} added under a key that differs from a stored one only in case, spaces or leading zeros: {}",
        counted(seen.members, "member"),
        seen.examples.join("; ")
    ))
}

fn is_widespread(seen: &SignCount) -> bool {
    seen.members > FEW_MEMBERS && seen.members * 2 > seen.among
}

fn describe_sign(spec: &Spec, sign: Sign, seen: &SignCount) -> Problem {
    let share = format!(
        "{} of the {}",
        count(seen.members),
        count(seen.among.max(seen.members))
    );
    let mut message = match sign {
        Sign::LostValue(at) => format!(
            "{} would lose its value in {share} members that have one",
            spec.mapped[at].column.name
        ),
        Sign::Respelled(at) => format!(
            "{} differs only in case, spaces or leading zeros in {share} members that have a value",
            spec.mapped[at].column.name
        ),
        Sign::LookalikeKey => format!(
            "{share} keys are new, but differ from stored ones only in case, spaces or leading zeros"
        ),
    };
    if !seen.examples.is_empty() {
        message += &format!(", such as {}", seen.examples.join("; "));
    }
    Problem::new(message).hint(format!("Check how the source was exported. {CONSENT}"))
}

fn too_many_changes(plan: &Plan) -> Option<Problem> {
    let most = plan.spec.guard.max_percent?;
    let tally = &plan.tally;
    let percent = tally.changed_members as f64 * 100.0 / tally.current_members.max(1) as f64;
    if percent <= most {
        return None;
    }
    let message = format!(
        "the load would change {}, {percent:.1}% of the {} current ones, and guard.max_percent is {most}",
        counted(tally.changed_members, "member"),
        count(tally.current_members)
    );
    Some(Problem::new(message).hint(format!("Check that this is the right source. {CONSENT}")))
}
