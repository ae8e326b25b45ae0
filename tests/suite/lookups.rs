//! Lookups in tables, queries and files, and defaults and constants.

use serde_json::json;

use crate::harness::{Kind, TODAY, Warehouse};

const BY_TOWN: &str = "table = '$towns', match = { town = 'name' }, take = { region = 'region' }";

/// Shops, whose region these lookups give. Hull is listed twice alike, and Newport in two regions.
fn shops(w: &Warehouse, lookups: &[&str]) {
    w.create(
        "$dim",
        "id identity, code varchar(8) not null, region varchar(12)",
    );
    w.create("$towns", "name varchar(12), zone int, region varchar(12)");
    w.fill(
        "$towns",
        "name    | zone | region
         Hull    | 1    | North
         Hull    | 2    | North
         Newport | 1    | Wales
         Newport | 2    | South
         Truro   | NULL | West
         NULL    | NULL | Nowhere",
    );
    w.configure("columns = { code = 'key', region = 'changing' }");
    look_up(w, lookups);
}

fn look_up(w: &Warehouse, lookups: &[&str]) {
    w.configure(&format!("lookup = [{{ {} }}]", lookups.join(" }, { ")));
}

database_tests!(
    fn a_lookup_fills_only_nulls_and_a_row_with_nothing_to_match_takes_null(w: &Warehouse) {
        shops(w, &[BY_TOWN]);
        let outcome = w.load(
            TODAY,
            "code,town,region \n A,Hull, \n B,Atlantis,Own \n C,,",
        );
        let counts = &outcome.gives("new 3").json()["loads"][0]["lookups"][0];
        assert_eq!(
            *counts,
            json!({ "lookup": w.expand("$towns"), "matched": 1, "unmatched": 0, "passed": 2 })
        );
        w.after("code | region \n A | North \n B | Own \n C | NULL");
    }

    fn no_match_and_matches_that_differ_reject_the_row(w: &Warehouse) {
        shops(w, &[BY_TOWN]);
        w.load(TODAY, "code,town \n A,Hull \n B,Atlantis \n C,Newport")
            .refuses("new 1, rejected 2")
            .says(&["no match", "Atlantis", "several matches", "Newport"]);
    }

    fn first_takes_the_first_row_of_a_query(w: &Warehouse) {
        let query =
            "query = 'select name, region from $towns order by zone desc', multiple = 'first'";
        shops(w, &[&BY_TOWN.replace("table = '$towns'", query)]);
        w.load(TODAY, "code,town \n A,Newport").gives("new 1");
        w.after("region \n South");
    }

    fn a_second_lookup_is_a_fallback_and_the_default_comes_last(w: &Warehouse) {
        let spare = "file = 'spare.csv', match = { town = 'town' }, take = { region = 'area' }, no_match = 'null'";
        shops(w, &[&format!("{BY_TOWN}, no_match = 'null'"), spare]);
        w.write("spare.csv", "town;area\nHull;Wrong\nOban;Highlands\n");
        w.configure("columns.region = { role = 'changing', default = 'NA' }");
        w.load(TODAY, "code,town \n A,Hull \n B,Oban \n C,Atlantis")
            .gives("new 3");
        w.after("code | region \n A | North \n B | Highlands \n C | NA");
    }

    fn values_match_in_the_lookup_columns_type_and_partly_null_matches_nothing(w: &Warehouse) {
        shops(
            w,
            &[&format!(
                "{}, no_match = 'null'",
                BY_TOWN.replace("'name' }", "'name', zone = 'zone' }")
            )],
        );
        w.load(
            TODAY,
            "code,town,zone \n A,Newport,02 \n B,Truro, \n C,Hull,one",
        )
        .gives("new 3");
        w.after("code | region \n A | South \n B | NULL \n C | NULL");
    }

    fn text_matches_by_the_lookup_columns_collation(w: &Warehouse) {
        shops(w, &[BY_TOWN]);
        let (ignores_case, keeps_case) = match w.kind() {
            Kind::Sqlite => ("text collate nocase", "text"),
            Kind::Postgres => {
                w.execute("create collation $ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
                w.afterwards("drop collation $ci cascade");
                ("text collate $ci", "text")
            }
            Kind::SqlServer => (
                "nvarchar(9) collate Latin1_General_CI_AS",
                "nvarchar(9) collate Latin1_General_CS_AS",
            ),
        };
        w.create_native(
            "$names",
            &format!("loose {ignores_case}, exact {keeps_case}, region varchar(9)"),
        );
        w.fill("$names", "loose | exact | region \n Hull | Hull | North");
        for (column, counts) in [("exact", "rejected 1"), ("loose", "new 1")] {
            look_up(
                w,
                &[&BY_TOWN
                    .replace("$towns", "$names")
                    .replace("'name'", &format!("'{column}'"))],
            );
            w.configure("source.max_rejected = 1");
            w.load(TODAY, "code,town \n A,HULL").gives(counts);
        }
    }

    fn a_lookup_reads_another_connection(w: &Warehouse) {
        let home = Warehouse::sqlite();
        shops(w, &[BY_TOWN]);
        shops(
            &home,
            &[&w.expand(&format!("{BY_TOWN}, connection = '${{OTHER}}'"))],
        );
        w.execute("update $towns set region = 'Abroad'");
        home.write("source.csv", "code,town\nA,Hull\n");
        home.run(&["dim.toml", "--set", &format!("OTHER={}", w.connection())])
            .gives("new 1");
        home.after("region \n Abroad");
    }

    fn a_constant_needs_no_source_column_and_takes_variables(w: &Warehouse) {
        w.create(
            "$dim",
            "code varchar(8), origin varchar(12), note varchar(4) not null, batch int",
        );
        w.configure(
            "[columns]
             code = 'key'
             origin = { role = 'changing', value = 'from ${SYSTEM}' }
             note = { role = 'changing', value = '' }
             batch = { role = 'untracked', value = '${BATCH}' }",
        );
        w.write("source.csv", "code,origin\nA,ignored\n");
        w.run(&["dim.toml", "--set", "SYSTEM=CRM", "--set", "BATCH=7"])
            .gives("new 1");
        w.after("origin | note | batch \n from CRM | '' | 7");
        w.run(&["dim.toml", "--set", "SYSTEM=CRM"])
            .exits(2)
            .says(&["BATCH"]);
    }
);

#[test]
fn a_value_from_a_file_is_read_in_that_files_spelling() {
    let w = Warehouse::sqlite();
    w.create("$dim", "code text, rate decimal(6,2), since date");
    w.configure("columns = { code = 'key', rate = 'changing', since = 'changing' }");
    let spelling = "file = 'rates.csv', decimal = ',', date_order = 'dmy'";
    look_up(
        &w,
        &[&format!(
            "{spelling}, match = {{ code = 'code' }}, take = {{ rate = 'rate', since = 'since' }}"
        )],
    );
    w.write(
        "rates.csv",
        "code;rate;since\nA;1,5;03/04/2024\nB;9,9;05/06/2024\n",
    );
    w.load(TODAY, "code,rate \n A, \n B,2.25").gives("new 2");
    w.after("code | rate | since \n A | 1.5 | 2024-04-03 \n B | 2.25 | 2024-06-05");
}

#[test]
fn a_mistake_in_a_lookup_is_a_config_error_that_names_it() {
    let w = Warehouse::sqlite();
    shops(&w, &[BY_TOWN]);
    for (lookup, said) in [
        (
            BY_TOWN.replace("table = '$towns', ", ""),
            "one place to look",
        ),
        (BY_TOWN.replace("town = 'name'", ""), "matches no column"),
        (BY_TOWN.replace("region = 'region'", ""), "takes no column"),
        (BY_TOWN.replace("'name'", "'nmae'"), "nmae"),
        (BY_TOWN.replace("town =", "twon ="), "twon"),
        (
            format!("{BY_TOWN}, no_match = 'infer'"),
            "only a `dimension` lookup",
        ),
        (
            BY_TOWN
                .replace("$towns", "$dim")
                .replace("'name'", "'code'"),
            "by `dimension`",
        ),
    ] {
        look_up(&w, &[&lookup]);
        w.load(TODAY, "code,town \n A,Hull").exits(2).says(&[said]);
    }
}

#[test]
fn the_text_report_shows_the_counts_that_are_not_zero() {
    let w = Warehouse::sqlite();
    shops(&w, &[BY_TOWN]);
    w.write("source.csv", "code,town\nA,Hull\nB,\n");
    let outcome = w.call(&["run", "dim.toml"]);
    assert!(
        outcome
            .exits(0)
            .stdout
            .contains(&w.expand("lookup 1 ($towns): 1 matched, 1 passed by\n")),
        "{outcome}"
    );
    outcome
        .never_shows("placeholder")
        .never_shows("repointed")
        .never_shows("missing")
        .never_shows("late row");
}

#[test]
fn a_long_source_keeps_its_counts_and_line_numbers() {
    let w = &Warehouse::sqlite();
    shops(w, &[BY_TOWN]);
    let town = |n: usize| {
        if n == 13_000 {
            "Atlantis"
        } else {
            ["Hull", "Truro", "Hull", ""][n % 4]
        }
    };
    let rows: String = (0..20_000).map(|n| format!("S{n},{}\n", town(n))).collect();
    let outcome = w.load(TODAY, &format!("code,town\n{rows}"));
    let counts = &outcome
        .refuses("new 19999, rejected 1")
        .says(&["line 13002", "Atlantis"])
        .json()["loads"][0]["lookups"][0];
    assert_eq!(
        *counts,
        json!({ "lookup": w.expand("$towns"), "matched": 14_999, "unmatched": 1, "passed": 5_000 })
    );
}
