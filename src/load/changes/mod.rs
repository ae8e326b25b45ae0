//! The change set: what a load does to its table, as a value. Planning makes it, and the later
//! stages only read it.
//!
//! - It has one entry for each touched row, with the row's cells before and after. An added row has
//!   none before, and a removed one none after. The cells are those of [`ChangeSet::columns`], and
//!   those before locate the row.
//! - A member's entries stand together. Within them the stored rows come first, and then the added
//!   ones.
//! - A cell that only the database can give, such as an added row's identity, is `Cell::DEFAULT`. A
//!   surrogate key that the run has yet to add is pending.

mod entries;

mod row_change;
mod set;

pub use entries::Entries;
pub use row_change::{ChangeKind, MemberChange, RowChange, Touch};
pub use set::ChangeSet;
