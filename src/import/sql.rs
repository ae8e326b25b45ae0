//! The SQL that the SSIS wizard writes, and the usual edits to it.

use super::syntax::Token;
use crate::config::Literal;
use crate::database::{Dialect, Query};
use crate::text::same_name;

/// Each `?` becomes the lineage `Param_N`.
fn tokens(sql: &str) -> Vec<Token> {
    let query = Query::new(sql);
    let is_spacing =
        |token: &str| token.trim().is_empty() || token.starts_with("--") || token.starts_with("/*");
    let (mut tokens, mut parameters) = (Vec::new(), 0);
    for text in query
        .tokens(Dialect::SqlServer)
        .filter(|token| !is_spacing(token) && *token != ";")
    {
        let quoted = |open: char, close: &str| {
            Some(
                text.strip_prefix(open)?
                    .strip_suffix(close)?
                    .replace(&close.repeat(2), close),
            )
        };
        let token = match (quoted('\'', "'"), quoted('[', "]").or(quoted('"', "\""))) {
            (Some(text), _) => {
                tokens.pop_if(|last: &mut Token| last.is("N"));
                Token::Literal(Literal::Text(text))
            }
            (_, Some(name)) => Token::Name(name),
            _ if text == "?" => {
                parameters += 1;
                Token::Lineage(format!("Param_{}", parameters - 1))
            }
            _ if text.eq_ignore_ascii_case("null") => Token::Literal(Literal::Null),
            _ if text.eq_ignore_ascii_case("current_timestamp") => {
                Token::Variable("System::StartTime".into())
            }
            _ => Token::plain(text),
        };
        tokens.push(token);
    }
    tokens
}

/// Splits at a word that is in no parentheses.
fn split<'t>(tokens: &'t [Token], word: &str) -> Vec<&'t [Token]> {
    let mut depth = 0;
    let is_divider = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(word)
    };
    tokens.split(is_divider).collect()
}

/// The parts of a name such as `[dbo].[Dim]`.
fn name_parts(tokens: &[Token]) -> Option<Vec<&str>> {
    let parts = tokens.split(|token| token.is(".")).map(|part| match part {
        [Token::Name(name)] => Some(name.as_str()),
        _ => None,
    });
    parts.collect()
}

fn table_of(tokens: &[Token]) -> Option<String> {
    let spelled = |part: &str| match part.chars().all(|c| c.is_alphanumeric() || c == '_') {
        true => part.to_string(),
        false => format!("[{}]", part.replace(']', "]]")),
    };
    Some(
        name_parts(tokens)?
            .into_iter()
            .map(spelled)
            .collect::<Vec<_>>()
            .join("."),
    )
}

/// A table's name with only the brackets that it needs.
pub fn table(written: &str) -> String {
    table_of(&tokens(written)).unwrap_or_else(|| written.into())
}

/// A table's name without its schema and brackets.
pub fn bare_name(table: &str) -> String {
    name_parts(&tokens(table))
        .and_then(|parts| Some(parts.last()?.to_string()))
        .unwrap_or_else(|| table.into())
}

/// A name without a schema may be in any.
pub fn is_same_table(a: &str, b: &str) -> bool {
    let (a, b) = (tokens(a), tokens(b));
    let agree = |(a, b): (Vec<&str>, Vec<&str>)| {
        a.iter()
            .rev()
            .zip(b.iter().rev())
            .all(|(a, b)| same_name(a, b))
    };
    name_parts(&a).zip(name_parts(&b)).is_some_and(agree)
}

/// The table after a query's `FROM`, and whether the query ends there.
pub fn table_after_from(sql: &str) -> Option<(String, bool)> {
    let tokens = tokens(sql);
    let rest = *split(&tokens, "from").get(1)?;
    let dots = rest
        .iter()
        .skip(1)
        .step_by(2)
        .take_while(|token| token.is("."))
        .count();
    let name = rest.get(..=2 * dots)?;
    Some((table_of(name)?, name.len() == rest.len()))
}

/// The table of a query that is only `SELECT * FROM` it.
pub fn whole_table(sql: &str) -> Option<String> {
    match &tokens(sql)[..] {
        [select, all, from, name @ ..] if select.is("select") && all.is("*") && from.is("from") => {
            table_of(name)
        }
        _ => None,
    }
}

/// Replaces each `?` by what `name` gives for its position, and the tabs that TOML would write as escapes.
pub fn with_parameters(sql: &str, mut name: impl FnMut(usize) -> String) -> String {
    let (query, mut positions) = (Query::new(sql), 0..);
    let spelled = |token: &str| match token {
        "?" => name(positions.next().unwrap_or_default()),
        "\t" => "    ".into(),
        _ => token.into(),
    };
    query.tokens(Dialect::SqlServer).map(spelled).collect()
}

#[derive(Clone, PartialEq)]
pub enum Test {
    IsNull,
    IsNotNull,
    Equals(Literal),
    EqualsParameter,
    /// `> GETDATE()`.
    IsAhead,
}

/// The tests that a WHERE joins by AND, each with its column. `None` if it has any other form.
pub fn conditions(sql: &str) -> Option<Vec<(String, Test)>> {
    conditions_of(&tokens(sql), 0)
}

fn conditions_of(tokens: &[Token], depth: usize) -> Option<Vec<(String, Test)>> {
    const MAX_DEPTH: usize = 8;
    if tokens.is_empty() || depth > MAX_DEPTH {
        return tokens.is_empty().then(Vec::new);
    }
    let inner = |tokens| conditions_of(tokens, depth + 1);
    if let [left, right] = split(tokens, "or")[..] {
        // A NULL end counts as current beside a high one anyway.
        return match &[inner(left)?, inner(right)?].concat()[..] {
            [(null, Test::IsNull), other] | [other, (null, Test::IsNull)]
                if same_name(null, &other.0) && is_open_end(&other.1) =>
            {
                Some(vec![other.clone()])
            }
            _ => None,
        };
    }
    let parts = split(tokens, "and");
    if parts.len() > 1 {
        return Some(
            parts
                .into_iter()
                .map(inner)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        );
    }
    let (column, test) = match tokens {
        [open, within @ .., close] if open.is("(") && close.is(")") => return inner(within),
        [Token::Name(column), test @ ..] => (column, test),
        _ => return None,
    };
    let is_now = |tokens: &[Token]| {
        tokens
            .iter()
            .any(|token| token.is("getdate") || token.is("sysdatetime"))
            && tokens.len() <= 4
    };
    let test = match test {
        [is, Token::Literal(Literal::Null)] if is.is("is") => Test::IsNull,
        [is, not, Token::Literal(Literal::Null)] if is.is("is") && not.is("not") => Test::IsNotNull,
        [equals, Token::Literal(value)] if equals.is("=") => Test::Equals(value.clone()),
        [equals, Token::Lineage(_)] if equals.is("=") => Test::EqualsParameter,
        [greater, rest @ ..] if greater.is(">") && is_now(rest) => Test::IsAhead,
        _ => return None,
    };
    Some(vec![(column.clone(), test)])
}

pub fn is_open_end(test: &Test) -> bool {
    match test {
        Test::Equals(value) => is_high_date(value),
        test => *test == Test::IsAhead,
    }
}

/// Such as `9999-12-31`, `12/31/2999` or `20991231`.
pub fn is_high_date(value: &Literal) -> bool {
    let text = value.to_string();
    let mut numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| matches!(digits.len(), 4 | 8));
    text.len() >= 8 && numbers.any(|digits| &digits[..4] >= "2050")
}

pub struct Update {
    pub table: String,
    pub sets: Vec<(String, Vec<Token>)>,
    pub conditions: Option<Vec<(String, Test)>>,
}

pub fn update(sql: &str) -> Option<Update> {
    let tokens = tokens(sql);
    let [[], statement] = split(&tokens, "update")[..] else {
        return None;
    };
    let [table, rest] = split(statement, "set")[..] else {
        return None;
    };
    let [sets, filter] = split(rest, "where")[..] else {
        return None;
    };
    let set = |tokens: &[Token]| match tokens {
        [Token::Name(column), equals, value @ ..] if equals.is("=") => {
            Some((column.clone(), value.to_vec()))
        }
        _ => None,
    };
    let sets = split(sets, ",")
        .into_iter()
        .map(set)
        .collect::<Option<_>>()?;
    Some(Update {
        table: table_of(table)?,
        sets,
        conditions: conditions_of(filter, 0),
    })
}
