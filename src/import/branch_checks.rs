//! Finding where a package does not write what its SCD component decides.

use itertools::chain;

use super::assignment::{Command, Compared, Writes};
use super::sql::{self, Condition};
use super::translation::Translation;
use super::xml::Ssis;
use crate::choices::{Detect, Role};
use crate::text::same_name;

impl<'a> Translation<'a> {
    pub fn check_branches(&mut self, compared: &[Compared], writes: &Writes<'a>) {
        self.check_missing_writes(compared, writes);
        let current = sql::conditions(self.scd.value("CurrentRowWhere")).unwrap_or_default();
        let markers = marker_columns(&current, writes);
        self.check_updated_rows(&having_role(compared, Role::Key), &markers, writes);
        if !current.is_empty() {
            self.check_overwritten_versions(&markers, &writes.changing.commands);
        }
    }

    fn check_missing_writes(&mut self, compared: &[Compared], writes: &Writes<'a>) {
        if writes.new.inserted.is_empty() {
            self.missing_write("New Output", "adds no new member");
        }
        let mut unwritten = having_role(compared, Role::Changing);
        unwritten.retain(|column| !writes.changing.updated.has(column));
        if !unwritten.is_empty() {
            let omission = format!("does not overwrite {}", unwritten.join(", "));
            self.missing_write("Changing Attribute Updates Output", &omission);
        }
        let has_historical = !having_role(compared, Role::Historical).is_empty();
        if has_historical && writes.historical.updated.is_empty() {
            self.missing_write("Historical Attribute Inserts Output", "expires no version");
        }
        if has_historical && writes.historical.inserted.is_empty() {
            self.missing_write("Historical Attribute Inserts Output", "adds no version");
        }
        if self.config.inferred.detect != Detect::Off && writes.inferred.updated.is_empty() {
            self.missing_write("Inferred Member Updates Output", "fills no placeholder");
        }
    }

    fn missing_write(&mut self, output: &str, omission: &str) {
        let todo = format!(
            "From this output the data flow {omission}, and dimwiz will. Check that you want \
             that."
        );
        self.unsettled(self.scd, output, &todo);
    }

    fn check_updated_rows(&mut self, keys: &[&str], markers: &[&str], writes: &Writes<'a>) {
        for command in chain!(
            &writes.changing.commands,
            &writes.historical.commands,
            &writes.inferred.commands
        ) {
            if !self.updates_by_key(command, keys, markers) {
                let todo = "Its WHERE is not the business key and the current version, which is \
                            what dimwiz updates by. Check that those are the rows meant.";
                self.unsettled_command(command, todo);
            }
        }
    }

    /// Whether it tests the whole key, and besides only the markers and the inferred flag.
    fn updates_by_key(&self, command: &Command<'a>, keys: &[&str], markers: &[&str]) -> bool {
        let Some(conditions) = &command.conditions else {
            return false;
        };
        let tested = tested_columns(conditions);
        let mut allowed = [keys, markers].concat();
        allowed.extend(self.config.inferred.flag.as_deref());
        keys.iter().all(|key| is_among(key, &tested))
            && tested.iter().all(|column| is_among(column, &allowed))
    }

    fn check_overwritten_versions(&mut self, markers: &[&str], commands: &[Command<'a>]) {
        for command in commands {
            let Some(conditions) = &command.conditions else {
                continue;
            };
            let reaches_all = !conditions
                .iter()
                .any(|condition| is_among(&condition.column, markers));
            if reaches_all != self.config.changing.all_versions {
                let todo = "Its WHERE and UpdateChangingAttributeHistory disagree on whether \
                            expired versions are overwritten. Check changing.all_versions.";
                self.unsettled_command(command, todo);
            }
        }
    }

    fn unsettled_command(&mut self, command: &Command<'a>, todo: &str) {
        let component = command.component;
        self.unsettled(component, component.value("SqlCommand"), todo);
    }
}

fn having_role(compared: &[Compared], role: Role) -> Vec<&str> {
    compared
        .iter()
        .filter(|column| column.role == role)
        .map(|column| column.assignment.column.as_str())
        .collect()
}

/// The columns that tell the current version: those that the SCD component tests, and those that
/// are set when one expires.
fn marker_columns<'c>(current: &'c [Condition], writes: &'c Writes<'_>) -> Vec<&'c str> {
    let mut markers = tested_columns(current);
    for update in writes.historical.updated.iter() {
        markers.push(&update.column);
    }
    markers
}

fn tested_columns(conditions: &[Condition]) -> Vec<&str> {
    conditions
        .iter()
        .map(|condition| condition.column.as_str())
        .collect()
}

fn is_among(column: &str, columns: &[&str]) -> bool {
    columns.iter().any(|each| same_name(each, column))
}
