//! The syntax of SSIS expressions, and of the values in an UPDATE, as far as a config can say the same.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::flow::lineage;
use crate::config::Literal;

/// Keeps recursion shallow. No expression that a config can say is as long.
const MAX_TOKENS: usize = 200;

#[derive(Clone, PartialEq)]
pub enum Token {
    Literal(Literal),
    Name(String),
    Lineage(String),
    Variable(String),
    Sign(String),
}

pub enum Expression {
    Term(Token),
    /// Its name is in upper case. Operators are calls too, and `?` takes the condition and both branches.
    Call(String, Vec<Expression>),
    /// The type is in upper case.
    Cast(String, Box<Expression>),
}

impl Token {
    /// A number, a name or a sign.
    pub fn plain(text: &str) -> Self {
        let is_name = text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        match text.to_lowercase().as_str() {
            "true" => Self::Literal(Literal::Bool(true)),
            "false" => Self::Literal(Literal::Bool(false)),
            _ if text.starts_with(|c: char| c.is_ascii_digit()) => Self::Literal(
                text.parse()
                    .map_or_else(|_| Literal::Text(text.into()), Literal::Integer),
            ),
            _ if is_name => Self::Name(text.into()),
            _ => Self::Sign(text.into()),
        }
    }

    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Name(own) | Self::Sign(own) if own.eq_ignore_ascii_case(word))
    }
}

pub fn parse_ssis(text: &str) -> Option<Expression> {
    const TOKEN: &str = r#""(?:[^"\\]|\\.)*"|#\{[^}]*\}|#\d+|@?\[[^\]]*\]|\d+(?:\.\d+)?|@?[\w\x{80}-\x{10FFFF}]+|==|\S"#;
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(TOKEN).ok());
    let bare = |name: &str| {
        name.trim_start_matches(['@', '['])
            .trim_end_matches(']')
            .to_string()
    };
    let token = |text: &str| match text.chars().next()? {
        '"' => serde_json::from_str(
            &text
                .replace('\n', "\\n")
                .replace('\r', "\\r")
                .replace('\t', "\\t"),
        )
        .ok()
        .map(|text| Token::Literal(Literal::Text(text))),
        '#' => Some(Token::Lineage(lineage(text).into())),
        '@' => Some(Token::Variable(bare(text))),
        '[' => Some(Token::Name(bare(text))),
        _ => Some(Token::plain(text)),
    };
    let tokens = PATTERN
        .as_ref()?
        .find_iter(text)
        .take(MAX_TOKENS + 1)
        .map(|found| token(found.as_str()));
    parse(&tokens.collect::<Option<Vec<_>>>()?)
}

pub fn parse(tokens: &[Token]) -> Option<Expression> {
    let mut parser = Parser(Some(tokens).filter(|tokens| tokens.len() <= MAX_TOKENS)?);
    parser.choice().filter(|_| parser.0.is_empty())
}

struct Parser<'a>(&'a [Token]);

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Token> {
        self.0.split_off_first()
    }

    fn eat(&mut self, word: &str) -> Option<()> {
        self.0.first().filter(|token| token.is(word))?;
        self.next().map(drop)
    }

    fn choice(&mut self) -> Option<Expression> {
        let mut left = self.unary()?;
        while self.eat("+").is_some() {
            left = Expression::Call("+".into(), vec![left, self.unary()?]);
        }
        if self.eat("==").is_some() {
            left = Expression::Call("==".into(), vec![left, self.unary()?]);
        }
        if self.eat("?").is_none() {
            return Some(left);
        }
        let then = self.choice()?;
        self.eat(":")?;
        Some(Expression::Call(
            "?".into(),
            vec![left, then, self.choice()?],
        ))
    }

    fn unary(&mut self) -> Option<Expression> {
        let token = self.next()?;
        match token {
            Token::Sign(sign) if sign == "-" || sign == "!" => {
                Some(Expression::Call(sign.clone(), vec![self.unary()?]))
            }
            Token::Sign(sign) if sign == "(" => match self.0.first()? {
                Token::Name(name) if name.to_uppercase().starts_with("DT_") => {
                    while !self.next()?.is(")") {}
                    Some(Expression::Cast(name.to_uppercase(), self.unary()?.into()))
                }
                _ => self.choice().filter(|_| self.eat(")").is_some()),
            },
            Token::Sign(_) => None,
            Token::Name(name) if self.eat("(").is_some() => self.call(name.to_uppercase()),
            _ => Some(Expression::Term(token.clone())),
        }
    }

    fn call(&mut self, name: String) -> Option<Expression> {
        let mut arguments = Vec::new();
        while self.eat(")").is_none() {
            if !arguments.is_empty() {
                self.eat(",")?;
            }
            let argument = self.choice()?;
            if name == "CAST" && self.eat("as").is_some() {
                let Token::Name(ty) = self.next()? else {
                    return None;
                };
                let ty = if ty.eq_ignore_ascii_case("date") {
                    "DT_DBDATE".into()
                } else {
                    ty.to_uppercase()
                };
                return self
                    .eat(")")
                    .map(|()| Expression::Cast(ty, argument.into()));
            }
            arguments.push(argument);
        }
        Some(Expression::Call(name, arguments))
    }
}
