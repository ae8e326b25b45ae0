//! A file's data rows: those under its header, each as wide as it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::boilerplate::{Boilerplate, RecordKind};
use super::conventions::Conventions;
use super::footer::{self, Appearance, Footer};
use super::layout::{Header, Layout};
use super::range::WithoutFooter;
use super::records::{Record, Records};
use super::snapshot::file_metadata;
use super::totals::Sums;
use crate::choices::ShortRows;
use crate::config::Source;
use crate::error::Result;
use crate::progress::Cancel;
use crate::source::spelling::spelling_of;
use crate::source::{Expected, RawRow, RawSink, Wanted};
use crate::text::{counted, unescape_formula};
use crate::value::{Cell, Row, Spelling, Value};

pub struct FileRows {
    pub columns: Vec<String>,
    pub delimiter: Option<char>,
    pub sheet: Option<String>,
    spelling: Spelling,
    /// For each column, whether a fault in its cell rejects the row.
    pub is_wanted: Vec<bool>,
    path: PathBuf,
    records: Box<dyn Records>,
    header: Header,
    short_rows: ShortRows,
    looks_for_footer: bool,
    /// dimwiz wrote it, and so put an apostrophe before each formula.
    has_escaped_formulas: bool,
}

/// A row that may be part of a footer, which shows only in what follows it.
struct HeldRow {
    record: Record,
    appearance: Appearance,
}

impl FileRows {
    pub fn open(path: &Path, source: &Source, wanted: Wanted<'_>) -> Result<Self> {
        file_metadata(path)?;
        let Layout {
            mut records,
            header,
            delimiter,
            sheet,
        } = Layout::find(path, source, wanted)?;
        if let Some(rows @ 1..) = source.skip_footer {
            records = Box::new(WithoutFooter::new(records, rows));
        }
        let has_escaped_formulas = is_written_by_dimwiz(&header.names);
        let columns = column_names(&header, has_escaped_formulas);
        let is_wanted = columns
            .iter()
            .map(|name| wanted.names.is_empty() || wanted.includes(name))
            .collect();
        Ok(Self {
            is_wanted,
            columns,
            delimiter,
            sheet,
            spelling: Spelling {
                semicolons: delimiter == Some(';'),
                ..spelling_of(source)?
            },
            path: path.to_path_buf(),
            records,
            header,
            short_rows: source.short_rows,
            looks_for_footer: source.skip_footer != Some(0),
            has_escaped_formulas,
        })
    }

    /// Each column's spelling, as the settings and the file's own cells give it.
    pub fn settle(&mut self, expected: &[Expected], cancel: &Cancel) -> Result<Vec<Spelling>> {
        Ok(self.conventions(expected, cancel)?.spellings())
    }

    pub fn conventions(&mut self, expected: &[Expected], cancel: &Cancel) -> Result<Conventions> {
        let is_comma_delimited = self.delimiter == Some(',');
        Conventions::gather(
            expected,
            self.spelling,
            is_comma_delimited,
            cancel,
            |sink| self.read(sink),
        )
    }

    pub fn read(&mut self, sink: &mut RawSink<'_>) -> Result<()> {
        let mut boilerplate = self.restart()?;
        let mut footer = Footer::new(&self.columns);
        let mut record = Record::default();
        let mut held = Vec::new();
        while let Some(kind) = self.next_row(&mut boilerplate, &mut record)? {
            let appearance = if self.looks_for_footer {
                footer.look_at(&record, kind == RecordKind::RowAfterGap)
            } else {
                Appearance::Data
            };
            let may_be_footer = !matches!(appearance, Appearance::Data | Appearance::SecondTable);
            let ends_holding = !may_be_footer || held.len() == footer::MOST_ROWS_HELD;
            if !held.is_empty()
                && ends_holding
                && self.release(&mut held, appearance, sink)?.is_break()
            {
                return Ok(());
            }
            if may_be_footer {
                held.push(HeldRow {
                    record: record.clone(),
                    appearance,
                });
                continue;
            }
            let doubt = (appearance == Appearance::SecondTable).then_some(footer::SECOND_TABLE);
            if self.pass(&mut record, doubt, sink)?.is_break() {
                return Ok(());
            }
        }
        self.pass_last_rows(held, sink)
    }

    /// Passes on the rows that were held, once another is known to follow them.
    fn release(
        &self,
        held: &mut Vec<HeldRow>,
        following: Appearance,
        sink: &mut RawSink<'_>,
    ) -> Result<ControlFlow<()>> {
        for mut row in held.drain(..) {
            let doubt = match (row.appearance, following) {
                (_, Appearance::SecondTable) => Some(footer::SECOND_TABLE),
                (Appearance::LoneProse, _) => Some(footer::NOTE),
                _ => None,
            };
            if self.pass(&mut row.record, doubt, sink)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// No data follows these rows, so each is what it looks like, and so is all under a total.
    fn pass_last_rows(&mut self, rows: Vec<HeldRow>, sink: &mut RawSink<'_>) -> Result<()> {
        let first_total = self.first_total(&rows)?;
        for (at, mut row) in rows.into_iter().enumerate() {
            let doubt = match row.appearance {
                Appearance::Note | Appearance::LoneProse => Some(footer::NOTE),
                _ if first_total.is_some_and(|total| total <= at) => Some(footer::TOTAL),
                _ => None,
            };
            if self.pass(&mut row.record, doubt, sink)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The position of the first row that looks like a total, and that the figures bear out.
    fn first_total(&mut self, rows: &[HeldRow]) -> Result<Option<usize>> {
        let mut candidates = rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row.appearance == Appearance::Total)
            .peekable();
        let Some((_, first)) = candidates.peek() else {
            return Ok(None);
        };
        let mut sums = self.sums_above(first.record.line)?;
        for (at, row) in candidates {
            if sums.is_total(&row.record) {
                return Ok(Some(at));
            }
            sums.add(&row.record);
        }
        Ok(None)
    }

    fn sums_above(&mut self, line: u64) -> Result<Sums> {
        let mut boilerplate = self.restart()?;
        let mut sums = Sums::new(self.columns.len(), self.spelling);
        let mut record = Record::default();
        while self.next_row(&mut boilerplate, &mut record)?.is_some() && record.line < line {
            sums.add(&record);
        }
        Ok(sums)
    }

    fn restart(&mut self) -> Result<Boilerplate> {
        self.records.rewind()?;
        Ok(Boilerplate::new(
            &self.header.names,
            self.header.record.as_ref(),
        ))
    }

    #[inline]
    fn next_row(
        &mut self,
        boilerplate: &mut Boilerplate,
        record: &mut Record,
    ) -> Result<Option<RecordKind>> {
        while self.records.next(record)? {
            let kind = boilerplate.classify(record, &self.path)?;
            if kind != RecordKind::Boilerplate {
                return Ok(Some(kind));
            }
        }
        Ok(None)
    }

    #[inline]
    fn pass(
        &self,
        record: &mut Record,
        doubt: Option<&str>,
        sink: &mut RawSink<'_>,
    ) -> Result<ControlFlow<()>> {
        let fault = doubt.map(String::from).or_else(|| self.fault(record));
        if record.width != self.columns.len() || self.has_escaped_formulas {
            record.cells = self.normalized(Row(&record.cells));
        }
        let mut row = RawRow::new(record.line, Row(&record.cells));
        row.fault = fault;
        if record.is_unterminated {
            row.unterminated_cells
                .extend(record.width - 1..self.columns.len());
        }
        sink(row)
    }

    /// One cell for each column, with no formula escaped.
    fn normalized(&self, row: Row<'_>) -> Vec<u8> {
        let mut cells = Vec::new();
        let padded = row.chain(std::iter::repeat(Cell::BLANK));
        for cell in padded.take(self.columns.len()) {
            match cell.value() {
                Value::Text(text) if self.has_escaped_formulas => {
                    Value::text(unescape_formula(&text)).pack(&mut cells)
                }
                _ => cells.extend_from_slice(cell.bytes()),
            }
        }
        cells
    }

    fn fault(&self, record: &Record) -> Option<String> {
        let width = self.columns.len();
        let named_width = match &self.header.record {
            Some(header) => header.filled_width,
            None => width,
        };
        if let Some(cells) = record.cells_per_line
            && (named_width..=width).contains(&cells)
        {
            return Some(format!(
                "a quote runs on to line {}, over lines that each look like a row; \
                 set source.quote to \"none\" if quotes are plain text, or to '\"' if this is one row",
                record.last_line
            ));
        }
        if record.width < named_width && self.short_rows == ShortRows::Reject {
            return Some(format!(
                "{}; source.short_rows = \"null\" fills the rest, and source.skip_footer drops a footer",
                wrong_width(record, width)
            ));
        }
        if record.filled_width > width {
            return Some(wrong_width(record, width));
        }
        let (at, fault) = record
            .faults
            .iter()
            .find(|(at, _)| self.is_wanted.get(*at) == Some(&true))?;
        Some(format!("{} {fault}", self.columns[*at]))
    }
}

fn wrong_width(record: &Record, width: usize) -> String {
    let cells = counted(record.width as u64, "cell");
    format!("the row has {cells}, and the header has {width}")
}

fn column_names(header: &Header, has_escaped_formulas: bool) -> Vec<String> {
    let numbered = header.names.iter().zip(1..);
    numbered
        .map(|(name, number)| match name.as_str() {
            "" => format!("Column{number}"),
            name if has_escaped_formulas => unescape_formula(name).to_string(),
            name => name.to_string(),
        })
        .collect()
}

/// By the columns that dimwiz adds: to an output's file, to `missing.csv`, to `late.csv` and to an
/// export.
fn is_written_by_dimwiz(names: &[String]) -> bool {
    let names: Vec<&str> = names
        .iter()
        .map(|name| name.strip_prefix("dimwiz_").unwrap_or(name))
        .collect();
    (names.contains(&"reason") && names.contains(&"line"))
        || names.ends_with(&["reason"])
        || names.ends_with(&["surrogate_key", "line"])
        || names.ends_with(&["surrogate_key", "line", "file"])
}
