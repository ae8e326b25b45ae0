//! Names for new columns and indexes that are in a database's style, short enough for it, and free.

use crate::database::Dialect;

const POSTGRES_SYSTEM_COLUMNS: [&str; 6] = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];
pub const HISTORY_COLUMNS: [&str; 3] = ["ValidFrom", "ValidTo", "IsCurrent"];

/// PostgreSQL gets snake_case, which a query need not quote.
pub fn styled(dialect: Dialect, name: &str) -> String {
    if dialect != Dialect::Postgres {
        return name.trim().replace(char::is_control, " ");
    }
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
        follows_lower = letter.is_lowercase();
    }
    spaced
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join("_")
}

/// As much of a name as the database keeps, with `spare` bytes left over.
pub fn cut(dialect: Dialect, name: &str, spare: usize) -> &str {
    let longest = if dialect == Dialect::Postgres {
        63
    } else {
        128
    };
    &name[..name.floor_char_boundary(longest - spare)]
}

/// The column names of one table.
pub struct Names {
    dialect: Dialect,
    taken: Vec<String>,
}

impl Names {
    pub fn new<'a>(dialect: Dialect, taken: impl IntoIterator<Item = &'a str>) -> Self {
        let reserved = POSTGRES_SYSTEM_COLUMNS
            .into_iter()
            .filter(|_| dialect == Dialect::Postgres);
        Self {
            dialect,
            taken: taken
                .into_iter()
                .map(str::to_lowercase)
                .chain(reserved.map(String::from))
                .collect(),
        }
    }

    pub fn take(&mut self, wanted: &str) -> String {
        let styled = Some(styled(self.dialect, wanted))
            .filter(|name| !name.is_empty())
            .unwrap_or("unnamed".into());
        let (mut name, mut number) = (cut(self.dialect, &styled, 0).to_string(), 1);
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
        let (mut names, long) = (Names::new(Dialect::Postgres, ["valid_to"]), "é".repeat(40));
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
