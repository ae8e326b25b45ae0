//! The fields of the form for a server.

use crate::database::{Certificate, LoginKind, Parts};
use crate::error::Error;
use crate::text;
use crate::wizard::state::{Draft, given, secrets};
use crate::wizard::widgets::actions::Action;
use crate::wizard::widgets::dialogs::{Browser, Prompt};
use crate::wizard::widgets::form::Field;
use crate::wizard::widgets::view::Effect;

pub fn all(draft: &Draft) -> Vec<Field> {
    let parts = &draft.entry.parts;
    let forms = parts.dialect.address_forms();
    let server_help = format!("The server's name or address: {forms}.");
    let mut fields = vec![
        words("Server", &parts.server, &server_help, |parts| {
            &mut parts.server
        }),
        words(
            "Database",
            &parts.database,
            "The database on that server.",
            |parts| &mut parts.database,
        ),
    ];
    if parts.dialect.has_login_kinds() {
        fields.push(login(parts));
    }
    fields.extend(credentials(draft));
    fields.push(certificate(parts));
    if parts.certificate == Certificate::CaFile {
        fields.push(ca_file(parts));
    }
    fields.extend([
        button("Test", Action::Reload).help("Logs in and lists the tables. It writes nothing."),
        button("Use this connection", Action::NextPage)
            .help("Puts it in the config, without its secret."),
    ]);
    fields
}

fn login(parts: &Parts) -> Field {
    let kinds = [
        (LoginKind::Windows, "Windows"),
        (LoginKind::Password, "SQL login"),
        (LoginKind::Token, "Entra token"),
        (LoginKind::EntraDefault, "Entra, as after az login"),
        (LoginKind::ServicePrincipal, "Entra service principal"),
        (LoginKind::ManagedIdentity, "Entra managed identity"),
    ];
    Field::options("Login", &parts.login, &kinds, switch_login)
        .help("Windows logs in as the account that runs dimwiz, and works only on Windows.")
}

fn switch_login(draft: &mut Draft, login: LoginKind) {
    let parts = &mut draft.entry.parts;
    if matches!(login, LoginKind::EntraDefault | LoginKind::ManagedIdentity) {
        parts.user.clear();
    }
    if parts.login != login {
        parts.login = login;
        parts.secret.clear();
    }
}

fn credentials(draft: &Draft) -> Vec<Field> {
    let parts = &draft.entry.parts;
    match parts.login {
        LoginKind::Windows | LoginKind::EntraDefault => Vec::new(),
        LoginKind::ManagedIdentity => vec![user(
            "Client id",
            parts,
            "Only for a user-assigned identity.",
        )],
        LoginKind::ServicePrincipal => vec![
            words(
                "Tenant",
                &parts.tenant,
                "The directory's id, or its domain.",
                |parts| &mut parts.tenant,
            ),
            user("Client id", parts, "The application's id."),
            secret("Secret", draft),
        ],
        LoginKind::Token => vec![secret("Token", draft)],
        LoginKind::Password => vec![
            user("User", parts, "The name to log in with."),
            secret("Password", draft),
        ],
    }
}

fn user(label: &str, parts: &Parts, help: &str) -> Field {
    words(label, &parts.user, help, |parts| &mut parts.user)
}

fn certificate(parts: &Parts) -> Field {
    let mut checks = vec![
        (Certificate::Verify, "Verify"),
        (Certificate::CaFile, "Verify with a CA file"),
        (Certificate::Trust, "Trust without checking"),
    ];
    if parts.has_pin() {
        checks.push((Certificate::Pinned, "Only the pinned one"));
    }
    let help = "Verify uses the authorities that this computer knows. If SQL Server has made its own \
        certificate, you are asked whether to pin it. Trust does not prove who answers.";
    Field::options(
        "Certificate",
        &parts.certificate,
        &checks,
        |draft, check| draft.entry.parts.certificate = check,
    )
    .help(help)
}

fn button(label: &str, action: Action) -> Field {
    Field::dialog("", Some(format!("[ {label} ]")), "", move |_| {
        Effect::Do(action)
    })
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

fn secret(label: &'static str, draft: &Draft) -> Field {
    let parts = &draft.entry.parts;
    let shown = match parts.variable() {
        Some(name) if secrets::is_set(&draft.environment.variables, name) => {
            Some(format!("•••••••• from {}", parts.secret))
        }
        Some(_) => Some(format!("{}, which is not set", parts.secret)),
        None => parts.holds_secret().then(|| "••••••••".to_string()),
    };
    let mut help = String::new();
    if parts.login == LoginKind::Token {
        help += "From: az account get-access-token --resource https://database.windows.net/ \
            --query accessToken -o tsv\n";
    }
    help += "It is kept until you quit, and the config gets ${NAME} in its place.";
    let note = format!("{help} To use a variable that you have, type its ${{NAME}}.");
    Field::dialog(label, shown, "type it", move |_| {
        let prompt = Prompt::new(label, "", |draft, secret| {
            draft.entry.parts.secret = secret;
            Ok(Effect::None)
        });
        Effect::open(prompt.masked().note(&note))
    })
    .help(help)
    .clears(|draft| draft.entry.parts.secret.clear())
}

fn ca_file(parts: &Parts) -> Field {
    Field::dialog(
        "CA file",
        given(&parts.ca_file),
        "Press Enter to browse",
        |draft| {
            let current = &draft.entry.parts.ca_file;
            Effect::open(Browser::new(
                "CA file",
                draft,
                current,
                &["pem", "crt", "cer"],
                choose_ca_file,
            ))
        },
    )
    .help("The certificate of the authority that signed the server's, in PEM form.")
}

/// The path is made absolute, because a recent connection serves configs in any folder.
fn choose_ca_file(draft: &mut Draft, file: String) {
    draft.entry.parts.ca_file = match std::path::absolute(draft.environment.folder.join(&file)) {
        Ok(path) if !file.contains("${") => path.display().to_string(),
        _ => file,
    };
}
