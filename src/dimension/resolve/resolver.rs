//! Handing out the table's columns to the settings that name them, and collecting the problems.

use crate::config::{Config, Literal};
use crate::database::{Column, Table};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::text::suggest;
use crate::value::{Spelling, Value};

pub struct Resolver<'a> {
    pub config: &'a Config,
    pub table: &'a Table,
    problems: Vec<Problem>,
    /// The columns that have a job, each with the setting that gave it.
    pub taken: Vec<(String, String)>,
}

impl<'a> Resolver<'a> {
    pub fn new(config: &'a Config, table: &'a Table) -> Self {
        Self {
            config,
            table,
            problems: Vec::new(),
            taken: Vec::new(),
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.problems.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Config, self.problems))
    }

    pub fn is_free(&self, column: &Column) -> bool {
        self.taken.iter().all(|(taken, _)| *taken != column.name)
    }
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
            Err(error) => format!(
                "does not fit column {}: {} {}",
                column.name,
                value.quoted(),
                error.0
            ),
        };
        self.refuse(
            setting,
            format!("{} {fault}", setting.join(".")),
            format!("Give a value of type {}.", column.ty),
        );
        None
    }

    pub fn percent(&mut self, section: &str, percent: Option<f64>) -> Option<f64> {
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
}
