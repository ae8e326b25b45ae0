//! A change set as bytes that need no source to be read.
//!
//! They are packed cells: the format's version, the columns' names, the number of entries, and for
//! each its member and its rows before and after.
#![cfg_attr(
    not(test),
    expect(dead_code, reason = "no command stores a change set")
)]

use std::io::{self, Write};
use std::sync::Arc;

use super::entries::Entries;
use super::set::ChangeSet;
use crate::dimension::{MemberId, Spec};
use crate::load::rows::Cells;
use crate::value::{Row, Value};

const VERSION: i64 = 1;

impl ChangeSet {
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let mut bytes = self.header();
        Value::Int(self.rows().count() as i64).pack(&mut bytes);
        out.write_all(&bytes)?;
        for row in self.rows() {
            bytes.clear();
            Value::Int(row.member.into()).pack(&mut bytes);
            pack_side(row.before, &mut bytes);
            pack_side(row.after, &mut bytes);
            out.write_all(&bytes)?;
        }
        Ok(())
    }

    /// Gives nothing for bytes that are cut short, or are of another version or other columns.
    pub fn read_from(spec: Arc<Spec>, step: usize, bytes: &[u8]) -> Option<Self> {
        let empty = Self::new(spec, step, Arc::default(), Vec::new());
        let width = empty.columns().len();
        let mut cells = Row(bytes.strip_prefix(&empty.header()[..])?);
        let mut entries = Entries::default();
        for _ in 0..cells.next()?.value().whole()? {
            let member = MemberId::try_from(cells.next()?.value().whole()?).ok()?;
            let before = take_side(&mut cells, width)?;
            let after = take_side(&mut cells, width)?;
            entries.push(member, None, Row(&before), Row(&after));
        }
        Some(Self::new(empty.spec, step, Arc::default(), vec![entries]))
    }

    fn header(&self) -> Vec<u8> {
        let columns = self.columns();
        let mut header = Vec::new();
        Value::Int(VERSION).pack(&mut header);
        Value::Int(columns.len() as i64).pack(&mut header);
        for column in columns {
            Value::text(&column.name).pack(&mut header);
        }
        header
    }
}

fn pack_side(cells: Option<Cells<'_>>, bytes: &mut Vec<u8>) {
    let row: Vec<u8> = cells
        .into_iter()
        .flatten()
        .flat_map(|cell| cell.bytes())
        .copied()
        .collect();
    Value::Bytes(row.into()).pack(bytes);
}

fn take_side(cells: &mut Row<'_>, width: usize) -> Option<Vec<u8>> {
    match cells.next()?.value() {
        Value::Bytes(row) if row.is_empty() || Row(&row).count() == width => Some(row.into_owned()),
        _ => None,
    }
}
