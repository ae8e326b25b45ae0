//! The servers that the user has connected to. The list is a convenience, so trouble with it stops
//! nothing.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::document;
use crate::database::Parts;
use crate::text;

const FILE: &str = "recent.json";
const VERSION: u32 = 1;
const LONGEST: usize = 10;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    connections: Vec<String>,
}

/// The default remembers nothing.
#[derive(Default)]
pub struct Recent {
    folder: Option<PathBuf>,
    noted: Vec<String>,
}

impl Recent {
    pub fn of_user() -> Self {
        let moved = std::env::var_os("DIMWIZ_CONFIG_DIR")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let folder = moved.or_else(|| Some(dirs::config_dir()?.join("dimwiz")));
        folder
            .map(|folder| Self::in_folder(&folder))
            .unwrap_or_default()
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self {
            folder: Some(folder.to_path_buf()),
            noted: Vec::new(),
        }
    }

    /// The latest first.
    pub fn connections(&self) -> Vec<String> {
        self.read().unwrap_or_default()
    }

    /// `None` for a file that this version does not understand, and must not replace.
    fn read(&self) -> Option<Vec<String>> {
        let path = self.folder.as_ref()?.join(FILE);
        if !path.exists() {
            return Some(Vec::new());
        }
        let stored: Stored = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        (stored.version == VERSION).then_some(stored.connections)
    }

    pub fn remember(&mut self, connection: &str) {
        if self.noted.iter().any(|noted| noted == connection) {
            return;
        }
        self.noted.push(connection.to_string());
        if Parts::parse(connection).is_ok_and(|parts| !parts.holds_secret())
            && text::redact(connection) == connection
        {
            self.put_first(connection);
        }
    }

    fn put_first(&self, connection: &str) -> Option<()> {
        let folder = self.folder.as_ref()?;
        let mut connections = self.read()?;
        connections.retain(|other| other != connection);
        connections.insert(0, connection.to_string());
        connections.truncate(LONGEST);
        let text = serde_json::to_string_pretty(&Stored {
            version: VERSION,
            connections,
        })
        .ok()?;
        fs::create_dir_all(folder).ok()?;
        document::write(&folder.join(FILE), &text).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_servers_are_kept_and_no_secret() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..12 {
            Recent::in_folder(folder.path())
                .remember(&format!("postgres://me:${{PW}}@h/d{number}"));
        }
        for connection in [
            "postgres://me:${PW}@h/d5",
            "postgres://me:pw@h/d",
            "Server=h;Password=pw",
            "sqlite:a.db",
        ] {
            Recent::in_folder(folder.path()).remember(connection);
        }
        let expected = [5, 11, 10, 9, 8, 7, 6, 4, 3, 2]
            .map(|number| format!("postgres://me:${{PW}}@h/d{number}"));
        assert_eq!(Recent::in_folder(folder.path()).connections(), expected);
    }

    #[test]
    fn a_file_of_another_version_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let newer = r#"{"version": 2, "connections": ["Server=x"]}"#;
        fs::write(folder.path().join(FILE), newer).unwrap();
        let mut recent = Recent::in_folder(folder.path());
        recent.remember("Server=h");
        assert!(recent.connections().is_empty());
        assert_eq!(fs::read_to_string(folder.path().join(FILE)).unwrap(), newer);
    }
}
