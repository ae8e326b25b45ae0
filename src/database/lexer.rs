//! Splits a user's SQL into tokens, and reads the little that dimwiz needs from them.
//!
//! It takes any text, valid or not, and the tokens always add up to that text.

/// The rules of one database's SQL.
#[derive(Clone, Copy, Default)]
pub struct Lexer {
    /// `[name]`
    pub has_bracketed_names: bool,
    /// `E'it\'s'`
    pub has_escape_strings: bool,
    /// `$tag$text$tag$`
    pub has_dollar_strings: bool,
    pub has_nested_comments: bool,
    /// What stands before a parameter's number, if that is a token of its own.
    pub parameter_mark: Option<&'static str>,
    /// The tokens that make an operator with an `@` after them.
    pub before_at_sign: &'static [&'static str],
}

impl Lexer {
    /// Words, whole strings, quoted names and comments, and single other characters.
    pub fn tokens(self, mut sql: &str) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let first = sql.chars().next()?;
            let length = self.token_length(sql, first).unwrap_or(sql.len());
            let (token, rest) = sql.split_at(length);
            sql = rest;
            Some(token)
        })
    }

    /// `None` if the first token runs to the end.
    fn token_length(self, sql: &str, first: char) -> Option<usize> {
        match sql.as_bytes() {
            [quote @ (b'\'' | b'"' | b'`'), ..] => quoted_length(sql, 1, *quote, false),
            [b'[', ..] if self.has_bracketed_names => quoted_length(sql, 1, b']', false),
            [b'e' | b'E', b'\'', ..] if self.has_escape_strings => {
                quoted_length(sql, 2, b'\'', true)
            }
            [b'$', ..]
                if self.has_dollar_strings
                    && let Some(tag) = dollar_tag(sql) =>
            {
                length_through(sql, tag.len(), tag)
            }
            [b'-', b'-', ..] => length_through(sql, 2, "\n"),
            [b'/', b'*', ..] if self.has_nested_comments => nested_comment_length(sql),
            [b'/', b'*', ..] => length_through(sql, 2, "*/"),
            _ if is_in_word(first) => sql.find(|c| !is_in_word(c)),
            _ => Some(first.len_utf8()),
        }
    }

    /// The tokens without spaces and comments.
    pub fn code(self, sql: &str) -> Vec<&str> {
        self.tokens(sql).filter(|token| is_code(token)).collect()
    }

    /// The code, less each word after a dot: that is a name, whatever else it could be.
    pub fn keywords(self, sql: &str) -> Vec<&str> {
        let code = self.code(sql);
        let mut keywords = Vec::new();
        for (at, token) in code.iter().enumerate() {
            let is_qualified = matches!(&code[..at], [.., owner, "."] if !starts_with_digit(owner));
            if !(is_qualified && token.starts_with(char::is_alphabetic)) {
                keywords.push(*token);
            }
        }
        keywords
    }

    /// Whether the last statement, which gives the rows, ends in an `ORDER BY` of its own.
    pub fn is_ordered(self, sql: &str) -> bool {
        let mut depth = 0;
        let mut is_ordered = false;
        for pair in self.keywords(sql).windows(2) {
            depth += i32::from(pair[0] == "(") - i32::from(pair[0] == ")");
            if depth == 0 && is_among(pair[0], "select exec execute") {
                is_ordered = false;
            }
            is_ordered |= depth == 0 && is_among(pair[0], "order") && is_among(pair[1], "by");
        }
        is_ordered
    }
}

pub fn is_code(token: &str) -> bool {
    !token.trim().is_empty() && !token.starts_with("--") && !token.starts_with("/*")
}

/// `words` are separated by spaces, and match in any case.
pub fn is_among(token: &str, words: &str) -> bool {
    words
        .split(' ')
        .any(|word| word.eq_ignore_ascii_case(token))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '@'
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn length_through(sql: &str, start: usize, close: &str) -> Option<usize> {
    Some(start + sql[start..].find(close)? + close.len())
}

/// A doubled `close` does not close it.
fn quoted_length(sql: &str, mut at: usize, close: u8, has_backslashes: bool) -> Option<usize> {
    loop {
        at += match *sql.as_bytes().get(at..)? {
            [b'\\', ..] if has_backslashes => 2,
            [first, second, ..] if first == close && second == close => 2,
            [first, ..] if first == close => return Some(at + 1),
            _ => 1,
        };
    }
}

fn nested_comment_length(sql: &str) -> Option<usize> {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 {
        let step = match sql.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    Some(at)
}

/// The `$$` or `$name$` that opens a string.
fn dollar_tag(sql: &str) -> Option<&str> {
    let end = 1 + sql[1..].find(|c: char| !c.is_alphanumeric() && c != '_')?;
    let is_tag = sql[end..].starts_with('$') && !starts_with_digit(&sql[1..]);
    is_tag.then(|| &sql[..=end])
}
