//! The source's first rows, as the load will read them.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};

use crate::error::Error;
use crate::source::Preview;
use crate::text;
use crate::value::Value;
use crate::wizard::actions::{self, Action, Binding, Motion};
use crate::wizard::dialogs::{Confirm, Prompt};
use crate::wizard::draft::{Draft, SourceKind};
use crate::wizard::view::{Effect, View};
use crate::wizard::widgets::grid::{self, Cursor, GAP};
use crate::wizard::widgets::{cut, fit, hits, panel, theme};

const WIDEST_COLUMN: usize = 24;
const NULL: &str = "NULL";

const WELCOME: &str = "
dimwiz keeps a dimension table in step with its source, and keeps the history that you ask for.

Seven short pages lead to a config file, a dry run that shows what would change, and the load itself. \
Nothing is written to the database until you say so.

To look around with sample data first, quit and run: dimwiz demo";

pub fn title(draft: &Draft) -> String {
    let describe = |preview: &Preview| {
        let count = |number: usize, noun| text::counted(number as u64, noun);
        let faulty = match preview.faults.iter().flatten().count() {
            0 => String::new(),
            rows => format!(" · {rows} faulty, marked ✗"),
        };
        format!(
            "First {} · {}{faulty}",
            count(preview.rows.len(), "row"),
            count(preview.columns.len(), "column")
        )
    };
    draft.preview.value().map(describe).unwrap_or_default()
}

/// A file without a header row would lose its first member to the column names.
pub fn doubt_about_header(draft: &Draft) -> Option<String> {
    let is_found = draft.source_kind == SourceKind::File && draft.config.source.header.is_none();
    let is_number = |name: &&String| {
        name.contains(|sign: char| sign.is_ascii_digit()) && name.parse::<f64>().is_ok()
    };
    let number = draft
        .source_columns()
        .iter()
        .find(is_number)
        .filter(|_| is_found)?;
    Some(format!(
        "! A column is named {number}. If the file has no header row, go to Header and press Enter to name the columns."
    ))
}

pub fn split_list(text: &str) -> Vec<String> {
    text.split([',', '\t', '\n'])
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_string)
        .collect()
}

/// Asks for the column names of a file that has no header row.
pub fn ask_names(names: &[String]) -> Effect {
    let prompt = Prompt::new("Column names", &names.join(", "), |draft, text| {
        let (names, width) = (split_list(&text), draft.source_columns().len());
        if names.is_empty() || width == 0 || names.len() == width {
            draft.config.source.header = Some(names).filter(|names| !names.is_empty());
            return Ok(Effect::None);
        }
        let (given, shown) = (
            text::counted(names.len() as u64, "name"),
            text::counted(width as u64, "column"),
        );
        let doubt = format!(
            "You gave {given}, and the rows show {shown}. Every column needs a name, even one that is not loaded."
        );
        let again = names.clone();
        let question = Confirm::new("Use these names?", doubt)
            .button("Correct them", move |_| ask_names(&again));
        Ok(Effect::open(question.button("Use them", move |draft| {
            draft.config.source.header = Some(names.clone());
            Effect::None
        })))
    });
    let note = "One name for each column, in order, separated by commas, tabs or lines. \
                You can also keep these, and rename columns one by one among the rows.";
    Effect::open(prompt.tall().note(note))
}

fn fault(preview: &Preview, row: usize) -> Option<&str> {
    preview.faults.get(row)?.as_deref()
}

#[derive(Default)]
pub struct PreviewGrid {
    row: Cursor,
    column: Cursor,
    /// The leftmost column in sight.
    first: usize,
    pub has_focus: bool,
}

impl PreviewGrid {
    pub fn is_at_top(&self) -> bool {
        self.row.index == 0
    }

    fn rename(&self, draft: &Draft) -> Effect {
        let position = self.column.index;
        let Some(name) = draft
            .config
            .source
            .header
            .as_ref()
            .and_then(|names| names.get(position))
        else {
            return Effect::None;
        };
        Effect::open(Prompt::new(
            &format!("Name of column {}", position + 1),
            name,
            move |draft, name| {
                if name.is_empty() {
                    return Err(Error::config("a column needs a name"));
                }
                if let Some(slot) = draft
                    .config
                    .source
                    .header
                    .as_mut()
                    .and_then(|names| names.get_mut(position))
                {
                    *slot = name;
                }
                Ok(Effect::None)
            },
        ))
    }

    fn draw_rows(&mut self, frame: &mut Frame, area: Rect, preview: &Preview) {
        let body = grid::below(area, 1);
        let window = self.row.window(preview.rows.len(), body.height.into());
        let heading = preview
            .columns
            .iter()
            .map(|name| Span::styled(name.clone(), theme::STRONG))
            .collect();
        let cells = |row: &Vec<Value>| -> grid::Row {
            let cell = |value: &Value| match value.is_null() {
                true => Span::styled(NULL, theme::QUIET),
                false => Span::raw(value.to_string()),
            };
            row.iter().map(cell).collect()
        };
        let visible = preview.rows.iter().skip(window.start).take(window.len());
        let rows: Vec<grid::Row> = [heading].into_iter().chain(visible.map(cells)).collect();
        let width = |column: usize| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            cells
                .map(|cell| grid::width_of(&cell.content))
                .max()
                .unwrap_or(0)
                .min(WIDEST_COLUMN)
        };
        let room = usize::from(area.width).saturating_sub(2);
        self.column.index = self
            .column
            .index
            .min(preview.columns.len().saturating_sub(1));
        let here = self.column.index;
        self.first = self.first.min(here);
        while self.first < here
            && (self.first..=here)
                .map(|column| width(column) + GAP)
                .sum::<usize>()
                > room + GAP
        {
            self.first += 1;
        }
        let line = |(position, row): (usize, &grid::Row)| {
            let is_on_row =
                self.has_focus && position > 0 && window.start + position - 1 == self.row.index;
            let is_faulty = position > 0 && fault(preview, window.start + position - 1).is_some();
            let mut line = Line::from(if is_faulty && !is_on_row {
                Span::styled("✗ ", theme::BAD)
            } else {
                theme::pointer(is_on_row)
            });
            let mut left = room;
            for (column, cell) in row.iter().enumerate().skip(self.first) {
                if left < 2 {
                    break;
                }
                let style = if is_on_row && column == here {
                    theme::SELECTED
                } else {
                    cell.style
                };
                line.extend([
                    Span::styled(fit(&cell.content, width(column).min(left)), style),
                    " ".repeat(GAP).into(),
                ]);
                left = left.saturating_sub(width(column) + GAP);
            }
            line
        };
        frame.render_widget(Text::from_iter(rows.iter().enumerate().map(line)), area);
        grid::scrollbar(frame, body, window.start, preview.rows.len());
        hits::rows(
            body,
            window,
            preview.rows.len(),
            self.has_focus.then_some(self.row.index),
            None,
        );
    }
}

impl View for PreviewGrid {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let mut bindings = vec![
            actions::LEFT_RIGHT.says("columns", "Go to another column"),
            actions::UP_DOWN,
            actions::HOME_END,
        ];
        if draft.config.source.header.is_some() {
            bindings.insert(
                0,
                actions::ENTER.says("rename", "Give the column another name"),
            );
        }
        bindings
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        let Some(preview) = draft.preview.value() else {
            return Effect::None;
        };
        match action {
            Action::Move(motion) => self.row.shift(motion, preview.rows.len()),
            Action::Left => self.column.shift(Motion::Up, preview.columns.len()),
            Action::Right => self.column.shift(Motion::Down, preview.columns.len()),
            Action::Accept => return self.rename(draft),
            _ => {}
        }
        Effect::None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let message = match (
            draft.preview.value(),
            draft.preview.error().or(draft.source_catalog.error()),
        ) {
            (Some(preview), _) => return self.draw_rows(frame, area, preview),
            (None, Some(error)) => panel::problems(&error.problems),
            (None, None) if draft.preview.is_busy() => panel::prose("Reading…", theme::QUIET),
            (None, None) if draft.source_kind == SourceKind::File => {
                panel::prose(WELCOME, theme::PLAIN)
            }
            (None, None) => panel::prose("The first rows will appear here.", theme::QUIET),
        };
        frame.render_widget(panel::wrapped(message), area);
    }

    fn note(&self, draft: &Draft) -> String {
        let Some(preview) = draft.preview.value() else {
            return String::new();
        };
        if let Some(fault) = fault(preview, self.row.index) {
            return format!("✗ This row would be rejected: {fault}.");
        }
        let Some(name) = preview.columns.get(self.column.index) else {
            return String::new();
        };
        let value = preview
            .rows
            .get(self.row.index)
            .and_then(|row| row.get(self.column.index));
        let value = value
            .filter(|value| !value.is_null())
            .map_or(NULL.to_string(), |value| format!("\"{value}\""));
        format!(
            "Column {} of {}, {}: {}",
            self.column.index + 1,
            preview.columns.len(),
            cut(name, 40),
            cut(&value, 300)
        )
    }
}
