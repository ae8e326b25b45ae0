//! Clicks and the wheel.

use std::time::{Duration, Instant};

use crossterm::event::MouseEventKind::{self, ScrollDown, ScrollUp};
use crossterm::event::{KeyModifiers, MouseButton, MouseEvent};
use ratatui::layout::Position;

use super::Session;
use crate::wizard::widgets::hits;

const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

fn event(kind: MouseEventKind, at: Position) -> MouseEvent {
    MouseEvent {
        kind,
        column: at.x,
        row: at.y,
        modifiers: KeyModifiers::NONE,
    }
}

impl Session {
    /// Where the words stand last, on a screen of this width.
    #[track_caller]
    fn place_of(&mut self, words: &str, width: u16) -> Position {
        let found = hits::find(&self.cells(width, 24), words);
        found
            .unwrap_or_else(|| panic!("no {words:?} in\n{}", self.screen_of(width, 24)))
            .as_position()
    }

    #[track_caller]
    pub(super) fn point(&mut self, kind: MouseEventKind, words: &str) -> &mut Self {
        let place = self.place_of(words, 80);
        self.app.point(event(kind, place), Instant::now());
        self.settle();
        // A pause, after which the next click is not half of a double one.
        self.app
            .point(event(CLICK, Position::ORIGIN), Instant::now());
        self
    }

    #[track_caller]
    pub(super) fn click(&mut self, words: &str) -> &mut Self {
        self.point(CLICK, words)
    }
}

#[test]
fn page_names_and_the_key_bar_are_clicked() {
    let mut session = Session::editing("employees.toml");
    session
        .click("History")
        .shows("5 of 7")
        .click("next")
        .shows("6 of 7");
    session
        .click("help")
        .shows("Help · Inferred members")
        .click("close")
        .shows("┌ Inferred members");
    Session::empty()
        .click("Review")
        .shows("No source file is chosen")
        .shows("1 of 7");
}

#[test]
fn a_field_opens_and_its_list_is_picked_from() {
    let mut session = Session::editing("employees.toml");
    session
        .click("NULL is")
        .shows("┌ NULL is")
        .press("abc")
        .click("clear");
    assert!(!session.screen().contains("abc"));
    session
        .click("cancel")
        .press("4")
        .click("Skip the whole row")
        .shows("(•) Skip the whole row");
    session
        .click("Duplicate keys")
        .click("Take the last row")
        .shows("‹ Take the last row ›");
}

#[test]
fn a_row_is_gone_to_and_then_opened() {
    let mut session = Session::editing("employees.toml");
    session.click("Dev Raman").shows("▶ E104");
    session.press("3").click("Office").shows("▶ [ ]  Office");
    session.click("Office").shows("Change type of Office");
    session
        .press("Esc")
        .click("[ ]  Phone")
        .shows("[x]  Phone")
        .shows("1 column marked");
}

#[test]
fn a_click_crosses_between_the_parts_of_a_page() {
    let mut session = Session::editing("employees.toml");
    session
        .press("2")
        .click("Database")
        .shows("┌ Connect to")
        .press("Esc");
    session
        .click("[ ]  Phone")
        .shows("business key EmployeeCode + Phone");
}

#[test]
fn a_dialog_keeps_the_mouse_from_the_page() {
    let mut session = Session::editing("employees.toml");
    let before = session.press("3 u q").screen();
    assert_eq!(
        session
            .click("History")
            .click("FullName")
            .point(ScrollDown, "FullName")
            .screen(),
        before
    );
}

#[test]
fn buttons_execute_a_load() {
    let mut session = Session::editing("employees.toml");
    session
        .press("7")
        .click("[ Execute ]")
        .shows("Execute the load?")
        .click("[ Cancel ]");
    assert_eq!(session.employee_versions(), 16);
    session
        .click("x execute")
        .click("[ Execute ]")
        .shows("DimEmployee is loaded");
    assert_eq!(session.employee_versions(), 20);
}

#[test]
fn a_double_click_does_not_answer_what_it_opened() {
    let mut session = Session::editing("employees.toml");
    let item = session
        .press("4")
        .click("Duplicate keys")
        .place_of("Take the last row", 80);
    let now = Instant::now();
    session.app.point(event(CLICK, item), now);
    session.settle();
    let chosen = session.screen();
    session
        .app
        .point(event(CLICK, item), now + Duration::from_millis(100));
    assert_eq!(session.screen(), chosen);
    session
        .app
        .point(event(CLICK, item), now + Duration::from_secs(1));
    assert_ne!(session.screen(), chosen);
}

#[test]
fn the_wheel_scrolls_what_is_under_it() {
    let mut session = Session::editing("employees.toml");
    session.point(ScrollDown, "Dev Raman").shows("▶ E104");
    session
        .point(ScrollUp, "Dev Raman")
        .point(ScrollUp, "Dev Raman")
        .shows("▶ E101");

    let before = session.press("7").screen_of(130, 24);
    let toml = session.place_of("# Loads", 130);
    session.app.point(event(ScrollDown, toml), Instant::now());
    let after = session.screen_of(130, 24);
    assert_ne!(after, before);
    assert_eq!(left_half(&after), left_half(&before));
}

fn left_half(screen: &str) -> Vec<String> {
    screen
        .lines()
        .map(|line| line.chars().take(58).collect())
        .collect()
}
