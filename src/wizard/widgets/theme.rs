//! Styles from the terminal's own palette. Colour only ever repeats what a word or a mark says.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::choices::Role;
use crate::rules::Output;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const QUIET: Style = PLAIN.add_modifier(Modifier::DIM);
pub const PASSED_OVER: Style = QUIET.add_modifier(Modifier::CROSSED_OUT);
pub const ACCENT: Style = PLAIN.fg(Color::Cyan);
pub const TITLE: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const SELECTED: Style = ACCENT.add_modifier(Modifier::REVERSED);
pub const GOOD: Style = PLAIN.fg(Color::Green);
pub const WARNING: Style = PLAIN.fg(Color::Yellow);
pub const BAD: Style = PLAIN.fg(Color::Red);

pub fn of_role(role: Role) -> Style {
    match role {
        Role::Key => TITLE,
        Role::Fixed => of_output(Output::Fixed),
        Role::Changing => of_output(Output::Changing),
        Role::Historical => of_output(Output::Historical),
        Role::Untracked | Role::Carried | Role::Reset => PLAIN,
    }
}

pub fn of_output(output: Output) -> Style {
    match output {
        Output::Unchanged | Output::Duplicate => PLAIN,
        Output::New => GOOD,
        Output::Fixed => WARNING,
        Output::Changing => PLAIN.fg(Color::LightBlue),
        Output::Historical => PLAIN.fg(Color::Magenta),
        Output::Inferred => ACCENT,
        Output::Rejected => BAD,
    }
}

pub fn pointer(is_here: bool) -> Span<'static> {
    Span::styled(if is_here { "▶ " } else { "  " }, TITLE)
}

/// Sends a page to the background of a dialog.
pub fn fade(buffer: &mut Buffer, area: Rect) {
    buffer.set_style(
        area,
        QUIET
            .fg(Color::Reset)
            .remove_modifier(Modifier::REVERSED | Modifier::BOLD),
    );
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    Terminal,
    /// Most terminals' own cyan, green and yellow are too pale to read on white.
    OnLight,
    NoColour,
}

impl Palette {
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let [no_colour, background, colours] = ["NO_COLOR", "DIMWIZ_BACKGROUND", "COLORFGBG"]
            .map(|name| variable(name).filter(|value| !value.is_empty()));
        if no_colour.is_some() {
            return Self::NoColour;
        }
        let is_light = match background {
            Some(background) => background.trim().eq_ignore_ascii_case("light"),
            None => colours
                .is_some_and(|colours| matches!(colours.rsplit(';').next(), Some("7" | "15"))),
        };
        if is_light {
            Self::OnLight
        } else {
            Self::Terminal
        }
    }

    /// Recolours a finished frame.
    pub fn apply(self, buffer: &mut Buffer) {
        match self {
            Self::Terminal => {}
            Self::OnLight => {
                for cell in &mut buffer.content {
                    cell.fg = darkened(cell.fg);
                }
            }
            Self::NoColour => {
                buffer.set_style(buffer.area, PLAIN.fg(Color::Reset).bg(Color::Reset))
            }
        }
    }
}

fn darkened(colour: Color) -> Color {
    Color::Indexed(match colour {
        Color::Cyan | Color::LightCyan => 24,
        Color::Green | Color::LightGreen => 28,
        Color::Yellow | Color::LightYellow => 130,
        Color::Red | Color::LightRed => 124,
        Color::Blue | Color::LightBlue => 26,
        Color::Magenta | Color::LightMagenta => 90,
        other => return other,
    })
}
