//! A source that the database cannot read itself: its rows are converted here, and loaded into a
//! temporary table.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use crate::database::{Column, Database, Query, Stage};
use crate::dimension::{Spec, Times};
use crate::error::{Error, Result};
use crate::load::read::batches::Batch;
use crate::load::read::{Converter, LookupResults, batches};
use crate::load::rows::OpenRow;
use crate::load::sql::stored_keys::{self, PaddedKeys};
use crate::load::sql::terms::{Terms, list};
use crate::progress::Progress;
use crate::source::Reader;
use crate::value::{Cell, ColumnType, Kind, Row, RowStore, Value};

/// The line, the fault and whether the row is keyless come before the mapped columns.
const OWN_COLUMNS: usize = 3;

/// Gives the SELECT of the staged rows.
pub fn load(
    terms: Terms<'_>,
    times: Times,
    reader: Reader,
    step: usize,
    database: &mut dyn Database,
    progress: &Progress,
) -> Result<Query> {
    let converter = Converter::new(
        terms.spec,
        times,
        &[],
        &reader.columns,
        reader.spellings.clone(),
    )?;
    let mut spool = Spool::new().map_err(spool_error)?;
    let padded = PaddedKeys::read(terms, database)?;
    let mut last_row = None;
    let effects = &mut LookupResults::default();
    batches::for_each(&converter, reader, effects, Some(&mut *database), |batch| {
        if let Some(row) = UnterminatedRow::of(&batch, &padded) {
            last_row = Some(row);
        }
        let rows = staged_rows(terms.spec, &batch, &padded);
        spool.write(&rows).map_err(spool_error)?;
        progress.advance(batch.lines.len() as u64)
    })?;

    let stage = stage(terms, step);
    let mut batches = spool
        .into_batches(stage.columns.len())
        .map_err(spool_error)?;
    database.execute(&Query::new(stage.create_sql()))?;
    database.fill(&stage, &mut batches)?;
    if let Some(row) = last_row {
        row.reject_if_cut_off(terms, &stage, database)?;
    }
    let mapped = 0..terms.spec.mapped.len();
    let values = list(mapped.map(|at| format!("{} AS c{at}", stage.typed(OWN_COLUMNS + at))));
    Ok(Query::new(format!(
        "SELECT s.c0 AS line, s.c1 AS fault, s.c2 AS keyless, {values} FROM {} AS s",
        stage.name
    )))
}

fn stage(terms: Terms<'_>, step: usize) -> Stage {
    let number = Column::new("", ColumnType::new("bigint", Kind::BIGINT));
    let text_type = ColumnType::new(terms.dialect.text_type(), Kind::Text(Default::default()));
    let text = Column::new("", text_type);
    let own: [_; OWN_COLUMNS] = [&number, &text, &number];
    let mapped = terms.spec.mapped.iter().map(|mapped| &mapped.column);
    Stage::new(
        terms.dialect,
        &format!("source{step}"),
        own.into_iter().chain(mapped),
    )
}

/// A file's last row, where no line break ends it.
struct UnterminatedRow {
    open: OpenRow,
    line: u64,
    cells: Vec<u8>,
}

impl UnterminatedRow {
    fn of(batch: &Batch, padded: &PaddedKeys) -> Option<Self> {
        let open = batch.open_row.as_ref()?;
        if batch.faults.contains_key(&open.row) {
            return None;
        }
        let at = open.row as usize;
        let cells = cells_of(batch, at, padded).flat_map(|cell| cell.bytes());
        Some(Self {
            open: open.clone(),
            line: batch.lines[at],
            cells: cells.copied().collect(),
        })
    }

    fn reject_if_cut_off(
        &self,
        terms: Terms<'_>,
        stage: &Stage,
        database: &mut dyn Database,
    ) -> Result<()> {
        let row = Row(&self.cells);
        if let Some(fault) = stored_keys::cut_off(terms.spec, &self.open, row, database)? {
            let fault = terms.dialect.text_literal(&fault);
            let sql = format!(
                "UPDATE {} SET c1 = {fault} WHERE c0 = {}",
                stage.name, self.line
            );
            database.execute(&Query::new(sql))?;
        }
        Ok(())
    }
}

/// A row's mapped cells, with the key as the table spells it.
fn cells_of<'a>(
    batch: &'a Batch,
    at: usize,
    padded: &'a PaddedKeys,
) -> impl Iterator<Item = Cell<'a>> {
    let mut stored = padded.spelling(batch.keys.row(at).0);
    let cells = batch.converted.row(at);
    cells.map(move |cell| stored.next().unwrap_or(cell))
}

fn staged_rows(spec: &Spec, batch: &Batch, padded: &PaddedKeys) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(batch.converted.bytes.len() * 3 / 2);
    for (id, (row, line)) in (0..).zip(batch.converted.rows().zip(&batch.lines)) {
        let has_null_key = row.take(spec.key_count).any(|cell| cell.is_null());
        let is_keyless = has_null_key || batch.first_without_key == Some(id);
        let fault = match batch.faults.get(&id) {
            Some(fault) => Value::text(fault.replace('\0', "")),
            None => Value::Null,
        };
        Value::Int(*line as i64).pack(&mut bytes);
        fault.pack(&mut bytes);
        Value::Int(is_keyless.into()).pack(&mut bytes);
        for (mapped, cell) in spec.mapped.iter().zip(cells_of(batch, id as usize, padded)) {
            match cell.value() {
                Value::Blank if mapped.column.ty.is_text() => Value::text("").pack(&mut bytes),
                value => value.pack(&mut bytes),
            }
        }
    }
    bytes
}

/// The batches wait in a file, since the source may be on the connection that they are to go to.
struct Spool {
    file: BufWriter<File>,
    batches: usize,
}

impl Spool {
    fn new() -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile()?),
            batches: 0,
        })
    }

    fn write(&mut self, cells: &[u8]) -> io::Result<()> {
        self.batches += 1;
        self.file.write_all(&cells.len().to_le_bytes())?;
        self.file.write_all(cells)
    }

    fn into_batches(self, width: usize) -> io::Result<impl Iterator<Item = Result<RowStore>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        let mut file = BufReader::new(file);
        Ok((0..self.batches).map(move |_| read_batch(&mut file, width).map_err(spool_error)))
    }
}

fn read_batch(spool: &mut impl Read, width: usize) -> io::Result<RowStore> {
    let mut length = [0; size_of::<usize>()];
    spool.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_le_bytes(length)];
    spool.read_exact(&mut bytes)?;
    let mut batch = RowStore::default();
    for (at, cell) in (1..).zip(Row(&bytes)) {
        batch.bytes.extend_from_slice(cell.bytes());
        if at % width == 0 {
            batch.end_row();
        }
    }
    Ok(batch)
}

fn spool_error(cause: io::Error) -> Error {
    Error::file("write a temporary file in", &std::env::temp_dir(), cause)
}
