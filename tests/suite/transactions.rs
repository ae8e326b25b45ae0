//! All or nothing: constraints, locks, and several configs in one run.

use std::process::{Child, Stdio};

use crate::harness::{Outcome, TODAY, Warehouse};

const BOTH: [&str; 4] = ["dim.toml", "brands.toml", "--as-of", TODAY];

/// Stores with one new row to load, and a second dimension with this source.
fn stores_and_brands(w: &Warehouse, brands: &str) {
    w.stores("");
    w.write_stores(&["S1,,,"]);
    w.create(
        "$brands",
        "id identity, brand varchar(5), stars integer check (stars <= 5)",
    );
    w.configure_file(
        "brands.toml",
        "source.file = 'brands.csv' \n dimension.table = '$brands' \n columns = { brand = 'key', stars = 'changing' }",
    );
    w.write("brands.csv", format!("brand,stars\n{brands}\n"));
}

fn start_load(w: &Warehouse) -> Child {
    w.command(&["run", "dim.toml", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(load: Child) -> Outcome {
    load.wait_with_output().unwrap().into()
}

database_tests!(
    fn a_unique_index_on_current_versions_and_a_foreign_key_hold_throughout(w: &Warehouse) {
        w.stores_in_use("");
        w.execute("create unique index $one_current on $dim (code) where ends is null");
        w.create("$sales", "store integer references $dim (id)");
        w.fill("$sales", "store \n 2 \n 3");
        w.load_stores(TODAY, &["S1,2001-05-01,Mia,West", "S2,2010-09-15,Raj,West"])
            .gives("historical 2");
        w.holds(
            "$sales join $dim on id = store",
            "region | ends \n East | 2025-03-10 \n South | 2025-03-10",
        );
    }

    fn a_constraint_that_stops_the_last_write_undoes_the_earlier_ones(w: &Warehouse) {
        w.stores_in_use("");
        w.execute("create unique index $once_a_region on $dim (code, region)");
        w.write_stores(&[
            "S2,2010-09-15,Tom,South",
            "S3,,,",
            "S1,2001-05-01,Mia,North",
        ]);
        let before = w.snapshot();
        w.call(&["run", "dim.toml", "--json"])
            .exits(3)
            .says(&["region"]);
        assert_eq!(w.snapshot(), before);
    }

    fn a_run_waits_for_the_lock_only_as_long_as_it_is_told(w: &Warehouse) {
        w.stores("dimension.lock_timeout = 1");
        w.write_stores(&["S1,,,"]);
        w.while_locked(|| w.call(&["run", "dim.toml", "--json"]))
            .exits(3)
            .says(&["lock_timeout"]);
        w.run(&["dim.toml"]).gives("new 1");
    }

    fn a_dry_run_needs_no_lock(w: &Warehouse) {
        w.stores("dimension.lock_timeout = 0");
        w.write_stores(&["S1,,,"]);
        w.while_locked(|| w.call(&["run", "dim.toml", "--json", "--dry-run"]))
            .gives("new 1");
    }

    fn loads_that_start_together_take_turns(w: &Warehouse) {
        w.stores_in_use("");
        w.write_stores(&["S1,2001-05-01,Mia,West", "S3,,,"]);
        let mut outcomes = w
            .while_locked(|| [(); 4].map(|()| start_load(w)))
            .map(finish);
        outcomes.sort_by_key(Outcome::counts);
        outcomes[0].gives("historical 1, new 1");
        for later in &outcomes[1..] {
            later.gives("unchanged 2");
        }
        w.holds(
            "$dim where ends is null",
            "code | region \n S1 | West \n S2 | South \n S3 | NULL",
        );
    }

    fn several_configs_load_in_one_run(w: &Warehouse) {
        stores_and_brands(w, "Acme,4\nZest,5");
        w.run(&BOTH).gives("new 1; new 2");
        w.after("code \n S1");
        w.holds("$brands", "brand \n Acme \n Zest");
    }

    fn one_refused_load_holds_back_the_others_and_all_are_counted(w: &Warehouse) {
        stores_and_brands(w, "Acme,many");
        w.run(&BOTH).refuses("new 1; rejected 1").says(&["many"]);
        w.run(&["brands.toml", "dim.toml"])
            .refuses("rejected 1; new 1");
    }

    fn a_failed_write_to_one_dimension_undoes_the_others(w: &Warehouse) {
        stores_and_brands(w, "Acme,6");
        w.call(&[&["run"][..], &BOTH].concat()).exits(3);
        assert_eq!(w.snapshot(), ["", ""]);
    }

    fn the_dimensions_of_one_run_are_on_one_connection(w: &Warehouse) {
        stores_and_brands(w, "Acme,4");
        let other = Warehouse::sqlite();
        other.create(&w.expand("$brands"), "brand varchar(5), stars integer");
        w.configure_file("brands.toml", "dimension.connection = '${OTHER}'");
        w.run(&[
            "dim.toml",
            "brands.toml",
            "--set",
            &format!("OTHER={}", other.connection()),
        ])
        .exits(2)
        .says(&["connection"]);
    }

    fn one_run_cannot_add_a_member_twice_through_two_configs(w: &Warehouse) {
        w.stores("");
        w.write_stores(&["S1,,,"]);
        w.write("copy.toml", w.read("dim.toml"));
        w.run(&["dim.toml", "copy.toml"])
            .exits(2)
            .says(&[&w.expand("$dim")]);
    }
);
