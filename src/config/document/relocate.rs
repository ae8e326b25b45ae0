//! Keeps relative paths pointing at the same files when a config moves to another folder.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::config::settings::{Config, Mark, Source};
use crate::config::tree;
use crate::error::{Error, Result};

pub struct Move {
    new_to_old: PathBuf,
    old_to_new: PathBuf,
}

impl Move {
    pub fn between(old: &Path, new: &Path) -> Result<Self> {
        let old = real_folder(old)?;
        let new = real_folder(new)?;
        Ok(Self {
            new_to_old: relative_path(&new, &old),
            old_to_new: relative_path(&old, &new),
        })
    }

    /// A config that TOML cannot hold stays as it is: saving it fails anyway.
    pub fn config(&self, config: &mut Config) {
        if let Some(moved) = self.moved(config) {
            *config = moved;
        }
    }

    pub fn source(&self, source: &mut Source) {
        let mut config = Config {
            source: std::mem::take(source),
            ..Config::default()
        };
        self.config(&mut config);
        *source = config.source;
    }

    fn moved(&self, config: &Config) -> Option<Config> {
        let mut settings = tree::from_config(config).ok()?;
        for text in tree::texts(&mut settings) {
            match text.mark() {
                Some(Mark::File(_)) => *text.value = self.path(text.value),
                Some(Mark::Connection) => *text.value = self.connection(text.value),
                _ => {}
            }
        }
        tree::into_config(settings).ok()
    }

    fn connection(&self, written: &str) -> String {
        let Some(path) = written.strip_prefix("sqlite:") else {
            return written.to_string();
        };
        let path = path.strip_prefix("//").unwrap_or(path);
        format!("sqlite:{}", self.path(path))
    }

    pub(super) fn path(&self, written: &str) -> String {
        let path = Path::new(written);
        if self.new_to_old.as_os_str().is_empty() || path.has_root() || written.starts_with("${") {
            return written.to_string();
        }
        let moved = match path.strip_prefix(&self.old_to_new) {
            Ok(inside_new) => inside_new.to_path_buf(),
            Err(_) => self.new_to_old.join(path),
        };
        if moved.has_root() {
            return moved.to_string_lossy().into_owned();
        }
        // Forward slashes work on every system.
        moved.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }
}

fn real_folder(folder: &Path) -> Result<PathBuf> {
    folder
        .join(".")
        .canonicalize()
        .map_err(|cause| Error::file("find", folder, cause))
}

fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // On another drive.
        return to.to_path_buf();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
