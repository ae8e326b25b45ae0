//! Keeps the comments of what is removed from a document. Each comment here follows a line break.

use toml_edit::{Decor, Item, RawString, Table, TableLike};

/// Leaves the setting's comments after the line above it, or else adds them to `orphaned`.
pub fn remove_setting(parent: &mut Item, name: &str, orphaned: &mut String) {
    let Some(table) = parent.as_table_like_mut() else {
        return;
    };
    let above = setting_above(table, name);
    let mut comments = of_key(table, name);
    if let Some(removed) = table.remove(name) {
        comments += &of_item(&removed);
    }
    match decor_of_line(parent, above.as_deref()) {
        Some(decor) => decor.set_suffix(raw(decor.suffix()).to_string() + &comments),
        None => *orphaned += &comments,
    }
}

fn setting_above(table: &dyn TableLike, name: &str) -> Option<String> {
    let earlier = table.iter().take_while(|(key, _)| *key != name);
    let (key, _) = earlier.filter(|(_, item)| item.is_value()).last()?;
    Some(key.to_string())
}

/// That of the setting's line, or without one that of the table's heading.
fn decor_of_line<'a>(parent: &'a mut Item, setting: Option<&str>) -> Option<&'a mut Decor> {
    let table = parent.as_table_mut()?;
    match setting {
        Some(name) => Some(table.get_mut(name)?.as_value_mut()?.decor_mut()),
        None if table.is_dotted() || table.is_implicit() => None,
        None => Some(table.decor_mut()),
    }
}

/// The comments in and around an item.
pub fn of_item(item: &Item) -> String {
    match item {
        Item::Table(table) => of_table(table),
        Item::Value(value) => of_decor(value.decor()),
        _ => String::new(),
    }
}

pub fn of_table(table: &Table) -> String {
    let mut comments = of_decor(table.decor());
    for (name, item) in table {
        comments += &of_key(table, name);
        comments += &of_item(item);
    }
    comments
}

fn of_key(table: &dyn TableLike, name: &str) -> String {
    table
        .key(name)
        .map(|key| of_decor(key.leaf_decor()))
        .unwrap_or_default()
}

fn of_decor(decor: &Decor) -> String {
    let lines = raw(decor.prefix())
        .lines()
        .chain(raw(decor.suffix()).lines());
    lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .flat_map(|comment| ["\n", comment])
        .collect()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}
