//! The database engine: the rules restated as a few set-based statements, for the database to run.
//!
//! One statement compares the source with the dimension and puts every row that is not unchanged into a temporary
//! table, the plan. Counts, guards and writes all read that. Every join is on the business key.

mod classify;
mod clock;
mod conversion;
mod reason;
mod review;
mod script;
mod server_clock;
mod signs;
mod source;
mod stored_keys;
mod terms;
mod writes;

pub use script::script;

use self::clock::Clock;
use self::source::SourceSql;
use self::terms::Terms;
use super::job::Inputs;
use super::plan::{Plan, Statements};
use super::spec::Spec;
use crate::config::Config;
use crate::database::{Database, Dialect, Query};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::progress::{Phase, Progress};

/// One load's SQL.
struct Compiled<'a> {
    spec: &'a Spec,
    terms: Terms<'a>,
    source: SourceSql,
    clock: Clock,
    /// The name of the plan's table.
    plan: String,
    keeps_unchanged: bool,
}

/// Names each setting that only the local engine has.
pub fn check_settings(config: &Config) -> Result<()> {
    let settings = [
        (
            &["history", "effective"][..],
            config.history.effective.is_some(),
        ),
        (&["source", "deleted"], config.source.deleted.is_some()),
        (&["source", "calendar"], config.source.calendar.is_some()),
        (
            &["source", "query"],
            config.source.query.is_some() && config.source.file.is_some(),
        ),
        (&["lookup"], !config.lookup.is_empty()),
        (&["parent"], config.parent.is_some()),
    ];
    let problem = |(setting, _): &(&[&str], bool)| {
        let over_a_file = if setting.ends_with(&["query"]) {
            " over a file"
        } else {
            ""
        };
        let message = format!(
            "the database engine cannot do {}{over_a_file}",
            setting.join(".")
        );
        Problem::new(message)
            .hint("Use `dimwiz run` with --engine local, or remove the setting.")
            .at(setting)
    };
    let problems: Vec<Problem> = settings
        .iter()
        .filter(|(_, is_set)| *is_set)
        .map(problem)
        .collect();
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Config, problems))
    }
}

/// Refuses a table for which the database would refuse the statements.
fn check_table(spec: &Spec, dialect: Dialect) -> Result<()> {
    // The plan's table has eight columns of its own and three for each of these, and a few more are selected.
    let most = match dialect {
        Dialect::SqlServer => 330,
        Dialect::Postgres => 530,
        Dialect::Sqlite => 650,
    };
    if spec.mapped.len() > most {
        let message = format!(
            "the database engine takes {most} columns in {}, not {}",
            dialect.name(),
            spec.mapped.len()
        );
        return Err(Error::config(message)
            .hint("Use `dimwiz run` with --engine local.")
            .at(&["columns"]));
    }
    check_mirrors(spec, dialect)
}

/// The statements copy values to previous and current columns without a look at whether they fit.
fn check_mirrors(spec: &Spec, dialect: Dialect) -> Result<()> {
    for (mapped, attribute) in spec.mapped.iter().zip(&spec.rules.attributes) {
        let mirrors = [
            ("previous_column", &attribute.previous),
            ("current_column", &attribute.current),
        ];
        for (setting, mirror) in mirrors
            .into_iter()
            .filter_map(|(setting, mirror)| Some((setting, mirror.as_ref()?)))
        {
            let column = &mapped.column;
            let needs = if !conversion::holds_all_of(&mirror.ty, &column.ty)
                || (column.nullable && !mirror.nullable)
            {
                "holds every value"
            } else if dialect == Dialect::SqlServer
                && spec.mapped[mirror.at].column.collation != column.collation
            {
                "has the collation"
            } else {
                continue;
            };
            let message = format!(
                "the database engine needs a {setting} that {needs} of {}",
                column.name
            );
            let hint = "Give both the same type and collation, or use --engine local.";
            return Err(Error::config(message)
                .hint(hint)
                .at(&["columns", &column.name, setting]));
        }
    }
    Ok(())
}

/// Where `--outputs` go, and whether the unchanged rows go there too.
pub type Listing<'a> = Option<(&'a std::path::Path, bool)>;

impl Plan {
    /// A plan that holds a few example rows, the counts of all, and the statements that apply it.
    pub(super) fn make_in_database(
        inputs: Inputs,
        step: usize,
        listing: Listing<'_>,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        let (
            Inputs {
                spec,
                times,
                reader,
                ..
            },
            dialect,
        ) = (inputs, database.dialect());
        check_table(&spec, dialect)?;
        let terms = Terms {
            spec: &spec,
            dialect,
        };
        progress.enter(Phase::ReadingSource, None);
        let (source, detour) =
            match SourceSql::in_place(terms, &reader, source::numbers_rows(&spec, database)?) {
                Ok(source) => (source, None),
                Err(detour) => (
                    SourceSql::staged(terms, times, reader, step, database, progress)?,
                    detour,
                ),
            };
        progress.enter(Phase::Classifying, None);
        let plan = dialect.temporary_table(&format!("plan{step}"));
        let keeps_unchanged = listing.is_some_and(|(_, with_unchanged)| with_unchanged);
        let compiled = Compiled {
            spec: &spec,
            terms,
            source,
            clock: Clock::fixed(terms, &times),
            plan,
            keeps_unchanged,
        };
        for statement in compiled.classification() {
            database.execute(&statement)?;
        }
        if let Some((folder, _)) = listing {
            compiled.write_outputs(folder, database)?;
        }
        let mut plan = compiled.review(step, times, database)?;
        plan.notes
            .extend(detour.map(|why| format!("the source's rows passed through dimwiz, as {why}")));
        plan.statements = Some(Statements {
            writes: compiled.writes().into_iter().map(Query::new).collect(),
            altered_member: compiled
                .altered_members()
                .map(|members| Query::new(dialect.first_rows(1, &members))),
        });
        progress.classified(&plan.tally.counts).map(|()| plan)
    }
}
