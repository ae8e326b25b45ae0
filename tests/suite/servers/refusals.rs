//! Logins that SQL Server refuses or must not get, against a mock of it.

use std::net::TcpListener;

use super::mock::{self, LOOPBACK_PEM, Mock};
use crate::harness::{Outcome, Warehouse};

const LOGIN: &str = "User ID=clerk;Password=secret";
const PLAIN_LOGIN: &str = "User ID=clerk;Password=secret;sslmode=disable";
const VERSION_1_PEM: &[u8] = include_bytes!("version_1.pem");

fn run_against(port: u16) -> Outcome {
    let w = Warehouse::sqlite();
    w.configure(&format!(
        "columns.code = 'key' \n dimension.connection = 'Server=127.0.0.1,{port};{LOGIN}'"
    ));
    w.call(&["run", "dim.toml", "--json"])
}

#[test]
fn encrypt_false_sends_no_login_to_a_server_without_tls() {
    let mock = Mock::new(vec![mock::refusal(18_456)]);
    mock.run(&format!("{LOGIN};Encrypt=False"))
        .exits(3)
        .says(&["Enable TLS", "sslmode=disable"]);
    assert!(mock.logins_with("clerk").is_empty());
    mock.run(PLAIN_LOGIN).exits(3).says(&["18456"]);
    assert_eq!(mock.logins_with("clerk"), [true]);
}

#[test]
fn a_waking_database_is_tried_again_and_a_wrong_password_is_not() {
    let mock = Mock::new(vec![mock::refusal(40_613), mock::refusal(18_456)]);
    mock.run(&format!("{PLAIN_LOGIN};ConnectRetryInterval=1"))
        .exits(3)
        .says(&["18456"]);
    assert_eq!(mock.logins_with("clerk").len(), 2);
    let mock = Mock::new(vec![mock::refusal(40_613)]);
    mock.run(&format!(
        "{PLAIN_LOGIN};ConnectRetryCount=2;ConnectRetryInterval=1"
    ))
    .exits(3)
    .says(&["waking"]);
    assert_eq!(mock.logins_with("clerk").len(), 3);
}

#[test]
fn a_redirect_keeps_its_instance_in_the_login() {
    let worker = Mock::new(vec![mock::refusal(18_456)]);
    Mock::new(vec![mock::redirect(r"127.0.0.1\a1-dw", worker.port)])
        .run(PLAIN_LOGIN)
        .exits(3)
        .says(&["18456"]);
    assert_eq!(worker.logins_with(r"127.0.0.1\a1-dw"), [true]);
}

#[test]
fn the_hint_names_the_likely_cause() {
    Mock::new(vec![mock::refusal(18_452)])
        .run(PLAIN_LOGIN)
        .exits(3)
        .says(&["Extended Protection"]);
    Mock::new(vec![mock::refusal(18_456)])
        .run("Access Token=old;sslmode=disable")
        .says(&["--query accessToken -o tsv"]);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    // Windows hangs up on a client with which it shares no cipher.
    let hanging_up = std::thread::spawn(move || {
        use std::io::{Read, Write};
        let (mut socket, _) = listener.accept().unwrap();
        assert!(socket.read(&mut [0; 512]).unwrap() > 0);
        socket
            .write_all(&[4, 1, 0, 15, 0, 0, 1, 0, 1, 0, 6, 0, 1, 0xFF, 1])
            .unwrap();
        assert!(socket.read(&mut [0; 4096]).unwrap() > 0);
    });
    run_against(port).exits(3).says(&["no cipher in common"]);
    hanging_up.join().unwrap();
    run_against(port).exits(3).says(&["Express", "TCP/IP"]);
}

#[test]
fn only_the_holder_of_the_pinned_certificate_gets_the_login() {
    let w = Warehouse::sqlite();
    for (shown, key, pinned, arrives) in [
        (LOOPBACK_PEM, LOOPBACK_PEM, LOOPBACK_PEM, true),
        (VERSION_1_PEM, VERSION_1_PEM, VERSION_1_PEM, true),
        (LOOPBACK_PEM, LOOPBACK_PEM, VERSION_1_PEM, false),
        (VERSION_1_PEM, LOOPBACK_PEM, VERSION_1_PEM, false),
    ] {
        let mock = Mock::strict(mock::tls(shown, key));
        w.write("server.pem", pinned);
        let mut run = mock.command(
            &w,
            &format!("{LOGIN};Encrypt=Strict;ServerCertificate=server.pem"),
        );
        Outcome::from(run.output().unwrap())
            .exits(3)
            .says(&[if arrives { "18456" } else { "certificate" }]);
        assert_eq!(mock.logins_with("clerk").len(), usize::from(arrives));
    }
}
