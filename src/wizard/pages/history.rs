//! Page 5: how the table tells current versions from expired ones.

use super::{Page, departures, lacking, pickers, source};
use crate::choices::{AsOf, EndGap, MissingAction, Role};
use crate::config::{Audit, History};
use crate::database::Column;
use crate::error::Problem;
use crate::value::Zone;
use crate::wizard::design;
use crate::wizard::dialogs::Item;
use crate::wizard::draft::{Draft, HistoryMethod};
use crate::wizard::form::{Field, Form, Setting};
use crate::wizard::mapping;
use crate::wizard::widgets::cut;

pub static PAGE: Page = Page {
    title: "History",
    short_title: "History",
    about: "A historical change expires the current version and adds a new one. Say how the table shows which is \
            which: by start and end dates, by a flag, or by both. If the table has history already, give the values \
            that it uses now.",
    view: || Box::new(Form::new(fields)),
    is_waiting: |_| false,
    is_relevant: |draft| {
        let config = &draft.config;
        let has_spare_time = |table: &crate::database::Table| {
            table
                .columns
                .iter()
                .any(|column| is_time(column) && mapping::entry(config, table, column).is_none())
        };
        has_historical(draft)
            || config.history
                != History {
                    clock: config.history.clock.clone(),
                    ..History::default()
                }
            || config.missing.action != MissingAction::Keep
            || config.audit != Audit::default()
            || draft.table.value().is_some_and(has_spare_time)
    },
    missing,
};

fn has_historical(draft: &Draft) -> bool {
    !mapping::with_role(&draft.config, Role::Historical).is_empty()
}

fn is_time(column: &Column) -> bool {
    column.ty.is_time()
}

fn missing(draft: &Draft) -> Vec<Problem> {
    let (history, method) = (&draft.config.history, draft.history_method);
    let choose = |label: &str| {
        lacking(
            &format!("no {} is chosen", label.to_lowercase()),
            &format!("Go to {label} and press Enter."),
        )
    };
    if method == HistoryMethod::None && has_historical(draft) {
        lacking(
            "historical columns need a way to tell versions apart",
            "Choose dates, a flag or both, with Space.",
        )
    } else if method.has_dates() && history.start.is_none() && history.end.is_none() {
        choose("Start column")
    } else if method == HistoryMethod::Dates && history.end.is_none() {
        choose("End column")
    } else if method.has_flag() && history.flag.is_none() {
        choose("Flag column")
    } else if draft.config.missing.action == MissingAction::Flag
        && draft.config.missing.flag.is_none()
    {
        lacking(
            "no flag for missing members is chosen",
            "Go to Their flag and press Enter.",
        )
    } else if let Some((column, _)) = unclear_columns(draft)
        .into_iter()
        .find(|(_, role)| role.is_none())
    {
        lacking(
            &format!(
                "{} has no source, and may belong to one version only",
                column.name
            ),
            "Go to its name at the end of this page, and say what a new version gets.",
        )
    } else {
        Vec::new()
    }
}

fn unclear_columns(draft: &Draft) -> Vec<(&Column, Option<Role>)> {
    draft
        .table
        .value()
        .map(|table| draft.advisor.unclear_columns(&draft.config, table))
        .unwrap_or_default()
}

fn questions(draft: &Draft) -> Vec<Field> {
    let mut fields = Vec::new();
    for (column, role) in unclear_columns(draft) {
        let answer = |(choice, label): (Role, &str)| {
            let name = column.name.clone();
            Item::new(label, move |draft| {
                mapping::without_source(draft, &name, choice)
            })
            .current(role == Some(choice))
        };
        let mut items: Vec<Item> = [(Role::Reset, "NULL"), (Role::Carried, "A copy")]
            .map(answer)
            .into();
        if role.is_none() {
            items.insert(0, Item::new("! Not said yet", |_| {}).current(true));
        }
        let field = Field::choice(&cut(&column.name, 16), items).help(format!(
            "{} has no source. A date key, a hash or a batch belongs to one version, and a copy would be wrong. \
             Copy only what describes the member.",
            column.name
        ));
        fields.push(if fields.is_empty() {
            field.under("What a new version gets in these columns")
        } else {
            field
        });
    }
    fields
}

fn switch_method(draft: &mut Draft, method: HistoryMethod) {
    draft.advisor.keep_to(method);
    let old = std::mem::replace(&mut draft.history_method, method);
    let (used, aside) = (&mut draft.config.history, &mut draft.aside.history);
    use std::mem::swap;
    if old.has_dates() != method.has_dates() {
        swap(&mut used.start, &mut aside.start);
        swap(&mut used.end, &mut aside.end);
        swap(&mut used.open_end, &mut aside.open_end);
        swap(&mut used.end_gap, &mut aside.end_gap);
        swap(&mut used.first_start, &mut aside.first_start);
    }
    if old.has_flag() != method.has_flag() {
        swap(&mut used.flag, &mut aside.flag);
        swap(&mut used.current_value, &mut aside.current_value);
        swap(&mut used.expired_value, &mut aside.expired_value);
    }
}

fn fields(draft: &Draft) -> Vec<Field> {
    let method = |method: HistoryMethod, text, help| {
        // With historical columns, having no method is an open question and not an answer.
        let is_on = draft.history_method == method
            && !(method == HistoryMethod::None && has_historical(draft));
        Field::radio(text, is_on, move |draft| switch_method(draft, method)).help(help)
    };
    let mut fields = vec![
        method(
            HistoryMethod::Dates,
            "Start and end dates",
            "Each version shows when it was valid, so a fact can find the version of its day.",
        )
        .under("The table marks current and expired versions by"),
        method(
            HistoryMethod::Flag,
            "A flag",
            "One column says whether a version is current, but not when it was.",
        ),
        method(
            HistoryMethod::Both,
            "Both dates and a flag",
            "Dates for the facts, and a flag for simple queries. SSIS makes you choose; dimwiz keeps both in step.",
        ),
        method(
            HistoryMethod::None,
            "Nothing: one row for each member",
            "Every row is current. No column can be historical.",
        ),
    ];
    if draft.history_method.has_dates() {
        fields.extend(dates(&draft.config.history));
    }
    if draft.history_method.has_flag() {
        fields.extend(flag(draft));
    }
    fields.extend(design::history_columns(draft));
    fields.extend(bookkeeping(draft));
    fields.extend(departures::fields(draft));
    fields.extend(questions(draft));
    fields.into_iter().map(Field::half).collect()
}

fn dates(history: &History) -> [Field; 6] {
    let gaps = [
        (None, "At the next start"),
        (Some(EndGap::Day), "1 day before it"),
        (Some(EndGap::Second), "1 second before it"),
        (Some(EndGap::Millisecond), "1 ms before it"),
    ];
    let times = [
        (AsOf::Now, "Now"),
        (AsOf::Today, "Today, 00:00"),
        (AsOf::Yesterday, "Yesterday, 00:00"),
    ];
    [
        pickers::column("Start column", &history.start, is_time, "The column that holds when a version became valid.", |config| &mut config.history.start)
            .under("Dates"),
        pickers::column("End column", &history.end, is_time, "The column that holds when a version expired.", |config| &mut config.history.end),
        Field::one_of("Load time", &history.as_of, &times, |config| &mut config.history.as_of)
            .help("When new versions start and old ones end. Choose yesterday if a nightly load brings the day before's changes."),
        Field::literal("Open end", &history.open_end, "NULL", "The end of a version that is still current: NULL, or a far date such as 9999-12-31.", |config| &mut config.history.open_end),
        Field::one_of("Versions end", &history.end_gap, &gaps, |config| &mut config.history.end_gap)
            .help("An expired version ends when the next one starts, or a little before, which suits queries with BETWEEN."),
        Field::literal("First start", &history.first_start, "The load time", "The start of a member's first version. An early date such as 1900-01-01 lets older facts find it.", |config| &mut config.history.first_start),
    ]
}

fn flag(draft: &Draft) -> [Field; 3] {
    let history = &draft.config.history;
    let column = history
        .flag
        .as_ref()
        .zip(draft.table.value())
        .and_then(|(name, table)| table.column(name));
    let (current, expired) = match column {
        Some(column) if column.ty.is_text() => ("Current", "Expired"),
        _ => ("true", "false"),
    };
    [
        pickers::column(
            "Flag column",
            &history.flag,
            |column| !is_time(column),
            "The column that marks a member's current version.",
            |config| &mut config.history.flag,
        )
        .under("Flag"),
        Field::literal(
            "Current is",
            &history.current_value,
            current,
            "What the flag holds in a current version, such as Y, 1 or Current.",
            |config| &mut config.history.current_value,
        ),
        Field::literal(
            "Expired is",
            &history.expired_value,
            expired,
            "What the flag holds in an expired version, such as N, 0, Expired or NULL.",
            |config| &mut config.history.expired_value,
        ),
    ]
}

fn bookkeeping(draft: &Draft) -> [Field; 4] {
    let (history, audit) = (&draft.config.history, &draft.config.audit);
    [
        pickers::column(
            "Created at",
            &audit.created,
            is_time,
            "A column that gets the real time when a row is added.",
            |config| &mut config.audit.created,
        )
        .under("Audit and other columns, if the table has them"),
        pickers::column(
            "Updated at",
            &audit.updated,
            is_time,
            "A column that gets the real time when a row is added or changed.",
            |config| &mut config.audit.updated,
        ),
        pickers::column(
            "Version no.",
            &history.version,
            |column| column.ty.is_integer(),
            "A column that numbers a member's versions from 1.",
            |config| &mut config.history.version,
        ),
        clock(history),
    ]
}

fn clock(history: &History) -> Field {
    let setting: Setting<_> = |config| &mut config.history.clock;
    let here = Zone::local_name().filter(|name| name != "utc");
    let mut zones = vec![("", "Local time"), ("utc", "UTC")];
    zones.extend(here.as_deref().map(|name| (name, name)));
    let help = "The zone of the times in columns that hold none, such as Europe/Berlin. Local time is that of whichever machine runs the load.";
    source::or_other(
        "Clock",
        source::named(&history.clock, &zones, setting),
        help,
        setting,
    )
}
