//! Settings that few loads need. They stand in dialogs, which a page or a refusal leads to.

use super::draft::Draft;
use super::form::{Field, FormDialog};
use super::pages::split_list;
use super::view::Effect;
use crate::choices::{DateOrder, DecimalMark, Epoch, Holds, Quote, ShortRows};
use crate::config::{Guard, Source};
use crate::error::{Error, Problem};
use crate::value::Zone;

/// Changes how the source, or a lookup's file, is read.
pub type Edit = fn(&mut Draft, &dyn Fn(&mut Source));

pub fn edit_source(draft: &mut Draft, change: &dyn Fn(&mut Source)) {
    change(&mut draft.config.source);
}

/// A dialog, and the settings in it as messages name them.
pub struct Remedy {
    pub title: &'static str,
    settings: &'static [&'static str],
    fields: fn(&Draft) -> Vec<Field>,
}

static READING: Remedy = Remedy {
    title: "Reading the source",
    settings: &[
        "source.range",
        "source.skip_footer",
        "source.quote",
        "source.short_rows",
        "source.first_year",
        "source.epoch",
        "source.zone",
    ],
    fields: source_fields,
};
static SPELLING: Remedy = Remedy {
    title: "Dates and numbers",
    settings: &["source.date_order", "source.decimal", "source.null"],
    fields: |draft| spelling(&draft.config.source, edit_source),
};
static HOLDS: Remedy = Remedy {
    title: "What the source holds",
    settings: &["source.holds"],
    fields: |draft| vec![holds(draft)],
};
static GUARDS: Remedy = Remedy {
    title: "Guards",
    settings: &["guard.row_security", "history.max_days_ahead"],
    fields: guard_fields,
};

impl Remedy {
    /// The dialog with the first setting that the problems name.
    pub fn of(problems: &[Problem]) -> Option<&'static Self> {
        problems.iter().find_map(|problem| {
            let names = |setting: &&str| {
                problem
                    .hint
                    .iter()
                    .chain([&problem.message])
                    .any(|words| words.contains(setting))
            };
            [&READING, &SPELLING, &HOLDS, &GUARDS]
                .into_iter()
                .find(|remedy| remedy.settings.iter().any(names))
        })
    }

    pub fn open(&self) -> Effect {
        Effect::open(FormDialog::new(self.title, self.fields))
    }
}

pub fn more_on_source(source: &Source) -> Field {
    let is_set = source.range.is_some()
        || source.skip_footer.is_some()
        || source.quote.is_some()
        || source.short_rows != ShortRows::default()
        || source.first_year.is_some()
        || source.epoch.is_some()
        || source.zone.is_some();
    let help = match source.file {
        Some(_) => {
            "A range, a footer, quotes, short rows, two-digit years, times since 1970, and the time zone."
        }
        None => "Two-digit years, times since 1970, and the source's time zone.",
    };
    Field::dialog(
        "More",
        is_set.then(|| "With options".into()),
        "As usual",
        |_| READING.open(),
    )
    .help(help)
}

fn source_fields(draft: &Draft) -> Vec<Field> {
    let source = &draft.config.source;
    let help = "Of the source's times that have no offset, and for cutting those that have one to a date: America/New_York";
    let zone = Field::text(
        "Time zone",
        source.zone.clone(),
        "That of the history",
        help,
        |draft, name| {
            draft.config.source.zone = name.map(checked_zone).transpose()?;
            Ok(())
        },
    );
    reading(source, edit_source)
        .into_iter()
        .chain([zone])
        .collect()
}

pub fn checked_zone(name: String) -> Result<String, Error> {
    match name.parse::<Zone>() {
        Err(hint) if !name.contains("${") => {
            Err(Error::config(format!("there is no time zone \"{name}\"")).hint(hint))
        }
        _ => Ok(name),
    }
}

pub fn reading(source: &Source, edit: Edit) -> Vec<Field> {
    let epochs = [
        (None, "Are no times"),
        (Some(Epoch::Seconds), "Seconds since 1970"),
        (Some(Epoch::Milliseconds), "Milliseconds since 1970"),
    ];
    let mut fields = if source.file.is_some() {
        layout(source, edit)
    } else {
        Vec::new()
    };
    fields.extend([
        Field::number(
            "Two-digit years from",
            source.first_year,
            "Rejected",
            "With 1950, 61 is 1961 and 24 is 2024.",
            move |draft, year| edit(draft, &|source| source.first_year = year),
        ),
        Field::options(
            "Numbers as times",
            &source.epoch,
            &epochs,
            move |draft, epoch| edit(draft, &|source| source.epoch = epoch),
        )
        .help("For a date or timestamp that the source gives as a number such as 1717200000."),
    ]);
    fields
}

fn layout(source: &Source, edit: Edit) -> Vec<Field> {
    let quotes = [
        (None, "Enclose a cell"),
        (Some(Quote::Double), "Enclose a cell, even of whole rows"),
        (Some(Quote::None), "Are plain text"),
    ];
    let short_rows = [
        (ShortRows::Reject, "Are rejected"),
        (ShortRows::Null, "End in NULLs"),
    ];
    let range =
        "The block to read, with its header: A3:F200, A3:F, a named range or an Excel table.";
    let footer =
        "How many filled rows at the end are a total or a note. 0 says that all rows are data.";
    vec![
        Field::text("Range", source.range.clone(), "All", range, move |draft, range| {
            edit(draft, &|source| source.range.clone_from(&range));
            Ok(())
        }),
        Field::number("Footer rows", source.skip_footer, "Rejected if found", footer, move |draft, rows| {
            edit(draft, &|source| source.skip_footer = rows)
        }),
        Field::options("Quotes", &source.quote, &quotes, move |draft, quote| {
            edit(draft, &|source| source.quote = quote)
        })
        .help("A stray quote can swallow the rows after it, so a quoted cell that looks like whole rows is rejected."),
        Field::options("Short rows", &source.short_rows, &short_rows, move |draft, to| {
            edit(draft, &|source| source.short_rows = to)
        })
        .help("For rows that leave off their last cells."),
    ]
}

/// How a file spells its values.
pub fn spelling(source: &Source, edit: Edit) -> Vec<Field> {
    let shown = "As the cells show";
    let dates = [
        (None, shown),
        (Some(DateOrder::DayFirst), "Day first"),
        (Some(DateOrder::MonthFirst), "Month first"),
    ];
    let marks = [
        (None, shown),
        (Some(DecimalMark::Point), "Point (1.5)"),
        (Some(DecimalMark::Comma), "Comma (1,5)"),
    ];
    let trims = [
        (source.trim.filter(|&trim| trim), "Trim"),
        (Some(false), "Keep"),
    ];
    let nulls = source.nulls().join(", ");
    let null_help = "Cells that mean NULL besides the empty one, separated by commas: NULL, n/a";
    vec![
        Field::options("Spaces", &source.trim, &trims, move |draft, trim| edit(draft, &|source| source.trim = trim))
            .help("Whether the spaces around a cell's text are dropped."),
        Field::options("Dates", &source.date_order, &dates, move |draft, to| {
            edit(draft, &|source| source.date_order = to)
        })
        .help("03/04/2024 has two readings. If no other cell of its column settles which, the row is rejected."),
        Field::options("Decimal mark", &source.decimal, &marks, move |draft, to| {
            edit(draft, &|source| source.decimal = to)
        })
        .help("1,234 has two readings. If no other number in the file settles which, the row is rejected."),
        Field::text(
            "NULL is",
            (!nulls.is_empty()).then_some(nulls),
            "An empty cell only",
            null_help,
            move |draft, text| {
                let nulls = split_list(&text.unwrap_or_default());
                edit(draft, &|source| source.null = (nulls != Source::default().nulls()).then(|| nulls.clone()));
                Ok(())
            },
        ),
    ]
}

pub fn holds(draft: &Draft) -> Field {
    let choices = [
        (None, "Not said"),
        (Some(Holds::Changes), "A feed of changes"),
        (Some(Holds::State), "Members as now"),
    ];
    Field::one_of("It holds", &draft.config.source.holds, &choices, |config| &mut config.source.holds).help(
        "In a feed, an old row corrects the past. Where rows are members as they are now, a change with an old stamp takes effect at the load.",
    )
}

pub fn guards(draft: &Draft) -> Field {
    let is_set =
        draft.config.guard != Guard::default() || draft.config.history.max_days_ahead.is_some();
    Field::dialog("Guards", is_set.then(|| "With options".into()), "As usual", |_| GUARDS.open())
        .help("What refuses a load that looks like a bad extract: lost values, changed keys, times far ahead.")
}

fn guard_fields(draft: &Draft) -> Vec<Field> {
    let guard = &draft.config.guard;
    let mass = [
        (guard.enabled.filter(|is| *is), "Needs consent"),
        (Some(false), "Is normal here"),
    ];
    let hidden = [
        (guard.row_security.filter(|is| *is), "Refuses the load"),
        (Some(false), "Hides nothing needed"),
    ];
    vec![
        Field::one_of("Mass change", &guard.enabled, &mass, |config| {
            &mut config.guard.enabled
        })
        .help("Most members lose a value, or differ only in case, spaces or leading zeros."),
        Field::percent(
            "Change at most",
            guard.max_percent,
            "Any share",
            "A load that changes more of the current members needs consent.",
            |config| &mut config.guard.max_percent,
        ),
        Field::number(
            "Days ahead",
            draft.config.history.max_days_ahead,
            "2",
            "A version may start this far in the future. A later time is taken for a slip.",
            |draft, days| draft.config.history.max_days_ahead = days,
        ),
        Field::one_of("Row security", &guard.row_security, &hidden, |config| {
            &mut config.guard.row_security
        })
        .help("A member that a policy hides from the login would be added again."),
    ]
}
