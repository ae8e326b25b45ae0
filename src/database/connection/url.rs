//! `scheme://user:password@host:port/database?name=value`, as people type it.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::error::{Error, Result};

pub fn split_scheme(text: &str) -> Option<(&str, &str)> {
    text.split_once("://").filter(|(scheme, _)| {
        scheme
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'+')
    })
}

pub fn escape(value: &str) -> String {
    utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
}

/// `host`, `host:port` or `[::1]:port`.
pub fn split_port(address: &str) -> (&str, Option<&str>) {
    let (host, port) = if address.ends_with(']') {
        (None, None)
    } else {
        address.rsplit_once(':').unzip()
    };
    (host.unwrap_or(address).trim_matches(['[', ']']), port)
}

/// The parts after the scheme, under the names that they have in an ADO.NET string.
pub fn settings(url: &str) -> Result<Vec<(String, String)>> {
    // A password may hold an unescaped `@`, and so may the value of an option.
    let is_in_options = |at: usize| {
        url[..at]
            .split_once('?')
            .is_some_and(|(path, options)| options.contains('=') && path.contains('/'))
    };
    let login_end = url
        .rmatch_indices('@')
        .map(|(at, _)| at)
        .find(|at| !is_in_options(*at));
    let (login, rest) = login_end.map_or(("", url), |at| (&url[..at], &url[at + 1..]));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
    let (address, database) = rest.split_once('/').unwrap_or((rest, ""));
    // After a comma comes SQL Server's port, or PostgreSQL's next host.
    let is_list =
        |(_, more): &(&str, &str)| !more.starts_with('$') && more.trim().parse::<u32>().is_err();
    let (address, partners) = address
        .split_once(',')
        .filter(is_list)
        .unwrap_or((address, ""));
    let (host, port) = split_port(address);
    let parts = [
        ("user", user),
        ("password", password),
        ("server", host),
        ("port", port.unwrap_or_default()),
        ("failover_partner", partners),
        ("database", database),
    ];
    let options = options
        .split('&')
        .map(|option| option.split_once('=').unwrap_or((option, "true")))
        .filter(|(name, _)| !name.is_empty());
    let decoded = |(name, value): (&str, &str)| match percent_decode_str(value).decode_utf8() {
        Ok(value) => Ok((name.to_string(), value.into_owned())),
        Err(_) => Err(
            Error::config("the connection has a % that is no valid escape").hint("Write % as %25."),
        ),
    };
    parts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .chain(options)
        .map(decoded)
        .collect()
}
