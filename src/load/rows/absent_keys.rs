//! The stored keys that the source lacks. A new key may be one of them in another spelling.

use super::source::SourceRows;
use crate::dimension::{Members, Spec};
use crate::value::{Row, RowStore};

#[derive(Debug, Default)]
pub struct AbsentKeys {
    pub keys: RowStore,
    /// The source's keys in their loose form. Once the absent keys outnumber the source's rows,
    /// only those that resemble one of these are kept, so that memory follows the source and not
    /// the table.
    resembled: Option<Members>,
    loose: Vec<u8>,
}

impl AbsentKeys {
    /// `row` starts with the key's cells.
    pub fn add(&mut self, spec: &Spec, row: Row<'_>, source: &SourceRows) {
        if !spec.looks_for_lookalikes() {
            return;
        }
        if self.keys.len() > source.len() {
            let resembled = self
                .resembled
                .get_or_insert_with(|| loose_keys(spec, source));
            spec.loosen_key(row.clone(), &mut self.loose);
            if resembled.find(&self.loose).is_none() {
                return;
            }
        }
        self.keys.push_cells(row.take(spec.key_count));
    }
}

fn loose_keys(spec: &Spec, source: &SourceRows) -> Members {
    let mut keys = Members::default();
    let mut key = Vec::new();
    for member in source
        .member_ids()
        .filter(|member| source.has_rows_of(*member))
    {
        spec.loosen_key(source.model_row(member), &mut key);
        keys.find_or_add(&key);
    }
    keys
}
