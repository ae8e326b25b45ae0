//! Importing an SSIS package from the first page: its configs are listed, written, and one of them
//! is opened.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};

use crate::config::ConfigFile;
use crate::error::Result;
use crate::import::{Import, Imported};
use crate::text::counted;
use crate::wizard::state::{Draft, Job};
use crate::wizard::widgets::actions::{self, Action, Binding};
use crate::wizard::widgets::dialogs::{Browser, Confirm};
use crate::wizard::widgets::form::Field;
use crate::wizard::widgets::grid::{self, Cursor};
use crate::wizard::widgets::view::{Effect, View};
use crate::wizard::widgets::{panel, sentence, theme};

const TITLE: &str = "Import from SSIS";

/// Offered only while there are no answers that it would replace.
pub fn field(draft: &Draft) -> Option<Field> {
    if draft.saved.is_some() || draft.is_unsaved() {
        return None;
    }
    let help = "Take the answers from the SCD components of a .dtsx package, or of a whole .dtproj project.";
    Some(Field::dialog("From SSIS", None, "Press Enter to import a package", browse).help(help))
}

fn browse(draft: &mut Draft) -> Effect {
    Effect::open(Browser::leading(
        "SSIS package or project",
        draft,
        "",
        &["dtsx", "dtproj"],
        |draft, file| Effect::open(Importing::start(&draft.environment.folder, &file)),
    ))
}

struct Importing {
    job: Job<Import>,
    import: Option<Rc<Import>>,
    cursor: Cursor,
}

impl Importing {
    fn start(folder: &Path, file: &str) -> Self {
        let packages = [folder.join(file)];
        let out = folder.to_path_buf();
        Self {
            job: Job::spawn(move |_| Import::read(&packages, &out)),
            import: None,
            cursor: Cursor::default(),
        }
    }

    fn configs(&self) -> &[Imported] {
        self.import.as_ref().map_or(&[], |import| &import.configs)
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn write_and_open(import: &Import, path: &Path) -> Result<Effect> {
    import.write(true)?;
    Ok(Effect::Edit(Box::new(ConfigFile::read(path)?)))
}

fn ask_before_replacing(import: Rc<Import>, path: PathBuf) -> Effect {
    let names: Vec<_> = import.conflicting_files().map(file_name).collect();
    if names.is_empty() {
        return Effect::of(write_and_open(&import, &path));
    }
    let question = Confirm::new(
        "Replace the files?",
        format!("The import would replace {}.", names.join(", ")),
    );
    Effect::open(
        question
            .button("Replace", move |_| {
                Effect::of(write_and_open(&import, &path))
            })
            .cautious(),
    )
}

impl View for Importing {
    fn bindings(&self, _: &Draft) -> Vec<Binding> {
        let open =
            actions::ENTER.says("write and open", "Write all the configs, and open this one");
        match self.configs() {
            [] => vec![actions::CANCEL],
            _ => vec![
                open,
                actions::UP_DOWN.says("move", actions::UP_DOWN.help),
                actions::HOME_END,
                actions::CANCEL,
            ],
        }
    }

    fn act(&mut self, action: Action, _: &mut Draft) -> Effect {
        match (
            action,
            self.import
                .as_ref()
                .zip(self.configs().get(self.cursor.index)),
        ) {
            (Action::Move(motion), _) => {
                self.cursor.shift(motion, self.configs().len());
                Effect::None
            }
            (Action::Accept, Some((import, config))) => {
                ask_before_replacing(Rc::clone(import), config.path.clone()).after_closing()
            }
            _ => Effect::close(),
        }
    }

    fn tick(&mut self) -> bool {
        self.import = self.import.take().or_else(|| self.job.poll().map(Rc::new));
        self.import.is_none()
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Draft) {
        let (Some(import), Some(chosen)) = (&self.import, self.configs().get(self.cursor.index))
        else {
            let failure = self.import.as_ref().and_then(|import| import.failure());
            let message = panel::wrapped(failure.map_or("Reading…".into(), |error| {
                panel::problems(&error.problems)
            }));
            let rows = panel::lines_of(&message, panel::dialog_width(area));
            let inner = panel::dialog(frame, area, TITLE, rows.into(), Text::default());
            return frame.render_widget(message, inner);
        };

        let rows: Vec<grid::Row> = import.configs.iter().map(row).collect();
        let about = about(import, chosen);
        let note = "Enter writes all these configs and opens the chosen one. Each keeps its warnings as comments.";
        let inner = panel::draw(
            frame,
            area,
            TITLE,
            &counted(rows.len() as u64, "config"),
            note.into(),
        );
        let [list, rest] = panel::split(frame, inner, rows.len().min(6) as u16, "");
        grid::draw(frame, list, &[], &rows, &mut self.cursor, true);
        frame.render_widget(panel::wrapped(about), rest);
    }
}

fn row(config: &Imported) -> grid::Row {
    let state = match config.unsettled.len() {
        0 => Span::styled("complete", theme::GOOD),
        entries => Span::styled(format!("{entries} unsettled"), theme::WARNING),
    };
    let warnings = counted(config.warnings.len() as u64, "warning");
    vec![
        file_name(&config.path).into(),
        config.table.clone().into(),
        state,
        Span::styled(warnings, theme::QUIET),
    ]
}

/// Where the chosen config comes from, its warnings, and what the whole import left out.
fn about(import: &Import, chosen: &Imported) -> Text<'static> {
    let mut about = panel::prose(&format!("From {}.", chosen.place), theme::PLAIN);
    for warning in &chosen.warnings {
        about.extend(panel::prose(&format!("! {warning}"), theme::WARNING));
    }
    about.extend(panel::problems(&import.failures));
    for problem in &import.passed_over {
        about.extend(panel::prose(&sentence(&problem.message), theme::QUIET));
    }
    about
}
