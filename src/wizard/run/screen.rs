//! A run from its start to its outcome, and what the user may do next.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use ratatui::text::Text;

use super::ending;
use super::explorer::Explorer;
use super::finished::Finished;
use super::missing;
use super::purpose::Purpose;
use super::tab::{Load, Tab};
use crate::config::ConfigFile;
use crate::error::{Guarded, Problem};
use crate::load::{Allowed, LoadReport, Mode, Options, Outcome, Status};
use crate::progress::Progress;
use crate::rules::Output;
use crate::wizard::pages::rare::{NamedSetting, Remedy};
use crate::wizard::state::{Draft, Job, place_of};
use crate::wizard::widgets::actions::Action;
use crate::wizard::widgets::dialogs::Confirm;
use crate::wizard::widgets::export::Export;
use crate::wizard::widgets::grid::Cursor;
use crate::wizard::widgets::hints;
use crate::wizard::widgets::view::Effect;

pub const ABOUT: &str = "Each source row goes to exactly one output, and the counters show how many went where. \
    A dry run stops there. A real load locks the table, classifies the rows again and writes in one transaction, \
    so a failure or a cancel leaves the table as it was. Afterwards each output shows its rows, with the rule \
    that decided, the old and new values, what is written, and the member's history.";

pub struct RunScreen {
    pub(super) configs: Vec<ConfigFile>,
    /// Where each config leads, for as long as no report says so.
    pub(super) places: Vec<String>,
    pub(super) purpose: Purpose,
    pub(super) is_dry: bool,
    allowed: Allowed,
    pub(super) progress: Arc<Progress>,
    pub(super) started: Instant,
    job: Job<Finished>,
    pub(super) finished: Option<Finished>,
    /// The loads of the dry run before this one.
    pub(super) earlier: Vec<LoadReport>,
    /// Set when the user agrees to load whatever the data is by then.
    is_check_waived: Rc<Cell<bool>>,
    /// Which load is shown. Until the user chooses, it is the latest.
    pub(super) chosen: Option<usize>,
    /// Among the counters.
    pub(super) picked: Cursor,
    /// The first line of the result that is in sight, and how many are.
    pub(super) top: Cursor,
    pub(super) result_height: usize,
    pub(super) explorer: Option<Explorer>,
    pub(super) export: Export,
    pub notice: Option<Text<'static>>,
}

impl RunScreen {
    pub fn start(configs: Vec<ConfigFile>, options: Options, purpose: Purpose) -> Self {
        let progress = Arc::new(Progress::default());
        let files = configs.clone();
        let shared = Arc::clone(&progress);
        Self {
            places: configs
                .iter()
                .map(|file| place_of(file, &options.variables))
                .collect(),
            configs,
            purpose,
            is_dry: options.mode != Mode::Load,
            allowed: options.allowed,
            progress,
            started: Instant::now(),
            job: Job::spawn(move |_| Finished::run(&files, &options, &shared)),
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

    pub(super) fn is_running(&self) -> bool {
        self.finished.is_none()
    }

    pub fn is_cancelled(&self) -> bool {
        self.progress.cancel.is_cancelled()
    }

    pub fn is_busy(&self) -> bool {
        self.is_running()
            || self.export.is_busy()
            || self.explorer.as_ref().is_some_and(Explorer::is_busy)
    }

    /// Cancels the load if it still runs, and waits for its rollback. The outcome comes without its
    /// plans.
    pub fn stop(mut self) -> Option<Outcome> {
        self.progress.cancel.cancel();
        self.finished
            .or_else(|| self.job.wait())
            .map(|finished| finished.outcome)
    }

    /// The digest of the preview that the user has agreed to.
    pub fn previewed(&self) -> Option<String> {
        if self.is_check_waived.get() {
            return None;
        }
        self.finished.as_ref()?.digest.clone()
    }

    /// What the next run may do. Consent covers the changes that the user has seen, and not those
    /// of a later source.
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

    pub(super) fn is_held_by(&self, guard: Guarded) -> bool {
        self.problems()
            .iter()
            .any(|problem| problem.guard == Some(guard))
    }

    /// Whether only guards refuse the load.
    pub(super) fn is_guarded(&self) -> bool {
        !self.problems().is_empty()
            && self
                .problems()
                .iter()
                .all(|problem| problem.guard.is_some())
    }

    pub(super) fn remedy(&self) -> Option<NamedSetting> {
        Remedy::of(self.problems())
    }

    /// Whether the load that is shown has rejected rows, for which the wizard could be asked.
    pub(super) fn has_rejected_rows(&self) -> bool {
        let rejected = self
            .load()
            .map_or(0, |load| load.report.outputs[Output::Rejected]);
        rejected > 0 && self.purpose != Purpose::Watch
    }

    /// Whether there are more of them than the config allows.
    pub(super) fn is_refused_for_rows(&self) -> bool {
        let Some((load, file)) = self.load().zip(self.configs.get(self.position())) else {
            return false;
        };
        self.has_rejected_rows()
            && load.report.outputs[Output::Rejected] > file.config.source.max_rejected
    }

    /// Whether a refusal or a warning says that the login may not use the journal.
    pub(super) fn needs_grants(&self) -> bool {
        let loads = self
            .outcome()
            .into_iter()
            .flat_map(|outcome| &outcome.report.loads);
        let mut warnings = loads.flat_map(|load| &load.warnings);
        self.problems()
            .iter()
            .any(|problem| hints::offers(problem, hints::JOURNAL_SQL))
            || warnings.any(|warning| warning.contains(hints::JOURNAL_SQL))
    }

    /// Whether the load that is shown has been written, and is in the journal.
    pub(super) fn is_remembered(&self) -> bool {
        let is_applied = self
            .outcome()
            .is_some_and(|outcome| outcome.report.status == Status::Applied);
        is_applied && self.load().is_some_and(|load| load.report.load.is_some())
    }

    /// `last_dry_run` outlives this screen, so that the next can show how the counts moved.
    pub fn collect(&mut self, last_dry_run: &mut Vec<LoadReport>, draft: &Draft) -> Effect {
        let shown = self.shown();
        if let Some(load) = self
            .finished
            .as_ref()
            .and_then(|finished| finished.load(shown))
        {
            self.export.follow();
            if let Some(explorer) = &mut self.explorer {
                explorer.follow(load);
            }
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
            .map_or(0, |load| Tab::most_telling(load, error.is_some()));
        let is_wanted = (matches!(self.purpose, Purpose::AskToLoad | Purpose::AskToAllow)
            || *is_stale)
            && !self.progress.cancel.is_cancelled();
        self.finished = Some(finished);
        match self.ask_about_missing(draft) {
            Some(question) => question,
            None if is_wanted => self.ask_to_load(),
            None => Effect::None,
        }
    }

    /// After a dry run of the draft that has found missing members, and nothing to refuse.
    fn ask_about_missing(&self, draft: &Draft) -> Option<Effect> {
        let again = match self.purpose {
            Purpose::DryRun => Action::DryRun,
            Purpose::AskToLoad => Action::Execute,
            _ => return None,
        };
        let kept = self.load()?.report.kept;
        let is_open =
            kept > 0 && self.outcome()?.error.is_none() && missing::is_undecided(&draft.config);
        is_open.then(|| missing::ask(&draft.config, kept, again))
    }

    pub(super) fn outcome(&self) -> Option<&Outcome> {
        self.finished.as_ref().map(|finished| &finished.outcome)
    }

    pub(super) fn load(&self) -> Option<Load<'_>> {
        self.finished.as_ref()?.load(self.shown())
    }

    /// The outcome of a dry run that found something to write.
    pub(super) fn preview(&self) -> Option<&Outcome> {
        if !self.is_dry || self.purpose == Purpose::Watch {
            return None;
        }
        self.outcome()
            .filter(|outcome| outcome.error.is_none() && ending::writes_anything(&outcome.report))
    }

    pub(super) fn ask_to_load(&self) -> Effect {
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

    pub(super) fn shown(&self) -> usize {
        self.chosen
            .unwrap_or_else(|| self.progress.snapshot().loads.len().saturating_sub(1))
    }

    /// The positions of the configs, in the order in which they run. Those not yet begun come last.
    pub(super) fn order(&self) -> Vec<usize> {
        let now = self.progress.snapshot();
        let mut order: Vec<usize> = now.loads.iter().map(|load| load.position).collect();
        for position in 0..self.configs.len() {
            if !order.contains(&position) {
                order.push(position);
            }
        }
        order
    }

    /// Of the config whose load is shown.
    pub(super) fn position(&self) -> usize {
        self.order().get(self.shown()).copied().unwrap_or(0)
    }
}
