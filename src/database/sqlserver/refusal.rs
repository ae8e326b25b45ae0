//! Why a login failed, and what to do about it.

use tiberius::error::Error as Failure;

use super::errors::cause;
use crate::database::connection::PIN_SETTING;
use crate::database::driver::cannot_connect;
use crate::database::{Login, Server};
use crate::error::Error;

/// In the driver's words for a server that has no TLS.
pub const NO_TLS: &str = "encryption level";
pub const OTHER_CERTIFICATE: &str = "it shows another certificate than the one that is pinned";

/// In the causes of a handshake that the server broke off.
const CUT_SHORT: [&str; 6] = [
    "handshake",
    "incompatible",
    "reset",
    "forcibly closed",
    "end of file",
    "unexpected eof",
];

/// The errors for which Microsoft advises Azure SQL's clients to connect again.
const TRANSIENT: [u32; 12] = [
    615, 926, 4221, 10_928, 10_929, 40_143, 40_197, 40_501, 40_613, 49_918, 49_919, 49_920,
];

pub fn is_transient(failure: &Failure) -> bool {
    failure.code().is_some_and(|code| TRANSIENT.contains(&code))
}

pub fn is_of_certificate(failure: &Failure) -> bool {
    failure.code().is_none() && cause(failure).to_lowercase().contains("certificate")
}

/// `fingerprint` is that of a certificate that was refused.
pub fn explain(server: &Server, failure: &Failure, fingerprint: Option<String>) -> Error {
    let error = cannot_connect(server, &cause(failure));
    if is_of_certificate(failure) {
        return error.hint(certificate_hint(server, fingerprint));
    }
    match login_hint(server, failure) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}

fn login_hint(server: &Server, failure: &Failure) -> Option<&'static str> {
    let cause = cause(failure).to_lowercase();
    let is_cut_short = CUT_SHORT.iter().any(|words| cause.contains(words));
    Some(match (failure.code(), &server.login) {
        _ if is_transient(failure) => {
            "The database is still busy, or waking from a pause. Try again, or raise ConnectRetryCount."
        }
        (Some(4060 | 911), _) => {
            "Check the name of the database, and that the login has a user in it."
        }
        (Some(40_615), _) => {
            "Add this machine's address to the firewall rules of the Azure SQL server."
        }
        (Some(17_806 | 18_452), _) => {
            "A Windows login goes by NTLM, without channel binding. The server refuses that if it requires Extended \
             Protection, allows only Kerberos, or does not trust this domain. Use a SQL or Entra login there."
        }
        (Some(_), Login::Token(_)) => {
            "A token lasts about an hour. Use Authentication=Active Directory Default, or get a new one: \
             az account get-access-token --resource https://database.windows.net/ --query accessToken -o tsv"
        }
        (Some(_), Login::Entra(_)) => {
            "Check that the database has a user for this identity: CREATE USER … FROM EXTERNAL PROVIDER."
        }
        (Some(_), _) => {
            "Check the user, the password and the database, and that the server allows this kind of login."
        }
        (None, _) if cause.contains(NO_TLS) => {
            "Enable TLS on the server. sslmode=disable connects without it, and shows the password to the network."
        }
        (None, _) if is_cut_short => {
            "An old server may have no cipher in common with dimwiz, which needs TLS 1.2 or later with ECDHE and \
             AES-GCM. Update its Windows and SQL Server, and enable such a cipher."
        }
        (None, _) => return None,
    })
}

fn certificate_hint(server: &Server, fingerprint: Option<String>) -> String {
    match (fingerprint, &server.pin) {
        (Some(now), Some(_)) => format!(
            "SQL Server makes itself a new one at each restart, unless it is given one. If that is why, set {PIN_SETTING}={now}"
        ),
        (Some(now), None) => format!(
            "If this is your server's certificate, pin it: {PIN_SETTING}={now}\n\
             For one from your own authority, add ca_file=FILE and use a host name that it lists. \
             TrustServerCertificate=True accepts any certificate."
        ),
        (None, _) => "Give the server a certificate with a key of 2048 bits or more, and add ca_file=FILE if your own \
                      authority signed it. TrustServerCertificate=True accepts any certificate."
            .into(),
    }
}

/// The fingerprint that this error offers to pin.
pub fn offered_fingerprint(error: &Error) -> Option<String> {
    let hints = error.hints();
    let (_, offer) = hints.split_once(&format!("{PIN_SETTING}="))?;
    Some(offer.get(..64)?.to_string())
}
