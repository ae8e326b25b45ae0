//! One row in full: the rule that decided, old and new values, the writes, and its member's history.

use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::topic::Topic;
use crate::load::{Explanation, Plan, RowId, RowList};
use crate::text::printable;
use crate::wizard::widgets::grid::width_of;
use crate::wizard::widgets::{fit, panel, sentence, theme};

/// A row's differences on one line, or its reason if it has none.
pub fn gist(explanation: &Explanation) -> String {
    let changes = explanation
        .differences
        .iter()
        .map(|change| format!("{} {}", change.column, change.values()));
    if explanation.differences.is_empty() {
        explanation.reason.clone()
    } else {
        Vec::from_iter(changes).join(", ")
    }
}

pub fn of(plan: &Plan, row: RowId) -> Text<'static> {
    let explanation = plan.explain(row);
    let topic = Topic::Rows(explanation.output.map_or(RowList::Missing, RowList::Of));
    let verdict = format!("{}: {}", topic.title(), explanation.reason);
    let mut text = panel::prose(&sentence(&verdict), topic.style().patch(theme::STRONG));
    text.extend(differences(&explanation));
    if explanation.effects.is_empty() {
        text.push_line("Nothing is written for this row.");
    }
    text.extend(
        explanation
            .effects
            .iter()
            .map(|effect| line(effect, theme::PLAIN)),
    );

    let Some((before, after)) = plan.timelines(row) else {
        return text;
    };
    let (before, after) = (before.lines(), after.lines());
    let sections = match before == after {
        true => vec![("History, which the load leaves as it is", before)],
        false => vec![
            ("History before the load", before),
            ("History after the load", after),
        ],
    };
    for (title, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        let style = |words: &str| {
            if words.starts_with(['●', '○']) {
                theme::ACCENT
            } else {
                theme::PLAIN
            }
        };
        text.extend([Line::default(), line(title, theme::STRONG)]);
        text.extend(lines.iter().map(|words| line(words, style(words))));
    }
    text
}

fn differences(explanation: &Explanation) -> impl Iterator<Item = Line<'static>> {
    let name_width = explanation
        .differences
        .iter()
        .map(|change| width_of(&change.column))
        .max()
        .unwrap_or(0);
    explanation.differences.iter().map(move |change| {
        Line::from(vec![
            Span::raw(format!("  {}  ", fit(&change.column, name_width))),
            Span::styled(
                format!("{:12}", change.role.to_string()),
                theme::of_role(change.role),
            ),
            Span::raw(printable(&change.values()).into_owned()),
        ])
    })
}

fn line(words: &str, style: Style) -> Line<'static> {
    Line::styled(printable(words).into_owned(), style)
}
