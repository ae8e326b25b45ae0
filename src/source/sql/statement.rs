//! A user's query over `source`: checked, and made to tell which line each row comes from.

use std::sync::mpsc;

use itertools::Itertools;
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use super::dialect::DIALECT;
use crate::database::Query;
use crate::error::{Error, Result};
use crate::text::suggest;

/// After these, rows need not come in the source's order.
const REORDERING: [&str; 4] = ["group", "over", "join", "union"];

pub struct CheckedQuery {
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

impl CheckedQuery {
    /// `names` are the columns of `source`.
    pub fn new(connection: &mut Connection, written: Query, names: &[String]) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        connection.authorizer(Some(move |asked: AuthContext<'_>| {
            authorize(asked.action, &sender)
        }))?;
        let (columns, origins) = result_columns(connection, &written, names)?;
        connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        let read = receiver.try_iter().collect_vec();

        let with_lines = with_lines(&written, columns.len())
            .filter(|sql| width_of(connection, sql) == Some(columns.len() + 1));
        let has_lines = with_lines.is_some();
        Ok(Self {
            has_lines,
            is_ordered: has_lines || written.is_ordered(DIALECT) || !may_reorder(&written),
            sql: with_lines.unwrap_or_else(|| written.sql.clone()),
            reads: names.iter().map(|name| read.contains(name)).collect(),
            written,
            columns,
            origins,
        })
    }

    /// The positions of the columns that pass on one of these columns of `source`.
    pub fn columns_passing_on(&self, of_source: &[usize]) -> Vec<usize> {
        let origins = self.origins.iter();
        origins
            .positions(|origin| origin.is_some_and(|at| of_source.contains(&at)))
            .collect()
    }
}

/// Allows only reading, and sends the name of each column that is read.
fn authorize(action: AuthAction<'_>, read: &mpsc::Sender<String>) -> Authorization {
    let is_allowed = match action {
        AuthAction::Read {
            table_name,
            column_name,
        } => !is_internal(table_name) && read.send(column_name.to_string()).is_ok(),
        AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => true,
        _ => false,
    };
    if is_allowed {
        Authorization::Allow
    } else {
        Authorization::Deny
    }
}

/// The result's columns, and for each the position among `names` of the one that it passes on.
fn result_columns(
    connection: &Connection,
    query: &Query,
    names: &[String],
) -> Result<(Vec<String>, Vec<Option<usize>>)> {
    let statement = connection
        .prepare(&query.sql)
        .map_err(|error| refusal(error, names))?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(only_reading());
    }
    if statement.parameter_count() != query.parameters.len() {
        return Err(
            Error::config("the query has a parameter that is not written as @NAME")
                .hint("Write it as @NAME, and give it a value with --set."),
        );
    }
    let mut columns = Vec::new();
    let mut origins = Vec::new();
    for column in statement.columns_with_metadata() {
        let origin = column.origin_name();
        columns.push(column.name().to_string());
        origins.push(names.iter().position(|name| origin == Some(name.as_str())));
    }
    Ok((columns, origins))
}

fn width_of(connection: &Connection, sql: &str) -> Option<usize> {
    Some(connection.prepare(sql).ok()?.column_count())
}

fn may_reorder(query: &Query) -> bool {
    query.tokens(DIALECT).any(|token| {
        REORDERING
            .iter()
            .any(|word| token.eq_ignore_ascii_case(word))
    })
}

fn is_internal(table: &str) -> bool {
    ["dimwiz_", "sqlite_", "pragma_", "dbstat"]
        .iter()
        .any(|start| table.to_lowercase().starts_with(start))
}

/// The query with each row's line as a last column. SQLite accepts that where the outermost
/// `SELECT` reads `source` itself.
fn with_lines(query: &Query, width: usize) -> Option<String> {
    let mut sql = String::new();
    let mut depth = 0;
    let mut is_added = false;
    for token in query.tokens(DIALECT) {
        match token {
            ";" => continue,
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if depth != 0 => {}
            _ if token.eq_ignore_ascii_case("distinct") => return None,
            _ if token.eq_ignore_ascii_case("from") && !is_added => {
                sql += ", _rowid_ ";
                is_added = true;
            }
            _ => {}
        }
        sql += token;
    }
    if query.is_ordered(DIALECT) {
        return Some(sql);
    }
    Some(format!("SELECT * FROM ({sql}\n) ORDER BY {}", width + 1))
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
