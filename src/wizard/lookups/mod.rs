//! The config's lookups: the one being edited, what it can offer, and how many rows each matches.

mod form;
mod list;
mod pairs;
mod reading;

use std::collections::HashMap;

use ratatui::text::Text;

pub use list::List;

use super::draft::{Catalog, Draft, given};
use super::jobs::Fetch;
use super::widgets::{panel, sentence, theme};
use crate::config::{Config, ConfigFile, Context, Lookup, Source};
use crate::database;
use crate::error::{Problem, Result};
use crate::load::{self, LookupCount, Trial};
use crate::source::{self, Preview};
use crate::text::count;

const SAMPLE_ROWS: usize = 10_000;
const EXAMPLE_ROWS: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Kind {
    #[default]
    Table,
    Query,
    File,
    Dimension,
}

impl Kind {
    fn of(lookup: &Lookup) -> Option<Self> {
        let places = [
            (&lookup.dimension, Self::Dimension),
            (&lookup.file, Self::File),
            (&lookup.table, Self::Table),
            (&lookup.query, Self::Query),
        ];
        places
            .into_iter()
            .find(|(place, _)| place.is_some())
            .map(|(_, kind)| kind)
    }
}

#[derive(Default)]
pub struct Lookups {
    /// The position of the lookup whose form is open.
    pub open: Option<usize>,
    kind: Kind,
    /// What the open lookup was while it was of another kind.
    aside: HashMap<Kind, Lookup>,
    pub catalog: Fetch<String, Catalog>,
    /// The columns and first rows of what the open lookup looks in.
    contents: Fetch<(Source, Option<String>), Preview>,
    trial: Fetch<Config, Trial>,
}

impl Lookups {
    pub fn forget_what_was_read(&mut self) {
        (self.catalog, self.contents, self.trial) = Default::default();
    }

    pub fn is_busy(&self) -> bool {
        self.catalog.is_busy() || self.contents.is_busy() || self.trial.is_busy()
    }

    /// The source's first rows, with the columns that the lookups add.
    pub fn prepared(&self) -> Option<&Preview> {
        self.trial.value().map(|trial| &trial.prepared)
    }
}

fn open(draft: &Draft) -> Option<&Lookup> {
    draft.config.lookup.get(draft.lookups.open?)
}

fn edit(draft: &mut Draft, change: impl FnOnce(&mut Lookup)) {
    if let Some(lookup) = draft
        .lookups
        .open
        .and_then(|at| draft.config.lookup.get_mut(at))
    {
        change(lookup);
    }
}

fn connection<'a>(draft: &'a Draft, lookup: &'a Lookup) -> &'a str {
    lookup
        .connection
        .as_deref()
        .unwrap_or(&draft.config.dimension.connection)
}

fn lack(lookup: &Lookup) -> Option<&'static str> {
    let lacks = [
        (Kind::of(lookup).is_none(), "has no place to look"),
        (lookup.matched.is_empty(), "matches no column yet"),
        (lookup.take.is_empty(), "takes no column yet"),
    ];
    lacks
        .into_iter()
        .find(|(is_lacking, _)| *is_lacking)
        .map(|(_, words)| words)
}

pub fn unfinished(config: &Config) -> Option<Problem> {
    let (at, lack) = config
        .lookup
        .iter()
        .enumerate()
        .find_map(|(at, lookup)| Some((at, lack(lookup)?)))?;
    Some(Problem::new(format!("lookup {} {lack}", at + 1)).hint("Press l to finish or remove it."))
}

pub fn refresh(draft: &mut Draft) {
    let lookup = open(draft).cloned();
    let in_database = lookup
        .as_ref()
        .filter(|_| matches!(draft.lookups.kind, Kind::Table | Kind::Query));
    let connection = in_database.and_then(|lookup| given(connection(draft, lookup)));
    draft
        .lookups
        .catalog
        .ask(connection.clone(), draft.home.clone().catalog());
    if let Some(connection) = connection
        .as_ref()
        .filter(|_| draft.lookups.catalog.value().is_some())
    {
        draft.recent.remember(connection);
    }
    let expanded = draft
        .lookups
        .open
        .and_then(|at| draft.expanded().lookup.get(at).cloned());
    let place = expanded.filter(|lookup| Kind::of(lookup).is_some());
    let place = place.map(|lookup| {
        (
            Source {
                connection,
                ..lookup.source()
            },
            lookup.dimension,
        )
    });
    let home = draft.home.clone();
    draft.lookups.contents.ask(place, move |place, cancel| {
        contents(place, home.context(cancel))
    });

    let lookup: Vec<Lookup> = draft
        .expanded()
        .lookup
        .iter()
        .take_while(|it| lack(it).is_none())
        .cloned()
        .collect();
    let is_wanted =
        !lookup.is_empty() && draft.preview.value().is_some() && !draft.advisor.is_paused;
    let question = given(&draft.config.dimension.connection)
        .filter(|_| is_wanted)
        .map(|connection| {
            let mut config = Config {
                source: draft.expanded().source.clone(),
                lookup,
                ..Config::default()
            };
            config.dimension.connection = connection;
            config
        });
    let home = draft.home.clone();
    draft.lookups.trial.ask(question, move |it, cancel| {
        load::try_lookups(&it, home.context(cancel), SAMPLE_ROWS)
    });
}

fn contents(
    (source, dimension): (Source, Option<String>),
    context: Context<'_>,
) -> Result<Preview> {
    let Some(path) = dimension else {
        return source::preview(
            &Config {
                source,
                ..Config::default()
            },
            context,
            EXAMPLE_ROWS,
        );
    };
    let file = ConfigFile::read(&context.path(&path)?)?;
    let dimension = &file.config.dimension;
    let mut database = database::connect(
        &dimension.connection,
        file.context(context.variables, context.cancel),
    )?;
    let table = database::find_table(database.as_mut(), &dimension.table)?;
    Ok(Preview {
        columns: table
            .columns
            .into_iter()
            .map(|column| column.name)
            .collect(),
        ..Preview::default()
    })
}

/// Such as "12 matched, 3 with no match".
pub fn tally(rows: &LookupCount) -> String {
    let others = [
        (rows.unmatched, "with no match"),
        (rows.passed, "passed by"),
    ];
    let others = others
        .into_iter()
        .filter(|(rows, _)| *rows > 0)
        .map(|(rows, what)| format!(", {} {what}", count(rows)));
    format!(
        "{} matched{}",
        count(rows.matched),
        others.collect::<String>()
    )
}

/// How a lookup does on the source's first rows.
fn verdict(draft: &Draft, at: usize) -> Text<'static> {
    let trial = &draft.lookups.trial;
    if let Some(error) = trial.error() {
        return panel::problems(&error.problems);
    }
    let Some((trial, rows)) = trial
        .value()
        .and_then(|trial| Some((trial, trial.counts.get(at)?)))
    else {
        let words = match unfinished(&draft.config) {
            Some(problem) => sentence(&problem.message),
            None if trial.is_busy() => "Counting the rows that match…".to_string(),
            None => "Matches are counted once the source and the dimension's database are chosen."
                .to_string(),
        };
        return panel::prose(&words, theme::QUIET);
    };
    let read = trial.prepared.rows.len();
    let sample = if read < SAMPLE_ROWS {
        "the source's"
    } else {
        "the first"
    };
    let lost = (read as u64).saturating_sub(rows.matched + rows.unmatched + rows.passed);
    let lost_words = if lost > 0 {
        format!(", {} rejected before this lookup", count(lost))
    } else {
        String::new()
    };
    let words = format!(
        "Of {sample} {}: {}{lost_words}.",
        crate::text::counted(read as u64, "row"),
        tally(rows)
    );
    let own = format!("lookup {} ", at + 1);
    match trial
        .prepared
        .faults
        .iter()
        .flatten()
        .find(|fault| fault.starts_with(&own))
    {
        Some(fault) => panel::prose(
            &format!("! {words}\n! First rejected: {fault}."),
            theme::WARNING,
        ),
        None => panel::prose(
            &words,
            if rows.unmatched + lost == 0 {
                theme::GOOD
            } else {
                theme::WARNING
            },
        ),
    }
}
