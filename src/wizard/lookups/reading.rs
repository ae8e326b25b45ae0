//! How a lookup's file is read.

use super::{edit, open};
use crate::config::{Lookup, Source};
use crate::wizard::draft::Draft;
use crate::wizard::form::{Field, FormDialog};
use crate::wizard::pages::split_list;
use crate::wizard::rare;
use crate::wizard::view::Effect;

pub fn field(lookup: &Lookup) -> Field {
    let is_usual = lookup.source()
        == Lookup {
            file: lookup.file.clone(),
            ..Lookup::default()
        }
        .source();
    let ask = |_: &mut Draft| Effect::open(FormDialog::new("Reading the lookup's file", fields));
    Field::dialog(
        "Reading",
        (!is_usual).then(|| "With options".to_string()),
        "As usual",
        ask,
    )
    .help("The sheet, delimiter, encoding, header, and how values are spelled.")
}

fn words(
    label: &str,
    value: Option<String>,
    unset: &str,
    help: &str,
    set: fn(&mut Lookup, Option<String>),
) -> Field {
    Field::text(label, value, unset, help, move |draft, text| {
        edit(draft, |lookup| set(lookup, text));
        Ok(())
    })
}

fn fields(draft: &Draft) -> Vec<Field> {
    let Some(lookup) = open(draft).cloned() else {
        return Vec::new();
    };
    let source = lookup.source();
    let header = lookup.header.map(|names| names.join(", "));
    let mut fields = vec![
        words(
            "Sheet",
            lookup.sheet,
            "Find it",
            "The name of a workbook's sheet.",
            |it, text| it.sheet = text,
        ),
        words(
            "Delimiter",
            lookup.delimiter,
            "Find it",
            "One character, or tab.",
            |it, text| it.delimiter = text,
        ),
        words(
            "Encoding",
            lookup.encoding,
            "UTF-8",
            "Such as windows-1252.",
            |it, text| it.encoding = text,
        ),
        words(
            "Header",
            header,
            "In the file",
            "If it has no header row: its column names, with commas.",
            |it, text| {
                it.header = text.as_deref().map(split_list);
            },
        ),
    ];
    fields.extend(rare::spelling(&source, edit_reading));
    fields.extend(rare::reading(&source, edit_reading));
    fields
}

fn edit_reading(draft: &mut Draft, change: &dyn Fn(&mut Source)) {
    edit(draft, |lookup| {
        let mut source = lookup.source();
        change(&mut source);
        let Source {
            range,
            skip_footer,
            quote,
            short_rows,
            date_order,
            first_year,
            epoch,
            decimal,
            null,
            trim,
            ..
        } = source;
        *lookup = Lookup {
            range,
            skip_footer,
            quote,
            short_rows,
            date_order,
            first_year,
            epoch,
            decimal,
            null,
            trim,
            ..lookup.clone()
        };
    });
}
