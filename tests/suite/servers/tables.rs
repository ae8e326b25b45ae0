//! Tables as warehouses have them: with triggers, generated columns, schemas and views.

use super::{EVERY_WRITE, stores_with_every_write};
use crate::harness::{Kind, TODAY, Warehouse};

/// Runs the statement after each write to the dimension. On PostgreSQL, the row written is `new`.
fn after_each_write(w: &Warehouse, postgres: &str, sqlserver: &str) {
    if w.kind() == Kind::SqlServer {
        return w.execute(&format!(
            "create trigger $hook on $dim after insert, update as begin {sqlserver} end"
        ));
    }
    w.execute(&format!(
        "create function $hook() returns trigger language plpgsql as 'begin {postgres}; return null; end'"
    ));
    w.afterwards("drop function $hook cascade");
    w.execute(
        "create trigger $hook after insert or update on $dim for each row execute function $hook()",
    );
}

tests_on!([postgres, sqlserver]
    fn a_trigger_sees_each_write_once_and_its_rows_are_not_counted(w: &Warehouse) {
        stores_with_every_write(w);
        w.create("$log", "code varchar(8), copy integer");
        after_each_write(
            w,
            "insert into $log values (new.code, 1), (new.code, 2)",
            "insert into $log select code, 1 from inserted union all select code, 2 from inserted",
        );
        w.run(&["dim.toml"]).gives(EVERY_WRITE);
        w.holds("$log where copy = 1", "code \n S1 \n S2 \n S2 \n S3");
    }

    fn a_trigger_that_objects_undoes_the_load(w: &Warehouse) {
        stores_with_every_write(w);
        after_each_write(
            w,
            "if new.code = ''S3'' then raise ''no third store''; end if",
            "if exists (select * from inserted where code = 'S3') throw 50000, 'no third store', 1;",
        );
        let before = w.snapshot();
        w.call(&["run", "dim.toml", "--json"]).exits(3).says(&["no third store"]);
        assert_eq!(w.snapshot(), before);
    }

    fn a_mapped_identity_column_takes_the_sources_numbers(w: &Warehouse) {
        let identity = w.either("generated always as identity", "identity");
        w.create_native("$dim", &format!("nr int {identity}, region varchar(9)"));
        w.configure("columns = { nr = 'key', region = 'changing' }");
        w.load(TODAY, "nr,region \n 70,North \n -1,None").gives("new 2");
        w.load(TODAY, "nr,region \n 70,East \n 5,West").gives("changing 1, new 1");
        w.after("nr | region \n -1 | None \n 5 | West \n 70 | East");
    }

    fn a_computed_column_is_left_to_the_database(w: &Warehouse) {
        let twice = w.either("int generated always as (stars * 2) stored", "as stars * 2 persisted");
        w.create_native("$dim", &format!("nr int, stars int, twice {twice}"));
        w.configure("columns = { nr = 'key', stars = 'changing' }");
        w.load(TODAY, "nr,stars \n 1,4").gives("new 1");
        w.after("stars | twice \n 4 | 8");
        w.configure("columns.twice = 'changing'");
        w.load(TODAY, "nr,stars,twice \n 1,4,9").exits(2).says(&["twice"]);
    }

    fn a_dimension_in_another_schema_loads_from_a_view(w: &Warehouse) {
        w.execute("create schema $mart");
        w.afterwards("drop schema $mart");
        w.create("$mart.brands", "nr integer, brand varchar(9)");
        w.execute("create view $offer as select 1 as nr, 'Acme' as brand");
        w.afterwards("drop view $offer");
        w.configure("source = { file = '-', table = '$offer' } \n columns = { nr = 'key', brand = 'changing' }");
        w.configure("dimension.table = '$mart.BRANDS'");
        w.run(&["dim.toml"]).gives("new 1");
        w.holds("$mart.brands", "nr | brand \n 1 | Acme");
    }

    fn a_slice_of_a_table_without_an_id_leaves_the_other_slices_alone(w: &Warehouse) {
        w.create("$dim", "feed varchar(5), code varchar(8), region varchar(9), starts date, ends date");
        w.configure("columns = { code = 'key', region = 'historical' } \n dimension.slice.feed = 'CRM'");
        w.configure("history = { start = 'starts', end = 'ends' }");
        w.before("feed | code | region \n CRM | S1 | North \n ERP | S1 | North \n ERP | S2 | South");
        w.load(TODAY, "code,region \n S1,East \n S2,West").gives("historical 1, new 1");
        w.after(
            "feed | code | region | ends
             CRM  | S1   | North  | 2025-03-10
             CRM  | S1   | East   | NULL
             CRM  | S2   | West   | NULL
             ERP  | S1   | North  | NULL
             ERP  | S2   | South  | NULL",
        );
    }
);
