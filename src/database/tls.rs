//! Checking a server's certificate, where the drivers' own checks do not fit.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{
    WantsClientCert, verify_server_cert_signed_by_trust_anchor, verify_server_name,
};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ConfigBuilder, DigitallySignedStruct, RootCertStore,
    SignatureScheme, SupportedProtocolVersion,
};
use sha2::{Digest, Sha256};
use x509_cert::der::Decode;

use crate::error::{Error, Result};

type Checked<T> = Result<T, rustls::Error>;

#[derive(Debug)]
pub enum Trust {
    /// The server only has to hold the key of the certificate that it shows.
    Any,
    Authorities {
        certificates: Vec<CertificateDer<'static>>,
        checks_name: bool,
    },
}

pub fn client(
    trust: Trust,
    versions: &[&'static SupportedProtocolVersion],
) -> Checked<ConfigBuilder<ClientConfig, WantsClientCert>> {
    let provider = aws_lc_rs::default_provider();
    let verifier = Verifier {
        trust,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder =
        ClientConfig::builder_with_provider(Arc::new(provider)).with_protocol_versions(versions)?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier)))
}

/// Windows exports a certificate as Base-64 text or in binary.
pub fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
    if x509_cert::Certificate::from_der(&bytes).is_ok() {
        return Ok(vec![bytes.into()]);
    }
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&bytes).collect();
    match certificates {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(
            Error::config(format!("{} holds no certificate", path.display()))
                .hint("Export it as X.509, in DER or Base-64 form."),
        ),
    }
}

/// SHA-256, in lower-case hexadecimal digits.
pub fn fingerprint(certificate: &CertificateDer<'_>) -> String {
    Sha256::digest(certificate)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// rustls would do this, but cannot read a certificate of X.509 version 1, as some servers make
    /// for themselves.
    fn verify_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        let certificate = x509_cert::Certificate::from_der(certificate)
            .map_err(|_| CertificateError::BadEncoding)?;
        let key_info = certificate.tbs_certificate.subject_public_key_info;
        let key = key_info.subject_public_key.raw_bytes();
        let schemes = self.algorithms.mapping.iter();
        let of_scheme = schemes.filter(|(scheme, _)| *scheme == signed.scheme);
        for algorithm in of_scheme.flat_map(|(_, algorithms)| *algorithms) {
            let verdict = algorithm.verify_signature(key, message, signed.signature());
            if verdict.is_ok() {
                return Ok(HandshakeSignatureValid::assertion());
            }
        }
        Err(CertificateError::BadSignature.into())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        let Trust::Authorities {
            certificates,
            checks_name,
        } = &self.trust
        else {
            return Ok(ServerCertVerified::assertion());
        };
        // A self-signed certificate is its own authority.
        if !certificates.iter().any(|certificate| certificate == shown) {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates.iter().cloned());
            let shown = ParsedCertificate::try_from(shown)?;
            verify_server_cert_signed_by_trust_anchor(
                &shown,
                &roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if *checks_name {
            verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.verify_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.verify_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
