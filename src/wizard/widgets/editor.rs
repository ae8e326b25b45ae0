//! A box to type in.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use ratatui_textarea::{TextArea, WrapMode};

use super::theme;
use crate::text;
use crate::wizard::actions::Input;

pub struct Editor {
    area: TextArea<'static>,
    is_multiline: bool,
    is_secret: bool,
}

impl Editor {
    pub fn line(text: &str) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(theme::PLAIN);
        area.set_placeholder_style(theme::QUIET);
        area.insert_str(text);
        Self {
            area,
            is_multiline: false,
            is_secret: false,
        }
    }

    /// A line whose text goes when the user types, and stays when they move into it.
    pub fn selected(text: &str) -> Self {
        let mut editor = Self::line(text);
        editor.area.set_selection_style(theme::SELECTED);
        editor.area.select_all();
        editor
    }

    pub fn wrapping(mut self) -> Self {
        self.area.set_wrap_mode(WrapMode::WordOrGlyph);
        Self {
            is_multiline: true,
            ..self
        }
    }

    pub fn masked(self) -> Self {
        Self {
            is_secret: true,
            ..self
        }
    }

    pub fn placeholder(mut self, text: &str) -> Self {
        self.area.set_placeholder_text(text);
        self
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn answer(&self) -> String {
        if self.is_secret {
            self.text()
        } else {
            self.text().trim().to_string()
        }
    }

    pub fn input(&mut self, input: &Input) {
        match input {
            Input::Paste(text) => {
                let text = match (self.is_multiline, self.is_secret) {
                    (true, _) => text.clone(),
                    (false, true) => text.replace('\n', ""),
                    (false, false) => text.trim().replace('\n', " "),
                };
                self.area.insert_str(
                    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', ""),
                );
            }
            Input::Key(key) => match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                (KeyCode::Char('u'), true) => drop(self.area.clear()),
                (KeyCode::Char('z'), true) => drop(self.area.undo()),
                (KeyCode::Char('a'), true) => self.area.select_all(),
                (KeyCode::Enter | KeyCode::Tab, _) | (KeyCode::Char('m'), true)
                    if !self.is_multiline => {}
                // At the end of the text the cursor cannot move, which would leave it selected for the next key to wipe.
                (KeyCode::Right | KeyCode::End | KeyCode::Up | KeyCode::Down, _)
                    if key.modifiers.is_empty() =>
                {
                    self.area.cancel_selection();
                    self.area.input(*key);
                }
                _ => drop(self.area.input(*key)),
            },
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        if self.is_secret || (!self.is_multiline && may_hold_password(&self.text())) {
            self.area.set_mask_char('•');
        } else {
            self.area.clear_mask_char();
        }
        let [prompt, rest] = area.layout(&Layout::horizontal([
            Constraint::Length(2),
            Constraint::Fill(1),
        ]));
        frame.render_widget(Span::styled("›", theme::TITLE), prompt);
        frame.render_widget(&self.area, rest);
    }
}

/// Until a URL's `@` is typed, what follows `name:` may be a port or a password.
fn may_hold_password(typed: &str) -> bool {
    let unfinished = typed
        .split_once("://")
        .filter(|(_, rest)| !rest.contains('@'))
        .and_then(|(_, rest)| rest.split_once(':'));
    let is_harmless = |tail: &str| {
        tail.is_empty()
            || tail.starts_with("${")
            || tail
                .split_once('/')
                .is_some_and(|(port, _)| port.parse::<u16>().is_ok())
    };
    text::redact(typed) != typed || unfinished.is_some_and(|(_, tail)| !is_harmless(tail))
}
