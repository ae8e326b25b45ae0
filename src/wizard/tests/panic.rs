//! No input makes the binary panic, so this test runs itself in a pseudo-terminal and panics there.

use std::io::{Read, Write};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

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
    let (mut output, mut keyboard) = (pair.master.try_clone_reader()?, pair.master.take_writer()?);
    let (mut parser, mut bytes) = (vt100::Parser::new(50, 200, 0), [0; 4096]);
    while !parser.screen().contents().contains("test result")
        && let Ok(length @ 1..) = output.read(&mut bytes)
    {
        // Windows asks where the cursor is, and waits for the answer.
        if bytes[..length].windows(4).any(|code| code == b"\x1b[6n") {
            keyboard.write_all(b"\x1b[1;1R")?;
        }
        parser.process(&bytes[..length]);
    }
    let (screen, shown) = (parser.screen(), parser.screen().contents());
    assert!(
        shown.contains("a worker gave up") && shown.contains("raw mode: false."),
        "{shown}"
    );
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert!(child.wait()?.success());
    Ok(())
}
