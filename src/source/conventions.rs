//! What a file's own cells say of its date order and decimal mark.
//!
//! Only a cell with one reading has a vote. A column settles its own date order, and the file its decimal mark.

use crate::choices::{DateOrder, DecimalMark};
use crate::value::{
    Basis, ColumnType, Kind, Marks, Row, Spelling, Value, marks, read_time, shown_order,
};

/// What a job will make of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expected {
    Unused,
    Text,
    /// Not known yet.
    Anything,
    Whole,
    Fraction,
    Time,
}

impl Expected {
    pub fn of(ty: &ColumnType) -> Self {
        match ty.kind {
            _ if ty.is_integer() => Self::Whole,
            Kind::Decimal { .. } | Kind::Real | Kind::Double => Self::Fraction,
            Kind::Date { .. } | Kind::Timestamp { .. } => Self::Time,
            _ => Self::Text,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Fraction)
    }
}

/// For each of two choices.
#[derive(Clone, Copy, Default)]
struct Votes([u64; 2]);

impl Votes {
    fn result<T: Copy>(self, choices: [T; 2]) -> Option<(T, Basis)> {
        match self.0 {
            [0, 0] => None,
            [_, 0] => Some((choices[0], Basis::Cells)),
            [0, _] => Some((choices[1], Basis::Cells)),
            [first, second] => Some((choices[usize::from(second > first)], Basis::MostCells)),
        }
    }
}

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];
const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

#[derive(Clone)]
struct Column {
    expected: Expected,
    is_filled: bool,
    orders: Votes,
    has_open_dates: bool,
    marks: Votes,
    /// Numbers such as 1.234, and such as 1,234.
    open_numbers: Votes,
    has_words: bool,
}

pub struct Conventions {
    given: Spelling,
    is_comma_delimited: bool,
    columns: Vec<Column>,
}

impl Conventions {
    pub fn new(expected: &[Expected], given: Spelling, is_comma_delimited: bool) -> Self {
        let column = |expected: &Expected| Column {
            expected: *expected,
            is_filled: false,
            orders: Votes::default(),
            has_open_dates: false,
            marks: Votes::default(),
            open_numbers: Votes::default(),
            has_words: false,
        };
        Self {
            given,
            is_comma_delimited,
            columns: expected.iter().map(column).collect(),
        }
    }

    pub fn see(&mut self, row: Row<'_>) {
        for (column, cell) in self.columns.iter_mut().zip(row) {
            column.is_filled |= !cell.is_null();
            let Value::Text(text) = cell.value() else {
                continue;
            };
            if matches!(column.expected, Expected::Time | Expected::Anything)
                && self.given.date_order.is_none()
            {
                column.see_date(text.trim(), &self.given);
            }
            if !matches!(column.expected, Expected::Time | Expected::Text)
                && self.given.decimal.is_none()
            {
                column.see_number(text.trim());
            }
        }
    }

    /// Whether more rows could settle something that is still open. One that disagrees later is rejected then.
    pub fn wants_more(&self) -> bool {
        let lacks_order = |column: &Column| {
            let may_be_open =
                column.has_open_dates || (column.expected == Expected::Time && !column.is_filled);
            may_be_open && column.orders.result(ORDERS).is_none()
        };
        let needs_mark = |column: &Column| {
            let has_open_numbers =
                column.expected != Expected::Unused && column.open_numbers.result(MARKS).is_some();
            (has_open_numbers || column.expected == Expected::Fraction)
                && self.mark_of(column).is_none()
        };
        (self.given.date_order.is_none() && self.columns.iter().any(lacks_order))
            || (self.given.decimal.is_none() && self.columns.iter().any(needs_mark))
    }

    pub fn spellings(&self) -> Vec<Spelling> {
        let of_file = self.mark_of_file();
        let spelling = |column: &Column| {
            let mut spelling = self.given;
            if let Some((order, basis)) = column.orders.result(ORDERS) {
                spelling.date_order = Some(order);
                spelling.date_order_basis = basis;
            }
            if let Some((mark, basis)) = column.own_mark().or(of_file) {
                spelling.decimal = Some(mark);
                spelling.decimal_basis = basis;
            }
            spelling
        };
        self.columns.iter().map(spelling).collect()
    }

    fn mark_of(&self, column: &Column) -> Option<(DecimalMark, Basis)> {
        column.own_mark().or_else(|| self.mark_of_file())
    }

    fn mark_of_file(&self) -> Option<(DecimalMark, Basis)> {
        let [mut points, mut commas, mut open_points] = [0; 3];
        for column in self
            .columns
            .iter()
            .filter(|column| column.expected.is_number())
        {
            points += column.marks.0[0];
            commas += column.marks.0[1];
            if column.expected == Expected::Fraction {
                open_points += column.open_numbers.0[0];
            }
        }
        // Between commas, 1.234 is seldom a thousand. One mistyped 12,5 must not make it so.
        if self.is_comma_delimited && commas > 0 && open_points > commas {
            points += open_points;
        }
        // Other columns may hold versions such as 1.10 or lists such as 1,2, so they have little say.
        let others: Vec<_> = self.columns.iter().filter_map(Column::own_mark).collect();
        let has_commas = !self.is_comma_delimited
            && others
                .iter()
                .all(|own| *own == (DecimalMark::Comma, Basis::Cells));
        Votes([points, commas])
            .result(MARKS)
            .or(others.first().copied().filter(|_| has_commas))
    }
}

impl Column {
    fn see_date(&mut self, text: &str, given: &Spelling) {
        // Only a date that starts with one or two digits can have either order.
        if !(1..=2).contains(
            &text
                .trim_start_matches(|c: char| !c.is_ascii_digit())
                .bytes()
                .take_while(u8::is_ascii_digit)
                .count(),
        ) {
            return;
        }
        match shown_order(text, given) {
            Some(order) => self.orders.0[usize::from(order == ORDERS[1])] += 1,
            None if self.has_open_dates => {}
            None => {
                let day_first = Spelling {
                    date_order: Some(DateOrder::DayFirst),
                    ..*given
                };
                self.has_open_dates =
                    read_time(text, given).is_err() && read_time(text, &day_first).is_ok();
            }
        }
    }

    fn see_number(&mut self, text: &str) {
        if (self.has_words && !self.expected.is_number())
            || text.bytes().all(|byte| byte.is_ascii_digit())
        {
            return;
        }
        match marks(text) {
            Marks::Only(mark) => self.marks.0[usize::from(mark == MARKS[1])] += 1,
            Marks::Either => self.open_numbers.0[usize::from(text.contains(','))] += 1,
            Marks::None => self.has_words = true,
            Marks::Any => {}
        }
    }

    /// Of a column that is not known to hold numbers, and holds nothing else.
    fn own_mark(&self) -> Option<(DecimalMark, Basis)> {
        if self.expected.is_number() || self.has_words {
            None
        } else {
            self.marks.result(MARKS)
        }
    }
}
