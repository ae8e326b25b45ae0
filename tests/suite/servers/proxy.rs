//! Stand-ins on loopback for the network between dimwiz and the test server.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::mock::utf16;
use crate::harness::{Address, Warehouse};

/// The start of the TDS packet that cancels a statement.
const ATTENTION: [u8; 4] = [6, 1, 0, 8];

/// What the proxy does with the statement that it watches for.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Passed,
    /// The receiver hears of it twice, and it is passed on after the second time.
    #[cfg_attr(not(unix), allow(dead_code))]
    Held,
    Lost,
    /// The server runs it, and the connection drops before its answer.
    AnswerLost,
}

/// A port of this test's own, as an address without TLS, so that what passes can be read.
fn listen(w: &Warehouse) -> (TcpListener, Address) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (host, port) = ("127.0.0.1".into(), listener.local_addr().unwrap().port());
    (
        listener,
        Address {
            host,
            port,
            settings: "sslmode=disable".into(),
            ..Address::of(w.kind())
        },
    )
}

/// Passes connections on to the server. The receiver hears when the statement has met its fate, and
/// when a statement is cancelled on SQL Server.
pub fn watching_for(w: &Warehouse, statement: &str, fate: Fate) -> (Address, Receiver<()>) {
    let ((listener, address), real) = (listen(w), Address::of(w.kind()));
    let (seen, heard) = sync_channel(if fate == Fate::Held { 0 } else { 100 });
    let watched = w.either(statement.into(), utf16(statement));
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect((real.host.as_str(), real.port)).unwrap();
            let (watched, seen) = (watched.clone(), seen.clone());
            thread::spawn(move || relay(client, server, &watched, fate, &seen));
        }
    });
    (address, heard)
}

fn relay(
    mut client: TcpStream,
    mut server: TcpStream,
    watched: &[u8],
    fate: Fate,
    seen: &SyncSender<()>,
) -> io::Result<()> {
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    let answering = thread::spawn(move || {
        io::copy(&mut answers, &mut back).and_then(|_| back.shutdown(Shutdown::Both))
    });
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        let is_watched = buffer[..length]
            .windows(watched.len())
            .any(|window| window == watched);
        if is_watched && fate == Fate::Held {
            seen.send(())
                .and_then(|()| seen.send(()))
                .map_err(io::Error::other)?;
        } else if is_watched && fate != Fate::Passed {
            client.shutdown(Shutdown::Both)?;
            if fate == Fate::AnswerLost {
                server.write_all(&buffer[..length])?;
            } else {
                server.shutdown(Shutdown::Both)?;
            }
            // It ends when the server has answered, or closed.
            drop(answering.join());
            return seen.send(()).map_err(io::Error::other);
        }
        server.write_all(&buffer[..length])?;
        if (is_watched && fate == Fate::Passed) || buffer[..length].starts_with(&ATTENTION) {
            seen.send(()).map_err(io::Error::other)?;
        }
    }
    server.shutdown(Shutdown::Both)
}

/// Accepts connections and never answers, for as long as the listener is kept.
pub fn silent(w: &Warehouse) -> (TcpListener, Address) {
    listen(w)
}
