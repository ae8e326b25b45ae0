//! Expressions that compare and convert values as the local engine does.

use super::Syntax;
use crate::database::Column;
use crate::database::clauses::NEVER;
use crate::value::{ColumnType, Kind, TextType};

/// A value in another type.
pub struct Conversion {
    /// It is only evaluated where the value fits.
    pub value: String,
    /// The condition under which it does not.
    pub fails: String,
}

impl Conversion {
    pub fn checked(value: String, fails: String) -> Self {
        Self { value, fails }
    }

    pub fn safe(value: String) -> Self {
        Self::checked(value, NEVER.into())
    }

    /// It fails where `length` is over the limit, if there is one.
    pub fn limited(value: String, length: &str, limit: Option<usize>) -> Self {
        match limit {
            Some(max) => Self::checked(value, format!("{length} > {max}")),
            None => Self::safe(value),
        }
    }
}

pub trait Expressions: Syntax {
    /// Text of any length.
    fn text_type(&self) -> &'static str {
        "text"
    }

    fn as_text(&self, value: &str) -> String {
        format!("CAST({value} AS {})", self.text_type())
    }

    fn concatenated(&self, texts: &[String]) -> String {
        texts.join(" || ")
    }

    fn cast(&self, value: &str, ty: &ColumnType) -> String {
        format!("CAST({value} AS {ty})")
    }

    /// A stored key, in the form in which a join can look it up among converted values.
    fn sought(&self, key: &str, _ty: &ColumnType) -> String {
        key.into()
    }

    /// In the column's collation.
    fn collated(&self, value: &str, column: &Column) -> String {
        format!("{value}{}", column.collate_clause())
    }

    /// The start of a value, for a message.
    fn excerpt(&self, value: &str, _ty: &ColumnType) -> String {
        format!("SUBSTRING({}, 1, 60)", self.as_text(value))
    }

    /// A form of the value that compares exactly, whatever its collation, padding or spelling.
    fn exact(&self, value: &str, ty: &ColumnType) -> String;

    /// That the exact forms differ. NULL differs from every value, and not from NULL.
    fn differs(&self, a: &str, b: &str, ty: &ColumnType) -> String;

    /// Holds wherever dimwiz would read two values as different, and perhaps for equal ones that are
    /// spelled differently.
    fn may_differ(&self, a: &str, b: &str, ty: &ColumnType) -> String {
        self.differs(a, b, ty)
    }

    /// Holds for every value of a column that dimwiz would not read as one of its type, where there
    /// can be any.
    fn may_be_unreadable(&self, _value: &str, _ty: &ColumnType) -> Option<String> {
        None
    }

    /// Whether `=` finds two values of this kind equal however each was spelled when it was stored.
    fn compares_by_value(&self, _kind: &Kind) -> bool {
        true
    }

    /// For a column that says yes in any of the usual ways.
    fn is_true(&self, value: &str, ty: &ColumnType) -> String;

    /// That a column of times holds something else, where it can.
    fn is_no_time(&self, _value: &str) -> Option<String> {
        None
    }

    /// Where a column can hold anything, its value with 20240131 read as a date.
    fn with_day_numbers_as_dates(&self, value: &str) -> String {
        value.into()
    }

    /// Where a UUID is stored as it was written, that it is not spelled as dimwiz does.
    fn is_odd_uuid(&self, _value: &str) -> Option<String> {
        None
    }

    /// Where a column of times or whole numbers can hold anything, a quick test that only a value
    /// of its type passes, and most do.
    fn is_plainly_typed(&self, _value: &str, _ty: &ColumnType) -> Option<String> {
        None
    }

    /// The conditions that each column is NULL, or has a time before its limit. Where a column can
    /// hold anything, only a plainly spelled time passes.
    fn are_times_before(&self, limited: &[(&Column, String)]) -> Vec<String> {
        let conditions = limited.iter().map(|(column, limit)| {
            let name = self.quote(&column.name);
            format!("({name} < {limit} OR {name} IS NULL)")
        });
        conditions.collect()
    }

    /// Where a column's type says nothing of its values, the conversion that looks at each.
    fn convert_untyped(&self, _value: &str, _to: &ColumnType) -> Option<Conversion> {
        None
    }

    /// A cast from a known type.
    fn convert(&self, value: &str, _from: &ColumnType, to: &ColumnType) -> String {
        self.cast(value, to)
    }

    /// Text for a column that may be too short for it, or lack its characters.
    fn fit_text(&self, text: &str, to: &Column, limits: &TextType) -> Conversion {
        Conversion::limited(
            self.cast(text, &to.ty),
            &format!("char_length({text})"),
            limits.max,
        )
    }

    /// That a time is too early or too late for a type of timestamp.
    fn is_out_of_range(&self, _time: &str, _to: &ColumnType) -> String {
        NEVER.into()
    }
}

pub fn says_yes(text: &str) -> String {
    format!("LOWER(RTRIM({text})) IN ('1', '-1', 'true', 't', 'yes', 'y', 'on')")
}
