//! What sqlcmd, bcp, SSMS, psql and Excel put around the rows of a delimited file.

use crate::csv_files::{CLEAN, assert_loads_like_the_clean_file, load_file};
use crate::harness::cells::{assert_stored, column_of, load_cells};

#[test]
fn sqlcmd_rules_and_counts_its_rows() {
    let trimmed = "code|opened|manager|region\n----|------|-------|------\nS1|2001-05-01|Zoë|North\nS2|NULL|Raj|NULL\n";
    assert_loads_like_the_clean_file(
        "source.null = ['NULL']",
        format!("{trimmed}\n(2 rows affected)\n"),
    );
    let padded = "code |opened    |manager |region\n-----|----------|--------|------\n\
                  S1   |2001-05-01|Zoë     |North \nS2   |          |Raj     |      \n\n(2 Zeilen betroffen)\n";
    assert_loads_like_the_clean_file("", padded);
}

#[test]
fn columns_that_are_only_lined_up_are_refused() {
    let aligned = "code opened     manager region\n---- ---------- ------- ------\nS1   2001-05-01 Zoë     North\n";
    load_file("", aligned)
        .1
        .exits(1)
        .says(&["lined up with spaces", "sqlcmd -W"]);
}

#[test]
fn ssms_spells_null_and_adds_the_time() {
    let file = "\u{feff}code,opened,manager,region\r\nS1,2001-05-01 00:00:00.000,Zoë,North\r\nS2,NULL,Raj,NULL\r\n\r\n\
                Completion time: 2025-03-10T06:15:00.25+01:00\r\n";
    assert_loads_like_the_clean_file("", file);
    load_file("source.null = []", file)
        .1
        .refuses("new 1, rejected 1")
        .says(&["line 3", "source.null"]);
}

#[test]
fn bcp_has_no_header_and_writes_an_empty_string_as_nul() {
    let settings = "source.header = ['code', 'opened', 'manager', 'region']";
    assert_loads_like_the_clean_file(settings, "S1\t2001-05-01\tZoë\tNorth\r\nS2\t\tRaj\t\0\r\n");
}

#[test]
fn a_sep_line_names_the_delimiter() {
    for delimiter in [",", ";", "^"] {
        assert_loads_like_the_clean_file(
            "",
            format!("sep={delimiter}\n{}", CLEAN.replace(',', delimiter)),
        );
    }
}

#[test]
fn files_that_were_joined_keep_their_headers_and_marks() {
    let header = "\u{feff}code,opened,manager,region\n";
    assert_loads_like_the_clean_file(
        "",
        format!("{header}S1,2001-05-01,Zoë,North\n{header}S2,,Raj,\n\u{1a}"),
    );
    let reordered = format!("{CLEAN}code,opened,region,manager\nS3,,West,Ann\n");
    load_file("", reordered)
        .1
        .exits(1)
        .says(&["line 4", "another order"]);
}

#[test]
fn a_total_or_a_note_under_the_rows_is_no_member() {
    let w = column_of("decimal(9,2)", "columns.nr = { role = 'key', from = 'id' }");
    w.execute("drop table $dim; create table $dim (nr text, v decimal(9,2))");
    w.load("now", "id,v \n A,1.5 \n B,2 \n Total,3.5")
        .refuses("new 2, rejected 1")
        .says(&["line 4", "total"]);
    w.load("now", "id,v \n A,1.5 \n B,2 \n Total,7")
        .gives("new 3");
    load_file("", format!("{CLEAN}\nSource: ERP,,,\n"))
        .1
        .refuses("new 2, rejected 1")
        .says(&["line 5", "note"]);
}

#[test]
fn excel_keeps_zeros_by_a_formula_and_loses_the_digits_of_long_numbers() {
    assert_stored(&column_of("varchar(9)", ""), &[("=\"00123\"", "00123")]);
    load_cells(&column_of("bigint", ""), &["4.006E+12"])
        .refuses("rejected 1")
        .says(&["lost digits"]);
}

#[test]
fn a_date_that_excel_saved_as_its_serial_is_named_as_one() {
    for serial in ["45376", "45376.5868", "45376,5"] {
        load_cells(&column_of("timestamp", ""), &[serial])
            .refuses("rejected 1")
            .says(&["format its cell as a date"]);
    }
}

#[test]
fn a_damaged_workbook_named_as_text_is_refused() {
    load_file("", b"PK\x03\x04rest")
        .1
        .exits(1)
        .says(&["workbook", "Excel"]);
}
