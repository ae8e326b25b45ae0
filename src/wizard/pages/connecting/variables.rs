//! Asking for the variables that the config needs and nothing gives.

use crate::text;
use crate::wizard::state::{Draft, secrets};
use crate::wizard::widgets::dialogs::Prompt;
use crate::wizard::widgets::view::Effect;

struct Unset {
    name: String,
    /// The connection or the setting that needs it.
    place: String,
    is_secret: bool,
}

/// Asks once for each.
pub fn ask_for_unset(draft: &mut Draft) -> Option<Prompt> {
    let Unset {
        name,
        place,
        is_secret,
    } = next_unset(draft)?;
    draft.asked_for.insert(name.clone());
    let title = format!("Value of {}", secrets::reference(&name));
    let note = format!(
        "For {place}\nIt is kept until you quit, and never saved. After Esc, F5 asks again."
    );
    let prompt = Prompt::new(&title, "", move |draft, value| {
        secrets::keep(draft, &name, value);
        Ok(Effect::None)
    })
    .note(&note);
    Some(if is_secret { prompt.masked() } else { prompt })
}

fn next_unset(draft: &Draft) -> Option<Unset> {
    for connection in secrets::connections(draft) {
        if let Some(name) = unset_in(draft, connection) {
            return Some(Unset {
                name,
                place: text::redact(connection),
                is_secret: true,
            });
        }
    }
    for problem in draft.unset_variables() {
        if let Some(name) = unset_in(draft, &problem.message) {
            return Some(Unset {
                name,
                place: problem.setting.join("."),
                is_secret: false,
            });
        }
    }
    None
}

/// The first `${NAME}` in `text` that is neither set nor asked for.
fn unset_in(draft: &Draft, text: &str) -> Option<String> {
    let references = text.split("${").skip(1);
    let mut names = references.filter_map(|rest| Some(rest.split_once('}')?.0));
    let name = names.find(|name| {
        !draft.asked_for.contains(*name) && !secrets::is_set(&draft.environment.variables, name)
    })?;
    Some(name.to_string())
}
