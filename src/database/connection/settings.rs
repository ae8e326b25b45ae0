//! The settings of a connection string, under the many names that drivers give them.

use std::time::Duration;

use super::FORMS;
use crate::error::{Error, Result};
use crate::text::{plain_name, suggest};

/// Each setting's name, then the others that drivers give it.
const NAMES: &[&[&str]] = &[
    &[
        "server",
        "datasource",
        "address",
        "addr",
        "networkaddress",
        "host",
    ],
    &["port"],
    &["database", "initialcatalog", "dbname"],
    &["user", "userid", "uid", "username"],
    &["password", "pwd"],
    &["access_token"],
    &["integrated_security", "trustedconnection"],
    &["authentication"],
    &["encrypt", "useencryptionfordata"],
    &["sslmode"],
    &["trust_server_certificate", "trustcert"],
    &["ca_file", "sslrootcert", "trustservercertificateca"],
    &["server_certificate"],
    &["certificate_sha256"],
    &["tenant_id", "authorityid"],
    &["failover_partner"],
    &["connect_retry_count"],
    &["connect_retry_interval"],
    &["language", "currentlanguage"],
    &["user_instance"],
    &["attach_db_filename", "initialfilename"],
    &["sslcert"],
    &["sslkey"],
    &["passfile"],
    &["channel_binding"],
    &["gssencmode"],
    &["target_session_attrs"],
    &["keepalives"],
    &["keepalives_idle"],
    &["keepalives_interval"],
    &["keepalives_count"],
    &["host_name_in_certificate"],
    &[
        "connect_timeout",
        "connectiontimeout",
        "timeout",
        "logintimeout",
    ],
    &["command_timeout", "generaltimeout"],
    &["application_name", "app"],
    &["application_intent"],
    &["multi_subnet_failover"],
    &["options"],
    &["provider", "driver"],
];

/// What other tools put in their strings, and means nothing to one connection of these drivers.
const IGNORED: &str = "autotranslate persistsecurityinfo pooling minpoolsize maxpoolsize multipleactiveresultsets marsconn \
    marsconnection packetsize workstationid wsid useprocedureforprepare tagwithcolumncollationwhenpossible oledbservices \
    transparentnetworkipresolution datatypecompatibility networklibrary network net enlist loadbalancetimeout \
    connectionlifetime ipaddresspreference poolblockingperiod typesystemversion serverspn failoverpartnerspn \
    extendedproperties localeidentifier usefmtonly columnencryptionsetting columnencryption attestationprotocol \
    enclaveattestationurl replication description asynchronousprocessing async connectionreset contextconnection \
    transactionbinding ansinpw quotedid regional keepalive keepaliveinterval clientencoding fallbackapplicationname \
    sslcompression sslsni krbsrvname tcpusertimeout";

pub(super) fn known_name(written: &str) -> Option<&'static str> {
    let plain = plain_name(written);
    NAMES
        .iter()
        .find(|names| names.iter().any(|each| plain_name(each) == plain))
        .map(|names| names[0])
}

fn holds_secret(value: &str) -> bool {
    let plain = plain_name(value);
    ["password=", "pwd=", "accesstoken="]
        .iter()
        .any(|name| plain.contains(name))
}

pub(super) struct Settings(Vec<(&'static str, String)>);

impl Settings {
    pub(super) fn new(written: Vec<(String, String)>) -> Result<Self> {
        let mut known: Vec<(&str, String)> = Vec::new();
        for (name, value) in written {
            let plain = plain_name(&name);
            let follows_secret = known
                .iter()
                .any(|(name, _)| matches!(*name, "password" | "access_token" | "port"));
            let is_name = name
                .chars()
                .all(|c| c.is_alphabetic() || matches!(c, ' ' | '_' | '-'));
            match known_name(&name) {
                // Messages repeat a server, user or database, and so does the server's own log.
                Some(name)
                    if !matches!(name, "password" | "access_token") && holds_secret(&value) =>
                {
                    return Err(Error::config(format!("the connection's {name} runs on into its password"))
                        .hint("Put ; between Name=value pairs, and ? and & between a URL's. PostgreSQL takes a URL."));
                }
                Some(name) => known.push((name, value)),
                None if IGNORED.split_whitespace().any(|ignored| ignored == plain) => {}
                // What follows a password or a port may be the rest of a password.
                None if follows_secret => {
                    let hint = suggest(&name, NAMES.iter().map(|names| names[0]))
                        + "\nIf it is part of the password, write ${NAME} for the password.";
                    return Err(Error::config(
                        "the connection has an unknown setting after its password or port",
                    )
                    .hint(hint));
                }
                None if !is_name
                    || holds_secret(&format!("{name}="))
                    || plain.starts_with("password") =>
                {
                    return Err(Error::config("the connection is of no known form").hint(FORMS));
                }
                None => {
                    let hint = suggest(&name, NAMES.iter().map(|names| names[0]));
                    return Err(Error::config(format!(
                        "the connection has an unknown setting `{name}`"
                    ))
                    .hint(hint));
                }
            }
        }
        Ok(Self(known))
    }

    /// The last of a name counts.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .rfind(|(each, _)| *each == name)
            .map(|(_, value)| value.as_str())
            .filter(|value| !value.is_empty())
    }

    /// Each choice is its spellings, with spaces between them.
    pub(super) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.text(name) else {
            return Ok(None);
        };
        let plain = plain_name(value);
        match choices
            .iter()
            .find(|(spellings, _)| spellings.split(' ').any(|each| each == plain))
        {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(
                Error::config(format!("the connection's {name} cannot be `{value}`")).hint(
                    suggest(
                        value,
                        choices
                            .iter()
                            .filter_map(|(spellings, _)| spellings.split(' ').next()),
                    ),
                ),
            ),
        }
    }

    pub(super) fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self
            .choice(name, &[("true yes 1 sspi", true), ("false no 0", false)])?
            .unwrap_or(false))
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u32>> {
        let wrong = |_| {
            Error::config(format!("the connection's {name} is no number"))
                .hint("Give a whole one. Times are in seconds.")
        };
        self.text(name).map(str::parse).transpose().map_err(wrong)
    }

    /// Zero is no limit.
    pub(super) fn seconds(&self, name: &str, default: u32) -> Result<Option<Duration>> {
        let seconds = self.number(name)?.unwrap_or(default);
        Ok((seconds > 0).then(|| Duration::from_secs(seconds.into())))
    }
}
