//! A Lookup component as a `[[lookup]]`.

use super::flow::{self, Kind};
use super::origin::{Origin, Traced};
use super::row::Row;
use super::sql;
use super::translation::Translation;
use super::writes::written_table;
use super::xml::{Element, Ssis, is_true};
use crate::choices::Multiple;
use crate::config::{Lookup, NoMatch};
use crate::text::same_name;

impl<'a> Translation<'a> {
    pub fn lookup(&mut self, component: Element<'a>, row: &mut Row) {
        let mut lookup = Lookup {
            no_match: self.no_match(component),
            ..Lookup::default()
        };
        if !is_true(component.value("TreatDuplicateKeysAsError")) {
            lookup.multiple = Multiple::First;
        }
        self.lookup_source(component, &mut lookup);
        self.match_columns(component, row, &mut lookup);
        self.take_columns(component, row, &mut lookup);
        if !self.config.lookup.contains(&lookup) {
            self.config.lookup.push(lookup);
        }
    }

    fn lookup_source(&mut self, component: Element<'a>, lookup: &mut Lookup) {
        if component.value("ConnectionType") == "1" {
            let todo = "It looks in a cache. Give its [[lookup]] the table, query or file that \
                        fills the cache.";
            return self.unsettled(component, "ConnectionType = Cache", todo);
        }
        lookup.connection = self.other_connection(component);
        let query = component.value("SqlCommand");
        match sql::whole_table(query) {
            // A load may not read its own table by `table`.
            Some(table) if !self.is_dimension(&table) => lookup.table = Some(table),
            _ => lookup.query = Some(self.query(component, query)),
        }
    }

    fn match_columns(&mut self, component: Element<'a>, row: &Row, lookup: &mut Lookup) {
        for column in flow::input_columns(component) {
            let theirs = column.value("JoinToReferenceColumn");
            if theirs.is_empty() {
                continue;
            }
            let mut value = row.read(column);
            if value.origin.column_without_default().is_none()
                && let Some(computed) = self.computed(&value, theirs)
            {
                value = computed;
            }
            let ours = value.origin.name().unwrap_or(theirs);
            if value.origin.column_without_default().is_none() {
                let todo = format!(
                    "The lookup {} matches on this. Compute it in source.query, as the column \
                     {ours}.",
                    component.get("name")
                );
                self.unsettled_by(&value, &todo);
            }
            lookup.matched.insert(ours.into(), theirs.into());
        }
    }

    fn take_columns(&mut self, component: Element<'a>, row: &mut Row, lookup: &mut Lookup) {
        for column in flow::columns(component) {
            let theirs = column.value("CopyFromReferenceColumn");
            if theirs.is_empty() {
                continue;
            }
            let wanted = if column.is("outputColumn") {
                column.get("name")
            } else {
                theirs
            };
            let name = self.unused_name(wanted);
            let value = Traced::new(Origin::column(&name), component, theirs);
            row.put(column, value);
            lookup.take.insert(name, theirs.into());
        }
        // One that takes nothing still checks that the match exists.
        if lookup.take.is_empty()
            && let Some(theirs) = lookup.matched.values().next()
        {
            lookup.take.insert(self.unused_name(theirs), theirs.clone());
        }
    }

    fn no_match(&mut self, component: Element<'a>) -> NoMatch {
        let on_error = flow::outputs(component)
            .next()
            .map_or("", |output| output.get("errorRowDisposition"));
        if component.value("NoMatchBehavior") == "1" {
            return self.diverted(component, flow::outputs(component).nth(1));
        }
        if on_error == "RedirectRow" {
            let errors = component
                .list("outputs")
                .find(|output| is_true(output.get("isErrorOut")));
            return self.diverted(component, errors);
        }
        if on_error == "IgnoreFailure" {
            NoMatch::Null
        } else {
            NoMatch::Reject
        }
    }

    /// For a lookup whose unmatched rows leave by `output`.
    fn diverted(&mut self, lookup: Element<'a>, output: Option<Element<'a>>) -> NoMatch {
        let reached = match output {
            Some(output) => self.flow.reached_from(output),
            None => Some(Vec::new()),
        };
        let dead_end = reached.filter(|all| all.iter().all(|each| self.is_aside(*each, lookup)));
        let Some(dead_end) = dead_end.filter(|_| self.feeds_scd(lookup)) else {
            let todo = "The package treats the rows that match nothing in a way of its own, and the \
                    config fails on them. Set no_match to \"skip\" to leave them out, or to \
                    \"null\" to load them.";
            self.unsettled(lookup, "Redirect rows with no match", todo);
            return NoMatch::Reject;
        };
        for component in dead_end {
            if flow::kind(component) == Kind::Destination {
                self.warn(format!(
                    "{}: dimwiz does not write to {}. --outputs saves the skipped rows.",
                    component.get("name"),
                    written_table(component).unwrap_or("a file")
                ));
            }
        }
        NoMatch::Skip
    }

    /// One after the SCD component sees only some rows, where a config's lookup sees all.
    fn feeds_scd(&self, lookup: Element<'a>) -> bool {
        let matches = flow::outputs(lookup).next();
        let reached = matches.and_then(|output| self.flow.reached_from(output));
        reached.is_some_and(|reached| reached.contains(&self.scd))
    }

    /// Whether a component surely changes neither the dimension nor what the lookup finds.
    fn is_aside(&self, component: Element<'a>, lookup: Element<'a>) -> bool {
        match flow::kind(component) {
            Kind::Passive | Kind::Derived | Kind::Copy | Kind::Sort | Kind::Union => true,
            Kind::Destination => match written_table(component) {
                Some(table) => {
                    !self.writes_dimension(component)
                        && !sql::mentions(lookup.value("SqlCommand"), table)
                }
                // Only a flat file's destination has this.
                None => component.has("Overwrite"),
            },
            Kind::Source | Kind::Command | Kind::Lookup | Kind::Other => false,
        }
    }

    /// Under a name that the row has already, a lookup would fill only the NULLs.
    pub fn unused_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        let mut number = 1;
        while self
            .source_columns
            .iter()
            .any(|used| same_name(used, &name))
        {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.source_columns.push(name.clone());
        name
    }
}
