//! A file's data rows: those under its header, each as wide as it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::conventions::{Conventions, Expected};
use super::footer::{self, Footer, Look, Sums};
use super::furniture::{Furniture, Sort};
use super::layout::{Header, Layout};
use super::range::WithoutFooter;
use super::records::{Record, Records};
use super::{RawRow, RawSink, Stamp, Wanted};
use crate::choices::ShortRows;
use crate::config::Source;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::text::{before_inert, counted};
use crate::value::{Cell, Row, Spelling, Value};

/// So many rows have a say in the date order and the decimal mark, and more only while something is open.
const ROWS_VOTING: u64 = 10_000;

pub struct FileRows {
    pub columns: Vec<String>,
    pub delimiter: Option<char>,
    pub sheet: Option<String>,
    pub spelling: Spelling,
    pub stamp: Stamp,
    /// For each column, whether a fault in its cell rejects the row.
    pub is_wanted: Vec<bool>,
    path: PathBuf,
    records: Box<dyn Records>,
    header: Header,
    short_rows: ShortRows,
    looks_for_footer: bool,
    /// dimwiz wrote it, and so put an apostrophe before each formula.
    is_output: bool,
}

impl FileRows {
    pub fn open(path: &Path, source: &Source, wanted: Wanted<'_>) -> Result<Self> {
        let stamp = Stamp::of(path)?;
        let Layout {
            mut records,
            header,
            delimiter,
            sheet,
        } = Layout::find(path, source, wanted)?;
        if let Some(rows @ 1..) = source.skip_footer {
            records = Box::new(WithoutFooter::new(records, rows));
        }
        let is_output = is_output_header(&header.names);
        let name = |(name, number): (&String, usize)| match name.as_str() {
            "" => format!("Column{number}"),
            name if is_output => before_inert(name).to_string(),
            name => name.to_string(),
        };
        let columns: Vec<String> = header.names.iter().zip(1..).map(name).collect();
        Ok(Self {
            is_wanted: columns
                .iter()
                .map(|name| wanted.names.is_empty() || wanted.includes(name))
                .collect(),
            columns,
            delimiter,
            sheet,
            spelling: Spelling {
                semicolons: delimiter == Some(';'),
                ..super::spelling_of(source)?
            },
            stamp,
            path: path.to_path_buf(),
            records,
            header,
            short_rows: source.short_rows,
            looks_for_footer: source.skip_footer != Some(0),
            is_output,
        })
    }

    /// Each column's spelling, as the settings and the file's own cells give it.
    pub fn settle(&mut self, expected: &[Expected], cancel: &Cancel) -> Result<Vec<Spelling>> {
        let mut conventions =
            Conventions::new(expected, self.spelling, self.delimiter == Some(','));
        if expected.iter().all(|column| *column <= Expected::Text) {
            return Ok(conventions.spellings());
        }
        let mut rows = 0;
        // A row that cannot be read has its error when the rows are read for good.
        let _: Result<(), Error> = self.read(&mut |row| {
            if row.fault.is_none() {
                conventions.see(row.cells);
            }
            rows += 1;
            let is_done =
                rows % ROWS_VOTING == 0 && (cancel.is_cancelled() || !conventions.wants_more());
            Ok(if is_done {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        });
        cancel.check()?;
        Ok(conventions.spellings())
    }

    pub fn read(&mut self, sink: &mut RawSink<'_>) -> Result<()> {
        let mut furniture = self.restart()?;
        let mut footer = Footer::new(&self.columns);
        let mut record = Record::default();
        let mut held: Vec<(Record, Look)> = Vec::new();
        while let Some(sort) = self.next_row(&mut furniture, &mut record)? {
            let look = if self.looks_for_footer {
                footer.look_at(&record, sort == Sort::RowAfterGap)
            } else {
                Look::Data
            };
            let is_held = !matches!(look, Look::Data | Look::SecondTable);
            if !held.is_empty() && (!is_held || held.len() == footer::MOST_ROWS_HELD) {
                for (mut row, its_look) in held.drain(..) {
                    let doubt = match (its_look, look) {
                        (_, Look::SecondTable) => Some(footer::SECOND_TABLE),
                        (Look::LoneProse, _) => Some(footer::NOTE),
                        _ => None,
                    };
                    if self.pass(&mut row, doubt, sink)?.is_break() {
                        return Ok(());
                    }
                }
            }
            if is_held {
                held.push((record.clone(), look));
            } else if self
                .pass(
                    &mut record,
                    (look == Look::SecondTable).then_some(footer::SECOND_TABLE),
                    sink,
                )?
                .is_break()
            {
                return Ok(());
            }
        }
        self.pass_last_rows(held, sink)
    }

    /// No data follows these rows, so each is what it looks like, and so is all under a total.
    fn pass_last_rows(&mut self, rows: Vec<(Record, Look)>, sink: &mut RawSink<'_>) -> Result<()> {
        let first_total = rows.iter().find(|(_, look)| *look == Look::Total);
        let mut sums = first_total
            .map(|(total, _)| self.sums_above(total.line))
            .transpose()?;
        let mut is_under_total = false;
        for (mut row, look) in rows {
            if let Some(sums) = sums.as_mut().filter(|_| look == Look::Total) {
                is_under_total |= sums.is_total(&row);
                sums.add(&row);
            }
            let doubt = match look {
                Look::Note | Look::LoneProse => Some(footer::NOTE),
                _ => is_under_total.then_some(footer::TOTAL),
            };
            if self.pass(&mut row, doubt, sink)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn sums_above(&mut self, line: u64) -> Result<Sums> {
        let mut furniture = self.restart()?;
        let mut sums = Sums::new(self.columns.len(), self.spelling);
        let mut record = Record::default();
        while self.next_row(&mut furniture, &mut record)?.is_some() && record.line < line {
            sums.add(&record);
        }
        Ok(sums)
    }

    fn restart(&mut self) -> Result<Furniture> {
        self.records.rewind()?;
        Ok(Furniture::new(
            &self.header.names,
            self.header.record.as_ref(),
        ))
    }

    #[inline]
    fn next_row(&mut self, furniture: &mut Furniture, record: &mut Record) -> Result<Option<Sort>> {
        while self.records.next(record)? {
            match furniture.sort(record, &self.path)? {
                Sort::Furniture => {}
                sort => return Ok(Some(sort)),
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
        if record.width != self.columns.len() || self.is_output {
            let mut cells = Vec::new();
            for cell in Row(&record.cells)
                .chain(std::iter::repeat(Cell::BLANK))
                .take(self.columns.len())
            {
                match cell.value() {
                    Value::Text(text) if self.is_output => {
                        Value::text(before_inert(&text)).pack(&mut cells)
                    }
                    _ => cells.extend_from_slice(cell.bytes()),
                }
            }
            record.cells = cells;
        }
        let open_cells = if record.is_unterminated {
            (record.width - 1..self.columns.len()).collect()
        } else {
            Vec::new()
        };
        sink(RawRow {
            line: record.line,
            cells: Row(&record.cells),
            fault,
            open_cells,
        })
    }

    fn fault(&self, record: &Record) -> Option<String> {
        let named_width = self
            .header
            .record
            .as_ref()
            .map_or(self.columns.len(), |header| header.filled_width);
        if record
            .cells_per_line
            .is_some_and(|cells| (named_width..=self.columns.len()).contains(&cells))
        {
            return Some(format!(
                "a quote runs on to line {}, over lines that each look like a row; \
                 set source.quote to \"none\" if quotes are plain text, or to '\"' if this is one row",
                record.last_line
            ));
        }
        let is_short = record.width < named_width && self.short_rows == ShortRows::Reject;
        if is_short || record.filled_width > self.columns.len() {
            let remedy = if is_short {
                "; source.short_rows = \"null\" fills the rest, and source.skip_footer drops a footer"
            } else {
                ""
            };
            let cells = counted(record.width as u64, "cell");
            return Some(format!(
                "the row has {cells}, and the header has {}{remedy}",
                self.columns.len()
            ));
        }
        let (at, fault) = record
            .faults
            .iter()
            .find(|(at, _)| self.is_wanted.get(*at) == Some(&true))?;
        Some(format!("{} {fault}", self.columns[*at]))
    }
}

/// By the columns that dimwiz adds: to an output's file, to `missing.csv`, to `late.csv` and to an export.
fn is_output_header(names: &[String]) -> bool {
    let names: Vec<&str> = names
        .iter()
        .map(|name| name.strip_prefix("dimwiz_").unwrap_or(name))
        .collect();
    names.contains(&"reason") && (names.contains(&"line") || names.ends_with(&["reason"]))
        || names.ends_with(&["surrogate_key", "line"])
}
