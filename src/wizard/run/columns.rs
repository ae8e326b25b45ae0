//! In how many rows each column differs, as bars.

use std::cmp::Reverse;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::counters::{bar, keep_bars_upright};
use crate::load::{ColumnCount, LoadReport};
use crate::text::{count, counted};
use crate::wizard::summary::name_of;
use crate::wizard::widgets::grid::{self, Cursor, Row};
use crate::wizard::widgets::{panel, theme};

fn most_changed_first(report: &LoadReport) -> Vec<&ColumnCount> {
    let mut columns = Vec::from_iter(&report.columns);
    columns.sort_by_key(|column| Reverse(column.rows));
    columns
}

pub fn draw(frame: &mut Frame, area: Rect, report: &LoadReport, cursor: &mut Cursor) {
    let columns = most_changed_first(report);
    let Some(most) = columns.first().map(|column| column.rows) else {
        return frame.render_widget(
            panel::prose("No column differs in any row.", theme::QUIET),
            area,
        );
    };
    let (digits, bar_width) = (count(most).len().max(4), usize::from(area.width / 8));
    let row = |column: &&ColumnCount| {
        vec![
            Span::raw(column.column.clone()),
            Span::styled(name_of(column.role), theme::of_role(column.role)),
            Span::styled(format!("{:>digits$}", count(column.rows)), theme::STRONG),
            Span::styled(
                bar(column.rows, most, bar_width),
                theme::of_role(column.role),
            ),
            Span::raw(column.example.clone()),
        ]
    };
    let rows: Vec<Row> = columns.iter().map(row).collect();
    grid::draw(
        frame,
        area,
        &["Column", "Change type", "Rows", "", "For example"],
        &rows,
        cursor,
        true,
    );
    keep_bars_upright(frame, area, bar_width);
}

pub fn note(report: &LoadReport, cursor: Cursor) -> String {
    let Some(column) = most_changed_first(report).get(cursor.index).copied() else {
        return String::new();
    };
    let slight = match column.slight {
        0 => String::new(),
        rows => format!(
            " ({} only in case, spaces or NULL against empty)",
            count(rows)
        ),
    };
    let (rows, read) = (count(column.rows), counted(report.read, "row"));
    format!(
        "{} differs in {rows} of {read}{slight}, such as {}.",
        column.column, column.example
    )
}
