//! The rules of `docs/rules.md` and `docs/history.md`, one to a test, each on one drawn member.

mod classification;
mod deletions;
mod drawing;
mod duplicates;
mod fixed;
mod late;
mod mirrors;
mod missing;
mod placeholders;
mod stamps;
