//! Makes the edits to a TOML document that lead from its old settings to the new.

use toml::Value;
use toml_edit::{ArrayOfTables, Item, Table};

use super::{comments, pairing};
use crate::config::schema::Node;
use crate::config::settings::Mark;
use crate::config::tree::unwritable;
use crate::error::Result;

#[derive(Default)]
pub struct Editor {
    /// Of the setting at hand.
    path: Vec<String>,
    /// Those that have lost their place, each after a line break.
    pub orphaned_comments: String,
}

impl Editor {
    pub fn edit_table(
        &mut self,
        item: &mut Item,
        old: &toml::Table,
        new: &toml::Table,
    ) -> Result<()> {
        let removed = old.keys().filter(|name| !new.contains_key(*name));
        for name in new.keys().chain(removed) {
            if old.get(name) != new.get(name) {
                self.path.push(name.clone());
                self.edit_setting(item, name, old.get(name), new.get(name))?;
                self.path.pop();
            }
        }
        Ok(())
    }

    fn edit_setting(
        &mut self,
        parent: &mut Item,
        name: &str,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Result<()> {
        let heading = self.heading(parent, old, new);
        let is_edited_by_parts =
            self.is_section(old, new) || new.is_some_and(|new| new.is_table() || self.is_column());
        let Some(table) = parent.as_table_like_mut() else {
            return Ok(());
        };
        if let Some(heading) = heading
            && !table.contains_key(name)
        {
            table.insert(name, heading);
        }
        match (table.get_mut(name), new) {
            (Some(Item::ArrayOfTables(written)), _) => self.edit_array(written, old, new)?,
            (Some(inner), _) if is_edited_by_parts && inner.is_table_like() => {
                self.edit_table(inner, &long_form(old), &long_form(new))?;
                if new.is_none() && is_blank(inner) {
                    table.remove(name);
                }
            }
            (Some(Item::Value(written)), Some(new)) => {
                let decor = written.decor().clone();
                *written = spelled(new)?;
                *written.decor_mut() = decor;
            }
            (_, Some(new)) => {
                table.insert(name, Item::Value(spelled(new)?));
            }
            (_, None) => comments::remove_setting(parent, name, &mut self.orphaned_comments),
        }
        let is_added_or_removed = old.is_none() || new.is_none();
        if is_added_or_removed && let Some(inline) = parent.as_inline_table_mut() {
            inline.fmt();
        }
        Ok(())
    }

    /// The empty `[table]` or `[[array]]` to start from, for a setting that is not written inline.
    fn heading(&self, parent: &Item, old: Option<&Value>, new: Option<&Value>) -> Option<Item> {
        if self.path.len() == 1 && new.is_some_and(Value::is_array) {
            return Some(toml_edit::array());
        }
        let wants_heading = Node::at(&self.path).and_then(Node::mark) == Some(Mark::OwnHeading);
        let parent_has_heading = parent.as_table().is_some_and(|table| !table.is_dotted());
        if self.is_section(old, new) || (wants_heading && old.is_none() && parent_has_heading) {
            return Some(toml_edit::table());
        }
        None
    }

    fn is_section(&self, old: Option<&Value>, new: Option<&Value>) -> bool {
        self.path.len() == 1 && new.or(old).is_some_and(Value::is_table)
    }

    fn is_column(&self) -> bool {
        matches!(&self.path[..], [section, _] if section == "columns")
    }

    /// An entry of an array such as `[[lookup]]` takes its comments along when it moves.
    fn edit_array(
        &mut self,
        written: &mut ArrayOfTables,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Result<()> {
        let old = entries(old);
        let new = entries(new);
        let positions: Vec<_> = written.iter().map(Table::position).collect();
        let mut unused: Vec<_> = std::mem::take(written).into_iter().map(Some).collect();
        for (at, origin) in pairing::origins(&old, &new).into_iter().enumerate() {
            let table = origin.and_then(|origin| unused.get_mut(origin)?.take());
            let mut item = Item::Table(table.unwrap_or_default());
            let before = origin.map(|origin| old[origin].clone()).unwrap_or_default();
            self.path.push(at.to_string());
            self.edit_table(&mut item, &before, &new[at])?;
            self.path.pop();
            if let Item::Table(mut table) = item {
                let position = positions.get(at).or(positions.last());
                set_position(&mut table, position.copied().flatten());
                written.push(table);
            }
        }
        for table in unused.into_iter().flatten() {
            self.orphaned_comments += &comments::of_table(&table);
        }
        Ok(())
    }
}

fn is_blank(item: &Item) -> bool {
    item.as_table_like().is_some_and(|table| table.is_empty()) && comments::of_item(item).is_empty()
}

/// The entries of a table. A bare role stands for `{ role = … }`.
fn long_form(value: Option<&Value>) -> toml::Table {
    match value {
        Some(Value::Table(table)) => table.clone(),
        Some(role) => toml::Table::from_iter([("role".to_string(), role.clone())]),
        None => toml::Table::new(),
    }
}

fn entries(array: Option<&Value>) -> Vec<toml::Table> {
    let Some(Value::Array(entries)) = array else {
        return Vec::new();
    };
    entries.iter().map(|entry| long_form(Some(entry))).collect()
}

fn spelled(value: &Value) -> Result<toml_edit::Value> {
    value.to_string().parse().map_err(unwritable)
}

/// Tables are written in the order of their positions, so a `[lookup.match]` must move with its
/// entry.
fn set_position(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        if let Item::Table(inner) = item {
            set_position(inner, position);
        }
    }
}
