//! Ways in which a member that is in the table could be taken for a new one.

use crate::harness::{ENGINES, Kind, TODAY, WAYS, Warehouse};

/// Makes a trigger that turns a column of each added row into capitals.
fn shout(w: &Warehouse, column: &str) {
    let set = format!("update $dim set {column} = upper({column}) where id");
    match w.kind() {
        Kind::Sqlite => w.execute(&format!("create trigger $shout after insert on $dim begin {set} = new.id; end")),
        Kind::SqlServer => w.execute(&format!(
            "create trigger $shout on $dim after insert as begin {set} in (select id from inserted) end"
        )),
        Kind::Postgres => {
            let body = format!("begin new.{column} = upper(new.{column}); return new; end");
            w.execute(&format!("create function $shout() returns trigger language plpgsql as '{body}'"));
            w.afterwards("drop function $shout cascade");
            w.execute("create trigger $shout before insert on $dim for each row execute function $shout()");
        }
    }
}

database_tests!(
    fn a_flag_of_neither_value_is_broken_history_until_it_is_filled(w: &Warehouse) {
        for way in WAYS {
            let w = &w.another();
            w.stores_with("live boolean", "history.flag = 'live'");
            w.before("code | region \n S1 | North \n S1 | East");
            w.stage_stores("code | region \n S1 | East");
            w.assert_refused(way, &["rejected"]);
            w.execute(
                &w.call(&["check", "dim.toml", "--repair-sql"])
                    .exits(1)
                    .stdout,
            );
            w.load_by(way, &[]).unwrap();
            w.after("region | live \n North | 0 \n East | 1");
        }
    }

    fn a_stored_key_with_spaces_is_the_files_trimmed_one(w: &Warehouse) {
        for engine in ENGINES {
            let w = &w.another();
            w.stores("");
            for first in [0, 600] {
                w.before(&format!(
                    "code{}",
                    (first..first + 600)
                        .map(|n| format!("\nF{n}"))
                        .collect::<String>()
                ));
            }
            w.execute("create index $by_code on $dim (code)");
            w.before("code | region | starts \n ' S1 ' | North | 2020-01-01");
            w.write_stores(&[" S1 ,,,West"]);
            w.run(&["dim.toml", "--as-of", TODAY, "--engine", engine])
                .gives("historical 1");
            w.holds(
                "$dim where region is not null",
                "code | ends \n ' S1 ' | 2025-03-10 \n ' S1 ' | NULL",
            );
        }
    }

    fn a_key_that_excel_has_rounded_is_rejected(w: &Warehouse) {
        for way in WAYS {
            let w = &w.another();
            w.stores("");
            w.stage_stores("code \n 1.2E+11");
            w.assert_refused(way, &["rejected"]);
            w.stage_stores("code \n AE+11 \n 12E3");
            w.load_by(way, &[]).unwrap();
        }
    }

    fn a_trigger_that_alters_a_compared_value_rolls_the_load_back(w: &Warehouse) {
        for way in WAYS {
            let w = &w.another();
            w.stores("");
            shout(w, "region");
            w.stage_stores("code | region \n S1 | north");
            w.assert_refused(way, &["trigger", "shout"]);
            w.stage_stores("code | region \n S1 | NORTH");
            w.load_by(way, &[]).unwrap();
        }
    }

    fn a_corrected_output_file_loads_back_without_its_guards(w: &Warehouse) {
        w.stores("");
        w.write_stores(&["-A1,never,=Mia,'Tis"]);
        w.run(&["dim.toml", "--outputs", "out"])
            .refuses("rejected 1");
        w.write(
            "source.csv",
            w.read("out/dim/rejected.csv").replacen("never", "", 1),
        );
        w.run(&["dim.toml"]).gives("new 1");
        assert_eq!(
            w.query("select code, manager, region from $dim"),
            [["-A1", "=Mia", "'Tis"].map(|text| Some(text.to_string()))]
        );
    }
);

tests_on!([sqlite, postgres]
    fn a_trigger_that_alters_the_key_rolls_the_load_back(w: &Warehouse) {
        w.stores("");
        shout(w, "code");
        w.stage_stores("code \n b");
        for way in WAYS {
            w.assert_refused(way, &["trigger", "shout"]);
        }
        w.call(&["run", "dim.toml", "--json"]).exits(3).says(&["code = \"b\""]);
    }
);

tests_on!([postgres]
    fn a_sequence_that_lags_gives_no_key_twice(w: &Warehouse) {
        w.create("$dim", "id serial, code text");
        w.configure("columns.code = 'key'");
        w.before("id | code \n 1 | S1 \n 2 | S2 \n 3 | S3");
        w.stage_stores("code \n S4");
        for way in WAYS {
            w.assert_refused(way, &["surrogate key", "twice"]);
        }
        w.before("id | code \n 1 | S5");
        w.call(&["check", "dim.toml", "--json"]).exits(1).says(&["2 members with a surrogate key that another row has"]);
    }

    fn a_sequence_that_numbers_something_else_is_no_surrogate_key(w: &Warehouse) {
        w.create("$dim", "code text, ticket serial");
        w.configure("columns.code = 'key'");
        w.write("facts.csv", "code\nS1\n");
        w.call(&["keys", "dim.toml", "--facts", "facts.csv", "--out", "o.csv", "--json"]).exits(2).says(&["surrogate_key"]);
    }
);
