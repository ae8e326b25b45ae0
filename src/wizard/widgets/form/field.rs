//! One setting on a page: how it reads, and how it is changed. Pages build their fields afresh from
//! the draft.

use std::fmt::Display;
use std::rc::Rc;
use std::str::FromStr;

use itertools::Itertools;

use super::numbers;
use crate::config::{Config, Literal};
use crate::error::Result;
use crate::wizard::state::{Draft, given};
use crate::wizard::widgets::buttons;
use crate::wizard::widgets::dialogs::{Item, Picker, Prompt};
use crate::wizard::widgets::view::Effect;

/// Finds a setting in the config.
pub type Setting<T> = fn(&mut Config) -> &mut T;

type Edit = Box<dyn FnOnce(&mut Draft) -> Effect>;
type Clear = Box<dyn Fn(&mut Draft)>;

pub struct Field {
    /// Empty for a radio button, which is all value.
    pub(super) label: String,
    pub(super) value: String,
    pub(super) is_unset: bool,
    pub(super) help: String,
    pub(super) heading: Option<&'static str>,
    pub(super) is_half: bool,
    pub(super) kind: Kind,
    pub(super) clear: Option<Clear>,
}

pub(super) enum Kind {
    Choice(Vec<Item>),
    Radio { is_on: bool, choose: Edit },
    Dialog(Edit),
}

impl Field {
    fn new(label: &str, value: String, kind: Kind) -> Self {
        let label = label.to_string();
        Self {
            label,
            value,
            is_unset: false,
            help: String::new(),
            heading: None,
            is_half: false,
            kind,
            clear: None,
        }
    }

    /// A value that a dialog changes. `unset` stands in for a value that is not given.
    pub fn dialog(
        label: &str,
        value: Option<String>,
        unset: &str,
        open: impl FnOnce(&mut Draft) -> Effect + 'static,
    ) -> Self {
        let is_unset = value.is_none();
        Self {
            is_unset,
            ..Self::new(
                label,
                value.unwrap_or_else(|| unset.to_string()),
                Kind::Dialog(Box::new(open)),
            )
        }
    }

    /// One of a few values, which the arrow keys step through.
    pub fn choice(label: &str, items: Vec<Item>) -> Self {
        let value = items
            .iter()
            .find(|item| item.is_current())
            .map_or("", Item::label)
            .to_string();
        Self::new(label, value, Kind::Choice(items))
    }

    pub fn one_of<T: Clone + PartialEq + 'static>(
        label: &str,
        current: &T,
        options: &[(T, &str)],
        setting: Setting<T>,
    ) -> Self {
        Self::options(label, current, options, move |draft, chosen| {
            *setting(&mut draft.config) = chosen
        })
    }

    pub fn options<T: Clone + PartialEq + 'static>(
        label: &str,
        current: &T,
        options: &[(T, &str)],
        set: impl Fn(&mut Draft, T) + Copy + 'static,
    ) -> Self {
        let mut items = Vec::new();
        for (value, name) in options {
            let chosen = value.clone();
            let item = Item::new(*name, move |draft| set(draft, chosen.clone()));
            items.push(item.current(value == current));
        }
        Self::choice(label, items)
    }

    /// Text of several lines, shown on one.
    pub fn sql(
        label: &'static str,
        value: Option<&str>,
        unset: &str,
        help: &'static str,
        set: fn(&mut Draft, Option<String>),
    ) -> Self {
        let text = value.unwrap_or_default().to_string();
        let on_one_line = given(&text.split_whitespace().join(" "));
        Self::dialog(label, on_one_line, unset, move |_| {
            let prompt = Prompt::new(label, &text, move |draft, query| {
                set(draft, given(&query));
                Ok(Effect::None)
            });
            Effect::open(prompt.multiline().note(help))
        })
        .help(help)
    }

    pub fn radio(text: &str, is_on: bool, choose: impl FnOnce(&mut Draft) + 'static) -> Self {
        let mark = if is_on { '•' } else { ' ' };
        let choose: Edit = Box::new(|draft| {
            choose(draft);
            Effect::None
        });
        Self::new(
            "",
            format!("({mark}) {text}"),
            Kind::Radio { is_on, choose },
        )
    }

    /// Free text. `set` gets `None` for none.
    pub fn text(
        label: &str,
        value: Option<String>,
        unset: &str,
        help: &str,
        set: impl Fn(&mut Draft, Option<String>) -> Result<()> + 'static,
    ) -> Self {
        let set = Rc::new(set);
        let on_answer = Rc::clone(&set);
        let title = label.to_string();
        let text = value.clone().unwrap_or_default();
        let note = help.to_string();
        Self::dialog(label, value, unset, move |_| {
            let prompt = Prompt::new(&title, &text, move |draft, text| {
                on_answer(draft, given(&text))?;
                Ok(Effect::None)
            });
            Effect::open(prompt.note(&note))
        })
        .help(help)
        .clears(move |draft| drop(set(draft, None)))
    }

    pub fn literal(
        label: &str,
        value: &Option<Literal>,
        unset: &str,
        help: &str,
        setting: Setting<Option<Literal>>,
    ) -> Self {
        Self::text(
            label,
            value.as_ref().map(ToString::to_string),
            unset,
            help,
            move |draft, text| {
                *setting(&mut draft.config) = text.as_deref().map(Literal::typed);
                Ok(())
            },
        )
    }

    pub fn number<T: Display + FromStr>(
        label: &str,
        value: Option<T>,
        unset: &str,
        help: &str,
        set: impl Fn(&mut Draft, Option<T>) + 'static,
    ) -> Self {
        Self::text(
            label,
            value.map(|number| number.to_string()),
            unset,
            help,
            move |draft, text| {
                set(draft, text.as_deref().map(numbers::whole).transpose()?);
                Ok(())
            },
        )
    }

    pub fn percent(
        label: &str,
        value: Option<f64>,
        unset: &str,
        help: &str,
        setting: Setting<Option<f64>>,
    ) -> Self {
        Self::text(
            label,
            value.map(|percent| format!("{percent}%")),
            unset,
            help,
            move |draft, text| {
                *setting(&mut draft.config) = text.as_deref().map(numbers::percent).transpose()?;
                Ok(())
            },
        )
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    /// Starts a group.
    pub fn under(self, heading: &'static str) -> Self {
        Self {
            heading: Some(heading),
            ..self
        }
    }

    /// Lets a run of such fields share two columns.
    pub fn half(self) -> Self {
        Self {
            is_half: true,
            ..self
        }
    }

    pub fn clears(self, clear: impl Fn(&mut Draft) + 'static) -> Self {
        Self {
            clear: Some(Box::new(clear)),
            ..self
        }
    }

    pub(super) fn is_radio(&self) -> bool {
        matches!(self.kind, Kind::Radio { .. })
    }

    pub(super) fn edit(self, draft: &mut Draft) -> Effect {
        match self.kind {
            Kind::Choice(items) => Effect::open(Picker::new(&self.label, &self.help, items)),
            Kind::Radio { choose: edit, .. } | Kind::Dialog(edit) => edit(draft),
        }
    }

    /// Goes to the neighbouring value, passing over those that need a dialog.
    pub(super) fn step(&self, is_forward: bool, draft: &mut Draft) -> Effect {
        let Kind::Choice(items) = &self.kind else {
            return Effect::None;
        };
        let mut index = items.iter().position(Item::is_current).unwrap_or(0);
        for _ in 1..items.len() {
            index = buttons::turn(index, items.len(), is_forward);
            if let Some(Effect::None) = items.get(index).map(|item| item.pick(draft)) {
                break;
            }
        }
        Effect::None
    }
}
