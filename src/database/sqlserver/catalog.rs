//! SQL Server's tables, columns and indexes.

use std::collections::HashMap;

use super::values::{self, YEAR_1900};
use crate::database::catalog::{Fields, indexes};
use crate::database::{Column, Database, Query, Table, TableEntry, TableName};
use crate::error::{Error, ErrorKind, Result};
use crate::value::time::{DAY, MINUTE, YEAR_10000};
use crate::value::{
    Case, CodePage, Collation, ColumnType, Kind, Length, Precision, TextType, Ticks, Value,
};

const YEAR_1753: Ticks = -79_257 * DAY;

// These queries avoid joins and subqueries where a function does as well: Babelfish takes seconds to parse them.

const TABLES: &str = "
    SELECT SCHEMA_NAME(schema_id), name, 0, SCHEMA_NAME() FROM sys.tables WHERE is_ms_shipped = 0
    UNION ALL SELECT SCHEMA_NAME(schema_id), name, 1, SCHEMA_NAME() FROM sys.views WHERE is_ms_shipped = 0
    ORDER BY 1, 2";

/// An alias type is read as its base type, whose name the login can see without rights on the alias. A CLR type has
/// no base. The text of a default is hidden from a login without VIEW DEFINITION.
const COLUMNS: &str = "
    SELECT TYPE_NAME(user_type_id), name, TYPE_NAME(system_type_id), max_length, precision, scale, collation_name,
           CONVERT(int, COLLATIONPROPERTY(collation_name, 'CodePage')), is_nullable, default_object_id,
           OBJECT_DEFINITION(default_object_id), is_identity, is_computed, generated_always_type
    FROM sys.columns WHERE object_id = @P1 ORDER BY column_id";

const INDEXES: &str = "
    SELECT i.name, i.is_unique, i.has_filter, c.name
    FROM sys.indexes AS i
    JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
    JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
    WHERE i.object_id = @P1 AND i.is_disabled = 0 AND i.is_hypothetical = 0
    ORDER BY i.name, k.key_ordinal";

/// Babelfish says of every index that it has no filter.
const FILTERED_IN_BABELFISH: &str = "
    SELECT CAST(c.relname AS sysname) FROM pg_catalog.pg_index AS i JOIN pg_catalog.pg_class AS c ON c.oid = i.indexrelid
    WHERE CAST(i.indrelid AS int) = @P1 AND i.indpred IS NOT NULL";

const TRIGGERS: &str = "SELECT name FROM sys.triggers WHERE parent_id = @P1 AND is_disabled = 0";

pub fn tables(database: &mut dyn Database) -> Result<Vec<TableEntry>> {
    let entry = |mut row: Fields| {
        let (schema, name, is_view, default_schema) =
            (row.text(), row.text(), row.flag(), row.text());
        let search_rank = [default_schema.as_str(), "dbo"]
            .iter()
            .position(|searched| *searched == schema);
        TableEntry {
            name: TableName::new(Some(schema), name),
            is_view,
            search_rank,
        }
    };
    Ok(database
        .fields(&Query::new(TABLES))?
        .into_iter()
        .map(entry)
        .collect())
}

pub fn describe(
    database: &mut dyn Database,
    entry: &TableEntry,
    is_babelfish: bool,
) -> Result<Table> {
    let parameters = vec![Value::text(super::DIALECT.table(&entry.name))];
    let id = database.value(&Query {
        sql: "SELECT OBJECT_ID(@P1)".into(),
        parameters,
    })?;
    let current = if entry.is_view {
        columns_now(database, &entry.name)?
    } else {
        Vec::new()
    };
    let mut about = |sql: &str| {
        database.fields(&Query {
            sql: sql.into(),
            parameters: vec![id.clone()],
        })
    };
    let mut indexes = indexes(about(INDEXES)?);
    if is_babelfish && !indexes.is_empty() {
        let filtered: Vec<String> = about(FILTERED_IN_BABELFISH)?
            .iter_mut()
            .map(Fields::text)
            .collect();
        for index in &mut indexes {
            index.is_filtered = filtered.contains(&index.name);
        }
    }
    let mut columns: Vec<Column> = about(COLUMNS)?.into_iter().map(column).collect();
    // A view's types are recorded when it is made, and go stale when its table is altered.
    for (column, current) in columns.iter_mut().zip(current) {
        column.ty = current.ty;
        column.collation = current.collation;
    }
    Ok(Table {
        name: entry.name.clone(),
        is_view: entry.is_view,
        columns,
        indexes,
        row_id: None,
        triggers: about(TRIGGERS)?.iter_mut().map(Fields::text).collect(),
        has_policies: false,
    })
}

/// As a query would get them.
fn columns_now(database: &mut dyn Database, name: &TableName) -> Result<Vec<Column>> {
    database.columns_of(&Query::new(format!(
        "SELECT * FROM {}",
        super::DIALECT.table(name)
    )))
}

pub fn describe_unlisted(database: &mut dyn Database, name: &TableName) -> Result<Option<Table>> {
    let columns = match columns_now(database, name) {
        Err(error) if error.kind == ErrorKind::Config => return Ok(None),
        described => described?,
    };
    Ok(Some(Table {
        name: name.clone(),
        is_view: true,
        columns,
        indexes: Vec::new(),
        row_id: None,
        triggers: Vec::new(),
        has_policies: false,
    }))
}

/// The description of a query has the collations of its columns, but not their code pages.
pub fn add_code_pages(database: &mut dyn Database, columns: &mut [Column]) -> Result<()> {
    let mut known = HashMap::new();
    for column in columns {
        let (
            Kind::Text(
                text @ TextType {
                    length: Length::Bytes,
                    ..
                },
            ),
            Some(name),
        ) = (&mut column.ty.kind, &column.collation)
        else {
            continue;
        };
        if !known.contains_key(name) {
            let sql = "SELECT CONVERT(int, COLLATIONPROPERTY(@P1, 'CodePage'))".into();
            let number = database.value(&Query {
                sql,
                parameters: vec![Value::text(name.clone())],
            })?;
            known.insert(name.clone(), number.whole().and_then(CodePage::numbered));
        }
        text.code_page = known[name];
    }
    Ok(())
}

fn column(mut row: Fields) -> Column {
    let (own_type, name, base_type) = (row.text(), row.text(), row.optional_text());
    // The base of a vector is varbinary, to which it cannot be cast.
    let type_name = base_type
        .filter(|_| own_type != "vector")
        .unwrap_or(own_type);
    let mut column = typed_column(name, &type_name, &mut row);
    column.nullable = row.flag();
    let (has_default, default) = (row.number().is_some_and(|id| id != 0), row.text());
    column.default = has_default.then(|| {
        if default.is_empty() {
            "a default".into()
        } else {
            default
        }
    });
    column.identity = row.flag();
    let (is_computed, is_period) = (row.flag(), row.number().is_some_and(|kind| kind != 0));
    column.computed = is_computed || is_period || column.ty.name == "rowversion";
    column
}

/// Babelfish ignores the declarations of parameters, so they are used only where no expression can stand in.
pub fn description_query(query: &Query) -> Query {
    const TYPE: &str = "nvarchar(4000)";
    let names: Vec<String> = (1..=query.parameters.len())
        .map(|number| super::DIALECT.parameter(number))
        .collect();
    let (sql, parameters) = match query.with_stand_ins(&names, &format!("CAST(NULL AS {TYPE})")) {
        Some(sql) => ("EXEC sp_describe_first_result_set @P1", vec![sql]),
        None => {
            let declared: Vec<String> = names.iter().map(|name| format!("{name} {TYPE}")).collect();
            (
                "EXEC sp_describe_first_result_set @P1, @P2",
                vec![query.sql.clone(), declared.join(", ")],
            )
        }
    };
    Query {
        sql: sql.into(),
        parameters: parameters.into_iter().map(Value::text).collect(),
    }
}

pub fn result_columns(described: &[tiberius::Row]) -> Result<Vec<Column>> {
    if described.is_empty() {
        return Err(Error::config("the query gives no columns").hint("End it with a SELECT."));
    }
    let column = |(at, row): (usize, &tiberius::Row)| {
        let field = |name| {
            row.cells()
                .find(|(column, _)| column.name() == name)
                .map(|(column, cell)| values::read(column, cell))
        };
        let fields = [
            "name",
            "system_type_name",
            "max_length",
            "precision",
            "scale",
            "collation_name",
        ]
        .map(field);
        let values = fields
            .into_iter()
            .map(|field| Ok(field.transpose()?.unwrap_or_default().into_owned()))
            .collect::<Result<Vec<_>>>()?;
        let mut row = Fields::from(values);
        let column = typed_column(row.text(), &row.text(), &mut row);
        Ok(if column.name.is_empty() {
            Column {
                name: format!("Column{}", at + 1),
                ..column
            }
        } else {
            column
        })
    };
    described.iter().enumerate().map(column).collect()
}

/// Takes from the row the type's bytes, precision and scale, a collation and its code page.
pub(super) fn typed_column(name: String, type_name: &str, row: &mut Fields) -> Column {
    let type_name = type_name.to_lowercase();
    let base = type_name.split('(').next().unwrap_or_default();
    let bytes = row.number().and_then(|bytes| usize::try_from(bytes).ok());
    let (digits, scale) = (
        row.number().unwrap_or_default() as u8,
        row.number().unwrap_or_default() as u8,
    );
    // The name goes into SQL unquoted, as COLLATE takes it.
    let collation = row
        .optional_text()
        .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    let code_page = row.number().and_then(CodePage::numbered);
    let text = |max, length, code_page| {
        let collation = collation.as_deref().map(comparison).unwrap_or_default();
        Kind::Text(TextType {
            max,
            length,
            code_page,
            collation,
            padded: matches!(base, "char" | "nchar"),
            refuses_nul: false,
        })
    };
    let sized = |base: &str, size: Option<usize>| {
        size.map_or(format!("{base}(max)"), |size| format!("{base}({size})"))
    };
    let (scaled, precision, units) = (
        format!("{base}({scale})"),
        Precision::digits(scale.into()),
        bytes.map(|bytes| bytes / 2),
    );
    let within = |precision, min, max| Kind::Timestamp {
        precision,
        zoned: false,
        min,
        max,
    };
    let (spelled, kind) = match base {
        "bit" => (None, Kind::Bool),
        "tinyint" => (
            None,
            Kind::Int {
                min: 0,
                max: u8::MAX.into(),
            },
        ),
        "smallint" => (
            None,
            Kind::Int {
                min: i16::MIN.into(),
                max: i16::MAX.into(),
            },
        ),
        "int" => (
            None,
            Kind::Int {
                min: i32::MIN.into(),
                max: i32::MAX.into(),
            },
        ),
        "bigint" => (None, Kind::BIGINT),
        "decimal" | "numeric" => (
            Some(format!("{base}({digits},{scale})")),
            Kind::decimal(digits, Some(scale), false),
        ),
        "money" => (
            None,
            Kind::Decimal {
                scale: Some(4),
                max: i64::MAX.into(),
                as_double: false,
            },
        ),
        "smallmoney" => (
            None,
            Kind::Decimal {
                scale: Some(4),
                max: i32::MAX.into(),
                as_double: false,
            },
        ),
        "real" => (None, Kind::Real),
        "float" => (None, Kind::Double),
        "char" | "varchar" => (
            Some(sized(base, bytes)),
            text(bytes, Length::Bytes, code_page),
        ),
        "nchar" | "nvarchar" => (Some(sized(base, units)), text(units, Length::Utf16, None)),
        "sysname" => (
            Some("nvarchar(128)".into()),
            text(Some(128), Length::Utf16, None),
        ),
        "text" => (None, text(None, Length::Bytes, code_page)),
        "ntext" => (None, text(None, Length::Utf16, None)),
        "binary" | "varbinary" => (
            Some(sized(base, bytes)),
            Kind::Bytes {
                max: bytes,
                padded: base == "binary",
            },
        ),
        "image" => (
            None,
            Kind::Bytes {
                max: None,
                padded: false,
            },
        ),
        "timestamp" | "rowversion" => (
            Some("rowversion".into()),
            Kind::Bytes {
                max: Some(8),
                padded: true,
            },
        ),
        "date" => (None, Kind::DATE),
        "time" => (Some(scaled), Kind::Time(precision)),
        "datetime2" | "datetimeoffset" => (
            Some(scaled),
            Kind::timestamp(precision, base == "datetimeoffset"),
        ),
        "datetime" => (
            None,
            within(Precision::ThreeHundredths, YEAR_1753, YEAR_10000 - 1),
        ),
        "smalldatetime" => (
            None,
            within(
                Precision::Every(MINUTE),
                YEAR_1900,
                YEAR_1900 + 65_536 * DAY - 1,
            ),
        ),
        "uniqueidentifier" => (None, Kind::Uuid),
        "xml" | "sql_variant" | "json" | "vector" => (None, Kind::Other { binary: false }),
        "geography" | "geometry" | "hierarchyid" => (None, Kind::Other { binary: true }),
        _ => (
            Some(super::DIALECT.quote(base)),
            Kind::Other { binary: true },
        ),
    };
    let ty = ColumnType::new(spelled.unwrap_or_else(|| base.into()), kind);
    Column {
        collation: collation.filter(|_| ty.is_text()),
        ..Column::new(name, ty)
    }
}

/// What a collation's name says of how it compares, as in `Latin1_General_CI_AS`.
fn comparison(name: &str) -> Collation {
    let name = name.to_lowercase();
    let has = |wanted: &[&str]| name.split('_').any(|part| wanted.contains(&part));
    Collation {
        case: match has(&["ci"]) {
            false => Case::Counts,
            true if has(&["turkish", "azeri"]) => Case::IgnoredInTurkish,
            true => Case::Ignored,
        },
        // Other languages have accented letters of their own.
        ignores_accents: has(&["ai"]) && has(&["latin1", "french", "cp1"]),
        ignores_trailing_spaces: true,
        is_approximate: !has(&["bin", "bin2"]),
    }
}
