//! What the data says of one column, in the words of the Keys page.

use ratatui::text::Span;

use crate::advice::{Change, Suggestion, Topic};
use crate::choices::Role;
use crate::wizard::pages::suggestions::MARK;
use crate::wizard::state::{Draft, mapping};
use crate::wizard::widgets::theme;

pub fn suggested_key<'a>(draft: &'a Draft, name: &str) -> Option<&'a Suggestion> {
    let suggestion = draft.advisor.about(&Topic::Key)?;
    match &suggestion.change {
        Change::Key(columns) if columns.iter().any(|column| column == name) => Some(suggestion),
        _ => None,
    }
}

/// With the words for a list.
fn suggested_filling<'a>(draft: &'a Draft, name: &str) -> Option<(&'a Suggestion, String)> {
    draft
        .advisor
        .suggestions
        .iter()
        .find_map(|suggestion| match &suggestion.change {
            Change::Map { column, source } if column == name => {
                Some((suggestion, format!("← {source}")))
            }
            Change::Purpose(job, column) if column == name => Some((suggestion, job.to_string())),

            _ => None,
        })
}

pub fn left_out(draft: &Draft, name: &str) -> Span<'static> {
    match (suggested_filling(draft, name), draft.advisor.warning(name)) {
        (Some((_, words)), _) => Span::styled(format!("{MARK} {words}?"), theme::ACCENT),
        (None, Some(_)) => Span::styled("! left out", theme::WARNING),
        (None, None) => Span::styled("left out", theme::QUIET),
    }
}

/// A suggestion or a warning if there is one, or else the `usual` note with the column's counts as
/// a key.
pub fn note(draft: &Draft, name: &str, usual: String) -> String {
    let suggestion = suggested_key(draft, name)
        .or(suggested_filling(draft, name).map(|(suggestion, _)| suggestion));
    let key = mapping::with_role(&draft.config, Role::Key);
    let is_key = key.contains(&name);
    let counts = draft
        .advisor
        .key_count(&if is_key { key } else { vec![name] });
    match (suggestion, draft.advisor.warning(name), counts) {
        (Some(suggestion), ..) => format!(
            "{MARK} Suggested: {}. {}",
            suggestion.change, suggestion.reason
        ),
        (None, Some(warning), _) => format!("! {}", warning.text),
        (None, None, Some(counts)) => format!(
            "{usual} {} has {counts}.",
            if is_key { "The key" } else { "It" }
        ),
        (None, None, None) => usual,
    }
}
