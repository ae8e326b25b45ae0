//! What dimwiz asks of an open database.

use std::ops::ControlFlow;
use std::time::Duration;

use super::bookkeeping::Bookkeeping;
use super::fields::Fields;
use super::stamps::Stamps;
use super::{
    Batches, Column, Dialect, Query, RowSink, Stage, Table, TableEntry, TableName, Update,
};
use crate::error::Result;
use crate::value::{Row, Value};

/// Which database a connection leads to, for reports and the screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub server: String,
    pub database: String,
}

/// Every call blocks, and ends early when the job is cancelled. Dropping a connection rolls its
/// transaction back.
pub trait Database: Bookkeeping + Stamps + Send {
    fn dialect(&self) -> Dialect;

    fn place(&self) -> &Place;

    fn tables(&mut self) -> Result<Vec<TableEntry>>;

    fn describe(&mut self, entry: &TableEntry) -> Result<Table>;

    /// The columns that a query would give, without running it.
    fn columns_of(&mut self, query: &Query) -> Result<Vec<Column>>;

    fn query(&mut self, query: &Query, sink: &mut RowSink<'_>) -> Result<()>;

    /// Runs a statement, and gives the number of rows that it changed itself.
    fn execute(&mut self, statement: &Query) -> Result<u64>;

    /// Runs a statement of a transaction before whatever is asked next, perhaps together with
    /// others to spare round trips. Its error may come from that later call.
    fn execute_soon(&mut self, statement: Query) -> Result<()> {
        self.execute(&statement).map(drop)
    }

    /// A table that the query reads, and of which row security hides rows from the login.
    fn filtered_table(&mut self, query: &Query) -> Result<Option<String>>;

    /// Fails if the query reads a column of which the login gets a mask or a cipher, and not the
    /// value.
    fn check_unmasked(&mut self, _query: &Query) -> Result<()> {
        Ok(())
    }

    /// Whether tables are spread over several servers, so that numbering rows would gather them on
    /// one.
    fn is_distributed(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Whether the login's language takes the text 2024-03-05 for 3 May.
    fn reads_day_first(&self) -> bool {
        false
    }

    /// A table that can be read but is not among [`Self::tables`], such as a synonym or one in
    /// another database.
    fn describe_unlisted(&mut self, _name: &TableName) -> Result<Option<Table>> {
        Ok(None)
    }

    /// Limits the wait for another writer from now on, where even describing a table has to wait
    /// for one.
    fn wait_for_locks(&mut self, _timeout: Duration) {}

    /// Begins a transaction that only reads, and takes no write lock.
    fn begin_reading(&mut self) -> Result<()>;

    /// The same, but it may write to temporary tables.
    fn begin_staging(&mut self) -> Result<()>;

    /// Begins a transaction in which nobody else writes to `tables`, which it locks in the order
    /// given.
    fn begin_writing(&mut self, tables: &[&Table], lock_timeout: Duration) -> Result<()>;

    /// Another connection, for reading beside this one. There is one only where it costs no login,
    /// and is sure to see the same rows for as long as this one writes nothing.
    fn twin(&mut self) -> Result<Option<Box<dyn Database>>> {
        Ok(None)
    }

    /// Loads a stage that has been created.
    fn fill(&mut self, stage: &Stage, rows: &mut Batches<'_>) -> Result<()>;

    /// A subquery that stands in for a filled stage, where a transaction that only reads can have
    /// none. Otherwise it takes no rows.
    fn rows_as_parameters(&self, _stage: &Stage, _rows: &mut Batches<'_>) -> Result<Option<Query>> {
        Ok(None)
    }

    /// Gives the database's count of the added rows.
    fn insert(&mut self, table: &Table, columns: &[&Column], rows: &mut Batches<'_>)
    -> Result<u64>;

    /// Gives the number of rows changed.
    fn update(&mut self, update: &Update<'_>, rows: &mut Batches<'_>) -> Result<u64>;

    /// Deletes the rows whose `locator` cells equal those of one of `rows`, and gives their number.
    /// After the first `never_null` cells, NULL equals NULL.
    fn delete(
        &mut self,
        table: &Table,
        locator: &[&Column],
        never_null: usize,
        rows: &mut Batches<'_>,
    ) -> Result<u64>;

    fn commit(&mut self) -> Result<()>;

    /// Fails where a deferred constraint would fail the commit, and otherwise rolls back.
    fn rehearse_commit(&mut self) -> Result<()>;
}

impl dyn Database + '_ {
    pub fn for_each_row(
        &mut self,
        query: &Query,
        mut visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.query(query, &mut |row| visit(row).map(ControlFlow::Continue))
    }

    /// The whole of a small result.
    pub fn rows(&mut self, query: &Query) -> Result<Vec<Vec<Value<'static>>>> {
        let mut rows = Vec::new();
        self.for_each_row(query, |row| {
            rows.push(row.values());
            Ok(())
        })?;
        Ok(rows)
    }

    /// The first value of a result, or NULL.
    pub fn value(&mut self, query: &Query) -> Result<Value<'static>> {
        let mut values = self.rows(query)?.into_iter().flatten();
        Ok(values.next().unwrap_or_default())
    }

    /// See [`Dialect`]'s method of this name. It lasts until the transaction ends, at most.
    pub fn join_whole_tables(&mut self, is_on: bool) -> Result<()> {
        for setting in self.dialect().join_whole_tables(is_on) {
            self.execute(&Query::new(setting))?;
        }
        Ok(())
    }

    /// Runs a query on the catalog that has one parameter.
    pub(super) fn fields_about(
        &mut self,
        sql: &str,
        subject: &Value<'static>,
    ) -> Result<Vec<Fields>> {
        self.fields(&Query::with_parameters(sql, vec![subject.clone()]))
    }

    pub(super) fn fields(&mut self, query: &Query) -> Result<Vec<Fields>> {
        Ok(self.rows(query)?.into_iter().map(Into::into).collect())
    }
}
