//! Connection strings: `sqlite:PATH`, URLs, and ADO.NET and OLE DB strings.
//!
//! Parsing one connects to nothing, and its errors show no part of a password.

mod forms;
mod libpq;
mod pairs;
mod parts;
mod server;
mod settings;
mod url;

use std::path::PathBuf;

pub use libpq::Session;
pub use parts::{Certificate, LoginKind, PIN_SETTING, Parts};
pub use server::{Address, Encryption, Entra, Login, Pin, Server};

use self::forms::split;
use super::Dialect;
use crate::config::Context;
use crate::error::Result;

#[derive(Clone, PartialEq)]
pub enum Connection {
    Sqlite(PathBuf),
    Server(Box<Server>),
}

impl Connection {
    pub fn parse(written: &str, context: Context<'_>) -> Result<Self> {
        let expanded = context.variables.expand_with(written.trim(), escaped)?;
        let text = expanded.trim();
        if let Some(path) = text.strip_prefix("sqlite:") {
            let path = context.expanded_path(path.strip_prefix("//").unwrap_or(path))?;
            return Ok(Self::Sqlite(dunce::canonicalize(&path).unwrap_or(path)));
        }
        let mut server = Server::parse(text)?;
        for path in server.files_mut() {
            *path = context.expanded_path(&path.to_string_lossy())?;
        }
        if server.dialect == Dialect::Postgres
            && let Login::Password { password, .. } = &mut server.login
            && password.is_empty()
        {
            *password = context
                .variables
                .expand("${PGPASSWORD}")
                .unwrap_or_default();
        }
        Ok(Self::Server(Box::new(server)))
    }

    /// The file of a database that is one.
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Sqlite(path) => Some(path.clone()),
            Self::Server(_) => None,
        }
    }

    /// Its server and its database, as they are written.
    pub fn names(&self) -> (String, String) {
        match self {
            Self::Sqlite(path) => ("SQLite".into(), path.to_string_lossy().into()),
            Self::Server(server) => (server.address(), server.database.clone()),
        }
    }

    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite(_) => Dialect::Sqlite,
            Self::Server(server) => server.dialect,
        }
    }
}

impl Server {
    pub fn parse(text: &str) -> Result<Self> {
        let (dialect, settings) = split(text)?;
        Self::from_settings(dialect, settings)
    }
}

/// A variable that stands for a password holds it as it is, whatever characters the string around
/// it reserves.
fn escaped(before: &str, value: String, after: &str) -> String {
    let name = before
        .trim_end_matches([' ', '"', '\'', '{'])
        .strip_suffix('=')
        .unwrap_or_default()
        .trim_end();
    let follows_name = ["password", "pwd", "token"]
        .iter()
        .any(|secret| name.to_lowercase().ends_with(secret));
    match url::split_scheme(before) {
        Some(_) if follows_name || (before.ends_with(':') && after.starts_with('@')) => {
            url::escape(&value)
        }
        None if follows_name => pairs::escape(&value, before.chars().last()),
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::config::Variables;
    use crate::progress::Cancel;

    const AWKWARD: &str = " p@ss;w'o\"r}d/%41?#=";

    fn parsed(written: &str) -> Result<Server> {
        let mut variables = Variables::default();
        variables.set("PW", AWKWARD);
        let context = Context {
            folder: Path::new(""),
            variables: &variables,
            cancel: &Cancel::default(),
        };
        match Connection::parse(written, context)? {
            Connection::Server(server) => Ok(*server),
            Connection::Sqlite(_) => panic!("{written} is no server"),
        }
    }

    fn verifies(written: &str) -> bool {
        !parsed(written).unwrap().trusts_certificate
    }

    #[test]
    fn every_way_to_name_a_sql_server() {
        for (written, place) in [
            (
                r"Data Source=.\SQLEXPRESS;Initial Catalog=DW;Provider=SQLNCLI11.1;Auto Translate=False;",
                r"localhost\SQLEXPRESS",
            ),
            ("server = (local) ; database = DW", "localhost"),
            (
                "Server=tcp:x.database.windows.net,1433;Database=DW;Encrypt=True",
                "x.database.windows.net,1433",
            ),
            (
                r"Driver={ODBC Driver 18 for SQL Server};Server=h\i, 1500;Database={DW}",
                r"h\i,1500",
            ),
            (r"mssql://h\i/DW", r"h\i"),
            ("mssql://h%5Ci/DW", r"h\i"),
            ("mssql://[::1]:1500?database=DW", "::1,1500"),
            ("mssql://h,1500/DW", "h,1500"),
        ] {
            let server = parsed(written).unwrap();
            assert_eq!(
                (server.address().as_str(), server.database.as_str()),
                (place, "DW"),
                "{written}"
            );
            assert!(server.login == Login::Windows, "{written}");
        }
    }

    #[test]
    fn a_password_from_a_variable_needs_no_escaping() {
        for written in [
            "postgres://me:${PW}@h/d",
            "mssql://h/d?user=me&password=${PW}",
            "Server=h;UID=me;PWD=${PW};Database=d",
            "Server=h;User ID=me;Password=\"${PW}\";Database=d",
            "Server=h;User ID=me;Password={${PW}};Database=d",
        ] {
            let server = parsed(written).unwrap();
            assert!(
                server.login
                    == Login::Password {
                        user: "me".into(),
                        password: AWKWARD.into()
                    },
                "{written}"
            );
            assert_eq!(server.database, "d");
        }
        assert!(
            parsed("Server=h;Access Token=${PW}").unwrap().login == Login::Token(AWKWARD.into())
        );
    }

    #[test]
    fn certificates_are_verified_unless_the_string_says_otherwise() {
        assert!(
            verifies("mssql://h/d")
                && verifies("postgres://u@h/d")
                && verifies("Server=h;Encrypt=Strict")
        );
        assert!(verifies(
            "postgres://u@h/d?sslmode=require&sslrootcert=ca.pem"
        ));
        assert!(
            !verifies("postgres://u@h/d?sslmode=require")
                && !verifies("Server=h;Trust Server Certificate=True")
        );
    }

    #[test]
    fn pasted_settings_are_honoured_or_harmless() {
        let harmless = "Column Encryption Setting=Enabled;Replication=False;User Instance=False;Description=Nightly;\
                        Network=DBMSSOCN;Asynchronous Processing=True;Connection Reset=True;Authentication=NotSpecified";
        assert!(parsed(&format!("Server=h;{harmless}")).unwrap() == parsed("Server=h").unwrap());
        let mirrored =
            parsed(r"Server=a;Failover Partner=b\dw,1500;Current Language=British").unwrap();
        assert_eq!(
            mirrored
                .candidates()
                .iter()
                .map(Server::address)
                .collect::<Vec<_>>(),
            ["a", r"b\dw,1500"]
        );
        let replicated =
            parsed("postgres://u@a:1,[::1]:2,c/d?gssencmode=disable&keepalives=1").unwrap();
        assert_eq!(
            replicated
                .candidates()
                .iter()
                .map(Server::address)
                .collect::<Vec<_>>(),
            ["a:1", "::1:2", "c"]
        );
        for other_database in [
            "Server=h;User Instance=True",
            "Server=h;AttachDbFilename=dw.mdf",
        ] {
            assert!(
                parsed(other_database)
                    .err()
                    .unwrap()
                    .message()
                    .contains("user instance")
            );
        }
    }

    #[test]
    fn errors_show_no_part_of_a_password() {
        for written in [
            "Server=h;Password=hunter;two=2",
            "Server=h;Password=hunter;two",
            "mssql://me:hunter",
            "postgres://me:hunter?two=2",
        ] {
            let error = parsed(written).err().unwrap();
            let said = error.message() + &error.hints();
            assert!(!said.contains("hunter") && !said.contains("two"), "{said}");
        }
        assert!(
            parsed("Server=h;Databse=d")
                .err()
                .unwrap()
                .hints()
                .contains("`database`")
        );
    }
}
