//! The source as a SELECT of converted rows: `line`, `fault`, `keyless`, and `c0`, `c1`… for the
//! mapped columns.

mod staged;

use super::conversion::convert;
use super::terms::{NEVER, Terms, any, bit, case, list};
use crate::choices::{Duplicates, Role};
use crate::database::{Conversion, Database, Query};
use crate::dimension::{Mapped, Spec, Times, source_position};
use crate::error::Result;
use crate::progress::Progress;
use crate::source::Reader;
use crate::value::likeness::ROUNDED_BY_EXCEL;

pub struct SourceSql {
    pub select: Query,
    /// It came from a file, whose empty cells are staged as empty text: NULL when written, and
    /// equal to NULL too.
    pub has_blanks: bool,
}

/// Numbering rows would keep a distributed database from working shard by shard.
pub fn numbers_rows(spec: &Spec, database: &mut dyn Database) -> Result<bool> {
    Ok(spec.rules.duplicates != Duplicates::Fail || !database.is_distributed()?)
}

impl SourceSql {
    /// Fails where the rows have to be staged; with the reason, where a user would not expect that.
    pub fn in_place(
        terms: Terms<'_>,
        reader: &Reader,
        numbered: bool,
    ) -> Result<Self, Option<String>> {
        // Within the process, staging costs no network, and reads every spelling of a value.
        if terms.dialect.is_embedded() {
            return Err(None);
        }
        let query = reader.query_beside_dimension().ok_or(None)?;
        Self::of_query(terms, reader, query, numbered).map_err(Some)
    }

    pub fn of_query(
        terms: Terms<'_>,
        reader: &Reader,
        query: &Query,
        numbered: bool,
    ) -> Result<Self, String> {
        let dialect = terms.dialect;
        let from = FromClause::new(terms, reader, query)?;
        let mut values = Vec::new();
        let mut faults = Vec::new();
        let mut key_faults = Vec::new();
        for (at, mapped) in terms.spec.mapped.iter().enumerate() {
            let converted = converted(terms, reader, &from.names, mapped)?;
            let value = dialect.collated(&converted.value, &mapped.column);
            values.push(format!("{value} AS c{at}"));
            for (when, message) in converted.faults {
                if mapped.role == Role::Key && when != NEVER {
                    key_faults.push(when.clone());
                }
                faults.push((when, message));
            }
        }
        let line = if numbered {
            dialect.row_number()
        } else {
            "CAST(0 AS bigint)"
        };
        let fault = case(faults, dialect.as_text("NULL"));
        let keyless = bit(any(key_faults));
        let values = values.join(",\n  ");
        let sql = format!(
            "SELECT {line} AS line,\n  {fault} AS fault,\n  {keyless} AS keyless,\n  {values}\nFROM {}",
            from.sql
        );
        Ok(Self {
            select: Query::with_parameters(sql, query.parameters.clone()),
            has_blanks: false,
        })
    }

    /// Converts the rows here, and loads them into a temporary table.
    pub fn staged(
        terms: Terms<'_>,
        times: Times,
        reader: Reader,
        step: usize,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        let has_blanks = reader.is_local();
        let select = staged::load(terms, times, reader, step, database, progress)?;
        Ok(Self { select, has_blanks })
    }
}

/// The source's own rows, called `q`.
struct FromClause {
    sql: String,
    /// Of its columns, as SQL.
    names: Vec<String>,
}

impl FromClause {
    fn new(terms: Terms<'_>, reader: &Reader, query: &Query) -> Result<Self, String> {
        let dialect = terms.dialect;
        let names = reader
            .columns
            .iter()
            .map(|name| dialect.quote(name))
            .collect();
        if let Some(table) = &reader.table_beside_dimension {
            let sql = format!("{} AS q", dialect.table(table));
            return Ok(Self { sql, names });
        }
        if !query.can_nest(dialect) {
            return Err(format!(
                "{} cannot nest a query that has ORDER BY, WITH or several statements",
                dialect.name()
            ));
        }
        let sql = format!("(\n{}\n) AS q", query.sql);
        if !dialect.needs_nested_names() {
            return Ok(Self { sql, names });
        }
        let names: Vec<String> = (0..names.len()).map(|at| format!("q{at}")).collect();
        Ok(Self {
            sql: format!("{sql} ({})", list(&names)),
            names,
        })
    }
}

/// A mapped column's value.
struct Converted {
    value: String,
    /// Each condition under which it rejects the row, with its message.
    faults: Vec<(String, String)>,
}

fn converted(
    terms: Terms<'_>,
    reader: &Reader,
    names: &[String],
    mapped: &Mapped,
) -> Result<Converted, String> {
    let dialect = terms.dialect;
    let column = &mapped.column;
    let default = mapped
        .default
        .as_ref()
        .map(|default| dialect.collated(&terms.literal(default, column), column));
    let source_column = mapped.source_column.as_ref();
    let Some(at) = source_column.and_then(|name| source_position(name, &reader.columns).ok())
    else {
        let value = terms.cast(default.as_deref().unwrap_or("NULL"), &column.ty);
        return Ok(Converted {
            value,
            faults: Vec::new(),
        });
    };
    let given = format!("q.{}", names[at]);
    let from = reader.types[at].as_ref().unwrap_or(&column.ty);
    let Some(Conversion { mut value, fails }) = convert(dialect, &given, from, column) else {
        return Err(format!(
            "SQL would not convert {}, of type {from}, to {} as strictly as dimwiz does",
            reader.columns[at], column.ty
        ));
    };
    if fails != NEVER {
        value = format!("CASE WHEN {fails} THEN NULL ELSE {value} END");
    }
    if let Some(default) = &default {
        value = terms.cast(format!("COALESCE({value}, {default})"), &column.ty);
    }

    let is_key = mapped.role == Role::Key;
    let excerpt = dialect.excerpt(&given, from);
    let does_not_fit = format!("does not fit {}", column.ty);
    let mut faults = vec![(fails, complaint(terms, mapped, &excerpt, &does_not_fit))];
    if default.is_none() && (is_key || !column.nullable) {
        let why = if is_key {
            "it is part of the key"
        } else {
            "the column is NOT NULL"
        };
        let message = dialect.text_literal(&format!("{} is NULL, and {why}", column.name));
        faults.push((format!("{given} IS NULL"), message));
    }
    if is_key && column.ty.is_text() && from.is_text() {
        let message = complaint(terms, mapped, &excerpt, ROUNDED_BY_EXCEL);
        faults.push((dialect.is_rounded_by_excel(&given), message));
    }
    Ok(Converted { value, faults })
}

/// SQL for a message such as `Price "abc" does not fit int`.
fn complaint(terms: Terms<'_>, mapped: &Mapped, excerpt: &str, words: &str) -> String {
    let dialect = terms.dialect;
    dialect.concatenated(&[
        dialect.text_literal(&format!("{} \"", mapped.column.name)),
        excerpt.into(),
        dialect.text_literal(&format!("\" {words}")),
    ])
}
