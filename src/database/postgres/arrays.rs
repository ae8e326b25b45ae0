//! Rows as parameters, since a read-only transaction allows no temporary tables.

use crate::database::clauses::list;
use crate::database::{Batches, Stage};
use crate::error::Result;
use crate::value::Value;

impl Stage {
    /// A subquery that stands in for the table, and its parameters: an array for each column.
    pub fn as_arrays(&self, rows: &mut Batches<'_>) -> Result<(String, Vec<Value<'static>>)> {
        let width = self.columns.len();
        let mut arrays = vec![String::new(); width];
        for batch in rows {
            for row in batch?.rows() {
                for (array, cell) in arrays.iter_mut().zip(row) {
                    *array += &element(&cell.value());
                    array.push(',');
                }
            }
        }
        let typed = self.columns.iter().enumerate().map(|(at, column)| {
            format!(
                "CAST(c{at} AS {}){} AS c{at}",
                column.ty,
                column.collate_clause()
            )
        });
        let sql = format!(
            "(SELECT n - 1 AS n, {} FROM unnest({}) WITH ORDINALITY AS u ({}, n))",
            list(typed),
            list((1..=width).map(|number| format!("${number}::text[]"))),
            list((0..width).map(|at| format!("c{at}"))),
        );
        let parameters = arrays
            .iter()
            .map(|array| Value::text(format!("{{{}}}", array.trim_end_matches(','))));
        Ok((sql, parameters.collect()))
    }
}

fn element(value: &Value<'_>) -> String {
    if value.is_null() {
        return "NULL".into();
    }
    let text = super::values::as_text(value);
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
