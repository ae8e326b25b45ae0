//! Asks for a file. What is typed is a path: its folder is listed, and its last part narrows the
//! list.

use std::fs;
use std::path::{Path, PathBuf, is_separator};

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::picker;
use crate::error::{Error, Result};
use crate::text::count;
use crate::wizard::state::{Draft, Fetch};
use crate::wizard::widgets::actions::{self, Action, Binding, Input};
use crate::wizard::widgets::editor::Editor;
use crate::wizard::widgets::grid::{Cursor, Row};
use crate::wizard::widgets::strings::sentence;
use crate::wizard::widgets::view::{Effect, View};
use crate::wizard::widgets::{panel, theme};

const PLACEHOLDER: &str = "Type to filter, or type or paste a path";
const PARENT: &str = "..";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A file with one of the expected extensions.
    Likely,
    Folder,
    Other,
}

struct Entry {
    kind: Kind,
    name: String,
    bytes: u64,
}

impl Entry {
    fn read(found: &fs::DirEntry, extensions: &[&str]) -> Option<Self> {
        let path = found.path();
        let metadata = fs::metadata(&path).ok()?;
        let is_likely = path
            .extension()
            .is_some_and(|end| extensions.iter().any(|each| end.eq_ignore_ascii_case(each)));
        let kind = if metadata.is_dir() {
            Kind::Folder
        } else if is_likely {
            Kind::Likely
        } else {
            Kind::Other
        };
        Some(Self {
            kind,
            name: found.file_name().into_string().ok()?,
            bytes: metadata.len(),
        })
    }

    fn row(&self) -> Row {
        let name = self.name.clone();
        let size = format!("{} KB", count(self.bytes.div_ceil(1024)));
        let size = Span::styled(size, theme::QUIET);
        match self.kind {
            Kind::Likely => vec![Span::raw(name), size],
            Kind::Folder => vec![
                Span::styled(name + "/", theme::ACCENT),
                Span::styled("", theme::QUIET),
            ],
            Kind::Other => vec![Span::styled(name, theme::QUIET), size],
        }
    }
}

type OnFile = Box<dyn Fn(&mut Draft, String) -> Effect>;

pub struct Browser {
    title: &'static str,
    base: PathBuf,
    extensions: &'static [&'static str],
    path: Editor,
    listing: Fetch<PathBuf, Vec<Entry>>,
    cursor: Cursor,
    on_file: OnFile,
}

impl Browser {
    /// Starts in the folder of `current`. The answer is relative to the config's folder, unless
    /// typed in full.
    pub fn new(
        title: &'static str,
        draft: &Draft,
        current: &str,
        extensions: &'static [&'static str],
        on_file: impl Fn(&mut Draft, String) + 'static,
    ) -> Self {
        Self::leading(title, draft, current, extensions, move |draft, file| {
            on_file(draft, file);
            Effect::None
        })
    }

    /// One whose answer leads on to something else.
    pub fn leading(
        title: &'static str,
        draft: &Draft,
        current: &str,
        extensions: &'static [&'static str],
        on_file: impl Fn(&mut Draft, String) -> Effect + 'static,
    ) -> Self {
        Self {
            title,
            base: draft.environment.folder.join("."),
            extensions,
            path: Editor::line(split(current).0).placeholder(PLACEHOLDER),
            listing: Fetch::default(),
            cursor: Cursor::default(),
            on_file: Box::new(on_file),
        }
    }

    fn typed_path(&self) -> String {
        unquoted(&self.path.text()).to_string()
    }

    fn matches(&self) -> Vec<&Entry> {
        let entries = self.listing.value().map_or(&[][..], Vec::as_slice);
        let path = self.typed_path();
        let filter = split(&path).1;
        let mut matches = picker::narrow(entries, |entry| &entry.name, filter);
        matches.retain(|entry| {
            entry.name == PARENT || !entry.name.starts_with('.') || filter.starts_with('.')
        });
        matches
    }

    fn go(&mut self, path: &str) {
        self.path = Editor::line(path).placeholder(PLACEHOLDER);
        self.cursor = Cursor::default();
    }

    fn accept(&mut self, draft: &mut Draft) -> Effect {
        let typed = self.typed_path();
        let (folder, name) = split(&typed);
        let file = match self.matches().get(self.cursor.index) {
            Some(entry) if entry.kind == Kind::Folder => {
                self.go(&enter(folder, &entry.name));
                return Effect::None;
            }
            Some(entry) => format!("{folder}{}", entry.name),
            None if name.is_empty() => return Effect::None,
            // It may hold a ${VARIABLE}. If there is no such file, the page says so.
            None => typed,
        };
        (self.on_file)(draft, file).after_closing()
    }
}

/// Explorer's "Copy as path" adds double quotes, and dropping a file on a terminal may add single
/// ones.
fn unquoted(path: &str) -> &str {
    let path = path.trim().trim_matches('"');
    path.strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
        .unwrap_or(path)
}

/// The folder with its final separator, and the rest.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(is_separator).map_or(0, |at| at + 1))
}

fn enter(folder: &str, name: &str) -> String {
    let (above, last) = split(folder.trim_end_matches(is_separator));
    if name == PARENT && !["", ".", PARENT].contains(&last) {
        above.to_string()
    } else {
        format!("{folder}{name}/")
    }
}

fn list(folder: &Path, extensions: &[&str]) -> Result<Vec<Entry>> {
    let found = fs::read_dir(folder).map_err(|cause| Error::file("list", folder, cause))?;
    let mut entries: Vec<Entry> = found
        .flatten()
        .filter_map(|found| Entry::read(&found, extensions))
        .collect();
    entries.push(Entry {
        kind: Kind::Folder,
        name: PARENT.to_string(),
        bytes: 0,
    });
    entries.sort_by_cached_key(|entry| (entry.kind, entry.name.to_lowercase()));
    Ok(entries)
}

impl View for Browser {
    fn bindings(&self, _: &Draft) -> Vec<Binding> {
        let open =
            actions::ENTER.says("open", "Choose the file, or go into the folder; .. goes up");
        picker::list_bindings(open)
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        match action {
            Action::Move(motion) => {
                self.cursor.shift(motion, self.matches().len());
                Effect::None
            }
            Action::Accept => self.accept(draft),
            _ => Effect::close(),
        }
    }

    fn typed(&mut self, input: &Input, _: &mut Draft) -> Effect {
        match input {
            Input::Paste(path) if Path::new(unquoted(path)).is_absolute() => self.go(""),
            _ => self.cursor = Cursor::default(),
        }
        self.path.input(input);
        Effect::None
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn tick(&mut self) -> bool {
        let extensions = self.extensions;
        let folder = self.base.join(split(&self.typed_path()).0);
        self.listing
            .ask(Some(folder), move |folder, _| list(&folder, extensions));
        self.listing.is_busy()
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Draft) {
        let rows: Vec<Row> = self.matches().into_iter().map(Entry::row).collect();
        let note = match self.listing.error() {
            Some(error) => panel::prose(&sentence(&error.message()), theme::BAD),
            None if self.listing.is_busy() => panel::prose("Listing…", theme::QUIET),
            None if rows.is_empty() => "Nothing here matches. Enter takes the path as it is typed.".into(),
            None => "Paths start at the config's folder. ${NAME} in a path is filled in when the load runs.".into(),
        };
        let inner = panel::dialog(
            frame,
            area,
            self.title,
            usize::from(area.height).saturating_sub(7),
            note,
        );
        picker::draw_matches(frame, inner, &mut self.path, &rows, &mut self.cursor);
    }
}
