//! `dimwiz sql`: the same statements, with their transaction, lock and guards, for the database to run alone.

use super::reason::{ADDING, REJECTED, UPDATING, Why, among};
use super::server_clock::ServerClock;
use super::source::{self, SourceSql};
use super::terms::Terms;
use super::{Compiled, check_settings, check_table};
use crate::choices::{MissingAction, OnFixedChange};
use crate::config::{ConfigFile, Needs};
use crate::database::{Connection, Dialect, Query, TableName};
use crate::error::{Error, Result};
use crate::load::clock::{Moment, Times};
use crate::load::guard::FEW_MEMBERS;
use crate::load::job::{Inputs, Job};
use crate::load::missing::ALWAYS_ALLOWED;
use crate::load::read_back;
use crate::load::refusal::Allowed;
use crate::load::run::{Options, lock_timeout};
use crate::load::spec::Spec;
use crate::progress::Cancel;
use crate::source::Home;
use crate::text::printable;
use crate::value::Value;

/// Of the options, it uses the variables, `as_of` and `allowed`.
pub fn script(file: &ConfigFile, options: &Options, cancel: &Cancel) -> Result<String> {
    file.check_settled()?;
    compile(
        &file.expanded(&options.variables, Needs::All)?,
        options,
        cancel,
    )
    .map_err(|error| file.locate(error))
}

fn compile(file: &ConfigFile, options: &Options, cancel: &Cancel) -> Result<String> {
    check_settings(&file.config)?;
    let (context, at_connection) = (file.context(&options.variables, cancel), |error: Error| {
        error.at(&["dimension", "connection"])
    });
    let connection =
        Connection::parse(&file.config.dimension.connection, context).map_err(at_connection)?;
    let mut database = connection.open(cancel).map_err(at_connection)?;
    let mut home = Home {
        connection: &connection,
        database: database.as_mut(),
    };
    let times_of = |spec: &Spec| Times::new(spec, options.as_of.as_ref(), Moment::now());
    let Inputs {
        spec,
        times,
        reader,
        ..
    } = Job::resolve(0, file, context, home.again())?.open(times_of, true, context, home)?;
    check_table(&spec, database.dialect())?;

    let (dialect, numbered) = (
        database.dialect(),
        source::numbers_rows(&spec, database.as_mut())?,
    );
    let query = reader.home_query().ok_or_else(|| {
        let setting = if reader.is_file() { "file" } else { "connection" };
        Error::config(format!("a script reads only its own database, so it cannot do source.{setting}"))
            .hint("Stage the rows in a table there and name it in source.table, or use `dimwiz run --engine database`.")
            .at(&["source", setting])
    })?;
    let terms = Terms {
        spec: &spec,
        dialect,
    };
    let source =
        SourceSql::of_query(terms, &reader, &Query::new(query.with_literals(dialect)), numbered).map_err(|why| {
            Error::config(why)
                .hint("Read the source with a plain SELECT that casts its columns to the dimension's types.")
                .at(&["source"])
        })?;
    let (clock_table, plan) = (
        dialect.temporary_table("clock"),
        dialect.temporary_table("plan"),
    );
    let server_clock = ServerClock::new(terms, &clock_table, times.real.ticks(true));
    let clock = server_clock.times(options.as_of.is_some().then_some(&times));
    let compiled = Compiled {
        spec: &spec,
        terms,
        source,
        clock,
        plan: plan.clone(),
        keeps_unchanged: false,
    };

    let counts = format!(
        "SELECT p.why, CASE WHEN p.why = {} THEN MAX(p.line) ELSE COUNT(*) END AS row_count\nFROM {plan} AS p GROUP BY p.why ORDER BY p.why",
        Why::Total
    );
    let statements = |guards: Vec<(String, String)>| -> Vec<String> {
        guards
            .iter()
            .flat_map(|(condition, message)| guard(dialect, condition, message))
            .collect()
    };
    let mut guards = compiled.row_security_guards(reader.home_table.as_ref());
    guards.extend(server_clock.guard());
    guards.extend(compiled.guards(options.allowed));
    let mut beginning = dialect.begin_script(
        &spec.table,
        lock_timeout(file.config.dimension.lock_timeout),
    );
    // The script may run under a login of another language than the one for which its values were written.
    if dialect == Dialect::SqlServer && !database.reads_day_first() && !query.parameters.is_empty()
    {
        beginning.insert(0, "SET DATEFORMAT mdy".into());
    }
    let sections = [
        (
            "One transaction, in which nobody else writes to the table.",
            beginning,
        ),
        ("The clock is read once.", vec![server_clock.reading()]),
        (
            "The plan: each source row that is not unchanged, and why. c is a source value, o the stored one, x 1 where they differ.",
            compiled
                .classification()
                .into_iter()
                .map(|statement| statement.sql)
                .collect(),
        ),
        ("What was found.", vec![counts]),
        ("What stops the load.", statements(guards)),
        (
            "The writes: first the versions that exist, then those that are added.",
            compiled.writes(),
        ),
        (
            "That the table holds what was written.",
            statements(compiled.write_guards()),
        ),
        (
            "Done.",
            vec![
                format!("DROP TABLE {plan}"),
                format!("DROP TABLE {clock_table}"),
                "COMMIT".into(),
            ],
        ),
    ];
    let section = |(title, statements): (&str, Vec<String>)| {
        format!("-- {title}\n{};\n", statements.join(";\n\n"))
    };
    let heading = format!(
        "The load of {} by {}, for {}. Make it again when either changes.",
        spec.table.name,
        file.path.display(),
        dialect.name()
    );
    let sections: Vec<String> = sections
        .into_iter()
        .filter(|(_, statements)| !statements.is_empty())
        .map(section)
        .collect();
    let script = format!("-- {}\n\n{}", printable(&heading), sections.join("\n"));
    dialect.check_names(&script).map(|()| script)
}

impl Compiled<'_> {
    /// The script may run under another login than the one that made it.
    fn row_security_guards(&self, source: Option<&TableName>) -> Vec<(String, String)> {
        let dialect = self.terms.dialect;
        if dialect != Dialect::Postgres || !self.spec.guard.refuses_row_security {
            return Vec::new();
        }
        let mut tables = vec![&self.spec.table.name];
        if self.spec.rules.missing != MissingAction::Keep {
            tables.extend(source);
        }
        let guard = |table: &TableName| {
            let condition = format!(
                "row_security_active({})",
                dialect.literal(&Value::text(dialect.table(table)))
            );
            (
                condition,
                format!("row security on {table} applies to this login (guard.row_security)"),
            )
        };
        tables.into_iter().map(guard).collect()
    }

    fn write_guards(&self) -> Vec<(String, String)> {
        let mut guards = Vec::new();
        if let Some(members) = self.altered_members() {
            let message = format!(
                "{} alters what the load writes",
                read_back::culprits(self.spec)
            );
            guards.push((format!("EXISTS (SELECT {members})"), message));
        }
        if let Some(keys) = read_back::repeated_keys(self.spec, self.terms.dialect) {
            let adds = format!(
                "EXISTS (SELECT 1 FROM {} AS p WHERE {})",
                self.plan,
                among(ADDING)
            );
            guards.push((
                format!("{adds} AND EXISTS (SELECT {keys})"),
                "a surrogate key would come twice".into(),
            ));
        }
        guards
    }

    /// Each condition that refuses the data, with its message.
    fn guards(&self, allowed: Allowed) -> Vec<(String, String)> {
        let (spec, plan) = (self.spec, &self.plan);
        let rows = |reasons: &[Why]| {
            format!(
                "(SELECT COUNT(*) FROM {plan} AS p WHERE {})",
                among(reasons)
            )
        };
        let mut guards = vec![
            (
                format!("{} > {}", rows(REJECTED), spec.max_rejected),
                format!(
                    "more rows are rejected than source.max_rejected ({})",
                    spec.max_rejected
                ),
            ),
            (
                format!("{} > 0", rows(&[Why::Conflict])),
                "rows have the same key and different values (source.duplicates)".into(),
            ),
        ];
        if spec.rules.on_fixed_change == OnFixedChange::Fail {
            guards.push((
                format!("{} > 0", rows(&[Why::Fixed, Why::Dropped])),
                "a fixed column would change (fixed.on_change)".into(),
            ));
        }
        guards.extend(self.foreign_flags().map(|flags| {
            (
                format!("EXISTS (SELECT {flags})"),
                "the table has other flags than history.current_value".into(),
            )
        }));
        if let Some(problem) = spec.no_second_version() {
            guards.push((
                format!("{} > 0", rows(&[Why::Returns, Why::Next])),
                problem.message,
            ));
        }
        let current = self.count_of_current_members();
        if spec.guard.is_enabled && !allowed.mass_change {
            guards.extend(self.sign_guards());
            if let Some(most) = spec.guard.max_percent {
                let message =
                    format!("more than {most}% of the members would change (guard.max_percent)");
                guards.push((
                    format!("{} * 100.0 > {most:?} * ({current})", rows(UPDATING)),
                    message,
                ));
            }
        }
        if spec.rules.missing != MissingAction::Keep && !allowed.missing {
            let (missing, read) = (
                rows(&[Why::Missing]),
                format!(
                    "(SELECT p.line FROM {plan} AS p WHERE {})",
                    among(&[Why::Total])
                ),
            );
            let too_many = format!(
                "{missing} > {ALWAYS_ALLOWED} AND {missing} * 100.0 > ({current}) * CASE WHEN {missing} > {FEW_MEMBERS} THEN {:?} ELSE {:?} END",
                spec.max_missing_percent,
                spec.max_missing_percent.max(50.0)
            );
            let condition = format!(
                "{missing} > 0 AND ({read} = 0 OR {} > 0 OR ({too_many}))",
                rows(&[Why::Keyless])
            );
            guards.push((
                condition,
                "members are missing from a source that looks incomplete (--allow-missing)".into(),
            ));
        }
        guards
    }
}

/// Ends the transaction, so that nothing is written even by a client that goes on after an error.
fn guard(dialect: Dialect, condition: &str, message: &str) -> Vec<String> {
    // THROW and RAISE take one plain literal, and THROW reads a % as a format.
    let message = format!("dimwiz: {}; nothing was written", printable(message));
    let message = if dialect == Dialect::SqlServer {
        message.replace('%', "%%").replace('$', "_")
    } else {
        message
    };
    let text = |text: &str| dialect.literal(&Value::text(text));
    match dialect {
        Dialect::SqlServer => vec![format!(
            "IF {condition}\n  THROW 50000, {}, 1",
            text(&message)
        )],
        // DO takes one literal, and a name in the condition may hold a backslash.
        Dialect::Postgres => {
            let block = format!(
                "BEGIN IF ({condition}) THEN RAISE EXCEPTION USING MESSAGE = {}; END IF; END",
                text(&message)
            );
            vec![format!(
                "DO E'{}'",
                block.replace('\\', "\\\\").replace('\'', "''")
            )]
        }
        // Only a trigger can raise an error here. The rollback takes the plan's table with it, which every write reads.
        Dialect::Sqlite => vec![
            "CREATE TABLE temp.dimwiz_guard (refuses)".into(),
            format!(
                "CREATE TEMP TRIGGER dimwiz_guard BEFORE INSERT ON dimwiz_guard BEGIN SELECT RAISE(ROLLBACK, {}); END",
                text(&message)
            ),
            format!("INSERT INTO temp.dimwiz_guard SELECT 1 WHERE {condition}"),
            "DROP TABLE temp.dimwiz_guard".into(),
        ],
    }
}
