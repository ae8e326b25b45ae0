//! The guard against a bad extract, and that it is quiet on good data.

use std::ops::Range;

use crate::harness::{ENGINES, TODAY, WAYS, Warehouse, Way};

/// Drawn rows of `code | manager | region`, in which `#` is the store's number.
fn rows(numbers: Range<usize>, row: &str) -> String {
    numbers
        .map(|number| format!("\n{}", row.replace('#', &number.to_string())))
        .collect()
}

const GOOD: &str = "00s# | Mia | Äng #";

fn stores(like: &Warehouse, stored: &str, source: &str) -> Warehouse {
    let w = like.another();
    w.stores("");
    w.before(&format!("code | manager | region{stored}"));
    w.stage_stores(&format!("code | manager | region{source}"));
    w
}

database_tests!(
    fn each_sign_refuses_the_load_until_it_is_allowed(w: &Warehouse) {
        for (bad, words) in [
            (
                "00s# | NULL | Äng #",
                [
                    "manager would lose its value in 11 of the 21",
                    "\"Mia\" -> NULL",
                ],
            ),
            (
                "00s# | Mia | ÄNG#",
                ["region differs only in case", "-> \"ÄNG"],
            ),
            (
                "s# | Mia | Äng #",
                ["11 of the 21 keys", "for the stored \"00s"],
            ),
        ] {
            for way in WAYS {
                let w = stores(
                    w,
                    &rows(0..30, GOOD),
                    &(rows(0..11, bad) + &rows(11..21, GOOD)),
                );
                w.assert_refused(
                    way,
                    &[
                        if way == Way::Script { &[][..] } else { &words },
                        &["--allow-mass-change"],
                    ]
                    .concat(),
                );
                w.load_by(way, &["--allow-mass-change"]).unwrap();
            }
        }
    }

    fn ten_members_or_half_of_them_may_show_the_signs(w: &Warehouse) {
        for (members, bad) in [(10, 10), (22, 11)] {
            for row in ["00s# | NULL | äng #", "S# | Mia | Äng #"] {
                for way in WAYS {
                    let source = rows(0..bad, row) + &rows(bad..members, GOOD);
                    stores(w, &rows(0..members, GOOD), &source)
                        .load_by(way, &[])
                        .unwrap();
                }
            }
        }
    }

    fn a_first_load_and_a_real_mass_change_pass(w: &Warehouse) {
        for way in WAYS {
            let w = &w.another();
            w.stores("");
            for row in [
                "s# | NULL | NULL",
                "s# | Mia | 9.90",
                "s# | MIA | 10.90",
                "t# | Mia | 10.90",
            ] {
                w.stage_stores(&format!("code | manager | region{}", rows(0..30, row)));
                w.load_by(way, &[]).unwrap();
            }
            w.holds(
                "(select count(*) as n from $dim where region = '10.90') as q",
                "n \n 60",
            );
        }
    }

    fn members_without_a_value_do_not_hide_the_loss(w: &Warehouse) {
        let empty = "00s# | NULL | Äng #";
        for way in WAYS {
            let w = stores(
                w,
                &(rows(0..11, GOOD) + &rows(11..50, empty)),
                &rows(0..50, empty),
            );
            w.assert_refused(way, &["--allow-mass-change"]);
            w.configure("columns.manager = { role = 'changing', default = 'Unknown' }");
            w.assert_refused(way, &["--allow-mass-change"]);
            w.configure("guard.enabled = false");
            w.load_by(way, &[]).unwrap();
        }
    }

    fn a_share_of_changed_members_can_be_set(w: &Warehouse) {
        for way in WAYS {
            let w = stores(w, &rows(0..8, GOOD), &rows(0..3, "00s# | Tom | Äng #"));
            w.configure("guard.max_percent = 37");
            w.assert_refused(way, &["guard.max_percent"]);
            w.configure("guard.max_percent = 37.5");
            w.load_by(way, &[]).unwrap();
        }
    }

    fn a_single_lookalike_key_gets_a_warning_also_in_a_large_table(w: &Warehouse) {
        for engine in ENGINES {
            let w = stores(
                w,
                &rows(0..600, GOOD),
                "\n s7 | Mia | Oslo \n new | Mia | Oslo",
            );
            w.before(&format!("code | manager | region{}", rows(600..1200, GOOD)));
            w.execute("create index $by_code on $dim (code)");
            let outcome = w.run(&["dim.toml", "--as-of", TODAY, "--engine", engine]);
            outcome
                .gives("new 2")
                .warns("1 member added")
                .warns("code = \"s7\" for the stored \"00s7\"");
        }
    }
);

#[test]
fn a_feed_that_empties_a_column_and_fills_it_again_passes() {
    let w = Warehouse::sqlite();
    w.dated_stores("");
    let load = |changes: &[&str]| {
        let rows: String = changes.iter().map(|change| rows(0..12, change)).collect();
        w.load_feed(&rows.lines().skip(1).collect::<Vec<_>>())
    };
    load(&[
        "2020-01-01,,S#,,,North",
        "2021-01-01,,S#,,,",
        "2022-01-01,,S#,,,West",
    ])
    .exits(0);
    load(&["2023-01-01,,S#,,,", "2024-01-01,,S#,,,East"]).exits(0);
    load(&["2020-06-01,,S#,,,NORTH"])
        .exits(1)
        .says(&["region differs only in case"]);
}
