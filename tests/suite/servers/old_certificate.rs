//! A mock of a PostgreSQL server whose certificate is of X.509 version 1.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned, SupportedProtocolVersion};

use crate::harness::{Outcome, Warehouse};

const PEM: &[u8] = include_bytes!("version_1.pem");

/// Answers a login that reaches it through TLS with an error.
fn serve(
    mut socket: TcpStream,
    version: &'static SupportedProtocolVersion,
) -> std::io::Result<u64> {
    let key = aws_lc_rs::sign::any_supported_type(&PrivateKeyDer::from_pem_slice(PEM).unwrap());
    let identity = CertifiedKey::new(
        vec![CertificateDer::from_pem_slice(PEM).unwrap()],
        key.unwrap(),
    );
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_protocol_versions(&[version])
        .unwrap()
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
    socket.read_exact(&mut [0; 8])?;
    socket.write_all(b"S")?;
    let mut tls = StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket);
    tls.read_exact(&mut [0; 8])?;
    let fields = b"SFATAL\0C28000\0Mthe login arrived\0\0";
    tls.write_all(&[&b"E"[..], &(fields.len() as u32 + 4).to_be_bytes(), fields].concat())?;
    std::io::copy(&mut tls, &mut std::io::sink())
}

fn run_against_mock(version: &'static SupportedProtocolVersion, mode: &str) -> Outcome {
    let (w, listener) = (
        Warehouse::sqlite(),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let url = format!(
        "postgres://clerk@{}/dw?sslmode={mode}",
        listener.local_addr().unwrap()
    );
    std::thread::spawn(move || serve(listener.accept()?.0, version));
    w.stores("");
    w.command(&["run", "dim.toml", "--json"])
        .env("WAREHOUSE", url)
        .output()
        .unwrap()
        .into()
}

#[test]
fn it_can_be_trusted_but_not_checked() {
    for version in rustls::ALL_VERSIONS {
        run_against_mock(version, "require")
            .exits(3)
            .says(&["the login arrived"]);
        run_against_mock(version, "verify-full")
            .exits(3)
            .says(&["version 1", "sslmode=require"]);
    }
}
