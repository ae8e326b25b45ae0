//! A source that is compared where it is, in the dimension's database.

use itertools::Itertools;

use super::comparison::Sieved;
use super::sieve::{Sieve, count};
use crate::choices::Role;
use crate::database::clauses::rtrim_if;
use crate::database::{Column, Database, Dialect, Query, SqlType};
use crate::dimension::{Mapped, source_position};
use crate::error::Result;
use crate::load::pipeline::consume_in_batches;
use crate::load::read::batches::Batch;
use crate::load::read::{Converter, LookupResults, append};
use crate::load::rows::SourceRows;
use crate::load::sql::conversion::holds_all_of;
use crate::load::sql::source::{FromClause, converted};
use crate::load::sql::terms::{NEVER, Terms, any, bit, list};
use crate::memory::MemoryWatch;
use crate::progress::Progress;
use crate::rules::Attribute;
use crate::source::Reader;
use crate::value::{ColumnType, Kind, TextType};

/// Fails where the rows have to be staged; with the reason, where a user would not expect that.
/// `line` is the SQL of a row's line.
pub fn source(terms: Terms<'_>, reader: &Reader, line: &str) -> Result<Sieved, Option<String>> {
    let Terms { spec, dialect } = terms;
    // Within the process, staging costs no network, and reads every spelling of a value.
    if dialect.is_embedded() {
        return Err(None);
    }
    let query = reader.query_beside_dimension().ok_or(None)?;
    let from = FromClause::new(terms, reader, query)?;
    if !from.names.iter().all_unique() || from.names.len() > dialect.max_columns() {
        return Err(Some(
            "it has too many columns, or two of the same name".into(),
        ));
    }
    let mut values = Vec::new();
    let mut doubts = Vec::new();
    for (at, mapped) in spec.mapped.iter().enumerate() {
        let column = &mapped.column;
        let converted = converted(terms, reader, &from.names, mapped)?;
        check_exact(reader, mapped, &spec.rules.attributes[at])?;
        let faults = converted.faults.into_iter().map(|(when, _)| when);
        doubts.extend(faults.filter(|when| when != NEVER));
        if mapped.source_column.is_some() {
            doubts.extend(dialect.may_be_unreadable(&converted.value, &column.ty));
        }
        if mapped.role == Role::Key || mapped.role.is_tracked() {
            values.push(format!(
                "{} AS c{at}",
                dialect.collated(&converted.value, column)
            ));
        }
    }
    let compared = format!(
        "SELECT {},\n  {} AS doubt\nFROM {}",
        values.join(",\n  "),
        bit(any(doubts)),
        from.sql
    );

    let mut kept = values[..spec.key_count].to_vec();
    let mut kept_columns = Vec::new();
    for (at, (name, ty)) in from.names.iter().zip(&reader.types).enumerate() {
        let ty = ty.as_ref().ok_or(None)?;
        let column = Column::new(format!("r{at}"), holder_of(dialect, ty));
        let is_padded = matches!(&ty.kind, Kind::Text(text) if text.padded);
        let value = rtrim_if(is_padded, &terms.cast(format!("q.{name}"), &column.ty));
        kept.push(format!("{value} AS {}", column.name));
        kept_columns.push(column);
    }
    Ok(Sieved {
        compared: Query::with_parameters(compared, query.parameters.clone()),
        kept: format!("SELECT {line} AS line, {}\nFROM {}", list(kept), from.sql),
        kept_columns,
        staged_rows: None,
    })
}

/// A type that a temporary table can have, and that gives the values back as the source would.
fn holder_of(dialect: Dialect, ty: &ColumnType) -> ColumnType {
    match ty.kind {
        Kind::Text(_) | Kind::Structured(_) | Kind::Other { binary: false } => {
            ColumnType::new(dialect.text_type(), Kind::Text(TextType::default()))
        }
        Kind::Bytes { .. } | Kind::Other { binary: true } => {
            let kind = Kind::Bytes {
                max: None,
                padded: false,
            };
            ColumnType::new(dialect.type_name(SqlType::Bytes(None)), kind)
        }
        _ => ty.clone(),
    }
}

/// Reads [`Sieve::passed_rows`], and converts them as any source's.
pub fn fetch(
    sieve: &Sieve<'_>,
    converter: &Converter<'_>,
    keeps_raw: bool,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<SourceRows> {
    let mut source = SourceRows::default();
    let mut memory = MemoryWatch::default();
    consume_in_batches(
        |visit| database.for_each_row(&sieve.passed_rows(), visit),
        |rows| {
            let mut batch = Batch::default();
            for mut row in rows.rows() {
                batch.lines.push(count(&row.take_cell().value()));
                batch.raw.push(row);
            }
            let batch = batch.convert(converter, &mut LookupResults::default())?;
            append(&mut source, batch, keeps_raw)?;
            memory.check(source.size())?;
            progress.advance(rows.len() as u64)
        },
    )?;
    Ok(source)
}

/// Fails where SQL could find a value equal to the stored one, and dimwiz would not.
fn check_exact(reader: &Reader, mapped: &Mapped, attribute: &Attribute) -> Result<(), String> {
    let column = &mapped.column;
    if let Some(mirror) = &attribute.current
        && (!holds_all_of(&mirror.ty, &column.ty) || (column.nullable && !mirror.nullable))
    {
        return Err(format!(
            "the current_column of {} does not hold all its values",
            column.name
        ));
    }
    if let Some(name) = &mapped.source_column
        && let Ok(at) = source_position(name, &reader.columns)
        && let Some(from) = &reader.types[at]
        && may_round_differently(from, &column.ty)
    {
        return Err(format!(
            "SQL may not round {name}, of type {from}, to {} as dimwiz does",
            column.ty
        ));
    }
    Ok(())
}

fn may_round_differently(from: &ColumnType, to: &ColumnType) -> bool {
    match (&from.kind, &to.kind) {
        (
            Kind::Timestamp {
                precision: from, ..
            },
            Kind::Timestamp { precision: to, .. },
        )
        | (Kind::Time(from), Kind::Time(to)) => from.step() < to.step(),
        (Kind::Decimal { .. } | Kind::Real, Kind::Double) => true,
        _ => false,
    }
}
