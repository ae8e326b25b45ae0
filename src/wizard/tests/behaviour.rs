//! Editing, saving, quitting and loading.

use super::{Session, read, wait_until};

#[test]
fn a_page_says_what_is_missing() {
    let mut session = Session::empty();
    session
        .press("^n")
        .shows("No source file is chosen")
        .shows("1 of 7");
    session
        .press("Enter employees.csv Enter ^n ^n")
        .shows("No database is chosen");
    session
        .press("Enter Enter warehouse Enter ^n")
        .shows("No dimension table is chosen");
    session
        .press("Enter DimEmp Enter ^n")
        .shows("No business key is marked")
        .shows("2 of 7");
}

#[test]
fn the_surrogate_key_is_not_mapped_by_accident() {
    let mut session = Session::editing("employees.toml");
    session.press("2 Up Space").shows("Map the surrogate key?");
    assert!(!session.press("Enter").screen().contains("unsaved"));
}

#[test]
fn undoing_a_choice_brings_its_answers_back() {
    let mut session = Session::editing("employees.toml");
    session.press("5 Up Space").shows("unsaved");
    assert!(
        !session
            .press("Down Space ^p ^n")
            .screen()
            .contains("unsaved")
    );
}

#[test]
fn saving_changes_only_what_the_user_changed() {
    let mut session = Session::editing("employees.toml");
    let before = session.text("employees.toml");
    session.press("3 Space Down Space u ^s").shows("Saved");
    let expected = before
        .replace("FullName = \"changing", "FullName = \"untracked")
        .replace("Phone = \"changing", "Phone = \"untracked");
    assert_eq!(session.text("employees.toml"), expected);
}

#[test]
fn a_config_saved_elsewhere_still_finds_its_files() {
    let mut session = Session::editing("books.toml");
    session
        .press("7 Left Enter loads/nightly Enter ^r")
        .shows("The load would add");
    assert_eq!(
        read(&session.folder, "loads/nightly.toml")
            .config
            .source
            .file
            .as_deref(),
        Some("../books.xlsx")
    );
}

#[test]
fn an_edit_by_another_program_is_not_overwritten_unasked() {
    let mut session = Session::editing("employees.toml");
    session.replace("employees.toml", "# Loads", "# Mine. Loads");
    session
        .press("3 u ^s")
        .shows("Replace the file?")
        .press("Esc");
    assert!(session.text("employees.toml").starts_with("# Mine."));
}

#[test]
fn quitting_asks_only_about_unsaved_changes() {
    assert!(Session::editing("employees.toml").press("q").app.has_quit());
    let mut session = Session::editing("employees.toml");
    assert!(
        !session
            .press("3 u q")
            .shows("Save before quitting?")
            .press("Esc")
            .app
            .has_quit()
    );
    assert!(session.press("q Enter").app.has_quit());
    assert!(
        session
            .text("employees.toml")
            .contains("FullName = \"untracked\"")
    );
}

#[test]
fn executing_writes_only_after_a_yes() {
    let mut session = Session::editing("employees.toml");
    session
        .press("7 x")
        .shows("Execute the load?")
        .press("Enter");
    assert_eq!(session.employee_versions(), 16);
    session.press("x Left Enter").shows("DimEmployee is loaded");
    assert_eq!(session.employee_versions(), 20);
    session.press("r").shows("nothing to write");
}

#[test]
fn a_load_that_waits_for_a_lock_can_be_cancelled() {
    let mut session = Session::editing("employees.toml");
    let other = session.warehouse();
    other.execute_batch("begin immediate").expect("the lock");
    session.press("7 x Left").send("Enter");
    wait_until("the load waits for the lock", || {
        session.app.tick();
        assert!(session.app.is_busy(), "{}", session.screen());
        session.screen().contains("Waiting for the lock")
    });
    insta::assert_snapshot!("waiting", session.screen());
    session
        .press("Esc")
        .shows("Cancelled. Nothing was written.");
    drop(other);
    assert_eq!(session.employee_versions(), 16);
}

#[test]
fn a_historical_column_is_asked_for_its_history_on_the_history_page() {
    let mut session = Session::empty();
    session.press("Enter employees.csv Enter ^n Enter Enter warehouse Enter Enter DimEmp Enter Space ^n h ^n ^n ^n");
    session
        .shows("5 of 7")
        .shows("Historical columns need a way to tell versions apart");
    session.press("Space ^n").shows("No start column is chosen");
    session
        .press("Enter StartDate Enter ^n")
        .shows("No end column is chosen");
    session
        .press("Down Enter EndDate Enter ^n")
        .shows("Status has no source, and may belong to one version only");
    session.press("End Enter NULL Enter ^n").shows("6 of 7");
    session.press("7").shows("Reset         Status");
}
