//! The field that names a database, for the source and for the dimension, and the ways to fill it.

mod entry;
mod form;
mod pinning;
mod recent;
mod secrets;

pub use entry::Entry;
pub use pinning::ask_to_pin;
pub use recent::Recent;
pub use secrets::{ask_for_unset, reminder};

use super::dialogs::{Browser, Item, Picker, Prompt};
use super::draft::{Draft, given, place_name};
use super::form::Field;
use super::view::Effect;
use crate::database::{Dialect, LoginKind, Parts};
use crate::text;

const SQLITE: &str = "sqlite:";
const EXTENSIONS: &[&str] = &["db", "sqlite", "sqlite3", "db3"];

type Set = fn(&mut Draft, String);

/// `shortcuts` are offered before the ways of connecting, and `last` after them.
pub fn field(current: &str, shortcuts: Vec<Item>, last: Option<Item>, set: Set) -> Field {
    let shown = given(&text::redact(current));
    let current = current.to_string();
    Field::dialog("Database", shown, "Press Enter to connect", move |draft| {
        let edit = Parts::parse(&current).ok().map(|parts| {
            let place = place_name(&parts.server, &parts.database);
            server("Edit this connection…", parts, set).detail(place)
        });
        let ways = [
            sqlite_file(&current, set),
            server("SQL Server…", Parts::new(Dialect::SqlServer), set).detail("also Azure SQL"),
            server("PostgreSQL…", Parts::new(Dialect::Postgres), set),
            Item::leading("Connection string…", move |_| {
                Effect::open(prompt(&current, set))
            })
            .detail("type or paste it"),
        ];
        let recent = draft
            .recent
            .connections()
            .into_iter()
            .filter_map(|connection| used_before(connection, set));
        let items = edit
            .into_iter()
            .chain(shortcuts)
            .chain(ways)
            .chain(last)
            .chain(recent)
            .collect();
        Effect::open(Picker::new("Connect to", "", items).pasting_into(move || prompt("", set)))
    })
}

/// Where a connection string leads, as far as it says so itself.
pub fn named_place(connection: &str) -> Option<String> {
    let parts = Parts::parse(connection).ok()?;
    Some(place_name(&parts.server, &parts.database))
}

fn sqlite_file(current: &str, set: Set) -> Item {
    let path = current.strip_prefix(SQLITE).unwrap_or_default().to_string();
    let browse = move |draft: &mut Draft| {
        let choose = move |draft: &mut Draft, file| set(draft, format!("{SQLITE}{file}"));
        Effect::open(Browser::new(
            "SQLite database",
            draft,
            &path,
            EXTENSIONS,
            choose,
        ))
    };
    Item::leading("SQLite file…", browse).detail("browse to it")
}

fn server(label: &str, parts: Parts, set: Set) -> Item {
    Item::leading(label, move |draft| {
        draft.entry = Entry::new(parts.clone());
        Effect::open(form::ServerForm::new(set))
    })
}

fn used_before(connection: String, set: Set) -> Option<Item> {
    let parts = Parts::parse(&connection).ok()?;
    let who = match parts.login {
        LoginKind::Windows => "Windows login",
        LoginKind::Password => &parts.user,
        LoginKind::Token => "Entra token",
        LoginKind::EntraDefault | LoginKind::ServicePrincipal | LoginKind::ManagedIdentity => {
            "Entra login"
        }
    };
    let label = format!(
        "{} ({})",
        place_name(&parts.server, &parts.database),
        form::product(parts.dialect)
    );
    let item = Item::new(label, move |draft| {
        draft.asked_for.clear();
        set(draft, connection.clone());
    });
    Some(item.detail(format!("recent · {who}")))
}

fn prompt(current: &str, set: Set) -> Prompt {
    let answer = move |draft: &mut Draft, typed: String| {
        let connection = secrets::take_out(draft, &typed)?;
        draft.asked_for.clear();
        set(draft, connection);
        Ok(Effect::None)
    };
    let note = "A postgres:// or mssql:// URL, an ADO.NET or OLE DB string, or sqlite:PATH. \
                A password in it is kept until you quit, and the config gets ${NAME} in its place.";
    Prompt::new("Connection string", current, answer).note(note)
}
