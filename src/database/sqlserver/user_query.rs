//! What a user's T-SQL reads and writes, as far as its words tell.

use crate::database::TableName;
use crate::database::lexer::{Lexer, is_among};
use crate::text::same_but_for_case;

pub const LEXER: Lexer = Lexer {
    has_bracketed_names: true,
    has_escape_strings: false,
    has_dollar_strings: false,
    has_nested_comments: true,
    parameter_mark: None,
    before_at_sign: &[],
};

const WRITING_WORDS: &str =
    "insert into update delete truncate create alter drop grant commit rollback";

pub fn is_one_select(sql: &str) -> bool {
    let first = LEXER
        .tokens(sql)
        .find(|token| token.starts_with(char::is_alphabetic));
    let has_more = LEXER
        .keywords(sql)
        .iter()
        .any(|token| is_among(token, "; option"));
    first.is_some_and(|word| is_among(word, "select")) && !has_more
}

/// Whether it names such a column, or selects all.
pub fn may_select(sql: &str, column: &str) -> bool {
    let code = LEXER.code(sql);
    let selects_all = code
        .windows(2)
        .any(|pair| pair[0] == "*" && is_among(pair[1], ", from"));
    selects_all || code.iter().any(|word| spells(word, column))
}

/// Whether it has this table's name, bare or after its schema's.
pub fn names(sql: &str, table: &TableName) -> bool {
    let words = LEXER.code(sql);
    let mut mentions = (0..words.len()).filter(|at| spells(words[*at], &table.name));
    mentions.any(|at| match (&words[..at], &table.schema) {
        ([.., schema, "."], Some(own)) => *schema == "." || spells(schema, own),
        _ => true,
    })
}

fn spells(word: &str, name: &str) -> bool {
    same_but_for_case(&TableName::parse(word).name, name)
}

/// With an expression in place of each of these variables. A procedure's arguments cannot be
/// expressions.
pub fn with_expression_for(sql: &str, variables: &[String], expression: &str) -> Option<String> {
    let selects = LEXER.tokens(sql).any(|word| is_among(word, "select"));
    let calls = LEXER.tokens(sql).any(|word| is_among(word, "exec execute"));
    if !variables.is_empty() && (calls || !selects) {
        return None;
    }
    let mut replaced = String::new();
    for word in LEXER.tokens(sql) {
        let is_variable = variables.iter().any(|name| name == word);
        replaced += if is_variable { expression } else { word };
    }
    Some(replaced)
}

/// The first word by which it would change more than a variable or a temporary table. SQL Server
/// has no read-only transactions that would refuse it.
pub fn writing_word(sql: &str) -> Option<&str> {
    let words = LEXER.keywords(sql);
    for (at, word) in words.iter().enumerate() {
        if !is_among(word, WRITING_WORDS) {
            continue;
        }
        let object = words[at + 1..]
            .iter()
            .find(|next| !is_among(next, "into from table"));
        if !object.is_some_and(|object| object.starts_with(['@', '#'])) {
            return Some(word);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_sql_may_write_only_to_variables_and_temporary_tables() {
        let harmless = "declare @t table (a int); insert into @t select [update] from x /* delete */; select * from @t";
        assert_eq!(writing_word(harmless), None);
        assert_eq!(
            writing_word("with x as (select 1 a) Delete from t output deleted.*"),
            Some("Delete")
        );
        assert_eq!(writing_word("select * into copy from t"), Some("into"));
        assert!(writing_word("select t.option, t.update from t").is_none());
    }

    #[test]
    fn a_table_is_named_bare_or_with_its_own_schema() {
        let table = TableName::parse("stg.Customer");
        assert!(names("select * from [stg] . [customer]", &table));
        assert!(names("select * from Customer c", &table));
        assert!(!names(
            "select 'Customer' from dbo.Customer -- Customer",
            &table
        ));
    }
}
