//! A config with the text it was read from, so that problems can point at their lines.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Config, Context, FORMAT_VERSION, Variables, echo, schema};
use crate::error::{ConfigLine, Error, ErrorKind, Problem, Result};
use crate::progress::Cancel;
use crate::text;

const MAX_BYTES: u64 = 4 << 20;
pub(super) const BACKSLASH_HINT: &str =
    r"Write a path or server name with backslashes in single quotes: 'C:\data\books.csv'.";

#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub text: String,
    pub config: Config,
}

/// Reads a small text file as Windows editors save them, with or without a byte-order mark.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    let mut text = String::new();
    match DecodeReaderBytesBuilder::new()
        .build(file)
        .take(MAX_BYTES + 1)
        .read_to_string(&mut text)
    {
        Ok(length) if length as u64 > MAX_BYTES => Err(Error::config(format!(
            "{} is larger than 4 MiB",
            path.display()
        ))
        .hint("Check that it is the right file.")),
        Ok(_) => Ok(text),
        Err(cause) if cause.kind() == std::io::ErrorKind::InvalidData => Err(Error::config(
            format!("{} is not UTF-8 text", path.display()),
        )
        .hint("Save it as UTF-8.")),
        Err(cause) => Err(Error::file("read", path, cause)),
    }
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, read_text(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let mut file = Self {
            path: path.to_path_buf(),
            text,
            config: Config::default(),
        };
        let document: toml::Table =
            toml::from_str(&file.text).map_err(|error| file.toml_error(&error))?;
        let problems = match document.get("version").and_then(toml::Value::as_integer) {
            Some(version) if version != i64::from(FORMAT_VERSION) => vec![
                Problem::new(format!(
                    "this dimwiz reads configs of version {FORMAT_VERSION}, not {version}"
                ))
                .hint("Upgrade dimwiz, or correct `version`.")
                .at(&["version"]),
            ],
            _ => schema::unknown_names(&document.into()),
        };
        if !problems.is_empty() {
            let mut error = file.locate(Error::new(ErrorKind::Config, problems));
            for place in error
                .problems
                .iter_mut()
                .filter_map(|problem| problem.place.as_mut())
            {
                file.hide_unknown_values(place);
            }
            return Err(error);
        }
        file.config = toml::from_str(&file.text).map_err(|error| file.toml_error(&error))?;
        Ok(file)
    }

    /// Where the config's relative paths start.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn context<'a>(&'a self, variables: &'a Variables, cancel: &'a Cancel) -> Context<'a> {
        Context {
            folder: self.folder(),
            variables,
            cancel,
        }
    }

    pub fn name(&self) -> String {
        self.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Gives each problem the line of its setting, or of the nearest heading above a setting that is absent.
    pub fn locate(&self, mut error: Error) -> Error {
        let Ok(document) = toml_edit::Document::parse(self.text.as_str()) else {
            return error;
        };
        for problem in error
            .problems
            .iter_mut()
            .filter(|problem| problem.place.is_none())
        {
            let (mut item, mut span) = (document.as_item(), None);
            for part in &problem.setting {
                let by_index = || item.get(part.parse::<usize>().ok()?);
                let Some(inner) = item.get(part).or_else(by_index) else {
                    break;
                };
                let key = item.as_table_like().and_then(|table| table.key(part));
                span = key.and_then(toml_edit::Key::span).or(inner.span()).or(span);
                item = inner;
            }
            problem.place = span.map(|span| self.line_at(span.start));
        }
        error
    }

    fn line_at(&self, offset: usize) -> ConfigLine {
        let index = self
            .text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count();
        ConfigLine {
            config: self.path.display().to_string(),
            line: index + 1,
            text: text::redact_line(self.line(index)),
        }
    }

    fn hide_unknown_values(&self, place: &mut ConfigLine) {
        let above: usize = self
            .text
            .split_inclusive('\n')
            .take(place.line - 1)
            .map(str::len)
            .sum();
        place.text = echo::faulty_line(self.line(place.line - 1), &self.text[..above]);
    }

    fn line(&self, index: usize) -> &str {
        self.text.lines().nth(index).unwrap_or_default()
    }

    fn toml_error(&self, error: &toml::de::Error) -> Error {
        let mut place = self.line_at(error.span().map_or(0, |span| span.start));
        self.hide_unknown_values(&mut place);
        let is_bare = |message: &str| {
            ["u8", "u32", "u64", "f64", "a boolean"]
                .iter()
                .any(|ty| message.ends_with(ty))
        };
        let hint = match self.line(place.line - 1) {
            _ if self.path.to_string_lossy().ends_with(".env") => {
                "Give a file of NAME=value lines to --env-file."
            }
            _ if self.text.contains('\r') && !self.text.contains('\n') => {
                "Save the file with LF or CRLF line endings."
            }
            _ if error.message().starts_with("invalid type: string")
                && is_bare(error.message()) =>
            {
                "Write a number, true or false without quotes."
            }
            line if line.contains("```") => {
                "Remove the lines of backticks, which are not part of the config."
            }
            line if line.contains('\u{a0}') => {
                "Replace the no-break spaces in this line with plain ones."
            }
            line if line.contains('\\') => BACKSLASH_HINT,
            line if line.contains(['“', '”', '‘', '’']) => {
                "Replace the curly quotes with straight ones."
            }
            _ => "Correct this line. Text goes in quotes, and so does a name with spaces.",
        };
        Problem {
            place: Some(place),
            ..Problem::new(text::redact(error.message().trim())).hint(hint)
        }
        .into()
    }
}
