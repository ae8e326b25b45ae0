//! Excel workbooks.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Table, TableColumn, Workbook, Worksheet};

use crate::harness::cells::column_of;
use crate::harness::{Outcome, STORES_HEADER, TODAY, Warehouse};

enum Cell {
    Text(&'static str),
    Number(f64),
    Time(&'static str),
    Boolean(bool),
    /// A formula, and the result that the workbook has stored for it.
    Computed(&'static str, &'static str),
}
use Cell::{Boolean, Computed, Number, Text, Time};

/// A sheet of text cells, from lines of comma-separated values.
fn sheet(name: &str, lines: &[&str]) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap();
    for (row, line) in (0..).zip(lines) {
        sheet.write_row(row, 0, line.split(',')).unwrap();
    }
    sheet
}

#[track_caller]
fn load_sheets<const N: usize>(w: &Warehouse, sheets: [Worksheet; N]) -> Outcome {
    let mut workbook = Workbook::new();
    for sheet in sheets {
        workbook.push_worksheet(sheet);
    }
    workbook.save(w.path("source.xlsx")).unwrap();
    w.configure("source.file = 'source.xlsx'");
    w.run(&["dim.toml", "--as-of", TODAY])
}

/// Loads the cells into a column of this type, for the members 1, 2, and so on.
#[track_caller]
fn load_cells(column_type: &str, cells: &[Cell]) -> (Warehouse, Outcome) {
    let mut sheet = sheet("Data", &["nr,v"]);
    let day_first = Format::new().set_num_format("dd/mm/yyyy hh:mm");
    for (row, cell) in (1..).zip(cells) {
        sheet.write(row, 0, row).unwrap();
        match *cell {
            Text(text) => sheet.write(row, 1, text),
            Number(number) => sheet.write(row, 1, number),
            Time(time) => sheet.write_with_format(
                row,
                1,
                ExcelDateTime::parse_from_str(time).unwrap(),
                &day_first,
            ),
            Boolean(value) => sheet.write(row, 1, value),
            Computed(formula, result) => {
                sheet.write(row, 1, Formula::new(formula).set_result(result))
            }
        }
        .unwrap();
    }
    let w = column_of(column_type, "");
    let outcome = load_sheets(&w, [sheet]);
    (w, outcome)
}

#[track_caller]
fn assert_stored(column_type: &str, cells: &[Cell], stored: &[&str]) {
    let (w, outcome) = load_cells(column_type, cells);
    outcome.gives(&format!("new {}", cells.len()));
    assert_eq!(
        w.query("select v from $dim order by nr")
            .concat()
            .into_iter()
            .flatten()
            .collect::<Vec<_>>(),
        stored
    );
}

#[test]
fn of_several_sheets_with_the_header_one_must_be_named() {
    let sheets = || {
        [
            sheet("Shops", &[STORES_HEADER, "S1,,,"]),
            sheet("Kiosks", &[STORES_HEADER, "K1,,,", "K2,,,"]),
        ]
    };
    let w = Warehouse::sqlite();
    w.stores("");
    load_sheets(&w, sheets())
        .exits(2)
        .says(&["source.sheet", "Shops", "Kiosks"]);
    w.configure("source.sheet = 'Kiosks'");
    load_sheets(&w, sheets()).gives("new 2");
    w.configure("source.sheet = 'Kiosk'");
    load_sheets(&w, sheets()).exits(2).says(&["Kiosks"]);
}

#[test]
fn the_visible_sheet_that_has_the_header_is_read_and_named() {
    let w = Warehouse::sqlite();
    w.stores("");
    let mut hidden = sheet("Old", &[STORES_HEADER, "K1,,,", "K2,,,"]);
    hidden.set_hidden(true);
    let outcome = load_sheets(
        &w,
        [
            sheet("Cover", &["Exported today"]),
            hidden,
            sheet("Shops", &[STORES_HEADER, "S1,,,"]),
        ],
    );
    assert_eq!(outcome.gives("new 1").json()["loads"][0]["sheet"], "Shops");
}

#[test]
fn titles_margins_and_empty_rows_are_passed_over_and_rows_keep_their_numbers() {
    let sheets = || {
        [sheet(
            "Shops",
            &[
                "",
                ",Our stores",
                "",
                ",Code,Opened,Manager,Region",
                ",S1,, Mia ,",
                "",
                ",S2,never,,",
            ],
        )]
    };
    let w = Warehouse::sqlite();
    w.stores("");
    load_sheets(&w, sheets())
        .refuses("new 1, rejected 1")
        .says(&["line 7"]);
    w.configure("source.max_rejected = 1");
    load_sheets(&w, sheets()).gives("new 1, rejected 1");
    w.after("code | manager | region \n S1 | Mia | NULL");
}

#[test]
fn a_text_column_keeps_what_was_typed() {
    let cells = [
        Number(123.0),
        Text("00123"),
        Number(0.1),
        Number(4006381333931.0),
    ];
    assert_stored(
        "varchar(20)",
        &cells,
        &["123", "00123", "0.1", "4006381333931"],
    );
}

#[test]
fn a_number_rounds_as_it_was_typed_and_not_as_its_float() {
    assert_stored(
        "decimal(9,2)",
        &[Number(1.005), Number(2.675), Text("3.10")],
        &["1.01", "2.68", "3.1"],
    );
}

#[test]
fn a_number_cell_has_one_reading() {
    assert_stored("decimal(9,3)", &[Number(1.234)], &["1.234"]);
}

#[test]
fn a_fraction_is_rejected_by_an_integer_column() {
    load_cells("integer", &[Number(7.0), Number(7.5)])
        .1
        .refuses("new 1, rejected 1")
        .says(&["7.5"]);
}

#[test]
fn a_date_cell_has_one_reading() {
    let cells = [
        Time("2024-04-03"),
        Time("2024-04-03 13:45:10"),
        Text("2024-04-03"),
    ];
    assert_stored("date", &cells, &["2024-04-03"; 3]);
    assert_stored(
        "timestamp",
        &cells,
        &["2024-04-03", "2024-04-03 13:45:10", "2024-04-03"],
    );
    load_cells("timestamp", &[Number(45376.5)])
        .1
        .refuses("rejected 1")
        .says(&["format its cell as a date"]);
}

#[test]
fn boolean_cells_and_the_results_of_formulas_are_read() {
    assert_stored("boolean", &[Boolean(true), Boolean(false)], &["1", "0"]);
    assert_stored("integer", &[Computed("6*7", "42")], &["42"]);
}

#[test]
fn an_error_cell_is_rejected_even_by_a_text_column() {
    load_cells("varchar(20)", &[Computed("1/0", "#DIV/0!")])
        .1
        .refuses("rejected 1")
        .says(&["#DIV/0!"]);
}

#[test]
fn a_damaged_workbook_is_named() {
    let w = Warehouse::sqlite();
    w.stores("source.file = 'source.xlsx'");
    w.write("source.xlsx", b"PK\x03\x04 and no more");
    let outcome = w.run(&["dim.toml"]);
    assert!(matches!(outcome.status, Some(1 | 2)), "{outcome}");
    outcome.says(&["source.xlsx"]);
}

/// The files in `tests/workbooks` have a merged title over two stores, and were written with
/// SheetJS.
#[test]
fn every_format_and_both_epochs_give_the_same_rows() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workbooks");
    for name in [
        "stores.xls",
        "stores.xlsb",
        "stores.ods",
        "stores-1904.xls",
        "stores-1904.xlsb",
        "stores-1904.xlsx",
    ] {
        let w = Warehouse::sqlite();
        w.stores(&format!("source.file = '{name}'"));
        w.write(name, std::fs::read(folder.join(name)).unwrap());
        w.run(&["dim.toml"]).gives("new 2");
        w.after("code | opened | manager | region \n S1 | 2001-05-01 | Zoë | North \n 123 | NULL | Raj | NULL");
    }
}

#[test]
fn a_cell_merged_downwards_holds_for_all_its_rows_and_one_merged_across_is_no_member() {
    let mut sheet = sheet("Shops", &[STORES_HEADER, "S1,,Mia", "S2,,Raj"]);
    sheet
        .merge_range(1, 3, 2, 3, "North", &Format::new())
        .unwrap();
    sheet
        .merge_range(3, 0, 3, 3, "Closed", &Format::new())
        .unwrap();
    let w = Warehouse::sqlite();
    w.stores("source.max_rejected = 1");
    load_sheets(&w, [sheet]).gives("new 2, rejected 1");
    w.after("code | region \n S1 | North \n S2 | North");
}

#[test]
fn a_formula_that_was_never_calculated_is_not_zero() {
    load_cells("integer", &[Computed("6*7", "0")])
        .1
        .refuses("rejected 1")
        .says(&["formula", "Excel"]);
}

#[test]
fn a_number_that_excel_cut_to_15_digits_is_rejected() {
    load_cells("varchar(20)", &[Number(4_111_111_111_111_110.0)])
        .1
        .refuses("rejected 1")
        .says(&["15 digits"]);
}

#[test]
fn a_number_with_a_format_of_zeros_is_text_as_the_sheet_shows_it() {
    let w = Warehouse::sqlite();
    w.create("$dim", "code varchar(9), size integer");
    w.configure("columns = { code = 'key', size = 'changing' }");
    let mut sheet = sheet("Data", &["code,size"]);
    sheet
        .write_row_with_format(1, 0, [501, 7], &Format::new().set_num_format("00000"))
        .unwrap();
    load_sheets(&w, [sheet]).gives("new 1");
    w.after("code | size \n 00501 | 7");
}

#[test]
fn a_second_table_is_no_member_and_a_range_picks_a_block() {
    let lines = [
        "Shops",
        STORES_HEADER,
        "S1,,Mia,North",
        "S2,,Raj,South",
        "",
        "Area,,Head,Size",
        "North,,Ida,12",
    ];
    let w = Warehouse::sqlite();
    w.stores("");
    load_sheets(&w, [sheet("Data", &lines)])
        .refuses("new 2, rejected 2")
        .says(&["source.range"]);
    for range in ["A2:D4", "Shops", "Block"] {
        let w = Warehouse::sqlite();
        w.stores(&format!(
            "source = {{ file = 'source.xlsx', range = '{range}' }}"
        ));
        let mut data = sheet("Data", &lines);
        let columns: Vec<_> = STORES_HEADER
            .split(',')
            .map(|name| TableColumn::new().set_header(name))
            .collect();
        data.add_table(
            1,
            0,
            3,
            3,
            &Table::new().set_name("Shops").set_columns(&columns),
        )
        .unwrap();
        let mut workbook = Workbook::new();
        workbook.push_worksheet(data);
        workbook
            .define_name("Block", "=Data!$A$2:$D$4")
            .unwrap()
            .save(w.path("source.xlsx"))
            .unwrap();
        w.run(&["dim.toml"]).gives("new 2");
    }
}

#[test]
fn a_workbook_is_known_by_its_content() {
    let w = Warehouse::sqlite();
    w.stores("");
    load_sheets(&w, [sheet("Data", &[STORES_HEADER, "S1,,,"])]).gives("new 1");
    for name in ["source.xls", "source.csv"] {
        std::fs::copy(w.path("source.xlsx"), w.path(name)).unwrap();
        w.configure(&format!("source.file = '{name}'"));
        w.run(&["dim.toml"]).gives("unchanged 1");
    }
    w.write(
        "text.xls",
        format!("{STORES_HEADER}\nS1,,,\n").replace(',', "\t"),
    );
    w.configure("source.file = 'text.xls'");
    w.run(&["dim.toml"]).gives("unchanged 1");
}
