//! The form of one lookup.

use ratatui::text::Text;

use super::{Kind, connection, edit, open, pairs, reading, verdict};
use crate::choices::{Multiple, NoMatch};
use crate::config::Lookup;
use crate::wizard::connecting;
use crate::wizard::dialogs::{Browser, Item};
use crate::wizard::draft::{Draft, given};
use crate::wizard::form::{Field, FormDialog};
use crate::wizard::pages::{SOURCE_EXTENSIONS, pickers};
use crate::wizard::view::Effect;
use crate::wizard::widgets::panel;

/// A position past the last lookup adds one.
pub fn open_at(draft: &mut Draft, at: usize) -> Effect {
    let lookups = &mut draft.config.lookup;
    let at = at.min(lookups.len());
    lookups.extend((at == lookups.len()).then(Lookup::default));
    draft.lookups.open = Some(at);
    draft.lookups.kind = open(draft).and_then(Kind::of).unwrap_or_default();
    Effect::open(
        FormDialog::new(&format!("Lookup {}", at + 1), fields)
            .status(status)
            .on_close(close),
    )
}

fn close(draft: &mut Draft) {
    let is_blank = |lookup: &Lookup| Kind::of(lookup).is_none() && lookup.columns().is_empty();
    if let Some(at) = draft
        .lookups
        .open
        .take()
        .filter(|at| draft.config.lookup.get(*at).is_some_and(is_blank))
    {
        draft.config.lookup.remove(at);
    }
    draft.lookups.aside.clear();
}

fn status(draft: &Draft) -> Text<'static> {
    match draft
        .lookups
        .contents
        .error()
        .or(draft.lookups.catalog.error())
    {
        Some(error) => panel::problems(&error.problems),
        None => verdict(draft, draft.lookups.open.unwrap_or_default()),
    }
}

fn fields(draft: &Draft) -> Vec<Field> {
    let Some(lookup) = open(draft) else {
        return Vec::new();
    };
    let kinds = [
        (Kind::Table, "A table or view"),
        (Kind::Query, "A query"),
        (Kind::File, "A file"),
        (Kind::Dimension, "Another dimension"),
    ];
    let kind = Field::options("Look in", &draft.lookups.kind, &kinds, switch_kind)
        .help("Another dimension means its current versions, with those that the same run adds.");
    let place = match draft.lookups.kind {
        Kind::Table => vec![database(draft, lookup), table(lookup)],
        Kind::Query => vec![database(draft, lookup), query(lookup)],
        Kind::File => vec![file(lookup), reading::field(lookup)],
        Kind::Dimension => vec![dimension(lookup)],
    };
    [kind]
        .into_iter()
        .chain(place)
        .chain(pairs::fields(lookup))
        .chain(mishaps(draft, lookup))
        .collect()
}

fn switch_kind(draft: &mut Draft, kind: Kind) {
    let Some(old) = open(draft).cloned() else {
        return;
    };
    let state = &mut draft.lookups;
    state
        .aside
        .insert(std::mem::replace(&mut state.kind, kind), old.clone());
    let earlier = state.aside.remove(&kind).unwrap_or_else(|| Lookup {
        connection: old
            .connection
            .filter(|_| matches!(kind, Kind::Table | Kind::Query)),
        ..Lookup::default()
    });
    let no_match = if old.no_match == NoMatch::Infer {
        earlier.no_match
    } else {
        old.no_match
    };
    edit(draft, |it| {
        *it = Lookup {
            matched: old.matched,
            take: old.take,
            multiple: old.multiple,
            no_match,
            ..earlier
        }
    });
}

fn database(draft: &Draft, lookup: &Lookup) -> Field {
    let mut shortcuts = vec![Item::new("The dimension's database", |draft| {
        edit(draft, |it| it.connection = None)
    })];
    shortcuts.extend(draft.config.source.connection.clone().map(|source| {
        Item::new("The source's database", move |draft| {
            edit(draft, |it| it.connection = Some(source.clone()))
        })
    }));
    connecting::field(
        connection(draft, lookup),
        shortcuts,
        None,
        |draft, connection| {
            edit(draft, |it| it.connection = given(&connection));
        },
    )
    .help("The database to look in. It need not be the dimension's.")
}

fn table(lookup: &Lookup) -> Field {
    let set = |draft: &mut Draft, name| edit(draft, |it| it.table = Some(name));
    pickers::table(
        lookup.table.as_deref().unwrap_or_default(),
        |draft| &draft.lookups.catalog,
        None,
        set,
    )
    .help("It is read once, into memory. For a table that dimwiz loads, look in Another dimension.")
}

fn query(lookup: &Lookup) -> Field {
    let help = "A SELECT in the database's own SQL. It runs once.";
    Field::sql(
        "Query",
        lookup.query.as_deref(),
        "Press Enter to type or paste it",
        help,
        |draft, query| {
            edit(draft, |it| it.query = query);
        },
    )
}

fn path(
    label: &'static str,
    current: &Option<String>,
    extensions: &'static [&'static str],
    choose: fn(&mut Draft, String),
) -> Field {
    let start = current.clone().unwrap_or_default();
    Field::dialog(
        label,
        current.clone(),
        "Press Enter to browse",
        move |draft| Effect::open(Browser::new(label, draft, &start, extensions, choose)),
    )
}

fn file(lookup: &Lookup) -> Field {
    path("File", &lookup.file, SOURCE_EXTENSIONS, |draft, file| {
        edit(draft, |it| it.file = Some(file))
    })
    .help("A CSV file or an Excel workbook.")
}

fn dimension(lookup: &Lookup) -> Field {
    path("Its config", &lookup.dimension, &["toml"], |draft, file| edit(draft, |it| it.dimension = Some(file)))
        .help("The config that loads the other dimension. Give dimwiz run both, and it loads that one first.")
}

fn mishaps(draft: &Draft, lookup: &Lookup) -> [Field; 2] {
    let mut unmatched = vec![
        (NoMatch::Reject, "Reject the row"),
        (NoMatch::Null, "Take NULL"),
    ];
    if draft.lookups.kind == Kind::Dimension || lookup.no_match == NoMatch::Infer {
        unmatched.push((NoMatch::Infer, "Add a placeholder to that dimension"));
    }
    let several = [
        (Multiple::Reject, "Reject the row"),
        (Multiple::First, "Take the first"),
    ];
    [
        Field::options("No match", &lookup.no_match, &unmatched, |draft, to| {
            edit(draft, |it| it.no_match = to)
        })
        .help("Take NULL if a later lookup or a default is to fill the gap."),
        Field::options("Several", &lookup.multiple, &several, |draft, to| {
            edit(draft, |it| it.multiple = to)
        })
        .help("For a row with several matches that differ in what is taken."),
    ]
}
