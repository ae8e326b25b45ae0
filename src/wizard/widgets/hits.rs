//! Where the things that the mouse can reach were drawn.
//!
//! Widgets report here as they draw, so a view that is made of them needs no mouse code. The record
//! is kept per thread, and only while `survey` draws a frame.

use std::cell::RefCell;
use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use unicode_width::UnicodeWidthStr;

use super::actions::Action;

/// Rows, fields or buttons that the arrow keys move a cursor through.
#[derive(Clone, Copy)]
pub struct List {
    /// Where the wheel moves the cursor.
    pub area: Rect,
    /// `None` while the keys go elsewhere.
    pub cursor: Option<usize>,
    pub length: usize,
    pub is_sideways: bool,
}

/// What a click on a spot does.
#[derive(Clone, Copy)]
pub enum Click {
    Key(KeyEvent),
    Action(Action),
    /// `then` is pressed once the cursor is there. Without one, a click on the cursor's own item is
    /// Enter.
    Item {
        list: usize,
        index: usize,
        then: Option<KeyCode>,
    },
}

/// Where the wheel was turned, and by how many lines downwards.
pub type Wheel = (Position, isize);

#[derive(Default)]
pub struct Hits {
    /// In the order of drawing.
    pub lists: Vec<List>,
    spots: Vec<(Rect, Click)>,
    /// Drawn as text, at a place that only the finished screen tells.
    captions: Vec<(String, Click)>,
    /// A turn of the wheel that no text has taken yet.
    pub wheel: Option<Wheel>,
}

thread_local! {
    static RECORD: RefCell<Option<Hits>> = const { RefCell::new(None) };
}

fn record<T>(change: impl FnOnce(&mut Hits) -> T) -> Option<T> {
    RECORD.with_borrow_mut(|hits| hits.as_mut().map(change))
}

/// Gives what the widgets report during `draw`.
pub fn survey(wheel: Option<Wheel>, draw: impl FnOnce() -> Buffer) -> Hits {
    RECORD.set(Some(Hits {
        wheel,
        ..Hits::default()
    }));
    let screen = draw();
    let mut hits = RECORD.take().unwrap_or_default();
    for (text, click) in &hits.captions {
        if let Some(area) = find(&screen, text) {
            hits.spots.push((area, *click));
        }
    }
    hits
}

impl Hits {
    /// What was drawn last is on top.
    pub fn at(&self, position: Position) -> Option<Click> {
        self.spots
            .iter()
            .rfind(|(area, _)| area.contains(position))
            .map(|&(_, click)| click)
    }
}

/// The last place on the screen that shows `text`.
pub fn find(screen: &Buffer, text: &str) -> Option<Rect> {
    let width = u16::try_from(text.width()).ok()?;
    let start = screen
        .area
        .positions()
        .filter(|&start| shows_at(screen, start, text))
        .last()?;
    Some(Rect::new(start.x, start.y, width, 1))
}

fn shows_at(screen: &Buffer, mut position: Position, text: &str) -> bool {
    let mut rest = text;
    while let Some(cell) = screen.cell(position)
        && let Some(after) = rest.strip_prefix(cell.symbol())
    {
        rest = after;
        position.x += cell.symbol().width().max(1) as u16;
    }
    rest.is_empty()
}

/// Keeps the wheel from what is drawn before `cover`.
pub fn hold_wheel() -> Option<Wheel> {
    record(|hits| hits.wheel.take()).flatten()
}

/// Puts all that is drawn so far out of reach, as a dialog does.
pub fn cover(wheel: Option<Wheel>) {
    record(|hits| {
        *hits = Hits {
            wheel,
            ..Hits::default()
        }
    });
}

pub fn spot(area: Rect, click: Click) {
    record(|hits| hits.spots.push((area, click)));
}

pub fn caption(text: &str, click: Click) {
    record(|hits| hits.captions.push((text.to_string(), click)));
}

/// Gives the list's number, for its items.
pub fn list(list: List) -> usize {
    record(|hits| {
        hits.lists.push(list);
        hits.lists.len() - 1
    })
    .unwrap_or(0)
}

/// A list with one item on each line of `area`, of which those in `window` are in sight.
pub fn rows(
    area: Rect,
    window: Range<usize>,
    length: usize,
    cursor: Option<usize>,
    then: Option<KeyCode>,
) -> usize {
    let list = list(List {
        area,
        cursor,
        length,
        is_sideways: false,
    });
    for (line, index) in area.rows().zip(window) {
        spot(line, Click::Item { list, index, then });
    }
    list
}

/// How many lines the wheel scrolls the text in `area`.
pub fn take_wheel(area: Rect) -> isize {
    record(|hits| hits.wheel.take_if(|(position, _)| area.contains(*position)))
        .flatten()
        .map_or(0, |(_, lines)| lines)
}

/// Part of a line, cut to it.
pub fn cells(line: Rect, offset: usize, width: usize) -> Rect {
    let [offset, width] = [offset, width].map(|cells| u16::try_from(cells).unwrap_or(u16::MAX));
    let offset = offset.min(line.width);
    Rect {
        x: line.x + offset,
        width: width.min(line.width - offset),
        ..line
    }
}
