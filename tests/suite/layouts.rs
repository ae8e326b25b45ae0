//! What in a file is a row: quotes, short rows, footers, and a last row that is cut off.

use crate::csv_files::{CLEAN, assert_loads_like_the_clean_file, load_file};
use crate::harness::{ENGINES, STORES_HEADER, TODAY, Warehouse};

#[test]
fn a_stray_quote_swallows_no_rows() {
    let file = "code,opened,region,manager\nS1,,\"A,x\nS2,,5\",y\n";
    load_file("", file).1.exits(1).says(&["source.quote"]);
    let (w, outcome) = load_file("source.quote = 'none'", file);
    outcome.gives("new 2");
    w.after("code | region \n S1 | \"A \n S2 | 5\"");
    load_file("source.quote = '\"'", file).1.gives("new 1");
}

#[test]
fn a_cell_that_goes_on_after_its_quotes_stays_as_typed() {
    let (w, outcome) = load_file("", format!("{STORES_HEADER}\nS1,,\"Big\" Al,North\n"));
    outcome.gives("new 1");
    w.after("manager \n \"Big\" Al");
}

#[test]
fn a_short_row_is_filled_on_request() {
    let file = CLEAN.replace("Raj,", "Raj");
    load_file("", &file)
        .1
        .refuses("new 1, rejected 1")
        .says(&["source.short_rows"]);
    assert_loads_like_the_clean_file("source.short_rows = 'null'", file);
}

#[test]
fn a_total_or_a_note_is_never_a_member() {
    for (footer, rows) in [
        ("Total,,,\n", 1),
        ("\nDraft,,,\n", 1),
        ("Total,,2,\n\n* draft,,,\n", 2),
    ] {
        let file = format!("{CLEAN}{footer}");
        load_file("", &file)
            .1
            .refuses(&format!("new 2, rejected {rows}"))
            .says(&["source.skip_footer"]);
        assert_loads_like_the_clean_file(&format!("source.skip_footer = {rows}"), &file);
    }
    load_file("source.skip_footer = 0", format!("{CLEAN}Total,,,\n"))
        .1
        .gives("new 3");
}

#[test]
fn a_sparse_last_member_and_a_blank_line_among_the_rows_load() {
    load_file("", format!("{CLEAN}S3,,,\n")).1.gives("new 3");
    assert_loads_like_the_clean_file("", CLEAN.replace("\nS2", "\n\nS2"));
}

#[test]
fn a_range_picks_a_block_of_a_text_file_too() {
    assert_loads_like_the_clean_file("source.range = 'A2:D4'", format!("Shops\n{CLEAN}S9,,,\n"));
}

database_tests!(
    fn a_last_cell_that_is_only_the_start_of_the_stored_one_is_cut_off(w: &Warehouse) {
        for engine in ENGINES {
            let w = &w.another();
            w.stores_in_use("");
            let run = |end: &str| {
                w.write(
                    "source.csv",
                    format!("{STORES_HEADER}\nS2,2010-09-15,Raj,{end}"),
                );
                w.run(&["dim.toml", "--as-of", TODAY, "--engine", engine])
            };
            run("So").refuses("rejected 1").says(&["cut off", "South"]);
            run("South").gives("unchanged 1");
            run("So\n").gives("historical 1");
            run("West").gives("historical 1");
        }
    }
);
