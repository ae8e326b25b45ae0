//! A file with so many members that the dimension is fetched while it is still being read.

use crate::harness::{Outcome, STORES_HEADER, TODAY, Warehouse};

const MEMBERS: usize = 210_000;

/// `last` follows rows for as many new stores.
fn run_large(w: &Warehouse, last: &[u8], flags: &[&str]) -> Outcome {
    let rows: String = (0..MEMBERS).map(|n| format!("N{n},,,\n")).collect();
    w.write(
        "source.csv",
        [format!("{STORES_HEADER}\n{rows}").as_bytes(), last].concat(),
    );
    w.call(&[&["run", "dim.toml", "--json", "--as-of", TODAY], flags].concat())
}

database_tests!(
    fn versions_that_arrive_before_their_source_rows_are_matched(w: &Warehouse) {
        w.stores_in_use("");
        let outcome = run_large(w, b"S2,2010-09-15,Raj,South\nS1,2001-05-01,Mia,West", &[]);
        outcome.gives(&format!("new {MEMBERS}, historical 1, unchanged 1"));
        w.holds(
            "$dim where code like 'S%'",
            "code | region | ends
             S1   | North  | 2022-01-01
             S1   | East   | 2025-03-10
             S1   | West   | NULL
             S2   | South  | NULL",
        );
    }

    fn an_undo_of_many_members_puts_each_back(w: &Warehouse) {
        w.stores("");
        w.execute("create index $by_code on $dim (code)");
        let load = |region: &str, at: &str| {
            let rows: String = (0..12_000).map(|n| format!("N{n},,,{region}\n")).collect();
            w.write("source.csv", format!("{STORES_HEADER}\n{rows}"));
            w.call(&["run", "dim.toml", "--as-of", at]).exits(0);
        };
        load("North", "2020-01-01");
        load("South", TODAY);
        w.call(&["undo", "dim.toml", "--yes"]).exits(0);
        w.holds(
            "(select region, ends, count(*) as members from $dim group by region, ends) as q",
            "region | ends | members \n North | NULL | 12000",
        );
    }

    fn a_fault_at_the_end_of_the_file_is_the_one_reported(w: &Warehouse) {
        w.stores_in_use("");
        run_large(w, b"S3,,\xff,", &[])
            .exits(1)
            .says(&[&format!("line {}", MEMBERS + 2), "UTF-8"]);
    }
);

#[test]
fn a_fault_in_the_dimension_is_not_taken_for_its_end() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    w.execute("update $dim set manager = cast(x'ff' as text) where code = 'S2'");
    run_large(w, b"", &["--dry-run"])
        .exits(1)
        .says(&["manager", "not UTF-8"]);
}

/// Several connections share the pass over such a table, by its ids.
#[test]
fn every_version_of_a_large_table_is_read_however_its_ids_are_spread() {
    const STORED: usize = 60_000;
    for id in [
        "n + 100",
        "(n + 100) * 1000003",
        "n * n * n - 50000000000000",
    ] {
        let w = &Warehouse::sqlite();
        w.stores("missing.action = 'expire'");
        // Each of the members has three expired versions, and then its current one.
        w.execute(&format!(
            "with recursive counted (n) as (select 0 union all select n + 1 from counted where n < 4 * {STORED} - 1)
             insert into $dim (rowid, code, region, starts, ends)
             select {id}, 'N' || (n % {STORED}), 'R' || (n / {STORED}), (2020 + n / {STORED}) || '-01-01',
                    case when n < 3 * {STORED} then (2021 + n / {STORED}) || '-01-01' end
             from counted"
        ));
        let region = |n| if n % 1_000 == 0 { "R4" } else { "R3" };
        let rows: String = (1..STORED)
            .map(|n| format!("N{n},,,{}\n", region(n)))
            .collect();
        w.write("source.csv", format!("{STORES_HEADER}\n{rows}"));
        w.call(&["run", "dim.toml", "--json", "--as-of", TODAY])
            .gives(&format!("historical 59, unchanged {}", STORED - 60))
            .reports("missing", 1);
    }
}
