//! Reading some of a change set's members from the table, as they are at that point of the writes.

use super::added_keys::AddedKeys;
use crate::database::Database;
use crate::dimension::{Dimension, Members, Spec, by_keys};
use crate::error::Result;
use crate::load::changes::MemberChange;
use crate::value::{Row, RowStore};

pub fn read_members<'a>(
    spec: &Spec,
    members: impl Iterator<Item = MemberChange<'a>>,
    added: &AddedKeys,
    database: &mut dyn Database,
) -> Result<Dimension> {
    let mut keys = RowStore::default();
    let mut wanted = Members::default();
    let mut folded = Vec::new();
    for member in members {
        let key = added.written_key(spec, &member);
        spec.fold_key(Row(&key), &mut folded);
        wanted.find_or_add(&folded);
        keys.push(Row(&key));
    }
    let mut found = Dimension::empty(spec.clone());
    if keys.len() == 0 {
        return Ok(found);
    }
    let keep = |row: Row<'_>| {
        if spec.fold_key(row.clone(), &mut folded) && wanted.find(&folded).is_some() {
            found.add(&folded, row)?;
        }
        Ok(())
    };
    if by_keys::is_cheaper(spec, keys.len(), database)? {
        by_keys::for_each_row(spec, &keys, database, keep)?;
    } else {
        database.for_each_row(&spec.select_stored(database.dialect()), keep)?;
    }
    Ok(found)
}
