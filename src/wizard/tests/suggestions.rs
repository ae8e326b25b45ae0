//! Suggestions and warnings, and accepting them.

use insta::assert_snapshot;

use std::collections::HashMap;

use super::{Session, read};
use crate::choices::Role;
use crate::config::Config;

fn with_source_and_table() -> Session {
    let mut session = Session::empty();
    session.press("Enter employees.csv Enter ^n Enter Enter warehouse Enter Enter DimEmp Enter");
    session
}

#[test]
fn three_keys_lead_from_a_conventional_table_to_a_correct_dry_run() {
    let mut session = with_source_and_table();
    session.press("s Enter ^r").shows("The load would add");
    // The demo's own config, but for the fixed column, which no table's history can show.
    let mut by_hand = Session::editing("employees.toml");
    by_hand.press("3 Down c 4 Up Space ^r");
    assert_eq!(counts(&mut session), [6, 2, 4, 2, 1, 0].map(Some));
    assert_eq!(counts(&mut session), counts(&mut by_hand));
    session.press("Esc ^s Enter");
    let saved = read(&session.folder, "DimEmployee.toml").config;
    let mut expected = read(&session.folder, "employees.toml").config;
    expected.columns["BirthDate"].role = Role::Changing;
    assert_eq!(roles(&saved), roles(&expected));
    assert_eq!(
        (saved.history, saved.inferred),
        (expected.history, expected.inferred)
    );
}

#[test]
fn suggestions_are_marked_and_change_nothing_until_accepted() {
    let mut session = with_source_and_table();
    assert_snapshot!("suggested_keys", session.screen());
    assert_snapshot!("suggestions", session.press("s").screen());
    session
        .press("Esc ^n")
        .shows("No business key is marked")
        .shows("Press s for a suggestion");
}

#[test]
fn the_default_role_is_an_answer_once_the_user_gives_it() {
    let mut session = with_source_and_table();
    session
        .press("Up Space Employee Enter 3 End")
        .shows("Suggested: Office: historical");
    session
        .press("c s Enter 7")
        .shows("FullName, BirthDate, Phone, Office")
        .shows("Historical    Department");
}

#[test]
fn a_declined_suggestion_is_not_made_again() {
    let mut session = with_source_and_table();
    session
        .press("s End Space Enter s")
        .shows("nothing more to suggest");
    session
        .press("Esc 7")
        .shows("FullName, BirthDate, Phone, Office");
}

#[test]
fn a_saved_config_keeps_its_answers() {
    let mut session = Session::editing("employees.toml");
    session.replace(
        "employees.toml",
        "Office = \"historical\"",
        "Office = \"changing\"",
    );
    session.app = super::App::new(super::Draft::open(
        read(&session.folder, "employees.toml"),
        Default::default(),
    ));
    session.settle();
    assert!(
        !session
            .press("s")
            .shows("nothing more to suggest")
            .press("Enter")
            .screen()
            .contains("unsaved")
    );
}

#[test]
fn a_column_that_is_left_out_is_said_to_be_copied() {
    let mut session = Session::editing("employees.toml");
    session
        .press("2 Down Down Down Enter left Enter")
        .shows("A new version copies it");
}

/// The run screen's counters.
fn counts(session: &mut Session) -> [Option<u32>; 6] {
    let screen = session.screen();
    [
        "Unchanged",
        "New",
        "Changing",
        "Historical",
        "Inferred",
        "Rejected",
    ]
    .map(|output| {
        let mut words = screen.split_whitespace().skip_while(|word| *word != output);
        words.find_map(|word| word.parse().ok())
    })
}

fn roles(config: &Config) -> HashMap<&String, Role> {
    config
        .columns
        .iter()
        .map(|(name, column)| (name, column.role))
        .collect()
}
