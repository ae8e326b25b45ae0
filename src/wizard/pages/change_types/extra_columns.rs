//! The columns that keep another's previous value (type 3) or newest value (type 6).

use crate::choices::Role;
use crate::config::ColumnConfig;
use crate::wizard::state::{Draft, mapping};
use crate::wizard::widgets::dialogs::{Item, Picker};
use crate::wizard::widgets::view::Effect;

type Setting = fn(&mut ColumnConfig) -> &mut Option<String>;

pub fn ask_previous(draft: &Draft, name: &str) -> Effect {
    let note = format!("Type 3: when {name} changes, its old value moves to this column.");
    ask(
        draft,
        name,
        &format!("Keep the previous {name} in"),
        &note,
        |column| &mut column.previous_column,
    )
}

pub fn ask_newest(draft: &Draft, name: &str) -> Effect {
    let note = format!("Type 6: all of a member's versions show its newest {name} in this column.");
    ask(
        draft,
        name,
        &format!("Show the newest {name} in"),
        &note,
        |column| &mut column.current_column,
    )
}

fn ask(draft: &Draft, name: &str, title: &str, note: &str, setting: Setting) -> Effect {
    let Some((table, config)) = draft.table.value().zip(draft.config.columns.get(name)) else {
        return Effect::None;
    };
    let current = setting(&mut config.clone()).take();

    let mut items = Vec::new();
    for column in &table.columns {
        let is_current = current
            .as_ref()
            .is_some_and(|current| current.eq_ignore_ascii_case(&column.name));
        let is_spare = mapping::other_use(&draft.config, table, column).is_none()
            && mapping::entry(&draft.config, table, column)
                .is_none_or(|(_, it)| it.role == Role::Carried);
        if is_current || is_spare {
            items.push(
                item(&column.name, name, setting, Some(column.name.clone()))
                    .detail(column.ty.to_string())
                    .current(is_current),
            );
        }
    }
    let advice = if items.is_empty() {
        " The table has none to spare: add one, or leave one out on page 2."
    } else {
        ""
    };
    items.push(item("(none)", name, setting, None));
    Effect::open(Picker::new(title, &format!("{note}{advice}"), items))
}

fn item(label: &str, name: &str, setting: Setting, chosen: Option<String>) -> Item {
    let name = name.to_string();
    Item::new(label, move |draft| {
        if let Some(column) = draft.config.columns.get_mut(&name) {
            setting(column).clone_from(&chosen);
        }
    })
}
