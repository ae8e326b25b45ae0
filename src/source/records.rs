//! What delimited files and workbooks have in common: numbered records of cells.

use crate::config::Source;
use crate::error::Result;
use crate::value::{Row, Value};

pub trait Records: Send {
    /// Replaces `record` with the next one. Gives false after the last.
    fn next(&mut self, record: &mut Record) -> Result<bool>;

    fn rewind(&mut self) -> Result<()>;
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    /// A later one where a quoted cell has line breaks.
    pub last_line: u64,
    pub cells: Vec<u8>,
    pub width: usize,
    /// The width without the empty cells at its end.
    pub filled_width: usize,
    /// In a delimited file, the bytes of all its cells with the spaces around them.
    pub untrimmed_length: usize,
    /// Cells that cannot be trusted, by position, each with the reason.
    pub faults: Vec<(usize, String)>,
    /// The file ends in its last cell, with no line end or quote to show that the cell is whole.
    pub is_unterminated: bool,
    /// Where it runs over several lines that would each have the same number of cells, that number.
    pub cells_per_line: Option<usize>,
}

impl Record {
    pub fn begin(&mut self, line: u64) {
        self.cells.clear();
        self.faults.clear();
        self.line = line;
        self.last_line = line;
        self.width = 0;
        self.filled_width = 0;
        self.is_unterminated = false;
        self.cells_per_line = None;
    }

    #[inline]
    pub fn push(&mut self, value: &Value<'_>) {
        value.pack(&mut self.cells);
        self.width += 1;
        if !matches!(value, Value::Blank) {
            self.filled_width = self.width;
        }
    }

    /// The cells that are not empty, each with its position.
    pub fn filled(&self) -> impl Iterator<Item = (usize, Value<'_>)> {
        let is_empty = |value: &Value<'_>| {
            value.is_null() || matches!(value, Value::Text(text) if text.trim().is_empty())
        };
        Row(&self.cells)
            .map(|cell| cell.value())
            .enumerate()
            .filter(move |(_, value)| !is_empty(value))
    }

    pub fn texts(&self) -> Vec<String> {
        let text = |value: Value<'_>| {
            if value == Value::Blank {
                String::new()
            } else {
                value.to_string().trim().to_string()
            }
        };
        Row(&self.cells).map(|cell| text(cell.value())).collect()
    }
}

/// How a text cell becomes a value.
#[derive(Clone)]
pub struct TextCells {
    pub trim: bool,
    nulls: Vec<String>,
}

impl TextCells {
    pub fn new(source: &Source) -> Self {
        Self {
            trim: source.trim.unwrap_or(true),
            nulls: source.nulls(),
        }
    }

    #[inline]
    pub fn value<'a>(&self, text: &'a str) -> Value<'a> {
        let is_bare = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_graphic());
        let is_trimmed = is_bare(text.bytes().next()) && is_bare(text.bytes().next_back());
        match if self.trim && !is_trimmed {
            text.trim()
        } else {
            text
        } {
            "" => Value::Blank,
            text if self.nulls.iter().any(|null| null == text) => Value::Null,
            text => Value::text(text),
        }
    }
}
