//! The wizard as its user meets it: keys go in, and screens and files come out.

mod behaviour;
mod connections;
mod design;
mod display;
mod importing;
mod more_history;
mod mouse;
mod panic;
mod preparing;
mod preview;
mod screens;
mod sources;
mod suggestions;

use std::path::PathBuf;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use regex_lite::{Captures, Regex};
use tempfile::TempDir;

use super::app::App;
use super::connecting::Recent;
use super::draft::Draft;
use crate::config::{ConfigFile, Variables};
use crate::demo;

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

    fn settle(&mut self) {
        self.app.tick();
        while self.app.is_busy() {
            std::thread::sleep(Duration::from_millis(1));
            self.app.tick();
        }
    }

    /// Presses a key such as `Enter` or `^n`, or types a word, without waiting for what that starts.
    fn send(&mut self, key: &str) {
        let named = [
            KeyCode::Enter,
            KeyCode::Esc,
            KeyCode::Tab,
            KeyCode::Up,
            KeyCode::Down,
            KeyCode::Left,
            KeyCode::Right,
            KeyCode::End,
            KeyCode::Delete,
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
        codes
            .into_iter()
            .for_each(|code| self.app.handle(Event::Key(KeyEvent::new(code, modifiers))));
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
        let line = |cells: &[ratatui::buffer::Cell]| {
            cells.iter().map(|cell| cell.symbol()).collect::<String>()
        };
        let lines = terminal
            .backend()
            .buffer()
            .content
            .chunks(width.into())
            .map(line);
        let screen = lines
            .map(|line| line.trim_end().to_string() + "\n")
            .collect::<String>();
        let timed = [
            (r"[\d.]+ s · [\d,]+ rows/s ─*", "[pace] ", "─"),
            (r"time is \d{4}-[-\d :.]+\. +", "time is [time].", " "),
        ];
        timed.iter().fold(screen, |screen, (pattern, name, fill)| {
            let same_width = |found: &Captures| {
                name.to_string() + &fill.repeat(found[0].chars().count() - name.len())
            };
            Regex::new(pattern)
                .expect("a pattern")
                .replace_all(&screen, same_width)
                .into_owned()
        })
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
