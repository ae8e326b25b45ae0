//! A user's query over `source`: checked, and made to tell which line each row comes from.

use std::sync::mpsc;

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use crate::database::{Dialect, Query};
use crate::error::{Error, Result};
use crate::text::suggest;

pub struct Checked {
    pub written: Query,
    /// What is run. With `has_lines`, it has the line as a further column.
    pub sql: String,
    pub has_lines: bool,
    pub is_ordered: bool,
    pub columns: Vec<String>,
    /// For each column, the one of `source` that it passes on.
    pub origins: Vec<Option<usize>>,
    /// For each column of `source`, whether the query reads it.
    pub reads: Vec<bool>,
}

impl Checked {
    pub fn new(link: &mut Connection, written: Query, names: &[String]) -> Result<Self> {
        let (note, read) = mpsc::channel();
        link.authorizer(Some(move |asked: AuthContext<'_>| match asked.action {
            AuthAction::Read {
                table_name,
                column_name,
            } if !is_internal(table_name) => note
                .send(column_name.to_string())
                .map_or(Authorization::Deny, |()| Authorization::Allow),
            AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => {
                Authorization::Allow
            }
            _ => Authorization::Deny,
        }))?;
        let (columns, origins): (Vec<_>, Vec<_>) = {
            let statement = link
                .prepare(&written.sql)
                .map_err(|error| refusal(error, names))?;
            if !statement.readonly() || statement.column_count() == 0 {
                return Err(only_reading());
            }
            if statement.parameter_count() != written.parameters.len() {
                return Err(Error::config(
                    "the query has a parameter that is not written as @NAME",
                )
                .hint("Write it as @NAME, and give it a value with --set."));
            }
            let position =
                |origin: Option<&str>| names.iter().position(|name| Some(name.as_str()) == origin);
            let columns = statement.columns_with_metadata();
            columns
                .map(|column| (column.name().to_string(), position(column.origin_name())))
                .unzip()
        };
        link.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        let read: Vec<String> = read.try_iter().collect();
        let with_lines = with_lines(&written, columns.len()).filter(|sql| {
            link.prepare(sql)
                .is_ok_and(|statement| statement.column_count() == columns.len() + 1)
        });
        let reorders = |token: &str| {
            ["group", "over", "join", "union"]
                .iter()
                .any(|w| token.eq_ignore_ascii_case(w))
        };
        Ok(Self {
            has_lines: with_lines.is_some(),
            is_ordered: with_lines.is_some()
                || written.is_ordered(Dialect::Sqlite)
                || !written.tokens(Dialect::Sqlite).any(reorders),
            sql: with_lines.unwrap_or_else(|| written.sql.clone()),
            reads: names.iter().map(|name| read.contains(name)).collect(),
            written,
            columns,
            origins,
        })
    }
}

fn is_internal(table: &str) -> bool {
    ["dimwiz_", "sqlite_", "pragma_", "dbstat"]
        .iter()
        .any(|start| table.to_lowercase().starts_with(start))
}

/// SQLite accepts this where the outermost `SELECT` reads `source` itself.
fn with_lines(query: &Query, width: usize) -> Option<String> {
    let (mut depth, mut sql, mut is_added) = (0, String::new(), false);
    for token in query.tokens(Dialect::Sqlite).filter(|token| *token != ";") {
        depth += i32::from(token == "(") - i32::from(token == ")");
        if depth == 0 && token.eq_ignore_ascii_case("distinct") {
            return None;
        }
        if depth == 0
            && token.eq_ignore_ascii_case("from")
            && !std::mem::replace(&mut is_added, true)
        {
            sql += ", _rowid_ ";
        }
        sql += token;
    }
    let is_ordered = query.is_ordered(Dialect::Sqlite);
    Some(if is_ordered {
        sql
    } else {
        format!("SELECT * FROM ({sql}\n) ORDER BY {}", width + 1)
    })
}

fn only_reading() -> Error {
    Error::config("the query does more than read `source`")
        .hint("Write one SELECT over the table `source`.")
}

fn refusal(error: rusqlite::Error, names: &[String]) -> Error {
    let cause = match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        error => error.to_string(),
    };
    if cause.contains("not authorized") || cause.ends_with("is prohibited") {
        return only_reading();
    }
    let hint = match cause.strip_prefix("no such column: ") {
        Some(name) => {
            let name = name.split(" - ").next().unwrap_or(name).trim_matches('"');
            suggest(name, names.iter().map(String::as_str))
                + " A name with spaces goes in double quotes."
        }
        None => "Write one SELECT in SQLite's SQL. Its only table is `source`.".into(),
    };
    Error::config(format!("SQLite cannot run the query: {cause}")).hint(hint)
}
