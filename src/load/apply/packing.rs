//! From an entry's cells to those of a statement's columns.

use super::added_keys::AddedKeys;
use crate::database::Column;
use crate::load::changes::ChangeSet;
use crate::value::{Cell, OwnedCell};

pub struct Packer<'a> {
    keys: &'a AddedKeys,
    /// One for each of the statement's columns.
    origins: Vec<Origin>,
}

enum Origin {
    /// The entry's cell at this position.
    Entry(usize),
    Slice(OwnedCell),
}

impl<'a> Packer<'a> {
    pub fn new(changes: &ChangeSet, keys: &'a AddedKeys, columns: &[&Column]) -> Self {
        let slice = &changes.spec.slice;
        let origins = columns.iter().filter_map(|column| {
            match slice.iter().find(|(each, _)| each == *column) {
                Some((_, value)) => Some(Origin::Slice(value.clone().into())),
                None => changes.position_of(column).map(Origin::Entry),
            }
        });
        Self {
            keys,
            origins: origins.collect(),
        }
    }

    #[inline]
    pub fn pack(&self, cells: &[Cell<'_>], row: &mut Vec<u8>) {
        for origin in &self.origins {
            match origin {
                Origin::Entry(at) => self.keys.pack(cells[*at], row),
                Origin::Slice(value) => row.extend_from_slice(value.cell().bytes()),
            }
        }
    }
}
