//! The check that a table took every write must pass where rows arrive by a detour.

use super::{EVERY_WRITE, assert_loaded, stores_with_every_write};
use crate::harness::{ENGINES, Kind, TODAY, Warehouse};

const COLUMNS: &str = "code, opened, manager, region, starts, ends";

/// Each engine loads the stores into a table that `alter` has changed.
#[track_caller]
fn assert_each_engine_loads(w: &Warehouse, alter: impl Fn(&Warehouse)) {
    for engine in ENGINES {
        let w = &w.another();
        stores_with_every_write(w);
        alter(w);
        w.run(&["dim.toml", "--as-of", TODAY, "--engine", engine])
            .gives(EVERY_WRITE);
        assert_loaded(w);
    }
}

fn row_trigger(w: &Warehouse, when: &str, body: &str) {
    w.execute(&format!("create function $hook() returns trigger language plpgsql as 'begin {body}; return null; end'"));
    w.afterwards("drop function $hook cascade");
    w.execute(&format!(
        "create trigger $hook {when} on $dim for each row execute function $hook()"
    ));
}

tests_on!([postgres, sqlserver]
    fn a_trigger_that_writes_fewer_rows_elsewhere_does_not_lower_the_count(w: &Warehouse) {
        assert_each_engine_loads(w, |w| {
            w.create("$log", "n integer");
            let body = "update $log set n = 1";
            match w.kind() {
                Kind::Postgres => row_trigger(w, "after insert or update", body),
                _ => w.execute(&format!("create trigger $hook on $dim after insert, update as begin {body} end")),
            }
        });
    }

    fn rows_that_bring_their_own_identity_are_counted(w: &Warehouse) {
        w.create("$dim", "nr identity, region varchar(9)");
        w.configure("columns = { nr = 'key', region = 'changing' }");
        for (engine, nr) in ENGINES.into_iter().zip(70..) {
            w.write("source.csv", format!("nr,region\n{nr},North\n"));
            w.run(&["dim.toml", "--engine", engine]).gives("new 1");
        }
        w.after("nr \n 70 \n 71");
    }
);

tests_on!([postgres]
    fn a_version_may_move_to_another_partition_as_it_expires(w: &Warehouse) {
        assert_each_engine_loads(w, |w| {
            w.execute(
                "create table $parted (like $dim including identity) partition by list ((ends is null));
                 create table $live partition of $parted for values in (true);
                 create table $past partition of $parted for values in (false)",
            );
            w.execute(&format!("insert into $parted ({COLUMNS}) select {COLUMNS} from $dim"));
            w.execute("drop table $dim; alter table $parted rename to $dim");
        });
    }

    fn a_trigger_may_send_the_rows_to_a_child_table(w: &Warehouse) {
        assert_each_engine_loads(w, |w| {
            w.execute("create table $child () inherits ($dim)");
            row_trigger(w, "before insert", "insert into $child values (new.*)");
        });
    }
);

tests_on!([sqlserver]
    fn a_trigger_may_insert_the_rows_itself(w: &Warehouse) {
        assert_each_engine_loads(w, |w| {
            let insert = format!("insert into $dim ({COLUMNS}) select {COLUMNS} from inserted");
            w.execute(&format!("create trigger $hook on $dim instead of insert as begin {insert} end"));
        });
    }

    fn a_trigger_may_update_the_rows_itself(w: &Warehouse) {
        assert_each_engine_loads(w, |w| {
            w.execute(
                "create trigger $hook on $dim instead of update as begin
                   update d set manager = i.manager, ends = i.ends from $dim as d join inserted as i on i.id = d.id
                 end",
            );
        });
    }
);
