//! A look into one load of a finished run: a tab for each output, for the columns and for the SQL.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::columns;
use super::rows::Rows;
use super::topic::{Load, Topic};
use crate::config::Config;
use crate::load::LoadReport;
use crate::text::count;
use crate::wizard::actions::{self, Action, Binding, Input, Key};
use crate::wizard::widgets::grid::Cursor;
use crate::wizard::widgets::hits::{self, List, Target};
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
    pub topic: Topic,
    rows: Rows,
    /// Among the columns, or the lines of the SQL.
    cursor: Cursor,
}

impl Explorer {
    pub fn new(topic: Topic) -> Self {
        Self {
            topic,
            rows: Rows::default(),
            cursor: Cursor::default(),
        }
    }

    pub fn turn_to(&mut self, topic: Topic) {
        (self.topic, self.cursor) = (topic, Cursor::default());
        self.rows.start_over();
    }

    pub fn follow(&mut self, load: Load<'_>) {
        if let Topic::Rows(list) = self.topic {
            self.rows.follow(load.plan, list);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.rows.is_busy()
    }

    pub fn is_typing(&self) -> bool {
        self.rows.is_typing
    }

    pub fn typed(&mut self, input: &Input) {
        self.rows.typed(input);
    }

    /// The explorer's keys, and then those of `the_run` where they apply.
    pub fn bindings(&self, the_run: Vec<Binding>) -> Vec<Binding> {
        let own = match self.topic {
            Topic::Rows(_) if self.rows.is_modal() => return self.rows.bindings(),
            Topic::Rows(_) => self.rows.bindings(),
            Topic::Columns | Topic::Sql => vec![actions::UP_DOWN, actions::HOME_END],
        };
        let is_escape_taken = own
            .iter()
            .any(|binding| binding.shown == actions::ESCAPE.shown);
        let back = actions::ESCAPE.says("back", "Go back to the counters");
        let tabs = [
            actions::LEFT_RIGHT.says("tabs", "Show another output, the columns or the SQL"),
            NEXT_TAB,
        ];
        tabs.into_iter()
            .chain(own)
            .chain((!is_escape_taken).then_some(back))
            .chain(the_run)
            .collect()
    }

    /// Tells whether the action was the explorer's.
    pub fn act(&mut self, action: Action, report: &LoadReport) -> bool {
        match (self.topic, action) {
            (Topic::Rows(_), _) if self.rows.act(action) => {}
            (Topic::Columns, Action::Move(motion)) => {
                self.cursor.shift(motion, report.columns.len())
            }
            (Topic::Sql, Action::Move(motion)) => self.cursor.shift(motion, usize::MAX),
            (_, Action::Left | Action::Right) => {
                let tabs = Topic::tabs(report, self.topic);
                let at = tabs.iter().position(|tab| *tab == self.topic).unwrap_or(0);
                self.turn_to(tabs[buttons::turn(at, tabs.len(), action != Action::Left)]);
            }
            _ => return false,
        }
        true
    }

    pub fn note(&self, report: &LoadReport, config: &Config) -> String {
        match self.topic {
            Topic::Rows(_) => {
                let effect = sentence(&format!("{}: {}", self.topic.title(), self.topic.effect(config)));
                format!("{}\n{effect}", self.rows.position(self.topic.rows(report).unwrap_or(0)))
            }
            Topic::Columns => columns::note(report, self.cursor),
            Topic::Sql => {
                "The statements share one transaction. Values travel beside them, never in their text.".into()
            }
        }
    }

    /// With counts if there is room, and from as far left as keeps the shown tab in sight.
    pub fn draw_tabs(&self, frame: &mut Frame, area: Rect, report: &LoadReport) {
        let tabs = Topic::tabs(report, self.topic);
        let shown = tabs.iter().position(|tab| *tab == self.topic).unwrap_or(0);
        let names = |has_counts: bool| -> Vec<Span> {
            let name = |tab: &Topic| {
                let rows = tab
                    .rows(report)
                    .filter(|_| has_counts)
                    .map(|rows| format!(" {}", count(rows)));
                let (pointer, style) = if *tab == self.topic {
                    (" ▶ ", theme::TITLE)
                } else {
                    ("  ", tab.style())
                };
                Span::styled(
                    format!("{pointer}{}{}", tab.title(), rows.unwrap_or_default()),
                    style,
                )
            };
            tabs.iter().map(name).collect()
        };
        let fit =
            |names: &[Span]| names.iter().map(Span::width).sum::<usize>() <= area.width.into();
        let names = names(fit(&names(true)));
        let first = (0..shown)
            .find(|&first| fit(&names[first..=shown]))
            .unwrap_or(shown);
        let cursor = (!self.rows.is_modal()).then_some(shown);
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
                Target::Item {
                    list,
                    index,
                    then: Some(KeyCode::Null),
                },
            );
            frame.render_widget(name, place);
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, load: Load<'_>) {
        match self.topic {
            Topic::Rows(_) => self.rows.draw(frame, area, load.plan),
            Topic::Columns => columns::draw(frame, area, load.report, &mut self.cursor),
            Topic::Sql => {
                let sql = Some(load.plan.sql()).filter(|sql| !sql.is_empty());
                let mut text = panel::prose(
                    sql.as_deref().unwrap_or("-- There is nothing to write."),
                    theme::PLAIN,
                );
                for comment in text
                    .lines
                    .iter_mut()
                    .filter(|line| line.to_string().starts_with("--"))
                {
                    comment.style = theme::QUIET;
                }
                panel::scrolled(frame, area, text, &mut self.cursor);
            }
        }
    }
}
