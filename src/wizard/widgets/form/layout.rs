//! Which line of a form each field stands on.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::field::Field;
use crate::wizard::widgets::grid;
use crate::wizard::widgets::hits::{self, Click};

/// A line of the form. Fields are given by position.
pub(super) enum Row {
    Blank,
    Heading(&'static str),
    Whole(usize),
    Halves(usize, Option<usize>),
}

impl Row {
    /// The fields on the left and on the right.
    pub(super) fn fields(&self) -> [Option<usize>; 2] {
        match *self {
            Self::Blank | Self::Heading(_) => [None, None],
            Self::Whole(index) => [Some(index), None],
            Self::Halves(left, right) => [Some(left), right],
        }
    }
}

/// Half fields run down the left column and then the right, so that Down always goes to the next.
pub(super) fn rows(fields: &[Field], is_spaced: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut start = 0;
    for run in
        fields.chunk_by(|above, below| above.is_half && below.is_half && below.heading.is_none())
    {
        let Some(first) = run.first() else { continue };
        if let Some(heading) = first.heading {
            if is_spaced && start > 0 {
                rows.push(Row::Blank);
            }
            rows.push(Row::Heading(heading));
        }
        let end = start + run.len();
        if first.is_half {
            let height = run.len().div_ceil(2);
            for left in start..start + height {
                let right = left + height;
                rows.push(Row::Halves(left, (right < end).then_some(right)));
            }
        } else {
            rows.push(Row::Whole(start));
        }
        start = end;
    }
    rows
}

pub(super) fn mark_fields<'a>(
    list: usize,
    area: Rect,
    rows: impl Iterator<Item = &'a Row>,
    half: usize,
) {
    for (line, row) in area.rows().zip(rows) {
        match *row {
            Row::Blank | Row::Heading(_) => {}
            Row::Whole(index) => mark_field(list, line, index),
            Row::Halves(left, right) => {
                mark_field(list, hits::cells(line, 0, half), left);
                if let Some(right) = right {
                    mark_field(list, hits::cells(line, half, usize::MAX), right);
                }
            }
        }
    }
}

fn mark_field(list: usize, place: Rect, index: usize) {
    let then = Some(KeyCode::Enter);
    hits::spot(place, Click::Item { list, index, then });
}

/// The widths of the widest label on the left and on the right.
pub(super) fn label_widths(fields: &[Field], rows: &[Row]) -> [usize; 2] {
    let mut widths = [0, 0];
    for row in rows {
        for (width, index) in widths.iter_mut().zip(row.fields()) {
            if let Some(index) = index {
                *width = grid::width_of(&fields[index].label).max(*width);
            }
        }
    }
    widths
}
