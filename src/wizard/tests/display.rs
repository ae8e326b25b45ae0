//! Help, pastes, window sizes, wide characters, wide tables and colours.

use crossterm::event::{Event, MouseEventKind};
use insta::assert_snapshot;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use super::{App, Draft, Session, Variables, read, write};
use crate::wizard::pages::PAGES;
use crate::wizard::widgets::hits;
use crate::wizard::widgets::theme::Palette;

/// The keys that lead through every kind of screen.
const TOUR: [&str; 12] = [
    "1", "Enter", "Esc 2", "3", "Enter", "Esc 4", "5", "6", "7", "?", "Esc ^r", "x",
];

impl Session {
    pub(super) fn cells(&mut self, width: u16, height: u16) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).expect("a terminal");
        terminal
            .draw(|frame| self.app.draw(frame))
            .expect("a screen")
            .buffer
            .clone()
    }

    fn paste_text(&mut self, text: &str) -> &mut Self {
        self.app.handle(Event::Paste(text.to_string()));
        self.settle();
        self
    }

    /// A load of one row into a new table with these columns, of which the first is the key.
    fn with_columns(names: &[String], values: &[String]) -> Self {
        Self::start(|folder| {
            write(
                folder,
                "rows.csv",
                format!("{}\n{}\n", names.join(","), values.join(",")),
            );
            let columns: Vec<String> = names
                .iter()
                .map(|name| format!("\"{name}\" text"))
                .collect();
            let warehouse = rusqlite::Connection::open(folder.path().join("warehouse.db"))
                .expect("the warehouse");
            warehouse
                .execute_batch(&format!("create table Dim ({})", columns.join(",")))
                .expect("a table");
            let mut roles = String::new();
            for (index, name) in names.iter().enumerate() {
                let role = if index == 0 { "key" } else { "changing" };
                roles += &format!("\"{name}\" = \"{role}\"\n");
            }
            let places = "[source]\nfile = 'rows.csv'\n[dimension]\nconnection = 'sqlite:warehouse.db'\ntable = 'Dim'";
            write(
                folder,
                "rows.toml",
                format!("version = 1\n{places}\n[columns]\n{roles}"),
            );
            App::new(Draft::open(read(folder, "rows.toml"), Variables::default()))
        })
    }
}

#[test]
fn every_page_has_help_that_ends_with_the_mouse() {
    let mut session = Session::editing("employees.toml");
    for (index, page) in PAGES.iter().enumerate() {
        session
            .press(&format!("{} ?", index + 1))
            .shows(&format!("Help · {}", page.title));
        session
            .shows(&page.about.chars().take(40).collect::<String>())
            .press("End")
            .shows("Wheel")
            .press("Esc");
    }
    session.press("^r ?").shows("Help · The run");
}

#[test]
fn a_pasted_path_may_have_quotes_and_a_line_end() {
    for quote in ["", "\"", "'"] {
        let mut session = Session::empty();
        let path = format!(
            "{quote}{}{quote}\r\n",
            session.path("employees.csv").display()
        );
        session.paste_text(&path).press("Enter").shows("Amara Obi");
    }
}

#[test]
fn a_paste_is_never_taken_for_keys() {
    let mut session = Session::editing("employees.toml");
    let before = session.press("3").screen();
    assert_eq!(session.paste_text("hq\n7x\n").screen(), before);
}

#[test]
fn the_smallest_window_reaches_every_page_and_all_of_a_question() {
    let mut session = Session::editing("employees.toml");
    assert_snapshot!("smallest", session.press("3").screen_of(60, 14));
    assert!(session.press("7 x").screen_of(60, 14).contains("On SQLite"));
    assert!(
        session
            .press(&["Down"; 20].join(" "))
            .screen_of(60, 14)
            .contains("nothing.")
    );
}

#[test]
fn the_smallest_window_shows_why_a_run_failed() {
    let screen = Session::editing("employees.toml")
        .press("4 Up Up Space ^r")
        .screen_of(60, 14);
    assert!(screen.contains('✗'), "{screen}");
}

#[test]
fn a_window_of_any_size_is_survived() {
    let mut session = Session::editing("employees.toml");
    for keys in TOUR {
        session.press(keys);
        for (width, height) in [
            (0, 0),
            (0, 24),
            (80, 0),
            (2, 2),
            (59, 15),
            (60, 16),
            (64, 17),
            (79, 23),
            (120, 14),
        ] {
            let is_refused = hits::find(&session.cells(width, height), " dimwiz · ").is_none();
            assert_eq!(
                is_refused,
                width < 60 || height < 14,
                "{keys} at {width} by {height}"
            );
        }
    }
}

#[test]
fn wide_characters_keep_columns_and_borders_in_line() {
    let names = ["番号", "氏名", &"住所".repeat(30), "Note"].map(String::from);
    let values = ["一", "山田👩\u{200d}🔬", &"❤\u{fe0f}".repeat(40), "end"].map(String::from);
    let mut session = Session::with_columns(&names, &values);
    let rows = session.cells(80, 24);
    let column_of = |words| hits::find(&rows, words).expect("the words").x;
    assert_eq!(
        (column_of("氏名"), column_of("Note")),
        (column_of("山田"), column_of("end"))
    );
    for page in ["1", "2", "3", "7"] {
        let cells = session.press(page).cells(80, 24);
        assert!(
            (3..22).all(|y| "│┤┃".contains(cells[(79, y)].symbol())),
            "{}",
            session.screen()
        );
    }
    session.press("3").click("Note").click("氏名").press("u ^s");
    assert!(
        session
            .text("rows.toml")
            .contains("\"氏名\" = \"untracked\"")
    );
}

#[test]
fn a_table_of_200_columns_is_scrolled_filtered_and_loaded() {
    let mut session = Session::with_columns(&numbered("Col"), &numbered("v"));
    session
        .press("2 End")
        .shows("▶ [ ]  Col200")
        .point(MouseEventKind::ScrollUp, "Col195")
        .shows("▶ [ ]  Col197");
    session
        .press("3 / col19 Enter a u")
        .shows("Col199")
        .press("^s");
    assert_eq!(session.text("rows.toml").matches("untracked").count(), 10);
    session.press("7 x Left Enter").shows("Dim is loaded");
    let last = session
        .warehouse()
        .query_row("select Col200 from Dim", [], |row| row.get::<_, String>(0));
    assert_eq!(last.expect("a row"), "v200");
}

#[test]
fn variables_choose_the_palette() {
    for (variables, expected) in [
        ("", Palette::Terminal),
        ("COLORFGBG=15;0", Palette::Terminal),
        ("COLORFGBG=0;default;15", Palette::OnLight),
        ("COLORFGBG=0;15 DIMWIZ_BACKGROUND=dark", Palette::Terminal),
        ("DIMWIZ_BACKGROUND=Light NO_COLOR=", Palette::OnLight),
        ("DIMWIZ_BACKGROUND=light NO_COLOR=1", Palette::NoColour),
    ] {
        let value = |name: &str| {
            variables
                .split(' ')
                .find_map(|set| set.strip_prefix(name)?.strip_prefix('='))
        };
        assert_eq!(
            Palette::from_variables(|name| value(name).map(String::from)),
            expected,
            "{variables}"
        );
    }
}

/// The WCAG contrast with white of a colour of the 256-colour cube.
fn contrast_on_white(index: u8) -> f64 {
    let cube = index - 16;
    1.05 / (0.2126 * light(cube / 36)
        + 0.7152 * light(cube / 6 % 6)
        + 0.0722 * light(cube % 6)
        + 0.05)
}

#[test]
fn no_screen_paints_a_background_and_all_can_be_read_on_white() {
    let mut session = Session::editing("employees.toml");
    for keys in TOUR {
        let mut cells = session.press(keys).cells(80, 24);
        Palette::OnLight.apply(&mut cells);
        for cell in &cells.content {
            let is_legible =
                matches!(cell.fg, Color::Indexed(index) if contrast_on_white(index) >= 4.5);
            assert!(
                cell.bg == Color::Reset && (cell.fg == Color::Reset || is_legible),
                "{keys}: {cell:?}"
            );
        }
    }
}

fn numbered(stem: &str) -> Vec<String> {
    (1..=200)
        .map(|number| format!("{stem}{number:03}"))
        .collect()
}

/// How much light a step of the terminal's colour cube gives.
fn light(step: u8) -> f64 {
    if step == 0 {
        return 0.0;
    }
    (((55.0 + 40.0 * f64::from(step)) / 255.0 + 0.055) / 1.055).powf(2.4)
}
