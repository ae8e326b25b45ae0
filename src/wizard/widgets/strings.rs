//! Text made to fit its place on the screen.

use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::theme;
use crate::text;

/// Makes text safe for the terminal, and ends it with `…` if it is wider than `width` cells.
pub fn cut(text: &str, width: usize) -> String {
    let text = text::printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    if width == 0 {
        return String::new();
    }
    let mut kept = String::new();
    let mut used = 1;
    // An emoji or an accented letter may be several characters, which are as wide as the whole
    // says.
    for letter in Span::raw(text).styled_graphemes(theme::PLAIN) {
        used += letter.symbol.width();
        if used > width {
            break;
        }
        kept += letter.symbol;
    }
    kept + "…"
}

/// Cuts or pads to exactly `width` cells.
pub fn fit(text: &str, width: usize) -> String {
    let text = cut(text, width);
    let padding = width.saturating_sub(text.width());
    text + &" ".repeat(padding)
}

/// Gives a message, which starts in lower case and has no full stop, the shape of a sentence.
pub fn sentence(message: &str) -> String {
    // A first word such as `history.start` or `books.csv` is a name, and keeps its spelling.
    let is_word = message
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().all(|letter| letter.is_ascii_lowercase()));
    let mut sentence = message.to_string();
    if is_word && let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', '…']) {
        sentence.push('.');
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wizard::widgets::panel;

    #[test]
    fn wide_characters_take_two_cells() {
        assert_eq!(fit("東京都", 6), "東京都");
        assert_eq!(fit("東京都", 5), "東京…");
        assert_eq!(fit("東京都", 4), "東… ");
        assert_eq!(fit("東京都", 0), "");
    }

    #[test]
    fn a_letter_of_several_characters_is_kept_or_cut_whole() {
        assert_eq!(fit("❤\u{fe0f}❤\u{fe0f}❤\u{fe0f}", 4), "❤\u{fe0f}… ");
        assert_eq!(fit("👩\u{200d}🔬👩\u{200d}🔬", 3), "👩\u{200d}🔬…");
        assert_eq!(fit("e\u{301}cole", 2), "e\u{301}…");
    }

    #[test]
    fn folding_loses_no_text() {
        assert_eq!(
            panel::fold("in 東京都港区 ok", 7),
            ["in", "東京都", "港区 ok"]
        );
    }

    #[test]
    fn control_characters_never_reach_the_terminal() {
        assert!(!cut("a\x1b[2J\nb", 40).contains(char::is_control));
    }
}
