//! A source that the database cannot compare where it is. Its rows are converted here and wait in a
//! file, while their keys and tracked columns go to a temporary table.

use std::collections::BTreeMap;
use std::sync::mpsc::sync_channel;
use std::thread;

use super::comparison::Sieved;
use super::sieve::{Sieve, count};
use super::spool::{Spool, SpoolWriter};
use crate::choices::Role;
use crate::database::{Column, Database, Query, Stage};
use crate::dimension::Spec;
use crate::error::{Error, Result};
use crate::load::pipeline::{ahead, joined, take_if_full};
use crate::load::read::batches::{self, Batch};
use crate::load::read::{Converter, LookupResults};
use crate::load::rows::{Lines, OpenRow, RowId, SourceRows};
use crate::load::sql::terms::list;
use crate::memory::MemoryWatch;
use crate::progress::Progress;
use crate::source::Reader;
use crate::value::{ColumnType, Kind, Row, RowStore, Value};

pub struct Staged<'a> {
    spec: &'a Spec,
    /// The compared columns, and then the doubt.
    pub stage: Stage,
    spool: Spool,
    columns: Vec<String>,
    lines: Lines,
    keeps_raw: bool,
    remarks: Remarks,
}

#[derive(Clone, Copy)]
struct Spooling<'a> {
    converter: &'a Converter<'a>,
    keeps_raw: bool,
    progress: &'a Progress,
}

/// What is known of only a few rows, by their positions in the source.
#[derive(Default)]
struct Remarks {
    rows: u64,
    faults: BTreeMap<u64, String>,
    first_without_key: Option<u64>,
    open_rows: BTreeMap<u64, OpenRow>,
}

impl<'a> Staged<'a> {
    pub fn load(
        converter: &Converter<'a>,
        reader: Reader,
        keeps_raw: bool,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        let spec = converter.spec;
        let columns = reader.columns.clone();
        let lines = Lines::new(reader.file_names());
        let doubt = Column::new("", ColumnType::new("bigint", Kind::BIGINT));
        let compared = compared_places(spec).map(|at| &spec.mapped[at].column);
        let stage = Stage::new(database.dialect(), "source", compared.chain([&doubt]));
        database.execute(&Query::new(stage.create_sql()))?;
        let spooling = Spooling {
            converter,
            keeps_raw,
            progress,
        };
        let (spool, remarks) = if reader.is_local() {
            spooling.while_staging(reader, &stage, database)?
        } else {
            spooling.before_staging(reader, &stage, database)?
        };
        let keys = list((0..spec.key_count).map(|at| format!("c{at}")));
        if let Some(sql) = stage.dialect.prepare_for_joins(&stage.name, &keys, &keys) {
            database.execute(&Query::new(sql))?;
        }
        Ok(Self {
            spec,
            stage,
            spool,
            columns,
            lines,
            keeps_raw,
            remarks,
        })
    }

    /// The sieve keeps only a row's position, as its line.
    pub fn sieved(&self) -> Sieved {
        let stage = &self.stage;
        let places = compared_places(self.spec).enumerate();
        let values = list(places.map(|(staged, at)| format!("{} AS c{at}", stage.typed(staged))));
        let doubt = stage.columns.len() - 1;
        let sql = format!(
            "SELECT s.n AS line, {values}, s.c{doubt} AS doubt FROM {} AS s",
            stage.name
        );
        Sieved {
            compared: Query::new(&sql),
            kept: sql,
            kept_columns: Vec::new(),
            staged_rows: Some(self.remarks.rows),
        }
    }

    pub fn passed_rows(
        mut self,
        sieve: &Sieve<'_>,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<SourceRows> {
        let mut source = SourceRows {
            columns: self.columns,
            lines: self.lines,
            ..SourceRows::default()
        };
        source
            .raw
            .resize(self.keeps_raw.into(), RowStore::default());
        let mut memory = MemoryWatch::default();
        let mut key = Vec::new();
        self.spool.rewind()?;
        database.for_each_row(&sieve.passed_rows(), |mut passed| {
            let position = count(&passed.take_cell().value());
            let row = self.spool.read(position)?;
            self.remarks.pass_on(position, &mut source);
            let has_key = self.spec.fold_key(row.converted.clone(), &mut key);
            let member = has_key.then(|| source.members.find_or_add(&key));
            source.converted.rows.push(row.converted);
            source.converted.link_next(member)?;
            source.lines.push(row.line);
            if let Some(raw) = source.raw.first_mut() {
                raw.push(row.raw);
            }
            memory.check(source.size())?;
            progress.cancel.check()
        })?;
        Ok(source)
    }
}

impl Spooling<'_> {
    /// A file needs no connection, so its rows are sent as they are converted.
    fn while_staging(
        self,
        reader: Reader,
        stage: &Stage,
        database: &mut dyn Database,
    ) -> Result<(Spool, Remarks)> {
        let spec = self.converter.spec;
        let (sender, batches) = sync_channel(2);
        thread::scope(|scope| {
            let filling =
                scope.spawn(move || database.fill(stage, &mut batches.into_iter().map(Ok)));
            let spooled = self.spool(reader, None, move |batch| {
                let mut compared = RowStore::default();
                for (id, row) in (0..).zip(batch.converted.rows()) {
                    push_compared(spec, row, batch.faults.contains_key(&id), &mut compared);
                }
                sender.send(compared).map_err(|_| Error::interrupted())
            });
            joined(filling).and(spooled)
        })
    }

    fn before_staging(
        self,
        reader: Reader,
        stage: &Stage,
        database: &mut dyn Database,
    ) -> Result<(Spool, Remarks)> {
        let spec = self.converter.spec;
        let (mut spool, remarks) = self.spool(reader, Some(&mut *database), |_| Ok(()))?;
        spool.rewind()?;
        let mut positions = 0..remarks.rows;
        let batches = std::iter::from_fn(|| {
            next_batch(spec, &mut spool, &remarks, &mut positions).transpose()
        });
        ahead(batches, |batches| database.fill(stage, batches))?;
        Ok((spool, remarks))
    }

    fn spool(
        self,
        reader: Reader,
        database: Option<&mut dyn Database>,
        mut visit: impl FnMut(&Batch) -> Result<()> + Send,
    ) -> Result<(Spool, Remarks)> {
        let mut writer = SpoolWriter::new()?;
        let mut remarks = Remarks::default();
        let mut memory = MemoryWatch::default();
        let lookups = &mut LookupResults::default();
        batches::for_each(self.converter, reader, lookups, database, |batch| {
            visit(&batch)?;
            for (at, line) in batch.lines.iter().enumerate() {
                let raw = if self.keeps_raw {
                    batch.raw.row(at)
                } else {
                    Row::default()
                };
                writer.write(*line, batch.converted.row(at), raw)?;
            }
            self.progress.advance(batch.lines.len() as u64)?;
            remarks.add(batch);
            memory.check(remarks.faults.len() * SourceRows::FAULT_SIZE)
        })?;
        Ok((writer.finish()?, remarks))
    }
}

impl Remarks {
    fn add(&mut self, batch: Batch) {
        let first = self.rows;
        self.rows += batch.lines.len() as u64;
        for (row, fault) in batch.faults {
            self.faults.insert(first + u64::from(row), fault);
        }
        if let Some(row) = batch.first_without_key {
            self.first_without_key.get_or_insert(first + u64::from(row));
        }
        for open in batch.open_rows {
            self.open_rows.insert(first + u64::from(open.row), open);
        }
    }

    /// For the row at `position`, which is about to become the source's next.
    fn pass_on(&mut self, position: u64, source: &mut SourceRows) {
        let row = source.len() as RowId;
        if let Some(fault) = self.faults.remove(&position) {
            source.faults.insert(row, fault);
        }
        if self.first_without_key == Some(position) {
            source.first_without_key = Some(row);
        }
        if let Some(open) = self.open_rows.remove(&position) {
            source.open_rows.push(OpenRow { row, ..open });
        }
    }
}

fn is_compared(role: Role) -> bool {
    role == Role::Key || role.is_tracked()
}

fn compared_places(spec: &Spec) -> impl Iterator<Item = usize> {
    (0..spec.mapped.len()).filter(|at| is_compared(spec.mapped[*at].role))
}

fn next_batch(
    spec: &Spec,
    spool: &mut Spool,
    remarks: &Remarks,
    positions: &mut std::ops::Range<u64>,
) -> Result<Option<RowStore>> {
    let mut batch = RowStore::default();
    for position in positions {
        let has_fault = remarks.faults.contains_key(&position);
        push_compared(spec, spool.read(position)?.converted, has_fault, &mut batch);
        if let Some(full) = take_if_full(&mut batch) {
            return Ok(Some(full));
        }
    }
    Ok((batch.len() > 0).then_some(batch))
}

fn push_compared(spec: &Spec, converted: Row<'_>, has_fault: bool, batch: &mut RowStore) {
    let staged = &mut batch.bytes;
    for (mapped, cell) in spec.mapped.iter().zip(converted) {
        if mapped.role == Role::Key
            && spec.trims_keys
            && let Value::Text(text) = cell.value()
        {
            Value::text(text.trim()).pack(staged);
        } else if is_compared(mapped.role) {
            staged.extend_from_slice(cell.bytes());
        }
    }
    Value::Int(has_fault.into()).pack(staged);
    batch.end_row();
}
