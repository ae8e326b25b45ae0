//! Tables whose triggers, constraints or lack of keys could make a right plan go wrong when it is
//! written.

use crate::harness::Warehouse;

const DATED: &str = "columns = { code = 'key', region = 'historical' }
                     history = { start = 'starts', end = 'ends', effective = 'since' }";

#[test]
fn a_trigger_that_ends_the_current_version_for_a_late_row_rolls_the_load_back() {
    let w = Warehouse::sqlite();
    w.create(
        "$dim",
        "id identity, code text, region text, starts date, ends date",
    );
    w.configure(DATED);
    w.before(
        "code | region | starts     | ends
         S1   | North  | 2020-01-01 | 2022-01-01
         S1   | East   | 2022-01-01 | NULL",
    );
    w.execute(
        "create trigger expire after insert on $dim begin
         update $dim set ends = new.starts where code = new.code and id <> new.id and ends is null; end",
    );
    w.write("source.csv", "code,region,since\nS1,West,2021-01-01\n");
    let before = w.snapshot();
    w.call(&["run", "dim.toml", "--json"])
        .exits(3)
        .says(&["expire", "has no current version"]);
    assert_eq!(w.snapshot(), before);
}

database_tests!(
    fn two_slices_cannot_share_the_last_surrogate_key(w: &Warehouse) {
        w.create(
            "$dim",
            "id smallint not null, origin varchar(3), code varchar(3)",
        );
        w.before("id | origin | code \n 32766 | a | S0");
        w.write("source.csv", "code\nS1\n");
        for slice in ["a", "b"] {
            let settings = format!(
                "dimension = {{ surrogate_key = 'id', slice.origin = '{slice}' }} \n columns.code = 'key'"
            );
            w.configure_file(&format!("{slice}.toml"), &settings);
        }
        w.call(&["run", "a.toml", "b.toml", "--json"])
            .exits(1)
            .says(&["no room"]);
        w.after("id \n 32766");
    }

    fn a_late_version_is_numbered_within_its_own_members_numbers(w: &Warehouse) {
        let columns = "code varchar(3), region varchar(9), starts date, ends date, nr integer";
        w.create("$dim", &format!("id identity, {columns} check (nr <= 255)"));
        w.execute("create unique index $dim_numbers on $dim (code, nr)");
        w.configure(DATED);
        w.configure("history.version = 'nr'");
        w.before(
            "code | region | starts     | ends       | nr
             S1   | North  | 2020-01-01 | 2022-01-01 | 1
             S1   | East   | 2022-01-01 | NULL       | 2
             S2   | East   | 2022-01-01 | NULL       | 254",
        );
        w.write("source.csv", "code,region,since\nS1,West,2021-01-01\n");
        w.run(&["dim.toml"]).gives("historical 1");
        w.after("region | nr \n North | 1 \n East | 3 \n East | 254 \n West | 2");
    }
);

#[test]
fn a_placeholder_gets_its_number_in_a_table_without_an_id() {
    let w = Warehouse::sqlite();
    w.execute(
        "create table $dim (code text, region text, live boolean, guessed boolean, nr integer,
         primary key (code, live), unique (code, nr)) without rowid",
    );
    w.configure(
        "columns = { code = 'key', region = 'historical' } \n history = { flag = 'live', version = 'nr' }
         inferred = { detect = 'flag', flag = 'guessed' }",
    );
    w.execute("insert into $dim values ('S1', null, 1, 1, null)");
    w.write("source.csv", "code,region\nS1,West\n");
    w.call(&["run", "dim.toml", "--json"]).gives("inferred 1");
    assert_eq!(
        w.query("select region, nr from $dim"),
        [["West", "1"].map(|text| Some(text.to_string()))]
    );
}
