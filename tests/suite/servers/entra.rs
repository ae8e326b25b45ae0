//! Entra logins. Every source of tokens is pointed at a mock on loopback, whichever one a test
//! means to use.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use rustls::{ServerConnection, StreamOwned};

use super::mock::{self, LOOPBACK_PEM, Mock};
use crate::harness::{Outcome, Warehouse};

struct Azure {
    w: Warehouse,
    server: Mock,
    authority: String,
    machine: String,
    requests: Receiver<String>,
}

/// Answers one HTTP request with a token, unless the request has the word "wrong".
fn answer(stream: impl Read + Write, token: &str, seen: &Sender<String>) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") && stream.read_line(&mut request)? > 0 {}
    let length = request
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream
        .by_ref()
        .take(length.unwrap_or(0))
        .read_to_string(&mut request)?;
    let (status, body) = if request.contains("wrong") {
        (
            400,
            r#"{"error_description": "AADSTS7000215: Invalid client secret"}"#.to_string(),
        )
    } else {
        let times = r#""expires_in": 3600, "ext_expires_in": 3600, "expires_on": "4102444800""#;
        (
            200,
            format!(
                r#"{{"access_token": "{token}", "token_type": "Bearer", "resource": "r", {times}}}"#
            ),
        )
    };
    drop(seen.send(request));
    write!(
        stream.get_mut(),
        "HTTP/1.1 {status} -\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
        body.len()
    )?;
    stream.get_mut().flush()
}

impl Azure {
    fn new() -> Self {
        let (seen, requests) = channel();
        let listen = |token: &'static str, is_secure: bool| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!(
                "http{}://{}/",
                if is_secure { "s" } else { "" },
                listener.local_addr().unwrap()
            );
            let seen = seen.clone();
            thread::spawn(move || {
                for socket in listener.incoming().flatten() {
                    let tls = ServerConnection::new(mock::tls(LOOPBACK_PEM, LOOPBACK_PEM)).unwrap();
                    drop(if is_secure {
                        answer(StreamOwned::new(tls, socket), token, &seen)
                    } else {
                        answer(socket, token, &seen)
                    });
                }
            });
            url
        };
        let w = Warehouse::sqlite();
        w.write("authority.pem", LOOPBACK_PEM);
        let server = Mock::new(vec![mock::refusal(18_456)]);
        Self {
            w,
            server,
            authority: listen("of-principal", true),
            machine: listen("of-machine", false),
            requests,
        }
    }

    fn command(&self, settings: &str) -> Command {
        let mut command = self.server.command(
            &self.w,
            &format!("sslmode=disable;Authentication=Active Directory {settings}"),
        );
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("AZURE_")
                || upper.starts_with("IDENTITY_")
                || upper.ends_with("_PROXY")
            {
                command.env_remove(name);
            }
        }
        command
            .env("AZURE_AUTHORITY_HOST", &self.authority)
            .env("SSL_CERT_FILE", self.w.path("authority.pem"))
            .env("IDENTITY_ENDPOINT", &self.machine)
            .env("IDENTITY_HEADER", "mock")
            .env("PATH", self.w.path("tools"));
        command
    }

    #[track_caller]
    fn assert_logs_in_with(&self, command: &mut Command, token: &str) {
        Outcome::from(command.output().unwrap())
            .exits(3)
            .says(&["FROM EXTERNAL PROVIDER"])
            .never_shows(token);
        assert_eq!(self.server.logins_with(token), [true]);
    }
}

#[test]
fn a_managed_identity_gets_its_token_from_the_machine() {
    let azure = Azure::new();
    azure.assert_logs_in_with(
        &mut azure.command("Managed Identity;User ID=app-7"),
        "of-machine",
    );
    let request = azure.requests.try_recv().unwrap();
    assert!(
        request.contains("client_id=app-7") && request.contains("database.windows.net"),
        "{request}"
    );
}

// Elsewhere, only the system's own store can make the mock's certificate trusted.
#[cfg(target_os = "linux")]
#[test]
fn a_service_principal_gets_its_token_from_its_tenant() {
    let azure = Azure::new();
    azure.assert_logs_in_with(
        &mut azure.command("Service Principal;User ID=app;Password=s3;Tenant ID=t-1"),
        "of-principal",
    );
    let request = azure.requests.try_recv().unwrap();
    assert!(
        request.starts_with("POST /t-1/") && request.contains("client_secret=s3"),
        "{request}"
    );
    let refused = Outcome::from(
        azure
            .command("Service Principal;User ID=app@t-1;Password=wrong")
            .output()
            .unwrap(),
    );
    refused
        .exits(3)
        .says(&["AADSTS7000215"])
        .never_shows("wrong");
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_takes_the_environment_then_the_azure_cli_then_the_machine() {
    use std::os::unix::fs::PermissionsExt;

    let azure = Azure::new();
    azure.assert_logs_in_with(&mut azure.command("Default"), "of-machine");
    let said = r#"{"accessToken": "of-cli", "expires_on": 4102444800, "tokenType": "Bearer"}"#;
    azure
        .w
        .write("tools/az", format!("#!/bin/sh\necho '{said}'\n"));
    std::fs::set_permissions(
        azure.w.path("tools/az"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    azure.assert_logs_in_with(&mut azure.command("Default"), "of-cli");
    let principal = [
        ("AZURE_TENANT_ID", "t-1"),
        ("AZURE_CLIENT_ID", "app"),
        ("AZURE_CLIENT_SECRET", "s3"),
    ];
    azure.assert_logs_in_with(azure.command("Default").envs(principal), "of-principal");
}
