//! Looking into a dry run: its rows, columns and SQL, and their export.

use calamine::{Data, Reader, Xlsx};
use crossterm::event::MouseEventKind::ScrollDown;
use insta::assert_snapshot;
use regex_lite::Regex;

use super::{App, Session, read};
use crate::load::Options;

fn previewing() -> Session {
    let mut session = Session::editing("employees.toml");
    session.press("^r");
    session
}

/// A dry run in which E102's phone is a formula, and E105's name has gained a no-break space.
fn previewing_odd_values() -> Session {
    let mut session = Session::editing("employees.toml");
    session.replace("employees.csv", "555-0142", "=1+1");
    session.replace("employees.csv", "Elin Sand", "Elin\u{a0}Sand");
    session.press("^r");
    session
}

/// The load time is now, and is cut to whole seconds or not as it happens.
fn timeless(screen: String) -> String {
    let now = Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?").expect("a pattern");
    let padding = Regex::new(r" +[│┃]$").expect("a pattern");
    let mut lines = String::new();
    for line in screen.lines() {
        if now.is_match(line) {
            lines += &padding.replace(&now.replace_all(line, "[now]"), "");
        } else {
            lines += line;
        }
        lines.push('\n');
    }
    lines
}

#[test]
fn screens() {
    let mut session = previewing();
    assert_snapshot!("rows", session.press("Down Down Enter Down").screen());
    assert_snapshot!("rows_wide", session.screen_of(140, 40));
    assert_snapshot!(
        "history",
        timeless(session.press("Right Down Enter").screen_of(100, 36))
    );
    assert_snapshot!("columns", session.press("Esc c").screen());
    assert_snapshot!("sql", session.press("Right").screen());
    assert_snapshot!("export", session.press("Esc e").screen());
}

#[test]
fn every_view_draws_at_any_size() {
    let mut session = previewing();
    for keys in [
        "Enter",
        "Enter End",
        "Esc / E1",
        "zzz Enter Enter",
        "c End",
        "s End",
        "Esc End Down Enter Enter",
        "e",
    ] {
        session.press(keys);
        for (width, height) in [(1, 1), (50, 14), (51, 60), (130, 14), (300, 90)] {
            assert_eq!(
                session.screen_of(width, height).lines().count(),
                usize::from(height)
            );
        }
    }
}

#[test]
fn outputs_tabs_and_rows_are_clicked() {
    let mut session = previewing();
    session
        .click("Historical")
        .shows("E104 · line 5")
        .click("E107")
        .shows("Row 2 of 2");
    session
        .click("Columns")
        .shows("For example")
        .click("Inferred")
        .shows("E113 · line 14");
}

#[test]
fn a_search_follows_from_output_to_output() {
    let mut session = previewing();
    session
        .press("Enter / chloÉ Enter")
        .shows("Not found in 2 rows");
    session
        .press("Right Right")
        .shows("Row 1 of 1 found among 3")
        .shows("E103 · line 4");
    session.press("Esc").shows("Row 1 of 3.");
}

#[test]
fn a_long_list_scrolls_to_its_end() {
    let mut session = Session::editing("employees.toml");
    let more: String = (0..1000)
        .map(|number| format!("N{number},Made Up,2000-01-01,,Sales,Leeds\n"))
        .collect();
    session.replace("employees.csv", "E115,", &(more + "E115,"));
    session.press("^r Enter");
    for _ in 0..5 {
        session.point(ScrollDown, "the key is not in the table  ");
    }
    session
        .shows("Row 16 of 1,002")
        .press("End Up")
        .shows("Row 1,001 of 1,002")
        .shows("N999  the key is not in the table");
}

#[test]
fn an_invisible_difference_is_spelled_out() {
    let mut session = previewing_odd_values();
    session
        .press("Down Down Enter / Elin")
        .shows(r#""Elin Sand" → "Elin\u{a0}Sand" (only spaces differ)"#);
    session
        .press("Enter c Down")
        .shows("FullName differs in 2 of 15 rows (1 only in case, spaces");
}

#[test]
fn a_refused_run_opens_on_its_cause() {
    let mut session = Session::editing("employees.toml");
    session
        .press("4 Up Up Space ^r Enter")
        .shows("E108 · line 9")
        .shows("1986-07-21 → 1968-07-21");
    session.replace("employees.csv", "1984-03-12", "soon");
    session
        .press("r Enter")
        .shows("▶ Rejected")
        .shows("E101 · line 2")
        .shows("soon");
}

#[test]
fn a_real_load_can_be_explored() {
    previewing()
        .press("x Left Enter")
        .shows("is loaded")
        .press("Enter")
        .shows("E114 · line 15");
    let mut session = Session::start(|folder| {
        App::watching(vec![read(folder, "employees.toml")], Options::default())
    });
    assert!(
        !session
            .press("Tab")
            .shows("E114 · line 15")
            .press("Enter Esc Esc")
            .app
            .has_quit()
    );
    assert!(session.press("Enter").app.has_quit());
}

#[test]
fn a_changed_role_shows_how_the_counts_move() {
    let mut session = previewing();
    assert_snapshot!("moved", session.press("Esc 3 / Phone Enter h ^r").screen());
    assert!(!session.press("r").screen().contains("In brackets"));
}

#[test]
fn a_csv_export_has_old_and_new_values_and_no_formula() {
    let mut session = previewing_odd_values();
    session
        .press("Down Down Enter e out.csv Enter")
        .shows("Exported 4 rows");
    let mut reader = csv::Reader::from_path(session.path("out.csv")).expect("the export");
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().flatten().collect();
    assert_eq!(rows.len(), 4);
    let first = [
        "output",
        "line",
        "EmployeeCode",
        "Phone (old)",
        "Phone",
        "FullName (old)",
    ]
    .map(|name| &rows[0][name]);
    assert_eq!(first, ["changing", "3", "E102", "555-0102", "'=1+1", ""]);
}

#[test]
fn a_workbook_export_has_a_sheet_for_each_output_and_no_formula() {
    let mut session = previewing_odd_values();
    session.press("e Enter").shows("Exported 10 rows");
    let mut workbook: Xlsx<_> =
        calamine::open_workbook(session.path("DimEmployee-changes.xlsx")).expect("the export");
    assert_eq!(
        workbook.sheet_names(),
        [
            "summary",
            "new",
            "fixed",
            "changing",
            "historical",
            "inferred"
        ]
    );
    let sheet = workbook.worksheet_range("changing").expect("a sheet");
    let phone = sheet
        .headers()
        .and_then(|names| names.iter().position(|name| name == "Phone"))
        .expect("a column");
    assert_eq!(sheet[(1, phone)], Data::String("=1+1".into()));
    assert_eq!(sheet[(1, 1)], Data::Float(3.0));
    assert!(
        workbook
            .worksheet_formula("changing")
            .expect("a sheet")
            .is_empty()
    );
}

#[test]
fn an_export_replaces_a_file_only_after_a_yes_and_never_the_source() {
    let mut session = previewing();
    std::fs::write(session.path("out.csv"), "mine").expect("a file");
    session
        .press("e out.csv Enter")
        .shows("Replace the file?")
        .press("Esc");
    assert_eq!(session.text("out.csv"), "mine");
    session
        .press("e out.csv Enter Right Enter")
        .shows("Exported 9 rows");
    assert!(session.text("out.csv").contains("E114"));
    session
        .press("e employees.csv Enter")
        .shows("is the source of this load");
    session
        .press("^u warehouse.db Enter")
        .shows("End the name in .xlsx or .csv");
    session
        .press("^u absent/out.csv Enter")
        .shows("Cannot write");
}

#[test]
fn a_source_that_changed_after_the_preview_is_asked_about_again() {
    let mut session = previewing();
    session.replace("employees.csv", "Sales,Leeds", "Sales,York");
    assert_snapshot!("stale", session.press("x Left Enter").screen());
    assert_eq!(session.employee_versions(), 16);
    session
        .press("Esc")
        .shows("! The data has changed")
        .shows("3 (+1)");
    session
        .press("x Right Enter")
        .shows("DimEmployee is loaded");
    assert_eq!(session.employee_versions(), 21);
}

#[test]
fn a_change_that_leaves_the_counts_alone_is_noticed_too() {
    let mut session = previewing();
    let update = "update DimEmployee set Phone = '555-0000' where EmployeeCode = 'E102'";
    session
        .warehouse()
        .execute_batch(update)
        .expect("an update");
    session.press("x Left Enter").shows("The data has changed");
    session.replace("employees.csv", "555-0142", "555-0143");
    session.press("Right Enter").shows("The data has changed");
    assert_eq!(session.employee_versions(), 16);
    session.replace("employees.csv", "555-0143", "555-0144");
    session.press("Left Enter").shows("DimEmployee is loaded");
}
