//! A Lookup component as a `[[lookup]]`.

use super::flow;
use super::origin::{Origin, Traced};
use super::row::Row;
use super::sql;
use super::translation::Translation;
use super::xml::{Element, Ssis, is_true};
use crate::choices::{Multiple, NoMatch};
use crate::config::Lookup;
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
            let value = row.read(column);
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
        if component.value("NoMatchBehavior") == "1" || on_error == "RedirectRow" {
            let todo = "The package diverts the rows that match nothing, and the config fails on \
                        them. Raise source.max_rejected to skip them, or set no_match = \"null\" \
                        to load them.";
            self.unsettled(component, "Redirect rows with no match", todo);
            return NoMatch::Reject;
        }
        if on_error == "IgnoreFailure" {
            NoMatch::Null
        } else {
            NoMatch::Reject
        }
    }

    /// Under a name that the row has already, a lookup would fill only the NULLs.
    fn unused_name(&mut self, wanted: &str) -> String {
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
