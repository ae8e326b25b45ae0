//! Where a test server is: a URL in the environment, taken apart so that a test can vary it.

use std::fmt;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex_lite::Regex;

use super::Kind;

#[derive(Clone)]
pub struct Address {
    pub scheme: String,
    pub user: String,
    pub password: String,
    pub host: String,
    pub port: u16,
    pub database: String,
    /// What follows the question mark.
    pub settings: String,
}

impl Address {
    pub fn of(kind: Kind) -> Self {
        let variable = if kind == Kind::Postgres {
            "DIMWIZ_TEST_POSTGRES"
        } else {
            "DIMWIZ_TEST_SQLSERVER"
        };
        let wanted = format!(
            "set {variable} to a URL of the form scheme://user:password@host:port/database?settings"
        );
        let url = std::env::var(variable).expect(&wanted);
        let form = Regex::new(r"^(\w+)://([^:]+):(.*)@([^:]+):(\d+)/([^?]+)\??(.*)$").unwrap();
        let (_, [scheme, user, password, host, port, database, settings]) =
            form.captures(&url).expect(&wanted).extract();
        let decoded = |text| percent_decode_str(text).decode_utf8().unwrap().into_owned();
        Self {
            scheme: scheme.into(),
            user: decoded(user),
            password: decoded(password),
            host: host.into(),
            port: port.parse().unwrap(),
            database: database.into(),
            settings: settings.into(),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            scheme,
            user,
            password,
            host,
            port,
            database,
            settings,
        } = self;
        let [user, password] =
            [user, password].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
        write!(
            f,
            "{scheme}://{user}:{password}@{host}:{port}/{database}?{settings}"
        )
    }
}
