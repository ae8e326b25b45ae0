//! Tells which old entry of an array of tables each new entry is an edit of.

use std::cmp::Reverse;

use toml::Table;

/// The likelier of two pairs sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    differs: bool,
    shared_settings: Reverse<usize>,
    distance: usize,
    new: usize,
    old: usize,
}

/// For each new entry, the position of its old one, if it shares a setting with any.
pub fn origins(old: &[Table], new: &[Table]) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (to, after) in new.iter().enumerate() {
        for (from, before) in old.iter().enumerate() {
            let shared = after
                .iter()
                .filter(|(name, value)| before.get(*name) == Some(value))
                .count();
            if shared > 0 {
                pairs.push(Pair {
                    differs: before != after,
                    shared_settings: Reverse(shared),
                    distance: to.abs_diff(from),
                    new: to,
                    old: from,
                });
            }
        }
    }
    pairs.sort_unstable();

    let mut origins = vec![None; new.len()];
    for pair in pairs {
        if origins[pair.new].is_none() && !origins.contains(&Some(pair.old)) {
            origins[pair.new] = Some(pair.old);
        }
    }
    origins
}
