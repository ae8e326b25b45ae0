//! One answer that can be given for the user.

use std::fmt;

use crate::choices::{AsOf, Detect, EndGap, Role};
use crate::config::{ColumnConfig, Config, Literal};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Map {
        column: String,
        source: String,
    },
    Key(Vec<String>),
    Role(String, Role),
    Default(String, Literal),
    Job(Job, String),
    Mark(Mark, Literal),
    EndGap(EndGap),
    /// The load time is today's midnight.
    WholeDays,
}

/// What a column can do that needs no source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    SurrogateKey,
    Start,
    End,
    Flag,
    Version,
    Created,
    Updated,
    Inferred,
}

/// A value with a meaning in a history column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    OpenEnd,
    FirstStart,
    Current,
    Expired,
}

/// The question that a change answers. Columns are in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Filling(String),
    Key,
    Role(String),
    Default(String),
    Job(Job),
    Mark(Mark),
    EndGap,
    LoadTime,
}

impl Topic {
    pub const DATES: [Self; 2] = [Self::Job(Job::Start), Self::Job(Job::End)];
    pub const FLAG: Self = Self::Job(Job::Flag);
    pub const INFERRED: Self = Self::Job(Job::Inferred);

    pub fn filling(column: &str) -> Self {
        Self::Filling(column.to_lowercase())
    }

    pub fn role(column: &str) -> Self {
        Self::Role(column.to_lowercase())
    }
}

fn jobs(config: &Config) -> [(Job, &Option<String>); 8] {
    [
        (Job::SurrogateKey, &config.dimension.surrogate_key),
        (Job::Start, &config.history.start),
        (Job::End, &config.history.end),
        (Job::Flag, &config.history.flag),
        (Job::Version, &config.history.version),
        (Job::Created, &config.audit.created),
        (Job::Updated, &config.audit.updated),
        (Job::Inferred, &config.inferred.flag),
    ]
}

pub(super) fn is_used(config: &Config, column: &str) -> bool {
    let with_job = jobs(config)
        .into_iter()
        .filter_map(|(_, name)| name.as_ref());
    let derived = config
        .columns
        .values()
        .flat_map(|column| column.previous_column.iter().chain(&column.current_column));
    let filled = derived
        .chain(config.parent.iter().map(|parent| &parent.key))
        .chain(&config.missing.flag);
    let mut names = config
        .columns
        .keys()
        .chain(config.dimension.slice.keys())
        .chain(with_job)
        .chain(filled);
    names.any(|name| name.eq_ignore_ascii_case(column))
}

/// The questions that a config shows to be answered. The default role does not show.
pub fn answered(config: &Config) -> Vec<Topic> {
    let history = &config.history;
    let marks = [
        (Mark::OpenEnd, &history.open_end),
        (Mark::FirstStart, &history.first_start),
        (Mark::Current, &history.current_value),
        (Mark::Expired, &history.expired_value),
    ];
    let mut topics: Vec<Topic> = config
        .columns
        .keys()
        .map(|name| Topic::filling(name))
        .collect();
    topics.extend(
        jobs(config)
            .into_iter()
            .filter(|(_, name)| name.is_some())
            .map(|(job, _)| Topic::Job(job)),
    );
    topics.extend(
        marks
            .into_iter()
            .filter(|(_, value)| value.is_some())
            .map(|(mark, _)| Topic::Mark(mark)),
    );
    let with_default = config
        .columns
        .iter()
        .filter(|(_, column)| column.default.is_some());
    topics.extend(with_default.map(|(name, _)| Topic::Default(name.to_lowercase())));
    topics.extend((history.as_of != AsOf::default()).then_some(Topic::LoadTime));
    topics.extend(history.end_gap.map(|_| Topic::EndGap));
    topics.extend(
        config
            .columns
            .values()
            .any(|column| column.role == Role::Key)
            .then_some(Topic::Key),
    );
    topics
}

fn entry<'a>(config: &'a mut Config, column: &str) -> Option<&'a mut ColumnConfig> {
    config
        .columns
        .iter_mut()
        .find(|(name, _)| name.eq_ignore_ascii_case(column))
        .map(|(_, entry)| entry)
}

fn fill<T: Clone>(setting: &mut Option<T>, value: &T) -> bool {
    let is_empty = setting.is_none();
    setting.get_or_insert_with(|| value.clone());
    is_empty
}

impl Change {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Map { column, .. } => Topic::filling(column),
            Self::Key(_) => Topic::Key,
            Self::Role(column, _) => Topic::role(column),
            Self::Default(column, _) => Topic::Default(column.to_lowercase()),
            Self::Job(job, _) => Topic::Job(*job),
            Self::Mark(mark, _) => Topic::Mark(*mark),
            Self::EndGap(_) => Topic::EndGap,
            Self::WholeDays => Topic::LoadTime,
        }
    }

    /// Tells whether it did anything. It replaces no answer, and waits for those that it depends on.
    pub fn apply(&self, config: &mut Config) -> bool {
        let has_role =
            |config: &Config, role| config.columns.values().any(|column| column.role == role);
        let history = &mut config.history;
        match self {
            Self::Mark(Mark::OpenEnd, value) => {
                history.end.is_some() && fill(&mut history.open_end, value)
            }
            Self::Mark(Mark::FirstStart, value) => {
                history.start.is_some() && fill(&mut history.first_start, value)
            }
            Self::Mark(Mark::Current, value) => {
                history.flag.is_some() && fill(&mut history.current_value, value)
            }
            Self::Mark(Mark::Expired, value) => {
                history.flag.is_some() && fill(&mut history.expired_value, value)
            }
            Self::EndGap(gap) => history.end.is_some() && fill(&mut history.end_gap, gap),
            Self::WholeDays => {
                let is_open =
                    history.end_gap == Some(EndGap::Day) && history.as_of == AsOf::default();
                is_open.then(|| history.as_of = AsOf::Today).is_some()
            }
            Self::Job(job, column) => !is_used(config, column) && give_job(config, *job, column),
            Self::Map { column, source } => {
                let entry = ColumnConfig {
                    from: Some(source.clone()),
                    ..ColumnConfig::default()
                };
                !is_used(config, column) && config.columns.insert(column.clone(), entry).is_none()
            }
            Self::Role(column, role) => entry(config, column)
                .filter(|it| it.role == Role::default())
                .map(|it| it.role = *role)
                .is_some(),
            Self::Default(column, value) => {
                entry(config, column).is_some_and(|it| fill(&mut it.default, value))
            }
            Self::Key(columns) => {
                let is_open = |name: &String| {
                    entry(config, name).is_some_and(|it| it.role == Role::default())
                };
                let can = columns.iter().all(is_open) && !has_role(config, Role::Key);
                can && columns
                    .iter()
                    .all(|name| Self::Role(name.clone(), Role::Key).apply(config))
            }
        }
    }
}

fn give_job(config: &mut Config, job: Job, column: &String) -> bool {
    let setting = match job {
        Job::SurrogateKey => &mut config.dimension.surrogate_key,
        Job::Start => &mut config.history.start,
        Job::End => &mut config.history.end,
        Job::Flag => &mut config.history.flag,
        Job::Version => &mut config.history.version,
        Job::Created => &mut config.audit.created,
        Job::Updated => &mut config.audit.updated,
        Job::Inferred if config.inferred.detect == Detect::AllNull => return false,
        Job::Inferred => {
            config.inferred.detect = Detect::Flag;
            &mut config.inferred.flag
        }
    };
    fill(setting, column)
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::SurrogateKey => "surrogate key",
            Self::Start => "start date",
            Self::End => "end date",
            Self::Flag => "current flag",
            Self::Version => "version number",
            Self::Created => "time created",
            Self::Updated => "time updated",
            Self::Inferred => "inferred flag",
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Map { column, source } => write!(f, "{column} ← {source}"),
            Self::Key(columns) => write!(f, "{}: business key", columns.join(" + ")),
            Self::Role(column, role) => write!(f, "{column}: {role}"),
            Self::Default(column, value) => write!(f, "{column}: {value} for NULL"),
            Self::Job(job, column) => write!(f, "{column}: {job}"),
            Self::Mark(Mark::OpenEnd, value) => write!(f, "Open end is {value}"),
            Self::Mark(Mark::FirstStart, value) => write!(f, "First start is {value}"),
            Self::Mark(Mark::Current, value) => write!(f, "Current is {value}"),
            Self::Mark(Mark::Expired, value) => write!(f, "Expired is {value}"),
            Self::EndGap(gap) => write!(f, "Versions end {gap} before the next"),
            Self::WholeDays => f.write_str("Versions start at midnight"),
        }
    }
}
