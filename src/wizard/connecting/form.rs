//! The form for a SQL Server or PostgreSQL connection.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Text;

use super::entry::{self, Entry};
use super::{Set, pinning, secrets};
use crate::database::{Certificate, Dialect, LoginKind, Parts, offered_fingerprint};
use crate::error::Error;
use crate::text;
use crate::wizard::actions::{self, Action, Binding, Input, Key};
use crate::wizard::dialogs::{Browser, Item, Prompt};
use crate::wizard::draft::{Draft, given};
use crate::wizard::form::{Field, Form};
use crate::wizard::view::{Effect, View};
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

pub fn product(dialect: Dialect) -> &'static str {
    if dialect == Dialect::Postgres {
        "PostgreSQL"
    } else {
        "SQL Server"
    }
}

fn fields(draft: &Draft) -> Vec<Field> {
    let parts = &draft.entry.parts;
    let is_postgres = parts.dialect == Dialect::Postgres;
    let forms = if is_postgres {
        "host, or host:port"
    } else {
        r"host, host\instance or host,port"
    };
    let mut fields = vec![
        words(
            "Server",
            &parts.server,
            &format!("The server's name or address: {forms}."),
            |parts| &mut parts.server,
        ),
        words(
            "Database",
            &parts.database,
            "The database on that server.",
            |parts| &mut parts.database,
        ),
    ];
    if !is_postgres {
        let kinds = [
            (LoginKind::Windows, "Windows"),
            (LoginKind::Password, "SQL login"),
            (LoginKind::Token, "Entra token"),
            (LoginKind::EntraDefault, "Entra, as after az login"),
            (LoginKind::ServicePrincipal, "Entra service principal"),
            (LoginKind::ManagedIdentity, "Entra managed identity"),
        ];
        let login = one_of("Login", parts.login, &kinds, |parts, login| {
            if matches!(login, LoginKind::EntraDefault | LoginKind::ManagedIdentity) {
                parts.user.clear();
            }
            if parts.login != login {
                (parts.login, parts.secret) = (login, String::new());
            }
        });
        fields.push(
            login.help(
                "Windows logs in as the account that runs dimwiz, and works only on Windows.",
            ),
        );
    }
    match parts.login {
        LoginKind::Windows | LoginKind::EntraDefault => {}
        LoginKind::ManagedIdentity => {
            fields.push(words(
                "Client id",
                &parts.user,
                "Only for a user-assigned identity.",
                |parts| &mut parts.user,
            ));
        }
        LoginKind::ServicePrincipal => fields.extend([
            words(
                "Tenant",
                &parts.tenant,
                "The directory's id, or its domain.",
                |parts| &mut parts.tenant,
            ),
            words("Client id", &parts.user, "The application's id.", |parts| {
                &mut parts.user
            }),
            secret("Secret", draft),
        ]),
        LoginKind::Token => fields.push(secret("Token", draft)),
        LoginKind::Password => {
            fields.push(words(
                "User",
                &parts.user,
                "The name to log in with.",
                |parts| &mut parts.user,
            ));
            fields.push(secret("Password", draft));
        }
    }
    let mut checks = vec![
        (Certificate::Verify, "Verify"),
        (Certificate::CaFile, "Verify with a CA file"),
        (Certificate::Trust, "Trust without checking"),
    ];
    if parts.has_pin() {
        checks.push((Certificate::Pinned, "Only the pinned one"));
    }
    fields.push(one_of("Certificate", parts.certificate, &checks, |parts, check| parts.certificate = check).help(
        "Verify uses the authorities that this computer knows. If SQL Server has made its own certificate, you are asked \
         whether to pin it. Trust does not prove who answers.",
    ));
    fields.extend((parts.certificate == Certificate::CaFile).then(|| ca_file(parts)));
    let button = |label: &str, action| {
        Field::dialog("", Some(format!("[ {label} ]")), "", move |_| {
            Effect::Do(action)
        })
    };
    fields.push(
        button("Test", Action::Reload).help("Logs in and lists the tables. It writes nothing."),
    );
    fields.push(
        button("Use this connection", Action::NextPage)
            .help("Puts it in the config, without its secret."),
    );
    fields
}

fn words(label: &str, value: &str, help: &str, part: fn(&mut Parts) -> &mut String) -> Field {
    Field::text(label, given(value), "type it", help, move |draft, typed| {
        let typed = typed.unwrap_or_default();
        if typed.contains("://") || text::redact(&typed) != typed {
            return Err(Error::config("this is a whole connection string")
                .hint("Press Esc twice, and paste it on the page's Database line."));
        }
        *part(&mut draft.entry.parts) = typed;
        Ok(())
    })
}

fn one_of<T: Copy + PartialEq + 'static>(
    label: &str,
    now: T,
    all: &[(T, &str)],
    set: fn(&mut Parts, T),
) -> Field {
    let item = |&(value, name): &(T, &str)| {
        Item::new(name, move |draft| set(&mut draft.entry.parts, value)).current(value == now)
    };
    Field::choice(label, all.iter().map(item).collect())
}

fn secret(label: &'static str, draft: &Draft) -> Field {
    let parts = &draft.entry.parts;
    let shown = match parts.variable() {
        Some(name) if secrets::is_set(&draft.home.variables, name) => {
            Some(format!("•••••••• from {}", parts.secret))
        }
        Some(_) => Some(format!("{}, which is not set", parts.secret)),
        None => parts.holds_secret().then(|| "••••••••".to_string()),
    };
    let help = match parts.login {
        LoginKind::Token => {
            "From: az account get-access-token --resource https://database.windows.net/ --query accessToken -o tsv\n"
        }
        _ => "",
    };
    let help =
        format!("{help}It is kept until you quit, and the config gets ${{NAME}} in its place.");
    let note = format!("{help} To use a variable that you have, type its ${{NAME}}.");
    let answer = |draft: &mut Draft, secret| {
        draft.entry.parts.secret = secret;
        Ok(Effect::None)
    };
    Field::dialog(label, shown, "type it", move |_| {
        Effect::open(Prompt::new(label, "", answer).masked().note(&note))
    })
    .help(help)
    .clears(|draft| draft.entry.parts.secret.clear())
}

fn ca_file(parts: &Parts) -> Field {
    // Absolute, because a recent connection serves configs in any folder.
    let choose = |draft: &mut Draft, file: String| {
        let path = std::path::absolute(draft.home.folder.join(&file))
            .ok()
            .filter(|_| !file.contains("${"));
        draft.entry.parts.ca_file = path.map_or(file, |path| path.display().to_string());
    };
    Field::dialog(
        "CA file",
        given(&parts.ca_file),
        "Press Enter to browse",
        move |draft| {
            Effect::open(Browser::new(
                "CA file",
                draft,
                &draft.entry.parts.ca_file,
                &["pem", "crt", "cer"],
                choose,
            ))
        },
    )
    .help("The certificate of the authority that signed the server's, in PEM form.")
}

pub struct ServerForm {
    form: Form,
    set: Set,
    error: Option<Error>,
    /// The last test's result gives way to the help when the user moves on.
    shows_test: bool,
    /// Whether the last test's certificate is still to be asked about, should it be refused.
    may_offer_pin: bool,
}

impl ServerForm {
    pub fn new(set: Set) -> Self {
        Self {
            form: Form::new(fields),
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
        let found = test.value().filter(|_| self.shows_test)?;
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
        let is_space = |binding: &Binding| binding.shown == actions::SPACE.shown;
        [TEST, USE, actions::CANCEL]
            .into_iter()
            .chain(
                self.form
                    .bindings(draft)
                    .into_iter()
                    .filter(|b| !is_space(b)),
            )
            .collect()
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        self.error = None;
        self.shows_test = action == Action::Reload;
        self.may_offer_pin |= self.shows_test;
        let done = match action {
            Action::Reload => entry::start_test(draft).map(|()| Effect::None),
            Action::NextPage => entry::take(draft).map(|connection| {
                (self.set)(draft, connection);
                self.act(Action::Escape, draft)
            }),
            Action::Escape => {
                draft.entry = Entry::default();
                Ok(Effect::close())
            }
            _ => match self.form.act(action, draft) {
                Effect::Do(button) => Ok(self.act(button, draft)),
                effect => Ok(effect),
            },
        };
        done.unwrap_or_else(|error| {
            self.error = Some(error);
            Effect::None
        })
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
                entry::start_test(draft).map_or_else(Effect::Complain, |()| Effect::None)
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
        (usize::from(lines)..NOTE_LINES).for_each(|_| note.push_line(""));
        let title = format!("Connect to {}", product(draft.entry.parts.dialect));
        let inner = panel::dialog(frame, area, &title, self.form.height(draft).into(), note);
        self.form.draw(frame, inner, draft);
    }
}
