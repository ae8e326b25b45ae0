//! Keeping passwords and tokens out of messages.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// The name in `NAME=value`, which may be shown where the value may not.
pub fn assigned_name(text: &str) -> Option<&str> {
    let (name, _) = text.split_once('=')?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then_some(name)
}

/// Hides the passwords and tokens in connection strings, wherever they stand in `text`. `${NAME}`
/// stays.
pub fn redact(text: &str) -> String {
    const IN_URL: &str = r"(://[^:/\s]*:)([^\r\n]*)(@)";
    // A URL that lacks its scheme, or a slash of it.
    const IN_BROKEN_URL: &str = r#"((?:^|connection\s*=\s*["'])[^:=\s]{2,}:)(/?[^/\s][^\r\n]*)(@)"#;
    const IN_PAIRS: &str = r#"(?i)((?:pass[ _]*word|pwd|access[ _]*token)["']?\s*=\s*)(\{(?:[^}]|\}\})*\}|\\"(?:\\"\\"|[^"\r\n])*"|"(?:[^"\r\n]|"")*"|'(?:[^'\r\n]|'')*'|[^;\r\n]*)()"#;
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| compiled(&[IN_URL, IN_BROKEN_URL, IN_PAIRS]));
    let mut text = text.to_string();
    for pattern in PATTERNS.iter() {
        text = pattern.replace_all(&text, hide_secret).into_owned();
    }
    text
}

/// The groups are what leads to the secret, the secret, and what ends it.
fn hide_secret(found: &Captures<'_>) -> String {
    if is_variable_reference(&found[2]) || found[1].ends_with("sqlite:") {
        return found[0].to_string();
    }
    format!("{}***{}", &found[1], &found[3])
}

fn is_variable_reference(secret: &str) -> bool {
    let secret = secret.trim_matches(['"', '\'', '\\', ' ']);
    let name = secret
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| !name.contains('}'))
}

/// For a config's line that is at fault, where a password may not begin or end where it seems to.
pub fn redact_line(line: &str) -> String {
    const SETTING: &str =
        r#"(?i)^((?:.*?[{,.])??\s*["']?connection\b["']?\s*=?)(\s*[^=\s].*[:=@;].*)$"#;
    const HARMLESS: &str = r#"^\s*["'](sqlite:|\$\{\w+\}["'])"#;
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[SETTING, HARMLESS]));
    let line = match PATTERNS[0].captures(line) {
        Some(found) if !PATTERNS[1].is_match(&found[2]) => format!("{} …", found[1].trim_end()),
        _ => line.to_string(),
    };
    let redacted = redact(&line);
    match redacted.split_once("***") {
        Some((before, _)) if redacted != line => format!("{before}***…"),
        _ => redacted,
    }
}

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    patterns
        .iter()
        .filter_map(|pattern| Regex::new(pattern).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_line_shows_no_connection_that_could_hold_a_password() {
        assert_eq!(redact_line("connection = 'mssql://me:pw"), "connection = …");
        assert_eq!(
            redact_line("source = { connection = 'Pwd pw;' }"),
            "source = { connection = …"
        );
        assert_eq!(
            redact_line("conection = 'Pwd=a;b'"),
            "conection = 'Pwd=***…"
        );
        for kept in [
            "connection = 'sqlite:a.db'",
            "a = { connection = '${DW}', b = 1 }",
            "Connection = 'key'",
        ] {
            assert_eq!(redact_line(kept), kept);
        }
    }

    #[test]
    fn secrets_are_hidden_and_references_stay() {
        assert_eq!(
            redact("postgres://me:p@ss/w@host/db"),
            "postgres://me:***@host/db"
        );
        assert_eq!(
            redact("Server=x;Password='a;b';Database=d"),
            "Server=x;Password=***;Database=d"
        );
        assert_eq!(
            redact("Server=x;PWD={a;}}b};Uid=u"),
            "Server=x;PWD=***;Uid=u"
        );
        assert_eq!(redact("mssql:/me:pw@host"), "mssql:***@host");
        for kept in [
            r"C:\me@work\a.csv",
            "sqlite:me@work.db",
            "mssql://me:${PW}@host/db",
            "c = \"Server=x;Password=${PW}\"",
            "postgres://host:5432/db",
        ] {
            assert_eq!(redact(kept), kept);
        }
    }
}
