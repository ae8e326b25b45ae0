//! A look into one load of a finished run: a tab for each output, for the columns and for the SQL.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};

use super::columns;
use super::rows::Rows;
use super::tab::{Load, Tab};
use crate::config::Config;
use crate::load::{LoadReport, RowId, RowList, writes_sql};
use crate::rules::Output;
use crate::text::count;
use crate::wizard::widgets::actions::{self, Action, Binding, Input, Key};
use crate::wizard::widgets::grid::Cursor;
use crate::wizard::widgets::hits::{self, Click, List};
use crate::wizard::widgets::{buttons, panel, sentence, theme};

const NEXT_TAB: Binding = Binding::new(
    "Tab",
    &[
        (Key::Plain(KeyCode::Tab), Action::Right),
        (Key::Plain(KeyCode::BackTab), Action::Left),
    ],
)
.says("", "Show the next tab; Shift-Tab goes back");

pub struct Explorer {
    pub tab: Tab,
    rows: Rows,
    /// Among the columns, or the lines of the SQL.
    cursor: Cursor,
}

impl Explorer {
    pub fn new(tab: Tab) -> Self {
        Self {
            tab,
            rows: Rows::default(),
            cursor: Cursor::default(),
        }
    }

    pub fn turn_to(&mut self, tab: Tab) {
        self.tab = tab;
        self.cursor = Cursor::default();
        self.rows.start_over();
    }

    pub fn follow(&mut self, load: Load<'_>) {
        if let Tab::Rows(list) = self.tab {
            self.rows.follow(load.plan, list);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.rows.is_busy()
    }

    pub fn is_typing(&self) -> bool {
        self.rows.list.is_typing
    }

    /// The row with the cursor, if it is a rejected one.
    pub fn rejected_row(&self) -> Option<RowId> {
        let is_rejected = self.tab == Tab::Rows(RowList::Of(Output::Rejected));
        if is_rejected {
            self.rows.chosen()
        } else {
            None
        }
    }

    pub fn typed(&mut self, input: &Input) {
        self.rows.list.typed(input);
    }

    /// The explorer's keys, and then those of `the_run` where they apply.
    pub fn bindings(&self, the_run: Vec<Binding>) -> Vec<Binding> {
        let own = match self.tab {
            Tab::Rows(_) if self.rows.list.is_modal() => return self.rows.bindings(),
            Tab::Rows(_) => self.rows.bindings(),
            Tab::Columns | Tab::Sql => vec![actions::UP_DOWN, actions::HOME_END],
        };
        let is_escape_taken = own
            .iter()
            .any(|binding| binding.shown == actions::ESCAPE.shown);
        let back = actions::ESCAPE.says("back", "Go back to the counters");
        let mut bindings = vec![
            actions::LEFT_RIGHT.says("tabs", "Show another output, the columns or the SQL"),
            NEXT_TAB,
        ];
        bindings.extend(own);
        if !is_escape_taken {
            bindings.push(back);
        }
        bindings.extend(the_run);
        bindings
    }

    /// Tells whether the action was the explorer's.
    pub fn act(&mut self, action: Action, report: &LoadReport) -> bool {
        match (self.tab, action) {
            (Tab::Rows(_), _) if self.rows.act(action) => {}
            (Tab::Columns, Action::Move(motion)) => self.cursor.shift(motion, report.columns.len()),
            (Tab::Sql, Action::Move(motion)) => self.cursor.shift(motion, usize::MAX),
            (_, Action::Left | Action::Right) => {
                let tabs = Tab::tabs(report, self.tab);
                let at = tabs.iter().position(|tab| *tab == self.tab).unwrap_or(0);
                self.turn_to(tabs[buttons::turn(at, tabs.len(), action != Action::Left)]);
            }
            _ => return false,
        }
        true
    }

    pub fn note(&self, report: &LoadReport, config: &Config) -> String {
        match self.tab {
            Tab::Rows(_) => {
                let total = self.tab.rows(report).unwrap_or(0);
                let effect = format!("{}: {}", self.tab.title(), self.tab.effect(config, total));
                format!("{}\n{}", self.rows.position(total), sentence(&effect))
            }
            Tab::Columns => columns::note(report, self.cursor),
            Tab::Sql => "The statements share one transaction. Values travel beside them, \
                 never in their text."
                .into(),
        }
    }

    /// With counts if there is room, and from as far left as keeps the shown tab in sight.
    pub fn draw_tabs(&self, frame: &mut Frame, area: Rect, report: &LoadReport) {
        let tabs = Tab::tabs(report, self.tab);
        let shown = tabs.iter().position(|tab| *tab == self.tab).unwrap_or(0);
        let mut names = self.tab_names(&tabs, Some(report));
        if !fits(&names, area) {
            names = self.tab_names(&tabs, None);
        }
        let first = (0..shown)
            .find(|&first| fits(&names[first..=shown], area))
            .unwrap_or(shown);
        let cursor = (!self.rows.list.is_modal()).then_some(shown);
        let list = hits::list(List {
            area: Rect::ZERO,
            cursor,
            length: tabs.len(),
            is_sideways: true,
        });
        let mut offset = 0;
        for (index, name) in names.into_iter().enumerate().skip(first) {
            let place = hits::cells(area, offset, name.width());
            offset += name.width();
            hits::spot(
                place,
                Click::Item {
                    list,
                    index,
                    then: Some(KeyCode::Null),
                },
            );
            frame.render_widget(name, place);
        }
    }

    /// With their counts, if given the report.
    fn tab_names(&self, tabs: &[Tab], report: Option<&LoadReport>) -> Vec<Span<'static>> {
        let mut names = Vec::new();
        for &tab in tabs {
            let mut name = tab.title().to_string();
            if let Some(rows) = report.and_then(|report| tab.rows(report)) {
                name += &format!(" {}", count(rows));
            }
            names.push(if tab == self.tab {
                Span::styled(format!(" ▶ {name}"), theme::TITLE)
            } else {
                Span::styled(format!("  {name}"), tab.style())
            });
        }
        names
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, load: Load<'_>) {
        match self.tab {
            Tab::Rows(_) => self.rows.draw(frame, area, load.plan),
            Tab::Columns => columns::draw(frame, area, load.report, &mut self.cursor),
            Tab::Sql => panel::scrolled(
                frame,
                area,
                sql_text(&writes_sql(load.plan)),
                &mut self.cursor,
            ),
        }
    }
}

fn fits(names: &[Span], area: Rect) -> bool {
    names.iter().map(Span::width).sum::<usize>() <= area.width.into()
}

fn sql_text(sql: &str) -> Text<'static> {
    let sql = if sql.is_empty() {
        "-- There is nothing to write."
    } else {
        sql
    };
    let mut text = panel::prose(sql, theme::PLAIN);
    for line in &mut text.lines {
        if line.to_string().starts_with("--") {
            line.style = theme::QUIET;
        }
    }
    text
}
