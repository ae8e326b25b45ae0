//! Finding the facts' key and date columns, and reading their cells as a load would.

use super::Options;
use crate::config::{Context, Source};
use crate::error::{Error, Result, all};
use crate::load::{Spec, history_time};
use crate::source::{Expected, Home, Reader, Wanted};
use crate::text::{counted, matches_loosely, same_name, suggest};
use crate::value::likeness::{ROUNDED_BY_EXCEL, is_rounded_by_excel};
use crate::value::{Cell, Row, Spellings, Ticks, Value};

/// The reader's messages name settings of a config, for which this command has flags.
const FLAGS: [&str; 12] = [
    "date_order",
    "decimal",
    "encoding",
    "header",
    "sheet",
    "range",
    "skip_footer",
    "quote",
    "short_rows",
    "first_year",
    "epoch",
    "zone",
];

pub struct Facts {
    /// For each key column, its place among the facts' columns. A constant has none.
    key_at: Vec<Option<usize>>,
    date: Option<(String, usize)>,
    /// The file's name, if they come from one.
    file: Option<String>,
    spellings: Spellings,
    trim: bool,
    nulls: Vec<String>,
}

/// Why a fact's cell cannot be looked up.
pub enum Unusable<'a> {
    Null(&'a str),
    Misfit(String),
}

impl Facts {
    /// `own` is the dimension's source, whose way of spelling values the facts are taken to share.
    pub fn open(
        spec: &Spec,
        own: &Source,
        options: &Options,
        context: Context<'_>,
        mut home: Home<'_>,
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
        let mut open = |optional: &[String]| {
            Reader::open(
                &source,
                Wanted {
                    names: &names,
                    optional,
                    only: false,
                },
                context,
                Some(home.again()),
            )
            .map_err(in_terms_of_flags)
        };
        let mut reader = open(&[])?;
        if reader.delimiter.is_some() {
            // A misplaced quote would alter its cell, so here it counts in every column.
            reader = open(&reader.columns)?;
        }
        let find = |name: &Option<String>, flag| {
            name.as_ref()
                .map(|name| position(name, &reader.columns, flag))
                .transpose()
        };
        let (key_at, date_at) = Error::both(
            all(key_names.iter().map(|name| find(name, "--key"))),
            find(&options.date, "--date"),
        )?;
        let expected = |at: usize| match key_at.iter().position(|key| *key == Some(at)) {
            _ if date_at == Some(at) => Expected::Time,
            Some(key) => Expected::of(&spec.keys()[key].column.ty),
            None => Expected::Unused,
        };
        reader
            .settle(expected, context.cancel)
            .map_err(in_terms_of_flags)?;
        reader.spellings.default_to(spec.clock);
        let is_file = source.file.is_some();
        let facts = Self {
            key_at,
            date: options.date.clone().zip(date_at),
            file: source.file,
            spellings: reader.spellings.clone(),
            trim: is_file && own.trim.unwrap_or(true),
            nulls: if is_file { own.nulls() } else { Vec::new() },
        };
        Ok((reader, facts))
    }

    /// Such as `sales.csv line 7`.
    pub fn place(&self, line: u64) -> String {
        self.file.as_ref().map_or_else(
            || format!("row {line} of the query"),
            |file| format!("{file} line {line}"),
        )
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
            let (given, name) = (
                || at.map_or(Value::Null, |at| self.value(row, at)),
                &mapped.column.name,
            );
            let spelling = at.map_or(&self.spellings.given, |at| self.spellings.of(at));
            match (mapped.column.ty.convert(given(), spelling), &mapped.default) {
                (Ok(Value::Text(text)), _) if is_rounded_by_excel(text.as_bytes()) => {
                    return Err(Unusable::Misfit(misfit_of(
                        name,
                        &given(),
                        ROUNDED_BY_EXCEL,
                    )));
                }
                (Ok(value), _) if !value.is_null() => value.pack(key),
                (Ok(_), Some(default)) if !default.is_null() => default.pack(key),
                (Ok(_), _) => return Err(Unusable::Null(name)),
                (Err(misfit), _) => {
                    return Err(Unusable::Misfit(misfit_of(name, &given(), &misfit.0)));
                }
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
        match history_time(
            &given,
            self.spellings.of(*at),
            spec.clock,
            column.ty.is_zoned(),
        ) {
            Ok(Some(time)) => Ok(Some(spec.markers.cut(time))),
            Ok(None) => Err(Unusable::Null(name)),
            Err(fault) => Err(Unusable::Misfit(misfit_of(name, &given, &fault))),
        }
    }

    /// The lines of spaces that a load's trimming makes empty.
    pub fn is_blank_line(&self, row: &Row<'_>) -> bool {
        let is_blank = |cell: Cell<'_>| {
            cell.is_null() || matches!(cell.value(), Value::Text(text) if text.trim().is_empty())
        };
        self.file.is_some() && row.clone().all(is_blank)
    }

    #[inline]
    fn value<'a>(&self, row: &Row<'a>, at: usize) -> Value<'a> {
        match row.clone().nth(at).unwrap_or(Cell::NULL).value() {
            Value::Text(std::borrow::Cow::Borrowed(text)) if self.file.is_some() => {
                match if self.trim { trimmed(text) } else { text } {
                    "" => Value::Blank,
                    text if self.nulls.iter().any(|null| null == text) => Value::Null,
                    text => Value::text(text),
                }
            }
            value => value,
        }
    }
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

fn misfit_of(name: &str, value: &Value<'_>, fault: &str) -> String {
    format!("{name} {} {}", value.quoted(), with_flags(fault))
}

/// For each key column, the name of the facts' column that holds it.
fn key_names(spec: &Spec, given: &[String]) -> Result<Vec<Option<String>>> {
    let mut names: Vec<Option<String>> = spec
        .keys()
        .iter()
        .map(|key| key.source_column.clone())
        .collect();
    let paired = |given: &String| {
        let (key, column) = given.split_once('=')?;
        let is_it = |name: &String| same_name(name, key.trim());
        let at = spec
            .keys()
            .iter()
            .position(|each| is_it(&each.column.name) || each.source_column.iter().any(is_it))?;
        Some((at, column.trim().to_string()))
    };
    let needed = names.iter().flatten().count();
    if let Some(pairs) = given.iter().map(paired).collect::<Option<Vec<_>>>() {
        pairs
            .into_iter()
            .for_each(|(at, column)| names[at] = Some(column));
    } else if given.len() == needed {
        names
            .iter_mut()
            .flatten()
            .zip(given)
            .for_each(|(name, given)| name.clone_from(given));
    } else {
        let keys: Vec<&str> = names.iter().flatten().map(String::as_str).collect();
        let message = format!(
            "--key names {}, and the key has {needed}: {}",
            counted(given.len() as u64, "column"),
            keys.join(", ")
        );
        return Err(Error::config(message)
            .hint("Name them all in that order, or each as in --key KEY=COLUMN."));
    }
    Ok(names)
}

fn position(name: &str, columns: &[String], flag: &str) -> Result<usize> {
    let names = columns.iter().map(String::as_str);
    match matches_loosely(name, names.clone())[..] {
        [at] => Ok(at),
        [] => Err(
            Error::config(format!("the facts have no column `{name}`")).hint(format!(
                "{}\nName the facts' column with {flag}.",
                suggest(name, names)
            )),
        ),
        [first, second, ..] => Err(Error::config(format!(
            "the facts have `{name}` twice, as columns {} and {}",
            first + 1,
            second + 1
        ))
        .hint("Rename or remove one of them.")),
    }
}

pub fn with_flags(text: &str) -> String {
    FLAGS.iter().fold(text.to_string(), |text, name| {
        let flag = format!("--{}", name.replace('_', "-"));
        text.replace(&format!("source.{name} ="), &flag)
            .replace(&format!("source.{name}"), &flag)
    })
}

pub fn in_terms_of_flags(mut error: Error) -> Error {
    for problem in &mut error.problems {
        problem.setting.clear();
        problem.message = with_flags(&problem.message);
        problem.hint = problem.hint.as_deref().map(with_flags);
    }
    error
}
