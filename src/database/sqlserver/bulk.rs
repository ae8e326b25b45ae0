//! Filling a stage: by a bulk load or, with few rows, by one statement.

use itertools::Itertools;
use tiberius::{ColumnData, ToSql, TokenRow};

use super::connect::Client;
use super::dialect::DIALECT;
use super::values;
use crate::database::{Batches, Stage};
use crate::error::Result;
use crate::value::{Row, RowStore};

/// The driver's bulk load refuses a longer value, even in a `max` column. A parameter has no such
/// limit.
const MOST_BYTES_IN_BULK: usize = 0xFFFF;

/// A bulk load takes three round trips, and a statement one. A longer one is slow to compile.
const MOST_CELLS_IN_STATEMENT: usize = 1_000;

pub async fn fill(client: &mut Client, stage: &Stage, batches: &mut Batches<'_>) -> Result<()> {
    let first: Vec<RowStore> = batches.take(2).try_collect()?;
    match &first[..] {
        [only] if only.len() * (stage.columns.len() + 1) <= MOST_CELLS_IN_STATEMENT => {
            let rows = (0..).zip(only.rows());
            let rows = rows.map(|(position, row)| staged_row(stage, position, row));
            insert(client, stage, rows.try_collect()?).await
        }
        _ => load(client, stage, &mut first.into_iter().map(Ok).chain(batches)).await,
    }
}

async fn load(client: &mut Client, stage: &Stage, batches: &mut Batches<'_>) -> Result<()> {
    let mut position = 0;
    loop {
        // The connection is free for other statements only between two bulk loads.
        let mut large = Vec::new();
        let mut load = client.bulk_insert(&stage.name).await?;
        while large.is_empty()
            && let Some(batch) = batches.next()
        {
            for row in batch?.rows() {
                let cells = staged_row(stage, position, row)?;
                position += 1;
                if cells.iter().any(is_large) {
                    large.push(cells);
                } else {
                    load.send(cells).await?;
                }
            }
        }
        load.finalize().await?;
        if large.is_empty() {
            return Ok(());
        }
        for cells in large {
            insert(client, stage, vec![cells]).await?;
        }
    }
}

fn staged_row(stage: &Stage, position: i64, row: Row<'_>) -> Result<TokenRow<'static>> {
    let mut cells = TokenRow::with_capacity(stage.columns.len() + 1);
    cells.push(ColumnData::I64(Some(position)));
    for (column, cell) in stage.columns.iter().zip(row) {
        cells.push(values::staged(cell.value(), column)?);
    }
    Ok(cells)
}

fn is_large(cell: &ColumnData<'_>) -> bool {
    match cell {
        // No byte of UTF-8 makes more than two of UTF-16.
        ColumnData::String(Some(text)) => text.len() * 2 > MOST_BYTES_IN_BULK,
        ColumnData::Binary(Some(bytes)) => bytes.len() > MOST_BYTES_IN_BULK,
        _ => false,
    }
}

async fn insert(client: &mut Client, stage: &Stage, rows: Vec<TokenRow<'static>>) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut tuples = Vec::new();
    let mut bound = Vec::new();
    for cells in rows {
        let mut values = cells.into_iter().map(|cell| {
            // The driver sends a NULL parameter without a type, which not every server takes.
            if is_null(&cell) {
                return "NULL".into();
            }
            bound.push(Staged(cell));
            DIALECT.parameter(bound.len())
        });
        tuples.push(values.join(", "));
    }
    let parameters: Vec<&dyn ToSql> = bound.iter().map(|cell| cell as &dyn ToSql).collect();
    let sql = format!(
        "INSERT INTO {} VALUES ({})",
        stage.name,
        tuples.join("),\n(")
    );
    client.execute(sql, &parameters).await?;
    Ok(())
}

fn is_null(cell: &ColumnData<'_>) -> bool {
    use ColumnData::{Binary, Bit, F64, I64, String};
    matches!(
        cell,
        Binary(None) | Bit(None) | F64(None) | I64(None) | String(None)
    )
}

struct Staged(ColumnData<'static>);

impl ToSql for Staged {
    fn to_sql(&self) -> ColumnData<'_> {
        self.0.clone()
    }
}
