//! Where a database server is and how to log in, from the settings of a connection string.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use super::libpq::Libpq;
use super::settings::Settings;
use super::url;
use crate::database::Dialect;
use crate::error::{Error, Result};
use crate::text::plain_name;

/// With the default interval, long enough for a serverless database to wake.
const RETRIES: u32 = 7;
const RETRY_SECONDS: u32 = 10;

/// It holds a password, so there is no `Debug`.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub dialect: Dialect,
    pub address: Address,
    /// Tried in turn where it does not answer.
    pub partners: Vec<Address>,
    pub database: String,
    pub login: Login,
    pub encryption: Encryption,
    pub trusts_certificate: bool,
    pub ca_file: Option<PathBuf>,
    /// False where it is enough that the authority has signed the certificate.
    pub checks_name: bool,
    pub name_in_certificate: Option<String>,
    pub pin: Option<Pin>,
    /// For a server that says it is busy for now.
    pub retries: u32,
    pub retry_interval: Duration,
    pub connect_timeout: Duration,
    pub command_timeout: Option<Duration>,
    pub application: String,
    /// SQL Server's `ApplicationIntent=ReadOnly` and `MultiSubnetFailover`.
    pub read_only: bool,
    pub multi_subnet: bool,
    pub language: Option<String>,
    pub libpq: Libpq,
}

#[derive(Clone, PartialEq)]
pub struct Address {
    pub host: String,
    pub instance: Option<String>,
    pub port: Option<u16>,
}

/// The one certificate that the server must show.
#[derive(Clone, PartialEq)]
pub enum Pin {
    File(PathBuf),
    /// In lower-case hexadecimal digits.
    Sha256(String),
}

/// A way to get a token from Microsoft Entra.
#[derive(Clone, PartialEq)]
pub enum Entra {
    Default {
        client: Option<String>,
    },
    ServicePrincipal {
        client: String,
        secret: String,
        tenant: Option<String>,
    },
    ManagedIdentity {
        client: Option<String>,
    },
}

#[derive(Clone, PartialEq)]
pub enum Login {
    Windows,
    Password { user: String, password: String },
    Token(String),
    Entra(Entra),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encryption {
    /// Required, except of a server on this machine that offers none.
    Usual,
    Required,
    /// TDS 8.0: TLS before anything else.
    Strict,
    /// PostgreSQL's `prefer`.
    Optional,
    Disabled,
}

impl Settings {
    pub(super) fn names_service_principal(&self) -> bool {
        self.text("authentication")
            .is_some_and(|method| plain_name(method) == "activedirectoryserviceprincipal")
    }

    pub(super) fn login(&self, dialect: Dialect) -> Result<Login> {
        if let Some(token) = self.text("access_token") {
            return Ok(Login::Token(token.into()));
        }
        let method = self.text("authentication").unwrap_or_default();
        let client = self.text("user").map(String::from);
        match plain_name(method).as_str() {
            "" | "notspecified" | "sqlpassword" => {}
            "activedirectorydefault" => return Ok(Login::Entra(Entra::Default { client })),
            "activedirectorymanagedidentity" | "activedirectorymsi" => {
                return Ok(Login::Entra(Entra::ManagedIdentity { client }));
            }
            _ if self.names_service_principal() => {
                return self.service_principal().map(Login::Entra);
            }
            _ => {
                return Err(Error::config(format!("dimwiz cannot sign in by `{method}`")).hint(
                    "Run `az login`, and write Authentication=Active Directory Default. For a scheduler, write Active \
                     Directory Service Principal or Active Directory Managed Identity.",
                ));
            }
        }
        let is_integrated = self.is_on("integrated_security");
        match self.text("user") {
            Some(user) if is_integrated != Ok(true) => Ok(Login::Password {
                user: user.into(),
                password: self.string("password"),
            }),
            _ if dialect == Dialect::SqlServer => {
                is_integrated?;
                Ok(Login::Windows)
            }
            _ => Err(Error::config("the connection names no user")
                .hint("Write it as postgres://user@host/database.")),
        }
    }

    fn service_principal(&self) -> Result<Entra> {
        let (Some(user), Some(secret)) = (self.text("user"), self.text("password")) else {
            return Err(
                Error::config("a service principal needs its client id and secret")
                    .hint("Add User ID=CLIENT_ID;Password=${SECRET};Tenant ID=TENANT_ID."),
            );
        };
        let (client, tenant) = user.split_once('@').unzip();
        Ok(Entra::ServicePrincipal {
            client: client.unwrap_or(user).into(),
            secret: secret.into(),
            tenant: self.text("tenant_id").or(tenant).map(Into::into),
        })
    }

    fn pin(&self, dialect: Dialect) -> Result<Option<Pin>> {
        let pin = if let Some(written) = self.text("certificate_sha256") {
            Pin::Sha256(sha256_digits(written)?)
        } else if let Some(file) = self.text("server_certificate") {
            Pin::File(file.into())
        } else {
            return Ok(None);
        };
        if dialect == Dialect::Postgres {
            return Err(
                Error::config("only a SQL Server connection can pin a certificate")
                    .hint("Give the certificate's file as sslrootcert, with sslmode=verify-ca."),
            );
        }
        Ok(Some(pin))
    }

    fn refuse_other_provider(&self) -> Result<()> {
        const OF_SQL_SERVER: [&str; 4] = ["sqlncli", "sqloledb", "msoledbsql", "sqlserver"];
        let Some(provider) = self.text("provider") else {
            return Ok(());
        };
        let plain = plain_name(provider);
        if OF_SQL_SERVER.iter().any(|name| plain.contains(name)) {
            return Ok(());
        }
        let message = format!("the connection is for {provider}, which is not SQL Server");
        let hint =
            "Name a workbook or text file in source.file, and PostgreSQL by a postgres:// URL.";
        Err(Error::config(message).hint(hint))
    }

    /// To ignore these would be to load another database than the one that is meant.
    fn refuse_private_database(&self) -> Result<()> {
        if self.is_on("user_instance")? || self.text("attach_db_filename").is_some() {
            return Err(Error::config("the connection is for a user instance or a database file, which dimwiz cannot open")
                .hint("Attach the database to the server, name it in Database, and remove User Instance and AttachDbFilename."));
        }
        Ok(())
    }

    fn partners(&self, dialect: Dialect) -> Result<Vec<Address>> {
        match self.text("failover_partner") {
            None => Ok(Vec::new()),
            Some(hosts) if dialect == Dialect::Postgres => hosts
                .split(',')
                .map(url::split_port)
                .map(|(host, port)| Address::parse(host, port))
                .collect(),
            Some(partner) => Ok(vec![Address::parse(partner, None)?]),
        }
    }

    /// How much is encrypted, and whether that choice also waives the check of the certificate.
    pub(super) fn encryption(&self) -> Result<(Encryption, bool)> {
        use Encryption::{Disabled, Optional, Required, Strict, Usual};
        let has_ca = self.text("ca_file").is_some();
        let encrypt = [
            ("true yes 1 mandatory", (Required, false)),
            // Microsoft's clients then encrypt only the login, and check no certificate. This
            // encrypts the rest too.
            ("false no 0 optional", (Required, true)),
            ("strict", (Strict, false)),
        ];
        let sslmode = [
            ("verify-full verify-ca", (Required, false)),
            ("require", (Required, !has_ca)),
            ("prefer allow", (Optional, true)),
            ("disable", (Disabled, true)),
        ];
        let by_encrypt = self.choice("encrypt", &encrypt)?;
        let by_sslmode = self.choice("sslmode", &sslmode)?;
        Ok(by_encrypt.or(by_sslmode).unwrap_or((Usual, false)))
    }
}

fn sha256_digits(written: &str) -> Result<String> {
    let digits = written.replace([':', ' '], "").to_lowercase();
    if digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Ok(digits);
    }
    let message = "the connection's certificate_sha256 is not 64 hexadecimal digits";
    let hint =
        "Windows shows a SHA-1 thumbprint, which is shorter. Connect without it to see this one.";
    Err(Error::config(message).hint(hint))
}

impl Server {
    pub(super) fn from_settings(dialect: Dialect, written: Vec<(String, String)>) -> Result<Self> {
        let settings = Settings::new(written)?;
        settings.refuse_other_provider()?;
        settings.refuse_private_database()?;
        let (encryption, is_unchecked) = settings.encryption()?;
        let mode = settings.text("sslmode").map(plain_name);
        let intents = [("readonly", true), ("readwrite", false)];
        Ok(Self {
            dialect,
            address: Address::parse(
                settings.text("server").unwrap_or_default(),
                settings.text("port"),
            )?,
            partners: settings.partners(dialect)?,
            checks_name: !matches!(mode.as_deref(), Some("verify-ca" | "require")),
            pin: settings.pin(dialect)?,
            retries: settings.number("connect_retry_count")?.unwrap_or(RETRIES),
            retry_interval: settings
                .seconds("connect_retry_interval", RETRY_SECONDS)?
                .unwrap_or(Duration::from_secs(1)),
            language: settings.text("language").map(Into::into),
            database: settings.string("database"),
            login: settings.login(dialect)?,
            encryption,
            trusts_certificate: is_unchecked || settings.is_on("trust_server_certificate")?,
            ca_file: settings.ca_file().map(PathBuf::from),
            name_in_certificate: settings.text("host_name_in_certificate").map(Into::into),
            connect_timeout: settings
                .seconds("connect_timeout", 30)?
                .unwrap_or(Duration::from_secs(24 * 60 * 60)),
            command_timeout: settings.seconds("command_timeout", 0)?,
            application: settings.text("application_name").unwrap_or("dimwiz").into(),
            read_only: settings
                .choice("application_intent", &intents)?
                .unwrap_or(false),
            multi_subnet: settings.is_on("multi_subnet_failover")?,
            libpq: Libpq::new(&settings)?,
        })
    }

    /// As that kind of server's users write it.
    pub fn address(&self) -> String {
        let mut address = self.address.host.clone();
        if let Some(instance) = &self.address.instance {
            address += &format!("\\{instance}");
        }
        match self.address.port {
            Some(port) if self.dialect == Dialect::SqlServer => format!("{address},{port}"),
            Some(port) => format!("{address}:{port}"),
            None => address,
        }
    }

    /// Itself, and then each of its partners with the same settings.
    pub fn candidates(&self) -> Vec<Self> {
        let addresses = [&self.address].into_iter().chain(&self.partners);
        addresses
            .map(|address| Self {
                address: address.clone(),
                partners: Vec::new(),
                ..self.clone()
            })
            .collect()
    }

    /// The files that the connection names.
    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let pinned = match &mut self.pin {
            Some(Pin::File(path)) => Some(path),
            _ => None,
        };
        let Libpq {
            client_certificate,
            client_key,
            password_file,
            ..
        } = &mut self.libpq;
        [
            &mut self.ca_file,
            client_certificate,
            client_key,
            password_file,
        ]
        .into_iter()
        .flatten()
        .chain(pinned)
    }

    pub fn may_go_unencrypted(&self) -> bool {
        match self.encryption {
            _ if self.pin.is_some() => false,
            Encryption::Usual => self.address.is_local() && self.ca_file.is_none(),
            Encryption::Required | Encryption::Strict => false,
            Encryption::Optional | Encryption::Disabled => true,
        }
    }
}

impl Address {
    /// `written` is `[tcp:]host[\instance][,port]`. A port within it comes before `port`.
    fn parse(written: &str, port: Option<&str>) -> Result<Self> {
        let address = tcp_address(written)?;
        let (address, own_port) = split_optional(address, ',');
        let (host, instance) = split_optional(address, '\\');
        let instance = instance
            .map(str::trim)
            .filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("MSSQLSERVER"));
        Ok(Self {
            host: host_name(host.trim())?.into(),
            instance: instance.map(Into::into),
            port: own_port.or(port).map(port_number).transpose()?,
        })
    }

    pub fn is_local(&self) -> bool {
        self.host.eq_ignore_ascii_case("localhost")
            || self.host.starts_with('/')
            || self
                .host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

/// The address without its `tcp:`. Other protocols are refused.
fn tcp_address(written: &str) -> Result<&str> {
    const OTHER_PROTOCOLS: [&str; 4] = ["np:", "lpc:", "(localdb)", "\\\\"];
    let lower_case = written.to_ascii_lowercase();
    if OTHER_PROTOCOLS
        .iter()
        .any(|prefix| lower_case.starts_with(prefix))
    {
        return Err(Error::config(format!("{written} is not reached by TCP, and dimwiz connects only by that"))
            .hint("Name the server as host, host\\instance or host,port, and enable TCP/IP on it. LocalDB has none."));
    }
    if written.contains(char::is_control) {
        return Err(
            Error::config("the server's name holds a control character").hint(
                r"Write a connection with a backslash in single quotes: 'Server=host\instance;…'.",
            ),
        );
    }
    if lower_case.starts_with("tcp:") {
        return Ok(&written["tcp:".len()..]);
    }
    Ok(written)
}

fn split_optional(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

fn host_name(written: &str) -> Result<&str> {
    if written.is_empty() {
        let message = "the connection names no server";
        return Err(Error::config(message).hint("Add its host, as in Server=host."));
    }
    if written == "." || written.eq_ignore_ascii_case("(local)") {
        return Ok("localhost");
    }
    Ok(written)
}

fn port_number(written: &str) -> Result<u16> {
    written.trim().parse().map_err(|_| {
        Error::config("the connection's port is no number from 1 to 65535")
            .hint("Check the part after the host.")
    })
}
