//! Inferred members: placeholders that a fact named before the source did.

use super::{Attribute, Member, Reason, Rules, SourceRow, Verdict};
use crate::choices::{Detect, Role};
use crate::value::Cell;

impl Member<'_> {
    pub fn is_placeholder(&self, at: usize, rules: &Rules) -> bool {
        let version = &self.versions[at];
        match rules.detect {
            Detect::Off => false,
            Detect::Flag => version.flagged_inferred,
            Detect::AllNull => self.versions.len() == 1 && rules.is_unfilled(&version.cells),
        }
    }

    /// The number for a placeholder that has none. It is among the versions already.
    fn number_of_placeholder(&self) -> i64 {
        if self.versions.iter().all(|version| version.number.is_none()) {
            self.versions.len() as i64
        } else {
            self.next_number()
        }
    }
}

impl Attribute {
    fn is_unfilled(&self, cell: Cell<'_>) -> bool {
        cell.is_null()
            || self
                .placeholder
                .as_ref()
                .is_some_and(|value| value.cell().same(cell))
    }
}

impl Rules {
    fn is_unfilled(&self, cells: &[Cell<'_>]) -> bool {
        self.attributes
            .iter()
            .zip(cells)
            .filter(|(attribute, _)| attribute.role.is_tracked())
            .all(|(attribute, cell)| attribute.is_unfilled(*cell))
    }

    /// Gives no verdict where the row belongs to an earlier version, or would change nothing.
    pub(super) fn fill_placeholder<'a>(
        &self,
        member: &mut Member<'a>,
        at: usize,
        row: &SourceRow<'a>,
        follows_deletion: bool,
    ) -> Option<Verdict<'a>> {
        let is_only_version = member.versions.len() == 1;
        let is_earlier = self.is_late(member, row);
        if is_earlier && !is_only_version {
            return None;
        }
        let number = member.number_of_placeholder();
        let version = &mut member.versions[at];
        let differences = self.differences(&version.cells, &row.cells, Role::is_from_source);
        // A placeholder's start is only when a fact first named it. The source knows better.
        let needs_start = self.has_start && (version.start.is_none() || is_earlier);
        if differences.is_empty() && !version.flagged_inferred && !needs_start {
            return None;
        }

        // What a placeholder held was never a value, so no previous column gets it.
        for difference in &differences {
            version.cells[difference.attribute] = difference.new;
        }
        version.flagged_inferred = false;
        version.number.get_or_insert(number);
        if needs_start {
            let start = if is_only_version {
                self.start_of_first_version(row, follows_deletion)
            } else {
                row.time
            };
            version.start = Some(start);
        }
        self.update_current_columns(member);
        Some(Reason::FillsPlaceholder.with(differences))
    }
}
