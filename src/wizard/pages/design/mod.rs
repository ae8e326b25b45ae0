//! The dialogs that make a table, its history columns or a SQLite file, and the ways into them.
//!
//! No SQL runs until the user has seen it and agreed.

mod columns;
mod script;

use std::fs::File;

use crate::database::Connection;
use crate::design;
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::wizard::state::Draft;
use crate::wizard::widgets::dialogs::{Item, Prompt};
use crate::wizard::widgets::form::Field;
use crate::wizard::widgets::view::Effect;
use columns::Columns;
use script::Script;

pub fn new_table() -> Item {
    Item::leading("New table…", |draft| Effect::of(ask_name(draft)))
        .detail("designed from the source")
}

fn ask_name(draft: &Draft) -> Result<Effect> {
    let connection = Connection::parse(
        &draft.config.dimension.connection,
        draft.environment.context(&Cancel::default()),
    )?;
    let dialect = connection.dialect();

    let name = design::suggested_table_name(&draft.config.source, dialect);
    let form = if dialect.has_schemas() {
        ", or schema.name"
    } else {
        ""
    };
    let note = format!(
        "Its name{form}. You choose its columns next, and see the SQL before anything is created."
    );
    let prompt = Prompt::new("New table", &name, move |draft, name| {
        let tables = draft
            .catalog
            .value()
            .map_or(&[][..], |catalog| &catalog.tables);
        let table = design::new_table_name(&name, dialect, tables)?;
        Ok(Effect::open(Columns::new(draft, table)))
    });
    Ok(Effect::open(prompt.note(&note)))
}

pub fn new_sqlite_file() -> Item {
    let note = "An empty database is made here. The path starts at the config's folder.";
    Item::leading("New SQLite file…", |_| {
        let prompt = Prompt::new("New SQLite file", "warehouse.db", create_sqlite_file);
        Effect::open(prompt.note(note))
    })
    .detail("needs no server")
}

fn create_sqlite_file(draft: &mut Draft, file: String) -> Result<Effect> {
    let path = draft.environment.path(&file)?;
    // SQLite takes an empty file for an empty database.
    File::create_new(&path).map_err(|cause| {
        Error::file("create", &path, cause)
            .hint("Name a file that does not exist yet, in a folder that does.")
    })?;
    draft.config.dimension.connection = format!("sqlite:{file}");
    draft.config.dimension.table.clear();
    draft.forget_what_was_read();
    Ok(Effect::None)
}

/// Offered while no column tells current versions from expired ones.
pub fn history_columns(draft: &Draft) -> Option<Field> {
    let history = &draft.config.history;
    if history.end.is_some() || history.flag.is_some() {
        return None;
    }
    let help = "Adds a start, an end and a flag, and makes every row a current version. You see the SQL first.";
    let field = Field::dialog("Add them", None, "Press Enter", |draft| {
        Effect::open(Script::adding_history(draft))
    });
    Some(field.under("If the table lacks history columns").help(help))
}
