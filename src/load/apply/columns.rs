//! Which columns each statement names.

use crate::choices::Role;
use crate::database::{Column, Update};
use crate::dimension::Spec;
use crate::load::changes::{ChangeSet, Touch};

/// It sets the columns that any row has changed.
pub fn update(changes: &ChangeSet) -> Update<'_> {
    let spec = &changes.spec;
    let changed = changes
        .columns()
        .into_iter()
        .zip(changes.touches())
        .filter(|(column, touch)| **touch != Touch::None || spec.is_stamp(column));
    let mut update = update_of(spec, changed.map(|(column, _)| column).collect());
    if changes.is_undo {
        update.locator = undo_locator(spec);
    }
    update
}

/// Finds one row, also among the expired versions of a table that has nothing but a flag.
pub fn undo_locator(spec: &Spec) -> Vec<&Column> {
    let mut locator = update_of(spec, Vec::new()).locator;
    let markers = &spec.markers;
    if spec.row_id().is_none() && markers.dating_column().is_none() && markers.number.is_none() {
        let historical = spec.mapped.iter().filter(|mapped| {
            mapped.role == Role::Historical && mapped.column.ty.structure().is_none()
        });
        locator.extend(historical.map(|mapped| &mapped.column));
    }
    locator
}

pub fn update_of<'a>(spec: &'a Spec, columns: Vec<&'a Column>) -> Update<'a> {
    if let Some(id) = spec.row_id() {
        return Update {
            table: &spec.table,
            locator: vec![id],
            never_null: 1,
            columns,
        };
    }
    let mut locator = natural_locator(spec);
    // With dated rows the number may change twice, and the start tells versions apart without it.
    if spec.rules.is_dated {
        locator.retain(|column| Some(*column) != spec.markers.number.as_ref());
    }
    Update {
        table: &spec.table,
        locator,
        never_null: spec.key_count,
        columns,
    }
}

/// Finds a row whose id is not known: by its key, its markers and the slice.
fn natural_locator(spec: &Spec) -> Vec<&Column> {
    let mut locator = spec.key_columns();
    locator.extend(spec.markers.columns());
    locator.extend(spec.slice.iter().map(|(column, _)| column));
    locator
}

/// Whether an update sets this column even in a row where it is the same. Expired versions without
/// an id or dates cannot be told apart, so an update of one has to suit them all.
pub fn is_always_set(spec: &Spec, column: &Column) -> bool {
    if spec.is_stamp(column) {
        return true;
    }
    if spec.annotations.durable_key.as_ref() == Some(column) {
        return spec.row_id().is_none();
    }
    let Some(at) = spec
        .mapped
        .iter()
        .position(|mapped| mapped.column == *column)
    else {
        return false;
    };
    let mut current_columns = spec
        .rules
        .attributes
        .iter()
        .filter_map(|each| each.current.as_ref());
    spec.row_id().is_none()
        && (spec.mapped[at].role == Role::Changing
            || current_columns.any(|current| current.at == at))
}

/// A statement names the same columns for all its rows, so those that leave some to the database
/// get their own.
pub fn inserted(spec: &Spec, takes_defaults: bool) -> Vec<&Column> {
    let mut columns = given(spec, takes_defaults);
    columns.extend(spec.generated_key());
    columns
}

/// Those of the inserted columns whose values are known before the insert.
pub fn given(spec: &Spec, takes_defaults: bool) -> Vec<&Column> {
    let named = spec
        .mapped
        .iter()
        .filter(|mapped| !(takes_defaults && mapped.is_left_to_database()));
    let mut columns: Vec<&Column> = named.map(|mapped| &mapped.column).collect();
    columns.extend(spec.markers.columns());
    columns.extend(spec.slice.iter().map(|(column, _)| column));
    columns.extend(&spec.created);
    columns.extend(spec.stamps());
    columns.extend(spec.annotations.columns());
    columns
}
