//! A column that stray cells keep as text would be compared letter by letter, so such a query is refused.

use std::ops::Range;

use super::reading::{Reading, Use};
use crate::database::{Dialect, Query};
use crate::error::{Error, Result};

/// Functions that give text for text, so that their result is still the column.
const PASSING: &str = "coalesce ifnull nullif iif if trim ltrim rtrim replace upper lower lag lead first_value last_value";
const CALCULATING: &str =
    "sum total avg min max abs round date datetime julianday unixepoch strftime";
const CLAUSES: &str = "select from where group having order limit on";

pub fn refuse_comparing_as_text(
    query: &Query,
    names: &[String],
    readings: &[Reading],
) -> Result<()> {
    let is_word = |token: &&str| {
        !token.trim().is_empty() && !token.starts_with("--") && !token.starts_with("/*")
    };
    let words = Words(
        query
            .tokens(Dialect::Sqlite)
            .filter(is_word)
            .map(str::to_lowercase)
            .collect(),
    );
    for (column, (name, reading)) in names.iter().zip(readings).enumerate() {
        let Some(((cell, line), kind)) = words
            .uses(name, column)
            .into_iter()
            .find_map(|used| reading.stray(used))
        else {
            continue;
        };
        let (cell, setting) = (
            cell.quoted(),
            if kind == "date" {
                "date_order"
            } else {
                "decimal"
            },
        );
        let message = format!(
            "the query would take {name} as text, since {cell} on line {line} is not a plain {kind}"
        );
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let word = if is_plain {
            name.clone()
        } else {
            Dialect::Sqlite.quote(name).to_string()
        };
        return Err(Error::data(message).hint(format!(
            "Mend the cell, list it in source.null, or set source.{setting}. Or say what is meant: \
             cast({word} as real) or cast({word} as text)."
        )));
    }
    Ok(())
}

/// A query's tokens in lower case.
struct Words(Vec<String>);

impl Words {
    /// Follows the column through the expressions that pass it on and the names that they are given.
    fn uses(&self, name: &str, column: usize) -> Vec<Use<'_>> {
        let (mut names, mut uses, mut followed) = (vec![name.to_lowercase()], Vec::new(), 0);
        let mut stars: Vec<_> = (0..self.0.len())
            .filter(|at| self.is(*at, "*"))
            .map(|at| self.qualified(at))
            .collect();
        while let Some(name) = names.get(followed) {
            followed += 1;
            let named =
                (0..self.0.len()).filter(|at| self.name(*at) == name && !self.is(at + 1, "( ."));
            let spans = named.flat_map(|at| {
                std::iter::successors(Some(self.qualified(at)), |span| self.around(span))
            });
            let mut spans: Vec<_> = spans.map(|span| (span, 0)).collect();
            uses.extend(spans.iter().filter_map(|(span, _)| self.use_of(span)));
            spans.extend(stars.drain(..).map(|star| (star, column)));
            for (span, offset) in spans {
                let Some((select, position)) = self.selected(&span) else {
                    continue;
                };
                uses.extend(
                    self.is_sorted_by_number(select, position + offset + 1)
                        .then_some(Use::Ranked),
                );
                for alias in self
                    .alias(&span)
                    .into_iter()
                    .chain(self.listed_name(select, position + offset))
                {
                    if !names.iter().any(|name| name == alias) {
                        names.push(alias.to_string());
                    }
                }
            }
        }
        uses
    }

    fn use_of(&self, span: &Range<usize>) -> Option<Use<'_>> {
        let (before, after) = (|back: usize| span.start.wrapping_sub(back), span.end);
        let operand = if self.is(after, "< > between") && !self.is(after + 1, ">") {
            (after + 1..).find(|at| !self.is(*at, "= - ?"))
        } else if self.is(after, "not") && self.is(after + 1, "between") {
            Some(after + 2)
        } else if self.is(before(1), "=") && self.is(before(2), "< >") {
            Some(before(3))
        } else {
            (self.is(before(1), "< > between") && !self.is(before(2), "<")).then_some(before(2))
        };
        if let Some(operand) = operand {
            return Some(Use::ComparedWith(self.word(operand)));
        }
        let opening = self
            .leftwards(span.start)
            .find(|at| self.is(*at, "(") || self.is(*at, CLAUSES));
        let is_item =
            self.is(before(1), "by , ( distinct") && !self.is(after, "= < ! is in not like glob");
        let is_ranked = opening.is_some_and(|at| {
            self.is(at, "order") || (self.is(at, "(") && self.is(at.wrapping_sub(1), CALCULATING))
        });
        let is_calculated = self.is(before(1), "+ - * / %") || self.is(after, "+ - * / %");
        ((is_item && is_ranked) || is_calculated).then_some(Use::Ranked)
    }

    /// The parentheses, call or `case` whose result is the expression at `span`.
    fn around(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let before = span.start.wrapping_sub(1);
        let opening = self
            .leftwards(span.start)
            .find(|at| self.is(*at, "( case"))?;
        let closing = self
            .level(span.end..self.0.len(), "( case", ") end")
            .find(|at| self.is(*at, ") end"))?;
        let function = opening.wrapping_sub(1);
        if self.is(before, "then else") && self.is(span.end, "when else end") {
            Some(opening..closing + 1)
        } else if self.is(before, "( ,") && self.is(span.end, ") ,") && self.is(function, PASSING) {
            Some(function..closing + 1)
        } else {
            let is_call = self.word(function).starts_with(char::is_alphabetic)
                && !self.is(function, CLAUSES)
                && !self.is(function, "and or not by when then else");
            let is_alone = (before == opening && span.end == closing)
                || (before == opening + 1 && self.is(before, "select"));
            (is_alone && !is_call).then_some(opening..closing + 1)
        }
    }

    /// The `select` of which the expression is a whole column, and its position there.
    fn selected(&self, span: &Range<usize>) -> Option<(usize, usize)> {
        let select = self
            .leftwards(span.start)
            .find(|at| self.is(*at, CLAUSES) || self.is(*at, "("))?;
        let is_whole = self.is(span.start - 1, "select distinct ,")
            && (self.is(span.end, ", from") || self.alias(span).is_some());
        let commas = self
            .leftwards(span.start)
            .take_while(|at| *at > select)
            .filter(|at| self.is(*at, ","));
        (is_whole && self.is(select, "select")).then(|| (select, commas.count()))
    }

    fn alias(&self, span: &Range<usize>) -> Option<&str> {
        let at = span.end + usize::from(self.is(span.end, "as"));
        (!self.is(at, ", from") && self.is(at + 1, ", from")).then(|| self.name(at))
    }

    /// In `with t(a, b) as (select …`.
    fn listed_name(&self, select: usize, position: usize) -> Option<&str> {
        let closing = select
            .checked_sub(3)
            .filter(|at| self.is(*at, ")") && self.is(at + 1, "as"))?;
        let at = self.leftwards(closing).last()? + 1 + 2 * position;
        (at < closing).then(|| self.name(at))
    }

    fn is_sorted_by_number(&self, select: usize, number: usize) -> bool {
        let mut terms = self
            .level(select..self.0.len(), "( case", ") end")
            .skip_while(|at| !self.is(*at, "order"));
        terms.any(|at| self.is(at - 1, "by ,") && self.word(at).parse() == Ok(number))
    }

    /// With its table's name.
    fn qualified(&self, at: usize) -> Range<usize> {
        if at >= 2 && self.is(at - 1, ".") {
            at - 2..at + 1
        } else {
            at..at + 1
        }
    }

    fn leftwards(&self, from: usize) -> impl Iterator<Item = usize> {
        self.level((0..from).rev(), ") end", "( case")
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
