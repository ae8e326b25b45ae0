//! What a lookup matches and takes: pairs of a source column and one of its own, chosen from lists.

use indexmap::IndexMap;

use super::edit;
use crate::config::Lookup;
use crate::error::Error;
use crate::text::same_name;
use crate::wizard::dialogs::{Item, Picker, Prompt};
use crate::wizard::draft::Draft;
use crate::wizard::form::Field;
use crate::wizard::mapping;
use crate::wizard::view::Effect;

/// A pair that is there already, or the place for another.
#[derive(Clone)]
struct Slot {
    pairs: fn(&mut Lookup) -> &mut IndexMap<String, String>,
    /// The source column of the pair that is there.
    old: Option<String>,
}

impl Slot {
    fn fill(&self, draft: &mut Draft, source: &str, own: &str) {
        edit(draft, |lookup| {
            let pairs = (self.pairs)(lookup);
            let at = self
                .old
                .as_ref()
                .and_then(|old| pairs.shift_remove_full(old))
                .map_or(pairs.len(), |it| it.0);
            pairs.insert_before(at, source.to_string(), own.to_string());
        });
    }

    fn field(
        self,
        label: &str,
        value: Option<String>,
        unset: &str,
        ask: fn(&Draft, Self) -> Effect,
    ) -> Field {
        let Self { pairs, old } = self.clone();
        Field::dialog(label, value, unset, move |draft| match unreadable(draft) {
            Some(error) => Effect::Complain(error),
            None => ask(draft, self),
        })
        .clears(move |draft| {
            edit(draft, |lookup| {
                pairs(lookup).retain(|source, _| Some(source) != old.as_ref())
            })
        })
    }
}

fn unreadable(draft: &Draft) -> Option<Error> {
    let contents = &draft.lookups.contents;
    match contents.error() {
        _ if contents.value().is_some() => None,
        Some(error) => Some(error.clone()),
        None if contents.is_busy() => {
            Some(Error::config("still reading its columns").hint("Try again in a moment."))
        }
        None => Some(Error::config("choose where to look first")),
    }
}

pub fn fields(lookup: &Lookup) -> Vec<Field> {
    let mut fields = Vec::new();
    let label = |at: usize, first| if at == 0 { first } else { "  and" };
    let unset = |at: usize| {
        if at == 0 {
            "Press Enter to choose"
        } else {
            "another column…"
        }
    };
    for (at, pair) in lookup.matched.iter().map(Some).chain([None]).enumerate() {
        let slot = Slot {
            pairs: |lookup| &mut lookup.matched,
            old: pair.map(|(source, _)| source.clone()),
        };
        let value = pair.map(|(source, own)| format!("{source} = its {own}"));
        let help = "A source column, and the lookup's column that it must equal.";
        fields.push(
            slot.field(label(at, "Match"), value, unset(at), ask_match)
                .help(help),
        );
    }
    for (at, pair) in lookup.take.iter().map(Some).chain([None]).enumerate() {
        let slot = Slot {
            pairs: |lookup| &mut lookup.take,
            old: pair.map(|(source, _)| source.clone()),
        };
        let value = pair.map(|(source, own)| format!("{source} ← its {own}"));
        let help = "A column to add to the source row. One that the row has already is filled only where it is NULL.";
        fields.push(
            slot.field(label(at, "Take"), value, unset(at), ask_take)
                .help(help),
        );
    }
    fields
}

/// The source's columns, and those of the lookups before the open one.
fn columns_so_far(draft: &Draft) -> Vec<String> {
    mapping::columns_after(draft, draft.lookups.open.unwrap_or_default())
}

fn source_item(draft: &Draft, name: &str, item: Item) -> Item {
    item.detail(mapping::first_value(draft, name).unwrap_or_default())
}

/// A list of the lookup's own columns, which starts on the one named like `likely`.
fn own_columns(draft: &Draft, title: &str, likely: &str, item: impl Fn(String) -> Item) -> Effect {
    let Some(contents) = draft.lookups.contents.value() else {
        return Effect::None;
    };
    let items = contents.columns.iter().map(|name| {
        let example = mapping::first_in(contents, name).unwrap_or_default();
        item(name.clone())
            .detail(example)
            .current(same_name(name, likely))
    });
    Effect::open(Picker::new(title, "The lookup's columns.", items.collect()))
}

fn ask_match(draft: &Draft, slot: Slot) -> Effect {
    let item = |source: &String| {
        let (slot, chosen, is_current) = (
            slot.clone(),
            source.clone(),
            slot.old.as_ref() == Some(source),
        );
        let item = Item::leading(source, move |draft| {
            own_columns(draft, &format!("{chosen} must equal"), &chosen, |own| {
                let (slot, chosen) = (slot.clone(), chosen.clone());
                Item::new(own.clone(), move |draft| slot.fill(draft, &chosen, &own))
            })
        });
        source_item(draft, source, item).current(is_current)
    };
    let items = columns_so_far(draft).iter().map(item).collect();
    Effect::open(Picker::new(
        "Match by",
        "The source's columns, each with its first value.",
        items,
    ))
}

fn ask_take(draft: &Draft, slot: Slot) -> Effect {
    let current = super::open(draft)
        .zip(slot.old.as_ref())
        .and_then(|(lookup, old)| lookup.take.get(old));
    own_columns(draft, "Take", current.map_or("", String::as_str), |own| {
        let slot = slot.clone();
        Item::leading(own.clone(), move |draft| ask_name(draft, &slot, &own))
    })
}

/// A name that a dimension column has too maps it at once.
fn ask_name(draft: &Draft, slot: &Slot, own: &str) -> Effect {
    let existing = columns_so_far(draft);
    let is_new = |name: &str| mapping::find(&existing, name).is_none();
    let item = |name: &str, detail: &str| {
        let is_current = slot.old.as_deref() == Some(name);
        let (slot, source, own) = (slot.clone(), name.to_string(), own.to_string());
        Item::new(name, move |draft| slot.fill(draft, &source, &own))
            .detail(detail)
            .current(is_current)
    };
    let mut items = Vec::from_iter(is_new(own).then(|| item(own, "its own name")));
    if let Some(table) = draft.table.value() {
        let spare = table.columns.iter().filter(|column| {
            is_new(&column.name)
                && !same_name(&column.name, own)
                && mapping::other_use(&draft.config, table, column).is_none()
                && mapping::entry(&draft.config, table, column)
                    .is_none_or(|(_, entry)| entry.from.is_none())
        });
        items.extend(spare.map(|column| item(&column.name, "a column of the dimension")));
    }
    let (typed_slot, typed_own) = (slot.clone(), own.to_string());
    items.push(Item::leading("Another name…", move |_| {
        let (slot, own) = (typed_slot.clone(), typed_own.clone());
        Effect::open(Prompt::new(
            "Name in the source row",
            &typed_own,
            move |draft, name| {
                if name.is_empty() {
                    return Err(Error::config("the column needs a name"));
                }
                slot.fill(draft, &name, &own);
                Ok(Effect::None)
            },
        ))
    }));
    items.extend(
        existing
            .iter()
            .map(|name| item(name, "filled where it is NULL")),
    );
    Effect::open(Picker::new(
        &format!("Take {own} as"),
        "Its name in the source row.",
        items,
    ))
}
