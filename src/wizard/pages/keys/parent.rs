//! The link from a member to its parent in the same table.

use crate::choices::Role;
use crate::config::{Config, Parent};
use crate::error::{Error, Problem};
use crate::wizard::state::{Draft, given, mapping};
use crate::wizard::widgets::dialogs::{Item, Picker};
use crate::wizard::widgets::form::{Field, FormDialog};
use crate::wizard::widgets::view::Effect;

pub fn ask() -> Effect {
    Effect::open(FormDialog::new("Parent link", fields))
}

pub fn unfinished(config: &Config) -> Option<Problem> {
    let named = &config.parent.as_ref()?.business_key;
    let is_lacking = named.len() < mapping::with_role(config, Role::Key).len()
        || named.iter().any(String::is_empty);
    if !is_lacking {
        return None;
    }
    let problem = Problem::new("the parent link lacks the parent's business key");
    Some(problem.hint("Press p to finish or clear it."))
}

fn fields(draft: &Draft) -> Vec<Field> {
    let parent = draft.config.parent.as_ref();
    let help = "For a table whose members have parents in it, as employees have managers: \
        the column that gets the parent's surrogate key.";
    let key = Field::dialog(
        "Parent key column",
        parent.and_then(|it| given(&it.key)),
        "none",
        ask_key,
    )
    .help(help)
    .clears(|draft| draft.config.parent = None);
    let mut fields = vec![key];
    if let Some(parent) = parent {
        let business_key = mapping::with_role(&draft.config, Role::Key);
        for (at, own) in business_key.into_iter().enumerate() {
            fields.push(key_part(parent, at, own));
        }
        fields.push(follow(parent));
    }
    fields
}

/// For the column `own` of the business key.
fn key_part(parent: &Parent, at: usize, own: &str) -> Field {
    let label = format!("Parent's {own}");
    let title = label.clone();
    let current = parent.business_key.get(at).and_then(|name| given(name));
    Field::dialog(&label, current, "Press Enter to choose", move |draft| {
        ask_part(draft, &title, at)
    })
    .help(format!(
        "The loaded column that holds the {own} of a member's parent."
    ))
}

fn follow(parent: &Parent) -> Field {
    let choices = [
        (false, "Children stay with the old one"),
        (true, "Current children move to it"),
    ];
    Field::options(
        "Parent's new version",
        &parent.follow,
        &choices,
        |draft, follow| {
            if let Some(parent) = &mut draft.config.parent {
                parent.follow = follow;
            }
        },
    )
    .help("Expired versions always keep the parent that they had.")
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
            if let Some(mapped) = &mapped {
                mapping::unmap(draft, mapped);
            }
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
    let mut items = Vec::new();
    for (name, column) in &draft.config.columns {
        if !column.role.has_source() {
            continue;
        }
        let chosen = name.clone();
        let item = Item::new(name, move |draft| {
            let Some(parent) = &mut draft.config.parent else {
                return;
            };
            parent.business_key.resize(parts, String::new());
            if let Some(part) = parent.business_key.get_mut(at) {
                part.clone_from(&chosen);
            }
        });
        let example = mapping::example(draft, name, column).unwrap_or_default();
        items.push(item.detail(example).current(current == Some(name)));
    }
    Effect::open(Picker::new(
        title,
        "The columns that are loaded, each with its first value.",
        items,
    ))
}
