//! The tables that a config's load writes and reads, as far as its settings tell.

use std::path::{Path, PathBuf};

use crate::config::{Config, Context, NamedConfig, NoMatch, Source, Variables};
use crate::database::{Connection, TableName};
use crate::progress::Cancel;
use crate::text::same_but_for_case;

/// A server and a database, or `None` where a setting does not tell.
type Place = Option<(String, String)>;

#[derive(Clone)]
struct PlacedTable {
    place: Place,
    name: TableName,
}

pub struct Footprint {
    path: PathBuf,
    connection: Option<Connection>,
    /// Its own table, and those that it adds placeholders to.
    written: Vec<PlacedTable>,
    looked_up: Vec<PlacedTable>,
    looked_up_configs: Vec<PathBuf>,
    /// By `table`, or by any name in a query.
    read: Vec<PlacedTable>,
}

impl Footprint {
    pub fn of(named: &NamedConfig, variables: &Variables) -> Self {
        let cancel = Cancel::default();
        let context = Context {
            folder: folder_of(&named.path),
            variables,
            cancel: &cancel,
        };
        let config = named.outline(variables);
        let mut footprint = Self {
            path: named.real_path(),
            connection: Connection::parse(&config.dimension.connection, context).ok(),
            written: Vec::from_iter(own_table(&config, context)),
            looked_up: Vec::new(),
            looked_up_configs: Vec::new(),
            read: tables_read(&config.source, &config, context),
        };
        for lookup in &config.lookup {
            footprint
                .read
                .extend(tables_read(&lookup.source(), &config, context));
            let Some(Ok(path)) = lookup.dimension.as_ref().map(|path| context.path(path)) else {
                continue;
            };
            let other = NamedConfig::read(&path);
            let table = own_table(
                &other.outline(variables),
                Context {
                    folder: folder_of(&path),
                    ..context
                },
            );
            if lookup.no_match == NoMatch::Infer {
                footprint.written.extend(table.clone());
            }
            footprint.looked_up.extend(table);
            footprint.looked_up_configs.push(other.real_path());
        }
        footprint
    }

    /// Whether the two have to be one transaction, and can be.
    pub fn commits_with(&self, other: &Self) -> bool {
        self.connection == other.connection
            && (self.shares_table_with(other) || self.looks_up(other) || other.looks_up(self))
    }

    /// Whether it would read what the other writes.
    pub fn reads_from(&self, other: &Self) -> bool {
        self.looks_up(other) || any_pair(&self.read, &other.written, may_be_same)
    }

    pub fn shares_table_with(&self, other: &Self) -> bool {
        any_pair(&self.written, &other.written, is_same)
    }

    fn looks_up(&self, other: &Self) -> bool {
        self.looked_up_configs.contains(&other.path)
            || any_pair(&self.looked_up, &other.written, is_same)
    }
}

fn folder_of(config: &Path) -> &Path {
    config.parent().unwrap_or(Path::new(""))
}

fn place_of(connection: &str, context: Context<'_>) -> Place {
    let (server, database) = Connection::parse(connection, context).ok()?.names();
    Some((server.to_lowercase(), database.to_lowercase()))
}

fn table_name(written: &str, context: Context<'_>) -> TableName {
    TableName::parse(
        &context
            .variables
            .expand(written)
            .unwrap_or_else(|_| written.into()),
    )
}

fn own_table(config: &Config, context: Context<'_>) -> Option<PlacedTable> {
    if config.dimension.table.is_empty() {
        return None;
    }
    Some(PlacedTable {
        place: place_of(&config.dimension.connection, context),
        name: table_name(&config.dimension.table, context),
    })
}

fn tables_read(source: &Source, config: &Config, context: Context<'_>) -> Vec<PlacedTable> {
    let mut names = Vec::from_iter(
        source
            .table
            .as_ref()
            .map(|table| table_name(table, context)),
    );
    if let Some(query) = &source.query
        && source.file.is_none()
        && source.files.is_none()
        && source.calendar.is_none()
    {
        names.extend(names_in(query).map(TableName::parse));
    }
    let connection = source
        .connection
        .as_ref()
        .unwrap_or(&config.dimension.connection);
    let place = place_of(connection, context);
    let mut tables = Vec::new();
    for name in names {
        let place = if name.elsewhere.is_empty() {
            place.clone()
        } else {
            None
        };
        tables.push(PlacedTable { place, name });
    }
    tables
}

/// Each word with its dots and quotes. Most are no tables, which at worst makes a load wait.
fn names_in(query: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let words = query.split(move |letter: char| {
        match letter {
            '"' | '`' => is_quoted = !is_quoted,
            '[' => is_quoted = true,
            ']' | '\n' => is_quoted = false,
            _ => {}
        }
        !(is_quoted || letter.is_alphanumeric() || "_$#.\"`]".contains(letter))
    });
    words.filter(|word| !word.is_empty())
}

fn any_pair(
    ones: &[PlacedTable],
    others: &[PlacedTable],
    holds: fn(&PlacedTable, &PlacedTable) -> bool,
) -> bool {
    ones.iter()
        .any(|one| others.iter().any(|other| holds(one, other)))
}

fn is_same(one: &PlacedTable, other: &PlacedTable) -> bool {
    one.place == other.place && may_be_same(one, other)
}

/// What is left out, such as the schema, may be anything.
fn may_be_same(one: &PlacedTable, other: &PlacedTable) -> bool {
    let schemas = one.name.schema.as_ref().zip(other.name.schema.as_ref());
    let places = one.place.as_ref().zip(other.place.as_ref());
    same_but_for_case(&one.name.name, &other.name.name)
        && schemas.is_none_or(|(one, other)| same_but_for_case(one, other))
        && places.is_none_or(|(one, other)| one == other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_s_names_keep_their_schemas_and_quotes() {
        let names: Vec<_> =
            names_in("select 1 from dw.[Dim Store],\"a b\".c\njoin(Brand)").collect();
        assert_eq!(
            names,
            [
                "select",
                "1",
                "from",
                "dw.[Dim Store]",
                "\"a b\".c",
                "join",
                "Brand"
            ]
        );
    }
}
