//! A Lookup component as a `[[lookup]]`.

use super::flow;
use super::origin::{Origin, Row, Traced};
use super::sql;
use super::steps::{put, read};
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
        let query = component.value("SqlCommand");
        if component.value("ConnectionType") == "1" {
            let todo = "It looks in a cache. Give its [[lookup]] the table, query or file that fills the cache.";
            self.unsettled(component, "ConnectionType = Cache", todo);
        } else {
            lookup.connection = self.other_connection(component);
            // A load may not read its own table by `table`.
            lookup.table = sql::whole_table(query)
                .filter(|table| !sql::is_same_table(table, &self.config.dimension.table));
            lookup.query = lookup.table.is_none().then(|| self.query(component, query));
        }
        for column in flow::input_columns(component)
            .filter(|column| !column.value("JoinToReferenceColumn").is_empty())
        {
            let (traced, theirs) = (read(row, column), column.value("JoinToReferenceColumn"));
            let ours = traced.origin.name().unwrap_or(theirs);
            if !matches!(traced.origin, Origin::Column { default: None, .. }) {
                let todo = format!(
                    "The lookup {} matches on this. Compute it in source.query, as the column {ours}.",
                    component.get("name")
                );
                self.unsettled_by(&traced, &todo);
            }
            lookup.matched.insert(ours.into(), theirs.into());
        }
        for column in flow::input_columns(component).chain(flow::output_columns(component)) {
            let theirs = column.value("CopyFromReferenceColumn");
            if !theirs.is_empty() {
                let name = self.unused_name(if column.is("outputColumn") {
                    column.get("name")
                } else {
                    theirs
                });
                put(
                    row,
                    column,
                    Traced::new(Origin::column(&name), component, theirs),
                );
                lookup.take.insert(name, theirs.into());
            }
        }
        // One that takes nothing still checks that the match exists.
        if let Some(theirs) = lookup
            .matched
            .values()
            .next()
            .filter(|_| lookup.take.is_empty())
        {
            lookup.take.insert(self.unused_name(theirs), theirs.clone());
        }
        if !self.config.lookup.contains(&lookup) {
            self.config.lookup.push(lookup);
        }
    }

    fn no_match(&mut self, component: Element<'a>) -> NoMatch {
        let on_error = flow::outputs(component)
            .next()
            .map_or("", |output| output.get("errorRowDisposition"));
        if component.value("NoMatchBehavior") == "1" || on_error == "RedirectRow" {
            let todo = "The package diverts the rows that match nothing, and the config fails on them. Raise source.max_rejected to skip them, or set no_match = \"null\" to load them.";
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
        let names = (1..).map(|number| {
            if number == 1 {
                wanted.into()
            } else {
                format!("{wanted}_{number}")
            }
        });
        let mut unused =
            names.filter(|name| !self.source_columns.iter().any(|used| same_name(used, name)));
        let name = unused.next().unwrap_or_default();
        self.source_columns.push(name.clone());
        name
    }
}
