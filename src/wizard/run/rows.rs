//! The rows of one output, to scroll and search, and the chosen one in full.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Span, Text};

use super::detail;
use crate::error::Result;
use crate::load::{Plan, RowId, RowList, explain, preview};
use crate::progress::Cancel;
use crate::text::{count, counted};
use crate::wizard::state::Fetch;
use crate::wizard::widgets::actions::{self, Action, Binding, Input, Motion, letter};
use crate::wizard::widgets::editor::Editor;
use crate::wizard::widgets::grid::{self, Cursor};
use crate::wizard::widgets::{panel, theme};

/// How many rows are searched before a look at whether the user has typed on.
const SEARCH_STEP: usize = 20_000;
/// Rows are explained in blocks: the cursor's, and one to either side.
const BLOCK: usize = 64;
const SIDE_BY_SIDE_FROM: u16 = 126;

/// A [`Fetch`] that keeps its last answer until the next is there, so that the screen does not
/// flicker.
#[derive(Default)]
struct Latest<Question, T> {
    fetch: Fetch<Question, Arc<T>>,
    value: Arc<T>,
}

impl<Question: Clone + PartialEq + Send + 'static, T: Send + Sync + 'static> Latest<Question, T> {
    fn ask(
        &mut self,
        plan: &Arc<Plan>,
        question: Question,
        work: impl FnOnce(&Plan, Question, &Cancel) -> Result<T> + Send + 'static,
    ) {
        let plan = Arc::clone(plan);
        self.fetch.ask(Some(question), move |question, cancel| {
            work(&plan, question, cancel).map(Arc::new)
        });
        if let Some(value) = self.fetch.value() {
            self.value = Arc::clone(value);
        }
    }
}

#[derive(Default)]
pub struct Rows {
    search: Option<Editor>,
    pub is_typing: bool,
    /// The chosen row has the whole panel, and the arrows scroll it.
    is_open: bool,
    cursor: Cursor,
    top: Cursor,
    found: Latest<String, Vec<RowId>>,
    // Explaining a row replays all the rows of its key, and a badly chosen key has very many.
    gists: Latest<Vec<RowId>, HashMap<RowId, String>>,
    detail: Latest<Option<RowId>, Text<'static>>,
}

impl Rows {
    /// For another output. The search stays, since people look for a key without knowing where it
    /// went.
    pub fn start_over(&mut self) {
        *self = Self {
            search: self.search.take(),
            ..Self::default()
        };
    }

    fn wanted(&self) -> String {
        self.search.as_ref().map(Editor::answer).unwrap_or_default()
    }

    pub fn follow(&mut self, plan: &Arc<Plan>, list: RowList) {
        self.found
            .ask(plan, self.wanted(), move |plan, text, cancel| {
                search(plan, list, &text, cancel)
            });
        let rows = &self.found.value;
        self.cursor.index = self.cursor.index.min(rows.len().saturating_sub(1));
        let near = rows
            .iter()
            .skip((self.cursor.index / BLOCK).saturating_sub(1) * BLOCK)
            .take(3 * BLOCK);
        self.gists.ask(plan, near.copied().collect(), gists);
        self.detail.ask(
            plan,
            rows.get(self.cursor.index).copied(),
            |plan, row, _| Ok(row.map(|row| detail::of(plan, row)).unwrap_or_default()),
        );
    }

    pub fn is_busy(&self) -> bool {
        self.found.fetch.is_busy() || self.gists.fetch.is_busy() || self.detail.fetch.is_busy()
    }

    /// Whether the keys of the explorer are suspended.
    pub fn is_modal(&self) -> bool {
        self.is_typing || self.is_open
    }

    pub fn bindings(&self) -> Vec<Binding> {
        let show_all = actions::ESCAPE.says("show all", "Drop the search");
        if self.is_typing {
            return vec![
                actions::ENTER.says("done", "Keep the search"),
                show_all,
                actions::UP_DOWN,
            ];
        }
        if self.is_open {
            return vec![
                actions::UP_DOWN.says("scroll", "Scroll; PgUp and PgDn scroll further"),
                actions::LEFT_RIGHT.says("other row", "Show the row before or after"),
                actions::ESCAPE.says("list", "Go back to the list"),
                actions::ENTER.says("", "Go back to the list"),
                actions::HOME_END,
            ];
        }
        let mut bindings = vec![
            actions::ENTER.says(
                "history",
                "Show the row in full, with its member's history before and after",
            ),
            letter!('/', Action::Filter).says(
                "search",
                "Show only the rows with a value that holds some text",
            ),
            actions::UP_DOWN,
            actions::HOME_END,
        ];
        if self.search.is_some() {
            bindings.insert(0, show_all);
        }
        bindings
    }

    /// Tells whether the action was the list's.
    pub fn act(&mut self, action: Action) -> bool {
        let length = self.found.value.len();
        match action {
            Action::Move(motion) if self.is_open => self.top.shift(motion, usize::MAX),
            Action::Move(motion) => self.cursor.shift(motion, length),
            Action::Left if self.is_open => self.cursor.shift(Motion::Up, length),
            Action::Right if self.is_open => self.cursor.shift(Motion::Down, length),
            Action::Accept if self.is_typing => self.is_typing = false,
            Action::Accept => self.is_open = !self.is_open && length > 0,
            Action::Escape if self.is_open => self.is_open = false,
            Action::Escape if self.search.is_some() => {
                self.search = None;
                self.is_typing = false;
            }
            Action::Filter => {
                self.search.get_or_insert_with(|| {
                    Editor::line("").placeholder("Part of a key or of any other value")
                });
                self.is_typing = true;
            }
            _ => return false,
        }
        if !(self.is_open && matches!(action, Action::Move(_))) {
            self.top = Cursor::default();
        }
        true
    }

    pub fn typed(&mut self, input: &Input) {
        if self.is_typing
            && let Some(search) = &mut self.search
        {
            search.input(input);
            self.cursor = Cursor::default();
        }
    }

    /// Where the cursor is among the output's `total` rows.
    pub fn position(&self, total: u64) -> String {
        let at = count(self.cursor.index as u64 + 1);
        if self.wanted().is_empty() {
            return match total {
                0 => "No row went to this output.".into(),
                _ => format!("Row {at} of {}.", count(total)),
            };
        }
        let rows = counted(total, "row");
        match self.found.value.len() as u64 {
            _ if self.found.fetch.is_busy() => format!("Searching {rows}…"),
            0 => format!("Not found in {rows}. ← and → search the other outputs."),
            found => format!("Row {at} of {} found among {}.", count(found), count(total)),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, plan: &Plan) {
        let chosen = self.found.value.get(self.cursor.index);
        let title = match chosen.map(|row| preview::label(plan, *row)) {
            None => String::new(),
            // A missing member has no line.
            Some((0, key)) => key,
            Some((line, key)) => format!("{key} · line {line}"),
        };
        let heading = Span::styled(title.clone(), theme::TITLE);
        let detail = if self.is_open {
            frame.render_widget(heading, area);
            grid::below(area, 1)
        } else if area.width >= SIDE_BY_SIDE_FROM {
            let [list, detail] = area
                .layout(&Layout::horizontal([Constraint::Fill(2), Constraint::Fill(3)]).spacing(3));
            panel::divide(frame, list);
            self.draw_list(frame, list, plan);
            frame.render_widget(heading, detail);
            grid::below(detail, 1)
        } else {
            let needed = self.found.value.len().max(2) + 1 + usize::from(self.search.is_some());
            let [list, detail] = panel::split(
                frame,
                area,
                needed.min((area.height / 2).into()) as u16,
                &title,
            );
            self.draw_list(frame, list, plan);
            detail
        };
        panel::scrolled(
            frame,
            detail,
            Text::clone(&self.detail.value),
            &mut self.top,
        );
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, plan: &Plan) {
        let top = Rect {
            height: area.height.min(1),
            ..area
        };
        match &mut self.search {
            Some(search) if self.is_typing => search.draw(frame, top),
            Some(search) => frame.render_widget(
                panel::prose(&format!("/ {}", search.text()), theme::ACCENT),
                top,
            ),
            None => {}
        }
        let area = grid::below(area, usize::from(self.search.is_some()));
        let found = &self.found.value;
        grid::draw_long(
            frame,
            area,
            &["Line", "Key", "Why"],
            found.len(),
            |index| list_row(plan, found[index], &self.gists.value),
            &mut self.cursor,
        );
    }
}

fn search(plan: &Plan, list: RowList, text: &str, cancel: &Cancel) -> Result<Vec<RowId>> {
    let rows = list.rows(plan);
    if text.is_empty() {
        return Ok(rows);
    }
    let mut found = Vec::new();
    for part in rows.chunks(SEARCH_STEP) {
        cancel.check()?;
        found.extend(preview::search(plan, part, text));
    }
    Ok(found)
}

fn gists(plan: &Plan, rows: Vec<RowId>, cancel: &Cancel) -> Result<HashMap<RowId, String>> {
    let mut gists = HashMap::new();
    for row in rows {
        cancel.check()?;
        gists.insert(row, detail::gist(&explain(plan, row)));
    }
    Ok(gists)
}

fn list_row(plan: &Plan, row: RowId, gists: &HashMap<RowId, String>) -> grid::Row {
    let (line, key) = preview::label(plan, row);
    let line = if line == 0 {
        String::new()
    } else {
        line.to_string()
    };
    let gist = gists.get(&row).cloned().unwrap_or_default();
    vec![
        Span::styled(line, theme::QUIET),
        Span::raw(key),
        Span::raw(gist),
    ]
}
