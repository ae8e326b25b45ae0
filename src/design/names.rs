//! Names for new columns and indexes that are in a database's style, short enough for it, and free.

use itertools::Itertools;

use crate::database::Dialect;

pub const HISTORY_COLUMNS: [&str; 3] = ["ValidFrom", "ValidTo", "IsCurrent"];

pub fn styled(dialect: Dialect, name: &str) -> String {
    if dialect.prefers_snake_case() {
        snake_case(name)
    } else {
        name.trim().replace(char::is_control, " ")
    }
}

fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for letter in name.chars() {
        if follows_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
        follows_lower = letter.is_lowercase();
    }
    spaced.to_lowercase().split_whitespace().join("_")
}

/// As much of a name as the database keeps, with `spare` bytes left over.
pub fn cut(dialect: Dialect, name: &str, spare: usize) -> &str {
    &name[..name.floor_char_boundary(dialect.longest_name() - spare)]
}

/// The column names of one table.
pub struct Names {
    dialect: Dialect,
    taken: Vec<String>,
}

impl Names {
    pub fn new<'a>(dialect: Dialect, taken: impl IntoIterator<Item = &'a str>) -> Self {
        let taken = taken
            .into_iter()
            .chain(dialect.system_columns().iter().copied());
        Self {
            dialect,
            taken: taken.map(str::to_lowercase).collect(),
        }
    }

    pub fn take(&mut self, wanted: &str) -> String {
        let mut styled = styled(self.dialect, wanted);
        if styled.is_empty() {
            styled = "unnamed".into();
        }
        let mut name = cut(self.dialect, &styled, 0).to_string();
        let mut number = 1;
        while self.taken.contains(&name.to_lowercase()) {
            number += 1;
            let suffix = format!("_{number}");
            name = format!("{}{suffix}", cut(self.dialect, &styled, suffix.len()));
        }
        self.taken.push(name.to_lowercase());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_in_style_short_enough_and_free() {
        let mut names = Names::new(Dialect::Postgres, ["valid_to"]);
        let long = "é".repeat(40);
        let taken =
            ["ProductID", "List Price (€)", "ValidTo", "xmin", "%"].map(|name| names.take(name));
        assert_eq!(
            taken,
            [
                "product_id",
                "list_price",
                "valid_to_2",
                "xmin_2",
                "unnamed"
            ]
        );
        assert_eq!(
            [names.take(&long), names.take(&long)],
            ["é".repeat(31), "é".repeat(30) + "_2"]
        );
        assert_eq!(
            Names::new(Dialect::SqlServer, ["list price"]).take("List Price"),
            "List Price_2"
        );
    }
}
