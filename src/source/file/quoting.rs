//! How a delimited file quotes its cells, where the parser would hide or forgive it.

use itertools::Itertools;

pub enum Quoting {
    None,
    Whole,
    /// The cell goes on after its closing quote, as in `"Big" Al`.
    Partial,
}

#[inline]
pub fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The first cell of `raw`, as it is written. Gives none for a quote that never closes, or that an
/// unrelated one closes in the middle of a later line.
#[inline]
pub fn first_cell(raw: &[u8], delimiter: u8) -> Option<(&[u8], Quoting)> {
    if raw.first() != Some(&b'"') {
        return Some((&raw[..unquoted_length(raw, delimiter)], Quoting::None));
    }
    // A doubled quote reads as one that closes and one that opens.
    let mut closed = 0;
    while raw.get(closed) == Some(&b'"') {
        closed += 2 + raw[closed + 1..].iter().position(|byte| *byte == b'"')?;
    }
    let written = &raw[..closed + unquoted_length(&raw[closed..], delimiter)];
    if written[closed..].trim_ascii().is_empty() {
        Some((written, Quoting::Whole))
    } else if written.iter().any(is_line_break) {
        None
    } else {
        Some((written, Quoting::Partial))
    }
}

#[inline]
fn unquoted_length(raw: &[u8], delimiter: u8) -> usize {
    raw.iter()
        .take_while(|byte| **byte != delimiter && !is_line_break(byte))
        .count()
}

/// The parser leaves the quotes on a cell that was typed after a space: `a, "b"`.
#[inline]
pub fn without_spaced_quotes(cell: &str) -> &str {
    if cell.starts_with(' ')
        && let Some(inner) = unquoted(cell.trim())
        && !inner.contains('"')
    {
        return inner;
    }
    cell
}

/// A cell without what the program that wrote it added.
#[inline]
pub fn without_wrapping(cell: &str) -> &str {
    match cell.as_bytes() {
        // bcp's empty string, and the end-of-file mark that `copy` appends.
        [0 | 0x1a] => "",
        // ="00123" keeps Excel from dropping the zeros.
        [b'=', ..] => unquoted(&cell[1..])
            .filter(|code| code.bytes().all(|byte| byte.is_ascii_digit()))
            .unwrap_or(cell),
        // Files joined end to end keep their byte-order marks.
        [0xef, 0xbb, 0xbf, ..] => unquoted(&cell[3..]).unwrap_or(&cell[3..]),
        _ => cell,
    }
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// How many cells each line would have if quotes were plain text, if that is the same for all.
pub fn cells_per_line(raw: &[u8], delimiter: u8) -> Option<usize> {
    raw.split(is_line_break)
        .filter(|line| !line.is_empty())
        .map(|line| line.split(|byte| *byte == delimiter).count())
        .all_equal_value()
        .ok()
}
