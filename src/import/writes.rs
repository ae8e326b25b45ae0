//! What the components after the SCD component write to the dimension, for each of its outputs.

use super::columns::Compared;
use super::flow::{self, Kind, external, owner};
use super::origin::{Evaluator, Origin, Row, Traced};
use super::sql::{self, Test};
use super::steps::{MAX_STEPS, read};
use super::syntax;
use super::translation::Translation;
use super::xml::{Element, Ssis};
use crate::choices::{Detect, Role};
use crate::text::same_name;

/// A value written to a column of the dimension.
#[derive(Clone)]
pub struct Set {
    pub column: String,
    /// The column's type in SSIS's words, where the package says it.
    pub data_type: String,
    pub value: Traced,
}

#[derive(Default)]
pub struct Sets(pub Vec<Set>);

impl Sets {
    pub fn get(&self, column: &str) -> Option<&Set> {
        self.0.iter().find(|set| same_name(&set.column, column))
    }

    pub fn take(&mut self, column: &str) -> Option<Set> {
        let set = self.get(column).cloned();
        self.0.retain(|set| !same_name(&set.column, column));
        set
    }
}

/// Each column with its test.
type Conditions = Vec<(String, Test)>;

/// The writes that follow one output.
#[derive(Default)]
pub struct Branch<'a> {
    pub inserted: Sets,
    pub updated: Sets,
    /// Each UPDATE's component, with its WHERE.
    commands: Vec<(Element<'a>, Option<Conditions>)>,
}

pub struct Writes<'a> {
    pub new: Branch<'a>,
    pub changing: Branch<'a>,
    pub historical: Branch<'a>,
    pub inferred: Branch<'a>,
}

impl<'a> Translation<'a> {
    pub fn downstream(&mut self, row: &Row) -> Writes<'a> {
        let mut outputs = flow::outputs(self.scd);
        let [unchanged, new, fixed, changing, historical, inferred] = std::array::from_fn(|_| {
            outputs
                .next()
                .map(|output| self.branch(output, row))
                .unwrap_or_default()
        });
        let strays = [
            unchanged.inserted,
            unchanged.updated,
            fixed.inserted,
            fixed.updated,
        ];
        let strays = strays
            .iter()
            .chain([&new.updated, &changing.inserted, &inferred.inserted]);
        for sets in strays.filter(|sets| !sets.0.is_empty()) {
            let columns: Vec<_> = sets.0.iter().map(|set| set.column.as_str()).collect();
            let todo = "One of its outputs writes these columns in a way that the SSIS wizard does not. Check the roles under [columns].";
            self.unsettled(self.scd, &columns.join(", "), todo);
        }
        Writes {
            new,
            changing,
            historical,
            inferred,
        }
    }

    fn branch(&mut self, output: Element<'a>, row: &Row) -> Branch<'a> {
        let (mut branch, mut ahead) = (Branch::default(), vec![(output, row.clone())]);
        for _ in 0..MAX_STEPS {
            let Some((output, mut row)) = ahead.pop() else {
                return branch;
            };
            let Some(input) = self.flow.across(output) else {
                continue;
            };
            let component = owner(input);
            match flow::kind(component) {
                Kind::Destination => self.insert(component, &row, &mut branch),
                Kind::Command => self.update(component, &row, &mut branch),
                _ => self.step(input, &mut row),
            }
            let onward =
                flow::outputs(component).filter(|output| self.flow.across(*output).is_some());
            ahead.extend(onward.take(MAX_STEPS).map(|output| (output, row.clone())));
        }
        self.unsettled(
            self.scd,
            output.get("name"),
            "This output's paths are too long to follow. Check the config against them.",
        );
        branch
    }

    fn insert(&mut self, component: Element<'a>, row: &Row, branch: &mut Branch<'a>) {
        let tables = [
            "OpenRowset",
            "TableOrViewName",
            "BulkInsertTableName",
            "TableName",
        ]
        .map(|name| component.value(name));
        if !tables
            .iter()
            .any(|table| sql::is_same_table(table, &self.config.dimension.table))
        {
            let place = tables
                .into_iter()
                .find(|table| !table.is_empty())
                .unwrap_or("a file");
            return self.warn(format!(
                "{}: dimwiz does not write to {place}. --outputs saves each output's rows.",
                component.get("name")
            ));
        }
        self.check_connection(component);
        for column in flow::input_columns(component) {
            let Some(target) = external(column) else {
                continue;
            };
            let (name, data_type) = (target.get("name").into(), target.get("dataType").into());
            branch.inserted.0.push(Set {
                column: name,
                data_type,
                value: read(row, column),
            });
        }
    }

    fn check_connection(&mut self, component: Element<'a>) {
        if let Some(other) = self.other_connection(component) {
            let todo = "It writes by another connection than the SCD component reads by. Check dimension.connection.";
            self.unsettled(
                component,
                other.split(";Password=").next().unwrap_or_default(),
                todo,
            );
        }
    }

    fn update(&mut self, component: Element<'a>, row: &Row, branch: &mut Branch<'a>) {
        let written = component.value("SqlCommand");
        let Some(update) = sql::update(written)
            .filter(|update| sql::is_same_table(&update.table, &self.config.dimension.table))
        else {
            return self.unsettled(
                component,
                written,
                "This is no plain UPDATE of the dimension. Say the same in the config, or run it after the load.",
            );
        };
        self.check_connection(component);
        let parameter = |column| {
            Some((
                external(column)?.get("name").to_string(),
                (String::new(), read(row, column)),
            ))
        };
        let parameters: Row = flow::input_columns(component)
            .filter_map(parameter)
            .collect();
        for (column, tokens) in update.sets {
            let bound = if let [syntax::Token::Lineage(name)] = &tokens[..] {
                parameters.get(name)
            } else {
                None
            };
            let value = bound.map(|(_, traced)| traced.clone()).unwrap_or_else(|| {
                let mut evaluator = Evaluator::new(self.package, component, &parameters);
                let origin =
                    syntax::parse(&tokens).and_then(|expression| evaluator.of(&expression));
                let traced = Traced::new(
                    origin.unwrap_or(Origin::Unknown(column.clone())),
                    component,
                    written,
                );
                Traced {
                    variables: evaluator.variables,
                    ..traced
                }
            });
            branch.updated.0.push(Set {
                column,
                data_type: String::new(),
                value,
            });
        }
        branch.commands.push((component, update.conditions));
    }

    /// Finds where the package does not write what its SCD component decides.
    pub fn check_branches(&mut self, compared: &[Compared], writes: &Writes<'a>) {
        let (
            scd,
            Writes {
                new,
                changing,
                historical,
                inferred,
            },
        ) = (self.scd, writes);
        let having = |role| {
            compared
                .iter()
                .filter(move |column| column.role == role)
                .map(|column| column.set.column.as_str())
        };
        let has_historical = having(Role::Historical).next().is_some();
        let unwritten: Vec<_> = having(Role::Changing)
            .filter(|column| changing.updated.get(column).is_none())
            .collect();
        let gaps = [
            (
                new.inserted.0.is_empty(),
                "New Output",
                "adds no new member".to_string(),
            ),
            (
                !unwritten.is_empty(),
                "Changing Attribute Updates Output",
                format!("does not overwrite {}", unwritten.join(", ")),
            ),
            (
                has_historical && historical.updated.0.is_empty(),
                "Historical Attribute Inserts Output",
                "expires no version".into(),
            ),
            (
                has_historical && historical.inserted.0.is_empty(),
                "Historical Attribute Inserts Output",
                "adds no version".into(),
            ),
            (
                self.config.inferred.detect != Detect::Off && inferred.updated.0.is_empty(),
                "Inferred Member Updates Output",
                "fills no placeholder".into(),
            ),
        ];
        for (_, output, gap) in gaps.into_iter().filter(|(is_gap, ..)| *is_gap) {
            self.unsettled(
                scd,
                output,
                &format!("From this output the data flow {gap}, and dimwiz will. Check that you want that."),
            );
        }
        let current = sql::conditions(scd.value("CurrentRowWhere")).unwrap_or_default();
        let marks_current = |column: &str| {
            current.iter().any(|(own, _)| same_name(own, column))
                || historical.updated.get(column).is_some()
        };
        let is_key = |column: &str| having(Role::Key).any(|key| same_name(key, column));
        for (component, conditions) in [changing, historical, inferred]
            .into_iter()
            .flat_map(|branch| &branch.commands)
        {
            let is_usual = conditions.as_ref().is_some_and(|conditions| {
                let is_indicator = |column: &str| {
                    self.config
                        .inferred
                        .flag
                        .as_ref()
                        .is_some_and(|flag| same_name(flag, column))
                };
                having(Role::Key)
                    .all(|key| conditions.iter().any(|(column, _)| same_name(column, key)))
                    && conditions.iter().all(|(column, _)| {
                        is_key(column) || marks_current(column) || is_indicator(column)
                    })
            });
            if !is_usual {
                let todo = "Its WHERE is not the business key and the current version, which is what dimwiz updates by. Check that those are the rows meant.";
                self.unsettled(*component, component.value("SqlCommand"), todo);
            }
        }
        for (component, conditions) in changing.commands.iter().filter(|_| !current.is_empty()) {
            let reaches_all = conditions
                .as_ref()
                .map(|conditions| !conditions.iter().any(|(column, _)| marks_current(column)));
            if reaches_all == Some(!self.config.changing.all_versions) {
                let todo = "Its WHERE and UpdateChangingAttributeHistory disagree on whether expired versions are overwritten. Check changing.all_versions.";
                self.unsettled(*component, component.value("SqlCommand"), todo);
            }
        }
    }
}
