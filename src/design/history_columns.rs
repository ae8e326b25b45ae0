//! History columns for a table that has one row for each member.

use super::names::{HISTORY_COLUMNS, Names};
use super::shape::Shape;
use super::{Design, indexes};
use crate::choices::Role;
use crate::config::{Config, Context, History};
use crate::database::{self, Column, Database, Dialect, Query, Table};
use crate::error::{Error, Result};
use crate::value::{Kind, Value, time};

/// 1900-01-01, so that every fact so far finds its member.
const EXISTING_START: Value<'static> = Value::Timestamp(-25_567 * time::DAY);

/// The new columns' defaults make the existing rows current, with no UPDATE to set off a trigger.
pub fn add_history(config: &Config, context: Context<'_>) -> Result<Design> {
    let mut database = database::connect(&config.dimension.connection, context)?;
    let (table, dialect) = (
        database::find_table(database.as_mut(), &config.dimension.table)?,
        database.dialect(),
    );
    if table.is_view {
        return Err(Error::config(format!("{} is a view", table.name))
            .hint("Add the columns to the table behind it."));
    }
    let business_key = config
        .columns
        .iter()
        .filter(|(_, column)| column.role == Role::Key)
        .map(|(name, _)| name);
    if business_key.clone().next().is_none() {
        return Err(
            Error::config("no business key is marked").hint("Mark it under Table and keys.")
        );
    }
    let keys: Vec<&Column> = business_key
        .chain(config.dimension.slice.keys())
        .filter_map(|name| table.column(name))
        .collect();
    refuse_repeats(database.as_mut(), &table, &keys)?;

    let (mut names, mut statements) = (
        Names::new(dialect, table.columns.iter().map(|each| &*each.name)),
        Vec::new(),
    );
    let mut add = |wanted: &str, shape: Shape, default: Option<Value<'_>>| {
        let rule = default.map_or("NULL".into(), |value| {
            format!("NOT NULL DEFAULT {}", dialect.literal(&value))
        });
        let (name, table) = (names.take(wanted), dialect.table(&table.name));
        statements.push(format!(
            "ALTER TABLE {table}\n  ADD {} {} {rule}",
            dialect.quote(&name),
            shape.sql(dialect)
        ));
        name
    };
    let [start, end, flag] = HISTORY_COLUMNS;
    let chosen = config
        .history
        .start
        .as_ref()
        .and_then(|name| table.column(name))
        .map(|column| column.name.clone());
    let start = chosen.unwrap_or_else(|| add(start, Shape::Timestamp, Some(EXISTING_START)));
    let (end, flag) = (
        add(end, Shape::Timestamp, None),
        add(flag, Shape::Bool, Some(Value::Bool(true))),
    );

    let mut warnings = obstacles(&table, &keys);
    let is_unbounded =
        |column: &&&Column| matches!(&column.ty.kind, Kind::Text(text) if text.max.is_none());
    if let Some(column) = keys
        .iter()
        .find(is_unbounded)
        .filter(|_| dialect == Dialect::SqlServer)
    {
        warnings.push(format!(
            "No index is made, since {} is {}.",
            column.name, column.ty
        ));
    } else {
        let all: Vec<&str> = keys.iter().map(|column| &*column.name).collect();
        let nullable: Vec<&str> = keys
            .iter()
            .filter(|column| column.nullable)
            .map(|column| &*column.name)
            .collect();
        statements.extend(indexes::of_history(
            dialect,
            &table.name,
            &all,
            &nullable,
            [&start, &flag],
        ));
    }
    let (start, end, flag) = (Some(start), Some(end), Some(flag));
    let history = History {
        start,
        end,
        flag,
        current_value: None,
        expired_value: None,
        open_end: None,
        ..config.history.clone()
    };
    Ok(Design {
        statements,
        warnings,
        config: Config {
            history,
            ..config.clone()
        },
    })
}

fn refuse_repeats(database: &mut dyn Database, table: &Table, keys: &[&Column]) -> Result<()> {
    let dialect = database.dialect();
    let present: Vec<String> = keys
        .iter()
        .map(|key| format!("{} IS NOT NULL", dialect.quote(&key.name)))
        .collect();
    let (list, name, present) = (
        dialect.column_list(keys),
        dialect.table(&table.name),
        present.join(" AND "),
    );
    let select = format!("{list} FROM {name} WHERE {present} GROUP BY {list} HAVING count(*) > 1");
    let Some(row) = database
        .rows(&Query::new(dialect.first_rows(1, &select)))?
        .pop()
    else {
        return Ok(());
    };
    let key: Vec<String> = keys
        .iter()
        .zip(row)
        .map(|(key, value)| format!("{} = {}", key.name, value.quoted()))
        .collect();
    Err(Error::data(format!("several rows have {}, and only one could be current", key.join(", ")))
        .hint("Check the business key. If the rows are versions, choose the columns that tell them apart."))
}

/// Foreign keys may rest on these indexes, so dropping them is left to the user.
fn obstacles(table: &Table, keys: &[&Column]) -> Vec<String> {
    let is_key = |name: &String| keys.iter().any(|key| key.name == *name);
    let unique = table
        .indexes
        .iter()
        .filter(|index| index.is_unique && !index.is_filtered);
    let indexes = unique
        .filter(|index| index.columns.iter().all(is_key))
        .map(|index| &index.name);
    let identity = keys.iter().filter(|key| key.identity).map(|key| &key.name);
    let warning = |name| {
        format!(
            "{name} allows a member only one row. Historical changes fail until you drop that constraint."
        )
    };
    indexes.chain(identity).take(1).map(warning).collect()
}
