//! `[columns]` and `[audit]`, from the SCD component's inputs and from what the package writes.

use super::flow::{self, external};
use super::history::sounds_updated;
use super::origin::{Origin, Row};
use super::steps::read;
use super::translation::Translation;
use super::writes::{Set, Writes};
use super::xml::Ssis;
use crate::choices::Role;
use crate::config::{ColumnConfig, Literal};
use crate::text::same_name;

/// A column that the SCD component compares, with the value that it compares.
pub struct Compared {
    pub role: Role,
    pub set: Set,
}

fn is_null(set: &Set) -> bool {
    set.value.origin == Origin::Constant(Literal::Null)
}

impl<'a> Translation<'a> {
    pub fn compared_columns(&self, row: &Row) -> Vec<Compared> {
        let compared = flow::input_columns(self.scd).filter_map(|column| {
            let role = match column.value("ColumnType") {
                "1" => Role::Key,
                "2" => Role::Changing,
                "3" => Role::Historical,
                "4" => Role::Fixed,
                _ => return None,
            };
            let (value, target) = (read(row, column), external(column));
            let name = target
                .map(|target| target.get("name"))
                .or(value.origin.name())
                .unwrap_or(column.get("cachedName"));
            let data_type = target.map_or("", |target| target.get("dataType")).into();
            Some(Compared {
                role,
                set: Set {
                    column: name.into(),
                    data_type,
                    value,
                },
            })
        });
        let mut compared: Vec<_> = compared.collect();
        compared.sort_by_key(|column| column.role != Role::Key);
        compared
    }

    pub fn columns(&mut self, compared: Vec<Compared>, mut writes: Writes<'a>) {
        let has_insert = !writes.new.inserted.0.is_empty();
        for Compared { role, mut set } in compared {
            let history = &self.config.history;
            if [
                &history.start,
                &history.end,
                &history.flag,
                &self.config.inferred.flag,
            ]
            .into_iter()
            .flatten()
            .any(|own| same_name(own, &set.column))
            {
                self.unsettled_by(&set.value, &format!("The package compares {} as a {role} column, and the config uses it only to mark versions. Check that.", set.column));
                continue;
            }
            match self.inserted(&set.column, &mut writes) {
                Some(inserted) => self.reconcile(&mut set, inserted),
                None if has_insert => self.warn(format!(
                    "The package compares {} and leaves it out of a new row. dimwiz writes it.",
                    set.column
                )),
                None => {}
            }
            if set.value.origin.time().is_some() && role != Role::Key {
                let said = format!(
                    "Comparing {} with the time makes every row differ in every run: a bug in the package. The config has it under [audit].",
                    set.column
                );
                self.warn_of(&set.value, &said);
                self.audit(&set, sounds_updated(&set.column));
                writes.changing.updated.take(&set.column);
                continue;
            }
            self.map(role, &set);
            let overwritten = writes
                .changing
                .updated
                .get(&set.column)
                .filter(|_| role == Role::Changing);
            if overwritten.is_some_and(|other| {
                other.value.origin.name() == set.value.origin.name()
                    && other.value.origin.constant() == set.value.origin.constant()
            }) {
                writes.changing.updated.take(&set.column);
            }
        }
        self.updates(&mut writes);
        let inserted = writes
            .new
            .inserted
            .0
            .iter()
            .chain(&writes.historical.inserted.0);
        for column in inserted.map(|set| set.column.clone()).collect::<Vec<_>>() {
            match self
                .inserted(&column, &mut writes)
                .filter(|set| !is_null(set))
            {
                Some(set) if set.value.origin.time().is_some() => {
                    self.audit(&set, sounds_updated(&column))
                }
                Some(set) => self.map(Role::Untracked, &set),
                None => {}
            }
        }
        for set in &writes.inferred.updated.0 {
            if !self
                .config
                .columns
                .keys()
                .any(|column| same_name(column, &set.column))
                && set.value.origin.time().is_none()
            {
                self.unsettled_by(
                    &set.value,
                    &format!(
                        "Filling a placeholder also sets {}. Add it under [columns] as untracked, or do without.",
                        set.column
                    ),
                );
            }
        }
    }

    /// Takes what a new version gets in a column.
    fn inserted(&mut self, column: &str, writes: &mut Writes<'a>) -> Option<Set> {
        let (first, later) = match (
            writes.new.inserted.take(column),
            writes.historical.inserted.take(column),
        ) {
            (Some(first), Some(later)) if first.value.origin != later.value.origin => {
                (first, later)
            }
            (first, later) => return first.or(later),
        };
        let (kept, other) = if is_null(&first) {
            (later, first)
        } else {
            (first, later)
        };
        let said = format!(
            "The package gives {column} one value in a member's first version and another in later ones. dimwiz gives this one to all"
        );
        match is_null(&other) {
            true => self.warn_of(&kept.value, &format!("{said}, in place of NULL.")),
            false => self.record(
                &kept.value.component,
                &format!(
                    "{}; later {}",
                    kept.value.expression, other.value.expression
                ),
                &format!("{said}. Check it."),
            ),
        }
        Some(kept)
    }

    /// A config has one value for a column, where a package may compare one and store another.
    fn reconcile(&mut self, compared: &mut Set, inserted: Set) {
        match (&compared.value.origin, &inserted.value.origin) {
            (ours, theirs) if ours == theirs => {}
            (
                Origin::Column {
                    name,
                    default: None,
                    ..
                },
                Origin::Column {
                    name: theirs,
                    default: Some(_),
                    ..
                },
            ) if name == theirs => {
                self.warn_of(&inserted.value, "NULL is replaced only after the comparison, so such a row differs in every run: a bug in the package. dimwiz replaces it before.");
                *compared = inserted;
            }
            _ => {
                let todo = format!(
                    "The package stores this in {}, and compares another value. The config has the compared one; check it.",
                    compared.column
                );
                self.unsettled_by(&inserted.value, &todo);
            }
        }
    }

    /// What the UPDATEs set besides the changing columns and the markers of a version.
    fn updates(&mut self, writes: &mut Writes<'a>) {
        for set in std::mem::take(&mut writes.changing.updated.0)
            .iter()
            .chain(&std::mem::take(&mut writes.historical.updated.0))
        {
            if set.value.origin.time().is_some() && !self.config.columns.contains_key(&set.column) {
                self.audit(set, true);
            } else {
                let todo = format!(
                    "An UPDATE sets {} to this, and dimwiz does not. Give the column a role that says the same, or do without.",
                    set.column
                );
                self.unsettled_by(&set.value, &todo);
            }
        }
    }

    fn audit(&mut self, set: &Set, is_updated: bool) {
        set.value
            .origin
            .time()
            .into_iter()
            .for_each(|time| self.warn_if_frozen(set, time));
        let audit = &mut self.config.audit;
        if [&audit.created, &audit.updated]
            .into_iter()
            .flatten()
            .any(|own| same_name(own, &set.column))
        {
            return;
        }
        let history = &self.config.history;
        let is_marker = [&history.start, &history.end]
            .into_iter()
            .flatten()
            .any(|own| same_name(own, &set.column));
        let (setting, name) = if is_updated {
            (&mut audit.updated, "updated")
        } else {
            (&mut audit.created, "created")
        };
        if setting.is_none()
            && !is_marker
            && set.value.origin.time().is_some_and(|time| time.offset == 0)
        {
            *setting = Some(set.column.clone());
        } else {
            let todo = format!(
                "{} gets this time, which audit.{name} cannot give it. Give the column a default in the table, or do without.",
                set.column
            );
            self.unsettled_by(&set.value, &todo);
        }
    }

    fn map(
        &mut self,
        role: Role,
        Set {
            column,
            data_type,
            value,
        }: &Set,
    ) {
        let mut config = ColumnConfig::from(role);
        config.from = value
            .origin
            .name()
            .filter(|name| name != column)
            .map(String::from);
        self.note_variables(value);
        match &value.origin {
            Origin::Column {
                name,
                default,
                is_cut_to_date,
            } => {
                config.default = default.clone();
                if *is_cut_to_date && (data_type.starts_with("dbTimeStamp") || data_type == "date")
                {
                    self.unsettled_by(value, &format!("The package drops the time of day, and {column} can hold one. If {name} has one, drop it in source.query."));
                }
            }
            Origin::Constant(Literal::Text(text)) => {
                config.value = Some(Literal::Text(self.carried_text(&value.component, text)))
            }
            Origin::Constant(constant) => config.value = Some(constant.clone()),
            Origin::Time(_) | Origin::Unknown(_) => {
                let name = value.origin.name().unwrap_or(column);
                self.unsettled_by(
                    value,
                    &format!(
                        "Compute this in source.query, as the column {name}, which fills {column}."
                    ),
                );
            }
        }
        self.config.columns.insert(column.clone(), config);
    }
}
