//! Looking through all of a table's keys for other spellings, which no search by key finds.

use crate::database::{Database, Query};
use crate::dimension::{MemberId, Members, Spec};
use crate::error::Result;
use crate::load::pipeline::consume_in_batches;
use crate::load::rows::SourceRows;
use crate::value::Row;

/// The keys that the table may have in another spelling.
pub struct Suspects<'a> {
    spec: &'a Spec,
    source: &'a SourceRows,
    /// Those of new members, in their loose form. A key that the source lacks may resemble one.
    new: Members,
    /// Those that were searched for. One may also be stored with spaces around it.
    searched: Option<&'a Members>,
}

impl<'a> Suspects<'a> {
    pub fn new(
        spec: &'a Spec,
        source: &'a SourceRows,
        new: impl Iterator<Item = MemberId>,
    ) -> Self {
        let mut suspects = Self {
            spec,
            source,
            new: Members::default(),
            searched: None,
        };
        let mut key = Vec::new();
        for member in new.take_while(|_| spec.looks_for_lookalikes()) {
            spec.loosen_key(source.model_row(member), &mut key);
            suspects.new.insert(&key);
        }
        suspects
    }

    pub fn with_searched(self, searched: &'a Members) -> Self {
        let may_have_spaces = self.spec.trims_keys && self.spec.has_text_key();
        Self {
            searched: (may_have_spaces && searched.len() > 0).then_some(searched),
            ..self
        }
    }

    /// `keys` gives the table's.
    pub fn are_among(&self, keys: &Query, database: &mut dyn Database) -> Result<bool> {
        if self.new.len() == 0 && self.searched.is_none() {
            return Ok(false);
        }
        let mut key = Vec::new();
        let mut is_found = false;
        consume_in_batches(
            |visit| database.for_each_row(keys, visit),
            |batch| {
                for row in batch.rows() {
                    is_found |=
                        self.is_lookalike(row.clone(), &mut key) || self.is_spaced(row, &mut key);
                }
                Ok(())
            },
        )?;
        Ok(is_found)
    }

    fn is_lookalike(&self, stored: Row<'_>, key: &mut Vec<u8>) -> bool {
        if self.new.len() == 0 {
            return false;
        }
        self.spec.loosen_key(stored.clone(), key);
        self.new.find(key).is_some()
            && self.spec.fold_key(stored, key)
            && self.source.members.find(key).is_none()
    }

    fn is_spaced(&self, stored: Row<'_>, key: &mut Vec<u8>) -> bool {
        self.searched.is_some_and(|searched| {
            self.spec.has_spaced_key(stored.clone())
                && self.spec.fold_key(stored, key)
                && searched.find(key).is_some()
        })
    }
}
