//! A config in plain words.

use ratatui::text::{Line, Span, Text};

use crate::choices::{
    AsOf, Detect, Duplicates, Holds, MissingAction, Multiple, NoMatch, OnFixedChange, Role,
};
use crate::config::{
    Calendar, ColumnConfig, Config, FiscalPattern, FiscalYearName, LastDay, Literal, Lookup,
    Parent, WeekStart,
};
use crate::rules::Output;
use crate::text;
use crate::wizard::mapping::with_role;
use crate::wizard::widgets::{panel, theme};

pub const LABEL_WIDTH: usize = 14;

pub fn name_of(role: Role) -> &'static str {
    match role {
        Role::Key => "Business key",
        Role::Fixed => "Fixed",
        Role::Changing => "Changing",
        Role::Historical => "Historical",
        Role::Untracked => "Untracked",
        Role::Carried => "Carried",
        Role::Reset => "Reset",
    }
}

pub fn title_of(output: Output) -> &'static str {
    match output {
        Output::Unchanged => "Unchanged",
        Output::New => "New",
        Output::Fixed => "Fixed",
        Output::Changing => "Changing",
        Output::Historical => "Historical",
        Output::Inferred => "Inferred",
        Output::Duplicate => "Duplicate",
        Output::Rejected => "Rejected",
    }
}

pub fn answers(config: &Config, width: u16) -> Text<'static> {
    let mut lines = Vec::new();
    let mut say = |label: &'static str, style, words: String| {
        if !words.is_empty() {
            lines.extend(panel::labelled(
                Span::styled(label, style),
                LABEL_WIDTH,
                &words,
                width,
            ));
        }
    };
    say("Source", theme::STRONG, source(config));
    config
        .lookup
        .iter()
        .for_each(|each| say("Lookup", theme::STRONG, lookup(each)));
    say("Dimension", theme::STRONG, dimension(config));
    for role in [
        Role::Key,
        Role::Fixed,
        Role::Changing,
        Role::Historical,
        Role::Untracked,
        Role::Carried,
        Role::Reset,
    ] {
        say(
            name_of(role),
            theme::of_role(role).patch(theme::STRONG),
            with_role(config, role).join(", "),
        );
    }
    say(
        "Constants",
        theme::STRONG,
        values(config, |column| &column.value, "is always"),
    );
    say(
        "Defaults",
        theme::STRONG,
        values(config, |column| &column.default, "turns NULL into"),
    );
    say(
        "Placeholders",
        theme::STRONG,
        values(config, |column| &column.placeholder, "holds"),
    );
    say(
        "Parent",
        theme::STRONG,
        config.parent.as_ref().map(parent).unwrap_or_default(),
    );
    say("History", theme::STRONG, history(config));
    say("Also kept", theme::STRONG, mirrors(config));
    say(
        "Missing",
        theme::STRONG,
        missing(config)
            .map(|it| guarded(config, &it))
            .unwrap_or_default(),
    );
    say("Guard", theme::STRONG, guard(config));
    say("Audit", theme::STRONG, audit(config));
    lines.extend([
        Line::default(),
        Line::styled("Each source row goes to one output", theme::STRONG),
    ]);
    for output in Output::ALL {
        if let Some(words) = effect(config, output) {
            let label = Span::styled(title_of(output), theme::of_output(output));
            lines.extend(panel::labelled(label, LABEL_WIDTH, &words, width));
        }
    }
    lines.into()
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> String {
    parts
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(separator)
}

fn source(config: &Config) -> String {
    let source = &config.source;
    let is_reshaped = source.file.is_some() || source.calendar.is_some();
    let parts = [
        source.file.clone(),
        source.table.clone(),
        source.calendar.as_ref().map(calendar),
        source.query.as_ref().map(|_| {
            if is_reshaped {
                "through SQL"
            } else {
                "a query"
            }
            .to_string()
        }),
        source.sheet.as_ref().map(|sheet| format!("sheet {sheet}")),
        source.range.as_ref().map(|range| format!("range {range}")),
        source
            .skip_footer
            .filter(|rows| *rows > 0)
            .map(|rows| format!("without its last {}", text::counted(rows.into(), "row"))),
        source
            .header
            .as_ref()
            .map(|_| "with no header row".to_string()),
        source
            .connection
            .as_ref()
            .map(|connection| format!("in {}", text::redact(connection))),
    ];
    joined(parts, ", ")
}

fn calendar(calendar: &Calendar) -> String {
    let first = calendar.from.as_ref().map(|day| format!("from {day}"));
    let last = calendar.to.as_ref().map(|last| match last {
        LastDay::Day(day) => format!("to {day}"),
        LastDay::Query { .. } => "to the day that a query gives".to_string(),
    });
    let month = calendar
        .fiscal_start_month
        .and_then(|month| chrono::Month::try_from(u8::try_from(month).ok()?).ok());
    let pattern = calendar.fiscal_pattern.map(|pattern| match pattern {
        FiscalPattern::FourFourFive => "4-4-5",
        FiscalPattern::FourFiveFour => "4-5-4",
        FiscalPattern::FiveFourFour => "5-4-4",
    });
    let parts = [
        Some(joined([Some("a calendar".to_string()), first, last], " ")),
        (calendar.week_start != WeekStart::Monday)
            .then(|| format!("weeks from {:?}", calendar.week_start)),
        (!calendar.languages.is_empty())
            .then(|| format!("names also in {}", calendar.languages.join(" and "))),
        calendar
            .holidays
            .as_ref()
            .map(|file| format!("holidays from {file}")),
        month.map(|month| format!("fiscal years from {}", month.name())),
        (calendar.fiscal_year_name == FiscalYearName::Start)
            .then(|| "named for their start".to_string()),
        pattern.map(|weeks| format!("fiscal periods of {weeks} weeks")),
    ];
    joined(parts, ", ")
}

fn lookup(lookup: &Lookup) -> String {
    let taken = |(name, own): (&String, &String)| {
        Some(if name == own {
            own.clone()
        } else {
            format!("{own} as {name}")
        })
    };
    let taken = joined(lookup.take.iter().map(taken), ", ");
    let matched = joined(
        lookup
            .matched
            .iter()
            .map(|(name, own)| Some(format!("{own} equals {name}"))),
        " and ",
    );
    let versions = if lookup.dimension.is_some() {
        "the current versions of "
    } else {
        ""
    };
    let database = lookup
        .connection
        .as_ref()
        .map(|it| format!(" in {}", text::redact(it)))
        .unwrap_or_default();
    let unmatched = match lookup.no_match {
        NoMatch::Reject => "is rejected",
        NoMatch::Null => "takes NULL",
        NoMatch::Infer => "adds a placeholder there",
    };
    let several = if lookup.multiple == Multiple::First {
        "; of several matches the first counts"
    } else {
        ""
    };
    let place = format!("{versions}{}{database}", lookup.name());
    format!("takes {taken} from {place}, where {matched}; a row with no match {unmatched}{several}")
}

fn values(config: &Config, value: fn(&ColumnConfig) -> &Option<Literal>, verb: &str) -> String {
    let words = |(name, column)| {
        Some(format!(
            "{name} {verb} {}",
            value(column).as_ref()?.to_value().quoted()
        ))
    };
    joined(config.columns.iter().map(words), "; ")
}

fn parent(parent: &Parent) -> String {
    let follow = if parent.follow {
        "; children move on when it gets a new version"
    } else {
        ""
    };
    format!(
        "{} points at the member named by {}{follow}",
        parent.key,
        parent.business_key.join(" + ")
    )
}

fn dimension(config: &Config) -> String {
    let dimension = &config.dimension;
    let table = format!(
        "{} in {}",
        dimension.table,
        text::redact(&dimension.connection)
    );
    let numbered = dimension
        .surrogate_key
        .as_ref()
        .map(|name| format!("dimwiz numbers {name}"));
    let slice = dimension
        .slice
        .iter()
        .map(|(name, value)| Some(format!("only where {name} is {value}")));
    joined([Some(table), numbered].into_iter().chain(slice), "; ")
}

fn history(config: &Config) -> String {
    let history = &config.history;
    let dates = joined([history.start.clone(), history.end.clone()], " to ");
    if dates.is_empty() && history.flag.is_none() {
        return "none; every row is current".to_string();
    }
    let value = |value: &Option<Literal>, state| {
        value.as_ref().map(|value| format!("{value} when {state}"))
    };
    let flag = history.flag.as_ref().map(|name| {
        let parts = [
            Some(format!("flag {name}")),
            value(&history.current_value, "current"),
            value(&history.expired_value, "expired"),
        ];
        joined(parts, ", ")
    });
    let time = match history.as_of {
        _ if history.effective.is_some() => history
            .effective
            .as_ref()
            .map(|name| format!("changes are dated by {name}")),
        AsOf::Now => None,
        day => Some(format!("changes are dated {day}")),
    };
    let parts = [
        (!dates.is_empty()).then(|| format!("valid from {dates}")),
        history
            .open_end
            .as_ref()
            .map(|end| format!("current versions end {end}")),
        history
            .end_gap
            .map(|gap| format!("a version ends {gap} before the next")),
        history
            .first_start
            .as_ref()
            .map(|start| format!("first versions start {start}")),
        flag,
        time,
        config
            .source
            .deleted
            .as_ref()
            .map(|it| format!("a row whose {} is {} ends its version", it.column, it.value)),
        config.source.holds.map(|holds| match holds {
            Holds::Changes => "the source is a feed of changes".to_string(),
            Holds::State => "the source has the members as they are now".to_string(),
        }),
        history
            .clock
            .as_ref()
            .filter(|zone| *zone != "local")
            .map(|zone| format!("times in {}", zone.replace("utc", "UTC"))),
        history
            .version
            .as_ref()
            .map(|name| format!("numbered in {name}")),
    ];
    joined(parts, "; ")
}

fn mirrors(config: &Config) -> String {
    let words = config.columns.iter().flat_map(|(name, column)| {
        [
            column
                .previous_column
                .as_ref()
                .map(|other| format!("{other} keeps the previous {name}")),
            column
                .current_column
                .as_ref()
                .map(|other| format!("{other} shows the newest {name} on all versions")),
        ]
    });
    joined(words, "; ")
}

/// What happens to members that are in no source row, if anything does.
pub fn missing(config: &Config) -> Option<String> {
    match config.missing.action {
        MissingAction::Keep => None,
        MissingAction::Expire => Some("expire".to_string()),
        MissingAction::Flag => Some(format!(
            "get true in {}",
            config.missing.flag.as_deref().unwrap_or("a flag")
        )),
    }
}

fn guarded(config: &Config, fate: &str) -> String {
    let percent = config
        .missing
        .max_percent
        .map_or("20".to_string(), |percent| percent.to_string());
    format!(
        "members that are in no source row {fate}; more than 10 and {percent}% of them need your consent"
    )
}

fn guard(config: &Config) -> String {
    match (config.guard.enabled, config.guard.max_percent) {
        (Some(false), _) => "off; mass changes load without a question".to_string(),
        (_, Some(percent)) => {
            format!("a load that changes more than {percent}% of the members needs your consent")
        }
        _ => String::new(),
    }
}

fn audit(config: &Config) -> String {
    let column = |name: &Option<String>, event| {
        name.as_ref()
            .map(|name| format!("{name} when a row is {event}"))
    };
    joined(
        [
            column(&config.audit.created, "added"),
            column(&config.audit.updated, "added or changed"),
        ],
        "; ",
    )
}

/// What happens to an output's rows, or `None` if this config can send no row there.
pub fn effect(config: &Config, output: Output) -> Option<String> {
    let has = |role| !with_role(config, role).is_empty();
    let words = match output {
        Output::Unchanged => "nothing is written",
        Output::New => "a current version is added",
        Output::Fixed if has(Role::Fixed) => match config.fixed.on_change {
            OnFixedChange::Fail => "the load fails",
            OnFixedChange::SkipRow => "the whole row is skipped",
            OnFixedChange::Keep => "the stored value is kept",
        },
        Output::Changing if has(Role::Changing) && config.changing.all_versions => {
            "all versions are overwritten"
        }
        Output::Changing if has(Role::Changing) => "the current version is overwritten",
        Output::Historical if has(Role::Historical) => "the version expires; a new one is added",
        Output::Inferred => {
            return match (config.inferred.detect, &config.inferred.flag) {
                (Detect::Off, _) => None,
                (Detect::Flag, Some(flag)) => Some(format!("filled in place where {flag} is true")),
                _ => Some("an empty placeholder is filled in place".to_string()),
            };
        }
        Output::Duplicate => match config.source.duplicates {
            Duplicates::Fail => "repeats drop out; conflicts fail the load",
            Duplicates::First => "the first row of each key is loaded",
            Duplicates::Last => "the last row of each key is loaded",
        },
        Output::Rejected if config.source.max_rejected == 0 => {
            "a row that cannot be loaded fails the load"
        }
        Output::Rejected => {
            return Some(format!(
                "the load fails above {}",
                text::counted(config.source.max_rejected, "row")
            ));
        }
        Output::Fixed | Output::Changing | Output::Historical => return None,
    };
    Some(words.to_string())
}
