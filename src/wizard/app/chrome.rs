//! What surrounds every page: the title, the row of steps and the key bar.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};
use unicode_width::UnicodeWidthStr;

use crate::wizard::pages::{PAGES, Page, PageId};
use crate::wizard::state::Draft;
use crate::wizard::widgets::actions::{Action, Binding};
use crate::wizard::widgets::hits::{self, Click};
use crate::wizard::widgets::{cut, theme};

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

impl Detail {
    fn gap(self) -> usize {
        match self {
            Self::Titles => 3,
            Self::ShortTitles => 1,
            Self::Numbers => 2,
        }
    }
}

pub fn steps(frame: &mut Frame, area: Rect, draft: &Draft, current: usize, furthest: usize) {
    let marks: Vec<(&str, Style)> = PAGES
        .iter()
        .map(|page| mark(page, draft, current, furthest))
        .collect();
    let detail = [Detail::Titles, Detail::ShortTitles]
        .into_iter()
        .find(|&detail| {
            let steps = named_steps(&marks, detail, current);
            let width: usize = steps.iter().map(|step| step.width() + detail.gap()).sum();
            width <= area.width.into()
        })
        .unwrap_or(Detail::Numbers);
    let mut offset = 1;
    for (index, step) in named_steps(&marks, detail, current).into_iter().enumerate() {
        let place = hits::cells(area, offset, step.width());
        offset += step.width() + detail.gap();
        hits::spot(place, Click::Action(Action::GoTo(index)));
        frame.render_widget(step, place);
    }
}

fn mark(page: &Page, draft: &Draft, current: usize, furthest: usize) -> (&'static str, Style) {
    let index = page.id.position();
    if index == current {
        ("▶", theme::TITLE)
    } else if index > furthest || (page.is_waiting)(draft) || page.id == PageId::Review {
        ("·", theme::QUIET)
    } else if !page.applies(draft) {
        ("–", theme::PASSED_OVER)
    } else if page.problems(draft).is_empty() {
        ("✓", theme::GOOD)
    } else {
        ("✗", theme::BAD)
    }
}

fn named_steps(marks: &[(&str, Style)], detail: Detail, current: usize) -> Vec<Span<'static>> {
    let mut steps = Vec::new();
    for (page, (mark, style)) in PAGES.iter().zip(marks) {
        let index = page.id.position();
        let name = match detail {
            Detail::Titles => page.title.to_string(),
            Detail::Numbers if index != current => (index + 1).to_string(),
            _ => page.short_title.to_string(),
        };
        steps.push(Span::styled(format!("{mark} {name}"), *style));
    }
    steps
}

/// Shows as many keys as fit. Turning the page and the help always do.
pub fn key_bar(frame: &mut Frame, area: Rect, mut own: Vec<Binding>, mut shared: Vec<Binding>) {
    own.retain(|binding| !binding.label.is_empty());
    shared.retain(|binding| !binding.label.is_empty());
    let help = shared.pop();
    loop {
        let line: Line = own
            .iter()
            .chain(&shared)
            .chain(&help)
            .flat_map(key_spans)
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

fn key_spans(binding: &Binding) -> [Span<'static>; 2] {
    [
        Span::styled(format!(" {}", binding.shown), theme::TITLE),
        Span::raw(format!(" {} ", binding.label)),
    ]
}

fn mark_keys<'a>(bar: Rect, bindings: impl Iterator<Item = &'a Binding>) {
    let mut offset = 1;
    for binding in bindings {
        let width = binding.shown.width() + 1 + binding.label.width();
        if let Some(key) = binding.main_key() {
            hits::spot(hits::cells(bar, offset, width), Click::Key(key.event()));
        }
        if binding.is_arrows()
            && let Some((back, _)) = binding.keys.first()
        {
            hits::spot(hits::cells(bar, offset, 1), Click::Key(back.event()));
        }
        offset += width + 2;
    }
}
