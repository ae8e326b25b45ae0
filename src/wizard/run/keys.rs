//! What keys do on the run screen.

use super::explorer::Explorer;
use super::topic::Topic;
use super::{Purpose, RunScreen};
use crate::wizard::actions::{self, Action, Binding, Motion, letter};
use crate::wizard::rare::Remedy;
use crate::wizard::view::Effect;
use crate::wizard::widgets::buttons;

const EXECUTE: Binding =
    letter!('x', Action::Execute).says("execute", "Load the table; asks first");
const ALLOW: Binding =
    letter!('a', Action::Allow).says("allow", "Let this one load past the guard; asks first");
const REMEDY: Binding =
    letter!('o', Action::Remedy).says("options", "Open the setting that the message names");
const AGAIN: Binding =
    letter!('r', Action::DryRun).says("dry run", "Read the source and the table again");
const EXPORT: Binding =
    letter!('e', Action::Export).says("export", "Write the rows to a workbook or a CSV file");
const COLUMNS: Binding =
    letter!('c', Action::ShowColumns).says("columns", "Show how often each column differs");
const SQL: Binding = letter!('s', Action::ShowSql).says("SQL", "Show the statements that write");
const QUIT: Binding = actions::QUIT.says("quit", "Quit; asks about unsaved changes");
const SHOW_ROWS: &str = "Show the rows of this output";
const CLOSE: &str = "Close the screen and print the report";

fn unlabelled(binding: Binding) -> Binding {
    binding.says("", binding.help)
}

impl RunScreen {
    pub(super) fn keys(&self) -> Vec<Binding> {
        if self.export.is_busy() {
            return vec![actions::CANCEL.says("cancel", "Stop the export (also Ctrl-C)")];
        }
        let (is_watching, execute) = (
            self.purpose == Purpose::Watch,
            self.preview().map(|_| EXECUTE),
        );
        if let Some(explorer) = &self.explorer {
            let leaving = if is_watching {
                vec![actions::QUIT.says("close", CLOSE)]
            } else {
                vec![AGAIN, actions::SAVE, QUIT]
            };
            let previous = Binding::new("^P", &[(actions::Key::Ctrl('p'), Action::PreviousPage)]);
            let previous = (!is_watching).then_some(previous.says("", "Go back to your answers"));
            let keys = [EXPORT, unlabelled(COLUMNS), unlabelled(SQL)]
                .into_iter()
                .chain(execute);
            return explorer.bindings(keys.chain(previous).chain(leaving).collect());
        }
        let has_plan = self.load().is_some();
        let exploring =
            |open: Binding| [open.says("rows", SHOW_ROWS), COLUMNS, SQL, EXPORT].into_iter();
        let mut bindings: Vec<Binding> = if self.is_running() {
            vec![actions::CANCEL.says("cancel", "Stop the load and roll it back (also Ctrl-C)")]
        } else if is_watching {
            let close = [
                actions::ENTER.says("close", CLOSE),
                actions::ESCAPE.says("", CLOSE),
            ];
            let exploring = exploring(actions::TAB).filter(|_| has_plan);
            close
                .into_iter()
                .chain([actions::QUIT.says("", CLOSE)])
                .chain(exploring)
                .collect()
        } else {
            let exploring = exploring(actions::ENTER)
                .chain([actions::TAB.says("", SHOW_ROWS)])
                .filter(|_| has_plan);
            execute
                .or(self.is_guarded().then_some(ALLOW))
                .or(self.remedy().map(|_| REMEDY))
                .into_iter()
                .chain(exploring)
                .chain([AGAIN, actions::BACK, actions::SAVE, QUIT])
                .collect()
        };
        if self.configs.len() > 1 {
            bindings.insert(
                1,
                actions::LEFT_RIGHT.says("loads", "Show another load of this run"),
            );
        }
        bindings.push(match has_plan {
            true => actions::UP_DOWN.says("", "Pick an output; PgUp and PgDn scroll the result"),
            false => actions::UP_DOWN.says(
                if self.is_running() { "" } else { "scroll" },
                "Scroll the result",
            ),
        });
        bindings
    }

    pub(super) fn press(&mut self, action: Action) -> Effect {
        self.export.result = None;
        let shown = self.shown();
        let load = self
            .finished
            .as_ref()
            .and_then(|finished| finished.load(shown));
        if self.export.is_busy() {
            self.export.cancel();
            return Effect::None;
        }
        if self
            .explorer
            .as_mut()
            .zip(load)
            .is_some_and(|(explorer, load)| explorer.act(action, load.report))
        {
            return Effect::None;
        }
        let lists = self
            .configs
            .get(self.position())
            .map_or_else(Topic::lists, |file| Topic::counters(&file.config));
        let is_watching = self.purpose == Purpose::Watch;
        match action {
            Action::Escape if self.explorer.is_some() => {
                let topic = self.explorer.take().map(|explorer| explorer.topic);
                self.picked.index = lists
                    .iter()
                    .position(|list| Some(*list) == topic)
                    .unwrap_or(self.picked.index);
            }
            Action::Move(motion) if load.is_none() => self.top.shift(motion, usize::MAX),
            // The result has only a few lines of room, so the usual page of ten would skip some.
            Action::Move(Motion::PageUp) => {
                self.top.index = self.top.index.saturating_sub(self.result_height)
            }
            Action::Move(Motion::PageDown) => self.top.index += self.result_height,
            Action::Move(motion) => self.picked.shift(motion, lists.len()),
            Action::Left | Action::Right => {
                self.chosen = Some(buttons::turn(
                    shown,
                    self.configs.len(),
                    action == Action::Right,
                ));
            }
            _ if self.is_running() => self.progress.cancel.cancel(),
            Action::Accept | Action::Escape | Action::Quit if is_watching => return Effect::Exit,
            Action::Accept | Action::Switch => {
                self.explore(lists[self.picked.index.min(lists.len() - 1)])
            }
            Action::ShowColumns => self.explore(Topic::Columns),
            Action::ShowSql => self.explore(Topic::Sql),
            Action::Export => {
                let topic = self.explorer.as_ref().map(|explorer| explorer.topic);
                let subject = load.zip(self.configs.get(self.position()));
                return subject.map_or(Effect::None, |(load, file)| {
                    self.export.ask(load, file, topic)
                });
            }
            Action::Remedy => return self.remedy().map_or(Effect::None, Remedy::open),
            Action::Execute => return self.ask_to_load(),
            _ => return Effect::Do(action),
        }
        Effect::None
    }

    fn explore(&mut self, topic: Topic) {
        if self.load().is_some() {
            self.explorer
                .get_or_insert_with(|| Explorer::new(topic))
                .turn_to(topic);
        }
    }
}
