//! CSV and its relatives.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv_core::ReadRecordResult;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::records::{Record, Records, TextCells};
use crate::choices::Quote;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::text::suggest;

const MAX_ROW_BYTES: usize = 64 << 20;
const MAX_CELLS: usize = 16_384;
const QUOTE_HINT: &str = "Close the quote; one inside a quoted cell is written twice. \
                          If this file's quotes are plain text, set source.quote = \"none\".";

pub struct Delimited {
    path: PathBuf,
    source: Source,
    input: BufReader<Box<dyn Read + Send>>,
    encoding: &'static Encoding,
    parser: csv_core::Reader,
    delimiter: u8,
    text_cells: TextCells,
    lines: LineCounter,
    /// The record as the file has it, its cells end to end, and where each ends.
    raw: Vec<u8>,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Delimited {
    pub fn open(path: &Path, source: &Source, delimiter: u8) -> Result<Self> {
        let unreadable = |cause| Error::file("read", path, cause);
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        let configured = source.encoding.as_deref().map(encoding_named).transpose()?;
        let encoding = Encoding::for_bom(file.fill_buf().map_err(unreadable)?)
            .map(|(marked, _)| marked)
            .or(configured)
            .unwrap_or(UTF_8);
        // UTF-8 passes undecoded, so that an invalid byte shows as such on its line.
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|encoding| *encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file);
        Ok(Self {
            path: path.to_path_buf(),
            source: source.clone(),
            input: BufReader::with_capacity(1 << 16, Box::new(decoded)),
            encoding,
            parser: csv_core::ReaderBuilder::new()
                .delimiter(delimiter)
                .quoting(source.quote != Some(Quote::None))
                .build(),
            delimiter,
            text_cells: TextCells::new(source),
            lines: LineCounter {
                line: 1,
                after_return: false,
            },
            raw: Vec::new(),
            unquoted: vec![0; 1 << 10],
            ends: vec![0; 1 << 6],
        })
    }

    /// Gives the record's length in bytes and in cells.
    fn parse_record(&mut self) -> Result<Option<(usize, usize)>> {
        let (mut length, mut width) = (0, 0);
        self.raw.clear();
        loop {
            let input = self
                .input
                .fill_buf()
                .map_err(|cause| Error::file("read", &self.path, cause))?;
            let (result, read, written, ended) = self.parser.read_record(
                input,
                &mut self.unquoted[length..],
                &mut self.ends[width..],
            );
            self.raw.extend_from_slice(&input[..read]);
            self.input.consume(read);
            (length, width) = (length + written, width + ended);
            match result {
                _ if self.raw.len() > MAX_ROW_BYTES => {
                    return Err(self.refuse(
                        self.first_line(),
                        "starts a row of more than 64 MiB, as an unclosed quote does",
                        QUOTE_HINT,
                    ));
                }
                _ if width > MAX_CELLS => {
                    let hint = "Check that the file has its line breaks, and set source.delimiter if it is unusual.";
                    return Err(self.refuse(self.first_line(), "has more than 16,384 cells", hint));
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.unquoted.resize(self.unquoted.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => return Ok(Some((length, width))),
                ReadRecordResult::End => return Ok(None),
            }
        }
    }

    /// Where the record being parsed starts, after any empty lines.
    fn first_line(&self) -> u64 {
        let mut lines = self.lines;
        lines.pass(
            &self.raw[..self
                .raw
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .count()],
        );
        lines.line
    }

    fn refuse(&self, line: u64, what: &str, hint: &str) -> Error {
        Error::data(format!("{} line {line} {what}", self.path.display())).hint(hint)
    }

    fn invalid_text(&self, line: u64) -> Error {
        let hint = "Set source.encoding to the file's encoding, such as \"windows-1252\" or \"utf-16le\", or save it as UTF-8.";
        self.refuse(
            line,
            &format!("is not valid {} text", self.encoding.name()),
            hint,
        )
    }
}

impl Records for Delimited {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        let Some((length, width)) = self.parse_record()? else {
            return Ok(false);
        };
        let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let (blank_lines, raw) = self
            .raw
            .split_at(self.raw.iter().take_while(is_break).count());
        self.lines.pass(blank_lines);
        record.begin(self.lines.line);
        record.untrimmed_length = length;
        let has_quotes = self.source.quote != Some(Quote::None) && raw.contains(&b'"');
        self.lines.pass(if has_quotes {
            raw
        } else {
            &raw[raw.len().saturating_sub(2)..]
        });
        let has_line_end = matches!(raw.last(), Some(b'\r' | b'\n'));
        record.last_line = self.lines.line - u64::from(has_line_end);
        record.is_unterminated = !has_line_end && !raw.ends_with(b"\x1a");
        if record.last_line > record.line && self.source.quote.is_none() {
            record.cells_per_line = cells_per_line(raw, self.delimiter);
        }
        let text = str::from_utf8(&self.unquoted[..length])
            .ok()
            .filter(|text| self.encoding == UTF_8 || !text.contains(char::REPLACEMENT_CHARACTER));
        let text = text.ok_or_else(|| self.invalid_text(record.line))?;
        let (mut start, mut unread) = (0, raw);
        for &end in &self.ends[..width] {
            let mut cell = text
                .get(start..end)
                .ok_or_else(|| self.invalid_text(record.line))?;
            start = end;
            if has_quotes {
                let Some((written, quoting)) = first_cell(unread, self.delimiter) else {
                    let what = "has a quote that does not close at the end of a cell";
                    return Err(self.refuse(record.line, what, QUOTE_HINT));
                };
                match quoting {
                    Quoting::Whole if written.len() == unread.len() => {
                        record.is_unterminated = false
                    }
                    // The parser would drop these quotes.
                    Quoting::Partial => {
                        cell =
                            str::from_utf8(written).map_err(|_| self.invalid_text(record.line))?
                    }
                    _ => {}
                }
                unread = unread.get(written.len() + 1..).unwrap_or_default();
                // As typed by hand: a, "b"
                let spaced = cell
                    .strip_prefix(' ')
                    .filter(|_| self.text_cells.trim)
                    .map(str::trim);
                let inner = spaced.and_then(|cell| cell.strip_prefix('"')?.strip_suffix('"'));
                cell = inner.filter(|inner| !inner.contains('"')).unwrap_or(cell);
            }
            let cell = without_wrapping(cell);
            // NUL bytes are UTF-16 read as something else.
            if record.line == 1 && cell.contains('\0') {
                return Err(self.invalid_text(record.line));
            }
            record.push(&self.text_cells.value(cell));
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<()> {
        *self = Self::open(&self.path, &self.source, self.delimiter)?;
        Ok(())
    }
}

/// A cell without what the program that wrote it added.
#[inline]
fn without_wrapping(cell: &str) -> &str {
    fn unquoted(text: &str) -> Option<&str> {
        text.strip_prefix('"')?.strip_suffix('"')
    }
    match cell.as_bytes() {
        // bcp's empty string, and the end-of-file mark that `copy` appends.
        [0 | 0x1a] => "",
        // ="00123" keeps Excel from dropping the zeros.
        [b'=', ..] => unquoted(&cell[1..])
            .filter(|code| code.bytes().all(|byte| byte.is_ascii_digit()))
            .unwrap_or(cell),
        // Files joined end to end keep their byte-order marks.
        [0xef, 0xbb, 0xbf, ..] => unquoted(&cell[3..]).unwrap_or(&cell[3..]),
        _ => cell,
    }
}

enum Quoting {
    None,
    Whole,
    /// The cell goes on after its closing quote, as in `"Big" Al`.
    Partial,
}

/// The first cell of `raw`, as it is written. Gives none for a quote that never closes, or that a stray one closes
/// in the middle of a later line.
fn first_cell(raw: &[u8], delimiter: u8) -> Option<(&[u8], Quoting)> {
    let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
    let end_from = |start: usize| {
        start
            + raw[start..]
                .iter()
                .take_while(|byte| **byte != delimiter && !is_break(byte))
                .count()
    };
    if raw.first() != Some(&b'"') {
        return Some((&raw[..end_from(0)], Quoting::None));
    }
    let mut closed = 0;
    while raw.get(closed) == Some(&b'"') {
        closed += 2 + raw[closed + 1..].iter().position(|byte| *byte == b'"')?;
    }
    let written = &raw[..end_from(closed)];
    if written[closed..].trim_ascii().is_empty() {
        Some((written, Quoting::Whole))
    } else if written.iter().any(is_break) {
        None
    } else {
        Some((written, Quoting::Partial))
    }
}

/// How many cells each line would have if quotes were plain text, if that is the same for all.
fn cells_per_line(raw: &[u8], delimiter: u8) -> Option<usize> {
    let lines = raw
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .filter(|line| !line.is_empty());
    let mut widths = lines.map(|line| line.split(|byte| *byte == delimiter).count());
    let first = widths.next()?;
    widths.all(|width| width == first).then_some(first)
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let usual = [
            "utf-8",
            "utf-16le",
            "windows-1250",
            "windows-1251",
            "windows-1252",
            "iso-8859-15",
            "shift_jis",
            "gbk",
        ];
        Error::config(format!("unknown encoding \"{label}\""))
            .hint(suggest(label, usual))
            .at(&["source", "encoding"])
    })
}

/// Counts CRLF, LF and CR alike.
#[derive(Clone, Copy)]
struct LineCounter {
    line: u64,
    after_return: bool,
}

impl LineCounter {
    fn pass(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
        }
    }
}
