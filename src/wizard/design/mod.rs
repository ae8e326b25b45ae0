//! The dialogs that make a table, its history columns or a SQLite file, and the ways into them.

mod columns;
mod script;

use std::fs::File;

use super::dialogs::{Item, Prompt};
use super::draft::Draft;
use super::form::Field;
use super::view::Effect;
use crate::config::Context;
use crate::database::{Connection, Dialect};
use crate::design;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use columns::Columns;
use script::Script;

fn context<'a>(home: &'a super::draft::Home, cancel: &'a Cancel) -> Context<'a> {
    Context {
        folder: &home.folder,
        variables: &home.variables,
        cancel,
    }
}

pub fn new_table() -> Item {
    let open = |draft: &mut Draft| ask_name(draft).map_or_else(Effect::Complain, Effect::open);
    Item::leading("New table…", open).detail("designed from the source")
}

fn ask_name(draft: &Draft) -> Result<Prompt> {
    let connection = Connection::parse(
        &draft.config.dimension.connection,
        context(&draft.home, &Cancel::default()),
    )?;
    let dialect = match connection {
        Connection::Sqlite(_) => Dialect::Sqlite,
        Connection::Server(server) => server.dialect,
    };
    let answer = move |draft: &mut Draft, name: String| {
        let tables = draft
            .catalog
            .value()
            .map_or(&[][..], |catalog| &catalog.tables);
        Ok(Effect::open(Columns::new(
            draft,
            design::new_table_name(&name, dialect, tables)?,
        )))
    };
    let name = design::suggested_table_name(&draft.config.source, dialect);
    let form = if dialect == Dialect::Sqlite {
        ""
    } else {
        ", or schema.name"
    };
    let note = format!(
        "Its name{form}. You choose its columns next, and see the SQL before anything is created."
    );
    Ok(Prompt::new("New table", &name, answer).note(&note))
}

pub fn new_sqlite_file() -> Item {
    let create = |draft: &mut Draft, file: String| {
        let path = context(&draft.home, &Cancel::default()).path(&file)?;
        // SQLite takes an empty file for an empty database.
        File::create_new(&path).map_err(|cause| {
            Error::file("create", &path, cause)
                .hint("Name a file that does not exist yet, in a folder that does.")
        })?;
        draft.config.dimension.connection = format!("sqlite:{file}");
        draft.config.dimension.table.clear();
        draft.forget_what_was_read();
        Ok(Effect::None)
    };
    let note = "An empty database is made here. The path starts at the config's folder.";
    let open = move |_: &mut Draft| {
        Effect::open(Prompt::new("New SQLite file", "warehouse.db", create).note(note))
    };
    Item::leading("New SQLite file…", open).detail("needs no server")
}

/// Offered while no column tells current versions from expired ones.
pub fn history_columns(draft: &Draft) -> Option<Field> {
    let open = |draft: &mut Draft| Effect::open(Script::adding_history(draft));
    let field = Field::dialog("Add them", None, "Press Enter", open)
        .under("If the table lacks history columns")
        .help("Adds a start, an end and a flag, and makes every row a current version. You see the SQL first.");
    (draft.config.history.end.is_none() && draft.config.history.flag.is_none()).then_some(field)
}
