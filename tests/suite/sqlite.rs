//! What is particular to SQLite: declared types, stored forms and collations.

use crate::harness::cells::{assert_stored, column_of, load_cells};
use crate::harness::{TODAY, Warehouse};

fn keyed_by(collation: &str) -> Warehouse {
    let w = Warehouse::sqlite();
    w.create(
        "$dim",
        &format!("code text collate {collation}, region text collate nocase, live boolean"),
    );
    w.configure("columns = { code = 'key', region = 'historical' } \n history.flag = 'live' \n source.trim = false");
    w.before("code | region | live \n Ab | North | 1");
    w
}

#[test]
fn values_are_stored_in_the_documented_forms() {
    for (column_type, cell, stored) in [
        ("date", "25/03/2024", "'2024-03-25'"),
        ("datetime", "2024-03-25", "'2024-03-25 00:00:00'"),
        (
            "timestamp",
            "2024-03-25T01:02:03.5",
            "'2024-03-25 01:02:03.500'",
        ),
        ("boolean", "true", "1"),
        ("text", "007", "'007'"),
        ("decimal(9,2)", "7.50", "7.5"),
    ] {
        let w = column_of(column_type, "");
        load_cells(&w, &[cell]).gives("new 1");
        assert_eq!(
            w.query("select quote(v) from $dim"),
            [[Some(stored.into())]],
            "{column_type}"
        );
    }
}

#[test]
fn the_load_time_is_cut_to_milliseconds() {
    let w = Warehouse::sqlite();
    w.stores("");
    w.load_stores("2025-03-10 06:15:00.9999", &["S1,,,"])
        .gives("new 1");
    w.after("starts \n 2025-03-10 06:15:00.999");
}

#[test]
fn other_programs_spellings_of_a_stored_value_compare_equal() {
    let w = column_of("timestamp", "");
    w.before("nr | v \n 1 | 2024-03-25T01:02:03 \n 2 | 2024-03-25 01:02:03.000");
    load_cells(&w, &["2024-03-25 01:02:03"; 2]).gives("unchanged 2");
}

#[test]
fn a_decimal_that_would_not_come_back_exactly_is_rejected() {
    let w = column_of("decimal(30,4)", "");
    load_cells(&w, &["1234567890123456.7891"])
        .refuses("rejected 1")
        .says(&["1234567890123456.7891"]);
    assert_stored(&w, &[("12345678901.2345", "12345678901.2345")]);
}

#[test]
fn a_stored_value_of_the_wrong_type_is_overwritten_or_refused_but_never_equal() {
    let w = column_of("integer", "");
    w.before("nr | v \n 1 | seven");
    let outcome = load_cells(&w, &[""]);
    match outcome.status {
        Some(0) => outcome.gives("changing 1"),
        _ => outcome.says(&["seven"]),
    };
}

#[test]
fn keys_match_by_their_collation_and_keep_their_stored_spelling() {
    let w = keyed_by("nocase");
    w.load(TODAY, "code,region\naB,West\nAB,West")
        .gives("historical 1, duplicate 1");
    w.after("code | region | live \n Ab | North | 0 \n Ab | West | 1");

    keyed_by("rtrim")
        .load(TODAY, "code,region\nAb  ,North\nab,North")
        .gives("unchanged 1, new 1");
    keyed_by("binary")
        .load(TODAY, "code,region\nAb  ,North\nab,North")
        .gives("new 2");
}

#[test]
fn nocase_folds_ascii_only() {
    keyed_by("nocase")
        .load(TODAY, "code,region \n É,West \n é,West")
        .gives("new 2");
}

#[test]
fn a_member_that_returns_keeps_its_stored_spelling() {
    let w = keyed_by("nocase");
    w.execute("update $dim set live = 0");
    w.load(TODAY, "code,region \n AB,West").gives("new 1");
    w.after("code | live \n Ab | 0 \n Ab | 1");
}

#[test]
fn an_attribute_compares_exactly_whatever_its_collation() {
    keyed_by("nocase")
        .load(TODAY, "code,region \n Ab,NORTH")
        .gives("historical 1");
}

#[test]
fn only_the_net_difference_is_written() {
    let w = Warehouse::sqlite();
    w.stores_in_use("changing.all_versions = true");
    w.execute("update $dim set manager = 'Tom' where id = 1");
    w.create("$updated", "id integer");
    w.execute(
        "create trigger spy after update on $dim begin insert into $updated values (new.id); end",
    );
    w.load_stores(
        TODAY,
        &["S1,2001-05-01,Tom,East", "S2,2010-09-15,Raj,South"],
    )
    .gives("changing 1, unchanged 1");
    w.holds("$updated", "id \n 2");
}

#[test]
fn a_table_without_rowid_keeps_history() {
    let w = Warehouse::sqlite();
    w.execute(
        "create table $dim (code text, n integer, region text, live boolean, primary key (code, n)) without rowid",
    );
    w.configure("columns = { code = 'key', region = 'historical' } \n history = { flag = 'live', version = 'n' }");
    w.load(TODAY, "code,region \n S1,North").gives("new 1");
    w.load(TODAY, "code,region \n S1,West")
        .gives("historical 1");
    w.after("n | region | live \n 1 | North | 0 \n 2 | West | 1");
}

#[test]
fn a_replace_clause_in_the_table_cannot_make_a_load_delete_rows() {
    let w = Warehouse::sqlite();
    w.create(
        "$dim",
        "code text, region text, live boolean, unique (region) on conflict replace",
    );
    w.configure("columns = { code = 'key', region = 'historical' } \n history.flag = 'live'");
    w.before("code | region | live \n S1 | North | 1");
    w.write("source.csv", "code,region\nS2,North\n");
    w.call(&["run", "dim.toml"]).exits(3);
    w.after("region | live \n North | 1");
}

#[test]
fn a_view_may_be_the_source_and_a_name_may_have_a_schema_and_brackets() {
    let w = Warehouse::sqlite();
    w.stores("source = { file = '-', table = '$feed' } \n dimension.table = 'main.[$dim]'");
    w.execute("create view $feed as select 17 as code, '2001-05-01' as opened, null as manager, 1.5 as region");
    w.run(&["dim.toml"]).gives("new 1");
    w.after("code | opened | region \n 17 | 2001-05-01 | 1.5");
}

#[test]
fn a_database_file_that_does_not_exist_is_not_created() {
    let w = Warehouse::sqlite();
    w.stores("dimension.connection = 'sqlite:absent.db'");
    w.load_stores(TODAY, &["S1,,,"])
        .exits(2)
        .says(&["absent.db"]);
    assert!(!w.path("absent.db").exists());
}

#[test]
fn a_file_that_is_no_database_is_a_database_failure() {
    let w = Warehouse::sqlite();
    w.stores("dimension.connection = 'sqlite:source.csv'");
    w.load_stores(TODAY, &["S1,,,"])
        .exits(3)
        .says(&["not a database"]);
}
