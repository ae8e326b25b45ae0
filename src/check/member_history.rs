//! One member's versions.

use crate::config::{ConfigFile, Context, Needs};
use crate::error::{Error, Result};
use crate::load::{Dimension, Opened, Timeline};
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
        let names: Vec<&str> = spec
            .keys()
            .iter()
            .map(|mapped| mapped.column.name.as_str())
            .collect();
        let message = format!(
            "the business key has {}, and the call gives {}",
            counted(names.len() as u64, "column"),
            key.len()
        );
        return Err(
            Error::config(message).hint(format!("Give a value for each of: {}.", names.join(", ")))
        );
    }
    let (dialect, mut cells) = (database.dialect(), Vec::new());
    let mut query = spec.select_stored(dialect);
    for (mapped, text) in spec.keys().iter().zip(key) {
        let column = &mapped.column;
        let value = column
            .ty
            .convert(Value::text(text.clone()), &Spelling::default())
            .map_err(|misfit| {
                Error::data(format!("{} {text:?} {}", column.name, misfit.0))
                    .hint("Check the key, and the order of its parts.")
            })?;
        let condition = query.equals(dialect, column, &value);
        query.sql += &format!(
            " {} {condition}",
            if cells.is_empty() && spec.slice.is_empty() {
                "WHERE"
            } else {
                "AND"
            }
        );
        cells.push(OwnedCell::from(value));
    }
    database.begin_reading()?;
    let dimension = Dimension::read_by(spec, &query, database.as_mut(), context.cancel)?;
    let Some(id) = dimension.member_ids().next() else {
        let key = dimension
            .spec
            .describe_key(cells.iter().map(OwnedCell::cell));
        return Err(Error::data(format!(
            "{} has no member with {key}",
            file.config.dimension.table
        ))
        .hint("Check the key's spelling."));
    };
    let member = dimension.member(id);
    Ok((
        file.config.dimension.table.clone(),
        Timeline::new(&dimension.spec, &member, &member, |_| None),
    ))
}
