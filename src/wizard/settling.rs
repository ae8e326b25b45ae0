//! The list of what an import left unsettled. It leads to each entry's page, and an entry is ticked off in it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};

use super::actions::{self, Action, Binding, letter};
use super::draft::Draft;
use super::pages;
use super::view::{Effect, View};
use super::widgets::grid::{self, Cursor};
use super::widgets::{cut, panel, theme};
use crate::config::Unsettled;
use crate::error::Problem;

pub const SHOW: Binding =
    letter!('u', Action::ShowUnsettled).says("", "Show what the import left unsettled");
const LIST_ROWS: usize = 5;

/// What keeps the config from being run.
pub fn problems(draft: &Draft) -> Vec<Problem> {
    let problem = |entry: &Unsettled| {
        Problem::new(format!("unsettled: {}", cut(&entry.to_string(), 60)))
            .hint("Press u to go through these.")
    };
    draft.config.unsettled.iter().map(problem).collect()
}

/// What to do about the entry that the user followed, for as long as they are on its page.
pub fn reminder(draft: &Draft, page: usize) -> Option<Text<'static>> {
    let entry = draft
        .imported
        .get(draft.followed?)
        .filter(|entry| pages::position_of(&entry.setting()) == page)?;
    Some(panel::prose(
        &format!("{} Then press u and tick it.", entry.todo),
        theme::WARNING,
    ))
}

/// It lists the draft's `imported` entries. One is settled when the config no longer has it.
pub struct List {
    cursor: Cursor,
    top: Cursor,
}

impl List {
    /// Starts on the entry that the user left it for, or else on the first that is unsettled.
    pub fn new(draft: &Draft) -> Self {
        let first = || {
            draft
                .imported
                .iter()
                .position(|entry| draft.config.unsettled.contains(entry))
        };
        Self {
            cursor: Cursor::at(draft.followed.or_else(first).unwrap_or(0)),
            top: Cursor::default(),
        }
    }

    fn toggle(&mut self, entry: &Unsettled, draft: &mut Draft) {
        let stays = |each: &&Unsettled| draft.config.unsettled.contains(each) != (*each == entry);
        draft.config.unsettled = draft.imported.iter().filter(stays).cloned().collect();
    }
}

impl View for List {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let leads_on = draft
            .imported
            .get(self.cursor.index)
            .is_some_and(|entry| !entry.setting().is_empty());
        let go = leads_on
            .then(|| actions::ENTER.says("go there", "Go to the page that has the setting"));
        let others = [
            actions::SPACE.says("settled", "Tick the entry as dealt with, or no longer"),
            actions::UP_DOWN.says("move", actions::UP_DOWN.help),
            actions::LEFT_RIGHT.says("scroll", "Scroll a long expression"),
            actions::HOME_END,
            actions::CANCEL.says("close", "Close this and keep the ticks"),
        ];
        go.into_iter().chain(others).collect()
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        draft.followed = None;
        match (action, draft.imported.get(self.cursor.index).cloned()) {
            (Action::Move(motion), _) => {
                self.cursor.shift(motion, draft.imported.len());
                self.top = Cursor::default();
            }
            (Action::Left, _) => self.top.shift(actions::Motion::Up, usize::MAX),
            (Action::Right, _) => self.top.shift(actions::Motion::Down, usize::MAX),
            (Action::Toggle, Some(entry)) => self.toggle(&entry, draft),
            (Action::Accept, Some(_)) => {
                draft.followed = Some(self.cursor.index);
                return Effect::Do(Action::FollowUnsettled).after_closing();
            }
            _ => return Effect::close(),
        }
        Effect::None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let row = |entry: &Unsettled| {
            let tick = if draft.config.unsettled.contains(entry) {
                "[ ]"
            } else {
                "[x]"
            };
            vec![
                tick.into(),
                cut(&entry.component, 30).into(),
                Span::styled(entry.expression.clone(), theme::QUIET),
            ]
        };
        let rows: Vec<grid::Row> = draft.imported.iter().map(row).collect();
        let (state, note) = match draft.config.unsettled.len() {
            0 => (
                "all settled".to_string(),
                "Everything is settled. Press Esc, and save the config with Ctrl-S.",
            ),
            left => (
                format!("{left} of {} left", rows.len()),
                "These parts of the SSIS package affect the data and are not in the config. \
                 Deal with each and tick it; nothing is loaded until then.",
            ),
        };
        let inner = panel::draw(
            frame,
            area,
            "Unsettled since the import",
            &state,
            note.into(),
        );
        let [list, rest] = panel::split(frame, inner, rows.len().min(LIST_ROWS) as u16, "");
        grid::draw(frame, list, &[], &rows, &mut self.cursor, true);
        let Some(entry) = draft.imported.get(self.cursor.index) else {
            return;
        };
        let parts = [
            ("To do", &entry.todo),
            ("Component", &entry.component),
            ("It has", &entry.expression),
        ];
        let lines = parts.map(|(label, words)| {
            panel::labelled(Span::styled(label, theme::STRONG), 11, words, rest.width)
        });
        panel::scrolled(frame, rest, lines.concat().into(), &mut self.top);
    }
}
