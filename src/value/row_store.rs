//! Many packed rows, found by their position.

use super::offsets::Offsets;
use super::{Cell, Row};

/// How many rows pass between threads, or go to a database, at a time.
pub const BATCH_ROWS: usize = 4_096;

/// Rows end to end in one allocation.
#[derive(Clone, Debug, Default)]
pub struct RowStore {
    /// Cells appended here belong to the row that [`Self::end_row`] ends next.
    pub bytes: Vec<u8>,
    ends: Offsets,
}

impl RowStore {
    pub fn with_capacity(rows: usize, bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            ends: Offsets::with_capacity(rows),
        }
    }

    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.ends.size()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.ends.push(self.bytes.len());
    }

    pub fn push(&mut self, row: Row<'_>) {
        self.bytes.extend_from_slice(row.0);
        self.end_row();
    }

    #[inline]
    pub fn push_cells<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        for cell in cells {
            self.bytes.extend_from_slice(cell.bytes());
        }
        self.end_row();
    }

    pub fn append(&mut self, rows: &Self) {
        for index in 0..rows.len() {
            self.ends.push(self.bytes.len() + rows.ends.get(index));
        }
        self.bytes.extend_from_slice(&rows.bytes);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.ends.get(before));
        Row(&self.bytes[start..self.ends.get(index)])
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }
}
