//! A connection string taken apart for editing and put together again, with its `${NAME}`
//! references intact.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::forms::split;
use super::pairs;
use super::server::{Entra, Login};
use super::settings::{Settings, known_name};
use crate::database::Dialect;
use crate::error::Result;

pub const PIN_SETTING: &str = "certificate_sha256";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'$')
    .remove(b'{')
    .remove(b'}')
    .remove(b'_')
    .remove(b'-')
    .remove(b'.');
const RESERVED_IN_OPTION: &AsciiSet = &RESERVED.remove(b'/');

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoginKind {
    Windows,
    Password,
    Token,
    EntraDefault,
    ServicePrincipal,
    ManagedIdentity,
}

impl LoginKind {
    pub fn has_secret(self) -> bool {
        matches!(self, Self::Password | Self::Token | Self::ServicePrincipal)
    }

    fn is_entra(self) -> bool {
        matches!(
            self,
            Self::EntraDefault | Self::ManagedIdentity | Self::ServicePrincipal
        )
    }

    fn of(settings: &Settings, dialect: Dialect) -> Result<Self> {
        let is_integrated =
            settings.is_on("integrated_security")? || settings.text("user").is_none();
        Ok(match settings.login(dialect) {
            Ok(Login::Token(_)) => Self::Token,
            Ok(Login::Entra(Entra::Default { .. })) => Self::EntraDefault,
            Ok(Login::Entra(Entra::ManagedIdentity { .. })) => Self::ManagedIdentity,
            // Its secret may be still to come.
            _ if settings.names_service_principal() => Self::ServicePrincipal,
            _ if is_integrated && dialect == Dialect::SqlServer => Self::Windows,
            _ => Self::Password,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certificate {
    Verify,
    CaFile,
    Pinned,
    Trust,
}

/// It may hold a password, so there is no `Debug`.
#[derive(Clone, PartialEq)]
pub struct Parts {
    pub dialect: Dialect,
    /// With its instance and port.
    pub server: String,
    pub database: String,
    pub login: LoginKind,
    pub user: String,
    /// The password or token, or a reference to it.
    pub secret: String,
    pub certificate: Certificate,
    pub ca_file: String,
    pub tenant: String,
    /// The setting that pins a certificate.
    pin: Option<(String, String)>,
    others: Vec<(String, String)>,
    /// A setting such as `sslmode=prefer`, which waives the certificate and so holds only along
    /// with trust.
    waiver: Option<(String, String)>,
}

impl Parts {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            server: String::new(),
            database: String::new(),
            login: if cfg!(windows) && dialect == Dialect::SqlServer {
                LoginKind::Windows
            } else {
                LoginKind::Password
            },
            user: String::new(),
            secret: String::new(),
            certificate: Certificate::Verify,
            ca_file: String::new(),
            tenant: String::new(),
            pin: None,
            others: Vec::new(),
            waiver: None,
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (dialect, written) = split(text.trim())?;
        let settings = Settings::new(written.clone())?;
        let login = LoginKind::of(&settings, dialect)?;
        let secret = match login {
            LoginKind::Token => settings.string("access_token"),
            _ if login.has_secret() => settings.string("password"),
            _ => String::new(),
        };
        let (_, is_waived) = settings.encryption()?;
        let certificate = if is_waived || settings.is_on("trust_server_certificate")? {
            Certificate::Trust
        } else if settings.ca_file().is_some() {
            Certificate::CaFile
        } else {
            Certificate::Verify
        };
        let mut parts = Self {
            server: server_with_port(&settings, dialect),
            database: settings.string("database"),
            login,
            user: settings.string("user"),
            secret,
            certificate,
            ca_file: settings.ca_file().unwrap_or_default().to_string(),
            tenant: settings.string("tenant_id"),
            ..Self::new(dialect)
        };
        for setting in written {
            parts.keep(setting, is_waived);
        }
        Ok(parts)
    }

    /// Keeps a setting as it was written, unless a field holds its value or it means nothing here.
    fn keep(&mut self, setting: (String, String), is_waived: bool) {
        let Some(name) = known_name(&setting.0) else {
            return;
        };
        match name {
            "server" | "port" | "database" | "user" | "password" | "access_token" => {}
            "integrated_security" | "trust_server_certificate" | "ca_file" | "tenant_id" => {}
            "authentication" if self.login.is_entra() => {}
            "server_certificate" | "certificate_sha256" if setting.1.is_empty() => {}
            "server_certificate" | "certificate_sha256" => {
                self.certificate = Certificate::Pinned;
                self.pin = Some(setting);
            }
            "encrypt" | "sslmode" if is_waived => self.waiver = Some(setting),
            _ => self.others.push(setting),
        }
    }

    pub fn has_pin(&self) -> bool {
        self.pin.is_some()
    }

    pub fn pin(&mut self, fingerprint: &str) {
        self.certificate = Certificate::Pinned;
        self.pin = Some((PIN_SETTING.into(), fingerprint.into()));
    }

    /// Drops settings, by the first of the names that drivers give them.
    pub fn forget(&mut self, names: &[&str]) {
        self.others
            .retain(|(name, _)| known_name(name).is_none_or(|name| !names.contains(&name)));
    }

    /// The `NAME` of a secret that is written as `${NAME}`.
    pub fn variable(&self) -> Option<&str> {
        self.secret
            .strip_prefix("${")?
            .strip_suffix('}')
            .filter(|name| !name.is_empty() && !name.contains('}'))
    }

    pub fn holds_secret(&self) -> bool {
        !self.secret.is_empty() && self.variable().is_none()
    }

    /// A URL for PostgreSQL, and an ADO.NET string for SQL Server.
    pub fn written(&self) -> String {
        if self.dialect == Dialect::Postgres {
            self.url()
        } else {
            self.pairs()
        }
    }

    /// `ca_file` and `trust` are the names that those two settings have in the form at hand.
    fn options<'a>(
        &'a self,
        ca_file: &'a str,
        trust: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let certificate = match (self.certificate, &self.waiver) {
            (Certificate::Verify, _) => None,
            (Certificate::CaFile, _) => Some((ca_file, self.ca_file.as_str())),
            (Certificate::Pinned, _) => self.pin.as_ref().map(borrowed),
            (Certificate::Trust, Some(waiver)) => Some(borrowed(waiver)),
            (Certificate::Trust, None) => Some((trust, "true")),
        };
        certificate
            .into_iter()
            .chain(self.others.iter().map(borrowed))
    }

    fn url(&self) -> String {
        let mut url = format!("postgres://{}", utf8_percent_encode(&self.user, RESERVED));
        if !self.secret.is_empty() {
            url += &format!(":{}", utf8_percent_encode(&self.secret, RESERVED));
        }
        let server = self.server.replace('/', "%2F").replace(',', ":");
        let database = utf8_percent_encode(&self.database, RESERVED);
        url += &format!("@{server}/{database}");
        let mut separator = '?';
        for (name, value) in self.options("sslrootcert", "trust_server_certificate") {
            let name = utf8_percent_encode(name, RESERVED);
            let value = utf8_percent_encode(value, RESERVED_IN_OPTION);
            url += &format!("{separator}{name}={value}");
            separator = '&';
        }
        url
    }

    fn pairs(&self) -> String {
        // Other drivers' users write the port after a colon.
        let server = match self.server.split_once(':') {
            Some((host, port)) if port.parse::<u16>().is_ok() && host != "tcp" => {
                format!("{host},{port}")
            }
            _ => self.server.clone(),
        };
        let mut settings = vec![("Server", server.as_str()), ("Database", &self.database)];
        match self.login {
            LoginKind::Windows => settings.push(("Integrated Security", "true")),
            LoginKind::Password => {
                settings.extend([("User ID", self.user.as_str()), ("Password", &self.secret)])
            }
            LoginKind::Token => settings.push(("Access Token", &self.secret)),
            LoginKind::EntraDefault => settings.extend([
                ("Authentication", "Active Directory Default"),
                ("User ID", &self.user),
            ]),
            LoginKind::ManagedIdentity => {
                settings.extend([
                    ("Authentication", "Active Directory Managed Identity"),
                    ("User ID", &self.user),
                ]);
            }
            LoginKind::ServicePrincipal => settings.extend([
                ("Authentication", "Active Directory Service Principal"),
                ("Tenant ID", &self.tenant),
                ("User ID", &self.user),
                ("Password", &self.secret),
            ]),
        }
        settings.extend(self.options("CA File", "TrustServerCertificate"));
        settings
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| pairs::written(name, value))
            .join(";")
    }
}

fn server_with_port(settings: &Settings, dialect: Dialect) -> String {
    let host = settings.string("server");
    match (dialect, settings.text("port")) {
        (Dialect::Postgres, Some(port)) if host.contains(':') => format!("[{host}]:{port}"),
        (Dialect::Postgres, Some(port)) => format!("{host}:{port}"),
        (_, Some(port)) if !host.contains(',') => format!("{host},{port}"),
        _ => host,
    }
}

fn borrowed((name, value): &(String, String)) -> (&str, &str) {
    (name, value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Server;

    #[test]
    fn a_string_means_the_same_when_put_together_again() {
        for text in [
            "postgres://m%40e:p@ss%2F@[::1]:5433/a%20b?sslmode=prefer&options=-c%20x%3D1",
            "postgres://me@h/d?sslmode=require&sslrootcert=/a b/ca.pem",
            "postgres://me@%2Frun%2Fpostgresql/d?password=x",
            r"mssql://me:a;b@h\i:1500/d?encrypt=strict",
            "Data Source=tcp:h,1;Initial Catalog='a;b';Provider=SQLNCLI11.1;Integrated Security=SSPI;Pooling=no",
            "Server=h;Access Token=abc;TrustServerCertificate=yes;Command Timeout=9",
            "Server=h;Authentication=ActiveDirectoryServicePrincipal;UID=app;PWD=s;Tenant ID=t;ServerCertificate=a.cer",
            "Server=h;Authentication=Active Directory MSI;UID=app",
            "postgres://me@a:1,b:2/d?target_session_attrs=primary",
            "Server=h;UID=me;PWD={ a}}\"};Encrypt=False",
        ] {
            let again = Parts::parse(text).unwrap().written();
            assert!(
                Server::parse(&again).unwrap() == Server::parse(text).unwrap(),
                "{text} became {again}"
            );
        }
    }

    #[test]
    fn references_stay_and_a_waiver_goes_with_the_trust() {
        let mut parts =
            Parts::parse("postgres://${WHO}:${PW}@${HOST}:${PORT}/d?sslmode=disable").unwrap();
        assert_eq!(
            (parts.variable(), parts.certificate),
            (Some("PW"), Certificate::Trust)
        );
        parts.certificate = Certificate::Verify;
        assert_eq!(parts.written(), "postgres://${WHO}:${PW}@${HOST}:${PORT}/d");
    }
}
