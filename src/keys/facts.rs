//! Opening the facts, and reading their key and date cells as a load would.

use super::columns::{key_names, position};
use super::flags::{in_terms_of_flags, with_flags};
use super::options::Options;
use crate::config::{Context, Source};
use crate::dimension::{Spec, history_time};
use crate::error::{Error, Result, all};
use crate::source::{DimensionDatabase, Expected, FileNames, Reader, Wanted};
use crate::value::likeness::{ROUNDED_BY_EXCEL, is_rounded_by_excel};
use crate::value::{Cell, Row, Spellings, Ticks, Value};

pub struct Facts {
    /// For each key column, its place among the facts' columns. A constant has none.
    key_at: Vec<Option<usize>>,
    date: Option<(String, usize)>,
    /// The file's name, if they come from one.
    file: Option<String>,
    files: FileNames,
    /// Whether they are cells of a delimited file or a workbook, which need cleaning.
    is_written: bool,
    spellings: Spellings,
    trim: bool,
    nulls: Vec<String>,
}

/// Why a fact's cell cannot be looked up.
pub enum Unusable<'a> {
    Null(&'a str),
    Invalid(String),
}

impl Facts {
    /// `own` is the dimension's source, whose way of spelling values the facts are taken to share.
    pub fn open(
        spec: &Spec,
        own: &Source,
        options: &Options,
        context: Context<'_>,
        dimension_database: DimensionDatabase<'_>,
    ) -> Result<(Reader, Self)> {
        let key_names = key_names(spec, &options.keys)?;
        let names: Vec<String> = key_names
            .iter()
            .flatten()
            .chain(&options.date)
            .cloned()
            .collect();
        let source = Source {
            // The cells are copied as they are, and only the key and the date are cleaned.
            trim: Some(false),
            null: Some(Vec::new()),
            first_year: options.facts.first_year.or(own.first_year),
            epoch: options.facts.epoch.or(own.epoch),
            zone: options.facts.zone.clone().or(own.zone.clone()),
            date_order: options.facts.date_order.or(own.date_order),
            decimal: options.facts.decimal.or(own.decimal),
            ..options.facts.clone()
        };
        let mut reader =
            open_reader(&source, &names, context, dimension_database).map_err(in_terms_of_flags)?;
        let columns = &reader.columns;
        let key_at = all(key_names
            .iter()
            .map(|name| position(name.as_deref(), columns, "--key")));
        let date_at = position(options.date.as_deref(), columns, "--date");
        let (key_at, date_at) = Error::both(key_at, date_at)?;
        reader
            .settle(|at| expected(spec, &key_at, date_at, at), context.cancel)
            .map_err(in_terms_of_flags)?;
        reader.spellings.default_to(spec.clock);
        let is_written = !reader.is_typed();
        let facts = Self {
            key_at,
            date: options.date.clone().zip(date_at),
            file: source.file,
            files: reader.file_names(),
            is_written,
            spellings: reader.spellings.clone(),
            trim: is_written && own.trim.unwrap_or(true),
            nulls: if is_written { own.nulls() } else { Vec::new() },
        };
        Ok((reader, facts))
    }

    /// Such as `sales.csv line 7`.
    pub fn place(&self, line: u64) -> String {
        match &self.file {
            Some(file) => self.files.place_in(file, line),
            None => format!("row {line} of the query"),
        }
    }

    /// Replaces `key` with the fact's key cells, in their columns' types.
    #[inline]
    pub fn key<'a>(
        &self,
        spec: &'a Spec,
        row: &Row<'_>,
        key: &mut Vec<u8>,
    ) -> Result<(), Unusable<'a>> {
        key.clear();
        for (mapped, at) in spec.keys().iter().zip(&self.key_at) {
            let name = &mapped.column.name;
            let spelling = at.map_or(&self.spellings.given, |at| self.spellings.of(at));
            let value = match mapped.column.ty.convert(self.key_value(row, *at), spelling) {
                Ok(Value::Text(text)) if is_rounded_by_excel(text.as_bytes()) => {
                    return Err(invalid(name, &self.key_value(row, *at), ROUNDED_BY_EXCEL));
                }
                Ok(value) => value,
                Err(why) => return Err(invalid(name, &self.key_value(row, *at), &why.0)),
            };
            match &mapped.default {
                _ if !value.is_null() => value.pack(key),
                Some(default) if !default.is_null() => default.pack(key),
                _ => return Err(Unusable::Null(name)),
            }
        }
        Ok(())
    }

    /// The fact's time as the history columns count it, if it is asked for and they exist.
    #[inline]
    pub fn time(&self, spec: &Spec, row: &Row<'_>) -> Result<Option<Ticks>, Unusable<'_>> {
        let (Some((name, at)), Some(column)) = (&self.date, spec.markers.dating_column()) else {
            return Ok(None);
        };
        let given = self.value(row, *at);
        let spelling = self.spellings.of(*at);
        match history_time(&given, spelling, spec.clock, column.ty.is_zoned()) {
            Ok(Some(time)) => Ok(Some(spec.markers.cut(time))),
            Ok(None) => Err(Unusable::Null(name)),
            Err(fault) => Err(invalid(name, &given, &fault)),
        }
    }

    /// The lines of spaces that a load's trimming makes empty.
    pub fn is_blank_line(&self, row: &Row<'_>) -> bool {
        self.is_written && row.clone().all(is_blank)
    }

    /// A constant has no column, and so takes its default.
    #[inline]
    fn key_value<'a>(&self, row: &Row<'a>, at: Option<usize>) -> Value<'a> {
        at.map_or(Value::Null, |at| self.value(row, at))
    }

    #[inline]
    fn value<'a>(&self, row: &Row<'a>, at: usize) -> Value<'a> {
        match row.clone().nth(at).unwrap_or(Cell::NULL).value() {
            Value::Text(std::borrow::Cow::Borrowed(text)) if self.is_written => {
                let text = if self.trim { trimmed(text) } else { text };
                match text {
                    "" => Value::Blank,
                    text if self.nulls.iter().any(|null| null == text) => Value::Null,
                    text => Value::text(text),
                }
            }
            value => value,
        }
    }
}

fn open_reader(
    source: &Source,
    names: &[String],
    context: Context<'_>,
    mut dimension_database: DimensionDatabase<'_>,
) -> Result<Reader> {
    let wanted = Wanted {
        names,
        optional: &[],
        only: false,
    };
    let reader = Reader::open(source, wanted, context, Some(dimension_database.reborrow()))?;
    if reader.delimiter.is_none() {
        return Ok(reader);
    }
    // A misplaced quote would alter its cell, so here it counts in every column.
    let wanted = Wanted {
        optional: &reader.columns,
        ..wanted
    };
    Reader::open(source, wanted, context, Some(dimension_database))
}

/// What the facts' column `at` must hold.
fn expected(spec: &Spec, key_at: &[Option<usize>], date_at: Option<usize>, at: usize) -> Expected {
    if date_at == Some(at) {
        return Expected::Time;
    }
    match key_at.iter().position(|key| *key == Some(at)) {
        Some(key) => Expected::of(&spec.keys()[key].column.ty),
        None => Expected::Unused,
    }
}

#[inline]
fn is_blank(cell: Cell<'_>) -> bool {
    cell.is_null() || matches!(cell.value(), Value::Text(text) if text.trim().is_empty())
}

/// Also of the quotes in `a, "b"`, as typed by hand.
fn trimmed(text: &str) -> &str {
    let quoted = text
        .strip_prefix(' ')
        .and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
    quoted
        .filter(|inner| !inner.contains('"'))
        .unwrap_or(text)
        .trim()
}

fn invalid(name: &str, value: &Value<'_>, fault: &str) -> Unusable<'static> {
    Unusable::Invalid(format!("{name} {} {}", value.quoted(), with_flags(fault)))
}
