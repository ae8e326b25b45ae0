//! A list of settings with a cursor.

mod dialog;
mod field;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};

use super::actions::{self, Action, Binding, Input, Motion};
use super::draft::Draft;
use super::view::{Effect, View};
use super::widgets::grid::{self, Cursor};
use super::widgets::hits::{self, List, Target};
use super::widgets::{cut, fit, theme};
pub use dialog::{DONE, FormDialog};
use field::Kind;
pub use field::{Field, Setting};

const WIDEST_HALF: usize = 48;

pub struct Form {
    fields: fn(&Draft) -> Vec<Field>,
    cursor: Cursor,
    scroll: Cursor,
    pub has_focus: bool,
    is_untouched: bool,
}

/// A line of the form. Fields are given by position.
enum Row {
    Blank,
    Heading(&'static str),
    Whole(usize),
    Halves(usize, Option<usize>),
}

impl Form {
    pub fn new(fields: fn(&Draft) -> Vec<Field>) -> Self {
        Self {
            fields,
            cursor: Cursor::default(),
            scroll: Cursor::default(),
            has_focus: true,
            is_untouched: true,
        }
    }

    pub fn starting_at(self, index: usize) -> Self {
        Self {
            cursor: Cursor::at(index),
            ..self
        }
    }

    pub fn height(&self, draft: &Draft) -> u16 {
        u16::try_from(rows(&(self.fields)(draft), false).len()).unwrap_or(u16::MAX)
    }

    pub fn is_on(&self, index: usize) -> bool {
        self.cursor.index == index
    }

    pub fn is_on_last(&self, draft: &Draft) -> bool {
        self.cursor.index + 1 >= (self.fields)(draft).len()
    }

    fn focused(&self, draft: &Draft) -> Option<Field> {
        (self.fields)(draft)
            .into_iter()
            .take(self.cursor.index + 1)
            .next_back()
    }

    /// An option that brings more questions leads on to the first of them.
    fn edit(&mut self, field: Field, draft: &mut Draft) -> Effect {
        let is_radio = |field: &Field| matches!(field.kind, Kind::Radio { .. });
        let (was_radio, before) = (is_radio(&field), (self.fields)(draft).len());
        let effect = field.edit(draft);
        let fields = (self.fields)(draft);
        if was_radio && fields.len() > before {
            self.cursor.index += fields
                .iter()
                .skip(self.cursor.index)
                .take_while(|field| is_radio(field))
                .count();
        }
        effect
    }

    /// Goes to the field beside this one, if there is one.
    fn cross(&mut self, draft: &Draft) {
        for row in rows(&(self.fields)(draft), false) {
            match row {
                Row::Halves(left, Some(right)) if self.cursor.index == left => {
                    self.cursor.index = right
                }
                Row::Halves(left, Some(right)) if self.cursor.index == right => {
                    self.cursor.index = left
                }
                _ => {}
            }
        }
    }

    fn spans(
        &self,
        fields: &[Field],
        index: usize,
        label_width: usize,
        width: usize,
    ) -> Vec<Span<'static>> {
        let Some(field) = fields.get(index) else {
            return Vec::new();
        };
        let is_here = self.has_focus && index == self.cursor.index;
        let label = if field.label.is_empty() {
            String::new()
        } else {
            fit(&field.label, label_width) + "  "
        };
        let room = width.saturating_sub(2 + grid::width_of(&label));
        let value = match field.kind {
            Kind::Choice(_) if is_here => {
                format!("‹ {} ›", cut(&field.value, room.saturating_sub(4)))
            }
            _ => cut(&field.value, room),
        };
        let style = match (is_here, field.is_unset) {
            (true, _) => theme::SELECTED,
            (false, true) => theme::QUIET,
            (false, false) if matches!(field.kind, Kind::Radio { is_on: false, .. }) => {
                theme::PLAIN
            }
            (false, false) => theme::ACCENT,
        };
        let padding = " ".repeat(room.saturating_sub(grid::width_of(&value)));
        vec![
            theme::pointer(is_here),
            label.into(),
            Span::styled(value, style),
            padding.into(),
        ]
    }
}

/// Half fields run down the left column and then the right, so that Down always goes to the next.
fn rows(fields: &[Field], is_spaced: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut start = 0;
    for run in
        fields.chunk_by(|above, below| above.is_half && below.is_half && below.heading.is_none())
    {
        let Some(first) = run.first() else { continue };
        if let Some(heading) = first.heading {
            rows.extend((is_spaced && start > 0).then_some(Row::Blank));
            rows.push(Row::Heading(heading));
        }
        let height = run.len().div_ceil(2);
        let halves = |row| {
            Row::Halves(
                start + row,
                (row + height < run.len()).then_some(start + row + height),
            )
        };
        rows.extend((0..height).map(|row| {
            if first.is_half {
                halves(row)
            } else {
                Row::Whole(start)
            }
        }));
        start += run.len();
    }
    rows
}

fn mark_fields<'a>(list: usize, area: Rect, rows: impl Iterator<Item = &'a Row>, half: usize) {
    let mark = |place, index| {
        hits::spot(
            place,
            Target::Item {
                list,
                index,
                then: Some(KeyCode::Enter),
            },
        )
    };
    for (line, row) in area.rows().zip(rows) {
        match *row {
            Row::Blank | Row::Heading(_) => {}
            Row::Whole(index) => mark(line, index),
            Row::Halves(left, right) => {
                mark(hits::cells(line, 0, half), left);
                right
                    .into_iter()
                    .for_each(|right| mark(hits::cells(line, half, usize::MAX), right));
            }
        }
    }
}

impl View for Form {
    fn bindings(&self, draft: &Draft) -> Vec<Binding> {
        let Some(field) = self.focused(draft) else {
            return Vec::new();
        };
        let sideways = actions::LEFT_RIGHT.says(
            "",
            "Step through a setting's values, or go to the setting beside it",
        );
        let (enter, sideways) = match field.kind {
            Kind::Choice(_) => ("list", sideways.says("change", sideways.help)),
            Kind::Radio { .. } => ("choose", sideways),
            Kind::Dialog(_) => ("change", sideways),
        };
        let clear = if field.clear.is_some() && !field.is_unset {
            "clear"
        } else {
            ""
        };
        vec![
            sideways,
            actions::ENTER.says(enter, "Change the setting"),
            actions::SPACE.says("", "Choose the option, or the setting's next value"),
            actions::DELETE.says(clear, "Clear the setting"),
            actions::UP_DOWN.says("move", actions::UP_DOWN.help),
            actions::TAB_MOVES,
            actions::HOME_END,
        ]
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        let Some(field) = self.focused(draft) else {
            return Effect::None;
        };
        self.is_untouched = false;
        let is_choice = matches!(field.kind, Kind::Choice(_));
        match action {
            Action::Move(motion) => self.cursor.shift(motion, (self.fields)(draft).len()),
            Action::Left | Action::Right | Action::Toggle if is_choice => {
                return field.step(action != Action::Left, draft);
            }
            Action::Left | Action::Right => self.cross(draft),
            Action::Accept | Action::Toggle => return self.edit(field, draft),
            Action::Clear => field.clear.iter().for_each(|clear| clear(draft)),
            _ => {}
        }
        Effect::None
    }

    /// Starts on the option that is chosen, so that the note explains that one.
    fn follow(&mut self, draft: &Draft) {
        if self.is_untouched {
            let is_chosen = |field: &Field| matches!(field.kind, Kind::Radio { is_on: true, .. });
            self.cursor.index = (self.fields)(draft).iter().position(is_chosen).unwrap_or(0);
        }
    }

    /// A paste opens the field's dialog and lands there.
    fn typed(&mut self, input: &Input, draft: &mut Draft) -> Effect {
        let field = self
            .focused(draft)
            .filter(|field| matches!(field.kind, Kind::Dialog(_)));
        let (Input::Paste(_), Some(field)) = (input, field) else {
            return Effect::None;
        };
        let mut effect = field.edit(draft);
        if let Effect::Open(dialog) = &mut effect
            && let Effect::Close(instead) = dialog.typed(input, draft)
        {
            return *instead;
        }
        effect
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let fields = (self.fields)(draft);
        self.cursor.index = self.cursor.index.min(fields.len().saturating_sub(1));
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let rows = rows(&fields, rows(&fields, true).len() <= height);
        let half = (width / 2).min(WIDEST_HALF);
        let is_right = |index| {
            rows.iter()
                .any(|row| matches!(row, Row::Halves(_, right) if *right == Some(index)))
        };
        let [left_labels, right_labels] = [false, true].map(|side| {
            let on_side = fields
                .iter()
                .enumerate()
                .filter(|&(index, _)| is_right(index) == side);
            on_side
                .map(|(_, field)| grid::width_of(&field.label))
                .max()
                .unwrap_or(0)
                .min(half * 2 / 3)
        });
        let line = |row: &Row| match *row {
            Row::Blank => Line::default(),
            Row::Heading(heading) => Line::styled(heading, theme::STRONG),
            Row::Whole(index) => self.spans(&fields, index, left_labels, width).into(),
            Row::Halves(left, right) => {
                let right = right
                    .into_iter()
                    .flat_map(|right| self.spans(&fields, right, right_labels, width - half));
                self.spans(&fields, left, left_labels, half)
                    .into_iter()
                    .chain(right)
                    .collect()
            }
        };
        let lines: Vec<Line> = rows.iter().map(line).collect();
        let here = self.cursor.index;
        let holds_cursor = |row: &Row| match *row {
            Row::Whole(index) => index == here,
            Row::Halves(left, right) => left == here || right == Some(here),
            Row::Blank | Row::Heading(_) => false,
        };
        // Looking one line up first keeps a heading in sight with its first field.
        self.scroll.index = rows
            .iter()
            .position(holds_cursor)
            .unwrap_or(0)
            .saturating_sub(1);
        self.scroll.window(rows.len(), height);
        self.scroll.shift(Motion::Down, rows.len());
        let top = self.scroll.window(rows.len(), height).start;
        frame.render_widget(Text::from_iter(lines.into_iter().skip(top)), area);
        grid::scrollbar(frame, area, top, rows.len());
        let cursor = self.has_focus.then_some(here);
        let list = hits::list(List {
            area,
            cursor,
            length: fields.len(),
            is_sideways: false,
        });
        mark_fields(list, area, rows.iter().skip(top), half);
    }

    fn note(&self, draft: &Draft) -> String {
        self.focused(draft)
            .map(|field| field.help)
            .unwrap_or_default()
    }
}
