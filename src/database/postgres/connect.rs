//! Logging in to PostgreSQL, as libpq would.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors::cause;
use super::password_file;
use crate::database::connection::Session;
use crate::database::driver::{Driver, cannot_connect};
use crate::database::tls::{self, Trust};
use crate::database::{Encryption, Login, Server};
use crate::error::{Error, ErrorKind, Result};

pub const PORT: u16 = 5432;

pub struct LoggedIn {
    pub client: Client,
    pub tls: MakeRustlsConnect,
    pub address: String,
}

/// To the first of the hosts that answers and is of the wanted kind.
pub fn log_in(server: &Server, driver: &Driver) -> Result<LoggedIn> {
    let wanted: &[Session] = match &server.libpq.session {
        Session::PreferStandby => &[Session::Standby, Session::Any],
        session => &[*session],
    };
    let mut problems = Vec::new();
    for session in wanted {
        problems.clear();
        for host in server.candidates() {
            match driver.connect(&host, log_in_to(&host, *session)) {
                Err(error) if error.kind == ErrorKind::Database => problems.extend(error.problems),
                answer => return answer,
            }
        }
    }
    Err(Error::new(ErrorKind::Database, problems))
}

async fn log_in_to(server: &Server, session: Session) -> Result<LoggedIn> {
    let tls = encryption(server)?;
    let (client, connection) = config(server)?
        .connect(tls.clone())
        .await
        .map_err(|error| refusal(server, &error))?;
    tokio::spawn(connection);
    if !is_of_kind(&client, session).await? {
        let cause = "it is not of the kind that target_session_attrs asks for";
        let hint = "Name the other hosts too, with commas, or remove that setting.";
        return Err(cannot_connect(server, cause).hint(hint));
    }
    Ok(LoggedIn {
        client,
        tls,
        address: server.address(),
    })
}

async fn is_of_kind(client: &Client, session: Session) -> Result<bool> {
    let condition = match session {
        Session::Any | Session::PreferStandby => return Ok(true),
        Session::ReadWrite => "current_setting('transaction_read_only') = 'off'",
        Session::ReadOnly => "current_setting('transaction_read_only') = 'on'",
        Session::Primary => "NOT pg_is_in_recovery()",
        Session::Standby => "pg_is_in_recovery()",
    };
    let sql = format!("SELECT 1 WHERE {condition}");
    Ok(!client.query(&sql, &[]).await?.is_empty())
}

fn config(server: &Server) -> Result<Config> {
    let Login::Password { user, password } = &server.login else {
        return Err(Error::config("PostgreSQL takes a user and a password")
            .hint("Give an access token as the password."));
    };
    let libpq = &server.libpq;
    let port = server.address.port.unwrap_or(PORT);
    let mut config = Config::new();
    config
        .host(&server.address.host)
        .port(port)
        .user(user)
        .application_name(&server.application)
        .channel_binding(libpq.channel_binding)
        .keepalives(libpq.keeps_alive)
        .keepalives_idle(libpq.keepalive_idle)
        .ssl_mode(match server.encryption {
            Encryption::Disabled => SslMode::Disable,
            _ if server.may_go_unencrypted() => SslMode::Prefer,
            _ => SslMode::Require,
        });
    if password.is_empty() {
        config.password(password_file::find(server, port, user).unwrap_or_default());
    } else {
        config.password(password);
    }
    if let Some(interval) = libpq.keepalive_interval {
        config.keepalives_interval(interval);
    }
    if let Some(count) = libpq.keepalive_count {
        config.keepalives_retries(count);
    }
    if !server.database.is_empty() {
        config.dbname(&server.database);
    }
    if !libpq.options.is_empty() {
        config.options(&libpq.options);
    }
    Ok(config)
}

fn encryption(server: &Server) -> Result<MakeRustlsConnect> {
    let checks_name = server.checks_name;
    let trust = match &server.ca_file {
        // Any certificate is as good as the lack of TLS that would be accepted.
        _ if server.trusts_certificate || server.may_go_unencrypted() => Trust::Any,
        Some(path) => Trust::Authorities {
            certificates: tls::read_certificates(path)?,
            checks_name,
        },
        // A public authority signs for anyone, so there only the name tells who answers.
        None => Trust::Authorities {
            certificates: rustls_native_certs::load_native_certs().certs,
            checks_name: true,
        },
    };
    let builder = tls::client(trust, rustls::ALL_VERSIONS)
        .map_err(|cause| Error::database(format!("cannot set up TLS: {cause}")))?;
    let Some(certificate) = &server.libpq.client_certificate else {
        return Ok(MakeRustlsConnect::new(builder.with_no_client_auth()));
    };
    let key_file = server.libpq.client_key.as_ref().unwrap_or(certificate);
    let key = PrivateKeyDer::from_pem_file(key_file).map_err(|cause| bad_key(key_file, cause))?;
    let key = any_supported_type(&key).map_err(|cause| bad_key(key_file, cause))?;
    let identity = CertifiedKey::new(tls::read_certificates(certificate)?, key);
    let config = builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
    Ok(MakeRustlsConnect::new(config))
}

fn bad_key(file: &Path, cause: impl Display) -> Error {
    Error::config(format!("cannot use the key in {}: {cause}", file.display()))
        .hint("Give sslkey the private key of sslcert, in PEM form and without a passphrase.")
}

fn refusal(server: &Server, error: &tokio_postgres::Error) -> Error {
    let cause = cause(error);
    let hint = match error.code() {
        Some(&SqlState::INVALID_PASSWORD) => {
            "Check the user and the password. Without one, dimwiz takes PGPASSWORD, or a password file that only its owner can read."
        }
        Some(&SqlState::INVALID_CATALOG_NAME) => "Check the name of the database.",
        Some(_) => "Check the user, and that the server's pg_hba.conf admits it from here.",
        None if cause.contains("channel binding") => {
            "Channel binding needs TLS and a SCRAM password on the server. Set those up, or remove channel_binding."
        }
        None if cause.contains("does not support TLS") => {
            "Enable TLS on the server, or add sslmode=disable to connect without it."
        }
        None if cause.contains("UnsupportedCertVersion") => {
            "The server's certificate is of X.509 version 1, which cannot be checked. Give it one of version 3 or, to \
             trust it unchecked, add sslmode=require."
        }
        None if cause.contains("certificate") => {
            "Add sslrootcert=FILE with the certificate of the server or its authority, and use a host name that it lists. \
             To trust a self-signed server unchecked, add sslmode=require."
        }
        None => return cannot_connect(server, &cause),
    };
    cannot_connect(server, &cause).hint(hint)
}
