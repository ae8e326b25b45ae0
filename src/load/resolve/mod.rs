//! Resolving a config against its table and source. Every problem is found in one pass.

mod derived;
mod history;

pub use derived::is_carried_unless_named;

use super::spec::{Guard, Mapped, Spec};
use crate::choices::{Detect, Role};
use crate::config::{ColumnConfig, Config, Literal};
use crate::database::{Column, Database, Table, find_table};
use crate::error::{Error, ErrorKind, Problem, Result, all};
use crate::rules::{Attribute, Rules};
use crate::text::{matches_loosely, suggest};
use crate::value::{Kind, Spelling, Value};

/// All that keeps a config from loading this table from a source with these columns.
pub fn problems(config: &Config, table: &Table, source_columns: &[String]) -> Vec<Problem> {
    let errors = [
        resolve(config, table).err(),
        check_source_columns(config, source_columns).err(),
    ];
    errors
        .into_iter()
        .flatten()
        .flat_map(|error| error.problems)
        .collect()
}

/// The config's variables must have been filled in.
pub fn resolve_in(config: &Config, database: &mut dyn Database) -> Result<Spec> {
    let table = find_table(database, &config.dimension.table)
        .map_err(|error| error.at(&["dimension", "table"]))?;
    let spec = resolve(config, &table)?;
    database
        .check_unmasked(&spec.select_stored(database.dialect()))
        .map_err(|error| error.at(&["dimension", "table"]))?;
    Ok(spec)
}

fn resolve(config: &Config, table: &Table) -> Result<Spec> {
    let mut resolver = Resolver {
        config,
        table,
        problems: Vec::new(),
        taken: Vec::new(),
    };
    let spec = resolver.spec();
    unless_any(resolver.problems).map(|()| spec)
}

pub fn check_source_columns(config: &Config, source_columns: &[String]) -> Result<()> {
    let check = |(name, setting): (&str, Vec<String>)| {
        source_position(name, source_columns)
            .map_err(|error| error.at(&setting.iter().map(String::as_str).collect::<Vec<_>>()))
    };
    all(config.source_needs().into_iter().map(check)).map(drop)
}

pub fn source_position(name: &str, source_columns: &[String]) -> Result<usize> {
    let names = source_columns.iter().map(String::as_str);
    match matches_loosely(name, names.clone())[..] {
        [at] => Ok(at),
        [] => {
            Err(Error::config(format!("the source has no column `{name}`"))
                .hint(suggest(name, names)))
        }
        [first, second, ..] => {
            let message = format!(
                "the source has `{name}` twice, as columns {} and {}",
                first + 1,
                second + 1
            );
            Err(Error::config(message).hint("Rename or remove one of them."))
        }
    }
}

fn unless_any(problems: Vec<Problem>) -> Result<()> {
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Config, problems))
    }
}

struct Resolver<'a> {
    pub config: &'a Config,
    pub table: &'a Table,
    problems: Vec<Problem>,
    /// The columns that have a job, each with the setting that gave it.
    pub taken: Vec<(String, String)>,
}

impl Resolver<'_> {
    pub fn refuse(
        &mut self,
        setting: &[&str],
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.problems
            .push(Problem::new(message).hint(hint).at(setting));
    }

    /// Finds the column that a setting names, and keeps it from other settings.
    pub fn take(&mut self, setting: &[&str], name: &str) -> Option<Column> {
        let table = self.table;
        let Some(column) = table.column(name) else {
            let hint = suggest(
                name,
                table.columns.iter().map(|column| column.name.as_str()),
            );
            self.refuse(
                setting,
                format!("{} has no column `{name}`", table.name),
                hint,
            );
            return None;
        };
        let by = setting.join(".");
        if let Some((_, other)) = self.taken.iter().find(|(taken, _)| *taken == column.name) {
            let message = format!("column {} is used by both {other} and {by}", column.name);
            self.refuse(
                setting,
                message,
                "A column has one job: remove it from one of them.",
            );
            return None;
        }
        if column.computed {
            self.refuse(
                setting,
                format!("the database computes column {}", column.name),
                "Leave it out of the config.",
            );
        }
        self.taken.push((column.name.clone(), by));
        Some(column.clone())
    }

    /// As [`Self::take`], for an optional setting whose column must be of a certain kind.
    pub fn take_as(
        &mut self,
        setting: &[&str],
        name: Option<&str>,
        kind: &str,
        is_kind: fn(&Column) -> bool,
    ) -> Option<Column> {
        let column = self.take(setting, name?)?;
        if !is_kind(&column) {
            let ty = if column.ty.name.is_empty() {
                "no declared type".into()
            } else {
                format!("type {}", column.ty)
            };
            let message = format!(
                "{} needs {kind} column, and {} has {ty}",
                setting.join("."),
                column.name
            );
            self.refuse(
                setting,
                message,
                "Choose another column, or change its type.",
            );
        }
        Some(column).filter(is_kind)
    }

    pub fn take_time(&mut self, setting: &[&str], name: Option<&str>) -> Option<Column> {
        self.take_as(setting, name, "a date or timestamp", |column| {
            column.ty.is_time()
        })
    }

    pub fn take_integer(&mut self, setting: &[&str], name: Option<&str>) -> Option<Column> {
        self.take_as(setting, name, "an integer", |column| column.ty.is_integer())
    }

    pub fn literal(
        &mut self,
        setting: &[&str],
        literal: &Literal,
        column: &Column,
    ) -> Option<Value<'static>> {
        let value = literal.to_value();
        let fault = match column.ty.convert(value.clone(), &Spelling::default()) {
            Ok(value) if value.is_null() && !column.nullable => {
                format!("is NULL, and column {} is NOT NULL", column.name)
            }
            Ok(value) => return Some(value),
            Err(misfit) => format!(
                "does not fit column {}: {} {}",
                column.name,
                value.quoted(),
                misfit.0
            ),
        };
        self.refuse(
            setting,
            format!("{} {fault}", setting.join(".")),
            format!("Give a value of type {}.", column.ty),
        );
        None
    }

    fn spec(&mut self) -> Spec {
        let config = self.config;
        if self.table.is_view {
            let hint = "Name the table under it; a load locks and writes a table.";
            self.refuse(
                &["dimension", "table"],
                format!("{} is a view", self.table.name),
                hint,
            );
        }
        let mut columns: Vec<_> = config
            .columns
            .iter()
            .filter_map(|(name, column)| self.mapped(name, column))
            .collect();
        columns.sort_by_key(|(mapped, _)| mapped.role != Role::Key);
        let (mapped, attributes): (Vec<Mapped>, _) = columns.into_iter().unzip();
        self.check_roles();
        let (markers, first_start) = self.markers();
        let slice = config.dimension.slice.iter().filter_map(|(name, literal)| {
            let setting = ["dimension", "slice", name];
            let column = self.take(&setting, name)?;
            self.literal(&setting, literal, &column)
                .map(|value| (column, value))
        });
        let mut spec = Spec {
            parent: None,
            slice: slice.collect(),
            created: self.take_time(&["audit", "created"], config.audit.created.as_deref()),
            updated: self.take_time(&["audit", "updated"], config.audit.updated.as_deref()),
            surrogate_key: self.surrogate_key(),
            table: self.table.clone(),
            key_count: mapped
                .iter()
                .filter(|mapped| mapped.role == Role::Key)
                .count(),
            named_count: 0,
            trims_keys: config.source.is_trimmed(),
            mapped,
            rules: Rules {
                attributes,
                duplicates: config.source.duplicates,
                on_fixed_change: config.fixed.on_change,
                all_versions: config.changing.all_versions,
                detect: config.inferred.detect,
                adds_placeholders: false,
                missing: config.missing.action,
                is_dated: config.history.effective.is_some(),
                holds: self.holds(),
                has_start: markers.start.is_some(),
                has_end: markers.end.is_some(),
                end_gap: markers.end_gap,
                first_start,
            },
            markers,
            as_of: config.history.as_of,
            clock: self.clock(),
            max_days_ahead: config.history.max_days_ahead.unwrap_or(2),
            guard: Guard {
                is_enabled: config.guard.enabled != Some(false),
                max_percent: self.percent("guard", config.guard.max_percent),
                refuses_row_security: config.guard.row_security != Some(false),
            },
            max_rejected: config.source.max_rejected,
            max_missing_percent: self
                .percent("missing", config.missing.max_percent)
                .unwrap_or(20.0),
            effective: config.history.effective.clone(),
            deleted: config
                .source
                .deleted
                .as_ref()
                .map(|deleted| (deleted.column.clone(), deleted.value.to_value())),
        };
        self.add_mirrors(&mut spec);
        self.link_parent(&mut spec);
        self.carry_the_rest(&mut spec);
        spec
    }

    fn percent(&mut self, section: &str, percent: Option<f64>) -> Option<f64> {
        if percent.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            let message = format!("{section}.max_percent is not from 0 to 100");
            self.refuse(
                &[section, "max_percent"],
                message,
                "Give a share such as 20.",
            );
        }
        percent
    }

    fn mapped(&mut self, name: &str, config: &ColumnConfig) -> Option<(Mapped, Attribute)> {
        let column = self.take(&["columns", name], name)?;
        let role = config.role;
        if role == Role::Reset {
            if *config != Role::Reset.into() {
                let message =
                    format!("{name} is left to the database, so it has no other settings");
                self.refuse(
                    &["columns", name],
                    message,
                    "Remove them, or choose another role.",
                );
            }
            return None;
        }
        if role == Role::Carried && config.from.is_some() {
            let hint = "Remove `from`, or choose another role.";
            self.refuse(
                &["columns", name],
                format!("{name} is carried, so it has no source column"),
                hint,
            );
        }
        if matches!(column.ty.kind, Kind::Other { .. }) && (role == Role::Key || role.is_tracked())
        {
            let message = format!(
                "{name} has type {}, whose values dimwiz cannot compare",
                column.ty
            );
            self.refuse(
                &["columns", name],
                message,
                "Make it \"untracked\" or \"carried\", or leave it out.",
            );
        }
        if column.identity && (role != Role::Key || self.has_role(Role::Historical)) {
            let message =
                format!("{name} is the surrogate key, which is different in every version");
            self.refuse(
                &["columns", name],
                message,
                "Leave it out of [columns]; the database numbers it.",
            );
        }
        let constant = self.constant(name, config, &column);
        let mut literal = |setting, literal: &Option<Literal>| {
            self.literal(&["columns", name, setting], literal.as_ref()?, &column)
        };
        let default = literal("default", &config.default).or(constant);
        let attribute = Attribute {
            role,
            placeholder: literal("placeholder", &config.placeholder).map(Into::into),
            ..Attribute::default()
        };
        Some((
            Mapped {
                column,
                role,
                default,
                source_column: config.source_column(name).map(Into::into),
            },
            attribute,
        ))
    }

    fn constant(
        &mut self,
        name: &str,
        config: &ColumnConfig,
        column: &Column,
    ) -> Option<Value<'static>> {
        let (setting, literal) = (["columns", name, "value"], config.value.as_ref()?);
        if config.from.is_some() || config.default.is_some() {
            self.refuse(
                &setting,
                format!("{name} is a constant, so it has no `from` or `default`"),
                "Remove them, or `value`.",
            );
        }
        self.literal(&setting, literal, column)
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.config
            .columns
            .values()
            .any(|column| column.role == role)
    }

    fn check_roles(&mut self) {
        if !self.has_role(Role::Key) {
            self.refuse(
                &["columns"],
                "no column is the business key",
                "Give at least one column the role \"key\".",
            );
        }
        if self.config.inferred.detect == Detect::AllNull
            && !self
                .config
                .columns
                .values()
                .any(|each| each.role.is_tracked())
        {
            let message = "\"all-null\" needs a fixed, changing or historical column to find NULL";
            self.refuse(
                &["inferred", "detect"],
                message,
                "Map such a column, or detect placeholders by a flag.",
            );
        }
    }

    fn surrogate_key(&mut self) -> Option<Column> {
        let is_free = |column: &&Column| {
            column.identity && self.taken.iter().all(|(taken, _)| *taken != column.name)
        };
        match self.config.dimension.surrogate_key.as_deref() {
            None => self.table.columns.iter().find(is_free).cloned(),
            named => self.take_integer(&["dimension", "surrogate_key"], named),
        }
    }
}
