//! What delimited files and workbooks have in common: numbered records of cells.

use crate::config::Source;
use crate::error::Result;
use crate::text::has_visible_ends;
use crate::value::{Cell, Row, Value, pack_split};

pub const MAX_ROW_BYTES: usize = 64 << 20;
pub const MAX_CELLS: usize = 16_384;

pub trait Records: Send {
    /// Replaces `record` with the next one. Gives false after the last.
    fn next(&mut self, record: &mut Record) -> Result<bool>;

    fn rewind(&mut self) -> Result<()>;

    /// For a reader that needs no more. Fails if the rest shows that the file is damaged.
    fn check_rest(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    /// A later one where a quoted cell has line breaks.
    pub last_line: u64,
    /// Packed, as a [`Row`].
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

    /// Pushes the cells at the start of a line that are plain, as [`TextCells::is_plain`] has it.
    /// Gives the rest of the line.
    #[inline]
    pub fn push_plain<'a>(
        &mut self,
        line: &'a str,
        delimiter: u8,
        text_cells: &TextCells,
    ) -> Option<&'a str> {
        pack_split(line, delimiter, &mut self.cells, |cell| {
            if !text_cells.is_plain(cell) {
                return false;
            }
            self.width += 1;
            if !cell.is_empty() {
                self.filled_width = self.width;
            }
            true
        })
    }

    /// The cells that are not empty, each with its position.
    pub fn filled(&self) -> impl Iterator<Item = (usize, Value<'_>)> {
        Row(&self.cells)
            .map(Cell::value)
            .enumerate()
            .filter(|(_, value)| !is_empty(value))
    }

    /// Each cell as trimmed text.
    pub fn texts(&self) -> Vec<String> {
        Row(&self.cells)
            .map(|cell| match cell.value() {
                Value::Blank => String::new(),
                value => value.to_string().trim().to_string(),
            })
            .collect()
    }
}

#[inline]
fn is_empty(value: &Value<'_>) -> bool {
    match value {
        Value::Text(text) => text.trim().is_empty(),
        _ => value.is_null(),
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

    /// Whether a cell without quotes is surely a blank, or the very text that it is written as.
    #[inline]
    fn is_plain(&self, cell: &[u8]) -> bool {
        cell.is_empty()
            || (has_visible_ends(cell) && self.nulls.iter().all(|null| null.as_bytes() != cell))
    }

    #[inline]
    pub fn value<'a>(&self, text: &'a str) -> Value<'a> {
        let text = if self.trim { trimmed(text) } else { text };
        if text.is_empty() {
            Value::Blank
        } else if self.nulls.iter().any(|null| null == text) {
            Value::Null
        } else {
            Value::text(text)
        }
    }
}

#[inline]
fn trimmed(text: &str) -> &str {
    if has_visible_ends(text.as_bytes()) {
        text
    } else {
        text.trim()
    }
}
