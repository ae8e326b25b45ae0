//! What a dry run and a rehearsal foresee.

use crate::harness::{ENGINES, TODAY, WAYS, Warehouse};

database_tests!(
    fn a_unique_key_is_a_config_error_where_a_second_version_is_due(w: &Warehouse) {
        w.stores("");
        w.before("code | region | starts \n S1 | North | 2020-01-01");
        w.execute("create unique index $one_row on $dim (code)");
        w.call(&["check", "dim.toml", "--json"])
            .exits(2)
            .says(&["one_row"]);
        w.stage_stores("code | region \n S1 | West");
        w.run(&["dim.toml"]).exits(2);
        for way in WAYS {
            w.assert_refused(way, &["one_row", "no second version"]);
        }
        w.stage_stores("code | manager | region \n S1 | Mia | North \n S2 | Raj | West");
        w.run(&["dim.toml"]).gives("changing 1, new 1");
    }

    fn an_index_of_the_current_versions_allows_more(w: &Warehouse) {
        w.stores_in_use("");
        w.execute("create unique index $one_current on $dim (code) where ends is null");
        w.call(&["check", "dim.toml"]).exits(0);
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,West"])
            .gives("historical 1");
    }

    fn a_rehearsal_lets_the_constraints_speak_and_writes_nothing(w: &Warehouse) {
        w.stores_with(
            "starts date, ends date, check (region <> 'Mars')",
            "history = { start = 'starts', end = 'ends' }",
        );
        for engine in ENGINES {
            let run = |flag| w.call(&["run", "dim.toml", "--json", "--engine", engine, flag]);
            w.write_stores(&["S1,,,Mars"]);
            run("--dry-run").gives("new 1");
            run("--rehearse").exits(3);
            w.write_stores(&["S1,,,North"]);
            assert_eq!(run("--rehearse").gives("new 1").json()["status"], "dry-run");
            assert!(w.query("select code from $dim").is_empty());
        }
    }
);

tests_on!([postgres]
    fn a_rehearsal_hears_a_deferred_constraint(w: &Warehouse) {
        w.stores("");
        w.execute("alter table $dim add unique (manager) deferrable initially deferred");
        w.write_stores(&["S1,,Mia,", "S2,,Mia,"]);
        w.call(&["run", "dim.toml", "--json", "--rehearse"]).exits(3).says(&["manager"]);
    }

    fn a_dry_run_that_fails_in_the_database_reports_one_error(w: &Warehouse) {
        w.stores("source = { file = '-', query = 'select nothing from nowhere' }");
        w.create("$other", "code text");
        w.configure_file("other.toml", "dimension.table = '$other' \n columns.code = 'key'");
        w.configure_file("other.toml", "source = { file = '-', query = 'select 1 as code' }");
        let outcome = w.call(&["run", "dim.toml", "other.toml", "--json", "--dry-run", "--engine", "database"]);
        assert_eq!(outcome.json()["error"]["problems"].as_array().unwrap().len(), 1, "{outcome}");
    }
);
