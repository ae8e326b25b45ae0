//! Writing to a server: the rows go to a temporary table in bulk, and one statement takes them from there.

use super::{Batches, Column, Database, Dialect, Query, Table, Update};
use crate::error::{ErrorKind, Result};
use crate::value::{Cell, ColumnType, Kind, RowStore, TextType, Value};

/// A temporary table whose column `n` numbers its rows from 0, and whose `c0`, `c1`… hold values of `columns`.
/// Statements call it `s`.
pub struct Stage {
    pub dialect: Dialect,
    pub name: String,
    pub columns: Vec<Column>,
}

impl Stage {
    pub fn new<'a>(
        dialect: Dialect,
        name: &str,
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Self {
        Self {
            dialect,
            name: dialect.temporary_table(name),
            columns: columns.into_iter().cloned().collect(),
        }
    }

    pub fn create_sql(&self) -> String {
        let definition = |(at, column): (usize, &Column)| {
            format!(
                ",\n  c{at} {}{} NULL",
                staged_type(self.dialect, &column.ty),
                collate(column)
            )
        };
        let columns: String = self.columns.iter().enumerate().map(definition).collect();
        format!("CREATE TABLE {} (\n  n bigint NULL{columns}\n)", self.name)
    }

    /// A staged value in its column's type, to be compared.
    pub fn typed(&self, at: usize) -> String {
        let ty = &self.columns[at].ty;
        match self.dialect == Dialect::Sqlite || staged_type(self.dialect, ty) == ty.name {
            true => format!("s.c{at}"),
            false => format!("CAST(s.c{at} AS {ty})"),
        }
    }

    /// A staged value to be written. A cast would cut text that the server counts as too long, so text gets none.
    fn written(&self, at: usize) -> String {
        if self.columns[at].ty.is_text() {
            format!("s.c{at}")
        } else {
            self.typed(at)
        }
    }

    /// That the first `count` columns equal those of the table `d`.
    pub fn joined_on(&self, count: usize) -> String {
        let term = |at: usize| {
            format!(
                "d.{} = {}",
                self.dialect.quote(&self.columns[at].name),
                self.typed(at)
            )
        };
        (0..count).map(term).collect::<Vec<_>>().join(" AND ")
    }

    /// For PostgreSQL, a subquery that stands in for the table, and its parameters: an array for each column.
    pub fn as_arrays(&self, rows: &mut Batches<'_>) -> Result<(String, Vec<Value<'static>>)> {
        let mut arrays = vec![String::new(); self.columns.len()];
        for batch in rows {
            for row in batch?.rows() {
                for (array, cell) in arrays.iter_mut().zip(row) {
                    let text = match cell.value() {
                        bytes @ Value::Bytes(_) => bytes.to_string().replacen('0', "\\", 1),
                        value => value.to_string(),
                    };
                    let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
                    array.extend([
                        if cell.value().is_null() {
                            "NULL"
                        } else {
                            &quoted
                        },
                        ",",
                    ]);
                }
            }
        }
        let list = |item: &dyn Fn(usize, &Column) -> String| {
            self.columns
                .iter()
                .enumerate()
                .map(|(at, column)| item(at, column))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let sql = format!(
            "(SELECT n - 1 AS n, {} FROM unnest({}) WITH ORDINALITY AS u ({}, n))",
            list(&|at, column| format!("CAST(c{at} AS {}){} AS c{at}", column.ty, collate(column))),
            list(&|at, _| format!("${}::text[]", at + 1)),
            list(&|at, _| format!("c{at}")),
        );
        Ok((
            sql,
            arrays
                .iter()
                .map(|array| Value::text(format!("{{{}}}", array.trim_end_matches(','))))
                .collect(),
        ))
    }

    /// Stages the rows for as long as `work` needs them.
    pub fn with_rows<T>(
        &self,
        database: &mut dyn Database,
        rows: &mut Batches<'_>,
        work: impl FnOnce(&mut dyn Database) -> Result<T>,
    ) -> Result<T> {
        database.execute(&Query::new(self.create_sql()))?;
        let result = database.fill(self, rows).and_then(|()| work(database));
        // A connection that has failed may be in the middle of a message, and is not used again.
        if !result
            .as_ref()
            .is_err_and(|error| matches!(error.kind, ErrorKind::Database | ErrorKind::Interrupted))
        {
            let dropped = database.execute(&Query::new(format!("DROP TABLE {}", self.name)));
            return result.and_then(|result| dropped.map(|_| result));
        }
        result
    }
}

/// Staged text would otherwise compare by another collation, such as tempdb's.
fn collate(column: &Column) -> String {
    column
        .collation
        .as_ref()
        .map(|name| format!(" COLLATE {name}"))
        .unwrap_or_default()
}

/// SQL Server gets most types as text: bulk-loaded decimals have arrived garbled, and a cast from ISO text is exact.
pub(super) fn staged_type(dialect: Dialect, ty: &ColumnType) -> String {
    match (dialect, &ty.kind) {
        (Dialect::Sqlite, Kind::Text(_)) => "text",
        (Dialect::Sqlite, _) => "",
        (Dialect::Postgres, Kind::Other { .. }) => "text",
        (Dialect::Postgres, _) if ty.name == "money" => "numeric",
        (Dialect::Postgres, _) => &ty.name,
        (_, Kind::Bool) => "bit",
        (_, Kind::Int { .. }) => "bigint",
        (_, Kind::Real | Kind::Double) => "float",
        (_, Kind::Bytes { .. } | Kind::Other { binary: true }) => "varbinary(max)",
        // The driver announces a longer column as nvarchar(max) and then sends it as a short one, which is refused.
        (
            _,
            Kind::Text(TextType {
                max: Some(max @ ..=2000),
                ..
            }),
        ) => return format!("nvarchar({max})"),
        // It cannot be cast from nvarchar(max).
        (_, Kind::Other { .. }) if ty.name == "sql_variant" => "nvarchar(2000)",
        (_, Kind::Text(_) | Kind::Other { .. } | Kind::Untyped { .. }) => "nvarchar(max)",
        (_, _) => "nvarchar(50)",
    }
    .to_string()
}

/// A stage, and the statement that writes its rows to the dimension.
pub struct StagedWrite {
    pub stage: Stage,
    pub sql: String,
}

impl StagedWrite {
    pub fn insert(dialect: Dialect, table: &Table, columns: &[&Column]) -> Self {
        let stage = Stage::new(dialect, "added", columns.iter().copied());
        let values: Vec<String> = (0..columns.len()).map(|at| stage.written(at)).collect();
        let overrides =
            dialect == Dialect::Postgres && columns.iter().any(|column| column.identity);
        let sql = format!(
            "INSERT INTO {} ({}){}\nSELECT {}\nFROM {} AS s\nORDER BY s.n",
            dialect.table(&table.name),
            dialect.column_list(columns),
            if overrides {
                " OVERRIDING SYSTEM VALUE"
            } else {
                ""
            },
            values.join(", "),
            stage.name,
        );
        Self {
            sql: dialect.whole_insert(sql, &table.name, columns, &stage.name),
            stage,
        }
    }

    /// The last staged column has a character for each of the update's columns: `1` where the row sets it.
    pub fn update(dialect: Dialect, update: &Update<'_>) -> Self {
        let mask_type = Kind::Text(TextType {
            max: Some(update.columns.len()),
            ..TextType::default()
        });
        let mask = Column::new("mask", ColumnType::new("text", mask_type));
        let stage = Stage::new(
            dialect,
            "changed",
            update
                .locator
                .iter()
                .chain(&update.columns)
                .copied()
                .chain([&mask]),
        );
        let (first, mask) = (update.locator.len(), stage.columns.len() - 1);
        let assignment = |(at, column): (usize, &&Column)| {
            let (name, value) = (dialect.quote(&column.name), stage.written(first + at));
            format!(
                "{name} = CASE WHEN SUBSTRING(s.c{mask}, {}, 1) = '1' THEN {value} ELSE d.{name} END",
                at + 1
            )
        };
        let set = update
            .columns
            .iter()
            .enumerate()
            .map(assignment)
            .collect::<Vec<_>>()
            .join(",\n    ");
        let same_or_null = |at: usize| {
            let name = dialect.quote(&update.locator[at].name);
            format!(
                "\n  AND (d.{name} = {} OR (d.{name} IS NULL AND s.c{at} IS NULL))",
                stage.typed(at)
            )
        };
        let on = stage.joined_on(update.never_null)
            + &(update.never_null..first)
                .map(same_or_null)
                .collect::<String>();
        let (table, staged) = (dialect.table(&update.table.name), &stage.name);
        let sql = match dialect {
            Dialect::SqlServer => {
                format!("UPDATE d\nSET {set}\nFROM {table} AS d\nJOIN {staged} AS s ON {on}")
            }
            _ => format!("UPDATE {table} AS d\nSET {set}\nFROM {staged} AS s\nWHERE {on}"),
        };
        Self { stage, sql }
    }

    /// Gives the number of rows written.
    pub(super) fn run(&self, database: &mut dyn Database, rows: &mut Batches<'_>) -> Result<u64> {
        self.stage.with_rows(database, rows, |database| {
            database.execute(&Query::new(&self.sql))
        })
    }
}

pub(super) fn update(
    database: &mut dyn Database,
    update: &Update<'_>,
    rows: &mut Batches<'_>,
) -> Result<u64> {
    let masked = |batch: RowStore| {
        let (mut masked, mut mask) = (
            RowStore::with_capacity(batch.len(), batch.bytes.len() * 2),
            String::new(),
        );
        for row in batch.rows() {
            mask.clear();
            for (at, cell) in row.enumerate() {
                masked
                    .bytes
                    .extend_from_slice(if cell.is_ditto() { Cell::NULL } else { cell }.bytes());
                mask.extend((at >= update.locator.len()).then_some(if cell.is_ditto() {
                    '0'
                } else {
                    '1'
                }));
            }
            Value::text(mask.as_str()).pack(&mut masked.bytes);
            masked.end_row();
        }
        masked
    };
    StagedWrite::update(database.dialect(), update)
        .run(database, &mut rows.map(|batch| batch.map(masked)))
}
