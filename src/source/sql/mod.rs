//! A user's query over a file or a calendar, which is copied to a temporary SQLite database as the
//! table `source`.
//!
//! - The query can only read, and only that table.
//! - A column that it passes on comes out as the source has it, whatever form the query saw.
//! - A faulty row is hidden from the query, and comes out with its fault all the same.
//! - A query that would compare numbers or dates as text is refused.

mod dialect;
mod inference;
mod queried;
mod results;
mod statement;
mod store;
mod text_comparison;
mod usage;

pub use queried::QueriedRows;
