//! Exporting a load's rows: the questions, and the writing on another thread.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ratatui::text::Text;

use super::topic::{Load, Topic};
use crate::config::ConfigFile;
use crate::error::{Error, ErrorKind, Result};
use crate::load::{Plan, RowList};
use crate::progress::Cancel;
use crate::rules::Output;
use crate::text::counted;
use crate::wizard::dialogs::{Confirm, Prompt};
use crate::wizard::jobs::Job;
use crate::wizard::view::Effect;
use crate::wizard::widgets::{panel, theme};

/// Where the dialogs leave their answer: the file, and what goes into it.
type Order = Rc<Cell<Option<(PathBuf, Vec<RowList>)>>>;

#[derive(Default)]
pub struct Export {
    ordered: Order,
    writing: Option<(Job<Text<'static>>, Cancel)>,
    /// How the last one ended, until the next key.
    pub result: Option<Text<'static>>,
}

#[derive(Clone)]
struct Question {
    file: ConfigFile,
    outputs: Vec<RowList>,
    /// The rows, in words.
    what: String,
    ordered: Order,
}

impl Export {
    /// Offers the rows of the output that is shown, or else all but the unchanged.
    pub fn ask(&self, load: Load<'_>, file: &ConfigFile, shown: Option<Topic>) -> Effect {
        let only = shown.and_then(Topic::list);
        let is_wanted = |list: &RowList| {
            only.map_or(*list != RowList::Of(Output::Unchanged), |only| {
                only == *list
            })
        };
        let outputs: Vec<RowList> = RowList::all().filter(is_wanted).collect();
        let rows = counted(
            outputs.iter().map(|list| load.plan.length_of(*list)).sum(),
            "row",
        );
        let what = match shown.filter(|_| only.is_some()) {
            Some(topic) => format!("the whole {} output ({rows})", topic.title()),
            None => format!("every output but Unchanged ({rows})"),
        };
        let table = load
            .report
            .table
            .replace(|letter: char| !letter.is_alphanumeric(), "_");
        let name = format!("{table}-{}.xlsx", only.map_or("changes", RowList::name));
        Question {
            file: file.clone(),
            outputs,
            what,
            ordered: Rc::clone(&self.ordered),
        }
        .ask_for_name(&name)
    }

    /// Starts what the dialogs ordered, and collects what has ended.
    pub fn follow(&mut self, plan: &Arc<Plan>) {
        if let Some((path, outputs)) = self.ordered.take() {
            let (plan, cancel) = (Arc::clone(plan), Cancel::default());
            let theirs = cancel.clone();
            self.writing = Some((
                Job::spawn(move || ending(&path, plan.export(&path, &outputs, &theirs))),
                cancel,
            ));
        }
        if let Some(result) = self.writing.as_mut().and_then(|(job, _)| job.poll()) {
            (self.writing, self.result) = (None, Some(result));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_some()
    }

    pub fn cancel(&self) {
        self.writing.iter().for_each(|(_, cancel)| cancel.cancel());
    }
}

/// Waits, so that no half-written temporary file stays behind.
impl Drop for Export {
    fn drop(&mut self) {
        self.cancel();
        if let Some((job, _)) = &mut self.writing {
            job.wait();
        }
    }
}

fn ending(path: &Path, written: Result<u64>) -> Text<'static> {
    match written {
        Ok(rows) => {
            let path = path.strip_prefix(".").unwrap_or(path).display();
            panel::prose(
                &format!("✓ Exported {} to {path}", counted(rows, "row")),
                theme::GOOD,
            )
        }
        Err(error) if error.kind == ErrorKind::Interrupted => panel::prose(
            "The export is cancelled. No file was written.",
            theme::WARNING,
        ),
        Err(error) => panel::problems(&error.problems),
    }
}

impl Question {
    fn ask_for_name(&self, name: &str) -> Effect {
        let this = self.clone();
        let prompt = Prompt::new(
            &format!("Export {}", self.what),
            name,
            move |draft, name| {
                let path = this.path_of(&name)?;
                let cancel = Cancel::default();
                let context = this.file.context(&draft.home.variables, &cancel);
                let source = this
                    .file
                    .config
                    .source
                    .file
                    .as_ref()
                    .and_then(|file| context.path(file).ok());
                match path.canonicalize() {
                    Err(_) => Ok(this.order(&path)),
                    Ok(existing)
                        if source.and_then(|it| it.canonicalize().ok()).as_ref()
                            == Some(&existing) =>
                    {
                        Err(Error::config(format!("{name} is the source of this load"))
                            .hint("Give another name."))
                    }
                    Ok(_) => Ok(this.ask_to_replace(path, name)),
                }
            },
        );
        Effect::open(
            prompt.note("A .xlsx or .csv file. Without a folder, it goes beside the config."),
        )
    }

    fn path_of(&self, name: &str) -> Result<PathBuf> {
        // Windows puts quotes around a path that is copied.
        let name = name.trim_matches('"');
        let path = self.file.folder().join(name);
        match Path::new(name)
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
        {
            _ if name.is_empty() || path.is_dir() => {
                Err(Error::config("the export needs a file name"))
            }
            None => Ok(path.with_extension("xlsx")),
            Some(extension) if extension == "xlsx" || extension == "csv" => Ok(path),
            Some(_) => Err(
                Error::config(format!("{name} is neither a workbook nor a CSV file"))
                    .hint("End the name in .xlsx or .csv."),
            ),
        }
    }

    fn ask_to_replace(&self, path: PathBuf, name: String) -> Effect {
        let (renaming, replacing) = (self.clone(), self.clone());
        let question = Confirm::new(
            "Replace the file?",
            format!("{} exists already.", path.display()),
        )
        .button("Another name", move |_| renaming.ask_for_name(&name))
        .button("Replace", move |_| replacing.order(&path));
        Effect::open(question)
    }

    fn order(&self, path: &Path) -> Effect {
        self.ordered
            .set(Some((path.to_path_buf(), self.outputs.clone())));
        Effect::None
    }
}
