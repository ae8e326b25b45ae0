//! The config being edited, and what has been read from the files and databases that it names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::advisor::{self, Advisor};
use super::connecting::{self, Entry, Recent};
use super::jobs::Fetch;
use super::lookups::{self, Lookups};
use super::mapping;
use crate::choices::Role;
use crate::config::{
    ColumnConfig, Config, ConfigFile, Context, History, LastDay, Missing, Needs, Source, Unsettled,
    Variables, document,
};
use crate::database::{self, Table, TableEntry};
use crate::error::{Problem, Result};
use crate::progress::Cancel;
use crate::source::{self, Preview};
use crate::{load, text};

const PREVIEW_ROWS: usize = 200;

pub struct Draft {
    pub config: Config,
    /// The file as it was opened or last saved.
    pub saved: Option<ConfigFile>,
    /// The config as it last was, and the same with its variables filled in.
    expansion: Option<(Config, Result<Config>)>,
    pub home: Home,
    pub source_kind: SourceKind,
    pub history_method: HistoryMethod,
    pub aside: Aside,
    pub preview: Fetch<(Source, String), Preview>,
    pub sheets: Fetch<String, Vec<String>>,
    pub source_catalog: Fetch<String, Catalog>,
    pub catalog: Fetch<String, Catalog>,
    pub table: Fetch<(String, String), Table>,
    /// What a run would object to, once the source and the table are known.
    pub problems: Vec<Problem>,
    pub matcher: mapping::Matcher,
    pub advisor: Advisor,
    pub lookups: Lookups,
    pub entry: Entry,
    pub recent: Recent,
    /// The unset variables that the user has been asked for, and the connections whose certificate was asked about.
    pub asked_for: HashSet<String>,
    /// The unsettled entries that the config was opened with, and the one that the user is dealing with.
    pub imported: Vec<Unsettled>,
    pub followed: Option<usize>,
}

/// What the config's paths and variables are resolved against.
#[derive(Clone)]
pub struct Home {
    pub folder: PathBuf,
    pub variables: Variables,
}

impl Home {
    pub fn context<'a>(&'a self, cancel: &'a Cancel) -> Context<'a> {
        Context {
            folder: &self.folder,
            variables: &self.variables,
            cancel,
        }
    }

    pub fn catalog(self) -> impl FnOnce(String, &Cancel) -> Result<Catalog> {
        move |connection, cancel| {
            let mut database = database::connect(&connection, self.context(cancel))?;
            let place = database.place();
            Ok(Catalog {
                place: place_name(&place.server, &place.database),
                tables: database.tables()?,
            })
        }
    }
}

pub fn place_name(server: &str, database: &str) -> String {
    format!("{server} · {}", file_name(database))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn source_name(source: &Source) -> Option<&str> {
    let calendar = source.calendar.as_ref().map(|_| "a calendar");
    source
        .file
        .as_deref()
        .map(file_name)
        .or(calendar)
        .or(source.table.as_deref())
        .or(source.query.as_ref().map(|_| "a query"))
}

pub struct Catalog {
    pub place: String,
    pub tables: Vec<TableEntry>,
}

impl Catalog {
    pub fn contents(&self) -> String {
        let count = |is_view| {
            self.tables
                .iter()
                .filter(|entry| entry.is_view == is_view)
                .count() as u64
        };
        format!(
            "{} and {}",
            text::counted(count(false), "table"),
            text::counted(count(true), "view")
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    File,
    Table,
    Query,
    Calendar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HistoryMethod {
    None,
    Flag,
    Dates,
    Both,
}

impl HistoryMethod {
    pub fn of(history: &History) -> Self {
        match (
            history.flag.is_some(),
            history.start.is_some() || history.end.is_some(),
        ) {
            (false, false) => Self::None,
            (true, false) => Self::Flag,
            (false, true) => Self::Dates,
            (true, true) => Self::Both,
        }
    }

    pub fn has_flag(self) -> bool {
        matches!(self, Self::Flag | Self::Both)
    }

    pub fn has_dates(self) -> bool {
        matches!(self, Self::Dates | Self::Both)
    }
}

/// Answers that a later choice took out of the config. They return when that choice is undone.
#[derive(Default)]
pub struct Aside {
    pub sources: IndexMap<SourceKind, Source>,
    pub columns: IndexMap<String, ColumnConfig>,
    pub header: Option<Vec<String>>,
    pub history: History,
    pub missing: Missing,
    pub inferred_flag: Option<String>,
}

impl Draft {
    pub fn empty(folder: &Path, variables: Variables) -> Self {
        Self::new(
            Config::default(),
            None,
            Home {
                folder: folder.to_path_buf(),
                variables,
            },
        )
    }

    pub fn open(file: ConfigFile, variables: Variables) -> Self {
        let home = Home {
            folder: file.folder().to_path_buf(),
            variables,
        };
        Self::new(file.config.clone(), Some(file), home)
    }

    fn new(config: Config, saved: Option<ConfigFile>, home: Home) -> Self {
        let source_kind = match &config.source {
            Source {
                calendar: Some(_), ..
            } => SourceKind::Calendar,
            Source {
                file: None,
                table: Some(_),
                ..
            } => SourceKind::Table,
            Source {
                file: None,
                query: Some(_),
                ..
            } => SourceKind::Query,
            _ => SourceKind::File,
        };
        let (history_method, mut advisor) =
            (HistoryMethod::of(&config.history), Advisor::new(&config));
        if history_method != HistoryMethod::None {
            advisor.keep_to(history_method);
        }
        Self {
            matcher: mapping::Matcher::new(&config),
            advisor,
            imported: config.unsettled.clone(),
            followed: None,
            expansion: None,
            config,
            saved,
            home,
            source_kind,
            history_method,
            aside: Aside::default(),
            preview: Fetch::default(),
            sheets: Fetch::default(),
            source_catalog: Fetch::default(),
            catalog: Fetch::default(),
            table: Fetch::default(),
            problems: Vec::new(),
            lookups: Lookups::default(),
            entry: Entry::default(),
            recent: Recent::default(),
            asked_for: HashSet::new(),
        }
    }

    /// Brings what has been read into line with the config.
    pub fn refresh(&mut self) {
        self.expand();
        self.read_source();
        self.read_dimension();
        self.entry.refresh();
        lookups::refresh(self);
        mapping::follow_changes(self);
        self.expand();
        advisor::refresh(self);
        self.problems = match (self.table.value(), self.preview.value()) {
            _ if !self.unset_variables().is_empty() => self.unset_variables().to_vec(),
            (Some(table), Some(preview)) => {
                load::problems(&self.answered_so_far(), table, &preview.columns)
            }
            _ => Vec::new(),
        };
    }

    fn expand(&mut self) {
        if self
            .expansion
            .as_ref()
            .is_none_or(|(written, _)| *written != self.config)
        {
            self.expansion = Some((
                self.config.clone(),
                self.config.expanded(&self.home.variables, Needs::All),
            ));
        }
    }

    /// The config for reading the source and the table. It is as written while a variable is unset.
    pub fn expanded(&self) -> &Config {
        match &self.expansion {
            Some((_, Ok(expanded))) => expanded,
            _ => &self.config,
        }
    }

    pub fn unset_variables(&self) -> &[Problem] {
        match &self.expansion {
            Some((_, Err(error))) => &error.problems,
            _ => &[],
        }
    }

    /// A run blames a historical column for the lack of history columns. Here that is a question still to come,
    /// which the History page asks, and it must not keep the user from getting there.
    fn answered_so_far(&self) -> Config {
        let mut config = self.expanded().clone();
        if matches!(
            config.history,
            History {
                start: None,
                end: None,
                flag: None,
                ..
            }
        ) {
            let historical = config
                .columns
                .values_mut()
                .filter(|column| column.role == Role::Historical);
            historical.for_each(|column| column.role = Role::Changing);
        }
        config
    }

    fn read_source(&mut self) {
        let source = self.expanded().source.clone();
        let needs_database = self.source_needs_database();
        let connection = if needs_database {
            self.source_connection()
        } else {
            ""
        }
        .to_string();
        let is_named = match &source.calendar {
            Some(calendar) => calendar.from.is_some() && calendar.to.is_some(),
            None => source_name(&source).is_some(),
        };
        let question = (is_named && !(needs_database && connection.is_empty()))
            .then(|| (source.clone(), connection.clone()));
        let home = self.home.clone();
        self.preview
            .ask(question, move |(source, connection), cancel| {
                let mut config = Config {
                    source,
                    ..Config::default()
                };
                config.dimension.connection = connection;
                source::preview(&config, home.context(cancel), PREVIEW_ROWS)
            });
        let home = self.home.clone();
        let workbook = source.file.clone().filter(|_| self.is_workbook());
        self.sheets.ask(workbook, move |file, cancel| {
            source::sheets(&home.context(cancel).path(&file)?)
        });
        self.source_catalog
            .ask(given(&connection), self.home.clone().catalog());
        if self.source_catalog.value().is_some() {
            self.recent.remember(&connection);
        }
    }

    fn read_dimension(&mut self) {
        let dimension = self.expanded().dimension.clone();
        self.catalog
            .ask(given(&dimension.connection), self.home.clone().catalog());
        if self.catalog.value().is_some() {
            self.recent.remember(&dimension.connection);
        }
        let home = self.home.clone();
        self.table.ask(
            given(&dimension.connection).zip(given(&dimension.table)),
            move |(connection, name), cancel| {
                database::find_table(
                    database::connect(&connection, home.context(cancel))?.as_mut(),
                    &name,
                )
            },
        );
    }

    pub fn forget_what_was_read(&mut self) {
        self.expansion = None;
        self.advisor.forget_what_was_read();
        self.lookups.forget_what_was_read();
        self.preview = Fetch::default();
        self.sheets = Fetch::default();
        self.source_catalog = Fetch::default();
        self.catalog = Fetch::default();
        self.table = Fetch::default();
    }

    pub fn is_busy(&self) -> bool {
        self.preview.is_busy()
            || self.sheets.is_busy()
            || self.source_catalog.is_busy()
            || self.catalog.is_busy()
            || self.table.is_busy()
            || self.entry.test.is_busy()
    }

    /// The dimension's server and database. The Source page has its own, if it reads from one.
    pub fn place(&self, is_on_source: bool) -> String {
        let (role, catalog, connection) = match &self.config.source.connection {
            Some(connection) if is_on_source => ("source: ", &self.source_catalog, connection),
            _ => ("", &self.catalog, &self.config.dimension.connection),
        };
        let state = if catalog.is_busy() {
            "connecting…"
        } else {
            "not connected"
        };
        match (catalog.value(), connecting::named_place(connection)) {
            (Some(catalog), _) => format!("{role}{}", catalog.place),
            (None, Some(place)) => format!("{role}{place} ({state})"),
            (None, None) => String::new(),
        }
    }

    pub fn is_workbook(&self) -> bool {
        let cancel = Cancel::default();
        let path = self
            .config
            .source
            .file
            .as_ref()
            .and_then(|file| self.home.context(&cancel).path(file).ok());
        path.is_some_and(|path| source::is_workbook(&path))
    }

    pub fn source_needs_database(&self) -> bool {
        let last_day = self
            .config
            .source
            .calendar
            .as_ref()
            .and_then(|calendar| calendar.to.as_ref());
        matches!(self.source_kind, SourceKind::Table | SourceKind::Query)
            || matches!(last_day, Some(LastDay::Query { .. }))
    }

    pub fn source_connection(&self) -> &str {
        self.config
            .source
            .connection
            .as_deref()
            .unwrap_or(&self.config.dimension.connection)
    }

    pub fn source_columns(&self) -> &[String] {
        self.preview.value().map_or(&[], |preview| &preview.columns)
    }

    pub fn source_name(&self) -> Option<&str> {
        source_name(&self.config.source)
    }

    pub fn is_unsaved(&self) -> bool {
        match &self.saved {
            Some(file) => file.config != self.config,
            None => {
                let mut untouched = Config::default();
                untouched
                    .history
                    .clock
                    .clone_from(&self.config.history.clock);
                self.config != untouched
            }
        }
    }

    /// Where the config is saved, or would be.
    pub fn path(&self) -> PathBuf {
        if let Some(file) = &self.saved {
            return file.path.clone();
        }
        let table = self
            .config
            .dimension
            .table
            .rsplit('.')
            .next()
            .unwrap_or_default();
        let name: String = table
            .chars()
            .filter(|&c| c.is_alphanumeric() || c == '_' || c == '-')
            .collect();
        self.home.folder.join(format!(
            "{}.toml",
            if name.is_empty() { "dimension" } else { &name }
        ))
    }

    pub fn saved_text(&self) -> &str {
        self.saved.as_ref().map_or("", |file| &file.text)
    }

    /// The config as it would be saved.
    pub fn to_file(&self) -> Result<ConfigFile> {
        ConfigFile::parse(
            &self.path(),
            document::render(self.saved_text(), &self.config)?,
        )
    }

    /// The same, fit for the screen.
    pub fn shown_toml(&self) -> Result<String> {
        Ok(text::redact(&document::render(
            self.saved_text(),
            &self.config,
        )?))
    }
}

pub fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_string())
}
