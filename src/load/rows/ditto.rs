//! Rows that are packed against a model row. A cell that equals the model's is one byte, and so are all of them together.

use crate::value::{Cell, Row};

/// Appends a version's mapped `cells`. The `model` is as wide, or is empty.
#[inline]
pub fn pack_against(model: &[Cell<'_>], cells: &[Cell<'_>], row: &mut Vec<u8>) {
    if model
        .iter()
        .zip(cells)
        .all(|(model, cell)| model.bytes() == cell.bytes())
        && !model.is_empty()
    {
        row.extend_from_slice(Cell::DITTO_ROW.bytes());
        return;
    }
    for (at, cell) in cells.iter().enumerate() {
        let is_same = model
            .get(at)
            .is_some_and(|model| model.bytes() == cell.bytes());
        row.extend_from_slice(if is_same { Cell::DITTO } else { *cell }.bytes());
    }
}

/// The cells of such a row, with the model's in place of its dittos.
#[derive(Clone, Debug)]
pub struct Cells<'a> {
    own: Row<'a>,
    model: Row<'a>,
    repeats_model: bool,
}

impl<'a> Cells<'a> {
    #[inline]
    pub fn new(packed: Row<'a>, model: Row<'a>) -> Self {
        match packed.0.strip_prefix(Cell::DITTO_ROW.bytes()) {
            Some(rest) => Self {
                own: Row(rest),
                model,
                repeats_model: true,
            },
            None => Self {
                own: packed,
                model,
                repeats_model: false,
            },
        }
    }

    /// What is left once the mapped cells have been taken. It has no dittos.
    pub fn rest(self) -> Row<'a> {
        self.own
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cell<'a>> {
        let model = self.model.next();
        if self.repeats_model && model.is_some() {
            return model;
        }
        let own = self.own.next()?;
        if own.is_ditto() { model } else { Some(own) }
    }
}
