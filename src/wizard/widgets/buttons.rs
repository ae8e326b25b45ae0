//! A row of buttons.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::hits::{self, Click, List};
use super::theme;

pub fn line<'a>(labels: impl IntoIterator<Item = &'a str>, chosen: usize) -> Line<'static> {
    let labels: Vec<&str> = labels.into_iter().collect();
    let cursor = (chosen < labels.len()).then_some(chosen);
    let list = hits::list(List {
        area: Rect::ZERO,
        cursor,
        length: labels.len(),
        is_sideways: true,
    });
    let mut line = Line::default();
    for (index, label) in labels.into_iter().enumerate() {
        let style = if index == chosen {
            theme::SELECTED
        } else {
            theme::PLAIN
        };
        let caption = format!("[ {label} ]");
        hits::caption(
            &caption,
            Click::Item {
                list,
                index,
                then: Some(KeyCode::Enter),
            },
        );
        line.extend([
            theme::pointer(index == chosen),
            Span::styled(caption, style),
            Span::raw(" "),
        ]);
    }
    line
}

/// The neighbour of `index` among `length` things in a ring.
pub fn turn(index: usize, length: usize, is_forward: bool) -> usize {
    if length == 0 {
        return 0;
    }
    let step = if is_forward { 1 } else { length - 1 };
    (index + step) % length
}
