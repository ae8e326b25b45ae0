//! The numbers that move while a load runs, and from one dry run to the next.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span, Text};

use super::topic::Topic;
use crate::config::Config;
use crate::load::LoadReport;
use crate::progress::Snapshot;
use crate::text::{count, counted};
use crate::wizard::widgets::grid::{self, Cursor, Row};
use crate::wizard::widgets::{cut, fit, hits, theme};

/// The pointer, the longest name and the gaps.
const FIXED_WIDTH: usize = 12 + 3 * grid::GAP;
const EFFECT_WIDTH: usize = 42;
const EIGHTHS: [&str; 9] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"];

pub struct Counters<'a> {
    pub config: &'a Config,
    pub now: &'a LoadReport,
    /// The dry run before this one.
    pub earlier: Option<&'a LoadReport>,
}

impl Counters<'_> {
    /// A line for each list: its count, how that moved, its share, and what happens to its rows.
    pub fn draw(&self, frame: &mut Frame, area: Rect, cursor: &mut Cursor, has_focus: bool) {
        let (lists, total) = (
            Topic::counters(self.config),
            self.now.outputs.total().max(self.now.missing),
        );
        let digits = count(total).len().max(3);
        let moved = |list: &Topic| {
            movement(
                self.earlier.and_then(|it| list.rows(it)),
                list.rows(self.now),
            )
        };
        let moved_width = lists
            .iter()
            .map(|list| moved(list).len())
            .max()
            .unwrap_or(0);
        let room = usize::from(area.width).saturating_sub(FIXED_WIDTH + digits + moved_width);
        let bar_width = room.saturating_sub(EFFECT_WIDTH).clamp(6, 40);
        let row = |list: &Topic| {
            let rows = list.rows(self.now).unwrap_or(0);
            let (style, words) = if rows == 0 {
                (theme::QUIET, theme::QUIET)
            } else {
                (list.style(), theme::PLAIN)
            };
            let number = format!("{:>digits$}{:moved_width$}", count(rows), moved(list));
            vec![
                Span::styled(list.title(), style),
                Span::styled(
                    number,
                    if rows == 0 && moved(list).is_empty() {
                        words
                    } else {
                        theme::STRONG
                    },
                ),
                Span::styled(bar(rows, total, bar_width), style),
                Span::styled(
                    cut(&list.effect(self.config), room.saturating_sub(bar_width)),
                    words,
                ),
            ]
        };
        grid::draw(
            frame,
            area,
            &[],
            &lists.iter().map(row).collect::<Vec<Row>>(),
            cursor,
            has_focus,
        );
        keep_bars_upright(frame, area, bar_width);
        // A click opens a list with Tab, because Enter closes the screen of `run --tui`.
        let window = cursor.window(lists.len(), area.height.into());
        hits::rows(
            area,
            window,
            lists.len(),
            has_focus.then_some(cursor.index),
            Some(KeyCode::Tab),
        );
    }

    pub fn have_moved(&self) -> bool {
        self.earlier.is_some_and(|earlier| {
            Topic::lists()
                .iter()
                .any(|list| list.rows(earlier) != list.rows(self.now))
        })
    }
}

/// Such as " (+2)", or nothing for a count that stayed.
fn movement(earlier: Option<u64>, now: Option<u64>) -> String {
    let moved = earlier.zip(now).filter(|(earlier, now)| earlier != now);
    let shown = |(earlier, now): (u64, u64)| {
        format!(
            " ({}{})",
            if now > earlier { '+' } else { '-' },
            count(now.abs_diff(earlier))
        )
    };
    moved.map(shown).unwrap_or_default()
}

/// The cursor's row is drawn in reverse, in which a long bar would look short.
pub fn keep_bars_upright(frame: &mut Frame, area: Rect, width: usize) {
    let buffer = frame.buffer_mut();
    for row in area.rows() {
        let is_bar = |at: &_| {
            buffer
                .cell(*at)
                .is_some_and(|cell| EIGHTHS[1..].contains(&cell.symbol()))
        };
        if let Some(start) = row.positions().find(is_bar) {
            let bar = Rect {
                x: start.x,
                width: width as u16,
                ..row
            }
            .intersection(row);
            buffer.set_style(bar, theme::PLAIN.remove_modifier(Modifier::REVERSED));
        }
    }
}

/// Rounds up, so that one row in a million still shows.
pub fn bar(part: u64, whole: u64, width: usize) -> String {
    let eighths = (part.min(whole) * 8 * width as u64).div_ceil(whole.max(1)) as usize;
    fit(&("█".repeat(eighths / 8) + EIGHTHS[eighths % 8]), width)
}

pub fn pace(read: u64, seconds: f64) -> String {
    let rate = read as f64 / seconds.max(0.001);
    format!(
        "{} · {seconds:.1} s · {} rows/s",
        counted(read, "row"),
        count(rate as u64)
    )
}

pub fn phase(now: &Snapshot, width: u16) -> Text<'static> {
    let rows = match (now.done, now.total) {
        (0, None) => String::new(),
        (done, None) => counted(done, "row"),
        (done, Some(total)) => format!("{} of {}", count(done), counted(total, "row")),
    };
    let mut text = Text::from(Line::from(vec![
        Span::styled(format!("{}… ", now.phase), theme::TITLE),
        rows.into(),
    ]));
    text.extend(
        now.total
            .map(|total| Line::styled(bar(now.done, total, width.into()), theme::ACCENT)),
    );
    text
}
