//! The text of an imported config, with comments for a reader who knows the package.

use toml_edit::{DocumentMut, Item};

use crate::config::{Config, document};
use crate::error::{Error, Result};
use crate::text::printable;

const WIDTH: usize = 110;

const SECTIONS: [(&str, &str); 10] = [
    ("source", "The data flow's source."),
    ("dimension", "The table of the SCD component."),
    (
        "columns",
        "Dimension column = role. An untracked column is written to new rows, and never compared.",
    ),
    (
        "fixed",
        "FailOnFixedAttributeChange is off: a row that changes a fixed column is ignored.",
    ),
    (
        "changing",
        "UpdateChangingAttributeHistory is on: expired versions are overwritten too.",
    ),
    (
        "history",
        "How the current version is told from expired ones.",
    ),
    ("audit", "Columns that the package sets to the time."),
    (
        "inferred",
        "EnableInferredMember is on: placeholders are filled in place.",
    ),
    (
        "lookup",
        "The Lookup components, in their order. Each pair is source column = lookup column.",
    ),
    (
        "unsettled",
        "What could not be carried over. `dimwiz run` refuses this config until each entry is \
         dealt with and deleted.",
    ),
];

pub fn commented(config: &Config, provenance: &str, warnings: &[String]) -> Result<String> {
    let mut document: DocumentMut = document::render("", config)?
        .parse()
        .map_err(|cause| Error::config(format!("cannot write a config: {cause}")))?;
    for (name, remark) in SECTIONS {
        let table = match document.get_mut(name) {
            Some(Item::ArrayOfTables(entries)) => entries.get_mut(0),
            item => item.and_then(Item::as_table_mut),
        };
        if let Some(table) = table {
            table
                .decor_mut()
                .set_prefix(format!("\n{}", comment(remark)));
        }
    }
    let mut heading = comment(provenance);
    for warning in warnings {
        heading += "#\n";
        heading += &comment(&format!("Warning: {warning}"));
    }
    Ok(format!("{heading}\n{document}"))
}

fn comment(text: &str) -> String {
    let mut lines = vec![String::from("#")];
    for word in text.split_whitespace().map(printable) {
        match lines.last_mut() {
            Some(line) if line == "#" || line.len() + word.len() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}
