//! The part of the History page on members that leave, and on changes that the source dates itself.

use super::pickers;
use crate::choices::MissingAction;
use crate::config::{Deleted, Literal};
use crate::error::Error;
use crate::wizard::dialogs::{Item, Picker, Prompt};
use crate::wizard::draft::Draft;
use crate::wizard::form::Field;
use crate::wizard::view::Effect;
use crate::wizard::{mapping, rare};

pub fn fields(draft: &Draft) -> Vec<Field> {
    let missing = &draft.config.missing;
    let actions = [
        (MissingAction::Keep, "Stay as they are"),
        (MissingAction::Expire, "Expire"),
        (MissingAction::Flag, "Get a flag"),
    ];
    let mut fields = vec![
        Field::options("Missing ones", &missing.action, &actions, switch)
            .help(
                "Current members that are in no source row. Act on them only if the source always holds every member.",
            )
            .under("Members that leave, and changes that the source dates"),
    ];
    if missing.action == MissingAction::Flag {
        let help =
            "The column that is true for a missing member. It is cleared when the member returns.";
        let suits = |column: &crate::database::Column| !column.ty.is_text() && !column.ty.is_time();
        fields.push(pickers::column(
            "Their flag",
            &missing.flag,
            suits,
            help,
            |config| &mut config.missing.flag,
        ));
    }
    fields.extend((missing.action != MissingAction::Keep).then(|| guard(missing.max_percent)));
    fields.extend([deleted(draft), effective(draft)]);
    if draft.config.history.effective.is_some() || draft.config.source.holds.is_some() {
        fields.push(rare::holds(draft));
    }
    fields
}

fn switch(draft: &mut Draft, action: MissingAction) {
    let (missing, aside) = (&mut draft.config.missing, &mut draft.aside.missing);
    if (missing.action == MissingAction::Flag) != (action == MissingAction::Flag) {
        std::mem::swap(&mut missing.flag, &mut aside.flag);
    }
    if (missing.action == MissingAction::Keep) != (action == MissingAction::Keep) {
        std::mem::swap(&mut missing.max_percent, &mut aside.max_percent);
    }
    missing.action = action;
}

fn guard(percent: Option<f64>) -> Field {
    let help = "If more than 10 members and more than this share are missing, the source may be cut short, \
                so the load is refused until you allow it.";
    Field::percent("At most", percent, "20%", help, |config| {
        &mut config.missing.max_percent
    })
}

fn source_column(
    label: &'static str,
    shown: Option<String>,
    current: Option<String>,
    unset: &'static str,
    help: &'static str,
    choose: fn(&mut Draft, Option<String>) -> Effect,
) -> Field {
    let open = move |draft: &mut Draft| {
        let item = |name: &String| {
            let (chosen, example) = (
                name.clone(),
                mapping::first_value(draft, name).unwrap_or_default(),
            );
            let item = Item::leading(name, move |draft| choose(draft, Some(chosen.clone())));
            item.detail(example).current(current.as_ref() == Some(name))
        };
        let none = Item::leading("(none)", move |draft| choose(draft, None));
        Effect::open(Picker::new(
            label,
            help,
            mapping::columns(draft)
                .iter()
                .map(item)
                .chain([none])
                .collect(),
        ))
    };
    Field::dialog(label, shown, unset, open)
        .help(help)
        .clears(move |draft| drop(choose(draft, None)))
}

fn effective(draft: &Draft) -> Field {
    let help = "A source column that says when each row became true. A key may then come many times, \
                and a late change goes where it belongs.";
    let column = &draft.config.history.effective;
    source_column(
        "Dated by",
        column.clone(),
        column.clone(),
        "The load time",
        help,
        |draft, column| {
            if column.is_none() {
                draft.config.source.holds = None;
            }
            draft.config.history.effective = column;
            Effect::None
        },
    )
}

fn deleted(draft: &Draft) -> Field {
    let help = "For a feed of changes: the source column that marks a deletion. Such a row ends its member's version.";
    let deleted = draft.config.source.deleted.as_ref();
    let shown = deleted.map(|deleted| format!("{} is {}", deleted.column, deleted.value));
    source_column(
        "Deleted if",
        shown,
        deleted.map(|it| it.column.clone()),
        "Never",
        help,
        |draft, column| {
            let Some(column) = column else {
                draft.config.source.deleted = None;
                return Effect::None;
            };
            let current = draft
                .config
                .source
                .deleted
                .as_ref()
                .map(|it| it.value.to_string())
                .unwrap_or_default();
            let prompt = Prompt::new(
                &format!("A row is a deletion if {column} is"),
                &current,
                move |draft, value| {
                    if value.is_empty() {
                        return Err(Error::config("a deletion needs a value that marks it"));
                    }
                    draft.config.source.deleted = Some(Deleted {
                        column: column.clone(),
                        value: Literal::typed(&value),
                    });
                    Ok(Effect::None)
                },
            );
            Effect::open(prompt.note("Such as DELETE, D or true."))
        },
    )
}
