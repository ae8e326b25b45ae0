//! Resolving the settings that say how a table marks its versions.

use super::Resolver;
use crate::choices::{Detect, EndGap, Holds, MissingAction, Role};
use crate::config::Literal;
use crate::database::Column;
use crate::load::markers::{Flag, Markers};
use crate::value::time::{DAY, MILLISECOND, SECOND};
use crate::value::{Kind, Precision, Ticks, Value, Zone};

impl Resolver<'_> {
    /// The markers, and the start of a member's first version.
    pub(super) fn markers(&mut self) -> (Markers, Option<Ticks>) {
        let history = &self.config.history;
        self.check_companions();
        let mut markers = Markers {
            start: self.take_time(&["history", "start"], history.start.as_deref()),
            end: self.take_time(&["history", "end"], history.end.as_deref()),
            current: self.current_flag(),
            number: self.take_integer(&["history", "version"], history.version.as_deref()),
            inferred: self.yes_no_flag(&["inferred", "flag"], self.config.inferred.flag.as_deref()),
            missing: self.yes_no_flag(&["missing", "flag"], self.config.missing.flag.as_deref()),
            ..Markers::default()
        };
        if let Some(end) = &markers.end {
            markers.open_end = self.open_end(end);
            markers.end_gap = self.end_gap(end);
            if let Some(start) = markers
                .start
                .as_ref()
                .filter(|start| start.ty.is_zoned() != end.ty.is_zoned())
            {
                let message = format!(
                    "only one of {} and {} has a time zone",
                    start.name, end.name
                );
                self.refuse(
                    &["history", "end"],
                    message,
                    "Give both columns the same type.",
                );
            }
        }
        let first_start = history.first_start.as_ref().zip(markers.start.as_ref());
        let first_start = first_start
            .and_then(|(literal, start)| self.literal(&["history", "first_start"], literal, start));
        (markers, first_start.and_then(|value| value.ticks()))
    }

    pub(super) fn clock(&mut self) -> Zone {
        let Some(name) = &self.config.history.clock else {
            return Zone::Local;
        };
        name.parse().unwrap_or_else(|hint| {
            self.refuse(
                &["history", "clock"],
                format!("there is no time zone \"{name}\""),
                hint,
            );
            Zone::Local
        })
    }

    /// A source whose missing members are acted on lists each member as it is now.
    pub(super) fn holds(&self) -> Option<Holds> {
        self.config.history.effective.as_ref()?;
        self.config
            .source
            .holds
            .or((self.config.missing.action != MissingAction::Keep).then_some(Holds::State))
    }

    /// Settings that mean nothing without another.
    fn check_companions(&mut self) {
        let (history, inferred) = (&self.config.history, &self.config.inferred);
        let (missing, is_dated) = (&self.config.missing, history.effective.is_some());
        let (expires, deletes) = (
            missing.action == MissingAction::Expire,
            self.config.source.deleted.is_some(),
        );
        let can_expire = history.end.is_some() || history.flag.is_some();
        let (end_or_flag, by_flag) = (
            "history.end or history.flag",
            inferred.detect == Detect::Flag,
        );
        let needs = [
            (
                ["history", "start"],
                history.start.is_some() && !can_expire,
                end_or_flag,
            ),
            (
                ["history", "current_value"],
                history.current_value.is_some() && history.flag.is_none(),
                "history.flag",
            ),
            (
                ["history", "expired_value"],
                history.expired_value.is_some() && history.flag.is_none(),
                "history.flag",
            ),
            (
                ["history", "open_end"],
                history.open_end.is_some() && history.end.is_none(),
                "history.end",
            ),
            (
                ["history", "end_gap"],
                history.end_gap.is_some() && history.end.is_none(),
                "history.end",
            ),
            (
                ["history", "first_start"],
                history.first_start.is_some() && history.start.is_none(),
                "history.start",
            ),
            (
                ["inferred", "detect"],
                by_flag && inferred.flag.is_none(),
                "inferred.flag",
            ),
            (
                ["inferred", "flag"],
                !by_flag && inferred.flag.is_some(),
                "inferred.detect = \"flag\"",
            ),
            (
                ["history", "effective"],
                is_dated && history.start.is_none(),
                "history.start",
            ),
            (
                ["source", "holds"],
                self.config.source.holds.is_some() && !is_dated,
                "history.effective",
            ),
            (["missing", "action"], expires && !can_expire, end_or_flag),
            (
                ["missing", "action"],
                expires && is_dated && history.end.is_none(),
                "history.end",
            ),
            (
                ["missing", "action"],
                missing.action == MissingAction::Flag && missing.flag.is_none(),
                "missing.flag",
            ),
            (
                ["missing", "flag"],
                missing.action != MissingAction::Flag && missing.flag.is_some(),
                "missing.action = \"flag\"",
            ),
            (["source", "deleted"], deletes && !can_expire, end_or_flag),
            (
                ["source", "deleted"],
                deletes && is_dated && history.end.is_none(),
                "history.end",
            ),
        ];
        if is_dated && inferred.detect == Detect::AllNull {
            let message =
                "inferred.detect = \"all-null\" cannot be combined with history.effective";
            self.refuse(
                &["inferred", "detect"],
                message,
                "A dated row of NULLs would pass for a placeholder. Detect them by a flag.",
            );
        }
        for (setting, _, companion) in needs.iter().filter(|(_, is_alone, _)| *is_alone) {
            let name = setting.join(".");
            self.refuse(
                setting,
                format!("{name} needs {companion}"),
                format!("Set {companion}, or remove {name}."),
            );
        }
        let historical = self
            .config
            .columns
            .iter()
            .find(|(_, column)| column.role == Role::Historical);
        if let Some((name, _)) = historical.filter(|_| !can_expire && history.start.is_none()) {
            let message = format!(
                "{name} is historical, and nothing tells current versions from expired ones"
            );
            self.refuse(
                &["columns", name],
                message,
                "Set history.start and history.end, or history.flag, or all three.",
            );
        }
    }

    fn current_flag(&mut self) -> Option<Flag> {
        let history = &self.config.history;
        let column = self.take(&["history", "flag"], history.flag.as_deref()?)?;
        let mut value = |setting, written: &Option<Literal>, is_on, word: &str| {
            let usual = if column.ty.is_text() {
                Literal::Text(word.into())
            } else {
                Literal::Bool(is_on)
            };
            self.literal(
                &["history", setting],
                written.as_ref().unwrap_or(&usual),
                &column,
            )
        };
        let on = value("current_value", &history.current_value, true, "Current");
        let off = value("expired_value", &history.expired_value, false, "Expired");
        let flag = Flag {
            column,
            on: on?.into(),
            off: off?.into(),
        };
        if flag.column.ty.matches(flag.on.cell(), flag.off.cell()) {
            let message = format!(
                "current and expired versions would both have the flag {}",
                flag.value(true).quoted()
            );
            self.refuse(
                &["history", "current_value"],
                message,
                "Set history.current_value and history.expired_value apart.",
            );
        }
        Some(flag)
    }

    pub(super) fn yes_no_flag(&mut self, setting: &[&str], name: Option<&str>) -> Option<Flag> {
        let column = self.take(setting, name?)?;
        let mut value = |is_on, letter: &str| {
            let is_short = matches!(&column.ty.kind, Kind::Text(text) if text.max.is_some_and(|max| max < "false".len()));
            self.literal(
                setting,
                &if is_short {
                    Literal::Text(letter.into())
                } else {
                    Literal::Bool(is_on)
                },
                &column,
            )
        };
        let (on, off) = (value(true, "Y")?.into(), value(false, "N")?.into());
        Some(Flag { column, on, off })
    }

    fn open_end(&mut self, end: &Column) -> Value<'static> {
        let written = self.config.history.open_end.as_ref();
        if written.is_none() && !end.nullable {
            let message = format!(
                "{} is NOT NULL, so a current version needs an end",
                end.name
            );
            self.refuse(
                &["history", "end"],
                message,
                "Set history.open_end, such as 9999-12-31.",
            );
        }
        written
            .and_then(|literal| self.literal(&["history", "open_end"], literal, end))
            .unwrap_or_default()
    }

    fn end_gap(&mut self, end: &Column) -> Ticks {
        let Some(gap) = self.config.history.end_gap else {
            return 0;
        };
        let ticks = match gap {
            EndGap::Day => DAY,
            EndGap::Second => SECOND,
            EndGap::Millisecond => MILLISECOND,
        };
        if end.ty.precision().map(Precision::step) > Some(ticks) {
            let message = format!(
                "history.end_gap of {gap} is finer than {}, of type {}",
                end.name, end.ty
            );
            self.refuse(
                &["history", "end_gap"],
                message,
                "Choose a longer gap, or none.",
            );
        }
        ticks
    }
}
