//! The way to the settings for reading a lookup's file.

use crate::config::{Lookup, Source};
use crate::wizard::pages::rare;
use crate::wizard::widgets::form::{Field, FormDialog};
use crate::wizard::widgets::view::Effect;

pub fn field(lookup: &Lookup) -> Field {
    let usual = Source {
        file: lookup.file.clone(),
        ..Source::default()
    };
    let shown = (lookup.source() != usual).then(|| "With options".to_string());
    Field::dialog("Reading", shown, "As usual", |_| {
        Effect::open(FormDialog::new(
            "Reading the lookup's file",
            rare::of_lookup,
        ))
    })
    .help("The sheet, delimiter, encoding, header, and how values are spelled.")
}
