//! Statements that wait to be sent in one batch.

use super::dialect::DIALECT;
use crate::database::Query;
use crate::value::Value;

/// Beyond these, a round trip is little against the batch itself.
const MOST_BYTES: usize = 1 << 20;
const MOST_PARAMETERS: usize = 100;

#[derive(Default)]
pub struct Waiting(Query);

impl Waiting {
    /// Its parameters are numbered on from those of the earlier statements.
    pub fn push(&mut self, statement: Query) {
        let batch = &mut self.0;
        for token in statement.tokens(DIALECT) {
            match token
                .strip_prefix("@P")
                .and_then(|number| number.parse::<usize>().ok())
            {
                Some(number) => batch.sql += &DIALECT.parameter(batch.parameters.len() + number),
                None => batch.sql += token,
            }
        }
        batch.sql += ";\n";
        batch.parameters.extend(statement.parameters);
    }

    pub fn is_full(&self) -> bool {
        let sizes = self.0.parameters.iter().map(|value| match value {
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        });
        self.0.parameters.len() > MOST_PARAMETERS || sizes.sum::<usize>() > MOST_BYTES
    }

    /// Puts them before `statement`, unless they have parameters. With those it would be run as a
    /// procedure, at whose end its temporary tables and settings are lost.
    pub fn before(&mut self, statement: &Query) -> Query {
        let mut batch = statement.clone();
        if self.0.parameters.is_empty() {
            batch.sql.insert_str(0, &std::mem::take(&mut self.0.sql));
        }
        batch
    }

    pub fn take(&mut self) -> Option<Query> {
        Some(std::mem::take(&mut self.0)).filter(|batch| !batch.sql.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_statement_keeps_its_own_parameters() {
        let mut waiting = Waiting::default();
        waiting.push(Query::with_parameters("A @P1", vec![Value::Int(1)]));
        waiting.push(Query::with_parameters(
            "B [@P1] @P2, '@P1', @P1",
            vec![Value::Int(2), Value::Int(3)],
        ));
        let batch = waiting.take().unwrap();
        assert_eq!(batch.sql, "A @P1;\nB [@P1] @P3, '@P1', @P2;\n");
        assert_eq!(batch.parameters, [1, 2, 3].map(Value::Int));
        assert!(waiting.take().is_none());
    }

    #[test]
    fn only_statements_without_parameters_go_along_with_another() {
        let mut waiting = Waiting::default();
        waiting.push(Query::new("A"));
        assert_eq!(waiting.before(&Query::new("B")).sql, "A;\nB");
        waiting.push(Query::with_parameters("C @P1", vec![Value::Int(1)]));
        assert_eq!(waiting.before(&Query::new("D")).sql, "D");
        assert_eq!(waiting.take().unwrap().sql, "C @P1;\n");
    }
}
