//! The list of what an import left unsettled. It leads to each entry's page, and an entry is ticked
//! off in it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};

use super::page::PageId;
use crate::config::{Config, Unsettled};
use crate::error::Problem;
use crate::wizard::state::Draft;
use crate::wizard::widgets::actions::{self, Action, Binding, Motion, letter};
use crate::wizard::widgets::grid::{self, Cursor};
use crate::wizard::widgets::view::{Effect, View};
use crate::wizard::widgets::{cut, panel, theme};

pub const SHOW: Binding =
    letter!('u', Action::ShowUnsettled).says("", "Show what the import left unsettled");
const LIST_ROWS: usize = 5;

/// What keeps the config from being run.
pub fn problems(draft: &Draft) -> Vec<Problem> {
    draft.config.unsettled.iter().map(problem).collect()
}

fn problem(entry: &Unsettled) -> Problem {
    Problem::new(format!("unsettled: {}", cut(&entry.to_string(), 60)))
        .hint("Press u to go through these.")
}

/// What to do about the entry that the user followed, for as long as they are on its page.
pub fn reminder(draft: &Draft, page: PageId) -> Option<Text<'static>> {
    let entry = draft
        .imported
        .get(draft.followed?)
        .filter(|entry| PageId::of_unsettled(entry) == page)?;
    Some(panel::prose(
        &format!("{} Then press u and tick it.", entry.todo),
        theme::WARNING,
    ))
}

/// It lists the draft's `imported` entries. One is settled when the config no longer has it.
pub struct UnsettledList {
    cursor: Cursor,
    top: Cursor,
}

impl UnsettledList {
    /// Starts on the entry that the user left it for, or else on the first that is unsettled.
    pub fn new(draft: &Draft) -> Self {
        let first = draft
            .imported
            .iter()
            .position(|entry| draft.config.unsettled.contains(entry));
        Self {
            cursor: Cursor::at(draft.followed.or(first).unwrap_or(0)),
            top: Cursor::default(),
        }
    }
}

impl View for UnsettledList {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let leads_on = draft
            .imported
            .get(self.cursor.index)
            .is_some_and(|entry| !entry.setting().is_empty());
        let mut bindings = vec![
            actions::SPACE.says("settled", "Tick the entry as dealt with, or no longer"),
            actions::UP_DOWN.says("move", actions::UP_DOWN.help),
            actions::LEFT_RIGHT.says("scroll", "Scroll a long expression"),
            actions::HOME_END,
            actions::CANCEL.says("close", "Close this and keep the ticks"),
        ];
        if leads_on {
            bindings.insert(
                0,
                actions::ENTER.says("go there", "Go to the page that has the setting"),
            );
        }
        bindings
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        draft.followed = None;
        match (action, draft.imported.get(self.cursor.index).cloned()) {
            (Action::Move(motion), _) => {
                self.cursor.shift(motion, draft.imported.len());
                self.top = Cursor::default();
            }
            (Action::Left, _) => self.top.shift(Motion::Up, usize::MAX),
            (Action::Right, _) => self.top.shift(Motion::Down, usize::MAX),
            (Action::Toggle, Some(entry)) => toggle(&entry, draft),
            (Action::Accept, Some(_)) => {
                draft.followed = Some(self.cursor.index);
                return Effect::Do(Action::FollowUnsettled).after_closing();
            }
            _ => return Effect::close(),
        }
        Effect::None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let rows: Vec<grid::Row> = draft
            .imported
            .iter()
            .map(|entry| row(entry, &draft.config))
            .collect();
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

/// The entries that stay keep the order in which they were imported.
fn toggle(entry: &Unsettled, draft: &mut Draft) {
    let mut unsettled = Vec::new();
    for each in &draft.imported {
        let was_unsettled = draft.config.unsettled.contains(each);
        let is_unsettled = if each == entry {
            !was_unsettled
        } else {
            was_unsettled
        };
        if is_unsettled {
            unsettled.push(each.clone());
        }
    }
    draft.config.unsettled = unsettled;
}

fn row(entry: &Unsettled, config: &Config) -> grid::Row {
    let tick = if config.unsettled.contains(entry) {
        "[ ]"
    } else {
        "[x]"
    };
    vec![
        tick.into(),
        cut(&entry.component, 30).into(),
        Span::styled(entry.expression.clone(), theme::QUIET),
    ]
}
