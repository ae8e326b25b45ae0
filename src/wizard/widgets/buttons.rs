//! A row of buttons.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::hits::{self, List, Target};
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
    let button = |(index, label): (usize, &str)| {
        let style = if index == chosen {
            theme::SELECTED
        } else {
            theme::PLAIN
        };
        let caption = format!("[ {label} ]");
        hits::caption(
            &caption,
            Target::Item {
                list,
                index,
                then: Some(KeyCode::Enter),
            },
        );
        [
            theme::pointer(index == chosen),
            Span::styled(caption, style),
            Span::raw(" "),
        ]
    };
    labels.into_iter().enumerate().flat_map(button).collect()
}

/// The neighbour of `index` among `length` things in a ring.
pub fn turn(index: usize, length: usize, is_forward: bool) -> usize {
    (index
        + if is_forward {
            1
        } else {
            length.saturating_sub(1)
        })
    .checked_rem(length)
    .unwrap_or(0)
}
