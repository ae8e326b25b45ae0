//! What a lookup can find: for each set of matched values, the cells to take.

use crate::choices::Multiple;
use crate::dimension::Members;
use crate::value::{ColumnType, Kind, Row, RowStore, Spelling, Value};

pub struct Matches {
    /// Of the matched columns. One without a type, as in a file, is matched as text.
    types: Vec<ColumnType>,
    multiple: Multiple,
    keys: Members,
    /// By key.
    taken: RowStore,
    is_ambiguous: Vec<bool>,
    buffers: [Vec<u8>; 2],
}

pub enum Found<'a> {
    Nothing,
    One(Row<'a>),
    Several,
}

impl Matches {
    pub fn new(types: impl Iterator<Item = Option<ColumnType>>, multiple: Multiple) -> Self {
        let types = types.map(|ty| match ty {
            Some(ty) if !matches!(ty.kind, Kind::Untyped { .. }) => ty,
            _ => ColumnType::new("text", Kind::Text(Default::default())),
        });
        Self {
            types: types.collect(),
            multiple,
            keys: Members::default(),
            taken: RowStore::default(),
            is_ambiguous: Vec::new(),
            buffers: Default::default(),
        }
    }

    /// Converts `values` to the matched columns' types, into `cells`, and folds them into `key`.
    /// Gives false where one is NULL or does not fit, and so can match nothing.
    #[inline]
    pub fn fold<'a>(
        &self,
        values: impl Iterator<Item = (Value<'a>, &'a Spelling)>,
        cells: &mut Vec<u8>,
        key: &mut Vec<u8>,
    ) -> bool {
        cells.clear();
        key.clear();
        for (ty, (value, spelling)) in self.types.iter().zip(values) {
            let value = ty.convert(value, spelling).unwrap_or_default();
            if value.is_null() {
                return false;
            }
            let start = cells.len();
            value.pack(cells);
            ty.pack_key(Row(&cells[start..]).take_cell(), key);
        }
        true
    }

    /// `values` are the matched ones, then those to take.
    pub fn add(&mut self, values: &[Value<'_>]) {
        let [mut cells, mut key] = std::mem::take(&mut self.buffers);
        let spelling = Spelling::default();
        let matched = values.iter().map(|value| (value.clone(), &spelling));
        if self.fold(matched, &mut cells, &mut key) {
            cells.clear();
            for value in values.iter().skip(self.types.len()) {
                value.pack(&mut cells);
            }
            self.insert(&key, Row(&cells));
        }
        self.buffers = [cells, key];
    }

    fn insert(&mut self, key: &[u8], taken: Row<'_>) {
        let id = self.keys.find_or_add(key) as usize;
        if id == self.taken.len() {
            self.taken.push(taken);
            self.is_ambiguous.push(false);
        } else if self.multiple == Multiple::Reject {
            let mut pairs = self.taken.row(id).zip(taken);
            self.is_ambiguous[id] |= pairs.any(|(first, other)| !first.same(other));
        }
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Found<'_> {
        match self.keys.find(key).map(|id| id as usize) {
            None => Found::Nothing,
            Some(id) if self.is_ambiguous[id] => Found::Several,
            Some(id) => Found::One(self.taken.row(id)),
        }
    }
}
