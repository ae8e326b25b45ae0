//! Snapshots of the pages and the run screen.

use insta::assert_snapshot;

use super::{App, Session, read};
use crate::load::Options;

#[test]
fn every_page() {
    let mut session = Session::editing("employees.toml");
    for name in [
        "source",
        "keys",
        "change_types",
        "fixed",
        "history",
        "inferred",
        "review",
    ] {
        assert_snapshot!(name, session.screen());
        session.press("^n");
    }
    assert_snapshot!("review_toml", session.press("Tab").screen());
    assert_snapshot!("review_wide", session.screen_of(130, 36));
}

#[test]
fn welcome() {
    assert_snapshot!(Session::empty().screen());
}

#[test]
fn workbook() {
    assert_snapshot!(Session::editing("books.toml").screen());
}

#[test]
fn help() {
    assert_snapshot!(Session::editing("employees.toml").press("3 ?").screen());
}

#[test]
fn the_run() {
    let mut session = Session::editing("employees.toml");
    assert_snapshot!("dry_run", session.press("^r").screen());
    assert_snapshot!("execute", session.press("x").screen());
    assert_snapshot!("loaded", session.press("Left Enter").screen());
}

#[test]
fn refused() {
    assert_snapshot!(
        Session::editing("employees.toml")
            .press("4 Up Up Space ^r")
            .screen()
    );
}

#[test]
fn watching() {
    let mut session = Session::start(|folder| {
        let configs = vec![read(folder, "employees.toml"), read(folder, "books.toml")];
        App::watching(configs, Options::default())
    });
    assert_snapshot!(session.screen());
    assert!(session.press("Enter").app.has_quit());
    assert!(
        session
            .app
            .into_outcome()
            .is_some_and(|outcome| outcome.error.is_none())
    );
}

#[test]
fn every_screen_draws_at_any_size() {
    let mut session = Session::editing("employees.toml");
    for keys in [
        "1", "Enter", "Esc 2", "3", "Enter", "Esc 4", "5", "6", "7", "?", "Esc ^r", "x",
    ] {
        session.press(keys);
        for (width, height) in [(1, 1), (59, 13), (60, 14), (61, 60), (300, 14), (300, 90)] {
            assert_eq!(
                session.screen_of(width, height).lines().count(),
                usize::from(height)
            );
        }
    }
}
