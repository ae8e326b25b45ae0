//! What the connection form holds, and its test. None of it is in the config until the user takes it.

use super::secrets;
use crate::database::{Certificate, Dialect, LoginKind, Parts, Server};
use crate::error::{Error, Result};
use crate::wizard::draft::{Catalog, Draft, Home};
use crate::wizard::jobs::Fetch;

pub struct Entry {
    pub parts: Parts,
    pub test: Fetch<String, Catalog>,
    /// The answers under test, and what the test connects with.
    tested: Option<(Parts, String, Home)>,
}

impl Default for Entry {
    fn default() -> Self {
        Self::new(Parts::new(Dialect::SqlServer))
    }
}

impl Entry {
    pub fn new(parts: Parts) -> Self {
        Self {
            parts,
            test: Fetch::default(),
            tested: None,
        }
    }

    /// Collects the test's result, and drops it when an answer changes.
    pub fn refresh(&mut self) {
        match self
            .tested
            .as_ref()
            .filter(|(parts, ..)| *parts == self.parts)
        {
            Some((_, connection, home)) => self
                .test
                .ask(Some(connection.clone()), home.clone().catalog()),
            None => (self.tested, self.test) = (None, Fetch::default()),
        }
    }
}

/// The connection string, and the name and value of a typed secret that it refers to.
fn finish(draft: &Draft) -> Result<(String, Option<(String, String)>)> {
    let mut parts = draft.entry.parts.clone();
    let needed = [
        ("Server", parts.server.is_empty()),
        ("Database", parts.database.is_empty()),
        (
            "User",
            parts.login == LoginKind::Password && parts.user.is_empty(),
        ),
        (
            "Client id",
            parts.login == LoginKind::ServicePrincipal && parts.user.is_empty(),
        ),
        (
            "Secret",
            parts.login == LoginKind::ServicePrincipal && parts.secret.is_empty(),
        ),
        (
            "Token",
            parts.login == LoginKind::Token && parts.secret.is_empty(),
        ),
        (
            "CA file",
            parts.certificate == Certificate::CaFile && parts.ca_file.is_empty(),
        ),
    ];
    if let Some((label, _)) = needed.iter().find(|(_, is_lacking)| *is_lacking) {
        return Err(Error::config(format!("{label} is empty"))
            .hint(format!("Go to {label} and fill it in.")));
    }
    let name = secrets::variable_for(draft, &parts);
    let secret = parts
        .holds_secret()
        .then(|| std::mem::replace(&mut parts.secret, secrets::reference(&name)));
    let connection = parts.written();
    if !connection.contains("${") {
        Server::parse(&connection)?;
    }
    Ok((connection, secret.map(|secret| (name, secret))))
}

pub fn start_test(draft: &mut Draft) -> Result<()> {
    let (connection, secret) = finish(draft)?;
    let mut home = draft.home.clone();
    secret
        .into_iter()
        .for_each(|(name, value)| home.variables.set(name, value));
    draft.entry.test = Fetch::default();
    draft.entry.tested = Some((draft.entry.parts.clone(), connection, home));
    Ok(())
}

/// Gives the connection string for the config, and keeps the secret for this run.
pub fn take(draft: &mut Draft) -> Result<String> {
    let (connection, secret) = finish(draft)?;
    secret
        .into_iter()
        .for_each(|(name, value)| secrets::keep(draft, &name, value));
    draft.asked_for.clear();
    Ok(connection)
}
