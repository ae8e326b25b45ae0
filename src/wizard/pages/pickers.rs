//! Fields whose values come from the database: its tables, and the dimension's columns.

use super::lacking;
use crate::database::Column;
use crate::error::{Error, Problem};
use crate::wizard::dialogs::{Item, Picker};
use crate::wizard::draft::{Catalog, Draft, given};
use crate::wizard::form::{Field, Setting};
use crate::wizard::jobs::Fetch;
use crate::wizard::mapping;
use crate::wizard::view::Effect;

/// `last` is offered after the tables.
pub fn table(
    current: &str,
    catalog: fn(&Draft) -> &Fetch<String, Catalog>,
    last: Option<Item>,
    set: fn(&mut Draft, String),
) -> Field {
    let chosen = current.to_string();
    Field::dialog(
        "Table",
        given(current),
        "Press Enter to pick",
        move |draft| {
            let catalog = catalog(draft);
            let tables = match (catalog.value(), catalog.error()) {
                (Some(found), _) if !found.tables.is_empty() || last.is_some() => &found.tables,
                (Some(_), _) => {
                    return Effect::Complain(Error::config("this database has no tables"));
                }
                (None, Some(error)) => return Effect::Complain(error.clone()),
                (None, None) if catalog.is_busy() => {
                    return Effect::Complain(
                        Error::config("still connecting").hint("Try again in a moment."),
                    );
                }
                (None, None) => {
                    return Effect::Complain(Error::config("connect to a database first"));
                }
            };
            let item = |entry: &crate::database::TableEntry| {
                let name = entry.name.to_string();
                let is_current = name.eq_ignore_ascii_case(&chosen);
                let item = Item::new(name.clone(), move |draft| set(draft, name.clone()));
                item.detail(if entry.is_view { "view" } else { "" })
                    .current(is_current)
            };
            let note = catalog.value().map(|found| {
                format!(
                    "{} in {}. Type any part of a name or schema.",
                    found.contents(),
                    found.place
                )
            });
            Effect::open(Picker::new(
                "Table",
                &note.unwrap_or_default(),
                tables.iter().map(item).chain(last).collect(),
            ))
        },
    )
}

pub fn unconnected() -> Vec<Problem> {
    lacking("no database is chosen", "Go to Database and press Enter.")
}

/// A column that dimwiz fills itself, such as the start date. `suits` picks those to offer first.
pub fn column(
    label: &'static str,
    current: &Option<String>,
    suits: fn(&Column) -> bool,
    help: &'static str,
    setting: Setting<Option<String>>,
) -> Field {
    let chosen = current.clone();
    let open = move |draft: &mut Draft| {
        let Some(table) = draft.table.value() else {
            return Effect::Complain(Error::config("choose the table on page 2 first"));
        };
        let mut offers = Vec::new();
        for column in table
            .columns
            .iter()
            .filter(|column| !column.identity && !column.computed)
        {
            let is_current = chosen
                .as_ref()
                .is_some_and(|name| name.eq_ignore_ascii_case(&column.name));
            let mapped = mapping::entry(&draft.config, table, column).map(|(name, _)| name.clone());
            let other = mapping::other_use(&draft.config, table, column).filter(|_| !is_current);
            let taken = other.or(mapped
                .as_ref()
                .map(|_| "would no longer come from the source".to_string()));
            let detail = taken.as_ref().map_or(column.ty.to_string(), |taken| {
                format!("{} · {taken}", column.ty)
            });
            let name = column.name.clone();
            let item = Item::new(&column.name, move |draft| {
                mapped
                    .iter()
                    .for_each(|mapped| mapping::unmap(draft, mapped));
                *setting(&mut draft.config) = Some(name.clone());
            });
            offers.push((
                (!suits(column), taken.is_some()),
                item.detail(detail).current(is_current),
            ));
        }
        offers.sort_by_key(|(rank, _)| *rank);
        let none = Item::new("(none)", move |draft| *setting(&mut draft.config) = None);
        Effect::open(Picker::new(
            label,
            help,
            offers
                .into_iter()
                .map(|(_, item)| item)
                .chain([none])
                .collect(),
        ))
    };
    Field::dialog(label, current.clone(), "none", open)
        .help(help)
        .clears(move |draft| *setting(&mut draft.config) = None)
}
