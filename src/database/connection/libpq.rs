//! What only PostgreSQL's connections have, with the meaning that libpq gives it.

use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::config::ChannelBinding;

use super::settings::Settings;
use crate::database::timeouts::KEEPALIVE;
use crate::error::{Error, Result};

#[derive(Clone, PartialEq)]
pub struct Libpq {
    pub options: String,
    pub client_certificate: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    pub password_file: Option<PathBuf>,
    pub channel_binding: ChannelBinding,
    pub session: Session,
    pub keeps_alive: bool,
    pub keepalive_idle: Duration,
    pub keepalive_interval: Option<Duration>,
    pub keepalive_count: Option<u32>,
}

/// The kind of server that `target_session_attrs` asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Session {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

impl Libpq {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        let requires_gssapi = [("disable prefer", false), ("require", true)];
        if settings.choice("gssencmode", &requires_gssapi)? == Some(true) {
            return Err(Error::config(
                "the connection requires GSSAPI encryption, which dimwiz does not have",
            )
            .hint("Use TLS instead, with sslmode=verify-full."));
        }
        let bindings = [
            ("disable", ChannelBinding::Disable),
            ("prefer", ChannelBinding::Prefer),
            ("require", ChannelBinding::Require),
        ];
        let sessions = [
            ("any", Session::Any),
            ("read-write", Session::ReadWrite),
            ("read-only", Session::ReadOnly),
            ("primary", Session::Primary),
            ("standby", Session::Standby),
            ("prefer-standby", Session::PreferStandby),
        ];
        Ok(Self {
            options: settings.string("options"),
            client_certificate: settings.text("sslcert").map(Into::into),
            client_key: settings.text("sslkey").map(Into::into),
            password_file: settings.text("passfile").map(Into::into),
            channel_binding: settings
                .choice("channel_binding", &bindings)?
                .unwrap_or(ChannelBinding::Prefer),
            session: settings
                .choice("target_session_attrs", &sessions)?
                .unwrap_or(Session::Any),
            keeps_alive: settings.number("keepalives")? != Some(0),
            keepalive_idle: settings.seconds("keepalives_idle", 0)?.unwrap_or(KEEPALIVE),
            keepalive_interval: settings.seconds("keepalives_interval", 0)?,
            keepalive_count: settings
                .number("keepalives_count")?
                .filter(|count| *count > 0),
        })
    }
}
