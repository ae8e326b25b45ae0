//! A mock of SQL Server on loopback, which gets as far as the login and refuses it.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::harness::{Outcome, Warehouse};

pub const LOOPBACK_PEM: &[u8] = include_bytes!("loopback.pem");
/// A PRELOGIN answer that says "no encryption".
const NO_ENCRYPTION: [u8; 7] = [1, 0, 6, 0, 1, 0xFF, 2];

pub struct Mock {
    pub port: u16,
    logins: Receiver<Vec<u8>>,
}

impl Mock {
    /// Answers each login with the next of `answers`, and with the last from then on.
    pub fn new(answers: Vec<Vec<u8>>) -> Self {
        Self::start(answers, None)
    }

    /// TDS 8, in which TLS comes first.
    pub fn strict(tls: Arc<ServerConfig>) -> Self {
        Self::start(vec![refusal(18_456)], Some(tls))
    }

    fn start(answers: Vec<Vec<u8>>, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (seen, logins) = channel();
        thread::spawn(move || {
            for (turn, mut socket) in listener.incoming().flatten().enumerate() {
                let answer = &answers[turn.min(answers.len() - 1)];
                let note = |login| drop(seen.send(login));
                drop(match &tls {
                    Some(tls) => serve(
                        &mut StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket),
                        answer,
                        note,
                    ),
                    None => serve(&mut socket, answer, note),
                });
            }
        });
        Self { port, logins }
    }

    /// A run that connects to it with these settings.
    pub fn command(&self, w: &Warehouse, settings: &str) -> Command {
        w.configure("columns.code = 'key'");
        let mut command = w.command(&["run", "dim.toml", "--json"]);
        command.env(
            "WAREHOUSE",
            format!("Server=127.0.0.1,{};{settings}", self.port),
        );
        command
    }

    pub fn run(&self, settings: &str) -> Outcome {
        self.command(&Warehouse::sqlite(), settings)
            .output()
            .unwrap()
            .into()
    }

    /// For each login so far, whether it held this text.
    pub fn logins_with(&self, text: &str) -> Vec<bool> {
        let wanted = utf16(text);
        self.logins
            .try_iter()
            .map(|login| login.windows(wanted.len()).any(|window| window == wanted))
            .collect()
    }
}

fn serve(
    stream: &mut (impl Read + Write),
    answer: &[u8],
    note: impl Fn(Vec<u8>),
) -> io::Result<()> {
    read_packet(stream)?;
    write_packet(stream, &NO_ENCRYPTION)?;
    note(read_packet(stream)?);
    write_packet(stream, answer)
}

fn read_packet(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 8];
    stream.read_exact(&mut header)?;
    let mut payload =
        vec![0; usize::from(u16::from_be_bytes([header[2], header[3]])).saturating_sub(8)];
    stream.read_exact(&mut payload).map(|()| payload)
}

fn write_packet(stream: &mut impl Write, payload: &[u8]) -> io::Result<()> {
    let length = (payload.len() as u16 + 8).to_be_bytes();
    stream.write_all(&[&[4, 1][..], &length, &[0, 0, 1, 0], payload].concat())?;
    stream.flush()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn sized(bytes: Vec<u8>) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes()[..], &bytes].concat()
}

fn done() -> Vec<u8> {
    [vec![0xFD], vec![0; 12]].concat()
}

pub fn refusal(code: u32) -> Vec<u8> {
    let error = [
        &code.to_le_bytes()[..],
        &[1, 14, 7, 0],
        &utf16("Refused"),
        &[0; 6],
    ]
    .concat();
    [vec![0xAA], sized(error), done()].concat()
}

/// As Azure's gateway answers: with the address of the server to log in to.
pub fn redirect(host: &str, port: u16) -> Vec<u8> {
    let route = [
        &[0][..],
        &port.to_le_bytes(),
        &(host.len() as u16).to_le_bytes(),
        &utf16(host),
    ]
    .concat();
    let routing_change = [
        vec![0xE3],
        sized([vec![20], sized(route), vec![0, 0]].concat()),
    ]
    .concat();
    let login_ack = [vec![0xAD], sized(vec![1, 0x74, 0, 0, 4, 0, 12, 0, 0, 0])].concat();
    [login_ack, routing_change, done()].concat()
}

/// Shows the certificate in one PEM file, and signs with the key in another.
pub fn tls(certificate: &[u8], key: &[u8]) -> Arc<ServerConfig> {
    let key = rustls::crypto::aws_lc_rs::sign::any_supported_type(
        &PrivateKeyDer::from_pem_slice(key).unwrap(),
    );
    let identity = CertifiedKey::new(
        vec![CertificateDer::from_pem_slice(certificate).unwrap()],
        key.unwrap(),
    );
    let builder = tls_builder().with_no_client_auth();
    Arc::new(builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

pub fn tls_builder() -> rustls::ConfigBuilder<ServerConfig, rustls::WantsVerifier> {
    ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
}
