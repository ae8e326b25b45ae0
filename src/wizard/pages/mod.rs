//! The seven pages, in the order of the SSIS wizard.

mod calendar;
mod change_types;
mod column_list;
mod departures;
mod evidence;
mod filling;
mod fixed;
mod history;
mod inferred;
mod keys;
mod mirrors;
mod parent;
pub mod pickers;
mod preview;
mod review;
mod source;
pub mod suggestions;

pub use preview::split_list;
pub use source::EXTENSIONS as SOURCE_EXTENSIONS;

use super::draft::Draft;
use super::view::View;
use crate::error::Problem;

pub struct Page {
    pub title: &'static str,
    pub short_title: &'static str,
    /// Opens the page's help.
    pub about: &'static str,
    pub view: fn() -> Box<dyn View>,
    /// Whether something that the page needs is still being read.
    pub is_waiting: fn(&Draft) -> bool,
    is_relevant: fn(&Draft) -> bool,
    /// What the user has yet to answer.
    missing: fn(&Draft) -> Vec<Problem>,
}

pub static PAGES: [&Page; 7] = [
    &source::PAGE,
    &keys::PAGE,
    &change_types::PAGE,
    &fixed::PAGE,
    &history::PAGE,
    &inferred::PAGE,
    &review::PAGE,
];

impl Page {
    /// What keeps the user on this page: unanswered questions, or else what a run would object to here.
    pub fn problems(&self, draft: &Draft) -> Vec<Problem> {
        let missing = (self.missing)(draft);
        if !missing.is_empty() {
            return missing;
        }
        draft
            .problems
            .iter()
            .filter(|problem| page_of(problem).title == self.title)
            .cloned()
            .collect()
    }

    pub fn applies(&self, draft: &Draft) -> bool {
        (self.is_relevant)(draft) || !self.problems(draft).is_empty()
    }
}

/// The position of the page that has a setting.
pub fn position_of(setting: &[&str]) -> usize {
    let page = match setting {
        ["columns"] => &change_types::PAGE,
        ["lookup"] => &keys::PAGE,
        _ => page_of(&Problem::default().at(setting)),
    };
    PAGES
        .iter()
        .position(|each| each.title == page.title)
        .unwrap_or(0)
}

fn page_of(problem: &Problem) -> &'static Page {
    let setting: Vec<&str> = problem.setting.iter().map(String::as_str).collect();
    match setting.as_slice() {
        ["source", "duplicates" | "max_rejected"]
        | ["dimension", "lock_timeout"]
        | ["fixed" | "changing" | "guard", ..] => &fixed::PAGE,
        ["source", "deleted" | "holds", ..] | ["missing", ..] => &history::PAGE,
        ["source", ..] => &source::PAGE,
        ["columns", _, "placeholder"] | ["inferred", ..] => &inferred::PAGE,
        [
            "columns",
            _,
            "default" | "previous_column" | "current_column",
        ] => &change_types::PAGE,
        ["columns", _, ..] | ["dimension", _, ..] | ["lookup" | "parent", ..] => &keys::PAGE,
        ["history" | "audit", ..] => &history::PAGE,
        // It may be mended on any page, so it must not keep the user from the later ones.
        _ => &review::PAGE,
    }
}

fn lacking(message: &str, hint: &str) -> Vec<Problem> {
    vec![Problem::new(message).hint(hint)]
}
