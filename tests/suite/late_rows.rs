//! Dated rows from before a member's current version.

use crate::harness::Warehouse;

/// S1 was in the North in 2020 and 2021, closed in 2022, and has been in the East since.
fn store_with_a_gap(w: &Warehouse, settings: &str) {
    w.dated_stores(settings);
    w.before(
        "code | opened     | manager | region | revision | starts     | ends
         S1   | 2001-05-01 | Mia     | North  | 1        | 2020-01-01 | 2022-01-01
         S1   | 2001-05-01 | Raj     | East   | 2        | 2023-01-01 | NULL",
    );
}

fn move_in(year: u32) -> String {
    format!("{year}-01-01,,S1,,,R{year}")
}

database_tests!(
    fn a_late_change_cuts_the_version_of_its_time_short(w: &Warehouse) {
        store_with_a_gap(w, "");
        w.load_feed(&["2021-01-01,,S1,2001-05-01,Tom,West"])
            .gives("historical 1")
            .reports("late", 1)
            .warns("late.csv");
        w.after(
            "id | manager | region | revision | starts     | ends
             1  | Mia     | North  | 1        | 2020-01-01 | 2021-01-01
             3  | Tom     | West   | 2        | 2021-01-01 | 2022-01-01
             2  | Raj     | East   | 3        | 2023-01-01 | NULL",
        );
    }

    fn in_a_gap_or_before_the_first_version_it_runs_to_the_next_start(w: &Warehouse) {
        store_with_a_gap(w, "");
        w.load_feed(&[
            "2022-06-01,,S1,2001-05-01,Raj,East",
            "2019-01-01,,S1,2001-05-01,Tom,West",
        ])
        .gives("historical 2")
        .reports("late", 2);
        w.after(
            "region | revision | starts     | ends
             West   | 1        | 2019-01-01 | 2020-01-01
             North  | 2        | 2020-01-01 | 2022-01-01
             East   | 3        | 2022-06-01 | 2023-01-01
             East   | 4        | 2023-01-01 | NULL",
        );
    }

    fn at_the_start_of_a_version_it_corrects_it_in_place(w: &Warehouse) {
        store_with_a_gap(w, "source.holds = 'changes'");
        w.load_feed(&["2020-01-01,,S1,2001-05-01,Tom,West"])
            .gives("historical 1")
            .reports("late", 1);
        w.after("id | manager | region \n 1 | Tom | West \n 2 | Raj | East");
    }

    fn with_the_historical_values_of_its_time_it_is_unchanged(w: &Warehouse) {
        store_with_a_gap(w, "changing.all_versions = true");
        w.load_feed(&["2021-01-01,,S1,2001-05-01,Tom,North"])
            .gives("unchanged 1")
            .reports("late", 0);
        w.after("manager | region \n Mia | North \n Raj | East");
    }

    fn with_all_versions_it_takes_the_newest_changing_values(w: &Warehouse) {
        store_with_a_gap(w, "changing.all_versions = true");
        w.load_feed(&["2021-01-01,,S1,2001-05-01,Tom,West"])
            .gives("historical 1");
        w.after("manager | region \n Mia | North \n Raj | West \n Raj | East");
    }

    fn it_obeys_fixed_on_change(w: &Warehouse) {
        store_with_a_gap(w, "");
        let rows = [
            "2021-01-01,,S1,1999-09-09,Mia,West",
            "2022-06-01,,S1,1999-09-09,Mia,South",
        ];
        w.load_feed(&rows).refuses("fixed 2");
        w.configure("fixed.on_change = 'skip-row'");
        w.load_feed(&rows).gives("fixed 2").reports("rows_added", 0);
        w.configure("fixed.on_change = 'keep'");
        w.load_feed(&rows).gives("historical 2");
        w.after(
            "opened | region \n 2001-05-01 | North \n 2001-05-01 | West \n 2001-05-01 | South \n 2001-05-01 | East",
        );
    }

    fn a_late_deletion_leaves_the_current_version_alone(w: &Warehouse) {
        store_with_a_gap(w, "");
        w.load_feed(&["2021-01-01,DELETE,S1,,,", "2022-06-01,DELETE,S1,,,"])
            .gives("historical 1, unchanged 1")
            .reports("late", 1);
        w.after("region | ends \n North | 2021-01-01 \n East | NULL");
    }

    fn it_does_not_revive_a_member_without_a_current_version(w: &Warehouse) {
        w.dated_stores("history.end_gap = '1 day'");
        w.before(
            "code | region | revision | starts | ends \n S1 | North | 1 | 2020-01-01 | 2021-12-31",
        );
        w.load_feed(&["2021-12-31,,S1,,,West"])
            .gives("historical 1");
        w.after("region | starts | ends \n North | 2020-01-01 | 2021-12-30 \n West | 2021-12-31 | 2021-12-31");
    }

    fn a_long_history_takes_late_rows_explains_each_and_is_undone(w: &Warehouse) {
        w.dated_stores("");
        let empty = w.snapshot();
        let even: Vec<String> = (1940..=2020).step_by(2).map(move_in).collect();
        let odd: Vec<String> = (1941..2020).step_by(2).map(move_in).collect();
        w.load_feed(&even.iter().map(String::as_str).collect::<Vec<_>>())
            .exits(0);
        let before = w.snapshot();

        w.write_feed(&odd.iter().map(String::as_str).collect::<Vec<_>>());
        w.call(&["run", "dim.toml", "--json", "--outputs", "out"])
            .gives("historical 40");
        let mut drawing = String::from("region | revision | starts | ends");
        for year in 1940..2020 {
            let (revision, next) = (year - 1939, year + 1);
            drawing += &format!("\n R{year} | {revision} | {year}-01-01 | {next}-01-01");
        }
        w.after(&(drawing + "\n R2020 | 81 | 2020-01-01 | NULL"));
        assert!(
            w.read("out/dim/late.csv")
                .ends_with("S1,2019-01-01,2020-01-01,40,41\n")
        );
        let explained = w.read("out/dim/historical.csv");
        assert!(explained.lines().last().unwrap().contains("R2018"));

        w.undo(&[]).exits(0);
        assert_eq!(w.snapshot(), before);
        w.undo(&[]).exits(0);
        assert_eq!(w.snapshot(), empty);
    }

    fn unique_indexes_hold_while_versions_are_renumbered(w: &Warehouse) {
        w.dated_stores("history.open_end = 9999-12-31");
        w.execute("create unique index $by_number on $dim (code, revision)");
        w.execute("create unique index $by_end on $dim (code, ends)");
        w.load_feed(&[
            "2020-01-01,,S1,,,North",
            "2022-01-01,,S1,,,East",
            "2023-01-01,,S1,,,South",
        ])
        .exits(0);
        w.load_feed(&["2019-01-01,,S1,,,West"])
            .gives("historical 1");
        w.load_feed(&["2021-01-01,,S1,,,West"])
            .gives("historical 1");
        w.after("region | revision \n West | 1 \n North | 2 \n West | 3 \n East | 4 \n South | 5");
    }
);

#[test]
fn late_csv_lists_each_period_with_the_key_that_its_facts_hold() {
    let w = Warehouse::sqlite();
    store_with_a_gap(&w, "");
    w.write_feed(&[
        "2021-01-01,,S1,2001-05-01,Tom,West",
        "2022-06-01,,S1,2001-05-01,Tom,West",
    ]);
    w.call(&["run", "dim.toml", "--json", "--outputs", "out"])
        .gives("historical 2");
    assert_eq!(
        w.read("out/dim/late.csv"),
        "code,from,until,surrogate_key,line\nS1,2021-01-01,2022-01-01,1,2\nS1,2022-06-01,2023-01-01,,3\n"
    );
}

database_tests!(
    fn many_versions_of_one_member_are_told_apart_without_a_surrogate_key(w: &Warehouse) {
        w.create(
            "$dim",
            "code varchar(8) not null, region varchar(12), starts timestamp, ends timestamp",
        );
        w.configure(
            "columns = { code = 'key', region = 'historical' }
             history = { start = 'starts', end = 'ends', effective = 'changed' }
             source.holds = 'changes'",
        );
        let load = |first: u32| {
            let minutes = (first..300).step_by(2);
            let rows = minutes.map(|n| format!("S1,R{n},2024-01-01 {:02}:{:02}\n", n / 60, n % 60));
            w.write(
                "source.csv",
                format!("code,region,changed\n{}", String::from_iter(rows)),
            );
            w.call(&["run", "dim.toml"]).exits(0);
        };
        load(0);
        let before = w.snapshot();
        load(1);
        w.holds(
            "(select count(*) as versions, count(distinct ends) as ends from $dim) as q",
            "versions | ends \n 300 | 299",
        );
        w.call(&["undo", "dim.toml", "--yes"]).exits(0);
        assert_eq!(w.snapshot(), before);
    }
);
