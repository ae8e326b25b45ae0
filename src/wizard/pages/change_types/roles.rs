//! The change types: what each means, and giving one to columns.

use crate::advice::Topic;
use crate::choices::Role;
use crate::wizard::pages::terms::name_of;
use crate::wizard::state::{Draft, mapping};
use crate::wizard::widgets::buttons;
use crate::wizard::widgets::dialogs::{Item, Picker};
use crate::wizard::widgets::view::Effect;

const ROLES: [Role; 6] = [
    Role::Fixed,
    Role::Changing,
    Role::Historical,
    Role::Untracked,
    Role::Carried,
    Role::Reset,
];

/// A few words for a list, and a sentence or two.
pub(super) fn meaning(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Key => ("identifies a member", "It identifies a member."),
        Role::Fixed => (
            "type 0: a change is not allowed",
            "Fixed (type 0): the value should never change, as with a birth date. \
             The next page says what happens if it does.",
        ),
        Role::Changing => (
            "type 1: overwrite the value",
            "Changing (type 1): the new value overwrites the old one. No history is kept.",
        ),
        Role::Historical => (
            "type 2: add a version",
            "Historical (type 2): the current version expires and a new one is added, so old facts keep the old value.",
        ),
        Role::Untracked => (
            "ignore a difference",
            "Untracked: a difference is ignored. The source's value is written only when a version is added or a \
             placeholder is filled.",
        ),
        Role::Carried => (
            "copy from the version before",
            "Carried: not read from the source. A new version copies the value from the one before; a first version \
             takes the default.",
        ),
        Role::Reset => (
            "leave to the database",
            "Reset: not read from the source. A new version gets the column's default in the database, or NULL.",
        ),
    }
}

pub(super) fn assign(draft: &mut Draft, names: &[String], role: Role) {
    for name in names {
        draft.advisor.settle(Topic::role(name));
        mapping::set_role(draft, name, role);
    }
}

pub fn ask(names: Vec<String>, current: Role) -> Effect {
    let title = format!("Change type of {}", names.join(", "));
    let mut items = Vec::new();
    for role in ROLES {
        let names = names.clone();
        let item = Item::new(name_of(role), move |draft| assign(draft, &names, role));
        items.push(item.detail(meaning(role).0).current(role == current));
    }
    Effect::open(Picker::new(&title, "", items))
}

/// The change type before or after this one.
pub fn neighbour(role: Role, is_forward: bool) -> Role {
    let position = ROLES.iter().position(|&each| each == role).unwrap_or(0);
    ROLES[buttons::turn(position, ROLES.len(), is_forward)]
}
