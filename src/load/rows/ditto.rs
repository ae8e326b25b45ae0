//! Rows that are packed against a model row. A cell that equals the model's is one byte, and so are
//! all of them together.
//!
//! The model is as wide as the mapped cells, or is empty. Each way has two forms, for cells that
//! are at hand one by one and for those still in their row, since every stored row passes here and
//! neither can afford to become the other.

use crate::value::{Cell, Row};

/// Appends a whole `row`, which starts with its mapped cells.
#[inline]
pub fn pack_row(model: Row<'_>, mut row: Row<'_>, packed: &mut Vec<u8>) {
    if let Some(tail) = row.0.strip_prefix(model.0) {
        packed.extend_from_slice(Cell::DITTO_ROW.bytes());
        row = Row(tail);
    } else {
        for model in model {
            let cell = row.take_cell();
            let is_same = cell.bytes() == model.bytes();
            packed.extend_from_slice(if is_same { Cell::DITTO } else { cell }.bytes());
        }
    }
    packed.extend_from_slice(row.0);
}

/// Replaces `cells` with the first `width` of a packed row, and gives the rest.
#[inline]
pub fn unpack<'a>(
    mut packed: Row<'a>,
    model: &[Cell<'a>],
    width: usize,
    cells: &mut Vec<Cell<'a>>,
) -> Row<'a> {
    cells.clear();
    if let Some(rest) = packed.0.strip_prefix(Cell::DITTO_ROW.bytes()) {
        cells.extend_from_slice(model);
        packed = Row(rest);
    }
    cells.extend((cells.len()..width).map(|at| match packed.take_cell() {
        cell if cell.is_ditto() => model[at],
        cell => cell,
    }));
    packed
}

/// Appends a version's mapped `cells`.
#[inline]
pub fn pack_against(model: &[Cell<'_>], cells: &[Cell<'_>], row: &mut Vec<u8>) {
    if model
        .iter()
        .zip(cells)
        .all(|(model, cell)| model.is_identical(*cell))
        && !model.is_empty()
    {
        row.extend_from_slice(Cell::DITTO_ROW.bytes());
        return;
    }
    for (at, cell) in cells.iter().enumerate() {
        let is_same = model.get(at).is_some_and(|model| model.is_identical(*cell));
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
