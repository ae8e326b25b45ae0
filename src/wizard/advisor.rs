//! Keeps suggestions, warnings and counts in step with the draft, and knows which questions are the user's.

use std::collections::HashSet;

use super::draft::{Draft, HistoryMethod};
use super::jobs::Fetch;
use crate::advice::{self, Differences, Findings, KeyCount, Suggestion, Topic, Warning};
use crate::choices::Role;
use crate::config::{Config, Source};
use crate::database::{Column, Table};
use crate::error::Error;

#[derive(Default)]
pub struct Advisor {
    /// The suggestions that answer an open question.
    pub suggestions: Vec<Suggestion>,
    pub warnings: Vec<Warning>,
    /// Set while a load runs, which a reader could hold up, and after which all is read again.
    pub is_paused: bool,
    /// Questions that were answered or declined, even if the answer has been taken back since.
    settled: HashSet<Topic>,
    /// The table that `settled` is about.
    table: String,
    findings: Fetch<(Config, Table), Findings>,
    differences: Fetch<Config, Differences>,
    /// The source that `differences` is about.
    source: Source,
}

impl Advisor {
    /// A saved config's change types are answers, even those that are the default.
    pub fn new(config: &Config) -> Self {
        let mut advisor = Self {
            table: config.dimension.table.clone(),
            ..Self::default()
        };
        advisor
            .settled
            .extend(config.columns.keys().map(|name| Topic::role(name)));
        advisor
    }

    pub fn settle(&mut self, topic: Topic) {
        self.settled.insert(topic);
    }

    /// Columns are suggested only for the way of keeping history that the user chose.
    pub fn keep_to(&mut self, method: HistoryMethod) {
        self.settled
            .extend(Topic::DATES.into_iter().filter(|_| !method.has_dates()));
        self.settled
            .extend((!method.has_flag()).then_some(Topic::FLAG));
    }

    pub fn forget_what_was_read(&mut self) {
        (self.findings, self.differences) = Default::default();
    }

    pub fn is_studying(&self) -> bool {
        self.findings.is_busy()
    }

    pub fn is_busy(&self) -> bool {
        self.findings.is_busy() || self.differences.is_busy()
    }

    pub fn error(&self) -> Option<&Error> {
        self.findings.error()
    }

    pub fn differences(&self) -> Option<&Differences> {
        self.differences.value()
    }

    pub fn about(&self, topic: &Topic) -> Option<&Suggestion> {
        self.suggestions
            .iter()
            .find(|suggestion| suggestion.change.topic() == *topic)
    }

    pub fn warning(&self, column: &str) -> Option<&Warning> {
        self.warnings
            .iter()
            .find(|warning| warning.column.eq_ignore_ascii_case(column))
    }

    pub fn key_count(&self, columns: &[&str]) -> Option<&KeyCount> {
        let has = |name: &String| {
            columns
                .iter()
                .any(|column| column.eq_ignore_ascii_case(name))
        };
        let counts = &self.findings.value()?.key_counts;
        counts
            .iter()
            .find(|count| count.columns.len() == columns.len() && count.columns.iter().all(has))
    }

    pub fn unclear_columns<'a>(
        &self,
        config: &Config,
        table: &'a Table,
    ) -> Vec<(&'a Column, Option<Role>)> {
        advice::unclear_columns(
            config,
            table,
            self.findings.value().unwrap_or(&Findings::default()),
        )
    }

    /// The warnings that this config would get.
    pub fn warnings_of(&self, config: &Config, table: &Table) -> Vec<Warning> {
        advice::warnings(
            config,
            table,
            self.findings.value().unwrap_or(&Findings::default()),
            self.differences(),
        )
    }
}

pub fn refresh(draft: &mut Draft) {
    let config = &draft.expanded().clone();
    let advisor = &mut draft.advisor;
    if advisor.table != draft.config.dimension.table {
        *advisor = Advisor {
            table: draft.config.dimension.table.clone(),
            ..Advisor::default()
        };
    }
    advisor.settled.extend(advice::answered(config));
    let table = draft
        .table
        .value()
        .filter(|_| draft.preview.value().is_some() && !advisor.is_paused);
    let home = draft.home.clone();
    let question = table.map(|table| (advice::neutral(config, table), table.clone()));
    advisor.findings.ask(question, move |(config, _), cancel| {
        advice::study(&config, home.context(cancel))
    });

    let mut proposed = config.clone();
    let all = advisor
        .findings
        .value()
        .into_iter()
        .flat_map(|findings| &findings.suggestions);
    let is_open = |it: &&Suggestion| {
        !advisor.settled.contains(&it.change.topic()) && it.change.apply(&mut proposed)
    };
    advisor.suggestions = all.filter(is_open).cloned().collect();

    // Counted as if the suggestions were accepted, so that accepting them starts no new count.
    let is_same_source =
        std::mem::replace(&mut advisor.source, config.source.clone()) == config.source;
    if !(advisor.is_studying() && is_same_source) {
        let question = table
            .filter(|_| !advisor.is_studying())
            .map(|table| advice::neutral(&proposed, table));
        let home = draft.home.clone();
        advisor.differences.ask(question, move |config, cancel| {
            advice::differences(config, home.context(cancel))
        });
    }
    advisor.warnings = table
        .map(|table| advisor.warnings_of(config, table))
        .unwrap_or_default();
}

/// Applies the open suggestions but for `declined`, which are not made again.
pub fn accept(draft: &mut Draft, declined: &HashSet<Topic>) {
    draft.advisor.settled.extend(declined.iter().cloned());
    for Suggestion { change, .. } in std::mem::take(&mut draft.advisor.suggestions) {
        if !declined.contains(&change.topic()) && change.apply(&mut draft.config) {
            draft.advisor.settle(change.topic());
        }
    }
    if draft.history_method != HistoryMethod::Both
        && HistoryMethod::of(&draft.config.history) != HistoryMethod::None
    {
        draft.history_method = HistoryMethod::of(&draft.config.history);
    }
    // A new config reads like the table. A saved one keeps its order.
    if let Some(table) = draft.table.value().filter(|_| draft.saved.is_none()) {
        let position = |name: &String| {
            table
                .columns
                .iter()
                .position(|column| column.name.eq_ignore_ascii_case(name))
        };
        draft
            .config
            .columns
            .sort_by_cached_key(|name, _| position(name));
    }
}
