//! Rows that exports put among the data, and that can be nothing else: the header again, rules and row counts.

use std::path::Path;

use super::header::separator_note;
use super::records::Record;
use crate::error::{Error, Result};
use crate::text::plain_name;
use crate::value::{Row, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Row,
    RowAfterGap,
    Furniture,
}

pub struct Furniture {
    names: Vec<String>,
    /// Where the file has its own header.
    header_line: Option<u64>,
    /// The header, while the row under it is still to come.
    above: Option<Record>,
    /// Data rows since the last header, and the line of the last.
    rows: u64,
    last_line: u64,
    /// Whether two of them were on adjoining lines, as they are not in a double-spaced file.
    is_close_set: bool,
}

impl Furniture {
    pub fn new(names: &[String], header: Option<&Record>) -> Self {
        let (header_line, above) = (header.map(|header| header.line), header.cloned());
        let last_line = header.map_or(0, |header| header.last_line);
        Self {
            names: names.to_vec(),
            header_line,
            above,
            rows: 0,
            last_line,
            is_close_set: false,
        }
    }

    /// Takes each of the file's records in turn.
    #[inline]
    pub fn sort(&mut self, record: &Record, path: &Path) -> Result<Sort> {
        if record.line <= self.header_line.unwrap_or(0)
            || record.filled_width == 0
            || separator_note(record).is_some()
        {
            return Ok(Sort::Furniture);
        }
        if self.above.is_some()
            && self
                .above
                .take()
                .is_some_and(|header| is_rule_under(&header, record))
        {
            self.last_line = record.line;
            return Ok(Sort::Furniture);
        }
        let first = Row(&record.cells)
            .map(|cell| cell.value())
            .find(|value| !value.is_null());
        let first = if let Some(Value::Text(text)) = &first {
            text.trim_ascii()
        } else {
            ""
        };
        let may_be_header = (self.last_line == 0 && self.header_line.is_none())
            || (self.names.len() > 1
                && self
                    .names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(first)));
        if may_be_header && self.is_header(record, path)? {
            (self.above, self.rows, self.last_line) = (Some(record.clone()), 0, record.line);
            return Ok(Sort::Furniture);
        }
        if record.filled_width == 1 && self.is_row_count(record, first) {
            return Ok(Sort::Furniture);
        }
        let is_next_line = record.line == self.last_line + 1;
        self.rows += 1;
        self.last_line = record.last_line;
        self.is_close_set |= is_next_line;
        Ok(if self.is_close_set && !is_next_line {
            Sort::RowAfterGap
        } else {
            Sort::Row
        })
    }

    /// Fails on a header with other columns, under which the rows would be misread.
    fn is_header(&self, record: &Record, path: &Path) -> Result<bool> {
        let plain = |names: &[String]| {
            let mut names: Vec<String> = names.iter().map(|name| plain_name(name)).collect();
            names.truncate(
                names
                    .iter()
                    .rposition(|name| !name.is_empty())
                    .map_or(0, |last| last + 1),
            );
            names
        };
        let (found, names) = (plain(&record.texts()), plain(&self.names));
        if found == names {
            return Ok(true);
        }
        let shared = names
            .iter()
            .filter(|name| !name.is_empty() && found.contains(name))
            .count();
        let how = match shared {
            _ if shared == names.len() && shared == found.len() => "the columns in another order",
            3.. if shared * 2 > names.len() => "other columns",
            _ => return Ok(false),
        };
        let message = format!(
            "{} line {} is a header with {how}",
            path.display(),
            record.line
        );
        Err(Error::data(message).hint(match self.header_line {
            Some(_) => "Give all parts of the file the same columns in one order, or pick one part with source.range.",
            None => "The file has its own header, so remove source.header.",
        }))
    }

    /// What sqlcmd, SSMS and psql write under a result.
    fn is_row_count(&self, record: &Record, text: &str) -> bool {
        let is_too_short = record.width < self.names.len();
        let inside = text
            .strip_prefix('(')
            .and_then(|text| text.strip_suffix(')')?.split_once(' '));
        match inside.and_then(|(count, words)| Some((count.parse::<u64>().ok()?, words))) {
            Some((_, "row affected" | "rows affected" | "row(s) affected")) => true,
            Some((count, _)) => count == self.rows && is_too_short,
            None => record.width == 1 && text.starts_with("Completion time: 2"),
        }
    }
}

/// sqlcmd draws each column's rule as long as its name, with the spaces that pad the name.
fn is_rule_under(header: &Record, record: &Record) -> bool {
    let (names, rules) = (header.texts(), record.texts());
    let is_padded = header.untrimmed_length > names.iter().map(String::len).sum();
    let is_under = |(name, rule): (&String, &String)| {
        let length = name.chars().count();
        rule.bytes().all(|byte| byte == b'-')
            && (rule.len() == length || (rule.len() > length && (is_padded || length == 0)))
    };
    names.len() == rules.len() && names.iter().zip(&rules).all(is_under)
}

/// The rule under a header whose columns are padded with spaces, and not delimited.
pub fn is_aligned_rule(record: &Record) -> bool {
    matches!(record.texts().as_slice(), [text] if text.contains("- -") && text.chars().all(|c| c == '-' || c == ' '))
}
