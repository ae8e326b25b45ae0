//! Saving keeps what the user wrote.

use std::{fs, io};

use super::*;
use crate::choices::{OnFixedChange, Role};
use crate::config::{ColumnConfig, Literal};

const BOOKS: &str = r#"# Nightly.
version = 1

[dimension]   # first, on purpose
table      = 'DimBook'
connection = "sqlite:warehouse.db"

[source]
file = 'in\books.csv'  # from the shop
duplicates = "fail"

[columns]
Title = { role = "key", from = "Book Name" }
# Ask finance before changing this.
Price = "historical" # since 2019
Store = "fixed"

[columns.Shelf]
# Moves often.
role = "changing"

[fixed]
on_change = "keep"
"#;

/// Also checks that the text reads back as the edited config.
fn edited(original: &str, edit: impl FnOnce(&mut Config)) -> String {
    let mut config: Config = toml::from_str(original).expect("a config");
    edit(&mut config);
    let text = render(original, &config).expect("a text");
    assert_eq!(
        toml::from_str::<Config>(&text).as_ref(),
        Ok(&config),
        "{text}"
    );
    text
}

#[test]
fn an_unchanged_config_keeps_every_byte() {
    assert_eq!(edited(BOOKS, |_| {}), BOOKS);
}

#[test]
fn a_change_touches_only_its_value() {
    let text = edited(BOOKS, |config| {
        config.columns["Price"].role = Role::Untracked;
        config.columns["Shelf"].role = Role::Fixed;
        config.columns["Title"].from = None;
    });
    let expected = BOOKS
        .replace("historical", "untracked")
        .replace("\"changing", "\"fixed");
    assert_eq!(text, expected.replace(", from = \"Book Name\"", ""));
}

#[test]
fn a_removed_setting_leaves_its_comments() {
    let text = edited(BOOKS, |config| {
        config.columns.retain(|name, _| name != "Price")
    });
    assert_eq!(text, BOOKS.replace("Price = \"historical\" ", ""));
    assert!(
        edited(BOOKS, |config| config
            .columns
            .retain(|name, _| name != "Shelf"))
        .contains("\n# Moves often.\n")
    );
}

#[test]
fn sections_come_and_go_with_their_settings() {
    let text = edited(BOOKS, |config| {
        config.fixed.on_change = OnFixedChange::Fail;
        config.history.open_end = Some(Literal::typed("9999-12-31"));
    });
    assert_eq!(
        text,
        BOOKS.replace(
            "[fixed]\non_change = \"keep\"",
            "[history]\nopen_end = 9999-12-31"
        )
    );
}

#[test]
fn windows_line_ends_stay() {
    let original = BOOKS.replace('\n', "\r\n");
    assert_eq!(
        edited(&original, |config| config.columns["Store"].role = Role::Key),
        original.replace("\"fixed\"", "\"key\"")
    );
}

#[test]
fn dotted_and_inline_sections_are_edited_in_place() {
    let original = "# Why.\nfixed.on_change = \"keep\"\nhistory = { flag = \"F\", expired_value = { null = true } }\n";
    let text = edited(original, |config| {
        config.fixed.on_change = OnFixedChange::Fail;
        config.history.expired_value = Some(Literal::typed("N"));
    });
    assert_eq!(
        text,
        "history = { flag = \"F\", expired_value = \"N\" }\n# Why.\n"
    );
}

#[test]
fn a_new_config_reads_as_if_typed() {
    let text = edited("", |config| {
        config.source.query = Some("select *\nfrom books".into());
        config.dimension.table = "DimBook".into();
        config.columns.insert(
            "Book Id".into(),
            ColumnConfig {
                from: Some("Id".into()),
                ..Role::Key.into()
            },
        );
        config
            .columns
            .insert("Price".into(), Role::Historical.into());
    });
    assert!(
        text.starts_with(
            "version = 1\n\n[source]\nquery = \"\"\"\nselect *\nfrom books\"\"\"\n\n[dimension]\n"
        ),
        "{text}"
    );
    assert!(
        text.ends_with(
            "[columns]\n\"Book Id\" = { role = \"key\", from = \"Id\" }\nPrice = \"historical\"\n"
        ),
        "{text}"
    );
}

#[test]
fn writing_replaces_the_file_unless_it_is_read_only() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("books.toml");
    assert_eq!((write(&path, "old"), write(&path, "new")), (Ok(()), Ok(())));
    let mut permissions = fs::metadata(&path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions)?;
    assert!(write(&path, "newer").is_err_and(|error| error.message().contains("read-only")));
    assert_eq!(fs::read_to_string(&path)?, "new");
    assert_eq!(fs::read_dir(folder.path())?.count(), 1);
    Ok(())
}

#[test]
fn paths_follow_the_config_to_another_folder() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let inner = folder.path().join("loads");
    fs::create_dir(&inner)?;
    let moving = Move::between(folder.path(), &inner).expect("two folders");
    let mut config = Config::default();
    config.source.file = Some("loads/books.csv".into());
    config.dimension.connection = "sqlite:warehouse.db".into();
    moving.config(&mut config);
    assert_eq!(config.source.file.as_deref(), Some("books.csv"));
    assert_eq!(config.dimension.connection, "sqlite:../warehouse.db");
    assert_eq!(moving.path("${IN}/books.csv"), "${IN}/books.csv");
    Ok(())
}

const FIRST: &str = "\n# Names.\n[[lookup]]\ntable = 'Country' # small\n\n[lookup.match]\nIso = 'Iso'\n\n[lookup.take]\nA = 'A'\n";
const SECOND: &str =
    "\n# Keys.\n[[lookup]]\nfile = 'areas.csv'\nmatch = { Area = 'Code' }\ntake = { B = 'B' }\n";

fn with_lookups(lookups: &[&str]) -> String {
    BOOKS.replace("\n[fixed]", &(lookups.concat() + "\n[fixed]"))
}

#[test]
fn a_lookup_that_moves_and_changes_keeps_its_comments_and_subtables() {
    let text = edited(&with_lookups(&[FIRST, SECOND]), |config| {
        config.lookup[0].table = Some("Land".into());
        config.lookup.swap(0, 1);
    });
    assert_eq!(
        text,
        with_lookups(&[SECOND, &FIRST.replace("'Country'", "\"Land\"")])
    );
}

#[test]
fn a_new_lookup_is_a_section_after_the_others() {
    let new: crate::config::Lookup =
        toml::from_str("table = 'T'\nmatch = { A = 'B' }\ntake = { C = 'D' }").expect("one");
    let written = "\n[[lookup]]\ntable = \"T\"\nmatch = { A = \"B\" }\ntake = { C = \"D\" }\n";
    assert_eq!(
        edited(&with_lookups(&[FIRST]), |it| it.lookup.push(new.clone())),
        with_lookups(&[FIRST, written])
    );
    assert_eq!(
        edited(BOOKS, |config| config.lookup.push(new)),
        format!("{BOOKS}{written}")
    );
}

#[test]
fn removed_lookups_leave_their_comments() {
    let text = edited(&with_lookups(&[FIRST, SECOND]), |config| {
        config.lookup.clear()
    });
    assert_eq!(text, format!("{BOOKS}# Names.\n# small\n# Keys.\n"));
}

#[test]
fn a_calendar_is_saved_as_a_section_with_bare_dates() {
    use crate::config::{Calendar, LastDay};
    let text = edited("", |config| {
        let to = Some(LastDay::Day(Literal::typed("2030-12-31")));
        config.source.calendar = Some(Calendar {
            from: Some(Literal::typed("2024-01-01")),
            to,
            ..Calendar::default()
        });
    });
    assert!(
        text.contains("[source.calendar]\nfrom = 2024-01-01\nto = 2030-12-31\n"),
        "{text}"
    );
    let text = edited(
        &text.replace("2024-01-01", "2024-01-01 # opening day"),
        |config| {
            config.source.query = Some("select * from source".into());
            config.source.calendar.as_mut().expect("a calendar").to = Some(LastDay::Query {
                query: "select 1".into(),
            });
        },
    );
    assert!(
        text.contains("# opening day\nto = { query = \"select 1\" }"),
        "{text}"
    );
    assert!(!edited(&text, |config| config.source.calendar = None).contains("calendar"));
}
