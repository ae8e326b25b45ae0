//! Delimited files as people save them.

use crate::harness::cells::{assert_rejected, assert_stored, column_of, load_cells};
use crate::harness::{Outcome, TODAY, Warehouse};

pub const CLEAN: &str = "code,opened,manager,region\nS1,2001-05-01,Zoë,North\nS2,,Raj,\n";

#[track_caller]
pub fn load_file(settings: &str, content: impl AsRef<[u8]>) -> (Warehouse, Outcome) {
    let w = Warehouse::sqlite();
    w.stores(settings);
    w.write("source.csv", content);
    let outcome = w.run(&["dim.toml", "--as-of", TODAY]);
    (w, outcome)
}

#[track_caller]
pub fn assert_loads_like_the_clean_file(settings: &str, content: impl AsRef<[u8]>) {
    let (w, outcome) = load_file(settings, content);
    outcome.gives("new 2");
    w.after("code | opened | manager | region \n S1 | 2001-05-01 | Zoë | North \n S2 | NULL | Raj | NULL");
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into()
}

#[test]
fn the_delimiter_is_the_one_that_yields_the_header() {
    for delimiter in [",", ";", "\t", "|"] {
        assert_loads_like_the_clean_file("", CLEAN.replace(',', delimiter));
    }
}

#[test]
fn another_delimiter_may_be_named() {
    assert_loads_like_the_clean_file("source.delimiter = '~'", CLEAN.replace(',', "~"));
    assert_loads_like_the_clean_file("source.delimiter = 'tab'", CLEAN.replace(',', "\t"));
}

#[test]
fn commas_in_the_data_do_not_outvote_the_header() {
    let (w, outcome) = load_file("", "code;opened;manager;region\nS1;;a,b,c,d,e;f,g,h,i,j\n");
    outcome.gives("new 1");
    w.after("manager | region \n a,b,c,d,e | f,g,h,i,j");
}

#[test]
fn any_line_ending_will_do() {
    assert_loads_like_the_clean_file("", CLEAN.replace('\n', "\r\n"));
    assert_loads_like_the_clean_file("", CLEAN.replace('\n', "\r"));
    assert_loads_like_the_clean_file("", CLEAN.trim_end());
}

#[test]
fn titles_and_empty_rows_are_passed_over() {
    let rows = CLEAN.replace("North\n", "North\n\n,,,\n   \n");
    assert_loads_like_the_clean_file(
        "",
        format!("Stores; all regions\nby code,as of today,,\n\n{rows}\n\n"),
    );
}

#[test]
fn names_match_whatever_their_order_case_spaces_and_underscores() {
    let file = "REGION,Floor,Man_ager, Code ,Opened On\nNorth,2,Zoë,S1,2001-05-01\n,1,Raj,S2,\n";
    assert_loads_like_the_clean_file(
        "columns.opened = { role = 'fixed', from = 'opened_on' }",
        file,
    );
}

#[test]
fn a_file_without_a_header_row_gets_its_names_from_the_config() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    let settings = "source.header = ['code', 'opened', 'manager', 'region']";
    assert_loads_like_the_clean_file(settings, rows);
    assert_loads_like_the_clean_file(settings, rows.replace(',', "\t"));
}

#[test]
fn a_column_that_the_file_lacks_is_named_with_the_nearest() {
    load_file("", CLEAN.replace("manager", "manger"))
        .1
        .exits(2)
        .says(&["manager", "manger"]);
}

#[test]
fn an_empty_file_is_not_taken_for_an_empty_source() {
    let outcome = load_file("", "").1;
    assert!(matches!(outcome.status, Some(1 | 2)), "{outcome}");
    outcome.says(&["source.csv"]);
}

#[test]
fn cells_are_trimmed() {
    assert_loads_like_the_clean_file("", CLEAN.replace(',', "  , "));
}

#[test]
fn quoted_cells_hold_delimiters_quotes_and_line_breaks() {
    let (w, outcome) = load_file(
        "",
        "code,opened,manager,region\n\"S1\",,\"Li, \"\"Bo\"\"\",\"Far\nNorth\"\n",
    );
    outcome.gives("new 1");
    assert_eq!(
        w.query("select manager, region from $dim"),
        [[Some("Li, \"Bo\"".into()), Some("Far\nNorth".into())]]
    );
}

#[test]
fn a_line_number_counts_titles_empty_rows_and_quoted_line_breaks() {
    let file =
        "Stores\n\ncode,opened,manager,region\nS1,,Mia,\"Far\nNorth\"\n\nS2,never,Raj,South\n";
    for ending in ["\n", "\r\n"] {
        load_file("", file.replace('\n', ending))
            .1
            .refuses("new 1, rejected 1")
            .says(&["line 7"]);
    }
}

#[test]
fn a_row_of_another_width_is_rejected_unless_the_surplus_is_empty() {
    assert_loads_like_the_clean_file("", CLEAN.replace("North", "North,, "));
    let file = format!("{CLEAN}S3,,Li,Bo,West\nS4,,Ann\n");
    load_file("", file)
        .1
        .refuses("new 2, rejected 2")
        .says(&["line 4", "line 5"]);
}

#[test]
fn null_has_only_the_spellings_given() {
    assert_stored(
        &column_of("varchar(9)", ""),
        &[("NULL", "NULL"), ("Null", "Null"), ("n/a", "n/a")],
    );
    assert_stored(
        &column_of("varchar(9)", "source.null = []"),
        &[("NULL", "'NULL'")],
    );
    let settings = "source.null = ['NULL', 'n/a']";
    assert_stored(
        &column_of("varchar(9)", settings),
        &[
            ("NULL", "NULL"),
            ("n/a", "NULL"),
            ("", "NULL"),
            ("na", "na"),
        ],
    );
    assert_stored(&column_of("integer", settings), &[("n/a", "NULL")]);
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_loads_like_the_clean_file("", &marked);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_loads_like_the_clean_file(
            "",
            marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn another_encoding_may_be_named() {
    assert_loads_like_the_clean_file("source.encoding = 'windows-1252'", windows_1252(CLEAN));
}

#[test]
fn bytes_that_are_not_valid_fail_the_load_however_many_rejections_are_allowed() {
    let outcome = load_file("source.max_rejected = 9", windows_1252(CLEAN)).1;
    assert!(matches!(outcome.status, Some(1 | 2)), "{outcome}");
    outcome.says(&["line 2", "encoding"]);
}

#[test]
fn a_date_with_one_reading_needs_no_setting() {
    let spellings = [
        "2024-03-25",
        "2024/03/25",
        "20240325",
        "25/03/2024",
        "03/25/2024",
        "25.3.2024",
        "25 Mar 2024",
    ];
    for spelling in spellings {
        assert_stored(&column_of("date", ""), &[(spelling, "2024-03-25")]);
    }
    assert_stored(&column_of("date", ""), &[("04/04/2024", "2024-04-04")]);
}

#[test]
fn a_date_with_two_readings_needs_date_order() {
    load_cells(&column_of("date", ""), &["05/06/2024"])
        .refuses("rejected 1")
        .says(&["05/06/2024", "date_order"]);
    assert_stored(
        &column_of("date", "source.date_order = 'dmy'"),
        &[("05/06/2024", "2024-06-05")],
    );
    assert_stored(
        &column_of("timestamp", "source.date_order = 'mdy'"),
        &[
            ("05/06/2024", "2024-05-06"),
            ("5/6/2024 1:30 PM", "2024-05-06 13:30:00"),
            ("2024-06-05", "2024-06-05"),
        ],
    );
}

#[test]
fn a_date_against_the_given_order_is_rejected() {
    assert_rejected(
        &column_of("date", "source.date_order = 'mdy'"),
        &["25/03/2024"],
    );
}

#[test]
fn a_number_with_one_reading_needs_no_setting() {
    let cases = [
        ("9,876.5", "9876.5"),
        ("9.876,5", "9876.5"),
        ("9,5", "9.5"),
        ("9.876", "9.876"),
        ("1,000,000", "1000000"),
    ];
    for case in cases {
        assert_stored(&column_of("decimal(12,3)", ""), &[case]);
    }
}

#[test]
fn a_number_with_two_readings_needs_decimal() {
    load_cells(&column_of("decimal(12,3)", ""), &["9,876"])
        .refuses("rejected 1")
        .says(&["9,876", "decimal"]);
    assert_stored(
        &column_of("decimal(12,3)", "source.decimal = '.'"),
        &[("9,876", "9876")],
    );
    assert_stored(
        &column_of("decimal(12,3)", "source.decimal = ','"),
        &[("9,876", "9.876"), ("9.876", "9876")],
    );
}

#[test]
fn a_point_before_three_digits_has_two_readings_between_semicolons() {
    let w = column_of("decimal(12,3)", "");
    w.load(TODAY, "nr;v \n 1;9.876 \n 2;9")
        .refuses("rejected 1, new 1")
        .says(&["9.876", "decimal"]);
}

#[test]
fn a_column_settles_its_own_date_order() {
    let w = Warehouse::sqlite();
    w.create("$dim", "nr integer, a date, b date");
    w.configure("columns = { nr = 'key', a = 'changing', b = 'changing' }");
    w.load(
        TODAY,
        "nr,a,b \n 1,03/04/2024,03/04/2024 \n 2,25/12/2024,12/25/2024",
    )
    .gives("new 2");
    w.holds("$dim where nr = 1", "a | b \n 2024-04-03 | 2024-03-04");
    let disagreeing = ["03/04/2024", "25/12/2024", "26/12/2024", "12/25/2024"];
    load_cells(&column_of("date", ""), &disagreeing)
        .refuses("rejected 2, new 2")
        .says(&["source.date_order"]);
}

#[test]
fn a_file_settles_its_decimal_mark_for_integers_too() {
    let w = Warehouse::sqlite();
    w.create("$dim", "nr integer, price decimal(9,3), stock integer");
    w.configure("columns = { nr = 'key', price = 'changing', stock = 'changing' }");
    w.load(TODAY, "nr;price;stock \n 1;1.234;12.000 \n 2;9,5;7")
        .gives("new 2");
    w.after("price | stock \n 1234 | 12000 \n 9.5 | 7");
    w.load(TODAY, "nr;price;stock \n 1;9,5;1 \n 2;9,5;1 \n 3;9.5;1")
        .exits(1)
        .says(&["line 4", "source.decimal"]);
}

#[test]
fn two_digit_years_and_times_since_1970_need_their_setting() {
    load_cells(&column_of("date", ""), &["31-Jan-24"])
        .exits(1)
        .says(&["source.first_year"]);
    let years = [("31-Jan-49", "2049-01-31"), ("31/01/50", "1950-01-31")];
    assert_stored(&column_of("date", "source.first_year = 1950"), &years);
    load_cells(&column_of("timestamp", ""), &["1717200000"])
        .exits(1)
        .says(&["source.epoch"]);
    for (unit, cell) in [("seconds", "1717203600"), ("milliseconds", "1717203600000")] {
        let settings = format!("source = {{ epoch = '{unit}', zone = 'Europe/Berlin' }}");
        assert_stored(
            &column_of("timestamp", &settings),
            &[(cell, "2024-06-01 03:00:00")],
        );
    }
}
