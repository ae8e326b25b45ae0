//! TLS to a server that is known by its very certificate.
//!
//! The driver can check a certificate only against authorities, and does not tell which one it was
//! shown. So here it is told that there is no encryption, and talks to a relay within the process,
//! which does the encrypting. The relay passes nothing on but the driver's greeting until it has
//! seen the right certificate.

use std::io::{self, Read, Write};
use std::sync::Arc;

use rustls::ClientConnection;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;

use crate::database::tls::{self, Trust};

const HEADER: usize = 8;
const PRELOGIN: u8 = 0x12;
const LAST_PACKET: u8 = 1;
/// The smallest packet that every server takes before a login.
const MOST_PAYLOAD: usize = 4096 - HEADER;
const ENCRYPTION_OPTION: u8 = 1;
const ENCRYPT_ON: u8 = 1;
const ENCRYPT_NOT_SUPPORTED: u8 = 2;
/// With only the options of a version and of encryption.
#[rustfmt::skip]
pub const GREETING: [u8; 26] = [
    PRELOGIN, LAST_PACKET, 0, 26, 0, 0, 1, 0, // The header.
    0, 0, 11, 0, 6,                           // Where the version is.
    ENCRYPTION_OPTION, 0, 17, 0, 1,           // Where the encryption is.
    0xFF,                                     // No more options.
    9, 0, 0, 0, 0, 0,                         // The version.
    ENCRYPT_ON,
];

/// An encrypted connection, on which no login has been sent yet.
pub struct Tunnel {
    socket: TcpStream,
    tls: ClientConnection,
    /// What the driver is to hear in answer to its greeting.
    answer: Vec<u8>,
}

impl Tunnel {
    /// `greeting` is a PRELOGIN packet. With `is_strict`, TLS comes before it.
    pub async fn open(
        mut socket: TcpStream,
        host: &str,
        mut greeting: Vec<u8>,
        is_strict: bool,
    ) -> io::Result<Self> {
        // Within PRELOGIN packets, SQL Server knows only TLS 1.2.
        let versions = if is_strict {
            rustls::ALL_VERSIONS
        } else {
            &[&rustls::version::TLS12]
        };
        let mut config = tls::client(Trust::Any, versions)
            .map_err(io::Error::other)?
            .with_no_client_auth();
        let name =
            ServerName::try_from(host.to_string()).unwrap_or(socket.peer_addr()?.ip().into());
        let mut answer = Vec::new();
        if is_strict {
            config.alpn_protocols.push(b"tds/8.0".to_vec());
        } else {
            answer = greet_in_clear(&mut socket, &mut greeting).await?;
        }
        let tls = ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)?;
        let mut tunnel = Self {
            socket,
            tls,
            answer,
        };
        tunnel.shake_hands(is_strict).await?;
        if is_strict {
            tunnel.greet_within(&greeting).await?;
        }
        Ok(tunnel)
    }

    pub fn fingerprint(&self) -> String {
        self.tls
            .peer_certificates()
            .and_then(<[_]>::first)
            .map(tls::fingerprint)
            .unwrap_or_default()
    }

    /// Passes bytes both ways until either side closes.
    pub async fn relay(mut self, mut driver: DuplexStream) -> io::Result<()> {
        driver.write_all(&self.answer).await?;
        let mut sent = vec![0; 1 << 14];
        let mut received = vec![0; 1 << 16];
        loop {
            tokio::select! {
                length = driver.read(&mut sent) => match length? {
                    0 => return Ok(()),
                    length => self.send(&sent[..length]).await?,
                },
                length = self.socket.read(&mut received) => match length? {
                    0 => return Ok(()),
                    length => driver.write_all(&self.decrypt(&received[..length])?).await?,
                },
            }
        }
    }

    async fn shake_hands(&mut self, is_strict: bool) -> io::Result<()> {
        loop {
            let mut records = self.outgoing()?;
            if !is_strict {
                records = in_packets(&records);
            }
            self.socket.write_all(&records).await?;
            if !self.tls.is_handshaking() {
                return Ok(());
            }
            let records = if is_strict {
                self.receive().await?
            } else {
                read_packet(&mut self.socket).await?.split_off(HEADER)
            };
            self.decrypt(&records)?;
        }
    }

    async fn greet_within(&mut self, greeting: &[u8]) -> io::Result<()> {
        self.send(greeting).await?;
        while self.answer.len() < HEADER || self.answer.len() < length_of(&self.answer) {
            let records = self.receive().await?;
            let plain = self.decrypt(&records)?;
            self.answer.extend(plain);
        }
        *encryption_in(&mut self.answer)? = ENCRYPT_NOT_SUPPORTED;
        Ok(())
    }

    async fn send(&mut self, plain: &[u8]) -> io::Result<()> {
        self.tls.writer().write_all(plain)?;
        let records = self.outgoing()?;
        self.socket.write_all(&records).await
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut records = Vec::with_capacity(1 << 14);
        if self.socket.read_buf(&mut records).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(records)
    }

    fn outgoing(&mut self) -> io::Result<Vec<u8>> {
        let mut records = Vec::new();
        while self.tls.wants_write() {
            self.tls.write_tls(&mut records)?;
        }
        Ok(records)
    }

    fn decrypt(&mut self, mut records: &[u8]) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        while !records.is_empty() && self.tls.read_tls(&mut records)? > 0 {
            let state = self.tls.process_new_packets().map_err(io::Error::other)?;
            let ready = state.plaintext_bytes_to_read() as u64;
            self.tls.reader().take(ready).read_to_end(&mut plain)?;
        }
        Ok(plain)
    }
}

/// Asks the server for encryption. Gives its answer, altered to tell the driver that there is none.
async fn greet_in_clear(socket: &mut TcpStream, greeting: &mut [u8]) -> io::Result<Vec<u8>> {
    *encryption_in(greeting)? = ENCRYPT_ON;
    socket.write_all(greeting).await?;
    let mut answer = read_packet(socket).await?;
    let encryption = encryption_in(&mut answer)?;
    if *encryption == ENCRYPT_NOT_SUPPORTED {
        return Err(io::Error::other(
            "the server does not allow the requested encryption level",
        ));
    }
    *encryption = ENCRYPT_NOT_SUPPORTED;
    Ok(answer)
}

/// With its header.
pub async fn read_packet(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut packet = vec![0; HEADER];
    from.read_exact(&mut packet).await?;
    packet.resize(length_of(&packet).max(HEADER), 0);
    from.read_exact(&mut packet[HEADER..]).await?;
    Ok(packet)
}

fn length_of(packet: &[u8]) -> usize {
    u16::from_be_bytes([packet[2], packet[3]]).into()
}

fn in_packets(records: &[u8]) -> Vec<u8> {
    let mut packets = Vec::new();
    let mut payloads = records.chunks(MOST_PAYLOAD).peekable();
    while let Some(payload) = payloads.next() {
        let [high, low] = ((HEADER + payload.len()) as u16).to_be_bytes();
        let status = if payloads.peek().is_none() {
            LAST_PACKET
        } else {
            0
        };
        packets.extend([PRELOGIN, status, high, low, 0, 0, 1, 0]);
        packets.extend(payload);
    }
    packets
}

/// A PRELOGIN message starts with five bytes for each option: its number, its offset and its
/// length.
fn encryption_in(packet: &mut [u8]) -> io::Result<&mut u8> {
    let mut options = packet[HEADER..]
        .chunks_exact(5)
        .take_while(|option| option[0] != 0xFF);
    let option = options.find(|option| option[0] == ENCRYPTION_OPTION);
    let offset =
        option.map(|option| HEADER + usize::from(u16::from_be_bytes([option[1], option[2]])));
    offset
        .and_then(|at| packet.get_mut(at))
        .ok_or_else(|| io::Error::other("it does not answer as SQL Server does"))
}
