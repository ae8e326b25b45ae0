//! Input past the limits is refused by name. On Linux the run has 1 GiB of memory to do it in.

use std::io::Write;
use std::process::Command;

use rust_xlsxwriter::Workbook;
use zip::write::SimpleFileOptions;

use crate::harness::{Outcome, STORES_HEADER, Warehouse};

fn stores_from(file: &str) -> Warehouse {
    let w = Warehouse::sqlite();
    w.stores(&format!("source.file = '{file}'"));
    w
}

fn capped_run(w: &Warehouse) -> Outcome {
    let arguments = ["run", "dim.toml", "--json"];
    if !cfg!(target_os = "linux") {
        return w.call(&arguments);
    }
    let mut shell = Command::new("sh");
    shell
        .args([
            "-c",
            "ulimit -d 1048576; exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_dimwiz"),
        ])
        .args(arguments);
    shell
        .current_dir(w.path(""))
        .env("WAREHOUSE", w.connection())
        .output()
        .unwrap()
        .into()
}

#[test]
fn an_unclosed_quote_does_not_swallow_a_huge_file() {
    let w = &stores_from("source.csv");
    w.configure("source.delimiter = ','");
    w.write("source.csv", format!("{STORES_HEADER}\nS1,,\"Mia,North\n"));
    // The rest is a hole, which takes no room on the disk.
    std::fs::File::options()
        .write(true)
        .open(w.path("source.csv"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    capped_run(w).exits(1).says(&["line 2", "64 MiB", "quote"]);
}

#[test]
fn a_row_has_at_most_as_many_cells_as_a_sheet() {
    let w = &stores_from("source.csv");
    w.write(
        "source.csv",
        format!("{STORES_HEADER}\nS1{}\n", ",x".repeat(100_000)),
    );
    capped_run(w).exits(1).says(&["line 2", "16,384 cells"]);
}

#[test]
fn a_workbook_that_inflates_is_refused_before_it_is_unpacked() {
    let w = &stores_from("source.xlsx");
    let mut archive = zip::ZipWriter::new(std::fs::File::create(w.path("source.xlsx")).unwrap());
    archive
        .start_file("xl/worksheets/sheet0.xml", SimpleFileOptions::default())
        .unwrap();
    archive.write_all(&vec![b' '; 1 << 20]).unwrap();
    for number in 1..3000 {
        archive
            .shallow_copy_file(
                "xl/worksheets/sheet0.xml",
                &format!("xl/worksheets/sheet{number}.xml"),
            )
            .unwrap();
    }
    archive.finish().unwrap();
    capped_run(w).exits(1).says(&["unpacks to 3000 MiB", "CSV"]);
}

#[test]
fn a_stray_cell_in_the_far_corner_takes_no_memory() {
    let (w, mut workbook) = (&stores_from("source.xlsx"), Workbook::new());
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, STORES_HEADER.split(','))
        .unwrap()
        .write(1_048_575, 16_383, "x")
        .unwrap();
    workbook.save(w.path("source.xlsx")).unwrap();
    capped_run(w).exits(1).says(&["row 1048576", "stray cells"]);
}

#[test]
fn a_config_is_small_and_shallow() {
    let w = &stores_from("source.csv");
    w.write("dim.toml", "# A note.\n".repeat(500_000));
    capped_run(w).exits(2).says(&["4 MiB"]);
    w.write("dim.toml", format!("version = {}", "[".repeat(100_000)));
    capped_run(w).exits(2).says(&["recursion"]);
}
