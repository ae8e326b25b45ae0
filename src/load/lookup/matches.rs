//! What a lookup can find: for each set of matched values, the cells to take.

use crate::choices::Multiple;
use crate::load::members::Members;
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
        let is_known = |ty: &ColumnType| !matches!(ty.kind, Kind::Untyped { .. });
        let types = types.map(|ty| {
            ty.filter(is_known)
                .unwrap_or_else(|| ColumnType::new("text", Kind::Text(Default::default())))
        });
        let (keys, taken, is_ambiguous, buffers) = Default::default();
        Self {
            types: types.collect(),
            multiple,
            keys,
            taken,
            is_ambiguous,
            buffers,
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
        self.types
            .iter()
            .zip(values)
            .all(|(ty, (value, spelling))| {
                let Some(value) = ty
                    .convert(value, spelling)
                    .ok()
                    .filter(|value| !value.is_null())
                else {
                    return false;
                };
                let start = cells.len();
                value.pack(cells);
                ty.pack_key(Row(&cells[start..]).take_cell(), key);
                true
            })
    }

    /// `values` are the matched ones, then those to take.
    pub fn add(&mut self, values: &[Value<'_>]) {
        let ([mut cells, mut key], spelling) =
            (std::mem::take(&mut self.buffers), Spelling::default());
        if self.fold(
            values.iter().map(|value| (value.clone(), &spelling)),
            &mut cells,
            &mut key,
        ) {
            cells.clear();
            values
                .iter()
                .skip(self.types.len())
                .for_each(|value| value.pack(&mut cells));
            let id = self.keys.find_or_add(&key) as usize;
            if id == self.taken.len() {
                self.taken.push(Row(&cells));
                self.is_ambiguous.push(false);
            } else if self.multiple == Multiple::Reject {
                self.is_ambiguous[id] |= !self
                    .taken
                    .row(id)
                    .zip(Row(&cells))
                    .all(|(first, other)| first.same(other));
            }
        }
        self.buffers = [cells, key];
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
