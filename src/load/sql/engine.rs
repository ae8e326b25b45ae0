//! Planning a load in the database.

use std::path::Path;

use super::clock::SqlTimes;
use super::compiled::Compiled;
use super::limits::check_table;
use super::source::{self, SourceSql};
use super::terms::Terms;
use crate::database::{Database, Query};
use crate::error::Result;
use crate::load::guard::{Signs, find_signs};
use crate::load::plan::{Plan, Statements};
use crate::load::read::OpenLoad;
use crate::progress::{Phase, Progress};

/// Where `--outputs` go, and whether the unchanged rows go there too.
pub type Listing<'a> = Option<(&'a Path, bool)>;

/// Gives a plan that holds a few example rows, the counts of all, and the statements that apply it.
pub fn plan(
    load: OpenLoad,
    step: usize,
    listing: Listing<'_>,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<(Plan, Signs)> {
    let OpenLoad {
        spec,
        times,
        reader,
        ..
    } = load;
    let dialect = database.dialect();
    check_table(&spec, dialect)?;
    let terms = Terms {
        spec: &spec,
        dialect,
    };
    progress.enter(Phase::ReadingSource, None);
    let mut note = None;
    let source = match SourceSql::in_place(terms, &reader, source::numbers_rows(&spec, database)?) {
        Ok(source) => source,
        Err(why) => {
            note = why.map(|why| format!("the source's rows passed through dimwiz, as {why}"));
            SourceSql::staged(terms, times, reader, step, database, progress)?
        }
    };

    progress.enter(Phase::Classifying, None);
    let compiled = Compiled {
        spec: &spec,
        terms,
        source,
        clock: SqlTimes::fixed(terms, &times),
        plan: dialect.temporary_table(&format!("plan{step}")),
        keeps_unchanged: listing.is_some_and(|(_, with_unchanged)| with_unchanged),
    };
    for statement in compiled.classification() {
        database.execute(&statement)?;
    }
    if let Some((folder, _)) = listing {
        compiled.write_outputs(folder, database)?;
    }

    let mut plan = compiled.plan_examples(step, times, database)?;
    let signs_in_examples = find_signs(&plan);
    let writes = compiled.count(&mut plan.tally, database)?;
    let signs = compiled.count_signs(&plan.tally, signs_in_examples, database)?;
    plan.statements = Some(Statements {
        writes: compiled.writes().into_iter().map(Query::new).collect(),
        rows_added: writes.added,
        rows_updated: writes.updated,
        altered_member: compiled
            .altered_members()
            .map(|members| Query::new(dialect.first_rows(1, &members))),
        note,
    });
    progress.classified(&plan.tally.counts)?;
    Ok((plan, signs))
}
