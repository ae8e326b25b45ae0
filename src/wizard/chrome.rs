//! What surrounds every page: the title, the row of steps and the key bar.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};
use unicode_width::UnicodeWidthStr;

use super::actions::{Action, Binding};
use super::draft::Draft;
use super::pages::PAGES;
use super::widgets::hits::{self, Target};
use super::widgets::{cut, theme};

const SMALLEST: (u16, u16) = (60, 14);

/// Asks for a larger window if no page would be usable in this one.
pub fn refuse_tiny(frame: &mut Frame) -> bool {
    let area = frame.area();
    let is_tiny = area.width < SMALLEST.0 || area.height < SMALLEST.1;
    if is_tiny {
        let plea = "This window is too small for dimwiz. Make it 80 by 24 or larger.";
        frame.render_widget(Paragraph::new(plea).wrap(Wrap { trim: true }), area);
    }
    is_tiny
}

pub fn title(frame: &mut Frame, area: Rect, subject: &str, right: &str) {
    let name = " dimwiz";
    let room = usize::from(area.width).saturating_sub(name.width() + right.width() + 5);
    let subject = if subject.is_empty() {
        String::new()
    } else {
        format!(" · {}", cut(subject, room))
    };
    frame.render_widget(
        Line::from(vec![Span::styled(name, theme::TITLE), Span::raw(subject)]),
        area,
    );
    frame.render_widget(
        Line::from(Span::styled(format!("{right} "), theme::QUIET)).right_aligned(),
        area,
    );
}

pub fn wizard_title(frame: &mut Frame, area: Rect, draft: &Draft, current: usize) {
    let subject = match (draft.config.dimension.table.as_str(), draft.source_name()) {
        ("", None) => "load a slowly changing dimension".to_string(),
        ("", Some(name)) | (name, None) => name.to_string(),
        (table, Some(source)) => format!("{table} ← {source}"),
    };
    let state = if draft.is_unsaved() {
        "unsaved · "
    } else {
        ""
    };
    title(
        frame,
        area,
        &subject,
        &format!("{state}{} of {}", current + 1, PAGES.len()),
    );
}

/// How the row of steps names the pages.
#[derive(Clone, Copy)]
enum Detail {
    Titles,
    ShortTitles,
    Numbers,
}

pub fn steps(frame: &mut Frame, area: Rect, draft: &Draft, current: usize, furthest: usize) {
    let steps = |detail: Detail| -> Vec<Span> {
        let step = |(index, page): (usize, &&super::pages::Page)| {
            let name = match detail {
                Detail::Titles => page.title.to_string(),
                Detail::Numbers if index != current => (index + 1).to_string(),
                _ => page.short_title.to_string(),
            };
            let is_known =
                index <= furthest && !(page.is_waiting)(draft) && index + 1 < PAGES.len();
            let (mark, style) = if index == current {
                ("▶", theme::TITLE)
            } else if !is_known {
                ("·", theme::QUIET)
            } else if !page.applies(draft) {
                ("–", theme::PASSED_OVER)
            } else if page.problems(draft).is_empty() {
                ("✓", theme::GOOD)
            } else {
                ("✗", theme::BAD)
            };
            Span::styled(format!("{mark} {name}"), style)
        };
        PAGES.iter().enumerate().map(step).collect()
    };
    let fits = |(steps, gap): &(Vec<Span>, usize)| {
        steps.iter().map(|step| step.width() + gap).sum::<usize>() <= area.width.into()
    };
    let named =
        [(Detail::Titles, 3), (Detail::ShortTitles, 1)].map(|(detail, gap)| (steps(detail), gap));
    let (steps, gap) = named
        .into_iter()
        .find(fits)
        .unwrap_or_else(|| (steps(Detail::Numbers), 2));
    let mut offset = 1;
    for (index, step) in steps.into_iter().enumerate() {
        let place = hits::cells(area, offset, step.width());
        offset += step.width() + gap;
        hits::spot(place, Target::Action(Action::GoTo(index)));
        frame.render_widget(step, place);
    }
}

/// Shows as many keys as fit. Turning the page and the help always do.
pub fn key_bar(frame: &mut Frame, area: Rect, own: &[Binding], shared: &[Binding]) {
    let labelled = |bindings: &[Binding]| {
        bindings
            .iter()
            .copied()
            .filter(|each| !each.label.is_empty())
            .collect()
    };
    let (mut own, mut shared): (Vec<Binding>, Vec<Binding>) = (labelled(own), labelled(shared));
    let help = shared.pop();
    loop {
        let spans = |binding: &Binding| {
            [
                Span::styled(format!(" {}", binding.shown), theme::TITLE),
                Span::raw(format!(" {} ", binding.label)),
            ]
        };
        let line: Line = own
            .iter()
            .chain(&shared)
            .chain(&help)
            .flat_map(spans)
            .collect();
        let longest = if shared.len() > 2 {
            &mut shared
        } else {
            &mut own
        };
        if line.width() <= usize::from(area.width) + 1 || longest.pop().is_none() {
            mark_keys(area, own.iter().chain(&shared).chain(&help));
            return frame.render_widget(line, area);
        }
    }
}

fn mark_keys<'a>(bar: Rect, bindings: impl Iterator<Item = &'a Binding>) {
    let mut offset = 1;
    for binding in bindings {
        let width = binding.shown.width() + 1 + binding.label.width();
        if let Some(key) = binding.main_key() {
            hits::spot(hits::cells(bar, offset, width), Target::Key(key.event()));
        }
        if let Some((back, _)) = binding.keys.first().filter(|_| binding.is_arrows()) {
            hits::spot(hits::cells(bar, offset, 1), Target::Key(back.event()));
        }
        offset += width + 2;
    }
}
