//! Passwords and tokens live in the draft's variables, and the config only refers to them.

use crate::config::Variables;
use crate::database::{LoginKind, Parts, Server};
use crate::error::{Error, Problem, Result};
use crate::text;
use crate::wizard::dialogs::Prompt;
use crate::wizard::draft::Draft;
use crate::wizard::view::Effect;

pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

pub fn is_set(variables: &Variables, name: &str) -> bool {
    variables.expand(&reference(name)).is_ok()
}

fn connections(draft: &Draft) -> Vec<&str> {
    let of_lookups = draft
        .config
        .lookup
        .iter()
        .filter_map(|lookup| lookup.connection.as_deref());
    [
        draft.source_connection(),
        &draft.config.dimension.connection,
    ]
    .into_iter()
    .chain(of_lookups)
    .collect()
}

/// A name that no other login uses, so that no server is sent the password of another.
pub fn variable_for(draft: &Draft, parts: &Parts) -> String {
    let mut known = draft.recent.connections();
    known.splice(..0, connections(draft).into_iter().map(String::from));
    let is_same_login = |other: &Parts| {
        (other.dialect, &other.server, other.login, &other.user)
            == (parts.dialect, &parts.server, parts.login, &parts.user)
    };
    let mut alike = known
        .iter()
        .filter_map(|connection| Parts::parse(connection).ok())
        .filter(is_same_login);
    let is_shared = |name: &String| {
        let mut users = connections(draft)
            .into_iter()
            .filter(|connection| connection.contains(&reference(name)));
        users.any(|connection| !Parts::parse(connection).is_ok_and(|other| is_same_login(&other)))
    };
    if let Some(name) = alike.find_map(|other| {
        other
            .variable()
            .map(String::from)
            .filter(|name| !is_shared(name))
    }) {
        return name;
    }
    let words: Vec<_> = parts
        .database
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|w| !w.is_empty())
        .collect();
    let stem =
        Some(words.join("_").to_uppercase()).filter(|stem| stem.starts_with(char::is_alphabetic));
    let kind = if parts.login == LoginKind::Token {
        "TOKEN"
    } else {
        "PASSWORD"
    };
    let first = format!("{}_{kind}", stem.as_deref().unwrap_or("DB"));
    let is_free = |name: &String| {
        !is_set(&draft.home.variables, name)
            && !known
                .iter()
                .any(|connection| connection.contains(&reference(name)))
    };
    [first.clone()]
        .into_iter()
        .chain((2..).map(|number| format!("{first}_{number}")))
        .find(is_free)
        .unwrap_or(first)
}

/// What was read with the old value, or failed without one, is read again.
pub fn keep(draft: &mut Draft, name: &str, secret: String) {
    draft.home.variables.answer(name, secret);
    draft.forget_what_was_read();
}

/// Gives a typed connection string as the config may hold it.
pub fn take_out(draft: &mut Draft, typed: &str) -> Result<String> {
    let is_clean = |connection: &str| text::redact(connection) == connection;
    let has_references = typed.contains("${");
    if typed.is_empty() || typed.starts_with(super::SQLITE) {
        return Ok(typed.to_string());
    }
    if !has_references {
        Server::parse(typed)?;
    }
    let mut parts = match Parts::parse(typed) {
        Ok(parts) if parts.holds_secret() || !is_clean(typed) => parts,
        Err(error) if !is_clean(typed) => return Err(error),
        _ => return Ok(typed.to_string()),
    };
    let name = variable_for(draft, &parts);
    let secret = parts
        .holds_secret()
        .then(|| std::mem::replace(&mut parts.secret, reference(&name)));
    let connection = parts.written();
    if !is_clean(&connection) {
        return Err(
            Error::config("a config must not hold a password").hint("Write ${NAME} in its place.")
        );
    }
    secret
        .into_iter()
        .for_each(|secret| keep(draft, &name, secret));
    Ok(connection)
}

/// Says which secrets a run outside the wizard must be given.
pub fn reminder(draft: &Draft) -> String {
    let variable = |connection| Some(Parts::parse(connection).ok()?.variable()?.to_string());
    let mut names: Vec<_> = connections(draft)
        .into_iter()
        .filter_map(variable)
        .collect();
    names.sort();
    names.dedup();
    if names.is_empty() {
        return String::new();
    }
    format!(
        "\nGive it {} in the environment or an --env-file.",
        names.join(" and ")
    )
}

/// Asks, once each, for the variables that the config needs and nothing gives.
pub fn ask_for_unset(draft: &mut Draft) -> Option<Prompt> {
    let unset_in = |connection: &str| {
        let mut names = connection
            .split("${")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        let name = names.find(|name| {
            !draft.asked_for.contains(*name) && !is_set(&draft.home.variables, name)
        })?;
        Some((name.to_string(), text::redact(connection)))
    };
    let in_setting =
        |problem: &Problem| Some((unset_in(&problem.message)?.0, problem.setting.join(".")));
    let in_connection = connections(draft).into_iter().find_map(unset_in);
    let is_secret = in_connection.is_some();
    let (name, place) =
        in_connection.or_else(|| draft.unset_variables().iter().find_map(in_setting))?;
    draft.asked_for.insert(name.clone());
    let title = format!("Value of {}", reference(&name));
    let note = format!(
        "For {place}\nIt is kept until you quit, and never saved. After Esc, F5 asks again."
    );
    let answer = move |draft: &mut Draft, value| {
        keep(draft, &name, value);
        Ok(Effect::None)
    };
    let prompt = Prompt::new(&title, "", answer).note(&note);
    Some(if is_secret { prompt.masked() } else { prompt })
}
