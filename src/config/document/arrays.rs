//! Saving an array of tables, such as `[[lookup]]`. An entry takes its comments along when it moves.

use toml_edit::{ArrayOfTables, Item, Table};

use super::{Level, comments, long_form, merge};
use crate::error::Result;

pub fn merge_entries(
    written: &mut ArrayOfTables,
    old: Option<&toml::Value>,
    new: Option<&toml::Value>,
    strays: &mut String,
) -> Result<()> {
    let (old, new) = (entries(old), entries(new));
    let places: Vec<_> = written.iter().map(Table::position).collect();
    let mut tables: Vec<_> = std::mem::take(written).into_iter().map(Some).collect();
    for (at, (entry, origin)) in new.iter().zip(origins(&old, &new)).enumerate() {
        let mut item = Item::Table(
            origin
                .and_then(|origin| tables.get_mut(origin)?.take())
                .unwrap_or_default(),
        );
        let before = origin
            .and_then(|origin| old.get(origin))
            .cloned()
            .unwrap_or_default();
        merge(&mut item, &before, entry, Level::Settings, strays)?;
        if let Item::Table(mut table) = item {
            place(
                &mut table,
                places.get(at).or(places.last()).copied().flatten(),
            );
            written.push(table);
        }
    }
    strays.extend(
        tables
            .into_iter()
            .flatten()
            .map(|table| comments(&Item::Table(table))),
    );
    Ok(())
}

fn entries(array: Option<&toml::Value>) -> Vec<toml::Table> {
    array
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten()
        .map(|entry| long_form(Some(entry)))
        .collect()
}

/// For each new entry, the old one that it is an edit of. Those that share the most settings are paired first.
fn origins(old: &[toml::Table], new: &[toml::Table]) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (to, after) in new.iter().enumerate() {
        for (from, before) in old.iter().enumerate() {
            let shared = after
                .iter()
                .filter(|(name, value)| before.get(*name) == Some(value))
                .count();
            pairs.extend((shared > 0).then_some((
                (before != after, usize::MAX - shared, to.abs_diff(from)),
                to,
                from,
            )));
        }
    }
    pairs.sort_unstable();
    let mut origins = vec![None; new.len()];
    for (_, to, from) in pairs {
        if origins[to].is_none() && !origins.contains(&Some(from)) {
            origins[to] = Some(from);
        }
    }
    origins
}

/// Tables are written in the order of their positions, so a `[lookup.match]` must move with its entry.
fn place(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    table
        .iter_mut()
        .filter_map(|(_, item)| item.as_table_mut())
        .for_each(|inner| place(inner, position));
}
