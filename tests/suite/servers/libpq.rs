//! PostgreSQL's connection settings mean what they mean to libpq.

use std::process::Command;

use super::mock::LOOPBACK_PEM;
use crate::harness::{Address, Outcome, Warehouse};

fn command(w: &Warehouse, address: &Address) -> Command {
    w.write_stores(&["S1,,,"]);
    let mut command = w.command(&["run", "dim.toml", "--json", "--dry-run"]);
    command
        .env("WAREHOUSE", address.to_string())
        .env("PGPASSFILE", w.path("pgpass"))
        .env_remove("PGPASSWORD");
    command
}

fn run(w: &Warehouse, host: &str, settings: &str) -> Outcome {
    let address = Address {
        host: host.into(),
        settings: settings.into(),
        ..Address::of(w.kind())
    };
    command(w, &address).output().unwrap().into()
}

tests_on!([postgres]
    fn the_password_may_come_from_the_environment_or_a_file(w: &Warehouse) {
        w.stores("");
        let real = Address::of(w.kind());
        let mut run = command(w, &Address { password: String::new(), ..real.clone() });
        Outcome::from(run.output().unwrap()).exits(3).says(&["PGPASSWORD"]);
        w.write("pgpass", format!("other:*:*:*:wrong\r\n*:{}:*:{}:{}\r\n", real.port, real.user, real.password));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            for (mode, status) in [(0o644, 3), (0o600, 0)] {
                std::fs::set_permissions(w.path("pgpass"), PermissionsExt::from_mode(mode)).unwrap();
                Outcome::from(run.output().unwrap()).exits(status);
            }
        }
        Outcome::from(run.output().unwrap()).exits(0);
        Outcome::from(run.env("PGPASSFILE", "absent").env("PGPASSWORD", &real.password).output().unwrap()).exits(0);
    }

    fn on_this_machine_a_self_signed_certificate_will_do_unless_a_check_is_asked_for(w: &Warehouse) {
        w.stores("");
        run(w, "127.0.0.1", "").exits(0);
        run(w, "127.0.0.1", "sslmode=verify-full").exits(3).says(&["sslrootcert=", "sslmode=require"]);
    }

    fn verify_ca_checks_the_authority_and_not_the_name(w: &Warehouse) {
        w.stores("");
        let authority = Address::of(w.kind()).settings;
        run(w, "localhost", &format!("{authority}&sslmode=verify-ca")).exits(0);
        run(w, "localhost", &format!("{authority}&sslmode=verify-full")).exits(3).says(&["not valid for name"]);
        w.write("other.pem", LOOPBACK_PEM);
        run(w, "localhost", "sslrootcert=other.pem&sslmode=verify-ca").exits(3).says(&["certificate"]);
    }

    fn a_requirement_is_met_or_refused(w: &Warehouse) {
        w.stores("");
        run(w, "127.0.0.1", "channel_binding=require&gssencmode=prefer&keepalives=1&keepalives_idle=9").exits(0);
        run(w, "127.0.0.1", "channel_binding=require&sslmode=disable").exits(3).says(&["channel binding"]);
        run(w, "127.0.0.1", "gssencmode=require").exits(2).says(&["GSSAPI"]);
    }

    fn the_first_host_of_the_wanted_kind_is_taken(w: &Warehouse) {
        w.stores("");
        let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        for kind in ["read-write", "primary", "prefer-standby"] {
            run(w, &format!("{closed},127.0.0.1"), &format!("target_session_attrs={kind}")).exits(0);
        }
        run(w, "127.0.0.1", "target_session_attrs=standby").exits(3).says(&["target_session_attrs"]);
    }
);

#[test]
fn a_client_certificate_is_shown_to_a_server_that_asks() {
    use std::io::{Read, Write};

    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, PrivateKeyDer};

    let certificate = CertificateDer::from_pem_slice(LOOPBACK_PEM).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate.clone()).unwrap();
    let clients = rustls::server::WebPkiClientVerifier::builder_with_provider(
        roots.into(),
        super::mock::provider(),
    );
    let tls = super::mock::tls_builder()
        .with_client_cert_verifier(clients.build().unwrap())
        .with_single_cert(
            vec![certificate.clone()],
            PrivateKeyDer::from_pem_slice(LOOPBACK_PEM).unwrap(),
        );
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "postgres://clerk@{}/dw?sslcert=me.pem&sslkey=me.pem",
        listener.local_addr().unwrap()
    );
    let server = std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket
            .read_exact(&mut [0; 8])
            .and_then(|()| socket.write_all(b"S"))
            .unwrap();
        let mut connection = rustls::ServerConnection::new(tls.unwrap().into()).unwrap();
        connection.complete_io(&mut socket).unwrap();
        connection.peer_certificates().map(<[_]>::to_vec)
    });
    let w = Warehouse::sqlite();
    w.stores("");
    w.write("me.pem", LOOPBACK_PEM);
    Outcome::from(
        w.command(&["run", "dim.toml"])
            .env("WAREHOUSE", url)
            .output()
            .unwrap(),
    )
    .exits(3);
    assert_eq!(server.join().unwrap(), Some(vec![certificate]));
}
