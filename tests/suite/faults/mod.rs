//! Whatever befalls a run, the table is as before or as after, the status tells which, and a rerun
//! completes.
#![cfg(unix)]

mod full_disk;
pub mod gate;
mod moving_source;

use std::process::Command;

use self::gate::{Gate, Phase};
use crate::harness::{ENGINES, Kind, Outcome, Running, TODAY, Warehouse};
use crate::servers::{EVERY_WRITE, assert_loaded, stores_with_every_write};

pub fn load(w: &Warehouse, engine: &str) -> Command {
    w.command(&[
        "run", "dim.toml", "--json", "--as-of", TODAY, "--engine", engine,
    ])
}

fn outcome(mut command: Command) -> Outcome {
    command.output().unwrap().into()
}

/// The load of [`stores_with_every_write`] is still to do, and can be done.
#[track_caller]
pub fn assert_rerun_completes(w: &Warehouse) {
    outcome(load(w, "local")).gives(EVERY_WRITE);
    assert_loaded(w);
}

#[track_caller]
fn assert_each_engine_fails(w: &Warehouse, words: &[&str]) {
    let before = w.snapshot();
    for engine in ENGINES {
        outcome(load(w, engine)).exits(3).says(words);
        assert_eq!(w.snapshot(), before, "{engine}");
    }
}

tests_on!([sqlite, postgres]
    fn a_killed_run_leaves_the_table_as_it_was(w: &Warehouse) {
        for phase in Phase::ALL {
            let w = &w.another();
            stores_with_every_write(w);
            let (gate, before) = (Gate::at(w, phase), w.snapshot());
            for engine in ENGINES {
                let load = gate.hold(load(w, engine));
                load.signal("KILL");
                assert_eq!(load.finish().status, None);
                gate.open();
                assert_eq!(w.snapshot(), before, "{engine}, {phase:?}");
            }
            assert_rerun_completes(w);
        }
    }

    fn a_constraint_that_only_the_last_row_breaks_undoes_the_rest(w: &Warehouse) {
        stores_with_every_write(w);
        w.execute("create unique index $one_nameless on $dim ((code = 'S3' or region = 'North')) where code = 'S3' or region = 'North'");
        assert_each_engine_fails(w, &["one_nameless"]);
        w.execute("drop index $one_nameless");
        assert_rerun_completes(w);
    }

    fn a_deferred_constraint_fails_the_run_with_a_known_outcome(w: &Warehouse) {
        w.create("$regions", "name varchar(12) primary key");
        w.fill("$regions", "name \n North");
        w.stores_with("live boolean, foreign key (region) references $regions (name) deferrable initially deferred", "");
        w.configure("history.flag = 'live'");
        w.before("code | region | live \n S1 | North | 1");
        w.write_stores(&["S1,,,West"]);
        assert_each_engine_fails(w, &["constraint"]);
        w.fill("$regions", "name \n West");
        w.run(&["dim.toml"]).gives("historical 1");
    }

    fn a_trigger_that_swallows_a_write_fails_the_run(w: &Warehouse) {
        for write in ["insert", "update"] {
            let w = &w.another();
            stores_with_every_write(w);
            let action = if w.kind() == Kind::Postgres {
                w.execute("create function $swallow() returns trigger language plpgsql as 'begin return null; end'");
                w.afterwards("drop function $swallow cascade");
                "execute function $swallow()"
            } else {
                "begin select raise(ignore); end"
            };
            w.execute(&format!("create trigger $swallow before {write} on $dim for each row when (new.code = 'S2') {action}"));
            assert_each_engine_fails(w, &["the load meant to", "trigger"]);
        }
    }
);

database_tests!(
    fn four_runs_of_both_engines_take_turns(w: &Warehouse) {
        stores_with_every_write(w);
        w.configure("dimension.lock_timeout = 3600");
        let loads = w.while_locked(|| {
            [ENGINES; 2]
                .concat()
                .into_iter()
                .map(|engine| {
                    let mut load = Running::start(&mut load(w, engine));
                    load.reaches("Waiting for the lock");
                    load
                })
                .collect::<Vec<_>>()
        });
        let mut outcomes: Vec<_> = loads.into_iter().map(Running::finish).collect();
        outcomes.sort_by_key(Outcome::counts);
        outcomes[0].gives(EVERY_WRITE);
        for later in &outcomes[1..] {
            later.gives("unchanged 3");
        }
        assert_loaded(w);
    }
);

/// A large load shuts readers out too, and so stops the next one before it asks for the write lock.
#[test]
fn the_lock_timeout_also_holds_where_sqlite_cannot_even_be_read() {
    let w = &Warehouse::sqlite();
    stores_with_every_write(w);
    w.configure("dimension.lock_timeout = 0");
    w.execute("begin exclusive");
    outcome(load(w, "local"))
        .exits(3)
        .says(&["after 0 s", "lock_timeout"]);
    w.execute("rollback");
    assert_rerun_completes(w);
}

#[test]
fn a_reader_that_outlasts_the_lock_timeout_fails_the_commit_on_sqlite() {
    let w = &Warehouse::sqlite();
    stores_with_every_write(w);
    w.configure("dimension.lock_timeout = 0");
    w.execute("begin");
    assert_each_engine_fails(w, &["locked", "lock_timeout"]);
    w.execute("rollback");
    assert_rerun_completes(w);
}
