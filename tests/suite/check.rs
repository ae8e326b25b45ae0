//! `dimwiz check`, and the SQL that it offers.

use crate::harness::{Outcome, TODAY, Warehouse};

fn check(w: &Warehouse, flags: &[&str]) -> Outcome {
    w.call(&[&["check", "dim.toml"], flags].concat())
}

/// Each finding's kind and keys.
fn found(outcome: &Outcome, list: &str) -> Vec<String> {
    let line = |finding: &serde_json::Value| {
        let keys = finding["keys"]
            .as_array()
            .unwrap()
            .iter()
            .map(|key| key.as_str().unwrap());
        let mut codes: Vec<&str> = keys.map(|key| key.split('"').nth(1).unwrap()).collect();
        codes.sort_unstable();
        format!("{} {}", finding["kind"].as_str().unwrap(), codes.join(" "))
            .trim()
            .to_string()
    };
    outcome.json()[list]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

fn repair(w: &Warehouse) -> String {
    let before = w.snapshot();
    let script = check(w, &["--repair-sql"]).stdout;
    assert_eq!(w.snapshot(), before, "the check wrote");
    w.execute(&script);
    script
}

fn flagged_stores(w: &Warehouse) {
    w.stores_with(
        "starts timestamp, ends timestamp, status varchar(7)",
        "history = { start = 'starts', end = 'ends', flag = 'status', expired_value = { null = true } }",
    );
    w.write_stores(&[]);
}

database_tests!(
    fn untidiness_is_a_note_and_the_offered_index_ends_its_note(w: &Warehouse) {
        w.stores("inferred.detect = 'all-null'");
        w.before(
            "code | region | starts     | ends
             GAP  | North  | 2020-01-01 | 2021-01-01
             GAP  | East   | 2022-01-01 | NULL
             GONE | South  | 2020-01-01 | 2021-01-01
             STUB | NULL   | 2020-01-01 | NULL",
        );
        let outcome = check(w, &["--json"]);
        let notes = [
            "gap GAP",
            "no-current GONE",
            "placeholder STUB",
            "missing-index",
            "source",
        ];
        assert_eq!(found(outcome.exits(0), "notes"), notes);
        assert_eq!(
            [&outcome.json()["rows"], &outcome.json()["members"]],
            [4, 3]
        );
        repair(w);
        w.write_stores(&[]);
        assert_eq!(found(check(w, &["--json"]).exits(0), "notes"), notes[..3]);
    }

    fn the_repair_makes_the_check_pass(w: &Warehouse) {
        flagged_stores(w);
        w.before(
            "code | starts     | ends       | status
             TWO  | 2020-01-01 | NULL       | Current
             TWO  | 2021-01-01 | NULL       | Current
             LAP  | 2020-01-01 | 2022-01-01 | NULL
             LAP  | 2021-01-01 | NULL       | Current
             BACK | 2020-01-01 | 2019-01-01 | NULL
             BACK | 2021-01-01 | NULL       | Current
             FLAG | 2020-01-01 | NULL       | NULL
             FLAG | 2021-01-01 | NULL       | Current",
        );
        let outcome = check(w, &["--json"]);
        let faults = [
            "several-current TWO",
            "overlap FLAG LAP TWO",
            "ends-before-start BACK",
            "flag-disagrees FLAG",
        ];
        assert_eq!(
            found(outcome.exits(1).says(&["TWO", "--repair-sql"]), "faults"),
            faults
        );
        repair(w);
        check(w, &[]).exits(0);
        let expired = ["TWO", "LAP", "BACK", "FLAG"]
            .map(|code| format!("\n {code} | 2021-01-01"))
            .concat();
        w.holds(
            "$dim where status is null",
            &format!("code | ends {expired}"),
        );
    }

    fn a_table_without_a_surrogate_key_is_repaired_within_its_slice_and_end_gap(w: &Warehouse) {
        w.create(
            "$dim",
            "shop varchar(4), code varchar(8), starts date, ends date",
        );
        w.configure(
            "columns.code = 'key' \n dimension.slice.shop = 'A'
             history = { start = 'starts', end = 'ends', open_end = 9999-12-31, end_gap = '1 day' }",
        );
        w.before(
            "shop | code | starts     | ends
             A    | O'k  | 2020-01-01 | 9999-12-31
             A    | O'k  | 2021-01-01 | 9999-12-31
             B    | O'k  | 2020-01-01 | 9999-12-31",
        );
        repair(w);
        w.after("shop | ends \n A | 2020-12-31 \n A | 9999-12-31 \n B | 9999-12-31");
        check(w, &[]).exits(0);
    }

    // As in AdventureWorks' DimProduct: every expired row ends before it starts, and some members
    // have no current one.
    fn what_is_not_clear_is_named_and_left_and_a_load_survives_it(w: &Warehouse) {
        flagged_stores(w);
        w.before(
            "code | region | starts     | ends       | status
             S1   | North  | 2011-07-01 | 2007-12-28 | NULL
             S1   | East   | 2012-07-01 | NULL       | Current
             S2   | South  | 2011-07-01 | 2007-12-28 | NULL
             S2   | West   | 2012-07-01 | 2008-12-27 | NULL
             S3   | West   | 2012-07-01 | 2008-12-27 | NULL",
        );
        let words = check(w, &[]);
        assert!(
            words
                .exits(1)
                .stdout
                .contains("fault: 3 members with a version that ends before it starts"),
            "{words}"
        );
        let script = repair(w);
        assert_eq!(
            [
                script.matches("UPDATE").count(),
                script.matches("not clear").count()
            ],
            [2, 2],
            "{script}"
        );
        let outcome = check(w, &["--json"]);
        assert_eq!(
            found(outcome.exits(1), "faults"),
            ["ends-before-start S2 S3"]
        );
        assert_eq!(found(&outcome, "notes"), ["no-current S2 S3"]);
        w.load_stores(TODAY, &["S1,,,West"]).gives("historical 1");
    }
);

#[test]
fn a_config_that_does_not_suit_the_table_exits_2() {
    let w = Warehouse::sqlite();
    w.stores("columns.regoin = 'changing'");
    check(&w, &["--json"]).exits(2).says(&["regoin", "region"]);
}

#[test]
fn a_key_cannot_leave_its_comment_in_the_repair() {
    let w = Warehouse::sqlite();
    w.stores("");
    for start in ["2020-01-01", "2021-01-01"] {
        w.execute(&format!(
            "insert into $dim (code, starts) values ('a' || char(10) || 'b', '{start}')"
        ));
    }
    repair(&w);
    check(&w, &[]).exits(0);
}
