//! The run screen: a load at work on another thread, how it ended, and a look into what it planned.

mod columns;
mod counters;
mod detail;
mod ending;
mod explorer;
mod export;
mod finished;
mod keys;
mod rows;
mod topic;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};

use super::actions::{Action, Binding, Input};
use super::dialogs::Confirm;
use super::draft::{Draft, place_name, source_name};
use super::jobs::Job;
use super::rare::Remedy;
use super::view::{Effect, View};
use super::widgets::grid::Cursor;
use super::widgets::{cut, panel, theme};
use crate::config::{ConfigFile, Context};
use crate::database::Connection;
use crate::error::{ErrorKind, Guarded, Problem};
use crate::load::{Allowed, LoadReport, Mode, Options, Outcome, Status};
use crate::progress::Progress;
use counters::Counters;
use explorer::Explorer;
use export::Export;
use finished::Finished;
use topic::{Load, Topic};

pub const ABOUT: &str = "Each source row goes to exactly one output, and the counters show how many went where. \
    A dry run stops there. A real load locks the table, classifies the rows again and writes in one transaction, \
    so a failure or a cancel leaves the table as it was. Afterwards each output shows its rows, with the rule \
    that decided, the old and new values, what is written, and the member's history.";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    DryRun,
    /// A dry run that ends in the question whether to load.
    AskToLoad,
    /// The same, past the guards that refused the one before.
    AskToAllow,
    Load,
    /// `run --tui`, which has no wizard to go back to.
    Watch,
}

pub struct RunScreen {
    configs: Vec<ConfigFile>,
    /// Where each config leads, for as long as no report says so.
    places: Vec<String>,
    purpose: Purpose,
    is_dry: bool,
    allowed: Allowed,
    progress: Arc<Progress>,
    started: Instant,
    job: Job<Finished>,
    finished: Option<Finished>,
    /// The loads of the dry run before this one.
    earlier: Vec<LoadReport>,
    /// Set when the user agrees to load whatever the data is by then.
    is_check_waived: Rc<Cell<bool>>,
    /// Which load is shown. Until the user chooses, it is the latest.
    chosen: Option<usize>,
    /// Among the counters.
    picked: Cursor,
    /// The first line of the result that is in sight, and how many are.
    top: Cursor,
    result_height: usize,
    explorer: Option<Explorer>,
    export: Export,
    pub notice: Option<Text<'static>>,
}

impl RunScreen {
    pub fn start(configs: Vec<ConfigFile>, options: Options, purpose: Purpose) -> Self {
        let progress = Arc::new(Progress::default());
        let (files, shared) = (configs.clone(), Arc::clone(&progress));
        let place = |file: &ConfigFile| {
            let context = Context {
                folder: file.folder(),
                variables: &options.variables,
                cancel: &progress.cancel,
            };
            match Connection::parse(&file.config.dimension.connection, context) {
                Ok(Connection::Sqlite(path)) => place_name("SQLite", &path.to_string_lossy()),
                Ok(Connection::Server(server)) => place_name(&server.address(), &server.database),
                Err(_) => String::new(),
            }
        };
        Self {
            places: configs.iter().map(place).collect(),
            configs,
            purpose,
            is_dry: options.mode != Mode::Load,
            allowed: options.allowed,
            progress,
            started: Instant::now(),
            job: Job::spawn(move || Finished::run(&files, &options, &shared)),
            finished: None,
            earlier: Vec::new(),
            is_check_waived: Rc::default(),
            picked: Cursor::default(),
            result_height: 1,
            explorer: None,
            export: Export::default(),
            chosen: None,
            top: Cursor::default(),
            notice: None,
        }
    }

    fn is_running(&self) -> bool {
        self.finished.is_none()
    }

    pub fn is_busy(&self) -> bool {
        self.is_running()
            || self.export.is_busy()
            || self.explorer.as_ref().is_some_and(Explorer::is_busy)
    }

    /// Cancels the load if it still runs, and waits for its rollback. The outcome comes without its plans.
    pub fn stop(mut self) -> Option<Outcome> {
        self.progress.cancel.cancel();
        self.finished
            .or_else(|| self.job.wait())
            .map(|finished| finished.outcome)
    }

    /// The fingerprint of the preview that the user has agreed to.
    pub fn previewed(&self) -> Option<u64> {
        self.finished
            .as_ref()?
            .fingerprint
            .filter(|_| !self.is_check_waived.get())
    }

    /// What the next run may do. Consent covers the changes that the user has seen, and not those of a later source.
    pub fn consent(&self, next: Purpose) -> Allowed {
        match next {
            Purpose::AskToAllow => Allowed {
                missing: self.is_held_by(Guarded::MissingMembers),
                mass_change: self.is_held_by(Guarded::MassChange),
            },
            Purpose::Load if self.previewed().is_some() => self.allowed,
            _ => Allowed::default(),
        }
    }

    /// Those that the wizard could mend.
    fn problems(&self) -> &[Problem] {
        match self.outcome() {
            Some(Outcome {
                error: Some(error), ..
            }) if self.purpose != Purpose::Watch => &error.problems,
            _ => &[],
        }
    }

    fn is_held_by(&self, guard: Guarded) -> bool {
        self.problems()
            .iter()
            .any(|problem| problem.guard == Some(guard))
    }

    /// Whether only guards refuse the load.
    fn is_guarded(&self) -> bool {
        !self.problems().is_empty()
            && self
                .problems()
                .iter()
                .all(|problem| problem.guard.is_some())
    }

    fn remedy(&self) -> Option<&'static Remedy> {
        Remedy::of(self.problems())
    }

    /// `last_dry_run` outlives this screen, so that the next can show how the counts moved.
    pub fn collect(&mut self, last_dry_run: &mut Vec<LoadReport>) -> Effect {
        let shown = self.shown();
        if let Some(load) = self
            .finished
            .as_ref()
            .and_then(|finished| finished.load(shown))
        {
            self.export.follow(load.plan);
            self.explorer
                .iter_mut()
                .for_each(|explorer| explorer.follow(load));
        }
        let Some(finished) = self.job.poll() else {
            return Effect::None;
        };
        let Outcome {
            report,
            error,
            is_stale,
            ..
        } = &finished.outcome;
        self.is_dry |= is_stale;
        if report.status == Status::Applied {
            last_dry_run.clear();
        } else if !report.loads.is_empty() {
            self.earlier = std::mem::replace(last_dry_run, report.loads.clone());
        }
        self.picked.index = report
            .loads
            .last()
            .map_or(0, |load| Topic::most_telling(load, error.is_some()));
        let is_wanted = (matches!(self.purpose, Purpose::AskToLoad | Purpose::AskToAllow)
            || *is_stale)
            && !self.progress.cancel.is_cancelled();
        self.finished = Some(finished);
        if is_wanted {
            self.ask_to_load()
        } else {
            Effect::None
        }
    }

    fn outcome(&self) -> Option<&Outcome> {
        self.finished.as_ref().map(|finished| &finished.outcome)
    }

    fn load(&self) -> Option<Load<'_>> {
        self.finished.as_ref()?.load(self.shown())
    }

    /// The outcome of a dry run that found something to write.
    fn preview(&self) -> Option<&Outcome> {
        let writes = |outcome: &&Outcome| {
            outcome.error.is_none() && ending::writes_anything(&outcome.report)
        };
        self.outcome()
            .filter(|_| self.is_dry && self.purpose != Purpose::Watch)
            .filter(writes)
    }

    fn ask_to_load(&self) -> Effect {
        let Some(outcome) = self.preview() else {
            return Effect::None;
        };
        let writes = ending::to_be_written(outcome);
        if !outcome.is_stale {
            return Effect::open(
                Confirm::new("Execute the load?", writes)
                    .button("Execute", |_| Effect::Load)
                    .cautious(),
            );
        }
        // A source that never stands still could otherwise never be loaded from here.
        let is_check_waived = Rc::clone(&self.is_check_waived);
        let question = Confirm::new(
            "The data has changed. Execute the load as it is now?",
            writes,
        )
        .button("Execute", |_| Effect::Load)
        .button("Execute even if it changes again", move |_| {
            is_check_waived.set(true);
            Effect::Load
        });
        Effect::open(question.cautious())
    }

    fn shown(&self) -> usize {
        self.chosen
            .unwrap_or_else(|| self.progress.snapshot().loads.len().saturating_sub(1))
    }

    /// The positions of the configs, in the order in which they run. Those not yet begun come last.
    fn order(&self) -> Vec<usize> {
        let begun: Vec<usize> = self
            .progress
            .snapshot()
            .loads
            .iter()
            .map(|load| load.position)
            .collect();
        begun
            .iter()
            .copied()
            .chain((0..self.configs.len()).filter(|position| !begun.contains(position)))
            .collect()
    }

    /// Of the config whose load is shown.
    fn position(&self) -> usize {
        self.order().get(self.shown()).copied().unwrap_or(0)
    }

    pub fn subject(&self) -> String {
        let Some(ConfigFile { config, .. }) = self.configs.get(self.position()) else {
            return String::new();
        };
        format!(
            "{} ← {}",
            config.dimension.table,
            source_name(&config.source).unwrap_or_default()
        )
    }

    /// Names the loads of a run that has several, or the explorer's tabs.
    pub fn draw_loads(&self, frame: &mut Frame, area: Rect) {
        if let Some((explorer, load)) = self.explorer.as_ref().zip(self.load()) {
            return explorer.draw_tabs(frame, area, load.report);
        }
        let shown = self.shown();
        let name = |(index, file): (usize, &ConfigFile)| {
            let style = if index == shown {
                theme::TITLE
            } else {
                theme::QUIET
            };
            [
                " ".into(),
                theme::pointer(index == shown),
                Span::styled(cut(&file.name(), 30), style),
            ]
        };
        if self.configs.len() > 1 {
            let names = self
                .order()
                .into_iter()
                .filter_map(|position| self.configs.get(position));
            let names = names.enumerate().skip(shown.saturating_sub(2));
            frame.render_widget(names.flat_map(name).collect::<Line>(), area);
        }
    }

    fn next_step(&self, draft: &Draft) -> &'static str {
        match self.outcome() {
            None if self.progress.cancel.is_cancelled() => "Cancelling, and rolling back…",
            None => "Esc cancels, and leaves the table as it was.",
            Some(_) if self.purpose == Purpose::Watch => {
                "Enter closes this screen and prints the report."
            }
            Some(_) if self.is_guarded() && self.is_held_by(Guarded::MassChange) => {
                "Enter lists the rows. If the changes are real, press a."
            }
            Some(_) if self.is_guarded() => {
                "Enter lists the missing members. If they have really gone, press a."
            }
            Some(_) if self.remedy().is_some() => {
                "Press o for the setting that is named, or correct the source. Then press r."
            }
            Some(Outcome {
                error: Some(error), ..
            }) => match error.kind {
                ErrorKind::Data => {
                    "Correct the source and press r, or press Esc to change your answers."
                }
                _ => "Press r to start again with a dry run, or Esc to change your answers.",
            },
            Some(_) if self.preview().is_some() => {
                "Press x to execute this load, or Esc to change your answers."
            }
            Some(_) if draft.is_unsaved() => {
                "The config is not saved. Press Ctrl-S to keep it for the next load."
            }
            Some(_) => "When the source has changed, press r to see what a new load would do.",
        }
    }

    fn foot(&self, usual: impl FnOnce() -> String) -> Text<'static> {
        let exporting = self
            .export
            .is_busy()
            .then(|| "Exporting… Esc cancels.".into());
        let news = self
            .notice
            .clone()
            .or(exporting)
            .or_else(|| self.export.result.clone());
        news.unwrap_or_else(|| panel::prose(&usual(), theme::PLAIN))
    }
}

impl View for RunScreen {
    fn bindings(&self, _: &Draft) -> Vec<Binding> {
        self.keys()
    }

    fn act(&mut self, action: Action, _: &mut Draft) -> Effect {
        self.press(action)
    }

    fn typed(&mut self, input: &Input, _: &mut Draft) -> Effect {
        self.explorer
            .iter_mut()
            .for_each(|explorer| explorer.typed(input));
        Effect::None
    }

    fn is_typing(&self) -> bool {
        self.explorer.as_ref().is_some_and(Explorer::is_typing)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let (now, shown) = (self.progress.snapshot(), self.shown());
        let Some(ConfigFile { config, .. }) = self.configs.get(self.position()) else {
            return;
        };
        let load = self
            .finished
            .as_ref()
            .and_then(|finished| finished.load(shown));
        let report = load.map(|load| load.report);
        let title = if self.is_dry {
            "Dry run · nothing is written"
        } else {
            "Load"
        };
        let place = report.map(|load| place_name(&load.server, &load.database));
        let place = place
            .or_else(|| self.places.get(self.position()).cloned())
            .unwrap_or_default();
        if let Some((explorer, load)) = self.explorer.as_ref().zip(load) {
            let inner = panel::draw(
                frame,
                area,
                title,
                &place,
                self.foot(|| explorer.note(load.report, config)),
            );
            return self
                .explorer
                .iter_mut()
                .for_each(|explorer| explorer.draw(frame, inner, load));
        }

        let (outputs, read) = now
            .loads
            .get(shown)
            .map(|load| (load.outputs, load.read))
            .unwrap_or_default();
        let so_far = LoadReport {
            outputs,
            read,
            ..LoadReport::default()
        };
        let earlier = self
            .earlier
            .iter()
            .find(|earlier| report.is_some_and(|report| report.table == earlier.table));
        let counters = Counters {
            config,
            now: report.unwrap_or(&so_far),
            earlier,
        };
        let moved = if counters.have_moved() {
            "\nIn brackets: the change since the last dry run."
        } else {
            ""
        };
        let inner = panel::draw(
            frame,
            area,
            title,
            &place,
            self.foot(|| format!("{}{moved}", self.next_step(draft))),
        );

        let seconds = report.map(|load| load.seconds).or(self
            .is_running()
            .then(|| self.started.elapsed().as_secs_f64()));
        let pace = seconds
            .map(|seconds| counters::pace(counters.now.read, seconds))
            .unwrap_or_default();
        let [top, rest] = panel::split(frame, inner, Topic::counters(config).len() as u16, &pace);
        counters.draw(frame, top, &mut self.picked, load.is_some());
        let result = self.outcome().map_or_else(
            || counters::phase(&now, rest.width),
            |outcome| ending::result(outcome, self.purpose),
        );
        self.result_height = rest.height.max(1).into();
        if load.is_some()
            && panel::lines_of(&panel::wrapped(result.clone()), rest.width) > rest.height
        {
            panel::rule(
                frame,
                Rect {
                    y: rest.bottom(),
                    height: 1,
                    ..rest
                },
                "PgUp and PgDn show more",
            );
        }
        panel::scrolled(frame, rest, result, &mut self.top);
    }
}
