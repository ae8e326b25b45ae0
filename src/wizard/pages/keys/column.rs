//! One line of the Keys page: a column, and what fills it.

use ratatui::text::Span;

use super::evidence;
use super::filling::filling_picker;
use crate::choices::Role;
use crate::config::ColumnConfig;
use crate::database::Column;
use crate::error::Error;
use crate::wizard::state::{Draft, mapping};
use crate::wizard::widgets::dialogs::Confirm;
use crate::wizard::widgets::view::Effect;
use crate::wizard::widgets::{grid, theme};

/// A column of the table, or one that only the config has.
pub(super) struct ListedColumn {
    /// As the config spells it.
    pub name: String,
    column: Option<Column>,
    pub config: Option<ColumnConfig>,
    pub other_use: Option<String>,
}

impl ListedColumn {
    pub fn all(draft: &Draft) -> Vec<Self> {
        let Some(table) = draft.table.value() else {
            return Vec::new();
        };
        let in_table = table.columns.iter().map(|column| {
            let entry = mapping::entry(&draft.config, table, column);
            Self {
                name: entry.map_or(&column.name, |(name, _)| name).clone(),
                column: Some(column.clone()),
                config: entry.map(|(_, config)| config.clone()),
                other_use: mapping::other_use(&draft.config, table, column),
            }
        });
        let dimension = &draft.config.dimension;
        let named = draft
            .config
            .columns
            .keys()
            .chain(dimension.slice.keys())
            .chain(&dimension.surrogate_key);
        let unknown = named.filter(|name| table.column(name).is_none());
        unknown
            .map(|name| Self {
                name: name.clone(),
                column: None,
                config: None,
                other_use: None,
            })
            .chain(in_table)
            .collect()
    }

    pub fn source(&self) -> Option<&str> {
        self.config.as_ref()?.source_column(&self.name)
    }

    pub fn is_key(&self) -> bool {
        self.config
            .as_ref()
            .is_some_and(|config| config.role == Role::Key)
    }

    fn filled_from(&self, draft: &Draft) -> Span<'static> {
        match (self.source(), &self.config, &self.other_use) {
            _ if self.column.is_none() => Span::styled("✗ not in the table", theme::BAD),
            (Some(source), ..) => match mapping::find(draft.source_columns(), source) {
                Some(found) => Span::raw(format!("← {found}")),
                None => match mapping::find(&draft.config.looked_up_columns(), source) {
                    Some(found) => Span::raw(format!("← {found} (lookup)")),
                    None => Span::styled(format!("✗ no {source}"), theme::BAD),
                },
            },
            (None, Some(config), _) if config.value.is_some() => Span::raw("a constant"),
            (None, Some(config), _) if config.role == Role::Reset => Span::raw("the database"),
            (None, Some(_), _) => Span::raw("the version before"),
            (None, None, Some(purpose)) => Span::styled(purpose.clone(), theme::ACCENT),
            (None, None, None) => evidence::left_out(draft, &self.name),
        }
    }

    pub fn row(&self, draft: &Draft) -> grid::Row {
        let example = self
            .config
            .as_ref()
            .and_then(|config| mapping::example(draft, &self.name, config));
        let style = if self.is_key() {
            theme::TITLE
        } else {
            theme::PLAIN
        };
        let mark = match (self.is_key(), self.source()) {
            (true, _) => "[x]",
            _ if evidence::suggested_key(draft, &self.name).is_some() => "[◆]",
            (false, Some(_)) => "[ ]",
            (false, None) => "",
        };
        vec![
            Span::styled(mark, style),
            Span::styled(self.name.clone(), style),
            Span::styled(
                self.column
                    .as_ref()
                    .map(|column| column.ty.to_string())
                    .unwrap_or_default(),
                theme::QUIET,
            ),
            self.filled_from(draft),
            Span::styled(example.unwrap_or_default(), theme::QUIET),
        ]
    }

    pub fn note(&self) -> String {
        let name = &self.name;
        let Some(column) = &self.column else {
            return format!("The table has no {name}. Del drops it from the config.");
        };
        match (&self.config, &self.other_use) {
            _ if self.is_key() => {
                format!(
                    "{name} is part of the business key, which identifies a member in the source."
                )
            }
            (Some(_), _) => {
                format!("Press Space if {name} identifies a member, alone or with other columns.")
            }
            (None, _) if column.identity => {
                format!("{name} is the surrogate key. The database numbers each new version.")
            }
            (None, Some(purpose)) => format!("{name} does not come from the source ({purpose})."),
            (None, None) => format!(
                "{name} is never updated. A new version copies it, unless it has a default or is unique. \
                 Later pages ask for history, audit and inferred columns."
            ),
        }
    }

    /// Asks what fills the column, after a warning if that is the database's job.
    pub fn ask_filling(&self, draft: &Draft, role: Option<Role>) -> Effect {
        let Some(column) = self.column.clone() else {
            return Effect::None;
        };
        let name = self.name.clone();
        if column.computed {
            return Effect::Complain(Error::config(format!(
                "{name} is computed, so nothing can be loaded into it"
            )));
        }
        if !column.identity || self.config.is_some() {
            return filling_picker(draft, &name, &column, role);
        }
        let warning = format!(
            "{name} is the surrogate key, which the database generates. Map it only if the source supplies \
             the keys, as a date dimension's does. It is not the business key."
        );
        let question = Confirm::new("Map the surrogate key?", warning);
        Effect::open(
            question
                .button("Map it", move |draft| {
                    filling_picker(draft, &name, &column, role)
                })
                .cautious(),
        )
    }
}
