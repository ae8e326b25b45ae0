//! The source's rows, read on one thread and converted on several, a batch at a time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::converter::Converter;
use super::cut_off::OpenRow;
use super::lookup::{self, Effects, Prepared};
use super::pipeline::{cores, spread, take_if_full};
use super::source_rows::RowId;
use crate::database::Database;
use crate::error::Result;
use crate::source::Reader;
use crate::value::{Row, RowStore, Ticks};

/// One reader cannot keep more busy, and each holds a few batches.
const MAX_CONVERTERS: usize = 4;

/// Its row ids count from its own first row.
#[derive(Default)]
pub struct Batch {
    /// The rows as the source has them.
    pub raw: RowStore,
    pub lines: Vec<u64>,
    pub converted: RowStore,
    /// Each row's folded key, which is empty where it has none.
    pub keys: RowStore,
    pub times: Vec<Ticks>,
    pub deletions: Vec<bool>,
    pub first_without_key: Option<RowId>,
    pub faults: BTreeMap<RowId, String>,
    pub open_row: Option<OpenRow>,
}

/// `visit` gets the batches in the source's order.
pub fn for_each(
    converter: &Converter<'_>,
    reader: Reader,
    effects: &mut Effects,
    home: Option<&mut dyn Database>,
    mut visit: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<()> {
    let read = |send: &mut dyn FnMut(Batch) -> Result<()>| {
        let mut batch = Batch::default();
        reader.read(home, &mut |row| {
            batch
                .faults
                .extend(row.fault.map(|fault| (batch.lines.len() as RowId, fault)));
            if !row.open_cells.is_empty() {
                let cells = converter.fed_by(&row.open_cells, row.cells.clone());
                batch.open_row = Some(OpenRow {
                    row: batch.lines.len() as RowId,
                    cells,
                });
            }
            batch.lines.push(row.line);
            batch.raw.push(row.cells);
            if let Some(raw) = take_if_full(&mut batch.raw) {
                let next = Batch {
                    raw: std::mem::replace(&mut batch.raw, raw),
                    ..Batch::default()
                };
                send(std::mem::replace(&mut batch, next))?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        send(batch)
    };
    let mut shares: Vec<Effects> = (1..cores().min(MAX_CONVERTERS))
        .filter_map(|_| effects.share())
        .collect();
    let converters = std::iter::once(&mut *effects)
        .chain(&mut shares)
        .map(|effects| move |mut batch: Batch| batch.convert(converter, effects).map(|()| batch));
    spread(read, converters, |batch| visit(batch?))?;
    shares.iter().for_each(|share| effects.add(share));
    Ok(())
}

impl Batch {
    fn convert(&mut self, converter: &Converter<'_>, effects: &mut Effects) -> Result<()> {
        let (mut row, mut key) = (
            Prepared::new(&converter.spellings, converter.lookups(false)),
            Vec::new(),
        );
        self.converted = RowStore::with_capacity(self.raw.len(), self.raw.bytes.len());
        for (id, raw) in (0..).zip(self.raw.rows()) {
            row.begin(raw);
            let (is_malformed, is_deletion) =
                (self.faults.contains_key(&id), converter.is_deletion(&row));
            let unmatched = if is_malformed {
                None
            } else {
                lookup::prepare(converter.lookups(is_deletion), &mut row, effects)?
            };
            let (start, time) = (self.converted.bytes.len(), converter.time(&row));
            let misfits = converter.convert(&row, is_deletion, &mut self.converted.bytes);
            let has_key = converter
                .spec
                .fold_key(Row(&self.converted.bytes[start..]), &mut key);
            if !has_key || is_malformed {
                self.first_without_key.get_or_insert(id);
            }
            self.times
                .extend(time.as_ref().map(|time| *time.as_ref().unwrap_or(&0)));
            self.deletions
                .extend(converter.spec.deleted.as_ref().map(|_| is_deletion));
            if let Some(fault) = unmatched.or(misfits).or(time.and_then(Result::err)) {
                self.faults.entry(id).or_insert(fault);
            }
            self.converted.end_row();
            self.keys.push(Row(if has_key { &key } else { &[] }));
        }
        Ok(())
    }
}
