//! Several rows for one member and one time, of which only one can apply.

use itertools::Itertools;

use super::{Reason, Rules, SourceRow, Verdict};
use crate::choices::{Duplicates, Role};

impl Rules {
    /// Gives the positions of the rows that remain, one for each time, oldest first.
    pub(super) fn set_duplicates_aside<'a>(
        &self,
        rows: &[SourceRow<'a>],
        verdicts: &mut [Verdict<'a>],
    ) -> Vec<usize> {
        let mut by_time = (0..rows.len()).collect_vec();
        by_time.sort_by_key(|&at| rows[at].exact_time);

        let mut remaining: Vec<usize> = Vec::new();
        for same_time in by_time.chunk_by(|&a, &b| rows[a].exact_time == rows[b].exact_time) {
            let chosen = match self.duplicates {
                Duplicates::Fail | Duplicates::First => same_time[0],
                Duplicates::Last => same_time[same_time.len() - 1],
            };
            for &at in same_time {
                if at != chosen {
                    verdicts[at] = self.judge_duplicate(rows, at, chosen);
                }
            }
            // Of two times that the table cannot tell apart, the later one applies.
            if let Some(earlier) = remaining.pop_if(|at| rows[*at].time == rows[chosen].time) {
                verdicts[earlier] = Reason::Overtaken(chosen).into();
            }
            remaining.push(chosen);
        }
        remaining
    }

    fn judge_duplicate<'a>(&self, rows: &[SourceRow<'a>], at: usize, chosen: usize) -> Verdict<'a> {
        let duplicate = &rows[at];
        let differences = self.differences(&rows[chosen].cells, &duplicate.cells, |role| {
            role != Role::Key
        });
        if differences.is_empty() && duplicate.is_deletion == rows[chosen].is_deletion {
            return Reason::Repeats(chosen).into();
        }
        match self.duplicates {
            Duplicates::Fail => Reason::Conflicts(chosen).with(differences),
            Duplicates::First | Duplicates::Last => Reason::Superseded(chosen).with(differences),
        }
    }
}
