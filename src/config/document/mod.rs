//! Saving a config. Only what changed is rewritten, so comments, order and spelling stay.

mod arrays;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use toml_edit::{Decor, DocumentMut, Item, RawString, Table};

use super::{Config, Source};
use crate::error::{Error, Result};

/// The text of `config`, made by editing `original`, which is empty for a new config.
pub fn render(original: &str, config: &Config) -> Result<String> {
    let old = match original.is_empty() {
        true => toml::Table::new(),
        false => settings(&toml::from_str(original).map_err(unwritable)?)?,
    };
    let new = settings(config)?;
    if old == new {
        return Ok(original.to_string());
    }
    let mut document: DocumentMut = original.replace("\r\n", "\n").parse().map_err(unwritable)?;
    let mut stray_comments = String::new();
    merge(
        document.as_item_mut(),
        &old,
        &new,
        Level::Top,
        &mut stray_comments,
    )?;
    let mut text = document.to_string();
    text.extend(
        stray_comments
            .lines()
            .skip(1)
            .flat_map(|comment| [comment, "\n"]),
    );
    Ok(if original.contains("\r\n") {
        text.replace('\n', "\r\n")
    } else {
        text
    })
}

pub(super) fn settings(config: &Config) -> Result<toml::Table> {
    // `toml::to_string` would move the columns that have a long form to the end.
    toml::from_str(&toml_edit::ser::to_string(config).map_err(unwritable)?).map_err(unwritable)
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::config(format!("cannot write the config as TOML: {cause}"))
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Top,
    Columns,
    Settings,
}

/// Makes the edits to `item` that lead from `old` to `new`.
fn merge(
    item: &mut Item,
    old: &toml::Table,
    new: &toml::Table,
    level: Level,
    strays: &mut String,
) -> Result<()> {
    for name in new
        .keys()
        .chain(old.keys().filter(|name| !new.contains_key(*name)))
    {
        let (before, after) = (old.get(name), new.get(name));
        if before == after {
            continue;
        }
        let is_section = level == Level::Top && after.or(before).is_some_and(toml::Value::is_table);
        let has_heading = item.as_table().is_some_and(|table| !table.is_dotted());
        let Some(table) = item.as_table_like_mut() else {
            continue;
        };
        if level == Level::Top
            && after.is_some_and(toml::Value::is_array)
            && !table.contains_key(name)
        {
            table.insert(name, toml_edit::array());
        }
        // A calendar has too many settings for one line.
        let is_new_calendar =
            level == Level::Settings && name == "calendar" && before.is_none() && has_heading;
        if (is_section || is_new_calendar) && !table.contains_key(name) {
            table.insert(name, toml_edit::table());
        }
        let goes_inside =
            is_section || after.is_some_and(|after| after.is_table() || level == Level::Columns);
        match (table.get_mut(name), after) {
            (Some(Item::ArrayOfTables(written)), _) => {
                arrays::merge_entries(written, before, after, strays)?
            }
            (Some(inner), _) if goes_inside && inner.is_table_like() => {
                let level = if is_section && name == "columns" {
                    Level::Columns
                } else {
                    Level::Settings
                };
                merge(inner, &long_form(before), &long_form(after), level, strays)?;
                if after.is_none()
                    && inner.as_table_like().is_some_and(|table| table.is_empty())
                    && comments(inner).is_empty()
                {
                    table.remove(name);
                }
            }
            (Some(Item::Value(written)), Some(after)) => {
                let decor = written.decor().clone();
                *written = spelled(after)?;
                *written.decor_mut() = decor;
            }
            (_, Some(after)) => drop(table.insert(name, Item::Value(spelled(after)?))),
            (_, None) => remove(item, name, strays),
        }
        if let Some(inline) = item
            .as_inline_table_mut()
            .filter(|_| before.is_none() || after.is_none())
        {
            inline.fmt();
        }
    }
    Ok(())
}

/// The entries of a table. A bare role stands for `{ role = … }`.
fn long_form(value: Option<&toml::Value>) -> toml::Table {
    match value {
        Some(toml::Value::Table(table)) => table.clone(),
        Some(role) => toml::Table::from_iter([("role".to_string(), role.clone())]),
        None => toml::Table::new(),
    }
}

fn spelled(value: &toml::Value) -> Result<toml_edit::Value> {
    value.to_string().parse().map_err(unwritable)
}

/// Removes a setting, and leaves its comments where they stood: after the line above.
fn remove(parent: &mut Item, name: &str, strays: &mut String) {
    let Some(table) = parent.as_table_like_mut() else {
        return;
    };
    let above = table
        .iter()
        .take_while(|(key, _)| *key != name)
        .filter(|(_, item)| item.is_value())
        .last();
    let above = above.map(|(key, _)| key.to_string());
    let mut kept = table
        .key(name)
        .map(|key| comments_in(key.leaf_decor()))
        .unwrap_or_default();
    kept.extend(table.remove(name).as_ref().map(comments));
    let decor = match (parent.as_table_mut(), above) {
        (Some(table), Some(above)) => table
            .get_mut(&above)
            .and_then(Item::as_value_mut)
            .map(|value| value.decor_mut()),
        (Some(table), None) if !table.is_dotted() && !table.is_implicit() => {
            Some(table.decor_mut())
        }
        _ => None,
    };
    match decor {
        Some(decor) => decor.set_suffix(raw(decor.suffix()).to_string() + &kept),
        None => *strays += &kept,
    }
}

/// The comments in and around an item, each after a line break.
fn comments(item: &Item) -> String {
    let in_table = |table: &Table| {
        let entry = |(name, item)| {
            table
                .key(name)
                .map(|key| comments_in(key.leaf_decor()))
                .unwrap_or_default()
                + &comments(item)
        };
        comments_in(table.decor()) + &table.iter().map(entry).collect::<String>()
    };
    item.as_table()
        .map(in_table)
        .or(item.as_value().map(|value| comments_in(value.decor())))
        .unwrap_or_default()
}

fn comments_in(decor: &Decor) -> String {
    let lines = raw(decor.prefix())
        .lines()
        .chain(raw(decor.suffix()).lines())
        .map(str::trim);
    lines
        .filter(|line| !line.is_empty())
        .flat_map(|comment| ["\n", comment])
        .collect()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// Replaces the file in one step, so that a full disk or a crash leaves the old one whole.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let replace = || -> io::Result<()> {
        // A link stays a link.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions = fs::metadata(&target)
            .map(|metadata| metadata.permissions())
            .ok();
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut file = tempfile::Builder::new()
            .make_in(target.parent().unwrap_or(&target), |path| {
                File::create_new(path)
            })?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    replace().map_err(|cause| Error::file("write", path, cause))
}

/// Keeps relative paths pointing at the same files when a config moves to another folder.
pub struct Move {
    /// From the new folder to the old.
    way_back: PathBuf,
    /// From the old folder to the new.
    way_there: PathBuf,
}

impl Move {
    pub fn between(old: &Path, new: &Path) -> Result<Self> {
        let real = |folder: &Path| {
            folder
                .join(".")
                .canonicalize()
                .map_err(|cause| Error::file("find", folder, cause))
        };
        let (old, new) = (real(old)?, real(new)?);
        Ok(Self {
            way_back: way(&new, &old),
            way_there: way(&old, &new),
        })
    }

    pub fn config(&self, config: &mut Config) {
        self.source(&mut config.source);
        self.connection(&mut config.dimension.connection);
        for lookup in &mut config.lookup {
            [&mut lookup.file, &mut lookup.dimension]
                .into_iter()
                .flatten()
                .for_each(|path| *path = self.path(path));
            lookup
                .connection
                .iter_mut()
                .for_each(|connection| self.connection(connection));
        }
    }

    pub fn source(&self, source: &mut Source) {
        source.file = source.file.as_deref().map(|file| self.path(file));
        if let Some(calendar) = &mut source.calendar {
            calendar.holidays = calendar.holidays.as_deref().map(|file| self.path(file));
        }
        source
            .connection
            .iter_mut()
            .for_each(|connection| self.connection(connection));
    }

    fn connection(&self, connection: &mut String) {
        if let Some(path) = connection.strip_prefix("sqlite:") {
            *connection = format!(
                "sqlite:{}",
                self.path(path.strip_prefix("//").unwrap_or(path))
            );
        }
    }

    fn path(&self, written: &str) -> String {
        let path = Path::new(written);
        if self.way_back.as_os_str().is_empty() || path.has_root() || written.starts_with("${") {
            return written.to_string();
        }
        let moved = path
            .strip_prefix(&self.way_there)
            .map_or_else(|_| self.way_back.join(path), Path::to_path_buf);
        // Forward slashes work on every system.
        let separator = if moved.has_root() {
            std::path::MAIN_SEPARATOR_STR
        } else {
            "/"
        };
        moved
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, separator)
    }
}

fn way(from: &Path, to: &Path) -> PathBuf {
    match from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count()
    {
        // On another drive.
        0 => to.to_path_buf(),
        shared => from
            .components()
            .skip(shared)
            .map(|_| Component::ParentDir)
            .chain(to.components().skip(shared))
            .collect(),
    }
}

#[cfg(test)]
mod tests;
