//! SQL with its parameters, and the little that dimwiz reads in a user's SQL.

use super::{Column, Dialect, TableName};
use crate::config::Variables;
use crate::error::{Error, Result};
use crate::text::same_but_for_case;
use crate::value::{Spelling, Value, read_time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub sql: String,
    pub parameters: Vec<Value<'static>>,
}

impl Query {
    pub fn new(sql: impl Into<String>) -> Self {
        Self {
            sql: sql.into(),
            parameters: Vec::new(),
        }
    }

    pub fn select(dialect: Dialect, table: &TableName, columns: &[&Column]) -> Self {
        let columns: Vec<String> = columns
            .iter()
            .map(|column| dialect.selected(column))
            .collect();
        Self::new(format!(
            "SELECT {} FROM {}",
            columns.join(", "),
            dialect.table(table)
        ))
    }

    /// Adds a parameter, and gives the SQL that stands for it.
    pub fn parameter(&mut self, dialect: Dialect, value: Value<'static>) -> String {
        self.parameters.push(value);
        dialect.parameter(self.parameters.len())
    }

    /// The SQL of the condition that a column has a value.
    pub fn equals(&mut self, dialect: Dialect, column: &Column, value: &Value<'static>) -> String {
        let name = dialect.quote(&column.name);
        if value.is_null() {
            format!("{name} IS NULL")
        } else {
            format!("{name} = {}", self.parameter(dialect, value.clone()))
        }
    }

    /// A user's query, with each `@NAME` bound as a parameter.
    pub fn written(sql: &str, dialect: Dialect, variables: &Variables) -> Result<Self> {
        let mut query = Self::default();
        // T-SQL has names of its own that start with @: variables, and a procedure's arguments.
        let has_own_names = dialect == Dialect::SqlServer
            && tokens(sql, dialect).any(|token| is_among(token, "declare exec execute"));
        let mut all: Vec<&str> = tokens(sql, dialect).collect();
        // A last semicolon would keep it from being nested, also with a comment after it.
        all.truncate(
            all.iter()
                .rposition(|token| is_code(token) && *token != ";")
                .map_or(0, |last| last + 1),
        );
        refuse_variables(&all)?;
        let mut in_call = false;
        for (at, &token) in all.iter().enumerate() {
            in_call = (in_call || (has_own_names && is_among(token, "exec execute")))
                && !is_among(token, "; select");
            // As in `EXEC Changes @Since = @Since`.
            let names_argument =
                in_call && all[at + 1..].iter().find(|next| is_code(next)) == Some(&"=");
            let name = token
                .strip_prefix('@')
                .filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'));
            // PostgreSQL's operators `<@` and `^@`, as in `tags<@ARRAY['a']`.
            let may_end_operator =
                dialect == Dialect::Postgres && matches!(all[..at].last(), Some(&("<" | "^")));
            let text = match name
                .filter(|_| !names_argument)
                .map(|name| (name, variables.parameter(name)))
            {
                None => token.to_string(),
                Some((_, Some(value))) if dialect == Dialect::Sqlite => {
                    query.parameter(dialect, parameter_value(value))
                }
                Some((_, Some(value))) => query.parameter(dialect, Value::text(value.to_string())),
                Some((_, None)) if has_own_names || may_end_operator => token.to_string(),
                Some((name, None)) => {
                    let message = format!("the query's parameter @{name} has no value");
                    return Err(
                        Error::config(message).hint(format!("Give it one with --set {name}=…"))
                    );
                }
            };
            query.sql += &text;
        }
        Ok(query)
    }

    /// For a login whose language would misread them as text, binds the parameters that are ISO dates as dates.
    pub fn with_typed_dates(mut self) -> Self {
        for parameter in &mut self.parameters {
            let text = parameter.to_string();
            let is_iso = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
            if is_iso
                && let Ok(time @ (Value::Date(_) | Value::Timestamp(_))) =
                    read_time(&text, &Spelling::default())
            {
                *parameter = time.into_owned();
            }
        }
        self
    }

    /// The tokens that are code. A word after a dot is a name, whatever else it could be, and so is left out.
    fn keywords(&self, dialect: Dialect) -> Vec<&str> {
        let code: Vec<&str> = tokens(&self.sql, dialect)
            .filter(|token| is_code(token))
            .collect();
        let is_name = |at: usize| {
            matches!(&code[..at], [.., owner, "."] if !owner.starts_with(|c: char| c.is_ascii_digit()))
                && code[at].starts_with(char::is_alphabetic)
        };
        (0..code.len())
            .filter(|at| !is_name(*at))
            .map(|at| code[at])
            .collect()
    }

    /// Whether it names such a column, or selects all.
    pub(super) fn may_select(&self, column: &str, dialect: Dialect) -> bool {
        let code: Vec<&str> = tokens(&self.sql, dialect)
            .filter(|token| is_code(token))
            .collect();
        let selects_all = |pair: &[&str]| pair[0] == "*" && is_among(pair[1], ", from");
        code.windows(2).any(selects_all)
            || code
                .iter()
                .any(|word| same_but_for_case(&TableName::parse(word).name, column))
    }

    pub(crate) fn tokens(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        tokens(&self.sql, dialect)
    }

    /// With each parameter's value in its place, for a script.
    pub fn with_literals(&self, dialect: Dialect) -> String {
        let (mut sql, mut tokens) = (String::new(), tokens(&self.sql, dialect).peekable());
        while let Some(token) = tokens.next() {
            let is_mark = matches!(
                (dialect, token),
                (Dialect::Sqlite, "?") | (Dialect::Postgres, "$")
            );
            let name = tokens
                .next_if(|_| is_mark)
                .map_or(token.to_string(), |number| format!("{token}{number}"));
            let value = (1..)
                .zip(&self.parameters)
                .find(|(number, _)| dialect.parameter(*number) == name);
            sql += &match value {
                None => name,
                Some((_, date @ Value::Date(_))) => {
                    format!("CAST({} AS date)", dialect.literal(date))
                }
                Some((_, value)) => format!("({})", dialect.literal(value)),
            };
        }
        sql
    }

    /// Whether it has this table's name, bare or after its schema's.
    pub(super) fn names(&self, table: &TableName, dialect: Dialect) -> bool {
        let words: Vec<&str> = tokens(&self.sql, dialect)
            .filter(|token| is_code(token))
            .collect();
        let is = |word: &str, name: &str| same_but_for_case(&TableName::parse(word).name, name);
        (0..words.len())
            .filter(|at| is(words[*at], &table.name))
            .any(|at| match (&words[..at], &table.schema) {
                ([.., schema, "."], Some(own)) => *schema == "." || is(schema, own),
                _ => true,
            })
    }

    /// Whether it can stand in another query's FROM.
    pub fn can_nest(&self, dialect: Dialect) -> bool {
        let first = tokens(&self.sql, dialect).find(|token| token.starts_with(char::is_alphabetic));
        let is_one_select = first.is_some_and(|word| is_among(word, "select"))
            && !self
                .keywords(dialect)
                .iter()
                .any(|token| is_among(token, "; option"));
        dialect != Dialect::SqlServer || (is_one_select && !self.is_ordered(dialect))
    }

    /// Whether the last statement, which gives the rows, ends in an `ORDER BY` of its own.
    pub fn is_ordered(&self, dialect: Dialect) -> bool {
        let mut depth = 0;
        let mut is_ordered = false;
        for pair in self.keywords(dialect).windows(2) {
            depth += i32::from(pair[0] == "(") - i32::from(pair[0] == ")");
            if depth == 0 && is_among(pair[0], "select exec execute") {
                is_ordered = false;
            }
            is_ordered |= depth == 0 && is_among(pair[0], "order") && is_among(pair[1], "by");
        }
        is_ordered
    }

    /// The T-SQL with an expression in place of each of these variables. A procedure's arguments cannot be expressions.
    pub(super) fn with_stand_ins(&self, variables: &[String], expression: &str) -> Option<String> {
        let words = || tokens(&self.sql, Dialect::SqlServer);
        let only_selects = words().any(|word| is_among(word, "select"))
            && !words().any(|word| is_among(word, "exec execute"));
        let replaced = words().map(|word| {
            if variables.iter().any(|name| name == word) {
                expression
            } else {
                word
            }
        });
        (only_selects || variables.is_empty()).then(|| replaced.collect())
    }

    /// The first word by which T-SQL would change more than a variable or a temporary table. SQL Server has no
    /// read-only transactions that would refuse it.
    pub(super) fn writing_word(&self) -> Option<&str> {
        let words = self.keywords(Dialect::SqlServer);
        let writes = |at: &usize| {
            let target = words[at + 1..]
                .iter()
                .find(|word| !is_among(word, "into from table"));
            is_among(
                words[*at],
                "insert into update delete truncate create alter drop grant commit rollback",
            ) && !target.is_some_and(|target| target.starts_with(['@', '#']))
        };
        (0..words.len()).find(writes).map(|at| words[at])
    }
}

/// A query gets its values as parameters. `'${CITY}'` would be plain text, and match nothing.
fn refuse_variables(tokens: &[&str]) -> Result<()> {
    let code: String = tokens
        .iter()
        .copied()
        .filter(|token| is_code(token))
        .collect();
    for (at, _) in code.match_indices("${") {
        let Some((name, _)) = code[at + 2..].split_once('}') else {
            break;
        };
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // PostgreSQL's `$${a}$$` is an array.
        if is_name && !code[..at].ends_with('$') {
            return Err(Error::config(format!(
                "the query has ${{{name}}}, and variables are not filled into SQL"
            ))
            .hint(format!(
                "Write @{name}, without quotes, and give it a value with --set {name}=…"
            )));
        }
    }
    Ok(())
}

fn is_code(token: &str) -> bool {
    !token.trim().is_empty() && !token.starts_with("--") && !token.starts_with("/*")
}

fn is_among(token: &str, words: &str) -> bool {
    words
        .split(' ')
        .any(|word| word.eq_ignore_ascii_case(token))
}

/// SQLite never finds text equal to a computed number, so what is plainly a number is bound as one.
fn parameter_value(text: &str) -> Value<'static> {
    let numbers = [
        text.parse().ok().map(Value::Int),
        text.parse()
            .ok()
            .filter(|v: &f64| v.is_finite())
            .map(Value::Double),
    ];
    numbers
        .into_iter()
        .flatten()
        .find(|number| number.to_string() == text)
        .unwrap_or_else(|| Value::text(text.to_string()))
}

/// Words, whole strings, quoted names and comments, and single other characters.
fn tokens(mut sql: &str, dialect: Dialect) -> impl Iterator<Item = &str> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '@';
    std::iter::from_fn(move || {
        let first = sql.chars().next()?;
        let up_to =
            |open: usize, close: &str| sql[open..].find(close).map(|at| open + at + close.len());
        let length = match (dialect, sql.as_bytes()) {
            (_, [quote @ (b'\'' | b'"' | b'`'), ..]) => quoted_length(sql, 1, *quote, false),
            (Dialect::Sqlite | Dialect::SqlServer, [b'[', ..]) => {
                quoted_length(sql, 1, b']', false)
            }
            (Dialect::Postgres, [b'e' | b'E', b'\'', ..]) => quoted_length(sql, 2, b'\'', true),
            (Dialect::Postgres, [b'$', ..]) if let Some(tag) = dollar_tag(sql) => {
                up_to(tag.len(), tag)
            }
            (_, [b'-', b'-', ..]) => up_to(2, "\n"),
            (Dialect::Sqlite, [b'/', b'*', ..]) => up_to(2, "*/"),
            (_, [b'/', b'*', ..]) => nested_comment_length(sql),
            _ if in_word(first) => sql.find(|c| !in_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, rest) = sql.split_at(length.unwrap_or(sql.len()));
        sql = rest;
        Some(token)
    })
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
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match sql.as_bytes().get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

/// The `$$` or `$name$` with which PostgreSQL opens a string.
fn dollar_tag(sql: &str) -> Option<&str> {
    let end = 1 + sql[1..].find(|c: char| !c.is_alphanumeric() && c != '_')?;
    (sql[end..].starts_with('$') && !sql[1..].starts_with(|c: char| c.is_ascii_digit()))
        .then(|| &sql[..=end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_in_code_are_parameters() {
        let mut variables = Variables::default();
        variables.set("Since", "007");
        let query = Query::written(
            "select 'a@b', [@c] -- @d\nwhere x>@since; -- all",
            Dialect::Sqlite,
            &variables,
        )
        .unwrap();
        assert_eq!(query.sql, "select 'a@b', [@c] -- @d\nwhere x>?1");
        assert_eq!(query.parameters, [Value::text("007")]);
    }

    #[test]
    fn quotes_and_comments_end_where_the_database_ends_them() {
        let mut variables = Variables::default();
        variables.set("x", "1");
        for (dialect, before) in [
            (
                Dialect::SqlServer,
                "select [a]]'@b], 'it''s @c' /* /* @d */ it's @e */",
            ),
            (
                Dialect::Postgres,
                r"select E'\'@a', $q$ it's $$ @b $q$, '\', a[1] /* /* */ @c */",
            ),
            (Dialect::Sqlite, "select /* /* */"),
        ] {
            let query = Query::written(&format!("{before} @x"), dialect, &variables).unwrap();
            assert_eq!(query.sql, format!("{before} {}", dialect.parameter(1)));
        }
    }

    #[test]
    fn a_procedure_keeps_the_names_of_its_arguments() {
        let mut variables = Variables::default();
        variables.set("Since", "1");
        let sql =
            "insert @t exec Changes @Since = @Since, @All=1 select * from @t where @Since = a";
        assert_eq!(
            Query::written(sql, Dialect::SqlServer, &variables)
                .unwrap()
                .sql,
            "insert @t exec Changes @Since = @P1, @All=1 select * from @t where @P2 = a"
        );
    }

    #[test]
    fn t_sql_may_write_only_to_variables_and_temporary_tables() {
        let word = |sql| Query::new(sql).writing_word().map(str::to_string);
        assert_eq!(
            word(
                "declare @t table (a int); insert into @t select [update] from x /* delete */; select * from @t"
            ),
            None
        );
        assert_eq!(
            word("with x as (select 1 a) Delete from t output deleted.*").as_deref(),
            Some("Delete")
        );
        assert_eq!(word("select * into copy from t").as_deref(), Some("into"));
    }

    #[test]
    fn a_table_is_named_bare_or_with_its_own_schema() {
        let names =
            |sql| Query::new(sql).names(&TableName::parse("stg.Customer"), Dialect::SqlServer);
        assert!(names("select * from [stg] . [customer]") && names("select * from Customer c"));
        assert!(!names("select 'Customer' from dbo.Customer -- Customer"));
    }

    #[test]
    fn names_and_operators_are_not_taken_for_keywords_and_parameters() {
        for sql in [
            "select s.order from t s",
            "select 1 as order from t",
            "select 1 order by 1; select a from t",
        ] {
            assert!(!Query::new(sql).is_ordered(Dialect::Postgres), "{sql}");
        }
        assert!(
            Query::new("(select 1.) union select 2. order /**/ by 1").is_ordered(Dialect::Postgres)
        );
        assert!(
            Query::new("select t.option, t.update from t")
                .writing_word()
                .is_none()
        );
        let mut variables = Variables::default();
        variables.set("most", "9");
        let query = Query::written(
            "select a<@ARRAY[1], b <@ c, n<@most",
            Dialect::Postgres,
            &variables,
        )
        .unwrap();
        assert_eq!(query.sql, "select a<@ARRAY[1], b <@ c, n<$1");
    }

    #[test]
    fn only_iso_dates_are_typed() {
        let parameters = ["2024-03-05", "2024-03-05 10:30", "05/03/2024", "2024-03-xx"]
            .map(Value::text)
            .into();
        let query = Query {
            sql: "@P1 @P2 @P3 @P4".into(),
            parameters,
        }
        .with_typed_dates();
        assert_eq!(
            query.with_literals(Dialect::SqlServer),
            "CAST('2024-03-05' AS date) ('2024-03-05T10:30:00') (N'05/03/2024') (N'2024-03-xx')"
        );
    }

    #[test]
    fn an_order_inside_parentheses_orders_nothing() {
        assert!(Query::new("select * from t ORDER\nBY 1").is_ordered(Dialect::Sqlite));
        assert!(
            !Query::new("select rank() over (order by x), 'order by' from t")
                .is_ordered(Dialect::Sqlite)
        );
    }
}
