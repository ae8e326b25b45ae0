//! The link from a member to its parent in the same table.

use crate::choices::Role;
use crate::config::Config;
use crate::error::{Error, Problem};
use crate::wizard::dialogs::{Item, Picker};
use crate::wizard::draft::{Draft, given};
use crate::wizard::form::{Field, FormDialog};
use crate::wizard::mapping;
use crate::wizard::view::Effect;

pub fn ask() -> Effect {
    Effect::open(FormDialog::new("Parent link", fields))
}

pub fn unfinished(config: &Config) -> Option<Problem> {
    let named = &config.parent.as_ref()?.business_key;
    let is_lacking = named.len() < mapping::with_role(config, Role::Key).len()
        || named.iter().any(String::is_empty);
    is_lacking.then(|| {
        Problem::new("the parent link lacks the parent's business key")
            .hint("Press p to finish or clear it.")
    })
}

fn fields(draft: &Draft) -> Vec<Field> {
    let parent = draft.config.parent.as_ref();
    let key = Field::dialog("Parent key column", parent.and_then(|it| given(&it.key)), "none", ask_key)
        .help("For a table whose members have parents in it, as employees have managers: the column that gets the parent's surrogate key.")
        .clears(|draft| draft.config.parent = None);
    let Some(parent) = parent else {
        return vec![key];
    };
    let part = |(at, own): (usize, &str)| {
        let label = format!("Parent's {own}");
        let title = label.clone();
        let current = parent.business_key.get(at).and_then(|name| given(name));
        Field::dialog(&label, current, "Press Enter to choose", move |draft| {
            ask_part(draft, &title, at)
        })
        .help(format!(
            "The loaded column that holds the {own} of a member's parent."
        ))
    };
    let follows = [
        (false, "Children stay with the old one"),
        (true, "Current children move to it"),
    ];
    let follow = Field::options(
        "Parent's new version",
        &parent.follow,
        &follows,
        |draft, follow| {
            draft
                .config
                .parent
                .iter_mut()
                .for_each(|parent| parent.follow = follow);
        },
    )
    .help("Expired versions always keep the parent that they had.");
    let parts = mapping::with_role(&draft.config, Role::Key)
        .into_iter()
        .enumerate()
        .map(part);
    [key].into_iter().chain(parts).chain([follow]).collect()
}

fn ask_key(draft: &mut Draft) -> Effect {
    let Some(table) = draft.table.value() else {
        return Effect::Complain(Error::config("choose the table first"));
    };
    let current = draft
        .config
        .parent
        .as_ref()
        .map_or("", |parent| &parent.key);
    let mut items = Vec::new();
    for column in table.columns.iter().filter(|column| column.ty.is_integer()) {
        let is_current = column.name.eq_ignore_ascii_case(current);
        if !is_current && mapping::other_use(&draft.config, table, column).is_some() {
            continue;
        }
        let mapped = mapping::entry(&draft.config, table, column).map(|(name, _)| name.clone());
        let detail = if mapped.is_some() {
            "would no longer come from the source"
        } else {
            ""
        };
        let name = column.name.clone();
        let item = Item::new(&column.name, move |draft| {
            mapped
                .iter()
                .for_each(|mapped| mapping::unmap(draft, mapped));
            draft.config.parent.get_or_insert_default().key = name.clone();
        });
        items.push(item.detail(detail).current(is_current));
    }
    if items.is_empty() {
        return Effect::Complain(
            Error::config("the table has no integer column to spare")
                .hint("Add one for the parent's surrogate key."),
        );
    }
    Effect::open(Picker::new(
        "Parent key column",
        "The table's integer columns.",
        items,
    ))
}

fn ask_part(draft: &Draft, title: &str, at: usize) -> Effect {
    let current = draft
        .config
        .parent
        .as_ref()
        .and_then(|parent| parent.business_key.get(at));
    let parts = mapping::with_role(&draft.config, Role::Key).len();
    let items = draft
        .config
        .columns
        .iter()
        .filter(|(_, column)| column.role.has_source())
        .map(|(name, column)| {
            let chosen = name.clone();
            let item = Item::new(name, move |draft| {
                let Some(parent) = &mut draft.config.parent else {
                    return;
                };
                parent.business_key.resize(parts, String::new());
                parent
                    .business_key
                    .get_mut(at)
                    .into_iter()
                    .for_each(|part| part.clone_from(&chosen));
            });
            item.detail(mapping::example(draft, name, column).unwrap_or_default())
                .current(current == Some(name))
        });
    Effect::open(Picker::new(
        title,
        "The columns that are loaded, each with its first value.",
        items.collect(),
    ))
}
