//! No input makes the binary panic, so this test runs itself in a pseudo-terminal and panics there.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use super::{DEADLINE, wait_until};
use crate::wizard::terminal::Screen;

const IS_CHILD: &str = "DIMWIZ_TEST_PANIC";

#[test]
fn the_terminal_is_restored_after_a_panic() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::var_os(IS_CHILD).is_some() {
        let _screen = Screen::open()?;
        assert!(crossterm::terminal::is_raw_mode_enabled()?);
        assert!(
            std::thread::spawn(|| panic!("a worker gave up"))
                .join()
                .is_err()
        );
        println!("raw mode: {}.", crossterm::terminal::is_raw_mode_enabled()?);
        return Ok(());
    }
    let pair = native_pty_system().openpty(PtySize {
        rows: 50,
        cols: 200,
        ..PtySize::default()
    })?;
    let mut command = CommandBuilder::new(std::env::current_exe()?);
    command.args(["the_terminal_is_restored_after_a_panic", "--nocapture"]);
    command.env(IS_CHILD, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut child = pair.slave.spawn_command(command)?;
    drop(pair.slave);
    let output = read_in_background(pair.master.try_clone_reader()?);
    let mut keyboard = pair.master.take_writer()?;
    let mut parser = vt100::Parser::new(50, 200, 0);
    let start = Instant::now();
    while !parser.screen().contents().contains("test result") {
        let bytes = match output.recv_timeout(DEADLINE.saturating_sub(start.elapsed())) {
            Ok(bytes) => bytes,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                child.kill()?;
                panic!("gave up waiting at\n{}", parser.screen().contents());
            }
        };
        // Windows asks where the cursor is, and waits for the answer.
        if bytes.windows(4).any(|code| code == b"\x1b[6n") {
            keyboard.write_all(b"\x1b[1;1R")?;
        }
        parser.process(&bytes);
    }
    let screen = parser.screen();
    let shown = screen.contents();
    assert!(
        shown.contains("a worker gave up") && shown.contains("raw mode: false."),
        "{shown}"
    );
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    wait_until("the child has ended", || {
        !matches!(child.try_wait(), Ok(None))
    });
    assert!(child.wait()?.success());
    Ok(())
}

/// A read cannot be given a deadline, but a channel can.
fn read_in_background(mut reader: Box<dyn Read + Send>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(length @ 1..) = reader.read(&mut bytes) {
            if sender.send(bytes[..length].to_vec()).is_err() {
                break;
            }
        }
    });
    receiver
}
