//! Business keys, numbered as they are met, and the rows that belong to each.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::error::{Error, Result};
use crate::value::{Row, RowStore};

pub type MemberId = u32;
const NONE: u32 = u32::MAX;

/// Finds a member by its folded key, which is compared in full.
#[derive(Debug, Default)]
pub struct Members {
    keys: RowStore,
    /// Each with part of its hash, so that growing the table reads no keys.
    table: HashTable<(MemberId, u32)>,
    hasher: foldhash::fast::RandomState,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Members {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn key(&self, member: MemberId) -> &[u8] {
        self.keys.row(member as usize).0
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Option<MemberId> {
        let hash = self.hasher.hash_one(key) as u32;
        self.table
            .find(spread(hash), |&(id, other)| {
                other == hash && self.keys.row(id as usize).0 == key
            })
            .map(|&(id, _)| id)
    }

    /// Tries the member after `previous` first: a table is often in its source's order, and that
    /// spares a cache miss.
    #[inline]
    pub fn find_after(&self, previous: MemberId, key: &[u8]) -> Option<MemberId> {
        let next = previous.wrapping_add(1);
        if (next as usize) < self.len() && self.key(next) == key {
            return Some(next);
        }
        self.find(key)
    }

    /// Gives whether the key is new.
    pub fn insert(&mut self, key: &[u8]) -> bool {
        let known = self.len();
        self.find_or_add(key) as usize == known
    }

    pub fn size(&self) -> usize {
        self.keys.size() + self.table.allocation_size()
    }

    #[inline]
    pub fn find_or_add(&mut self, key: &[u8]) -> MemberId {
        let hash = self.hasher.hash_one(key) as u32;
        let entry = self.table.entry(
            spread(hash),
            |&(id, other)| other == hash && self.keys.row(id as usize).0 == key,
            |&(_, hash)| spread(hash),
        );
        match entry {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(new) => {
                let id = self.keys.len() as MemberId;
                new.insert((id, hash));
                self.keys.push(Row(key));
                id
            }
        }
    }
}

/// Rows in one arena, each linked to its member.
#[derive(Debug, Default)]
pub struct MemberRows {
    pub rows: RowStore,
    /// By member.
    last: Vec<u32>,
    /// By row.
    previous: Vec<u32>,
}

impl MemberRows {
    pub fn size(&self) -> usize {
        self.rows.size() + size_of_val(&self.last[..]) + size_of_val(&self.previous[..])
    }

    /// Ends the row whose cells were appended to `rows`.
    #[inline]
    pub fn end_row(&mut self, member: Option<MemberId>) -> Result<()> {
        self.rows.end_row();
        self.link_next(member)
    }

    /// Links the first row that has been ended but not linked.
    #[inline]
    pub fn link_next(&mut self, member: Option<MemberId>) -> Result<()> {
        let row = self.previous.len() as u32;
        if row == NONE {
            return Err(Error::data("a load holds at most 4,294,967,295 rows")
                .hint("Load the source in parts."));
        }
        let previous = member.map_or(NONE, |member| {
            self.last
                .resize(self.last.len().max(member as usize + 1), NONE);
            std::mem::replace(&mut self.last[member as usize], row)
        });
        self.previous.push(previous);
        Ok(())
    }

    /// The member's rows so far keep their positions, and are no longer its own.
    pub fn unlink(&mut self, member: MemberId) {
        if let Some(last) = self.last.get_mut(member as usize) {
            *last = NONE;
        }
    }

    #[inline]
    pub fn last_of(&self, member: MemberId) -> Option<u32> {
        self.last
            .get(member as usize)
            .copied()
            .filter(|row| *row != NONE)
    }

    /// The member's row, if it has just one.
    #[inline]
    pub fn only_of(&self, member: MemberId) -> Option<u32> {
        self.last_of(member)
            .filter(|row| self.previous[*row as usize] == NONE)
    }

    /// Replaces `found` with the member's rows, in the order in which they came.
    #[inline]
    pub fn of(&self, member: MemberId, found: &mut Vec<u32>) {
        found.clear();
        let mut row = self.last_of(member).unwrap_or(NONE);
        while row != NONE {
            found.push(row);
            row = self.previous[row as usize];
        }
        found.reverse();
    }

    #[inline]
    pub fn row(&self, row: u32) -> Row<'_> {
        self.rows.row(row as usize)
    }
}
