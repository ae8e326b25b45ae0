//! Where a query goes by a column's values: in comparisons, sorting and arithmetic.
//!
//! It looks only at the tokens around the column's name. A set of tokens is written as one string,
//! with spaces between them, and a position outside the query holds the empty token.

use std::iter::successors;
use std::ops::Range;

use itertools::Itertools;

use super::dialect::DIALECT;
use crate::database::Query;

/// Functions that give text for text, so that their result is still the column.
const PASSING: &str = "coalesce ifnull nullif iif if trim ltrim rtrim replace upper lower \
                       lag lead first_value last_value";
const CALCULATING: &str =
    "sum total avg min max abs round date datetime julianday unixepoch strftime";
const CLAUSES: &str = "select from where group having order limit on";
const ARITHMETIC: &str = "+ - * / %";

/// A use of a column that goes by its values, where text would go by its letters.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    ComparedWith(&'a str),
    /// Sorted, summed or calculated with.
    Ranked,
}

/// The positions of an expression's tokens.
type Span = Range<usize>;

/// A column of a `select`.
#[derive(Clone, Copy)]
struct Selected {
    /// The position of the keyword.
    select: usize,
    /// From 0.
    column: usize,
}

/// A query's tokens in lower case, without spaces and comments.
pub struct Tokens(Vec<String>);

impl Tokens {
    pub fn of(query: &Query) -> Self {
        let tokens = query
            .tokens(DIALECT)
            .filter(|token| !is_space_or_comment(token));
        Self(tokens.map(str::to_lowercase).collect())
    }

    /// Follows the source's column through the expressions that pass it on, and through the names
    /// that they are given. `column` is its position, which a `*` keeps.
    pub fn uses(&self, name: &str, column: usize) -> Vec<Use<'_>> {
        let mut names = vec![name.to_lowercase()];
        let mut uses = Vec::new();
        let mut followed = 0;
        while followed < names.len() {
            let spans = self.expressions_of(&names[followed]);
            uses.extend(spans.iter().filter_map(|span| self.use_of(span)));
            for span in &spans {
                self.follow_selection(span, 0, &mut uses, &mut names);
            }
            if followed == 0 {
                for star in self.0.iter().positions(|token| token == "*") {
                    self.follow_selection(&self.qualified(star), column, &mut uses, &mut names);
                }
            }
            followed += 1;
        }
        uses
    }

    /// Each mention of the name, and the expressions around it that pass it on.
    fn expressions_of(&self, name: &str) -> Vec<Span> {
        (0..self.0.len())
            .filter(|&at| self.name(at) == name && !self.is(at + 1, "( ."))
            .flat_map(|at| successors(Some(self.qualified(at)), |span| self.around(span)))
            .collect()
    }

    /// If the expression is selected, notes whether it is sorted by its number, and its new names.
    /// `offset` counts the columns before it within a `*`.
    fn follow_selection(
        &self,
        span: &Span,
        offset: usize,
        uses: &mut Vec<Use<'_>>,
        names: &mut Vec<String>,
    ) {
        let Some(mut selected) = self.selected(span) else {
            return;
        };
        selected.column += offset;
        if self.is_sorted_by_number(selected) {
            uses.push(Use::Ranked);
        }
        for alias in [self.alias(span), self.listed_name(selected)]
            .into_iter()
            .flatten()
        {
            if !names.iter().any(|name| name == alias) {
                names.push(alias.to_string());
            }
        }
    }

    fn use_of(&self, span: &Span) -> Option<Use<'_>> {
        if let Some(operand) = self.compared_with(span) {
            return Some(Use::ComparedWith(self.word(operand)));
        }
        let is_calculated = self.is(before(span, 1), ARITHMETIC) || self.is(span.end, ARITHMETIC);
        (is_calculated || self.is_sorted_or_aggregated(span)).then_some(Use::Ranked)
    }

    /// The position of the other side of a `<`, `<=`, `>`, `>=` or `between`. `<>` is no such
    /// comparison.
    fn compared_with(&self, span: &Span) -> Option<usize> {
        let after = span.end;
        if self.is(after, "< > between") && !self.is(after + 1, ">") {
            (after + 1..).find(|at| !self.is(*at, "= - ?"))
        } else if self.is(after, "not") && self.is(after + 1, "between") {
            Some(after + 2)
        } else if self.is(before(span, 1), "=") && self.is(before(span, 2), "< >") {
            Some(before(span, 3))
        } else if self.is(before(span, 1), "< > between") && !self.is(before(span, 2), "<") {
            Some(before(span, 2))
        } else {
            None
        }
    }

    /// Whether it is a whole term of an `order by`, or a whole argument of a calculating function.
    fn is_sorted_or_aggregated(&self, span: &Span) -> bool {
        let is_whole = self.is(before(span, 1), "by , ( distinct")
            && !self.is(span.end, "= < ! is in not like glob");
        let Some(opening) = self.opening(span) else {
            return false;
        };
        let is_argument = self.is(opening, "(") && self.is(opening.wrapping_sub(1), CALCULATING);
        is_whole && (self.is(opening, "order") || is_argument)
    }

    /// The clause's keyword or the parenthesis in which the expression stands.
    fn opening(&self, span: &Span) -> Option<usize> {
        self.leftwards(span.start)
            .find(|&at| self.is(at, "(") || self.is(at, CLAUSES))
    }

    /// The parentheses, call or `case` whose result is the expression at `span`.
    fn around(&self, span: &Span) -> Option<Span> {
        let before = before(span, 1);
        let opening = self
            .leftwards(span.start)
            .find(|at| self.is(*at, "( case"))?;
        let closing = self.rightwards(span.end).find(|at| self.is(*at, ") end"))?;
        if self.is(before, "then else") && self.is(span.end, "when else end") {
            return Some(opening..closing + 1);
        }
        let function = opening.wrapping_sub(1);
        if self.is(before, "( ,") && self.is(span.end, ") ,") && self.is(function, PASSING) {
            return Some(function..closing + 1);
        }
        let is_call = self.word(function).starts_with(char::is_alphabetic)
            && !self.is(function, CLAUSES)
            && !self.is(function, "and or not by when then else");
        let is_parenthesised = before == opening && span.end == closing;
        let is_subquery = before == opening + 1 && self.is(before, "select");
        ((is_parenthesised || is_subquery) && !is_call).then_some(opening..closing + 1)
    }

    /// Where the expression is a whole column of a `select`.
    fn selected(&self, span: &Span) -> Option<Selected> {
        let select = self.opening(span)?;
        let is_whole = self.is(span.start - 1, "select distinct ,")
            && (self.is(span.end, ", from") || self.alias(span).is_some());
        if !is_whole || !self.is(select, "select") {
            return None;
        }
        let column = self
            .leftwards(span.start)
            .take_while(|at| *at > select)
            .filter(|at| self.is(*at, ","))
            .count();
        Some(Selected { select, column })
    }

    fn alias(&self, span: &Span) -> Option<&str> {
        let at = span.end + usize::from(self.is(span.end, "as"));
        (!self.is(at, ", from") && self.is(at + 1, ", from")).then(|| self.name(at))
    }

    /// In `with t(a, b) as (select …`.
    fn listed_name(&self, selected: Selected) -> Option<&str> {
        let closing = selected
            .select
            .checked_sub(3)
            .filter(|at| self.is(*at, ")") && self.is(at + 1, "as"))?;
        let at = self.leftwards(closing).last()? + 1 + 2 * selected.column;
        (at < closing).then(|| self.name(at))
    }

    /// In `order by 2`.
    fn is_sorted_by_number(&self, selected: Selected) -> bool {
        let number = selected.column + 1;
        self.rightwards(selected.select)
            .skip_while(|at| !self.is(*at, "order"))
            .any(|at| self.is(at - 1, "by ,") && self.word(at).parse() == Ok(number))
    }

    /// With its table's name.
    fn qualified(&self, at: usize) -> Span {
        if at >= 2 && self.is(at - 1, ".") {
            at - 2..at + 1
        } else {
            at..at + 1
        }
    }

    fn leftwards(&self, from: usize) -> impl Iterator<Item = usize> {
        self.level((0..from).rev(), ") end", "( case")
    }

    fn rightwards(&self, from: usize) -> impl Iterator<Item = usize> {
        self.level(from..self.0.len(), "( case", ") end")
    }

    /// The positions outside nested parts, up to and with the one that leaves this part.
    fn level(
        &self,
        positions: impl Iterator<Item = usize>,
        enters: &'static str,
        leaves: &'static str,
    ) -> impl Iterator<Item = usize> {
        let depths = positions.scan(0, move |depth, at| {
            let before = *depth;
            *depth += i32::from(self.is(at, enters)) - i32::from(self.is(at, leaves));
            (before >= 0).then_some((at, before.max(*depth)))
        });
        depths.filter(|(_, depth)| *depth == 0).map(|(at, _)| at)
    }

    fn word(&self, at: usize) -> &str {
        self.0.get(at).map_or("", String::as_str)
    }

    fn name(&self, at: usize) -> &str {
        self.word(at).trim_matches(['"', '`', '[', ']'])
    }

    fn is(&self, at: usize, among: &str) -> bool {
        among.split(' ').any(|word| word == self.word(at))
    }
}

/// The position so many tokens before an expression, which may lie outside the query.
fn before(span: &Span, tokens: usize) -> usize {
    span.start.wrapping_sub(tokens)
}

fn is_space_or_comment(token: &str) -> bool {
    token.trim().is_empty() || token.starts_with("--") || token.starts_with("/*")
}
