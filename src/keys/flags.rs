//! The reader's messages name settings of a config, for which this command has flags.

use crate::error::Error;

const FLAGS: [&str; 12] = [
    "date_order",
    "decimal",
    "encoding",
    "header",
    "sheet",
    "range",
    "skip_footer",
    "quote",
    "short_rows",
    "first_year",
    "epoch",
    "zone",
];

pub fn with_flags(text: &str) -> String {
    let mut text = text.to_string();
    for name in FLAGS {
        let flag = format!("--{}", name.replace('_', "-"));
        text = text.replace(&format!("source.{name} ="), &flag);
        text = text.replace(&format!("source.{name}"), &flag);
    }
    text
}

pub fn in_terms_of_flags(mut error: Error) -> Error {
    for problem in &mut error.problems {
        problem.setting.clear();
        problem.message = with_flags(&problem.message);
        problem.hint = problem.hint.as_deref().map(with_flags);
    }
    error
}
