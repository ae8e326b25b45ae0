//! Page 6: placeholders that a fact load left in the dimension.

use super::page::{Page, PageId, lacking};
use super::pickers;
use crate::advice::Topic;
use crate::choices::{Detect, Role};
use crate::config::{ColumnConfig, Literal};
use crate::wizard::state::Draft;
use crate::wizard::widgets::form::{Field, Form};

pub static PAGE: Page = Page {
    id: PageId::Inferred,
    title: "Inferred members",
    short_title: "Inferred",
    about: "When a fact arrives before its member, some warehouses add a placeholder that holds only the business \
            key: an inferred member. When the real row arrives, the placeholder is filled in place, fixed columns \
            too, and no new version is added.",
    view: || Box::new(Form::new(fields)),
    is_waiting: |_| false,
    is_relevant: |draft| {
        compared(draft).next().is_some() || draft.config.inferred.detect != Detect::Off
    },
    missing: |draft| match &draft.config.inferred {
        inferred if inferred.detect == Detect::Flag && inferred.flag.is_none() => lacking(
            "no flag column is chosen",
            "Go to Flag column and press Enter.",
        ),
        _ => Vec::new(),
    },
};

fn compared(draft: &Draft) -> impl Iterator<Item = (&String, &ColumnConfig)> {
    draft.config.columns.iter().filter(|(_, column)| {
        matches!(column.role, Role::Fixed | Role::Changing | Role::Historical)
    })
}

fn switch(draft: &mut Draft, detect: Detect) {
    if detect != Detect::Flag {
        draft.advisor.settle(Topic::INFERRED);
    }
    let inferred = &mut draft.config.inferred;
    inferred.detect = detect;
    draft.aside.inferred_flag = inferred.flag.take().or(draft.aside.inferred_flag.take());
    if detect == Detect::Flag {
        inferred.flag = draft.aside.inferred_flag.take();
    }
}

fn fields(draft: &Draft) -> Vec<Field> {
    let inferred = &draft.config.inferred;

    let mut fields = vec![
        option(draft,
            Detect::Off,
            "No",
            "Choose this unless a fact load adds rows to this table for keys that it does not know yet.",
        )
        .under("Does the table hold placeholders for members that facts named first?"),
        option(draft,
            Detect::AllNull,
            "Yes: all their columns with a change type are NULL",
            "A member's only version is a placeholder if its fixed, changing and historical columns are all NULL. \
             It is filled in place.",
        ),
        option(draft,
            Detect::Flag,
            "Yes: a column flags them",
            "A placeholder is filled in place and its flag is cleared. Added versions get false.",
        ),
    ];
    if inferred.detect == Detect::Flag {
        let help = "The column that is true for a placeholder.";
        let flag = pickers::column(
            "Flag column",
            &inferred.flag,
            pickers::may_be_boolean,
            help,
            |config| &mut config.inferred.flag,
        );
        fields.push(flag.under("Flag"));
    }
    if inferred.detect != Detect::Off {
        for (at, (name, column)) in compared(draft).enumerate() {
            let field = placeholder(name, column).half();
            fields.push(if at == 0 {
                field.under("What a placeholder holds instead of NULL")
            } else {
                field
            });
        }
    }
    fields
}

fn option(draft: &Draft, detect: Detect, text: &str, help: &str) -> Field {
    let is_on = draft.config.inferred.detect == detect;
    Field::radio(text, is_on, move |draft| switch(draft, detect)).help(help)
}

fn placeholder(name: &str, column: &ColumnConfig) -> Field {
    let help = "A value such as Unknown, if placeholders hold that in this column. Those that dimwiz adds get it.";
    let key = name.to_string();
    Field::text(
        name,
        column.placeholder.as_ref().map(ToString::to_string),
        "NULL",
        help,
        move |draft, text| {
            if let Some(column) = draft.config.columns.get_mut(&key) {
                column.placeholder = text.as_deref().map(Literal::typed);
            }
            Ok(())
        },
    )
}
