//! `dimwiz keys`.

use std::fs;

use crate::harness::{Outcome, TODAY, Warehouse};

/// Held to what every call promises: a failure leaves the table and the folder as they were.
#[track_caller]
fn call(w: &Warehouse, flags: &[&str]) -> Outcome {
    let files = || {
        let mut names: Vec<_> = fs::read_dir(w.path(""))
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .collect();
        names.sort();
        (names, fs::read(w.path("out.csv")).ok())
    };
    let before = (w.snapshot(), files());
    let outcome = w
        .command(&[&["keys", "dim.toml", "--json"], flags].concat())
        .env("TZ", "UTC")
        .output()
        .unwrap();
    let outcome = Outcome::from(outcome);
    assert!(
        outcome.status == Some(0) || (w.snapshot(), files()) == before,
        "a failure wrote{outcome}"
    );
    outcome
}

#[track_caller]
fn keys(w: &Warehouse, facts: impl AsRef<[u8]>, flags: &str) -> Outcome {
    w.write("facts.csv", facts);
    call(
        w,
        &format!("--facts facts.csv --out out.csv {flags}")
            .split_whitespace()
            .collect::<Vec<_>>(),
    )
}

/// The last column of the file that a successful call wrote.
#[track_caller]
fn given(w: &Warehouse, outcome: &Outcome) -> String {
    outcome.exits(0);
    w.read("out.csv")
        .lines()
        .map(|line| line.rsplit(',').next().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

database_tests!(
    fn a_fact_gets_the_version_of_its_date_or_the_current_one(w: &Warehouse) {
        w.stores_in_use("");
        let facts =
            "code,sold\nS1,2021-12-31 23:59:59.9999\nS1,2022-01-01\nS2,2024-01-01\nS1,2019-01-01\n";
        let dated = keys(w, facts, "--date sold");
        assert_eq!(given(w, &dated), "id 1 2 3 1");
        assert_eq!([&dated.json()["matched"], &dated.json()["early"]], [4, 1]);
        assert!(
            dated
                .stderr
                .contains("first version took that version, first at facts.csv line 5"),
            "{dated}"
        );
        assert_eq!(given(w, &keys(w, facts, "--as store")), "store 2 2 3 2");
    }

    fn a_placeholder_starts_at_its_earliest_fact_and_a_load_fills_it(w: &Warehouse) {
        w.stores_in_use("inferred.detect = 'all-null'\ncolumns.manager = { role = 'changing', placeholder = '?' }");
        let facts = "code,sold\nS2,2024-01-01\nS7,2024-05-01\nS1,2024-01-01\nS8,2024-06-01\nS7,2024-02-01\n";
        keys(w, facts, "--date sold")
            .exits(1)
            .says(&["line 3", "S7", "3 of 5 facts", "--infer"]);
        keys(w, format!("{facts}S9,never\n"), "--date sold --infer")
            .exits(1)
            .says(&["line 7", "never"]);
        let outcome = keys(w, facts, "--date sold --infer");
        assert_eq!(given(w, &outcome), "id 3 4 2 5 4");
        assert_eq!(
            [&outcome.json()["inferred"], &outcome.json()["placeholders"]],
            [3, 2]
        );
        w.load_stores(TODAY, &["S7,2024-01-15,Ida,West"])
            .gives("inferred 1");
        w.holds(
            "$dim where id > 3",
            "id | code | manager | starts     | ends
             4  | S7   | Ida     | 2024-02-01 | NULL
             5  | S8   | ?       | 2024-06-01 | NULL",
        );
    }

    fn facts_come_from_a_query_and_placeholders_join_the_slice(w: &Warehouse) {
        w.create(
            "$dim",
            "id int not null, code int not null, origin varchar(3), region varchar(9), starts date, ends date",
        );
        w.configure(
            "columns = { code = 'key', region = 'historical' }
             dimension = { surrogate_key = 'id', slice = { origin = 'CRM' } }
             inferred.detect = 'all-null'
             history = { start = 'starts', end = 'ends', first_start = 2000-01-01 }",
        );
        w.before(
            "id | code | origin | region | starts
             10 | 1    | CRM    | North  | 2000-01-01
             11 | 2    | ERP    | South  | 2000-01-01",
        );
        w.create("$sale", "n int, store varchar(5), sold date");
        w.fill(
            "$sale",
            "n | store | sold\n1 | 001 | 2024-01-01\n2 | 2 | 1999-01-01\n3 | NULL | 2024-01-01\n4 | 9 | NULL",
        );
        let query = w.expand("select * from $sale where n <= @LAST order by n");
        let flags =
            "--out out.csv --key store --date sold --infer --unknown -1 --set LAST=3 --facts-query";
        let outcome = call(w, &flags.split(' ').chain([&*query]).collect::<Vec<_>>());
        assert_eq!(outcome.exits(0).json()["early"], 1);
        assert_eq!(
            w.read("out.csv"),
            "n,store,sold,id\n1,001,2024-01-01,10\n2,2,1999-01-01,12\n3,,2024-01-01,-1\n"
        );
        w.holds(
            "$dim where id > 11",
            "id | code | origin | starts\n12 | 2 | CRM | 2000-01-01",
        );
    }

    fn inclusive_ends_leave_no_gap_and_a_real_gap_is_named(w: &Warehouse) {
        w.stores_with(
            "starts date, ends date",
            "history = { start = 'starts', end = 'ends', end_gap = '1 day', open_end = 9999-12-31 }",
        );
        w.before(
            "code | starts     | ends
             S1   | 2020-01-01 | 2020-12-31
             S1   | 2021-01-01 | 2021-06-30
             S1   | 2022-01-01 | 9999-12-31",
        );
        let facts = "code,sold\nS1,2020-12-31 23:00\nS1,20210101\nS1,2021-07-01\nS1,9999-12-31\nS1,\n,2021-01-01\n";
        keys(w, facts, "--date sold").exits(1).says(&[
            "line 4",
            "gap from 2021-07-01 to 2022-01-01",
            "sold is NULL",
        ]);
        assert_eq!(
            given(w, &keys(w, facts, "--date sold --unknown -1")),
            "id 1 2 -1 3 -1 -1"
        );
    }
);

tests_on!([sqlite, postgres]
    fn only_inferring_waits_for_the_lock(w: &Warehouse) {
        w.stores_in_use("inferred.detect = 'all-null'\ndimension.lock_timeout = 0");
        w.write("facts.csv", "code\nS1\n");
        let keys = |more: &[&str]| w.call(&[&["keys", "dim.toml", "--facts", "facts.csv", "--out", "out.csv"], more].concat());
        w.while_locked(|| {
            keys(&["--infer"]).exits(3);
            assert!(!w.path("out.csv").exists());
            keys(&[]).exits(0);
        });
    }
);

#[test]
fn cells_pass_unaltered_while_keys_are_cleaned() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("source.null = ['n/a']\ninferred.detect = 'all-null'");
    let rows = [
        " S1 ,00123,=x",
        "n/a, a ,\"b,\"\"c\"\"\nd\"",
        "S7,?0,-1",
        "S2,n/a,\"b,\"\"c\"\"\nd\"",
        "S7,,",
    ];
    keys(
        w,
        format!("code,a,b\n{}\n  \n", rows.join("\r\n")),
        "--infer --unknown 0",
    )
    .exits(0);
    let keyed: String = rows
        .iter()
        .zip([2, 0, 4, 3, 4])
        .map(|(row, key)| format!("{row},{key}\n"))
        .collect();
    assert_eq!(w.read("out.csv"), format!("code,a,b,id\n{keyed}"));
    keys(w, "code,a\nS1,\"5\" nail\n", "--unknown 0").exits(0);
    assert_eq!(w.read("out.csv"), "code,a,id\nS1,\"\"\"5\"\" nail\",2\n");
}

#[test]
fn flags_read_an_awkward_file() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    let facts = b"Shop;Sold;Note\nS1;02/01/2021;caf\xe9 1,5\n";
    keys(w, facts, "--key Shop").exits(1).says(&["--encoding"]);
    keys(w, facts, "--encoding latin1")
        .exits(2)
        .says(&["`code`", "--key"]);
    let flags = "--key code=Shop --date sold --encoding latin1 --unknown -1";
    keys(w, facts, flags).exits(1).says(&["--date-order"]);
    keys(w, facts, &format!("{flags} --date-order dmy")).exits(0);
    assert_eq!(
        w.read("out.csv"),
        "Shop,Sold,Note,id\nS1,02/01/2021,\"café 1,5\",1\n"
    );
    assert_eq!(
        given(w, &keys(w, "x~S2\n", "--header note,code --delimiter ~")),
        "id 3"
    );

    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = workbook.add_worksheet().set_name("Sales").unwrap();
    sheet
        .write_row(0, 0, ["code", "amount"])
        .unwrap()
        .write(1, 0, "S2")
        .unwrap()
        .write(1, 1, 1.5)
        .unwrap();
    workbook.save(w.path("facts.xlsx")).unwrap();
    call(
        w,
        &[
            "--facts",
            "facts.xlsx",
            "--sheet",
            "Sales",
            "--out",
            "out.csv",
        ],
    )
    .exits(0);
    assert_eq!(w.read("out.csv"), "code,amount,id\nS2,1.5,3\n");
}

#[test]
fn a_composite_key_is_matched_by_its_types_and_collation() {
    let w = &Warehouse::sqlite();
    w.create(
        "$dim",
        "id identity, origin text, code text collate nocase, n int, name text",
    );
    w.configure(
        "columns = { origin = { role = 'key', value = '${FROM}' }, code = 'key', n = 'key', name = 'changing' }",
    );
    w.before("origin | code | n\nERP | AB | 7\nCRM | AB | 7");
    assert_eq!(
        given(
            w,
            &keys(
                w,
                "a,b,at\nab,007,2024-01-01\n",
                "--set FROM=CRM --key a,b --date at"
            )
        ),
        "id 2"
    );
    keys(w, "a,b\nab,7\n", "--set FROM=CRM --key a")
        .exits(2)
        .says(&["code, n"]);
    keys(w, "code,b\nab,x\n", "--set FROM=CRM --key n=b")
        .exits(1)
        .says(&["line 2", "\"x\""]);
}

#[test]
fn a_zoned_fact_is_put_on_the_clock_of_the_config() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("history.clock = 'utc'");
    let facts = "code,sold\nS1,2022-01-01T00:30:00+01:00\nS1,2021-12-31T23:30:00-01:00\n";
    assert_eq!(given(w, &keys(w, facts, "--date sold")), "id 1 2");
}

#[test]
fn broken_history_is_refused_only_where_a_fact_meets_it() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("inferred.detect = 'all-null'");
    w.before(
        "code | starts     | ends
         S2   | 2021-01-01 | NULL
         S3   | 2020-01-01 | 2022-01-01
         S3   | 2021-01-01 | NULL
         S4   | 2020-01-01 | 2021-01-01",
    );
    assert_eq!(given(w, &keys(w, "code\nS1\nS3\n", "")), "id 2 6");
    keys(w, "code\nS2\n", "--unknown -1")
        .exits(1)
        .says(&["2 current versions", "dimwiz check"]);
    keys(w, "code,at\nS3,2021-06-01\n", "--date at")
        .exits(1)
        .says(&["overlap"]);
    keys(w, "code\nS4\n", "--infer")
        .exits(1)
        .says(&["no current version"]);
}

#[test]
fn a_wrong_call_destroys_nothing() {
    let w = &Warehouse::sqlite();
    w.stores_with("live boolean", "history.flag = 'live'");
    w.before("code | live\nS1 | 0\nS1 | 1");
    assert_eq!(given(w, &keys(w, "code\nS1\n", "")), "id 2");
    keys(w, "code,at\nS1,2024-01-01\n", "--date at")
        .exits(2)
        .says(&["history.start"]);
    keys(w, "code\nS1\n", "--infer")
        .exits(2)
        .says(&["inferred.detect"]);
    keys(w, "code,ID\nS1,5\n", "")
        .exits(2)
        .says(&["`ID`", "--as"]);
    let database = w.connection().replace("sqlite:", "");
    for out in [
        "./facts.csv",
        "dim.toml",
        &database,
        ".",
        "absent/out.csv",
        "out.xlsx",
    ] {
        call(w, &["--facts", "facts.csv", "--as", "store", "--out", out]).exits(2);
    }
    assert_eq!(w.read("facts.csv"), "code,ID\nS1,5\n");
}

#[test]
fn the_customer_example_totals_sales_by_where_the_customer_was() {
    let w = &Warehouse::sqlite();
    w.execute(include_str!("../../assets/examples/customer/setup.sql"));
    w.write(
        "dim.toml",
        include_str!("../../assets/examples/customer/customer.toml"),
    );
    w.configure("dimension.connection = '${WAREHOUSE}'");
    let customers = include_str!("../../assets/examples/customer/customers.csv");
    w.write("customers.csv", customers);
    w.run(&["dim.toml"]).gives("historical 1, unchanged 1");
    let flags = [
        "--facts-query",
        "SELECT * FROM StagedSale",
        "--date",
        "SoldOn",
        "--infer",
        "--out",
        "out.csv",
    ];
    let keyed = given(w, &call(w, &flags));
    w.write(
        "customers.csv",
        format!("{customers}C3,Sample Garage,garage@example.com,Leuven\n"),
    );
    w.run(&["dim.toml"]).gives("inferred 1, unchanged 2");

    w.execute("alter table StagedSale add CustomerKey int");
    for (sale, key) in keyed.split(' ').enumerate().skip(1) {
        w.execute(&format!(
            "update StagedSale set CustomerKey = {key} where SaleNo = {sale}"
        ));
    }
    w.holds(
        "(select Location, Email, printf('%.2f', sum(Amount)) as Total
          from StagedSale join DimCustomer using (CustomerKey) group by 1)",
        "Location | Email               | Total
         Antwerp  | orders@example.com  | 12.75
         Brussels | orders@example.com  | 18.25
         Ghent    | florist@example.com | 3.00
         Leuven   | garage@example.com  | 4.50",
    );
}

#[test]
fn the_output_never_replaces_the_env_file() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    w.write("out.csv", "PW=secret\n");
    keys(w, "code\nS1\n", "--env-file out.csv")
        .exits(2)
        .says(&["--env-file"]);
    assert_eq!(w.read("out.csv"), "PW=secret\n");
}

#[test]
fn the_facts_settle_their_date_order_and_messages_name_flags() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    keys(w, "code,day\nS1,01/02/2022\nS1,25/12/2021\n", "--date day").exits(0);
    assert_eq!(
        w.read("out.csv"),
        "code,day,id\nS1,01/02/2022,2\nS1,25/12/2021,1\n"
    );
    keys(w, "code,day\nS1,25/12/21\n", "--date day")
        .exits(1)
        .says(&["--first-year"]);
    keys(w, "code,day\nS1,25/12/21\n", "--date day --first-year 1950").exits(0);
}
