//! The wizard as its user meets it: keys go in, and screens and files come out.

mod behaviour;
mod connections;
mod design;
mod display;
mod facts;
mod first_load;
mod home;
mod importing;
mod loads;
mod more_history;
mod mouse;
mod panic;
mod preparing;
mod preview;
mod rare;
mod refresh;
mod repair;
mod screens;
mod sources;
mod suggestions;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use regex_lite::{Captures, Regex};
use tempfile::TempDir;

use super::app::App;
use super::state::{Draft, Recent};
use crate::config::{ConfigFile, Variables};
use crate::demo;

/// Far more than any wait takes, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(120);

#[track_caller]
fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < DEADLINE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A wizard in a folder that holds the demo's files.
struct Session {
    app: App,
    folder: TempDir,
}

impl Session {
    fn start(app: impl FnOnce(&TempDir) -> App) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        demo::lay_out(folder.path()).expect("the demo");
        let mut session = Self {
            app: app(&folder),
            folder,
        };
        session.settle();
        session
    }

    fn empty() -> Self {
        Self::start(|folder| App::new(Draft::empty(folder.path(), Variables::default())))
    }

    fn editing(config: &str) -> Self {
        Self::start(|folder| App::new(Draft::open(read(folder, config), Variables::default())))
    }

    #[track_caller]
    fn settle(&mut self) {
        wait_until("the wizard is idle", || {
            self.app.tick();
            !self.app.is_busy()
        });
    }

    /// Presses a key such as `Enter` or `^n`, or types a word, without waiting for what that
    /// starts.
    fn send(&mut self, key: &str) {
        let named = [
            KeyCode::Enter,
            KeyCode::Esc,
            KeyCode::Tab,
            KeyCode::Up,
            KeyCode::Down,
            KeyCode::Left,
            KeyCode::Right,
            KeyCode::Home,
            KeyCode::End,
            KeyCode::Delete,
            KeyCode::F(5),
        ];
        let modifiers = if key.starts_with('^') {
            KeyModifiers::CONTROL
        } else {
            KeyModifiers::NONE
        };
        let codes = match named.into_iter().find(|code| format!("{code:?}") == key) {
            Some(code) => vec![code],
            None => key
                .trim_start_matches('^')
                .replace("Space", " ")
                .chars()
                .map(KeyCode::Char)
                .collect(),
        };
        for code in codes {
            self.app.handle(Event::Key(KeyEvent::new(code, modifiers)));
        }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            self.send(key);
            self.settle();
        }
        self
    }

    fn screen(&mut self) -> String {
        self.screen_of(80, 24)
    }

    /// What depends on the clock is replaced.
    fn screen_of(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).expect("a terminal");
        terminal
            .draw(|frame| self.app.draw(frame))
            .expect("a screen");
        let mut screen = String::new();
        for cells in terminal.backend().buffer().content.chunks(width.into()) {
            let line: String = cells.iter().map(|cell| cell.symbol()).collect();
            screen += line.trim_end();
            screen.push('\n');
        }
        let timed = [
            (r"[\d.]+ s · [\d,]+ rows/s ─*", "[pace] ", "─"),
            (r"time is \d{4}-[-\d :.]+\. +", "time is [time].", " "),
        ];
        for (pattern, name, fill) in timed {
            let pattern = Regex::new(pattern).expect("a pattern");
            let replaced = pattern.replace_all(&screen, |found: &Captures| {
                name.to_string() + &fill.repeat(found[0].chars().count() - name.len())
            });
            screen = replaced.into_owned();
        }
        screen
    }

    #[track_caller]
    fn shows(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(words), "no {words:?} in\n{screen}");
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect("a file")
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        std::fs::write(self.path(name), self.text(name).replace(old, new)).expect("a file");
    }

    fn warehouse(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("warehouse.db")).expect("the warehouse")
    }

    fn employee_versions(&self) -> i64 {
        self.warehouse()
            .query_row("select count(*) from DimEmployee", [], |row| row.get(0))
            .expect("a count")
    }
}

fn read(folder: &TempDir, config: &str) -> ConfigFile {
    ConfigFile::read(&folder.path().join(config)).expect("a config")
}

fn write(folder: &TempDir, name: &str, text: impl AsRef<[u8]>) {
    std::fs::write(folder.path().join(name), text).expect("a file");
}
