//! A box to type in.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use ratatui_textarea::{TextArea, WrapMode};

use super::actions::Input;
use super::theme;
use crate::text;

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
            Input::Paste(text) => self.paste(text),
            Input::Key(key) => self.press(*key),
        }
    }

    fn paste(&mut self, text: &str) {
        let mut text = if self.is_multiline {
            text.to_string()
        } else if self.is_secret {
            text.replace('\n', "")
        } else {
            text.trim().replace('\n', " ")
        };
        text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
        self.area.insert_str(text);
    }

    fn press(&mut self, key: KeyEvent) {
        let is_ctrl = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Char('u') if is_ctrl => {
                self.area.clear();
            }
            KeyCode::Char('z') if is_ctrl => {
                self.area.undo();
            }
            KeyCode::Char('a') if is_ctrl => self.area.select_all(),
            KeyCode::Char('m') if is_ctrl && !self.is_multiline => {}
            KeyCode::Enter | KeyCode::Tab if !self.is_multiline => {}
            // At the end of the text the cursor cannot move, which would leave it selected for the
            // next key to wipe.
            KeyCode::Right | KeyCode::End | KeyCode::Up | KeyCode::Down
                if key.modifiers.is_empty() =>
            {
                self.area.cancel_selection();
                self.area.input(key);
            }
            _ => {
                self.area.input(key);
            }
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

fn may_hold_password(typed: &str) -> bool {
    text::redact(typed) != typed || may_be_typing_password(typed)
}

/// Until a URL's `@` is typed, what follows `name:` may be a port or a password.
fn may_be_typing_password(typed: &str) -> bool {
    let Some((_, rest)) = typed.split_once("://") else {
        return false;
    };
    let Some((_, tail)) = rest.split_once(':') else {
        return false;
    };
    let is_port = tail
        .split_once('/')
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    !(rest.contains('@') || tail.is_empty() || tail.starts_with("${") || is_port)
}
