//! A column's old and new value, shown so that the difference can be seen.

use super::spec::Spec;
use crate::choices::Role;
use crate::rules::Difference;
use crate::value::Value;

/// How many characters lead up to the difference between two long texts.
const LEAD: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnChange {
    pub column: String,
    pub role: Role,
    pub old: Value<'static>,
    pub new: Value<'static>,
}

impl ColumnChange {
    pub fn new(spec: &Spec, difference: &Difference<'_>) -> Self {
        let mapped = &spec.mapped[difference.attribute];
        let [old, new] = [difference.old, difference.new].map(|cell| cell.value().into_owned());
        Self {
            column: mapped.column.name.clone(),
            role: mapped.role,
            old,
            new,
        }
    }

    /// Such as `"Oslo" → "Oslo " (only spaces differ)`.
    pub fn values(&self) -> String {
        let skipped = self.skipped_characters();
        let old = shortened(&self.old, skipped).quoted();
        let new = shortened(&self.new, skipped).quoted();
        match slight_difference(&self.old, &self.new) {
            Some(note) => format!("{old} → {new} ({note})"),
            None => format!("{old} → {new}"),
        }
    }

    /// Two texts that begin alike for long are shown from just before their difference.
    fn skipped_characters(&self) -> usize {
        let (Value::Text(old), Value::Text(new)) = (&self.old, &self.new) else {
            return 0;
        };
        let common = old
            .chars()
            .zip(new.chars())
            .take_while(|(a, b)| a == b)
            .count();
        if common > 3 * LEAD { common - LEAD } else { 0 }
    }
}

fn shortened<'a>(value: &Value<'a>, skipped: usize) -> Value<'a> {
    match value {
        Value::Text(text) if skipped > 0 => Value::text(format!(
            "…{}",
            text.chars().skip(skipped).collect::<String>()
        )),
        _ => value.clone(),
    }
}

/// Names a difference that is easy to overlook, and seldom meant.
pub fn slight_difference(old: &Value<'_>, new: &Value<'_>) -> Option<&'static str> {
    fn marks(text: &str) -> impl Iterator<Item = char> {
        text.chars()
            .filter(|c| !c.is_whitespace() && !crate::text::is_invisible(*c))
    }
    match (old, new) {
        (Value::Text(old), Value::Text(new)) => {
            let shared = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b);
            let from = old.floor_char_boundary(shared.count());
            let (old, new) = (&old[from..], &new[from..]);
            if marks(old).eq(marks(new)) {
                return Some("only spaces differ");
            }
            marks(old)
                .flat_map(char::to_lowercase)
                .eq(marks(new).flat_map(char::to_lowercase))
                .then_some("only case differs")
        }
        (Value::Text(text), other) | (other, Value::Text(text)) => {
            (other.is_null() && text.trim().is_empty()).then_some("NULL against empty")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_differences_show() {
        let shown = |old: Value<'static>, new: &str| {
            ColumnChange {
                column: "c".into(),
                role: Role::Changing,
                old,
                new: Value::text(new.to_string()),
            }
            .values()
        };
        assert_eq!(
            shown(Value::text("a b"), "a\u{a0}b"),
            r#""a b" → "a\u{a0}b" (only spaces differ)"#
        );
        assert_eq!(shown(Value::Null, ""), r#"NULL → "" (NULL against empty)"#);
        let long = "x".repeat(100);
        assert_eq!(
            shown(Value::text(format!("{long}1")), &format!("{long}2")),
            r#""…xxxxxxxxxxxx1" → "…xxxxxxxxxxxx2""#
        );
    }
}
