//! What all of one load's statements are made from.

use super::clock::SqlTimes;
use super::source::SourceSql;
use super::terms::Terms;
use crate::database::Column;
use crate::dimension::Spec;

pub struct Compiled<'a> {
    pub spec: &'a Spec,
    pub terms: Terms<'a>,
    pub source: SourceSql,
    pub clock: SqlTimes,
    /// The name of the plan's table.
    pub plan: String,
    pub keeps_unchanged: bool,
}

impl Compiled<'_> {
    /// A value such as `c0` in a select list, read as the mapped column at that place would be.
    pub fn selected(&self, prefix: &str, at: usize) -> String {
        let column = Column {
            name: format!("{prefix}{at}"),
            ..self.spec.mapped[at].column.clone()
        };
        self.terms.dialect.selected(&column)
    }
}
