//! libpq's password file, whose lines are `host:port:database:user:password`.

use std::path::{Path, PathBuf};

use crate::database::Server;

/// The password of the first line that matches.
pub fn find(server: &Server, port: u16, user: &str) -> Option<String> {
    let path = path(server).filter(|path| is_private(path))?;
    let host = if server.address.host.starts_with('/') {
        "localhost"
    } else {
        &server.address.host
    };
    let port = port.to_string();
    let database = if server.database.is_empty() {
        user
    } else {
        &server.database
    };
    let text = std::fs::read_to_string(path).ok()?;
    text.trim_start_matches('\u{feff}')
        .lines()
        .find_map(|line| password_in(line, [host, &port, database, user]))
}

fn path(server: &Server) -> Option<PathBuf> {
    if let Some(named) = &server.libpq.password_file {
        return Some(named.clone());
    }
    if let Some(named) = std::env::var_os("PGPASSFILE") {
        return Some(named.into());
    }
    if cfg!(windows) {
        Some(dirs::config_dir()?.join(r"postgresql\pgpass.conf"))
    } else {
        Some(dirs::home_dir()?.join(".pgpass"))
    }
}

#[cfg(unix)]
fn is_private(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata()
        .is_ok_and(|file| file.permissions().mode() & 0o077 == 0)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    true
}

fn password_in(line: &str, wanted: [&str; 4]) -> Option<String> {
    let mut fields = vec![String::new()];
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(String::new()),
            '\\' => fields.last_mut()?.push(letters.next().unwrap_or(letter)),
            _ => fields.last_mut()?.push(letter),
        }
    }
    let matches = fields
        .iter()
        .zip(wanted)
        .all(|(field, wanted)| field == "*" || field == wanted);
    if !matches {
        return None;
    }
    let password = fields.into_iter().nth(wanted.len());
    password.filter(|password| !password.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_matches_by_its_fields_and_stars() {
        let password = |line| password_in(line, ["::1", "5432", "dw", "me"]);
        assert_eq!(
            password(r"\:\:1:*:dw:me:a\:b\\c").as_deref(),
            Some(r"a:b\c")
        );
        for other in ["*:5433:*:*:x", "# *:*:*:*:x", "*:*:*:you:x", "*:*:*:*"] {
            assert_eq!(password(other), None, "{other}");
        }
    }
}
