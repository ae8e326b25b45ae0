//! The settings of a connection string, under the many names that drivers give them.

use std::time::Duration;

use super::forms::FORMS;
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

fn is_secret(name: &str) -> bool {
    matches!(name, "password" | "access_token")
}

fn is_ignored(name: &str) -> bool {
    let plain = plain_name(name);
    IGNORED.split_whitespace().any(|ignored| ignored == plain)
}

pub(super) struct Settings(Vec<(&'static str, String)>);

impl Settings {
    pub(super) fn new(written: Vec<(String, String)>) -> Result<Self> {
        let mut settings = Self(Vec::new());
        for (name, value) in written {
            match known_name(&name) {
                Some(known) => settings.push(known, value)?,
                None if is_ignored(&name) => {}
                None => return Err(settings.unknown(&name)),
            }
        }
        Ok(settings)
    }

    fn push(&mut self, name: &'static str, value: String) -> Result<()> {
        // Messages repeat a server, user or database, and so does the server's own log.
        if !is_secret(name) && holds_secret(&value) {
            let message = format!("the connection's {name} runs on into its password");
            let hint = "Put ; between Name=value pairs, and ? and & between a URL's. PostgreSQL takes a URL.";
            return Err(Error::config(message).hint(hint));
        }
        self.0.push((name, value));
        Ok(())
    }

    /// The error for an unknown name after these settings. It repeats the name only where that is
    /// safe.
    fn unknown(&self, name: &str) -> Error {
        let suggestion = suggest(name, NAMES.iter().map(|names| names[0]));
        // What follows a password or a port may be the rest of a password.
        if self
            .0
            .iter()
            .any(|(earlier, _)| is_secret(earlier) || *earlier == "port")
        {
            let message = "the connection has an unknown setting after its password or port";
            let remedy = "\nIf it is part of the password, write ${NAME} for the password.";
            return Error::config(message).hint(suggestion + remedy);
        }
        let is_name = name
            .chars()
            .all(|c| c.is_alphabetic() || matches!(c, ' ' | '_' | '-'));
        let may_be_secret =
            holds_secret(&format!("{name}=")) || plain_name(name).starts_with("password");
        if !is_name || may_be_secret {
            return Error::config("the connection is of no known form").hint(FORMS);
        }
        Error::config(format!("the connection has an unknown setting `{name}`")).hint(suggestion)
    }

    /// Empty for a setting that is absent.
    pub(super) fn string(&self, name: &str) -> String {
        self.text(name).unwrap_or_default().to_string()
    }

    /// libpq's `system` stands for the machine's own authorities, which are the default here.
    pub(super) fn ca_file(&self) -> Option<&str> {
        self.text("ca_file").filter(|file| *file != "system")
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
        for (spellings, choice) in choices {
            if spellings.split(' ').any(|spelling| spelling == plain) {
                return Ok(Some(*choice));
            }
        }
        let names = choices
            .iter()
            .filter_map(|(spellings, _)| spellings.split(' ').next());
        let message = format!("the connection's {name} cannot be `{value}`");
        Err(Error::config(message).hint(suggest(value, names)))
    }

    pub(super) fn is_on(&self, name: &str) -> Result<bool> {
        let choices = [("true yes 1 sspi", true), ("false no 0", false)];
        Ok(self.choice(name, &choices)?.unwrap_or(false))
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u32>> {
        let number = self.text(name).map(str::parse).transpose();
        number.map_err(|_| {
            Error::config(format!("the connection's {name} is no number"))
                .hint("Give a whole one. Times are in seconds.")
        })
    }

    /// Zero is no limit.
    pub(super) fn seconds(&self, name: &str, default: u32) -> Result<Option<Duration>> {
        let seconds = self.number(name)?.unwrap_or(default);
        Ok((seconds > 0).then(|| Duration::from_secs(seconds.into())))
    }
}
