//! SQL for texts that differ only in case, spaces or leading zeros. It restates [`crate::value::likeness`].

use super::Dialect;
use crate::value::Value;
use crate::value::likeness::SPACES;

/// dimwiz's own SQLite connections have this function, since `lower` there knows only ASCII.
pub(super) const SQLITE_LOOSE: &str = "dimwiz_loose";

impl Dialect {
    /// The same for all texts that differ only in case, spaces or leading zeros.
    pub fn loose(self, text: &str) -> String {
        match self {
            Self::Sqlite => format!("{SQLITE_LOOSE}({text})"),
            _ => self.loose_in_script(text),
        }
    }

    pub fn loose_in_script(self, text: &str) -> String {
        let bare = self.replaced(text, SPACES, "");
        match self {
            // LTRIM takes other characters than spaces only from SQL Server 2022 on.
            Self::SqlServer => {
                format!("LOWER(REPLACE(LTRIM(REPLACE({bare}, N'0', N' ')), N' ', N'0'))")
            }
            _ => format!("lower(ltrim({bare}, '0'))"),
        }
    }

    /// Without the spaces around it.
    pub fn trimmed(self, text: &str) -> String {
        let spaces = self.literal(&Value::text(String::from_iter(SPACES)));
        match self {
            Self::Sqlite => format!("trim({text}, {spaces})"),
            Self::Postgres => format!("btrim({}, {spaces})", self.searchable(text)),
            Self::SqlServer => format!(
                "LTRIM(RTRIM({}))",
                self.replaced(text, SPACES.into_iter().skip(1), " ")
            ),
        }
    }

    /// That it is a number such as `1.23457E+11`.
    pub fn is_rounded_by_excel(self, text: &str) -> String {
        let is_rest = format!(
            "{} IN ('E+', '.E+', ',E+')",
            self.replaced(text, '0'..='9', "")
        );
        let text = self.searchable(text);
        // The CASE spares most values the replacing.
        format!("CASE WHEN {text} NOT LIKE '_%E+__' THEN 0 WHEN {is_rest} THEN 1 END = 1")
    }

    fn replaced(self, text: &str, letters: impl IntoIterator<Item = char>, by: &str) -> String {
        let literal = |text: &str| self.literal(&Value::text(text));
        letters
            .into_iter()
            .fold(self.searchable(text), |text, letter| {
                format!(
                    "REPLACE({text}, {}, {})",
                    literal(&letter.to_string()),
                    literal(by)
                )
            })
    }

    /// In a collation that goes by characters. Some others refuse a search for one.
    fn searchable(self, text: &str) -> String {
        match self {
            Self::Sqlite => text.into(),
            Self::Postgres => format!("(CAST({text} AS text) COLLATE \"default\")"),
            Self::SqlServer => {
                format!("(CAST({text} AS nvarchar(4000)) COLLATE Latin1_General_BIN2)")
            }
        }
    }
}
