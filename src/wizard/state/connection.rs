//! Turns the answers of the connection form into a connection string, to test or to keep.

use super::draft::Draft;
use super::secrets;
use crate::database::{Certificate, LoginKind, Parts, Server};
use crate::error::{Error, Result};

/// A connection string, and the typed secret that it refers to.
struct Written {
    connection: String,
    variable: String,
    secret: Option<String>,
}

pub fn start_test(draft: &mut Draft) -> Result<()> {
    let written = write(draft)?;
    let mut environment = draft.environment.clone();
    if let Some(secret) = written.secret {
        environment.variables.set(written.variable, secret);
    }
    draft.entry.start_test(written.connection, environment);
    Ok(())
}

/// Gives the connection string for the config, and keeps the secret for this run.
pub fn take(draft: &mut Draft) -> Result<String> {
    let written = write(draft)?;
    if let Some(secret) = written.secret {
        secrets::keep(draft, &written.variable, secret);
    }
    draft.asked_for.clear();
    Ok(written.connection)
}

fn write(draft: &Draft) -> Result<Written> {
    let mut parts = draft.entry.parts.clone();
    if let Some(label) = first_empty_field(&parts) {
        return Err(Error::config(format!("{label} is empty"))
            .hint(format!("Go to {label} and fill it in.")));
    }
    let variable = secrets::variable_for(draft, &parts);
    let secret = secrets::replace_with_reference(&mut parts, &variable);
    let connection = parts.written();
    if !connection.contains("${") {
        Server::parse(&connection)?;
    }
    Ok(Written {
        connection,
        variable,
        secret,
    })
}

fn first_empty_field(parts: &Parts) -> Option<&'static str> {
    let mut needed = vec![("Server", &parts.server), ("Database", &parts.database)];
    match parts.login {
        LoginKind::Password => needed.push(("User", &parts.user)),
        LoginKind::ServicePrincipal => {
            needed.extend([("Client id", &parts.user), ("Secret", &parts.secret)])
        }
        LoginKind::Token => needed.push(("Token", &parts.secret)),
        _ => {}
    }
    if parts.certificate == Certificate::CaFile {
        needed.push(("CA file", &parts.ca_file));
    }
    let (label, _) = needed.into_iter().find(|(_, value)| value.is_empty())?;
    Some(label)
}
