//! SQLite's tables and columns. The declared type decides what a column holds.

use rusqlite::{Connection, Statement};

use crate::database::catalog::indexes;
use crate::database::{Column, Table, TableEntry, TableName};
use crate::error::Result;
use crate::value::{Case, Collation, ColumnType, Decimal, Kind, Precision, TextType, Value};

const INDEXES: &str = "SELECT i.name, i.`unique`, i.partial, coalesce(c.name, '')
    FROM pragma_index_list(?1) AS i, pragma_index_info(i.name) AS c ORDER BY i.name, c.seqno";

const TRIGGERS: &str =
    "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE";

pub fn tables(link: &Connection) -> Result<Vec<TableEntry>> {
    let sql = r"SELECT name, type = 'view' FROM sqlite_schema
                WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name COLLATE NOCASE";
    let entry = |row: &rusqlite::Row<'_>| {
        Ok(TableEntry {
            name: TableName::new(None, row.get(0)?),
            is_view: row.get(1)?,
            search_rank: Some(0),
        })
    };
    Ok(link
        .prepare(sql)?
        .query_map([], entry)?
        .collect::<Result<_, _>>()?)
}

pub fn describe(link: &Connection, entry: &TableEntry) -> Result<Table> {
    let table = entry.name.name.as_str();
    let holds = |sql: &str| link.query_row(sql, [table], |row| row.get::<_, bool>(0));
    let has_row_id = !entry.is_view && holds("SELECT NOT wr FROM pragma_table_list(?1)")?;
    // A primary key without an index of its own is the row id.
    let key_is_row_id =
        has_row_id && holds("SELECT count(*) = 0 FROM pragma_index_list(?1) WHERE origin = 'pk'")?;
    let column = |row: &rusqlite::Row<'_>| {
        let (name, declared, is_key): (String, String, bool) =
            (row.get(0)?, row.get(1)?, row.get(4)?);
        let collation = match entry.is_view {
            true => None,
            false => link
                .column_metadata(None, table, name.as_str())?
                .1
                .map(|name| name.to_string_lossy().into_owned()),
        };
        Ok(Column {
            ty: column_type(&declared, collation.as_deref().unwrap_or_default()),
            name,
            nullable: !(row.get::<_, bool>(2)? || (is_key && key_is_row_id)),
            default: row.get(3)?,
            identity: is_key && key_is_row_id,
            computed: row.get(5)?,
            collation: collation
                .filter(|name| ["nocase", "rtrim"].contains(&name.to_lowercase().as_str())),
        })
    };
    let sql =
        "SELECT name, type, `notnull`, dflt_value, pk > 0, hidden > 0 FROM pragma_table_xinfo(?1)";
    let columns: Vec<Column> = link
        .prepare(sql)?
        .query_map([table], column)?
        .collect::<Result<_, _>>()?;
    let index_column = |row: &rusqlite::Row<'_>| {
        let text = |at| row.get::<_, String>(at).map(Value::text);
        Ok(vec![
            text(0)?,
            Value::Bool(row.get(1)?),
            Value::Bool(row.get(2)?),
            text(3)?,
        ]
        .into())
    };
    let is_free = |name: &&str| {
        has_row_id
            && !columns
                .iter()
                .any(|column| column.name.eq_ignore_ascii_case(name))
    };
    Ok(Table {
        name: entry.name.clone(),
        is_view: entry.is_view,
        row_id: ["rowid", "_rowid_", "oid"]
            .into_iter()
            .find(is_free)
            .map(|name| Column::new(name, column_type("integer", ""))),
        columns,
        indexes: indexes(
            link.prepare(INDEXES)?
                .query_map([table], index_column)?
                .collect::<Result<_, _>>()?,
        ),
        has_policies: false,
        triggers: link
            .prepare(TRIGGERS)?
            .query_map([table], |row| row.get(0))?
            .collect::<Result<_, _>>()?,
    })
}

pub fn result_columns(statement: &Statement<'_>) -> Vec<Column> {
    let column = |each: rusqlite::Column<'_>| {
        Column::new(
            each.name(),
            column_type(each.decl_type().unwrap_or_default(), ""),
        )
    };
    statement.columns().map(column).collect()
}

fn column_type(declared: &str, collation: &str) -> ColumnType {
    let name = declared.to_lowercase();
    let (base, arguments) = name.split_once('(').unwrap_or((&name, ""));
    let mut numbers = arguments
        .split([',', ')'])
        .map(|number| number.trim().parse::<usize>().ok());
    let (size, scale) = (numbers.next().flatten(), numbers.next().flatten());
    let digits = |number: usize| number.min(Decimal::MAX_DIGITS.into()) as u8;
    let text = |padded| {
        let case = if collation.eq_ignore_ascii_case("nocase") {
            Case::IgnoredInAscii
        } else {
            Case::Counts
        };
        let collation = Collation {
            case,
            ignores_trailing_spaces: collation.eq_ignore_ascii_case("rtrim"),
            ..Collation::default()
        };
        Kind::Text(TextType {
            max: size,
            padded,
            collation,
            ..TextType::default()
        })
    };
    let has = |parts: &[&str]| parts.iter().any(|part| base.contains(part));
    let kind = match base.trim() {
        "bool" | "boolean" | "bit" => Kind::Bool,
        "date" => Kind::DATE,
        "time" => Kind::Time(Precision::digits(3)),
        "uuid" | "guid" | "uniqueidentifier" => Kind::Uuid,
        "money" | "smallmoney" => Kind::decimal(19, Some(4), true),
        "decimal" | "numeric" | "dec" | "number" => match size {
            Some(size) => Kind::decimal(digits(size), Some(digits(scale.unwrap_or(0))), true),
            None => Kind::decimal(Decimal::MAX_DIGITS, None, true),
        },
        "char" | "nchar" | "character" => text(true),
        "tinyint" => Kind::Int {
            min: i8::MIN.into(),
            max: u8::MAX.into(),
        },
        "smallint" => Kind::Int {
            min: i16::MIN.into(),
            max: i16::MAX.into(),
        },
        _ if has(&["timestamp", "datetime"]) => Kind::timestamp(Precision::digits(3), false),
        // The rest follows SQLite's own rules of affinity.
        _ if has(&["int"]) => Kind::BIGINT,
        _ if has(&["char", "clob", "text"]) => text(false),
        _ if has(&["blob", "binary"]) => Kind::Bytes {
            max: size,
            padded: false,
        },
        _ if has(&["real", "floa", "doub"]) => Kind::Double,
        "" | "any" => Kind::Untyped { numeric: false },
        _ => Kind::Untyped { numeric: true },
    };
    ColumnType::new(name, kind)
}
