//! Page 3: what a difference in each column means.

use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::column_list::ColumnList;
use super::suggestions::MARK;
use super::{Page, mirrors};
use crate::advice::{Change, Topic};
use crate::choices::Role;
use crate::config::{ColumnConfig, Literal};
use crate::text::{count, counted};
use crate::wizard::actions::{self, Action, Binding, Input, Motion, letter};
use crate::wizard::dialogs::{Item, Picker, Prompt};
use crate::wizard::draft::{Draft, given};
use crate::wizard::mapping;
use crate::wizard::summary::name_of;
use crate::wizard::view::{Effect, View};
use crate::wizard::widgets::{buttons, grid, theme};

pub static PAGE: Page = Page {
    title: "Change types",
    short_title: "Change types",
    about: "Say what should happen when a column's value in the source differs from the member's current version. \
            Mark several columns to change them together. Differ counts the source rows that differ now.",
    view: || Box::new(ChangeTypesPage::default()),
    is_waiting: |_| false,
    is_relevant: |draft| attributes(draft).next().is_some(),
    missing: |_| Vec::new(),
};

const ROLES: [Role; 6] = [
    Role::Fixed,
    Role::Changing,
    Role::Historical,
    Role::Untracked,
    Role::Carried,
    Role::Reset,
];

const BINDINGS: &[Binding] = &[
    letter!('f', Action::SetRole(Role::Fixed))
        .says("fixed", "Fixed (type 0): a change is not allowed"),
    letter!('c', Action::SetRole(Role::Changing))
        .says("changing", "Changing (type 1): overwrite the value"),
    letter!('h', Action::SetRole(Role::Historical))
        .says("historical", "Historical (type 2): add a version"),
    actions::SPACE.says("mark", "Mark the column, to change several at once"),
    actions::ENTER.says("list", "Choose from all change types"),
    letter!('u', Action::SetRole(Role::Untracked))
        .says("untracked", "Untracked: ignore a difference"),
    actions::LEFT_RIGHT.says("", "Step through the change types"),
    letter!('a', Action::MarkAll).says("mark all", "Mark all the columns shown, or none"),
    letter!('d', Action::SetDefault).says("default", "Give a value to use in place of NULL"),
    letter!('p', Action::KeepPrevious).says(
        "previous",
        "Type 3: keep the previous value in another column",
    ),
    letter!('n', Action::KeepNewest).says(
        "newest",
        "Type 6: show the newest value on all versions, in another column",
    ),
];

/// A few words for a list, and a sentence or two.
fn meaning(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Key => ("identifies a member", "It identifies a member."),
        Role::Fixed => (
            "type 0: a change is not allowed",
            "Fixed (type 0): the value should never change, as with a birth date. The next page says what happens if it does.",
        ),
        Role::Changing => (
            "type 1: overwrite the value",
            "Changing (type 1): the new value overwrites the old one. No history is kept.",
        ),
        Role::Historical => (
            "type 2: add a version",
            "Historical (type 2): the current version expires and a new one is added, so old facts keep the old value.",
        ),
        Role::Untracked => (
            "ignore a difference",
            "Untracked: a difference is ignored. The source's value is written only when a version is added or a \
             placeholder is filled.",
        ),
        Role::Carried => (
            "copy from the version before",
            "Carried: not read from the source. A new version copies the value from the one before; a first version \
             takes the default.",
        ),
        Role::Reset => (
            "leave to the database",
            "Reset: not read from the source. A new version gets the column's default in the database, or NULL.",
        ),
    }
}

fn attributes(draft: &Draft) -> impl Iterator<Item = (&String, &ColumnConfig)> {
    draft
        .config
        .columns
        .iter()
        .filter(|(_, column)| column.role != Role::Key)
}

fn assign(draft: &mut Draft, names: &[String], role: Role) {
    for name in names {
        draft.advisor.settle(Topic::role(name));
        mapping::set_role(draft, name, role);
    }
}

fn role_cell(draft: &Draft, name: &str, role: Role) -> Span<'static> {
    match draft
        .advisor
        .about(&Topic::role(name))
        .map(|suggestion| &suggestion.change)
    {
        Some(Change::Role(_, suggested)) => Span::styled(
            format!("{} {MARK} {suggested}?", name_of(role)),
            theme::ACCENT,
        ),
        _ => Span::styled(name_of(role), theme::of_role(role)),
    }
}

/// The most pressing thing to say of a column.
fn column_note(draft: &Draft, name: &str, role: Role) -> String {
    let advisor = &draft.advisor;
    let differing = advisor
        .differences()
        .and_then(|all| Some((all.of(name)?, all.compared)));
    match (
        advisor.about(&Topic::role(name)),
        advisor.warning(name),
        differing,
    ) {
        (Some(suggestion), ..) => format!(
            "{MARK} Suggested: {}. {}",
            suggestion.change, suggestion.reason
        ),
        (None, Some(warning), _) => format!("! {}", warning.text),
        (None, None, Some((own, compared))) => {
            let (rows, compared) = (count(own.rows), counted(compared, "row"));
            let (name, words) = (name_of(role), meaning(role).0);
            format!(
                "{name} ({words}). Differs now in {rows} of {compared}: {}",
                own.example
            )
        }
        (None, None, None) => meaning(role).1.to_string(),
    }
}

#[derive(Default)]
struct ChangeTypesPage {
    list: ColumnList,
    marked: HashSet<String>,
}

impl ChangeTypesPage {
    /// In the table's order.
    fn shown(&self, draft: &Draft) -> Vec<(String, ColumnConfig)> {
        let shown = attributes(draft).filter(|(name, _)| self.list.shows(name));
        let mut shown: Vec<_> = shown
            .map(|(name, column)| (name.clone(), column.clone()))
            .collect();
        if let Some(table) = draft.table.value() {
            shown.sort_by_cached_key(|(name, _)| {
                table
                    .columns
                    .iter()
                    .position(|it| it.name.eq_ignore_ascii_case(name))
            });
        }
        shown
    }

    fn row(&self, draft: &Draft, name: &str, column: &ColumnConfig) -> grid::Row {
        let ty = draft
            .table
            .value()
            .and_then(|table| table.column(name))
            .map(|column| column.ty.to_string());
        let default = column
            .default
            .as_ref()
            .map(|value| format!("default {value}"));
        let differences = draft
            .advisor
            .differences()
            .filter(|_| column.role.has_source());
        let differing = differences.and_then(|all| all.of(name));
        let example = differing
            .map(|own| own.example.clone())
            .or_else(|| mapping::example(draft, name, column));
        let previous = column
            .previous_column
            .as_ref()
            .map(|name| format!("previous in {name}"));
        let newest = column
            .current_column
            .as_ref()
            .map(|name| format!("newest in {name}"));
        let remarks: Vec<String> = [default, previous, newest, example]
            .into_iter()
            .flatten()
            .collect();
        let rows = match differences {
            Some(_) => count(differing.map_or(0, |own| own.rows)),
            None if draft.advisor.is_busy() => "…".to_string(),
            None => String::new(),
        };
        let differ = match draft.advisor.warning(name) {
            Some(_) => Span::styled(format!("{rows:>4} !"), theme::WARNING),
            None => Span::styled(
                format!("{rows:>4}"),
                if differing.is_some() {
                    theme::PLAIN
                } else {
                    theme::QUIET
                },
            ),
        };
        vec![
            Span::raw(if self.marked.contains(name) {
                "[x]"
            } else {
                "[ ]"
            }),
            Span::raw(name.to_string()),
            Span::styled(ty.unwrap_or_default(), theme::QUIET),
            role_cell(draft, name, column.role),
            differ,
            Span::styled(remarks.join(" · "), theme::QUIET),
        ]
    }
}

fn ask_role(names: Vec<String>, current: Role) -> Effect {
    let title = format!("Change type of {}", names.join(", "));
    let item = |role: Role| {
        let names = names.clone();
        Item::new(name_of(role), move |draft| assign(draft, &names, role))
            .detail(meaning(role).0)
            .current(role == current)
    };
    Effect::open(Picker::new(&title, "", ROLES.map(item).into()))
}

fn ask_default(names: Vec<String>, current: &ColumnConfig) -> Effect {
    let title = format!("Default of {}", names.join(", "));
    let current = current
        .default
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    let prompt = Prompt::new(&title, &current, move |draft, text| {
        for (_, column) in draft
            .config
            .columns
            .iter_mut()
            .filter(|(name, _)| names.contains(name))
        {
            column.default = given(&text).as_deref().map(Literal::typed);
        }
        Ok(Effect::None)
    });
    Effect::open(prompt.note(
        "Used where the source has NULL, and for a carried column's first version. Empty for none.",
    ))
}

impl View for ChangeTypesPage {
    fn bindings(&self, _: &Draft) -> Vec<Binding> {
        self.list.bindings(BINDINGS)
    }

    fn act(&mut self, action: Action, draft: &mut Draft) -> Effect {
        let shown = self.shown(draft);
        if self.list.act(action, shown.len()) {
            return Effect::None;
        }
        let Some((name, column)) = shown.get(self.list.cursor.index) else {
            return Effect::None;
        };
        self.marked
            .retain(|marked| attributes(draft).any(|(name, _)| name == marked));
        let marked = draft
            .config
            .columns
            .keys()
            .filter(|name| self.marked.contains(*name));
        let targets: Vec<String> = if self.marked.is_empty() {
            vec![name.clone()]
        } else {
            marked.cloned().collect()
        };
        match action {
            Action::Toggle => {
                if !self.marked.remove(name) {
                    self.marked.insert(name.clone());
                }
                self.list.cursor.shift(Motion::Down, shown.len());
            }
            Action::KeepPrevious => return mirrors::ask_previous(draft, name),
            Action::KeepNewest => return mirrors::ask_newest(draft, name),
            Action::MarkAll if shown.iter().all(|(name, _)| self.marked.contains(name)) => {
                self.marked.clear()
            }
            Action::MarkAll => self
                .marked
                .extend(shown.iter().map(|(name, _)| name.clone())),
            Action::Left | Action::Right => {
                let position = ROLES
                    .iter()
                    .position(|&role| role == column.role)
                    .unwrap_or(0);
                let next = ROLES.get(buttons::turn(
                    position,
                    ROLES.len(),
                    action == Action::Right,
                ));
                next.into_iter()
                    .for_each(|&role| assign(draft, &targets, role));
            }
            _ => {
                self.marked.clear();
                match action {
                    Action::SetRole(role) => assign(draft, &targets, role),
                    Action::SetDefault => return ask_default(targets, column),
                    _ => return ask_role(targets, column.role),
                }
            }
        }
        Effect::None
    }

    fn typed(&mut self, input: &Input, _: &mut Draft) -> Effect {
        self.list.typed(input);
        Effect::None
    }

    fn is_typing(&self) -> bool {
        self.list.is_typing
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        let rows: Vec<_> = self
            .shown(draft)
            .iter()
            .map(|(name, column)| self.row(draft, name, column))
            .collect();
        self.list.draw(
            frame,
            area,
            &["", "Column", "Type", "Change type", "Differ", "Example"],
            &rows,
            true,
        );
    }

    fn note(&self, draft: &Draft) -> String {
        match self.shown(draft).get(self.list.cursor.index) {
            _ if !self.marked.is_empty() => {
                let marked = counted(self.marked.len() as u64, "column");
                format!(
                    "{marked} marked. The change type that you choose next goes to every marked column."
                )
            }
            Some((name, column)) => column_note(draft, name, column.role),
            None if attributes(draft).next().is_none() => {
                "Only the business key is loaded.".to_string()
            }
            None => "No column matches the filter.".to_string(),
        }
    }
}
