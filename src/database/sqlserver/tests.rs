//! The T-SQL of a load, without a server.

use super::*;
use crate::database::TableName;

fn column(name: &str, ty: &str, [bytes, digits, scale]: [i64; 3], code_page: i64) -> Column {
    let collation = Value::text("Latin1_General_CI_AS");
    let fields = vec![
        Value::Int(bytes),
        Value::Int(digits),
        Value::Int(scale),
        collation,
        Value::Int(code_page),
    ];
    types::typed_column(name.into(), ty, &mut fields.into())
}

fn table() -> Table {
    let columns = vec![
        Column {
            identity: true,
            ..column("Key", "int", [4, 10, 0], 0)
        },
        column("Code", "varchar", [10, 0, 0], 1251),
        column("End", "datetime", [8, 23, 3], 0),
        column("Name]; --", "nvarchar", [-1, 0, 0], 1252),
        column("Price", "money", [8, 19, 4], 0),
        column("Weight", "decimal", [17, 38, 10], 0),
        column("Place", "geography", [-1, 0, 0], 0),
    ];
    let name = TableName::new(Some("dw".into()), "Dim]Book".into());
    Table {
        name,
        is_view: false,
        columns,
        indexes: Vec::new(),
        row_id: None,
        triggers: Vec::new(),
        has_policies: false,
    }
}

fn script(write: &StagedWrite) -> String {
    format!("{};\n{};", write.stage.create_sql(), write.sql)
}

#[test]
fn locking_and_reading() {
    let table = table();
    let select = Query::select(
        DIALECT,
        &table.name,
        &table.columns.iter().collect::<Vec<_>>(),
    );
    let statements = [
        locks::take_turn_query(),
        locks::lock_table(&table, "1"),
        select.sql,
    ];
    insta::assert_snapshot!(statements.join(";\n"));
}

#[test]
fn inserting() {
    let table = table();
    insta::assert_snapshot!(script(&StagedWrite::insert(
        DIALECT,
        &table,
        &table.columns[1..].iter().collect::<Vec<_>>()
    )));
}

fn update_script(table: &Table, locator: &[Column]) -> String {
    let update = Update {
        table,
        locator: locator.iter().collect(),
        never_null: 1,
        columns: table.columns[2..5].iter().collect(),
    };
    script(&StagedWrite::update(DIALECT, &update))
}

#[test]
fn updating_by_the_surrogate_key_and_without_one() {
    let table = table();
    insta::assert_snapshot!(format!(
        "{}\n\n{}",
        update_script(&table, &table.columns[..1]),
        update_script(&table, &table.columns[1..3])
    ));
}

#[test]
fn deleting() {
    let table = table();
    let locator = [&table.columns[1], &table.columns[2]];
    assert_eq!(
        StagedWrite::delete(DIALECT, &table, &locator, 1).sql,
        "DELETE d\nFROM [dw].\"Dim]Book\" AS d\nJOIN #dimwiz_deleted AS s ON d.[Code] = CAST(s.c0 AS varchar(10))\n  \
         AND (d.[End] = CAST(s.c1 AS datetime) OR (d.[End] IS NULL AND s.c1 IS NULL))"
    );
}
