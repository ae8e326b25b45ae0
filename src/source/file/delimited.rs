//! CSV and its relatives.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use csv_core::ReadRecordResult;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::{Input, TextFile};
use super::quoting::{
    Quoting, cells_per_line, first_cell, is_line_break, without_spaced_quotes, without_wrapping,
};
use super::records::{MAX_CELLS, MAX_ROW_BYTES, Record, Records, TextCells};
use crate::choices::Quote;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::text::suggest;

const QUOTE_HINT: &str = "Close the quote; one inside a quoted cell is written twice. \
                          If this file's quotes are plain text, set source.quote = \"none\".";

pub struct Delimited {
    file: TextFile,
    source: Source,
    input: Input,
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

/// How much of `unquoted` and of `ends` a record fills.
#[derive(Clone, Copy, Default)]
struct Parsed {
    bytes: usize,
    cells: usize,
}

impl Delimited {
    pub fn open(path: &Path, source: &Source, delimiter: u8) -> Result<Self> {
        let (file, bytes) = TextFile::open(path)?;
        let configured = source.encoding.as_deref().map(encoding_named).transpose()?;
        let encoding = match Encoding::for_bom(bytes.buffer()) {
            Some((marked, _)) => marked,
            None => configured.unwrap_or(UTF_8),
        };
        // UTF-8 passes undecoded, so that an invalid byte shows as such on its line.
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding((encoding != UTF_8).then_some(encoding))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Self {
            file,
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

    /// Takes a line without quotes that is whole in the buffer, as most are, which only has to be
    /// split. Gives false, and takes nothing, for any other.
    #[inline]
    fn split_line(&mut self, record: &mut Record) -> bool {
        let (empty_lines, rest) = split_empty_lines(self.input.buffer());
        let Some(end) = memchr::memchr3(b'\n', b'\r', b'"', rest) else {
            return false;
        };
        // The parser has the checks for the first line, and for one that may have too many cells.
        if rest[end] == b'"' || self.lines.line == 1 || end >= MAX_CELLS {
            return false;
        }
        let Some(line) = self.decoded(&rest[..end]) else {
            return false;
        };
        self.lines.pass(empty_lines);
        record.begin(self.lines.line);
        // What stands between them parts a return from a line feed.
        self.lines.after_return = false;
        self.lines.pass(&rest[end..=end]);

        if let Some(unsplit) = record.push_plain(line, self.delimiter, &self.text_cells) {
            for cell in unsplit.split(char::from(self.delimiter)) {
                record.push(&self.text_cells.value(without_wrapping(cell)));
            }
        }
        record.untrimmed_length = line.len() + 1 - record.width;
        self.input.consume(empty_lines.len() + end + 1);
        true
    }

    fn parse_record(&mut self) -> Result<Option<Parsed>> {
        let mut parsed = Parsed::default();
        self.raw.clear();
        loop {
            let input = self
                .input
                .fill_buf()
                .map_err(|cause| self.file.unreadable(cause))?;
            let (result, read, written, ended) = self.parser.read_record(
                input,
                &mut self.unquoted[parsed.bytes..],
                &mut self.ends[parsed.cells..],
            );
            self.raw.extend_from_slice(&input[..read]);
            self.input.consume(read);
            parsed.bytes += written;
            parsed.cells += ended;
            if self.raw.len() > MAX_ROW_BYTES {
                let what = "starts a row of more than 64 MiB, as an unclosed quote does";
                return Err(self.refuse(self.first_line(), what, QUOTE_HINT));
            }
            if parsed.cells > MAX_CELLS {
                let hint = "Check that the file has its line breaks, \
                            and set source.delimiter if it is unusual.";
                return Err(self.refuse(self.first_line(), "has more than 16,384 cells", hint));
            }
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.unquoted.resize(self.unquoted.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => return Ok(Some(parsed)),
                ReadRecordResult::End => return Ok(None),
            }
        }
    }

    /// Where the record being parsed starts, after any empty lines.
    fn first_line(&self) -> u64 {
        let mut lines = self.lines;
        lines.pass(split_empty_lines(&self.raw).0);
        lines.line
    }

    /// Starts the record, at the lines that it covers. Gives whether it has quotes.
    #[inline]
    fn begin(&mut self, record: &mut Record) -> bool {
        let (empty_lines, raw) = split_empty_lines(&self.raw);
        self.lines.pass(empty_lines);
        record.begin(self.lines.line);

        let has_quotes = self.source.quote != Some(Quote::None) && raw.contains(&b'"');
        // Without quotes, a line can break only at the record's end.
        let first_break = if has_quotes {
            0
        } else {
            raw.len().saturating_sub(2)
        };
        self.lines.pass(&raw[first_break..]);

        let has_line_end = raw.last().is_some_and(is_line_break);
        record.last_line = self.lines.line - u64::from(has_line_end);
        record.is_unterminated = !has_line_end && !raw.ends_with(b"\x1a");
        if record.last_line > record.line && self.source.quote.is_none() {
            record.cells_per_line = cells_per_line(raw, self.delimiter);
        }
        has_quotes
    }

    #[inline]
    fn push_cells(&self, record: &mut Record, parsed: Parsed, has_quotes: bool) -> Result<()> {
        let Some(text) = self.decoded(&self.unquoted[..parsed.bytes]) else {
            return Err(self.invalid_text(record.line));
        };
        let (_, mut unread) = split_empty_lines(&self.raw);
        let mut start = 0;
        for &end in &self.ends[..parsed.cells] {
            let Some(mut cell) = text.get(start..end) else {
                return Err(self.invalid_text(record.line));
            };
            start = end;
            if has_quotes {
                cell = self.check_quotes(cell, &mut unread, record)?;
            }
            let cell = without_wrapping(cell);
            // NUL bytes are UTF-16 read as something else.
            if record.line == 1 && cell.contains('\0') {
                return Err(self.invalid_text(record.line));
            }
            record.push(&self.text_cells.value(cell));
        }
        Ok(())
    }

    /// Compares a parsed cell with how it is written at the start of `unread`, and moves past it.
    #[inline]
    fn check_quotes<'a>(
        &self,
        mut cell: &'a str,
        unread: &mut &'a [u8],
        record: &mut Record,
    ) -> Result<&'a str> {
        let Some((written, quoting)) = first_cell(unread, self.delimiter) else {
            let what = "has a quote that does not close at the end of a cell";
            return Err(self.refuse(record.line, what, QUOTE_HINT));
        };
        match quoting {
            // Its closing quote shows that the file's last cell is whole.
            Quoting::Whole if written.len() == unread.len() => record.is_unterminated = false,
            // The parser would drop these quotes.
            Quoting::Partial => {
                cell = str::from_utf8(written).map_err(|_| self.invalid_text(record.line))?
            }
            Quoting::Whole | Quoting::None => {}
        }
        *unread = unread.get(written.len() + 1..).unwrap_or_default();
        if self.text_cells.trim {
            cell = without_spaced_quotes(cell);
        }
        Ok(cell)
    }

    /// Gives none for bytes that are not text in the file's encoding.
    #[inline]
    fn decoded<'a>(&self, bytes: &'a [u8]) -> Option<&'a str> {
        let text = str::from_utf8(bytes).ok()?;
        let has_replaced = self.encoding != UTF_8 && text.contains(char::REPLACEMENT_CHARACTER);
        (!has_replaced).then_some(text)
    }

    fn refuse(&self, line: u64, what: &str, hint: &str) -> Error {
        Error::data(format!("{} line {line} {what}", self.file.path.display())).hint(hint)
    }

    fn invalid_text(&self, line: u64) -> Error {
        let what = format!("is not valid {} text", self.encoding.name());
        let hint = "Set source.encoding to the file's encoding, such as \"windows-1252\" or \
                    \"utf-16le\", or save it as UTF-8.";
        self.refuse(line, &what, hint)
    }
}

impl Records for Delimited {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        if self.split_line(record) {
            return Ok(true);
        }
        let Some(parsed) = self.parse_record()? else {
            return Ok(false);
        };
        let has_quotes = self.begin(record);
        record.untrimmed_length = parsed.bytes;
        self.push_cells(record, parsed, has_quotes)?;
        Ok(true)
    }

    fn rewind(&mut self) -> Result<()> {
        *self = Self::open(&self.file.path, &self.source, self.delimiter)?;
        Ok(())
    }

    /// A gzip file's checksum is at its end.
    fn check_rest(&mut self) -> Result<()> {
        if self.file.is_packed {
            io::copy(&mut self.input, &mut io::sink())
                .map_err(|cause| self.file.unreadable(cause))?;
        }
        Ok(())
    }
}

/// The line breaks before a record, and the record.
#[inline]
fn split_empty_lines(raw: &[u8]) -> (&[u8], &[u8]) {
    raw.split_at(raw.iter().take_while(|byte| is_line_break(byte)).count())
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each record, and then the error if there is one.
    fn records(path: &Path, source: &Source, splits_lines: bool) -> Vec<String> {
        let mut file = Delimited::open(path, source, b',').unwrap();
        // No line is whole in so small a buffer.
        if !splits_lines {
            file.input = BufReader::with_capacity(1, Box::new(file.input));
        }
        let mut record = Record::default();
        let mut records = Vec::new();
        loop {
            match file.next(&mut record) {
                Ok(true) => records.push(format!("{record:?}")),
                Ok(false) => return records,
                Err(error) => return [records, vec![error.to_string()]].concat(),
            }
        }
    }

    fn piece() -> impl Strategy<Value = Vec<u8>> {
        let mut pieces = "a|bc|é|,|,|,|\n|\n|\r\n|\r| |\"|NULL|=|\0|\x1a|\u{feff}|\u{a0}"
            .split('|')
            .map(Vec::from)
            .collect::<Vec<_>>();
        pieces.extend([vec![b'x'; 223], vec![0xFF]]);
        prop::sample::select(pieces)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(3_000)
        })]

        #[test]
        fn a_split_line_is_read_as_the_parser_reads_it(
            pieces in prop::collection::vec(piece(), 0..24),
            trim: bool,
        ) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, [b"code,name\r".to_vec(), pieces.concat()].concat()).unwrap();
            let source = Source {
                trim: Some(trim),
                ..Source::default()
            };
            prop_assert_eq!(
                records(file.path(), &source, true),
                records(file.path(), &source, false)
            );
        }
    }
}
