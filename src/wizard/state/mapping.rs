//! Which source column fills which dimension column.

use std::collections::HashSet;

use super::answers::Matcher;
use super::draft::Draft;
use super::names::position_in;
use crate::advice::Change;
use crate::choices::Role;
use crate::config::{ColumnConfig, Config, Literal};
use crate::database::{Column, Table};
use crate::source::Preview;
use crate::text;

/// Matches by name when another table is chosen, or the source has columns that it did not have
/// before.
pub fn follow_changes(draft: &mut Draft) {
    let (Some(table), Some(_)) = (draft.table.value(), draft.preview.value()) else {
        return;
    };
    let table = table.clone();
    let columns = columns(draft);
    if draft.matcher.table != draft.config.dimension.table {
        draft.matcher = Matcher {
            table: draft.config.dimension.table.clone(),
            seen: Some(Vec::new()),
        };
        drop_unknown_columns(draft, &table);
    }
    let seen = draft.matcher.seen.get_or_insert_with(|| columns.clone());
    let fresh: Vec<String> = columns
        .into_iter()
        .filter(|name| !seen.contains(name))
        .collect();
    seen.extend(fresh.iter().cloned());
    match_by_name(draft, &table, &fresh);
}

/// Takes the columns that the table lacks out of the config.
fn drop_unknown_columns(draft: &mut Draft, table: &Table) {
    let names: Vec<String> = draft.config.columns.keys().cloned().collect();
    for name in names {
        if table.column(&name).is_none() {
            unmap(draft, &name);
        }
    }
    let dimension = &mut draft.config.dimension;
    dimension
        .surrogate_key
        .take_if(|name| table.column(name).is_none());
    dimension
        .slice
        .retain(|name, _| table.column(name).is_some());
}

/// Maps each column that has no use yet to the source column of its name.
pub fn match_by_name(draft: &mut Draft, table: &Table, source_columns: &[String]) {
    for column in &table.columns {
        let Some(source) = find(source_columns, &column.name) else {
            continue;
        };
        if other_use(&draft.config, table, column).is_none()
            && entry(&draft.config, table, column).is_none()
        {
            map(draft, &column.name, source);
        }
    }
}

/// The source's columns, then those that lookups add.
pub fn columns(draft: &Draft) -> Vec<String> {
    columns_after(draft, draft.config.lookup.len())
}

/// The same, with only so many lookups done.
pub fn columns_after(draft: &Draft, lookups: usize) -> Vec<String> {
    let mut columns = draft.source_columns().to_vec();
    let done = draft.config.lookup.iter().take(lookups);
    for name in done.flat_map(|lookup| lookup.take.keys()) {
        if find(&columns, name).is_none() {
            columns.push(name.clone());
        }
    }
    columns
}

/// The source's columns that nothing uses or is suggested to, and that the table has no column for.
pub fn not_in_table(draft: &Draft) -> Vec<String> {
    let Some(table) = draft.table.value() else {
        return Vec::new();
    };
    let mut taken = draft.expanded().source_columns();
    taken.extend(table.columns.iter().map(|column| column.name.clone()));
    for suggestion in &draft.advisor.suggestions {
        if let Change::Map { source, .. } = &suggestion.change {
            taken.push(source.clone());
        }
    }
    let taken: HashSet<String> = taken.iter().map(|name| text::plain_name(name)).collect();
    let named = draft
        .source_columns()
        .iter()
        .filter(|name| !name.trim().is_empty());
    named
        .filter(|name| !taken.contains(&text::plain_name(name)))
        .cloned()
        .collect()
}

/// The source column of this name.
pub fn find<'a>(source_columns: &'a [String], name: &str) -> Option<&'a String> {
    let exact = source_columns.iter().find(|column| *column == name);
    exact.or_else(|| {
        source_columns
            .iter()
            .find(|column| text::same_name(column, name))
    })
}

fn is_name_of(table: &Table, spelling: &str, column: &Column) -> bool {
    table
        .column(spelling)
        .is_some_and(|found| found.name == column.name)
}

/// The config's entry for a column, under the config's own spelling of it.
pub fn entry<'a>(
    config: &'a Config,
    table: &Table,
    column: &Column,
) -> Option<(&'a String, &'a ColumnConfig)> {
    if let Some(exact) = config.columns.get_key_value(&column.name) {
        return Some(exact);
    }
    config.columns.iter().find(|(name, _)| {
        text::same_but_for_case(name, &column.name) && is_name_of(table, name, column)
    })
}

/// What fills a column, if not the source.
pub fn other_use(config: &Config, table: &Table, column: &Column) -> Option<String> {
    if let Some((_, value)) = config
        .dimension
        .slice
        .iter()
        .find(|(name, _)| is_name_of(table, name, column))
    {
        return Some(format!("slice: always {value}"));
    }
    for (of, entry) in &config.columns {
        for (extra, which) in [
            (&entry.previous_column, "previous"),
            (&entry.current_column, "newest"),
        ] {
            if extra
                .as_ref()
                .is_some_and(|name| is_name_of(table, name, column))
            {
                return Some(format!("{which} {of}"));
            }
        }
    }
    let parent_key = config.parent.as_ref().map(|parent| parent.key.clone());
    let settings = [
        (&parent_key, "parent's key"),
        (&config.dimension.surrogate_key, "surrogate key, by dimwiz"),
        (&config.history.start, "start date"),
        (&config.history.end, "end date"),
        (&config.history.flag, "current flag"),
        (&config.history.version, "version number"),
        (&config.audit.created, "time created"),
        (&config.audit.updated, "time updated"),
        (&config.audit.load, "load number"),
        (&config.history.durable_key, "durable key"),
        (&config.history.version_id, "version id"),
        (&config.audit.reason, "reason"),
        (&config.audit.hash, "hash"),
        (&config.missing.flag, "missing flag"),
        (&config.inferred.flag, "inferred flag"),
    ];
    for (name, purpose) in settings {
        if let Some(name) = name
            && is_name_of(table, name, column)
        {
            return Some(purpose.to_string());
        }
    }
    if column.identity {
        return Some("surrogate key".to_string());
    }
    column.computed.then(|| "computed".to_string())
}

/// The config's entry for a column. One that was set aside comes back.
fn restore<'a>(draft: &'a mut Draft, name: &str) -> &'a mut ColumnConfig {
    release(&mut draft.config, name);
    let earlier = draft.aside.columns.shift_remove(name).unwrap_or_default();
    let columns = &mut draft.config.columns;
    if !columns.contains_key(name) {
        // In the table's order, so that the config reads like the table.
        let table = draft.table.value();
        let own = table.and_then(|table| position_in(table, name));
        let index = columns
            .partition_point(|other, _| table.and_then(|table| position_in(table, other)) < own);
        columns.shift_insert(index, name.to_string(), earlier);
    }
    columns.entry(name.to_string()).or_default()
}

pub fn map(draft: &mut Draft, name: &str, source: &str) {
    let column = restore(draft, name);
    column.from = (!name.eq_ignore_ascii_case(source)).then(|| source.to_string());
    column.value = None;
    if !column.role.has_source() {
        column.role = Role::default();
    }
}

pub fn make_constant(draft: &mut Draft, name: &str, value: Literal) {
    map(draft, name, name);
    restore(draft, name).value = Some(value);
}

pub fn without_source(draft: &mut Draft, name: &str, role: Role) {
    let spelled = draft
        .config
        .columns
        .keys()
        .find(|each| each.eq_ignore_ascii_case(name));
    let name = spelled.map_or(name, String::as_str).to_string();
    restore(draft, &name);
    set_role(draft, &name, role);
}

pub fn unmap(draft: &mut Draft, name: &str) {
    release(&mut draft.config, name);
    if let Some(column) = draft.config.columns.shift_remove(name) {
        draft.aside.columns.insert(name.to_string(), column);
    }
}

/// Ends a column's use as the surrogate key, the parent's key or a slice.
fn release(config: &mut Config, name: &str) {
    config
        .dimension
        .surrogate_key
        .take_if(|key| key.eq_ignore_ascii_case(name));
    config
        .parent
        .take_if(|parent| parent.key.eq_ignore_ascii_case(name));
    config
        .dimension
        .slice
        .retain(|column, _| !column.eq_ignore_ascii_case(name));
}

/// A carried or reset column has no source, so its source is set aside until it gets another role.
pub fn set_role(draft: &mut Draft, name: &str, role: Role) {
    let Some(column) = draft.config.columns.get_mut(name) else {
        return;
    };
    match (column.role.has_source(), role.has_source()) {
        (true, false) => {
            draft.aside.columns.insert(name.to_string(), column.clone());
            column.from = None;
            column.value = None;
            column.on_null = Default::default();
        }
        (false, true) => {
            let earlier = draft.aside.columns.shift_remove(name).unwrap_or_default();
            *column = ColumnConfig {
                default: column.default.take().or(earlier.default),
                ..earlier
            };
        }
        _ => {}
    }
    if role == Role::Reset {
        *column = ColumnConfig::default();
    }
    column.role = role;
}

pub fn with_role(config: &Config, role: Role) -> Vec<&str> {
    config
        .columns
        .iter()
        .filter(|(_, column)| column.role == role)
        .map(|(name, _)| name.as_str())
        .collect()
}

/// The first value that the source's preview has for a column.
pub fn example(draft: &Draft, name: &str, column: &ColumnConfig) -> Option<String> {
    column
        .value
        .as_ref()
        .map(ToString::to_string)
        .or_else(|| first_value(draft, column.source_column(name)?))
}

/// Of a source column, or of one that a lookup adds.
pub fn first_value(draft: &Draft, source: &str) -> Option<String> {
    draft
        .preview
        .value()
        .into_iter()
        .chain(draft.lookups.prepared())
        .find_map(|preview| first_in(preview, source))
}

pub fn first_in(preview: &Preview, name: &str) -> Option<String> {
    let source = find(&preview.columns, name)?;
    let position = preview.columns.iter().position(|each| each == source)?;
    preview
        .rows
        .iter()
        .filter_map(|row| row.get(position))
        .find(|value| !value.is_null())
        .map(ToString::to_string)
}
