//! The members whose personal columns stay blank, whatever the source says.

use super::members::Members;
use crate::value::{Cell, OwnedCell};

#[derive(Debug, Default)]
pub struct Erased {
    members: Members,
    /// By member: mapped columns, each with its blank.
    blanks: Vec<Vec<(usize, OwnedCell)>>,
}

impl Erased {
    /// By a folded key.
    pub fn add(&mut self, key: &[u8], blanks: impl Iterator<Item = (usize, OwnedCell)>) {
        let member = self.members.find_or_add(key) as usize;
        self.blanks.resize(self.members.len(), Vec::new());
        self.blanks[member].extend(blanks);
    }

    /// By a folded key.
    #[inline]
    pub fn contains(&self, key: &[u8]) -> bool {
        !self.blanks.is_empty() && self.members.find(key).is_some()
    }

    /// Blanks a source row's mapped cells, if the folded key is an erased member's.
    #[inline]
    pub fn blank<'a>(&'a self, key: &[u8], cells: &mut [Cell<'a>]) {
        if self.blanks.is_empty() {
            return;
        }
        let Some(member) = self.members.find(key) else {
            return;
        };
        for (at, blank) in &self.blanks[member as usize] {
            cells[*at] = blank.cell();
        }
    }
}
