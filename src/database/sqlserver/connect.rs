//! Logging in to SQL Server.

use socket2::{SockRef, TcpKeepalive};
use tiberius::error::Error as Failure;
use tiberius::{AuthMethod, Config, EncryptionLevel, SqlBrowser};
use tokio::net::TcpStream;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};
use tokio_util::either::Either;

use super::errors::cause;
use super::pinned::{self, Tunnel};
use super::{entra, refusal};
use crate::database::connection::{Address, Pin};
use crate::database::driver::Driver;
use crate::database::timeouts::KEEPALIVE;
use crate::database::{Encryption, Login, Server, tls};
use crate::error::{Error, ErrorKind, Result};

pub type Client = tiberius::Client<Compat<Either<TcpStream, tokio::io::DuplexStream>>>;

/// The largest that the protocol allows with TLS.
const PACKET_BYTES: u32 = 16_383;

/// To the server or else its partner, and again for as long as one says that it is busy. Gives its
/// address too.
pub fn log_in(server: &Server, driver: &Driver) -> Result<(Client, String)> {
    let authentication = driver.connect(server, authentication(&server.login))?;
    let config = config(server, authentication)?;
    let pin = match &server.pin {
        Some(Pin::File(path)) => tls::read_certificates(path)?.first().map(tls::fingerprint),
        Some(Pin::Sha256(digits)) => Some(digits.clone()),
        None => None,
    };
    let mut retries = server.retries;
    loop {
        let mut problems = Vec::new();
        let mut is_busy = false;
        for host in &server.candidates() {
            let attempt = Attempt {
                server: host,
                config: &config,
                pin: pin.as_deref(),
            };
            let error = match driver.connect(host, async { Ok(attempt.log_in().await) }) {
                Ok(Ok(client)) => return Ok((client, host.address())),
                Ok(Err(failure)) => {
                    is_busy |= refusal::is_transient(&failure);
                    attempt.explain(&failure, driver)
                }
                Err(silence) if silence.kind == ErrorKind::Database => silence,
                Err(interruption) => return Err(interruption),
            };
            problems.extend(error.problems);
        }
        if !is_busy || retries == 0 {
            return Err(Error::new(ErrorKind::Database, problems));
        }
        retries -= 1;
        driver.run(async {
            tokio::time::sleep(server.retry_interval).await;
            Ok(())
        })?;
    }
}

struct Attempt<'a> {
    server: &'a Server,
    config: &'a Config,
    pin: Option<&'a str>,
}

impl Attempt<'_> {
    async fn log_in(&self) -> tiberius::Result<Client> {
        let mut config = self.config.clone();
        let attempt = self.follow_redirect(config.clone()).await;
        let offers_no_tls = attempt
            .as_ref()
            .is_err_and(|failure| cause(failure).contains(refusal::NO_TLS));
        if !offers_no_tls || !self.server.may_go_unencrypted() {
            return attempt;
        }
        config.encryption(EncryptionLevel::NotSupported);
        self.follow_redirect(config).await
    }

    /// Azure SQL and availability groups answer a login with the address of another host.
    async fn follow_redirect(&self, mut config: Config) -> tiberius::Result<Client> {
        let address = &self.server.address;
        let (name, port) = match self.open(config.clone(), address, &address.host).await {
            Err(Failure::Routing { host, port }) => (host, port),
            answer => return answer,
        };
        // Fabric routes to `host\instance`, and wants all of that in the login.
        let host = name.split('\\').next().unwrap_or_default().to_string();
        config.hostname_in_certificate(self.server.name_in_certificate.as_ref().unwrap_or(&host));
        let address = Address {
            host,
            instance: None,
            port: Some(port),
        };
        self.open(config, &address, &name).await
    }

    /// `name` is what the login calls the server.
    async fn open(
        &self,
        mut config: Config,
        address: &Address,
        name: &str,
    ) -> tiberius::Result<Client> {
        let socket = self.socket(address).await?;
        config.host(name);
        // A Windows login asks for the service of this port.
        config.port(socket.peer_addr()?.port());
        let Some(pin) = self.pin else {
            return Client::connect(config, Either::Left(socket).compat_write()).await;
        };
        config.encryption(EncryptionLevel::NotSupported);
        let (near, mut far) = tokio::io::duplex(1 << 16);
        let tunnel = async {
            let greeting = pinned::read_packet(&mut far).await?;
            let tunnel = Tunnel::open(socket, &address.host, greeting, self.is_strict()).await?;
            if tunnel.fingerprint() != pin {
                return Err(Failure::Tls(refusal::OTHER_CERTIFICATE.into()));
            }
            tokio::spawn(tunnel.relay(far));
            Ok(())
        };
        let login = Client::connect(config, Either::Right(near).compat_write());
        let ((), client) = tokio::try_join!(biased; tunnel, login)?;
        Ok(client)
    }

    async fn socket(&self, address: &Address) -> tiberius::Result<TcpStream> {
        let mut config = Config::new();
        config.host(if address.host.contains(':') {
            format!("[{}]", address.host)
        } else {
            address.host.clone()
        });
        config.multi_subnet_failover(self.server.multi_subnet);
        match (address.port, &address.instance) {
            (Some(port), _) => config.port(port),
            (None, Some(instance)) => config.instance_name(instance),
            (None, None) => {}
        }
        let socket = TcpStream::connect_named(&config).await?;
        socket.set_nodelay(true)?;
        SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
        Ok(socket)
    }

    fn is_strict(&self) -> bool {
        self.server.encryption == Encryption::Strict
    }

    fn explain(&self, failure: &Failure, driver: &Driver) -> Error {
        let fingerprint = if refusal::is_of_certificate(failure) {
            driver
                .connect(self.server, self.shown_fingerprint())
                .ok()
                .flatten()
        } else {
            None
        };
        refusal::explain(self.server, failure, fingerprint)
    }

    /// Connects once more, to see which certificate the server shows. That sends no login.
    async fn shown_fingerprint(&self) -> Result<Option<String>> {
        let address = &self.server.address;
        let socket = self.socket(address).await?;
        let greeting = pinned::GREETING.into();
        let tunnel = Tunnel::open(socket, &address.host, greeting, self.is_strict()).await;
        Ok(tunnel.ok().map(|tunnel| tunnel.fingerprint()))
    }
}

async fn authentication(login: &Login) -> Result<AuthMethod> {
    Ok(match login {
        Login::Password { user, password } => AuthMethod::sql_server(user, password),
        Login::Token(token) => AuthMethod::aad_token(token),
        Login::Entra(entra) => AuthMethod::aad_token(entra::token(entra).await?),
        Login::Windows => windows_login()?,
    })
}

fn config(server: &Server, authentication: AuthMethod) -> Result<Config> {
    let mut config = Config::new();
    if !server.database.is_empty() {
        config.database(&server.database);
    }
    config.application_name(&server.application);
    config.readonly(server.read_only);
    config.packet_size(PACKET_BYTES);
    config.handshake_timeout(None);
    config.command_timeout(server.command_timeout);
    config.authentication(authentication);
    config.encryption(match server.encryption {
        Encryption::Usual | Encryption::Required | Encryption::Optional => {
            EncryptionLevel::Required
        }
        Encryption::Strict => EncryptionLevel::Strict,
        Encryption::Disabled => EncryptionLevel::NotSupported,
    });
    if server.trusts_certificate {
        config.trust_cert();
    } else if let Some(path) = &server.ca_file {
        for certificate in tls::read_certificates(path)? {
            config.trust_cert_ca_bundle(certificate.to_vec());
        }
    }
    if let Some(name) = &server.name_in_certificate {
        config.hostname_in_certificate(name);
    }
    Ok(config)
}

#[cfg(windows)]
fn windows_login() -> Result<AuthMethod> {
    Ok(AuthMethod::Integrated)
}

#[cfg(not(windows))]
fn windows_login() -> Result<AuthMethod> {
    Err(Error::config("the connection has no user, and Windows authentication works only on Windows")
        .hint("Give a SQL login (User ID=…;Password=${PASSWORD}), or Authentication=Active Directory Default."))
}
