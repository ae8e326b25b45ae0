//! Tables, views and queries as the source.

use crate::harness::{Outcome, TODAY, Warehouse};

/// Stores, and a staging table of these rows for the source to name.
fn staged(w: &Warehouse, source: &str, rows: &str) {
    w.stores(&format!("[source] \n file = '-' \n {source}"));
    stage(w, rows);
}

fn stage(w: &Warehouse, rows: &str) {
    w.create(
        "$staging",
        "seq integer, code varchar(20), opened timestamp, manager varchar(20), region varchar(20)",
    );
    w.fill("$staging", rows);
}

#[track_caller]
fn load(w: &Warehouse, arguments: &[&str]) -> Outcome {
    w.run(&[&["dim.toml", "--as-of", TODAY], arguments].concat())
}

const RIVALS: &str = "seq | code | manager \n 2 | S1 | Tom \n 3 | S1 | Ann \n 1 | S1 | Mia";

database_tests!(
    fn a_table_is_converted_to_the_dimensions_types(w: &Warehouse) {
        staged(
            w,
            "table = '$staging'",
            "code | opened | manager \n S1 | 2001-05-01 09:30:00 | Mia \n S2 | NULL | NULL",
        );
        load(w, &[]).gives("new 2");
        w.after("code | opened | manager \n S1 | 2001-05-01 | Mia \n S2 | NULL | NULL");
        w.execute("update $staging set region = 'Beyond the column' where code = 'S2'");
        load(w, &[])
            .refuses("unchanged 1, rejected 1")
            .says(&["region", "12"]);
    }

    fn text_from_a_database_is_neither_trimmed_nor_taken_for_null(w: &Warehouse) {
        staged(
            w,
            "table = '$staging'",
            "code | manager \n S1 | '' \n S2 | NULL \n S3 | ' Mia'",
        );
        w.before("code | manager \n S1 | NULL \n S2 | '' \n S3 | Mia");
        load(w, &[]).gives("changing 3");
        w.after("code | manager \n S1 | '' \n S2 | NULL \n S3 | ' Mia'");
    }

    fn a_query_may_filter_and_rename(w: &Warehouse) {
        let query = "query = 'select code, opened, region as manager, manager as region from $staging where seq > 1'";
        staged(
            w,
            query,
            "seq | code | manager | region \n 1 | S1 | Mia | North \n 2 | S2 | South | Raj",
        );
        load(w, &[]).gives("new 1");
        w.after("code | manager | region \n S2 | Raj | South");
    }

    fn a_parameter_is_a_value_and_never_sql(w: &Warehouse) {
        let query =
            r#"query = "select * from $staging where manager = @WHO and code <> '@NOBODY'""#;
        staged(w, query, "code | manager \n S1 | O'Neil \n S2 | Raj");
        load(w, &["--set", "WHO=x' or '1' = '1"]).gives("");
        load(w, &["--set", "WHO=O'Neil"]).gives("new 1");
        load(w, &[]).exits(2).says(&["WHO", "--set"]);
    }

    fn last_follows_the_order_of_the_query(w: &Warehouse) {
        staged(
            w,
            "query = 'select * from $staging order by seq' \n duplicates = 'last'",
            RIVALS,
        );
        load(w, &[]).gives("new 1, duplicate 2");
        w.after("manager \n Ann");
    }

    fn first_and_last_need_an_order(w: &Warehouse) {
        staged(w, "table = '$staging' \n duplicates = 'last'", RIVALS);
        load(w, &[]).exits(2).says(&["ORDER BY"]);
        w.configure(
            "source = { table = '-', query = 'select * from $staging', duplicates = 'first' }",
        );
        load(w, &[]).exits(2).says(&["ORDER BY"]);
    }

    fn the_source_may_be_on_another_connection(w: &Warehouse) {
        let other = Warehouse::sqlite();
        stage(&other, "code | region \n S1 | North");
        w.stores(&format!(
            "source = {{ file = '-', table = '{}', connection = '${{OLTP}}' }}",
            other.expand("$staging")
        ));
        load(w, &["--set", &format!("OLTP={}", other.connection())]).gives("new 1");
        w.after("code | region \n S1 | North");
    }

    fn a_source_table_or_column_that_does_not_exist_is_a_config_error(w: &Warehouse) {
        staged(w, "table = '$stagign'", RIVALS);
        load(w, &[]).exits(2).says(&["stagign"]);
        w.configure("source = { table = '-', query = 'select code, opened, manager, region as regio from $staging' }");
        load(w, &[]).exits(2).says(&["region"]);
    }

    fn a_query_cannot_write(w: &Warehouse) {
        staged(
            w,
            "query = 'delete from $staging returning *'",
            "code \n S1",
        );
        let outcome = load(w, &[]);
        assert!(matches!(outcome.status, Some(2 | 3)), "{outcome}");
        w.holds("$staging", "code \n S1");
    }
);
