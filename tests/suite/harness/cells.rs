//! A dimension of one attribute, for tests of how single values are read and converted.

use super::{Outcome, TODAY, Warehouse};

/// A dimension whose one attribute, `v`, has this type.
pub fn dimension_of(w: &Warehouse, column_type: &str, settings: &str) -> Warehouse {
    let w = w.another();
    w.create("$dim", &format!("nr integer, v {column_type}"));
    w.configure("columns = { nr = 'key', v = 'changing' }");
    w.configure(settings);
    w
}

/// Loads the cells as `v` of the members 1, 2, and so on.
#[track_caller]
pub fn load_cells(w: &Warehouse, cells: &[&str]) -> Outcome {
    let rows = cells
        .iter()
        .zip(1..)
        .map(|(cell, nr)| format!("{nr},\"{}\"\n", cell.replace('"', "\"\"")));
    w.write("source.csv", format!("nr,v\n{}", rows.collect::<String>()));
    w.run(&["dim.toml", "--as-of", TODAY])
}

/// Each cell is stored as the value beside it. The rerun of every load shows that it then compares
/// equal.
#[track_caller]
pub fn assert_stored(w: &Warehouse, cases: &[(&str, &str)]) {
    let cells: Vec<_> = cases.iter().map(|(cell, _)| *cell).collect();
    load_cells(w, &cells).gives(&format!("new {}", cases.len()));
    let rows = cases
        .iter()
        .zip(1..)
        .map(|((_, stored), nr)| format!("{nr} | {stored}\n"));
    w.after(&format!("nr | v\n{}", rows.collect::<String>()));
}

#[track_caller]
pub fn assert_rejected(w: &Warehouse, cells: &[&str]) {
    for cell in cells {
        load_cells(w, &[cell])
            .refuses("rejected 1")
            .says(&["line 2"]);
    }
}

/// The same on SQLite, for tests that no database affects.
pub fn column_of(column_type: &str, settings: &str) -> Warehouse {
    dimension_of(&Warehouse::sqlite(), column_type, settings)
}
