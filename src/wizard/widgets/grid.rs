//! Rows and columns with a cursor.

use std::ops::Range;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use unicode_width::UnicodeWidthStr;

use super::actions::Motion;
use super::hits::{self, Click};
use super::strings::fit;
use super::theme;
use crate::text;

const PAGE: usize = 10;
/// A click on one of these at the start of a row is Space.
const CHECK_BOXES: [&str; 2] = ["[ ]", "[x]"];
pub const GAP: usize = 2;

/// A place in a list, and how far the list is scrolled.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub index: usize,
    top: usize,
}

impl Cursor {
    pub fn at(index: usize) -> Self {
        Self { index, top: 0 }
    }

    pub fn shift(&mut self, motion: Motion, length: usize) {
        let last = length.saturating_sub(1);
        let index = self.index.min(last);
        self.index = match motion {
            Motion::Up => index.saturating_sub(1),
            Motion::Down => index.saturating_add(1),
            Motion::PageUp => index.saturating_sub(PAGE),
            Motion::PageDown => index.saturating_add(PAGE),
            Motion::First => 0,
            Motion::Last => last,
        }
        .min(last);
    }

    /// Scrolls as little as will keep the cursor in sight.
    pub fn window(&mut self, length: usize, height: usize) -> Range<usize> {
        self.index = self.index.min(length.saturating_sub(1));
        self.top = self
            .top
            .max((self.index + 1).saturating_sub(height))
            .min(self.index);
        self.top = self.top.min(length.saturating_sub(height));
        self.top..length.min(self.top + height)
    }
}

pub type Row = Vec<Span<'static>>;

pub fn width_of(cell: &str) -> usize {
    text::printable(cell).width()
}

/// Draws rows under their headings, if any. The widest columns give way when room is short.
pub fn draw(
    frame: &mut Frame,
    area: Rect,
    headings: &[&str],
    rows: &[Row],
    cursor: &mut Cursor,
    has_focus: bool,
) {
    draw_rows(frame, area, headings, rows, cursor, has_focus, None);
}

/// Draws rows that one click chooses.
pub fn draw_menu(frame: &mut Frame, area: Rect, rows: &[Row], cursor: &mut Cursor) {
    draw_rows(frame, area, &[], rows, cursor, true, Some(KeyCode::Enter));
}

fn draw_rows(
    frame: &mut Frame,
    area: Rect,
    headings: &[&str],
    rows: &[Row],
    cursor: &mut Cursor,
    has_focus: bool,
    on_click: Option<KeyCode>,
) {
    let heading: Row = headings
        .iter()
        .map(|name| Span::styled(name.to_string(), theme::STRONG))
        .collect();
    let widths = widths(
        rows.iter().chain([&heading]),
        usize::from(area.width).saturating_sub(2),
    );
    let mut lines = Vec::new();
    if !headings.is_empty() {
        lines.push(row_line(&heading, &widths, false));
    }
    let body = below(area, lines.len());
    let window = cursor.window(rows.len(), body.height.into());
    let focused = has_focus.then_some(cursor.index);
    let list = hits::rows(body, window.clone(), rows.len(), focused, on_click);
    for (place, index) in body.rows().zip(window.clone()) {
        let row = &rows[index];
        if row
            .first()
            .is_some_and(|cell| CHECK_BOXES.contains(&&*cell.content))
        {
            let then = Some(KeyCode::Char(' '));
            hits::spot(hits::cells(place, 2, 3), Click::Item { list, index, then });
        }
        lines.push(row_line(row, &widths, focused == Some(index)));
    }
    frame.render_widget(Text::from(lines), area);
    scrollbar(frame, body, window.start, rows.len());
}

fn row_line(row: &Row, widths: &[usize], is_here: bool) -> Line<'static> {
    let mut line = Line::from(theme::pointer(is_here));
    for (index, (cell, &width)) in row.iter().zip(widths).enumerate() {
        let gap = if index + 1 < widths.len() { GAP } else { 0 };
        let style = if is_here { theme::SELECTED } else { cell.style };
        line.push_span(Span::styled(
            fit(&cell.content, width) + &" ".repeat(gap),
            style,
        ));
    }
    line
}

/// For a list too long to hold as rows: only those in sight are made.
pub fn draw_long(
    frame: &mut Frame,
    area: Rect,
    headings: &[&str],
    length: usize,
    row: impl Fn(usize) -> Row,
    cursor: &mut Cursor,
) {
    let body = below(area, usize::from(!headings.is_empty()));
    let window = cursor.window(length, body.height.into());
    let rows: Vec<Row> = window.clone().map(row).collect();
    draw(
        frame,
        area,
        headings,
        &rows,
        &mut Cursor::at(cursor.index.saturating_sub(window.start)),
        true,
    );
    // Over the list of the rows in sight, so that the wheel reaches the others.
    hits::rows(body, window.clone(), length, Some(cursor.index), None);
    scrollbar(frame, body, window.start, length);
}

/// What is left of `area` under its first `rows`.
pub fn below(area: Rect, rows: usize) -> Rect {
    let rows = u16::try_from(rows).unwrap_or(u16::MAX).min(area.height);
    Rect {
        y: area.y + rows,
        height: area.height - rows,
        ..area
    }
}

fn widths<'a>(rows: impl Iterator<Item = &'a Row>, room: usize) -> Vec<usize> {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = width_of(&cell.content).clamp(*width, room);
        }
    }
    let room = room.saturating_sub(GAP * widths.len().saturating_sub(1));
    while widths.iter().sum::<usize>() > room {
        // The last column holds examples and remarks, which matter less than names.
        let last = widths.len() - 1;
        let widest =
            (0..=last).max_by_key(|&index| widths[index] * if index == last { 2 } else { 1 });
        widths[widest.unwrap_or(last)] -= 1;
    }
    let spare = room - widths.iter().sum::<usize>();
    if let Some(last) = widths.last_mut() {
        *last += spare;
    }
    widths
}

/// Marks the panel's right border with the part of a long list that is in sight.
pub fn scrollbar(frame: &mut Frame, area: Rect, top: usize, length: usize) {
    let height = usize::from(area.height);
    if length <= height || height == 0 {
        return;
    }
    let size = (height * height / length).max(1);
    let start = (top * (height - size)).div_ceil(length - height);
    for y in (area.top()..area.bottom()).skip(start).take(size) {
        if let Some(cell) = frame.buffer_mut().cell_mut((area.right() + 1, y)) {
            cell.set_symbol("┃");
        }
    }
}
