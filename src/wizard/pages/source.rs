//! Page 1: where the rows come from, and how to read them.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::preview::{self, PreviewGrid};
use super::{Page, calendar, lacking, pickers};

use crate::config::{Calendar, Source};
use crate::error::Problem;
use crate::wizard::actions::{self, Action, Binding, Input, Motion};
use crate::wizard::dialogs::{Browser, Item, Prompt};
use crate::wizard::draft::{Draft, SourceKind, given};
use crate::wizard::form::{Field, Form, Setting};
use crate::wizard::view::{Effect, View};
use crate::wizard::widgets::panel;
use crate::wizard::{connecting, importing, rare};

const FILE_FIELD: usize = 1;
pub const EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "psv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods",
];

pub static PAGE: Page = Page {
    title: "Source",
    short_title: "Source",
    about: "The source holds each member as it is now: a CSV file, an Excel workbook, a table, a query or a calendar. \
            The first rows are shown as the load will read them. If they look wrong, correct the options above them.",
    view: || {
        Box::new(SourcePage {
            form: Form::new(fields).starting_at(FILE_FIELD),
            grid: PreviewGrid::default(),
        })
    },
    is_waiting: |draft| draft.preview.is_busy(),
    is_relevant: |_| true,
    missing,
};

fn missing(draft: &Draft) -> Vec<Problem> {
    let is_open = |calendar: &Calendar| calendar.from.is_none() || calendar.to.is_none();
    match (draft.source_kind, draft.source_name()) {
        _ if draft.config.source.calendar.as_ref().is_some_and(is_open) => lacking(
            "a calendar needs a first and a last day",
            "Go to First day and Last day, and press Enter.",
        ),
        (SourceKind::File, None) => lacking(
            "no source file is chosen",
            "Go to File and press Enter to browse.",
        ),
        _ if draft.source_needs_database() && draft.source_connection().is_empty() => {
            pickers::unconnected()
        }
        (SourceKind::Table, None) => {
            lacking("no source table is chosen", "Go to Table and press Enter.")
        }
        (SourceKind::Query, None) => lacking(
            "there is no query",
            "Go to Query and press Enter to type it.",
        ),
        _ => draft
            .preview
            .error()
            .map(|error| error.problems.clone())
            .unwrap_or_default(),
    }
}

fn fields(draft: &Draft) -> Vec<Field> {
    let kinds = [
        (SourceKind::File, "A file"),
        (SourceKind::Table, "A table or view"),
        (SourceKind::Query, "A query"),
        (SourceKind::Calendar, "A calendar"),
    ];
    let item = |(kind, name)| {
        Item::new(name, move |draft| switch_kind(draft, kind)).current(kind == draft.source_kind)
    };
    let kind = Field::choice("Read from", kinds.map(item).into()).help(
        "A CSV file or Excel workbook, a table, view or query in a database, or a calendar with a row for each day.",
    );
    let rest = match draft.source_kind {
        SourceKind::File => file_fields(draft),
        SourceKind::Table => vec![
            database(draft),
            table(draft),
            rare::more_on_source(&draft.config.source),
        ],
        SourceKind::Query => vec![
            database(draft),
            query(draft),
            rare::more_on_source(&draft.config.source),
        ],
        SourceKind::Calendar => {
            let options = draft
                .config
                .source
                .calendar
                .iter()
                .flat_map(calendar::fields)
                .chain([sql(draft)]);
            options
                .map(Field::half)
                .chain(draft.source_needs_database().then(|| database(draft)))
                .collect()
        }
    };
    [kind].into_iter().chain(rest).collect()
}

fn switch_kind(draft: &mut Draft, kind: SourceKind) {
    let old = draft.config.source.clone();
    draft.aside.sources.insert(draft.source_kind, old.clone());
    let fresh = || Source {
        connection: old
            .connection
            .filter(|_| matches!(kind, SourceKind::Table | SourceKind::Query)),
        calendar: (kind == SourceKind::Calendar).then(Calendar::default),
        ..Source::default()
    };
    let earlier = draft
        .aside
        .sources
        .shift_remove(&kind)
        .unwrap_or_else(fresh);
    draft.config.source = Source {
        duplicates: old.duplicates,
        max_rejected: old.max_rejected,
        deleted: old.deleted,
        holds: old.holds,
        ..earlier
    };
    draft.source_kind = kind;
}

fn database(draft: &Draft) -> Field {
    let dimension = given(&draft.config.dimension.connection);
    let same = dimension.map(|_| {
        Item::new("The dimension's database", |draft| {
            draft.config.source.connection = None
        })
    });
    connecting::field(
        draft.source_connection(),
        same.into_iter().collect(),
        None,
        |draft, connection| {
            draft.config.source.connection = given(&connection);
        },
    )
    .help("The database that holds the source. The dimension may be in another.")
}

fn table(draft: &Draft) -> Field {
    let current = draft.config.source.table.as_deref().unwrap_or_default();
    pickers::table(
        current,
        |draft| &draft.source_catalog,
        None,
        |draft, name| draft.config.source.table = Some(name),
    )
    .help("The table or view to read, such as a staging table.")
}

fn query(draft: &Draft) -> Field {
    let help =
        "A SELECT in the database's own SQL. @NAME is a parameter, given with --set NAME=VALUE.";
    let query = draft.config.source.query.as_deref();
    Field::sql(
        "Query",
        query,
        "Press Enter to type or paste it",
        help,
        |draft, query| draft.config.source.query = query,
    )
}

fn sql(draft: &Draft) -> Field {
    let help = "A SELECT in SQLite's SQL over these rows, as the table source: select *, upper(Name) as Loud from source";
    let query = draft.config.source.query.as_deref();
    Field::sql("SQL", query, "None", help, |draft, query| {
        draft.config.source.query = query
    })
    .clears(|draft| draft.config.source.query = None)
}

fn file_fields(draft: &Draft) -> Vec<Field> {
    let source = &draft.config.source;
    let browse = |draft: &mut Draft| {
        let current = draft.config.source.file.as_deref().unwrap_or_default();
        Effect::open(Browser::new(
            "Source file",
            draft,
            current,
            EXTENSIONS,
            choose_file,
        ))
    };
    let mut fields = vec![
        Field::dialog("File", source.file.clone(), "Press Enter to browse", browse)
            .help("A CSV file or an Excel workbook with a row for each member, as it is now."),
    ];
    if source.file.is_none() {
        fields.extend(importing::field(draft));
        return fields;
    }
    let mut options = if draft.is_workbook() {
        vec![sheet(draft)]
    } else {
        text_options(draft)
    };
    options.insert(0, header(draft));
    options.extend(rare::spelling(source, rare::edit_source));
    options.extend([sql(draft), rare::more_on_source(source)]);
    fields.extend(options.into_iter().map(Field::half));
    fields
}

fn choose_file(draft: &mut Draft, file: String) {
    let old = draft.config.source.file.replace(file);
    let is_workbook = draft.is_workbook();
    let source = &mut draft.config.source;
    if old != source.file {
        source.sheet = None;
    }
    if is_workbook {
        (source.delimiter, source.encoding) = (None, None);
    }
}

/// A choice of text values, which also lists one that was written into the config by other means.
pub(super) fn named(
    current: &Option<String>,
    options: &[(&str, &str)],
    setting: Setting<Option<String>>,
) -> Vec<Item> {
    let unlisted = current
        .as_deref()
        .filter(|value| options.iter().all(|(listed, _)| listed != value));
    let item = |(value, name): (&str, &str)| {
        let value = given(value);
        let is_current = value == *current;
        Item::new(name, move |draft| {
            *setting(&mut draft.config) = value.clone()
        })
        .current(is_current)
    };
    options
        .iter()
        .copied()
        .chain(unlisted.map(|value| (value, value)))
        .map(item)
        .collect()
}

pub(super) fn or_other(
    label: &'static str,
    mut items: Vec<Item>,
    help: &'static str,
    setting: Setting<Option<String>>,
) -> Field {
    let answer = move |draft: &mut Draft, text: String| {
        *setting(&mut draft.config) = given(&text);
        Ok(Effect::None)
    };
    items.push(Item::leading("Another…", move |_| {
        Effect::open(Prompt::new(label, "", answer).note(help))
    }));
    Field::choice(label, items).help(help)
}

fn sheet(draft: &Draft) -> Field {
    let sheets = draft.sheets.value().map_or(&[][..], Vec::as_slice);
    let found = draft
        .preview
        .value()
        .and_then(|preview| preview.sheet.as_ref());
    let found = match (found, &draft.config.source.sheet) {
        (Some(name), None) => format!("Found ({name})"),
        _ => "Find it".to_string(),
    };
    let options: Vec<(&str, &str)> = [("", found.as_str())]
        .into_iter()
        .chain(sheets.iter().map(|name| (name.as_str(), name.as_str())))
        .collect();
    Field::choice(
        "Sheet",
        named(&draft.config.source.sheet, &options, |config| {
            &mut config.source.sheet
        }),
    )
    .help("The sheet that holds the rows. Titles above the column names are passed over.")
}

fn header(draft: &Draft) -> Field {
    let names = &draft.config.source.header;
    let ask = |draft: &mut Draft| {
        let numbered = || {
            (1..=draft.source_columns().len().max(1))
                .map(|number| format!("Column{number}"))
                .collect()
        };
        preview::ask_names(
            &draft
                .config
                .source
                .header
                .clone()
                .or(draft.aside.header.clone())
                .unwrap_or_else(numbered),
        )
    };
    let help = match names {
        None => {
            "The file's header row names its columns. If it has no such row, press Enter to name them yourself."
        }
        Some(_) => {
            "You have named the columns, so the file's first row is data. Del goes back to its header row."
        }
    };
    Field::dialog(
        "Header",
        names
            .as_ref()
            .map(|names| format!("None; {} names given", names.len())),
        "In the file",
        ask,
    )
    .help(help)
    .clears(|draft| {
        draft.aside.header = draft
            .config
            .source
            .header
            .take()
            .or(draft.aside.header.take())
    })
}

fn text_options(draft: &Draft) -> Vec<Field> {
    let source = &draft.config.source;
    let found = match draft
        .preview
        .value()
        .and_then(|preview| preview.delimiter)
        .filter(|_| source.delimiter.is_none())
    {
        Some('\t') => "Found (tab)".to_string(),
        Some(sign) => format!("Found ({sign})"),
        None => "Find it".to_string(),
    };
    let delimiters = [
        ("", found.as_str()),
        (",", "Comma"),
        (";", "Semicolon"),
        ("tab", "Tab"),
        ("|", "Bar (|)"),
    ];
    let encodings = [
        ("", "UTF-8"),
        ("windows-1252", "windows-1252"),
        ("windows-1250", "windows-1250"),
        ("utf-16le", "utf-16le"),
    ];
    let delimiter: Setting<_> = |config| &mut config.source.delimiter;
    let encoding: Setting<_> = |config| &mut config.source.encoding;
    vec![
        or_other(
            "Delimiter",
            named(&source.delimiter, &delimiters, delimiter),
            "The one character between cells.",
            delimiter,
        ),
        or_other(
            "Encoding",
            named(&source.encoding, &encodings, encoding),
            "A byte-order mark decides by itself. Excel's plain CSV is windows-1252 in Western Europe and the Americas.",
            encoding,
        ),
    ]
}

struct SourcePage {
    form: Form,
    grid: PreviewGrid,
}

impl SourcePage {
    fn is_in_grid(&self, draft: &Draft) -> bool {
        !self.form.has_focus && draft.preview.value().is_some()
    }
}

impl View for SourcePage {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        if self.is_in_grid(draft) {
            return [
                vec![actions::TAB.says("options", "Go back to the options")],
                self.grid.bindings(draft),
            ]
            .concat();
        }
        let mut bindings = self.form.bindings(draft);
        if draft.preview.value().is_some() {
            bindings.retain(|binding| binding.shown != actions::TAB.shown);
            bindings.insert(
                2.min(bindings.len()),
                actions::TAB.says("rows", "Look through the first rows"),
            );
        }
        bindings
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        self.form.has_focus = !self.is_in_grid(draft);
        match (action, self.form.has_focus) {
            (Action::Switch, _) => self.form.has_focus ^= true,
            (Action::Move(Motion::Down), true) if self.form.is_on_last(draft) => {
                self.form.has_focus = false
            }
            (Action::Move(Motion::Up), false) if self.grid.is_at_top() => {
                self.form.has_focus = true
            }
            (_, true) => return self.form.act(action, draft),
            (_, false) => return self.grid.act(action, draft),
        }
        self.form.has_focus = !self.is_in_grid(draft);
        Effect::None
    }

    fn typed(&mut self, input: &Input, draft: &mut Draft) -> Effect {
        if self.is_in_grid(draft) {
            Effect::None
        } else {
            self.form.typed(input, draft)
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let [options, rows] =
            panel::split(frame, area, self.form.height(draft), &preview::title(draft));
        let wants_focus = self.form.has_focus;
        self.grid.has_focus = self.is_in_grid(draft);
        self.form.has_focus = !self.grid.has_focus;
        self.form.draw(frame, options, draft);
        // Renaming a column reads the file again, and the cursor should be back in the rows afterwards.
        self.form.has_focus = wants_focus;
        self.grid.draw(frame, rows, draft);
    }

    fn note(&self, draft: &Draft) -> String {
        if self.is_in_grid(draft) {
            return self.grid.note(draft);
        }
        preview::doubt_about_header(draft)
            .filter(|_| self.form.is_on(FILE_FIELD))
            .unwrap_or_else(|| self.form.note(draft))
    }
}
