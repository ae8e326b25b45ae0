//! One member's versions.

use itertools::Itertools;

use crate::config::{ConfigFile, Context, Needs};
use crate::database::Column;
use crate::dimension::{Dimension, Opened, Timeline};
use crate::error::{Error, Result};
use crate::text::counted;
use crate::value::{OwnedCell, Spelling, Value};

/// `key` has a value for each key column, in the config's order. Gives the table's name too.
pub fn member_history(
    file: &ConfigFile,
    context: Context<'_>,
    key: &[String],
) -> Result<(String, Timeline)> {
    let file = &file.expanded(context.variables, Needs::Table)?;
    let Opened {
        mut database, spec, ..
    } = Opened::new(file, context)?;
    if key.len() != spec.key_count {
        let columns = counted(spec.key_count as u64, "column");
        let message = format!(
            "the business key has {columns}, and the call gives {}",
            key.len()
        );
        let names = spec.keys().iter().map(|key| &key.column.name).join(", ");
        return Err(Error::config(message).hint(format!("Give a value for each of: {names}.")));
    }

    let dialect = database.dialect();
    let mut query = spec.select_stored(dialect);
    let mut cells = Vec::new();
    for (mapped, text) in spec.keys().iter().zip(key) {
        let value = key_value(&mapped.column, text)?;
        let condition = query.equals(dialect, &mapped.column, &value);
        let is_first = cells.is_empty() && spec.slice.is_empty();
        let keyword = if is_first { "WHERE" } else { "AND" };
        query.sql += &format!(" {keyword} {condition}");
        cells.push(OwnedCell::from(value));
    }

    database.begin_reading()?;
    let dimension = Dimension::read_by(spec, &query, database.as_mut(), context.cancel)?;
    let spec = &dimension.spec;
    let table = file.config.dimension.table.clone();
    let Some(id) = dimension.member_ids().next() else {
        let key = spec.describe_key(cells.iter().map(OwnedCell::cell));
        let message = format!("{table} has no member with {key}");
        return Err(Error::data(message).hint("Check the key's spelling."));
    };
    let member = dimension.member(id);
    Ok((table, Timeline::new(spec, &member, &member, |_| None)))
}

fn key_value(column: &Column, text: &str) -> Result<Value<'static>> {
    let value = column
        .ty
        .convert(Value::text(text.to_string()), &Spelling::default());
    value.map_err(|why| {
        Error::data(format!("{} {text:?} {}", column.name, why.0))
            .hint("Check the key, and the order of its parts.")
    })
}
