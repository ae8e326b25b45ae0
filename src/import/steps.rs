//! Following a row through the components between the source and the SCD component, and through those after it.

use super::flow::{self, Kind, lineage, owner};
use super::origin::{Evaluator, Origin, Row, Traced};
use super::translation::Translation;
use super::xml::{Element, Ssis, is_true};
use crate::choices::{Duplicates, Role};
use crate::config::Literal;
use crate::text::same_name;

/// Paths may form a circle in a damaged package.
pub const MAX_STEPS: usize = 200;

/// What the row holds for one of a component's input columns.
pub fn read(row: &Row, column: Element<'_>) -> Traced {
    row.get(lineage(column.get("lineageId")))
        .map(|(_, traced)| traced.clone())
        .unwrap_or_else(|| {
            let name = [
                column.get("cachedName"),
                column.get("name"),
                flow::external(column).map_or("", |each| each.get("name")),
            ];
            let name = name
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_default();
            Traced::new(
                Origin::Unknown(name.into()),
                owner(column),
                format!("{name}, which no component before it gives"),
            )
        })
}

pub fn put(row: &mut Row, column: Element<'_>, traced: Traced) {
    let id = column.get("lineageId");
    let name = row
        .get(id)
        .map_or(column.get("name"), |(name, _)| name)
        .to_string();
    row.insert(id.into(), (name, traced));
}

impl<'a> Translation<'a> {
    /// The row as it reaches the SCD component.
    pub fn upstream(&mut self) -> Row {
        let (mut component, mut way) = (self.scd, Vec::new());
        let feed = |component: Element<'a>| {
            component
                .list("inputs")
                .find_map(|input| Some((self.flow.across(input)?, input)))
        };
        while let Some((output, input)) = feed(component).filter(|_| way.len() < MAX_STEPS) {
            way.push((output, input));
            component = owner(output);
        }
        if flow::kind(component) != Kind::Source {
            self.unsettled(
                component,
                "no input",
                "No source leads to it. Set source.table, source.query or source.file.",
            );
            return Row::new();
        }
        let mut row = self.source(component);
        for (output, input) in way.into_iter().rev() {
            let (from, to) = (owner(output), owner(input));
            let is_first = flow::outputs(from).next() == Some(output);
            if !is_first && !matches!(flow::kind(from), Kind::Passive | Kind::Other) {
                let todo = "Only the rows of this output reach the SCD component. Choose them by source.query.";
                self.unsettled(from, output.get("name"), todo);
            }
            if to
                .list("inputs")
                .filter(|input| self.flow.across(*input).is_some())
                .count()
                > 1
            {
                let feeds = to
                    .list("inputs")
                    .filter_map(|input| self.flow.across(input));
                let names: Vec<_> = feeds.map(|output| owner(output).get("name")).collect();
                let todo = "It combines several inputs, and the config reads only the first. Combine them in source.query.";
                self.unsettled(to, &names.join(" + "), todo);
            }
            if to != self.scd {
                self.step(input, &mut row);
            }
        }
        row
    }

    /// Applies the component that the row enters by `input`.
    pub fn step(&mut self, input: Element<'a>, row: &mut Row) {
        let component = owner(input);
        let kind = flow::kind(component);
        match kind {
            Kind::Derived => self.derive(component, row),
            Kind::Lookup => self.lookup(component, row),
            Kind::Copy | Kind::Sort => self.copy(component, row),
            Kind::Union => *row = united(input, row),
            Kind::Passive | Kind::Source | Kind::Destination => {}
            Kind::Command | Kind::Other => self.foreign(component, row),
        }
        let is_lenient = |column: Element<'a>| {
            ["errorRowDisposition", "truncationRowDisposition"]
                .iter()
                .any(|each| matches!(column.get(each), "IgnoreFailure" | "RedirectRow"))
        };
        if matches!(kind, Kind::Copy | Kind::Derived)
            && flow::output_columns(component).any(is_lenient)
        {
            self.warn(format!("{}: the package goes on after a value that does not fit. dimwiz rejects the row; see source.max_rejected.", component.get("name")));
        }
    }

    fn derive(&mut self, component: Element<'a>, row: &mut Row) {
        // Every expression reads the row as it came in.
        let before = row.clone();
        for column in flow::input_columns(component).chain(flow::output_columns(component)) {
            let spellings = [
                column.value("FriendlyExpression"),
                column.value("Expression"),
            ];
            let Some(shown) = spellings.into_iter().find(|spelling| !spelling.is_empty()) else {
                continue;
            };
            let replaced = before.get(column.get("lineageId"));
            let name = replaced.map_or(column.get("name"), |(name, _)| name);
            let mut evaluator = Evaluator::new(self.package, component, &before);
            // The friendly spelling has names, which two columns may share.
            let origin = spellings
                .into_iter()
                .find_map(|spelling| evaluator.of_text(spelling));
            let stand_in = replaced
                .and_then(|(_, traced)| traced.origin.name())
                .unwrap_or(name);
            let mut traced = Traced::new(
                origin.unwrap_or(Origin::Unknown(stand_in.into())),
                component,
                format!("{name} = {shown}"),
            );
            if let Some(cause) = evaluator.unknown {
                traced.expression += &format!(
                    ", after {}: {}",
                    cause.component,
                    cause.expression.chars().take(400).collect::<String>()
                );
            }
            put(
                row,
                column,
                Traced {
                    variables: evaluator.variables,
                    ..traced
                },
            );
        }
    }

    /// A conversion needs no setting, since dimwiz converts each value to the type of its dimension column.
    fn copy(&mut self, component: Element<'a>, row: &mut Row) {
        if is_true(component.value("EliminateDuplicates")) {
            let keys = flow::input_columns(component)
                .filter(|column| !matches!(column.value("NewSortKeyPosition"), "" | "0"));
            let names = keys
                .filter_map(|column| read(row, column).origin.name().map(String::from))
                .collect();
            self.distinct_sorts.push((component, names));
        }
        let before = if flow::kind(component) == Kind::Sort {
            std::mem::take(row)
        } else {
            row.clone()
        };
        for column in flow::output_columns(component) {
            let reference = ["SourceInputColumnLineageID", "copyColumnId", "SortColumnId"]
                .iter()
                .find_map(|name| column.property(name));
            let Some((_, traced)) = reference.and_then(|id| before.get(lineage(id))) else {
                continue;
            };
            let mut traced = traced.clone();
            if column.get("dataType") == "dbDate"
                && column.property("SourceInputColumnLineageID").is_some()
            {
                let origin = traced.origin.clone().cast("DT_DBDATE");
                let expression =
                    format!("{} = (DT_DBDATE){}", column.get("name"), traced.expression);
                traced = origin.map_or(traced.clone(), |origin| Traced {
                    variables: traced.variables,
                    ..Traced::new(origin, component, expression)
                });
            }
            put(row, column, traced);
        }
    }

    fn foreign(&mut self, component: Element<'a>, row: &mut Row) {
        let conditions = flow::outputs(component).filter_map(|output| {
            Some(format!(
                "{}: {}",
                output.get("name"),
                output.property("FriendlyExpression")?
            ))
        });
        let said = [
            conditions.collect::<Vec<_>>().join("; "),
            component.value("SqlCommand").into(),
            component.get("componentClassID").into(),
        ];
        let todo =
            "A config has no such step. Do its work in source.query, or before or after the load.";
        self.unsettled(
            component,
            said.iter()
                .find(|text| !text.is_empty())
                .map_or("", String::as_str),
            todo,
        );
        for column in flow::output_columns(component) {
            put(
                row,
                column,
                Traced::new(
                    Origin::column(column.get("name")),
                    component,
                    column.get("name"),
                ),
            );
        }
    }

    pub fn duplicates(&mut self) {
        let keys = self
            .config
            .columns
            .iter()
            .filter(|(_, column)| column.role == Role::Key);
        let keys: Vec<String> = keys
            .filter_map(|(name, column)| column.source_column(name).map(Into::into))
            .collect();
        for (sort, sorted_by) in std::mem::take(&mut self.distinct_sorts) {
            let expression = format!("EliminateDuplicates by {}", sorted_by.join(", "));
            if !keys
                .iter()
                .all(|key| sorted_by.iter().any(|name| same_name(name, key)))
            {
                self.unsettled(
                    sort,
                    &expression,
                    "It drops rows that have different keys. Choose the rows by source.query.",
                );
            } else if self.config.source.file.is_some() && sorted_by.len() == keys.len() {
                self.config.source.duplicates = Duplicates::First;
            } else {
                self.warn(format!("{} ({expression}): dimwiz drops exact repeats, and fails on rows with one key that differ; see source.duplicates.", sort.get("name")));
            }
        }
    }
}

/// A column of a Union All that this input does not feed is NULL.
fn united(input: Element<'_>, row: &Row) -> Row {
    let (union, mut united) = (owner(input), Row::new());
    for column in flow::output_columns(union) {
        let feeds = |each: &Element<'_>| {
            lineage(each.value("OutputColumnLineageID")) == column.get("lineageId")
        };
        let null = || {
            Traced::new(
                Origin::Constant(Literal::Null),
                union,
                format!("{} = NULL", column.get("name")),
            )
        };
        put(
            &mut united,
            column,
            input
                .list("inputColumns")
                .find(feeds)
                .map_or_else(null, |fed| read(row, fed)),
        );
    }
    united
}
