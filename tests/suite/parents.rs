//! Parent and child in one table.

use crate::harness::{Outcome, TODAY, Warehouse};

const JOINED: &str = "$dim child left join $dim parent on parent.id = child.boss_id";

/// The parent column has a foreign key.
fn staff(w: &Warehouse, settings: &str) {
    w.create(
        "$dim",
        "id identity, code varchar(8) not null, boss varchar(8), grade int, boss_id int references $dim (id), live boolean",
    );
    w.configure(
        "columns = { code = 'key', boss = 'changing', grade = 'historical' } \n history.flag = 'live'
         parent = { key = 'boss_id', business_key = ['boss'] }",
    );
    w.configure(settings);
}

/// A is the top, and B has an expired and a current version under A.
fn staff_in_use(w: &Warehouse, settings: &str) {
    staff(w, settings);
    w.before("code | grade | live \n A | 1 | 1");
    w.before("code | boss | grade | boss_id | live \n B | A | 1 | 1 | 0 \n B | A | 2 | 1 | 1");
}

#[track_caller]
fn load(w: &Warehouse, rows: &str) -> Outcome {
    w.load(TODAY, &format!("code,boss,grade\n{rows}"))
}

#[track_caller]
fn repointed(outcome: &Outcome) -> u64 {
    outcome.json()["loads"][0]["repointed"].as_u64().unwrap()
}

database_tests!(
    fn children_may_come_before_parents_that_the_same_load_adds(w: &Warehouse) {
        staff(w, "");
        assert_eq!(
            repointed(load(w, "C,B,1 \n B,A,1 \n A,,1").gives("new 3")),
            0
        );
        w.holds(
            JOINED,
            "child.code | parent.code \n A | NULL \n B | A \n C | B",
        );
    }

    fn children_stay_with_their_parents_old_version(w: &Warehouse) {
        staff_in_use(w, "");
        assert_eq!(
            repointed(load(w, "A,,2 \n B,A,2 \n C,A,1").gives("unchanged 1, new 1, historical 1")),
            0
        );
        w.holds(
            JOINED,
            "child.code | parent.grade \n A | NULL \n A | NULL \n B | 1 \n B | 1 \n C | 2",
        );
    }

    fn with_follow_current_children_move_on_though_the_source_lacks_them(w: &Warehouse) {
        staff_in_use(w, "parent.follow = true");
        assert_eq!(repointed(load(w, "A,,2").gives("historical 1")), 1);
        w.holds(
            &format!("{JOINED} where child.code = 'B'"),
            "child.live | parent.grade \n 0 | 1 \n 1 | 2",
        );
    }

    fn a_change_of_parent_repoints_only_the_current_version(w: &Warehouse) {
        staff_in_use(w, "changing.all_versions = true");
        assert_eq!(
            repointed(load(w, "B,Z,2 \n Z,,1").gives("new 1, changing 1")),
            1
        );
        w.holds(
            &format!("{JOINED} where child.code = 'B'"),
            "child.live | parent.code \n 0 | A \n 1 | Z",
        );
        load(w, "B,,2").gives("changing 1");
        w.holds(
            "$dim where code = 'B'",
            "live | boss_id \n 0 | 1 \n 1 | NULL",
        );
    }

    fn an_unknown_parent_is_null_and_a_warning_until_it_arrives(w: &Warehouse) {
        staff(w, "");
        let outcome = load(w, "B,Zed,1");
        assert!(
            outcome
                .gives("new 1")
                .warnings()
                .iter()
                .any(|warning| warning.contains("Zed")),
            "{outcome}"
        );
        w.after("boss_id \n NULL");
        assert_eq!(
            repointed(load(w, "B,Zed,1 \n Zed,,1").gives("unchanged 1, new 1")),
            1
        );
        w.after("code | boss_id \n B | 2 \n Zed | NULL");
    }

    fn a_cycle_fails_the_load_also_through_stored_members(w: &Warehouse) {
        staff_in_use(w, "");
        load(w, "A,B,1").exits(1).says(&["cycle", "A", "B"]);
        load(w, "C,C,1").exits(1).says(&["cycle"]);
    }

    fn a_composite_key_links_under_numbered_surrogate_keys(w: &Warehouse) {
        w.create("$dim", "id int primary key, firm int, code varchar(8), boss_firm int, boss varchar(8), boss_id int");
        w.configure(
            "dimension.surrogate_key = 'id' \n parent = { key = 'boss_id', business_key = ['boss_firm', 'boss'] }
             columns = { firm = 'key', code = 'key', boss_firm = 'changing', boss = 'changing' }",
        );
        w.load(
            TODAY,
            "firm,code,boss_firm,boss \n 1,B,2,A \n 1,A,, \n 2,A,1,A",
        )
        .gives("new 3");
        w.after("id | boss_id \n 1 | 3 \n 2 | NULL \n 3 | 2");
    }
);

#[test]
fn a_link_that_cannot_work_is_a_config_error() {
    let w = Warehouse::sqlite();
    staff(&w, "");
    for (parent, said) in [
        (
            "key = 'boss_id', business_key = ['boss', 'grade']",
            "the business key has 1",
        ),
        ("key = 'boss_id', business_key = ['bos']", "`bos`"),
        ("key = 'grade', business_key = ['boss']", "grade"),
    ] {
        w.configure(&format!("parent = {{ {parent} }}"));
        load(&w, "A,,1").exits(2).says(&[said]);
    }
}

#[test]
fn the_text_report_counts_repointed_versions() {
    let w = Warehouse::sqlite();
    staff_in_use(&w, "parent.follow = true");
    w.write("source.csv", "code,boss,grade\nA,,2\n");
    let outcome = w.call(&["run", "dim.toml"]);
    assert!(
        outcome.exits(0).stdout.contains("1 version repointed"),
        "{outcome}"
    );
}
