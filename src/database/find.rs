//! Finding a table by the name that a user writes.

use itertools::Itertools;

use super::{Database, Table, TableEntry, TableName};
use crate::error::{Error, Result};
use crate::text::{matches_by_case, suggest};

pub fn find_table(database: &mut dyn Database, written: &str) -> Result<Table> {
    let entries = database.tables()?;
    find_listed(database, &entries, written)?.ok_or_else(|| no_table(database, &entries, written))
}

/// A table that is only read may also be one that the database does not list.
pub fn find_source_table(database: &mut dyn Database, written: &str) -> Result<Table> {
    let entries = database.tables()?;
    if let Some(table) = find_listed(database, &entries, written)? {
        return Ok(table);
    }
    database
        .describe_unlisted(&TableName::parse(written))?
        .ok_or_else(|| no_table(database, &entries, written))
}

fn find_listed(
    database: &mut dyn Database,
    entries: &[TableEntry],
    written: &str,
) -> Result<Option<Table>> {
    let mut name = TableName::parse(written);
    // SSMS puts the database before the schema.
    if matches!(&name.elsewhere[..], [only] if only.eq_ignore_ascii_case(&database.place().database))
    {
        name = TableName::new(name.schema.filter(|schema| !schema.is_empty()), name.name);
    }
    // Dots may also be part of a name.
    let (schema, last) = written.rsplit_once('.').unwrap_or_default();
    let readings = [
        name,
        TableName::new(None, written.into()),
        TableName::new(Some(schema.into()), last.into()),
    ];
    let mut local = readings.iter().filter(|name| name.elsewhere.is_empty());
    let Some(entry) = local.find_map(|name| best_entry(entries, name)) else {
        return Ok(None);
    };
    let mut table = database.describe(entry)?;
    table.find_key_with_sequence();
    Ok(Some(table))
}

fn no_table(database: &dyn Database, entries: &[TableEntry], written: &str) -> Error {
    let spelled: Vec<String> = entries.iter().map(|entry| entry.name.to_string()).collect();
    let message = format!("{} has no table `{written}`", database.place().database);
    Error::config(message).hint(suggest(written, spelled.iter().map(String::as_str)))
}

fn best_entry<'a>(entries: &'a [TableEntry], wanted: &TableName) -> Option<&'a TableEntry> {
    let candidates = in_schema(entries, wanted.schema.as_deref());
    let names = candidates.iter().map(|entry| entry.name.name.as_str());
    let named = matches_by_case(&wanted.name, names)
        .into_iter()
        .map(|at| candidates[at]);
    match named.min_set_by_key(|entry| entry.search_rank)[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Without a schema, those that the database finds by a bare name.
fn in_schema<'a>(entries: &'a [TableEntry], schema: Option<&str>) -> Vec<&'a TableEntry> {
    let Some(schema) = schema else {
        return entries
            .iter()
            .filter(|entry| entry.search_rank.is_some())
            .collect();
    };
    let schemas = entries
        .iter()
        .map(|entry| entry.name.schema.as_deref().unwrap_or("main"));
    matches_by_case(schema, schemas)
        .into_iter()
        .map(|at| &entries[at])
        .collect()
}
