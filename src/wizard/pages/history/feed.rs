//! The fields for a source that dates its own changes, and marks its own deletions.

use crate::config::{Config, Deleted, Literal};
use crate::error::Error;
use crate::wizard::pages::rare;
use crate::wizard::state::{Draft, mapping};
use crate::wizard::widgets::dialogs::{Item, Picker, Prompt};
use crate::wizard::widgets::form::Field;
use crate::wizard::widgets::view::Effect;

/// Takes the source column that was picked, or none.
type Choose = fn(&mut Draft, Option<String>) -> Effect;

pub fn fields(draft: &Draft) -> Vec<Field> {
    let config = &draft.config;
    let mut fields = vec![deleted(config), effective(config)];
    if config.history.effective.is_some() || config.source.holds.is_some() {
        fields.extend(rare::holds(draft));
    }
    fields
}

fn effective(config: &Config) -> Field {
    let help = "A source column that says when each row became true. A key may then come many times, \
        and a late change goes where it belongs.";
    let column = &config.history.effective;
    source_column(
        "Dated by",
        column.clone(),
        column.clone(),
        "The load time",
        help,
        choose_effective,
    )
}

fn choose_effective(draft: &mut Draft, column: Option<String>) -> Effect {
    if column.is_none() {
        draft.config.source.holds = None;
    }
    draft.config.history.effective = column;
    Effect::None
}

fn deleted(config: &Config) -> Field {
    let help = "For a feed of changes: the source column that marks a deletion. \
        Such a row ends its member's version.";
    let deleted = config.source.deleted.as_ref();
    let shown = deleted.map(|deleted| format!("{} is {}", deleted.column, deleted.value));
    let current = deleted.map(|deleted| deleted.column.clone());
    source_column("Deleted if", shown, current, "Never", help, choose_deleted)
}

fn choose_deleted(draft: &mut Draft, column: Option<String>) -> Effect {
    let Some(column) = column else {
        draft.config.source.deleted = None;
        return Effect::None;
    };
    let deleted = draft.config.source.deleted.as_ref();
    let current = deleted.map(|it| it.value.to_string()).unwrap_or_default();
    let title = format!("A row is a deletion if {column} is");
    let prompt = Prompt::new(&title, &current, move |draft, value| {
        if value.is_empty() {
            return Err(Error::config("a deletion needs a value that marks it"));
        }
        draft.config.source.deleted = Some(Deleted {
            column: column.clone(),
            value: Literal::typed(&value),
        });
        Ok(Effect::None)
    });
    Effect::open(prompt.note("Such as DELETE, D or true."))
}

fn source_column(
    label: &'static str,
    shown: Option<String>,
    current: Option<String>,
    unset: &str,
    help: &'static str,
    choose: Choose,
) -> Field {
    Field::dialog(label, shown, unset, move |draft| {
        Effect::open(Picker::new(label, help, items(draft, current, choose)))
    })
    .help(help)
    .clears(move |draft| drop(choose(draft, None)))
}

fn items(draft: &Draft, current: Option<String>, choose: Choose) -> Vec<Item> {
    let mut items = Vec::new();
    for name in mapping::columns(draft) {
        let example = mapping::first_value(draft, &name).unwrap_or_default();
        let is_current = current.as_ref() == Some(&name);
        let item = Item::leading(name.clone(), move |draft| choose(draft, Some(name.clone())));
        items.push(item.detail(example).current(is_current));
    }
    items.push(Item::leading("(none)", move |draft| choose(draft, None)));
    items
}
