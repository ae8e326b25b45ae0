//! How rows travel to and from a database.

use std::ops::ControlFlow;

use super::{Column, Table};
use crate::error::Result;
use crate::value::{Row, RowStore};

/// Takes each row of a result, and may stop it early.
pub type RowSink<'a> = dyn FnMut(Row<'_>) -> Result<ControlFlow<()>> + 'a;
/// The rows to write, a few thousand at a time.
pub type Batches<'a> = dyn Iterator<Item = Result<RowStore>> + 'a;

/// Each row holds the cells of `locator`, then those of `columns`, where a ditto leaves the column
/// as it is.
pub struct Update<'a> {
    pub table: &'a Table,
    pub locator: Vec<&'a Column>,
    /// How many of the locator's first cells are never NULL.
    pub never_null: usize,
    pub columns: Vec<&'a Column>,
}
