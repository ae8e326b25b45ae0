//! The list of suggestions and warnings, which opens over any page, and the line that tells of it.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::advice::{Suggestion, Topic, Warning};
use crate::text::counted;
use crate::wizard::state::Draft;
use crate::wizard::widgets::actions::{self, Action, Binding, letter};
use crate::wizard::widgets::grid::{self, Cursor};
use crate::wizard::widgets::view::{Effect, View};
use crate::wizard::widgets::{panel, theme};

/// Stands before whatever is only suggested.
pub const MARK: &str = "◆";
/// The note keeps its height, so that the list does not jump.
const NOTE_LINES: usize = 3;

/// Written on the lower border of the page in `area`.
pub fn banner(frame: &mut Frame, area: Rect, draft: &Draft) {
    let advisor = &draft.advisor;
    let unsettled = draft.config.unsettled.len();
    let (words, style) = match (
        advisor.suggestions.len() as u64,
        advisor.warnings.len() as u64,
    ) {
        _ if unsettled > 0 => (format!("! {unsettled} unsettled: press u"), theme::WARNING),
        _ if advisor.is_studying() => ("Looking at the data…".to_string(), theme::QUIET),
        _ if advisor.error().is_some() => (
            "No suggestions: press s to see why".to_string(),
            theme::QUIET,
        ),
        (0, 0) => return,
        (0, warnings) => (
            format!("! {}: press s", counted(warnings, "warning")),
            theme::WARNING,
        ),
        (suggestions, _) => (
            format!("{MARK} {}: press s", counted(suggestions, "suggestion")),
            theme::TITLE,
        ),
    };
    let border = grid::below(area, usize::from(area.height).saturating_sub(1));
    let place = Rect {
        x: border.x + 1,
        width: border.width.saturating_sub(2),
        ..border
    };
    frame.render_widget(Line::from(Span::styled(format!(" {words} "), style)), place);
}

#[derive(Default)]
pub struct Suggestions {
    cursor: Cursor,
    declined: HashSet<Topic>,
}

impl Suggestions {
    /// Those that would be left after accepting what is ticked.
    fn warnings(&self, draft: &Draft) -> Vec<Warning> {
        let table = match draft.table.value() {
            Some(table) if !draft.advisor.is_studying() => table,
            _ => return Vec::new(),
        };
        let mut config = draft.config.clone();
        for suggestion in &draft.advisor.suggestions {
            if self.is_ticked(suggestion) {
                suggestion.change.apply(&mut config);
            }
        }
        draft.advisor.warnings_of(&config, table)
    }

    fn is_ticked(&self, suggestion: &Suggestion) -> bool {
        !self.declined.contains(&suggestion.change.topic())
    }

    fn suggestion_row(&self, suggestion: &Suggestion) -> grid::Row {
        let tick = if self.is_ticked(suggestion) {
            "[x]"
        } else {
            "[ ]"
        };
        vec![
            Span::raw(tick),
            Span::raw(suggestion.change.to_string()),
            Span::styled(suggestion.reason.clone(), theme::QUIET),
        ]
    }
}

impl View for Suggestions {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let choosing = [
            actions::ENTER.says(
                "accept ticked",
                "Accept the ticked suggestions, and drop the others",
            ),
            actions::SPACE.says("tick", "Tick the suggestion, or no longer"),
            letter!('a', Action::MarkAll).says("all/none", "Tick all the suggestions, or none"),
        ];
        let mut bindings = if draft.advisor.suggestions.is_empty() {
            vec![actions::ENTER.says("", "Close this")]
        } else {
            choosing.to_vec()
        };
        bindings.extend([
            actions::UP_DOWN,
            actions::HOME_END,
            actions::CANCEL.says("close", "Decide later"),
        ]);
        bindings
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        let mut topics = draft
            .advisor
            .suggestions
            .iter()
            .map(|suggestion| suggestion.change.topic());
        match action {
            Action::Move(motion) => self
                .cursor
                .shift(motion, topics.len() + self.warnings(draft).len()),
            Action::Toggle => {
                if let Some(topic) = topics.nth(self.cursor.index)
                    && !self.declined.remove(&topic)
                {
                    self.declined.insert(topic);
                }
            }
            Action::MarkAll if self.declined.is_empty() => self.declined.extend(topics),
            Action::MarkAll => self.declined.clear(),
            Action::Accept if draft.advisor.is_studying() => {}
            Action::Accept => {
                draft.accept_suggestions(&self.declined);
                return Effect::close();
            }
            _ => return Effect::close(),
        }
        Effect::None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let advisor = &draft.advisor;
        let warnings = self.warnings(draft);
        let suggested = advisor
            .suggestions
            .iter()
            .map(|suggestion| self.suggestion_row(suggestion));
        let rows: Vec<grid::Row> = suggested.chain(warnings.iter().map(warning_row)).collect();
        let reasons = advisor
            .suggestions
            .iter()
            .map(|it| &it.reason)
            .chain(warnings.iter().map(|it| &it.text));
        let reason = reasons
            .take(self.cursor.index + 1)
            .last()
            .map_or("", String::as_str);
        let mut lines = panel::fold(reason, usize::from(area.width).saturating_sub(4));
        lines.resize(lines.len().max(NOTE_LINES), " ".into());
        let counts = [
            counted(advisor.suggestions.len() as u64, "suggestion"),
            counted(warnings.len() as u64, "warning"),
        ];
        let note = panel::prose(&lines.join("\n"), theme::PLAIN);
        let inner = panel::draw(frame, area, "Suggestions", &counts.join(" · "), note);
        let message = match advisor.error() {
            Some(error) => panel::problems(&error.problems),
            None if !rows.is_empty() => {
                return grid::draw(frame, inner, &[], &rows, &mut self.cursor, true);
            }
            None if advisor.is_studying() || draft.is_busy() => "Looking at the data…".into(),
            None if draft.table.value().and(draft.preview.value()).is_none() => {
                "Suggestions come once the source and the table are chosen.".into()
            }
            None => "There is nothing more to suggest, and nothing to warn of.".into(),
        };
        frame.render_widget(panel::wrapped(message), inner);
    }
}

fn warning_row(warning: &Warning) -> grid::Row {
    let text = warning
        .text
        .strip_prefix(&warning.column)
        .unwrap_or(&warning.text);
    let cells = [" ! ", &warning.column, text.trim_start()];
    cells
        .map(|cell| Span::styled(cell.to_string(), theme::WARNING))
        .into()
}
