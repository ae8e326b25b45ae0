//! Asks for text.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;

use crate::error::{Error, Result};
use crate::wizard::state::Draft;
use crate::wizard::widgets::actions::{self, Action, Binding, Input, Key};
use crate::wizard::widgets::editor::Editor;
use crate::wizard::widgets::view::{Effect, OnAnswer, View};
use crate::wizard::widgets::{panel, theme};

const FINISH: Binding = Binding::new(
    "^S",
    &[
        (Key::Ctrl('s'), Action::Accept),
        (Key::Ctrl('n'), Action::Accept),
        (Key::Plain(KeyCode::F(5)), Action::Accept),
    ],
)
.says("done", "Use this text (also F5); Enter starts a new line");

pub struct Prompt {
    title: String,
    note: String,
    editor: Editor,
    rows: usize,
    takes_enter: bool,
    error: Option<Error>,
    on_answer: OnAnswer<String>,
}

impl Prompt {
    pub fn new(
        title: &str,
        text: &str,
        on_answer: impl Fn(&mut Draft, String) -> Result<Effect> + 'static,
    ) -> Self {
        Self {
            title: title.to_string(),
            note: String::new(),
            editor: Editor::selected(text),
            rows: 1,
            takes_enter: false,
            error: None,
            on_answer: Box::new(on_answer),
        }
    }

    pub fn note(self, note: &str) -> Self {
        Self {
            note: note.to_string(),
            ..self
        }
    }

    /// For a secret, which is taken as typed, spaces and all.
    pub fn masked(self) -> Self {
        Self {
            editor: self.editor.masked(),
            ..self
        }
    }

    /// Makes room for a long answer. Enter still ends it.
    pub fn tall(self) -> Self {
        Self {
            editor: self.editor.wrapping(),
            rows: 8,
            ..self
        }
    }

    pub fn multiline(self) -> Self {
        Self {
            editor: Editor::line(&self.editor.text()).wrapping(),
            rows: 12,
            takes_enter: true,
            ..self
        }
    }
}

impl View for Prompt {
    fn bindings(&self, _: &Draft) -> Vec<Binding> {
        let accept = if self.takes_enter {
            FINISH
        } else {
            actions::ENTER.says("done", "Use this text")
        };
        // The editor handles these keys itself.
        let clear = Binding::new("^U", &[]).says("clear", "Clear the text");
        let undo = Binding::new("^Z", &[]).says("", "Undo");
        vec![accept, actions::CANCEL, clear, undo]
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        if action != Action::Accept {
            return Effect::close();
        }
        match (self.on_answer)(draft, self.editor.answer()) {
            Ok(effect) => effect.after_closing(),
            Err(error) => {
                self.error = Some(error);
                Effect::None
            }
        }
    }

    fn typed(&mut self, input: &Input, _: &mut Draft) -> Effect {
        self.error = None;
        self.editor.input(input);
        Effect::None
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Draft) {
        let note = match &self.error {
            Some(error) => panel::problems(&error.problems),
            None => panel::prose(&self.note, theme::PLAIN),
        };
        let inner = panel::dialog(frame, area, &self.title, self.rows, note);
        self.editor.draw(frame, inner);
    }
}
