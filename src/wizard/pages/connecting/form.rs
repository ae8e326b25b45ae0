//! The form for a SQL Server or PostgreSQL connection.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Text;

use super::{fields, pinning};
use crate::database::{Certificate, Parts, offered_fingerprint};
use crate::error::Error;
use crate::wizard::state::{ConnectionEntry, Draft, connection};
use crate::wizard::widgets::actions::{self, Action, Binding, Input, Key};
use crate::wizard::widgets::form::Form;
use crate::wizard::widgets::view::{Effect, View};
use crate::wizard::widgets::{panel, theme};

const TEST: Binding =
    Binding::new("^T", &[(Key::Ctrl('t'), Action::Reload)]).says("test", "Try to connect");
const USE: Binding = Binding::new(
    "^N",
    &[
        (Key::Ctrl('n'), Action::NextPage),
        (Key::Ctrl('s'), Action::NextPage),
    ],
)
.says("use", "Use this connection");
const NOTE_LINES: usize = 3;

/// Puts a connection string where it belongs in the config.
pub type OnConnection = fn(&mut Draft, String);

pub struct ServerForm {
    form: Form,
    set: OnConnection,
    error: Option<Error>,
    /// The last test's result gives way to the help when the user moves on.
    shows_test: bool,
    /// Whether the last test's certificate is still to be asked about, should it be refused.
    may_offer_pin: bool,
}

impl ServerForm {
    pub fn new(set: OnConnection) -> Self {
        Self {
            form: Form::new(fields::all),
            set,
            error: None,
            shows_test: false,
            may_offer_pin: false,
        }
    }

    fn verdict(&self, draft: &Draft) -> Option<Text<'static>> {
        let test = &draft.entry.test;
        if let Some(error) = &self.error {
            return Some(panel::problems(&error.problems));
        }
        if test.is_busy() {
            return Some(panel::prose("Connecting…", theme::QUIET));
        }
        if let Some(error) = test.error() {
            return Some(panel::problems(
                &in_form_terms(error, &draft.entry.parts).problems,
            ));
        }
        if !self.shows_test {
            return None;
        }
        let found = test.value()?;
        let words = format!(
            "✓ Connected to {}: {}.\nCtrl-N uses this connection.",
            found.place,
            found.contents()
        );
        Some(panel::prose(&words, theme::GOOD))
    }
}

/// The drivers' hints name settings of a connection string, which the form has as fields.
fn in_form_terms(error: &Error, parts: &Parts) -> Error {
    let message = error.message();
    // The SQL Server driver goes on with advice for programmers.
    let said = message
        .split(". To connect anyway")
        .next()
        .unwrap_or(&message);
    let hint = match parts.certificate {
        _ if said.contains("${") && said.ends_with("is not set") => "Type the value in its field.",
        _ if offered_fingerprint(error).is_some() => {
            "Press Ctrl-T to see its fingerprint again, or set Certificate to a CA file."
        }
        _ if said.contains("not valid for name") => {
            "Give Server the name in the certificate, or set Certificate to trust."
        }
        Certificate::Verify if said.contains("certificate") => {
            "Set Certificate to a CA file, or to trust if you know this server."
        }
        Certificate::CaFile if said.contains("certificate") => {
            "Choose the file of the CA that signed the server's certificate."
        }
        _ => return error.clone(),
    };
    Error::database(said).hint(hint)
}

impl View for ServerForm {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let mut bindings = vec![TEST, USE, actions::CANCEL];
        bindings.extend(self.form.bindings(draft));
        // Space is text here.
        bindings.retain(|binding| binding.shown != actions::SPACE.shown);
        bindings
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        self.error = None;
        self.shows_test = action == Action::Reload;
        self.may_offer_pin |= self.shows_test;
        match action {
            Action::Reload => self.error = connection::start_test(draft).err(),
            Action::NextPage => match connection::take(draft) {
                Ok(connection) => {
                    (self.set)(draft, connection);
                    return self.act(Action::Escape, draft);
                }
                Err(error) => self.error = Some(error),
            },
            Action::Escape => {
                draft.entry = ConnectionEntry::default();
                return Effect::close();
            }
            _ => {
                return match self.form.act(action, draft) {
                    Effect::Do(button) => self.act(button, draft),
                    effect => effect,
                };
            }
        }
        Effect::None
    }

    fn conclude(&mut self, draft: &mut Draft) -> Effect {
        let Some(fingerprint) = draft.entry.test.error().and_then(offered_fingerprint) else {
            return Effect::None;
        };
        if !std::mem::take(&mut self.may_offer_pin) {
            return Effect::None;
        }
        Effect::open(pinning::question(
            &draft.entry.parts,
            fingerprint,
            |draft, pinned| {
                draft.entry.parts = pinned;
                match connection::start_test(draft) {
                    Ok(()) => Effect::None,
                    Err(error) => Effect::Complain(error),
                }
            },
        ))
    }

    /// Typing on a field starts its answer.
    fn typed(&mut self, input: &Input, draft: &mut Draft) -> Effect {
        self.error = None;
        let text = match input {
            Input::Paste(text) => text.clone(),
            Input::Key(key) => match key.code {
                KeyCode::Char(letter) if (key.modifiers - KeyModifiers::SHIFT).is_empty() => {
                    letter.to_string()
                }
                _ => return Effect::None,
            },
        };
        match self.form.typed(&Input::Paste(text), draft) {
            Effect::Do(_) => Effect::None,
            effect => effect,
        }
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let mut note = self
            .verdict(draft)
            .unwrap_or_else(|| panel::prose(&self.form.note(draft), theme::PLAIN));
        // A steady height keeps the fields from jumping as the cursor moves.
        let lines = panel::lines_of(&panel::wrapped(note.clone()), panel::dialog_width(area));
        for _ in usize::from(lines)..NOTE_LINES {
            note.push_line("");
        }
        let title = format!("Connect to {}", draft.entry.parts.dialect.name());
        let inner = panel::dialog(frame, area, &title, self.form.height(draft).into(), note);
        self.form.draw(frame, inner, draft);
    }
}
