//! The source as a SELECT of converted rows: `line`, `fault`, `keyless`, and `c0`, `c1`… for the mapped columns.

use std::io::{BufReader, BufWriter, Read, Seek, Write};

use super::conversion::{Conversion, convert};
use super::stored_keys::{self, PaddedKeys};
use super::terms::{NEVER, Terms, any, bit, case, list};
use crate::choices::{Duplicates, Role};
use crate::database::{Column, Database, Dialect, Query, Stage};
use crate::error::{Error, Result};
use crate::load::batches::{self, Batch};
use crate::load::clock::Times;
use crate::load::converter::Converter;
use crate::load::lookup::Effects;
use crate::load::resolve::source_position;
use crate::load::spec::{Mapped, Spec};
use crate::progress::Progress;
use crate::source::Reader;
use crate::value::likeness::ROUNDED_BY_EXCEL;
use crate::value::{Cell, ColumnType, Kind, Row, RowStore, Value};

pub struct SourceSql {
    pub select: Query,
    /// It came from a file, whose empty cells are staged as empty text: NULL when written, and equal to NULL too.
    pub has_blanks: bool,
}

/// Numbering rows would keep a distributed database from working shard by shard.
pub fn numbers_rows(spec: &Spec, database: &mut dyn Database) -> Result<bool> {
    let is_citus = Query::new("SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL");
    Ok(spec.rules.duplicates != Duplicates::Fail
        || database.dialect() != Dialect::Postgres
        || !database.value(&is_citus)?.is_true())
}

impl SourceSql {
    /// Fails where the rows have to be staged; with the reason, where a user would not expect that.
    pub fn in_place(
        terms: Terms<'_>,
        reader: &Reader,
        numbered: bool,
    ) -> Result<Self, Option<String>> {
        // Within the process, staging costs no network, and reads every spelling of a value.
        let query = reader
            .home_query()
            .filter(|_| terms.dialect != Dialect::Sqlite)
            .ok_or(None)?;
        Self::of_query(terms, reader, query, numbered).map_err(Some)
    }

    pub fn of_query(
        terms: Terms<'_>,
        reader: &Reader,
        query: &Query,
        numbered: bool,
    ) -> Result<Self, String> {
        let dialect = terms.dialect;
        let rows =
            match &reader.home_table {
                Some(table) => dialect.table(table),
                None if query.can_nest(dialect) => format!("(\n{}\n)", query.sql),
                None => return Err(
                    "SQL Server cannot nest a query that has ORDER BY, WITH or several statements"
                        .into(),
                ),
            };
        // SQL Server nests a query only if each of its columns has a name, and no two the same.
        let is_renamed = dialect == Dialect::SqlServer && reader.home_table.is_none();
        let name = |(at, name): (usize, &String)| {
            if is_renamed {
                format!("q{at}")
            } else {
                dialect.quote(name)
            }
        };
        let names: Vec<String> = reader.columns.iter().enumerate().map(name).collect();
        let renaming = if is_renamed {
            format!(" ({})", list(&names))
        } else {
            String::new()
        };
        let (mut values, mut faults, mut keyless) = (Vec::new(), Vec::new(), Vec::new());
        for (at, mapped) in terms.spec.mapped.iter().enumerate() {
            let (value, problems) = converted(terms, reader, &names, mapped)?;
            values.push(format!(
                "{} AS c{at}",
                terms.collated(value, &mapped.column)
            ));
            keyless.extend(
                problems
                    .iter()
                    .filter(|(when, _)| mapped.role == Role::Key && when != NEVER)
                    .map(|(when, _)| when.clone()),
            );
            faults.extend(problems);
        }
        let line = match dialect {
            _ if !numbered => "CAST(0 AS bigint)",
            Dialect::SqlServer => "ROW_NUMBER() OVER (ORDER BY (SELECT NULL))",
            _ => "ROW_NUMBER() OVER ()",
        };
        let fault = case(faults, format!("CAST(NULL AS {})", terms.text_type()));
        let sql = format!(
            "SELECT {line} AS line,\n  {fault} AS fault,\n  {} AS keyless,\n  {}\nFROM {rows} AS q{renaming}",
            bit(any(keyless)),
            values.join(",\n  ")
        );
        Ok(Self {
            select: Query {
                sql,
                parameters: query.parameters.clone(),
            },
            has_blanks: false,
        })
    }

    /// Converts the rows here, a batch at a time. They wait in a file, since the source may be on the same connection.
    pub fn staged(
        terms: Terms<'_>,
        times: Times,
        reader: Reader,
        step: usize,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        let failed = |cause| Error::file("write a temporary file in", &std::env::temp_dir(), cause);
        let (converter, has_blanks) = (
            Converter::new(
                terms.spec,
                times,
                &[],
                &reader.columns,
                reader.spellings.clone(),
            )?,
            reader.is_file(),
        );
        let mut spool = BufWriter::new(tempfile::tempfile().map_err(failed)?);
        let mut spooled = 0;
        let padded = PaddedKeys::read(terms, database)?;
        let mut last_row = None;
        batches::for_each(
            &converter,
            reader,
            &mut Effects::default(),
            Some(&mut *database),
            |batch| {
                spooled += 1;
                let bytes = staged_rows(terms.spec, &batch, &padded);
                if let Some(open) = batch
                    .open_row
                    .as_ref()
                    .filter(|open| !batch.faults.contains_key(&open.row))
                {
                    let at = open.row as usize;
                    let cells: Vec<u8> = cells_of(&batch, at, &padded)
                        .flat_map(|cell| cell.bytes())
                        .copied()
                        .collect();
                    last_row = Some((open.clone(), batch.lines[at], cells));
                }
                spool
                    .write_all(&bytes.len().to_le_bytes())
                    .and_then(|()| spool.write_all(&bytes))
                    .map_err(failed)?;
                progress.advance(batch.lines.len() as u64)
            },
        )?;
        let mut spool = spool
            .into_inner()
            .map_err(|cause| cause.into_error())
            .and_then(|mut file| file.rewind().map(|()| BufReader::new(file)))
            .map_err(failed)?;

        let own = [
            ("bigint", Kind::BIGINT),
            (terms.text_type(), Kind::Text(Default::default())),
            ("bigint", Kind::BIGINT),
        ];
        let own = own.map(|(name, kind)| Column::new("", ColumnType::new(name, kind)));
        let stage = Stage::new(
            terms.dialect,
            &format!("source{step}"),
            own.iter()
                .chain(terms.spec.mapped.iter().map(|mapped| &mapped.column)),
        );
        database.execute(&Query::new(stage.create_sql()))?;
        database.fill(
            &stage,
            &mut (0..spooled).map(|_| read_batch(&mut spool, stage.columns.len()).map_err(failed)),
        )?;
        if let Some((open, line, cells)) = last_row
            && let Some(fault) = stored_keys::cut_off(terms.spec, &open, Row(&cells), database)?
        {
            let fault = terms.dialect.literal(&Value::text(fault));
            database.execute(&Query::new(format!(
                "UPDATE {} SET c1 = {fault} WHERE c0 = {line}",
                stage.name
            )))?;
        }
        let values = list(
            (own.len()..stage.columns.len())
                .map(|at| format!("{} AS c{}", stage.typed(at), at - own.len())),
        );
        let sql = format!(
            "SELECT s.c0 AS line, s.c1 AS fault, s.c2 AS keyless, {values} FROM {} AS s",
            stage.name
        );
        Ok(Self {
            select: Query::new(sql),
            has_blanks,
        })
    }
}

/// A mapped column's value, and each condition under which it rejects the row, with its message.
fn converted(
    terms: Terms<'_>,
    reader: &Reader,
    names: &[String],
    mapped: &Mapped,
) -> Result<(String, Vec<(String, String)>), String> {
    let (dialect, column) = (terms.dialect, &mapped.column);
    let default = mapped
        .default
        .as_ref()
        .map(|default| terms.literal(default, column));
    let Some(at) = mapped
        .source_column
        .as_ref()
        .and_then(|name| source_position(name, &reader.columns).ok())
    else {
        let value = default.map_or("NULL".into(), |default| terms.collated(default, column));
        return Ok((terms.cast(value, &column.ty), Vec::new()));
    };
    let (given, from) = (
        format!("q.{}", names[at]),
        reader.types[at].as_ref().unwrap_or(&column.ty),
    );
    let Conversion { value, misfits } = convert(terms, &given, from, column).ok_or_else(|| {
        format!(
            "SQL would not convert {}, of type {from}, to {} as strictly as dimwiz does",
            reader.columns[at], column.ty
        )
    })?;
    let value = if misfits == NEVER {
        value
    } else {
        format!("CASE WHEN {misfits} THEN NULL ELSE {value} END")
    };
    let text = |text: String| dialect.literal(&Value::text(text));
    let parts = [
        text(format!("{} \"", column.name)),
        terms.excerpt(&given, from),
        text(format!("\" does not fit {}", column.ty)),
    ];
    let plus = if dialect == Dialect::SqlServer {
        " + "
    } else {
        " || "
    };
    let mut problems = vec![(misfits, parts.join(plus))];
    if default.is_none() && (mapped.role == Role::Key || !column.nullable) {
        let why = if mapped.role == Role::Key {
            "it is part of the key"
        } else {
            "the column is NOT NULL"
        };
        problems.push((
            format!("{given} IS NULL"),
            text(format!("{} is NULL, and {why}", column.name)),
        ));
    }
    if mapped.role == Role::Key && column.ty.is_text() && from.is_text() {
        let parts = [
            text(format!("{} \"", column.name)),
            terms.excerpt(&given, from),
            text(format!("\" {ROUNDED_BY_EXCEL}")),
        ];
        problems.push((dialect.is_rounded_by_excel(&given), parts.join(plus)));
    }
    let or_default = |default| {
        terms.cast(
            format!("COALESCE({value}, {})", terms.collated(default, column)),
            &column.ty,
        )
    };
    Ok((default.map_or(value.clone(), or_default), problems))
}

/// A row's mapped cells, with the key as the table spells it.
fn cells_of<'a>(
    batch: &'a Batch,
    at: usize,
    padded: &'a PaddedKeys,
) -> impl Iterator<Item = Cell<'a>> {
    let mut stored = padded.spelling(batch.keys.row(at).0);
    batch
        .converted
        .row(at)
        .map(move |cell| stored.next().unwrap_or(cell))
}

fn staged_rows(spec: &Spec, batch: &Batch, padded: &PaddedKeys) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(batch.converted.bytes.len() * 3 / 2);
    for (id, (row, line)) in (0..).zip(batch.converted.rows().zip(&batch.lines)) {
        let is_keyless = batch.first_without_key == Some(id)
            || row.clone().take(spec.key_count).any(|cell| cell.is_null());
        let fault = batch
            .faults
            .get(&id)
            .map_or(Value::Null, |fault| Value::text(fault.replace('\0', "")));
        [
            Value::Int(*line as i64),
            fault,
            Value::Int(is_keyless.into()),
        ]
        .iter()
        .for_each(|value| value.pack(&mut bytes));
        for (mapped, cell) in spec.mapped.iter().zip(cells_of(batch, id as usize, padded)) {
            match cell.value() {
                Value::Blank if mapped.column.ty.is_text() => Value::text("").pack(&mut bytes),
                value => value.pack(&mut bytes),
            }
        }
    }
    bytes
}

fn read_batch(spool: &mut impl Read, width: usize) -> std::io::Result<RowStore> {
    let mut length = [0; size_of::<usize>()];
    spool.read_exact(&mut length)?;
    let (mut bytes, mut batch) = (vec![0; usize::from_le_bytes(length)], RowStore::default());
    spool.read_exact(&mut bytes)?;
    for (at, cell) in (1..).zip(Row(&bytes)) {
        batch.bytes.extend_from_slice(cell.bytes());
        if at % width == 0 {
            batch.end_row();
        }
    }
    Ok(batch)
}
