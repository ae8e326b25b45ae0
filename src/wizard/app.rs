//! The wizard's state, and where each event goes: to the top dialog, the run screen or the page.

mod mouse;

use std::path::Path;
use std::time::Instant;

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Size};
use ratatui::text::Text;

use super::actions::{self, Action, Binding, Input};
use super::dialogs::Help;
use super::draft::Draft;
use super::pages::{self, PAGES, Page, suggestions};
use super::run::{self, Purpose, RunScreen};
use super::view::{Effect, View};
use super::widgets::{hits, panel, theme};
use super::{chrome, connecting, lookups, saving, settling};
use crate::config::ConfigFile;
use crate::error::Error;
use crate::load::{LoadReport, Mode, Options, Outcome};

pub struct App {
    draft: Draft,
    pages: Vec<(&'static Page, Box<dyn View>)>,
    current: usize,
    furthest: usize,
    dialogs: Vec<Box<dyn View>>,
    run: Option<RunScreen>,
    last_dry_run: Vec<LoadReport>,
    /// Shown in place of the page's note until the next key.
    notice: Option<Text<'static>>,
    /// An action that waits for the source or the table to be read.
    deferred: Option<Action>,
    /// Of the last frame.
    size: Size,
    /// The last click, if it may have put something else under the pointer.
    uncovering_click: Option<(Position, Instant)>,
    is_busy: bool,
    has_quit: bool,
}

impl App {
    pub fn new(draft: Draft) -> Self {
        let unsettled = (!draft.imported.is_empty())
            .then(|| Box::new(settling::List::new(&draft)) as Box<dyn View>);
        Self {
            furthest: if draft.saved.is_some() {
                PAGES.len()
            } else {
                0
            },
            draft,
            pages: PAGES.iter().map(|page| (*page, (page.view)())).collect(),
            current: 0,
            dialogs: unsettled.into_iter().collect(),
            run: None,
            last_dry_run: Vec::new(),
            notice: None,
            deferred: None,
            size: Size::ZERO,
            uncovering_click: None,
            is_busy: true,
            has_quit: false,
        }
    }

    pub fn watching(configs: Vec<ConfigFile>, options: Options) -> Self {
        let draft = Draft::empty(Path::new("."), options.variables.clone());
        Self {
            run: Some(RunScreen::start(configs, options, Purpose::Watch)),
            ..Self::new(draft)
        }
    }

    /// Stops a load that is still running, and gives the outcome.
    pub fn into_outcome(self) -> Option<Outcome> {
        self.run?.stop()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Collects background work and starts what the draft now needs.
    pub fn tick(&mut self) {
        if let Some(effect) = self
            .dialogs
            .last_mut()
            .map(|dialog| dialog.conclude(&mut self.draft))
        {
            self.perform(effect);
        }
        self.draft.advisor.is_paused = self.run.is_some();
        self.draft.refresh();
        if self.dialogs.is_empty()
            && self.run.is_none()
            && let Some(prompt) = connecting::ask_for_unset(&mut self.draft)
        {
            self.dialogs.push(Box::new(prompt));
        }
        if self.run.is_none()
            && let Some(question) = connecting::ask_to_pin(&mut self.draft)
        {
            self.dialogs.push(Box::new(question));
        }
        self.pages
            .iter_mut()
            .for_each(|(_, view)| view.follow(&self.draft));
        if let Some(action) = self.deferred.take_if(|_| !self.draft.is_busy()) {
            self.notice = None;
            self.perform(Effect::Do(action));
        }
        if let Some(effect) = self
            .run
            .as_mut()
            .map(|run| run.collect(&mut self.last_dry_run))
        {
            self.perform(effect);
        }
        let is_listing = self.dialogs.last_mut().is_some_and(|dialog| dialog.tick());
        self.is_busy = is_listing
            || self.draft.is_busy()
            || self.draft.lookups.is_busy()
            || self.draft.advisor.is_busy()
            || self.run.as_ref().is_some_and(RunScreen::is_busy);
    }

    pub fn handle(&mut self, event: Event) {
        if let Event::Mouse(mouse) = event {
            self.point(mouse, Instant::now());
        } else if let Some(input) = Input::from_event(event) {
            self.uncovering_click = None;
            self.input(&input);
            self.tick();
        }
    }

    fn drop_notice(&mut self) {
        self.notice = None;
        self.deferred = None;
    }

    fn input(&mut self, input: &Input) {
        self.drop_notice();
        let own = self
            .top()
            .map(|view| view.bindings(&self.draft))
            .unwrap_or_default();
        let shared = actions::action_for(&self.shared_bindings(), input);
        let view: &mut dyn View = match (
            self.dialogs.last_mut(),
            &mut self.run,
            self.pages.get_mut(self.current),
        ) {
            (Some(dialog), ..) | (None, None, Some((_, dialog))) => dialog.as_mut(),
            (None, Some(run), _) => run,
            (None, None, None) => return,
        };
        let effect = match (actions::action_for(&own, input), shared) {
            (Some(action), _) => view.act(action, &mut self.draft),
            (None, Some(action)) => Effect::Do(action),
            (None, None) => view.typed(input, &mut self.draft),
        };
        self.perform(effect);
    }

    fn top(&self) -> Option<&dyn View> {
        match (self.dialogs.last(), &self.run) {
            (Some(dialog), _) => Some(dialog.as_ref()),
            (None, Some(run)) => Some(run),
            (None, None) => self.pages.get(self.current).map(|(_, view)| view.as_ref()),
        }
    }

    fn shared_bindings(&self) -> Vec<Binding> {
        if self.top().is_some_and(View::is_typing) {
            vec![actions::F1_HELP]
        } else if self.run.is_some() || !self.dialogs.is_empty() {
            vec![actions::HELP]
        } else {
            let settling = (!self.draft.imported.is_empty()).then_some(settling::SHOW);
            settling
                .into_iter()
                .chain(actions::ON_EVERY_PAGE.iter().copied())
                .collect()
        }
    }

    fn bindings(&self) -> (Vec<Binding>, Vec<Binding>) {
        (
            self.top()
                .map(|view| view.bindings(&self.draft))
                .unwrap_or_default(),
            self.shared_bindings(),
        )
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::None => {}
            Effect::Do(action) => self.act(action),
            Effect::Open(dialog) => self.dialogs.push(dialog),
            Effect::Close(then) => {
                self.dialogs.pop();
                self.perform(*then);
            }
            Effect::Complain(error) => self.complain(&error),
            Effect::Write { path, then_quit } => match saving::write(&mut self.draft, &path) {
                Ok(()) => {
                    let is_complete = PAGES
                        .iter()
                        .all(|page| page.problems(&self.draft).is_empty());
                    let saved = saving::confirmation(&path, is_complete)
                        + &connecting::reminder(&self.draft);
                    self.notice = Some(panel::prose(&saved, theme::GOOD));
                    self.has_quit = then_quit;
                }
                Err(error) => self.complain(&error),
            },
            Effect::Edit(file) => {
                let mut draft = Draft::open(*file, self.draft.home.variables.clone());
                draft.recent = std::mem::take(&mut self.draft.recent);
                *self = Self::new(draft);
            }
            Effect::Load => self.start_run(Purpose::Load),
            Effect::Exit => self.has_quit = true,
        }
    }

    fn complain(&mut self, error: &Error) {
        self.notice = Some(panel::problems(&error.problems));
    }

    fn act(&mut self, action: Action) {
        let applies = |&index: &usize| {
            PAGES
                .get(index)
                .is_some_and(|page| page.applies(&self.draft))
        };
        match action {
            Action::PreviousPage if self.run.is_some() => self.run = None,
            Action::PreviousPage => self.current = (0..self.current).rfind(applies).unwrap_or(0),
            Action::NextPage => {
                if let Some(next) = (self.current + 1..PAGES.len()).find(applies) {
                    self.go_to(next, action);
                }
            }
            Action::GoTo(index) => self.go_to(index, action),
            Action::DryRun if self.is_complete_before(PAGES.len(), action) => {
                self.start_run(Purpose::DryRun)
            }
            Action::Execute if self.is_complete_before(PAGES.len(), action) => {
                self.start_run(Purpose::AskToLoad)
            }
            Action::Allow => self.start_run(Purpose::AskToAllow),
            Action::Reload => {
                self.draft.asked_for.clear();
                self.draft.forget_what_was_read();
            }
            Action::Suggest => self.perform(Effect::open(suggestions::Suggestions::default())),
            Action::ShowLookups => self.perform(Effect::open(lookups::List::default())),
            Action::ShowUnsettled => self.perform(Effect::open(settling::List::new(&self.draft))),
            Action::FollowUnsettled => self.follow_unsettled(),
            Action::Help => self.show_help(),
            _ => self.perform(saving::act(action, &self.draft)),
        }
    }

    fn go_to(&mut self, index: usize, action: Action) {
        if index <= self.current || self.is_complete_before(index, action) {
            self.current = index;
            self.furthest = self.furthest.max(index);
        }
    }

    /// Earlier pages may have problems that only this entry's page can mend, so they do not bar the way.
    fn follow_unsettled(&mut self) {
        let Some(entry) = self
            .draft
            .followed
            .and_then(|at| self.draft.imported.get(at))
        else {
            return;
        };
        self.current = pages::position_of(&entry.setting());
    }

    /// If an earlier page lacks something, turns to it and says what.
    fn is_complete_before(&mut self, index: usize, action: Action) -> bool {
        self.draft.refresh();
        for (position, page) in PAGES.iter().enumerate().take(index) {
            if (page.is_waiting)(&self.draft) {
                self.deferred = Some(action);
                self.notice = Some(panel::prose(
                    "Still reading; the wizard will go on by itself…",
                    theme::QUIET,
                ));
                return false;
            }
            let problems = page.problems(&self.draft);
            if !problems.is_empty() {
                self.run = None;
                self.current = position;
                self.furthest = self.furthest.max(position);
                self.notice = Some(panel::problems(&problems));
                return false;
            }
        }
        true
    }

    fn start_run(&mut self, purpose: Purpose) {
        let variables = self.draft.home.variables.clone();
        let previewed = self
            .run
            .as_ref()
            .and_then(RunScreen::previewed)
            .filter(|_| purpose == Purpose::Load);
        let allowed = self
            .run
            .as_ref()
            .map(|run| run.consent(purpose))
            .unwrap_or_default();
        let mode = if purpose == Purpose::Load {
            Mode::Load
        } else {
            Mode::DryRun
        };
        let options = Options {
            mode,
            allowed,
            variables,
            previewed,
            ..Options::default()
        };
        match self.draft.to_file() {
            Ok(file) => self.run = Some(RunScreen::start(vec![file], options, purpose)),
            Err(error) => self.complain(&error),
        }
    }

    fn show_help(&mut self) {
        let (title, about) = match (&self.run, PAGES.get(self.current)) {
            (None, Some(page)) => (page.title, page.about),
            _ => ("The run", run::ABOUT),
        };
        let (own, shared) = self.bindings();
        self.dialogs
            .push(Box::new(Help::new(title, about, [own, shared].concat())));
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        self.size = frame.area().as_size();
        if chrome::refuse_tiny(frame) {
            return;
        }
        let [title, steps, body, keys] = frame.area().layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        let wheel = (!self.dialogs.is_empty()).then(hits::hold_wheel).flatten();
        if let Some(run) = &mut self.run {
            chrome::title(frame, title, &run.subject(), "");
            run.draw_loads(frame, steps);
            run.notice = self.notice.clone();
            run.draw(frame, body, &self.draft);
        } else if let Some((page, view)) = self.pages.get_mut(self.current) {
            chrome::wizard_title(frame, title, &self.draft, self.current);
            chrome::steps(frame, steps, &self.draft, self.current, self.furthest);
            let reminder = || settling::reminder(&self.draft, self.current);
            let note = self
                .notice
                .clone()
                .or_else(reminder)
                .unwrap_or_else(|| panel::prose(&view.note(&self.draft), theme::PLAIN));
            let place = self.draft.place(self.current == 0);
            let inner = panel::draw(frame, body, page.title, &place, note);
            view.draw(frame, inner, &self.draft);
            suggestions::banner(frame, body, &self.draft);
        }
        if let Some(dialog) = self.dialogs.last_mut() {
            hits::cover(wheel);
            theme::fade(frame.buffer_mut(), body);
            dialog.draw(frame, body, &self.draft);
        }
        let (own, shared) = self.bindings();
        let leads_somewhere = |binding: &Binding| match binding.keys.first() {
            Some((_, Action::NextPage)) => self.current + 1 < PAGES.len(),
            Some((_, Action::PreviousPage)) => self.current > 0,
            _ => true,
        };
        chrome::key_bar(
            frame,
            keys,
            &own,
            &shared
                .iter()
                .copied()
                .filter(leads_somewhere)
                .collect::<Vec<_>>(),
        );
    }
}
