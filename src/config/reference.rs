//! Keeps the tables of settings in `docs/config.md` equal to the settings' doc comments.
//!
//! A table follows a line such as `<!-- settings: history -->`. With `, except those in files.md`
//! after the section, it leaves out the settings that have a row on that page.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

use super::schema::Node;

const PAGE: &str = "config.md";
const UPDATE: &str = "DIMWIZ_UPDATE_DOCS";

fn path_of(page: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(page)
}

fn read(page: &str) -> String {
    fs::read_to_string(path_of(page))
        .unwrap()
        .replace("\r\n", "\n")
}

struct Row {
    name: &'static str,
    default: String,
    meaning: String,
}

impl Row {
    fn new(name: &'static str, setting: Node) -> Self {
        let help = setting.keyword("description").unwrap().as_str().unwrap();
        let help = help.replace('\n', " ").replace('|', "\\|");
        let (meaning, default) = match help.strip_suffix(" Required.") {
            Some(meaning) => (meaning, "required"),
            None => help.split_once(" Default: ").unwrap_or((&help, "")),
        };
        Self {
            name,
            default: default.trim_end_matches('.').into(),
            meaning: meaning.into(),
        }
    }
}

fn rows(request: &str) -> Vec<Row> {
    let (section, other_page) = match request.split_once(", except those in ") {
        Some((section, page)) => (section, read(page)),
        None => (request, String::new()),
    };
    let section = Node::at(&section.split('.').collect_vec()).unwrap();
    let settings = section.entry().unwrap_or(section).settings();
    settings
        .filter(|(name, _)| !other_page.contains(&format!("\n| `{name}` |")))
        .map(|(name, setting)| Row::new(name, setting))
        .collect()
}

fn table(rows: &[Row]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = "| Setting | Default | Meaning |\n|---|---|---|\n".to_string();
    for Row {
        name,
        default,
        meaning,
    } in rows
    {
        table += &format!("| `{name}` | {default} | {meaning} |\n").replace("|  |", "| |");
    }
    table
}

fn with_fresh_tables(page: &str) -> String {
    let mut fresh = String::new();
    let mut lines = page.lines().peekable();
    while let Some(line) = lines.next() {
        fresh += line;
        fresh += "\n";
        if let Some(request) = line.strip_prefix("<!-- settings: ") {
            while lines.next_if(|old| old.starts_with('|')).is_some() {}
            fresh += &table(&rows(request.trim_end_matches(" -->")));
        }
    }
    fresh
}

#[test]
fn the_tables_say_what_the_definitions_do() {
    let page = read(PAGE);
    let fresh = with_fresh_tables(&page);
    if env::var_os(UPDATE).is_some() {
        fs::write(path_of(PAGE), fresh).unwrap();
        return;
    }
    assert!(
        page == fresh,
        "docs/{PAGE} is out of date: run this test with {UPDATE}=1"
    );
}

#[test]
fn every_section_has_a_table() {
    let page = read(PAGE);
    for (name, section) in Node::root().settings() {
        let has_settings = section.entry().unwrap_or(section).settings().count() > 0;
        assert!(
            !has_settings || page.contains(&format!("<!-- settings: {name}")),
            "{name}"
        );
    }
}
