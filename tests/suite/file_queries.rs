//! SQL over a file.

use crate::harness::{Outcome, TODAY, Warehouse};

const PRICES: &str =
    "code,v,day\n00123,9.50,31.01.2024\n7,100.00,15.02.2024\n123,\"1,200.5\",20.12.2023\n";

fn asking(query: &str) -> Warehouse {
    let w = Warehouse::sqlite();
    w.create("$dim", "code varchar(20), v varchar(20)");
    w.configure(&format!(
        "source.query = '''{query}\n'''\ncolumns = {{ code = 'key', v = 'changing' }}"
    ));
    w
}

fn gives(query: &str, source: &str, rows: &str) {
    let w = asking(query);
    w.load(TODAY, source).exits(0);
    w.after(&format!("code | v\n{rows}"));
}

fn attempt(query: &str, source: &str) -> Outcome {
    asking(query).load(TODAY, source)
}

#[test]
fn numbers_and_dates_compare_by_value_and_come_out_as_written() {
    gives(
        "select * from source where v > 100;",
        PRICES,
        "123 | 1,200.5",
    );
    gives(
        "select * from source where coalesce(v, 0) <= 100 -- cheap",
        PRICES,
        "00123 | 9.50 \n 7 | 100.00",
    );
    gives(
        "select code, v from source order by v limit 1",
        PRICES,
        "00123 | 9.50",
    );
    gives(
        "select code, v * 2 as v from source where code = '00123'",
        PRICES,
        "00123 | 19",
    );
    gives(
        "select code, day as v from source where day > '2024-02-01'",
        PRICES,
        "7 | 15.02.2024",
    );
    gives(
        "with a as (select distinct * from source) select * from a where v = 9.5",
        PRICES,
        "00123 | 9.50",
    );
    gives(
        "select 'all' as code, sum(v) as v from source",
        PRICES,
        "all | 1310",
    );
    gives(
        "select * from source",
        "code,v\n1.1,a\n1.10,b",
        "1.1 | a \n 1.10 | b",
    );
    gives(
        "select code, v_2 as v from source",
        "Title\ncode,v,V\na,b,c\nd,e,f",
        "a | c \n d | f",
    );
}

#[test]
fn a_stray_cell_does_not_turn_a_comparison_into_one_of_text() {
    let source = "code,v\na,9\nb,n/a\nc,200";
    for clause in ["where v > 100", "where 100 <= source.v", "order by v desc"] {
        attempt(&format!("select * from source {clause}"), source)
            .exits(1)
            .says(&["n/a", "line 3", "source.null"]);
    }
    gives(
        "select * from source where v <> 'n/a' and cast(v as real) > 100",
        source,
        "c | 200",
    );
    let w = asking("select * from source where v > @least");
    w.configure("source.null = ['n/a']");
    w.write("source.csv", source);
    w.run(&["dim.toml", "--set", "least=100"]).gives("new 1");
}

#[test]
fn an_empty_cell_is_null_and_equals_a_stored_empty_string() {
    let w = asking("select code, upper(v) as v from source where v is null");
    w.execute("insert into $dim values ('a', '')");
    w.load(TODAY, "code,v\na,\nb,x").gives("unchanged 1");
}

#[test]
fn rejected_rows_keep_their_lines() {
    let outcome = attempt(
        "select * from source where code <> 'a'",
        "code,v\na,1\nb,2,3\n\nc,far too long for its column",
    );
    outcome
        .refuses("rejected 2")
        .says(&["line 3", "3 cells", "line 5"]);
}

#[test]
fn duplicates_follow_the_file_unless_the_query_orders() {
    for (rest, last) in [("", "9"), ("order by v", "30"), ("group by code, v", "9")] {
        let w = asking(&format!("select code, v from source {rest}"));
        w.configure("source.duplicates = 'last'");
        w.load(TODAY, "code,v\na,30\na,10\na,9").exits(0);
        w.after(&format!("v \n {last}"));
    }
}

#[test]
fn the_query_only_reads_the_source() {
    for query in [
        "delete from source returning *",
        "attach 'made.db' as made",
        "select * from sqlite_schema",
    ] {
        let w = asking(query);
        w.load(TODAY, PRICES).exits(2).says(&["one SELECT"]);
        assert!(!w.path("made.db").exists());
    }
    attempt("select \"cod\", v from source", PRICES)
        .exits(2)
        .says(&["Did you mean `code`"]);
}

#[test]
fn a_lookup_can_query_its_file() {
    let w = asking("select code from source");
    w.write("names.csv", "id,name\n007,bond\n7,other\n");
    w.configure(
        "lookup = [{ file = 'names.csv', query = 'select id, upper(name) as name from source', \
         match = { code = 'id' }, take = { v = 'name' } }]",
    );
    w.load(TODAY, "code\n007").gives("new 1");
    w.after("code | v \n 007 | BOND");
}
