//! Saving a config. Only what changed is rewritten, so comments, order and spelling stay.
//!
//! No comment is lost: that of a removed setting stays in its place, or goes to the end of the
//! file.

mod comments;
mod editor;
mod pairing;
mod relocate;
#[cfg(test)]
mod tests;

use toml_edit::DocumentMut;

use super::Config;
pub use super::text_file::write;
use super::tree::{self, unwritable};
use crate::error::Result;
use editor::Editor;
pub use relocate::Move;

/// The text of `config`, made by editing `original`, which is empty for a new config.
pub fn render(original: &str, config: &Config) -> Result<String> {
    let old = if original.is_empty() {
        toml::Table::new()
    } else {
        tree::from_config(&toml::from_str(original).map_err(unwritable)?)?
    };
    let new = tree::from_config(config)?;
    if old == new {
        return Ok(original.to_string());
    }

    let mut document: DocumentMut = original.replace("\r\n", "\n").parse().map_err(unwritable)?;
    let mut editor = Editor::default();
    editor.edit_table(document.as_item_mut(), &old, &new)?;

    let mut text = document.to_string();
    for comment in editor.orphaned_comments.lines().skip(1) {
        text.extend([comment, "\n"]);
    }
    if original.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    Ok(text)
}
