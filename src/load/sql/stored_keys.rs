//! What the table has to say about a file's rows before they are classified.

use super::terms::{Terms, all, any, list};
use crate::database::{Database, Query};
use crate::dimension::{Dimension, Members, Spec, by_keys};
use crate::error::Result;
use crate::load::rows::OpenRow;
use crate::value::{Row, RowStore};

/// The stored keys that have spaces around them. A file's key is staged in that spelling, so that
/// joins find it.
#[derive(Default)]
pub struct PaddedKeys {
    folded: Members,
    stored: RowStore,
}

impl PaddedKeys {
    pub fn read(terms: Terms<'_>, database: &mut dyn Database) -> Result<Self> {
        let Terms { spec, dialect } = terms;
        let mut keys = Self::default();
        if !spec.trims_keys || !spec.has_text_key() {
            return Ok(keys);
        }
        let mut is_padded = Vec::new();
        for key in spec.keys().iter().filter(|key| key.column.ty.is_text()) {
            let stored = terms.stored(&key.column);
            is_padded.push(terms.differs(&dialect.trimmed(&stored), &stored, &key.column));
        }
        let selected = list(spec.keys().iter().map(|key| dialect.selected(&key.column)));
        let condition = all(terms.in_slice().chain([any(is_padded)]));
        let sql = format!(
            "SELECT {selected} FROM {} AS d WHERE {condition}",
            terms.table()
        );
        let mut key = Vec::new();
        database.for_each_row(&Query::new(sql), |row| {
            if spec.fold_key(row.clone(), &mut key)
                && keys.folded.find_or_add(&key) as usize == keys.stored.len()
            {
                keys.stored.push(row);
            }
            Ok(())
        })?;
        Ok(keys)
    }

    /// The key's cells as they are stored, or none if they have no spaces there.
    pub fn spelling(&self, folded: &[u8]) -> Row<'_> {
        self.folded
            .find(folded)
            .map(|at| self.stored.row(at as usize))
            .unwrap_or_default()
    }
}

/// Why a file's last row is rejected as cut off, if it is. `row` has its mapped cells.
pub fn cut_off(
    spec: &Spec,
    open: &OpenRow,
    row: Row<'_>,
    database: &mut dyn Database,
) -> Result<Option<String>> {
    let mut key = RowStore::default();
    for cell in row.clone().take(spec.key_count) {
        key.bytes.extend_from_slice(cell.bytes());
    }
    key.end_row();
    let mut stored = Dimension::empty(spec.clone());
    by_keys::for_each_row(spec, &key, database, |version| stored.add(&[], version))?;
    Ok(stored
        .member_ids()
        .find_map(|id| open.fault(spec, row.clone(), stored.member(id).latest()?)))
}
