//! In how many rows each column differs, as bars.

use std::cmp::Reverse;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::counters;
use crate::load::{ColumnCount, LoadReport};
use crate::text::{count, counted};
use crate::wizard::pages::terms::name_of;
use crate::wizard::widgets::grid::{self, Cursor};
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
    let digits = count(most).len().max(4);
    let bar_width = usize::from(area.width / 8);
    let mut rows = Vec::new();
    for column in columns {
        let style = theme::of_role(column.role);
        rows.push(vec![
            Span::raw(column.column.clone()),
            Span::styled(name_of(column.role), style),
            Span::styled(format!("{:>digits$}", count(column.rows)), theme::STRONG),
            Span::styled(counters::bar(column.rows, most, bar_width), style),
            Span::raw(column.example.clone()),
        ]);
    }
    grid::draw(
        frame,
        area,
        &["Column", "Change type", "Rows", "", "For example"],
        &rows,
        cursor,
        true,
    );
    counters::keep_bars_upright(frame, area, bar_width);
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
    let rows = count(column.rows);
    let read = counted(report.read, "row");
    format!(
        "{} differs in {rows} of {read}{slight}, such as {}.",
        column.column, column.example
    )
}
