//! `scheme://user:password@host:port/database?name=value`, as people type it.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::error::{Error, Result};

pub fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let is_scheme = scheme
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'+');
    is_scheme.then_some((scheme, rest))
}

pub fn escape(value: &str) -> String {
    utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
}

/// `host`, `host:port` or `[::1]:port`.
pub fn split_port(address: &str) -> (&str, Option<&str>) {
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !address.ends_with(']') => (host, Some(port)),
        _ => (address, None),
    };
    (host.trim_matches(['[', ']']), port)
}

/// The parts after the scheme, under the names that they have in an ADO.NET string.
pub fn settings(url: &str) -> Result<Vec<(String, String)>> {
    let (login, rest) = split_login(url);
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
    let (address, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (address, partners) = split_partners(address);
    let (host, port) = split_port(address);
    let parts = [
        ("user", user),
        ("password", password),
        ("server", host),
        ("port", port.unwrap_or_default()),
        ("failover_partner", partners),
        ("database", database),
    ];
    let parts = parts.into_iter().filter(|(_, value)| !value.is_empty());
    let options = options
        .split('&')
        .map(|option| option.split_once('=').unwrap_or((option, "true")))
        .filter(|(name, _)| !name.is_empty());
    let mut settings = Vec::new();
    for (name, value) in parts.chain(options) {
        settings.push((name.to_string(), decode(value)?));
    }
    Ok(settings)
}

/// At the last `@` before the options. A password may hold an unescaped one, and so may an option.
fn split_login(url: &str) -> (&str, &str) {
    for (at, _) in url.rmatch_indices('@') {
        let before = &url[..at];
        let is_in_options = before
            .split_once('?')
            .is_some_and(|(path, options)| path.contains('/') && options.contains('='));
        if !is_in_options {
            return (before, &url[at + 1..]);
        }
    }
    ("", url)
}

/// After a comma comes SQL Server's port, or PostgreSQL's next host.
fn split_partners(address: &str) -> (&str, &str) {
    let Some((first, more)) = address.split_once(',') else {
        return (address, "");
    };
    let is_port = more.starts_with('$') || more.trim().parse::<u32>().is_ok();
    if is_port {
        (address, "")
    } else {
        (first, more)
    }
}

fn decode(value: &str) -> Result<String> {
    let Ok(decoded) = percent_decode_str(value).decode_utf8() else {
        let message = "the connection has a % that is no valid escape";
        return Err(Error::config(message).hint("Write % as %25."));
    };
    Ok(decoded.into_owned())
}
