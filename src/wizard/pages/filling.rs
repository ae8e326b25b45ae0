//! The choice of what fills a dimension column.

use crate::choices::Role;
use crate::config::Literal;
use crate::database::Column;
use crate::wizard::actions::Action;
use crate::wizard::dialogs::{Item, Picker, Prompt};
use crate::wizard::draft::Draft;
use crate::wizard::mapping;
use crate::wizard::view::Effect;

pub fn filling_picker(draft: &Draft, name: &str, column: &Column, role: Option<Role>) -> Effect {
    let config = draft.config.columns.get(name);
    let columns = mapping::columns(draft);
    let current = config.and_then(|config| mapping::find(&columns, config.source_column(name)?));
    let item = |label: &str, pick: fn(&mut Draft, &str) -> Effect| {
        let name = name.to_string();
        Item::leading(label, move |draft| pick(draft, &name))
    };
    let from_source = columns.iter().map(|source| {
        let example = mapping::first_value(draft, source).unwrap_or_default();
        let (name, chosen) = (name.to_string(), source.clone());
        let item = Item::new(source, move |draft| {
            mapping::map(draft, &name, &chosen);
            role.into_iter()
                .for_each(|role| mapping::set_role(draft, &name, role));
        });
        item.detail(example).current(current == Some(source))
    });
    let mut items: Vec<Item> = from_source.collect();
    if role.is_none() {
        items.push(
            item("(left out)", |draft, name| {
                done(mapping::unmap, draft, name)
            })
            .detail("never updated"),
        );
        for (label, detail, role) in [
            ("(carried)", "copied from the version before", Role::Carried),
            (
                "(reset)",
                "NULL or its default in a new version",
                Role::Reset,
            ),
        ] {
            let name = name.to_string();
            items.push(
                Item::new(label, move |draft| {
                    mapping::without_source(draft, &name, role)
                })
                .detail(detail),
            );
        }
        items.push(item("(slice)", ask_slice).detail("load only the rows with one value here"));
        if column.ty.is_integer() && !column.identity {
            items.push(
                item("(surrogate key)", |draft, name| done(number, draft, name))
                    .detail("numbered by dimwiz"),
            );
        }
        let is_constant = config.is_some_and(|config| config.value.is_some());
        items.push(
            item("(constant)", ask_constant)
                .detail("one value for every row")
                .current(is_constant),
        );
        items.push(
            item("(looked up)", |_, _| Effect::Do(Action::ShowLookups))
                .detail("add a lookup first"),
        );
    }
    Effect::open(Picker::new(
        &format!("Fill {name} from"),
        "The source's columns, each with its first value.",
        items,
    ))
}

fn done(change: fn(&mut Draft, &str), draft: &mut Draft, name: &str) -> Effect {
    change(draft, name);
    Effect::None
}

fn number(draft: &mut Draft, name: &str) {
    mapping::unmap(draft, name);
    draft.config.dimension.surrogate_key = Some(name.to_string());
}

fn ask_slice(draft: &mut Draft, name: &str) -> Effect {
    let current = draft
        .config
        .dimension
        .slice
        .get(name)
        .map(ToString::to_string)
        .unwrap_or_default();
    let column = name.to_string();
    let prompt = Prompt::new(
        &format!("Value of {name}"),
        &current,
        move |draft, value| {
            mapping::unmap(draft, &column);
            draft
                .config
                .dimension
                .slice
                .insert(column.clone(), Literal::typed(&value));
            Ok(Effect::None)
        },
    );
    let note = "For a table that several sources share. This load sees only the rows with this value, \
                and gives it to the rows it adds.";
    Effect::open(prompt.note(note))
}

fn ask_constant(draft: &mut Draft, name: &str) -> Effect {
    let current = draft
        .config
        .columns
        .get(name)
        .and_then(|column| column.value.as_ref());
    let (current, column) = (
        current.map(ToString::to_string).unwrap_or_default(),
        name.to_string(),
    );
    let prompt = Prompt::new(
        &format!("Value of {name}"),
        &current,
        move |draft, value| {
            mapping::make_constant(draft, &column, Literal::typed(&value));
            Ok(Effect::None)
        },
    );
    Effect::open(
        prompt.note(
            "Every source row gets this value. Nothing typed is empty text, and NULL is NULL.",
        ),
    )
}
